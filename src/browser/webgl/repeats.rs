//! Recognises a pass that has been made before. A page draws sixty times a second whether or not anything moves.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::queue::{Output, Queue};
use super::textures::Made;
use crate::browser::deferred::Deferred;
use crate::browser::identity::Identity;
use crate::draw::{Attribute, AttributeArray, Command, Draw, Indices};

/// A target that is drawn to more often than this in a tick, or with more, is taken to change.
const MOST_PASSES: usize = 64;
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct History {
    /// The latest over one target, newest first. They hold no texels.
    passes: VecDeque<Past>,
    /// The last that was repeated, by its results. A shadow map often stands still while the camera moves.
    pub kept: Option<(Vec<Identity>, Deferred<Vec<Made>>)>,
}

struct Past {
    commands: Arc<Vec<Command>>,
    bytes: usize,
    /// Of the textures that it samples, and the places that it draws to.
    setting: Identity,
    inputs: Vec<Identity>,
    verdict: Verdict,
}

/// What is known of a pass before it runs.
#[derive(Clone)]
pub struct Verdict {
    /// One for each output. Where it is the input's, the pass changes nothing.
    pub results: Vec<Identity>,
    pub echo: Option<Echo>,
    /// It has been made before, from the same inputs.
    pub is_repeat: bool,
}

/// A pass that draws again over what it has just drawn, as on a target that is never cleared.
#[derive(Clone)]
pub struct Echo {
    /// For each output, whether it starts as the last pass left it. The others start as they did then.
    pub carried: Vec<bool>,
    /// Set by whichever of a run of such passes is found to leave those unchanged, since every later one will too.
    pub has_settled: Arc<AtomicBool>,
}

impl History {
    pub fn judge(&mut self, queue: &Queue, outputs: &[Output], inputs: Vec<Identity>) -> Verdict {
        let setting = setting(queue, outputs);
        let is_repeat =
            |past: &Past| past.setting == setting && are_same(&past.commands, &queue.commands, same_command);
        let rival = self.passes.iter().position(|past| past.setting == setting && past.inputs == inputs);
        let verdict = match rival.and_then(|index| self.passes.remove(index)) {
            Some(past) => is_repeat(&past).then_some(Verdict { echo: None, is_repeat: true, ..past.verdict }),
            None => self.passes.front().and_then(|last| last.echo(&inputs).filter(|_| is_repeat(last))),
        };
        let verdict =
            verdict.unwrap_or_else(|| Verdict { results: unique(inputs.len()), echo: None, is_repeat: false });
        let (commands, bytes) = (queue.commands.clone(), queue.bytes);
        self.passes.push_front(Past { commands, bytes, setting, inputs, verdict: verdict.clone() });
        let mut held = 0;
        let kept = self.passes.iter().take(MOST_PASSES).take_while(|past| {
            held += past.bytes;
            held <= MOST_BYTES
        });
        self.passes.truncate(kept.count());
        verdict
    }
}

impl Past {
    /// The verdict on this same pass, made next with these inputs.
    fn echo(&self, inputs: &[Identity]) -> Option<Verdict> {
        let is_carried = |(input, (before, result))| (input == result || input == before).then_some(input == result);
        let known = self.inputs.iter().zip(&self.verdict.results);
        let carried: Vec<bool> = inputs.iter().zip(known).map(is_carried).collect::<Option<_>>()?;
        let echo = self.verdict.echo.clone().filter(|echo| echo.carried == carried);
        let echo = echo.unwrap_or_else(|| Echo { carried, has_settled: Arc::default() });
        Some(match echo.has_settled.load(Relaxed) {
            true => Verdict { results: self.verdict.results.clone(), echo: None, is_repeat: false },
            false => Verdict { results: unique(inputs.len()), echo: Some(echo), is_repeat: false },
        })
    }
}

fn unique(count: usize) -> Vec<Identity> {
    (0..count).map(|_| Identity::unique()).collect()
}

fn setting(queue: &Queue, outputs: &[Output]) -> Identity {
    let places = outputs.iter().map(|output| (output.place, output.level, output.layer, output.first));
    let start = Identity::of(("places", Vec::from_iter(places)));
    queue.textures.chunk_by(|a, b| Arc::ptr_eq(&a.1, &b.1)).fold(start, |so_far, draws| {
        let bound = draws[0].1.iter().map(|bound| {
            let (content, sampler) = bound.as_ref()?;
            Some((content.identity, sampler.filtering, sampler.level_range, sampler.lod_range.map(f32::to_bits)))
        });
        Identity::of(("textures", so_far, draws.len(), Vec::from_iter(bound)))
    })
}

fn are_same<T>(old: &[T], new: &[T], is_same: fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
}

fn same_command(old: &Command, new: &Command) -> bool {
    match (old, new) {
        (Command::Clear(old), Command::Clear(new)) => old == new,
        (Command::Draw(old), Command::Draw(new)) => same_draw(old, new),
        _ => false,
    }
}

/// A queued draw has no textures yet.
fn same_draw(old: &Draw, new: &Draw) -> bool {
    let Draw { program, state, uniforms, textures: _, attributes, topology, indices, first, count, instances } = old;
    let same_indices = |old: &Indices, new: &Indices| {
        (old.width, old.restart) == (new.width, new.restart) && same_buffer(&old.buffer, &new.buffer)
    };
    (uniforms, topology, first, count, instances)
        == (&new.uniforms, &new.topology, &new.first, &new.count, &new.instances)
        && Arc::ptr_eq(program, &new.program)
        && *state == new.state
        && are_same(attributes, &new.attributes, same_attribute)
        && are_same(indices.as_slice(), new.indices.as_slice(), same_indices)
}

fn same_attribute(old: &Attribute, new: &Attribute) -> bool {
    let layout = |&AttributeArray { buffer: _, offset, stride, components, component, reading, divisor }: &_| {
        (offset, stride, components, component, reading, divisor)
    };
    match (old, new) {
        (Attribute::Constant(old), Attribute::Constant(new)) => old == new,
        (Attribute::Array(old), Attribute::Array(new)) => {
            layout(old) == layout(new) && same_buffer(&old.buffer, &new.buffer)
        }
        _ => false,
    }
}

fn same_buffer(old: &Arc<Vec<u8>>, new: &Arc<Vec<u8>>) -> bool {
    /// Each of many draws may use a small part of a larger one, and would pay for all of it.
    const MOST_COMPARED: usize = 1 << 16;
    Arc::ptr_eq(old, new) || (old.len() <= MOST_COMPARED && old == new)
}
