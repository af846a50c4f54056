//! Which samples triangles, lines and points cover, and with what varyings.

use std::sync::Arc;

use crate::draw::raster::simd::MOST_LANES;
use crate::draw::tests::scene::{blending, draw, picture, program, reds, sheet};
use crate::draw::{Attribute, AttributeArray, Component, Draw, Factor, Indices, Reading, Rect, State, Topology};
use crate::frame::Size;

fn adding(size: Size) -> State {
    State { blend: blending(Factor::One, Factor::One), ..State::new(size) }
}

/// The clip position of a point given in pixels.
fn at(size: Size, x: f32, y: f32) -> [f32; 4] {
    [2.0 * x / size.width as f32 - 1.0, 2.0 * y / size.height as f32 - 1.0, 0.0, 1.0]
}

/// Splits two triangles that cover the viewport again and again, so that they tile it with every shape of triangle.
fn tiling(random: &mut fastrand::Rng, reach: f32, on_samples: bool) -> Vec<[[f32; 2]; 3]> {
    let [a, b, c, d] = [[-reach, -reach], [reach, -reach], [reach, reach], [-reach, reach]];
    let mut triangles = vec![[a, b, c], [a, d, c]];
    for _ in 0..300 {
        let index = random.usize(..triangles.len());
        let [a, b, c] = triangles[index];
        let weights = [(); 3].map(|()| 0.2 + random.f32());
        let mean = |axis: usize| {
            (a[axis] * weights[0] + b[axis] * weights[1] + c[axis] * weights[2]) / weights.iter().sum::<f32>()
        };
        // On a viewport of 64, sixteenths are pixel corners and centres, and 256ths are the samples' eighths.
        let steps = if on_samples { [64.0, 256.0][random.usize(..2)] } else { 8192.0 };
        let middle = [0, 1].map(|axis| (mean(axis) * steps).round() / steps);
        let area = |[p, q, r]: [[f32; 2]; 3]| {
            let side = |to: [f32; 2], axis: usize| f64::from(to[axis] - p[axis]);
            side(q, 0) * side(r, 1) - side(q, 1) * side(r, 0)
        };
        let parts = [[a, b, middle], [b, c, middle], [c, a, middle]];
        if parts.iter().all(|&part| area(part) * area([a, b, c]).signum() > f64::from(reach) * 1e-3) {
            triangles.splice(index..=index, parts);
        }
    }
    triangles
}

#[test]
fn neighbouring_triangles_leave_no_gap_and_draw_nothing_twice() {
    let program = program("", "", "color = vec4(.4);");
    for seed in 0..120 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = if seed % 4 < 2 { Size::new(64, 64) } else { Size::new(random.u32(1..90), random.u32(1..90)) };
        let reach = [1.0, 1.5, 3000.0][seed as usize % 3];
        let corners = tiling(&mut random, reach, seed % 4 < 2).into_iter().flatten();
        // The same point has the same w wherever it appears.
        let positions =
            corners.map(|[x, y]| [x, y, 0.0, 1.0].map(|part| part * (1 << (((x + y).abs() * 99.0) as u32 % 3)) as f32));
        let draw = draw(&program, adding(size), Topology::Triangles, &positions.collect::<Vec<_>>());
        let wrong = picture(size, seed % 2 == 1, [draw]).into_iter().enumerate().find(|(_, pixel)| *pixel != [102; 4]);
        assert_eq!(wrong, None, "seed {seed}");
    }
}

#[test]
fn a_sample_on_an_edge_belongs_to_the_triangle_right_of_it_or_above() {
    let size = Size::new(4, 4);
    let square = [(0.5, 0.5), (2.5, 0.5), (0.5, 2.5), (2.5, 2.5)].map(|(x, y)| at(size, x, y));
    let draw = draw(&program("", "", "color = vec4(1. / 255.);"), adding(size), Topology::TriangleStrip, &square);
    assert_eq!(reds(size, [draw]), [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0]);
}

#[test]
fn an_edge_through_a_pixel_covers_its_share_of_four_samples() {
    let (size, program) = (Size::new(1, 1), program("", "", "color = vec4(1);"));
    for (right, expected) in [(0.1, 0), (0.25, 64), (0.5, 128), (0.75, 191), (1.0, 255)] {
        let strip = [(0.0, 0.0), (right, 0.0), (0.0, 1.0), (right, 1.0)].map(|(x, y)| at(size, x, y));
        assert_eq!(
            picture(size, true, [draw(&program, State::new(size), Topology::TriangleStrip, &strip)]),
            [[expected; 4]]
        );
    }
}

#[test]
fn a_long_edge_is_exact_all_the_way_across_a_wide_picture() {
    let (size, program) = (Size::new(4096, 16), program("", "", "color = vec4(1);"));
    // Its top is the line y = x / 256, on which no pixel's centre lies.
    let corners = [at(size, -2048.0, -8.0), at(size, 16_384.0, -2048.0), at(size, 16_384.0, 64.0)];
    let below = (0..16).rev().flat_map(|y| (0..4096).map(move |x| if x >= 256 * y + 128 { 255 } else { 0 }));
    assert!(reds(size, [draw(&program, State::new(size), Topology::Triangles, &corners)]).into_iter().eq(below));
}

#[test]
fn layers_that_share_a_kernels_lanes_are_blended_in_order() {
    let size = Size::new(2, 1);
    let program = program("flat varying float red;", "red = position.z;", "color = vec4(red, 0, 0, .5);");
    let state = State { blend: blending(Factor::SourceAlpha, Factor::OneMinusSourceAlpha), ..State::new(size) };
    let layers = [0.8, 0.0, 0.4].map(|red| [[-1.0, -1.0, red, 1.0], [3.0, -1.0, red, 1.0], [-1.0, 3.0, red, 1.0]]);
    for antialias in [false, true] {
        let shown = picture(size, antialias, [draw(&program, state, Topology::Triangles, layers.as_flattened())]);
        // 102, then 51, then 76.5.
        assert!(shown.iter().all(|pixel| (76..=77).contains(&pixel[0])), "{shown:?}");
    }
}

#[test]
fn a_floor_that_runs_behind_the_eye_is_clipped_and_in_perspective() {
    let size = Size::new(2, 16);
    // One below the eye, with the near plane at 1.5: the row at height -h shows the floor at distance 1 / h.
    let floor = [(-99.0, -4.0), (99.0, -4.0), (-99.0, 40.0), (99.0, 40.0)].map(|(x, away)| [x, -1.0, away - 3.0, away]);
    let program = program("varying float away;", "away = position.w;", "color = vec4(away * 10. / 255.);");
    let column: Vec<_> = reds(size, [draw(&program, State::new(size), Topology::TriangleStrip, &floor)])
        .into_iter()
        .step_by(2)
        .collect();
    assert_eq!(column, [0, 0, 0, 0, 0, 0, 0, 0, 160, 53, 32, 23, 18, 0, 0, 0]);
}

#[test]
fn flat_varyings_come_from_the_last_vertex_even_when_it_is_clipped_away() {
    let size = Size::new(2, 1);
    let program = program("flat varying int last;", "last = gl_VertexID;", "color = vec4(float(last) / 255.);");
    let [a, b, c, d] = sheet(0.0);
    assert_eq!(reds(size, [draw(&program, State::new(size), Topology::TriangleStrip, &[a, b, c, d])]), [2, 3]);
    assert_eq!(reds(size, [draw(&program, State::new(size), Topology::TriangleFan, &[a, b, d, c])]), [3, 2]);
    assert_eq!(
        reds(size, [draw(&program, State::new(size), Topology::Triangles, &[a, b, [0.0, 50.0, 9.0, 1.0]])]),
        [2, 2]
    );
}

#[test]
fn faces_are_culled_by_their_winding() {
    let (size, program) = (Size::new(2, 1), program("", "", "color = vec4(gl_FrontFacing ? 1. : .2);"));
    let [a, b, c, d] = sheet(0.0);
    let shown = |state| reds(size, [draw(&program, state, Topology::Triangles, &[a, b, c, b, c, d])]);
    let state = State::new(size);
    assert_eq!(shown(state), [255, 51]);
    assert_eq!(shown(State { cull_back: true, ..state }), [255, 0]);
    assert_eq!(shown(State { cull_front: true, front_is_clockwise: true, ..state }), [51, 0]);
    assert_eq!(
        reds(size, [draw(&program, State { cull_back: true, ..state }, Topology::TriangleStrip, &[a, b, c, d])]),
        [255; 2]
    );
}

#[test]
fn the_viewport_and_the_scissor_bound_a_draw() {
    let size = Size::new(5, 3);
    let state = State { viewport: [1.0, 0.0, 3.0, 3.0], scissor: Some(Rect::new(-9, 1, 99, 1)), ..State::new(size) };
    let huge = sheet(0.0).map(|[x, y, z, w]| [x * 1e6, y * 1e6, z, w]);
    let draw = draw(&program("", "", "color = gl_FragCoord.xxxx * 2. / 255.;"), state, Topology::TriangleStrip, &huge);
    assert_eq!(reds(size, [draw]), [0, 0, 0, 0, 0, 0, 3, 5, 7, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn lines_light_one_pixel_in_each_column_or_row() {
    let (size, program) = (Size::new(4, 4), program("", "", "color = vec4(1. / 255.);"));
    let points = [(0.0, 0.2), (4.0, 1.8), (0.5, 2.0), (0.5, 1e7)].map(|(x, y)| at(size, x, y));
    assert_eq!(
        reds(size, [draw(&program, adding(size), Topology::Lines, &points)]),
        [1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0]
    );
    let corners = [(0.6, 0.6), (3.4, 0.6), (3.4, 3.4), (0.6, 3.4)].map(|(x, y)| at(size, x, y));
    let lit = |topology| reds(size, [draw(&program, adding(size), topology, &corners)]).into_iter().sum::<u8>();
    assert_eq!((lit(Topology::LineStrip), lit(Topology::LineLoop)), (6, 8));
}

#[test]
fn a_point_is_a_square_whose_coordinates_run_from_its_top_left() {
    let size = Size::new(3, 2);
    let program = program("", "gl_PointSize = 2.;", "color = vec4(dot(gl_PointCoord, vec2(4, 40)) / 255.);");
    assert_eq!(
        reds(size, [draw(&program, State::new(size), Topology::Points, &[at(size, 2.0, 1.0)])]),
        [0, 11, 13, 0, 31, 33]
    );
}

#[test]
fn indices_restart_strips_and_instances_read_their_own_attributes() {
    let size = Size::new(6, 1);
    let program = program(
        "flat varying float shade;",
        "shade = position.z; gl_Position = vec4(
        (float(gl_VertexID / 2 + 3 * gl_InstanceID) - 3.) / 3., float(gl_VertexID % 2) * 2. - 1., 0, 1);",
        "color = vec4(shade);",
    );
    let shades = AttributeArray {
        buffer: Arc::new(vec![9, 0, 0, 51, 0, 0, 102]),
        offset: 1,
        stride: 3,
        components: 3,
        component: Component::U8,
        reading: Reading::Normalized,
        divisor: 1,
    };
    let draw = Draw {
        attributes: Arc::new([Attribute::Array(shades)]),
        indices: Some(Indices { buffer: Arc::new(vec![7, 0, 1, 2, 3, 255, 4, 5, 6, 7]), width: 1, restart: true }),
        first: 1,
        count: 99,
        instances: 2,
        ..draw(&program, State::new(size), Topology::TriangleStrip, &[])
    };
    assert_eq!(reds(size, [draw]), [51, 0, 51, 102, 0, 102]);
}

#[test]
fn vertices_that_are_missing_or_not_numbers_draw_nothing() {
    let (size, program) = (Size::new(8, 8), program("", "gl_PointSize = position.x;", "color = vec4(1);"));
    let [a, b, ..] = sheet(0.0);
    for bad in [[f32::NAN; 4], [f32::INFINITY, 0.0, 0.0, 1.0], [0.0; 4]] {
        let whole = draw(&program, State::new(size), Topology::Triangles, &[a, b, bad]);
        let point = draw(&program, State::new(size), Topology::Points, &[bad]);
        assert_eq!(reds(size, [Draw { count: 300, ..whole }, point]), [0; 64], "{bad:?}");
    }
}

#[test]
fn a_draw_larger_than_a_batch_is_drawn_whole_and_in_order() {
    const POINTS: u32 = 600_000;
    let size = Size::new(100, 2);
    let vertex = "id = gl_VertexID; gl_Position = vec4(float(id / 6000) / 50. - .99, -.5, 0, 1);";
    let program = program("flat varying int id;", vertex, "color = vec4(float(id % 6000 == 5999));");
    let draw = Draw { count: POINTS, ..draw(&program, State::new(size), Topology::Points, &[]) };
    assert_eq!(reds(size, [draw]), [[0; 100], [255; 100]].concat());
}

#[test]
fn narrow_vectors_draw_the_same_bits_as_the_widest() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let mut positions = Vec::new();
    for reach in [0.05, 0.3, 3.0].repeat(60) {
        let center = [between(-1.0, 1.0), between(-1.0, 1.0), between(-1.0, 1.0)];
        for _ in 0..3 {
            let ([x, y, z], w) = (center.map(|at| at + between(-reach, reach)), between(0.5, 2.0));
            positions.push([x * w, y * w, z * w, w]);
        }
    }
    let size = Size::new(67, 45);
    let program = program("varying vec3 v;", "v = position.xyw;", "color = fract(99. * vec4(v, gl_FragCoord.z));");
    let depth = Some(crate::draw::DepthTest { compare: crate::draw::Compare::Less, write: true });
    let scene = draw(&program, State { depth, ..State::new(size) }, Topology::Triangles, &positions);
    for antialias in [false, true] {
        let widest = picture(size, antialias, [scene.clone()]);
        assert!(widest.iter().filter(|&&pixel| pixel != [0; 4]).count() > size.area() / 2);
        for lanes in [4, 8] {
            let narrow = rayon::ThreadPoolBuilder::new().start_handler(move |_| MOST_LANES.set(lanes)).build().unwrap();
            assert!(narrow.install(|| picture(size, antialias, [scene.clone()])) == widest, "{lanes} lanes");
        }
    }
}
