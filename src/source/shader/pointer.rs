//! The pointer, from the path that the user gives it.

use glam::{DVec2, DVec4};

use crate::source::Track;

/// Positions run from 0 to 1 from the bottom left.
pub struct Pointer<'a>(&'a Track);

impl<'a> Pointer<'a> {
    pub fn new(track: &'a Track) -> Self {
        Self(track)
    }

    pub fn position(&self, time: f64) -> DVec2 {
        let value = self.0.at(time);
        DVec2::new(value[0], 1.0 - value[1])
    }

    /// The button keeps its state from one keyframe until the next.
    pub fn is_down(&self, time: f64) -> bool {
        self.0.components() == 3 && self.last_press(time).is_some_and(|(_, released)| released.is_none())
    }

    /// As `iMouse`, which follows the pointer only while the button is down: where it was last held, then where it was
    /// pressed. That x is negative once the button is up, and that y after the step of the press.
    pub fn dragged(&self, time: f64, step: f64) -> DVec4 {
        let Some((pressed, released)) = self.last_press(time) else { return DVec4::ZERO };
        let (held, start) = (self.position(released.unwrap_or(time)), self.position(pressed));
        let sign = |is_positive: bool| if is_positive { 1.0 } else { -1.0 };
        let is_new = self.0.components() == 3 && !self.0.is_constant() && time - pressed.max(0.0) < step * 0.999;
        DVec4::new(held.x, held.y, start.x * sign(released.is_none()), start.y * sign(is_new))
    }

    /// When the latest press began, and when it ended. A path that says nothing of the button is one long drag.
    fn last_press(&self, time: f64) -> Option<(f64, Option<f64>)> {
        let keys = self.0.keyframes();
        let past = &keys[..keys.partition_point(|key| key.at <= time).max(1)];
        let is_down = |index: &usize| past[*index].value.get(2).is_none_or(|button| *button >= 0.5);
        let last = (0..past.len()).rfind(is_down)?;
        let first = (0..=last).rev().take_while(is_down).last()?;
        Some((past[first].at, past.get(last + 1).map(|key| key.at)))
    }
}
