//! Terrain in chunks that are loaded and unloaded while the game runs.
//!
//! Each chunk is a [`Terrain`] with an apron of its neighbours' cells, so the interpolation, the
//! ray cast, the edits and the colliders are those of one grid. A query that reaches past the
//! apron, or into a missing chunk, gets a temporary copy of the cells around it.

mod chunk;
mod colliders;
mod edit;
mod layout;
mod loading;
mod queries;
mod ray;
mod region;
#[cfg(feature = "serde")]
mod stored;
mod streaming;
mod table;
mod window;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::OnceLock;

use nalgebra::DMatrix;
use rapier3d::parry::bounding_volume::Aabb;

use self::chunk::Chunk;
pub use self::colliders::TileKey;
pub use self::edit::ChunkSample;
pub use self::layout::{ChunkLayout, PreparedChunk};
pub use self::region::ChunkRegion;
pub use self::streaming::StreamingPlan;
use self::table::Table;
use self::window::ChunkGrid;
pub(crate) use self::window::Window;
use super::{CellSize, Diagonal};
use crate::Error;
use crate::math::{Vector, at_height};

/// The width of a chunk's apron, in cells. It holds a collider's skirt, and adds 13% to the samples
/// of a chunk of 256 cells.
const APRON_WIDTH: usize = 8;

/// An unbounded terrain of square chunks, each at an `[x, z]` index.
///
/// Its queries give the same bits as those of a [`Terrain`](crate::Terrain) with the same samples.
/// Neighbouring chunks both hold the samples of their common border. Rows and columns count from
/// the corner of chunk `[0, 0]`, and neither they nor the chunk indices change when the
/// [origin shifts](ChunkedTerrain::shift_origin).
///
/// ```
/// use surefoot::{ChunkedTerrain, nalgebra::DMatrix};
///
/// let mut chunks = ChunkedTerrain::new(64, 0.5)?;
/// chunks.insert_chunk([-1, 0], DMatrix::repeat(65, 65, 2.0), None)?;
/// assert_eq!(chunks.height_at(-10.0, 10.0), Some(2.0));
/// assert_eq!(chunks.height_at(10.0, 10.0), None);
/// # Ok::<(), surefoot::Error>(())
/// ```
#[derive(Clone)]
pub struct ChunkedTerrain {
    layout: ChunkLayout,
    grid: ChunkGrid,
    /// The chunk whose corner is at X = 0, Z = 0.
    origin_chunk: [i32; 2],
    chunks: Table<Box<Chunk>>,
    /// The Z indices of the chunks at each X index, for iteration in a fixed order.
    indices: BTreeMap<i32, BTreeSet<i32>>,
    /// The tile of each collider handle.
    owners: Table<TileKey>,
    /// Computed on first use after a change.
    bounds: OnceLock<Aabb>,
}

impl ChunkedTerrain {
    /// A terrain with no chunks. Each will have `cells_per_side + 1` samples a side, and chunk
    /// `[0, 0]` has its corner at the origin.
    ///
    /// # Errors
    /// If `cells_per_side` is not from 1 to 16,368, or as [`Terrain::new`](crate::Terrain::new) for
    /// `cell_size`.
    pub fn new(cells_per_side: usize, cell_size: impl CellSize) -> Result<Self, Error> {
        let layout = ChunkLayout::new(cells_per_side, cell_size)?;
        Ok(Self {
            layout,
            grid: ChunkGrid::new(&layout, [0; 2]),
            origin_chunk: [0; 2],
            chunks: Table::default(),
            indices: BTreeMap::new(),
            owners: Table::default(),
            bounds: OnceLock::new(),
        })
    }

    /// Chooses the diagonal that cuts every cell.
    ///
    /// # Errors
    /// If the terrain already has colliders.
    pub fn with_diagonal(mut self, diagonal: Diagonal) -> Result<Self, Error> {
        self.layout.diagonal = diagonal;
        for chunk in self.chunks.iter_values_mut() {
            chunk.window.set_diagonal(diagonal)?;
        }
        Ok(self)
    }

    /// What another thread needs to [prepare](ChunkLayout::prepare_chunk) a chunk.
    pub fn get_layout(&self) -> ChunkLayout {
        self.layout
    }

    /// A cell's size along X and Z, in metres.
    #[inline]
    pub fn cell_size(&self) -> [f32; 2] {
        self.layout.cell_size
    }

    /// The diagonal that cuts every cell.
    pub fn diagonal(&self) -> Diagonal {
        self.layout.diagonal
    }

    /// The index of the chunk whose corner is at X = 0, Z = 0.
    pub fn get_origin_chunk(&self) -> [i32; 2] {
        self.origin_chunk
    }

    /// The position of a chunk's sample (0, 0) at a height of zero, in metres.
    pub fn get_chunk_corner(&self, index: [i32; 2]) -> Vector {
        at_height(self.get_corner_xz(index).as_vec2(), 0.0)
    }

    /// Whether the chunk of this index is loaded.
    pub fn contains_chunk(&self, index: [i32; 2]) -> bool {
        self.get_chunk(index).is_some()
    }

    /// The index of each loaded chunk, in ascending order.
    pub fn iter_indices(&self) -> impl Iterator<Item = [i32; 2]> {
        self.indices.iter().flat_map(|(&x, column)| column.iter().map(move |&z| [x, z]))
    }

    /// A copy of a loaded chunk's samples, with its edits.
    pub fn copy_heights(&self, index: [i32; 2]) -> Option<DMatrix<f32>> {
        let (heights, side) = (&self.get_chunk(index)?.window.heights, self.layout.cells_per_side);
        Some(heights.view((APRON_WIDTH, APRON_WIDTH), (side + 1, side + 1)).into_owned())
    }

    fn get_chunk(&self, index: [i32; 2]) -> Option<&Chunk> {
        self.chunks.get(index.map(i64::from)).map(|chunk| &**chunk)
    }

    fn iter_chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.iter_indices().filter_map(|index| self.get_chunk(index))
    }

    /// The loaded chunks that own any of `cells`, in ascending order.
    fn find_chunks(&self, cells: &ChunkRegion) -> impl Iterator<Item = &Chunk> + use<'_> {
        let ranges = self.layout.get_index_ranges(cells).into_iter();
        let indices = ranges.flat_map(|[x_range, z_range]| {
            self.indices
                .range(x_range)
                .flat_map(move |(&x, column)| column.range(z_range.clone()).map(move |&z| [x, z]))
        });
        indices.filter_map(|index| self.get_chunk(index))
    }
}

impl fmt::Debug for ChunkedTerrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkedTerrain")
            .field("layout", &self.layout)
            .field("origin_chunk", &self.origin_chunk)
            .field("chunk_count", &self.chunks.get_count())
            .finish_non_exhaustive()
    }
}
