//! Draws and clears that have been put off, and how they are run at last.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::pass::{DEPTH_PLACE, STENCIL_PLACE};
use super::repeats::Echo;
use super::textures::{Bindings, Content, Internal, computed};
use super::wager::Wager;
use crate::browser::Visit;
use crate::browser::deferred::Backlog;
use crate::browser::texts::Texts;
use crate::draw::{self, Command, RenderTarget, Rendered, Texture};
use crate::{Error, Result};

/// What it takes to explain a draw that fails.
#[derive(Clone)]
pub struct Blame {
    pub visit: Arc<Visit>,
    pub texts: Texts,
}

impl Blame {
    pub fn explain(&self, fault: draw::Fault) -> Error {
        self.visit.compiler.explain(fault, &self.texts)
    }
}

/// Commands whose textures may not have been computed yet.
#[derive(Default)]
pub struct Queue {
    pub commands: Arc<Vec<Command>>,
    /// The index of each draw that has samplers, and what they read.
    pub textures: Vec<(usize, Bindings)>,
    /// Of those textures.
    pub backlog: Backlog,
    pub bytes: usize,
    /// Set if it may be tried without the colours that it is drawn over.
    pub wager: OnceLock<Arc<Wager>>,
    pub rendered: OnceLock<Rendered>,
}

/// Where one place of a target lies in its texture.
pub struct Output {
    pub place: usize,
    pub level: u32,
    pub layer: u32,
    /// The first output in the same texture. Later ones draw into copies, and are merged into it.
    pub first: usize,
    /// Its format, if draws may write more than that can hold.
    pub conforms_to: Option<&'static Internal>,
}

impl Queue {
    pub fn has_draws(&self) -> bool {
        self.commands.iter().any(|command| matches!(command, Command::Draw(_)))
    }

    /// Computes the textures, and hands `render` the commands with them in place.
    pub fn run<T>(&self, blame: &Blame, render: impl FnOnce(&[Command]) -> Result<T, draw::Fault>) -> Result<T> {
        let mut commands = std::borrow::Cow::Borrowed(&self.commands[..]);
        for draws in self.textures.chunk_by(|a, b| Arc::ptr_eq(&a.1, &b.1)) {
            let textures = computed(&draws[0].1)?;
            for &(index, _) in draws {
                if let Command::Draw(draw) = &mut commands.to_mut()[index] {
                    draw.textures = textures.clone();
                }
            }
        }
        render(&commands).map_err(|fault| blame.explain(fault))
    }

    /// Draws over `inputs`, of which there is one for each of `outputs`.
    pub fn render(
        &self,
        inputs: Vec<Content>,
        outputs: &[Output],
        echo: Option<Echo>,
        blame: &Blame,
    ) -> Result<Vec<Arc<Texture>>> {
        let mut textures = inputs.into_iter().map(Content::into_texture).collect::<Result<Vec<_>>>()?;
        let carried = echo.iter().flat_map(|echo| &echo.carried).zip(&textures);
        let before: Vec<_> = carried.map(|(is_carried, texture)| is_carried.then(|| texture.clone())).collect();
        let mut target = RenderTarget::default();
        for (texture, output) in textures.iter_mut().zip(outputs) {
            let attachment = Some(Arc::make_mut(texture).attachment(output.level, output.layer));
            match output.place {
                DEPTH_PLACE => target.depth = attachment,
                STENCIL_PLACE => target.stencil = attachment,
                place => target.colors.extend((target.colors.len()..place).map(|_| None).chain([attachment])),
            }
        }
        _ = self.rendered.set(self.run(blame, |commands| draw::render(target, commands))?);
        for (index, &Output { level, layer, first, conforms_to, .. }) in outputs.iter().enumerate() {
            if let Some(format) = conforms_to {
                format.conform(Arc::make_mut(&mut textures[index]).layer_mut(level, layer));
            }
            if let Ok([whole, copy]) = textures.get_disjoint_mut([first, index]) {
                Arc::make_mut(whole).layer_mut(level, layer).copy_from_slice(copy.layer(level, layer));
            }
        }
        let is_unchanged = |((before, after), output): ((&Option<Arc<Texture>>, _), &Output)| {
            let layer = |texture| Texture::layer(texture, output.level, output.layer);
            before.as_deref().is_none_or(|before| layer(before) == layer(after))
        };
        if let Some(echo) =
            echo.filter(|_| before.iter().zip(textures.iter().map(|it| &**it)).zip(outputs).all(is_unchanged))
        {
            echo.has_settled.store(true, Relaxed);
        }
        Ok(textures)
    }
}
