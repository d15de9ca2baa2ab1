//! Interpolation and teleports. Each test runs with and without a body.

use bevy::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::Character;

use crate::game::*;

const TARGET: Vec3 = Vec3::new(-20.0, 0.0, 10.0);

fn create_games() -> [(Game, Entity); 2] {
    [Game::with_player(()), Game::with_player(CharacterBody)]
}

#[test]
fn each_frame_advances_the_transform_equally() {
    for (mut game, player) in create_games() {
        game.set_velocity(player, Vec3::X * 4.0);
        game.run_ticks(2);
        for frame in [TICK * 2 / 5, TICK * 12 / 5].repeat(10) {
            let previous_x = game.get_translation(player).x;
            game.run_frame(frame);
            let distance = game.get_translation(player).x - previous_x;
            assert_near(distance, 4.0 * frame.as_secs_f32(), ROUNDING_TOLERANCE);
            let global_transform = game.get_component::<GlobalTransform>(player);
            assert_eq!(global_transform.translation(), game.get_translation(player));
        }
    }
}

#[test]
fn fixed_update_reads_the_simulated_position() {
    for (mut game, player) in create_games() {
        game.add_systems(FixedUpdate, |player: Single<(&Transform, &CharacterState)>| {
            assert_eq!(player.0.translation, player.1.position());
        });
        game.set_velocity(player, Vec3::X * 4.0);
        (0..20).for_each(|_| game.run_frame(TICK * 7 / 10));
        assert!(game.get_translation(player).x < game.get_position(player).x);
    }
}

#[test]
fn an_idle_transform_is_exact_and_not_marked_as_changed() {
    let mut game = Game::new();
    game.spawn(create_hills());
    let player = game.spawn_character(vec3(13.7, -9.0, 21.3), ());
    game.run_ticks(2);
    let changed_tick = game.get_entity(player).get_ref::<Transform>().unwrap().last_changed();
    (0..50).for_each(|_| game.run_frame(TICK * 3 / 10));
    assert_eq!(game.get_translation(player), game.get_position(player));
    assert_eq!(
        game.get_entity(player).get_ref::<Transform>().unwrap().last_changed(),
        changed_tick
    );
}

#[test]
fn a_written_translation_teleports_without_interpolation() {
    for (mut game, player) in create_games() {
        game.set_translation(player, Vec3::Y * 100.0);
        game.run_seconds(1);
        assert!(game.get_component::<CharacterState>(player).velocity().y < -9.0);
        game.set_translation(player, TARGET);
        for _ in 0..15 {
            game.run_frame(TICK / 5);
            assert_eq!(game.get_translation(player), TARGET);
        }
        assert_eq!(game.get_position(player), TARGET);
        assert_eq!(game.get_component::<CharacterState>(player).velocity(), Vec3::ZERO);
    }
}

#[test]
fn a_teleport_in_fixed_update_lifts_the_character_out_of_the_terrain() {
    for (mut game, player) in create_games() {
        let teleport = |mut player: Single<&mut Transform, With<CharacterController>>| {
            player.translation = TARGET.with_y(-30.0);
        };
        game.add_systems(FixedUpdate, teleport.run_if(run_once));
        game.run_frame(TICK * 3 / 2);
        assert_eq!(game.get_translation(player), TARGET);
    }
}

#[test]
fn a_launch_in_the_frame_of_a_teleport_is_kept() {
    for (mut game, player) in create_games() {
        game.set_translation(player, TARGET);
        game.get_component_mut::<CharacterState>(player).launch(Vec3::Y * 9.81).unwrap();
        game.run_seconds(1);
        assert!(
            game.get_position(player).abs_diff_eq(TARGET.with_y(9.81 / 2.0), ROUNDING_TOLERANCE)
        );
    }
}

#[test]
fn a_written_rotation_or_scale_is_kept_and_is_no_teleport() {
    for (mut game, player) in create_games() {
        game.set_velocity(player, Vec3::X * 4.0);
        game.get_component_mut::<CharacterInput>(player).jump = true;
        for frame in 0..2 * TICKS_PER_SECOND {
            let rotation = Quat::from_euler(EulerRot::YXZ, frame as f32, 0.7, 0.2);
            let scale = Vec3::splat((frame % 3) as f32);
            let mut transform = game.get_component_mut::<Transform>(player);
            (transform.rotation, transform.scale) = (rotation, scale);
            game.run_frame(TICK / 2 + std::time::Duration::from_nanos(1));
            let transform = game.get_component::<Transform>(player);
            assert_eq!((transform.rotation, transform.scale), (rotation, scale));
        }
        assert_eq!(game.get_position(player).x, 4.0);
        assert_near(game.get_position(player).y, 5.0 - 9.81 / 2.0, ROUNDING_TOLERANCE);
    }
}

#[test]
fn an_assigned_state_is_restored_without_interpolation() {
    for (mut game, player) in create_games() {
        game.get_component_mut::<CharacterState>(player).0 = Character::new(TARGET);
        game.run_frame(TICK * 3 / 2);
        assert_eq!(game.get_translation(player), TARGET);
    }
}

#[test]
fn a_character_may_be_spawned_with_its_state() {
    let (mut game, _) = Game::with_player(());
    let cave_position = TARGET.with_y(-10.0);
    game.spawn_box(cave_position - Vec3::Y, Vec3::ONE, ());
    let state = CharacterState(Character::new_underground(cave_position));
    let player = game.spawn((CharacterController::default(), state));
    game.run_seconds(1);
    assert!(game.get_translation(player).abs_diff_eq(cave_position, ROUNDING_TOLERANCE));
}
