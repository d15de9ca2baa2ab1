//! Heightmap files of each format, written here and read back through the public API.

mod any_format;
#[cfg(feature = "all-formats")]
mod archives;
mod asc;
#[cfg(feature = "all-formats")]
mod exr;
#[cfg(feature = "all-formats")]
mod geotiff;
#[cfg(feature = "all-formats")]
mod geotiff_crs;
#[cfg(feature = "all-formats")]
mod geotiff_writer;
mod hgt;
#[cfg(feature = "all-formats")]
mod other_images;
#[cfg(feature = "png")]
mod png;
mod raw;
mod sidecars;
mod support;
#[cfg(feature = "all-formats")]
mod tiff;
#[cfg(feature = "all-formats")]
mod tiff_chunks;
mod tiles;
mod voids;
