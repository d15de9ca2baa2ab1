//! The height grid, and all that is derived from it. Nothing here knows of characters.

mod apron;
mod attachment;
mod axis;
mod batch;
mod body_group;
mod carry;
mod chunks;
mod clearance;
mod collider;
mod cross_check;
mod dispatcher;
mod edit;
mod edit_target;
mod handles;
mod holes;
mod materials;
mod mesh;
mod nearest;
mod prefetch;
mod pyramid;
mod ray;
mod region;
mod relief;
mod source;
mod steepness;
#[cfg(feature = "serde")]
mod stored;
mod support;
mod surface;
mod tiles;

use std::fmt;

use multiversion::multiversion;
use nalgebra::DMatrix;
use rapier3d::parry::bounding_volume::Aabb;

pub use self::chunks::{
    ChunkLayout, ChunkRegion, ChunkSample, ChunkedTerrain, PreparedChunk, StreamingPlan, TileKey,
};
pub use self::cross_check::{ColliderHeight, CrossCheck};
pub use self::dispatcher::install_contact_dispatcher;
pub use self::edit::{ChangedTiles, Sample};
pub use self::edit_target::{EditTarget, WorldSets};
pub use self::mesh::Mesh;
pub use self::ray::RayHit;
pub use self::region::Region;
pub(crate) use self::source::{Survey, TerrainSource};
pub(crate) use self::steepness::Steepness;
pub(crate) use self::support::{EdgeBatch, EdgeBatches};
pub(crate) use self::surface::SurfaceSample;
pub use self::surface::{Diagonal, Ground};
pub use self::tiles::Tile;

use self::apron::Apron;
use self::axis::{Axis, Grid};
use self::handles::Handles;
use self::holes::Holes;
use self::prefetch::RoughGrid;
use self::pyramid::{Pyramid, Summary};
use self::relief::Relief;
use crate::error::{check_length, check_point, check_range};
use crate::math::{Vec2, Vector};
use crate::{Error, MAX_COORDINATE, MAX_SIDE, MIN_SIDE};

/// The smallest cell, in metres.
const MIN_CELL_SIZE: f32 = 1e-3;

/// The size of a grid's cells in metres: one number for square cells, or `[x, z]`.
pub trait CellSize: sealed::Sizes {}

impl<T: sealed::Sizes> CellSize for T {}

mod sealed {
    pub trait Sizes {
        fn along_x_and_z(self) -> [f32; 2];
    }

    impl Sizes for f32 {
        fn along_x_and_z(self) -> [f32; 2] {
            [self; 2]
        }
    }

    impl Sizes for [f32; 2] {
        fn along_x_and_z(self) -> [f32; 2] {
            self
        }
    }
}

/// A grid of heights, cut into triangles: the one source of the ground for queries, characters,
/// rapier colliders and render meshes.
///
/// Y is up. Rows run along +Z and columns along +X, and sample (0, 0) lies at the origin.
/// Heights are in metres above the origin. A NaN is a void: the four cells around it are holes.
///
/// ```
/// use surefoot::Terrain;
///
/// let ramp = Terrain::from_fn(3, 5, 2.0, |_row, column| column as f32)?;
/// assert_eq!(ramp.height_at(3.0, 1.0), Some(1.5));
/// assert_eq!(ramp.height_at(-0.001, 1.0), None);
/// # Ok::<(), surefoot::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    heights: DMatrix<f32>,
    x: Axis,
    z: Axis,
    /// The origin's Y, in metres.
    base: f64,
    /// Along the axis that has more of them.
    cells_per_metre: f32,
    /// A cell's shorter side, in metres.
    finest_cell: f32,
    grid: Grid,
    rough_grid: RoughGrid,
    diagonal: Diagonal,
    holes: Holes,
    /// Each cell's material index, at the index of its first sample. Empty until the first edit.
    materials: Vec<u8>,
    steepness: Pyramid<Steepness>,
    /// The top of that pyramid, kept at hand.
    steepest: Steepness,
    relief: Pyramid<Relief>,
    handles: Handles,
    apron: Apron,
}

impl Terrain {
    /// A terrain with these heights, whose sample (0, 0) lies at the world's origin.
    ///
    /// # Errors
    /// If a side is under 2 or over [`MAX_SIDE`] samples, a height is infinite, a cell is under
    /// 1 mm, or the grid reaches past [`MAX_COORDINATE`].
    pub fn new(heights: DMatrix<f32>, cell_size: impl CellSize) -> Result<Self, Error> {
        let (rows, columns) = heights.shape();
        let axes = axes(rows, columns, cell_size)?;
        let has_voids = check_heights(heights.as_slice(), &Region::new(0..rows, 0..columns))?;
        let mut terrain = Self::from_parts(heights, axes, has_voids);
        terrain.summarise_all();
        Ok(terrain)
    }

    /// A terrain whose pyramids are still empty.
    fn from_parts(heights: DMatrix<f32>, [x, z]: [Axis; 2], has_voids: bool) -> Self {
        Self {
            heights,
            x,
            z,
            base: 0.0,
            grid: Grid::new(&x, &z),
            rough_grid: RoughGrid::new(&x, &z),
            cells_per_metre: x.cell_size.min(z.cell_size).recip(),
            finest_cell: x.cell_size.min(z.cell_size),
            steepest: Steepness::EMPTY,
            diagonal: Diagonal::default(),
            holes: Holes::new(has_voids),
            materials: Vec::new(),
            steepness: Pyramid::new(z.cells, x.cells),
            relief: Pyramid::new(z.cells, x.cells),
            handles: Handles::default(),
            apron: Apron::default(),
        }
    }

    /// A terrain from heights that are stored row after row.
    ///
    /// # Errors
    /// As [`Terrain::new`], or if there are not `rows × columns` heights.
    pub fn from_row_slice(
        rows: usize,
        columns: usize,
        heights: &[f32],
        cell_size: impl CellSize,
    ) -> Result<Self, Error> {
        let [x, z] = axes(rows, columns, cell_size)?;
        check_length("heights", heights.len(), rows * columns)?;
        Self::new(
            crate::transpose::from_rows(heights, columns, |height| height),
            [x.cell_size, z.cell_size],
        )
    }

    /// A terrain whose height at each (row, column) comes from a function.
    ///
    /// # Errors
    /// As [`Terrain::new`].
    pub fn from_fn(
        rows: usize,
        columns: usize,
        cell_size: impl CellSize,
        height: impl FnMut(usize, usize) -> f32,
    ) -> Result<Self, Error> {
        let [x, z] = axes(rows, columns, cell_size)?;
        Self::new(DMatrix::from_fn(rows, columns, height), [x.cell_size, z.cell_size])
    }

    /// Moves sample (0, 0) to `corner`, in metres. Its Y is added to every height.
    ///
    /// # Errors
    /// If the grid would reach past [`MAX_COORDINATE`], or already has colliders.
    pub fn with_origin(mut self, corner: impl Into<Vector>) -> Result<Self, Error> {
        let corner = corner.into();
        self.handles.check_none()?;
        check_point("a coordinate of the origin", corner)?;
        self.set_axes([
            Axis::new(corner.x, self.x.cell_size, self.columns()),
            Axis::new(corner.z, self.z.cell_size, self.rows()),
        ]);
        self.base = corner.y.into();
        check_point("a coordinate of the far corner", Vector::new(self.x.max, 0.0, self.z.max))?;
        Ok(self)
    }

    /// Moves the middle of the grid to X = 0, Z = 0, where `f32` positions are the most precise.
    ///
    /// # Errors
    /// If the terrain already has colliders.
    pub fn centred(self) -> Result<Self, Error> {
        let half = |axis: &Axis| axis.cell_size * axis.cells as f32 / 2.0;
        let corner = Vector::new(-half(&self.x), self.origin().y, -half(&self.z));
        self.with_origin(corner)
    }

    /// Chooses the diagonal that cuts every cell.
    ///
    /// # Errors
    /// If the terrain already has colliders.
    pub fn with_diagonal(mut self, diagonal: Diagonal) -> Result<Self, Error> {
        self.set_diagonal(diagonal)?;
        Ok(self)
    }

    fn set_diagonal(&mut self, diagonal: Diagonal) -> Result<(), Error> {
        self.handles.check_none()?;
        if std::mem::replace(&mut self.diagonal, diagonal) != diagonal {
            self.summarise_all();
        }
        Ok(())
    }

    /// The samples, in metres above the origin, with NaN for a void.
    pub fn heights(&self) -> &DMatrix<f32> {
        &self.heights
    }

    /// How many samples lie along Z.
    #[inline]
    pub fn rows(&self) -> usize {
        self.heights.nrows()
    }

    /// How many samples lie along X.
    #[inline]
    pub fn columns(&self) -> usize {
        self.heights.ncols()
    }

    /// A cell's size along X and Z, in metres.
    #[inline]
    pub fn cell_size(&self) -> [f32; 2] {
        [self.x.cell_size, self.z.cell_size]
    }

    /// Where sample (0, 0) would lie if its height were zero, in metres.
    pub fn origin(&self) -> Vector {
        Vector::new(self.x.min, self.base as f32, self.z.min)
    }

    /// The diagonal that cuts every cell.
    pub fn diagonal(&self) -> Diagonal {
        self.diagonal
    }

    /// The box around the whole grid, in metres. It is flat if every sample is a void.
    pub fn bounds(&self) -> Aabb {
        let Relief { low, high } = self.relief.top();
        let y = |height: f32| self.to_world(if low <= high { height.into() } else { 0.0 });
        let (min, max) = self.extent();
        Aabb::new(Vector::new(min.x, y(low), min.y), Vector::new(max.x, y(high), max.y))
    }

    /// The least and the greatest X and Z on the grid.
    #[inline]
    pub(crate) fn extent(&self) -> (Vec2, Vec2) {
        (Vec2::new(self.x.min, self.z.min), Vec2::new(self.x.max, self.z.max))
    }

    /// The most cells that a distance spans along X or Z.
    #[inline(always)]
    pub(crate) fn in_cells(&self, metres: f32) -> f32 {
        metres * self.cells_per_metre
    }

    /// How many rows and columns of cells there are.
    fn cell_shape(&self) -> (usize, usize) {
        (self.z.cells, self.x.cells)
    }

    fn all_cells(&self) -> Region {
        Region::new(0..self.z.cells, 0..self.x.cells)
    }

    fn set_axes(&mut self, [x, z]: [Axis; 2]) {
        (self.x, self.z) = (x, z);
        (self.grid, self.rough_grid) = (Grid::new(&x, &z), RoughGrid::new(&x, &z));
    }

    fn summarise_all(&mut self) {
        let cells = self.all_cells();
        summarise(self, &cells);
    }

    /// The world's Y at a height above the origin.
    #[inline(always)]
    fn to_world(&self, height: f64) -> f32 {
        (height + self.base) as f32
    }

    /// Where a sample lies in the world.
    #[inline(always)]
    fn vertex(&self, row: usize, column: usize) -> Vector {
        let y = self.to_world(self.heights[(row, column)].into());
        Vector::new(self.x.line(column) as f32, y, self.z.line(row) as f32)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain")
            .field("rows", &self.rows())
            .field("columns", &self.columns())
            .field("cell_size", &self.cell_size())
            .field("origin", &self.origin())
            .field("diagonal", &self.diagonal)
            .finish_non_exhaustive()
    }
}

/// Brings the pyramids up to date with these cells.
#[multiversion(targets("x86_64+avx2"))]
fn summarise(terrain: &mut Terrain, cells: &Region) {
    terrain.summarise_steepness(cells);
    terrain.summarise_relief(cells);
}

/// The X and Z axes of a grid, if its shape is valid. This comes before any memory is taken.
fn axes(rows: usize, columns: usize, cell_size: impl CellSize) -> Result<[Axis; 2], Error> {
    if ![rows, columns].iter().all(|side| (MIN_SIDE..=MAX_SIDE).contains(side)) {
        return Err(Error::GridSize { rows, columns });
    }
    let axis = |size: f32, samples: usize| {
        check_range("the cell size", size, MIN_CELL_SIZE..=MAX_COORDINATE / (samples - 1) as f32)?;
        Ok(Axis::new(0.0, size, samples))
    };
    let [x, z] = cell_size.along_x_and_z();
    Ok([axis(x, columns)?, axis(z, rows)?])
}

/// Checks the heights of a region, given in storage order, and tells whether any is a void.
#[multiversion(targets("x86_64+avx2"))]
fn check_heights(heights: &[f32], samples: &Region) -> Result<bool, Error> {
    // No early exit, so that the scan vectorises.
    let (mut any_bad, mut any_void) = (false, false);
    for height in heights {
        any_bad |= height.abs() > MAX_COORDINATE;
        any_void |= height.is_nan();
    }
    let first_bad =
        || samples.indices().zip(heights).find(|(_, height)| height.abs() > MAX_COORDINATE);
    match any_bad.then(first_bad).flatten() {
        Some(((row, column), &value)) => Err(Error::Height { row, column, value }),
        None => Ok(any_void),
    }
}
