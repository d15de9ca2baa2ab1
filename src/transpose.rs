//! The step from samples that are stored row after row to a matrix's columns.

use nalgebra::DMatrix;

/// The side of the blocks that are transposed at once, in samples. One stays in the cache.
const BLOCK: usize = 96;

/// The matrix of each sample's height. `samples` holds whole rows, and at least one.
pub(crate) fn from_rows<T: Copy>(
    samples: &[T],
    columns: usize,
    height: impl Fn(T) -> f32,
) -> DMatrix<f32> {
    let rows = samples.len() / columns;
    let mut values = vec![0.0; samples.len()];
    // Usual sides are near a power of two, so neighbouring rows compete for one cache set.
    // Going through `block` touches each cache line of the input and the output only once.
    let mut block = [[samples[0]; BLOCK]; BLOCK];
    for (strip, left) in values.chunks_mut(BLOCK * rows).zip((0..).step_by(BLOCK)) {
        let width = strip.len() / rows;
        for (band, top) in samples.chunks(BLOCK * columns).zip((0..rows).step_by(BLOCK)) {
            for (block_row, row) in block.iter_mut().zip(band.chunks(columns)) {
                block_row[..width].copy_from_slice(&row[left..left + width]);
            }
            for (x, column) in (0..BLOCK).zip(strip.chunks_mut(rows)) {
                for (value, block_row) in column[top..].iter_mut().zip(&block) {
                    *value = height(block_row[x]);
                }
            }
        }
    }
    DMatrix::from_vec(rows, columns, values)
}
