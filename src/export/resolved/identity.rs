//! The hash that the frames of one run share, on every machine and in every shard.

use std::path::{Path, PathBuf};

use super::Resolved;
use crate::host::Files;

impl Resolved {
    /// Of its settings and of what `files` has read for it. No path, build or shard has a part in it.
    pub fn pixel_hash(&self, files: &Files) -> String {
        let stand_in = |path: &Path| PathBuf::from(content_hash(path, files).unwrap_or_default());
        let (mut subject, mut look) = (self.subject.clone(), self.look.clone());
        subject.iter_mut().for_each(|subject| subject.strip(stand_in));
        let texts = look.text.iter_mut().chain([&mut look.lettering]);
        texts.flat_map(|text| &mut text.font).for_each(|font| *font = stand_in(font));
        let found = files.records().into_iter().filter(|file| file.hash.is_some());
        let mut contents = Vec::from_iter(found.filter_map(|file| content_hash(&file.path, files).or(file.hash)));
        contents.sort();
        contents.dedup();
        digest(&(subject, self.time, look, contents))
    }
}

/// Text has the same hash whatever its line endings and encoding.
fn content_hash(path: &Path, files: &Files) -> Option<String> {
    let is_small_file = files.stamp(path).is_some_and(|(bytes, _)| bytes <= Files::MAX_BYTES) && path.is_file();
    let bytes = is_small_file.then(|| files.read(path).ok())??;
    let (text, _, is_binary) = encoding_rs::UTF_8.decode(&bytes);
    let hash =
        if is_binary { blake3::hash(&bytes) } else { blake3::hash(text.replace('\r', "").trim_end().as_bytes()) };
    Some(hash.to_string())
}

pub(crate) fn digest(value: &impl serde::Serialize) -> String {
    blake3::hash(&serde_json::to_vec(value).expect("it is plain data")).to_hex()[..32].to_owned()
}
