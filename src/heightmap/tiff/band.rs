//! Conversion of a TIFF's decoded bytes to samples.

use half::f16;
use nalgebra::DMatrix;
use tiff_reader::Ifd;
use tiff_reader::constants::SampleFormat;

use super::chunks::{self, Layout, Plane};
use super::container::Container;
use crate::heightmap::pixels::{Channel, Pixels};
use crate::heightmap::raster::{Raster, SampleKind};
use crate::heightmap::{ColourEncoding, ErrorKind, voids};

/// One image of a TIFF.
pub(super) struct Image<'a, 'input> {
    container: &'a Container<'input>,
    layout: Layout,
}

impl<'a, 'input> Image<'a, 'input> {
    pub fn new(container: &'a Container<'input>, ifd: &Ifd) -> Result<Self, ErrorKind> {
        Ok(Self { container, layout: Layout::from_ifd(ifd)? })
    }

    pub fn read_first_band(&self) -> Result<DMatrix<f32>, ErrorKind> {
        self.extract_band(&self.decode_plane(0)?, 0)
    }

    /// Reads the first band, with voids where the band at `alpha_index` is 0.
    pub fn read_heights(
        &self,
        format_name: &str,
        white_is_zero: bool,
        alpha_index: Option<usize>,
    ) -> Result<Raster, ErrorKind> {
        let plane = self.decode_plane(0)?;
        let mut values = self.extract_band(&plane, 0)?;
        plane.fill_voids(&mut values);
        if let Some(index) = alpha_index {
            let alpha = if self.layout.is_planar {
                self.extract_band(&self.decode_plane(index)?, 0)
            } else {
                self.extract_band(&plane, index)
            };
            voids::apply_mask(&mut values, &alpha?);
        }
        let bit_depth = self.layout.bit_depth;
        let (kind, type_name) = match self.layout.sample_format {
            SampleFormat::Uint => {
                let max = (u64::MAX >> (64 - bit_depth)) as f32;
                (SampleKind::Unsigned { max, white_is_zero }, "unsigned")
            }
            SampleFormat::Int => (SampleKind::Elevation, "signed"),
            SampleFormat::Float => (SampleKind::Float, "float"),
        };
        Ok(Raster::new(values, kind, format!("{format_name} ({bit_depth}-bit {type_name})")))
    }

    pub fn read_colours(
        &self,
        format_name: &str,
        has_alpha: bool,
        encoding: Option<ColourEncoding>,
    ) -> Result<Raster, ErrorKind> {
        let Layout { size, channel_count, .. } = self.layout;
        if !matches!(channel_count, 3 | 4) {
            return Err(ErrorKind::unsupported("RGB must be 3 or 4 interleaved channels"));
        }
        let plane = self.decode_plane(0)?;
        let pixels = Pixels { format_name, size, channel_count, has_alpha, samples: &plane.bytes };
        let mut raster = match (self.layout.sample_format, self.layout.bit_depth) {
            (SampleFormat::Uint, 8) => pixels.read(encoding),
            (SampleFormat::Uint, 16) => read_wide_pixels(pixels, u16::from_ne_bytes, encoding),
            (SampleFormat::Float, 32) => read_wide_pixels(pixels, f32::from_ne_bytes, encoding),
            _ => Err(ErrorKind::unsupported("RGB must be 8-bit, 16-bit or 32-bit float")),
        }?;
        plane.fill_voids(&mut raster.values);
        Ok(raster)
    }

    fn decode_plane(&self, plane_index: usize) -> Result<Plane, ErrorKind> {
        chunks::decode_plane(self.container, &self.layout, plane_index)
    }

    fn extract_band(&self, plane: &Plane, channel: usize) -> Result<DMatrix<f32>, ErrorKind> {
        use SampleFormat::{Float, Int, Uint};
        let band = Band { bytes: &plane.bytes, layout: &self.layout, channel };
        Ok(match (self.layout.sample_format, self.layout.bit_depth) {
            (Uint, 1 | 8) => band.convert(|[byte]| byte.into()),
            (Uint, 16) => band.convert(|bytes| u16::from_ne_bytes(bytes).into()),
            (Uint, 32) => band.convert(|bytes| u32::from_ne_bytes(bytes) as f32),
            (Uint, 64) => band.convert(|bytes| u64::from_ne_bytes(bytes) as f32),
            (Int, 8) => band.convert(|bytes| i8::from_ne_bytes(bytes).into()),
            (Int, 16) => band.convert(|bytes| i16::from_ne_bytes(bytes).into()),
            (Int, 32) => band.convert(|bytes| i32::from_ne_bytes(bytes) as f32),
            (Int, 64) => band.convert(|bytes| i64::from_ne_bytes(bytes) as f32),
            (Float, 16) => band.convert(|bytes| f16::from_ne_bytes(bytes).into()),
            (Float, 32) => band.convert(f32::from_ne_bytes),
            (Float, 64) => band.convert(|bytes| f64::from_ne_bytes(bytes) as f32),
            (format, bit_depth) => {
                return Err(ErrorKind::unsupported(format!("{bit_depth}-bit {format:?} samples")));
            }
        })
    }
}

/// One channel of a plane.
struct Band<'a> {
    bytes: &'a [u8],
    layout: &'a Layout,
    channel: usize,
}

impl Band<'_> {
    fn convert<const N: usize>(&self, to_f32: impl Fn([u8; N]) -> f32) -> DMatrix<f32> {
        let (samples, Layout { size, channel_count, .. }) = (self.bytes.as_chunks().0, self.layout);
        if *channel_count == 1 {
            return size.matrix(samples, to_f32);
        }
        let band: Vec<_> =
            samples[self.channel..].iter().step_by(*channel_count).copied().collect();
        size.matrix(&band, to_f32)
    }
}

/// Reads pixels whose channels have `N` bytes each.
fn read_wide_pixels<T: Channel, const N: usize>(
    Pixels { format_name, size, channel_count, has_alpha, samples }: Pixels<u8>,
    from_bytes: impl Fn([u8; N]) -> T,
    encoding: Option<ColourEncoding>,
) -> Result<Raster, ErrorKind> {
    let samples: Vec<T> = samples.as_chunks().0.iter().copied().map(from_bytes).collect();
    Pixels { format_name, size, channel_count, has_alpha, samples: &samples }.read(encoding)
}
