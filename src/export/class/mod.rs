//! A class's submissions as a batch: finding each student's work, running it confined, and giving it a verdict.

mod archive;
mod choice;
mod entry;
mod gathering;
mod gradescope;
mod marks;
#[cfg(test)]
mod mutants;
mod review;
mod roster;
mod sheet;
mod submission;
mod verdict;

pub use marks::{Mark, Marks, Places};
pub use review::{Review, Viewing};
pub use roster::Roster;
pub use submission::{Class, Prepared};
pub use verdict::Verdict;
