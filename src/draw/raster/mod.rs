//! The rasteriser: any list of draws and clears, in two parallel steps.
//!
//! First, chunks of primitives are shaded, clipped and sorted into bands of rows. Then each band runs through its
//! triangles in order, tests their samples, drops those that something opaque hides later, and shades the rest.

mod assembly;
mod band;
mod bins;
mod blend;
mod capture;
mod clip;
mod columns;
mod coverage;
mod depth_stencil;
mod fragment;
mod geometry;
mod interpolation;
mod lanes;
mod shading;
pub(super) mod simd;
mod surface;
mod triangle;
mod vertex;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::resample::resolve_row;
use super::{Attachment, Canvas, Clear, Command, Fault, Format, Rect, RenderTarget, Shape, Texture};
use crate::frame::{Rgba8, Size};
use crate::{Error, Result};
use assembly::Chunk;
use band::Painter;
pub use capture::capture;
use fragment::Stages;
use geometry::Geometry;
pub use geometry::POINT_SIZES;
use surface::{Layout, Surface};

/// The rows in a band. Its samples then stay in the second-level cache, and few small triangles lie in two.
const BAND_ROWS: usize = 16;

/// Neither an array's `map` nor `from_fn` is sure to be inlined. A call costs more than a quad's arithmetic, and makes
/// each AVX2 instruction within it a call too.
trait Each<T, const N: usize> {
    fn each<U: Copy>(self, change: impl Fn(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, change: impl Fn(T) -> U) -> [U; N] {
        let (mut changed, mut index) = ([change(self[0]); N], 1);
        while index < N {
            changed[index] = change(self[index]);
            index += 1;
        }
        changed
    }
}

/// What is learnt by drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rendered {
    /// Whether any sample of a draw that [is counted](super::State::is_counted) passed every test.
    pub any_passed: bool,
    /// Whether anything was blended with an alpha under 1.
    pub any_translucent: bool,
}

impl Rendered {
    fn of(surface: &Surface) -> Self {
        Self { any_passed: surface.any_passed, any_translucent: surface.any_translucent }
    }

    fn and(self, other: Self) -> Self {
        Self {
            any_passed: self.any_passed | other.any_passed,
            any_translucent: self.any_translucent | other.any_translucent,
        }
    }
}

/// Runs the commands in order. A colour attachment that the fragment shader does not write is left alone.
pub fn render(target: RenderTarget, commands: &[Command]) -> Result<Rendered, Fault> {
    let Some(layout) = layout_of(&target)? else { return Ok(Rendered::default()) };
    let mut surfaces = split(target, &layout);
    assembly::for_each_batch(commands, |chunks| {
        let batch = Batch::new(commands, chunks, &layout)?;
        let bands = surfaces.par_iter_mut().enumerate();
        bands.try_for_each(|(band, surface)| Painter::paint(&batch, band, surface))
    })?;
    Ok(surfaces.iter().map(Rendered::of).fold(Rendered::default(), Rendered::and))
}

/// Runs the commands on a fresh canvas, and gives its picture, top row first.
pub fn render_picture(canvas: Canvas, commands: &[Command], out: &mut [Rgba8]) -> Result<Rendered, Fault> {
    assert_eq!(out.len(), canvas.size.area());
    if !assembly::is_one_batch(commands) {
        return render_through_textures(canvas, commands, out);
    }
    let Canvas { size, depth, stencil, .. } = canvas;
    let samples = if canvas.antialias { 4 } else { 1 };
    let layout = Layout { size, samples, colors: smallvec::smallvec![Some(Format::Rgba8)], depth, stencil };
    let leading = commands.iter().take_while(|command| matches!(command, Command::Clear(Clear { scissor: None, .. })));
    let (clears, commands) = commands.split_at(leading.count());

    // What the clears leave in every sample: colour, depth and stencil.
    let mut blank = [0, 1f32.to_bits(), 0];
    let one_sample = Layout { samples: 1, ..layout.clone() };
    for clear in clears {
        let Command::Clear(clear) = clear else { continue };
        Surface::in_words(Rect::new(0, 0, 1, 1), &one_sample, blank.each_mut().map(std::slice::from_mut)).clear(clear);
    }

    let mut rendered = Rendered::default();
    assembly::for_each_batch(commands, |chunks| {
        let batch = Batch::new(commands, chunks, &layout)?;
        let bands = out.par_rchunks_mut(BAND_ROWS * size.width as usize).enumerate();
        let painted = bands.map_init(<[Vec<u32>; 3]>::default, |planes, (band, out)| -> Result<_, Fault> {
            fill(out, blank[0].to_le_bytes());
            let Some([left, right]) = batch.columns(band) else { return Ok(Rendered::default()) };
            // Only the columns that something touches are held, widened to whole strips.
            let left = left - left % coverage::ROW as i32;
            let width = ((right - left) as usize).next_multiple_of(coverage::ROW) as i32;
            let row_words = width as usize * samples;
            for ((plane, word), is_present) in planes.iter_mut().zip(blank).zip([true, depth, stencil]) {
                plane.resize(usize::from(is_present) * row_words * BAND_ROWS, 0);
                fill(bytemuck::cast_slice_mut(plane), word.to_ne_bytes());
            }
            let rect = Rect::new(left, (band * BAND_ROWS) as i32, width, BAND_ROWS as i32);
            let mut surface = Surface::in_words(rect, &layout, planes.each_mut().map(Vec::as_mut_slice));
            Painter::paint(&batch, band, &mut surface)?;
            let rendered = Rendered::of(&surface);
            drop(surface);
            for (samples_row, out) in planes[0].chunks(row_words).zip(out.rchunks_mut(size.width as usize)) {
                let out = &mut out[left as usize..right as usize];
                resolve_row(&samples_row[..out.len() * samples], out);
            }
            Ok(rendered)
        });
        rendered = painted.try_reduce(Rendered::default, |one, other| Ok(one.and(other)))?;
        Ok(())
    })?;
    Ok(rendered)
}

fn fill(words: &mut [[u8; 4]], word: [u8; 4]) {
    // Filling bytes is faster, since the old ones are not fetched.
    if word == [word[0]; 4] {
        return words.as_flattened_mut().fill(word[0]);
    }
    simd::run(
        #[inline(always)]
        || words.fill(word),
    );
}

fn render_through_textures(canvas: Canvas, commands: &[Command], out: &mut [Rgba8]) -> Result<Rendered, Fault> {
    let texture = |format| match canvas.antialias {
        true => Texture::multisampled(format, canvas.size),
        false => Texture::new(Shape::Flat, format, canvas.size, 1),
    };
    let mut color = texture(Format::Rgba8)?;
    let mut depth = canvas.depth.then(|| texture(Format::Depth)).transpose()?;
    let mut stencil = canvas.stencil.then(|| texture(Format::Stencil)).transpose()?;
    let mut rendered = Rendered::default();
    for commands in [&[Command::Clear(Clear::all([0.0; 4]))][..], commands] {
        let [depth, stencil] = [&mut depth, &mut stencil].map(|plane| Some(plane.as_mut()?.attachment(0, 0)));
        rendered = render(RenderTarget { colors: vec![Some(color.attachment(0, 0))], depth, stencil }, commands)?;
    }
    color.read_picture(out);
    Ok(rendered)
}

/// The triangles of some commands, sorted into bands.
struct Batch<'a> {
    layout: &'a Layout,
    stages: Stages<'a>,
    geometry: Vec<Geometry>,
}

impl<'a> Batch<'a> {
    fn new(commands: &'a [Command], chunks: &[Chunk], layout: &'a Layout) -> Result<Self, Fault> {
        let geometry =
            chunks.par_iter().map(|chunk| Geometry::build(commands, chunk, layout)).collect::<Result<_, _>>()?;
        Ok(Self { layout, stages: Stages::new(commands, assembly::commands_in(chunks), layout), geometry })
    }

    /// The first column that anything in the band touches, and the one past the last.
    fn columns(&self, band: usize) -> Option<[i32; 2]> {
        self.geometry
            .iter()
            .filter_map(|geometry| geometry.bins.columns(band))
            .reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])
    }
}

fn layout_of(target: &RenderTarget) -> Result<Option<Layout>> {
    let all = target.colors.iter().chain([&target.depth, &target.stencil]).flatten();
    let mut shapes = all.map(|attachment| (attachment.size, attachment.samples));
    let Some((size, samples)): Option<(Size, usize)> = shapes.next() else { return Ok(None) };
    let format = |attachment: &Option<Attachment>| attachment.as_ref().map(|attachment| attachment.format);
    let colors: SmallVec<_> = target.colors.iter().map(format).collect();
    let is_complete = shapes.all(|shape| shape == (size, samples))
        && colors.len() <= RenderTarget::MAX_COLORS
        && format(&target.depth).is_none_or(|format| format == Format::Depth)
        && format(&target.stencil).is_none_or(|format| format == Format::Stencil);
    if !is_complete {
        return Err(Error::failed("the attachments of a framebuffer do not fit together"));
    }
    Ok(Some(Layout { size, samples, colors, depth: target.depth.is_some(), stencil: target.stencil.is_some() }))
}

/// One surface for each band.
fn split<'a>(target: RenderTarget<'a>, layout: &Layout) -> Vec<Surface<'a>> {
    let (width, whole) = (layout.size.width as usize, Rect::from(layout.size));
    let bands = |attachment: Option<Attachment<'a>>| {
        attachment.map(|it| it.words.chunks_mut(BAND_ROWS * width * it.samples * it.format.words()))
    };
    let mut colors: Vec<_> = target.colors.into_iter().map(bands).collect();
    let (mut depth, mut stencil) = (bands(target.depth), bands(target.stencil));
    let next = |bands: &mut Option<std::slice::ChunksMut<'a, u32>>| bands.as_mut()?.next();
    let surfaces = (0..whole.max[1]).step_by(BAND_ROWS).map(|bottom| Surface {
        rect: Rect::new(0, bottom, width as i32, BAND_ROWS as i32).intersection(whole),
        samples: layout.samples,
        colors: colors.iter_mut().zip(&layout.colors).map(|(bands, &format)| format.zip(next(bands))).collect(),
        depth: next(&mut depth),
        stencil: next(&mut stencil),
        any_passed: false,
        any_translucent: false,
    });
    surfaces.collect()
}
