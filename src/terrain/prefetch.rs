//! Bringing ground into the cache before it is needed. On a large map, waiting for it takes longer
//! than all of a step's arithmetic.

use super::axis::Axis;
use super::{Steepness, Terrain};
use crate::math::{Vec2, prefetch};

/// Adding this to an `f32` leaves its whole part in 16 bits, above `FRACTION_BITS` of the rest.
const ROUNDER: f32 = (1 << u16::BITS) as f32;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1 - u16::BITS;

/// From a point to its cell in a few instructions. It may be a cell off, which a hint can afford.
#[derive(Clone, Copy)]
pub(super) struct RoughGrid {
    cells_per_metre: Vec2,
    start: Vec2,
}

impl RoughGrid {
    pub fn new(x: &Axis, z: &Axis) -> Self {
        let cells_per_metre = Vec2::new(x.cell_size, z.cell_size).recip();
        Self { cells_per_metre, start: ROUNDER - Vec2::new(x.min, z.min) * cells_per_metre }
    }

    /// The column and the row. Off the grid they mean nothing.
    #[inline(always)]
    fn cell(self, point: Vec2) -> [usize; 2] {
        let cells = point * self.cells_per_metre + self.start;
        cells.to_array().map(|cell| usize::from((cell.to_bits() >> FRACTION_BITS) as u16))
    }
}

impl Terrain {
    /// Starts to fetch what a [`Terrain::survey`] of this point will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, point: Vec2, limit: Steepness) {
        let ([column, row], rows) = (self.rough_grid.cell(point), self.rows() as u32 as usize);
        let cell = column * rows + row;
        if let Some(span) = self.heights.as_slice().get(cell..cell + rows + 2) {
            for corner in [0, 1, rows, rows + 1] {
                prefetch(&span[corner]);
            }
            if !self.is_gentler_than(limit)
                && let Some(steepness) = self.steepness_beside(row, column)
            {
                prefetch(steepness);
            }
        }
    }
}
