//! What is asked of a shader's file, and the other files that it leads to.

use std::path::{Path, PathBuf};

use super::texture::{Channel, Feed, Lack, Noise, SoundLayout, StandIn, stock};
use super::{Dialect, Setup};
use crate::glsl::{Code, Library};
use crate::host::Shown;
use crate::host::kinds;
use crate::host::paths::folder_of;
use crate::source::{Host, Options};
use crate::{Error, Result};

/// A shader's file, with all that the job says of it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub path: &'a Path,
    pub options: &'a Options,
    pub setup: &'a Setup,
    pub host: &'a Host,
}

impl Request<'_> {
    pub fn read_code(self, path: &Path) -> Result<Code> {
        Library { files: &self.host.files, folders: &self.options.include, chunk: Dialect::chunk }.read(path)
    }

    /// A file that belongs with the shader, and so may be read wherever that may.
    pub fn read_companion(self, path: &Path) -> Result<Code> {
        // An error shows a line of the file, so someone else's shader may name only what is itself shader code.
        if !kinds::SHADER.holds(&crate::host::paths::identity(path)) {
            return Err(Error::failed(format!("{} names {}, which is no shader", self.path.shown(), path.shown())));
        }
        self.read_code(path)
    }

    /// The vertex shader of the same name, or with `vert` for its `frag`.
    pub fn vertex_beside(self) -> Result<Option<Code>> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let swapped = name.replace("fragment", "vertex").replace("Fragment", "Vertex").replace("frag", "vert");
        let endings = ["vert", "vs", "vsh", "glslv"].map(|ending| self.path.with_extension(ending));
        let mut places = endings.into_iter().chain([self.path.with_file_name(swapped)]);
        let found = places.find(|place| place != self.path && self.host.files.exists(place));
        found.map(|path| self.read_companion(&path)).transpose()
    }

    /// For an address in a shader's own text: a path from its folder or from a site's root, or a URL. Nothing is
    /// downloaded, but a file of that name beside the shader or among the assets is taken for it.
    pub fn channel_at(self, address: &str) -> Channel {
        let path = Path::new(address);
        let beside = folder_of(self.path).join(path);
        let is_media = [kinds::IMAGE, kinds::VIDEO, kinds::SOUND].iter().any(|kind| kind.holds(path));
        let is_there = (is_media || path.is_relative()) && !address.contains("://") && self.host.files.exists(&beside);
        let feed = is_there.then_some(beside).or_else(|| self.find_asset(address)).map(Feed::File);
        let stand_in = match () {
            () if kinds::SOUND.holds(path) => Some(StandIn::beat(SoundLayout::Shadertoy)),
            () => stock::stand_in_for(file_name(address)).or(kinds::VIDEO.holds(path).then_some(StandIn::VIDEO)),
        };
        let lack = || Lack { what: format!("the file {}", file_name(address)), is_file: true, stand_in };
        feed.unwrap_or_else(|| Feed::Missing(lack())).into()
    }

    /// For a file of Shadertoy's, of which we may have the like.
    pub fn stock_channel(self, address: &str, otherwise: Option<StandIn>) -> Channel {
        let name = file_name(address);
        let stand_in = stock::stand_in_for(name).or(otherwise);
        let lack = || Feed::Missing(Lack { what: format!("Shadertoy's file {name}"), is_file: true, stand_in });
        let found = self.find_asset(address).map(Feed::File).or_else(|| Noise::standing_for(name).map(Feed::Noise));
        Channel { is_red: stock::is_grey(name), ..found.unwrap_or_else(lack).into() }
    }

    /// A shader may come from anyone, so only plain names of its address are followed, and only below these folders.
    fn find_asset(self, address: &str) -> Option<PathBuf> {
        let parts = Vec::from_iter(address.split(['/', '\\', ':']).filter(|part| !part.trim_matches('.').is_empty()));
        let folders = self.path.parent().into_iter().chain(self.options.assets.as_deref());
        let mut places =
            folders.flat_map(|folder| [parts.last().unwrap_or(&""), &*parts.join("/")].map(|it| folder.join(it)));
        places.find(|path| self.host.files.exists(path))
    }
}

fn file_name(address: &str) -> &str {
    address.rsplit(['/', '\\']).next().unwrap_or_default()
}
