//! Constant floats that are converted to an integer that cannot hold them, as in `uint(-1.)`.
//!
//! glslang folds these with a C cast. On x86 an `int` becomes `i32::MIN` and a `uint` wraps round, which hashes rely on.
//! Arm saturates, and raises a flag as it does. So there, and only for a shader that raised it, each constant argument
//! is first brought into range, to the value that x86 would have given it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::glslang::Outcome;
use super::scan;

/// Each costs two parses.
const MAX_ARGUMENTS: usize = 32;

/// For a float or a vector of them. glslang's `step` counts NaN as large, and its `min` keeps the first operand.
const MACROS: &str = "
#define fragreel_beyond(x, limit) step(limit, abs(x))
#define fragreel_within(x, beyond) (max(beyond - 1e19, min(beyond + 1e19, x)) * (1. - beyond))
#define fragreel_int(x) (fragreel_within(x, fragreel_beyond(x, 2147483648.)) - fragreel_beyond(x, 2147483648.) * 2147483648.)
#define fragreel_uint(x) mod(trunc(fragreel_within(x, fragreel_beyond(x, 9223372036854775808.))), 4294967296.)
";

/// What `work` gives, and whether it may have saturated a cast.
pub fn watched<T>(work: impl FnOnce() -> T) -> (T, bool) {
    cfg_select! {
        target_arch = "aarch64" => {
            const INVALID_OPERATION: u64 = 1;
            // SAFETY: the register holds only the flags of floating point, which Rust ignores.
            unsafe { std::arch::asm!("msr fpsr, xzr") };
            let result = work();
            let flags: u64;
            // SAFETY: as above.
            unsafe { std::arch::asm!("mrs {}, fpsr", out(reg) flags) };
            (result, flags & INVALID_OPERATION != 0)
        }
        _ => (work(), false),
    }
}

/// `words` is what `translate` gave for the text. Only glslang knows an argument's type and whether it is constant, so
/// each is tried.
pub fn as_on_x86(preprocessed: &str, mut words: Vec<u32>, translate: impl Fn(&str) -> Outcome) -> Vec<u32> {
    let mut text = preprocessed.replacen('\n', MACROS, 1);
    for index in 0..MAX_ARGUMENTS {
        let Some((bytes, name)) = suspects(&text).into_iter().nth(index) else { break };
        let through =
            |name: &str| format!("{} {name}({}){}", &text[..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
        let (as_integer, in_range) = (through("~"), through(name));
        let folded = translate(&in_range).ok().filter(|new| code_length(new) <= code_length(&words));
        if let Some(folded) = folded.filter(|_| translate(&as_integer).is_err()) {
            (text, words) = (in_range, folded);
        }
    }
    words
}

/// The arguments of integer constructors that may be constants out of range, inner ones first, each with its macro.
fn suspects(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let declarations = scan::occurrences(text, "const").filter_map(|bytes| text[bytes.end..].split(';').next());
    let constants: FxHashSet<&str> = declarations.flat_map(scan::words).collect();
    let names_only_constants = |argument: &str| {
        let mut tokens = argument.split_inclusive(|c| !scan::is_word_char(c)).scan(0, |end, token| {
            *end += token.len();
            Some((&argument[..*end - token.len()], token.trim_end_matches(|c| !scan::is_word_char(c))))
        });
        tokens.all(|(before, word)| {
            let is_name = word.starts_with(|c: char| !c.is_ascii_digit()) && !before.trim_end().ends_with('.');
            !is_name || constants.contains(word) || argument[before.len() + word.len()..].trim_start().starts_with('(')
        })
    };
    let is_plainly_fine = |argument: &str| {
        let literal = argument.replace([' ', '\n'], "");
        literal.trim_end_matches(['u', 'U']).parse::<i64>().is_ok()
            || literal.parse::<f64>().is_ok_and(|number| (0.0..2e9).contains(&number))
    };
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, mark) in text.match_indices(['(', ',', ')']) {
        let name = if mark == "(" {
            match text[..at].trim_end().rsplit(|c| !scan::is_word_char(c)).next() {
                Some("int" | "ivec2" | "ivec3" | "ivec4") => Some("fragreel_int"),
                Some("uint" | "uvec2" | "uvec3" | "uvec4") => Some("fragreel_uint"),
                _ => None,
            }
        } else {
            let Some((start, name)) = open.pop() else { continue };
            let is_suspect = |_: &_| names_only_constants(&text[start..at]) && !is_plainly_fine(&text[start..at]);
            found.extend(Option::filter(name, is_suspect).map(|name| (start..at, name)));
            name
        };
        if mark != ")" {
            open.push((at + 1, name));
        }
    }
    found
}

/// How many instructions the functions have. It grows unless a macro was folded.
fn code_length(words: &[u32]) -> usize {
    const HEADER_WORDS: usize = 5;
    let starts = std::iter::successors(Some(HEADER_WORDS), |&at| Some(at + (words.get(at)? >> 16).max(1) as usize));
    let codes = starts.map_while(|at| Some(words.get(at)? & 0xffff));
    codes.skip_while(|&code| code != spirv::Op::Function as u32).filter(|&code| code != spirv::Op::Line as u32).count()
}
