//! The squares that a terrain is cut into for colliders and meshes.

use std::ops::Range;

use rapier3d::geometry::{Collider, ColliderHandle, ColliderSet};

use super::collider::SKIRT;
use super::{Mesh, Region, Terrain};
use crate::Error;

/// A side of up to this many cells is not cut.
const UNCUT_SIDE: usize = 256;

/// A tile's side in cells. With its skirts it is a power of two, where parry rounds the least.
const TILE_SIDE: usize = 128 - 2 * SKIRT;

/// How one side of the grid is cut.
#[derive(Clone, Copy)]
struct Cuts {
    /// The cells before the first tile.
    apron_width: usize,
    cells: usize,
    side: usize,
}

impl Cuts {
    fn new(grid_cells: usize, apron_width: usize) -> Self {
        let cells = grid_cells - 2 * apron_width;
        Self { apron_width, cells, side: if cells <= UNCUT_SIDE { cells } else { TILE_SIDE } }
    }

    fn count(self) -> usize {
        self.cells.div_ceil(self.side)
    }

    fn cells_of(self, tile: usize) -> Range<usize> {
        tile * self.side..self.cells.min((tile + 1) * self.side)
    }

    fn tiles_holding(self, cells: &Range<usize>) -> Range<usize> {
        let [start, end] = [cells.start, cells.end]
            .map(|cell| cell.saturating_sub(self.apron_width).min(self.cells));
        if start < end { start / self.side..end.div_ceil(self.side) } else { 0..0 }
    }
}

/// One rectangle of a terrain, with a collider of its own, so that an edit rebuilds little.
///
/// A terrain of up to 257 samples a side is a single tile.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    pub(super) terrain: &'a Terrain,
    index: usize,
}

impl<'a> Tile<'a> {
    /// `index` must be below `terrain.tile_count()`.
    pub(super) fn new(terrain: &'a Terrain, index: usize) -> Self {
        Self { terrain, index }
    }

    /// The tile's number, from 0. It never changes.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The cells that the tile covers, counted from the corner of its terrain or chunk.
    pub fn cells(&self) -> Region {
        let (rows, columns) = self.terrain.cuts();
        Region::new(
            rows.cells_of(self.index % rows.count()),
            columns.cells_of(self.index / rows.count()),
        )
    }

    /// As `cells`, counted from the corner of the apron.
    pub(super) fn get_grid_cells(&self) -> Region {
        let width = self.terrain.apron.width;
        self.cells().map(|cells| cells.start + width..cells.end + width)
    }

    /// The tile's collider in rapier, once it is attached or adopted.
    pub fn handle(&self) -> Option<ColliderHandle> {
        self.terrain.handles.get_current(self.index).map(|record| record.handle)
    }

    /// The tile's triangles, for drawing.
    pub fn mesh(&self) -> Mesh {
        self.terrain.build_mesh(&self.get_grid_cells(), 1)
    }

    pub(super) fn find_in<'c>(
        &self,
        colliders: &'c ColliderSet,
    ) -> Result<(ColliderHandle, &'c Collider), Error> {
        let found = self.handle().and_then(|handle| Some((handle, colliders.get(handle)?)));
        found
            .filter(|(_, collider)| collider.shape().as_heightfield().is_some())
            .ok_or(Error::MissingCollider { tile: self.index })
    }
}

impl Terrain {
    /// Every tile, in order of its index.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = Tile<'_>> {
        (0..self.tile_count()).map(|index| Tile { terrain: self, index })
    }

    /// How many tiles there are.
    pub fn tile_count(&self) -> usize {
        let (rows, columns) = self.cuts();
        rows.count() * columns.count()
    }

    /// The tile of this index.
    ///
    /// # Errors
    /// If there is none.
    pub fn tile(&self, index: usize) -> Result<Tile<'_>, Error> {
        let count = self.tile_count();
        (index < count)
            .then_some(Tile { terrain: self, index })
            .ok_or(Error::NoSuchTile { index, count })
    }

    /// The tiles that hold any of these cells.
    pub(super) fn tiles_holding(&self, cells: &Region) -> impl Iterator<Item = Tile<'_>> + use<'_> {
        let (rows, columns) = self.cuts();
        Region::new(rows.tiles_holding(&cells.rows), columns.tiles_holding(&cells.columns))
            .indices()
            .map(move |(row, column)| Tile { terrain: self, index: column * rows.count() + row })
    }

    fn cuts(&self) -> (Cuts, Cuts) {
        (Cuts::new(self.z.cells, self.apron.width), Cuts::new(self.x.cells, self.apron.width))
    }
}
