//! Notices a raw file that is read with the wrong sample type or byte order.
//!
//! In terrain, two samples predict the next one well, and a wrong reading spoils that. So readings
//! are compared by their *surprise*: the bits that the prediction's errors would take to store, for
//! each byte of the file. It runs from 0 for a plane to about 8 for noise, whatever the sample type.

use std::collections::BTreeSet;

use super::raw::{Layout, USUAL_TYPES};
use super::{ByteOrder, ErrorKind, ReadOptions, SampleType};

/// The bits of three neighbouring samples.
type Run = [u32; 3];

/// The most places in the file that are looked at.
const PROBES: usize = 8192;

/// With fewer bytes probed than this, a steep or hand-made map cannot be told from noise.
const FEWEST_BYTES: usize = 100;

/// The most distinct heights in a map that counts as drawn in terraces.
const FEW_LEVELS: usize = 16;

/// The bits that an error's sign and length take.
const ERROR_OVERHEAD: f32 = 2.5;

/// The surprise from which a reading is noise, even with no better one in sight.
const NOISE: f32 = 7.6;

/// A reading is clearly better if its surprise is lower by this factor, and by more than chance.
const BETTER_FACTOR: f32 = 0.85;

/// What chance can do to the surprise of one byte. Over n bytes, it is √n times less.
const CHANCE: f32 = 16.0;

/// The magnitudes, besides 0, that heights have in any unit. Scrambled floats mostly lie outside.
const PLAUSIBLE_FLOATS: std::ops::Range<f32> = 1e-20..1e8;

/// Refuses a reading that looks wrong, but never questions an option that the caller has set.
pub(super) fn check(
    bytes: &[u8],
    columns: usize,
    layout: Layout,
    options: &ReadOptions,
) -> Result<(), ErrorKind> {
    let row_bytes = columns * layout.sample_type.bytes();
    let Some(own) = surprise(bytes, row_bytes, layout) else { return Ok(()) };
    let chance = CHANCE / (bytes.len().min(PROBES * layout.sample_type.bytes()) as f32).sqrt();
    let likely = rivals(layout, options)
        .filter(|rival| bytes.len().is_multiple_of(rival.sample_type.bytes()))
        .filter_map(|rival| Some((rival, surprise(bytes, row_bytes, rival)?)))
        .filter(|&(_, theirs)| theirs < own * BETTER_FACTOR && theirs < own - chance)
        .min_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(rival, _)| (rival.sample_type, rival.byte_order));

    let is_default_reading = options.sample_type.is_none() && options.byte_order.is_none();
    if likely.is_some() || (is_default_reading && own > NOISE) {
        return Err(ErrorKind::Noise { likely });
    }
    Ok(())
}

/// The layouts that agree with the options. Narrower samples are left out, because 8-bit heights
/// that were widened to 16 bits would look better that way.
fn rivals(layout: Layout, options: &ReadOptions) -> impl Iterator<Item = Layout> {
    let types = options.sample_type.map_or(USUAL_TYPES.to_vec(), |chosen| vec![chosen]);
    types
        .into_iter()
        .filter(move |sample_type| sample_type.bytes() >= layout.sample_type.bytes())
        .flat_map(|sample_type| {
            [ByteOrder::Little, ByteOrder::Big].map(|byte_order| Layout { sample_type, byte_order })
        })
        .filter(|rival| options.byte_order.is_none_or(|chosen| chosen == rival.byte_order))
}

/// In bits for each byte, or `None` if the file is too small to tell.
fn surprise(bytes: &[u8], row_bytes: usize, layout: Layout) -> Option<f32> {
    let width = layout.sample_type.bytes();
    let runs: Vec<Run> = probes(bytes.len() / width)
        .map(|index| index * width)
        .filter(|start| start % row_bytes + 3 * width <= row_bytes)
        .map(|start| [0, 1, 2].map(|index| layout.bits(&bytes[start + index * width..])))
        .collect();
    if runs.len() * width < FEWEST_BYTES {
        return None;
    }

    let is_terraced = has_few_levels(&runs);
    let is_float = layout.sample_type == SampleType::F32;
    let error = |run: Run| {
        // In a map drawn with a few levels, a step is no surprise, however high it is.
        let is_step = is_terraced && (run[0] == run[1] || run[1] == run[2]);
        let is_plausible = !is_float || run.into_iter().all(is_plausible_float);
        is_plausible.then(|| if is_step { 0 } else { prediction_error(run, width) })
    };
    let errors: Vec<_> = runs.into_iter().map(error).collect();
    Some(total_bits(&errors, width) / (errors.len() * width) as f32)
}

fn has_few_levels(runs: &[Run]) -> bool {
    let mut levels = BTreeSet::new();
    runs.as_flattened().iter().all(|sample| {
        levels.insert(sample);
        levels.len() <= FEW_LEVELS
    })
}

/// The bits that would store the errors. `None` stands for samples that cannot be heights.
fn total_bits(errors: &[Option<u32>], width: usize) -> f32 {
    // Low bits that no error uses are padding, as in 8-bit heights shifted up to 16.
    let padding = errors.iter().flatten().fold(0, |used, error| used | error).trailing_zeros();
    let bits = errors.iter().map(|error| match error {
        Some(0) => 0.0,
        Some(error) => ((error >> padding) as f32).log2() + ERROR_OVERHEAD,
        None => 8.0 * width as f32,
    });
    bits.sum()
}

/// How far the third sample is off the line through the first two, as integers of `width` bytes.
fn prediction_error([first, second, third]: Run, width: usize) -> u32 {
    let error = third.wrapping_sub(second).wrapping_sub(second.wrapping_sub(first));
    let unused_bits = 32 - 8 * width;
    (error << unused_bits).cast_signed().unsigned_abs() >> unused_bits
}

fn is_plausible_float(bits: u32) -> bool {
    /// Programs mark voids with ±`f32::MAX`, rounded in various ways. Accepting the rarer, smaller
    /// fill values too would make random bits plausible.
    const MIN_VOID_MAGNITUDE: f32 = 1e38;

    let magnitude = f32::from_bits(bits).abs();
    magnitude == 0.0
        || magnitude.is_nan()
        || magnitude >= MIN_VOID_MAGNITUDE
        || PLAUSIBLE_FLOATS.contains(&magnitude)
}

/// Indices spread over `0..samples`, by an irrational stride that is in step with no row length.
fn probes(samples: usize) -> impl Iterator<Item = usize> {
    (0..PROBES.min(samples)).map(move |probe| {
        ((probe as f64 * std::f64::consts::SQRT_2).fract() * samples as f64) as usize
    })
}
