//! TIFF chunks in Esri's Limited Error Raster Compression (LERC).

use lerc_core::PixelData;
use tiff_reader::constants::{Compression, LercAdditionalCompression};
use tiff_reader::filters;

use super::chunks::Layout;
use super::container::convert_error;
use crate::heightmap::ErrorKind;

/// With twice the samples' length, this bounds a blob's length: its header, mask and block headers.
const MAX_OVERHEAD_LENGTH: usize = 4096;

/// The samples in the file's byte order, and a mask with one byte per pixel, which is 0 for a void.
pub(super) fn decompress_chunk(
    stored: Vec<u8>,
    index: usize,
    layout: &Layout,
) -> Result<(Vec<u8>, Option<Vec<u8>>), ErrorKind> {
    let blob = remove_outer_compression(stored, index, layout)?;
    let create_error =
        |reason: String| ErrorKind::malformed(format!("LERC strip or tile {index}: {reason}"));

    // The decoder allocates what the blob's header declares.
    let header =
        lerc_reader::get_blob_info(&blob).map_err(|error| create_error(error.to_string()))?;
    let depth = header.depth as usize;
    // libtiff moves an 8-bit alpha channel into the mask.
    let is_alpha_in_mask = layout.bit_depth == 8 && depth > 0 && depth + 1 == layout.channel_count;
    if header.width as usize != layout.chunk_width
        || header.height as usize > layout.chunk_height
        || !(depth == layout.channel_count || is_alpha_in_mask)
        || header.data_type.byte_len() * 8 != usize::from(layout.bit_depth)
    {
        return Err(create_error("its size or sample type differs from the TIFF's".into()));
    }
    let decoded = lerc_reader::decode(&blob).map_err(|error| create_error(error.to_string()))?;
    let bytes = match decoded.pixels {
        PixelData::U8(samples) if is_alpha_in_mask => {
            samples.chunks(depth).flat_map(|pixel| pixel.iter().copied().chain([u8::MAX])).collect()
        }
        PixelData::U8(samples) => samples,
        PixelData::I8(samples) => convert_to_bytes(samples, i8::to_le_bytes),
        PixelData::U16(samples) => convert_to_bytes(samples, u16::to_le_bytes),
        PixelData::I16(samples) => convert_to_bytes(samples, i16::to_le_bytes),
        PixelData::U32(samples) => convert_to_bytes(samples, u32::to_le_bytes),
        PixelData::I32(samples) => convert_to_bytes(samples, i32::to_le_bytes),
        PixelData::F32(samples) => convert_to_bytes(samples, f32::to_le_bytes),
        PixelData::F64(samples) => convert_to_bytes(samples, f64::to_le_bytes),
    };
    Ok((bytes, decoded.mask))
}

fn remove_outer_compression(
    stored: Vec<u8>,
    index: usize,
    layout: &Layout,
) -> Result<Vec<u8>, ErrorKind> {
    let compression = match layout.lerc_compression {
        None | Some(LercAdditionalCompression::None) => return Ok(stored),
        Some(LercAdditionalCompression::Deflate) => Compression::Deflate,
        Some(LercAdditionalCompression::Zstd) => Compression::Zstd,
    };
    let samples_length = layout.chunk_width * layout.chunk_height * layout.get_pixel_length();
    let max_length = samples_length.saturating_mul(2).saturating_add(MAX_OVERHEAD_LENGTH);
    filters::decompress(compression.to_code(), &stored, index, None, max_length)
        .map_err(convert_error)
}

fn convert_to_bytes<T, const N: usize>(
    samples: Vec<T>,
    to_bytes: impl Fn(T) -> [u8; N],
) -> Vec<u8> {
    samples.into_iter().map(to_bytes).collect::<Vec<_>>().into_flattened()
}
