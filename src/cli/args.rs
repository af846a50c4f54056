//! The commands and their arguments. A job's own options are the fields of [`Job`](crate::Job).

use std::error::Error as _;
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, Parser, Subcommand};

use super::batch::Batch;
use super::compare::{Diff, Test};
use super::preview::Preview;
use super::request::Request;
use crate::Error;
use crate::source::builtin;

const EXAMPLES: &str = "\
Examples:
  fragreel render rotating                         a built-in scene, to output/rotating.gif
  fragreel render homework.frag --max-size 8MB     a shader, as a GIF that fits
  fragreel render hw3/index.html -o hw3.mp4        a WebGL page, as video
  fragreel preview homework.frag --watch           in the terminal, again at every save
  fragreel batch presets/ --gallery                every preset, with a page of the results

Exit status: 0 done; 1 an export or a comparison failed; 2 the call or a preset is wrong.";

const RENDER_EXAMPLES: &str = "\
Examples:
  fragreel render rotating --mode ascii
  fragreel render rings.frag --duration loop --size 480 -o rings.gif -o rings.mp4
  fragreel render rings.frag --start 2 --samples 4 --set speed=0.5 -o still.png
  fragreel render sphere --format txt -o -";

const BATCH_EXAMPLES: &str = "\
Examples:
  fragreel batch presets/
  fragreel batch class.zip --submissions --reference solution/index.html -o marks/
  fragreel batch */index.html --preset common.toml --timeout 60 --gallery
  fragreel batch presets/ --shard 2/8";

const TEST_EXAMPLES: &str = "\
Examples:
  fragreel test presets/ --update
  fragreel test presets/ --tolerance 2 --junit results.xml";

/// Each heading of the help, with the first of the job's options that comes under it.
const HEADINGS: [(&str, &str); 8] = [
    ("output", "Output"),
    ("start", "Time"),
    ("size", "Picture"),
    ("mode", "Text"),
    ("set", "Shaders"),
    ("root", "Files"),
    ("map", "Pages"),
    ("backend", "Machine"),
];

/// The commands that can run a page, and so take [`DOWNLOAD`].
const PAGE_COMMANDS: [&str; 5] = ["render", "check", "batch", "test", "preview"];
/// A flag, but no option of a job, since a preset must not give consent.
const DOWNLOAD: &str = "download";

#[derive(Parser)]
#[command(name = "fragreel", version, about, after_help = EXAMPLES, args_override_self = true, max_term_width = 120)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the results as JSON
    #[arg(long, global = true, help_heading = "Messages")]
    pub json: bool,
    /// Show no progress and no notes
    #[arg(short, long, global = true, help_heading = "Messages")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Export a scene, shader, page or preset, and print the path that was written
    #[command(after_help = RENDER_EXAMPLES)]
    Render(Box<Request>),
    /// Compile only, and show the dialect, uniforms and inputs
    Check(Box<Request>),
    /// Show the built-in scenes
    List,
    /// Export every preset in these folders, and any inputs named; what is up to date is skipped
    #[command(after_help = BATCH_EXAMPLES)]
    Batch(Box<Batch>),
    /// Join a folder of numbered PNG frames into any output
    #[command(mut_arg("origin", |folder| folder.value_name("FRAMES").help("The folder; --fps replaces the rate that its frames record")))]
    Assemble {
        /// Join the frames that are there, though some of the clip's are missing
        #[arg(long)]
        partial: bool,
        #[command(flatten)]
        request: Box<Request>,
    },
    /// Compare presets' frames with the reference PNGs beside them
    #[command(after_help = TEST_EXAMPLES)]
    Test(Box<Test>),
    /// Compare two images, animations or folders of frames
    Diff(Diff),
    /// Play an input in the terminal
    Preview(Box<Preview>),
    /// Write a starter shader and its preset
    New(super::starter::New),
    /// Print the JSON Schema of presets, for editors
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each command into a folder
    Man { folder: Option<PathBuf> },
}

pub fn command() -> clap::Command {
    Arguments::command().mut_subcommands(|command| {
        let (mut heading, exports) = (None, !["check", "test", "preview"].contains(&command.get_name()));
        let command = command.mut_args(|argument| {
            if argument.is_positional() {
                return argument;
            }
            let first_under = HEADINGS.iter().find(|(first, _)| argument.get_id() == first);
            heading = first_under.map(|&(_, heading)| heading).or(heading);
            let is_moot = !exports && heading == Some("Output");
            let argument = argument.help_heading(heading).hide(is_moot);
            // A switch that a preset may have turned on: `--color` alone, or `--color=false`.
            if argument.get_value_names().is_some_and(|names| names == ["BOOL"]) {
                return argument
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true")
                    .hide_possible_values(true);
            }
            // So that `--fps -1` is told its range, and `--start -1` works.
            let takes_values = argument.get_action().takes_values();
            argument.allow_negative_numbers(takes_values)
        });
        if !PAGE_COMMANDS.contains(&command.get_name()) {
            return command;
        }
        let help = "Download the libraries and fonts that a page lacks, without asking";
        command.arg(Arg::new(DOWNLOAD).long(DOWNLOAD).action(ArgAction::SetTrue).help(help).help_heading("Pages"))
    })
}

pub fn may_download(matches: &ArgMatches) -> bool {
    matches.subcommand().is_some_and(|(name, own)| PAGE_COMMANDS.contains(&name) && own.get_flag(DOWNLOAD))
}

/// Shows a bad value in its parser's own words, and leaves the rest to clap.
pub fn exit(error: clap::Error) -> ! {
    if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
        && (word.contains(['.', '/', '\\']) || builtin::find(word).is_some())
    {
        refuse(
            Error::usage(format!("`{word}` is not a command")).hint(format!("to export it: fragreel render {word}")),
        );
    }
    let ours = error.source().and_then(|cause| cause.downcast_ref::<Error>());
    let Some((ours, flag)) = ours.zip(error.get(ContextKind::InvalidArg)) else { error.exit() };
    let flag = flag.to_string();
    refuse(Error::usage(format!("{}: {}", flag.split(' ').next().unwrap_or_default(), ours.message())))
}

fn refuse(error: Error) -> ! {
    super::console::say(error);
    std::process::exit(2)
}
