//! Which settings to try, on the way to a file of a given size.

use crate::Result;

/// A result this close under the limit is not worth another export.
const CLOSE_ENOUGH: f64 = 0.9;
/// What a guess aims for, in the middle of what is close enough.
const AIM: f64 = 0.96;
/// For each setting. Interpolation usually needs two or three.
const MOST_GUESSES: usize = 7;
/// A step is not tried if it would leave this many times the limit even at best.
const HOPELESS: f64 = 1.25;

/// Finds values for settings that each make a larger file the higher they are. From `best`, each of `steps` lowers one
/// setting as far as a value, before the next step is taken. Where `powers` has one for a setting, the bytes fall no
/// faster than that power of it.
///
/// `bytes` is what a choice takes, which need only be an estimate where it is over the limit. Returns the choice and
/// its bytes, which are over the limit only if every step was taken. Of the choices that fit, it is the last one tried.
pub fn search<const N: usize>(
    best: [u32; N],
    steps: &[(usize, u32)],
    powers: [Option<i32>; N],
    limit: u64,
    mut bytes: impl FnMut([u32; N]) -> Result<u64>,
) -> Result<([u32; N], u64)> {
    let (mut choice, mut size, mut taken) = (best, bytes(best)?, Vec::new());
    let mut is_tried = true;
    for &(setting, lowest) in steps {
        if size > limit && lowest < choice[setting] {
            let before = std::mem::replace(&mut choice[setting], lowest);
            let share =
                powers[setting].map_or(0.0, |power| libm::pow(f64::from(lowest) / f64::from(before), power.into()));
            taken.push((setting, before, is_tried.then_some(size)));
            size = (size as f64 * share) as u64;
            is_tried = size as f64 <= HOPELESS * limit as f64;
            size = if is_tried { bytes(choice)? } else { size };
        }
    }
    if !is_tried {
        size = bytes(choice)?;
    }
    // A setting with coarse steps can leave room, which goes back to those given up before it.
    for (index, (setting, before, too_large)) in taken.into_iter().rev().enumerate() {
        let mut high = if index == 0 && too_large.is_some() { (before, too_large) } else { (before + 1, None) };
        for _ in 0..MOST_GUESSES {
            if size as f64 >= CLOSE_ENOUGH * limit as f64 || choice[setting] + 1 >= high.0 {
                break;
            }
            let mut trial = choice;
            trial[setting] = match high {
                (value, Some(bytes)) => interpolate((choice[setting], size), (value, bytes), AIM * limit as f64),
                (value, None) => value - 1,
            };
            match bytes(trial)? {
                fitting if fitting <= limit => (choice, size) = (trial, fitting),
                excess => high = (trial[setting], Some(excess)),
            }
        }
    }
    Ok((choice, size))
}

/// Takes bytes to be a power of the value. Keeps clear of both ends, so that a poor model still narrows the range.
fn interpolate(low: (u32, u64), high: (u32, u64), bytes: f64) -> u32 {
    let share = libm::log(bytes / low.1 as f64) / libm::log(high.1 as f64 / low.1 as f64);
    let value = f64::from(low.0) * libm::pow(f64::from(high.0) / f64::from(low.0), share.clamp(0.15, 0.85));
    (value.round() as u32).clamp(low.0 + 1, high.0 - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const POWERS: [Option<i32>; 3] = [None, Some(1), Some(2)];

    fn choose(limit: u64) -> ([u32; 3], u64) {
        let bytes = |[quality, frames, side]: [u32; 3]| Ok(u64::from(quality * frames) * u64::from(side).pow(2));
        search([80, 125, 10], &[(0, 40), (2, 5), (1, 50), (2, 2)], POWERS, limit, bytes).unwrap()
    }

    #[test]
    fn steps_that_cannot_be_enough_are_not_tried() {
        let mut tried = Vec::new();
        let steps = [(0, 40), (2, 500), (1, 50), (2, 250), (2, 32)];
        let (_, size) = search([80, 100, 1000], &steps, POWERS, 50_000_000, |choice @ [quality, frames, side]| {
            tried.push(choice);
            Ok(u64::from(quality * frames) * u64::from(side).pow(2))
        })
        .unwrap();
        assert_eq!(tried[..3], [[80, 100, 1000], [40, 100, 1000], [40, 50, 32]]);
        assert!((45_000_000..=50_000_000).contains(&size));
    }

    #[test]
    fn settings_are_given_up_in_order() {
        assert_eq!(choose(1_000_000).0, [80, 125, 10]);
        assert!(matches!(choose(700_000).0, [41..80, 125, 10]));
        assert!(matches!(choose(300_000).0, [_, 125, 7]));
        assert!(matches!(choose(100_000).0, [40, 51..125, 5]));
        assert!(matches!(choose(20_000).0, [_, _, 3]));
    }

    #[test]
    fn every_limit_that_can_be_met_is_met_closely() {
        for limit in (8_000..1_000_000).step_by(997) {
            assert!((limit * 85 / 100..=limit).contains(&choose(limit).1), "{limit}");
        }
        assert_eq!(choose(7_999), ([40, 50, 2], 8_000));
    }
}
