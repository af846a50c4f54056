//! What glslang says, in plain words and at the user's own line.

use std::fmt;
use std::ops::Range;

use super::code::{Code, Place};
use super::scan;
use crate::Error;

/// Why a shader does not compile. Displays as the whole text to show.
#[derive(Clone, Debug)]
pub struct CompileError {
    /// The cause alone.
    pub message: String,
    /// In the user's file, from 1.
    pub line: Option<u32>,
    /// The name, if the cause is that one is not declared.
    pub undeclared: Option<String>,
    shown: Error,
}

impl CompileError {
    /// "`name` `predicate`", at no line.
    pub(super) fn about(code: &Code, predicate: &str) -> Self {
        Self::unplaced(format!("{} {predicate}", code.name()))
    }

    /// About a whole line of the compiled text.
    pub(in crate::glsl) fn on_line(code: &Code, line: u32, message: String) -> Self {
        match code.place(line) {
            Some(place) => Self::placed(&place, place.statement(), message),
            None => Self::unplaced(format!("{}: {message}", code.name())),
        }
    }

    fn unplaced(message: String) -> Self {
        Self { shown: Error::failed(&message), message, line: None, undeclared: None }
    }

    fn placed(place: &Place<'_>, bytes: Range<usize>, message: String) -> Self {
        let shown = Error::failed(&message).at(&place.file.name, &place.file.text, bytes);
        Self { shown, message, line: Some(place.line), undeclared: None }
    }

    /// Adds a line that says what to do.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { shown: self.shown.hint(hint), ..self }
    }
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        error.shown
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(out)
    }
}

impl std::error::Error for CompileError {}

/// One error from glslang's log.
#[derive(Debug)]
pub struct Complaint {
    /// Line and column. Errors from linking have none.
    pub position: Option<(u32, usize)>,
    pub token: String,
    pub reason: String,
}

impl Complaint {
    /// The log reads `ERROR: 0:14:24: 'token' : reason`, or `ERROR: Linking fragment stage: reason`.
    pub fn first_in(log: &str) -> Self {
        let rest = log.split_once("ERROR: ").map_or(log, |(_, rest)| rest);
        let located = || {
            let mut fields = rest.lines().next()?.splitn(4, ':').skip(1);
            let position = (fields.next()?.parse().ok()?, fields.next()?.parse().unwrap_or(0));
            let said = fields.next()?.trim();
            let (token, reason) = said.strip_prefix('\'').and_then(|said| said.split_once("' :")).unwrap_or(("", said));
            Some(Self { position: Some(position), token: token.to_owned(), reason: squeeze(reason) })
        };
        located().unwrap_or_else(|| {
            let reason = rest.split_once("stage: ").map_or(rest, |(_, reason)| reason);
            Self { position: None, token: String::new(), reason: squeeze(reason.split("ERROR: ").next().unwrap_or("")) }
        })
    }

    /// How far into the text glslang came.
    pub fn progress(&self) -> (u32, usize) {
        self.position.unwrap_or((u32::MAX, 0))
    }

    pub fn explain(&self, code: &Code) -> CompileError {
        let Some((line, column)) = self.position else { return self.explain_linking(code) };
        let is_at_end = self.reason.contains("unexpected end of file") || code.place(line).is_none();
        if let Some(error) = is_at_end.then(|| unclosed_brace(code)).flatten() {
            return error;
        }
        let Some(place) = code.place(line) else { return CompileError::on_line(code, line, self.message("")) };
        let within = |bytes: Range<usize>| place.bytes.start + bytes.start..place.bytes.start + bytes.end;
        if let Some((at, c)) =
            place.bare().char_indices().find(|(_, c)| !c.is_ascii()).filter(|_| self.token != "#error")
        {
            let message = format!("`{c}` (U+{:04X}) cannot be used outside a comment", u32::from(c));
            return CompileError::placed(&place, within(at..at + c.len_utf8()), message).hint(match c {
                char::REPLACEMENT_CHARACTER => "it stands for bytes that are not UTF-8 text",
                _ => "text copied from a document often has look-alikes of - * ; and quotes: type it again",
            });
        }
        let bytes = self.culprit(place.bare(), column).map_or_else(|| place.statement(), within);
        let error = CompileError::placed(&place, bytes.clone(), self.message(&place.file.text[bytes.clone()]));
        if self.reason.starts_with("undeclared identifier") {
            let error = CompileError { undeclared: Some(self.token.clone()), ..error };
            return match undeclared_hint(code, &self.token, &place.file.bare[..bytes.start]) {
                Some(hint) => error.hint(hint),
                None => error,
            };
        }
        let culprit = &place.file.text[bytes];
        let can_follow_a_statement = culprit.starts_with(|c| scan::is_word_char(c) || matches!(c, '{' | '}'));
        match self.reason.contains("SEMICOLON") {
            true if culprit == ":" => error.hint("did you mean `;`?"),
            true if can_follow_a_statement => error.hint("a `;` may be missing before it"),
            _ => error,
        }
    }

    /// The named token nearest to `column`, or else what stands there.
    fn culprit(&self, line: &str, column: usize) -> Option<Range<usize>> {
        // glslang counts the line's end too, if it looked there to see whether the token goes on.
        let column = if column == line.len() + 1 { line.len() } else { column }.saturating_sub(1);
        if !self.token.is_empty() {
            return scan::occurrences(line, &self.token).min_by_key(|bytes| bytes.start.abs_diff(column));
        }
        let from = line.get(column..).filter(|from| from.starts_with(|c: char| !c.is_whitespace()))?;
        let start = if from.starts_with(scan::is_word_char) {
            line[..column].trim_end_matches(scan::is_word_char).len()
        } else {
            column
        };
        Some(start..column + from.find(|c| !scan::is_word_char(c)).unwrap_or(from.len()).max(1))
    }

    fn message(&self, culprit: &str) -> String {
        let Self { token, reason, .. } = self;
        match reason.as_str() {
            _ if token == "#error" => reason.trim_matches('"').to_owned(),
            _ if token == "#include" => "`#include` works only in a shader that is a file of its own".to_owned(),
            "undeclared identifier" => format!("`{token}` is not declared"),
            "no matching overloaded function found" => format!("there is no function `{token}` for these arguments"),
            "vector swizzle selection out of range" => format!("this vector has too few components for `.{token}`"),
            "unexpected token" if token == "`" => {
                "backquotes are not GLSL: leave out the fence or quotes around the code".to_owned()
            }
            "redefinition" => format!("`{token}` is already declared"),
            "Reserved word." => format!("`{token}` is a reserved word"),
            "memory exhausted" => {
                "this is nested deeper than the limit, which is about 10,000 brackets or 1,400 blocks".to_owned()
            }
            _ if reason.contains("unexpected end of file") => {
                "the shader ends in the middle of a declaration".to_owned()
            }
            _ if reason.starts_with("syntax error") && !culprit.is_empty() => {
                format!("`{culprit}` is not expected here")
            }
            _ if token.is_empty() || token.contains(' ') && reason.starts_with(char::is_uppercase) => {
                without_qualifiers(reason)
            }
            _ => format!("`{token}`: {}", without_qualifiers(reason)),
        }
    }

    /// These name functions as `name(f1;vf3;`.
    fn explain_linking(&self, code: &Code) -> CompileError {
        let functions: Vec<&str> = self.reason.split(' ').filter_map(|word| Some(word.split_once('(')?.0)).collect();
        let at_last_mention = |name: &str, message: String| {
            let at = scan::occurrences(code.bare(), name).last().map_or(0, |bytes| bytes.start);
            CompileError::on_line(code, code.line_of(at), message)
        };
        match (self.reason.split(':').next().unwrap_or(""), functions.last()) {
            ("Missing entry point", _) => CompileError::about(code, "has no `main` or `mainImage` function"),
            ("Recursion detected", Some(name)) => {
                let mention = scan::occurrences(code.bare(), name).next().map_or(0, |bytes| bytes.start);
                let message = format!("`{name}` calls itself, directly or not: GLSL has no recursion");
                CompileError::on_line(code, code.line_of(mention), message).hint("write it as a loop")
            }
            ("No function definition (body) found", Some(name)) => {
                at_last_mention(name, format!("`{name}` is declared, but has no body"))
            }
            _ => CompileError::about(code, &format!("does not compile: {}", self.reason)),
        }
    }
}

fn unclosed_brace(code: &Code) -> Option<CompileError> {
    let mut open = Vec::new();
    for (at, brace) in code.bare().match_indices(['{', '}']) {
        if brace == "{" { open.push(at) } else { _ = open.pop() }
    }
    let message = "a `}` is missing in the block that opens here".to_owned();
    Some(CompileError::on_line(code, code.line_of(*open.first()?), message))
}

/// `before` is the text that leads up to the name.
fn undeclared_hint(code: &Code, name: &str, before: &str) -> Option<String> {
    if let Some(word) = crate::suggestion::among_words(name, scan::words(code.bare())) {
        return Some(format!("did you mean `{word}`?"));
    }
    let function = before.trim_end().strip_suffix('(')?.trim_end().rsplit(|c| !scan::is_word_char(c)).next()?;
    let sampler = if function.contains("Cube") { "samplerCube" } else { "sampler2D" };
    let is_lookup = function.starts_with("texture") || function.starts_with("texelFetch");
    is_lookup.then(|| format!("add `uniform {sampler} {name};` and pass --texture {name}=FILE"))
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// glslang spells `vec3` as `' temp highp 3-component vector of float'`.
fn without_qualifiers(reason: &str) -> String {
    const NOISE: [&str; 9] = ["temp", "global", "const", "uniform", "smooth", "in", "highp", "mediump", "lowp"];
    let parts: Vec<&str> = reason.split('\'').collect();
    if parts.len().is_multiple_of(2) {
        return reason.to_owned();
    }
    let spell = |(index, part): (usize, &&str)| {
        if index % 2 == 0 {
            return (*part).to_owned();
        }
        let words: Vec<&str> = part.split_whitespace().skip_while(|word| NOISE.contains(word)).collect();
        match words[..] {
            [size, "vector", "of", scalar] => format!("`{}vec{}`", scalar[..1].replace('f', ""), &size[..1]),
            [size, "matrix", "of", _] => format!("`mat{}`", size.replace('X', "x")),
            [] => format!("`{part}`"),
            _ => format!("`{}`", words.join(" ")),
        }
    };
    parts.iter().enumerate().map(spell).collect()
}
