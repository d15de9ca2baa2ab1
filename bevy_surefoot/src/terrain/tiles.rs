//! One entity for each tile of a terrain, since bevy_rapier needs an entity behind each collider.

use std::collections::BTreeSet;
use std::{fmt, mem};

use bevy::ecs::component::Mutable;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::geometry::ColliderHandle;
use bevy_rapier3d::utils::iso_to_transform;
use surefoot::{Error, Tile, TileKey};

use super::{ChunkTerrain, GridTerrain};
use crate::error::ErrorWriter;

/// A rectangle of a terrain, with its `Collider`. The plugin spawns and despawns these entities,
/// and marks this component as changed when the tile's surface changes.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerrainTile {
    /// The entity that has the terrain.
    pub terrain: Entity,
    /// The tile's key. In a [`GridTerrain`], its chunk is `[0, 0]`.
    pub key: TileKey,
}

/// On a terrain's entity, the components to give each [`TerrainTile`], such as a `MeshMaterial3d`,
/// `Friction` or `CollisionGroups`. Each tile gets them once, so the game may then change its own.
#[derive(Component)]
#[component(immutable)]
pub struct TileBundle(Box<dyn Fn(&mut EntityCommands) + Send + Sync>);

impl TileBundle {
    /// Each tile gets a clone of `bundle`.
    pub fn new(bundle: impl Bundle + Clone) -> Self {
        Self(Box::new(move |tile| {
            tile.try_insert(bundle.clone());
        }))
    }
}

impl fmt::Debug for TileBundle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TileBundle").finish_non_exhaustive()
    }
}

/// A terrain component.
pub(crate) trait TileSource: Component<Mutability = Mutable> {
    fn get_tile(&self, key: TileKey) -> Option<Tile<'_>>;
    fn adopt_collider(&mut self, key: TileKey, handle: ColliderHandle) -> Result<(), Error>;
    fn get_entities(&self) -> &TileEntities;
    fn get_entities_mut(&mut self) -> &mut TileEntities;

    /// Whether each tile has a collider in rapier.
    fn has_all_colliders(&self) -> bool {
        let TileEntities { entities, changed_keys } = self.get_entities();
        let mut tiles = entities.keys().chain(changed_keys).filter_map(|&key| self.get_tile(key));
        tiles.all(|tile| tile.handle().is_some())
    }
}

#[derive(Debug)]
pub(crate) struct TileEntities {
    entities: HashMap<TileKey, Entity>,
    /// The tiles that were added, edited or removed since `update_tiles` ran.
    changed_keys: BTreeSet<TileKey>,
}

impl TileEntities {
    pub(super) fn new(keys: impl Iterator<Item = TileKey>) -> Self {
        Self { entities: default(), changed_keys: keys.collect() }
    }

    pub(super) fn mark_changed(&mut self, keys: impl IntoIterator<Item = TileKey>) {
        self.changed_keys.extend(keys);
    }
}

pub(super) fn update_tiles<T: TileSource>(
    mut commands: Commands,
    mut terrains: Query<(Entity, &mut T), Changed<T>>,
    tiles: Query<(), With<TerrainTile>>,
) {
    for (terrain_entity, mut terrain) in &mut terrains {
        let terrain = terrain.bypass_change_detection();
        for key in mem::take(&mut terrain.get_entities_mut().changed_keys) {
            let old_entity = terrain.get_entities_mut().entities.remove(&key);
            let Some(collider) = terrain.get_tile(key).map(|tile| tile.collider()) else {
                continue;
            };
            let entity = old_entity.filter(|&entity| tiles.contains(entity)).unwrap_or_else(|| {
                let transform = iso_to_transform(&collider.position);
                commands.spawn((transform, GlobalTransform::from(transform))).id()
            });
            let tile = TerrainTile { terrain: terrain_entity, key };
            commands.entity(entity).try_insert((tile, Collider::from(collider.shape)));
            terrain.get_entities_mut().entities.insert(key, entity);
        }
    }
}

type TerrainChanged = Or<(Changed<GridTerrain>, Changed<ChunkTerrain>)>;

/// Despawns each tile that no terrain lists. That covers an unloaded chunk, and a terrain that was
/// despawned, removed, replaced or overwritten.
pub(super) fn despawn_stale_tiles(
    mut commands: Commands,
    changed_terrains: Query<(), TerrainChanged>,
    mut removals: (RemovedComponents<GridTerrain>, RemovedComponents<ChunkTerrain>),
    terrains: Query<AnyOf<(&GridTerrain, &ChunkTerrain)>>,
    tiles: Query<(Entity, &TerrainTile)>,
) {
    let removal_count = removals.0.read().count() + removals.1.read().count();
    if removal_count == 0 && changed_terrains.is_empty() {
        return;
    }
    for (entity, tile) in &tiles {
        let (grid, chunks) = terrains.get(tile.terrain).unwrap_or_default();
        let lists = [grid.map(TileSource::get_entities), chunks.map(TileSource::get_entities)];
        if !lists.iter().flatten().any(|list| list.entities.get(&tile.key) == Some(&entity)) {
            commands.entity(entity).try_despawn();
        }
    }
}

pub(super) fn insert_bundle_on_new_tile(
    event: On<Add<TerrainTile>>,
    mut commands: Commands,
    bundles: Query<&TileBundle>,
    tiles: Query<&TerrainTile>,
) {
    if let Ok(bundle) = tiles.get(event.entity).and_then(|tile| bundles.get(tile.terrain)) {
        (bundle.0)(&mut commands.entity(event.entity));
    }
}

pub(super) fn insert_new_bundle_on_tiles(
    event: On<Insert<TileBundle>>,
    mut commands: Commands,
    bundles: Query<&TileBundle>,
    tiles: Query<(Entity, &TerrainTile)>,
) {
    let Ok(bundle) = bundles.get(event.entity) else { return };
    for (entity, _) in tiles.iter().filter(|(_, tile)| tile.terrain == event.entity) {
        (bundle.0)(&mut commands.entity(entity));
    }
}

/// A chunk that is replaced keeps its entities but not its handles, so a changed tile counts too.
type HandleChanged = Or<(Changed<RapierColliderHandle>, Changed<TerrainTile>)>;

/// Tells a terrain which colliders are its own, so that characters walk on the exact surface.
pub(super) fn adopt_colliders<T: TileSource>(
    mut terrains: Query<&mut T>,
    tiles: Query<(Entity, &TerrainTile, &RapierColliderHandle), HandleChanged>,
    mut errors: ErrorWriter,
) {
    for (entity, tile, handle) in &tiles {
        if let Ok(mut terrain) = terrains.get_mut(tile.terrain)
            && terrain.get_entities().entities.get(&tile.key) == Some(&entity)
            && let Err(error) = terrain.bypass_change_detection().adopt_collider(tile.key, handle.0)
        {
            errors.write_error(entity, "TerrainTile", error);
        }
    }
}
