//! Streaming and edits of a `ChunkTerrain`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::ChunkRegion;

use crate::game::*;

const CELLS_PER_SIDE: usize = 16;

/// In metres.
const LOAD_DISTANCE: f32 = 12.0;
const UNLOAD_DISTANCE: f32 = 20.0;
const START: Vec3 = Vec3::new(8.0, -10.0, 8.0);
const DISTANT_POSITION: Vec3 = Vec3::new(-500.0, -10.0, 300.0);

fn create_terrain() -> ChunkTerrain {
    ChunkTerrain::new(ChunkedTerrain::new(CELLS_PER_SIDE, 1.0).unwrap())
}

/// The game, the terrain and a player that is the anchor.
fn create_game(streaming: ChunkStreaming) -> (Game, Entity, Entity) {
    let mut game = Game::new();
    let terrain = game.spawn((create_terrain(), streaming));
    let player = game.spawn_character(START, StreamingAnchor);
    (game, terrain, player)
}

fn create_loaded_game(get_height: fn(i64, i64) -> f32) -> (Game, Entity, Entity) {
    let (mut game, terrain, player) =
        create_game(ChunkStreaming::from_fn(LOAD_DISTANCE, UNLOAD_DISTANCE, get_height));
    move_anchor(&mut game, terrain, player, START);
    (game, terrain, player)
}

fn move_anchor(game: &mut Game, terrain: Entity, anchor: Entity, position: Vec3) {
    game.set_translation(anchor, position);
    game.run_until(|game| {
        let chunks = game.get_component::<ChunkTerrain>(terrain);
        chunks.plan_streaming(&[position], LOAD_DISTANCE, UNLOAD_DISTANCE).unwrap() == default()
    });
    game.run_ticks(2);
}

/// Asserts that rapier has one matching collider for each loaded tile, and no other heightfield.
fn assert_colliders_match(game: &mut Game) {
    game.run_system(|terrain: Single<&ChunkTerrain>, rapier: ReadRapierContext| {
        let colliders = &rapier.single().unwrap().colliders.colliders;
        let tiles =
            colliders.iter().filter(|(_, collider)| collider.shape().as_heightfield().is_some());
        assert_eq!(tiles.count(), terrain.tiles().count());
        assert!(terrain.cross_check(colliders).unwrap().passed());
    });
}

#[test]
fn chunks_stream_around_a_walking_character() {
    let (mut game, terrain, player) = create_loaded_game(get_hill_height);
    game.set_velocity(player, vec3(20.0, 0.0, -5.0));
    game.run_until(|game| {
        let (feet, chunks) =
            (game.get_position(player), game.get_component::<ChunkTerrain>(terrain));
        assert_eq!(Some(feet.y), chunks.height_at(feet.x, feet.z));
        let tile_count = chunks.tiles().count();
        assert_eq!(game.count_rapier_objects(), (0, tile_count));
        feet.x > 100.0
    });
    assert!(!game.get_component::<ChunkTerrain>(terrain).contains_chunk([0, 0]));
    assert_colliders_match(&mut game);
    game.get_entity(terrain).despawn();
    game.run_ticks(1);
    assert_eq!(game.count_rapier_objects(), (0, 0));
}

#[test]
fn a_teleported_character_waits_for_its_chunk() {
    let (mut game, terrain, player) = create_loaded_game(get_hill_height);
    move_anchor(&mut game, terrain, player, DISTANT_POSITION);
    assert_eq!(game.get_position(player), DISTANT_POSITION.with_y(get_hill_height(300, -500)));
    assert_colliders_match(&mut game);
}

#[test]
fn edits_across_a_border_return_with_their_chunks() {
    let (mut game, terrain, player) = create_loaded_game(|_, _| 0.0);
    // The samples and cells reach X = 32, where the chunk that is not loaded yet starts.
    game.run_system(|mut editor: TerrainEditor<ChunkTerrain>| {
        editor.edit_heights(&ChunkRegion::new(2..6, 12..40), |_| 3.0).unwrap();
        editor.edit_holes(&ChunkRegion::new(10..12, 15..17), |_, column| column == 16).unwrap();
        editor.edit_materials(&ChunkRegion::new(13..14, 15..17), |_, _, _| 7).unwrap();
    });
    for position in [START, DISTANT_POSITION, START.with_x(24.0)] {
        move_anchor(&mut game, terrain, player, position);
        assert_colliders_match(&mut game);
    }
    let chunks = game.get_component::<ChunkTerrain>(terrain);
    assert_eq!([16.0, 32.0, 33.0].map(|x| chunks.height_at(x, 3.0)), [3.0, 3.0, 0.0].map(Some));
    assert_eq!([15.5, 16.5].map(|x| chunks.height_at(x, 10.5)), [Some(0.0), None]);
    assert_eq!([15.5, 16.5, 17.5].map(|x| chunks.material_at(x, 13.5)), [7, 7, 0]);
}

#[test]
fn raised_chunks_lift_a_crate_on_their_border_once() {
    let (mut game, _, _) = create_loaded_game(|_, _| 0.0);
    let crate_entity = game.spawn_crate(vec3(16.0, 0.0, 3.0));
    game.run_seconds(1);
    game.run_system(|mut editor: TerrainEditor<ChunkTerrain>| {
        let samples = editor.samples_around(16.0, 3.0, 3.0);
        editor.edit_heights(&samples, |_| 2.0).unwrap();
    });
    game.run_ticks(4);
    assert_near(game.get_translation(crate_entity).y, 2.5, CONTACT_TOLERANCE);
}

#[test]
fn a_crate_stays_while_its_chunk_is_missing() {
    let (mut game, terrain, player) = create_loaded_game(|_, _| 0.0);
    let [crate_entity, disabled_crate] = [2.0, 5.0].map(|x| game.spawn_crate(vec3(x, 0.0, 2.0)));
    game.get_entity(disabled_crate).insert(RigidBodyDisabled);
    for position in [START, DISTANT_POSITION, START] {
        move_anchor(&mut game, terrain, player, position);
        game.run_seconds(1);
        assert_near(game.get_translation(crate_entity).y, 0.5, CONTACT_TOLERANCE);
    }
    assert_eq!(game.find_entities::<With<RigidBodyDisabled>>(), [disabled_crate]);
}

#[test]
fn the_game_inserts_replaces_and_removes_chunks_itself() {
    let mut game = Game::new();
    let terrain = game.spawn(create_terrain());
    for height in [1.0, 2.0] {
        let mut chunks = game.get_component_mut::<ChunkTerrain>(terrain);
        let chunk = chunks.get_layout().prepare_chunk([-1, 0], |_, _| height).unwrap();
        chunks.insert_chunk(chunk).unwrap();
        game.run_ticks(1);
        assert_colliders_match(&mut game);
        assert_near(game.cast_ray_down(-3.3, 4.4).unwrap().1, height, ROUNDING_TOLERANCE);
    }
    game.get_component_mut::<ChunkTerrain>(terrain).remove_chunk([-1, 0]).unwrap();
    game.run_ticks(1);
    assert_eq!(game.count_rapier_objects(), (0, 0));
}

#[test]
fn a_chunk_that_the_game_removes_at_once_is_streamed_again() {
    let (mut game, terrain, _) = create_game(ChunkStreaming::from_fn(1.0, 2.0, get_hill_height));
    for _ in 0..2 {
        game.run_until(|game| game.get_component::<ChunkTerrain>(terrain).contains_chunk([0, 0]));
        assert_colliders_match(&mut game);
        game.get_component_mut::<ChunkTerrain>(terrain).remove_chunk([0, 0]).unwrap();
    }
}

#[test]
fn an_absent_or_failed_chunk_is_requested_once() {
    let request_count = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&request_count);
    let (mut game, terrain, player) =
        create_game(ChunkStreaming::new(LOAD_DISTANCE, UNLOAD_DISTANCE, move |layout, index| {
            counter.fetch_add(1, Ordering::Relaxed);
            match index {
                [0, 0] => Ok(Some(layout.prepare_chunk(index, |_, _| 0.0)?)),
                [1, 0] => Err("the file is truncated".into()),
                _ => Ok(None),
            }
        }));
    game.run_until(|game| game.has_errors() && request_count.load(Ordering::Relaxed) >= 9);
    game.run_until(|game| game.get_component::<CharacterState>(player).is_grounded());
    game.run_seconds(1);
    assert_eq!(request_count.load(Ordering::Relaxed), 9);
    game.assert_errors(terrain, &["ChunkStreaming", "[1, 0]", "the file is truncated"]);
}

#[test]
fn an_unload_distance_below_the_load_distance_is_reported() {
    let (mut game, terrain, _) = create_game(ChunkStreaming::from_fn(50.0, 10.0, get_hill_height));
    game.run_ticks(1);
    game.assert_errors(terrain, &["ChunkStreaming", "`unload_distance`", "10", "50"]);
}

#[test]
fn a_tiled_heightmap_streams_with_its_height_scale() {
    const SAMPLES_PER_SIDE: u16 = 33;
    const HEIGHT_SCALE: f32 = 0.25;
    // Two tiles of one ramp, whose value is the column.
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("ramp_tiles");
    std::fs::create_dir_all(&directory).unwrap();
    for tile_x in 0..2 {
        let columns = (0..SAMPLES_PER_SIDE).map(|column| tile_x * (SAMPLES_PER_SIDE - 1) + column);
        let row = Vec::from_iter(columns.flat_map(|column| f32::from(column).to_le_bytes()));
        let path = directory.join(format!("ramp_x{tile_x}_y0.r32"));
        std::fs::write(path, row.repeat(SAMPLES_PER_SIDE.into())).unwrap();
    }
    let map = surefoot::TiledHeightmap::open(&directory, &default()).unwrap();
    let chunks = map.create_terrain(1.0).unwrap();
    let corner = chunks.get_chunk_corner([0, 0]);
    let mut game = Game::new();
    let streaming =
        ChunkStreaming::from_heightmap(LOAD_DISTANCE, UNLOAD_DISTANCE, map, HEIGHT_SCALE);
    game.spawn((ChunkTerrain::new(chunks), streaming));
    let player = game.spawn_character(corner + START, StreamingAnchor);
    game.set_velocity(player, Vec3::X * 10.0);
    game.run_until(|game| game.get_position(player).x - corner.x > 50.0);
    let feet = game.get_position(player) - corner;
    assert_near(feet.y, HEIGHT_SCALE * feet.x, ROUNDING_TOLERANCE);
    assert_colliders_match(&mut game);
}
