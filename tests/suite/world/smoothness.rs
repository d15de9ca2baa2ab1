//! Motion under a constant input, among random shapes.

use fastrand::Rng;

use super::invariants::create_shape_game;
use crate::support::*;

fn create_game(seed: u64) -> Game {
    create_shape_game(seed, &mut Rng::with_seed(seed))
}

#[test]
fn under_one_percent_of_walks_oscillate() {
    assert_fault_rate(50, create_game, Walk::find_oscillation, 0.01);
}

#[test]
fn a_blocked_character_comes_to_rest() {
    assert_fault_rate(25, create_game, Walk::find_limit_cycle, 0.0);
}

#[test]
fn no_grounded_tick_pops_horizontally() {
    assert_fault_rate(25, create_game, Walk::find_horizontal_pop, 0.0);
}

#[test]
fn the_velocity_agrees_with_the_motion() {
    assert_fault_rate(25, create_game, Walk::find_velocity_mismatch, 0.0);
}
