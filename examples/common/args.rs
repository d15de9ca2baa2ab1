//! The command-line arguments that choose a terrain.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use surefoot::{
    ByteOrder, ColourEncoding, CoordinateUnit, LengthUnit, ReadOptions, SampleType, TileOptions,
};

// The names are those that the library's errors suggest.
const ENCODINGS: &[(&str, ColourEncoding)] = &[
    ("TerrainRgb", ColourEncoding::TerrainRgb),
    ("Terrarium", ColourEncoding::Terrarium),
    ("Packed24", ColourEncoding::Packed24),
];
const SAMPLE_TYPES: &[(&str, SampleType)] = &[
    ("U8", SampleType::U8),
    ("U16", SampleType::U16),
    ("I16", SampleType::I16),
    ("F32", SampleType::F32),
];
const BYTE_ORDERS: &[(&str, ByteOrder)] = &[("Little", ByteOrder::Little), ("Big", ByteOrder::Big)];
const VERTICAL_UNITS: &[(&str, LengthUnit)] = &[
    ("Metre", LengthUnit::Metre),
    ("Decimetre", LengthUnit::Decimetre),
    ("Centimetre", LengthUnit::Centimetre),
    ("Millimetre", LengthUnit::Millimetre),
    ("Foot", LengthUnit::Foot),
    ("UsSurveyFoot", LengthUnit::UsSurveyFoot),
];
const HORIZONTAL_UNITS: &[(&str, CoordinateUnit)] = &[
    ("Degree", CoordinateUnit::Degree),
    ("Metre", CoordinateUnit::Length(LengthUnit::Metre)),
    ("Foot", CoordinateUnit::Length(LengthUnit::Foot)),
    ("UsSurveyFoot", CoordinateUnit::Length(LengthUnit::UsSurveyFoot)),
];

/// A heightmap, its scales, and how to read it.
#[derive(clap::Args, Debug, Default)]
pub struct MapArgs {
    /// A heightmap: png, bmp, tga, jpg, tif, exr, hgt, asc, raw, r8, r16, r32, zip or gz; or a
    /// directory of tiles
    /// [default: a generated valley]
    pub file: Option<PathBuf>,

    /// Metres between samples [default: from the file, or to suit the heights]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    pub cell_size: Option<f32>,

    /// Metres from black to white or, for a file in metres, from its lowest point to its highest
    /// [default: from the file, or to suit the map's width]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    pub height: Option<f32>,

    /// How the colours of an image hold heights
    #[arg(long, requires = "file", ignore_case = true, value_parser = one_of(ENCODINGS))]
    pub encoding: Option<ColourEncoding>,

    /// The size of a raw file that is not square, such as 1024x512
    #[arg(long, requires = "file", value_name = "COLUMNSxROWS", value_parser = columns_by_rows)]
    pub raw_size: Option<[usize; 2]>,

    /// The sample type of a raw file
    #[arg(long, requires = "file", ignore_case = true, value_parser = one_of(SAMPLE_TYPES))]
    pub sample_type: Option<SampleType>,

    /// The byte order of a raw file
    #[arg(long, requires = "file", ignore_case = true, value_parser = one_of(BYTE_ORDERS))]
    pub byte_order: Option<ByteOrder>,

    /// Reverse the rows, as Unity's raw files need
    #[arg(long, requires = "file")]
    pub flip_rows: bool,

    /// The unit of the file's heights [default: as the file declares]
    #[arg(long, requires = "file", ignore_case = true, value_parser = one_of(VERTICAL_UNITS))]
    pub vertical_unit: Option<LengthUnit>,

    /// The unit of the file's map coordinates [default: as the file declares]
    #[arg(long, requires = "file", ignore_case = true, value_parser = one_of(HORIZONTAL_UNITS))]
    pub horizontal_unit: Option<CoordinateUnit>,

    /// The rows or columns that neighbouring tiles both hold [default: detected]
    #[arg(long, requires = "file", value_name = "N")]
    pub overlap: Option<usize>,

    /// Whether the y in the tiles' names grows northwards [default: detected]
    #[arg(long, requires = "file", value_name = "true|false")]
    pub flip_y: Option<bool>,
}

impl MapArgs {
    pub fn names_directory(&self) -> bool {
        self.file.as_ref().is_some_and(|path| path.is_dir())
    }

    pub(super) fn get_tile_options(&self) -> TileOptions {
        TileOptions { read: self.read_options(), overlap: self.overlap, flip_y: self.flip_y }
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        let Self { encoding, raw_size, sample_type, byte_order, flip_rows, .. } = *self;
        let Self { vertical_unit, horizontal_unit, .. } = *self;
        ReadOptions {
            encoding,
            raw_size,
            sample_type,
            byte_order,
            flip_rows,
            vertical_unit,
            horizontal_unit,
        }
    }
}

fn metres(text: &str) -> Result<f32, &'static str> {
    let length = text.parse().ok().filter(|length: &f32| length.is_finite() && *length > 0.0);
    length.ok_or("expected a positive number of metres")
}

fn columns_by_rows(text: &str) -> Result<[usize; 2], &'static str> {
    text.split_once(['x', 'X'])
        .and_then(|(columns, rows)| Some([columns.parse().ok()?, rows.parse().ok()?]))
        .ok_or("expected columns and rows, such as 1024x512")
}

fn one_of<T>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        choice.map(|&(_, value)| value).ok_or("unknown name")
    })
}
