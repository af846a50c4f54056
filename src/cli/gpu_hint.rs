//! Mentions `--backend gpu`, once, when shaders are going to take long on the CPU of a machine that has a GPU.

use std::time::Duration;

use super::console::Console;
use crate::export::{Input, Job};
use crate::source::{Backend, Message};

const LONG: Duration = Duration::from_secs(30);
/// Before this, an estimate is mostly start-up; and a short export must not pay for loading drivers.
const FIRST_LOOK: Duration = Duration::from_secs(3);

/// Watches the progress that the console shows, if the GPU could run any of these jobs.
pub fn watch<'a>(mut jobs: impl Iterator<Item = &'a Job>, console: &Console) {
    if !jobs.any(could_use_gpu) {
        return;
    }
    let console = console.clone();
    std::thread::spawn(move || {
        std::thread::sleep(FIRST_LOOK);
        while !console.pace().is_some_and(|(elapsed, share)| is_long(elapsed, share)) {
            std::thread::sleep(Duration::from_secs(1));
        }
        if let Some(name) = crate::gpu::hardware_name() {
            console.show(Message::Note(&format!("this will take a while; --backend gpu would shade it on {name}")));
        }
    });
}

fn could_use_gpu(job: &Job) -> bool {
    let is_shader = job.input.as_deref().is_some_and(|input| matches!(Input::of(input), Input::Shader));
    is_shader && job.mesh.is_none() && job.vertex.is_none() && job.backend.unwrap_or_default() == Backend::Auto
}

/// With no frame done there is no estimate, only the time so far.
fn is_long(elapsed: Duration, share_done: f64) -> bool {
    elapsed >= LONG || (elapsed >= FIRST_LOOK && share_done > 0.0 && elapsed > LONG.mul_f64(share_done))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_is_long_when_it_is_heading_for_over_half_a_minute() {
        let cases = [(4, 0.1), (4, 0.2), (1, 0.001), (10, 0.0), (31, 0.0)];
        let verdicts = cases.map(|(seconds, share)| is_long(Duration::from_secs(seconds), share));
        assert_eq!(verdicts, [true, false, false, false, true]);
    }
}
