//! Wading, floating, diving and leaving the water.

use surefoot::{Footing, Input, MovementMode, Settings, Vector, WaterVolume};

use super::{Level, count_mode_changes};
use crate::support::*;

/// The Y of the feet of a swimmer under a surface at 0.
const FLOAT_Y: f32 = -0.75 * 1.8;

/// A lake at Y = 0 and 6 m deep, whose beach rises towards -X.
fn create_lake(degrees: f32) -> Level {
    let terrain = create_terrain(257, 0.5, |x, _| (-x * get_gradient(degrees)).clamp(-6.0, 1.0));
    Level { water_level: 0.0, ..Level::new(terrain, []) }
}

#[test]
fn walking_in_and_out_changes_the_mode_twice() {
    for ((degrees, speed), (rate, acceleration)) in
        combine(combine([5.0, 20.0, 44.0], [0.5, 6.0]), [(20.0, None), (144.0, Some(15.0))])
    {
        let mut level = create_lake(degrees);
        level.game = level
            .game
            .with_tick_rate(rate)
            .with_settings(Settings { ground_acceleration: acceleration, ..Settings::default() });
        level.place_player([-0.5, 0.0, 0.0]);
        let time = (2.0 / get_gradient(degrees) + 2.0) / speed;
        let entry = level.hold_input(time, Input::walk(Vector::X * speed));
        let float_y = level.hold_input(2.0, Input::default()).get_end().y;
        let exit = level.hold_input(time + 1.0, Input::walk(Vector::NEG_X * speed));
        let label = format!("{degrees}°, {speed} m/s, {rate} Hz");
        assert_eq!([&entry, &exit].map(count_mode_changes), [1, 1], "{label}");
        assert_near(float_y, FLOAT_Y, 2e-3);
        assert!(exit.get_end().y > 0.0 && level.game.player.is_grounded(), "{label}");
    }
}

#[test]
fn a_swimmer_dives_rises_and_floats_at_rest() {
    let mut level = create_lake(44.0);
    level.place_player([20.0, 8.0, 0.0]);
    assert_eq!(count_mode_changes(&level.hold_input(8.0, Input::default())), 1);
    let surface = level.game.get_feet();
    assert_near(surface.y, FLOAT_Y, 1e-3);
    assert!(
        level.hold_input(1.0, Input::walk(Vector::Y * 3.0)).find_max(|feet| feet.distance(surface))
            < 1e-4
    );
    assert_near(
        level.hold_input(1.0, Input::walk(Vector::Y * -2.0)).get_end().y,
        FLOAT_Y - 2.0,
        1e-3,
    );
    let dive = level.hold_input(3.0, Input::walk([1.0, -2.0, 0.0]));
    assert!(dive.get_end().y == -6.0 && count_mode_changes(&dive) == 0);
    assert_eq!(level.game.player.footing(), Footing::Airborne);
    assert_near(level.hold_input(2.0, Input::default()).get_end().y, -4.0, 0.02);
    assert_near(level.hold_input(4.0, Input::default()).get_max_y(), FLOAT_Y, 1e-3);
    assert_near(
        level.hold_input(0.6, Input::default().jump(true)).get_max_y(),
        FLOAT_Y + JUMP_HEIGHT,
        0.01,
    );
}

#[test]
fn a_low_bank_is_climbed_and_a_high_one_is_not() {
    for (bank_y, is_climbed) in [(-0.5, true), (0.1, true), (0.5, true), (0.7, false)] {
        let quay = Level::new(
            create_terrain(65, 1.0, |_, _| -6.0),
            [create_box([0.0, -6.0, -9.0], [30.0, bank_y, 9.0])],
        );
        let cliff = Level::new(
            create_terrain(257, 0.25, |x, _| (bank_y + 4.0 * x).clamp(-6.0, bank_y)),
            [],
        );
        for level in [quay, cliff] {
            let mut level = Level { water_level: 0.0, ..level };
            level.place_player([-2.0, FLOAT_Y - 0.2, 0.0]);
            let trajectory = level.hold_input(4.0, Input::walk(Vector::X * 2.0));
            let expected = if is_climbed { (bank_y, 1) } else { (FLOAT_Y, 0) };
            assert_near(trajectory.get_end().y, expected.0, 2e-3);
            assert_eq!(count_mode_changes(&trajectory), expected.1, "{bank_y} m");
        }
    }
}

#[test]
fn a_volume_has_its_own_surface_and_current() {
    let river = WaterVolume::new([-5.0, -1.0, -20.0], [5.0, 3.0, 20.0])
        .unwrap()
        .with_current(Vector::Z * 2.0)
        .unwrap();
    let bounds = river.get_bounds();
    assert_eq!((bounds.mins.y, bounds.maxs.y, river.get_current()), (-1.0, 3.0, Vector::Z * 2.0));
    let mut level = Level { water_volumes: vec![river], ..Level::new(create_flat_terrain(), []) };
    level.place_player(Vector::ZERO);
    assert!(
        level.hold_input(3.0, Input::default()).get_end().distance(Vector::new(
            0.0,
            3.0 + FLOAT_Y,
            7.0
        )) < 1e-3
    );
    assert_eq!(level.hold_input(3.0, Input::walk(Vector::X * 3.0)).get_end().y, 0.0);
    assert_eq!(level.game.player.get_mode(), MovementMode::Walking);
}

#[test]
fn invalid_water_is_refused() {
    assert!(
        WaterVolume::new(Vector::ONE, Vector::ZERO).is_err()
            && WaterVolume::new(Vector::ZERO, Vector::NAN).is_err()
    );
    assert!(
        WaterVolume::new(Vector::ZERO, Vector::ONE).unwrap().with_current(Vector::NAN).is_err()
    );
    let level = Level { water_level: f32::NAN, ..create_lake(10.0) };
    let mut player = level.game.player;
    let error = level
        .game
        .controller
        .step(&level.get_scene(), &mut player, Input::default(), 0.01)
        .unwrap_err();
    assert!(error.to_string().starts_with("the water level is NaN") && player == level.game.player);
}
