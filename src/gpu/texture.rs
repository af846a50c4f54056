//! Textures and samplers on the device.

use wgpu::{Features, TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use super::adapter::{Context, failure};
use crate::Result;
use crate::draw::{self, Filter, Format, Sampler, Shape, Wrap};
use crate::frame::Size;
use crate::ir::sampling::Access;

pub struct Texture {
    texture: wgpu::Texture,
    pub(super) shape: Shape,
    pub(super) format: Format,
    /// The levels that hold something. There is room for the whole chain.
    pub(super) levels: u32,
}

/// A texture as one lookup reads it.
pub(super) struct Binding {
    pub view: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    pub access: Access,
}

impl Texture {
    pub(super) fn upload(context: &Context, source: &draw::Texture) -> Result<Self> {
        let (shape, format) = (source.shape(), source.format());
        let (stored, written) = match format {
            Format::Rgba8 => (TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING),
            Format::Srgb8 => (TextureFormat::Rgba8UnormSrgb, TextureUsages::empty()),
            Format::Float if context.device.features().contains(Features::FLOAT32_FILTERABLE) => {
                (TextureFormat::Rgba32Float, TextureUsages::STORAGE_BINDING)
            }
            _ => return Err(failure(format!("it cannot filter textures of the {format:?} format"))),
        };
        let extent = |level, layers| {
            let Size { width, height } = source.size(level);
            wgpu::Extent3d { width, height, depth_or_array_layers: layers }
        };
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(0, source.layers(0)),
            mip_level_count: source.most_levels(),
            sample_count: 1,
            dimension: if shape == Shape::Volume { TextureDimension::D3 } else { TextureDimension::D2 },
            format: stored,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | written,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        for (level, layer) in source.stored_layers() {
            let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
            let place = wgpu::TexelCopyTextureInfo { mip_level: level, origin, ..texture.as_image_copy() };
            let bytes_per_row = Some(source.size(level).width * 4 * format.words() as u32);
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
            context.queue.write_texture(
                place,
                bytemuck::cast_slice(source.layer(level, layer)),
                layout,
                extent(level, 1),
            );
        }
        Ok(Self { texture, shape, format, levels: source.levels() })
    }

    pub(super) fn most_levels(&self) -> u32 {
        self.texture.mip_level_count()
    }

    pub(super) fn layers(&self) -> u32 {
        self.texture.depth_or_array_layers()
    }

    pub(super) fn size(&self, level: u32) -> Size {
        let extent = self.texture.size().mip_level_size(level, self.texture.dimension());
        Size::new(extent.width, extent.height)
    }

    /// One layer of one level, as a flat texture.
    pub(super) fn layer(&self, level: u32, layer: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub(super) fn bind(&self, context: &Context, sampler: &Sampler) -> Binding {
        let [base, last] = sampler.levels_within(self.levels);
        let view = self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(match self.shape {
                Shape::Flat => TextureViewDimension::D2,
                Shape::FlatArray => TextureViewDimension::D2Array,
                Shape::Volume => TextureViewDimension::D3,
                Shape::Cube => TextureViewDimension::Cube,
            }),
            base_mip_level: base,
            mip_level_count: Some(last - base + 1),
            ..Default::default()
        });
        Binding::new(context, view, self.shape, self.format, sampler)
    }
}

impl Binding {
    pub fn new(context: &Context, view: wgpu::TextureView, shape: Shape, format: Format, sampler: &Sampler) -> Self {
        let filtering = sampler.filtering;
        let [address_mode_u, address_mode_v, address_mode_w] = filtering.wrap.map(|wrap| match wrap {
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let [mag_filter, min_filter] = [filtering.magnify, filtering.minify].map(|filter| match filter {
            Filter::Nearest => wgpu::FilterMode::Nearest,
            Filter::Linear => wgpu::FilterMode::Linear,
        });
        // Without mipmaps, the level may rise enough to choose the filter, but not to reach the next level.
        let highest = if filtering.mipmap.is_some() { 32.0 } else { 0.25 };
        let [lod_min_clamp, lod_max_clamp] = sampler.lod_range.map(|lod| lod.clamp(0.0, highest));
        let sampler = context.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter,
            min_filter,
            mipmap_filter: match filtering.mipmap {
                Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
                _ => wgpu::MipmapFilterMode::Nearest,
            },
            lod_min_clamp,
            lod_max_clamp,
            ..Default::default()
        });
        Self { view, sampler, access: Access { shape, format, filtering, in_blocks: false } }
    }
}
