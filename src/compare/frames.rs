//! An image, an animation or a folder of PNGs as stills, one at a time.

use std::path::{Path, PathBuf};

use super::still::{Still, unreadable};
use super::tags::color_space;
use crate::Result;
use crate::host::Files;
use crate::media::{self, pngs_in};

pub enum Frames {
    Files(Vec<PathBuf>),
    Animation(Animation),
}

pub struct Animation {
    path: PathBuf,
    pub coded: media::Animation,
    color_space: Option<String>,
}

impl Frames {
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return pngs_in(path, &Files::default()).map(Self::Files);
        }
        let file = Files::default().read(path)?;
        Ok(match media::Animation::of(&file).map_err(|cause| unreadable(path, cause))? {
            Some(coded) => Self::Animation(Animation { path: path.to_owned(), coded, color_space: color_space(&file) }),
            None => Self::Files(vec![path.to_owned()]),
        })
    }
}

impl Animation {
    pub fn stills(&self) -> Result<impl Iterator<Item = Result<Still>>> {
        let frames = self.coded.frames().map_err(|cause| unreadable(&self.path, cause))?;
        Ok(self.coded.delays.iter().zip(frames).map(|(&seconds, image)| {
            let image = image.map_err(|cause| unreadable(&self.path, cause))?;
            Ok(Still { seconds: Some(seconds), color_space: self.color_space.clone(), ..image.into() })
        }))
    }
}
