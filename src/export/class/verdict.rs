//! One word for what became of a submission.

use serde::Serialize;

use crate::Cause;
use crate::export::batch::Outcome;

/// In the order that a marker should look at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The student's own.
    Error,
    Timeout,
    Blank,
    /// Our gap or our machine's fault, so the work may be right.
    Unsupported,
    Still,
    Moving,
}

impl Verdict {
    pub const ALL: [Self; 6] = [Self::Error, Self::Timeout, Self::Blank, Self::Unsupported, Self::Still, Self::Moving];

    pub fn name(self) -> &'static str {
        ["error", "timeout", "blank", "unsupported", "still", "moving"][self as usize]
    }

    pub fn color(self) -> [u8; 3] {
        [[198, 40, 40], [173, 86, 0], [97, 97, 97], [123, 63, 181], [21, 101, 192], [38, 120, 52]][self as usize]
    }

    pub fn has_picture(self) -> bool {
        self >= Self::Still
    }

    pub fn is_blank(outcome: &Outcome) -> bool {
        Self::of(outcome).0 == Self::Blank
    }

    /// With its reason. An error that a page survives decides the verdict unless the picture goes on moving.
    pub(super) fn of(outcome: &Outcome) -> (Self, String) {
        let moves = outcome.review.as_ref().is_some_and(|review| review.moves);
        let frames = outcome.outputs.first().map_or_else(String::new, |output| {
            format!(
                "{}x{}, {} frame{}",
                output.width,
                output.height,
                output.frames,
                if output.frames == 1 { "" } else { "s" }
            )
        });
        match (&outcome.fault, outcome.review.as_ref().and_then(|review| review.blankness.clone())) {
            (Some(fault), _) if moves => (Self::Moving, format!("it moves, despite this: {}", fault.summary)),
            (Some(fault), _) => {
                let verdict = match fault.cause {
                    Cause::Input => Self::Error,
                    Cause::Overtime => Self::Timeout,
                    Cause::NothingDrawn => Self::Blank,
                    Cause::OurGap | Cause::Machine => Self::Unsupported,
                };
                (verdict, fault.summary.clone())
            }
            (None, Some(blankness)) => (Self::Blank, blankness),
            (None, None) if moves => (Self::Moving, format!("the picture changes ({frames})")),
            (None, None) => (Self::Still, format!("the picture never changes ({frames})")),
        }
    }
}
