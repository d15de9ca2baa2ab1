//! Stepping, input, messages and settings.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;
use bevy_surefoot::{Edge, SlopeSpeed};
use surefoot::Settings;

use crate::game::*;

fn set_jump(game: &mut Game, player: Entity, is_down: bool) {
    game.get_component_mut::<CharacterInput>(player).jump = is_down;
}

/// Walks across the seam between two tiles.
fn assert_exact_feet(mut game: Game, components: impl Bundle) {
    let terrain = game.spawn(create_hills());
    let player = game.spawn_character(vec3(110.0, -20.0, 10.0), components);
    game.set_velocity(player, vec3(8.0, 0.0, 2.0));
    for _ in 0..3 * TICKS_PER_SECOND {
        game.run_ticks(1);
        let feet = game.get_position(player);
        assert_eq!(
            Some(feet.y),
            game.get_component::<GridTerrain>(terrain).height_at(feet.x, feet.z)
        );
    }
    assert_near(game.get_position(player).x, 134.0, ROUNDING_TOLERANCE);
}

#[test]
fn feet_are_on_the_terrain_to_the_bit() {
    assert_exact_feet(Game::new(), ());
    assert_exact_feet(Game::new(), CharacterBody);
}

#[test]
fn the_game_may_add_rapier_in_fixed_update() {
    let rapier = RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule();
    assert_exact_feet(Game::from_plugins(rapier), CharacterBody);
}

#[test]
fn rapier_follows_the_fixed_timestep() {
    let mut game = Game::new();
    game.insert_resource(TimestepMode::Fixed { dt: 1.0, substeps: 3 });
    game.insert_resource(Time::<Fixed>::from_hz(128.0));
    game.run_ticks(1);
    let expected = TimestepMode::Fixed { dt: 1.0 / 128.0, substeps: 3 };
    assert_eq!(*game.world().resource::<TimestepMode>(), expected);
}

#[test]
fn a_jump_writes_one_jump_and_one_landing() {
    let (mut game, player) = Game::with_player(());
    game.take_messages::<CharacterLanded>();
    set_jump(&mut game, player, true);
    game.run_seconds(3);
    let jumps = game.take_messages::<CharacterJumped>();
    assert_eq!(Vec::from_iter(jumps.iter().map(|jump| jump.entity)), [player]);
    let [landing] = game.take_messages::<CharacterLanded>()[..] else { panic!("not one landing") };
    assert_eq!(landing.entity, player);
    assert_near(landing.speed, CharacterController::default().jump_speed, ROUNDING_TOLERANCE);
}

#[test]
fn a_press_of_one_frame_between_ticks_jumps() {
    const FRAMES_PER_TICK: u32 = 5;
    for press_frame in 0..FRAMES_PER_TICK {
        let (mut game, player) = Game::with_player(());
        for frame in 0..3 * FRAMES_PER_TICK {
            set_jump(&mut game, player, frame == press_frame);
            game.run_frame(TICK / FRAMES_PER_TICK);
        }
        assert_eq!(game.take_messages::<CharacterJumped>().len(), 1, "frame {press_frame}");
    }
}

#[test]
fn a_release_and_a_press_between_two_ticks_jump_again() {
    let (mut game, player) = Game::with_player(());
    set_jump(&mut game, player, true);
    game.run_seconds(2);
    set_jump(&mut game, player, false);
    game.run_frame(TICK / 5);
    set_jump(&mut game, player, true);
    game.run_seconds(2);
    assert_eq!(game.take_messages::<CharacterJumped>().len(), 2);
}

#[test]
fn characters_with_different_settings_block_each_other() {
    let (mut game, player) = Game::with_player(());
    let giant = CharacterController { radius: 1.0, height: 4.0, ..default() };
    let giant = game.spawn_character(Vec3::X * 3.0, giant);
    game.get_component_mut::<CharacterState>(giant).set_priority(1);
    game.set_velocity(player, Vec3::X * 4.0);
    for _ in 0..TICKS_PER_SECOND {
        game.run_ticks(1);
        let distance = game.get_position(player).distance(game.get_position(giant));
        assert!(distance > 1.1, "{distance}");
    }
    assert_eq!(game.get_position(giant), Vec3::X * 3.0);
}

#[test]
fn collision_groups_filter_characters_until_they_are_removed() {
    let groups = CollisionGroups::new(Group::GROUP_2, Group::GROUP_1);
    let (mut game, player) = Game::with_player(groups);
    let other = game.spawn_character(Vec3::X * 0.1, groups);
    game.run_seconds(1);
    assert_eq!(game.get_position(player), Vec3::ZERO);
    for entity in [player, other] {
        game.get_entity(entity).remove::<CollisionGroups>();
    }
    game.run_seconds(1);
    assert_near(
        game.get_position(player).distance(game.get_position(other)),
        0.6,
        CONTACT_TOLERANCE,
    );
}

#[test]
fn interleaved_batches_keep_each_result_with_its_entity() {
    let (mut game, _) = Game::with_player(());
    let crowd = Vec::from_iter((0..60).map(|index| {
        let controller =
            CharacterController { jump_speed: 3.0 + (index % 19) as f32 / 8.0, ..default() };
        let start = vec3(index as f32 - 30.0, 0.0, 5.0);
        (game.spawn_character(start, controller), start, controller.jump_speed)
    }));
    game.run_ticks(2);
    game.get_entity(crowd[0].0).despawn();
    let invalid = game.spawn(CharacterController { radius: 0.0, ..default() });
    game.get_entity(crowd[1].0).insert(CharacterReport::default());
    game.take_messages::<CharacterLanded>();
    let jumpers = Vec::from_iter(crowd.iter().skip(1).step_by(2));
    jumpers.iter().for_each(|jumper| set_jump(&mut game, jumper.0, true));
    game.run_seconds(2);
    game.assert_errors(invalid, &["radius"]);
    let landings = game.take_messages::<CharacterLanded>();
    assert_eq!(landings.len(), jumpers.len());
    for &(entity, start, jump_speed) in jumpers {
        let landing = landings.iter().find(|landing| landing.entity == entity).unwrap();
        assert_near(landing.speed, jump_speed, ROUNDING_TOLERANCE);
        assert_eq!(game.get_translation(entity), start);
    }
}

#[test]
fn a_setting_that_is_changed_by_reflection_applies() {
    let (mut game, player) = Game::with_player(());
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let registration = registry.get_with_short_type_path("CharacterController").unwrap();
    let mut entity = game.get_entity(player);
    let mut settings =
        registration.data::<ReflectComponent>().unwrap().reflect_mut(&mut entity).unwrap();
    *settings.path_mut::<f32>("jump_speed").unwrap() = 2.0;
    set_jump(&mut game, player, true);
    game.run_seconds(1);
    let landing = game.take_messages::<CharacterLanded>().pop().unwrap();
    assert_near(landing.speed, 2.0, ROUNDING_TOLERANCE);
}

#[test]
fn settings_convert_in_both_directions() {
    assert_eq!(Settings::from(CharacterController::default()), Settings::default());
    let controller = CharacterController {
        edge: Edge::Open,
        slope_speed: SlopeSpeed::AlongSurface,
        ..default()
    };
    let settings = Settings::from(controller);
    assert_eq!(
        (settings.edge, settings.slope_speed),
        (surefoot::Edge::Open, surefoot::SlopeSpeed::AlongSurface)
    );
    assert_eq!(CharacterController::from(settings), controller);
}

#[test]
fn a_character_walks_on_colliders_with_no_terrain_and_reports_a_wall() {
    let mut game = Game::new();
    game.spawn_box(Vec3::NEG_Y, vec3(10.0, 1.0, 10.0), ());
    let wall = game.spawn_box(Vec3::X * 3.0, vec3(1.0, 3.0, 5.0), ());
    let player = game.spawn_character(Vec3::Y, CharacterReport::default());
    game.set_velocity(player, Vec3::X * 4.0);
    game.run_seconds(1);
    assert!(game.get_position(player).abs_diff_eq(Vec3::X * 1.7, ROUNDING_TOLERANCE));
    let wall_handle = game.get_component::<RapierColliderHandle>(wall).0;
    let hits = game.get_component::<CharacterReport>(player).hits();
    assert!(hits.iter().any(|hit| hit.collider == wall_handle));
}

#[test]
fn characters_pause_with_rapier() {
    let (mut game, player) = Game::with_player(());
    game.set_velocity(player, Vec3::X * 4.0);
    game.run_ticks(4);
    let context = game.find_entities::<With<RapierConfiguration>>()[0];
    game.get_component_mut::<RapierConfiguration>(context).physics_pipeline_active = false;
    game.run_ticks(1);
    for _ in 0..10 {
        game.run_frame(TICK / 5);
        assert_eq!(game.get_translation(player), Vec3::X * 0.25);
    }
    game.get_component_mut::<CharacterState>(player).set_position(Vec3::X).unwrap();
    game.run_ticks(1);
    game.get_component_mut::<RapierConfiguration>(context).physics_pipeline_active = true;
    game.run_ticks(4);
    assert_eq!(game.get_position(player), Vec3::X * 1.25);
}

#[test]
fn a_press_during_a_pause_does_not_jump_afterwards() {
    let pause_physics = |game: &mut Game, is_paused: bool| {
        let context = game.find_entities::<With<RapierConfiguration>>()[0];
        game.get_component_mut::<RapierConfiguration>(context).physics_pipeline_active = !is_paused;
    };
    let pause_time = |game: &mut Game, is_paused: bool| {
        let mut time = game.world_mut().resource_mut::<Time<Virtual>>();
        if is_paused { time.pause() } else { time.unpause() }
    };
    for set_paused in [pause_physics, pause_time] {
        let (mut game, player) = Game::with_player(());
        set_paused(&mut game, true);
        for is_down in [false, true, false] {
            set_jump(&mut game, player, is_down);
            game.run_ticks(1);
        }
        set_paused(&mut game, false);
        game.run_ticks(4);
        assert_eq!(game.take_messages::<CharacterJumped>(), []);
        set_jump(&mut game, player, true);
        game.run_ticks(1);
        assert_eq!(game.take_messages::<CharacterJumped>().len(), 1);
    }
}
