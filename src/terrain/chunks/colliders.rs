//! The colliders of the chunks' tiles.

use rapier3d::geometry::{ColliderBuilder, ColliderHandle, ColliderSet, SharedShape};
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::PhysicsWorld;

use super::chunk::{Chunk, wrap_error};
use super::table::Table;
use super::window::ChunkGrid;
use super::{APRON_WIDTH, ChunkRegion, ChunkedTerrain};
use crate::terrain::attachment::remove_collider;
use crate::{EditTarget, Error, Region, Tile, install_contact_dispatcher};

/// Identifies a [`Tile`] of a [`ChunkedTerrain`]. A chunk of up to 256 cells a side has one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// The chunk's `[x, z]` index.
    pub chunk: [i32; 2],
    /// The tile's index within the chunk.
    pub tile: usize,
}

impl ChunkedTerrain {
    /// Every tile of the loaded chunks, in ascending order of its key.
    pub fn tiles(&self) -> impl Iterator<Item = (TileKey, Tile<'_>)> {
        self.iter_indices().flat_map(|index| self.iter_chunk_tiles(index))
    }

    /// The tiles of one chunk, or none if it is not loaded.
    pub fn iter_chunk_tiles(&self, index: [i32; 2]) -> impl Iterator<Item = (TileKey, Tile<'_>)> {
        let tiles = self.get_chunk(index).into_iter().flat_map(|chunk| chunk.window.tiles());
        tiles.map(move |tile| (TileKey { chunk: index, tile: tile.index() }, tile))
    }

    /// The tile of this key.
    ///
    /// # Errors
    /// If its chunk is not loaded, or has no such tile.
    pub fn tile(&self, key: TileKey) -> Result<Tile<'_>, Error> {
        let chunk = self.get_chunk(key.chunk).ok_or(Error::MissingChunk { index: key.chunk })?;
        chunk.window.tile(key.tile).map_err(wrap_error(key.chunk))
    }

    /// As [`Terrain::attach_to_world`](crate::Terrain::attach_to_world). Call it once even if no
    /// chunk is loaded yet, since an insertion does not install the contact dispatcher.
    pub fn attach_to_world(&mut self, world: &mut PhysicsWorld) -> Vec<ColliderHandle> {
        install_contact_dispatcher(&mut world.narrow_phase);
        self.attach(&mut world.colliders)
    }

    /// As [`Terrain::attach`](crate::Terrain::attach), for each loaded chunk.
    pub fn attach(&mut self, colliders: &mut ColliderSet) -> Vec<ColliderHandle> {
        // Before any insertion, which could give a handle from another world to a new tile.
        for chunk in self.chunks.iter_values_mut() {
            chunk.window.release_unmatched_tiles(colliders);
        }
        self.replace_handles(|chunk| chunk.window.attach(colliders))
    }

    /// As [`Terrain::detach`](crate::Terrain::detach), for each loaded chunk.
    pub fn detach(&mut self) -> Vec<ColliderHandle> {
        self.replace_handles(|chunk| chunk.window.detach())
    }

    /// As [`Terrain::adopt`](crate::Terrain::adopt).
    ///
    /// # Errors
    /// As [`ChunkedTerrain::tile`].
    pub fn adopt(&mut self, key: TileKey, handle: ColliderHandle) -> Result<(), Error> {
        self.tile(key)?;
        if let Some(owner) = self.owners.remove(to_table_key(handle)) {
            self.get_chunk_mut(owner.chunk)?.window.handles.release_tile(owner.tile);
        }
        self.erase_owners(key.chunk);
        self.get_chunk_mut(key.chunk)?.window.adopt(key.tile, handle)?;
        self.record_owners(key.chunk);
        Ok(())
    }

    /// Whether a collider is one of the terrain's tiles.
    #[inline(never)]
    pub fn owns(&self, handle: ColliderHandle) -> bool {
        self.owners.get(to_table_key(handle)).is_some()
    }

    /// Puts the corner of chunk `index` at X = 0, Z = 0, and moves the colliders in `target`.
    pub(crate) fn set_origin_chunk(
        &mut self,
        index: [i32; 2],
        mut target: EditTarget,
    ) -> Result<(), Error> {
        let mut colliders = target.get_colliders();
        self.check_target(&ChunkRegion::ALL, colliders.as_deref())?;
        (self.origin_chunk, self.grid) = (index, ChunkGrid::new(&self.layout, index));
        for index in Vec::from_iter(self.iter_indices()) {
            let first_lines = self.get_first_lines(&self.layout.get_window_cells(index));
            let chunk = self.get_chunk_mut(index)?;
            chunk.window.set_first_lines(first_lines);
            chunk.update_loaded_extent();
            for tile in chunk.window.tiles() {
                if let Some((handle, colliders)) = tile.handle().zip(colliders.as_deref_mut()) {
                    colliders[handle].set_position(tile.get_pose());
                }
            }
        }
        Ok(())
    }

    /// Either all chunks are attached, or none is.
    pub(super) fn is_attached(&self) -> bool {
        self.iter_chunks().next().is_some_and(|chunk| chunk.window.handles.attached)
    }

    /// Returns an error unless `colliders` has the collider of each tile that depends on `cells`.
    /// Tiles without a handle pass.
    pub(super) fn check_target(
        &self,
        cells: &ChunkRegion,
        colliders: Option<&ColliderSet>,
    ) -> Result<(), Error> {
        let Some(colliders) = colliders else {
            return if self.is_attached() { Err(Error::CollidersNeeded) } else { Ok(()) };
        };
        self.find_chunks(&cells.grow_region(APRON_WIDTH, APRON_WIDTH)).try_for_each(|chunk| {
            chunk.check_colliders(cells, colliders, |tile| tile.handle().is_some())
        })
    }

    pub(super) fn record_owners(&mut self, index: [i32; 2]) {
        for (key, handle) in self.collect_handles(index) {
            self.owners.insert(to_table_key(handle), key);
        }
    }

    pub(super) fn erase_owners(&mut self, index: [i32; 2]) {
        for (_, handle) in self.collect_handles(index) {
            self.owners.remove(to_table_key(handle));
        }
    }

    fn collect_handles(&self, index: [i32; 2]) -> Vec<(TileKey, ColliderHandle)> {
        self.iter_chunk_tiles(index).filter_map(|(key, tile)| Some((key, tile.handle()?))).collect()
    }

    /// Lets `replace` change the handles of each chunk in order, and returns all that it returns.
    fn replace_handles(
        &mut self,
        mut replace: impl FnMut(&mut Chunk) -> Vec<ColliderHandle>,
    ) -> Vec<ColliderHandle> {
        let mut handles = Vec::new();
        self.owners = Table::default();
        for index in Vec::from_iter(self.iter_indices()) {
            handles.extend(self.get_chunk_mut(index).map(&mut replace).unwrap_or_default());
            self.record_owners(index);
        }
        handles
    }
}

impl Chunk {
    /// Returns an error if `colliders` lacks a tile that depends on `cells` and `is_required`.
    pub(super) fn check_colliders(
        &self,
        cells: &ChunkRegion,
        colliders: &ColliderSet,
        is_required: impl Fn(Tile) -> bool,
    ) -> Result<(), Error> {
        let mut tiles = self.window.find_dependent_tiles(&self.to_local_cells(cells));
        tiles.retain(|&tile| is_required(Tile::new(&self.window, tile)));
        self.window.check_colliders(&tiles, colliders).map_err(wrap_error(self.index))
    }

    /// Attaches a new chunk. `shapes` are empty, or were built as if no neighbour were missing.
    pub(super) fn insert_colliders(
        &mut self,
        shapes: Vec<SharedShape>,
        colliders: &mut ColliderSet,
    ) {
        let (window, mut shapes) = (&mut self.window, shapes.into_iter());
        window.handles.attached = true;
        window.handles.allocate_tiles(window.tile_count());
        for tile_index in 0..window.tile_count() {
            let tile = Tile::new(window, tile_index);
            let shape = shapes.next().map(|mut shape| {
                for cells in &window.apron.missing_cells {
                    update_shape(&tile, shape.make_mut(), cells);
                }
                shape
            });
            let collider = ColliderBuilder::new(shape.unwrap_or_else(|| tile.shape()));
            window
                .handles
                .set_handle(tile_index, colliders.insert(collider.position(tile.get_pose())));
            window.handles.mark_updated(tile_index);
        }
    }

    pub(super) fn remove_colliders(&self, colliders: &mut ColliderSet) {
        for tile in self.window.tiles() {
            tile.remove_former_colliders(colliders);
            tile.handle().into_iter().for_each(|handle| remove_collider(handle, colliders));
        }
    }

    /// Updates the colliders after the neighbour that owns the apron's `cells` was inserted or
    /// removed, and returns their tiles. They are rebuilt only if the heights or holes have changed.
    pub(super) fn update_skirts(
        &mut self,
        cells: &Region,
        has_changed: bool,
        colliders: Option<&mut ColliderSet>,
    ) -> Vec<TileKey> {
        let tiles = self.window.find_dependent_tiles(cells);
        if has_changed || colliders.is_none() {
            self.window.handles.mark_stale(&tiles, &cells.grown(0, 1));
        }
        if let Some(colliders) = colliders {
            self.window.update_pending_tiles(colliders);
            for tile in tiles.iter().map(|&tile| Tile::new(&self.window, tile)) {
                if let Some(handle) = tile.handle() {
                    update_shape(&tile, colliders[handle].shape_mut(), cells);
                }
            }
        }
        tiles.into_iter().map(|tile| self.get_tile_key(tile)).collect()
    }
}

fn update_shape(tile: &Tile, shape: &mut dyn Shape, cells: &Region) {
    if let Some(field) = shape.as_shape_mut() {
        tile.update_removed_cells(field, cells);
    }
}

#[inline]
fn to_table_key(handle: ColliderHandle) -> [i64; 2] {
    let (index, generation) = handle.into_raw_parts();
    [index.into(), generation.into()]
}
