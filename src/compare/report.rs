//! Comparisons as a page for people, and as JSON and JUnit XML for programs.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use html_escape::encode_double_quoted_attribute;
use serde_json::json;

use super::{Case, Pictures};
use crate::host::{Files, Shown};
use crate::{Error, Result};

const STYLE: &str = include_str!("report.css");
/// Marks a page as one that may be replaced.
const HEAD: &str =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>fragreel comparison</title>\n";

/// Refuses to write over anything but an earlier report: `--junit *.toml` would otherwise cost a preset.
fn replace_report(path: &Path, text: &str, is_report: impl Fn(&str) -> bool) -> Result<()> {
    let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if has_contents && !Files::default().read_text(path).is_ok_and(|earlier| is_report(&earlier)) {
        return Err(
            Error::usage(format!("{} exists, and is not an earlier report", path.shown())).hint("choose another place")
        );
    }
    Files::default().write(path, text.as_bytes())
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub cases: Vec<Case>,
}

impl Report {
    pub fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| !case.passed())
    }

    /// Comparing nothing is not a pass.
    pub fn passed(&self) -> bool {
        !self.cases.is_empty() && self.failures().next().is_none()
    }

    pub fn summary(&self) -> String {
        match (self.cases.len(), self.failures().count()) {
            (0, _) => "nothing was compared".to_owned(),
            (all, failed) => format!("{} passed, {failed} failed", all - failed),
        }
    }

    /// For a run that writes references, and so passes none.
    pub fn summary_of_update(&self, written: usize) -> String {
        let failed = self.failures().count();
        format!("{written} written, {} unchanged, {failed} failed", self.cases.len() - written - failed)
    }

    /// Writes `report.html` in the comparer's folder if anything failed, and returns its path. Otherwise it only brings
    /// an earlier report there up to date.
    pub fn write_html(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let (path, has_failures) = (folder.join("report.html"), self.failures().next().is_some());
        if has_failures || Files::default().read_text(&path).is_ok_and(|page| page.starts_with(HEAD)) {
            replace_report(&path, &self.html(), |earlier| earlier.starts_with(HEAD))?;
        }
        Ok(has_failures.then_some(path))
    }

    pub fn write_junit(&self, path: &Path) -> Result<()> {
        replace_report(path, &self.junit(), |earlier| earlier.starts_with('<') && earlier.contains("<testsuite"))
    }

    fn html(&self) -> String {
        let mut page = format!("{HEAD}<style>\n{STYLE}</style>\n<h1>{}</h1>\n", self.summary());
        for case in self.failures() {
            let (name, why) = (escape(&case.name), escape(case.failure.as_deref().unwrap_or_default()));
            let pictures = case.pictures.as_ref().map(figures).unwrap_or_default();
            writeln!(page, "<section>\n<h2>{name}</h2>\n<pre>{why}</pre>\n{pictures}</section>").expect(INFALLIBLE);
        }
        page + "</html>\n"
    }

    pub fn json(&self) -> serde_json::Value {
        let path = |path: &Path| path.shown();
        let case = |case: &Case| {
            let pictures = case.pictures.as_ref().map(|Pictures { expected, actual, difference }| {
                json!({"expected": path(expected), "actual": path(actual), "difference": difference.as_deref().map(path)})
            });
            let Case { name, failure, difference, .. } = case;
            json!({"name": name, "passed": case.passed(), "failure": failure, "difference": difference, "pictures": pictures})
        };
        json!({"passed": self.passed(), "failures": self.failures().count(), "cases": Vec::from_iter(self.cases.iter().map(case))})
    }

    pub fn junit(&self) -> String {
        let nothing = [Case::failed("fragreel", self.summary())];
        let cases = if self.cases.is_empty() { &nothing[..] } else { &self.cases };
        let counts =
            format!(r#"tests="{}" failures="{}""#, cases.len(), cases.iter().filter(|case| !case.passed()).count());
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n<testsuite name=\"fragreel\" {counts}>\n"
        );
        for case in cases {
            let failure = case.failure.as_deref().map(|why| {
                format!(r#"<failure message="{}">{}</failure>"#, escape(why.lines().next().unwrap_or(why)), escape(why))
            });
            let (name, failure) = (escape(&case.name), failure.unwrap_or_default());
            writeln!(xml, r#"<testcase classname="fragreel" name="{name}">{failure}</testcase>"#).expect(INFALLIBLE);
        }
        xml + "</testsuite>\n</testsuites>\n"
    }
}

const INFALLIBLE: &str = "a string takes any text";

/// For HTML and XML, in text and in attributes. XML has no way at all to write most control characters.
fn escape(text: &str) -> String {
    let is_forbidden =
        |letter: char| (letter.is_control() && !"\t\n".contains(letter)) || "\u{fffe}\u{ffff}".contains(letter);
    encode_double_quoted_attribute(&text.replace(is_forbidden, "\u{fffd}")).into_owned()
}

fn figures(Pictures { expected, actual, difference }: &Pictures) -> String {
    let image = |path: &Path, kind: &str| {
        let file = escape(&path.file_name().unwrap_or_default().to_string_lossy());
        format!(r#"<img class="{kind}" alt="{kind}" src="{file}" loading="lazy">"#)
    };
    let slider = r#"<input type="range" aria-label="Divider" step="any" oninput="this.parentNode.style.setProperty('--split', this.value + '%')">"#;
    let (expected, actual) = (image(expected, "expected"), image(actual, "actual"));
    let mut html = format!(
        "<figure><div class=\"pair\">{expected}{actual}</div>{slider}\
         <figcaption><span>expected</span><span>actual</span></figcaption></figure>\n"
    );
    if let Some(difference) = difference.as_deref().map(|path| image(path, "difference")) {
        writeln!(html, "<figure>{difference}<figcaption>red differs; yellow is antialiasing</figcaption></figure>")
            .expect(INFALLIBLE);
    }
    html
}
