//! The command line: commands, progress and messages.

mod args;
mod batch;
mod compare;
mod console;
#[cfg(feature = "gpu")]
mod gpu_hint;
mod interrupt;
mod preview;
mod render;
mod spread;
mod starter;

use std::process::ExitCode;

use clap::FromArgMatches;
use serde_json::json;

use crate::export::schema;
use crate::source::builtin::SCENES;
use crate::{Error, ErrorKind, Result};
use args::{Arguments, Command};
use console::{Console, print, table};

/// How a command ended, when it has said all there is to say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

pub fn main() -> ExitCode {
    let arguments = args::command().try_get_matches().and_then(|matches| Arguments::from_arg_matches(&matches));
    let arguments = arguments.unwrap_or_else(|error| args::exit(error));
    let console = Console::new(arguments.json, arguments.quiet);
    interrupt::watch();
    match run(arguments.command, &console) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) => {
            console.fail(&error);
            ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}

fn run(command: Command, console: &Console) -> Result<Verdict> {
    match command {
        Command::Render(request) => render::render(&request, console)?,
        Command::Check(request) => render::check(&request, console)?,
        Command::List => list(console)?,
        Command::Batch(batch) => return batch.run(console),
        Command::Test(test) => return test.run(console),
        Command::Diff(diff) => return diff.run(console),
        Command::Assemble(request) => render::assemble(&request, console)?,
        Command::Preview(preview) => preview.run()?,
        Command::New { name } => starter::write(&name, console)?,
        Command::Schema => print(schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "fragreel", &mut script);
            print(script)?;
        }
        Command::Man { folder } => manual(folder.as_deref())?,
    }
    Ok(Verdict::Passed)
}

fn list(console: &Console) -> Result<()> {
    let lines = SCENES.iter().map(|scene| [scene.name, scene.description].map(str::to_owned));
    let scenes = SCENES.iter().map(|scene| json!({"name": scene.name, "description": scene.description}));
    console.result(&table(&lines.collect::<Vec<_>>()), json!({"scenes": scenes.collect::<Vec<_>>()}))
}

fn manual(folder: Option<&std::path::Path>) -> Result<()> {
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(args::command()).render(&mut page).expect("memory takes any bytes");
        return print(page);
    };
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(args::command(), folder));
    written.map_err(|cause| Error::io("write", folder, cause))
}
