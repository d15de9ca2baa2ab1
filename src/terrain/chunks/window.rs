//! From a position to one grid that holds the ground around it.

use std::ops::{Deref, Range};

use nalgebra::DMatrix;

use super::chunk::Chunk;
use super::{ChunkLayout, ChunkRegion, ChunkedTerrain};
use crate::math::{DVec2, Vec2};
use crate::terrain::axis::JUST_BEFORE_A_LINE;
use crate::{Region, Terrain};

/// A copy extends this many cells past the reach, so that no query takes its edge for a border.
pub(super) const PADDING_CELLS: usize = 1;

/// Adding this to an `f32` rounds it to a whole number, and leaves that in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// A border rounds to an `f32` within this fraction of its coordinate.
pub(super) const BORDER_ROUNDING: f64 = f32::EPSILON as f64;

/// No chunk is further from the origin than this, in cells.
const MAX_CELL_INDEX: f64 = (1u64 << 48) as f64;

/// A terrain that has the ground around one point.
pub(crate) enum Window<'a> {
    Borrowed(&'a Terrain),
    Copied(Box<Terrain>),
}

impl Deref for Window<'_> {
    type Target = Terrain;

    #[inline(always)]
    fn deref(&self) -> &Terrain {
        match self {
            Self::Borrowed(terrain) => terrain,
            Self::Copied(terrain) => terrain,
        }
    }
}

/// The constants that convert a position to cells and chunks.
#[derive(Clone, Copy)]
pub(super) struct ChunkGrid {
    pub cells_per_metre: DVec2,
    chunks_per_metre: Vec2,
    /// Added to the bits of a rounded position, it gives the chunk's index.
    index_offsets: [i64; 2],
}

impl ChunkGrid {
    pub fn new(layout: &ChunkLayout, origin_chunk: [i32; 2]) -> Self {
        Self {
            cells_per_metre: Vec2::from(layout.cell_size).as_dvec2().recip(),
            chunks_per_metre: layout.get_chunk_size().recip().as_vec2(),
            index_offsets: origin_chunk
                .map(|index| i64::from(index) - i64::from(ROUNDER.to_bits())),
        }
    }

    /// The index of the chunk at `point`. It may be wrong on a border, and very far from the origin.
    #[inline(always)]
    fn estimate_index(&self, point: Vec2) -> [i64; 2] {
        let rounded = (point * self.chunks_per_metre - 0.5) + ROUNDER;
        let [x, z] = rounded.to_array().map(|number| i64::from(number.to_bits()));
        [x + self.index_offsets[0], z + self.index_offsets[1]]
    }
}

impl ChunkedTerrain {
    /// The index of the chunk at `x`, `z`, whether or not it is loaded. A border belongs to the
    /// chunk with the greater index.
    pub fn get_chunk_index(&self, x: f32, z: f32) -> [i32; 2] {
        let position = Vec2::new(x, z).as_dvec2() / self.layout.get_chunk_size();
        [0, 1].map(|axis| (position[axis].floor() + f64::from(self.origin_chunk[axis])) as i32)
    }

    /// A grid with all the loaded ground within `reach` metres of `point` along X and Z, unless there is none.
    #[inline(always)]
    pub(crate) fn get_window(&self, point: Vec2, reach: Vec2) -> Option<Window<'_>> {
        match self.borrow_window(point, reach) {
            Some(terrain) => Some(Window::Borrowed(terrain)),
            None => self.copy_window(point, reach).map(Window::Copied),
        }
    }

    /// A chunk whose window has all the cells within `reach` metres of `point`, if all are loaded.
    #[inline(always)]
    pub(crate) fn borrow_window(&self, point: Vec2, reach: Vec2) -> Option<&Terrain> {
        let chunk = self.chunks.get(self.grid.estimate_index(point))?;
        let (min, max) = chunk.loaded_extent;
        let is_inside = (point - reach).cmpge(min).all() & (point + reach).cmple(max).all();
        (is_inside || self.is_apron_sufficient(chunk, point, reach)).then_some(&chunk.window)
    }

    #[cold]
    #[inline(never)]
    fn is_apron_sufficient(&self, chunk: &Chunk, point: Vec2, reach: Vec2) -> bool {
        let cells = self.find_cells_around(point, reach);
        let (padded, local) =
            (cells.grow_region(PADDING_CELLS, PADDING_CELLS), chunk.to_local_cells(&cells));
        let is_disjoint =
            |missing_cells: &Region| missing_cells.intersect_region(&local).is_empty();
        padded.intersect_region(&chunk.window_cells) == padded
            && chunk.window.apron.missing_cells.iter().all(is_disjoint)
    }

    /// The loaded cells around `point` as a grid of their own. It ends where they do, and has holes
    /// for the missing cells within that rectangle.
    #[cold]
    #[inline(never)]
    fn copy_window(&self, point: Vec2, reach: Vec2) -> Option<Box<Terrain>> {
        let cells = self.find_cells_around(point, reach);
        self.find_chunks(&cells).next()?;
        self.copy_cells(&cells.grow_region(PADDING_CELLS, PADDING_CELLS)).map(Box::new)
    }

    pub(super) fn copy_cells(&self, cells: &ChunkRegion) -> Option<Terrain> {
        let get_part = |chunk: &Chunk| chunk.get_own_cells().intersect_region(cells);
        let bounds = self.find_chunks(cells).map(get_part).reduce(|a, b| a.merge_region(&b))?;
        let all_cells = bounds.to_local(&bounds);
        let (rows, columns) = (all_cells.rows.end + 1, all_cells.columns.end + 1);
        let mut copy = self.layout.create_grid(DMatrix::repeat(rows, columns, f32::NAN), false);
        copy.set_first_lines(self.get_first_lines(&bounds));
        let count_cells = |cells: Region| cells.rows.len() * cells.columns.len();
        let parts = self.find_chunks(cells).map(|chunk| get_part(chunk).to_local(&bounds));
        if parts.map(count_cells).sum::<usize>() < count_cells(all_cells.clone()) {
            all_cells.indices().for_each(|(row, column)| copy.set_removed(row, column, true));
        }
        for chunk in self.find_chunks(cells) {
            let part = get_part(chunk);
            copy.copy_cells(&part.to_local(&bounds), (&chunk.window, &chunk.to_local_cells(&part)));
        }
        copy.summarise_all();
        Some(copy)
    }

    /// The cells within `reach` metres of `point`, with a margin for the rounding of a border.
    pub(super) fn find_cells_around(&self, point: Vec2, reach: Vec2) -> ChunkRegion {
        let centre = point.as_dvec2() * self.grid.cells_per_metre;
        let rounding = (centre.abs() * BORDER_ROUNDING + JUST_BEFORE_A_LINE).min(DVec2::ONE);
        let reach = self.grid.cells_per_metre * reach.as_dvec2() + rounding;
        self.to_region((centre - reach).floor(), (centre + reach).floor())
    }

    /// The rectangle from `first` to `last` inclusive, which are whole numbers of cells from the
    /// origin. It is empty for NaN.
    pub(super) fn to_region(&self, first: DVec2, last: DVec2) -> ChunkRegion {
        let origin = self.get_origin_lines();
        let get_range = |axis: usize| -> Range<i64> {
            let [start, end] = [first[axis], last[axis] + 1.0]
                .map(|line| line.clamp(-MAX_CELL_INDEX, MAX_CELL_INDEX) as i64 + origin[axis]);
            if first[axis] <= last[axis] { start..end } else { start..start }
        };
        ChunkRegion::new(get_range(1), get_range(0))
    }

    /// The distance from the origin to the corner of `cells` along X and Z, in cells.
    pub(super) fn get_first_lines(&self, cells: &ChunkRegion) -> [i64; 2] {
        let [column, row] = self.get_origin_lines();
        [cells.columns.start - column, cells.rows.start - row]
    }

    /// The column and the row at X = 0, Z = 0.
    pub(super) fn get_origin_lines(&self) -> [i64; 2] {
        self.origin_chunk.map(|index| i64::from(index) * self.layout.cells_per_side as i64)
    }

    pub(crate) fn get_corner_xz(&self, index: [i32; 2]) -> DVec2 {
        let to_vector = |index: [i32; 2]| DVec2::from(index.map(f64::from));
        (to_vector(index) - to_vector(self.origin_chunk)) * self.layout.get_chunk_size()
    }

    /// A loaded chunk that has `point` in or on its border.
    #[cold]
    pub(super) fn find_chunk_at(&self, point: Vec2) -> Option<&Chunk> {
        let chunks = self.find_chunks(&self.find_cells_around(point, Vec2::ZERO));
        chunks.filter(|chunk| chunk.clamp_position(point) == point).last()
    }

    #[inline(always)]
    fn is_loaded_at(&self, point: Vec2) -> bool {
        self.borrow_window(point, Vec2::ZERO).is_some() || self.find_chunk_at(point).is_some()
    }

    pub(crate) fn find_missing_chunk(&self, point: Vec2) -> Option<[i32; 2]> {
        (!self.is_loaded_at(point)).then(|| self.get_chunk_index(point.x, point.y))
    }

    /// The nearest point of a loaded chunk, preferably on a border that lies between it and `start`.
    /// Otherwise a move along a missing chunk would stop at its corner.
    pub(crate) fn clamp_position(&self, point: Vec2, start: Vec2) -> Vec2 {
        if self.is_loaded_at(point) { point } else { self.find_nearest_border(point, start) }
    }

    #[cold]
    fn find_nearest_border(&self, point: Vec2, start: Vec2) -> Vec2 {
        let side = self.layout.cells_per_side;
        let cells = self.find_cells_around(point, Vec2::ZERO).grow_region(side, side);
        find_nearest_point(self.find_chunks(&cells), point, start)
            .or_else(|| find_nearest_point(self.iter_chunks(), point, start))
            .unwrap_or(point)
    }
}

fn find_nearest_point<'a>(
    chunks: impl Iterator<Item = &'a Chunk>,
    point: Vec2,
    start: Vec2,
) -> Option<Vec2> {
    // In `f32`, a long offset along one axis would hide a short one along the other.
    let get_distance = |other: &Vec2| other.as_dvec2().distance_squared(point.as_dvec2());
    let points = chunks.map(|chunk| chunk.clamp_position(point));
    let is_far_side = |other: &Vec2| (start - *other).dot(*other - point) < 0.0;
    points.min_by(|a, b| {
        is_far_side(a).cmp(&is_far_side(b)).then(get_distance(a).total_cmp(&get_distance(b)))
    })
}
