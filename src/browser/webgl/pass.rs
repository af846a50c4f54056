//! Draws and clears for one target, queued until something needs their result.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;

use super::queue::{Blame, Output, Queue};
use super::repeats::Verdict;
use super::state::{Colors, Fit};
use super::textures::{Bindings, Content, Internal, Made, SharedStore};
use super::wager::{Wager, covers};
use crate::Result;
use crate::browser::deferred::{Backlog, Deferred};
use crate::draw::{Clear, Command, Draw, RenderTarget, Rendered, Texture};
use crate::frame::Size;

/// The places of a framebuffer: the colours, then these two.
pub const DEPTH_PLACE: usize = RenderTarget::MAX_COLORS;
pub const STENCIL_PLACE: usize = DEPTH_PLACE + 1;
pub const PLACES: usize = STENCIL_PLACE + 1;

/// One layer of one level of a store.
#[derive(Clone)]
pub struct Plane {
    pub store: SharedStore,
    /// As the page knows it. The store may hold only its depth or its stencil.
    pub format: &'static Internal,
    pub level: u32,
    pub layer: u32,
}

impl Plane {
    pub fn size(&self) -> Size {
        self.store.borrow().shaping.size_at(self.level)
    }

    pub fn is_multisampled(&self) -> bool {
        self.store.borrow().shaping.is_multisampled
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.store, &other.store) && (self.level, self.layer) == (other.level, other.layer)
    }
}

pub type Planes = [Option<Plane>; PLACES];

pub struct Pass {
    pub planes: Planes,
    pub fit: Fit,
    /// Only a canvas has one.
    pub wager: Option<Arc<Wager>>,
    /// A bit for each place that the queue touches.
    touched: u32,
    /// And for each whose every bit it sets before anything is drawn.
    wiped: u32,
    queue: Queue,
}

impl Pass {
    pub fn new(planes: Planes, scale: Vec2, ignores_alpha: bool) -> Self {
        let (mut channels, mut colors) = ([false; 4], Colors::default());
        for (place, plane) in planes[..DEPTH_PLACE].iter().enumerate() {
            let Some(format) = plane.as_ref().map(|plane| plane.store.borrow().shaping.format) else { continue };
            channels = std::array::from_fn(|channel| channels[channel] || format.has_channels()[channel]);
            colors.add(place, format.scalar());
        }
        let fit = Fit {
            scale,
            channels,
            ignores_alpha,
            colors,
            has_depth: planes[DEPTH_PLACE].is_some(),
            has_stencil: planes[STENCIL_PLACE].is_some(),
        };
        Self { planes, fit, wager: None, touched: 0, wiped: 0, queue: Queue::default() }
    }

    pub fn touches(&self, place: usize) -> bool {
        self.touched >> place & 1 == 1
    }

    pub fn is_blank(&self) -> bool {
        self.planes.iter().flatten().all(|plane| plane.store.borrow().is_blank)
    }

    pub fn reset(&mut self) -> Result<()> {
        (self.touched, self.wiped, self.queue) = Default::default();
        self.planes.iter().flatten().try_for_each(|plane| plane.store.borrow_mut().reset())
    }

    /// `bytes` are those of buffers that are kept for this draw's sake.
    pub fn draw(&mut self, draw: Draw, textures: Option<Bindings>, bytes: usize, blame: &Blame) -> Result<()> {
        self.add(draw, textures, bytes);
        self.bound_memory(blame)
    }

    fn add(&mut self, draw: Draw, textures: Option<Bindings>, bytes: usize) {
        let queue = &mut self.queue;
        self.touched |= ((1 << DEPTH_PLACE) - 1) | u32::from(draw.state.depth.is_some()) << DEPTH_PLACE;
        self.touched |= u32::from(draw.state.stencil.is_some()) << STENCIL_PLACE;
        if let Some(textures) = textures {
            queue.backlog =
                textures.iter().flatten().fold(queue.backlog, |most, (content, _)| most.max(content.work.backlog()));
            queue.textures.push((queue.commands.len(), textures));
        }
        let held = bytes + size_of_val(&*draw.uniforms) + size_of_val(&*draw.attributes);
        self.push(Command::Draw(draw), held);
    }

    /// What is cleared whole forgets its past, and so does the queue if that is all it touched.
    pub fn clear(&mut self, mut clear: Clear, blame: &Blame) -> Result<()> {
        let Some(size) = self.planes.iter().flatten().next().map(Plane::size) else { return Ok(()) };
        clear.scissor.take_if(|scissor| scissor.intersection(size.into()) == size.into());
        let present =
            (0..PLACES).filter(|&place| self.planes[place].is_some()).fold(0, |bits, place| bits | 1 << place);
        let places = |color: bool, stencil: bool| {
            let colors = if color && clear.color.is_some() { u32::from(clear.attachments) } else { 0 };
            (colors
                | u32::from(clear.depth.is_some()) << DEPTH_PLACE
                | u32::from(stencil && clear.stencil.is_some()) << STENCIL_PLACE)
                & present
        };
        let whole = if clear.scissor.is_none() {
            places(clear.color_mask == self.fit.channels, clear.stencil_mask == u8::MAX)
        } else {
            0
        };
        if self.touched & present & !whole == 0 {
            (self.touched, self.wiped, self.queue) = Default::default();
        }
        let has_draws = whole != 0 && self.queue.has_draws();
        for plane in (0..PLACES)
            .filter(|place| whole >> place & 1 == 1 && !has_draws)
            .filter_map(|place| self.planes[place].as_ref())
        {
            plane.store.borrow_mut().supersede_layer()?;
        }
        self.wiped |= if has_draws { 0 } else { whole & places(clear.color_mask == [true; 4], true) };
        self.touched |= places(true, true);
        self.push(Command::Clear(clear), 0);
        self.bound_memory(blame)
    }

    fn push(&mut self, command: Command, bytes: usize) {
        Arc::make_mut(&mut self.queue.commands).push(command);
        self.queue.bytes += size_of::<Command>() + bytes;
    }

    fn bound_memory(&mut self, blame: &Blame) -> Result<()> {
        if self.queue.bytes > Backlog::MOST_BYTES {
            self.seal(blame)?;
        }
        Ok(())
    }

    /// Runs a draw, and all that is queued before it.
    pub fn draw_now(&mut self, draw: Draw, textures: Option<Bindings>, blame: &Blame) -> Result<Rendered> {
        self.add(draw, textures, 0);
        let places = self.touched;
        // It has to run, even if it is known to change nothing.
        self.planes.iter().flatten().for_each(|plane| plane.store.borrow_mut().history = Default::default());
        let queue = self.seal(blame)?;
        let mut planes = self.planes.iter().enumerate().filter(|(place, _)| places >> place & 1 == 1);
        if let Some(plane) = planes.find_map(|(_, plane)| plane.as_ref()) {
            plane.store.borrow().content().into_texture()?;
        }
        Ok(queue.rendered.get().copied().unwrap_or_default())
    }

    /// Makes the queue part of the planes' contents, still without running it, and returns it.
    pub fn seal(&mut self, blame: &Blame) -> Result<Arc<Queue>> {
        let planes = self.planes.iter().enumerate().filter(|&(place, _)| self.touches(place));
        let planes: Vec<(usize, &Plane)> = planes.filter_map(|(place, plane)| Some((place, plane.as_ref()?))).collect();
        let input = |&(place, plane): &(usize, &Plane)| match self.wiped >> place & 1 {
            1 => plane.store.borrow().content_to_wipe(),
            _ => Ok(plane.store.borrow().content()),
        };
        let inputs = planes.iter().map(input).collect::<Result<Vec<Content>>>()?;
        (self.touched, self.wiped) = (0, 0);
        let queue = Arc::new(std::mem::take(&mut self.queue));
        let Some((_, target)) = planes.first() else { return Ok(queue) };
        let outputs = planes.iter().enumerate().map(|(index, &(place, plane))| {
            let first = planes.iter().position(|(_, other)| Rc::ptr_eq(&other.store, &plane.store)).unwrap_or(index);
            let format = plane.store.borrow().shaping.format;
            let is_exceeded = format.has_channels() != self.fit.channels || format.is_narrower_than_stored();
            Output { place, level: plane.level, layer: plane.layer, first, conforms_to: is_exceeded.then_some(format) }
        });
        let outputs: Vec<_> = outputs.collect();
        let firsts: Vec<_> = outputs.iter().map(|output| output.first).collect();
        let backlog = inputs.iter().fold(queue.backlog, |most, input| most.max(input.work.backlog())).then(queue.bytes);
        let identities: Vec<_> = inputs.iter().map(|input| input.identity).collect();
        let Verdict { results, echo, is_repeat } =
            target.store.borrow_mut().history.judge(&queue, &outputs, identities.clone());
        if results == identities {
            return Ok(queue);
        }
        let kept = target.store.borrow().history.kept.clone().filter(|(known, _)| *known == results);
        let work = match kept {
            Some((_, work)) => work,
            None => {
                // An echo must be compared with what lay under it.
                let blanks = if echo.is_none() { self.lay_wager(&queue, &planes)? } else { None };
                let homes: Vec<_> = planes.iter().map(|(_, plane)| plane.store.borrow().spare.clone()).collect();
                let (queue, blame) = (queue.clone(), blame.clone());
                Deferred::new(backlog, move || {
                    let textures = match win(&queue, blanks, &outputs, &blame)? {
                        Some(textures) => textures,
                        None => queue.render(inputs, &outputs, echo, &blame)?,
                    };
                    Ok(textures.into_iter().zip(homes).map(Made::from).collect())
                })?
            }
        };
        if is_repeat && queue.has_draws() {
            target.store.borrow_mut().history.kept = Some((results.clone(), work.clone()));
        }
        for ((_, plane), index) in planes.into_iter().zip(firsts) {
            if results[index] != identities[index] {
                plane.store.borrow_mut().set(Content { work: work.clone(), index, identity: results[index] });
            }
        }
        Ok(queue)
    }

    /// Gives blank inputs to try the queue on, if the colours are all that it takes over from earlier passes.
    fn lay_wager(&self, queue: &Queue, planes: &[(usize, &Plane)]) -> Result<Option<Vec<Content>>> {
        let keeps_only_color = planes.iter().all(|(place, plane)| plane.store.borrow().is_blank == (*place != 0));
        let is_open = |_: &_| keeps_only_color && queue.has_draws() && Wager::suits(&queue.commands);
        let Some(wager) = self.wager.as_ref().filter(is_open) else { return Ok(None) };
        _ = queue.wager.set(wager.clone());
        planes.iter().map(|(_, plane)| plane.store.borrow().blank()).collect::<Result<_>>().map(Some)
    }
}

/// The queue's result on blank inputs, if that is known to be its result on any.
fn win(
    queue: &Queue,
    blanks: Option<Vec<Content>>,
    outputs: &[Output],
    blame: &Blame,
) -> Result<Option<Vec<Arc<Texture>>>> {
    let Some((wager, blanks)) = queue.wager.get().zip(blanks) else { return Ok(None) };
    let mut textures = Vec::new();
    let is_won = wager.is_won(|| {
        textures = queue.render(blanks, outputs, None, blame)?;
        Ok(queue
            .rendered
            .get()
            .is_some_and(|&rendered| covers(rendered, bytemuck::cast_slice(textures[0].layer(0, 0)))))
    })?;
    Ok(is_won.then_some(textures))
}
