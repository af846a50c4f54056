//! The closing table of a batch, and its JSON.

use std::path::PathBuf;

use indicatif::DecimalBytes;
use serde_json::{Value, json};

use super::pool::Row;
use crate::Result;
use crate::cli::console::{Console, Ending, table};
use crate::export::batch::{Entry, Outcome, Status};
use crate::host::Shown;

pub fn report(entries: &[Entry], rows: &[Row], page: Option<PathBuf>, console: &Console) -> Result<Ending> {
    let (mut lines, mut jobs) = (Vec::new(), Vec::new());
    for (entry, row @ Row { outcome, time }) in entries.iter().zip(rows) {
        let job = describe(&entry.name(), row);
        outcome.error.iter().for_each(|error| console.say(format!("{}: {error}", entry.name())));
        let time = if time.is_zero() { String::new() } else { format!("{:.2} s", time.as_secs_f64()) };
        lines.push([job["status"].as_str().unwrap_or_default().to_owned(), entry.name(), time, result(outcome)]);
        let warning = |text: &String| ["", "", "", &format!("warning: {}", first_line(text))].map(str::to_owned);
        lines.extend(outcome.warnings.iter().map(warning));
        jobs.push(job);
    }
    let count = |status| rows.iter().filter(|row| row.outcome.status == status).count();
    let [rendered, skipped, failed] = [Status::Rendered, Status::Skipped, Status::Failed].map(count);
    let page = page.map(|page| page.shown());
    let mut text = table(&lines) + &format!("{rendered} rendered, {skipped} skipped, {failed} failed\n");
    text.extend(page.iter().map(|page| format!("{page}\n")));
    let object = json!({"jobs": jobs, "rendered": rendered, "skipped": skipped, "failed": failed, "gallery": page});
    console.result(&text, object)?;
    Ok(Ending::of(failed == 0))
}

pub fn describe(name: &str, Row { outcome, time }: &Row) -> Value {
    json!({
        "name": name,
        "status": outcome.status,
        "seconds": time.as_secs_f64(),
        "outputs": outcome.outputs,
        "inputs": Vec::from_iter(outcome.inputs().map(|path| path.shown())),
        "warnings": outcome.warnings,
        "error": outcome.error,
    })
}

fn result(outcome: &Outcome) -> String {
    let outputs = outcome.outputs.iter().map(|output| format!("{} ({})", output.path, DecimalBytes(output.bytes)));
    outcome
        .error
        .as_deref()
        .map_or_else(|| outputs.collect::<Vec<_>>().join(", "), |error| first_line(error).to_owned())
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
