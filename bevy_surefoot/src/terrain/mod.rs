//! Terrains: their components, tile entities, edits and streaming.

mod chunks;
mod editor;
mod grid;
mod streaming;
mod suspension;
mod tiles;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use surefoot::Scene;

pub use self::chunks::ChunkTerrain;
pub use self::editor::TerrainEditor;
pub use self::grid::GridTerrain;
pub use self::streaming::{ChunkStreaming, StreamingAnchor};
pub(crate) use self::tiles::TileSource;
pub use self::tiles::{TerrainTile, TileBundle};
use crate::SurefootSystems;
use crate::error::ErrorWriter;
use crate::plugin::StepSystems;

/// Marks an entity whose [`GridTerrain`] is still loading.
#[derive(Component, Default)]
pub(crate) struct LoadingTerrain;

/// The systems that spawn, update and despawn tile entities.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileSystems;

/// The terrain that characters walk on.
#[derive(SystemParam)]
pub(crate) struct ActiveTerrain<'w, 's> {
    grids: Query<'w, 's, &'static GridTerrain>,
    chunks: Query<'w, 's, &'static ChunkTerrain>,
    loading: Query<'w, 's, (), (With<LoadingTerrain>, Without<GridTerrain>)>,
}

impl ActiveTerrain<'_, '_> {
    pub fn create_scene(&self) -> Option<Scene<'_>> {
        let grid_scene = self.grids.iter().next().map(|grid| Scene::new(grid));
        grid_scene.or_else(|| self.chunks.iter().next().map(|chunks| Scene::from_chunks(chunks)))
    }

    pub fn is_loading(&self) -> bool {
        !self.loading.is_empty()
    }

    /// Whether the terrain under `position` is still to be loaded.
    fn is_missing_at(&self, position: Vec3) -> bool {
        let is_chunk_missing = |chunks: &ChunkTerrain| {
            !chunks.contains_chunk(chunks.get_chunk_index(position.x, position.z))
        };
        self.is_loading() || self.chunks.iter().any(is_chunk_missing)
    }
}

pub(crate) fn add_systems(app: &mut App, tick: InternedScheduleLabel) {
    let create_tile_systems = || {
        let update = (tiles::update_tiles::<GridTerrain>, tiles::update_tiles::<ChunkTerrain>);
        (update, tiles::despawn_stale_tiles).chain().in_set(TileSystems)
    };
    let prepare = (streaming::stream_chunks, create_tile_systems(), suspension::suspend_bodies);
    let adopt = (tiles::adopt_colliders::<GridTerrain>, tiles::adopt_colliders::<ChunkTerrain>);
    app.register_type::<StreamingAnchor>()
        .add_observer(tiles::insert_bundle_on_new_tile)
        .add_observer(tiles::insert_new_bundle_on_tiles)
        .add_systems(tick, (prepare.chain(), check_terrains).in_set(SurefootSystems::Prepare))
        .add_systems(tick, adopt.in_set(StepSystems::ReadHandles))
        .add_systems(PostUpdate, create_tile_systems().in_set(SurefootSystems::UpdateTiles));
}

type IsTerrain = Or<(With<GridTerrain>, With<ChunkTerrain>)>;

fn check_terrains(
    active: ActiveTerrain,
    transforms: Query<(Entity, &Transform), IsTerrain>,
    mut errors: ErrorWriter,
) {
    let terrain_count = active.grids.count() + active.chunks.count();
    if terrain_count > 1 {
        let cause = format!(
            "there are {terrain_count} `GridTerrain` and `ChunkTerrain` components, but the \
            maximum is 1"
        );
        errors.write_error(None, "SurefootPlugin", cause);
    }
    for (entity, _) in transforms.iter().filter(|(_, transform)| **transform != Transform::IDENTITY)
    {
        let cause = "it has no effect on a terrain; use `Terrain::with_origin`";
        errors.write_error(entity, "Transform", cause);
    }
}
