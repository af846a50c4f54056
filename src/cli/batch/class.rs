//! `batch --submissions`: a class's work, each piece with a verdict.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::pool::{Assignment, Pool, Row};
use super::table::describe;
use crate::cli::console::{Console, Ending, table};
use crate::cli::spread::{side_by_side, spread};
use crate::export::Shard;
use crate::export::batch::Terms;
use crate::export::class::{Class, Mark, Marks, Places, Prepared, Roster, Verdict, Viewing};
use crate::host::paths::identity;
use crate::host::{Message, Shown};
use crate::{Error, Result};

/// Far above what homework takes, and short enough that a few endless loops do not hold up a class.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Marking<'a> {
    pub paths: &'a [PathBuf],
    pub entry: Option<&'a str>,
    pub reference: Option<&'a Path>,
    pub shard: Option<Shard>,
    pub terms: &'a Terms,
}

impl Marking<'_> {
    pub fn run(&self, pool: Pool<'_>) -> Result<Ending> {
        let (class, console) = (Class::new(self.terms, self.entry)?, pool.console);
        let pool = Pool { timeout: pool.timeout.or(Some(DEFAULT_TIMEOUT)), ..pool };
        if !pool.shared.output.is_empty() {
            return Err(Error::usage("each submission has an output of its own").hint("name a folder, as in -o marks/"));
        }
        if self.paths.iter().any(|path| identity(path) == identity(&class.output)) {
            return Err(Error::usage("the output folder is the class's own").hint("name another, as in -o marks/"));
        }
        let suffix = self.shard.map(|shard| format!("-{}", shard.index())).unwrap_or_default();
        let places = Places::claim(&class.output, &suffix)?;
        let mut submissions = self.prepare(&class, &pool)?;

        // First, so that a slip in it is not found only after the whole class has run.
        let folder = class.output.join(format!("_reference{suffix}"));
        let mut reference = self.reference.map(|path| class.prepare_reference(path, &folder));
        let model = run(reference.as_mut_slice(), &class, &pool).pop();
        if let Some(error) = model.as_ref().and_then(|row| row.outcome.error.as_ref()) {
            return Err(Error::failed("the reference cannot be rendered").hint(error));
        }
        let rows = run(&mut submissions, &class, &pool);
        let results = submissions.iter().zip(rows.iter().map(|row| &row.outcome)).collect();
        let marks = Marks::new(results, reference.as_ref().zip(model.as_ref().map(|row| &row.outcome)));
        marks.write(&places)?;
        report(&marks.marks, &rows, &places, console)
    }

    fn prepare(&self, class: &Class<'_>, pool: &Pool<'_>) -> Result<Vec<Prepared>> {
        let own =
            self.terms.own_files().cloned().chain(self.reference.map(Path::to_owned)).chain([class.output.clone()]);
        let (own, mut submissions) = (Vec::from_iter(own), Vec::new());
        for path in self.paths {
            let roster = Roster::read(path, &class.scratch(), &own)?;
            roster.warnings.iter().for_each(|warning| pool.console.show(Message::Warning(warning)));
            submissions.extend(roster.submissions);
        }
        if submissions.is_empty() {
            return Err(
                Error::usage("there is no submission there").hint("name the folder or zip that holds the class")
            );
        }
        let mut placed = Vec::from_iter(submissions.iter().zip(class.folders(&submissions)));
        if let Some(shard) = self.shard {
            placed = shard.deal(placed);
        }
        pool.console.show(Message::Status("unpacking"));
        Ok(spread(&placed, side_by_side(pool.shared.threads), |(), (it, folder)| class.prepare(it, folder)))
    }
}

/// Runs each, and then the next candidate of each that drew nothing, until none is left.
fn run(submissions: &mut [Prepared], class: &Class<'_>, pool: &Pool<'_>) -> Vec<Row> {
    let mut rows = Vec::from_iter(submissions.iter().map(|_| Row::default()));
    let mut pending = Vec::from_iter(submissions.iter_mut().zip(&mut rows));
    while !pending.is_empty() {
        for (submission, _) in &mut pending {
            while submission.has_rivals()
                && pool.foresee(&assign(submission, pool)).is_some_and(|it| Verdict::is_blank(&it))
            {
                class.pass_over(submission);
            }
        }
        let ran = pool.run(&Vec::from_iter(pending.iter().map(|(submission, _)| assign(submission, pool))));
        for ((_, row), Row { outcome, time }) in pending.iter_mut().zip(ran) {
            **row = Row { outcome, time: row.time + time };
        }
        pending.retain(|(submission, row)| submission.has_rivals() && Verdict::is_blank(&row.outcome));
        pending.iter_mut().for_each(|(submission, _)| class.pass_over(submission));
    }
    rows
}

fn assign<'a>(submission: &'a Prepared, pool: &Pool<'_>) -> Assignment<'a> {
    let seconds = pool.timeout.unwrap_or(DEFAULT_TIMEOUT).as_secs_f64();
    let viewing = Viewing { folder: submission.folder.clone(), entry: submission.taken(), seconds };
    Assignment { name: submission.name.clone(), entry: &submission.entry, viewing: Some(viewing) }
}

fn report(marks: &[Mark<'_>], rows: &[Row], places: &Places, console: &Console) -> Result<Ending> {
    let one_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    let (mut lines, mut jobs) = (Vec::new(), Vec::new());
    for (mark, row) in marks.iter().zip(rows) {
        lines.push([mark.verdict.name().to_owned(), one_line(&mark.title()), mark.reason.clone()]);
        let remarks = mark.comparisons().into_iter().chain(mark.warnings.iter().map(|warning| one_line(warning)));
        lines.extend(remarks.map(|remark| [String::new(), String::new(), remark]));
        let mut job = describe(&mark.submission.name, row);
        let own = json!({
            "submission": mark.submission.name,
            "verdict": mark.verdict,
            "reason": mark.reason,
            "student": mark.submission.student,
            "entry": mark.submission.taken(),
            "identical_to": mark.identical_to,
            "difference": mark.difference,
            "warnings": mark.warnings,
        });
        job.as_object_mut().into_iter().zip(own.as_object()).for_each(|(job, own)| job.extend(own.clone()));
        jobs.push(job);
    }
    let counts = Verdict::ALL.map(|verdict| (verdict.name(), marks.iter().filter(|it| it.verdict == verdict).count()));
    let summary = counts.iter().rev().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{count} {name}"));
    let is_skipped = |(mark, row): &(&Mark<'_>, &Row)| row.time.is_zero() && mark.submission.entry.task.is_ok();
    let skipped = marks.iter().zip(rows).filter(is_skipped).count();
    let [results, gallery, sheet] = [&places.table, &places.gallery, &places.sheet].map(|it| it.shown());
    let text = format!(
        "{}{} ({} run, {skipped} skipped)\n{results}\n{sheet}\n{gallery}\n",
        table(&lines),
        Vec::from_iter(summary).join(", "),
        rows.len() - skipped,
    );
    let verdicts = serde_json::Map::from_iter(counts.map(|(name, count)| (name.to_owned(), count.into())));
    let object = json!({"jobs": jobs, "verdicts": verdicts, "skipped": skipped, "results": results, "gallery": gallery, "sheet": sheet});
    console.result(&text, object)?;
    Ok(Ending::of(marks.iter().all(|mark| mark.verdict.has_picture())))
}
