//! The command line: commands, progress and messages.

mod args;
mod batch;
mod compare;
mod consent;
mod console;
#[cfg(feature = "gpu")]
mod gpu_hint;
mod interrupt;
mod patterns;
mod preview;
mod render;
mod request;
mod screen;
mod spread;
mod starter;

use std::process::ExitCode;

use clap::FromArgMatches;
use serde_json::json;

use crate::export::schema;
use crate::source::builtin::SCENES;
use crate::{ErrorKind, Result};
use args::{Arguments, Command};
use console::{Console, Ending, print, table};

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    batch::worker::serve_if_wanted();
    // Asking turns them on: Windows's older console otherwise prints the codes for colours as text.
    #[cfg(windows)]
    if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        crossterm::ansi_support::supports_ansi();
    }
    let matches = args::command().try_get_matches().unwrap_or_else(|error| args::exit(error));
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| args::exit(error));
    let console = Console::new(arguments.json, arguments.quiet, args::may_download(&matches));
    interrupt::watch();
    match run(arguments.command, &console) {
        Ok(Ending::Passed) => ExitCode::SUCCESS,
        Ok(Ending::Failed) => ExitCode::FAILURE,
        Err(error) => {
            console.fail(&error);
            ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}

fn run(command: Command, console: &Console) -> Result<Ending> {
    match command {
        Command::Render(request) => render::render(&request, console)?,
        Command::Check(request) => render::check(&request, console)?,
        Command::List => list(console)?,
        Command::Batch(batch) => return batch.run(console),
        Command::Test(test) => return test.run(console),
        Command::Diff(diff) => return diff.run(console),
        Command::Assemble { request, partial } => render::assemble(&request, partial, console)?,
        Command::Preview(preview) => preview.run(console.consent().is_given())?,
        Command::New(new) => new.run(console)?,
        Command::Schema => print(schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "fragreel", &mut script);
            print(script)?;
        }
        Command::Man { folder } => manual(folder.as_deref())?,
    }
    Ok(Ending::Passed)
}

fn list(console: &Console) -> Result<()> {
    let lines = SCENES.iter().map(|scene| [scene.name, scene.description].map(str::to_owned));
    let scenes = SCENES.iter().map(|scene| json!({"name": scene.name, "description": scene.description}));
    console.result(&table(&lines.collect::<Vec<_>>()), json!({"scenes": scenes.collect::<Vec<_>>()}))
}

fn manual(folder: Option<&std::path::Path>) -> Result<()> {
    let render = |page: &clap_mangen::Man| {
        let mut text = Vec::new();
        page.render(&mut text).map(|()| text).expect("memory takes any bytes")
    };
    let Some(folder) = folder else { return print(render(&clap_mangen::Man::new(args::command()))) };
    let mut program = args::command().disable_help_subcommand(true);
    program.build();
    let mut pages = program.get_subcommands().chain([&program]).cloned().map(clap_mangen::Man::new);
    pages.try_for_each(|page| crate::host::Files::default().write(&folder.join(page.get_filename()), &render(&page)))
}
