//! The one error type: a message for the user, and whose fault it is.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::Path;

use crate::host::Shown;
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The call or a preset is wrong.
    Usage,
    /// The job is well formed, but could not be done.
    Failed,
}

/// What a failure says of the work, for someone who is marking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Cause {
    /// It has a mistake.
    Input,
    /// It needs something that we lack.
    OurGap,
    /// It runs, and draws nothing.
    NothingDrawn,
    /// It does not end, or not in time.
    Overtime,
    /// Nothing: a write failed, or a process of ours did.
    Machine,
}

/// Displays as the whole text to show, starting with `error: `.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    cause: Cause,
    place: Option<Place>,
    hints: Vec<String>,
    needs: Vec<String>,
}

/// One line of a file, or the part of a long one around the fault.
#[derive(Clone, Default, PartialEq, Eq)]
struct Place {
    file: String,
    line: usize,
    column: usize,
    excerpt: String,
    bytes: Range<usize>,
}

impl Place {
    /// The bytes shown on each side of the fault: a minified file is all one line.
    const CONTEXT: usize = 120;

    fn new(file: String, text: &str, bytes: Range<usize>) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(bytes.start));
        let line = before.matches('\n').count() + 1;
        let (before, after) =
            (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
        let shown_before = &before[before.ceil_char_boundary(before.len().saturating_sub(Self::CONTEXT))..];
        let shown_after = &after[..after.floor_char_boundary(Self::CONTEXT)];
        let cut = |shown: &str, whole: &str| if shown.len() < whole.len() { "…" } else { "" };
        let (marked, rest) = shown_after.split_at(shown_after.ceil_char_boundary(bytes.len()));
        let parts = [cut(shown_before, before), shown_before, marked, rest, cut(shown_after, after)].map(printable);
        let start = parts[0].len() + parts[1].len();
        Self {
            file,
            line,
            column: before.chars().count() + 1,
            excerpt: parts.concat(),
            bytes: start..start + parts[2].len(),
        }
    }
}

impl<'a> Files<'a> for Place {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.file)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.excerpt)
    }

    fn line_index(&self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_range(&self, (): (), line: usize) -> Result<Range<usize>, files::Error> {
        if line == 0 { Ok(0..self.excerpt.len()) } else { Err(files::Error::LineTooLarge { given: line, max: 0 }) }
    }

    fn line_number(&self, (): (), _line: usize) -> Result<usize, files::Error> {
        Ok(self.line)
    }

    fn column_number(&self, (): (), _line: usize, _byte: usize) -> Result<usize, files::Error> {
        Ok(self.column)
    }
}

impl Error {
    /// An [`ErrorKind::Usage`].
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into())
    }

    /// An [`ErrorKind::Failed`].
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message.into())
    }

    /// The input may well be right, but needs something that we lack.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::failed(message).because(Cause::OurGap)
    }

    /// Whether the input needs something that fragreel lacks, and so may have no fault of its own.
    pub fn is_unsupported(&self) -> bool {
        self.0.cause == Cause::OurGap
    }

    /// The addresses that the job would have downloaded, given [`Consent`](crate::source::Consent).
    pub fn needs(&self) -> &[String] {
        &self.0.needs
    }

    #[cfg(feature = "page")]
    pub(crate) fn needing(mut self, addresses: Vec<String>) -> Self {
        self.0.needs = addresses;
        self
    }

    /// "cannot `verb` `path`: cause".
    pub fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        let error = Self::failed(format!("cannot {verb} {}: {cause}", path.shown()));
        if verb == "read" { error } else { error.because(Cause::Machine) }
    }

    /// For a temporary file.
    pub(crate) fn in_temp_folder(cause: io::Error) -> Self {
        Self::io("write in", &std::env::temp_dir(), cause)
    }

    /// For a file whose contents are not the `kind` of thing that they should be.
    pub(crate) fn unreadable(kind: &str, name: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::failed(format!("cannot read the {kind} {name}: {cause}"))
    }

    pub(crate) fn because(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    pub(crate) fn cause(&self) -> Cause {
        self.0.cause
    }

    /// The file and line, if it has them, and the message's first line.
    pub(crate) fn summary(&self) -> String {
        let place = self.0.place.as_ref().map(|place| format!("{}:{}: ", place.file, place.line));
        format!("{}{}", place.unwrap_or_default(), self.message().lines().next().unwrap_or_default())
    }

    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details {
            kind,
            message,
            cause: Cause::Input,
            place: None,
            hints: Vec::new(),
            needs: Vec::new(),
        }))
    }

    /// Points at `bytes` of `text`, the whole contents of the user's `file`.
    pub fn at(mut self, file: impl fmt::Display, text: &str, bytes: Range<usize>) -> Self {
        self.0.place = Some(Place::new(file.to_string(), text, bytes));
        self
    }

    /// Adds a line that says what to do.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// Names a character in the faulty `text` that comes of pasting from a web page, and looks like a plain one.
    pub(crate) fn hint_at_pasted(self, text: &str) -> Self {
        match text.chars().find(|character| matches!(character, '\u{a0}' | '“' | '”' | '‘' | '’')) {
            Some('\u{a0}') => self.hint("this line has a non-breaking space: type a plain one"),
            Some(_) => self.hint("this line has curly quotes: type straight ones"),
            None => self,
        }
    }

    /// The same, as the caller's mistake.
    pub(crate) fn into_usage(mut self) -> Self {
        self.0.kind = ErrorKind::Usage;
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn hints(&self) -> impl Iterator<Item = &str> {
        self.0.hints.iter().map(String::as_str)
    }

    /// The cause alone, without the excerpt and hints.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, place, hints, .. } = &*self.0;
        let labels = place.iter().map(|place| Label::primary((), place.bytes.clone()));
        let diagnostic = Diagnostic::error().with_message(message).with_labels_iter(labels).with_notes(hints.clone());
        let text = term::emit_into_string(&term::Config::default(), &place.clone().unwrap_or_default(), &diagnostic)
            .map_err(|_| fmt::Error)?;
        out.write_str(text.trim_end())
    }
}

/// As `Display`, so that `unwrap` and `main` show the readable text.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

/// Messages quote other people's files and names, whose control characters must not drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
