//! Shading alone, on each CPU engine: `cargo bench --bench shading`.

use std::path::Path;
use std::time::{Duration, Instant};

use fragreel::frame::{Lattice, Moment, Size};
use fragreel::source::Backend;
use fragreel::{Host, Job};

const LEAST_TIME: Duration = Duration::from_millis(400);

/// Milliseconds to the first frame, compiling included, and for each later one.
fn time(shader: &Path, backend: Backend) -> fragreel::Result<(f64, f64)> {
    let lattice = Lattice::pixels(Size::new(640, 360));
    let mut pixels = vec![[0; 4]; lattice.samples.area()];
    let began = Instant::now();
    let source = Job { input: Some(shader.into()), backend: Some(backend), ..Job::default() }.open(&Host::default())?;
    let mut shade =
        |frame: u32| source.pixels(Moment { time: f64::from(frame) / 25.0, fps: 25.0 }, &lattice, &mut pixels);
    shade(0)?;
    let (first, began, mut frames) = (began.elapsed(), Instant::now(), 0);
    while began.elapsed() < LEAST_TIME {
        frames += 1;
        shade(frames)?;
    }
    Ok((first.as_secs_f64() * 1e3, began.elapsed().as_secs_f64() * 1e3 / f64::from(frames)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/shaders"))?;
    let mut shaders = folder.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    shaders.sort();
    println!("| 640x360, ms a frame (first frame) | `auto` | `jit-avx2` | `interpreter` |\n|---|---|---|---|");
    for shader in shaders {
        let cells =
            [Backend::Auto, Backend::JitAvx2, Backend::Interpreter].map(|backend| match time(&shader, backend) {
                Ok((first, later)) => format!("{later:.2} ({first:.0})"),
                Err(error) => error.message().to_owned(),
            });
        println!("| {} | {} |", shader.file_stem().unwrap_or_default().display(), cells.join(" | "));
    }
    Ok(())
}
