//! "Did you mean": the name that a word is most likely a slip for. Letter case does not count.

/// Among the few names that would do, such as a preset's keys. A part of one of them finds it too.
pub fn among_choices<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Shorter, and it is a part of too many.
    const SHORTEST_PART: usize = 3;
    let (word, choices) = (word.to_lowercase(), Vec::from_iter(choices));
    let holders = choices.iter().copied().filter(|it| word.len() >= SHORTEST_PART && it.to_lowercase().contains(&word));
    // One edit is a slip even in a word of two letters.
    let least = if word.len() < SHORTEST_PART { 0.5 } else { 0.6 };
    nearest(&word, choices.iter().copied(), least).or_else(|| nearest(&word, holders, 0.0))
}

/// Among all the words of a text, where unrelated short ones would match unless the likeness is close.
pub fn among_words<'a>(word: &str, words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    nearest(&word.to_lowercase(), words.filter(|other| *other != word && other.len().abs_diff(word.len()) < 4), 0.75)
}

/// `least` is the share of the letters that need no edit.
fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>, least: f64) -> Option<&'a str> {
    let scored = names.map(|name| (strsim::normalized_damerau_levenshtein(word, &name.to_lowercase()), name));
    scored.filter(|(likeness, _)| *likeness >= least).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_or_a_part_finds_its_choice_and_another_word_finds_none() {
        let choices = ["fps", "font", "output", "output-dir", "color", "u_resolution"];
        let words = ["fsp", "Colour", "out", "resolution", "tint", "o"];
        let expected = [Some("fps"), Some("color"), Some("output"), Some("u_resolution"), None, None];
        assert_eq!(words.map(|word| among_choices(word, choices)), expected);
    }
}
