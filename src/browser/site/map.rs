//! `--map`: the files that stand in for addresses.

use std::path::{Path, PathBuf};

use url::Url;

use super::Resource;
use super::local::{decode_path, real};
use crate::browser::Mapping;
use crate::host::paths::is_hidden;
use crate::host::{Files, Shown, kinds};
use crate::{Error, Result};

#[derive(Clone)]
pub struct Map {
    entries: Vec<Entry>,
    files: Files,
}

#[derive(Clone)]
struct Entry {
    /// As the user wrote it.
    text: String,
    key: String,
    path: PathBuf,
}

/// Neither the scheme nor the query counts.
fn key_of(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPath]
}

/// A name that ends with a slash stands for all that begin with it, here and in an import map.
pub fn stands_for(name: &str, wanted: &str) -> bool {
    name == wanted || (name.ends_with('/') && wanted.starts_with(name))
}

impl Map {
    pub fn new(mappings: &[Mapping], page: &Url, files: &Files) -> Self {
        let entry = |Mapping { url, path }: &Mapping| {
            Some(Entry { text: url.clone(), key: key_of(&page.join(url).ok()?).to_owned(), path: path.clone() })
        };
        Self { entries: mappings.iter().filter_map(entry).collect(), files: files.clone() }
    }

    /// Whether it has this very text, such as a bare `three`.
    pub fn names(&self, reference: &str) -> bool {
        self.entries.iter().any(|entry| stands_for(&entry.text, reference))
    }

    pub fn covers(&self, url: &Url) -> bool {
        self.entry(url).is_some()
    }

    pub fn read(&self, url: &Url) -> Option<Result<Resource>> {
        let read = |path: PathBuf| Ok(Resource { name: path.shown(), bytes: self.files.read(&path)? });
        Some(self.file(url)?.and_then(read))
    }

    /// A mapped module may import the scripts beside it, as three.js's build does.
    pub fn add_beside(&mut self, importer: &Url, reference: &str, imported: &Url) {
        let path = Path::new(reference);
        let is_below = reference.starts_with("./") && !is_hidden(path) && kinds::SCRIPT.holds(path);
        if let (true, Some(Ok(file))) = (is_below && !self.covers(imported), self.file(importer)) {
            let path = file.with_file_name("").join(path);
            self.files.vouch(&file, &path);
            self.entries.push(Entry { text: imported.to_string(), key: key_of(imported).to_owned(), path });
        }
    }

    pub fn file(&self, url: &Url) -> Option<Result<PathBuf>> {
        let Entry { key, path, .. } = self.entry(url)?;
        let refused = || Error::failed(format!("{url} leads to a hidden file, or out of the folder that --map gives"));
        let below = |rest| {
            let rest = decode_path(rest).filter(|rest| !is_hidden(rest)).ok_or_else(refused)?;
            let named = self.files.admit(&path.join(rest))?;
            let file = real(&named)?;
            let is_allowed = file.strip_prefix(real(path)?).is_ok_and(|rest| !is_hidden(rest)) && file.is_file();
            if is_allowed { Ok(named) } else { Err(refused()) }
        };
        Some(match &key_of(url)[key.len()..] {
            "" => Ok(path.clone()),
            rest => below(rest),
        })
    }

    fn entry(&self, url: &Url) -> Option<&Entry> {
        self.entries.iter().filter(|entry| stands_for(&entry.key, key_of(url))).max_by_key(|entry| entry.key.len())
    }
}
