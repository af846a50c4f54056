//! What a text declares, judged from its words alone, for choosing what to put around it before it is compiled.

use super::code::Code;
use super::scan;

/// Longer than any list of names in one declaration; it keeps the search linear in a huge table of constants.
const LONGEST_DECLARATION: usize = 1024;

/// The commonest signs of ES 3.00, beside lookups. A text with a rarer one only fails to compile as 1.00 first.
const NEWER_WORDS: [&str; 14] = [
    "__VERSION__",
    "uint",
    "switch",
    "round",
    "trunc",
    "sinh",
    "cosh",
    "tanh",
    "inverse",
    "transpose",
    "isnan",
    "modf",
    "iFrame",
    "gl_FragColor",
];

impl Code {
    pub fn has_version(&self) -> bool {
        scan::directives(self.bare()).any(|directive| directive.name == "version")
    }

    /// Whether ES 1.00 is worth trying on a text that was written for 3.00, and would read it no differently. Three
    /// in four of Shadertoy's simple shaders pass, and glslang starts three times sooner on the older version.
    pub fn looks_like_es_100(&self) -> bool {
        let bare = self.bare();
        let has_continued_comment = self.text().matches("\\\n").count() != bare.matches("\\\n").count();
        let constructs_array = bare.split(']').skip(1).any(|after| after.trim_start().starts_with('('));
        let is_newer = |word: &str| {
            NEWER_WORDS.contains(&word) || word.starts_with("tex") && word.len() > 6 || word.starts_with("uvec")
        };
        !(has_continued_comment
            || constructs_array
            || ["%", "<<", ">>"].iter().any(|sign| bare.contains(sign))
            || scan::words(bare).any(is_newer))
    }

    pub fn defines_main(&self) -> bool {
        scan::occurrences(self.bare(), "main").any(|bytes| self.bare()[..bytes.start].trim_end().ends_with("void"))
    }

    /// Whether `name` is a macro without parameters whose own text mentions `name`.
    pub fn defines_around(&self, name: &str) -> bool {
        let joined = self.bare().replace("\\\n", " ");
        let definitions = scan::directives(&joined).filter(|directive| directive.name == "define");
        let mut meanings = definitions.filter_map(|directive| directive.rest.strip_prefix(name));
        meanings.any(|meaning| meaning.starts_with([' ', '\t']) && scan::occurrences(meaning, name).next().is_some())
    }

    pub fn declares_uniform(&self, name: &str) -> bool {
        self.declares_global(name, &["uniform"])
    }

    pub fn declares_input(&self, name: &str) -> bool {
        self.declares_global(name, &["varying", "in"])
    }

    /// Whether `name` is used, but never stands after a type or a `#define`, nor in a list of uniforms or inputs.
    pub fn uses_undeclared(&self, name: &str) -> bool {
        let bare = self.bare();
        let follows_type = |start: usize| {
            let before = bare[..start].trim_end_matches([' ', '\t']);
            let word = &before[before.trim_end_matches(scan::is_word_char).len()..];
            let types = ["vec", "ivec", "mat", "float", "int", "bool", "void", "define"];
            types.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'x'))
        };
        self.mentions(name)
            && !scan::occurrences(bare, name).any(|bytes| follows_type(bytes.start))
            && !self.declares_global(name, &["uniform", "attribute", "varying", "in"])
    }

    fn declares_global(&self, name: &str, qualifiers: &[&str]) -> bool {
        let bare = self.bare();
        scan::occurrences(bare, name).any(|bytes| {
            let before = &bare[bare.floor_char_boundary(bytes.start.saturating_sub(LONGEST_DECLARATION))..bytes.start];
            let (earlier, statement) =
                before.split_at(before.rfind([';', '{', '}', '(', ')', '=']).map_or(0, |at| at + 1));
            !earlier.ends_with(['(', '=']) && scan::words(statement).any(|word| qualifiers.contains(&word))
        })
    }
}
