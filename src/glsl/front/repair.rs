//! Mends what browsers take and glslang does not, going by glslang's complaint. Lines keep their numbers.

use super::diagnostic::Complaint;
use super::scan;

/// Expands to nothing.
const NOTHING: &str = "fragreel_nothing";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// glslang counts `f()` as no arguments, even for a macro that takes one.
    EmptyArgument,
    /// A `;` alone between declarations, most often after a function's body.
    StraySemicolons,
    /// glslang does not fold `inverse`, `transpose` and their like, so a `const` that uses one becomes a variable.
    UnfoldedConstant,
    /// glslang takes any `.length` for the method of arrays.
    MemberCalledLength,
}

impl Repair {
    pub fn of(complaint: &Complaint) -> Option<Self> {
        let says = |words: &str| complaint.token == words || complaint.reason.starts_with(words);
        match () {
            () if says("Too few args in Macro") => Some(Self::EmptyArgument),
            () if says("extraneous semicolon") => Some(Self::StraySemicolons),
            () if says("global const initializers") || says("non-constant initializer") => Some(Self::UnfoldedConstant),
            () if says("length") && complaint.reason.contains("structure") => Some(Self::MemberCalledLength),
            () => None,
        }
    }

    /// Whether macros must have been expanded, in the text and in the complaint's position.
    pub fn needs_preprocessing(self) -> bool {
        self != Self::EmptyArgument
    }

    pub fn apply(self, text: &str, complaint: &Complaint) -> Option<String> {
        let mended = match self {
            Self::EmptyArgument => fill_empty_calls(text, complaint.reason.rsplit(' ').next()?),
            Self::StraySemicolons => drop_stray_semicolons(text),
            Self::UnfoldedConstant => {
                let (line, column) = complaint.position?;
                let header = scan::directives(text).find(|directive| directive.name == "line")?.line;
                let end = text.floor_char_boundary(scan::line_bytes(text, header + line).start + column);
                let qualifier = scan::occurrences(&text[..end], "const").last()?;
                format!("{}     {}", &text[..qualifier.start], &text[qualifier.end..])
            }
            Self::MemberCalledLength => {
                let names = scan::occurrences(text, "length").map(|bytes| bytes.end);
                scan::insert_at(text, names.filter(|&end| !text[end..].trim_start().starts_with('(')), "_member")
            }
        };
        (mended != text).then_some(mended)
    }
}

fn fill_empty_calls(text: &str, name: &str) -> String {
    let closings = scan::occurrences(text, name).filter_map(|bytes| {
        let rest = text[bytes.end..].trim_start().strip_prefix('(')?.trim_start();
        rest.starts_with(')').then_some(text.len() - rest.len())
    });
    let mended = scan::insert_at(text, closings, NOTHING);
    if mended == text { mended } else { mended.replacen('\n', &format!("\n#define {NOTHING}\n"), 1) }
}

fn drop_stray_semicolons(preprocessed: &str) -> String {
    let mut mended = String::with_capacity(preprocessed.len());
    let (mut depth, mut last) = (0_u32, ';');
    let (mut is_in_function, mut is_between_declarations) = (false, true);
    for line in preprocessed.split_inclusive('\n') {
        if line.trim_start().starts_with('#') {
            mended.push_str(line);
            continue;
        }
        for c in line.chars() {
            mended.push(if c == ';' && is_between_declarations { ' ' } else { c });
            match c {
                c if c.is_whitespace() => continue,
                '{' if depth == 0 => (depth, is_in_function) = (1, last == ')'),
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            is_between_declarations = depth == 0 && (c == ';' || (c == '}' && is_in_function));
            last = c;
        }
    }
    mended
}
