//! Options that were given, and that have no effect on this job.

use super::Job;
use crate::encode::{Format, Target};
use crate::export::Input;
use crate::source::Reporter;
use crate::text::Mode;

impl Job {
    pub(in crate::export) fn warn_of_unused_options(&self, targets: &[Target], reporter: &Reporter) {
        if self.frames.is_some_and(|frames| frames > 1) && targets.iter().all(|target| target.format() == Format::Png) {
            reporter.warn("a .png holds the first frame alone: write to folder/ or name_%04d.png for them all");
        }
        let for_text = [self.grid.is_some(), self.ramp.is_some(), self.theme.is_some(), self.color.is_some()];
        let styles_text = for_text.contains(&true) || self.font.is_some() || self.font_size.is_some();
        if styles_text && self.mode.is_none() && self.mode() == Mode::Pixel {
            reporter.warn("the options for text have no effect on pixels: add --mode ascii");
        }
        let Some(input) = self.input.as_deref().map(Input::of) else { return };
        let for_shaders = [
            ("dialect", self.dialect.is_some()),
            ("mesh", self.mesh.is_some()),
            ("vertex", self.vertex.is_some()),
            ("pass", !self.pass.is_empty()),
            ("texture", !self.texture.is_empty()),
        ];
        let for_pages = [
            ("canvas", self.canvas.is_some()),
            #[cfg(feature = "page")]
            ("click", !self.click.is_empty()),
            #[cfg(feature = "page")]
            ("field", !self.field.is_empty()),
            #[cfg(feature = "page")]
            ("key", !self.key.is_empty()),
        ];
        let kinds = [
            ("shader files", &for_shaders[..], matches!(input, Input::Shader)),
            ("web pages", &for_pages[..], matches!(input, Input::Page)),
        ];
        for (kind, options, _) in kinds.into_iter().filter(|(.., is_this_kind)| !is_this_kind) {
            for (name, _) in options.iter().filter(|(_, is_given)| *is_given) {
                reporter.warn(format!("`{name}` has no effect: it is for {kind}"));
            }
        }
    }
}
