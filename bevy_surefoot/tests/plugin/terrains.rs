//! The tiles and edits of a `GridTerrain`.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::Region;

use crate::game::*;

fn raise_ground(game: &mut Game, center: Vec2, height_delta: f32) {
    game.run_system(move |mut editor: TerrainEditor<GridTerrain>| {
        let samples = editor.samples_around(center.x, center.y, 5.0);
        editor.edit_heights(&samples, |sample| sample.height + height_delta).unwrap();
    });
}

fn assert_colliders_match(game: &mut Game) {
    let report = game.run_system(|terrain: Single<&GridTerrain>, rapier: ReadRapierContext| {
        terrain.cross_check(&rapier.single().unwrap().colliders.colliders).unwrap()
    });
    assert!(report.passed(), "{report:?}");
}

#[test]
fn each_tile_has_an_entity_with_a_matching_collider_and_the_bundle() {
    let mut game = Game::new();
    let terrain = game.spawn((create_hills(), TileBundle::new(Friction::new(0.125))));
    game.run_ticks(1);
    assert_eq!(game.count_rapier_objects(), (0, 3));
    assert_colliders_match(&mut game);
    let (tile, _) = game.cast_ray_down(200.3, 10.4).unwrap();
    assert_eq!(game.get_component::<TerrainTile>(tile).terrain, terrain);
    assert!(game.read_rapier(|rapier| {
        rapier.colliders.colliders.iter().all(|(_, collider)| collider.friction() == 0.125)
    }));
}

#[test]
fn an_edit_across_a_seam_updates_both_colliders_for_good() {
    let mut game = Game::new();
    let terrain = game.spawn(create_hills());
    game.run_ticks(1);
    raise_ground(&mut game, vec2(120.0, 16.0), -3.0);
    game.run_ticks(1);
    // bevy_rapier copies a changed component's shape to rapier.
    for tile in game.find_entities::<With<TerrainTile>>() {
        game.get_component_mut::<Collider>(tile).set_changed();
    }
    game.run_ticks(1);
    let height = game.get_component::<GridTerrain>(terrain).height_at(120.0, 16.0);
    assert_eq!(height, Some(get_hill_height(16, 120) - 3.0));
    assert_eq!(game.count_rapier_objects(), (0, 3));
    assert_colliders_match(&mut game);
}

#[test]
fn raised_ground_lifts_a_character_and_a_sleeping_crate() {
    let (mut game, player) = Game::with_player(CharacterBody);
    let crate_entity = game.spawn_crate(Vec3::X * 2.0);
    game.run_until(|game| game.get_component::<Sleeping>(crate_entity).sleeping);
    raise_ground(&mut game, Vec2::ZERO, 4.0);
    game.run_seconds(1);
    assert_eq!(game.get_position(player), Vec3::Y * 4.0);
    assert_near(game.get_translation(crate_entity).y, 4.5, CONTACT_TOLERANCE);
}

#[test]
fn an_edit_before_the_first_tick_applies() {
    let mut game = Game::new();
    game.spawn(create_flat_terrain(0.0));
    raise_ground(&mut game, Vec2::ZERO, 1.0);
    game.run_frame(TICK / 5);
    raise_ground(&mut game, Vec2::ZERO, 1.0);
    game.run_ticks(1);
    assert_near(game.cast_ray_down(0.3, 0.4).unwrap().1, 2.0, ROUNDING_TOLERANCE);
}

#[test]
fn a_character_and_a_crate_fall_through_a_hole() {
    let (mut game, player) = Game::with_player(());
    let crate_entity = game.spawn_crate(Vec3::X * 2.0);
    game.run_until(|game| game.get_component::<Sleeping>(crate_entity).sleeping);
    game.run_system(|mut editor: TerrainEditor<GridTerrain>| {
        editor.edit_holes(&Region::new(27..37, 27..37), |_, _| true).unwrap();
    });
    game.run_seconds(1);
    assert!(game.get_position(player).y < -4.0 && game.get_translation(crate_entity).y < -4.0);
}

#[test]
fn a_dynamic_trimesh_rests_on_the_terrain() {
    let (mut game, _) = Game::with_player(());
    let vertices = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let collider = Collider::trimesh(vertices, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]);
    let body =
        game.spawn((RigidBody::Dynamic, collider.unwrap(), Transform::from_xyz(5.0, 0.5, 5.0)));
    game.run_seconds(2);
    assert_near(game.get_translation(body).y, 0.0, CONTACT_TOLERANCE);
}

#[test]
fn despawning_or_removing_a_terrain_leaves_no_tile() {
    let removals: [fn(EntityWorldMut); 2] =
        [|entity| entity.despawn(), |mut entity| _ = entity.remove::<GridTerrain>()];
    for (remove, tick_count) in removals.into_iter().flat_map(|remove| [(remove, 0), (remove, 1)]) {
        let mut game = Game::new();
        let terrain = game.spawn(create_hills());
        game.run_frame(TICK * tick_count);
        assert_eq!(game.find_entities::<With<TerrainTile>>().len(), 3);
        remove(game.get_entity(terrain));
        (0..10).for_each(|_| game.run_frame(TICK / 5));
        assert_eq!(game.find_entities::<With<TerrainTile>>(), []);
        assert_eq!(game.count_rapier_objects(), (0, 0));
    }
}

#[test]
fn a_replaced_terrain_has_only_its_own_tiles() {
    let replacements: [fn(&mut Game, Entity); 3] = [
        |game, terrain| _ = game.get_entity(terrain).insert(create_flat_terrain(-7.0)),
        |game, terrain| *game.get_component_mut(terrain) = create_flat_terrain(-7.0),
        |game, terrain| {
            game.get_entity(terrain).despawn();
            game.spawn(create_flat_terrain(-7.0));
        },
    ];
    for replace in replacements {
        let mut game = Game::new();
        let terrain = game.spawn(create_hills());
        let player = game.spawn_character(vec3(10.0, 0.0, 10.0), ());
        game.run_seconds(1);
        replace(&mut game, terrain);
        game.run_ticks(1);
        assert_eq!(game.count_rapier_objects(), (0, 1));
        game.run_seconds(2);
        assert_eq!(game.get_position(player), vec3(10.0, -7.0, 10.0));
        assert_colliders_match(&mut game);
    }
}

#[test]
fn scene_queries_meet_the_terrain_and_the_colliders() {
    let (mut game, _) = Game::with_player(CharacterBody);
    game.spawn_box(Vec3::X * 5.0, Vec3::ONE, ());
    game.run_ticks(1);
    let distances = game.run_system(|queries: SceneQueries| {
        let scene = queries.get_scene().unwrap();
        [0.0, 5.0].map(|x| scene.find_ground(vec3(x, 10.0, 0.0), 20.0).unwrap().unwrap().distance)
    });
    assert_eq!(distances, [10.0, 9.0]);
}

#[test]
fn a_tile_keeps_its_own_component_until_the_bundle_is_replaced() {
    let mut game = Game::new();
    let terrain = game.spawn((create_flat_terrain(0.0), TileBundle::new(Friction::new(0.9))));
    // A frame with no tick.
    game.run_frame(TICK / 5);
    let tile = game.find_entities::<With<TerrainTile>>()[0];
    assert_eq!(game.get_component::<Friction>(tile).coefficient, 0.9);
    game.get_entity(tile).insert(Friction::new(0.1));
    game.run_ticks(2);
    assert_eq!(game.get_component::<Friction>(tile).coefficient, 0.1);
    game.get_entity(terrain).insert(TileBundle::new(Friction::new(0.5)));
    game.run_ticks(1);
    assert_eq!(game.get_component::<Friction>(tile).coefficient, 0.5);
}
