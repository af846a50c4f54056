//! `render`: one input's exports.

use serde_json::{Value, json};

use super::args::Request;
use super::console::Console;
use crate::Result;
use crate::export::{Exported, Job, Task};
use crate::source::Files;

impl Request {
    /// More than one for a sweep.
    pub fn tasks(&self, files: &Files) -> Result<Vec<Task>> {
        self.flags.check()?;
        Task::expand(&self.origin, &self.flags, &Job::default(), files)
    }
}

pub fn render(request: &Request, console: &Console) -> Result<()> {
    let host = console.host();
    let mut outputs = Vec::new();
    for Task { job, .. } in request.tasks(&host.files)? {
        if job.targets()?.iter().any(|target| target.is_stdout()) {
            console.leave_stdout();
        }
        outputs.extend(job.export(&host)?);
    }
    report(&outputs, console)
}

pub fn report(outputs: &[Exported], console: &Console) -> Result<()> {
    let files = outputs.iter().filter(|output| !output.target.is_stdout());
    let paths: String = files.map(|output| format!("{}\n", output.target)).collect();
    console.result(&paths, json!({"outputs": outputs.iter().map(describe).collect::<Vec<_>>()}))
}

fn describe(Exported { target, clip, bytes }: &Exported) -> Value {
    json!({
        "path": target.path().to_string_lossy(),
        "format": target.format().name(),
        "bytes": bytes,
        "width": clip.size.width,
        "height": clip.size.height,
        "frames": clip.part.len(),
        "start": clip.timeline.start,
        "fps": clip.timeline.fps,
    })
}
