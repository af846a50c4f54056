//! Runs a kernel over a picture in bands of rows, each short enough for a desktop's watchdog, and reads them back.
//!
//! A call waits for its own band, and not for later ones. Frames are asked for from several threads, and that is what overlaps one
//! frame's shading with another's read-back.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::adapter::{Context, failure};
use super::kernel::{GROUP, Kernel};
use super::texture::Binding;
use super::wgsl::Sink;
use crate::Result;
use crate::draw::Fault;
use crate::frame::Size;
use crate::glsl::Stage;

/// A laptop's GPU gets through this many samples of the heaviest shaders well within the watchdog's two seconds.
pub const FIRST_BAND_SAMPLES: usize = 1 << 15;
/// A 1080p frame fits, and so do four floats a sample in the smallest storage buffer that wgpu promises.
const MOST_BAND_SAMPLES: usize = 1 << 22;
/// Far below the watchdog's limit, since another part of the picture may be much slower.
const BAND_TIME: Duration = Duration::from_millis(100);
/// The first rows may be empty sky, so bands grow by at most this factor.
const BAND_GROWTH: f64 = 4.0;
/// The words before the arrays in the prelude's `Uniforms` and `Results`.
const HEADER_WORDS: usize = 4;

/// What one band at a time needs on the device.
pub struct Buffers {
    pub uniforms: wgpu::Buffer,
    pub results: wgpu::Buffer,
    readable: wgpu::Buffer,
}

pub enum Output<'a> {
    /// Top row first.
    Memory(&'a mut [u8]),
    Texture(&'a wgpu::TextureView),
}

pub struct Job<'a> {
    pub context: &'a Context,
    pub kernel: &'a Kernel,
    pub uniforms: &'a [u32],
    pub textures: &'a [Option<Binding>],
    pub size: Size,
}

impl Buffers {
    fn take(context: &Context, uniform_bytes: u64, result_bytes: u64) -> Self {
        let spare = context.spare_buffers.lock().expect("no panic while holding it").pop();
        let sizes = spare.as_ref().map_or([0; 2], |spare| [spare.uniforms.size(), spare.results.size()]);
        let wanted = [uniform_bytes.max(sizes[0]), result_bytes.max(sizes[1])];
        let create = |size, usage| {
            context.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        spare.filter(|_| sizes == wanted).unwrap_or_else(|| Self {
            uniforms: create(wanted[0], BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            results: create(wanted[1], BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST),
            readable: create(wanted[1], BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        })
    }
}

impl Job<'_> {
    pub fn run(&self, mut output: Output) -> Result<(), Fault> {
        let (Size { width, height }, mut first_row) = (self.size, 0);
        while first_row < height {
            let allowed = self.kernel.band_samples.load(Relaxed);
            let rows = (allowed as u32 / width / GROUP * GROUP).max(GROUP).min(height - first_row);
            let (band, began) = (Size::new(width, rows), Instant::now());
            if let Some(number) = self.context.checked(|| self.run_band(first_row, band, &mut output))? {
                return Err(Fault::Runaway {
                    line: self.kernel.needs.loops[number].clone(),
                    stage: Stage::Fragment,
                    program: 0,
                });
            }
            let room = BAND_TIME.div_duration_f64(began.elapsed());
            let fitting = ((band.area() as f64 * room.min(BAND_GROWTH)) as usize).min(MOST_BAND_SAMPLES);
            self.kernel.band_samples.store(if room < 1.0 { fitting } else { fitting.max(allowed) }, Relaxed);
            first_row += rows;
        }
        Ok(())
    }

    /// Gives the number of a loop that ran away, if one did.
    fn run_band(&self, first_row: u32, band: Size, output: &mut Output) -> Result<Option<usize>> {
        let Context { device, queue, spare_buffers, .. } = self.context;
        let mut uniforms = [&[band.width, first_row, band.height, 0], self.uniforms].concat();
        uniforms.resize(HEADER_WORDS + (self.kernel.needs.uniform_words as usize + 1).next_multiple_of(4), 0);
        let sample_bytes = if let Sink::Words(words) = self.kernel.sink { 4 * words as usize } else { 0 };
        // Room for the bands that this one may grow into, so that the buffers are made once.
        let most_samples = self.size.area().min(MOST_BAND_SAMPLES).max(band.area());
        let bytes = |samples: usize| (4 * (2 * HEADER_WORDS) + samples * sample_bytes) as u64;
        let buffers = Buffers::take(self.context, 4 * uniforms.len() as u64, bytes(most_samples));
        let target = if let Output::Texture(view) = output { Some(*view) } else { None };
        let group = self.kernel.bind_group(device, &buffers, self.textures, target);

        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&buffers.results, 0, Some(4 * HEADER_WORDS as u64));
        self.kernel.encode(device, &mut encoder, &group, band);
        encoder.copy_buffer_to_buffer(&buffers.results, 0, &buffers.readable, 0, bytes(band.area()));
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffers.readable, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        queue.write_buffer(&buffers.uniforms, 0, bytemuck::cast_slice(&uniforms));
        queue.submit([encoder.finish()]).ok_or_else(|| failure("it refused the work"))?;
        self.context.wait()?;
        // Another thread's poll may be the one that reports the mapping.
        mapped.recv().map_err(failure)?.map_err(failure)?;

        let view = buffers.readable.get_mapped_range(..).map_err(failure)?;
        let (header, samples) = view.split_at(4 * HEADER_WORDS);
        if let Output::Memory(picture) = output {
            let end = (self.size.height - first_row) as usize * band.width as usize * sample_bytes;
            let len = band.area() * sample_bytes;
            picture[end - len..end].copy_from_slice(&samples[..len]);
        }
        let runaway = bytemuck::pod_read_unaligned::<u32>(&header[..4]) as usize;
        drop(view);
        buffers.readable.unmap();
        spare_buffers.lock().expect("no panic while holding it").push(buffers);
        Ok(runaway.checked_sub(1))
    }
}
