//! How flags, a preset and what it extends combine into one job.

use std::path::{Path, PathBuf};

use super::{Job, TestSettings};
use crate::encode::{Format, Target};
use crate::export::{Input, Named};
use crate::source::shader::Mesh;

/// Fills each field that `$upper` leaves out from `$base`. Leaving a field unlisted does not compile.
macro_rules! layer {
    (
        $upper:ident over $base:ident;
        $($value:ident)*;
        $($(#[$cfg:meta])* $list:ident)*;
        $($rest:ident: $merged:expr),*
    ) => {
        Self {
            $($value: $upper.$value.or($base.$value),)*
            $($(#[$cfg])* $list: if $upper.$list.is_empty() { $base.$list } else { $upper.$list },)*
            $($rest: $merged,)*
        }
    };
}

impl TestSettings {
    pub fn over(self, base: Self) -> Self {
        layer!(self over base; size tolerance share ignore_antialiasing; at;)
    }
}

impl Job {
    /// This job, with `base` for whatever it leaves out.
    pub fn over(self, mut base: Self) -> Self {
        if self.duration.is_some() || self.frames.is_some() {
            (base.duration, base.frames) = (None, None);
        }
        if self.crossfade.is_some() || self.bounce == Some(true) {
            (base.crossfade, base.bounce) = (None, None);
        }
        let is_gif = |path| Target::new(path, self.format).is_ok_and(|target| target.format() == Format::Gif);
        let makes_gif = match self.output[..] {
            [] => self.format.is_none_or(|format| format == Format::Gif),
            _ => self.output.iter().any(is_gif),
        };
        base.max_size.take_if(|_| !makes_gif);
        if !self.output.is_empty() {
            base.format = None;
        } else if let Some(format) = self.format {
            base.output.truncate(1);
            for path in base.output.iter_mut().filter(|path| path.as_os_str() != "-") {
                *path = path.with_extension("").components().collect();
                path.as_mut_os_string().push(format.ending());
            }
        }
        base.sweep.retain(|axis| self.set.iter().all(|set| set.name != axis.name));
        let only_shape =
            self.mesh.as_ref().is_some_and(|mesh| *mesh == Mesh { shape: mesh.shape.clone(), ..Mesh::default() });
        layer!(self over base;
            input extends output_dir format quality max_size crossfade bounce repeat title start duration frames fps
            size background samples motion_blur mode grid ramp theme color font font_size dialect vertex mouse date
            assets feedback_rate root canvas seed script_timeout script_memory console backend threads shard;
            output #[cfg(feature = "page")] map #[cfg(feature = "page")] click #[cfg(feature = "page")] field
            #[cfg(feature = "page")] key;
            set: merge(self.set, base.set),
            texture: merge(self.texture, base.texture),
            sampler: merge(self.sampler, base.sampler),
            pass: merge(self.pass, base.pass),
            mesh: match (self.mesh, base.mesh) {
                // A shape alone, as a flag gives it, keeps the camera.
                (Some(Mesh { shape, .. }), Some(base)) if only_shape => Some(Mesh { shape, ..base }),
                (upper, base) => upper.or(base),
            },
            sweep: merge(self.sweep, base.sweep),
            test: self.test.over(base.test)
        )
    }

    /// Makes relative paths relative to `folder`.
    pub(in crate::export) fn rebase(&mut self, folder: &Path) {
        self.paths_mut().for_each(|path| *path = folder.join(&*path));
        self.mesh.iter_mut().for_each(|mesh| mesh.rebase(folder));
        #[cfg(feature = "page")]
        self.map.iter_mut().for_each(|mapping| mapping.rebase(folder));
    }

    pub(in crate::export) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let input = self.input.as_mut().filter(|input| !matches!(Input::of(input), Input::Builtin(_)));
        let single = [
            &mut self.extends,
            &mut self.output_dir,
            &mut self.font,
            &mut self.assets,
            &mut self.root,
            &mut self.vertex,
        ];
        let outputs = self.output.iter_mut().filter(|path| path.as_os_str() != "-");
        let textures = self.texture.iter_mut().chain(&mut self.pass).map(|texture| &mut texture.value);
        single.into_iter().flatten().chain(input).chain(outputs).chain(textures)
    }
}

fn merge<T>(upper: Vec<Named<T>>, mut base: Vec<Named<T>>) -> Vec<Named<T>> {
    base.retain(|kept| upper.iter().all(|entry| entry.name != kept.name));
    base.extend(upper);
    base
}
