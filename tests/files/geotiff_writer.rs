//! A writer of GeoTIFFs with 2 × 2 samples.

use std::io::Cursor;

use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::Tag;

/// A GeoTIFF key and its code.
pub type Key = [u16; 2];
pub const PROJECTED: Key = [1024, 1];
pub const GEOGRAPHIC: Key = [1024, 2];
pub const MAP_IN_METRES: Key = [3076, 9001];
pub const MAP_IN_FEET: Key = [3076, 9002];
pub const PROJECTED_CRS: u16 = 3072;
pub const VERTICAL_CRS: u16 = 4096;

pub const HEIGHTS: [[f32; 2]; 2] = [[10.0, 20.0], [30.0, 40.0]];

#[derive(Clone, Copy)]
pub struct GeoTiff<'a> {
    pub keys: &'a [Key],
    pub double_keys: &'a [(u16, f64)],
    pub scale: &'a [f64],
    /// The model coordinates of the first pixel's corner.
    pub tiepoint: [f64; 3],
    pub transformation: &'a [f64],
    pub texts: &'a [(Tag, &'a str)],
    pub shorts: &'a [(Tag, u16)],
}

pub const UTM: GeoTiff = GeoTiff {
    keys: &[PROJECTED, MAP_IN_METRES],
    double_keys: &[],
    scale: &[30.0, 20.0, 0.0],
    tiepoint: [500_000.0, 4_100_000.0, 0.0],
    transformation: &[],
    texts: &[],
    shorts: &[],
};

impl GeoTiff<'_> {
    pub fn encode(&self) -> Vec<u8> {
        self.encode_samples::<colortype::Gray32Float>(HEIGHTS.as_flattened())
    }

    pub fn encode_samples<C: colortype::ColorType>(&self, samples: &[C::Inner]) -> Vec<u8>
    where
        [C::Inner]: TiffValue,
    {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        let mut image = encoder.new_image::<C>(2, 2).unwrap();
        let directory = image.encoder();
        directory.write_tag(Tag::GeoKeyDirectoryTag, &self.build_key_directory()[..]).unwrap();
        let doubles: Vec<f64> = self.double_keys.iter().map(|key| key.1).collect();
        for (tag, numbers) in [
            (Tag::ModelPixelScaleTag, self.scale),
            (Tag::ModelTiepointTag, [[0.0; 3], self.tiepoint].as_flattened()),
            (Tag::ModelTransformationTag, self.transformation),
            (Tag::GeoDoubleParamsTag, &doubles),
        ] {
            if !numbers.is_empty() {
                directory.write_tag(tag, numbers).unwrap();
            }
        }
        self.texts.iter().for_each(|&(tag, text)| directory.write_tag(tag, text).unwrap());
        self.shorts.iter().for_each(|&(tag, value)| directory.write_tag(tag, value).unwrap());
        image.write_data(samples).unwrap();
        file.into_inner()
    }

    fn build_key_directory(&self) -> Vec<u16> {
        let location = Tag::GeoDoubleParamsTag.to_u16();
        let mut entries: Vec<_> = self.keys.iter().map(|&[key, code]| [key, 0, 1, code]).collect();
        entries.extend(self.double_keys.iter().zip(0..).map(|(key, i)| [key.0, location, 1, i]));
        entries.sort_unstable();
        entries.insert(0, [1, 1, 0, entries.len() as u16]);
        entries.into_flattened()
    }
}
