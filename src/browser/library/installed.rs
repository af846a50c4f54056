//! Packages on this machine: in a `node_modules` beside or above the page, or under `-I`. One whose `package.json`
//! cannot be read comes as that error.

use std::path::{Path, PathBuf};

use super::package::{Manifest, Package};
use crate::Result;
use crate::host::paths::{folder_of, is_hidden, resolved};
use crate::host::{Files, Shown};

/// `folder`, and each above it. They are named from it, so that a batch's record holds after the folder is copied.
pub fn ancestors(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let count = resolved(folder).ancestors().count();
    let above = |folder: &PathBuf| match folder.file_name().is_some() && !folder.is_symlink() {
        true => Some(folder_of(folder).to_owned()),
        false => Some(folder.join("..")),
    };
    std::iter::successors(Some(folder.to_owned()), above).take(count)
}

pub fn manifest_in(folder: &Path, files: &Files) -> Option<Result<Manifest>> {
    let path = folder.join("package.json");
    (files.exists(&path) && files.admit(&path).is_ok()).then(|| Manifest::parse(&files.read(&path)?, path.shown()))
}

/// Each copy of a package that Node would find from `folder`, nearest first.
pub fn above<'a>(folder: &Path, name: &'a str, files: &'a Files) -> impl Iterator<Item = Result<Package>> {
    ancestors(folder).flat_map(move |folder| on_shelf(&folder.join("node_modules"), name, files))
}

/// The nearest that is installed under another name than its own.
pub fn aliased(folder: &Path, alias: &str, name: &str, files: &Files) -> Option<Result<Package>> {
    ancestors(folder).find_map(|folder| shelved(&folder.join("node_modules"), alias.into(), name, files))
}

/// `folder` is a package, or holds packages or a `node_modules`.
pub fn included(folder: &Path, name: &str, files: &Files) -> Vec<Result<Package>> {
    let held = [folder.to_owned(), folder.join("node_modules")].map(|shelf| on_shelf(&shelf, name, files));
    open(folder.to_owned(), name, files).into_iter().chain(held.into_iter().flatten()).collect()
}

/// Other versions may lie beside the one in `name`, as `name@1.2` or as npm's aliases such as `name-2`.
fn on_shelf(shelf: &Path, name: &str, files: &Files) -> Vec<Result<Package>> {
    let usual = shelf.join(name);
    let is_other_version = |path: &PathBuf| {
        let rest = path.file_name().and_then(|other| other.to_str()?.strip_prefix(usual.file_name()?.to_str()?));
        rest.is_some_and(|rest| rest.trim_start_matches(['@', '-', '_', 'v']).starts_with(|c: char| c.is_ascii_digit()))
    };
    let others = files.list(&usual.with_file_name("")).unwrap_or_default().into_iter().filter(is_other_version);
    let names = others.filter_map(|other| Some(other.strip_prefix(shelf).ok()?.to_owned()));
    [name.into()].into_iter().chain(names).filter_map(|folder| shelved(shelf, folder, name, files)).collect()
}

/// pnpm and workspaces link to packages, but a link in someone else's work must not open just any folder to it.
fn shelved(shelf: &Path, folder: PathBuf, name: &str, files: &Files) -> Option<Result<Package>> {
    open(shelf.join(&folder), name, files).filter(|_| {
        let real = resolved(&shelf.join(folder));
        real.starts_with(resolved(&shelf.join(".."))) || real.iter().any(|part| part == "node_modules")
    })
}

fn open(folder: PathBuf, name: &str, files: &Files) -> Option<Result<Package>> {
    match manifest_in(&folder, files)? {
        Ok(manifest) if manifest.name() != name => None,
        read => Some(read.map(|manifest| Package { manifest, folder: Some(folder) })),
    }
}

/// A file of the package in `folder`, unless it is hidden or lies elsewhere.
pub fn file(folder: &Path, path: &str, files: &Files) -> Option<PathBuf> {
    let file = folder.join(path);
    let is_inside = resolved(&files.admit(&file).ok()?).strip_prefix(resolved(folder)).is_ok_and(|it| !is_hidden(it));
    (is_inside && files.exists(&file)).then_some(file)
}
