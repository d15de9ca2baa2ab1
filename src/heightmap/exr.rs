//! OpenEXR, and the choice of the channel that holds the height.

use std::io::{BufRead, Seek};

use exr::block::chunk::CompressedBlock;
use exr::meta::header::Header;
use exr::prelude::{AnyChannel, Compression, Error, FlatSamples, ReadChannels, ReadLayers};
use nalgebra::DMatrix;

use super::grid::Size;
use super::raster::{Raster, SampleKind};
use super::{ErrorKind, voids};
use crate::MAX_SIDE;

type Channel = AnyChannel<FlatSamples>;

/// The most samples that are decoded, over all channels: RGBA at the size limit.
const MOST_SAMPLES: usize = 4 * MAX_SIDE * MAX_SIDE;

/// How far channels that hold the same heights may differ, as a fraction of the larger of the
/// height and 1. Lossy compression and colour conversion leave small differences.
const SAME_HEIGHT_TOLERANCE: f32 = 0.01;

/// What a channel's name says about it, with the likeliest holder of heights first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Height,
    Brightness,
    Depth,
    Other,
    Alpha,
}

pub(super) fn read(mut file: impl BufRead + Seek) -> Result<Raster, ErrorKind> {
    check_claims(&mut file)?;
    file.rewind()?;
    let layers = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = layers.first_valid_layer().all_attributes().non_parallel().from_buffered(file);
    let layer = image.map_err(convert_error)?.layer_data;

    let size = Size::new(layer.size.width(), layer.size.height())?;
    let channels = &layer.channel_data.list;
    let channel = height_channel(channels)?;
    let (mut values, sample_type) = convert_channel(channel, size);
    // A constant alpha channel is unused, even if it is 0.
    let is_mask = |other: &&Channel| role(other) == Role::Alpha && other.name != channel.name;
    if let Some(alpha) = channels.iter().filter(is_mask).find(|alpha| has_distinct_samples(alpha)) {
        voids::apply_mask(&mut values, &convert_channel(alpha, size).0);
    }
    let description = format!("OpenEXR ({sample_type}, channel {})", channel.name);
    Ok(Raster::new(values, SampleKind::Float, description))
}

/// The samples, and the name of their type.
fn convert_channel(channel: &Channel, size: Size) -> (DMatrix<f32>, &'static str) {
    match &channel.sample_data {
        FlatSamples::F16(samples) => (size.matrix(samples, f32::from), "half"),
        FlatSamples::F32(samples) => (size.matrix(samples, f32::from), "float"),
        FlatSamples::U32(samples) => (size.matrix(samples, |sample| sample as f32), "integer"),
    }
}

/// Refuses a file that would make the decoder take more memory than the size limit needs.
fn check_claims(file: impl BufRead + Seek) -> Result<(), ErrorKind> {
    let reader = exr::block::read(file, false).map_err(convert_error)?;
    reader.headers().iter().try_for_each(check_size)?;

    let headers = reader.headers().to_vec();
    if headers.iter().any(is_dwa) {
        for chunk in reader.all_chunks(false).map_err(convert_error)? {
            let chunk = chunk.map_err(convert_error)?;
            check_dwa_counts(&headers[chunk.layer_index], &chunk.compressed_block)
                .map_err(convert_error)?;
        }
    }
    Ok(())
}

fn is_dwa(header: &Header) -> bool {
    matches!(header.compression, Compression::DWAA(_) | Compression::DWAB(_))
}

/// A DWA block starts with a version and ten counts, which the decoder allocates on trust.
fn check_dwa_counts(header: &Header, block: &CompressedBlock) -> Result<(), Error> {
    /// Far more than the padding and tables that a block may add to its samples, in bytes.
    const SLACK: usize = 1 << 24;

    let bytes = match block {
        CompressedBlock::ScanLine(block) if is_dwa(header) => &block.compressed_pixels_le,
        CompressedBlock::Tile(block) if is_dwa(header) => &block.compressed_pixels_le,
        _ => return Ok(()),
    };
    let bounds =
        header.get_absolute_block_pixel_coordinates(header.get_block_data_indices(block)?)?;
    let plain_bytes = bounds.size.area() * header.channels.bytes_per_pixel;
    let mut counts = bytes.as_chunks().0.iter().take(11).map(|&count| u64::from_le_bytes(count));
    // A block that would not shrink holds plain samples.
    if bytes.len() != plain_bytes && counts.any(|count| count > (2 * plain_bytes + SLACK) as u64) {
        return Err(Error::Invalid("a DWA block claims an impossible size".into()));
    }
    Ok(())
}

fn check_size(header: &Header) -> Result<(), ErrorKind> {
    let size = Size::new(header.layer_size.width(), header.layer_size.height())?;
    let channels = header.channels.list.len();
    if size.samples().saturating_mul(channels) > MOST_SAMPLES {
        return Err(ErrorKind::unsupported(format!(
            "{channels} channels are too many at this size"
        )));
    }
    Ok(())
}

/// The likeliest channel that is not constant, provided that its peers do not contradict it.
fn height_channel(channels: &[Channel]) -> Result<&Channel, ErrorKind> {
    // Channels come sorted by name. Reversed, R is ahead of G and B.
    let mut candidates: Vec<_> = channels.iter().rev().collect();
    candidates.sort_by_key(|channel| role(channel));
    let likeliest = candidates.first().copied();
    candidates.retain(|channel| role(channel) == Role::Height || has_distinct_samples(channel));

    let Some((&chosen, others)) = candidates.split_first() else {
        return likeliest.ok_or_else(|| ErrorKind::malformed("the image has no channels"));
    };
    match others.iter().find(|other| role(other) == role(chosen) && differ(chosen, other)) {
        None => Ok(chosen),
        Some(other) => Err(ErrorKind::unsupported(format!(
            "channels {} and {} differ, and either may be the height; save the height alone",
            chosen.name, other.name
        ))),
    }
}

fn role(channel: &Channel) -> Role {
    let name = channel.name.to_string().to_ascii_lowercase();
    match name.rsplit('.').next() {
        Some("a" | "alpha") => Role::Alpha,
        _ if name.contains("height") || name.contains("elevation") => Role::Height,
        Some("y" | "r" | "g" | "b") => Role::Brightness,
        Some("z") => Role::Depth,
        _ => Role::Other,
    }
}

fn has_distinct_samples(channel: &Channel) -> bool {
    fn has_distinct_bits<T: Copy>(samples: &[T], to_bits: impl Fn(T) -> u32) -> bool {
        samples.iter().any(|&sample| to_bits(sample) != to_bits(samples[0]))
    }
    match &channel.sample_data {
        FlatSamples::F16(samples) => has_distinct_bits(samples, |sample| sample.to_bits().into()),
        FlatSamples::F32(samples) => has_distinct_bits(samples, f32::to_bits),
        FlatSamples::U32(samples) => has_distinct_bits(samples, u32::from),
    }
}

fn differ(a: &Channel, b: &Channel) -> bool {
    if a.sample_data == b.sample_data {
        return false;
    }
    let mut pairs = a.sample_data.values_as_f32().zip(b.sample_data.values_as_f32());
    pairs.any(|(a, b)| (a - b).abs() > SAME_HEIGHT_TOLERANCE * a.abs().max(1.0))
}

fn convert_error(error: Error) -> ErrorKind {
    match error {
        Error::NotSupported(reason) => ErrorKind::unsupported(reason),
        _ => ErrorKind::malformed(error),
    }
}
