//! From world coordinates to cells, along X and Z.
//!
//! The arithmetic is in `f64`, so a point keeps all of its precision however far it lies from
//! the grid's origin. A chunk counts its lines from the world's origin, so that it gets the same
//! bits as one grid.

use std::ops::Range;

use crate::math::{DVec2, ROUNDER, Vec2, fast_max, fast_min};

/// How far short of a grid line, in cells, a point still lies on it.
const ON_THE_LINE: f64 = 1e-9;

/// A point on a grid line that is put back by this, in cells, is in the cell before.
pub(super) const JUST_BEFORE_A_LINE: f64 = 2.0 * ON_THE_LINE;

/// Rounds numbers down to indices that count from a chosen integer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor(u64);

impl Floor {
    pub const FROM_ZERO: Self = Self::new(0);

    /// `first` is the number that has index 0.
    pub const fn new(first: i64) -> Self {
        Self(ROUNDER.to_bits().wrapping_add_signed(first))
    }

    /// The index of `number`, and `number` rounded down. The index wraps for a number below the
    /// first, and is huge for one that is huge or NaN.
    #[inline(always)]
    pub fn round_down(self, number: f64) -> (u64, f64) {
        let shifted = (number - (0.5 - ON_THE_LINE)) + ROUNDER;
        (shifted.to_bits().wrapping_sub(self.0), shifted - ROUNDER)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// The first grid line, in metres.
    pub min: f32,
    /// The last grid line, in metres.
    pub max: f32,
    pub cell_size: f32,
    pub cells: usize,
    pub cells_per_metre: f64,
    origin: f64,
    /// The distance from `origin` to the first grid line, in cells.
    first_line: f64,
    last_cell: f64,
    inner_cells: u64,
}

impl Axis {
    pub fn new(origin: f32, cell_size: f32, samples: usize) -> Self {
        Self::with_first_line(origin, 0, cell_size, samples)
    }

    /// An axis whose first grid line lies `first_line` cells from `origin`.
    pub fn with_first_line(origin: f32, first_line: i64, cell_size: f32, samples: usize) -> Self {
        let (cells, first_line) = (samples - 1, first_line as f64);
        let last_line = first_line + cells as f64;
        let round_once = |line: f64| (f64::from(origin) + f64::from(cell_size) * line) as f32;
        // A caller's own sum for the far border may round either way, and must be on the grid.
        let rounded_twice = origin + cell_size * last_line as f32;
        Self {
            min: round_once(first_line),
            max: fast_max(round_once(last_line), rounded_twice),
            cell_size,
            cells,
            cells_per_metre: f64::from(cell_size).recip(),
            origin: origin.into(),
            first_line,
            last_cell: (cells - 1) as f64,
            inner_cells: cells as u64 - 1,
        }
    }

    /// False for NaN.
    #[inline(always)]
    pub fn contains(&self, metres: f32) -> bool {
        (metres >= self.min) & (metres <= self.max)
    }

    /// The distance from the first grid line, in cells.
    #[inline(always)]
    pub fn to_cells(self, metres: f32) -> f64 {
        (f64::from(metres) - self.origin) * self.cells_per_metre - self.first_line
    }

    /// Where a grid line lies, in metres.
    #[inline]
    pub fn line(&self, index: usize) -> f64 {
        self.origin + f64::from(self.cell_size) * (self.first_line + f64::from(index as u32))
    }

    /// Whether a cell from `Grid::locate` is surely on the grid. The first may hold a point just off it.
    #[inline(always)]
    pub fn is_inner(&self, cell: u64) -> bool {
        cell.wrapping_sub(1) < self.inner_cells
    }

    /// The cell that is nearest to any distance in cells.
    #[inline(always)]
    pub fn nearest_cell(&self, cells: f64) -> usize {
        Floor::FROM_ZERO.round_down(fast_min(fast_max(cells, 0.0), self.last_cell)).0 as usize
    }

    /// The cell that holds a point, or the two that meet at it, unless it is off the grid.
    pub fn cells_touching(&self, metres: f32) -> Option<Range<usize>> {
        let cells = self.to_cells(metres);
        self.contains(metres)
            .then(|| self.nearest_cell(cells - JUST_BEFORE_A_LINE)..self.nearest_cell(cells) + 1)
    }

    /// The cells within `reach` metres of a point, or the nearest one if there are none.
    #[inline]
    pub fn cells_around(&self, metres: f32, reach: f32) -> Range<usize> {
        let (centre, reach) = (self.to_cells(metres), f64::from(reach) * self.cells_per_metre);
        self.nearest_cell(centre - reach)..self.nearest_cell(centre + reach) + 1
    }

    /// The grid lines within `reach` metres of a point.
    pub fn lines_around(&self, metres: f32, reach: f32) -> Range<usize> {
        let end = (self.to_cells(metres + reach).floor() + 1.0) as usize;
        let end = end.min(self.cells + 1);
        (self.to_cells(metres - reach).ceil() as usize).min(end)..end
    }
}

/// Both axes side by side, so that one instruction serves the two.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct Grid {
    origin: DVec2,
    pub cells_per_metre: DVec2,
    floors: [Floor; 2],
}

impl Grid {
    pub fn new(x: &Axis, z: &Axis) -> Self {
        Self {
            origin: DVec2::new(x.origin, z.origin),
            cells_per_metre: DVec2::new(x.cells_per_metre, z.cells_per_metre),
            floors: [x, z].map(|axis| Floor::new(axis.first_line as i64)),
        }
    }

    /// A point's column and row, each with the fraction across it.
    #[inline(always)]
    pub fn locate(&self, point: Vec2) -> [(u64, f64); 2] {
        let cells = (point.as_dvec2() - self.origin) * self.cells_per_metre;
        let (column, left) = self.floors[0].round_down(cells.x);
        let (row, top) = self.floors[1].round_down(cells.y);
        [(column, cells.x - left), (row, cells.y - top)]
    }
}
