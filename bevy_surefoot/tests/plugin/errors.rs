//! Invalid input is reported with its cause, and stops nothing else.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::{Character, Region};

use crate::game::*;

#[test]
fn an_invalid_input_stops_only_its_character() {
    let (mut game, player) = Game::with_player(());
    let other = game.spawn_character(Vec3::Z * 5.0, ());
    game.set_velocity(player, Vec3::NAN);
    game.set_velocity(other, Vec3::X);
    game.run_seconds(1);
    game.assert_errors(player, &["CharacterInput", "the input speed", "NaN"]);
    assert_eq!([player, other].map(|entity| game.get_position(entity).x), [0.0, 1.0]);
}

#[test]
fn invalid_settings_leave_the_last_valid_ones() {
    let (mut game, player) = Game::with_player(CharacterBody);
    game.get_component_mut::<CharacterController>(player).radius = -1.0;
    game.set_velocity(player, Vec3::X);
    game.run_seconds(1);
    game.assert_errors(player, &["CharacterController", "radius", "-1"]);
    assert_eq!(game.get_position(player), Vec3::X);
}

#[test]
fn a_character_waits_for_its_first_valid_settings() {
    let (mut game, _) = Game::with_player(());
    let controller = CharacterController { gravity: f32::NAN, ..default() };
    let player = game.spawn_character(Vec3::splat(3.0), (controller, CharacterBody));
    game.run_seconds(1);
    game.assert_errors(player, &["CharacterController", "gravity"]);
    assert_eq!(game.get_translation(player), Vec3::splat(3.0));
    game.get_component_mut::<CharacterController>(player).gravity = 9.81;
    game.run_seconds(1);
    assert_eq!(game.get_translation(player), vec3(3.0, 0.0, 3.0));
}

#[test]
fn an_invalid_translation_is_reverted() {
    for (mut game, player) in [Game::with_player(()), Game::with_player(CharacterBody)] {
        game.set_translation(player, Vec3::X);
        game.run_ticks(1);
        game.set_translation(player, Vec3::NAN);
        game.run_ticks(2);
        game.assert_errors(player, &["Transform", "position", "NaN"]);
        assert_eq!(game.get_translation(player), Vec3::X);
    }
}

#[test]
fn an_invalid_state_is_reverted() {
    for (mut game, player) in [Game::with_player(()), Game::with_player(CharacterBody)] {
        game.set_translation(player, Vec3::X);
        game.run_ticks(1);
        game.get_component_mut::<CharacterState>(player).0 = Character::new(Vec3::NAN);
        game.run_ticks(2);
        game.assert_errors(player, &["CharacterState", "position", "NaN"]);
        assert_eq!(game.get_translation(player), Vec3::X);
    }
}

#[test]
fn an_invalid_water_level_is_reported_and_ignored() {
    let (mut game, player) = Game::with_player(());
    game.insert_resource(WaterLevel(f32::NAN));
    game.set_velocity(player, Vec3::X);
    game.run_seconds(1);
    game.assert_errors(None, &["WaterLevel", "NaN"]);
    assert_eq!(game.get_position(player), Vec3::X);
}

#[test]
fn a_radius_of_too_many_cells_stops_only_its_batch() {
    let (mut game, player) = Game::with_player(());
    let giant = CharacterController { radius: 70.0, height: 200.0, ..default() };
    let giant = game.spawn_character(Vec3::Y * 500.0, giant);
    game.set_velocity(player, Vec3::X);
    game.run_seconds(1);
    game.assert_errors(giant, &["radius", "cell size"]);
    assert_eq!([player, giant].map(|entity| game.get_position(entity)), [Vec3::X, Vec3::Y * 500.0]);
}

#[test]
fn rapier_on_the_variable_timestep_is_reported() {
    let mut game = Game::from_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    game.spawn_character(Vec3::ZERO, CharacterBody);
    game.run_ticks(2);
    game.assert_errors(None, &["RapierPhysicsPlugin", "in_schedule(FixedPostUpdate)"]);
}

#[test]
fn a_collider_of_the_game_on_a_character_is_reported() {
    let (mut game, player) = Game::with_player(Collider::ball(0.5));
    game.assert_errors(player, &["`Collider`", "CharacterBody"]);
}

#[test]
fn only_a_parent_with_a_transform_is_reported() {
    let (mut game, player) = Game::with_player(CharacterBody);
    let [root, moved_root] = [0.0, 1.0].map(|x| game.spawn(Transform::from_xyz(x, 0.0, 0.0)));
    game.get_entity(player).insert(ChildOf(root));
    game.set_velocity(player, Vec3::X);
    game.run_seconds(1);
    assert!(!game.has_errors());
    assert_eq!(game.get_position(player), Vec3::X);
    game.get_entity(player).insert(ChildOf(moved_root));
    game.run_ticks(1);
    game.assert_errors(player, &["ChildOf", "identity"]);
}

#[test]
fn a_sparse_disabling_component_is_reported() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Dormant;

    let mut game = Game::from_plugins(|app: &mut App| {
        app.world_mut().register_disabling_component::<Dormant>()
    });
    game.run_ticks(1);
    game.assert_errors(None, &["disabling component", "table storage"]);
}

#[test]
fn a_second_terrain_is_reported() {
    let (mut game, _) = Game::with_player(());
    game.spawn(create_flat_terrain(-5.0));
    game.run_ticks(1);
    game.assert_errors(None, &["there are 2", "GridTerrain"]);
}

#[test]
fn a_transform_on_a_terrain_is_reported() {
    let mut game = Game::new();
    let terrain = game.spawn((create_flat_terrain(0.0), Transform::from_xyz(0.0, 5.0, 0.0)));
    game.run_ticks(1);
    game.assert_errors(terrain, &["Transform", "with_origin"]);
}

#[test]
fn an_edit_off_the_grid_returns_an_error() {
    let (mut game, _) = Game::with_player(());
    let error = game.run_system(|mut editor: TerrainEditor<GridTerrain>| {
        editor.edit_heights(&Region::new(60..70, 0..1), |_| 1.0).unwrap_err().to_string()
    });
    assert!(error.contains("60..70"), "{error}");
}
