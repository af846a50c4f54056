//! The one error type: a message for the user, and whose fault it is.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The call or a preset is wrong.
    Usage,
    /// The job is well formed, but could not be done.
    Failed,
}

/// Displays as the whole text to show, starting with `error: `.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    hints: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
struct Place {
    file: String,
    text: String,
    bytes: Range<usize>,
}

impl Error {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into())
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message.into())
    }

    /// "cannot `verb` `path`: cause".
    pub fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        Self::failed(format!("cannot {verb} {}: {cause}", path.display()))
    }

    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, place: None, hints: Vec::new() }))
    }

    /// Points at `bytes` of `text`, the whole contents of the user's `file`.
    pub fn at(mut self, file: impl fmt::Display, text: &str, bytes: Range<usize>) -> Self {
        let start = text.floor_char_boundary(bytes.start);
        let end = text.ceil_char_boundary(bytes.end).max(start);
        self.0.place = Some(Place { file: file.to_string(), text: text.to_owned(), bytes: start..end });
        self
    }

    /// Adds a line that says what to do.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without the excerpt and hints.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, place, hints, .. } = &*self.0;
        let mut diagnostic = Diagnostic::error().with_message(message).with_notes(hints.clone());
        let mut file = SimpleFile::new("", "");
        if let Some(place) = place {
            file = SimpleFile::new(&place.file, &place.text);
            diagnostic = diagnostic.with_label(Label::primary((), place.bytes.clone()));
        }
        let text = term::emit_into_string(&term::Config::default(), &file, &diagnostic).map_err(|_| fmt::Error)?;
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
