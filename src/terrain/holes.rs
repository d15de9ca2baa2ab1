//! Cells without ground: those around a void, and those that the game has removed.

use super::axis::Axis;
use super::surface::Corners;
use super::{SurfaceSample, Terrain};
use crate::math::Vec2;

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Debug)]
pub(super) struct Holes {
    /// False until the first void or removed cell, so that whole terrains pay one branch.
    pub any: bool,
    /// A bit for each cell, or nothing until a cell is removed.
    removed: Vec<u64>,
}

impl Holes {
    pub fn new(has_voids: bool) -> Self {
        Self { any: has_voids, removed: Vec::new() }
    }

    pub fn has_removed_cells(&self) -> bool {
        !self.removed.is_empty()
    }

    #[inline]
    pub fn includes(&self, cell: usize, Corners { h00, h01, h10, h11 }: Corners) -> bool {
        (h00 + h01 + h10 + h11).is_nan() || self.is_removed(cell)
    }

    #[inline]
    pub fn is_removed(&self, cell: usize) -> bool {
        self.removed.get(cell / WORD).is_some_and(|word| word >> (cell % WORD) & 1 == 1)
    }
}

impl Terrain {
    /// Whether this cell has no ground, because it is removed, touches a void or is off the grid.
    pub fn is_hole(&self, row: usize, column: usize) -> bool {
        row >= self.z.cells || column >= self.x.cells || self.is_missing(row, column)
    }

    /// As `is_hole`, for a cell on the grid.
    #[inline(always)]
    pub(super) fn is_missing(&self, row: usize, column: usize) -> bool {
        let cell = self.cell_index(row, column);
        self.holes.any && self.holes.includes(cell, self.corners(cell))
    }

    /// The plane from rim to rim of a hole that is no more than `widest` metres across.
    #[cold]
    pub(crate) fn span_of_slot(&self, point: Vec2, widest: f32) -> Option<SurfaceSample> {
        let (row, column) =
            (self.z.cells_touching(point.y)?.start, self.x.cells_touching(point.x)?.start);
        let along_x =
            rims(&self.x, column, widest, |column| self.is_hole(row, column)).map(|rims| (0, rims));
        let along_z =
            || rims(&self.z, row, widest, |row| self.is_hole(row, column)).map(|rims| (1, rims));
        let (axis, [first, last]) = along_x.or_else(along_z)?;
        let rim_at = |line: f32| {
            let mut on_rim = point;
            on_rim[axis] = line;
            self.sample_surface(on_rim)
        };
        let (near, far, share) =
            (rim_at(first)?, rim_at(last)?, (point[axis] - first) / (last - first));
        let mut gradient = near.gradient.lerp(far.gradient, share);
        gradient[axis] = (far.height - near.height) / (last - first);
        Some(SurfaceSample { height: near.height + (far.height - near.height) * share, gradient })
    }

    pub(super) fn set_removed(&mut self, row: usize, column: usize, removed: bool) {
        let cell = self.cell_index(row, column);
        if self.holes.is_removed(cell) == removed {
            return;
        }
        if self.holes.removed.is_empty() {
            // Zeroed pages are mapped when first used, so this does not cost by the map's size.
            self.holes.removed = vec![0; self.heights.len().div_ceil(WORD)];
        }
        self.holes.removed[cell / WORD] ^= 1 << (cell % WORD);
        self.holes.any = true;
    }

    /// The (row, column) of every cell that the game has removed.
    #[cfg(feature = "serde")]
    pub(super) fn removed_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let cells = 0..self.holes.removed.len() * WORD;
        cells
            .filter(|&cell| self.holes.is_removed(cell))
            .map(|cell| (cell % self.rows(), cell / self.rows()))
    }
}

/// The coordinates of the ground on each side of a run of holes, if that is narrow enough.
fn rims(
    axis: &Axis,
    cell: usize,
    widest: f32,
    is_hole: impl Fn(usize) -> bool,
) -> Option<[f32; 2]> {
    let most = (widest / axis.cell_size) as usize;
    let first = (cell.saturating_sub(most)..cell).rev().find(|&cell| !is_hole(cell))? + 1;
    let last = (cell + 1..=first + most).find(|&cell| !is_hole(cell))?;
    Some([(axis.line(first) as f32).next_down(), (axis.line(last) as f32).next_up()])
}
