//! The steepest slope near each point, which tells a step that no cliff can touch the body.

use super::pyramid::{Summary, strip};
use super::surface::Corners;
use super::{Diagonal, Region, SurfaceSample, Terrain};
use crate::math::{Vec2, fast_max, get_exponent};

/// A slope in one byte. A smaller byte always means a gentler slope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Steepness(u8);

impl Steepness {
    /// The ground across a hole may be at any height, so a hole counts as a cliff.
    const HOLE: Self = Self(u8::MAX);

    /// From the square of the rise in metres a metre. The float's exponent and first three bits
    /// make a logarithmic scale, with steps of about 4% in the slope.
    #[inline(always)]
    pub fn from_squared(gradient_squared: f32) -> Self {
        const DROPPED_BITS: u32 = f32::MANTISSA_DIGITS - 4;
        const GENTLEST: i32 = ((1.0f32 / 65_536.0).to_bits() >> DROPPED_BITS) as i32;
        let steps = (gradient_squared.to_bits() >> DROPPED_BITS) as i32 - GENTLEST;
        Self(steps.clamp(0, 255) as u8)
    }
}

impl Summary for Steepness {
    const EMPTY: Self = Self(0);
    const SHIFT: usize = 1;
    // The squares overlap, so that any small area lies within a single one.
    const SPAN: usize = 2;

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Terrain {
    /// Whether the whole terrain is surely gentler than `limit`.
    #[inline(always)]
    pub(crate) fn is_gentler_than(&self, limit: Steepness) -> bool {
        self.steepest < limit
    }

    /// Whether all ground within `reach` metres of a point is surely gentler than `limit`.
    #[inline(always)]
    pub(crate) fn is_gentle_around(&self, point: Vec2, reach: f32, limit: Steepness) -> bool {
        let (place, is_inner) = self.inner_place(point.x, point.y);
        if is_inner {
            return self.is_gentle_near(place.row, place.column, reach, limit);
        }
        std::hint::cold_path();
        let column = self.x.nearest_cell(self.x.to_cells(point.x));
        let row = self.z.nearest_cell(self.z.to_cells(point.y));
        self.is_gentler_than(limit) || self.is_gentle_by_pyramid(row, column, reach, limit)
    }

    /// The ground at a point away from the grid's borders, and the answer of `is_gentle_around`.
    #[inline(always)]
    pub(crate) fn survey(
        &self,
        point: Vec2,
        reach: f32,
        limit: Steepness,
    ) -> Option<(SurfaceSample, bool)> {
        let (place, is_inner) = self.inner_place(point.x, point.y);
        if is_inner && self.is_gentle_near(place.row, place.column, reach, limit) {
            Some((self.sample_cell(place), true))
        } else if is_inner && !self.is_missing(place.row, place.column) {
            Some((self.sample_cell(place), false))
        } else {
            None
        }
    }

    #[inline(always)]
    fn is_gentle_near(&self, row: usize, column: usize, reach: f32, limit: Steepness) -> bool {
        if self.is_gentler_than(limit) {
            true
        } else if reach < self.finest_cell {
            self.steepness_beside(row, column).is_some_and(|&steepest| steepest < limit)
        } else {
            self.is_gentle_by_pyramid(row, column, reach, limit)
        }
    }

    /// The steepest of an inner cell and those beside it. For any other cell it means nothing.
    #[inline(always)]
    pub(super) fn steepness_beside(&self, row: usize, column: usize) -> Option<&Steepness> {
        self.steepness.lowest_square(row.wrapping_sub(1), column.wrapping_sub(1))
    }

    #[inline(always)]
    fn is_gentle_by_pyramid(
        &self,
        row: usize,
        column: usize,
        reach: f32,
        limit: Steepness,
    ) -> bool {
        // A square of level n holds any cell, with the 2^n cells on each side of it.
        let level = get_exponent(self.in_cells(reach)).saturating_sub(get_exponent(0.5)) as usize;
        level < self.steepness.level_count() && {
            let [row, column] = [row, column].map(|cell| cell.saturating_sub(1 << level));
            *self.steepness.square(level, row, column) < limit
        }
    }

    #[inline(always)]
    pub(super) fn summarise_steepness(&mut self, cells: &Region) {
        let (heights, holes, diagonal) = (&self.heights, &self.holes, self.diagonal);
        let per_metre = self.grid.cells_per_metre.as_vec2();
        self.steepness.update(
            cells,
            #[inline(always)]
            |column, rows, slopes| {
                for (slope, cell) in slopes.iter_mut().zip(strip(heights, column, rows.clone())) {
                    let squared = steeper_triangle_squared(cell, diagonal, per_metre);
                    *slope = slope.merge(Steepness::from_squared(squared));
                }
                if holes.any {
                    let first = column * heights.nrows() + rows.start;
                    for (offset, cell) in strip(heights, column, rows).enumerate() {
                        if holes.includes(first + offset, cell) {
                            slopes[offset] = Steepness::HOLE;
                        }
                    }
                }
            },
        );
        self.steepest = self.steepness.top();
    }
}

/// The square of the greater of a cell's two slopes, each in metres a metre.
#[inline(always)]
fn steeper_triangle_squared(cell: Corners, diagonal: Diagonal, per_metre: Vec2) -> f32 {
    let [near, far] = cell.get_gradients(diagonal, per_metre);
    fast_max(near.length_squared(), far.length_squared())
}
