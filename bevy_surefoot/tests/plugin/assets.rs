//! Heightmap assets and terrain meshes.

use std::path::Path;

use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId, Reader};
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::{Heightmap, Region};

use crate::game::*;

/// An ESRI grid of 3 × 3 samples, with cells of 2 m.
fn create_grid_file(height: f32) -> String {
    let header = "ncols 3\nnrows 3\nxllcorner 5000\nyllcorner 5000\ncellsize 2\n";
    format!("{header}{}", format!("{height} {height} {height}\n").repeat(3))
}

fn create_game() -> Game {
    let directory = Dir::default();
    directory.insert_asset_text(Path::new("plain.asc"), &create_grid_file(4.0));
    directory.insert_asset_text(Path::new("truncated.asc"), "ncols 3\nnrows 3\n");
    directory.insert_asset(Path::new("ramp.png"), include_bytes!("ramp.png"));
    directory.insert_asset(Path::new("white.r16"), vec![0xFF; 2 * 9 * 9]);
    Game::from_plugins(move |app: &mut App| {
        let root = directory.clone();
        let source =
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        app.register_asset_source(AssetSourceId::Default, source);
        app.add_plugins(AssetPlugin::default()).init_asset::<Mesh>();
    })
}

fn load_terrain(game: &mut Game, path: &'static str, source: HeightmapTerrain) -> Entity {
    let heightmap = game.world().resource::<AssetServer>().load(path);
    let terrain = game.spawn(HeightmapTerrain { heightmap, ..source });
    game.run_until(|game| game.has_errors() || game.get_entity(terrain).contains::<GridTerrain>());
    game.run_ticks(2);
    terrain
}

/// The world positions of the vertices of every tile's mesh.
fn collect_vertices(game: &mut Game) -> Vec<Vec3> {
    game.run_system(|tiles: Query<(&Mesh3d, &GlobalTransform)>, meshes: Res<Assets<Mesh>>| {
        Vec::from_iter(tiles.iter().flat_map(|(handle, transform)| {
            let positions =
                meshes.get(handle).unwrap().attribute(Mesh::ATTRIBUTE_POSITION).unwrap();
            positions.as_float3().unwrap().iter().map(|&position| *transform * Vec3::from(position))
        }))
    })
}

#[test]
fn a_character_and_a_crate_wait_for_the_heightmap() {
    let mut game = create_game();
    let heightmap = game.world().resource::<Assets<HeightmapAsset>>().reserve_handle();
    let terrain = game.spawn(HeightmapTerrain { heightmap, ..default() });
    let player = game.spawn_character(vec3(-1.0, 5.0, -1.0), ());
    let crate_entity = game.spawn_crate(vec3(1.0, 4.0, 1.0));
    game.run_seconds(1);
    assert_eq!([player, crate_entity].map(|entity| game.get_translation(entity).y), [5.0, 4.5]);
    let heightmap = game.world().resource::<AssetServer>().load("plain.asc");
    game.get_component_mut::<HeightmapTerrain>(terrain).heightmap = heightmap;
    game.run_until(|game| game.get_component::<CharacterState>(player).is_grounded());
    assert_eq!(game.get_position(player).y, 4.0);
    assert_near(game.get_translation(crate_entity).y, 4.5, CONTACT_TOLERANCE);
    assert_eq!(game.get_component::<GridTerrain>(terrain).cell_size(), [2.0; 2]);
}

#[test]
fn the_component_gives_the_scale_and_the_origin() {
    let mut game = create_game();
    let (cell_size, origin) = (Some(vec2(2.0, 3.0)), Some(vec3(100.0, 1.0, 0.0)));
    let source = HeightmapTerrain { cell_size, origin, height_scale: 50.0, ..default() };
    let terrain = load_terrain(&mut game, "white.r16", source);
    assert_eq!(game.get_component::<GridTerrain>(terrain).height_at(116.0, 24.0), Some(51.0));
    game.get_component_mut::<HeightmapTerrain>(terrain).height_scale = 10.0;
    game.run_ticks(2);
    assert_near(game.cast_ray_down(105.3, 5.4).unwrap().1, 11.0, ROUNDING_TOLERANCE);
    game.get_entity(terrain).remove::<HeightmapTerrain>();
    game.run_ticks(1);
    assert_eq!(game.count_rapier_objects(), (0, 0));
}

/// Claims the extension `png`, as Bevy's image loader does.
#[derive(TypePath)]
struct OtherPngLoader;

impl AssetLoader for OtherPngLoader {
    type Asset = Mesh;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<Mesh> {
        Err("the wrong loader was selected".into())
    }

    fn extensions(&self) -> &[&str] {
        &["png"]
    }
}

#[test]
fn a_png_loads_as_a_heightmap_beside_another_png_loader() {
    let mut game = create_game();
    game.register_asset_loader(OtherPngLoader);
    let source =
        HeightmapTerrain { cell_size: Some(Vec2::splat(2.0)), height_scale: 8.0, ..default() };
    let terrain = load_terrain(&mut game, "ramp.png", source);
    let grid = game.get_component::<GridTerrain>(terrain);
    assert_eq!([-1.0, 1.0].map(|x| grid.height_at(x, 0.0)), [Some(0.0), Some(8.0)]);
}

#[test]
fn a_modified_asset_replaces_the_terrain() {
    let mut game = create_game();
    let terrain = load_terrain(&mut game, "plain.asc", default());
    let id = game.get_component::<HeightmapTerrain>(terrain).heightmap.id();
    let heightmap = Heightmap::from_bytes("new.asc", create_grid_file(9.0), &default()).unwrap();
    let mut heightmaps = game.world_mut().resource_mut::<Assets<HeightmapAsset>>();
    heightmaps.insert(id, HeightmapAsset(heightmap)).unwrap();
    game.run_ticks(3);
    assert_near(game.cast_ray_down(0.3, 0.4).unwrap().1, 9.0, ROUNDING_TOLERANCE);
    assert_eq!(game.count_rapier_objects(), (0, 1));
}

#[test]
fn an_unusable_heightmap_is_reported_with_its_cause() {
    let cases = [
        ("absent.asc", ["absent.asc", "not found"]),
        ("truncated.asc", ["truncated.asc", "9 heights, but 0 follow"]),
        ("white.r16", ["HeightmapTerrain", "`cell_size`"]),
    ];
    for (path, expected_parts) in cases {
        let mut game = create_game();
        let terrain = load_terrain(&mut game, path, default());
        game.assert_errors(terrain, &expected_parts);
    }
}

#[test]
fn a_missing_handle_or_asset_plugin_is_reported() {
    for (mut game, expected) in [(create_game(), "`heightmap`"), (Game::new(), "AssetPlugin")] {
        let terrain = game.spawn((HeightmapTerrain::default(), TerrainMeshes));
        game.run_ticks(1);
        game.assert_errors(terrain, &[expected]);
    }
}

#[test]
fn meshes_lie_on_the_terrain_after_an_edit_and_are_freed_with_it() {
    let mut game = create_game();
    let terrain = game.spawn((create_hills(), TerrainMeshes));
    game.run_ticks(1);
    game.run_system(|mut editor: TerrainEditor<GridTerrain>| {
        editor.edit_heights(&Region::new(10..20, 115..125), |_| 30.0).unwrap();
    });
    game.run_frame(TICK / 5);
    let vertices = collect_vertices(&mut game);
    assert_eq!(vertices.len(), 33 * (301 + 2));
    let grid = game.get_component::<GridTerrain>(terrain);
    assert!(vertices.iter().all(|vertex| grid.height_at(vertex.x, vertex.z) == Some(vertex.y)));
    game.get_entity(terrain).despawn();
    game.run_ticks(3);
    assert!(game.world().resource::<Assets<Mesh>>().is_empty());
}

#[test]
fn chunks_get_meshes_while_the_component_is_present() {
    let mut game = create_game();
    let chunks = ChunkTerrain::new(ChunkedTerrain::new(16, 1.0).unwrap());
    let terrain = game.spawn((chunks, ChunkStreaming::from_fn(1.0, 2.0, get_hill_height)));
    game.spawn((StreamingAnchor, Transform::from_xyz(-40.0, 0.0, 24.0)));
    game.run_until(|game| game.count_rapier_objects() == (0, 1));
    game.get_entity(terrain).insert(TerrainMeshes);
    game.run_ticks(1);
    let vertices = collect_vertices(&mut game);
    assert_eq!(vertices.len(), 17 * 17);
    assert!(
        vertices.iter().all(|vertex| get_hill_height(vertex.z as i64, vertex.x as i64) == vertex.y)
    );
    game.get_entity(terrain).remove::<TerrainMeshes>();
    assert_eq!(collect_vertices(&mut game), []);
}
