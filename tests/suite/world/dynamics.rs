//! Dynamic bodies that are pushed and stood on.

use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Settings};

use crate::support::*;

fn add_crate(game: &mut Game, mass: f32) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(2.0, 0.5, 0.0));
    game.world.insert(body, ColliderBuilder::cuboid(0.7, 0.5, 0.7).mass(mass)).0
}

#[test]
fn a_crate_moves_if_the_strength_exceeds_its_friction() {
    for (mass, push_strength, moves) in [
        (5.0, 600.0, true),
        (60.0, 600.0, true),
        (1000.0, 600.0, false),
        (1000.0, 9000.0, true),
        (20.0, 0.0, false),
    ] {
        let mut game = Game::on_flat_terrain([])
            .with_settings(Settings { push_strength, ..Settings::default() })
            .with_body();
        let crate_body = add_crate(&mut game, mass);
        game.run_walk(3.0, Vector::X * 2.0);
        let (moved, speed) = (
            game.world.bodies[crate_body].translation().x - 2.0,
            game.world.bodies[crate_body].linvel().length(),
        );
        assert!(
            if moves { moved > 3.5 && speed < 2.2 } else { moved.abs() < 0.005 },
            "{mass} kg went {moved} m, at {speed} m/s"
        );
        assert!(oracle::measure_collider_penetration(&game) < 1e-3);
    }
}

#[test]
fn a_crate_is_stood_on_without_drift() {
    for mass in [1.0, 20.0, 60.0, 1000.0] {
        let mut game = Game::on_flat_terrain([]).with_body();
        let crate_body = add_crate(&mut game, mass);
        let mut game = game.with_player_at([2.3, 1.5, 0.2]);
        let trajectory = game.run_idle(5.0);
        assert!(
            trajectory.is_always_grounded()
                && trajectory.get_end().distance(Vector::new(2.3, 1.0, 0.2)) < 0.02,
            "{mass} kg: {}",
            trajectory.get_end()
        );
        assert_eq!(
            trajectory.0[0].step.underfoot,
            Some(game.world.bodies[crate_body].colliders()[0])
        );
    }
}

#[test]
fn a_sprung_platform_sinks_by_the_characters_weight() {
    let mut game = Game::on_flat_terrain([]);
    let platform = RigidBodyBuilder::dynamic()
        .translation(Vector::Y * 5.0)
        .lock_rotations()
        .gravity_scale(0.0)
        .linear_damping(8.0);
    let (platform, _) =
        game.world.insert(platform, ColliderBuilder::cuboid(2.0, 0.1, 2.0).mass(50.0));
    let mut game = game.with_player_at(Vector::Y * 5.1);
    for _ in 0..300 {
        let platform = &mut game.world.bodies[platform];
        platform
            .apply_impulse(Vector::Y * (5.0 - platform.translation().y) * 2000.0 * game.dt, true);
        game.run_idle(game.dt);
    }
    assert_near(5.1 - game.get_feet().y, 80.0 * 9.81 / 2000.0, 0.005);
}

#[test]
fn without_a_body_it_stops_a_ball_and_gives_way_to_a_boulder() {
    for (mass, min, max) in [(1.0, 0.0, 0.06), (5000.0, 2.0, 4.6)] {
        let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
        let ball = RigidBodyBuilder::dynamic().translation(Vector::new(-2.0, 1.0, 0.0));
        game.world.insert(
            ball.linvel(Vector::X * 3.0).gravity_scale(0.0),
            ColliderBuilder::ball(0.2).mass(mass),
        );
        let moved = game.run_idle(2.0).get_end().x;
        assert!((min..max).contains(&moved), "{mass} kg moved it {moved} m");
    }
}

#[test]
fn a_ball_bounces_off_the_characters_body() {
    let mut game = Game::on_flat_terrain([]).with_body().with_player_at(Vector::ZERO);
    let ball = RigidBodyBuilder::dynamic()
        .translation(Vector::new(-2.0, 1.0, 0.0))
        .linvel(Vector::X * 3.0)
        .gravity_scale(0.0);
    let (ball, _) = game.world.insert(ball, ColliderBuilder::ball(0.2).restitution(1.0));
    let trajectory = game.run_idle(2.0);
    assert!(game.world.bodies[ball].linvel().x < -0.5, "{}", game.world.bodies[ball].linvel());
    assert!(trajectory.get_end().length() == 0.0, "{}", trajectory.get_end());
}

#[test]
fn an_unevenly_loaded_crate_falls_asleep_where_it_is() {
    for (rate, half, mass) in [(30.0, 0.5, 20.0), (60.0, 0.3, 20.0), (60.0, 0.2, 3.0)] {
        let mut game = Game::on_flat_terrain([]).with_tick_rate(rate).with_body();
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(2.0, half, 0.0));
        let (crate_body, _) =
            game.world.insert(body, ColliderBuilder::cuboid(half, half, half).mass(mass));
        let mut game = game.with_player_at([2.0 + 0.8 * half, 2.0 * half, 0.0]);
        game.run_idle(5.0);
        let crate_body = &game.world.bodies[crate_body];
        assert!(
            crate_body.is_sleeping() && (crate_body.translation().x - 2.0).abs() < 0.05,
            "{half} m at {rate} Hz: {} {}",
            crate_body.translation(),
            crate_body.is_sleeping()
        );
    }
}

#[test]
fn a_small_ball_rolls_out_from_under_the_feet() {
    for ticks in 20..40 {
        let mut game = Game::on_flat_terrain([]).with_player_at([-1.0, 0.0, 0.02]);
        game.world.insert(
            RigidBodyBuilder::dynamic().translation(Vector::Y * 0.11),
            ColliderBuilder::ball(0.11).mass(0.45),
        );
        let stop = game.run_walk(ticks as f32 / 60.0, Vector::X * 2.0).get_end();
        assert!((game.run_idle(4.0).get_end() - stop).with_y(0.0).length() < 0.5);
    }
}

#[test]
fn a_falling_crate_moves_a_character_aside_without_a_pop() {
    let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.05, 3.0, 0.0));
    game.world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5).mass(1.0));
    let trajectory = game.run_idle(2.0);
    assert!(
        trajectory.get_max_displacement() < 0.31
            && trajectory.get_max_y() == 0.0
            && oracle::measure_collider_penetration(&game) < 1e-3
    );
}

#[test]
fn a_crate_at_the_side_does_not_prevent_standing_up() {
    for ((half_size, speed), bearing) in combine(combine([0.4, 0.7, 1.2], [2.0, 6.0]), [0.0, 30.0])
    {
        let mut game = Game::on_flat_terrain([]).with_body();
        let direction = get_direction(bearing);
        let body = RigidBodyBuilder::dynamic()
            .translation((direction * (1.5 * half_size + 0.3)).with_y(half_size))
            .linvel(direction * -speed);
        game.world
            .insert(body, ColliderBuilder::cuboid(half_size, half_size, half_size).density(150.0));
        game.hold_input(2.0, Input::walk(direction * 0.5).crouch(true));
        let is_crouching = game.run_tick(Input::default()).player.is_crouching();
        assert!(!is_crouching, "{half_size} m at {speed} m/s and {bearing}°");
    }
}

#[test]
fn the_collision_groups_of_the_own_body_decide_what_is_pushed() {
    for (filter, is_pushed) in [(Group::ALL, true), (!Group::GROUP_3, false)] {
        let mut game = Game::on_flat_terrain([]).with_body();
        let crate_body = add_crate(&mut game, 10.0);
        let groups = [
            (game.player.body().unwrap(), InteractionGroups::all().with_filter(filter)),
            (crate_body, InteractionGroups::all().with_memberships(Group::GROUP_3)),
        ];
        for (body, groups) in groups {
            for &collider in game.world.bodies[body].colliders() {
                game.world.colliders[collider].set_collision_groups(groups);
            }
        }
        let end = game.run_walk(2.0, Vector::X * 2.0).get_end();
        let distance = game.world.bodies[crate_body].translation().x - 2.0;
        assert_eq!(distance.abs() > 1e-3, is_pushed, "the crate moved {distance} m");
        assert!(is_pushed || end.distance(Vector::X * 4.0) < 1e-3, "{end}");
    }
}
