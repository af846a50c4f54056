//! Finds a source's period. Small pictures of it propose periods, and whole ones have the last word.

mod comb;
mod scan;
mod verify;

use std::ops::ControlFlow;

use crate::frame::{Lattice, Moment, Rgba8, Size};
use crate::source::{Grain, Reporter, Source};
use crate::{Error, Result};
use scan::{Candidate, Scan};
use verify::Verifier;

/// In seconds of the clip: just over 20π, the period of `sin(t / 10)`.
const LONGEST_PERIOD: f64 = 64.0;
/// Places where only the whole picture showed motion, which are then probed too.
const MOST_PATCHES: usize = 2;
/// In levels: what rounding alone can do.
const ROUNDING: u8 = 2;
/// Its multiples spread evenly, and keep step with no rate.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// The shortest time after which the picture of this size repeats, counted from `start`. A clip that plays at `speed`
/// may have a period that much longer.
pub fn find_period(source: &dyn Source, picture: Size, start: Moment, speed: f64, reporter: &Reporter) -> Result<f64> {
    reporter.status("looking for the period");
    let mut scan = Scan::new(source, picture, start, speed.max(1.0));
    let longest = scan.longest();
    let mut verifier = Verifier::new(source, picture, start, scan.interval(), scan.span());
    for _ in 0..=MOST_PATCHES {
        if scan.moves()? {
            break;
        }
        match verifier.any_motion()? {
            Some(place) => scan.watch(place),
            None => {
                reporter.note("the picture does not move, so the loop is one frame");
                return Ok(start.fps.recip());
            }
        }
    }
    let mut near_misses = Vec::new();
    let exact = scan.propose(|Candidate { period, is_exact }| {
        if !is_exact {
            near_misses.push(period);
            return Ok(ControlFlow::Continue(()));
        }
        // What the probes miss can only make the period a multiple of theirs.
        for multiple in (1..).map(|times| f64::from(times) * period).take_while(|&multiple| multiple <= longest) {
            if verifier.repeats_after(multiple)? {
                return Ok(ControlFlow::Break(Some(multiple)));
            }
        }
        near_misses.push(period);
        Ok(ControlFlow::Break(None))
    })?;
    if let Some(period) = exact.flatten() {
        reporter.note(format!("the picture repeats every {period:.3} s"));
        return Ok(period);
    }
    for period in near_misses.into_iter().filter(|_| scan.is_grainy()) {
        if verifier.repeats_blurred_after(period)? {
            reporter.note(format!("but for its grain, the picture repeats every {period:.3} s"));
            return Ok(period);
        }
    }
    Err(Error::failed(format!("the picture does not repeat within {longest} s"))
        .hint("if it needs time to settle, as trails do, give a later --start; --speed 10 looks ten times as far")
        .hint("give a --duration in seconds, with --crossfade 1 or --bounce to make any clip loop"))
}

/// Such a source changes in steps, and going back in it is slow.
fn is_forwards_only(source: &dyn Source) -> bool {
    source.replay().is_some() || source.info().is_streamed
}

/// The samples of some lattices over one picture, one lattice after another.
fn sample(source: &dyn Source, moment: Moment, lattices: &[Lattice]) -> Result<Vec<Rgba8>> {
    let shade = |lattice: &Lattice| {
        let mut pixels = vec![[0; 4]; lattice.samples.area()];
        source.pixels(moment, lattice, &mut pixels).map(|()| pixels)
    };
    if source.info().grain != Grain::Pixels {
        return Ok(lattices.iter().map(shade).collect::<Result<Vec<_>>>()?.concat());
    }
    let picture = lattices[0].picture;
    let (pixels, width) = (shade(&Lattice::pixels(picture))?, picture.width as usize);
    let places = lattices.iter().flat_map(|lattice| {
        let Size { width, height } = lattice.samples;
        (0..width * height).map(move |index| lattice.position(index % width, index / width))
    });
    Ok(places.map(|place| pixels[place.y as usize * width + place.x as usize]).collect())
}

fn distance(a: Rgba8, b: Rgba8) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)
}
