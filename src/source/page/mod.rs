//! Web pages, run without a browser.

mod setup;

use std::path::Path;

pub use setup::{Click, ClickTarget, Field, Key, Mapping, Setup};

use super::{Host, Options, Source};
use crate::{Error, Result};

pub fn open(path: &Path, _options: &Options, _setup: &Setup, _host: &Host) -> Result<Box<dyn Source>> {
    Err(Error::failed(format!("cannot run {}: pages are not supported yet", path.display())))
}
