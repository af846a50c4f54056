//! Widths and heights, and their limits.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// In pixels, or in cells for a text grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// What desktop GPUs allow a texture, and so the most that a shader was written for.
    pub const MAX_SIDE: u32 = 16_384;
    /// 8192x8192, twice an 8K frame: 256 MB as RGBA.
    pub const MAX_AREA: usize = 1 << 26;

    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Width over height.
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The same proportions at another width.
    pub fn with_width(self, width: u32) -> Self {
        Self::new(width, ((f64::from(width) / self.aspect()).round() as u32).max(1))
    }

    /// Refuses a picture that is empty or past the limits.
    pub fn checked(self) -> Result<Self> {
        if self.area() == 0 {
            return Err(Error::usage(format!("a size of {self} is empty: both sides must be at least 1")));
        }
        if self.width.max(self.height) > Self::MAX_SIDE || self.area() > Self::MAX_AREA {
            let (side, area) = (Self::MAX_SIDE, Self::MAX_AREA);
            return Err(Error::usage(format!("{self} is too large: the limits are {side} a side and {area} in all")));
        }
        Ok(self)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// A size as a user gives it: `640x360`, or `640` to keep the proportions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeRequest {
    pub width: u32,
    pub height: Option<u32>,
}

impl SizeRequest {
    /// Takes a missing height from the proportions of `natural`.
    pub fn resolve(self, natural: Size) -> Result<Size> {
        self.height.map_or_else(|| natural.with_width(self.width), |height| Size::new(self.width, height)).checked()
    }
}

impl From<Size> for SizeRequest {
    fn from(size: Size) -> Self {
        Self { width: size.width, height: Some(size.height) }
    }
}

impl FromStr for SizeRequest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let side = |side: &str| {
            side.trim().parse::<u32>().map_err(|_| {
                let most = Size::MAX_SIDE;
                Error::usage(format!("`{text}` is not a size: write 640x360 or 640, in whole numbers from 1 to {most}"))
            })
        };
        let request = match text.split_once(['x', 'X', '×']) {
            Some((width, height)) => Self { width: side(width)?, height: Some(side(height)?) },
            None => Self { width: side(text)?, height: None },
        };
        Size::new(request.width, request.height.unwrap_or(1)).checked()?;
        Ok(request)
    }
}

impl fmt::Display for SizeRequest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.height {
            Some(height) => Size::new(self.width, height).fmt(out),
            None => self.width.fmt(out),
        }
    }
}
