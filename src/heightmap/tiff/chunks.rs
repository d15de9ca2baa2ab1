//! Decompression of a TIFF's chunks, which are strips or tiles, into one array of samples.

use nalgebra::DMatrix;
use tiff_reader::constants::{Compression, LercAdditionalCompression, SampleFormat};
use tiff_reader::filters::{self, fix_endianness_and_predict};
use tiff_reader::{ByteOrder, Ifd};

use super::container::{Container, convert_error};
use super::lerc;
use crate::MAX_SIDE;
use crate::heightmap::ErrorKind;
use crate::heightmap::grid::Size;

/// The most bytes in a decoded plane or chunk: four bands of floats at the size limit.
const MAX_DECODED_LENGTH: usize = (MAX_SIDE * MAX_SIDE).saturating_mul(4 * size_of::<f32>());

const SEPARATE_PLANES: u16 = 2;

/// How an image's samples are stored.
pub(super) struct Layout {
    pub size: Size,
    pub sample_format: SampleFormat,
    pub bit_depth: u16,
    /// True if each band has its own plane.
    pub is_planar: bool,
    /// The samples per pixel in one plane.
    pub channel_count: usize,
    /// In pixels, with padding.
    pub chunk_width: usize,
    pub chunk_height: usize,
    pub lerc_compression: Option<LercAdditionalCompression>,
    compression: u16,
    predictor: u16,
    offsets: Vec<u64>,
    byte_counts: Vec<u64>,
}

pub(super) struct Plane {
    /// Native-endian samples in row-major order. A 1-bit sample takes one byte.
    pub bytes: Vec<u8>,
    /// The chunks that a sparse file omits, and the pixels that LERC marks as invalid.
    voids: Vec<Region>,
}

/// A rectangle of the grid, in samples.
#[derive(Clone, Copy)]
struct Region {
    top: usize,
    left: usize,
    row_count: usize,
    column_count: usize,
}

/// One chunk's samples, in the format of `Plane::bytes`.
struct DecodedChunk {
    bytes: Vec<u8>,
    /// One byte per pixel, which is 0 for a void.
    mask: Option<Vec<u8>>,
}

impl Layout {
    /// `Ifd::raster_layout` is not used, because it refuses 16-bit floats.
    pub fn from_ifd(ifd: &Ifd) -> Result<Self, ErrorKind> {
        let size = Size::new(ifd.width() as usize, ifd.height() as usize)?;
        let (sample_format, bit_depth) = read_sample_type(ifd)?;
        let is_planar = ifd.planar_configuration() == SEPARATE_PLANES;
        let (chunk_width, chunk_height, offsets, byte_counts) = match ifd
            .tile_width()
            .zip(ifd.tile_height())
        {
            Some((width, height)) => (width, height, ifd.tile_offsets(), ifd.tile_byte_counts()),
            None => {
                let height = ifd.rows_per_strip().min(ifd.height());
                (ifd.width(), height, ifd.strip_offsets(), ifd.strip_byte_counts())
            }
        };
        let lerc_parameters = ifd.lerc_parameters().map_err(convert_error)?;
        let layout = Self {
            size,
            sample_format,
            bit_depth,
            is_planar,
            channel_count: if is_planar { 1 } else { ifd.samples_per_pixel().into() },
            chunk_width: chunk_width as usize,
            chunk_height: chunk_height as usize,
            lerc_compression: lerc_parameters.map(|lerc| lerc.additional_compression),
            compression: ifd.compression(),
            predictor: ifd.predictor(),
            offsets: offsets.unwrap_or_default(),
            byte_counts: byte_counts.unwrap_or_default(),
        };
        layout.check_limits().map(|()| layout)
    }

    /// The decoded bytes per pixel.
    pub fn get_pixel_length(&self) -> usize {
        self.channel_count * usize::from(self.bit_depth.div_ceil(8))
    }

    fn check_limits(&self) -> Result<(), ErrorKind> {
        let Self { chunk_width, chunk_height, channel_count, .. } = *self;
        let valid_sides = 1..=MAX_SIDE.next_power_of_two();
        if !valid_sides.contains(&chunk_width) || !valid_sides.contains(&chunk_height) {
            let reason =
                format!("its strips or tiles claim {chunk_width} × {chunk_height} samples");
            return Err(ErrorKind::malformed(reason));
        }
        let pixel_count = self.size.samples().max(chunk_width * chunk_height);
        if !(1..=MAX_DECODED_LENGTH).contains(&pixel_count.saturating_mul(self.get_pixel_length()))
        {
            return Err(ErrorKind::unsupported(format!("{channel_count} bands at this size")));
        }
        Ok(())
    }

    /// The chunks of one plane in the file's order, without padding.
    fn iterate_chunks(&self) -> impl Iterator<Item = Region> {
        let Self { size, chunk_width, chunk_height, .. } = *self;
        (0..size.rows()).step_by(chunk_height).flat_map(move |top| {
            (0..size.columns()).step_by(chunk_width).map(move |left| Region {
                top,
                left,
                row_count: chunk_height.min(size.rows() - top),
                column_count: chunk_width.min(size.columns() - left),
            })
        })
    }

    fn decode_chunk(
        &self,
        stored: Vec<u8>,
        index: usize,
        byte_order: ByteOrder,
    ) -> Result<DecodedChunk, ErrorKind> {
        let Self { bit_depth, channel_count, predictor, .. } = *self;
        let samples_per_row = self.chunk_width * channel_count;
        let row_length = (samples_per_row * usize::from(bit_depth)).div_ceil(8);
        let (mut bytes, mask) = match Compression::from_code(self.compression) {
            Some(Compression::None) => (stored, None),
            Some(Compression::Lerc) => lerc::decompress_chunk(stored, index, self)?,
            _ => {
                let max_length = row_length * self.chunk_height;
                let result =
                    filters::decompress(self.compression, &stored, index, None, max_length);
                (result.map_err(convert_error)?, None)
            }
        };
        if bit_depth == 1 {
            let rows = bytes.chunks_exact(row_length);
            let bytes = rows.flat_map(|row| unpack_bits(row, samples_per_row)).collect();
            return Ok(DecodedChunk { bytes, mask });
        }
        let channel_count = channel_count as u16;
        for row in bytes.chunks_exact_mut(row_length) {
            fix_endianness_and_predict(row, bit_depth, channel_count, byte_order, predictor)
                .map_err(convert_error)?;
        }
        Ok(DecodedChunk { bytes, mask })
    }
}

fn read_sample_type(ifd: &Ifd) -> Result<(SampleFormat, u16), ErrorKind> {
    let get_common_value = |name: &str, values: Vec<u16>| match values.first() {
        Some(&first) if values.iter().all(|&value| value == first) => Ok(first),
        _ => Err(ErrorKind::unsupported(format!("bands that differ in {name}"))),
    };
    let bit_depth = get_common_value("bit depth", ifd.bits_per_sample().map_err(convert_error)?)?;
    if !matches!(bit_depth, 1 | 8 | 16 | 32 | 64) {
        return Err(ErrorKind::unsupported(format!(
            "{bit_depth}-bit samples; use 8, 16, 32 or 64"
        )));
    }
    let code = get_common_value("sample format", ifd.sample_format().map_err(convert_error)?)?;
    let format = SampleFormat::from_code(code)
        .ok_or_else(|| ErrorKind::unsupported(format!("sample format {code}")))?;
    Ok((format, bit_depth))
}

/// The first `count` bits of `row`, most significant bit first.
fn unpack_bits(row: &[u8], count: usize) -> impl Iterator<Item = u8> {
    (0..count).map(|index| (row[index / 8] >> (7 - index % 8)) & 1)
}

pub(super) fn decode_plane(
    container: &Container,
    layout: &Layout,
    plane_index: usize,
) -> Result<Plane, ErrorKind> {
    let bytes = vec![0; layout.size.samples() * layout.get_pixel_length()];
    let mut plane = Plane { bytes, voids: Vec::new() };
    let chunk_count = layout.size.rows().div_ceil(layout.chunk_height)
        * layout.size.columns().div_ceil(layout.chunk_width);
    for (region, index) in layout.iterate_chunks().zip(plane_index * chunk_count..) {
        match layout.offsets.get(index).zip(layout.byte_counts.get(index)) {
            None => {
                return Err(ErrorKind::malformed(format!("strip or tile {index} has no offset")));
            }
            Some((_, 0)) => plane.voids.push(region),
            Some((&offset, &byte_count)) => {
                let stored = container.read_bytes(offset, byte_count)?;
                let chunk = layout.decode_chunk(stored, index, container.byte_order)?;
                plane.insert_chunk(layout, region, &chunk)?;
            }
        }
    }
    Ok(plane)
}

impl Plane {
    pub fn fill_voids(&self, values: &mut DMatrix<f32>) {
        for &Region { top, left, row_count, column_count } in &self.voids {
            values.view_mut((top, left), (row_count, column_count)).fill(f32::NAN);
        }
    }

    fn insert_chunk(
        &mut self,
        layout: &Layout,
        region: Region,
        chunk: &DecodedChunk,
    ) -> Result<(), ErrorKind> {
        let pixel_length = layout.get_pixel_length();
        let source_rows = chunk.bytes.chunks_exact(layout.chunk_width * pixel_length);
        if source_rows.len() < region.row_count {
            return Err(ErrorKind::malformed(format!("the data of row {} is short", region.top)));
        }
        let target_rows = self.bytes.chunks_exact_mut(layout.size.columns() * pixel_length);
        let length = region.column_count * pixel_length;
        for (target, source) in target_rows.skip(region.top).take(region.row_count).zip(source_rows)
        {
            target[region.left * pixel_length..][..length].copy_from_slice(&source[..length]);
        }
        let mask_rows = chunk.mask.iter().flat_map(|mask| mask.chunks_exact(layout.chunk_width));
        for (mask_row, top) in mask_rows.take(region.row_count).zip(region.top..) {
            self.add_masked_runs(&mask_row[..region.column_count], top, region.left);
        }
        Ok(())
    }

    fn add_masked_runs(&mut self, mask_row: &[u8], top: usize, mut left: usize) {
        for run in mask_row.chunk_by(u8::eq) {
            if run[0] == 0 {
                self.voids.push(Region { top, left, row_count: 1, column_count: run.len() });
            }
            left += run.len();
        }
    }
}
