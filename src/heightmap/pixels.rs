//! Heights from decoded pixels, whether grey or colour-encoded.

use nalgebra::DMatrix;

use super::grid::Size;
use super::raster::{Raster, SampleKind};
use super::{ColourEncoding, ErrorKind, HeightUnit};

/// How far apart the channels of a grey pixel may be, as a fraction of white. Dithering and
/// colour conversion leave a count or two out of 255.
const GREY_TOLERANCE: f32 = 3.5 / 255.0;

/// The type of one channel of a pixel.
pub(super) trait Channel: Copy + PartialEq + Into<f32> {
    const WHITE: f32;
    const KIND: SampleKind = SampleKind::Normalized { max: Self::WHITE };
}

impl Channel for u8 {
    const WHITE: f32 = u8::MAX as f32;
}

impl Channel for u16 {
    const WHITE: f32 = u16::MAX as f32;
}

impl Channel for f32 {
    const WHITE: f32 = 1.0;
    const KIND: SampleKind = SampleKind::Float;
}

/// An image with interleaved channels, from the top row down.
pub(super) struct Pixels<'a, T> {
    pub format_name: &'a str,
    pub size: Size,
    /// 1 to 4: grey or RGB, each with or without an extra channel.
    pub channel_count: usize,
    /// True if the last channel is alpha.
    pub has_alpha: bool,
    pub samples: &'a [T],
}

impl<T: Channel> Pixels<'_, T> {
    pub fn read(&self, encoding: Option<ColourEncoding>) -> Result<Raster, ErrorKind> {
        match encoding {
            Some(encoding) => self.read_encoded(encoding),
            None => self.read_grey(),
        }
    }

    fn read_grey(&self) -> Result<Raster, ErrorKind> {
        let is_masked = self.has_alpha && self.is_alpha_a_mask()?;
        let (values, layout) = match self.channel_count {
            1 => (self.convert::<1>(false, |[grey]| grey.into() / T::WHITE), "grey"),
            2 => {
                (self.convert::<2>(is_masked, |[grey, _]| grey.into() / T::WHITE), "grey and alpha")
            }
            3 => (self.average_colours::<3>(false)?, "RGB as grey"),
            _ => (self.average_colours::<4>(is_masked)?, "RGBA as grey"),
        };
        let description = format!("{} ({}-bit {layout})", self.format_name, 8 * size_of::<T>());
        Ok(Raster::new(values, T::KIND, description))
    }

    /// False if alpha is constant: some programs fill an unused alpha channel with 0.
    fn is_alpha_a_mask(&self) -> Result<bool, ErrorKind> {
        let alpha_index = self.channel_count - 1;
        if self.is_constant(alpha_index) {
            return Ok(false);
        }
        let is_partial = |alpha: T| alpha.into() != 0.0 && alpha.into() != T::WHITE;
        if self.is_constant(0) && self.iterate_channel(alpha_index).any(is_partial) {
            return Err(ErrorKind::unsupported(
                "only the alpha channel varies; save the heights as shades of grey",
            ));
        }
        Ok(true)
    }

    fn is_constant(&self, channel: usize) -> bool {
        self.iterate_channel(channel).all(|sample| sample == self.samples[channel])
    }

    fn iterate_channel(&self, channel: usize) -> impl Iterator<Item = T> {
        self.samples[channel..].iter().step_by(self.channel_count).copied()
    }

    fn average_colours<const N: usize>(&self, is_masked: bool) -> Result<DMatrix<f32>, ErrorKind> {
        let is_coloured = |pixel: &[T; N]| !(is_grey(pixel) || is_masked && is_transparent(pixel));
        if let Some(index) = self.samples.as_chunks().0.iter().position(is_coloured) {
            let columns = self.size.columns();
            return Err(ErrorKind::Colour { column: index % columns, row: index / columns });
        }
        Ok(self.convert::<N>(is_masked, |pixel| {
            // Summing differences keeps a pixel that is exactly grey exact.
            let [red, green, blue] = get_rgb(&pixel);
            (green + (red - green + (blue - green)) / 3.0) / T::WHITE
        }))
    }

    fn read_encoded(&self, encoding: ColourEncoding) -> Result<Raster, ErrorKind> {
        let decode_pixel = |pixel: &[T]| decode_colour(encoding, get_rgb(pixel));
        let values = match (size_of::<T>(), self.channel_count) {
            (1, 3) => self.convert::<3>(false, |pixel| decode_pixel(&pixel)),
            (1, 4) => self.convert::<4>(self.has_alpha, |pixel| decode_pixel(&pixel)),
            _ => return Err(create_encoding_error(encoding)),
        };
        let unit = match encoding {
            ColourEncoding::TerrainRgb | ColourEncoding::Terrarium => HeightUnit::Metres,
            ColourEncoding::Packed24 => HeightUnit::Fraction,
        };
        let description = format!("{} ({encoding})", self.format_name);
        Ok(Raster::new(values, SampleKind::Decoded(unit), description))
    }

    /// If `is_masked`, a fully transparent pixel is a void.
    fn convert<const N: usize>(
        &self,
        is_masked: bool,
        to_height: impl Fn([T; N]) -> f32,
    ) -> DMatrix<f32> {
        let pixels = self.samples.as_chunks().0;
        if is_masked {
            self.size.matrix(pixels, |pixel| {
                if is_transparent(&pixel) { f32::NAN } else { to_height(pixel) }
            })
        } else {
            self.size.matrix(pixels, to_height)
        }
    }
}

pub(super) fn create_encoding_error(encoding: ColourEncoding) -> ErrorKind {
    ErrorKind::unsupported(format!(
        "the {encoding} encoding needs 8-bit RGB or RGBA; unset the option `encoding` for this image"
    ))
}

fn get_rgb<T: Channel>(pixel: &[T]) -> [f32; 3] {
    [pixel[0].into(), pixel[1].into(), pixel[2].into()]
}

fn is_transparent<T: Channel, const N: usize>(pixel: &[T; N]) -> bool {
    pixel[N - 1].into() == 0.0
}

fn is_grey<T: Channel>(pixel: &[T]) -> bool {
    let [red, green, blue] = get_rgb(pixel);
    let differs = |a: f32, b: f32| (a - b).abs() > GREY_TOLERANCE * T::WHITE;
    !(differs(red, green) || differs(green, blue) || differs(blue, red))
}

fn decode_colour(encoding: ColourEncoding, [red, green, blue]: [f32; 3]) -> f32 {
    // An f32 holds 24 bits exactly, so only the last division rounds.
    let packed = red * 65_536.0 + green * 256.0 + blue;
    match encoding {
        ColourEncoding::TerrainRgb => (packed - 100_000.0) / 10.0,
        // Black encodes −32768, the no-data value.
        ColourEncoding::Terrarium if packed == 0.0 => f32::NAN,
        ColourEncoding::Terrarium => packed / 256.0 - 32_768.0,
        ColourEncoding::Packed24 => packed / 16_777_215.0,
    }
}
