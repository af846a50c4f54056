//! The kinds of file that jobs use, told by their endings.

use std::path::Path;

pub struct Kind(&'static [&'static str]);

pub const SHADER: Kind = Kind(&[
    "glsl", "frag", "vert", "fs", "vs", "fsh", "vsh", "glslf", "glslv", "glsli", "glslinc", "inc", "h", "shader",
]);
pub const SCRIPT: Kind = Kind(&["js", "mjs"]);
/// What a bundler must turn into JavaScript.
pub const UNBUILT: Kind = Kind(&["ts", "mts", "tsx", "jsx", "vue", "svelte", "scss", "sass", "less"]);
pub const PAGE: Kind = Kind(&["html", "htm"]);
pub const STYLE: Kind = Kind(&["css"]);
pub const PRESET: Kind = Kind(&["toml"]);
/// Shadertoy's exports, and the models and settings that pages load.
pub const JSON: Kind = Kind(&["json"]);
pub const IMAGE: Kind = Kind(&["png", "apng", "jpg", "jpeg", "jfif", "webp", "gif", "bmp", "hdr"]);
/// The images that may move.
pub const ANIMATION: Kind = Kind(&["gif", "png", "apng", "webp"]);
/// Images that we cannot read, which are at least not taken for code.
pub const OTHER_IMAGE: Kind = Kind(&["tif", "tiff", "heic", "heif", "avif", "jxl", "psd", "tga", "ico", "exr"]);
pub const ARCHIVE: Kind = Kind(&["zip", "7z", "rar", "tar", "gz", "tgz", "xz", "bz2"]);
pub const MODEL: Kind = Kind(&["obj", "mtl", "gltf", "glb", "ply", "stl", "bin", "fbx", "dae", "3ds", "vox", "off"]);
pub const FONT: Kind = Kind(&["ttf", "otf", "woff", "woff2"]);
pub const VIDEO: Kind = Kind(&["mp4", "m4v", "webm", "mov", "mkv", "ogv", "avi", "mpg", "mpeg", "wmv", "flv"]);
pub const SOUND: Kind = Kind(&["mp3", "wav", "ogg", "oga", "opus", "flac", "m4a", "aac"]);

impl Kind {
    pub fn holds(&self, path: &Path) -> bool {
        ends_in(path, self.0)
    }

    pub fn endings(&self) -> &'static [&'static str] {
        self.0
    }
}

/// In any letter case.
pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// What a picture is made of, as against code and settings.
pub fn is_asset(path: &Path) -> bool {
    [SHADER, STYLE, IMAGE, MODEL, FONT, VIDEO, SOUND].iter().any(|kind| kind.holds(path))
}

pub fn is_used_by_jobs(path: &Path) -> bool {
    is_asset(path) || [SCRIPT, PAGE, PRESET, JSON].iter().any(|kind| kind.holds(path))
}
