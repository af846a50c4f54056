//! A sketch that never clears its kept canvas often paints all of it on every tick. Such a pass is tried on a blank
//! canvas: if every sample comes out opaque, nothing earlier could have shown, and so need never be shaded.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::Result;
use crate::browser::surface::are_opaque;
use crate::draw::{Blend, BlendFunction, Command, Equation, Factor, Rendered};
use crate::frame::Rgba8;

#[derive(Default)]
pub struct Wager {
    /// Pictures since the last win.
    losses: AtomicU32,
}

pub fn covers(rendered: Rendered, colors: &[Rgba8]) -> bool {
    !rendered.any_translucent && are_opaque(colors)
}

impl Wager {
    /// Whether each sample is either replaced whole or left alone, so long as what is blended has an alpha of 1.
    pub fn suits(commands: &[Command]) -> bool {
        let lays_over = |BlendFunction { equation, source, destination }| {
            equation == Equation::Add
                && matches!(source, Factor::One | Factor::SourceAlpha)
                && matches!(destination, Factor::Zero | Factor::OneMinusSourceAlpha)
        };
        let replaces = |blend: Blend| lays_over(blend.color) && lays_over(blend.alpha);
        commands.iter().all(|command| match command {
            Command::Clear(clear) => clear.color.is_none(),
            Command::Draw(draw) => draw.state.blend.is_none_or(replaces) && draw.state.color_mask == [true; 4],
        })
    }

    /// `attempt` draws on a blank canvas, and says whether that [`covers`] it. After a loss it is run ever more seldom.
    pub fn is_won(&self, attempt: impl FnOnce() -> Result<bool>) -> Result<bool> {
        const FIRST_RETRY: u32 = 8;
        let losses = self.losses.load(Relaxed);
        let is_won = (losses == 0 || (losses >= FIRST_RETRY && losses.is_power_of_two())) && attempt()?;
        self.losses.store(if is_won { 0 } else { losses + 1 }, Relaxed);
        Ok(is_won)
    }
}
