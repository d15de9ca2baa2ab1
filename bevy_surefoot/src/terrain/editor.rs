//! Edits of a terrain that also update its tiles, and lift the bodies that they would bury.

use std::ops::Deref;

use bevy::ecs::component::Mutable;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use surefoot::{ChunkRegion, ChunkSample, EditTarget, Error, Region, Sample, TileKey, WorldSets};

use super::grid::create_tile_key;
use super::{ChunkTerrain, GridTerrain, TileSource};

/// Edits the [`GridTerrain`] or the [`ChunkTerrain`], and dereferences to it. As with `Single`, the
/// system is skipped while there is none.
///
/// Characters, colliders and meshes follow an edit, and buried dynamic bodies are lifted.
/// That borrows the rapier context mutably, so a system that also reads it needs a `ParamSet`.
#[derive(SystemParam)]
pub struct TerrainEditor<'w, 's, T: Component<Mutability = Mutable>> {
    terrain: Single<'w, 's, &'static mut T>,
    rapier: WriteRapierContext<'w, 's>,
}

impl<T: Component<Mutability = Mutable>> Deref for TerrainEditor<'_, '_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.terrain
    }
}

/// Calls `edit` with the rapier world, and marks the tiles that it returns as changed.
fn apply_edit<T: TileSource, Keys: IntoIterator<Item = TileKey>>(
    editor: &mut TerrainEditor<T>,
    edit: impl FnOnce(&mut T, EditTarget) -> Result<Keys, Error>,
) -> Result<(), Error> {
    // An edit with a world as its target requires the colliders, which the next tick creates.
    let mut rapier = editor.rapier.single_mut().ok().filter(|_| editor.terrain.has_all_colliders());
    let target = rapier.as_mut().map_or(EditTarget::None, |rapier| {
        let RapierRigidBodySet { bodies, soft_bodies, .. } = &mut *rapier.rigidbody_set;
        let RapierContextJoints { impulse_joints, multibody_joints, .. } = &*rapier.joints;
        let colliders = &mut rapier.colliders.colliders;
        WorldSets { bodies, colliders, impulse_joints, multibody_joints, soft_bodies }.into()
    });
    let changed_keys = edit(&mut editor.terrain, target)?;
    editor.terrain.get_entities_mut().mark_changed(changed_keys);
    Ok(())
}

impl TerrainEditor<'_, '_, GridTerrain> {
    /// As [`Terrain::edit_heights`](surefoot::Terrain::edit_heights).
    ///
    /// # Errors
    /// If `samples` is off the grid, or a new height is infinite.
    pub fn edit_heights(
        &mut self,
        samples: &Region,
        get_height: impl FnMut(Sample) -> f32,
    ) -> Result<(), Error> {
        apply_edit(self, |grid, target| {
            let tiles = grid.terrain.edit_heights(samples, target, get_height)?;
            Ok(tiles.into_iter().map(create_tile_key))
        })
    }

    /// As [`Terrain::edit_holes`](surefoot::Terrain::edit_holes).
    ///
    /// # Errors
    /// If `cells` is off the grid.
    pub fn edit_holes(
        &mut self,
        cells: &Region,
        is_hole: impl FnMut(usize, usize) -> bool,
    ) -> Result<(), Error> {
        apply_edit(self, |grid, target| {
            Ok(grid.terrain.edit_holes(cells, target, is_hole)?.into_iter().map(create_tile_key))
        })
    }

    /// As [`Terrain::edit_materials`](surefoot::Terrain::edit_materials).
    ///
    /// # Errors
    /// If `cells` is off the grid.
    pub fn edit_materials(
        &mut self,
        cells: &Region,
        get_material: impl FnMut(usize, usize, u8) -> u8,
    ) -> Result<(), Error> {
        self.terrain.terrain.edit_materials(cells, get_material)
    }
}

/// These edits skip missing chunks. The edited values stay in memory, and return with their chunk.
impl TerrainEditor<'_, '_, ChunkTerrain> {
    /// As [`ChunkedTerrain::edit_heights`](surefoot::ChunkedTerrain::edit_heights).
    ///
    /// # Errors
    /// If a new height is infinite.
    pub fn edit_heights(
        &mut self,
        samples: &ChunkRegion,
        mut get_height: impl FnMut(ChunkSample) -> f32,
    ) -> Result<(), Error> {
        apply_edit(self, |chunks, target| {
            let mut heights = Vec::new();
            let tiles = chunks.terrain.edit_heights(samples, target, |sample| {
                heights.push_mut(((sample.row, sample.column), get_height(sample))).1
            })?;
            chunks.edits.heights.extend(heights);
            Ok(tiles)
        })
    }

    /// As [`ChunkedTerrain::edit_holes`](surefoot::ChunkedTerrain::edit_holes).
    ///
    /// # Errors
    /// If the game has removed or moved the collider of a tile.
    pub fn edit_holes(
        &mut self,
        cells: &ChunkRegion,
        mut is_hole: impl FnMut(i64, i64) -> bool,
    ) -> Result<(), Error> {
        apply_edit(self, |chunks, target| {
            let mut holes = Vec::new();
            let tiles = chunks.terrain.edit_holes(cells, target, |row, column| {
                holes.push_mut(((row, column), is_hole(row, column))).1
            })?;
            chunks.edits.holes.extend(holes);
            Ok(tiles)
        })
    }

    /// As [`ChunkedTerrain::edit_materials`](surefoot::ChunkedTerrain::edit_materials).
    ///
    /// # Errors
    /// As that method.
    pub fn edit_materials(
        &mut self,
        cells: &ChunkRegion,
        mut get_material: impl FnMut(i64, i64, u8) -> u8,
    ) -> Result<(), Error> {
        let ChunkTerrain { terrain, edits, .. } = &mut **self.terrain;
        terrain.edit_materials(cells, |row, column, old_material| {
            let material = get_material(row, column, old_material);
            edits.materials.insert((row, column), material);
            material
        })
    }
}
