//! Solids that a character must not pass through, and that must not pass through it.

use surefoot::rapier3d::prelude::*;
use surefoot::{CHARACTER_DOMINANCE, Edge, Input, Settings};

use super::create_shape_variants;
use crate::support::*;

/// The largest X of the feet in front of a wall at X = 0, with the default radius.
const MAX_BLOCKED_X: f32 = -0.299;

#[test]
fn a_wall_in_a_valley_blocks_a_tick_that_spans_the_valley() {
    for wall in create_shape_variants(create_box([0.0, -1.0, -30.0], [0.04, 1.2, 30.0])) {
        let valley = create_terrain(65, 1.0, |x, _| x.abs() * get_gradient(42.0));
        let mut game = Game::new(valley).with_colliders([wall]);
        for (rate, distance) in combine([1.0, 5.0, 60.0], [1.7, 3.0, 7.5]) {
            game = game.with_tick_rate(rate);
            game.player.teleport([-distance, 0.0, 0.2]).unwrap();
            let trajectory = game.run_walk(3.0 / rate, Vector::X * 2.0 * distance * rate);
            assert_near(trajectory.find_max(|feet| feet.x), -0.3, 1e-3);
        }
    }
}

#[test]
fn a_wall_blocks_a_skid_that_ends_within_the_tick() {
    for (rate, speed, skid_deceleration) in
        [(1.0, 20.0, 100.0), (10.0, 100.0, 3e3), (60.0, 400.0, 6e4)]
    {
        let settings = Settings { skid_deceleration, ..Settings::default() };
        let mut game = Game::on_flat_terrain([create_box([0.0, 0.0, -5.0], [0.02, 3.0, 5.0])])
            .with_settings(settings)
            .with_player_at(Vector::X * -0.35)
            .with_tick_rate(rate);
        game.player.launch(Vector::X * speed).unwrap();
        let x = game.run_idle(1.0).get_end().x;
        assert!(x < MAX_BLOCKED_X, "{speed} m/s at {rate} Hz ends at {x}");
    }
}

#[test]
fn a_thin_rail_blocks_at_any_slope_limit() {
    for (degrees, speed) in combine([5.0, 45.0, 75.0, 89f32], [1.0, 7.0, 40.0]) {
        for rail in create_shape_variants(create_box([0.0, 0.55, -5.0], [0.01, 0.9, 5.0])) {
            let settings = Settings { max_slope: degrees.to_radians(), ..Settings::default() };
            let game = Game::on_flat_terrain([rail]).with_settings(settings);
            let end =
                game.with_player_at(Vector::X * -1.03).run_walk(1.0, Vector::X * speed).get_end();
            assert!(end.distance(Vector::X * -0.3) < 1e-3, "{degrees}° at {speed} m/s: {end}");
        }
    }
}

#[test]
fn an_open_border_is_a_step_or_a_wall_from_a_deck_beside_it() {
    for (height, bearing) in combine([0.25, 0.5, 1.0, 1.7, 2.2, 8.0], [0.0, 90.0, 180.0, 270.0]) {
        let settings = Settings { edge: Edge::Open, ..Settings::default() };
        let (inward, deck) =
            (get_direction(bearing), create_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]));
        let mut game = Game::new(create_terrain(17, 1.0, |_, _| height))
            .with_colliders([deck])
            .with_settings(settings)
            .with_player_at(inward * -10.0);
        let end = game.run_walk(2.0, inward * 3.0).get_end();
        let (min_distance, max_distance, y) =
            if height < settings.step_height { (3.999, 4.001, height) } else { (8.1, 8.301, 0.0) };
        assert!(
            (min_distance..max_distance).contains(&-end.dot(inward)) && (end.y - y).abs() < 1e-3,
            "{height} m at {bearing}°: {end}"
        );
    }
}

#[test]
fn a_collider_blocks_in_the_dominance_group_of_characters() {
    let bodies =
        [RigidBodyType::Fixed, RigidBodyType::Dynamic, RigidBodyType::KinematicPositionBased];
    let shapes = [
        ColliderBuilder::cuboid(0.5, 1.0, 3.0),
        ColliderBuilder::capsule_z(3.0, 0.5),
        ColliderBuilder::capsule_y(0.5, 0.5),
        ColliderBuilder::ball(0.5),
    ];
    for (body_type, shape) in combine(bodies, shapes) {
        let mut game = Game::on_flat_terrain([]);
        let body = RigidBodyBuilder::new(body_type)
            .dominance_group(CHARACTER_DOMINANCE)
            .translation(Vector::new(0.5, 1.0, 0.0))
            .locked_axes(LockedAxes::all());
        game.world.insert(body, shape);
        let trajectory = game.with_player_at(Vector::X * -2.0).run_walk(1.0, Vector::X * 4.0);
        assert_near(trajectory.get_end().x, -0.3, 1e-3);
    }
}

#[test]
fn a_thin_wall_pushes_at_any_speed_and_phase() {
    for ((speed, rate), phase) in
        combine(combine([25.0, 90.0, 300.0], [20.0, 60.0]), [0.1, 0.4, 0.8])
    {
        for wall in create_shape_variants(create_box([-0.02, -1.0, -3.0], [0.0, 3.0, 3.0])) {
            let mut game =
                Game::on_flat_terrain([]).with_tick_rate(rate).with_player_at(Vector::ZERO);
            let body = RigidBodyBuilder::kinematic_velocity_based()
                .translation(Vector::NEG_X * (0.3 + (1.0 + phase) * speed / rate))
                .linvel(Vector::X * speed);
            let (wall, _) = game.world.insert(body, wall);
            let gap =
                game.run_idle(4.0 / rate).get_end().x - game.world.bodies[wall].translation().x;
            assert!((gap - 0.3).abs() < 0.01, "{gap} m at {speed} m/s, {rate} Hz, phase {phase}");
        }
    }
}

#[test]
fn a_thin_floor_lifts_at_any_speed_and_phase() {
    for ((speed, rate), phase) in
        combine(combine([10.0, 60.0, 300.0], [20.0, 60.0]), [0.1, 0.4, 0.8])
    {
        let mut game = Game::on_flat_terrain([]).with_tick_rate(rate).with_player_at(Vector::ZERO);
        let body = RigidBodyBuilder::kinematic_velocity_based()
            .translation(Vector::NEG_Y * (1.0 + phase) * speed / rate)
            .linvel(Vector::Y * speed);
        let (floor, _) = game.world.insert(body, create_box([-3.0, -0.02, -3.0], [3.0, 0.0, 3.0]));
        let offset = game.run_idle(5.0 / rate).get_end() - game.world.bodies[floor].translation();
        assert!(offset.length() < 0.01, "{offset} at {speed} m/s, {rate} Hz, phase {phase}");
    }
}

#[test]
fn a_rotating_blade_pushes_and_does_not_pass_through() {
    for (angular_speed, start_angle) in combine([1.0, 8.0, 20.0], [0.5, 0.6, 0.7]) {
        let mut game = Game::on_flat_terrain([]).with_player_at(Vector::X * 4.0);
        let body = RigidBodyBuilder::kinematic_velocity_based()
            .rotation(Vector::NEG_Y * start_angle)
            .angvel(Vector::Y * angular_speed);
        let (blade, _) = game.world.insert(body, create_box([0.0, 0.0, -0.01], [40.0, 3.0, 0.01]));
        for _ in 0..(90.0 / angular_speed) as usize {
            let feet = game.run_tick(Input::default()).feet;
            let local = game.world.bodies[blade].position().inverse_transform_point(feet);
            assert!(local.z < -0.3, "{local} at {angular_speed} rad/s from {start_angle} rad");
        }
    }
}

#[test]
fn a_wall_that_is_moved_by_set_translation_pushes() {
    let bodies = [RigidBodyType::Fixed, RigidBodyType::KinematicPositionBased];
    for (body_type, speed) in combine(bodies, [1.0, 12.0]) {
        let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
        let (wall, _) = game.world.insert(
            RigidBodyBuilder::new(body_type),
            create_box([-1.05, 0.0, -3.0], [-1.0, 3.0, 3.0]),
        );
        for _ in 0..90 {
            let translation = game.world.bodies[wall].translation() + Vector::X * speed * game.dt;
            game.world.bodies[wall].set_translation(translation, true);
            let feet = game.run_tick(Input::default()).feet;
            let expected = Vector::X * (translation.x - 0.7).max(0.0);
            assert!(feet.distance(expected) < 2e-3, "{body_type:?} at {speed} m/s: {feet}");
        }
    }
}

#[test]
fn a_fast_oblique_wall_pushes_a_character_that_runs_at_it() {
    for ((speed, bearing), phase) in
        combine(combine([8.0, 40.0, 150.0], [30.0, 135.0f32]), [0.2, 0.7])
    {
        let (mut game, normal) =
            (Game::on_flat_terrain([]).with_player_at(Vector::ZERO), get_direction(bearing));
        let body = RigidBodyBuilder::kinematic_position_based()
            .rotation(Vector::NEG_Y * bearing.to_radians())
            .translation(normal * -(0.8 + (1.0 + phase) * speed * game.dt));
        let (wall, _) = game.world.insert(body, create_box([-0.02, -1.0, -3.0], [0.0, 3.0, 3.0]));
        for tick in 0..15 {
            let translation = game.world.bodies[wall].translation() + normal * speed * game.dt;
            game.world.bodies[wall].set_next_kinematic_translation(translation);
            let feet = game.run_tick(Input::walk(normal * -10.0).jump(tick == 4)).feet;
            let gap = (feet - translation).dot(normal);
            assert!(gap > 0.299, "{gap} m at {speed} m/s and {bearing}°, tick {tick}");
        }
    }
}

#[test]
fn a_fast_thin_press_crushes_and_does_not_pass_unreported() {
    for (velocity, phase) in combine([Vector::X * 90.0, Vector::NEG_Y * 150.0], [0.1, 0.5, 0.9]) {
        let mut game = Game::on_flat_terrain([create_box([0.4, 0.0, -5.0], [0.45, 1.9, 5.0])])
            .with_player_at(Vector::ZERO);
        let half_extents = Vector::splat(3.0) - velocity.normalize().abs() * 2.99;
        let body = RigidBodyBuilder::kinematic_velocity_based()
            .translation(Vector::Y - velocity * (2.0 + phase) * game.dt)
            .linvel(velocity);
        game.world.insert(body, ColliderBuilder::new(SharedShape::new(Cuboid::new(half_extents))));
        let trajectory = game.run_idle(0.1);
        assert!(trajectory.count_ticks(|tick| tick.step.crushed) > 0, "{velocity}, phase {phase}");
        assert!(
            trajectory.find_max(|feet| feet.x.abs().max(feet.y.abs())) < 0.101,
            "{velocity}, phase {phase}"
        );
    }
}
