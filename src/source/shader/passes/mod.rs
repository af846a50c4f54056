//! A shader that covers the whole picture, after any passes that draw into buffers.

mod corners;
pub mod graph;

use std::ops::Range;
use std::time::{Duration, Instant};

use corners::Corners;
use glam::Vec4;
use graph::{Cadence, Node};

use super::dialect::Dialect;
use super::mesh::Pose;
use super::opening::Opening;
use super::pipeline::Target;
use super::request::Request;
use super::sound_tab::SoundTab;
use super::texture::{self, Loaded};
use super::uniforms::{Clock, Context};
use super::unit::{Slot, Unit};
use super::varyings;
use crate::draw::{Alpha, Device, Fault, Inputs, Sampler, Shape, Texture};
use crate::frame::{Lattice, Moment, Rgba8, Size, Sound, zeroed};
use crate::source::{Info, Nans, Options, Replay, Reporter, Run, Source};
use crate::{Error, Result};

/// As a browser on a common screen.
const FEEDBACK_RATE: f64 = 60.0;
/// Four and a half hours at that rate.
const MAX_STEPS: f64 = 1e6;
/// Of all the buffers: enough for Shadertoy's four at 7680x4320, each with its last result.
const MOST_BUFFER_BYTES: u64 = 4 << 30;
/// A frame that takes longer than this to reach says how far it has come.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
enum Origin {
    Image(usize),
    Pass(usize),
}

struct Pass<D: Device> {
    unit: Unit,
    program: D::Pass,
    varyings: Vec<varyings::Bound>,
    corners: Option<Corners>,
    target: Target,
    /// Whether a pixel that it discards is blank. On Shadertoy it keeps what it had.
    clears: bool,
    cadence: Cadence,
    alternates: bool,
    has_mipmaps: bool,
    /// For each sampler.
    reads: Vec<Option<(Origin, Sampler)>>,
}

/// What the passes have drawn so far.
struct Buffers<T> {
    picture: Size,
    /// The last step that was run, and its time.
    clock: Option<Clock>,
    /// For each pass but the last.
    latest: Vec<Option<T>>,
    earlier: Vec<Option<T>>,
}

pub struct Passes<D: Device> {
    device: D,
    info: Info,
    options: Options,
    reporter: Reporter,
    /// The last draws the picture.
    passes: Vec<Pass<D>>,
    /// The last again, if that would hide NaN.
    unclamped: Option<D::Pass>,
    images: Vec<Loaded<D::Texture>>,
    sound_tab: Option<Box<SoundTab>>,
    /// Steps a second, if anything is carried from step to step.
    feedback_rate: Option<f64>,
}

/// Passes with buffers, which carry what they have drawn from frame to frame.
struct Buffered<D: Device> {
    passes: Passes<D>,
    picture: Size,
    /// None before the first frame.
    buffers: Option<Buffers<D::Texture>>,
}

impl<D: Device + 'static> Passes<D> {
    pub fn new(device: D, mut nodes: Vec<Node>, opening: Opening<'_>) -> Result<Self> {
        let (pipeline, Request { options, host, .. }) = (opening.pipeline, opening.request);
        graph::keep_picture_if_read(&mut nodes, opening)?;
        graph::add_moving_stand_ins(&mut nodes, opening)?;
        let cadences = graph::cadences(&nodes, opening, |_| false);
        let live = nodes.iter().zip(&cadences).filter(|(_, cadence)| **cadence != Cadence::Never);
        let live: Vec<&Unit> = live.flat_map(|(node, _)| node.units()).collect();
        opening.check_inputs(&live)?;
        let slots = || live.iter().flat_map(|unit| unit.needed_slots());
        let images = texture::load_all(slots().filter(|slot| slot.channel.pass().is_none()), host, |texture| {
            device.upload(texture)
        })?;

        let read = |slot: &Slot| {
            let image = || images.iter().position(|image| image.serves(slot)).map(Origin::Image);
            let origin = graph::source_of(&nodes, &slot.channel).map(Origin::Pass).or_else(image)?;
            slot.is_needed.then_some((origin, slot.channel.sampler()))
        };
        let wiring = (0..nodes.len()).map(|index| {
            let is_mipmapped = slots()
                .any(|slot| slot.channel.has_mipmaps() && graph::source_of(&nodes, &slot.channel) == Some(index));
            (nodes[index].unit.slots.iter().map(read).collect(), graph::alternates(&nodes, index), is_mipmapped)
        });
        let wiring: Vec<_> = wiring.collect();

        let (alpha, facts) = (opening.alpha(), pipeline.dialect.facts());
        let filtered = slots().find(|slot| Some(&*slot.name) == facts.filtered);
        let filtered_size = filtered.and_then(|slot| images.iter().find(|image| image.serves(slot)));
        let filtered_size = filtered_size.map(|image| Size::new(image.extent[0], image.extent[1]));
        // Multiplying by alpha clamps, which hides NaN. No code is made for this unless it is run.
        let unclamped = nodes.last().filter(|_| alpha == Alpha::Straight);
        let unclamped = unclamped.map(|picture| device.pass(picture.shader.clone(), Alpha::Ignored));
        let info = Info {
            still: cadences.last() == Some(&Cadence::Once),
            period: if let [only] = live[..] { only.period(options) } else { None },
            opaque: alpha == Alpha::Ignored,
            ..Info::new(filtered_size.unwrap_or(facts.size))
        };
        let info = texture::in_motion(&images, info);
        let moves = |slot: &Slot| images.iter().any(|image| image.moves() && image.serves(slot));
        let cadences = graph::cadences(&nodes, opening, moves);
        let feedback_rate =
            cadences.contains(&Cadence::EachStep).then(|| options.feedback_rate.unwrap_or(FEEDBACK_RATE));
        let passes =
            nodes.into_iter().zip(cadences).zip(wiring).map(|((node, cadence), (reads, alternates, has_mipmaps))| {
                let Node { unit, shader, varyings, corners, target } = node;
                Pass {
                    unit,
                    clears: shader.discarded.is_some() && pipeline.dialect != Dialect::SHADERTOY,
                    program: device.pass(shader, alpha),
                    varyings,
                    corners,
                    target,
                    cadence,
                    alternates,
                    has_mipmaps,
                    reads,
                }
            });
        let (passes, options, reporter) = (passes.collect(), options.clone(), host.reporter.clone());
        let sound_tab = SoundTab::of(opening).map(Box::new);
        Ok(Self { device, info, options, reporter, passes, unclamped, images, sound_tab, feedback_rate })
    }

    pub fn into_source(self) -> Box<dyn Source> {
        if self.passes.iter().filter(|pass| pass.cadence != Cadence::Never).count() == 1 {
            return Box::new(self);
        }
        let info = self.info.clone();
        Box::new(Replay::new(info, Buffered { picture: self.info.size, passes: self, buffers: None }))
    }

    /// Has `draw` run the last pass.
    fn show(
        &self,
        clock: Clock,
        picture: Size,
        buffers: &[Option<D::Texture>],
        draw: impl FnOnce(&D::Pass, &Inputs<'_, D::Texture>) -> Result<(), Fault>,
    ) -> Result<()> {
        let last = self.passes.last().expect("there is a picture");
        self.run(last, clock, picture, buffers, 0, |inputs| draw(&last.program, inputs))
    }

    fn find_nans(&self, clock: Clock, picture: Size, buffers: &[Option<D::Texture>]) -> Result<Option<Nans>> {
        let (mut colors, lattice) = (zeroed(picture.area()), Lattice::pixels(picture));
        self.show(clock, picture, buffers, |pass, inputs| {
            self.device.colors(self.unclamped.as_ref().unwrap_or(pass), inputs, &lattice, &mut colors)
        })?;
        Ok(Nans::among(&colors, picture))
    }

    /// With feedback, that of the last step at or before `moment`.
    fn clock(&self, moment: Moment) -> Result<Clock> {
        let Some(rate) = self.feedback_rate else { return Ok(moment.into()) };
        // A step that falls on the moment must not be lost to rounding.
        let step = (moment.time * rate + 1e-6).floor().max(0.0);
        if step > MAX_STEPS {
            let message = format!("{} s is {step} steps of feedback, and the limit is {MAX_STEPS}", moment.time);
            return Err(Error::usage(message)
                .hint("feedback always runs from time 0: lower --start, --duration or --feedback-rate"));
        }
        Ok(Clock::step(step as i64, rate))
    }

    fn blank(&self, pass: &Pass<D>, picture: Size) -> Result<D::Texture> {
        self.device.upload(Texture::new(pass.target.shape, pass.target.format, pass.target.size(picture), 1)?)
    }

    fn new_buffers(&self, picture: Size) -> Result<Buffers<D::Texture>> {
        let buffered = &self.passes[..self.passes.len() - 1];
        let bytes = |pass: &Pass<D>| {
            let Target { shape, format, .. } = pass.target;
            let layers = (1 + u64::from(pass.alternates)) * if shape == Shape::Cube { 6 } else { 1 };
            pass.target.size(picture).checked().map_or(0, Size::area) as u64 * layers * 4 * format.words() as u64
        };
        let live = buffered.iter().filter(|pass| pass.cadence != Cadence::Never);
        if live.map(bytes).sum::<u64>() > MOST_BUFFER_BYTES {
            let most = MOST_BUFFER_BYTES >> 30;
            return Err(Error::failed(format!("at {picture}, the shader's buffers pass the limit of {most} GiB")));
        }
        let allocate = |is_wanted: fn(&Pass<D>) -> bool| {
            let wanted = buffered.iter().map(|pass| {
                (pass.cadence != Cadence::Never && is_wanted(pass)).then(|| self.blank(pass, picture)).transpose()
            });
            wanted.collect::<Result<Vec<_>>>()
        };
        Ok(Buffers { picture, clock: None, latest: allocate(|_| true)?, earlier: allocate(|pass| pass.alternates)? })
    }

    fn advance(&self, buffers: &mut Buffers<D::Texture>, goal: Clock) -> Result<()> {
        if self.feedback_rate.is_some() {
            let began = Instant::now();
            for step in buffers.clock.map_or(0, |clock| clock.frame + 1)..goal.frame {
                self.step(buffers, Clock::step(step, goal.rate), false)?;
                if began.elapsed() > PATIENCE {
                    self.reporter.status(format!("running feedback: step {step} of {}", goal.frame));
                }
            }
        }
        if buffers.clock == Some(goal) { Ok(()) } else { self.step(buffers, goal, true) }
    }

    fn step(&self, buffers: &mut Buffers<D::Texture>, clock: Clock, is_shown: bool) -> Result<()> {
        for (index, pass) in self.passes[..self.passes.len() - 1].iter().enumerate() {
            let is_due = match pass.cadence {
                Cadence::Never => false,
                Cadence::Once => buffers.clock.is_none(),
                Cadence::EachFrame => is_shown,
                Cadence::EachStep => true,
            };
            if !is_due {
                continue;
            }
            let mut target =
                buffers.earlier[index].take().or_else(|| buffers.latest[index].take()).expect("it is live");
            if pass.clears {
                target = self.blank(pass, buffers.picture)?;
            }
            for face in 0..if pass.target.shape == Shape::Cube { 6 } else { 1 } {
                self.run(pass, clock, buffers.picture, &buffers.latest, face, |inputs| {
                    self.device.render(&pass.program, inputs, &mut target, face)
                })?;
            }
            if pass.has_mipmaps {
                self.device.generate_mipmaps(&mut target)?;
            }
            buffers.earlier[index] = buffers.latest[index].replace(target);
        }
        buffers.clock = Some(clock);
        Ok(())
    }

    fn run(
        &self,
        pass: &Pass<D>,
        clock: Clock,
        picture: Size,
        buffers: &[Option<D::Texture>],
        cube_face: u32,
        draw: impl FnOnce(&Inputs<'_, D::Texture>) -> Result<(), Fault>,
    ) -> Result<()> {
        let image = |read: &Option<(Origin, Sampler)>| match *read {
            Some((Origin::Image(index), _)) => self.images[index].at(clock.time, |it| self.device.upload(it)).map(Some),
            _ => Ok(None),
        };
        let images = pass.reads.iter().map(image).collect::<Result<Vec<_>>>()?;
        let textures = pass.reads.iter().zip(&images).map(|(read, image)| match (*read)? {
            (Origin::Image(_), sampler) => Some((image.as_deref()?, sampler)),
            (Origin::Pass(index), sampler) => Some((buffers[index].as_ref()?, sampler)),
        });
        let origin = |name: &str| Some(pass.reads[pass.unit.slots.iter().position(|slot| slot.name == name)?]?.0);
        let texture_size = &|name: &str| match origin(name)? {
            Origin::Image(index) => Some(self.images[index].extent),
            Origin::Pass(index) => {
                Some(self.passes[index].target.size(picture)).map(|size| [size.width, size.height, 1])
            }
        };
        let texture_duration = &|name: &str| match origin(name)? {
            Origin::Image(index) => self.images[index].duration(),
            Origin::Pass(_) => None,
        };
        let (resolution, options) = (pass.target.size(picture), &self.options);
        let context =
            Context { options, clock, resolution, pose: &Pose::FLAT, cube_face, texture_size, texture_duration };
        let inputs = Inputs {
            uniforms: &pass.unit.uniform_words(&context),
            textures: &Vec::from_iter(textures),
            varyings: &match &pass.corners {
                Some(corners) => corners.planes(&context)?,
                None => varyings::planes(&pass.varyings, picture),
            },
        };
        draw(&inputs).map_err(|fault| pass.unit.explain(fault))
    }
}

/// With no buffer.
impl<D: Device + 'static> Source for Passes<D> {
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        self.show(moment.into(), lattice.picture, &[], |pass, inputs| self.device.pixels(pass, inputs, lattice, out))
    }

    fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        match &self.sound_tab {
            Some(tab) => tab.sound(seconds),
            None => texture::sound_of(&self.images, seconds),
        }
    }

    fn colors(&self, moment: Moment, lattice: &Lattice, out: &mut [Vec4]) -> Result<()> {
        self.show(moment.into(), lattice.picture, &[], |pass, inputs| self.device.colors(pass, inputs, lattice, out))
    }

    fn nans(&self, moment: Moment, size: Size) -> Result<Option<Nans>> {
        self.find_nans(moment.into(), size, &[])
    }

    fn why_blank(&self) -> Option<String> {
        let cause = "in this dialect alpha scales the colour, so an alpha of 0 shows nothing";
        self.unclamped.is_some().then(|| cause.to_owned())
    }
}

impl<D: Device + 'static> Run for Buffered<D> {
    fn restart(&mut self, size: Size) -> Result<()> {
        (self.picture, self.buffers) = (size, None);
        Ok(())
    }

    fn has_passed(&self, moment: Moment) -> bool {
        let reached = self.buffers.as_ref().and_then(|buffers| buffers.clock);
        let is_ahead = reached.zip(self.passes.clock(moment).ok()).is_some_and(|(at, goal)| at.frame > goal.frame);
        self.passes.feedback_rate.is_some() && is_ahead
    }

    fn advance(&mut self, moment: Moment, out: &mut [Rgba8]) -> Result<()> {
        let (passes, clock, lattice) = (&self.passes, self.passes.clock(moment)?, Lattice::pixels(self.picture));
        // Taken, so that a failure leaves nothing half drawn behind.
        let mut buffers = self.buffers.take().map_or_else(|| passes.new_buffers(self.picture), Ok)?;
        passes.advance(&mut buffers, clock)?;
        let latest = &self.buffers.insert(buffers).latest;
        passes.show(clock, self.picture, latest, |pass, inputs| passes.device.pixels(pass, inputs, &lattice, out))
    }

    fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        self.passes.sound(seconds)
    }

    fn nans(&mut self, moment: Moment) -> Result<Option<Nans>> {
        self.advance(moment, &mut zeroed(self.picture.area()))?;
        let buffers = self.buffers.as_ref().expect("it has just advanced");
        self.passes.find_nans(self.passes.clock(moment)?, self.picture, &buffers.latest)
    }

    fn why_blank(&self) -> Option<String> {
        self.passes.why_blank()
    }

    fn check_moment(&self, moment: Moment) -> Result<()> {
        self.passes.clock(moment).map(drop)
    }
}
