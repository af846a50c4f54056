//! Which file a path means.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The same for all spellings of a path, whether or not it exists yet.
pub fn identity(path: &Path) -> PathBuf {
    // These systems' usual file systems ignore letter case.
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { resolved(path).to_string_lossy().to_lowercase().into() } else { resolved(path) }
}

/// Absolute, and without links or `..`: where a file would be read, or written once its folders were made.
pub fn resolved(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MOST_LINKS: u32 = 40;
    fn walk(real: &mut PathBuf, path: &Path, links: &mut u32) {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::Normal(name) => {
                    real.push(name);
                    if let Ok(found) = real.canonicalize() {
                        *real = found;
                    } else if let Some(dangling) = real.read_link().ok().filter(|_| *links < MOST_LINKS) {
                        *links += 1;
                        real.pop();
                        walk(real, &dangling, links);
                    }
                }
            }
        }
    }
    path.canonicalize().unwrap_or_else(|_| {
        let mut real = PathBuf::new();
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        walk(&mut real, &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), &mut 0);
        real
    })
}

/// With `\` as a separator, as on Windows.
pub fn with_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(not(windows)) => text.replace('\\', "/").into(),
        _ => path.to_owned(),
    }
}

/// The file that `path` finds on Windows or macOS: `\` separates, and letter case is ignored where only one name
/// fits. A path that exists as it is, or that finds nothing, stays as it is.
pub fn located(path: &Path) -> PathBuf {
    if path.symlink_metadata().is_ok() {
        return path.to_owned();
    }
    let mut found = PathBuf::new();
    for part in with_slashes(path).components() {
        let name = match part {
            Component::Normal(name) if found.join(name).symlink_metadata().is_err() => only_fit(&found, name),
            _ => Some(part.as_os_str().into()),
        };
        let Some(name) = name else { return path.to_owned() };
        found.push(name);
    }
    found
}

fn only_fit(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let wanted = name.to_str()?.to_lowercase();
    let names = fs::read_dir(folder.join(".")).ok()?.filter_map(|entry| Some(entry.ok()?.file_name()));
    let mut fitting = names.filter(|name| name.to_str().is_some_and(|name| name.to_lowercase() == wanted));
    fitting.next().filter(|_| fitting.next().is_none()).map(PathBuf::from)
}

/// Any path as one that stays inside the folder that it is joined to. Different paths stay different.
pub fn nested(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let parts = path.strip_prefix(here).unwrap_or(path).components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_owned()),
        Component::CurDir => None,
        Component::ParentDir => Some("_up".into()),
        Component::RootDir => Some("_root".into()),
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], "_").into()),
    });
    parts.collect()
}

/// The git repository that a resolved path lies in.
pub fn repository_of(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// `..` counts as hidden too.
pub fn is_hidden(path: &Path) -> bool {
    path.components().any(|part| part != Component::CurDir && part.as_os_str().as_encoded_bytes().starts_with(b"."))
}

/// Whether one of the folders on the way to a file has one of these names.
pub fn is_under(path: &Path, folders: &[&str]) -> bool {
    folder_of(path).iter().any(|name| folders.iter().any(|folder| name.eq_ignore_ascii_case(folder)))
}

/// Whether it lies in a folder that holds the work only where nothing else does.
pub fn is_aside(path: &Path) -> bool {
    const ASIDES: &[&str] = &[
        "example", "examples", "demo", "demos", "sample", "samples", "doc", "docs", "test", "tests", "coverage", "old",
        "backup", "template", "starter",
    ];
    is_under(path, ASIDES)
}

pub fn is_in_library(path: &Path) -> bool {
    /// Folders of other people's code, whose examples are not the work.
    const LIBRARIES: &[&str] = &[
        "lib",
        "libs",
        "library",
        "libraries",
        "vendor",
        "third_party",
        "third-party",
        "thirdparty",
        "external",
        "bower_components",
        "empty-example",
        "three.js",
        "three.js-master",
        "three.js-dev",
        "twgl.js",
        "dat.gui",
    ];
    is_under(path, LIBRARIES)
}
