//! Platforms, crates, sensors and the character's own body.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;

use crate::game::*;

/// In radians.
const ANGLE_TOLERANCE: f32 = 1e-3;

/// Beside the axis of a capsule, so that a ray does not run along a grid line of the terrain.
const RAY_OFFSET: f32 = 0.01;

fn spawn_sensor(game: &mut Game, center: Vec3) -> Entity {
    game.spawn_box(center, Vec3::splat(0.5), (Sensor, ActiveEvents::COLLISION_EVENTS))
}

fn get_yaw(game: &Game, entity: Entity) -> f32 {
    game.get_component::<Transform>(entity).rotation.to_euler(EulerRot::YXZ).0
}

fn get_top_y(game: &mut Game, player: Entity) -> f32 {
    let position = game.get_position(player) + RAY_OFFSET;
    let (entity, y) = game.cast_ray_down(position.x, position.z).unwrap();
    assert_eq!(entity, player);
    y
}

#[test]
fn a_platform_that_its_transform_moves_carries_and_turns_a_character() {
    for (mut game, player) in [Game::with_player(()), Game::with_player(CharacterBody)] {
        let platform =
            game.spawn_box(Vec3::Y * 2.0, vec3(3.0, 0.5, 3.0), RigidBody::KinematicPositionBased);
        game.set_translation(player, vec3(2.0, 2.5, 0.0));
        game.run_ticks(4);
        let move_platform = move |time: Res<Time>, mut transforms: Query<&mut Transform>| {
            let mut transform = transforms.get_mut(platform).unwrap();
            transform.translation += vec3(3.0, 1.0, 0.0) * time.delta_secs();
            transform.rotate_y(FRAC_PI_2 * time.delta_secs());
        };
        game.add_systems(FixedUpdate, move_platform);
        game.run_seconds(1);
        let position = game.get_position(player);
        assert!(position.abs_diff_eq(vec3(3.0, 3.5, -2.0), ROUNDING_TOLERANCE), "{position}");
        // The transform is interpolated, one tick late.
        let tick_angle = FRAC_PI_2 * TICK.as_secs_f32();
        assert_near(get_yaw(&game, player), FRAC_PI_2 - tick_angle, ANGLE_TOLERANCE);
        game.run_frame(TICK / 2);
        assert_near(get_yaw(&game, player), FRAC_PI_2 - tick_angle / 2.0, ANGLE_TOLERANCE);
    }
}

#[test]
fn a_character_pushes_a_crate() {
    for (mut game, player) in [Game::with_player(()), Game::with_player(CharacterBody)] {
        let crate_entity = game.spawn_crate(Vec3::X * 2.0);
        game.set_velocity(player, Vec3::X * 2.0);
        game.run_seconds(3);
        let crate_x = game.get_translation(crate_entity).x;
        assert!(crate_x > 5.0, "{crate_x}");
        assert_near(crate_x - game.get_position(player).x, 0.8, 2.0 * CONTACT_TOLERANCE);
    }
}

#[test]
fn a_crate_sleeps_under_a_character_with_a_body() {
    let (mut game, player) = Game::with_player(CharacterBody);
    let crate_entity = game.spawn_crate(Vec3::X * 5.0);
    game.set_translation(player, vec3(5.1, 1.2, 0.1));
    game.get_component_mut::<Transform>(player).rotate_y(0.7);
    game.run_seconds(6);
    assert_near(game.get_position(player).y, 1.0, CONTACT_TOLERANCE);
    assert!(game.get_component::<Sleeping>(crate_entity).sleeping);
}

#[test]
fn a_sensor_names_the_character_that_enters_and_leaves() {
    let (mut game, player) = Game::with_player(CharacterBody);
    let sensor = spawn_sensor(&mut game, vec3(2.0, 1.0, 0.0));
    game.set_velocity(player, Vec3::X * 4.0);
    game.run_seconds(1);
    assert_eq!(game.get_position(player).x, 4.0);
    let [CollisionEvent::Started(first, second, _), CollisionEvent::Stopped(..)] =
        game.take_messages::<CollisionEvent>()[..]
    else {
        panic!("expected one start and one stop");
    };
    assert!([first, second] == [player, sensor] || [first, second] == [sensor, player]);
}

#[test]
fn a_spawn_or_a_teleport_touches_nothing_on_the_way() {
    let mut game = Game::new();
    game.spawn(create_flat_terrain(0.0));
    spawn_sensor(&mut game, Vec3::Y);
    let crate_entity = game.spawn_crate(Vec3::X * 3.0);
    let player = game.spawn_character(Vec3::X * -10.0, CharacterBody);
    game.run_ticks(4);
    game.set_translation(player, Vec3::X * 10.0);
    game.run_ticks(4);
    assert_near(get_top_y(&mut game, player), 1.8, CONTACT_TOLERANCE);
    assert_eq!(game.take_messages::<CollisionEvent>(), []);
    assert_near(game.get_translation(crate_entity).x, 3.0, ROUNDING_TOLERANCE);
}

#[test]
fn the_body_follows_a_crouch_and_the_settings_but_not_a_tilt_or_a_scale() {
    let transform =
        Transform::from_rotation(Quat::from_rotation_x(1.0)).with_scale(Vec3::splat(3.0));
    let (mut game, player) = Game::with_player((CharacterBody, transform));
    assert_near(get_top_y(&mut game, player), 1.8, ROUNDING_TOLERANCE);
    game.get_component_mut::<CharacterInput>(player).crouch = true;
    game.run_ticks(2);
    assert_near(get_top_y(&mut game, player), 1.8 * 0.6, ROUNDING_TOLERANCE);
    game.get_component_mut::<CharacterController>(player).height = 3.0;
    game.run_ticks(2);
    assert_near(get_top_y(&mut game, player), 3.0 * 0.6, ROUNDING_TOLERANCE);
}

#[test]
fn the_body_is_one_tick_behind_however_many_ticks_a_frame_has() {
    let (mut game, player) = Game::with_player(CharacterBody);
    game.set_velocity(player, Vec3::X * 4.0);
    let handle = game.get_component::<RapierRigidBodyHandle>(player).0;
    for frame in [TICK * 13 / 10, TICK * 37 / 10].repeat(5) {
        game.run_frame(frame);
        let body_x =
            game.read_rapier(move |rapier| rapier.rigidbody_set.bodies[handle].translation().x);
        assert_eq!(body_x, game.get_position(player).x - 4.0 * TICK.as_secs_f32());
    }
}

#[test]
fn the_body_stops_a_ball() {
    let (mut game, _) = Game::with_player(CharacterBody);
    let motion = (RigidBody::Dynamic, GravityScale(0.0), Velocity::linear(Vec3::X * -3.0));
    let ball = game.spawn((motion, Collider::ball(0.2), Transform::from_xyz(2.0, 1.0, 0.0)));
    game.run_seconds(2);
    assert!(game.get_translation(ball).x > 0.4);
}

#[test]
fn collision_groups_let_a_character_with_a_body_through_a_wall() {
    let groups = CollisionGroups::new(Group::GROUP_1, !Group::GROUP_2);
    let (mut game, player) = Game::with_player((CharacterBody, groups));
    game.spawn_box(
        Vec3::X * 2.0,
        vec3(0.5, 3.0, 3.0),
        CollisionGroups::new(Group::GROUP_2, Group::ALL),
    );
    game.set_velocity(player, Vec3::X * 4.0);
    game.run_seconds(1);
    assert_eq!(game.get_position(player).x, 4.0);
}

#[test]
fn despawning_or_removing_a_component_leaves_no_body_or_collider() {
    let removals: [fn(EntityWorldMut); 3] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<CharacterBody>(),
        |mut entity| _ = entity.remove::<CharacterController>(),
    ];
    for remove in removals {
        let (mut game, player) = Game::with_player(CharacterBody);
        assert_eq!(game.count_rapier_objects(), (1, 3));
        remove(game.get_entity(player));
        game.run_frame(TICK / 5);
        assert_eq!(game.count_rapier_objects(), (0, 1));
        game.run_ticks(2);
        assert_eq!(game.find_entities::<With<Collider>>().len(), 1);
    }
}

#[test]
fn a_character_becomes_a_dynamic_body_and_a_character_again() {
    let (mut game, player) = Game::with_player(CharacterBody);
    let ragdoll = (RigidBody::Dynamic, Collider::ball(0.5), Transform::from_xyz(5.0, 2.0, 0.0));
    game.get_entity(player).remove::<(CharacterController, CharacterBody)>().insert(ragdoll);
    game.run_seconds(2);
    assert_eq!(game.count_rapier_objects(), (1, 2));
    assert_near(game.get_translation(player).y, 0.5, CONTACT_TOLERANCE);
    let character = (CharacterController::default(), CharacterBody);
    game.get_entity(player).remove::<(RigidBody, Collider)>().insert(character);
    game.run_seconds(1);
    assert_eq!(game.count_rapier_objects(), (1, 3));
    assert!(game.get_position(player).abs_diff_eq(Vec3::X * 5.0, CONTACT_TOLERANCE));
}

#[test]
fn the_solid_capsule_returns_after_the_children_are_despawned() {
    let (mut game, player) = Game::with_player(CharacterBody);
    game.get_entity(player).despawn_children();
    game.run_ticks(2);
    assert_eq!(game.count_rapier_objects(), (1, 3));
}

#[test]
fn a_despawned_character_leaves_no_force_on_a_multibody_link() {
    let (mut game, player) = Game::with_player(());
    let root = game.spawn((RigidBody::Fixed, Transform::from_xyz(1.5, 1.0, 0.0)));
    let joint = MultibodyJoint::new(root, PrismaticJointBuilder::new(Vec3::X));
    let link = (RigidBody::Dynamic, ColliderMassProperties::Mass(500.0), joint);
    let link = game.spawn_box(vec3(1.5, 1.0, 0.0), Vec3::splat(0.5), link);
    game.set_velocity(player, Vec3::X * 2.0);
    game.run_ticks(1);
    let handle = game.get_component::<RapierRigidBodyHandle>(link).0;
    let get_force = |game: &mut Game| {
        game.read_rapier(move |rapier| rapier.rigidbody_set.bodies[handle].user_force())
    };
    game.run_until(|game| get_force(game) != Vec3::ZERO);
    game.get_entity(player).despawn();
    assert_eq!(get_force(&mut game), Vec3::ZERO);
}
