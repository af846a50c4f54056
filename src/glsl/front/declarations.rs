//! What a text declares, judged from its words alone, for choosing what to put around it before it is compiled.

use super::code::Code;
use super::scan;

/// Longer than any list of names in one declaration; it keeps the search linear in a huge table of constants.
const LONGEST_DECLARATION: usize = 1024;

impl Code {
    pub fn has_version(&self) -> bool {
        scan::directives(self.bare()).any(|directive| directive.name == "version")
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
