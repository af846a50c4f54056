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

    /// Names, keywords and runs of digits, outside comments.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        scan::words(self.bare())
    }

    /// In a comment or a longer word too, and in any case.
    pub fn has_anywhere(&self, lower_case: &str) -> bool {
        self.text().to_ascii_lowercase().contains(lower_case)
    }

    /// Each directive's name, the rest of its line with any comment, and that line's number.
    pub fn directive_lines(&self) -> impl Iterator<Item = (&str, &str, u32)> {
        scan::directives(self.bare()).map(|directive| {
            let rest = &self.text()[directive.bytes.end - directive.rest.len()..];
            (directive.name, rest.lines().next().unwrap_or_default(), directive.line)
        })
    }

    /// The rest of the line, with any comment, wherever `word` stands.
    pub fn lines_after<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        scan::occurrences(self.bare(), word).filter_map(|bytes| {
            let rest = &self.text()[bytes.end..];
            rest[..rest.floor_char_boundary(LONGEST_DECLARATION)].lines().next()
        })
    }

    /// What the first `/* */` holds if no code comes before it, and the line on which it opens.
    pub fn opening_comment(&self) -> Option<(&str, u32)> {
        let before_code = &self.text()[..self.bare().len() - self.bare().trim_start().len()];
        let bytes = scan::comments(before_code).find(|bytes| before_code[bytes.start..].starts_with("/*"))?;
        Some((before_code[bytes.start + 2..bytes.end].strip_suffix("*/")?, self.line_of(bytes.start)))
    }

    /// Whether it is a macro.
    pub fn defines(&self, name: &str) -> bool {
        scan::directives(self.bare()).any(|it| it.name == "define" && scan::words(it.rest).next() == Some(name))
    }

    /// Whether `name` stands anywhere but after a `.`.
    pub fn uses_alone(&self, name: &str) -> bool {
        scan::occurrences(self.bare(), name).any(|bytes| !self.bare()[..bytes.start].ends_with('.'))
    }

    pub fn declares_output(&self, name: &str) -> bool {
        self.declares_global(name, &["out"])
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
