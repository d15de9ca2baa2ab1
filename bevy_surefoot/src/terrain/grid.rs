//! A terrain of one grid.

use std::ops::Deref;

use bevy::prelude::*;
use bevy_rapier3d::rapier::geometry::ColliderHandle;
use surefoot::{Error, Terrain, Tile, TileKey};

use super::tiles::{TileEntities, TileSource};

/// The [`Terrain`] that characters walk on. It dereferences to that, for queries.
///
/// The plugin keeps a [`TerrainTile`](crate::TerrainTile) entity with a collider for each tile,
/// until this component is removed or replaced. Edit it with a
/// [`TerrainEditor`](crate::TerrainEditor).
#[derive(Component, Debug)]
pub struct GridTerrain {
    pub(super) terrain: Terrain,
    tiles: TileEntities,
}

impl GridTerrain {
    /// Position `terrain` with [`Terrain::with_origin`], since a `Transform` does not move it.
    pub fn new(mut terrain: Terrain) -> Self {
        terrain.detach();
        let tiles = TileEntities::new((0..terrain.tile_count()).map(create_tile_key));
        Self { terrain, tiles }
    }
}

pub(super) fn create_tile_key(tile_index: usize) -> TileKey {
    TileKey { chunk: [0, 0], tile: tile_index }
}

impl Deref for GridTerrain {
    type Target = Terrain;

    fn deref(&self) -> &Terrain {
        &self.terrain
    }
}

impl TileSource for GridTerrain {
    fn get_tile(&self, key: TileKey) -> Option<Tile<'_>> {
        self.terrain.tile(key.tile).ok()
    }

    fn adopt_collider(&mut self, key: TileKey, handle: ColliderHandle) -> Result<(), Error> {
        self.terrain.adopt(key.tile, handle)
    }

    fn get_entities(&self) -> &TileEntities {
        &self.tiles
    }

    fn get_entities_mut(&mut self) -> &mut TileEntities {
        &mut self.tiles
    }
}
