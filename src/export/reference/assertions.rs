//! The comparison with references, for `#[test]`.

use std::path::Path;

use super::{Checked, Claims, Tested, Tester, failures};
use crate::Result;
use crate::compare::Report;
use crate::export::resolved::Look;
use crate::export::{Forms, Job, Playback, Reel, Task};
use crate::host::paths::nested;
use crate::host::{Host, Shown};
use crate::source::Source;

/// When set, the assertions write their references.
const UPDATE: &str = "FRAGREEL_UPDATE";

impl Job {
    /// Asserts that the first frame of `source` matches a PNG, within the tolerances of [`Job::test`]. With the
    /// variable `FRAGREEL_UPDATE` set, writes the PNG instead.
    ///
    /// # Panics
    /// If it differs or is missing. The message says how, and where the report is.
    #[track_caller]
    pub fn assert_matches(&self, source: &dyn Source, reference: impl AsRef<Path>) {
        let (reference, host) = (reference.as_ref(), Host::default());
        assert_passes(self, reference, |tester| {
            self.check()?;
            self.inputs().iter().for_each(|input| host.files.protect(input));
            let playback = Playback::new(self, source, &host.reporter)?;
            let reel = Reel::of(playback.source(), &Look::of(self), Forms::PICTURE, &host.files)?;
            let actual = reel.image(playback.timeline()?.moment(0))?;
            let comparison = tester.frame(self.test.tolerance(), actual, reference, &host.files)?;
            Ok(vec![comparison.conclude(&host.files)])
        });
    }
}

/// Asserts what `fragreel test` does of one preset. With the variable `FRAGREEL_UPDATE` set, writes its references.
///
/// # Panics
/// If a frame differs from its reference or has none, a reference has no frame, or the preset cannot be rendered.
#[track_caller]
pub fn assert_preset(preset: impl AsRef<Path>) {
    let (preset, nothing, host) = (preset.as_ref(), Job::default(), Host::default());
    assert_passes(&nothing, preset, |tester| {
        let tasks = Task::expand(preset, &nothing, &nothing, &host.files)?;
        let tested: Vec<Tested> = tasks.iter().map(|task| tester.task(task, &host)).collect();
        let mut claims = Claims::default();
        tasks.iter().zip(&tested).for_each(|(task, tested)| claims.add(task, tested.references().as_deref()));
        let mut checked = Vec::from_iter(tested.into_iter().flat_map(|tested| tested.conclude(&host.files)));
        checked.extend(claims.leftovers(&[]).into_iter().filter(|_| !tester.update).map(Checked::left_over));
        Ok(checked)
    });
}

#[track_caller]
fn assert_passes(job: &Job, subject: &Path, check: impl FnOnce(&Tester<'_>) -> Result<Vec<Checked>>) {
    // A folder of its own, since tests run side by side.
    let folder = &job.output_folder().join("test").join(nested(subject));
    let update = std::env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0");
    let checked = check(&Tester { folder, update, update_by: &format!("{UPDATE}=1"), backend: None });
    let cases = match checked {
        Ok(checked) => checked.into_iter().map(|checked| checked.case).collect(),
        Err(error) => panic!("{error}"),
    };
    let report = Report { cases };
    let page = report.write_html(folder).ok().flatten().map(|page| format!("see {}", page.shown()));
    assert!(report.passed(), "{}{}", failures(&report), page.unwrap_or_default());
}
