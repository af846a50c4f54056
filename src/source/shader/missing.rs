//! Tells the user of inputs that nothing supplies: all in one error, or with `--stand-ins`, what took their places.

use super::opening::Opening;
use super::texture::{Feed, Lack};
use super::uniforms::Input;
use super::unit::{Slot, Unit};
use crate::Result;
use crate::error::Cause;

impl Opening<'_> {
    /// Refuses samplers with no image, and warns of what will be zero or is only a stand-in.
    pub fn check_inputs(&self, units: &[&Unit]) -> Result<()> {
        let reporter = &self.request.host.reporter;
        let mut missing: Vec<(&Unit, &Slot, &Lack)> = Vec::new();
        for unit in units {
            for (uniform, _) in unit.uniforms.iter().filter(|(_, input)| matches!(input, Input::Unset)) {
                let name = &uniform.name;
                reporter.warn(format!("nothing sets the uniform `{name}`, so it is zero: pass --set {name}=VALUE"));
            }
            for slot in unit.needed_slots() {
                match &slot.channel.feed {
                    Feed::Missing(lack) => missing.push((unit, slot, lack)),
                    Feed::StandIn(lack, stand_in) => {
                        let what = if lack.what.is_empty() { "its image" } else { &lack.what };
                        reporter.warn(format!(
                            "in `{}`, {} stands in for {what}",
                            self.key(unit, slot),
                            stand_in.describe()
                        ));
                    }
                    Feed::Noise(noise) if self.pipeline.is_export => reporter.note(format!(
                        "Shadertoy's {} texture is not at hand, so other noise stands in for it",
                        noise.name()
                    )),
                    _ => {}
                }
            }
        }
        let reads = |feed: Feed| units.iter().flat_map(|unit| &unit.slots).any(|slot| slot.channel.feed == feed);
        if self.request.options.webcam.clone().is_some_and(|path| !reads(Feed::File(path))) {
            reporter.warn("`webcam` has no effect: the shader has no webcam input, and --texture feeds any sampler");
        }
        let Some(&(unit, first, _)) = missing.first() else { return Ok(()) };
        let mut lines: Vec<(String, String)> = Vec::new();
        for line in missing.iter().map(|(unit, slot, lack)| explain(&self.key(unit, slot), lack)) {
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        let error = match &lines[..] {
            [(cause, remedy)] => unit.code.error_at_use(&first.name, cause.clone()).hint(remedy),
            all => {
                let error = unit.code.error_at_use(&first.name, format!("{} inputs are missing", all.len()));
                all.iter().fold(error, |error, (cause, remedy)| error.hint(format!("{cause}: {remedy}")))
            }
        };
        // Only a file that the shader names was its author's to hand in. The rest came from a site or a device.
        let is_left_out =
            !self.pipeline.is_export && missing.iter().any(|(.., lack)| lack.is_file && !lack.what.contains("://"));
        let error = error.because(if is_left_out { Cause::Input } else { Cause::OurGap });
        Err(error.hint("--stand-ins fills what is missing with fragreel's own pictures, which are not the author's"))
    }

    /// What `--texture` calls a sampler. Its pass is named only if the name means another thing in another pass.
    fn key(&self, unit: &Unit, slot: &Slot) -> String {
        let mut meanings = self.pipeline.passes.iter().map(|pass| pass.channels.get(&slot.name));
        let first = meanings.next().flatten();
        let is_shared = !self.pipeline.is_export && meanings.all(|meaning| meaning == first);
        if is_shared || self.pipeline.passes.len() == 1 {
            slot.name.clone()
        } else {
            format!("{}:{}", unit.name, slot.name)
        }
    }
}

/// The cause, and what to do.
fn explain(key: &str, lack: &Lack) -> (String, String) {
    let cause = match lack.what.as_str() {
        "" => format!("`{key}` is read, but has no image"),
        what => format!("`{key}` reads {what}, which is not at hand"),
    };
    let flag = match lack.stand_in {
        Some(stand_in) if stand_in.is_sound() => "pass --sound FILE".to_owned(),
        _ if lack.what.ends_with("webcam input") => format!("pass --webcam FILE, or --texture {key}=FILE"),
        _ => format!("pass --texture {key}=FILE"),
    };
    let remedy = match lack.stand_in {
        _ if lack.is_file => format!("put it beside the shader or in --assets FOLDER, or {flag}"),
        Some(stand_in) if stand_in.is_sound() => format!("{flag}, or --texture {key}=black for silence"),
        _ => flag,
    };
    (cause, remedy)
}
