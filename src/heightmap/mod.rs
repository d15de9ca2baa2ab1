//! Heightmap files, read into grids of heights.

// Each format uses a part of the shared code, so only a build with all formats uses all of it.
#![cfg_attr(not(feature = "all-formats"), allow(dead_code))]

#[cfg(feature = "all-formats")]
mod archive;
mod asc;
mod crs;
mod error;
#[cfg(feature = "all-formats")]
mod exr;
mod format;
#[cfg(feature = "georeferencing")]
mod gdal_xml;
mod geotransform;
mod grid;
mod hgt;
#[cfg(feature = "png")]
mod image;
mod metadata;
mod noise;
mod options;
#[cfg(feature = "png")]
mod pixels;
mod raster;
mod raw;
mod sidecar;
mod text;
#[cfg(feature = "all-formats")]
mod tiff;
mod tiled;
mod units;
mod voids;

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use nalgebra::DMatrix;

use error::ErrorKind;
pub use error::{HeightmapError, HeightmapErrorKind};
use format::{Input, Source};
pub use options::{ByteOrder, ColourEncoding, CoordinateUnit, LengthUnit, ReadOptions, SampleType};
use sidecar::{Directory, EmptyDirectory, FileSystem, Sidecars};
pub use tiled::{TileOptions, TiledHeightmap};

use crate::error::check_range;
use crate::{CellSize, Error, MAX_COORDINATE, Terrain};

/// A grid of heights read from a file.
///
/// | Extension, in any letter case | Format | Feature |
/// |---|---|---|
/// | `raw`, `r8`, `r16`, `r32` | headerless samples | |
/// | `hgt` | SRTM tile | |
/// | `asc` | ESRI ASCII grid | |
/// | `png` | PNG | `png` (default) |
/// | `bmp`, `tga`, `jpg`, `jpeg` | BMP, TGA, JPEG | `all-formats` |
/// | `tif`, `tiff` | TIFF, GeoTIFF | `all-formats` |
/// | `exr` | OpenEXR | `all-formats` |
/// | `zip`, `gz` | an archive with one of these | `all-formats` |
///
/// The content identifies the format if it can, and otherwise the extension.
///
/// Row 0 is the top, or north, row, and in a raw file the first. In the world, rows run along +Z
/// and columns along +X, so north is −Z, east is +X, and the map seen from above is not mirrored.
///
/// `Display` gives one line that says how the file was read, with anything that was assumed.
///
/// ```
/// use surefoot::{HeightUnit, Heightmap, ReadOptions};
///
/// let file = "ncols 3\nnrows 2\ncellsize 30\n 12 14 -9999\n 11 13 15\n";
/// let map = Heightmap::from_bytes("field.asc", file, &ReadOptions::default())?;
///
/// assert_eq!(map.values()[(1, 2)], 15.0);
/// assert!(map.values()[(0, 2)].is_nan());
/// assert_eq!(map.unit(), HeightUnit::Metres);
/// assert_eq!(map.cell_size(), Some([30.0, 30.0]));
/// # Ok::<(), surefoot::HeightmapError>(())
/// ```
#[derive(Clone)]
pub struct Heightmap {
    values: DMatrix<f32>,
    unit: HeightUnit,
    cell_size: Option<[f32; 2]>,
    /// The format and the sample type, in words.
    description: String,
    /// Conversions made and guesses taken, in words.
    notes: Vec<&'static str>,
}

/// What the values of a [`Heightmap`] measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightUnit {
    /// 0 to 1, of a height range that the file does not give. Floats may overshoot a little.
    Fraction,
    /// Metres.
    Metres,
}

impl Heightmap {
    /// Reads a file and its sidecar files (`.prj`, world file, `.aux.xml`, `.msk`) with the default
    /// options.
    ///
    /// # Errors
    ///
    /// See [`HeightmapErrorKind`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, HeightmapError> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// Reads a file and its sidecar files, with options for what they do not declare.
    ///
    /// # Errors
    ///
    /// See [`HeightmapErrorKind`].
    pub fn open_with(
        path: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self, HeightmapError> {
        let path = path.as_ref();
        File::open(path)
            .map_err(ErrorKind::Io)
            .and_then(|file| Self::read(path, &mut BufReader::new(file), &mut FileSystem, options))
            .map_err(|kind| HeightmapError::new(path, kind))
    }

    /// Reads a file that is already in memory.
    ///
    /// `name` gives the format of a headerless file, the latitude of an `.hgt` tile, and the name in
    /// errors. Sidecar files are read only from within a ZIP archive.
    ///
    /// # Errors
    ///
    /// See [`HeightmapErrorKind`].
    pub fn from_bytes(
        name: impl AsRef<Path>,
        bytes: impl AsRef<[u8]>,
        options: &ReadOptions,
    ) -> Result<Self, HeightmapError> {
        let name = name.as_ref();
        Self::read(name, &mut Cursor::new(bytes.as_ref()), &mut EmptyDirectory, options)
            .map_err(|kind| HeightmapError::new(name, kind))
    }

    /// The heights in [`unit`](Self::unit), indexed by `(row, column)`. Each is finite, or NaN for
    /// a void.
    pub fn values(&self) -> &DMatrix<f32> {
        &self.values
    }

    /// Takes the [`values`](Self::values) without copying them.
    pub fn into_values(self) -> DMatrix<f32> {
        self.values
    }

    /// Whether the values are metres, or fractions that still need a height scale.
    pub fn unit(&self) -> HeightUnit {
        self.unit
    }

    /// The distance between samples along x and z in metres, if the file determines it.
    pub fn cell_size(&self) -> Option<[f32; 2]> {
        self.cell_size
    }

    /// A terrain with cells of `cell_size` metres, whose heights are the values times
    /// `height_scale`: the metres from black to white for fractions, and usually 1 for metres.
    ///
    /// # Errors
    ///
    /// If the scale is not finite, or as [`Terrain::new`].
    pub fn into_terrain(
        self,
        cell_size: impl CellSize,
        height_scale: f32,
    ) -> Result<Terrain, Error> {
        check_range("the height scale", height_scale, -MAX_COORDINATE..=MAX_COORDINATE)?;
        Terrain::new(self.values * height_scale, cell_size)
    }

    fn read(
        raster_path: &Path,
        input: &mut dyn Input,
        directory: &mut dyn Directory,
        options: &ReadOptions,
    ) -> Result<Self, ErrorKind> {
        let sidecars = Sidecars { raster_path, directory };
        Source { input, sidecars, is_extracted: false }
            .read_raster(options)?
            .into_heightmap(options)
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Heightmap({self})")
    }
}

impl fmt::Display for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, columns) = self.values.shape();
        let unit = match self.unit {
            HeightUnit::Fraction => "from 0 to 1",
            HeightUnit::Metres => "in metres",
        };
        write!(f, "{}, {columns} × {rows} samples, heights {unit}", self.description)?;
        if let Some([x, z]) = self.cell_size {
            write!(f, ", cells of {x:.2} × {z:.2} m")?;
        }
        match self.values.iter().filter(|value| value.is_nan()).count() {
            0 => {}
            1 => write!(f, ", 1 void")?,
            voids => write!(f, ", {voids} voids")?,
        }
        self.notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}
