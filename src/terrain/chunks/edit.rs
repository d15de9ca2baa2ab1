//! Edits across seams. Each value is computed once, and written to every chunk that holds it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::chunk::{Chunk, wrap_error};
use super::{APRON_WIDTH, ChunkRegion, ChunkedTerrain, TileKey};
use crate::math::Vec2;
use crate::terrain::check_heights;
use crate::{ChangedTiles, EditTarget, Error, Region, Sample};

/// One sample, as [`ChunkedTerrain::edit_heights`] shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChunkSample {
    /// Its index along Z, from the corner of chunk `[0, 0]`.
    pub row: i64,
    /// Its index along X, from the corner of chunk `[0, 0]`.
    pub column: i64,
    /// Its X in the world, in metres.
    pub x: f32,
    /// Its Z in the world, in metres.
    pub z: f32,
    /// Its height in metres, or NaN for a void.
    pub height: f32,
}

impl ChunkedTerrain {
    /// The samples within `reach` metres of `x`, `z` along both axes, loaded or not.
    pub fn samples_around(&self, x: f32, z: f32, reach: f32) -> ChunkRegion {
        let to_cells = |point: Vec2| point.as_dvec2() * self.grid.cells_per_metre;
        let centre = Vec2::new(x, z);
        self.to_region(to_cells(centre - reach).ceil(), to_cells(centre + reach).floor())
    }

    /// As [`Terrain::edit_heights`](crate::Terrain::edit_heights). `new_height` is called once for
    /// each of `samples` that is loaded. Returns the tiles whose mesh and collider have changed.
    ///
    /// After an edit to a border sample, a neighbour that is inserted later must have the new height.
    ///
    /// # Errors
    /// If a new height is infinite, `target` lacks a tile, or it is `None` for an attached terrain.
    pub fn edit_heights<'c>(
        &mut self,
        samples: &ChunkRegion,
        target: impl Into<EditTarget<'c>>,
        mut new_height: impl FnMut(ChunkSample) -> f32,
    ) -> Result<Vec<TileKey>, Error> {
        let (cells, mut heights) = (samples.grow_region(1, 0), HashMap::new());
        for chunk in self.find_chunks(&cells) {
            let own_samples = samples.intersect_region(&chunk.get_own_cells().grow_region(0, 1));
            for index in chunk.to_local_samples(&own_samples).indices() {
                let (row, column) = chunk.to_world_index(index);
                if let Entry::Vacant(entry) = heights.entry((row, column)) {
                    let Sample { x, z, height, .. } = chunk.window.sample(index);
                    let height =
                        *entry.insert(new_height(ChunkSample { row, column, x, z, height }));
                    check_height(height, index).map_err(wrap_error(chunk.index))?;
                }
            }
        }
        self.edit_chunks(&cells, target.into(), |chunk, target| {
            let (samples, corner) = (chunk.to_local_samples(samples), chunk.to_world_index((0, 0)));
            chunk.height_range.take();
            chunk.window.edit_heights(&samples, target, |Sample { row, column, height, .. }| {
                *heights.get(&(corner.0 + row as i64, corner.1 + column as i64)).unwrap_or(&height)
            })
        })
    }

    /// As [`Terrain::edit_holes`](crate::Terrain::edit_holes). `is_hole` is called once with the row
    /// and column of each of `cells` that is loaded.
    ///
    /// # Errors
    /// If `target` lacks a tile, or it is `None` for an attached terrain.
    pub fn edit_holes<'c>(
        &mut self,
        cells: &ChunkRegion,
        target: impl Into<EditTarget<'c>>,
        mut is_hole: impl FnMut(i64, i64) -> bool,
    ) -> Result<Vec<TileKey>, Error> {
        let holes = self.evaluate_cells(cells, |row, column, _| is_hole(row, column));
        self.edit_chunks(cells, target.into(), |chunk, target| {
            let (cells, corner) = (chunk.to_local_cells(cells), chunk.to_world_index((0, 0)));
            chunk.window.edit_holes(&cells, target, |row, column| {
                holes.get(&(corner.0 + row as i64, corner.1 + column as i64)) == Some(&true)
            })
        })
    }

    /// As [`Terrain::edit_materials`](crate::Terrain::edit_materials), for each of `cells` that is
    /// loaded.
    ///
    /// # Errors
    /// None at present. The result matches that of a `Terrain`.
    pub fn edit_materials(
        &mut self,
        cells: &ChunkRegion,
        get_material: impl FnMut(i64, i64, u8) -> u8,
    ) -> Result<(), Error> {
        let materials = self.evaluate_cells(cells, get_material);
        for index in self.find_holders(cells) {
            let chunk = self.get_chunk_mut(index)?;
            let (cells, corner) = (chunk.to_local_cells(cells), chunk.to_world_index((0, 0)));
            chunk.window.edit_materials(&cells, |row, column, material| {
                *materials
                    .get(&(corner.0 + row as i64, corner.1 + column as i64))
                    .unwrap_or(&material)
            })?;
        }
        Ok(())
    }

    /// The result of `evaluate` for the row, column and material of each of `cells` that is loaded.
    fn evaluate_cells<T>(
        &self,
        cells: &ChunkRegion,
        mut evaluate: impl FnMut(i64, i64, u8) -> T,
    ) -> HashMap<(i64, i64), T> {
        let indices = self.find_chunks(cells).flat_map(|chunk| {
            let own_cells = chunk.to_local_cells(&cells.intersect_region(&chunk.get_own_cells()));
            own_cells
                .indices()
                .map(|cell| (chunk.to_world_index(cell), chunk.window.get_cell_material(cell)))
        });
        indices.map(|(cell, material)| (cell, evaluate(cell.0, cell.1, material))).collect()
    }

    /// The chunks that have any of `cells` as their own or in their apron.
    fn find_holders(&self, cells: &ChunkRegion) -> Vec<[i32; 2]> {
        self.find_chunks(&cells.grow_region(APRON_WIDTH, APRON_WIDTH))
            .map(|chunk| chunk.index)
            .collect()
    }

    /// Applies `edit` to each chunk that holds any of `cells`.
    fn edit_chunks(
        &mut self,
        cells: &ChunkRegion,
        mut target: EditTarget,
        edit: impl Fn(&mut Chunk, EditTarget) -> Result<ChangedTiles, Error>,
    ) -> Result<Vec<TileKey>, Error> {
        let indices = self.find_holders(cells);
        match target.get_colliders() {
            Some(colliders) => (indices.iter().filter_map(|&index| self.get_chunk(index)))
                .try_for_each(|chunk| chunk.check_colliders(cells, colliders, |_| true))?,
            None => self.check_target(cells, None)?,
        }
        let mut changed_tiles = Vec::new();
        for index in indices {
            let chunk = self.get_chunk_mut(index)?;
            let tiles = edit(chunk, target.reborrow()).map_err(wrap_error(index))?;
            changed_tiles.extend(tiles.into_iter().map(|tile| chunk.get_tile_key(tile)));
        }
        Ok(changed_tiles)
    }
}

/// `row` and `column` are indices in a chunk's window.
fn check_height(height: f32, (row, column): (usize, usize)) -> Result<bool, Error> {
    let (row, column) = (row - APRON_WIDTH, column - APRON_WIDTH);
    check_heights(&[height], &Region::new(row..row + 1, column..column + 1))
}
