//! A class's results: the verdicts, how the submissions compare, and the files that show them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use image::{RgbaImage, imageops};
use rayon::prelude::*;

use super::review::GLIMPSES;
use super::{Prepared, Verdict, Viewing, sheet};
use crate::Result;
use crate::compare::read_image;
use crate::encode::Format;
use crate::export::batch::Outcome;
use crate::export::batch::gallery::{self, Card};
use crate::host::{Files, Shown};

const HEADER: &str = "submission,verdict,reason,student,entry,output,identical_to,difference,warnings\n";
/// Twins beyond these are counted, not named.
const MOST_TWINS: usize = 8;

pub struct Mark<'a> {
    pub submission: &'a Prepared,
    pub outcome: &'a Outcome,
    pub verdict: Verdict,
    pub reason: String,
    pub warnings: Vec<String>,
    /// Some of those whose frames are the same.
    pub identical_to: Vec<&'a str>,
    /// From the reference: the mean difference of the glimpses' channels, in percent of the range.
    pub difference: Option<f64>,
}

pub struct Marks<'a> {
    pub marks: Vec<Mark<'a>>,
    reference: Option<Mark<'a>>,
}

/// The files of one run, or of one shard.
pub struct Places {
    pub table: PathBuf,
    pub gallery: PathBuf,
    pub sheet: PathBuf,
}

impl Places {
    /// Fails if something that an earlier run did not write is in the way.
    pub fn claim(folder: &Path, suffix: &str) -> Result<Self> {
        let [table, gallery, sheet] = [("results", "csv"), ("index", "html"), ("class", "png")]
            .map(|(name, ending)| folder.join(format!("{name}{suffix}.{ending}")));
        gallery::claim(&gallery)?;
        let (files, places) = (Files::default(), Self { table, gallery, sheet });
        // A marker may well have edited the table.
        let is_edited = files.hash(&places.table).is_some_and(|now| files.hash(&places.table_copy()) != Some(now));
        let is_foreign = files.peek(&places.sheet, 256).is_some_and(|start| !crate::encode::is_our_png(&start));
        match is_edited.then_some(&places.table).or(is_foreign.then_some(&places.sheet)) {
            Some(path) => {
                Err(crate::Error::usage(format!("{} is not as we wrote it, and would be lost", path.shown()))
                    .hint("rename it, or choose another output folder"))
            }
            None => Ok(places),
        }
    }

    fn table_copy(&self) -> PathBuf {
        self.table.with_file_name(".fragreel").join(self.table.file_name().unwrap_or_default())
    }
}

impl<'a> Mark<'a> {
    fn new((submission, outcome): (&'a Prepared, &'a Outcome)) -> Self {
        let (verdict, reason) = Verdict::of(outcome);
        let warnings = submission.remarks().chain(outcome.warnings.clone()).filter(|warning| *warning != reason);
        let warnings = warnings.map(|warning| submission.localize(&warning)).collect();
        let reason = submission.localize(reason.lines().next().unwrap_or_default());
        Self { submission, outcome, verdict, reason, warnings, identical_to: Vec::new(), difference: None }
    }

    /// They are of an earlier version of the work.
    fn remove_earlier_pictures(&self) {
        let folder = &self.submission.folder;
        let clips = Format::ALL.map(|format| Viewing::clip(folder, format));
        clips
            .into_iter()
            .chain([Viewing::poster(folder), Viewing::strip(folder)])
            .for_each(|it| Files::default().remove(&it));
    }

    fn hash(&self) -> Option<&'a str> {
        self.outcome.review.as_ref().filter(|review| review.blankness.is_none()).map(|review| review.hash.as_str())
    }

    fn strip(&self) -> Option<RgbaImage> {
        self.outcome.review.as_ref()?;
        let strip = read_image(&Viewing::strip(&self.submission.folder), &Files::default()).ok()?;
        RgbaImage::from_raw(strip.size().width, strip.size().height, strip.bytes().to_vec())
    }

    pub fn poster(&self) -> Option<PathBuf> {
        self.outcome.review.as_ref().map(|_| Viewing::poster(&self.submission.folder))
    }

    /// The student's name where it is known, and the submission's.
    pub fn title(&self) -> String {
        let Prepared { name, student, .. } = self.submission;
        student.as_ref().map_or_else(|| name.clone(), |student| format!("{student} ({name})"))
    }

    pub fn output(&self) -> Option<&str> {
        self.outcome.outputs.first().map(|output| output.path.as_str())
    }

    /// How it compares with the reference and with the others.
    pub fn comparisons(&self) -> Vec<String> {
        let difference = self.difference.map(|percent| format!("{percent:.1}% from the reference"));
        let twins = (!self.identical_to.is_empty()).then(|| format!("identical to {}", self.identical_to.join(", ")));
        difference.into_iter().chain(twins).collect()
    }

    fn card(&self, reference: Option<&Self>) -> Card<'a> {
        Card {
            title: self.title(),
            label: self.verdict.name(),
            color: self.verdict.color(),
            reason: (!self.verdict.has_picture() || self.outcome.fault.is_some()).then(|| self.reason.clone()),
            error: self.outcome.error.as_ref().map(|error| self.submission.localize(error)),
            facts: self.comparisons(),
            warnings: self.warnings.clone(),
            poster: self.poster(),
            strip: self.outcome.review.as_ref().map(|_| Viewing::strip(&self.submission.folder)),
            beside: reference.and_then(|it| Some((it.poster()?, Viewing::strip(&it.submission.folder)))),
            ..Card::new(&self.submission.entry, self.outcome)
        }
    }
}

impl Prepared {
    /// With paths from the top of the submission, rather than from where it was unpacked.
    pub fn localize(&self, text: &str) -> String {
        let home = &self.entry.reach.home;
        let home = if home.is_dir() { home } else { home.parent().unwrap_or(home) }.shown();
        if home.len() < 2 {
            return text.to_owned();
        }
        text.replace(&format!("{home}/"), "").replace(&format!("outside {home}"), "outside the submission")
    }
}

impl<'a> Marks<'a> {
    pub fn new(results: Vec<(&'a Prepared, &'a Outcome)>, reference: Option<(&'a Prepared, &'a Outcome)>) -> Self {
        let (mut marks, reference) = (Vec::from_iter(results.into_iter().map(Mark::new)), reference.map(Mark::new));
        let mut alike: HashMap<&str, Vec<&Prepared>> = HashMap::new();
        for mark in reference.iter().chain(&marks) {
            mark.hash().into_iter().for_each(|hash| alike.entry(hash).or_default().push(mark.submission));
        }
        let model = reference.as_ref().and_then(Mark::strip);
        marks.par_iter_mut().for_each(|mark| {
            let twins = mark.hash().into_iter().flat_map(|hash| &alike[hash]);
            let twins = twins.filter(|twin| !std::ptr::eq(**twin, mark.submission));
            mark.identical_to = twins.take(MOST_TWINS).map(|twin| twin.name.as_str()).collect();
            mark.difference = model.as_ref().and_then(|model| Some(difference(model, &mark.strip()?)));
        });
        Self { marks, reference }
    }

    pub fn write(&self, places: &Places) -> Result<()> {
        let table = self.csv();
        [&places.table_copy(), &places.table].into_iter().try_for_each(|path| Files::default().write(path, &table))?;
        self.marks.iter().filter(|mark| mark.outcome.error.is_some()).for_each(Mark::remove_earlier_pictures);
        let mut sorted = Vec::from_iter(&self.marks);
        sorted.sort_by_key(|mark| mark.verdict);
        let model = self.reference.iter().map(|it| Card { label: "reference", ..it.card(None) });
        let cards = sorted.iter().map(|mark| mark.card(self.reference.as_ref()));
        let (page, sheet) = rayon::join(
            || gallery::write(&places.gallery, "Submissions", &Vec::from_iter(model.chain(cards))),
            || Files::default().write(&places.sheet, &sheet::draw(&sorted)),
        );
        page.and(sheet)
    }

    fn csv(&self) -> Vec<u8> {
        let mut table = csv::Writer::from_writer(HEADER.as_bytes().to_vec());
        for mark in &self.marks {
            let cells = [
                &mark.submission.name,
                mark.verdict.name(),
                &mark.reason,
                mark.submission.student.as_deref().unwrap_or_default(),
                &mark.submission.taken().unwrap_or_default(),
                mark.output().unwrap_or_default(),
                &mark.identical_to.join(", "),
                &mark.difference.map(|percent| format!("{percent:.1}")).unwrap_or_default(),
                &Vec::from_iter(mark.warnings.iter().filter_map(|warning| warning.lines().next())).join(" | "),
            ];
            table.write_record(cells.map(as_text)).expect("memory takes any bytes");
        }
        table.into_inner().expect("memory takes any bytes")
    }
}

/// A spreadsheet runs a cell that begins like a formula, and in some countries begins a cell at each semicolon.
fn as_text(cell: &str) -> String {
    let is_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let one_line = cell.replace(char::is_control, " ");
    let parts = one_line.split(';').map(|part| if is_formula(part) { format!("'{part}") } else { part.to_owned() });
    Vec::from_iter(parts).join(";")
}

/// Each glimpse is stretched to the model's shape first.
fn difference(model: &RgbaImage, other: &RgbaImage) -> f64 {
    let (width, height) = (model.width() / GLIMPSES, model.height());
    let glimpse = |strip: &RgbaImage, index: u32| {
        let own = strip.width() / GLIMPSES;
        imageops::thumbnail(&*imageops::crop_imm(strip, index * own, 0, own, strip.height()), width, height)
    };
    let gaps = (0..GLIMPSES).map(|index| {
        let (model, other) = (glimpse(model, index), glimpse(other, index));
        model.iter().zip(other.iter()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>()
    });
    100.0 * gaps.sum::<u64>() as f64 / (255.0 * 3.0 * f64::from(GLIMPSES * width * height))
}
