//! What a caller can say about a file that the file cannot say of itself.

use std::fmt;

/// How to read a heightmap. The default suits most files.
///
/// An option that is meant for another format is ignored. Later releases may add fields, so end a
/// literal with `..ReadOptions::default()`.
///
/// ```no_run
/// use surefoot::{Heightmap, ReadOptions};
///
/// let unity = ReadOptions { flip_rows: true, ..ReadOptions::default() };
/// let map = Heightmap::open_with("terrain.raw", &unity)?;
/// # Ok::<(), surefoot::HeightmapError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// How the channels of an 8-bit colour image hold a height. With `None`, it must be grey.
    pub encoding: Option<ColourEncoding>,
    /// The `[columns, rows]` of a raw file, in samples. With `None`, it must be square.
    pub raw_size: Option<[usize; 2]>,
    /// The sample type of a raw file. With `None`, the extension gives it, or for `.raw` the length.
    pub sample_type: Option<SampleType>,
    /// The byte order of a raw file. With `None`, it is little-endian.
    pub byte_order: Option<ByteOrder>,
    /// Reverses the rows of any format. Unity's raw files need it, as they start in the south.
    pub flip_rows: bool,
    /// The unit of the heights, after any scale and offset that the file declares. It overrides the
    /// file's unit, and makes integer samples lengths, not fractions. A colour `encoding` ignores it.
    pub vertical_unit: Option<LengthUnit>,
    /// The unit of the file's map coordinates. It overrides the file's coordinate system, so the
    /// cell size is not corrected for a projection.
    pub horizontal_unit: Option<CoordinateUnit>,
}

/// A unit of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LengthUnit {
    /// 1 m.
    Metre,
    /// 0.1 m.
    Decimetre,
    /// 0.01 m.
    Centimetre,
    /// 0.001 m.
    Millimetre,
    /// 0.3048 m.
    Foot,
    /// 1200/3937 m.
    UsSurveyFoot,
}

/// The unit of a file's map coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CoordinateUnit {
    /// Longitude and latitude on the WGS 84 ellipsoid.
    Degree,
    /// Distances on the ground.
    Length(LengthUnit),
}

/// A way to spread a height over 8-bit red, green and blue. A fully transparent pixel is a void.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColourEncoding {
    /// Mapbox Terrain-RGB: (65536 R + 256 G + B) / 10 − 10000, in metres.
    TerrainRgb,
    /// Terrarium: 256 R + G + B / 256 − 32768, in metres.
    Terrarium,
    /// One 24-bit number with red as its high byte, from 0 to 1.
    Packed24,
}

/// The type of each sample in a raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleType {
    /// Unsigned 8-bit, read as 0 to 1.
    U8,
    /// Unsigned 16-bit, read as 0 to 1.
    U16,
    /// Signed 16-bit, read as metres, with −32768 for a void.
    I16,
    /// 32-bit float, read unchanged except for voids.
    F32,
}

/// The order of the bytes within each sample of a raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Low byte first, which Unity calls "Windows".
    Little,
    /// High byte first, which Unity calls "Mac".
    Big,
}

impl LengthUnit {
    pub(super) const fn to_metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Decimetre => 0.1,
            Self::Centimetre => 0.01,
            Self::Millimetre => 0.001,
            Self::Foot => 0.3048,
            Self::UsSurveyFoot => 1200.0 / 3937.0,
        }
    }
}

impl SampleType {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }
}

impl fmt::Display for ColourEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TerrainRgb => "Terrain-RGB",
            Self::Terrarium => "Terrarium",
            Self::Packed24 => "packed 24-bit",
        })
    }
}
