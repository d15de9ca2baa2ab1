//! Movement bases that are teleported, disabled, replaced or too light to carry.

use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Settings};

use super::platforms::create_platform_game;
use crate::support::*;

const BODY_TYPES: [RigidBodyType; 3] = [
    RigidBodyType::Fixed,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];

/// Moves a platform with `set_position`, which gives it no velocity.
fn check_teleported_base(velocity: Vector, angular_speed: f32, rate: f32) {
    for body_type in BODY_TYPES {
        let (game, platform) =
            create_platform_game(RigidBodyBuilder::new(body_type), Vector::X * 3.0);
        let (mut game, mut turn) = (game.with_tick_rate(rate), 0.0);
        for index in 1..=rate as usize {
            let time = index as f32 / rate;
            let pose =
                Pose::new(Vector::Y * 19.5 + velocity * time, Vector::Y * angular_speed * time);
            game.world.bodies[platform].set_position(pose, true);
            let tick = game.run_tick(Input::default());
            let error = tick.feet - pose.transform_point(Vector::new(3.0, 0.5, 0.0));
            assert!(
                error.length() < 2e-3 && tick.player.is_grounded(),
                "{body_type:?} at {velocity} m/s and {rate} Hz, tick {index}: {error}"
            );
            turn += tick.step.turn;
        }
        assert_near(turn, angular_speed, 1e-3);
    }
}

#[test]
fn a_base_that_is_moved_by_set_position_carries() {
    let velocities = [Vector::ZERO, Vector::X * 8.0, Vector::Y * 12.0, Vector::new(1.0, -9.0, 2.0)];
    for ((velocity, angular_speed), rate) in
        combine(combine(velocities, [0.0, -4.0]), [20.0, 144.0])
    {
        check_teleported_base(velocity, angular_speed, rate);
    }
}

#[test]
fn a_fast_base_that_is_moved_by_set_position_carries() {
    check_teleported_base(Vector::X * 50.0, 0.0, 20.0);
}

#[test]
fn a_jump_keeps_the_velocity_of_a_base_that_is_moved_by_set_translation() {
    for body_type in BODY_TYPES {
        let (mut game, platform) =
            create_platform_game(RigidBodyBuilder::new(body_type), Vector::ZERO);
        for index in 1..150 {
            let translation = Vector::new(index as f32 * 0.1, 19.5, 0.0);
            game.world.bodies[platform].set_translation(translation, true);
            let feet = game.run_tick(Input::default().jump(index > 10)).feet;
            assert!((feet.x - translation.x).abs() < 0.11, "{body_type:?}, tick {index}: {feet}");
        }
        assert!(game.player.is_grounded());
    }
}

#[test]
fn a_single_teleport_of_a_base_does_not_launch_a_jump() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_position_based(), Vector::ZERO);
    game.world.bodies[platform].set_translation(Vector::new(1.5, 19.5, 0.0), true);
    let end = game.run_jump(1.5, Vector::ZERO).get_end();
    assert!(end.distance(Vector::new(0.75, 20.0, 0.0)) < 0.76, "{end}");
}

#[test]
fn a_tilting_base_carries_up_to_the_slope_limit() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::X * 4.0);
    game.world.bodies[platform].set_angvel(Vector::Z * 20f32.to_radians(), true);
    let trajectory = game.run_idle(2.2);
    let local = game.world.bodies[platform].position().inverse_transform_point(game.get_feet());
    assert!(trajectory.is_always_grounded() && local.distance(Vector::new(4.0, 0.5, 0.0)) < 0.01);
    game.run_idle(0.5);
    assert!(!game.player.is_grounded());
}

#[test]
fn a_base_that_is_disabled_or_removed_neither_supports_nor_carries() {
    let removals: [fn(&mut PhysicsWorld, RigidBodyHandle); 4] = [
        |world, body| world.bodies[body].set_enabled(false),
        |world, body| world.colliders[world.bodies[body].colliders()[0]].set_enabled(false),
        |world, body| world.colliders[world.bodies[body].colliders()[0]].set_sensor(true),
        |world, body| assert!(world.remove_body(body).is_some()),
    ];
    for (index, remove) in removals.into_iter().enumerate() {
        let (mut game, platform) =
            create_platform_game(RigidBodyBuilder::kinematic_position_based(), Vector::X);
        remove(&mut game.world, platform);
        if let Some(body) = game.world.bodies.get_mut(platform) {
            body.set_translation(Vector::new(0.0, 19.5, 1.0), true);
        }
        let end = game.run_idle(3.0).get_end();
        assert_eq!(end, Vector::X, "removal {index}");
    }
}

#[test]
fn a_base_handle_that_names_another_platform_does_not_move_the_character() {
    let (saved, _) = create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::X);
    for offset in [Vector::X * 50.0, Vector::Y * 6.0, Vector::new(3.0, -3.0, 0.0)] {
        let mut game = Game { player: saved.player, ..Game::on_flat_terrain([]) };
        for offset in [offset, Vector::ZERO] {
            let body =
                RigidBodyBuilder::kinematic_velocity_based().translation(Vector::Y * 19.5 + offset);
            game.world.insert(body, ColliderBuilder::cuboid(10.0, 0.5, 10.0));
        }
        assert!(game.run_idle(0.5).is_always_at(saved.get_feet()), "{offset}: {}", game.get_feet());
    }
}

#[test]
fn a_light_body_that_slides_under_the_feet_does_not_carry() {
    let shapes = [ColliderBuilder::cuboid(0.2, 0.03, 0.2), ColliderBuilder::cylinder(0.03, 0.06)];
    for ((shape, mass), speed) in combine(combine(shapes, [0.1, 2.0]), [0.9, 3.0, 14.0]) {
        let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(-0.53, 0.03, 0.0));
        let shape =
            shape.mass(mass).friction(0.005).friction_combine_rule(CoefficientCombineRule::Min);
        game.world.insert(body.linvel(Vector::X * speed), shape);
        let distance = game.run_idle(4.0).find_max(|feet| feet.with_y(0.0).length());
        assert!(distance < 0.1, "{mass} kg at {speed} m/s carried it {distance} m");
    }
}

#[test]
fn an_early_release_shortens_a_jump_equally_on_any_lift() {
    for (jump_release_share, hold_count) in combine([0.0, 0.5], [1, 12]) {
        let settings = Settings { jump_release_share, ..Settings::default() };
        let [expected, others @ ..] = [0.0, 3.0, 15.0, -4.0].map(|speed| {
            let (game, lift) =
                create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::ZERO);
            let mut game = game.with_settings(settings);
            game.world.bodies[lift].set_linvel(Vector::Y * speed, true);
            game.run_idle(0.2);
            let trajectory = game.run_inputs(1.5, |tick| Input::default().jump(tick < hold_count));
            trajectory.find_landing().unwrap().0
        });
        assert!(
            others.iter().all(|actual| actual.abs_diff(expected) <= 1),
            "{others:?} ticks, not {expected}, with {jump_release_share} after {hold_count} ticks"
        );
    }
}
