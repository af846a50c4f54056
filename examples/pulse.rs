//! A scene of your own as a GIF, in pixels and in ASCII: `cargo run --release --example pulse`.

use std::f64::consts::TAU;

use fragreel::glam::{Vec2, Vec4};
use fragreel::{Host, Job, Mode, Scene};

fn main() -> fragreel::Result<()> {
    let pulse = |time: f32| {
        let radius = 0.6 + 0.2 * time.sin();
        move |p: Vec2| if p.length() < radius { Vec4::new(0.9, 0.3, 0.1, 1.0) } else { Vec4::ZERO }
    };
    let scene = Scene::new(pulse).period(TAU);
    for (path, mode) in [("output/pulse.gif", Mode::Pixel), ("output/pulse-ascii.gif", Mode::Ascii)] {
        let job = Job { output: vec![path.into()], mode: Some(mode), ..Job::default() };
        job.export_source(&scene, &Host::default())?;
        println!("{path}");
    }
    Ok(())
}
