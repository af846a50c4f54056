//! The arguments of the commands that take one input.

use std::path::PathBuf;

use clap::Args;

use super::patterns::expand_one;
use super::spread::size_pool;
use crate::Result;
use crate::export::{Job, Task};
use crate::host::Files;

/// One input, and the flags that override it.
#[derive(Args)]
pub struct Request {
    /// A built-in scene's name, a GLSL file, a Shadertoy .json export, an .html page or its folder, a p5.js sketch, a
    /// text program, a picture, a video or a preset .toml
    #[arg(value_name = "INPUT")]
    pub origin: PathBuf,
    #[command(flatten)]
    pub flags: Job,
}

impl Request {
    /// More than one for a sweep.
    pub fn tasks(&self, files: &Files) -> Result<Vec<Task>> {
        self.flags.check()?;
        let tasks = Task::expand(&expand_one(&self.origin)?, &self.flags, &Job::default(), files)?;
        size_pool(tasks[0].job.threads);
        Ok(tasks)
    }
}
