//! A GIF's frames, laid over one another. `image` does that a channel at a time, which takes longer than decoding.

use std::io::{Cursor, Read};
use std::sync::Arc;

use gif::{ColorOutput, DecodeOptions, Decoder, DecodingError, DisposalMethod};

use crate::frame::{Image, Rgba8, Size};
use crate::vectorized::vectorized;

/// In seconds, as they are written. `takes_back` is set if any frame is taken off the screen again.
pub fn delays(bytes: &[u8], takes_back: &mut bool) -> Result<Vec<f64>, DecodingError> {
    /// Some programs leave it out, and browsers do not miss it.
    const TRAILER: &[u8] = b";";
    let mut options = DecodeOptions::new();
    options.skip_frame_decoding(true);
    let (mut gif, mut delays) = (options.read_info(bytes.chain(TRAILER))?, Vec::new());
    while let Some(frame) = gif.next_frame_info()? {
        delays.push(f64::from(frame.delay) / 100.0);
        *takes_back |= matches!(frame.dispose, DisposalMethod::Background | DisposalMethod::Previous);
    }
    Ok(delays)
}

pub struct Player {
    decoder: Decoder<Cursor<Arc<[u8]>>>,
    /// What the next frame is drawn over.
    behind: Image,
    indices: Vec<u8>,
}

impl Player {
    /// `size` is the file's. Here and below, an error is the cause alone.
    pub fn new(bytes: Arc<[u8]>, size: Size) -> Result<Self, String> {
        let mut options = DecodeOptions::new();
        options.set_color_output(ColorOutput::Indexed);
        let decoder = options.read_info(Cursor::new(bytes)).map_err(|cause| cause.to_string())?;
        Ok(Self { decoder, behind: Image::new(size), indices: Vec::new() })
    }

    pub fn next_frame(&mut self) -> Result<Option<Image>, String> {
        let Some(frame) = self.decoder.next_frame_info().map_err(|cause| cause.to_string())?.cloned() else {
            return Ok(None);
        };
        let patch = Size::new(frame.width.into(), frame.height.into());
        if patch.area() > Size::MAX_AREA {
            return Err(format!("a frame of {patch} passes the limit of {} pixels", Size::MAX_AREA));
        }
        self.indices.resize(patch.area(), 0);
        self.decoder.read_into_buffer(&mut self.indices).map_err(|cause| cause.to_string())?;
        // Zero stands for the transparent index, and for those past the table.
        let (table, mut colors) = (frame.palette.as_deref().or(self.decoder.global_palette()), [0; 256]);
        for (color, &[red, green, blue]) in colors.iter_mut().zip(table.unwrap_or_default().as_chunks().0) {
            *color = u32::from_ne_bytes([red, green, blue, u8::MAX]);
        }
        frame.transparent.into_iter().for_each(|index| colors[usize::from(index)] = 0);

        // A frame may reach outside the picture.
        let (width, patch_width) = (self.behind.size().width as usize, usize::from(frame.width));
        let [left, right] = [0, patch_width].map(|across| width.min(usize::from(frame.left) + across));
        let paint = |image: &mut Image, paint_row: &dyn Fn(&mut [Rgba8], &[u8])| {
            let rows = image.pixels_mut().chunks_mut(width).skip(frame.top.into());
            rows.zip(self.indices.chunks(patch_width.max(1)))
                .for_each(|(row, it)| paint_row(&mut row[left..right], it));
        };
        let earlier = (frame.dispose == DisposalMethod::Previous).then(|| self.behind.clone());
        paint(&mut self.behind, &|row, indices| draw_row(row, indices, &colors));
        let next = earlier.unwrap_or_else(|| self.behind.clone());
        let shown = std::mem::replace(&mut self.behind, next);
        // As in a browser, the background is transparent whatever colour the file gives it.
        if frame.dispose == DisposalMethod::Background {
            paint(&mut self.behind, &|row, _| row.fill([0; 4]));
        }
        Ok(Some(shown))
    }
}

vectorized! {
    fn draw_row(row: &mut [Rgba8], indices: &[u8], colors: &[u32; 256]) {
        for (pixel, &index) in row.iter_mut().zip(indices) {
            let color = colors[usize::from(index)];
            // With no branch, since what is transparent is often scattered.
            *pixel = (color | u32::from_ne_bytes(*pixel) & u32::from(color == 0).wrapping_neg()).to_ne_bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::play;

    #[test]
    fn frames_are_those_of_another_decoder_however_they_are_placed_and_disposed_of() {
        use DisposalMethod::{Any, Background, Keep, Previous};
        let (mut rng, mut bytes) = (fastrand::Rng::with_seed(3), Vec::new());
        let mut encoder = gif::Encoder::new(&mut bytes, 12, 10, &Vec::from_iter(0..12)).unwrap();
        for _ in 0..200 {
            let (width, height) = (rng.u16(1..14), rng.u16(1..14));
            let frame = gif::Frame {
                left: rng.u16(..14),
                top: rng.u16(..12),
                dispose: rng.choice([Any, Keep, Background, Previous]).unwrap(),
                interlaced: rng.bool(),
                palette: rng.bool().then(|| (0..12).map(|_| rng.u8(..)).collect()),
                ..gif::Frame::from_indexed_pixels(
                    width,
                    height,
                    Vec::from_iter((0..width * height).map(|_| rng.u8(..4))),
                    rng.bool().then_some(1),
                )
            };
            encoder.write_frame(&frame).unwrap();
        }
        drop(encoder);
        let mut player = Player::new(bytes.as_slice().into(), Size::new(12, 10)).unwrap();
        let ours = Vec::from_iter(std::iter::from_fn(|| player.next_frame().unwrap()));
        assert!(ours.len() == 200 && ours.iter().zip(play(&bytes)).all(|(ours, (theirs, _))| *ours == theirs));
    }
}
