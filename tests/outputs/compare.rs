use fragreel::compare::{Case, Comparer, Difference, Report, Tolerance, read_image};
use fragreel::frame::Image;
use image::DynamicImage;

use crate::common::{Sandbox, assert_contains};
use crate::paint;

fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

fn with_pixel(pixel: [u8; 4]) -> Image {
    paint(10, 10, |x, y| if (x, y) == (7, 2) { pixel } else { grey(100) })
}

#[test]
fn tolerances_are_separate_and_count_alpha() {
    let passes = |pixel, levels, share| {
        let tolerance = Tolerance { levels, share, ..Tolerance::default() };
        Difference::between(&with_pixel(grey(100)), &with_pixel(pixel), tolerance).is_within(tolerance)
    };
    assert!(!passes([100, 100, 101, 255], 0, 0.0) && passes([100, 100, 101, 255], 1, 0.0));
    assert!(!passes([100, 100, 100, 253], 1, 0.009) && passes([100, 100, 100, 253], 1, 0.01));
    assert_eq!(Difference::between(&with_pixel([1, 2, 3, 0]), &with_pixel([0; 4]), Tolerance::default()).differing, 0);
}

#[test]
fn antialiasing_is_discounted_but_a_stray_pixel_or_a_moved_edge_is_not() {
    let counts = |expected: &Image, actual: &Image| {
        let difference =
            Difference::between(expected, actual, Tolerance { ignore_antialiasing: true, ..Tolerance::default() });
        (difference.differing, difference.antialiased)
    };
    let edge = |blend| paint(10, 10, |x, _| grey([0, blend, 255][(x.cmp(&4) as i32 + 1) as usize]));
    assert_eq!(counts(&edge(0), &edge(90)), (0, 10));
    assert_eq!(counts(&edge(0), &edge(255)), (10, 0));
    assert_eq!(counts(&with_pixel(grey(100)), &with_pixel(grey(130))), (1, 0));
}

#[test]
fn every_kind_of_png_is_read_by_its_colors() {
    let (sandbox, expected) = (Sandbox::new(), paint(9, 5, |x, y| grey((20 * x + y) as u8)));
    let image = DynamicImage::from(image::RgbaImage::from_raw(9, 5, expected.bytes().to_vec()).unwrap());
    let kinds: [DynamicImage; _] = [image.to_luma8().into(), image.to_rgb8().into(), image.to_rgba16().into(), image];
    for kind in kinds {
        kind.save(sandbox.path("a.png")).unwrap();
        assert!(read_image(&sandbox.path("a.png")).unwrap() == expected, "{:?}", kind.color());
    }
}

#[test]
fn animations_are_compared_as_they_are_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", crate::shader("min(floor(t * 30. + .5), 3.) / 9., step(u.x, .5), 0"));
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 9 -o a.gif -o a.apng -o a/");
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 12 -o long.gif -o long/");
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 9 --start 0.04 -o late.gif");
    let failures = |expected: &str, actual: &str| {
        let comparer = Comparer { folder: &sandbox.path("report"), tolerance: Tolerance::default() };
        let cases = comparer.paths(&sandbox.path(expected), &sandbox.path(actual)).unwrap();
        assert!(cases.len() >= 4);
        cases.into_iter().filter_map(|case| case.failure).collect::<Vec<_>>()
    };
    for (expected, actual) in [("a.gif", "a.apng"), ("a.gif", "a"), ("a", "a.apng")] {
        assert_eq!(failures(expected, actual), [""; 0]);
    }
    assert_eq!(failures("a.gif", "late.gif").len(), 3);
    assert_eq!(failures("a.gif", "long.gif"), ["the length is 0.40 s in 4 frames, not 0.30 s in 4 frames"]);
    assert_eq!(failures("a", "long"), ["the length in frames is 12, not 9"]);
    assert!(!failures("a.gif", "long").is_empty());
}

#[test]
fn a_failure_is_pictured_and_names_stay_text() {
    let (sandbox, name) = (Sandbox::new(), "../<b>\"a\"&\u{1b}");
    let comparer = Comparer { folder: &sandbox.path("report"), tolerance: Tolerance::default() };
    let case = comparer.images(name, &with_pixel(grey(100)), &with_pixel(grey(7))).unwrap();
    assert_eq!(case.failure.as_deref(), Some("1 of 100 pixels (1.00%) differs, by up to 93 of 255, first at 7,2"));
    let pictures = case.pictures.clone().unwrap();
    let marked = [pictures.expected, pictures.actual, pictures.difference.unwrap()]
        .map(|path| read_image(&path).unwrap().pixel(7, 2));
    assert_eq!(marked, [grey(100), grey(7), [255, 0, 0, 255]]);

    let report = Report { cases: vec![case, Case::failed("b", "<missing>")] };
    report.write_html(comparer.folder).unwrap();
    assert_eq!((sandbox.list("."), sandbox.list("report").len()), (vec!["report".to_owned()], 4));
    for text in [sandbox.text("report/report.html"), report.junit()] {
        assert_contains(&text, "../&lt;b&gt;&quot;a&quot;&amp;\u{fffd}");
        assert_contains(&text, "&lt;missing&gt;");
    }
    assert_eq!(report.json()["cases"][0]["name"], name);
    assert!(!report.passed() && !Report::default().passed());
}
