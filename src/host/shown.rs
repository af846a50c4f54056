//! Paths as messages, JSON and pages give them.

use std::path::Path;

pub trait Shown {
    /// With `/` between its parts on every platform. Windows takes that too, and would otherwise show a preset's `/`
    /// beside its own `\`.
    fn shown(&self) -> String;
}

impl Shown for Path {
    fn shown(&self) -> String {
        let text = self.to_string_lossy();
        if cfg!(windows) { from_windows(&text) } else { text.into_owned() }
    }
}

/// Resolving a path puts `\\?\` before it.
fn from_windows(path: &str) -> String {
    match path.strip_prefix(r"\\?\") {
        Some(rest) if let Some(shared) = rest.strip_prefix(r"UNC\") => format!(r"\\{shared}"),
        Some(rest) => rest.to_owned(),
        None => path.to_owned(),
    }
    .replace('\\', "/")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_is_shown_with_one_kind_of_separator() {
        assert_eq!(super::from_windows(r"presets\../output/a.gif"), "presets/../output/a.gif");
        assert_eq!(super::from_windows(r"\\?\C:\work\a.frag"), "C:/work/a.frag");
        assert_eq!(super::from_windows(r"\\?\UNC\lab\home\a.frag"), "//lab/home/a.frag");
    }
}
