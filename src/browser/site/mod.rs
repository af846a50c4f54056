//! The files that a page may read. It sees them as a web site, so it learns nothing of where they are.

pub mod bundling;
mod imports;
mod local;
mod map;

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use percent_encoding::percent_decode_str;
use url::Url;

use self::local::Local;
use self::map::Map;
use super::library::{Address, Libraries, Need, Serving};
use super::{Setup, shell_word};
use crate::host::paths::folder_of;
use crate::host::{Host, kinds};
use crate::{Cause, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Script,
    Image,
    /// An image that a style sheet names.
    Background,
    Style,
    Data,
}

impl Purpose {
    /// Most style sheets on the network only dress the text around the canvas.
    fn need(self, name: &str) -> Need<'_> {
        if matches!(self, Self::Style | Self::Background) { Need::Slight } else { Need::Vital(name) }
    }
}

/// Why a page did not get a file.
#[derive(Debug)]
pub enum Refusal {
    Forbidden(Error),
    Remote(Error),
    Missing(Error),
}

impl From<Refusal> for Error {
    fn from((Refusal::Forbidden(error) | Refusal::Remote(error) | Refusal::Missing(error)): Refusal) -> Self {
        error
    }
}

pub struct Resource {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Resource {
    /// With the line endings of HTML and JavaScript, so that both count lines alike.
    pub fn text(&self) -> String {
        self.text_in(encoding_rs::UTF_8)
    }

    /// A byte order mark overrules `encoding`.
    pub fn text_in(&self, encoding: &'static encoding_rs::Encoding) -> String {
        encoding.decode(&self.bytes).0.replace("\r\n", "\n").replace('\r', "\n")
    }
}

#[derive(Clone)]
pub struct Site {
    pub page: Url,
    pub libraries: Arc<Libraries>,
    local: Local,
    map: Map,
    /// The import map's entries.
    pub imports: Vec<(String, String)>,
}

impl Site {
    pub fn new(page: &Path, setup: &Setup, host: &Host) -> Result<Self> {
        let local = Local::new(page, setup.root.as_deref(), &host.files)?;
        Ok(Self {
            page: local.page.clone(),
            libraries: Arc::new(Libraries::new(folder_of(page), &setup.include, host)),
            map: Map::new(&setup.map, &local.page, &host.files),
            imports: Vec::new(),
            local,
        })
    }

    pub fn read_page(&self) -> Result<Resource> {
        self.local.read_page()
    }

    /// The file that the page means by `reference`, and the one address that it has however it is reached.
    pub fn read(&self, reference: &str, purpose: Purpose) -> Option<Result<(Url, Resource), Refusal>> {
        let url = self.page.join(reference.trim()).ok()?;
        let origin = self.page.origin().ascii_serialization();
        let shown = crate::error::printable(reference.strip_prefix(&origin).unwrap_or(reference));
        // p5.js looks for its messages in the browser's language, and has the English ones already.
        let is_probe =
            ["/en-US.json", "/translations/en-US/extracted.json"].iter().any(|end| url.path().ends_with(end));
        let read =
            self.locate(url, purpose).and_then(|url| self.read_at(&url, &shown, purpose).map(|file| (url, file)));
        Some(read).filter(|read| !(is_probe && matches!(read, Err(Refusal::Missing(_)))))
    }

    /// Adds what the user can do about a page that has failed.
    pub fn explain(&self, error: Error, has_scripts: bool) -> Error {
        let is_unbuilt =
            !has_scripts || ["SyntaxError", "require is"].iter().any(|sign| error.message().contains(sign));
        let error = if is_unbuilt { self.hint_at_build(error) } else { error };
        let needs = self.libraries.downloads.withheld();
        match needs.first().filter(|_| !error.to_string().contains("--download")) {
            Some(first) => error.hint(format!("it ran without {first}, which --download would fetch")),
            None => error,
        }
        .needing(needs)
    }

    fn locate(&self, url: Url, purpose: Purpose) -> Result<Url, Refusal> {
        if self.map.covers(&url) {
            return Ok(url);
        }
        if url.origin() != self.page.origin() {
            return self.libraries.locate(&url, purpose.need(url.as_str()));
        }
        if let Some(found) = self.local.find(&url, purpose) {
            return Ok(found);
        }
        // Work is handed in without its packages.
        let packaged =
            url.path().rsplit_once("/node_modules/").map(|(_, path)| percent_decode_str(path).decode_utf8_lossy());
        match packaged
            .and_then(|path| Address::parse(&path, Serving::Files))
            .filter(|_| !matches!(purpose, Purpose::Style | Purpose::Background))
        {
            Some(address) => self.libraries.locate_bare(address, &self.page, false),
            None => Ok(url),
        }
    }

    /// `shown` is how the page wrote the address.
    fn read_at(&self, url: &Url, shown: &str, purpose: Purpose) -> Result<Resource, Refusal> {
        if url.scheme() == "data" {
            let malformed = || Refusal::Missing(Error::failed("a data: address is malformed"));
            return Ok(Resource { name: "a data: address".into(), bytes: decode_data(url).ok_or_else(malformed)? });
        }
        if let Some(mapped) = self.map.read(url) {
            return mapped.map_err(Refusal::Forbidden);
        }
        if Libraries::knows(url) {
            let absent = || Refusal::Missing(Error::failed(format!("the page needs {shown}, which does not exist")));
            return self.libraries.read(url, purpose.need(url.as_str()))?.ok_or_else(absent);
        }
        if url.origin() != self.page.origin() && url.scheme() != "file" {
            let error = Error::failed(format!("the page needs {url}, and has no network")).because(Cause::Machine);
            let hint = format!("download it, and pass --map {}=FILE", shell_word(url.as_str()));
            return Err(Refusal::Remote(error.hint(hint)));
        }
        match self.local.read(url, shown, purpose) {
            Ok(file) if purpose == Purpose::Script && kinds::UNBUILT.holds(Path::new(url.path())) => {
                let error = Error::unsupported(format!("{} is not plain JavaScript or CSS", file.name));
                Err(Refusal::Forbidden(error.hint(BUILD_IT)))
            }
            Err(Refusal::Missing(error)) if purpose == Purpose::Script => {
                Err(Refusal::Missing(self.hint_at_build(error)))
            }
            other => other,
        }
    }

    fn hint_at_build(&self, error: Error) -> Error {
        if self.libraries.project().is_some_and(|it| it.has_build_step()) { error.hint(BUILD_IT) } else { error }
    }
}

const BUILD_IT: &str = "build it first, as with `npm run build`, and render the page that this makes";

fn decode_data(url: &Url) -> Option<Vec<u8>> {
    let (kind, body) = url[url::Position::BeforePath..url::Position::AfterQuery].split_once(',')?;
    let mut bytes: Vec<u8> = percent_decode_str(body).collect();
    if !kind.ends_with(";base64") {
        return Some(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(bytes).ok()
}
