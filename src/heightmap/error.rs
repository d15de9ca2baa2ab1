//! Why a heightmap could not be read.

use std::io;
use std::path::{Path, PathBuf};

use super::{ByteOrder, SampleType};
use crate::{MAX_SIDE, MIN_SIDE};

/// A heightmap that could not be read. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {kind}", file.display())]
pub struct HeightmapError {
    file: PathBuf,
    kind: HeightmapErrorKind,
}

impl HeightmapError {
    pub(super) fn new(file: &Path, kind: HeightmapErrorKind) -> Self {
        Self { file: file.to_owned(), kind }
    }

    /// The path or name that the caller gave.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The cause.
    pub fn kind(&self) -> &HeightmapErrorKind {
        &self.kind
    }
}

/// The cause of a [`HeightmapError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapErrorKind {
    /// The operating system could not open or read the file.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,

    /// Neither the content nor the extension is that of a heightmap format.
    #[error(
        "unknown format: the content is not recognised, and the extension is not png, bmp, tga, \
         jpg, jpeg, tif, tiff, exr, hgt, asc, raw, r8, r16, r32, zip or gz"
    )]
    UnknownFormat,

    /// The format needs the named Cargo feature, which is off.
    #[error("this format needs surefoot's `{0}` feature")]
    MissingFeature(&'static str),

    /// A side of the grid is under 2 samples or over [`MAX_SIDE`].
    #[error(
        "the grid is {columns} × {rows} (columns × rows), but a side must be {MIN_SIDE} to {MAX_SIDE} samples"
    )]
    Size {
        /// The samples in a row.
        columns: usize,
        /// The samples in a column.
        rows: usize,
    },

    /// The file is truncated or breaks the rules of its format, as the text explains.
    #[error("the file is truncated or malformed: {0}")]
    Malformed(String),

    /// The file is valid, but stores heights in a way that is not supported.
    #[error("unsupported content: {0}")]
    Unsupported(String),

    /// The image is in colour, and [`ReadOptions::encoding`](super::ReadOptions) is not set.
    #[error(
        "the image is not grey at column {column}, row {row}; if its colours encode heights, set \
         the option `encoding` to TerrainRgb, Terrarium or Packed24"
    )]
    Colour {
        /// The column of the first coloured pixel.
        column: usize,
        /// The row of the first coloured pixel.
        row: usize,
    },

    /// The length of a raw file does not fit its size and sample type.
    #[error(
        "{bytes} bytes do not make {expected}; the file is truncated, or the options `raw_size` \
         and `sample_type` must describe it"
    )]
    RawLength {
        /// The length of the file in bytes.
        bytes: usize,
        /// The grid that was looked for, in words.
        expected: String,
    },

    /// A raw file reads as noise, which is what a wrong sample type or byte order gives.
    #[error("the samples look like noise; {}", advice_on_noise(*likely))]
    Noise {
        /// The options under which the file looks like terrain, if there are any.
        likely: Option<(SampleType, ByteOrder)>,
    },

    /// The unit of the heights is ambiguous or not supported, as the text explains.
    /// [`ReadOptions::vertical_unit`](super::ReadOptions) resolves it.
    #[error("{0}; set the option `vertical_unit`")]
    VerticalUnit(String),

    /// The unit of the map coordinates is inconsistent or not supported, as the text explains.
    /// [`ReadOptions::horizontal_unit`](super::ReadOptions) resolves it.
    #[error("{0}; set the option `horizontal_unit`")]
    HorizontalUnit(String),

    /// The heightmap in an archive is longer than the largest grid of its format.
    #[error(
        "the archive expands to over {max_length} bytes, the limit for a grid of {MAX_SIDE} × \
         {MAX_SIDE} samples"
    )]
    ArchiveSize {
        /// The limit in bytes.
        max_length: u64,
    },

    /// The files of a directory do not form one tiled heightmap, as the text explains.
    #[error("{0}")]
    Tiles(String),

    /// A sidecar file, such as a `.prj` or a world file, could not be read.
    #[error("sidecar file {}: {cause}", file.display())]
    Sidecar {
        /// The path of the sidecar file.
        file: PathBuf,
        /// The error in that file.
        cause: Box<HeightmapErrorKind>,
    },
}

pub(super) type ErrorKind = HeightmapErrorKind;

impl ErrorKind {
    pub(super) fn malformed(reason: impl ToString) -> Self {
        Self::Malformed(reason.to_string())
    }

    pub(super) fn unsupported(reason: impl ToString) -> Self {
        Self::Unsupported(reason.to_string())
    }
}

fn advice_on_noise(likely: Option<(SampleType, ByteOrder)>) -> String {
    match likely {
        Some((sample_type, byte_order)) => {
            format!("try the options `sample_type` {sample_type:?} and `byte_order` {byte_order:?}")
        }
        None => "if that is intended, set the option `sample_type` or `byte_order`".into(),
    }
}
