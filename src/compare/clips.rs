//! Pairs up the frames of two images, animations or folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::frames::{Animation, Frames};
use super::{Case, Comparer, Still};
use crate::Result;
use crate::host::paths::is_hidden;
use crate::host::{Files, Shown, kinds};
use crate::media::is_png;

/// Failing frames of one clip that get pictures. More would fill the disk and tell nothing new.
const MOST_ILLUSTRATED: usize = 20;
/// A GIF rounds its times to hundredths of a second.
const SAME_TIME: f64 = 0.0051;

impl Comparer<'_> {
    /// A case for each pair of frames, and one more that fails if the lengths differ. Two animations are compared by
    /// what they show at each moment.
    pub fn paths(&self, expected: &Path, actual: &Path) -> Result<Vec<Case>> {
        let mut run = Run { comparer: self, name: actual.shown(), cases: Vec::new(), illustrated: 0 };
        if expected.is_dir() && actual.is_dir() {
            run.folders(expected, actual)?;
        } else {
            run.paths(expected, actual)?;
        }
        Ok(run.cases)
    }
}

struct Run<'a> {
    comparer: &'a Comparer<'a>,
    name: String,
    cases: Vec<Case>,
    illustrated: usize,
}

impl Run<'_> {
    fn paths(&mut self, expected: &Path, actual: &Path) -> Result<()> {
        match [Frames::open(expected)?, Frames::open(actual)?] {
            [Frames::Files(expected), Frames::Files(actual)] => self.files(&expected, &actual),
            [Frames::Files(files), Frames::Animation(animation)] => self.mixed(&files, &animation, false),
            [Frames::Animation(animation), Frames::Files(files)] => self.mixed(&files, &animation, true),
            [Frames::Animation(expected), Frames::Animation(actual)] => self.animations([expected, actual]),
        }
    }

    /// Their PNGs in order, and their other images by name.
    fn folders(&mut self, expected: &Path, actual: &Path) -> Result<()> {
        let files = Files::default();
        let mut images = [files.list(expected)?, files.list(actual)?].concat();
        images.retain(|file| (kinds::IMAGE.holds(file) || kinds::OTHER_IMAGE.holds(file)) && !file.is_dir());
        let names = images.iter().filter_map(|file| file.file_name()).map(Path::new).filter(|name| !is_hidden(name));
        let (pngs, others): (BTreeSet<_>, BTreeSet<_>) = names.partition(|name| is_png(name));
        if !pngs.is_empty() || others.is_empty() {
            self.paths(expected, actual)?;
        }
        for name in others {
            let (expected, actual) = (expected.join(name), actual.join(name));
            let failure = match () {
                () if !actual.exists() => Some(format!("it is missing, though there is {}", expected.shown())),
                () if !expected.exists() => Some(format!("it is not expected: there is no {}", expected.shown())),
                () if kinds::OTHER_IMAGE.holds(name) => (files.hash(&expected) != files.hash(&actual))
                    .then(|| "its bytes differ, in a format that fragreel does not read".to_owned()),
                () => {
                    self.apart(&expected, &actual)?;
                    continue;
                }
            };
            self.cases.push(Case { name: actual.shown(), failure, difference: None, pictures: None });
        }
        Ok(())
    }

    /// Two files of the folders that are not frames of a clip, under their own name.
    fn apart(&mut self, expected: &Path, actual: &Path) -> Result<()> {
        let name = std::mem::replace(&mut self.name, actual.shown());
        self.paths(expected, actual).map(|()| self.name = name)
    }

    fn compare(&mut self, name: &str, [expected, actual]: [&Still; 2]) -> Result<()> {
        let mut case = Case::judge(name, expected, actual, self.comparer.tolerance);
        if !case.passed() && self.illustrated < MOST_ILLUSTRATED {
            case = self.comparer.illustrate(case, [expected, actual])?;
            self.illustrated += 1;
        }
        self.cases.push(case);
        Ok(())
    }

    fn compare_counts(&mut self, [expected, actual]: [usize; 2]) {
        if expected != actual {
            self.cases.push(Case::failed(&self.name, format!("the length in frames is {actual}, not {expected}")));
        }
    }

    fn files(&mut self, expected: &[PathBuf], actual: &[PathBuf]) -> Result<()> {
        self.compare_counts([expected.len(), actual.len()]);
        let pairs = Vec::from_iter(expected.iter().zip(actual));
        for batch in pairs.chunks(rayon::current_num_threads().div_ceil(2).min(8)) {
            let read = |&(expected, actual): &(&PathBuf, &PathBuf)| {
                rayon::join(|| Still::read(expected, &Files::default()), || Still::read(actual, &Files::default()))
            };
            for (files, (expected, actual)) in batch.iter().zip(batch.par_iter().map(read).collect::<Vec<_>>()) {
                let (expected, actual) = (expected?, actual?);
                if expected.moves_on || actual.moves_on {
                    self.apart(files.0, files.1)?;
                } else {
                    self.compare(&files.1.shown(), [&expected, &actual])?;
                }
            }
        }
        Ok(())
    }

    /// `is_expected` says which side the animation is.
    fn mixed(&mut self, files: &[PathBuf], animation: &Animation, is_expected: bool) -> Result<()> {
        fn in_order<T>(is_expected: bool, animation: T, files: T) -> [T; 2] {
            if is_expected { [animation, files] } else { [files, animation] }
        }
        let delays = &animation.coded.delays;
        // Twice as many files are a longer clip, unless they really do repeat.
        let read = |file| Files::default().read(file).ok();
        let starts_still = || matches!(files, [first, second, ..] if read(first) == read(second));
        let merged = merged_frames(delays, files.len()).filter(|repeats| repeats.contains(&1) || starts_still());
        let repeats = merged.unwrap_or_else(|| vec![1; delays.len()]);
        self.compare_counts(in_order(is_expected, repeats.iter().sum(), files.len()));
        let mut files = files.iter().enumerate();
        for (shown, count) in animation.stills()?.zip(repeats) {
            let shown = shown?;
            for (index, file) in files.by_ref().take(count) {
                let name = format!("{}, frame {index}", self.name);
                self.compare(&name, in_order(is_expected, &shown, &Still::read(file, &Files::default())?))?;
            }
        }
        Ok(())
    }

    fn animations(&mut self, sides: [Animation; 2]) -> Result<()> {
        let (mut stills, plays) =
            ([sides[0].stills()?, sides[1].stills()?], sides.each_ref().map(|it| it.coded.plays()));
        let (mut shown, mut ends, mut counts, mut time) = ([None, None], [0.0; 2], [0; 2], 0.0);
        while counts == [0; 2] || shown.iter().any(Option::is_some) {
            let is_over = shown.iter().any(Option::is_none);
            for side in (0..2).filter(|&side| is_over || ends[side] <= time + SAME_TIME).collect::<Vec<_>>() {
                shown[side] = stills[side].next().transpose()?;
                ends[side] += shown[side].as_ref().and_then(|still: &Still| still.seconds).unwrap_or(0.0);
                counts[side] += usize::from(shown[side].is_some());
            }
            if let [Some(expected), Some(actual)] = &shown {
                self.compare(&format!("{}, frame {} at {time:.2} s", self.name, counts[1] - 1), [expected, actual])?;
            } else if counts == [0; 2] {
                break;
            }
            time = ends[0].min(ends[1]);
        }
        // A lone frame stays for ever, whatever its delay.
        if counts != [1; 2] && (ends[0] - ends[1]).abs() > SAME_TIME {
            let [expected, actual] = [0, 1].map(|side| format!("{:.2} s in {} frames", ends[side], counts[side]));
            self.cases.push(Case::failed(&self.name, format!("the length is {actual}, not {expected}")));
        }
        if counts != [1; 2] && plays[0] != plays[1] {
            let [expected, actual] = plays.map(|plays| match plays {
                None => "for ever".to_owned(),
                Some(1) => "once".to_owned(),
                Some(plays) => format!("{plays} times"),
            });
            self.cases.push(Case::failed(&self.name, format!("it plays {actual}, not {expected}")));
        }
        Ok(())
    }
}

/// How many of `frames` equal steps each delay stands for, if they are that: encoders merge frames that are the same.
fn merged_frames(delays: &[f64], frames: usize) -> Option<Vec<usize>> {
    let step = delays.iter().sum::<f64>() / frames as f64;
    let (mut time, mut steps, mut repeats) = (0.0, 0, Vec::new());
    for delay in delays {
        time += delay;
        let reached = (time / step).round() as usize;
        if reached == steps || (time - reached as f64 * step).abs() > 2.0 * SAME_TIME {
            return None;
        }
        repeats.push(reached - std::mem::replace(&mut steps, reached));
    }
    Some(repeats)
}
