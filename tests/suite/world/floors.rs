//! Colliders that are stood on.

use surefoot::rapier3d::prelude::*;

use super::create_shape_variants;
use crate::support::*;

#[test]
fn the_step_limit_is_exact_at_any_speed_angle_and_tick_rate() {
    let approaches = [(0.3, 0.0), (4.0, 0.0), (20.0, 0.0), (4.0, 60.0), (6.0, 82.0)];
    for (height, rate) in [0.29, 0.31]
        .into_iter()
        .flat_map(|height| [30.0, 60.0, 144.0, 360.0].map(|rate| (height, rate)))
    {
        for step in create_shape_variants(create_box([0.0, -1.0, -40.0], [30.0, height, 40.0])) {
            let kind = step.shape.shape_type();
            let mut game = Game::on_flat_terrain([step]).with_tick_rate(rate);
            for (speed, angle) in approaches {
                game = game.with_player_at([-0.5, 0.0, 0.0]);
                let velocity = get_direction(angle) * speed;
                let trajectory = game.run_walk(2.0 / velocity.x, velocity);
                let label = format!(
                    "{kind:?} of {height} m, {speed} m/s at {angle}°, {rate} Hz: {}",
                    trajectory.get_end()
                );
                if height < 0.3 {
                    assert!(
                        (trajectory.get_end().y - height).abs() < 1e-3
                            && trajectory.get_end().x > 1.3,
                        "{label}"
                    );
                } else {
                    assert!(
                        trajectory.get_max_y() == 0.0 && trajectory.get_end().x < 0.0,
                        "{label}"
                    );
                }
                assert!(trajectory.is_always_grounded(), "{label}");
            }
        }
    }
}

#[test]
fn stairs_are_walked_up_and_down_at_full_speed() {
    for (riser, tread) in [(0.25, 0.35), (0.18, 0.25), (0.29, 0.3)] {
        let stair = |index: usize| {
            create_box([index as f32 * tread, 0.0, -40.0], [30.0, (index + 1) as f32 * riser, 40.0])
        };
        let mut game = Game::on_flat_terrain((0..10).map(stair));
        for (speed, angle) in [(0.5, 0.0), (4.0, 0.0), (15.0, 0.0), (3.0, 50.0), (5.0, 80.0)] {
            game = game.with_player_at([-1.0, 0.0, 0.0]);
            let velocity = get_direction(angle) * speed;
            let up = game.run_walk(6.0 / velocity.x, velocity);
            let down = game.run_walk(6.0 / velocity.x, -velocity);
            let label = format!(
                "{riser} m risers, {speed} m/s at {angle}°: {} and {}",
                up.get_end(),
                down.get_end()
            );
            assert!(
                (up.get_end().x - 5.0).abs() < 0.1 && (up.get_end().y - 10.0 * riser).abs() < 1e-3,
                "{label}"
            );
            assert!(
                up.is_always_grounded() && down.is_always_grounded() && down.get_end().y == 0.0,
                "{label}"
            );
        }
    }
}

#[test]
fn ramps_obey_the_slope_limit() {
    for degrees in [10.0, 44.0, 46.0, 70f32] {
        let pose =
            Pose::rotation(Vector::Z * degrees.to_radians()).prepend_translation(Vector::NEG_Y);
        for ramp in create_shape_variants(ColliderBuilder::cuboid(20.0, 1.0, 20.0).position(pose)) {
            let mut game = Game::on_flat_terrain([ramp]).with_player_at([-2.0, 0.0, 0.3]);
            let trajectory = game.run_walk(2.0, Vector::X * 4.0);
            if degrees < 45.0 {
                assert!(
                    trajectory
                        .find_max(|feet| (feet.y - feet.x.max(0.0) * get_gradient(degrees)).abs())
                        < 1e-3
                );
                assert_near(trajectory.get_end().x, 6.0, 1e-3);
                assert_eq!(
                    game.run_idle(1.0).find_max(|feet| feet.distance(trajectory.get_end())),
                    0.0
                );
            } else {
                assert!(
                    trajectory.get_max_y() <= 0.311
                        && game.run_walk(3.0, get_direction(70.0) * 4.0).get_max_y() <= 0.311
                );
                assert!(
                    game.with_player_at([2.0, 2.0 * get_gradient(degrees) + 1.0, 0.0])
                        .run_idle(2.0)
                        .get_end()
                        .y
                        < 0.311
                );
            }
            assert!(trajectory.is_always_grounded());
        }
    }
}

#[test]
fn a_bridge_of_planks_is_walked_over_and_under() {
    let planks = (-20..20).map(|index| {
        create_box([index as f32 * 0.5, 2.9, -1.0], [index as f32 * 0.5 + 0.3, 3.0, 1.0])
    });
    let mut game = Game::on_flat_terrain(planks).with_player_at([-5.9, 3.0, 0.0]);
    let over = game.run_walk(6.0, Vector::X * 2.0);
    assert!(
        over.find_max(|feet| (feet.y - 3.0).abs()) < 1e-3
            && over.count_ticks(|tick| tick.step.underfoot.is_none()) == 0
    );
    assert_near(over.get_end().x, 6.1, 1e-3);

    let under = game.with_player_at([0.0, 0.0, -4.0]).run_walk(2.0, Vector::Z * 4.0);
    assert!(under.get_max_y() == 0.0 && under.get_end().z > 3.999);
}

#[test]
fn a_ledge_holds_the_centre_a_little_past_its_edge() {
    for beam in create_shape_variants(create_box([-0.05, 1.9, -5.0], [0.0, 2.0, 5.0])) {
        let mut game = Game::on_flat_terrain([beam]).with_player_at([0.1, 2.1, -2.0]);
        assert!(
            game.run_walk(2.0, Vector::Z * 2.0).get_end().distance(Vector::new(0.1, 2.0, 2.0))
                < 1e-3
        );
        assert_eq!(game.with_player_at([0.2, 2.1, 0.0]).run_idle(1.5).get_end().y, 0.0);
    }
}

#[test]
fn a_slab_that_meets_the_terrain_causes_no_pop() {
    for bearing in BEARINGS {
        let slab = create_box([-3.0, -2.0, -3.0], [3.0, 0.0, 3.0])
            .rotation(Vector::Y * -bearing.to_radians());
        let up = get_direction(bearing) * get_gradient(20.0);
        let mut game = Game::new(create_terrain(65, 1.0, |x, z| x * up.x + z * up.z))
            .with_colliders([slab])
            .with_player_at(get_direction(bearing) * -2.0);
        for speed in [1.0, -1.0] {
            let trajectory = game.run_walk(4.0, get_direction(bearing) * speed);
            assert!(
                trajectory.is_always_grounded()
                    && trajectory.find_max(|feet| (feet.y - feet.dot(up).max(0.0)).abs()) < 1e-3
            );
        }
    }
}

#[test]
fn a_trimesh_half_pipe_is_walked_from_end_to_end() {
    let ring = |z: f32| {
        (0..=16)
            .map(move |index| get_direction(index as f32 * 180.0 / 16.0))
            .map(move |direction| Vector::new(direction.x * 2.0, 3.0 - direction.z * 2.0, z))
    };
    let vertices = (0..=20).flat_map(|index| ring(index as f32)).collect();
    let quads = (0..20 * 17).filter(|index| index % 17 < 16);
    let indices =
        quads.flat_map(|at| [[at, at + 1, at + 17], [at + 1, at + 18, at + 17]]).collect();
    let mut game = Game::on_flat_terrain([ColliderBuilder::trimesh(vertices, indices).unwrap()]);
    for sideways in [0.0, 0.3, -2.0] {
        game = game.with_player_at([0.0, 1.0, 0.5]);
        let trajectory = game.run_walk(6.0, Vector::new(sideways, 0.0, 3.0));
        assert_near(trajectory.get_end().z, 18.5, 0.1);
        assert!(
            trajectory.is_always_grounded()
                && trajectory.get_max_y() < 1.0 + 2.0 * (1.0 - 45f32.to_radians().cos()) + 0.32
        );
    }
}
