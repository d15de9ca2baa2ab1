//! Ladders, climbable cliffs and ledges.

use surefoot::rapier3d::prelude::*;
use surefoot::{Footing, Input, Material, MovementMode, Region, Settings};

use super::{Level, count_mode_changes};
use crate::support::*;

const CLIMBABLE: Material = Material {
    traction: None,
    speed_factor: 1.0,
    max_slope: None,
    surface_velocity: [0.0; 2],
    is_climbable: true,
};

fn create_climb(velocity: impl Into<Vector>) -> Input {
    Input::walk(velocity).with_mode(MovementMode::Climbing)
}

/// A ladder at X = 0 on a 4 m tower.
fn create_tower() -> Level {
    let mut level =
        Level::new(create_flat_terrain(), [create_box([0.05, 0.0, -5.0], [9.0, 4.0, 5.0])]);
    level.insert_with_material(create_box([0.0, 0.0, -0.4], [0.05, 4.0, 0.4]), CLIMBABLE);
    level.place_player([-1.0, 0.0, 0.0]);
    level
}

#[test]
fn a_ladder_is_climbed_up_and_down_with_an_exit_at_each_end() {
    for rate in [15.0, 60.0, 240.0] {
        let mut level = create_tower();
        level.game.dt = 1.0 / rate;
        let ascent = level.hold_input(3.5, create_climb(Vector::X * 2.0));
        assert!(
            ascent.get_end().x > 0.5 && level.game.player.is_grounded(),
            "{rate} Hz: {}",
            ascent.get_end()
        );
        assert_near(ascent.get_end().y, 4.0, 1e-3);
        let descent = level.hold_input(4.5, create_climb(Vector::NEG_X * 2.0));
        assert!(
            descent.get_end().y == 0.0 && descent.get_end().x < -1.0,
            "{rate} Hz: {}",
            descent.get_end()
        );
        assert_eq!([&ascent, &descent].map(count_mode_changes), [2, 2], "{rate} Hz");
        assert!(descent.0.iter().all(|tick| tick.player.velocity().y > -3.0));
    }
}

#[test]
fn a_climber_rests_stays_on_the_ladder_and_lets_go() {
    let mut level = create_tower();
    level.hold_input(0.5, create_climb(Vector::X * 2.0));
    let start = level.game.get_feet();
    let end = level.hold_input(1.0, create_climb(Vector::Y * 1.5)).get_end();
    assert!(
        end.distance(start + Vector::Y * 1.5) < 1e-3
            && level.game.player.velocity().distance(Vector::Y * 1.5) < 0.01
    );
    assert!(level.hold_input(1.0, create_climb(Vector::ZERO)).is_always_at(end));
    let sideways = level.hold_input(2.0, create_climb(Vector::Z));
    assert!(
        count_mode_changes(&sideways) == 0 && sideways.get_end().z < 0.9,
        "{}",
        sideways.get_end()
    );
    assert!(level.run_tick(create_climb(Vector::ZERO).jump(true)).step.jumped);
    assert_eq!(level.hold_input(2.0, Input::default()).get_end().y, 0.0);
}

#[test]
fn only_a_climbable_material_is_climbed() {
    let mut level =
        Level::new(create_terrain(129, 0.5, |x, _| (x * get_gradient(70.0)).clamp(0.0, 5.5)), []);
    level.materials.set_material(1, CLIMBABLE).unwrap();
    level.game.terrain.edit_materials(&Region::new(0..64, 0..128), |_, _, _| 1).unwrap();
    for (z, expected_y) in [(-5.0, 5.5), (5.0, 0.0)] {
        level.place_player([-1.0, 0.0, z]);
        assert_near(
            level.hold_input(5.0, create_climb(Vector::X * 2.0)).get_end().y,
            expected_y,
            0.02,
        );
        assert!(level.game.player.is_grounded());
    }
}

#[test]
fn a_moving_ladder_carries_its_climber() {
    let mut level = Level::new(create_flat_terrain(), []);
    let (body, ladder) = level.game.world.insert(
        RigidBodyBuilder::kinematic_velocity_based(),
        create_box([0.0, 0.0, -0.4], [0.1, 9.0, 0.4]),
    );
    level.materials.set_material(1, CLIMBABLE).unwrap();
    level.materials.set_collider_material(ladder, 1);
    level.place_player([-0.4, 0.0, 0.0]);
    let start = level.hold_input(1.0, create_climb(Vector::X * 2.0)).get_end();
    level.game.world.bodies[body].set_linvel(Vector::new(3.0, 0.0, 4.0), true);
    let end = level.hold_input(1.0, create_climb(Vector::ZERO)).get_end();
    assert!(end.distance(start + Vector::new(3.0, 0.0, 4.0)) < 1e-3, "{end}");
}

#[test]
fn a_ledge_is_found_if_it_is_in_reach_and_has_room() {
    let find_ledge = |height: f32, others: Vec<ColliderBuilder>| {
        let block = create_box([0.0, 0.0, -5.0], [5.0, height, 5.0]);
        let game = Game::on_flat_terrain(others.into_iter().chain([block]))
            .with_player_at([-0.31, 0.0, 0.0]);
        game.controller.find_ledge(&game.get_scene(), &game.player, Vector::X, 2.0).unwrap()
    };
    let ledge = find_ledge(1.5, vec![]).unwrap();
    assert!((ledge.y - 1.5).abs() < 1e-4 && (0.1..0.5).contains(&ledge.x), "{ledge}");
    assert_eq!([find_ledge(0.2, vec![]), find_ledge(2.1, vec![])], [None, None]);
    assert_eq!(find_ledge(1.5, vec![create_box([0.0, 2.8, -5.0], [5.0, 3.0, 5.0])]), None);
    assert_eq!(find_ledge(1.5, vec![create_box([-2.0, 2.2, -5.0], [-0.1, 2.3, 5.0])]), None);
}

#[test]
fn a_jump_pushes_off_a_ladder_at_half_the_jump_speed() {
    for rate in [15.0, 60.0, 240.0] {
        let mut level = create_tower();
        level.game.dt = 1.0 / rate;
        let start = level.hold_input(1.0, create_climb(Vector::X * 2.0)).get_end();
        assert_eq!(level.game.player.footing(), Footing::Airborne);
        let jump = level.hold_input(1.0, create_climb(Vector::ZERO).jump(true));
        let expected = start + Vector::new(-2.5, 5.0 - 9.81 / 2.0, 0.0);
        assert!(jump.get_end().distance(expected) < 1e-3, "{rate} Hz: {}", jump.get_end());
        assert_eq!(count_mode_changes(&jump), 1);
    }
}

#[test]
fn a_jump_with_a_fast_input_towards_a_ladder_holds_on_at_its_apex() {
    let mut level = create_tower();
    let start = level.hold_input(0.4, create_climb(Vector::X * 4.0)).get_end();
    let jump = level.hold_input(0.6, create_climb(Vector::X * 4.0).jump(true));
    let last_airborne = jump.0.iter().rfind(|tick| tick.player.get_mode() == MovementMode::Walking);
    assert!(last_airborne.unwrap().feet.distance(start + Vector::Y * JUMP_HEIGHT) < 0.01);
    assert_eq!(count_mode_changes(&jump), 2);
}

#[test]
fn a_jump_pushes_off_a_climbable_cliff() {
    let terrain = create_terrain(129, 0.5, |x, _| (x * get_gradient(70.0)).clamp(0.0, 20.0));
    let mut level = Level::new(terrain, []);
    level.materials.set_material(0, CLIMBABLE).unwrap();
    level.place_player([-1.0, 0.0, 0.0]);
    level.hold_input(2.0, create_climb(Vector::X * 2.0));
    let velocity = level.run_tick(create_climb(Vector::ZERO).jump(true)).player.velocity();
    assert!(velocity.with_y(0.0).distance(Vector::X * -2.5) < 1e-3, "{velocity}");
}

#[test]
fn a_jump_from_the_ground_beside_a_ladder_is_vertical() {
    for rate in [15.0, 60.0] {
        let mut level = create_tower();
        level.game.dt = 1.0 / rate;
        level.place_player([-0.35, 0.0, 0.0]);
        let end = level.hold_input(0.4, create_climb(Vector::ZERO).jump(true)).get_end();
        assert!(end.x == -0.35 && end.y > 1.0, "{rate} Hz: {end}");
    }
}

#[test]
fn a_vertical_input_exits_at_the_top_for_any_size_and_gravity() {
    for (radius, gravity) in combine([0.15, 0.3, 0.9], [2.0, 9.81, 60.0]) {
        let mut level = create_tower();
        let settings = Settings { radius, gravity, ..Settings::default() };
        level.game = level.game.with_settings(settings);
        level.place_player([-1.1 * radius, 0.0, 0.0]);
        let ascent = level.hold_input(5.0, create_climb(Vector::Y * 2.0));
        let label = format!("{radius} m, {gravity} m/s²: {}", ascent.get_end());
        assert!(level.game.player.is_grounded() && ascent.get_end().x > 0.0, "{label}");
        assert_near(ascent.get_end().y, 4.0, 1e-3);
        assert_eq!(count_mode_changes(&ascent), 2, "{label}");
    }
}
