//! The user's ffmpeg, as a child process.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use crate::frame::Size;
use crate::host::Shown;
use crate::{Error, Result};

/// Names another program to run than the `ffmpeg` on the path.
const PROGRAM_VARIABLE: &str = "FRAGREEL_FFMPEG";

fn program() -> OsString {
    std::env::var_os(PROGRAM_VARIABLE).unwrap_or_else(|| "ffmpeg".into())
}

/// Whether the user has said which one to run.
pub fn is_named() -> bool {
    std::env::var_os(PROGRAM_VARIABLE).is_some_and(|name| !name.is_empty())
}

/// With no pipes yet.
pub fn command() -> Command {
    let mut command = Command::new(program());
    command.arg("-hide_banner").stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// For reading `path` into a pipe, with these options for the input.
///
/// A playlist under a video's name could lead ffmpeg to other files or to the network, so only containers are read.
pub fn reading(path: &Path, options: &[&str]) -> Command {
    const CONTAINERS: &str = "mov,matroska,avi,ogg,mpeg,mpegts,mpegvideo,asf,flv";
    let mut command = command();
    command.args(["-nostdin", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS]);
    command.args(["-max_pixels", &Size::MAX_AREA.to_string()]).args(options).arg("-i").arg(file(path));
    command.stdout(Stdio::piped());
    command
}

/// Without the protocol, a name with a colon or a leading dash would mean something else.
pub fn file(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// Why it did not finish.
pub enum Stop {
    /// With what it said.
    Failed(String),
    /// The system could not load it, as when an upgrade has removed one of its libraries.
    NeverRan(Error),
}

impl Stop {
    /// The gist, for one that was [`reading`] with `-v level+...`.
    pub fn cause(&self) -> String {
        let said = match self {
            Self::Failed(said) => said,
            Self::NeverRan(error) => return error.message().to_owned(),
        };
        let errors = said.lines().filter_map(|line| line.split_once("[error] ").or(line.split_once("[fatal] ")));
        match errors.map(|(_, error)| error).find(|error| !error.starts_with("file:")) {
            Some(error) if error.contains("matches no streams") => "it has no such track".to_owned(),
            Some(error) if error.contains("not on whitelist") => "it is not in a video's container".to_owned(),
            Some(error) if error.contains("max pixel count") => {
                format!("it passes the limit of {} pixels", Size::MAX_AREA)
            }
            Some(error) => format!("it is damaged, or of a kind that ffmpeg cannot read ({})", error.trim()),
            None => "it is damaged, or of a kind that ffmpeg cannot read".to_owned(),
        }
    }
}

fn never_ran(status: ExitStatus, said: &str) -> bool {
    /// POSIX's for a failed `exec` or loader; Windows's for a missing library or function.
    const CODES: [u32; 3] = [127, 0xc000_0135, 0xc000_0139];
    // macOS's loader aborts.
    status.code().is_some_and(|code| CODES.contains(&code.cast_unsigned())) || said.starts_with("dyld")
}

fn cannot_run(purpose: &str, cause: impl Display) -> Error {
    Error::failed(format!("{purpose} needs ffmpeg, and `{}` cannot be run: {cause}", Path::new(&program()).shown()))
        .hint("install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`")
        .hint(format!("or set {PROGRAM_VARIABLE} to its path"))
        .because(crate::Cause::Machine)
}

/// It is stopped when this is dropped.
pub struct Ffmpeg {
    pub child: Child,
    /// A file rather than a pipe, which would stall ffmpeg once full.
    log: File,
    purpose: String,
}

impl Ffmpeg {
    /// `purpose` is what needs it, for the message if it cannot be run.
    pub fn start(command: &mut Command, purpose: &str) -> Result<Self> {
        let log = tempfile::tempfile().map_err(Error::in_temp_folder)?;
        command.stderr(log.try_clone().map_err(Error::in_temp_folder)?);
        let child = command.spawn().map_err(|cause| cannot_run(purpose, cause))?;
        Ok(Self { child, log, purpose: purpose.to_owned() })
    }

    /// Of one that is [`reading`].
    pub fn output(&mut self) -> ChildStdout {
        let pipe = self.child.stdout.take().expect("it was piped, and is taken once");
        // The usual 64 kB would have the two take turns a hundred times a frame.
        #[cfg(target_os = "linux")]
        // SAFETY: the descriptor is open, and a refusal changes nothing.
        unsafe {
            libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&pipe), libc::F_SETPIPE_SZ, 1 << 20);
        }
        pipe
    }

    /// Closes its input and lets it end. Returns what it said.
    pub fn wait(&mut self) -> Result<String, Stop> {
        let status = self.child.wait().map_err(|cause| Stop::Failed(cause.to_string()))?;
        let mut said = Vec::new();
        self.log.rewind().and_then(|()| self.log.read_to_end(&mut said)).ok();
        let said = String::from_utf8_lossy(&said).trim().to_owned();
        if status.success() {
            return Ok(said);
        }
        let said = if said.is_empty() { status.to_string() } else { said };
        Err(if never_ran(status, &said) { Stop::NeverRan(cannot_run(&self.purpose, said)) } else { Stop::Failed(said) })
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
