//! A shader's passes, compiled, and which of them read which.

use rayon::prelude::*;

use super::corners::Corners;
use crate::draw::Shape;
use crate::glsl::{self, Shader, Stage};
use crate::source::Options;
use crate::source::shader::dialect::{Wrapped, Wrapping, name_if_foreign};
use crate::source::shader::opening::{Opening, explain};
use crate::source::shader::pipeline::{PICTURE, PassSource, Target};
use crate::source::shader::request::Request;
use crate::source::shader::setup::Dimensions;
use crate::source::shader::texture::{Channel, Feed};
use crate::source::shader::unit::{Slot, Unit};
use crate::source::shader::varyings;
use crate::{Error, Result};

pub struct Node {
    pub unit: Unit,
    pub shader: Shader,
    /// Empty if it has a vertex shader.
    pub varyings: Vec<varyings::Bound>,
    pub corners: Option<Corners>,
    pub target: Target,
}

impl Node {
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.corners.iter().map(|corners| &corners.unit).chain([&self.unit])
    }

    fn has_changing_uniforms(&self, options: &Options) -> bool {
        self.units().any(|unit| unit.has_changing_uniforms(options))
    }
}

/// When a pass must run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cadence {
    /// The picture does not depend on it.
    Never,
    /// Its result never changes.
    Once,
    /// Only for the steps that are shown.
    EachFrame,
    /// Its result is carried from step to step, or feeds one that is.
    EachStep,
}

/// The passes in the order that they run.
pub fn compile(opening: Opening<'_>) -> Result<Vec<Node>> {
    // Collected whole, so that the error reported is the first pass's, not the fastest's.
    let nodes: Vec<_> = match &opening.pipeline.passes[..] {
        [only] => vec![compile_pass(opening, only)],
        passes => passes.par_iter().map(|pass| compile_pass(opening, pass)).collect(),
    };
    let mut nodes: Vec<Node> = nodes.into_iter().collect::<Result<_>>()?;
    opening.check_names(&nodes.iter().flat_map(Node::units).collect::<Vec<_>>())?;
    let outputs: Vec<_> = nodes.iter().map(|node| (node.unit.name.clone(), node.target.shape)).collect();
    for slot in nodes.iter_mut().flat_map(|node| &mut node.unit.slots).filter(|slot| slot.is_needed) {
        let Feed::Pass(name) = &slot.channel.feed else { continue };
        match outputs.iter().find(|(known, _)| known == name) {
            // An export may still name a tab that its author closed.
            None => slot.channel = Channel { feed: Feed::Black, ..slot.channel },
            Some((_, shape)) if *shape == slot.shape => {}
            Some(_) => return Err(Error::failed(format!("`{}` is the wrong kind of sampler for {name}", slot.name))),
        }
    }
    Ok(nodes)
}

/// Adds a pass that shows the picture, if the picture is itself read as a texture.
pub fn keep_picture_if_read(nodes: &mut Vec<Node>, opening: Opening<'_>) -> Result<()> {
    let picture = nodes.len() - 1;
    if (0..nodes.len()).any(|reader| sources(nodes, reader).any(|source| source == picture)) {
        nodes.push(compile_pass(opening, &PassSource::copy("show", PICTURE))?);
    }
    Ok(())
}

/// Puts first a pass for each stand-in that moves.
pub fn add_moving_stand_ins(nodes: &mut Vec<Node>, opening: Opening<'_>) -> Result<()> {
    let channels = Vec::from_iter(nodes.iter().flat_map(|node| node.unit.needed_slots()).map(|it| it.channel.clone()));
    for channel in channels {
        let (Feed::StandIn(_, stand_in), Some(name)) = (&channel.feed, channel.pass()) else { continue };
        if source_of(nodes, &channel).is_none() {
            let (code, size) = (stand_in.code(channel.sampling.flip.unwrap_or(true)), stand_in.size);
            let mut pass = PassSource { is_ours: true, ..PassSource::new(&name, code) };
            pass.target.size = Some(std::sync::Arc::new(move |_| size));
            nodes.insert(0, compile_pass(opening, &pass)?);
        }
    }
    Ok(())
}

fn compile_pass(opening: Opening<'_>, pass: &PassSource) -> Result<Node> {
    let (unit, mut shader) = compile_fragment(opening, pass)?;
    let corners = pass.vertex.as_ref().map(|code| Corners::compile(opening, pass, code, &shader)).transpose()?;
    let varyings = match corners {
        Some(_) => Vec::new(),
        None => varyings::bind(&shader, &unit.code, &opening.request.host.reporter)?,
    };
    let target = pass.target.clone();
    if target.location > 0 {
        shader.outputs.retain(|output| output.location == Some(target.location));
        shader.outputs.iter_mut().for_each(|output| output.location = None);
    }
    if target.is_opaque {
        shader.outputs.iter_mut().for_each(|output| output.ty.rows = output.ty.rows.min(3));
    }
    Ok(Node { unit, shader, varyings, corners, target })
}

pub fn compile_fragment(opening: Opening<'_>, pass: &PassSource) -> Result<(Unit, Shader)> {
    let (pipeline, Request { options, setup, host, .. }) = (opening.pipeline, opening.request);
    if pass.is_ours {
        return opening.compile(pass, pass.code.clone(), Stage::Fragment);
    }
    let dimensions =
        |name: &str| pipeline.channel(pass, name, options, setup).sampling.dimensions.unwrap_or(Dimensions::Flat);
    let wrapped = Wrapped { dimensions: &dimensions, is_cube: pass.target.shape == Shape::Cube };
    let mut errors = Vec::new();
    for wrapping in
        (pipeline.dialect.facts().wrap)(&Wrapping::default().around(&pipeline.prelude, &pass.code), &wrapped)
    {
        let code = opening.wrap(&wrapping, &pass.code);
        match glsl::compile(&code, Stage::Fragment) {
            Ok(shader) => {
                wrapping.warning.inspect(|warning| host.reporter.warn(warning));
                return Ok((opening.bind(pass, code, &shader)?, shader));
            }
            Err(error) => errors.push(error),
        }
    }
    // A wrong guess fails early, or in our own lines.
    let furthest = errors.into_iter().rev().max_by_key(|error| error.line).expect("there is a candidate");
    Err(name_if_foreign(&pass.code).unwrap_or_else(|| explain(furthest, pipeline.dialect)))
}

/// The pass that a channel reads, if it reads one.
pub fn source_of(nodes: &[Node], channel: &Channel) -> Option<usize> {
    let name = channel.pass()?;
    nodes.iter().position(|node| node.unit.name == name)
}

fn sources(nodes: &[Node], reader: usize) -> impl Iterator<Item = usize> {
    nodes[reader].unit.needed_slots().filter_map(|slot| source_of(nodes, &slot.channel))
}

/// Whether a pass draws beside its last result, rather than over it: if it reads that, or if it discards, which on
/// Shadertoy shows the result before the last.
pub fn alternates(nodes: &[Node], index: usize) -> bool {
    index + 1 < nodes.len()
        && (nodes[index].shader.discarded.is_some() || sources(nodes, index).any(|source| source == index))
}

/// `moves` tells whether a sampler's file does.
pub fn cadences(nodes: &[Node], opening: Opening<'_>, moves: impl Fn(&Slot) -> bool) -> Vec<Cadence> {
    let upstream_of = |mut marked: Vec<usize>| {
        let mut next = 0;
        while let Some(&reader) = marked.get(next) {
            let new: Vec<_> = sources(nodes, reader).filter(|source| !marked.contains(source)).collect();
            marked.extend(new);
            next += 1;
        }
        marked
    };
    let live = upstream_of(vec![nodes.len() - 1]);
    let read_late = live.iter().flat_map(|&reader| sources(nodes, reader).filter(move |&source| source >= reader));
    let carried: Vec<_> = read_late.chain(live.iter().copied().filter(|&index| alternates(nodes, index))).collect();
    let stepped = upstream_of(carried.clone());
    let changes = |index: &usize| {
        let node = &nodes[*index];
        carried.contains(index)
            || node.has_changing_uniforms(opening.request.options)
            || node.unit.needed_slots().any(&moves)
    };
    let cadence = |index| match () {
        () if !live.contains(&index) => Cadence::Never,
        () if !upstream_of(vec![index]).iter().any(changes) => Cadence::Once,
        () if stepped.contains(&index) => Cadence::EachStep,
        () => Cadence::EachFrame,
    };
    (0..nodes.len()).map(cadence).collect()
}
