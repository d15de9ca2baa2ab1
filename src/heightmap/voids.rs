//! Replacement of no-data samples by NaN.

use nalgebra::DMatrix;

/// The smallest magnitude that is always a void. It covers the fill values 1e20, 1e30, netCDF's
/// 9.97e36 and every rounding of `f32::MAX`, and is above every 64-bit integer.
const MIN_FILL_MAGNITUDE: f32 = 1e20;

/// No-data values that files often use without declaring them.
const SENTINELS: [f32; 12] = [
    -9999.0,
    -32_767.0,
    -32_768.0,
    -99_999.0,
    -999_999.0,
    i32::MIN as f32,
    9999.0,
    32_767.0,
    65_535.0,
    99_999.0,
    i32::MAX as f32,
    u32::MAX as f32,
];
const MIN_SENTINEL_MAGNITUDE: f32 = 9999.0;

/// A sentinel is a real height if another sample differs from it by at most this fraction, as in
/// an ocean trench or a map in centimetres.
const SENTINEL_ISOLATION_RATIO: f32 = 0.05;

/// The samples that are scanned together. A block stays in the L1 cache.
const BLOCK_LENGTH: usize = 4096;

/// Replaces `no_data`, fill values, and each sentinel that is isolated from the other samples.
pub(super) fn replace_no_data(values: &mut DMatrix<f32>, no_data: Option<f32>) {
    let mut is_present = [false; SENTINELS.len()];
    // No sample equals NaN.
    let no_data = no_data.unwrap_or(f32::NAN);
    for block in values.as_mut_slice().chunks_mut(BLOCK_LENGTH) {
        if may_have_no_data(block, no_data) && replace_in_block(block, no_data) {
            for (is_present, sentinel) in is_present.iter_mut().zip(&SENTINELS) {
                *is_present = *is_present || block.contains(sentinel);
            }
        }
    }
    for (sentinel, is_present) in SENTINELS.into_iter().zip(is_present) {
        if is_present && is_isolated(values.as_slice(), sentinel) {
            replace_value(values, sentinel);
        }
    }
}

pub(super) fn replace_value(values: &mut DMatrix<f32>, no_data: f32) {
    for value in values.as_mut_slice() {
        *value = if *value == no_data { f32::NAN } else { *value };
    }
}

/// Replaces the values where `mask`, which has the same shape, is 0.
pub(super) fn apply_mask(values: &mut DMatrix<f32>, mask: &DMatrix<f32>) {
    for (value, &opacity) in values.as_mut_slice().iter_mut().zip(mask.as_slice()) {
        *value = if opacity == 0.0 { f32::NAN } else { *value };
    }
}

/// A read-only test that most blocks fail. The fold has no branch, so that it vectorizes.
fn may_have_no_data(block: &[f32], no_data: f32) -> bool {
    block.iter().fold(false, |found, &sample| {
        found | (sample == no_data) | (sample.abs() >= MIN_SENTINEL_MAGNITUDE)
    })
}

/// Returns whether a remaining sample is large enough to be a sentinel.
fn replace_in_block(block: &mut [f32], no_data: f32) -> bool {
    let mut has_large_sample = false;
    for sample in block {
        let is_void = (*sample == no_data) | (sample.abs() >= MIN_FILL_MAGNITUDE);
        *sample = if is_void { f32::NAN } else { *sample };
        has_large_sample |= sample.abs() >= MIN_SENTINEL_MAGNITUDE;
    }
    has_large_sample
}

fn is_isolated(samples: &[f32], sentinel: f32) -> bool {
    let max_distance = SENTINEL_ISOLATION_RATIO * sentinel.abs();
    !samples
        .iter()
        .any(|&sample| (sample - sentinel).abs() <= max_distance && !SENTINELS.contains(&sample))
}
