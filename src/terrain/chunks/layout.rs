//! The geometry that all chunks have in common, and the work on a chunk that needs nothing else.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use nalgebra::DMatrix;
use rapier3d::geometry::SharedShape;

use super::chunk::{Chunk, wrap_error};
use super::{APRON_WIDTH, ChunkRegion};
use crate::error::check_range;
use crate::math::{DVec2, Vec2};
use crate::terrain::axis::Axis;
use crate::terrain::{axes, check_heights};
use crate::{CellSize, Diagonal, Error, MAX_COORDINATE, MAX_SIDE, Region, Terrain};

const MAX_CELLS_PER_SIDE: usize = MAX_SIDE - 1 - 2 * APRON_WIDTH;

/// The chunk size, cell size and diagonal of a [`ChunkedTerrain`](super::ChunkedTerrain). Send a
/// copy to the threads that prepare its chunks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkLayout {
    pub(super) cells_per_side: usize,
    pub(super) cell_size: [f32; 2],
    pub(super) diagonal: Diagonal,
}

/// A chunk with its collider shapes, for
/// [`ChunkedTerrain::insert_prepared`](super::ChunkedTerrain::insert_prepared).
#[derive(Clone)]
pub struct PreparedChunk {
    pub(super) layout: ChunkLayout,
    pub(super) chunk: Chunk,
    /// One for each tile, or none.
    pub(super) shapes: Vec<SharedShape>,
}

impl ChunkLayout {
    /// How many samples past each border [`ChunkLayout::prepare_chunk`] requests.
    pub const MARGIN: usize = APRON_WIDTH;

    pub(super) fn new(cells_per_side: usize, cell_size: impl CellSize) -> Result<Self, Error> {
        check_range("`cells_per_side`", cells_per_side as f32, 1.0..=MAX_CELLS_PER_SIDE as f32)?;
        let side = cells_per_side + 1 + 2 * APRON_WIDTH;
        let cell_size = axes(side, side, cell_size)?.map(|axis| axis.cell_size);
        Ok(Self { cells_per_side, cell_size, diagonal: Diagonal::default() })
    }

    /// The cells along each side of a chunk.
    pub fn get_cells_per_side(&self) -> usize {
        self.cells_per_side
    }

    /// Builds the chunk at `index` and its collider shapes. It does not depend on the origin.
    ///
    /// `get_height` takes a row and a column, counted from the corner of chunk `[0, 0]`. It is also
    /// called for [`MARGIN`](Self::MARGIN) samples past each border. Where those differ from a
    /// loaded neighbour's, the neighbour's are used, and the insertion rebuilds the colliders.
    ///
    /// # Errors
    /// If a height of the chunk is infinite.
    pub fn prepare_chunk(
        &self,
        index: [i32; 2],
        mut get_height: impl FnMut(i64, i64) -> f32,
    ) -> Result<PreparedChunk, Error> {
        let ChunkRegion { rows, columns } = self.get_window_cells(index);
        let heights = self.create_window_heights(|row, column| {
            get_height(rows.start + row as i64, columns.start + column as i64)
        });
        let chunk = self.create_chunk(index, heights)?;
        let shapes = chunk.window.tiles().map(|tile| tile.shape()).collect();
        Ok(PreparedChunk { layout: *self, chunk, shapes })
    }

    /// A chunk whose apron repeats its border, with no shapes.
    pub(super) fn pad_heights(
        &self,
        index: [i32; 2],
        heights: &DMatrix<f32>,
    ) -> Result<PreparedChunk, Error> {
        self.check_size(index, heights.shape())?;
        let clamp = |line: usize| line.saturating_sub(APRON_WIDTH).min(self.cells_per_side);
        let heights =
            self.create_window_heights(|row, column| heights[(clamp(row), clamp(column))]);
        Ok(PreparedChunk {
            layout: *self,
            chunk: self.create_chunk(index, heights)?,
            shapes: vec![],
        })
    }

    pub(crate) fn check_size(
        &self,
        index: [i32; 2],
        (rows, columns): (usize, usize),
    ) -> Result<(), Error> {
        let expected = self.cells_per_side + 1;
        let is_valid = rows == expected && columns == expected;
        is_valid.then_some(()).ok_or(Error::ChunkSize { index, rows, columns, expected })
    }

    pub(super) fn create_window_heights(
        &self,
        get_height: impl FnMut(usize, usize) -> f32,
    ) -> DMatrix<f32> {
        let side = self.cells_per_side + 1 + 2 * APRON_WIDTH;
        DMatrix::from_fn(side, side, get_height)
    }

    /// `heights` include the apron.
    pub(super) fn create_chunk(
        &self,
        index: [i32; 2],
        mut heights: DMatrix<f32>,
    ) -> Result<Chunk, Error> {
        let all_samples = Region::new(0..heights.nrows(), 0..heights.ncols());
        let has_voids = check_heights(heights.as_slice(), &all_samples).or_else(|_| {
            let side = self.cells_per_side + 1;
            let own = heights.view((APRON_WIDTH, APRON_WIDTH), (side, side)).into_owned();
            check_heights(own.as_slice(), &Region::new(0..side, 0..side))?;
            // The apron is only a prediction, so an invalid height there is not an error.
            heights.iter_mut().filter(|h| h.abs() > MAX_COORDINATE).for_each(|h| *h = f32::NAN);
            Ok(true)
        });
        let mut window = self.create_grid(heights, has_voids.map_err(wrap_error(index))?);
        window.apron.width = APRON_WIDTH;
        window.summarise_all();
        Ok(Chunk::new(index, window, self.get_window_cells(index)))
    }

    /// A terrain at the origin, whose pyramids are still empty.
    pub(super) fn create_grid(&self, heights: DMatrix<f32>, has_voids: bool) -> Terrain {
        let [x, z] = self.cell_size;
        let axes = [Axis::new(0.0, x, heights.ncols()), Axis::new(0.0, z, heights.nrows())];
        Terrain { diagonal: self.diagonal, ..Terrain::from_parts(heights, axes, has_voids) }
    }

    /// A chunk's size along X and Z, in metres.
    pub(super) fn get_chunk_size(&self) -> DVec2 {
        Vec2::from(self.cell_size).as_dvec2() * self.cells_per_side as f64
    }

    pub(super) fn get_own_cells(&self, [x, z]: [i64; 2]) -> ChunkRegion {
        let side = self.cells_per_side as i64;
        ChunkRegion::new(z * side..(z + 1) * side, x * side..(x + 1) * side)
    }

    pub(super) fn get_window_cells(&self, index: [i32; 2]) -> ChunkRegion {
        self.get_own_cells(index.map(i64::from)).grow_region(APRON_WIDTH, APRON_WIDTH)
    }

    /// The X and Z indices of the chunks that own `cells`, or `None` if there are none.
    pub(super) fn get_index_ranges(&self, cells: &ChunkRegion) -> Option<[RangeInclusive<i32>; 2]> {
        let convert = |cells: &Range<i64>| {
            let last_cell = cells.clone().next_back()?;
            let [first, last] =
                [cells.start, last_cell].map(|cell| cell.div_euclid(self.cells_per_side as i64));
            let (first, last) = (first.max(i32::MIN.into()), last.min(i32::MAX.into()));
            Some(i32::try_from(first).ok()?..=i32::try_from(last).ok()?)
        };
        Some([convert(&cells.columns)?, convert(&cells.rows)?])
    }
}

impl PreparedChunk {
    /// The chunk's `[x, z]` index.
    pub fn get_index(&self) -> [i32; 2] {
        self.chunk.index
    }
}

impl fmt::Debug for PreparedChunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedChunk").field("index", &self.get_index()).finish_non_exhaustive()
    }
}
