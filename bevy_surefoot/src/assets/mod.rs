//! The `assets` feature: heightmap files and terrain meshes.

mod heightmap;
mod meshes;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use self::heightmap::{HeightmapAsset, HeightmapTerrain};
pub use self::meshes::TerrainMeshes;
use crate::terrain::TileSystems;
use crate::{ChunkTerrain, GridTerrain, SurefootSystems};

pub(crate) fn add_systems(app: &mut App) {
    // Features are additive, so an app without `AssetPlugin`, such as a server, must still run.
    let heightmaps = if app.world().contains_resource::<AssetServer>() {
        app.init_asset::<HeightmapAsset>().register_asset_loader(heightmap::HeightmapLoader);
        (heightmap::mark_outdated_terrains, heightmap::create_terrains).chain()
    } else {
        heightmap::report_missing_plugin.into_configs()
    };
    let meshes = (meshes::update_meshes::<GridTerrain>, meshes::update_meshes::<ChunkTerrain>);
    let systems = (heightmaps.before(TileSystems), meshes.after(TileSystems));
    app.register_type::<TerrainMeshes>()
        .add_observer(heightmap::remove_terrain)
        .add_observer(meshes::remove_meshes)
        .add_systems(
            PostUpdate,
            systems
                .in_set(SurefootSystems::UpdateTiles)
                .before(AssetEventSystems)
                .before(VisibilitySystems::VisibilityPropagate),
        );
}
