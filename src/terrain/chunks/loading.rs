//! Inserting and removing chunks.

use nalgebra::DMatrix;
use rapier3d::geometry::ColliderSet;

use super::chunk::Chunk;
use super::{APRON_WIDTH, ChunkedTerrain, PreparedChunk, TileKey};
use crate::{EditTarget, Error};

impl ChunkedTerrain {
    /// Inserts the chunk at `index`, or replaces it. Returns its tiles, and those of its neighbours
    /// whose mesh and collider have changed.
    ///
    /// With a `ColliderSet` or a world as `target`, the chunk gets colliders, and so does every
    /// chunk that has none. No body is moved. The neighbours' colliders are rebuilt, which
    /// [`ChunkedTerrain::insert_prepared`] avoids.
    ///
    /// # Errors
    /// If `heights` has the wrong size or an infinite height, a border sample differs from a loaded
    /// neighbour's, `target` lacks a neighbour's collider, or it is `None` for an attached terrain.
    pub fn insert_chunk<'c>(
        &mut self,
        index: [i32; 2],
        heights: DMatrix<f32>,
        target: impl Into<EditTarget<'c>>,
    ) -> Result<Vec<TileKey>, Error> {
        self.insert_prepared(self.layout.pad_heights(index, &heights)?, target)
    }

    /// As [`ChunkedTerrain::insert_chunk`], for a chunk from
    /// [`ChunkLayout::prepare_chunk`](super::ChunkLayout::prepare_chunk). If the margins of the
    /// chunk and its neighbours are right, it reads only their borders.
    ///
    /// # Errors
    /// As [`ChunkedTerrain::insert_chunk`], or if it was prepared with another layout.
    pub fn insert_prepared<'c>(
        &mut self,
        prepared: PreparedChunk,
        target: impl Into<EditTarget<'c>>,
    ) -> Result<Vec<TileKey>, Error> {
        let PreparedChunk { layout, mut chunk, mut shapes } = prepared;
        let (index, mut target) = (chunk.index, target.into());
        if layout != self.layout {
            return Err(Error::ChunkLayout { index });
        }
        let neighbours = self.find_neighbours(index);
        for neighbour in neighbours.iter().filter_map(|&index| self.get_chunk(index)) {
            chunk.check_border(neighbour)?;
        }
        self.check_target(&chunk.get_own_cells(), target.get_colliders().as_deref())?;

        let mut changed_tiles = self.remove_chunk(index, target.reborrow())?;
        let mut colliders = target.get_colliders();
        if let Some(colliders) = colliders.as_deref_mut().filter(|_| !self.is_attached()) {
            self.attach(colliders);
        }
        self.position_chunk(&mut chunk);
        for neighbour_index in neighbours {
            let neighbour = self.get_chunk_mut(neighbour_index)?;
            if chunk.copy_neighbour(neighbour).1 {
                shapes.clear();
            }
            let (cells, has_changed) = neighbour.copy_neighbour(&chunk);
            neighbour.update_loaded_extent();
            changed_tiles.extend(neighbour.update_skirts(
                &cells,
                has_changed,
                colliders.as_deref_mut(),
            ));
        }
        chunk.update_loaded_extent();
        changed_tiles.extend((0..chunk.window.tile_count()).map(|tile| chunk.get_tile_key(tile)));
        if let Some(colliders) = colliders {
            chunk.insert_colliders(shapes, colliders);
        }
        self.store_chunk(chunk);
        changed_tiles.sort_unstable();
        changed_tiles.dedup();
        Ok(changed_tiles)
    }

    /// Removes the chunk at `index`, if it is loaded, with its edits and its colliders. Returns the
    /// tiles of its neighbours whose mesh and collider have changed.
    ///
    /// # Errors
    /// If `target` lacks the collider of the chunk or of a neighbour, or it is `None` for an attached
    /// terrain.
    pub fn remove_chunk<'c>(
        &mut self,
        index: [i32; 2],
        target: impl Into<EditTarget<'c>>,
    ) -> Result<Vec<TileKey>, Error> {
        let (mut target, mut changed_tiles) = (target.into(), Vec::new());
        let mut colliders = target.get_colliders();
        let Some(own_cells) = self.get_chunk(index).map(Chunk::get_own_cells) else {
            return Ok(changed_tiles);
        };
        self.check_target(&own_cells, colliders.as_deref())?;
        self.discard_chunk(index, colliders.as_deref_mut());
        for neighbour_index in self.find_neighbours(index) {
            let neighbour = self.get_chunk_mut(neighbour_index)?;
            let cells = neighbour.to_local_cells(&own_cells);
            neighbour.window.apron.missing_cells.push(cells.clone());
            neighbour.update_loaded_extent();
            changed_tiles.extend(neighbour.update_skirts(&cells, false, colliders.as_deref_mut()));
        }
        Ok(changed_tiles)
    }

    /// The loaded chunks that have cells in the apron of the chunk at `index`.
    fn find_neighbours(&self, index: [i32; 2]) -> Vec<[i32; 2]> {
        let indices = self.find_chunks(&self.layout.get_window_cells(index)).map(|c| c.index);
        indices.filter(|&other| other != index).collect()
    }

    /// Relates a new chunk to the origin, and marks all of its apron as missing.
    fn position_chunk(&self, chunk: &mut Chunk) {
        chunk.window.set_first_lines(self.get_first_lines(&chunk.window_cells));
        let reach = APRON_WIDTH.div_ceil(self.layout.cells_per_side) as i64;
        let [x, z] = chunk.index.map(i64::from);
        let indices =
            (x - reach..=x + reach).flat_map(|x| (z - reach..=z + reach).map(move |z| [x, z]));
        chunk.window.apron.missing_cells = indices
            .filter(|&other| other != [x, z])
            .map(|other| chunk.to_local_cells(&self.layout.get_own_cells(other)))
            .collect();
    }

    fn store_chunk(&mut self, chunk: Chunk) {
        let index @ [x, z] = chunk.index;
        self.bounds.take();
        self.indices.entry(x).or_default().insert(z);
        self.chunks.insert(index.map(i64::from), Box::new(chunk));
        self.record_owners(index);
    }

    fn discard_chunk(&mut self, index @ [x, z]: [i32; 2], colliders: Option<&mut ColliderSet>) {
        self.bounds.take();
        self.erase_owners(index);
        if let Some(column) = self.indices.get_mut(&x)
            && column.remove(&z)
            && column.is_empty()
        {
            self.indices.remove(&x);
        }
        if let Some((chunk, colliders)) = self.chunks.remove(index.map(i64::from)).zip(colliders) {
            chunk.remove_colliders(colliders);
        }
    }

    pub(super) fn get_chunk_mut(&mut self, index: [i32; 2]) -> Result<&mut Chunk, Error> {
        self.bounds.take();
        let chunk = self.chunks.get_mut(index.map(i64::from));
        chunk.map(|chunk| &mut **chunk).ok_or(Error::MissingChunk { index })
    }
}
