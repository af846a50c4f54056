//! `render`: one input's exports.

use serde_json::json;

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
    let files = outputs.iter().filter(|output| output.path != "-");
    console.result(&files.map(|output| format!("{}\n", output.path)).collect::<String>(), json!({"outputs": outputs}))
}
