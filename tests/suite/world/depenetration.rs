//! Overlaps from spawns, moving bodies and terrain edits.

use surefoot::Input;
use surefoot::rapier3d::prelude::*;

use super::{convert_to_trimesh, create_shape_variants};
use crate::support::*;

/// Drives `piston` along +X at 1 m/s, until its face is 10 cm from a wall at X = 1. It then stands
/// for a second, and retracts. Asserts that the character stays between the two.
fn check_piston(body_type: RigidBodyType, piston: ColliderBuilder) {
    let label = format!("{body_type:?} {:?}", piston.shape.shape_type());
    let mut game = Game::on_flat_terrain([create_box([1.0, 0.0, -3.0], [1.1, 3.0, 3.0])])
        .with_player_at(Vector::X * 0.5);
    let (piston, _) = game.world.insert(RigidBodyBuilder::new(body_type), piston);
    for (speed, tick_count, is_crushed) in [(1.0, 54, true), (0.0, 60, true), (-1.0, 54, false)] {
        for _ in 0..tick_count {
            let (start, body) = (game.get_feet(), &mut game.world.bodies[piston]);
            let translation = body.translation() + Vector::X * speed * game.dt;
            if body.is_fixed() {
                body.set_translation(translation, true);
            } else {
                body.set_next_kinematic_translation(translation);
            }
            let feet = game.run_tick(Input::default()).feet;
            assert!(feet.distance(start) < 0.02, "{label}: from {start} to {feet}");
        }
        assert_eq!(game.run_tick(Input::default()).step.crushed, is_crushed, "{label} at {speed}");
    }
    assert!((0.68..0.7).contains(&game.get_feet().x), "{label}: {}", game.get_feet());
}

#[test]
fn a_character_stays_crushed_in_a_stopped_piston_until_it_retracts() {
    let [_, solids @ ..] = create_shape_variants(create_box([-1.5, 0.0, -2.0], [0.0, 3.0, 2.0]));
    for body_type in [RigidBodyType::KinematicPositionBased, RigidBodyType::Fixed] {
        for piston in solids.clone() {
            check_piston(body_type, piston);
        }
    }
}

#[test]
fn a_crushed_character_does_not_leave_through_the_back_of_a_thin_piston() {
    let [thin, thick] = [-0.05, -1.5].map(|x| create_box([x, 0.0, -2.0], [0.0, 3.0, 2.0]));
    for piston in [thin, convert_to_trimesh(&thick)] {
        check_piston(RigidBodyType::KinematicPositionBased, piston);
    }
}

#[test]
fn raised_terrain_does_not_push_a_character_through_a_ceiling() {
    for height in [0.5, 1.5, 3.0] {
        for ceiling in create_shape_variants(create_box([-30.0, 2.0, -30.0], [30.0, 2.1, 30.0])) {
            let mut game = Game::on_flat_terrain([ceiling]).with_player_at(Vector::ZERO);
            let samples = game.terrain.samples_around(0.0, 0.0, 25.0);
            let _ =
                game.terrain.edit_heights(&samples, &mut game.world.colliders, |_| height).unwrap();
            for tick in game.run_idle(0.1).0 {
                assert!(tick.step.crushed && tick.feet.y < 2.0, "{height} m: {}", tick.feet);
            }
        }
    }
}

#[test]
fn a_spawn_beside_a_thin_wall_resolves_to_its_own_side() {
    for (x, degrees) in combine([-0.25, -0.03, 0.03, 0.2], [0.0, 33.0f32]) {
        let wall = create_box([-0.01, -4.0, -5.0], [0.01, 4.0, 5.0]);
        for wall in create_shape_variants(wall.rotation(Vector::NEG_Y * degrees.to_radians())) {
            let (mut game, normal) = (Game::on_flat_terrain([wall]), get_direction(degrees));
            game.player.teleport(normal * x).unwrap();
            let feet = game.run_tick(Input::default()).feet;
            assert!(feet.distance(normal * 0.31f32.copysign(x)) < 1e-3, "from {x} to {feet}");
        }
    }
}

#[test]
fn a_spawn_at_a_dense_sphere_resolves_to_its_own_side() {
    let (vertices, indices) = Ball::new(1.5).to_trimesh(120, 120);
    let sphere = ColliderBuilder::trimesh(vertices, indices).unwrap().translation(Vector::Y);
    let mut game = Game::on_flat_terrain([sphere]);
    for (distance, bearing) in combine([1.0, 1.3, 1.55, 1.75], BEARINGS) {
        game.player.teleport(get_direction(bearing) * distance).unwrap();
        let tick = game.run_tick(Input::default());
        let (actual, depth) = (tick.feet.length(), oracle::measure_collider_penetration(&game));
        assert!(!tick.step.crushed && depth < 1e-3, "{depth} m deep from {distance} m");
        assert!(
            if distance < 1.5 { actual < 1.2 } else { (actual - 1.8).abs() < 0.01 },
            "from {distance} to {actual} m"
        );
    }
}

#[test]
fn a_character_stays_under_a_press_that_has_stopped() {
    for (thickness, gap) in combine([0.1, 2.0], [0.2, 0.9, 1.6]) {
        for press in
            create_shape_variants(create_box([-3.0, 2.0, -3.0], [3.0, 2.0 + thickness, 3.0]))
        {
            let label = format!("{:?} of {thickness} m at {gap} m", press.shape.shape_type());
            let mut game = Game::on_flat_terrain([]).with_player_at(Vector::X * 0.4);
            let (press, _) = game.world.insert(RigidBodyBuilder::kinematic_velocity_based(), press);
            for speed in [gap - 2.0, 0.0, 2.0 - gap] {
                game.world.bodies[press].set_linvel(Vector::Y * speed, true);
                let trajectory = game.run_idle(1.0);
                assert!(
                    trajectory.is_always_at(Vector::X * 0.4),
                    "{label}: {}",
                    trajectory.get_end()
                );
                assert_eq!(trajectory.0[59].step.crushed, speed <= 0.0, "{label}");
            }
        }
    }
}

#[test]
fn a_crushed_character_has_no_velocity() {
    let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
    let body = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::NEG_Y);
    game.world.insert(body, create_box([-9.0, 2.0, -9.0], [9.0, 4.0, 9.0]));
    game.run_walk(0.5, Vector::X * 3.0);
    let tick = game.run_tick(Input::walk(Vector::X * 3.0));
    assert_eq!((tick.step.crushed, tick.player.velocity()), (true, Vector::ZERO));
}

#[test]
fn a_cliff_that_is_raised_beside_a_wall_does_not_push_a_character_through_it() {
    for wall in create_shape_variants(create_box([0.3, -1.0, -9.0], [0.32, 30.0, 9.0])) {
        let mut game = Game::new(create_terrain(65, 0.25, |_, _| 0.0))
            .with_colliders([wall])
            .with_player_at(Vector::X * -0.01);
        let samples = game.terrain.samples_around(0.0, 0.0, 5.0);
        let _ = game
            .terrain
            .edit_heights(&samples, &mut game.world.colliders, |sample| {
                if sample.x < -0.1 { 4.0 } else { 0.0 }
            })
            .unwrap();
        let max_x = game.run_idle(2.0).find_max(|feet| feet.x);
        assert!(max_x < COLLIDER_TOLERANCE, "{max_x} m into the wall");
    }
}

#[test]
fn a_spawn_with_the_feet_in_a_floor_stands_on_it() {
    for (floor_y, depth) in combine([-20.0, 0.0, 0.5, 20.0], [0.01, 0.25]) {
        for floor in
            create_shape_variants(create_box([-5.0, floor_y - 1.0, -5.0], [5.0, floor_y, 5.0]))
        {
            let mut game = Game::without_terrain([floor]);
            game.player.teleport([1.0, floor_y - depth, 0.0]).unwrap();
            let tick = game.run_tick(Input::default());
            assert!(
                tick.feet.distance(Vector::new(1.0, floor_y, 0.0)) < 1e-3
                    && tick.player.is_grounded()
                    && tick.step.landed.is_none(),
                "{depth} m under {floor_y}: {tick:?}"
            );
        }
    }
}
