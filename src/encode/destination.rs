//! Where an export goes, and in which format.

use std::fmt;
use std::path::{Path, PathBuf, is_separator};

use serde::{Deserialize, Serialize};

use super::Format;
use super::png::FrameNames;
use crate::host::Shown;
use crate::host::portable;
use crate::{Error, Result};

/// A file, a sequence of files or standard output, with its format.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Destination {
    #[serde(with = "portable")]
    path: PathBuf,
    format: Format,
}

impl Destination {
    /// Takes the format from the path's ending, unless one is given. `-` is standard output.
    pub fn new(path: impl Into<PathBuf>, format: Option<Format>) -> Result<Self> {
        let path = path.into();
        let is_stdout = path.as_os_str() == "-";
        let by_ending = path.extension().and_then(|ending| ending.to_str()?.parse::<Format>().ok());
        let is_folder = path.to_string_lossy().ends_with(is_separator) || (by_ending.is_none() && path.is_dir());
        let is_numbered = FrameNames::is_pattern(&path);
        let format = match format.or(if is_folder { Some(Format::Sequence) } else { by_ending }) {
            Some(Format::Png) if !is_stdout && (is_folder || is_numbered) => Format::Sequence,
            Some(Format::Jpeg) if is_numbered => {
                return Err(Error::usage(format!("`{}` names a sequence, but a JPEG is one still", path.shown()))
                    .hint("write PNG frames, to folder/ or name_%04d.png"));
            }
            Some(format) => format,
            None if is_stdout => return Err(Error::usage("standard output needs a format").hint("add --format gif")),
            None => {
                return Err(Error::usage(format!("cannot tell the format of `{}` from its ending", path.shown()))
                    .hint("use .gif, .webp, .apng, .png, .jpg, .mp4, .webm, .mov, .txt, .cast or folder/, or pass --format"));
            }
        };
        if is_stdout && format == Format::Sequence {
            return Err(Error::usage("a PNG sequence cannot go to standard output").hint("use --format raw"));
        }
        if is_folder && format != Format::Sequence {
            return Err(Error::usage(format!("`{}` is a folder, but {format} is one file", path.shown())));
        }
        Ok(Self { path, format })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn is_stdout(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// Every file that a clip of so many frames becomes, in order.
    pub fn files(&self, frames: usize) -> Vec<PathBuf> {
        match self.format {
            _ if self.is_stdout() => Vec::new(),
            Format::Sequence => {
                let names = FrameNames::new(&self.path, frames);
                (0..frames).map(|frame| names.folder.join(names.name(frame))).collect()
            }
            _ => vec![self.path.clone()],
        }
    }

    /// Whether writing it could replace or remove `file`, which exists.
    pub fn covers(&self, file: &Path) -> bool {
        match self.format {
            _ if self.is_stdout() => false,
            Format::Sequence => FrameNames::new(&self.path, 1).covers(file),
            _ => same_file::is_same_file(&self.path, file).unwrap_or(false),
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_stdout() { out.write_str("standard output") } else { self.path.shown().fmt(out) }
    }
}
