//! The `Transform` of a rigid body between ticks.

use std::time::Duration;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::NoBodyInterpolation;

use crate::game::*;

/// In m/s.
const PLATFORM_VELOCITY: Vec3 = Vec3::new(3.0, 1.0, 0.0);
const PLATFORM_START: Vec3 = Vec3::new(0.0, 2.0, 0.0);
const PLATFORM_HALF_SIZE: Vec3 = Vec3::new(3.0, 0.5, 3.0);

/// Frames of 0 to 3 ticks.
fn create_frames() -> Vec<Duration> {
    [TICK * 2 / 5, TICK * 12 / 5, TICK / 5].repeat(20)
}

#[derive(Component)]
struct Platform;

fn move_platform(time: Res<Time>, mut platform: Single<&mut Transform, With<Platform>>) {
    platform.translation += PLATFORM_VELOCITY * time.delta_secs();
    platform.rotate_y(time.delta_secs());
}

fn spawn_platform(game: &mut Game, components: impl Bundle) -> Entity {
    let body = (Platform, RigidBody::KinematicPositionBased, components);
    game.spawn_box(PLATFORM_START, PLATFORM_HALF_SIZE, body)
}

fn spawn_projectile(game: &mut Game) -> Entity {
    let body = (RigidBody::Dynamic, GravityScale(0.0), Velocity::linear(Vec3::X * 4.0));
    game.spawn((body, Collider::ball(0.2), Transform::IDENTITY))
}

fn get_simulated_pose(game: &mut Game, entity: Entity) -> (Vec3, Quat) {
    let handle = game.get_component::<RapierRigidBodyHandle>(entity).0;
    game.read_rapier(move |rapier| {
        let body = &rapier.rigidbody_set.bodies[handle];
        (body.translation(), *body.rotation())
    })
}

#[test]
fn a_character_keeps_its_offset_from_a_platform_in_every_frame() {
    const OFFSET: Vec3 = Vec3::new(2.0, 0.5, 0.0);
    let (mut game, player) = Game::with_player(());
    let platform = spawn_platform(&mut game, ());
    game.set_translation(player, PLATFORM_START + OFFSET);
    game.run_ticks(4);
    game.add_systems(FixedUpdate, move_platform);
    for frame in create_frames() {
        game.run_frame(frame);
        let expected = game.get_component::<GlobalTransform>(platform).transform_point(OFFSET);
        assert_near(game.get_translation(player).distance(expected), 0.0, ROUNDING_TOLERANCE);
    }
    let elapsed_seconds = (create_frames().iter().sum::<Duration>() - TICK).as_secs_f32();
    assert_near(game.get_translation(platform).x, 3.0 * elapsed_seconds, ROUNDING_TOLERANCE);
}

#[test]
fn a_platform_with_a_child_or_a_parent_moves_in_every_tick() {
    for has_parent in [false, true] {
        let mut game = Game::new();
        let platform = spawn_platform(&mut game, children![Transform::IDENTITY]);
        if has_parent {
            game.world_mut().spawn(Transform::IDENTITY).add_child(platform);
        }
        game.run_ticks(4);
        game.add_systems(FixedUpdate, move_platform);
        (0..TICKS_PER_SECOND / 4).for_each(|_| game.run_frame(TICK * 4));
        assert_near(get_simulated_pose(&mut game, platform).0.x, 3.0, ROUNDING_TOLERANCE);
    }
}

#[test]
fn a_platform_that_moves_in_update_loses_no_distance() {
    let mut game = Game::new();
    let platform = spawn_platform(&mut game, ());
    game.run_ticks(4);
    game.add_systems(Update, move_platform);
    create_frames().into_iter().for_each(|frame| game.run_frame(frame));
    let elapsed_seconds = create_frames().iter().sum::<Duration>().as_secs_f32();
    assert_near(game.get_translation(platform).x, 3.0 * elapsed_seconds, ROUNDING_TOLERANCE);
}

#[test]
fn interpolation_does_not_change_the_simulation() {
    let poses = [true, false].map(|is_interpolated| {
        let mut game = Game::new();
        game.spawn(create_hills());
        let body = game.spawn_crate(vec3(20.0, 3.0, 10.0));
        let velocity = Velocity { linear: Vec3::X * 3.0, angular: Vec3::ONE };
        game.get_entity(body).insert((velocity, children![Transform::IDENTITY]));
        if !is_interpolated {
            game.get_entity(body).insert(NoBodyInterpolation);
        }
        create_frames().into_iter().for_each(|frame| game.run_frame(frame));
        let pose = get_simulated_pose(&mut game, body);
        assert_eq!(game.get_translation(body) != pose.0, is_interpolated);
        pose
    });
    assert_eq!(poses[0], poses[1]);
}

#[test]
fn a_rotation_written_in_update_does_not_disturb_the_translation() {
    let mut game = Game::new();
    let body = spawn_projectile(&mut game);
    game.run_ticks(2);
    for (index, frame) in create_frames().into_iter().enumerate() {
        let previous_x = game.get_translation(body).x;
        game.get_component_mut::<Transform>(body).rotation = Quat::from_rotation_y(index as f32);
        game.run_frame(frame);
        let distance = game.get_translation(body).x - previous_x;
        assert_near(distance, 4.0 * frame.as_secs_f32(), ROUNDING_TOLERANCE);
    }
}

#[test]
fn a_teleport_of_a_dynamic_body_is_not_interpolated() {
    let mut game = Game::new();
    let body = spawn_projectile(&mut game);
    game.run_ticks(2);
    game.set_translation(body, Vec3::X * 50.0);
    game.run_frame(TICK / 2);
    assert_eq!(game.get_translation(body).x, 50.0);
    let half_tick_distance = 2.0 * TICK.as_secs_f32();
    game.run_frame(TICK);
    assert_near(game.get_translation(body).x, 50.0 + half_tick_distance, ROUNDING_TOLERANCE);
    let teleport = |mut body: Single<&mut Transform, With<RigidBody>>| body.translation.x = -50.0;
    game.add_systems(FixedUpdate, teleport);
    game.run_frame(TICK);
    assert_near(game.get_translation(body).x, -50.0 + half_tick_distance, ROUNDING_TOLERANCE);
}

#[test]
fn a_sleeping_body_is_not_marked_as_changed() {
    let mut game = Game::new();
    game.spawn(create_flat_terrain(0.0));
    let body = game.spawn_crate(vec3(3.3, 0.2, 1.7));
    game.run_until(|game| game.get_component::<Sleeping>(body).sleeping);
    game.run_ticks(2);
    let get_changed_tick =
        |game: &mut Game| game.get_entity(body).get_ref::<Transform>().unwrap().last_changed();
    let expected = get_changed_tick(&mut game);
    create_frames().into_iter().for_each(|frame| game.run_frame(frame));
    assert_eq!(get_changed_tick(&mut game), expected);
}
