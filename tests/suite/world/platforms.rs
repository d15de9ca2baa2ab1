//! Kinematic bodies that carry, push and crush.

use std::f32::consts::TAU;

use surefoot::Input;
use surefoot::rapier3d::prelude::*;

use crate::support::*;

/// A platform whose top is 20 m up, with a character standing on it.
pub fn create_platform_game(body: RigidBodyBuilder, offset: Vector) -> (Game, RigidBodyHandle) {
    let mut game = Game::on_flat_terrain([]);
    let (platform, _) = game
        .world
        .insert(body.translation(Vector::Y * 19.5), ColliderBuilder::cuboid(10.0, 0.5, 10.0));
    (game.with_player_at(offset + Vector::Y * 20.0), platform)
}

#[test]
fn both_kinds_of_platform_carry_without_slip() {
    for velocity in
        [Vector::X * 3.0, Vector::Y * 30.0, Vector::Y * -8.0, Vector::new(40.0, 1.0, -2.0)]
    {
        for kind in [RigidBodyType::KinematicPositionBased, RigidBodyType::KinematicVelocityBased] {
            let (mut game, platform) = create_platform_game(RigidBodyBuilder::new(kind), Vector::X);
            for tick in 1..=60 {
                let body = &mut game.world.bodies[platform];
                body.set_linvel(velocity, true);
                body.set_next_kinematic_translation(body.translation() + velocity * game.dt);
                let Tick { player, feet, step, .. } = game.run_tick(Input::walk(Vector::Z * 3.0));
                let local_position = feet - game.world.bodies[platform].translation();
                assert!(
                    local_position.distance(Vector::new(1.0, 0.5, tick as f32 * 0.05)) < 2e-3,
                    "{kind:?} at {velocity}: {local_position}"
                );
                assert!(player.is_grounded() && step.landed.is_none());
            }
        }
    }
}

#[test]
fn a_character_far_from_the_axis_keeps_its_local_position_and_is_rotated() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::X * 9.0);
    game.world.bodies[platform].set_angvel(Vector::Y * TAU, true);
    let mut turned = 0.0;
    for _ in 0..1200 {
        let tick = game.run_tick(Input::default());
        let local_position =
            game.world.bodies[platform].position().inverse_transform_point(tick.feet);
        assert!(local_position.distance(Vector::new(9.0, 0.5, 0.0)) < 0.01);
        turned += tick.step.turn;
    }
    assert_near(turned / TAU, 20.0, 0.02);
}

#[test]
fn a_jump_keeps_the_platforms_velocity() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::ZERO);
    game.world.bodies[platform].set_linvel(Vector::new(6.0, 2.0, 0.0), true);
    game.run_idle(0.5);
    let heights = (0..90).map(|_| {
        let local_position = game.run_tick(Input::default().jump(true)).feet
            - game.world.bodies[platform].translation();
        assert_near(local_position.x, 0.0, 0.11);
        local_position.y - 0.5
    });
    assert_near(find_max(heights), 1.274, 0.01);
    assert!(game.player.is_grounded());
}

#[test]
fn a_platform_that_has_stopped_is_like_a_fixed_one() {
    let paths =
        [RigidBodyBuilder::fixed(), RigidBodyBuilder::kinematic_position_based()].map(|body| {
            let (mut game, platform) = create_platform_game(body, Vector::X * 7.0);
            for x in [0.1, 0.0, 0.0] {
                game.world.bodies[platform]
                    .set_next_kinematic_translation(Vector::new(x, 19.5, 0.0));
                game.run_tick(Input::default());
            }
            game.run_inputs(4.0, |tick| Input::walk(get_direction(20.0) * 2.0).jump(tick == 10))
        });
    for (fixed, stopped) in paths[0].0.iter().zip(&paths[1].0) {
        assert!(
            fixed.feet.distance(stopped.feet) < 1e-4
                && fixed.player.footing() == stopped.player.footing()
        );
    }
    assert_eq!(paths[1].get_end().y, 0.0);
}

#[test]
fn a_lift_picks_a_character_up_from_the_ground_and_sets_it_down() {
    let mut game = Game::on_flat_terrain([]);
    let (lift, _) = game.world.insert(
        RigidBodyBuilder::kinematic_velocity_based().translation(-Vector::Y),
        ColliderBuilder::cuboid(2.0, 0.2, 2.0),
    );
    for speed in [2.0, -2.0] {
        game.world.bodies[lift].set_linvel(Vector::Y * speed, true);
        for _ in 0..120 {
            let tick = game.run_tick(Input::default());
            assert_near(
                tick.feet.y,
                (game.world.bodies[lift].translation().y + 0.2).max(0.0),
                1e-3,
            );
            assert!(tick.player.is_grounded());
        }
    }
}

#[test]
fn a_moving_wall_pushes() {
    for (speed, thickness) in [(2.0, 0.5), (15.0, 0.01), (30.0, 0.01), (50.0, 1.0)] {
        let mut game = Game::on_flat_terrain([]).with_player_at(Vector::ZERO);
        let body = RigidBodyBuilder::kinematic_velocity_based()
            .translation(Vector::X * -2.1)
            .linvel(Vector::X * speed);
        let (wall, _) =
            game.world.insert(body, create_box([-thickness, 0.1, -20.0], [0.0, 3.0, 20.0]));
        for _ in 0..70 {
            let tick = game.run_tick(Input::default());
            let expected = (game.world.bodies[wall].translation().x + 0.3).max(0.0);
            assert!(
                tick.feet.distance(Vector::X * expected) < 2e-3 && !tick.step.crushed,
                "{speed} m/s: {}",
                tick.feet
            );
        }
    }
}

#[test]
fn a_crush_is_reported_and_pushes_through_nothing() {
    let presses = [
        (create_box([-9.0, 2.0, -9.0], [9.0, 4.0, 9.0]), Vector::NEG_Y),
        (create_box([-3.0, 0.0, -9.0], [-0.4, 9.0, 9.0]), Vector::X),
    ];
    for (press, velocity) in presses {
        let mut game = Game::on_flat_terrain([create_box([0.5, 0.0, -9.0], [0.52, 9.0, 9.0])])
            .with_player_at(Vector::ZERO);
        game.world.insert(RigidBodyBuilder::kinematic_velocity_based().linvel(velocity), press);
        assert_eq!(game.run_idle(0.15).count_ticks(|tick| tick.step.crushed), 0);
        let trajectory = game.run_idle(1.2);
        assert!(trajectory.0[20..].iter().all(|tick| tick.step.crushed), "{velocity}");
        assert!(
            trajectory.find_max(|feet| feet.x) < 0.21
                && trajectory.find_max(|feet| feet.y.abs()) == 0.0
        );
    }
}

#[test]
fn a_character_falls_when_its_platform_is_removed() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::ZERO);
    game.world.remove_body(platform);
    assert_eq!(game.run_idle(3.0).get_end(), Vector::ZERO);
}

#[test]
fn a_character_keeps_its_local_position_in_a_fast_cabin_with_doors_of_their_own() {
    for (speed, rate, x) in
        [(10.0, 60.0, -0.69), (30.0, 20.0, -0.69), (30.0, 20.0, 0.69), (30.0, 60.0, 0.69)]
    {
        let (game, platform) =
            create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::X * x);
        let mut game = game.with_tick_rate(rate);
        let doors = [-1.1, 1.0].map(|x| {
            game.world
                .insert(
                    RigidBodyBuilder::kinematic_velocity_based(),
                    create_box([x, 20.0, -2.0], [x + 0.1, 24.0, 2.0]),
                )
                .0
        });
        for body in [platform, doors[0], doors[1]] {
            game.world.bodies[body].set_linvel(Vector::X * speed, true);
        }
        for tick in 0..(1.5 * rate) as usize {
            let feet = game.run_tick(Input::default().jump(tick == 5)).feet;
            assert_near(feet.x - game.world.bodies[platform].translation().x, x, 0.011);
        }
    }
}

#[test]
fn a_base_handle_from_another_world_is_not_followed() {
    let (old, _) = create_platform_game(RigidBodyBuilder::kinematic_position_based(), Vector::X);
    for unrelated_body in [RigidBodyBuilder::fixed(), RigidBodyBuilder::kinematic_position_based()]
    {
        let mut game = Game { player: old.player, ..Game::on_flat_terrain([]) };
        let is_fixed = unrelated_body.body_type.is_fixed();
        game.world.insert(unrelated_body.translation(Vector::X * 40.0), ColliderBuilder::ball(1.0));
        let mut game = if is_fixed { game } else { game.with_body() };
        assert_eq!(game.run_idle(3.0).get_end(), Vector::X);
    }
}

#[test]
fn a_jump_under_the_ceiling_of_a_lift_is_the_same_at_any_steady_speed() {
    for speed in [0.0, 10.0, -5.0] {
        let (mut game, platform) =
            create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::ZERO);
        game.world.insert_collider(create_box([-2.0, 2.8, -2.0], [2.0, 3.0, 2.0]), Some(platform));
        game.world.bodies[platform].set_linvel(Vector::Y * speed, true);
        game.run_idle(0.1);
        assert_near(
            game.run_jump(0.6, Vector::ZERO).0.iter().find_map(|tick| tick.step.landed).unwrap(),
            3.13,
            0.35,
        );
    }
}

#[test]
fn a_jump_on_spawning_takes_the_platforms_velocity() {
    let (mut game, platform) =
        create_platform_game(RigidBodyBuilder::kinematic_velocity_based(), Vector::ZERO);
    game.world.bodies[platform].set_linvel(Vector::X * 20.0, true);
    game.player.teleport(Vector::Y * 20.0).unwrap();
    let end = game.run_jump(1.5, Vector::ZERO).get_end();
    assert!(end.distance(game.world.bodies[platform].translation()) < 1.0, "{end}");
}
