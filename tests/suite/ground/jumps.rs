//! Jumps, falls and launches.

use surefoot::{Footing, Input, Settings, Vector};

use crate::support::*;

/// A character at the edge of a 10 m drop, one tick after walking off.
fn walk_off_cliff(settings: Settings) -> Game {
    let cliff = create_terrain(129, 0.1, |x, _| if x > 0.0 { 0.0 } else { 10.0 });
    let mut game = Game::new(cliff).with_settings(settings).with_player_at([-1.0, 10.0, 0.0]);
    while game.run_tick(Input::walk(Vector::X * 5.0)).player.is_grounded() {}
    game
}

#[test]
fn a_jump_follows_the_parabola_at_any_tick_rate() {
    for rate in [4.0, 30.0, 60.0, 144.0, 1000.0] {
        let mut game =
            Game::new(create_flat_terrain()).with_tick_rate(rate).with_player_at(Vector::ZERO);
        let trajectory = game.run_jump(1.5, Vector::X * 3.0);
        for (index, tick) in trajectory.0.iter().enumerate() {
            let time = (index + 1) as f32 / rate;
            assert_near(tick.feet.y, (5.0 * time - 9.81 / 2.0 * time * time).max(0.0), 2e-4);
            assert_near(tick.feet.x, 3.0 * time, 2e-4);
            assert_eq!(tick.step.jumped, index == 0, "a held button jumps once");
        }
        let landings: Vec<f32> = trajectory.0.iter().filter_map(|tick| tick.step.landed).collect();
        assert_eq!(landings.len(), 1);
        assert_near(landings[0], 5.0, 0.01);
    }
}

#[test]
fn releasing_early_shortens_a_jump_only_if_configured() {
    for (fraction, expected) in [(1.0, JUMP_HEIGHT), (0.5, 0.451 + (JUMP_HEIGHT - 0.451) / 4.0)] {
        let settings = Settings { jump_release_share: fraction, ..Settings::default() };
        let mut game =
            Game::new(create_flat_terrain()).with_settings(settings).with_player_at(Vector::ZERO);
        assert_near(
            game.run_inputs(1.5, |tick| Input::default().jump(tick < 6)).get_max_y(),
            expected,
            0.005,
        );
    }
}

#[test]
fn a_jump_works_for_the_coyote_time_after_an_edge() {
    for (coyote_time, delay, is_jump_expected) in
        [(0.2, 0.15, true), (0.2, 0.25, false), (0.0, 0.0, false)]
    {
        let mut game = walk_off_cliff(Settings { coyote_time, ..Settings::default() });
        game.run_walk(delay, Vector::X * 5.0);
        let trajectory =
            game.run_inputs(0.5, |tick| Input::walk(Vector::X * 5.0).jump(tick % 2 == 0));
        assert_eq!(trajectory.count_ticks(|tick| tick.step.jumped), usize::from(is_jump_expected));
    }
}

#[test]
fn a_press_just_before_landing_is_buffered() {
    for (jump_buffer, early, is_jump_expected) in
        [(0.2, 0.15, true), (0.2, 0.25, false), (0.0, 0.05, false)]
    {
        let mut game = Game::new(create_flat_terrain())
            .with_settings(Settings { jump_buffer, ..Settings::default() });
        game.player.teleport(Vector::Y * 9.81 / 2.0).unwrap();
        game.run_idle(1.0 - early);
        assert_eq!(
            game.run_inputs(1.0, |tick| Input::default().jump(tick == 0))
                .count_ticks(|tick| tick.step.jumped),
            usize::from(is_jump_expected)
        );
    }
}

#[test]
fn a_fall_stops_gaining_at_the_terminal_speed() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::Y * 1000.0);
    game.run_idle(10.0);
    assert_eq!(
        (game.player.velocity(), game.player.footing()),
        (Vector::Y * -55.0, Footing::Airborne)
    );
    let trajectory = game.run_idle(15.0);
    assert_eq!(trajectory.0.iter().find_map(|tick| tick.step.landed), Some(55.0));
    assert_eq!(trajectory.get_end(), Vector::ZERO);
}

#[test]
fn a_launch_is_ballistic_and_ends_on_landing() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    game.player.launch([6.0, 9.81, 0.0]).unwrap();
    let trajectory = game.run_idle(3.0);
    assert_near(trajectory.get_max_y(), 9.81 / 2.0, 0.01);
    assert_near(trajectory.get_end().x, 12.0, 0.11);
    assert_eq!(game.player.velocity(), Vector::ZERO);
}

#[test]
fn a_horizontal_launch_skids_to_a_stop() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    game.player.launch(Vector::Z * 10.0).unwrap();
    let trajectory = game.run_idle(2.0);
    assert!(trajectory.is_always_grounded());
    assert_near(trajectory.get_end().z, 10.0 * 10.0 / (2.0 * 20.0), 1e-3);
}

#[test]
fn a_teleport_resets_the_velocity_and_resolves_to_the_surface() {
    let mut game = Game::new(generate_hills(65, 1.0, 1)).with_player_at(Vector::Y * 500.0);
    game.player.teleport([3.3, -50.0, 4.4]).unwrap();
    let tick = game.run_tick(Input::default());
    assert_eq!(tick.feet, Vector::new(3.3, game.terrain.height_at(3.3, 4.4).unwrap(), 4.4));
    assert!(tick.player.is_grounded() && tick.step.landed.is_none());
}

#[test]
fn a_hillside_that_rises_faster_than_a_launch_ends_it() {
    let mut game = Game::new(create_ramp(35.0, 0.0)).with_player_at([-1.0, 0.0, 0.0]);
    game.player.launch([30.0, 8.0, 0.0]).unwrap();
    let trajectory = game.run_idle(1.0);
    assert!(trajectory.get_max_y() < 1.0);
    assert_near(
        trajectory.0.iter().find_map(|tick| tick.step.landed).unwrap(),
        30.0 * get_gradient(35.0) - 7.5,
        0.2,
    );
}

#[test]
fn a_low_launch_skids_on_after_its_landing_at_any_tick_rate() {
    let (flight_time, skid_speed) = (2.0 / 9.81, 20.0 - 20.0 / 9.81);
    for rate in [1.0, 10.0, 240.0] {
        let mut game = Game::new(create_flat_terrain()).with_tick_rate(rate);
        game.player.launch([20.0, 1.0, 0.0]).unwrap();
        let expected = 20.0 * flight_time + skid_speed * skid_speed / (2.0 * 20.0);
        assert_near(game.run_idle(2.0).get_end().x, expected, 0.15);
    }
}

#[test]
fn a_press_within_the_jump_buffer_jumps_at_any_tick_rate() {
    for (rate, jump_buffer) in combine([4.0, 10.0, 24.0, 60.0, 240.0], [0.05, 0.1, 0.3]) {
        let settings = Settings { jump_buffer, ..Settings::default() };
        let mut game =
            Game::new(create_flat_terrain()).with_settings(settings).with_tick_rate(rate);
        for fraction in [0.05, 0.5, 0.95] {
            let fall_time = 1.0 + fraction * jump_buffer;
            game.player.teleport(Vector::Y * 9.81 / 2.0 * fall_time * fall_time).unwrap();
            game.run_idle(1.0);
            let trajectory = game.run_inputs(1.0, |tick| Input::default().jump(tick == 0));
            let jump_count = trajectory.count_ticks(|tick| tick.step.jumped);
            assert_eq!(jump_count, 1, "{fraction} of {jump_buffer} s at {rate} Hz");
        }
    }
}

/// Launches along +X on a slope of `degrees`, with vertical speeds on either side of zero.
fn check_launch_continuity(degrees: f32) {
    for (rate, speed) in combine([15.0, 60.0, 240.0], [4.0, 15.0]) {
        let distances = [-0.01, 0.0, 0.01].map(|vertical_speed| {
            let game = Game::new(create_incline(degrees, 0.0)).with_tick_rate(rate);
            let mut game = game.with_player_at(Vector::ZERO);
            game.player.launch([speed, vertical_speed, 0.0]).unwrap();
            game.run_idle(4.0).get_end().x
        });
        let skid_distance = speed * speed / (2.0 * 20.0);
        assert!(
            distances
                .array_windows()
                .all(|[a, b]| (a - b).abs() < 0.3 && *a > skid_distance - 1e-3),
            "{speed} m/s on {degrees}° at {rate} Hz: {distances:?} m"
        );
    }
}

#[test]
fn the_distance_of_a_launch_is_continuous_in_its_vertical_speed() {
    check_launch_continuity(0.0);
}

#[test]
fn the_distance_of_a_launch_is_continuous_on_a_slope() {
    check_launch_continuity(20.0);
    check_launch_continuity(-20.0);
}
