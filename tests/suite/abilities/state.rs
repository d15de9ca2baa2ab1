//! Setting a character's position, velocity and scales.

use surefoot::rapier3d::prelude::{Group, InteractionGroups};
use surefoot::{Character, Input, MovementMode, Vector};

use crate::support::*;

#[test]
fn setting_the_current_velocity_or_position_changes_nothing() {
    let mut game = Game::new(generate_mountains(65, 1.0, 3)).with_player_at(Vector::ZERO);
    for index in 0..600 {
        let mode = if index % 200 > 170 { MovementMode::Flying } else { MovementMode::Walking };
        let mut player = game
            .run_tick(
                Input::walk(get_direction(index as f32) * 6.0)
                    .jump(index % 90 == 0)
                    .with_mode(mode),
            )
            .player;
        player.set_velocity(player.velocity()).unwrap();
        player.set_position(player.position()).unwrap();
        player.add_velocity(Vector::ZERO).unwrap();
        assert_eq!(player, game.player);
    }
}

#[test]
fn a_set_velocity_is_read_back_and_followed() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    game.run_walk(0.5, Vector::X * 4.0);
    game.player.set_velocity(Vector::ZERO).unwrap();
    assert!(game.run_idle(0.5).is_always_at(game.get_feet()));
    let start = game.get_feet();
    game.player.set_velocity([3.0, 9.81, 0.0]).unwrap();
    assert_eq!(game.player.velocity(), Vector::new(3.0, 9.81, 0.0));
    assert!(
        game.run_idle(1.0).get_end().distance(start + Vector::new(3.0, 9.81 / 2.0, 0.0)) < 1e-3
    );
    game.player.add_velocity([0.0, 5.0, 2.0]).unwrap();
    assert!(game.player.velocity().distance(Vector::new(3.0, 5.0, 2.0)) < 1e-3);
}

#[test]
fn a_set_position_keeps_the_velocity_and_leaves_overlaps() {
    let mut game = Game::on_flat_terrain([create_box([9.9, 0.0, -5.0], [15.0, 9.0, 5.0])])
        .with_player_at(Vector::ZERO);
    game.run_jump(0.2, Vector::Z);
    let velocity = game.player.velocity();
    game.player.set_position([10.0, 3.0, 0.0]).unwrap();
    assert_eq!(game.player.velocity(), velocity);
    let tick = game.run_tick(Input::walk(Vector::Z).jump(true));
    assert_near(tick.feet.x, 9.6, 1e-3);
    assert_near(tick.player.velocity().y, velocity.y - 9.81 / 60.0, 1e-4);

    game.run_idle(3.0);
    for y in [-4.0, 0.1] {
        game.player.set_position([0.0, y, 0.0]).unwrap();
        let tick = game.run_tick(Input::default());
        assert!(
            tick.feet == Vector::ZERO && tick.player.is_grounded() && tick.step.landed.is_none()
        );
    }
}

#[test]
fn gravity_and_jump_scales_change_one_characters_jump() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    game.player.set_gravity_scale(0.5).unwrap();
    game.player.set_jump_scale(2.0).unwrap();
    assert_near(game.run_jump(3.0, Vector::ZERO).get_max_y(), 8.0 * JUMP_HEIGHT, 0.01);
    game.player.set_gravity_scale(0.0).unwrap();
    let (start, velocity) = (game.get_feet(), game.player.velocity());
    assert_near(game.run_idle(0.5).get_end().y, start.y + velocity.y / 2.0, 1e-3);
}

#[test]
fn a_prone_character_passes_a_low_gap_and_rises_after_it() {
    let mut game = Game::on_flat_terrain([create_box([0.0, 0.7, -5.0], [3.0, 3.0, 5.0])])
        .with_body()
        .with_player_at([-1.0, 0.0, 0.0]);
    game.player.set_height_scale(0.35).unwrap();
    assert_near(game.run_walk(1.0, Vector::X * 2.0).get_end().x, 1.0, 1e-3);
    game.player.set_height_scale(1.0).unwrap();
    assert_eq!(game.run_idle(0.2).count_ticks(|tick| tick.step.crushed), 0);
    assert_near(game.controller.height_of(&game.player), 0.63, 1e-6);
    game.run_walk(1.5, Vector::X * 2.0);
    assert_eq!(game.controller.height_of(&game.player), 1.8);
}

#[test]
fn invalid_values_change_nothing() {
    let game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    let mut player = game.player;
    for value in [f32::NAN, f32::INFINITY, -1e9] {
        let vector = Vector::splat(value);
        let results = [
            player.set_position(vector),
            player.set_velocity(vector),
            player.add_velocity(vector),
            player.set_gravity_scale(value),
            player.set_jump_scale(value),
            player.set_height_scale(value),
        ];
        assert!(results.iter().all(Result::is_err) && player == game.player, "{value}");
    }
}

#[test]
fn getters_return_the_values_that_were_set_and_a_teleport_keeps_them() {
    let get_values = |player: &Character| {
        let scales =
            [player.get_gravity_scale(), player.get_jump_scale(), player.get_height_scale()];
        (scales, player.get_priority(), player.get_collision_groups())
    };
    let mut player = Character::new(Vector::ZERO);
    assert_eq!(get_values(&player), ([1.0; 3], 0, InteractionGroups::all()));
    let groups = InteractionGroups::all().with_filter(Group::GROUP_3);
    player.set_gravity_scale(0.5).unwrap();
    player.set_jump_scale(2.0).unwrap();
    player.set_height_scale(3.0).unwrap();
    player.set_priority(-4);
    player.set_collision_groups(groups);
    player.teleport(Vector::ONE).unwrap();
    assert_eq!(get_values(&player), ([0.5, 2.0, 3.0], -4, groups));
}
