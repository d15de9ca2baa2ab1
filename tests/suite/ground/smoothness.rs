//! Motion under a constant input, on random mountains.

use fastrand::Rng;

use crate::support::*;

fn create_mountain_game(seed: u64) -> Game {
    let mut rng = Rng::with_seed(seed);
    let (cell_size, roughness) =
        (rng.choice([0.5, 1.0, 2.0]).unwrap(), sample_range(&mut rng, 0.2, 0.5));
    Game::new(generate_terrain(65, cell_size, roughness, seed))
}

#[test]
fn under_one_percent_of_walks_oscillate() {
    assert_fault_rate(50, create_mountain_game, Walk::find_oscillation, 0.01);
}

#[test]
fn a_blocked_character_comes_to_rest() {
    assert_fault_rate(25, create_mountain_game, Walk::find_limit_cycle, 0.0);
}

#[test]
fn no_grounded_tick_pops_horizontally() {
    assert_fault_rate(25, create_mountain_game, Walk::find_horizontal_pop, 0.0);
}

#[test]
fn the_velocity_agrees_with_the_motion() {
    assert_fault_rate(25, create_mountain_game, Walk::find_velocity_mismatch, 0.0);
}

#[test]
fn a_walk_into_the_corner_of_a_cliff_and_the_border_has_no_limit_cycle() {
    for (bearing, skew) in combine([40.0, 48.0, 56.0], [0.1, 0.18, 0.3]) {
        // The cliff's foot recedes from the border at X = 12, and its contour leads to that border.
        let get_height = |x: f32, z: f32| (1.03 * z - skew * (x - 12.0)).max(-0.3 * (x - 12.0));
        let mut game =
            Game::new(create_terrain(25, 1.0, get_height)).with_player_at([11.5, 0.2, -1.0]);
        let trajectory = game.run_walk(12.0, get_direction(bearing) * 2.1);
        let cycle = Walk { trajectory, dt: game.dt }.find_limit_cycle();
        assert_eq!(cycle, None, "at {bearing}°, with a skew of {skew}");
    }
}
