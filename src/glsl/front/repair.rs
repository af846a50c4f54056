//! Mends, in preprocessed text, what browsers and drivers take and glslang does not.

/// Whether [`repair`] may help with what glslang said.
pub fn may_help(log: &str) -> bool {
    log.contains("extraneous semicolon")
}

/// Drops each `;` that stands alone between declarations, most often after a function's body.
pub fn repair(preprocessed: &str) -> String {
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
