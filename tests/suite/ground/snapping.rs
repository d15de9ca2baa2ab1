//! Walks with `snap_to_ground` turned off.

use surefoot::{Settings, Terrain, Vector};

use crate::support::*;

fn create_game(terrain: Terrain, snap_to_ground: bool, rate: f32) -> Game {
    let settings = Settings { snap_to_ground, ..Settings::default() };
    Game::new(terrain).with_settings(settings).with_tick_rate(rate)
}

/// Walks over a crest at X = 0.
fn check_crest(start_x: f32) {
    for (rate, degrees) in combine([30.0, 60.0, 240.0], [15.0, 40.0]) {
        let [snapped, free] = [true, false].map(|snap_to_ground| {
            let terrain = create_terrain(65, 1.0, |x, _| -x.max(0.0) * get_gradient(degrees));
            let game = create_game(terrain, snap_to_ground, rate);
            game.with_player_at(Vector::X * start_x).run_walk(2.0, Vector::X * 6.0)
        });
        assert!(snapped.is_always_grounded());
        // The parabola from the crest meets the slope after this time.
        let flight_time = 2.0 * 6.0 * get_gradient(degrees) / 9.81;
        let airborne_count = free.count_ticks(|tick| !tick.player.is_grounded());
        assert_near(airborne_count as f32 / rate, flight_time, 2.5 / rate);
        assert_near(free.get_end().x, start_x + 12.0, 1e-3);
    }
}

/// Walks down a step at X = 0.
fn check_low_step(start_x: f32) {
    for (rate, riser) in combine([30.0, 240.0], [0.1, 0.25]) {
        let terrain = create_terrain(129, 0.05, |x, _| if x > 0.0 { 0.0 } else { riser });
        let mut game = create_game(terrain, false, rate).with_player_at(Vector::X * start_x);
        let (_, impact_speed) = game.run_walk(1.0, Vector::X * 3.0).find_landing().unwrap();
        assert_near(impact_speed, (2.0 * 9.81 * riser).sqrt(), 0.05);
    }
}

#[test]
fn without_snapping_a_crest_or_a_low_step_starts_a_ballistic_fall() {
    check_crest(-0.992);
    check_low_step(-0.992);
}

#[test]
fn without_snapping_a_tick_that_ends_on_an_edge_still_falls() {
    check_crest(-1.0);
    check_low_step(-1.0);
}

#[test]
fn without_snapping_a_plane_is_still_walked_in_every_direction() {
    for ((rate, degrees), bearing) in combine(combine([30.0, 360.0], [0.0, 25.0, 44.0]), BEARINGS) {
        let game = create_game(create_incline(degrees, 17.0), false, rate);
        let trajectory =
            game.with_player_at(Vector::ZERO).run_walk(2.0, get_direction(bearing) * 7.0);
        assert!(trajectory.is_always_grounded(), "{degrees}° at {bearing}°, {rate} Hz");
        assert_near(trajectory.get_end().with_y(0.0).length(), 14.0, 1e-3);
    }
}
