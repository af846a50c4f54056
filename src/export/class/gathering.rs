//! Brings a submission's loose files and zips together in one folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::archive::{Allowance, is_zip, unpack};
use super::roster::{Part, source_text};
use crate::export::resolved::digest;
use crate::host::paths::is_hidden;
use crate::host::{Files, kinds, unpacked};
use crate::{Error, Result};

/// Copies loose files under their own names, and unpacks zips, into `home`.
pub fn gather(parts: &[Part], home: &Path, allowance: &mut Allowance) -> Result<Vec<String>> {
    let (files, mut sources) = (Files::default(), Vec::new());
    for Part { path, name } in parts {
        let inner = if path.is_dir() { files.walk(path)? } else { vec![path.clone()] };
        for file in inner.into_iter().filter(|file| file == path || !file.is_symlink()).filter(|file| file.is_file()) {
            sources.push((
                PathBuf::from_iter(Path::new(name).join(file.strip_prefix(path).unwrap_or(&file)).iter()),
                file,
            ));
        }
    }
    let fingerprint =
        digest(&Vec::from_iter(sources.iter().map(|(name, file)| (name.to_string_lossy(), files.hash(file)))));
    let has_one_zip = sources.iter().filter(|(name, _)| is_zip(name)).count() == 1;
    unpacked::refresh(home, &fingerprint, |into| {
        let (mut remarks, texts) =
            (Vec::new(), String::from_iter(sources.iter().filter_map(|(_, file)| source_text(file))));
        for (name, file) in sources.iter().filter(|(name, _)| !is_hidden(name)) {
            if is_zip(name) {
                let under = if has_one_zip { PathBuf::new() } else { name.with_extension("") };
                remarks.extend(unpack(file, into, &under, allowance)?);
                continue;
            }
            for name in [name.clone()].into_iter().chain(names_asked_for(name, &sources, &texts)) {
                into.put(&name, files.open(file)?, u64::MAX).map_err(|cause| Error::io("copy", file, cause))?;
            }
        }
        Ok(remarks)
    })
}

/// The other paths by which `texts` ask for a loose file. Canvas keeps no folders, and calls a file that is handed in
/// again `sketch-1.js`, while the page still asks for `js/sketch.js`.
fn names_asked_for(name: &Path, sources: &[(PathBuf, PathBuf)], texts: &str) -> BTreeSet<PathBuf> {
    let first_name = || {
        let (stem, number) = name.file_stem()?.to_str()?.rsplit_once('-')?;
        number.parse::<u16>().ok().and(Some(Path::new(stem).with_added_extension(name.extension()?)))
    };
    let is_loose = name.iter().count() == 1 && !kinds::PAGE.holds(name);
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
    let mut asked = BTreeSet::new();
    for own in [Some(name.to_owned()), first_name()].into_iter().flatten().filter(|_| is_loose) {
        for (at, found) in texts.match_indices(&*own.to_string_lossy()) {
            let path = Path::new(&texts[texts[..at].trim_end_matches(is_in_path).len()..at + found.len()]);
            asked.extend((path.ends_with(&own) && path.is_relative() && !is_hidden(path)).then(|| path.to_owned()));
        }
    }
    let plain = asked.into_iter().map(|path| PathBuf::from_iter(path.iter().filter(|part| *part != ".")));
    plain.filter(|path| sources.iter().all(|(other, _)| other != path)).take(8).collect()
}
