//! The lowest and highest ground in each square of the grid, which lets rays skip empty space.

use std::ops::Range;

use multiversion::multiversion;
use nalgebra::DMatrix;

use super::pyramid::{Summary, strip};
use super::surface::Corners;
use super::{Region, Terrain};
use crate::math::{fast_max, fast_min};

/// A range of heights above the terrain's origin, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Relief {
    pub low: f32,
    pub high: f32,
}

impl Summary for Relief {
    const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };
    const SHIFT: usize = 2;
    const SPAN: usize = 1;

    /// A NaN in `other` is passed over.
    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self { low: fast_min(other.low, self.low), high: fast_max(other.high, self.high) }
    }
}

impl Terrain {
    #[inline(always)]
    pub(super) fn summarise_relief(&mut self, cells: &Region) {
        let heights = &self.heights;
        self.relief.update(
            cells,
            #[inline(always)]
            |column, rows, reliefs| {
                merge_strip(heights, column, rows, reliefs);
            },
        );
    }
}

/// A function of its own, so that the compiler knows that the slices do not overlap, and vectorises.
#[multiversion(targets("x86_64+avx2"))]
fn merge_strip(heights: &DMatrix<f32>, column: usize, rows: Range<usize>, reliefs: &mut [Relief]) {
    for (relief, Corners { h00, h01, h10, h11 }) in
        reliefs.iter_mut().zip(strip(heights, column, rows))
    {
        for height in [h00, h01, h10, h11] {
            *relief = relief.merge(Relief { low: height, high: height });
        }
    }
}
