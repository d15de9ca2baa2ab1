//! A terrain of chunks, whose edits outlast their unloading.

use std::collections::BTreeMap;
use std::ops::Deref;

use bevy::prelude::*;
use bevy_rapier3d::rapier::geometry::ColliderHandle;
use surefoot::{ChunkRegion, ChunkSample, ChunkedTerrain, Error, PreparedChunk, Tile, TileKey};

use super::tiles::{TileEntities, TileSource};

/// The [`ChunkedTerrain`] that characters walk on. It dereferences to that, for queries.
///
/// Add [`ChunkStreaming`](crate::ChunkStreaming), or insert and remove the chunks yourself. Tiles
/// are maintained as for a [`GridTerrain`](crate::GridTerrain). A dynamic body over a missing chunk
/// has `RigidBodyDisabled` until that is loaded.
#[derive(Component, Debug)]
pub struct ChunkTerrain {
    pub(super) terrain: ChunkedTerrain,
    pub(super) edits: EditedValues,
    tiles: TileEntities,
}

/// Values by row and column.
type SparseGrid<T> = BTreeMap<(i64, i64), T>;

/// What the edits have written. Without it, an edited border would differ from the neighbour's
/// after a reload, and that chunk would be refused.
#[derive(Debug, Default)]
pub(super) struct EditedValues {
    pub heights: SparseGrid<f32>,
    pub holes: SparseGrid<bool>,
    pub materials: SparseGrid<u8>,
}

impl ChunkTerrain {
    /// `terrain` may already have chunks.
    pub fn new(mut terrain: ChunkedTerrain) -> Self {
        terrain.detach();
        let tiles = TileEntities::new(terrain.tiles().map(|(key, _)| key));
        Self { terrain, edits: default(), tiles }
    }

    /// Inserts or replaces a chunk, and applies the edits that were made at its index.
    ///
    /// # Errors
    /// As [`ChunkedTerrain::insert_prepared`].
    pub fn insert_chunk(&mut self, chunk: PreparedChunk) -> Result<(), Error> {
        let index = chunk.get_index();
        let changed_tiles = self.insert_edited_heights(chunk)?;
        self.tiles.mark_changed(changed_tiles);
        let (cells, EditedValues { holes, materials, .. }) =
            (self.get_region(index, 0), &self.edits);
        if has_values(holes, &cells) {
            let is_hole = |row, column| holes.get(&(row, column)) == Some(&true);
            self.tiles.mark_changed(self.terrain.edit_holes(&cells, None, is_hole)?);
        }
        if has_values(materials, &cells) {
            self.terrain.edit_materials(&cells, |row, column, material| {
                *materials.get(&(row, column)).unwrap_or(&material)
            })?;
        }
        Ok(())
    }

    /// Removes the chunk at `index`, if it is loaded. Its edits are kept.
    ///
    /// # Errors
    /// As [`ChunkedTerrain::remove_chunk`].
    pub fn remove_chunk(&mut self, index: [i32; 2]) -> Result<(), Error> {
        self.tiles.mark_changed(self.terrain.iter_chunk_tiles(index).map(|(key, _)| key));
        self.tiles.mark_changed(self.terrain.remove_chunk(index, None)?);
        Ok(())
    }

    fn insert_edited_heights(&mut self, chunk: PreparedChunk) -> Result<Vec<TileKey>, Error> {
        let index = chunk.get_index();
        let samples = self.get_region(index, 1);
        if !has_values(&self.edits.heights, &samples) {
            return self.terrain.insert_prepared(chunk, None);
        }
        // The border is checked on insertion, so the edits are applied in a terrain of its own.
        let side = self.get_layout().get_cells_per_side();
        let mut isolated =
            ChunkedTerrain::new(side, self.cell_size())?.with_diagonal(self.diagonal())?;
        isolated.insert_prepared(chunk, None)?;
        isolated.edit_heights(&samples, None, |ChunkSample { row, column, height, .. }| {
            *self.edits.heights.get(&(row, column)).unwrap_or(&height)
        })?;
        let heights = isolated.copy_heights(index).ok_or(Error::MissingChunk { index })?;
        self.terrain.insert_chunk(index, heights, None)
    }

    /// The cells of a chunk for an `extra_count` of 0, and its samples for 1.
    fn get_region(&self, index: [i32; 2], extra_count: i64) -> ChunkRegion {
        let side = self.get_layout().get_cells_per_side() as i64;
        let [columns, rows] = index
            .map(|index| i64::from(index) * side)
            .map(|first| first..first + side + extra_count);
        ChunkRegion::new(rows, columns)
    }
}

fn has_values<T>(values: &SparseGrid<T>, region: &ChunkRegion) -> bool {
    let (mut rows, columns) = (region.rows.clone(), &region.columns);
    rows.any(|row| values.range((row, columns.start)..(row, columns.end)).next().is_some())
}

impl Deref for ChunkTerrain {
    type Target = ChunkedTerrain;

    fn deref(&self) -> &ChunkedTerrain {
        &self.terrain
    }
}

impl TileSource for ChunkTerrain {
    fn get_tile(&self, key: TileKey) -> Option<Tile<'_>> {
        self.terrain.tile(key).ok()
    }

    fn adopt_collider(&mut self, key: TileKey, handle: ColliderHandle) -> Result<(), Error> {
        self.terrain.adopt(key, handle)
    }

    fn get_entities(&self) -> &TileEntities {
        &self.tiles
    }

    fn get_entities_mut(&mut self) -> &mut TileEntities {
        &mut self.tiles
    }
}
