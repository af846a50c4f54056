//! The bulk of a file whose header can be written only at the end.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use crate::{Error, Result};

/// Kept in a temporary file, so that memory does not grow with the clip.
pub(super) struct Body {
    file: BufWriter<File>,
    len: u64,
}

impl Body {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, tempfile::tempfile().map_err(Error::in_temp_folder)?),
            len: 0,
        })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        self.file.write_all(bytes).map_err(Error::in_temp_folder)
    }

    pub fn copy_to(self, out: &mut impl Write) -> io::Result<u64> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        io::copy(&mut file, out)
    }
}
