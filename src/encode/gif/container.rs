//! The file around the patches: the header, colour tables and delays.

use std::borrow::Cow;

use gif::DisposalMethod;

use super::patch::{self, Color, KEEP, Patch};
use super::plan::Plan;
use crate::encode::{Clip, Repeat};
use crate::frame::Size;

/// By which a file is known to be ours. Optimisers keep it.
pub const COMMENT: &[u8] = b"fragreel";
const INFALLIBLE: &str = "a valid frame is written to memory";

pub struct Container {
    size: Size,
    transparent: bool,
    repeat: Repeat,
    /// The first patch's table, which later ones share if they can.
    global: Option<Vec<Color>>,
    file: Option<gif::Encoder<Vec<u8>>>,
    /// The latest frame and its delay, which grows while the patches after it are blank.
    held: Option<(gif::Frame<'static>, u64)>,
}

impl Container {
    pub fn new(clip: &Clip, repeat: Repeat) -> Self {
        Self { size: clip.size, transparent: clip.transparent, repeat, global: None, file: None, held: None }
    }

    /// A table that has these colours, for the next patch.
    pub fn table_with(&mut self, colors: Vec<Color>) -> Vec<Color> {
        let own = patch::table(&colors, 0);
        let global = self.global.get_or_insert_with(|| own.clone());
        if colors.iter().all(|color| global[1..].contains(color)) { global.clone() } else { own }
    }

    pub fn push(&mut self, plan: &Plan, patch: Patch) {
        if let Some((frame, delay)) = &mut self.held
            && patch.is_blank
            && !plan.wipes
            && frame.dispose == DisposalMethod::Keep
        {
            *delay += plan.shot.delay;
            return;
        }
        let is_global = *self.global.get_or_insert_with(|| patch.table.clone()) == patch.table;
        let size = plan.region.size();
        let frame = gif::Frame {
            dispose: if plan.wipes { DisposalMethod::Background } else { DisposalMethod::Keep },
            // Viewers take a clip for opaque if its first frame is.
            transparent: (self.transparent || plan.before.is_some()).then_some(KEEP),
            left: plan.region.columns.start as u16,
            top: plan.region.rows.start as u16,
            width: size.width as u16,
            height: size.height as u16,
            palette: (!is_global).then(|| rgb(&patch.table)),
            buffer: Cow::Owned(patch.lzw),
            ..gif::Frame::default()
        };
        self.write_held();
        self.held = Some((frame, plan.shot.delay));
    }

    /// The bytes that are ready.
    pub fn take(&mut self) -> Vec<u8> {
        self.file.as_mut().map(|file| std::mem::take(file.get_mut())).unwrap_or_default()
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.write_held();
        self.file.take().map(|file| file.into_inner().expect(INFALLIBLE)).unwrap_or_default()
    }

    fn write_held(&mut self) {
        let (Some((mut frame, delay)), Some(global)) = (self.held.take(), &self.global) else { return };
        let file = self.file.get_or_insert_with(|| {
            let (width, height) = (self.size.width as u16, self.size.height as u16);
            let mut file = gif::Encoder::new(Vec::new(), width, height, &rgb(global)).expect(INFALLIBLE);
            // Browsers count the plays after the first.
            let repeat = match self.repeat {
                Repeat::Forever => gif::Repeat::Infinite,
                Repeat::Times(plays) => gif::Repeat::Finite(plays.get() - 1),
            };
            file.set_repeat(repeat).expect(INFALLIBLE);
            file.write_raw_extension(gif::Extension::Comment.into(), &[COMMENT]).expect(INFALLIBLE);
            file
        });
        // A delay holds 11 minutes; a longer one is split over copies of the frame.
        let (copies, dispose) = (delay.div_ceil(u16::MAX.into()), frame.dispose);
        for copy in 0..copies {
            frame.delay = ((delay + copy) / copies) as u16;
            frame.dispose = if copy + 1 == copies { dispose } else { DisposalMethod::Keep };
            file.write_lzw_pre_encoded_frame(&frame).expect(INFALLIBLE);
        }
    }
}

fn rgb(table: &[Color]) -> Vec<u8> {
    table.iter().flat_map(|color| color.to_le_bytes().into_iter().take(3)).collect()
}
