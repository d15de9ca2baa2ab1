//! A mesh for each tile of a terrain.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::TerrainTile;
use crate::terrain::TileSource;

/// On a terrain's entity, gives each [`TerrainTile`] a `Mesh3d` that follows edits. Add a
/// [`TileBundle`](crate::TileBundle) with their material. Nothing happens in an app with no meshes.
///
/// The UVs run from 0 to 1 across the terrain, or across each chunk.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct TerrainMeshes;

pub(super) fn update_meshes<T: TileSource>(
    mut commands: Commands,
    If(mut meshes): If<ResMut<Assets<Mesh>>>,
    terrains: Populated<(&T, Ref<TerrainMeshes>)>,
    tiles: Query<(Entity, Ref<TerrainTile>, &Transform)>,
) {
    for (entity, tile, transform) in &tiles {
        let Ok((terrain, marker)) = terrains.get(tile.terrain) else { continue };
        if !tile.is_changed() && !marker.is_added() {
            continue;
        }
        let mesh = terrain.get_tile(tile.key).map(|tile| tile.mesh());
        let mut tile_commands = commands.entity(entity);
        match mesh.filter(|mesh| !mesh.indices.is_empty()) {
            Some(mesh) => {
                let handle = meshes.add(convert_mesh(mesh).translated_by(-transform.translation));
                tile_commands.try_insert(Mesh3d(handle))
            }
            None => tile_commands.try_remove::<Mesh3d>(),
        };
    }
}

fn convert_mesh(mesh: surefoot::Mesh) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, mesh.normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, mesh.uvs)
        .with_inserted_indices(Indices::U32(mesh.indices.into_flattened()))
}

pub(super) fn remove_meshes(
    event: On<Remove<TerrainMeshes>>,
    mut commands: Commands,
    tiles: Query<(Entity, &TerrainTile)>,
) {
    for (entity, _) in tiles.iter().filter(|(_, tile)| tile.terrain == event.entity) {
        commands.entity(entity).try_remove::<Mesh3d>();
    }
}
