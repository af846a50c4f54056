//! Code in which tree-sitter finds what a module means, at the same bytes.
//!
//! Its grammar is also that of old scripts, so it takes `await`, `let` and `export` for names, which a line's end
//! makes whole statements. And it takes no keyword as the name of what is imported or exported.

use tree_sitter::Node;

/// `tree` is that of `text` as it is, and tells words from strings and comments.
pub fn respelt(text: &str, tree: Node<'_>) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    let offset = |rest: &str| text.len() - rest.len();
    for word in ["await", "let", "export", "import"] {
        for (start, _) in text.match_indices(word) {
            let end = start + word.len();
            let is_word =
                |node: Node<'_>| node.byte_range() == (start..end) && [word, "identifier"].contains(&node.kind());
            if !tree.descendant_for_byte_range(start, end).is_some_and(is_word) {
                continue;
            }
            let rest = after_space(&text[end..]);
            code[end..offset(rest)].fill(b' ');
            let list = match word {
                "import" => rest.strip_prefix('{').or_else(|| list_after_default(rest)),
                "export" => rest.strip_prefix('{'),
                _ => None,
            };
            list.into_iter().flat_map(keyword_like_names).for_each(|name| code[offset(name)] = b'_');
        }
    }
    code
}

/// Past white space and comments.
fn after_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let Some((_, end)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| text.starts_with(start)) else {
            return text;
        };
        let Some((_, rest)) = text[2..].split_once(end) else { return text };
        text = rest;
    }
}

fn after_name(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_$".contains(letter))
}

/// What follows `name, {`.
fn list_after_default(text: &str) -> Option<&str> {
    after_space(after_space(after_name(text)).strip_prefix(',')?).strip_prefix('{')
}

/// The text from each name in lower case on, in a list such as `a, b as c, "d" as e}`.
fn keyword_like_names(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    loop {
        text = after_space(text);
        let rest = match text.chars().next() {
            Some(',') => &text[1..],
            Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).map_or("", |(_, rest)| rest),
            _ => after_name(text),
        };
        match &text[..text.len() - rest.len()] {
            "" => return names,
            name if name != "as" && name.bytes().all(|letter| letter.is_ascii_lowercase()) => names.push(text),
            _ => {}
        }
        text = rest;
    }
}
