//! Shadertoy's sound tab, whose `mainSound` gives each sample. It is shaded as a picture with a pixel for each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use glam::Vec4;

use super::opening::Opening;
use super::passes::{Passes, graph};
use super::pipeline::{PICTURE, PassSource, Pipeline};
use super::request::Request;
use super::uniforms::Input;
use super::{Dialect, Setup};
use crate::Result;
use crate::draw::Cpu;
use crate::frame::{Lattice, Moment, Size, Sound, zeroed};
use crate::glsl::Code;
use crate::source::{Host, Options, Reporter};

const RATE: u32 = 44_100;
/// The site's own, so that `time` is rounded as it is there.
const BLOCK: Size = Size::new(512, 512);

/// Older tabs take the time alone. The names keep clear of the user's macros.
const MAIN: &str = "#undef mainImage
uniform float fragreel_start;
uniform int fragreel_block;
void mainImage(out vec4 fragreel_sound, vec2 fragreel_place) {
    int fragreel_index = int(fragreel_place[1]) * 512 + int(fragreel_place[0]);
    fragreel_sound = vec4(mainSound(SAMPLE fragreel_start + float(fragreel_index) / 44100.), 0, 1);
}";

/// It is compiled only when a video wants it.
pub struct SoundTab {
    pipeline: Pipeline,
    path: PathBuf,
    options: Options,
    setup: Setup,
    host: Host,
}

impl SoundTab {
    pub fn of(Opening { pipeline, request }: Opening<'_>) -> Option<Self> {
        let Request { path, options, setup, host } = request;
        let tab = pipeline.sound.as_ref()?;
        let parameters = tab.code.bare().rsplit_once("mainSound").and_then(|(_, rest)| rest.split(')').next());
        let is_numbered = parameters.is_none_or(|parameters| parameters.contains(','));
        let main = MAIN.replace("SAMPLE", if is_numbered { "fragreel_block * 262144 + fragreel_index," } else { "" });
        let values = [("fragreel_start".into(), Input::Time), ("fragreel_block".into(), Input::Frame(0))].into();
        let code = tab.code.clone().then(&Code::generated(&main));
        let passes = vec![PassSource { channels: tab.channels.clone(), values, ..PassSource::new(PICTURE, code) }];
        let (is_export, prelude) = (pipeline.is_export, pipeline.prelude.clone());
        Some(Self {
            pipeline: Pipeline { dialect: Dialect::SHADERTOY, passes, sound: None, is_export, prelude },
            path: path.to_owned(),
            options: Options {
                set: options.set.clone(),
                textures: for_all_passes(&options.textures),
                date: options.date,
                backend: options.backend,
                ..Options::default()
            },
            setup: Setup {
                samplers: for_all_passes(&setup.samplers),
                defines: setup.defines.clone(),
                stand_ins: setup.stand_ins,
                // Some of the names are for the other tabs.
                skips_missing: true,
                ..Setup::default()
            },
            host: host.clone(),
        })
    }

    pub fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        let samples = self.samples(Sound::span(seconds, RATE)?);
        let samples =
            samples.map_err(|error| error.hint("this is the sound tab: --mute makes the video without it"))?;
        Ok(Some(Sound { rate: RATE, samples: samples.into() }))
    }

    fn samples(&self, span: Range<i64>) -> Result<Vec<[i16; 2]>> {
        // The picture's passes have said all that there is to say of the options.
        let host = &Host { reporter: Reporter::default(), ..self.host.clone() };
        let request = Request { path: &self.path, options: &self.options, setup: &self.setup, host };
        let opening = Opening { pipeline: &self.pipeline, request };
        let cpu = Cpu::new(self.options.backend.engine().unwrap_or_default());
        let shader = Passes::new(cpu, graph::compile(opening)?, opening)?.into_source();
        let (width, area, count) = (BLOCK.width as usize, BLOCK.area(), (span.end - span.start) as usize);
        let mut samples = vec![[0; 2]; (-span.start).clamp(0, count as i64) as usize];
        while samples.len() < count {
            let next = (span.start + samples.len() as i64) as usize;
            let own = next % area..area.min(next % area + count - samples.len());
            // Samples count up from the bottom row.
            let rows = BLOCK.height - own.end.div_ceil(width) as u32..BLOCK.height - (own.start / width) as u32;
            let (lattice, fps) = (Lattice::pixels(BLOCK).rows(rows), f64::from(RATE) / area as f64);
            let mut colors: Vec<Vec4> = zeroed(lattice.samples.area());
            shader.colors(Moment { time: (next / area) as f64 / fps, fps }, &lattice, &mut colors)?;
            let levels = colors.rchunks(width).flatten().skip(own.start % width).take(own.len());
            samples.extend(levels.map(|color| [color.x, color.y].map(|level| (level * 32768.0).round() as i16)));
        }
        Ok(samples)
    }
}

/// What is given for every pass, rather than as `PASS:NAME`.
fn for_all_passes<T: Clone>(given: &BTreeMap<String, T>) -> BTreeMap<String, T> {
    given.iter().filter(|(name, _)| !name.contains(':')).map(|(name, value)| (name.clone(), value.clone())).collect()
}
