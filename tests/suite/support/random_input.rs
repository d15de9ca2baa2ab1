//! Random settings and inputs for the property tests.

use fastrand::Rng;
use surefoot::{Input, Settings};

use super::{Game, TickCheck, check_tick, sample_direction, sample_range};

pub fn sample_settings(rng: &mut Rng) -> Settings {
    let radius = sample_range(rng, 0.15, 0.7);
    let step_height = if rng.u8(..8) == 0 { 0.0 } else { sample_range(rng, 0.05, 0.6) };
    Settings {
        radius,
        step_height,
        height: 2.0 * radius + sample_range(rng, step_height, 1.5),
        max_slope: sample_range(rng, 25.0, 65.0).to_radians(),
        snap_distance: sample_range(rng, 0.0, 0.3),
        ground_acceleration: rng.bool().then_some(30.0),
        air_acceleration: rng.bool().then_some(5.0),
        ..Settings::default()
    }
}

/// Turns twice a second, and jumps every two seconds, on average.
pub fn sample_next_input(game: &Game, last: Input, rng: &mut Rng) -> Input {
    let turns = rng.f32() < 2.0 * game.dt;
    let velocity = if turns {
        sample_direction(rng) * rng.choice([0.0, 1.0, 5.0, 5.0, 12.0]).unwrap()
    } else {
        last.velocity
    };
    Input::walk(velocity).jump(rng.f32() < 0.5 * game.dt)
}

/// Runs `tick_count` ticks of random input, a quarter of them crouched, with `check` on each.
/// One unchecked tick comes first, to resolve a spawn or an edit.
pub fn check_random_inputs(
    game: &mut Game,
    tick_count: usize,
    rng: &mut Rng,
    check: TickCheck,
    label: &str,
) {
    let mut before = game.run_tick(Input::walk(sample_direction(rng) * 5.0));
    for index in 0..tick_count {
        let input = sample_next_input(game, before.input, rng).crouch(index % 200 >= 150);
        let tick = game.run_tick(input);
        check_tick(game, &before, &tick, check, label);
        before = tick;
    }
}
