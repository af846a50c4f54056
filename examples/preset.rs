//! Exports a preset through the library: `cargo run --release --example preset -- presets/doughnut.toml`.

use std::path::Path;

use fragreel::export::Task;
use fragreel::{Error, Host, Job};

fn main() -> fragreel::Result<()> {
    let preset = std::env::args_os().nth(1).ok_or_else(|| Error::usage("name a preset"))?;
    let host = Host::default();
    for task in Task::expand(Path::new(&preset), &Job::default(), &Job::default(), &host.files)? {
        task.job.export(&host)?.iter().for_each(|output| println!("{}", output.path));
    }
    Ok(())
}
