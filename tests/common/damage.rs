//! Seeded damage to the texts that we parse ourselves. The unit tests share this file.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 .5 -0 3 64 65 16385 65536 4294967296 18446744073709551616 1e9 1e39 1e999 1e-999 NaN inf";
const SIGNS: [&str; 30] = [
    "\"", "'", "`", "(", ")", "[", "]", "{", "}", ",", ";", ":", "=", "/", "\\", "..", "*", "@", "%", "#", "/*", "*/",
    "//", " ", "\n", "\\\n", "\r", "\0", "\u{2028}", "色",
];

/// `text` with a few of its words, numbers and signs changed. `words` are those that mean something in its format.
pub fn damaged(text: &str, words: &[&str], rng: &mut Rng) -> String {
    let mut tokens = tokens(text);
    for _ in 0..rng.u32(1..4) {
        let is_number = |at: &usize| tokens[*at].starts_with(|first: char| first.is_ascii_digit());
        let is_word = |at: &usize| tokens[*at].starts_with(char::is_alphabetic);
        let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
        let number = rng.choice(Vec::from_iter((0..tokens.len()).filter(is_number))).unwrap_or(at);
        let word = rng.choice(Vec::from_iter((0..tokens.len()).filter(is_word))).unwrap_or(at);
        let stretch = at..tokens.len().min(at + rng.usize(1..12));
        match rng.u32(..10) {
            0 | 1 => tokens[number] = rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap(),
            2 | 3 => tokens[word] = rng.choice(words).unwrap(),
            4 => tokens.insert(at, rng.choice(words).unwrap()),
            5 => tokens.insert(at, rng.choice(SIGNS).unwrap()),
            6 => tokens.swap(word, other),
            7 => drop(tokens.splice(other..other, tokens[stretch].to_vec())),
            8 => tokens[stretch].fill(""),
            _ => tokens[at] = "",
        }
    }
    tokens.concat()
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        text = rest;
    }
    tokens
}

/// Runs `is_accepted` with each seed, and names those for which it panics. Damage that is always refused would prove
/// little, so some must get through.
pub fn try_seeds(seeds: Range<u64>, is_accepted: impl Fn(&mut Rng) -> bool) {
    let (count, mut accepted, mut failed) = (seeds.end - seeds.start, 0, Vec::new());
    for seed in seeds {
        match catch_unwind(AssertUnwindSafe(|| is_accepted(&mut Rng::with_seed(seed)))) {
            Ok(outcome) => accepted += u64::from(outcome),
            Err(_) => failed.push(seed),
        }
        if failed.len() == 10 {
            break;
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(accepted > count / 10, "only {accepted} of {count} were accepted");
}
