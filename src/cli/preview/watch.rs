//! Notices when a file that was read has changed. Polling by path also follows editors that replace the file.

use std::fs;
use std::time::SystemTime;

use crate::source::{FileRecord, Files};

pub struct Watch {
    read: Files,
    /// Lengths and times at the last look, which spare reading the files at every one.
    states: Vec<Option<(u64, SystemTime)>>,
}

impl Watch {
    pub fn new(read: Files) -> Self {
        Self { read, states: Vec::new() }
    }

    pub fn changed(&mut self) -> bool {
        let records = self.read.records();
        let state =
            |file: &FileRecord| fs::metadata(&file.path).and_then(|found| Ok((found.len(), found.modified()?))).ok();
        let before = std::mem::replace(&mut self.states, records.iter().map(state).collect());
        before != self.states && records.iter().any(|file| Files::default().hash(&file.path) != file.hash)
    }
}
