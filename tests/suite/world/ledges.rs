//! Kerbs on slopes, ledges in a jump, tilted boxes and wedges between curved shapes.

use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Settings};

use super::create_shape_variants;
use crate::support::*;

#[test]
fn the_step_limit_is_exact_on_a_slope() {
    for ((degrees, step_height), excess) in
        combine(combine([-30.0, 10.0, 25.0, 43.0], [0.15, 0.3]), [-0.01, 0.01])
    {
        let kerb = create_box([0.0, -2.0, -20.0], [2.0, step_height + excess, 20.0]);
        for kerb in create_shape_variants(kerb) {
            let kind = kerb.shape.shape_type();
            let settings = Settings { step_height, ..Settings::default() };
            let mut game = Game::new(create_incline(degrees, 0.0))
                .with_colliders([kerb])
                .with_settings(settings);
            for (speed, angle) in [(0.7, 0.0), (6.0, 0.0), (4.0, 50.0)] {
                game = game.with_player_at([-1.5, -9.0, 0.0]);
                let velocity = get_direction(angle) * speed;
                let end = game.run_walk(2.0 / velocity.x, velocity).get_end();
                // Downhill, the feet reach a kerb from higher ground, so a taller one is a step too.
                assert!(
                    (end.x > 0.4) == (excess < 0.0 || degrees < 0.0),
                    "{kind:?} of {step_height} + {excess} m on {degrees}°, {speed} m/s at {angle}°: {end}"
                );
            }
        }
    }
}

#[test]
fn a_jump_against_a_ledge_follows_its_arc() {
    for ((height, rate), angle) in
        combine(combine([0.4, 0.8, 1.2, 1.45], [30.0, 144.0]), [0.0, 55.0])
    {
        for ledge in create_shape_variants(create_box([0.0, 0.0, -20.0], [9.0, height, 20.0])) {
            let mut game =
                Game::on_flat_terrain([ledge]).with_tick_rate(rate).with_player_at(Vector::NEG_X);
            let velocity = get_direction(angle) * 5.0;
            game.run_walk(0.5, velocity);
            for (index, tick) in game.run_jump(0.5, velocity).0.iter().enumerate() {
                let time = (index + 1) as f32 / rate;
                assert_near(tick.feet.y, (5.0 - 9.81 / 2.0 * time) * time, 2e-3);
            }
        }
    }
}

#[test]
fn a_walk_over_a_tilted_box_has_no_pop() {
    for tilt in [[0.9, 0.0, 0.4], [-1.2, 1.0, -0.7], [0.3, -0.8, 1.1]] {
        let plank = ColliderBuilder::cuboid(0.6, 1.2, 0.2).rotation(Vector::from(tilt));
        for plank in create_shape_variants(plank) {
            let kind = plank.shape.shape_type();
            let mut game = Game::on_flat_terrain([plank]);
            for (bearing, offset) in combine(BEARINGS, [-0.5, -0.1, 0.3]) {
                let start = get_direction(bearing) * -2.5 + get_direction(bearing + 90.0) * offset;
                game = game.with_player_at(start);
                let label = format!("{kind:?} at {tilt:?}, from {start} at {bearing}°");
                game.run_checked(1.0, Input::walk(get_direction(bearing) * 6.0), &label);
            }
        }
    }
}

#[test]
fn tilted_ledges_and_curved_wedges_do_not_shake_a_character() {
    let (ball, cone) = (ColliderBuilder::ball(1.0), ColliderBuilder::cone(1.2, 1.0));
    let log = ColliderBuilder::cylinder(1.5, 0.8).rotation(Vector::X * 1.3);
    let slab = ColliderBuilder::cuboid(0.8, 0.5, 1.2).rotation(Vector::new(0.3, 0.2, 0.7));
    let pairs = [
        (&ball, &ball),
        (&ball, &cone),
        (&log, &log),
        (&log, &slab),
        (&slab, &ball),
        (&slab, &slab),
    ];
    for (index, (left, right)) in pairs.into_iter().enumerate() {
        let shapes = [(left, -1.0), (right, 1.0)]
            .map(|(shape, x)| shape.clone().translation(Vector::new(x, 1.0, 0.0)));
        let mut game = Game::on_flat_terrain(shapes);
        for start in [[0.0, 3.0, 0.0], [0.2, 3.0, 0.3], [-0.4, 3.0, -0.1]] {
            check_drop_and_pushes(&mut game, start.into(), &format!("pair {index}"));
        }
    }
}

#[test]
fn a_running_jump_up_a_ramp_has_its_full_height() {
    for (degrees, speed) in combine([15.0, 40.0f32], [3.0, 10.0]) {
        let pose =
            Pose::rotation(Vector::Z * degrees.to_radians()).prepend_translation(Vector::NEG_Y);
        for ramp in create_shape_variants(ColliderBuilder::cuboid(40.0, 1.0, 9.0).position(pose)) {
            let mut game = Game::without_terrain([ramp]).with_player_at(Vector::Y * 0.1);
            game.run_walk(0.3, Vector::X * speed);
            let trajectory = game.run_jump(1.5, Vector::X * speed);
            assert_near(
                trajectory.find_max(|feet| feet.y - feet.x * get_gradient(degrees)),
                JUMP_HEIGHT,
                0.01,
            );
        }
    }
}

#[test]
fn the_step_limit_is_exact_on_a_ramp_at_any_tick_rate() {
    for ((degrees, rate), riser) in
        combine(combine([12.0, 35.0f32], [15.0, 60.0, 300.0]), [0.29, 0.31])
    {
        let pose = Pose::rotation(Vector::Z * degrees.to_radians());
        // The upper slab is parallel to the ramp, and `riser` above it.
        let slabs = [(0.0, 0.0), (10.0, riser)].map(|(x, y)| {
            let pose = pose
                .prepend_translation(Vector::new(x, -1.0, 0.0))
                .append_translation(Vector::Y * y);
            ColliderBuilder::cuboid(10.0, 1.0, 9.0).position(pose)
        });
        let mut game = Game::without_terrain(slabs).with_tick_rate(rate).with_player_at([
            -2.0,
            -2.0 * get_gradient(degrees),
            0.0,
        ]);
        let end = game.run_walk(1.0, Vector::X * 4.0).get_end();
        assert_eq!(end.x > 1.9, riser < 0.3, "{riser} m on {degrees}° at {rate} Hz: {end}");
    }
}

#[test]
fn a_ledge_just_above_the_step_height_is_a_wall_to_glide_along() {
    for ledge in create_shape_variants(create_box([0.0, 0.0, -20.0], [3.0, 0.32, 20.0])) {
        let mut game = Game::on_flat_terrain([ledge]).with_player_at(Vector::NEG_X);
        let trajectory = game.run_walk(2.0, Vector::new(3.0, 0.0, 4.0));
        // The feet stop half a radius from the ledge.
        assert!(
            trajectory.get_end().distance(Vector::new(-0.15, 0.0, 8.0)) < 2e-3,
            "{}",
            trajectory.get_end()
        );
        let step = &trajectory.0[119].step;
        assert!(step.blocked.unwrap().distance(Vector::NEG_X) < 1e-3 && step.hits().len() == 1);
    }
}

#[test]
fn a_low_capsule_leaves_a_ledge_without_a_pop() {
    for speed in [0.2, 1.0, 2.0] {
        let settings = Settings { radius: 0.5, step_height: 0.0, ..Settings::default() };
        let mut game = Game::on_flat_terrain([create_box([-3.0, 0.0, -3.0], [0.0, 2.0, 3.0])])
            .with_settings(settings)
            .with_player_at([0.0, 2.0, 0.0]);
        let ticks = game.run_walk(4.0, Vector::X * speed).0;
        for [before, tick] in ticks.array_windows() {
            check_tick(&game, before, tick, find_ungrounded_pop, &format!("{speed} m/s"));
        }
        assert_eq!(game.get_feet().y, 0.0);
    }
}
