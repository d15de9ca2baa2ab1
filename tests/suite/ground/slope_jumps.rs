//! Jumps on slopes.

use surefoot::{Input, Settings, Terrain, Vector};

use crate::support::*;

/// Runs for `run_up_time` seconds, jumps, and returns the largest height over the terrain.
fn measure_clearance(game: Game, velocity: Vector, run_up_time: f32) -> f32 {
    let mut game = game.with_player_at(Vector::ZERO);
    game.run_walk(run_up_time, velocity);
    let trajectory = game.run_jump(1.5, velocity);
    trajectory.find_max(|feet| feet.y - game.terrain.height_at(feet.x, feet.z).unwrap())
}

fn check_uphill_jumps(run_up_time: f32) {
    let slopes = combine([10.0, 30.0, 44.0], [0.0, 242.0]);
    for ((degrees, bearing), (speed, rate)) in combine(slopes, combine([3.0, 12.0], [20.0, 144.0]))
    {
        let game = Game::new(create_incline(degrees, bearing)).with_tick_rate(rate);
        let clearance = measure_clearance(game, get_direction(bearing + 20.0) * speed, run_up_time);
        assert!(
            (clearance - JUMP_HEIGHT).abs() < 0.01,
            "{clearance} m at {speed} m/s on {degrees}°, {rate} Hz"
        );
    }
}

#[test]
fn a_running_jump_uphill_has_its_full_height() {
    check_uphill_jumps(0.5);
}

#[test]
fn a_jump_uphill_from_rest_has_its_full_height() {
    check_uphill_jumps(0.0);
}

#[test]
fn a_run_up_a_hillside_adds_no_height_on_the_cliff_behind_it() {
    for (speed, take_off_x) in combine([4.0, 12.0], [-0.3, -2.0, -5.0]) {
        let get_height = |x: f32, _| x * get_gradient(if x < 0.0 { 40.0 } else { 55.0 });
        let mut game = Game::new(create_terrain(129, 0.5, get_height)).with_player_at([
            take_off_x - speed * 0.5,
            -99.0,
            0.1,
        ]);
        game.run_walk(0.5, Vector::X * speed);
        let max_y = game.run_jump(4.0, Vector::X * speed).get_max_y();
        assert!(max_y <= 0.3 + JUMP_HEIGHT + 0.01, "{max_y} m at {speed} m/s from {take_off_x}");
    }
}

#[test]
fn a_steep_plane_gives_no_second_jump_at_the_border() {
    // At this slope, the far corner of a 1 m grid is in reach, and is a pit between its rim and two walls.
    let grids = [(2, 2.0), (4, 0.7), (11, 0.2), (2, 12.0)];
    for ((side_samples, cell_size), bearing) in combine(grids, [34.0, 45.0, 55.0]) {
        let gradient = get_direction(bearing) * get_gradient(65.0) * cell_size;
        let get_height =
            |row: usize, column: usize| column as f32 * gradient.x + row as f32 * gradient.z;
        let mut game =
            Game::new(Terrain::from_fn(side_samples, side_samples, cell_size, get_height).unwrap());
        let max_y = Settings::default().step_height + JUMP_HEIGHT + 0.01;
        for (angle, (speed, period)) in
            combine([-70.0, -35.0, 0.0, 20.0, 60.0], [(2.0, 2), (9.0, 13)])
        {
            game = game.with_player_at(Vector::ZERO);
            let input = Input::walk(get_direction(bearing + angle) * speed);
            let actual = game.run_inputs(5.0, |tick| input.jump(tick % period == 0)).get_max_y();
            assert!(actual <= max_y, "{actual} m on {cell_size} m cells, {bearing}° + {angle}°");
        }
    }
}

#[test]
fn a_slide_that_only_the_input_stalls_gives_no_footing() {
    // Each bearing is in radians, and each period in ticks.
    for (bearing, period, velocity) in [
        (0.570_545_85f32, 19, [-0.490_199_3, 0.0, 9.369_783]),
        (0.562_434_14, 11, [0.083_294_67, 0.0, 3.622_885_2]),
        (1.004_418_4, 4, [5.586_833_5, 0.0, 3.235_052_6]),
    ] {
        let get_height = |row: usize, column: usize| {
            (column as f32 * bearing.cos() + row as f32 * bearing.sin()) * 2.0
        };
        let terrain = Terrain::from_fn(2, 2, 1.0, get_height).unwrap();
        let (controller, mut character) = (
            surefoot::Controller::new(Settings::default()).unwrap(),
            surefoot::Character::new(Vector::ZERO),
        );
        for tick in 0..600 {
            let input = if tick < 20 {
                Input::default()
            } else {
                Input::walk(velocity).jump(tick > 20 && tick % period == 0)
            };
            controller
                .step(&surefoot::Scene::new(&terrain), &mut character, input, 1.0 / 60.0)
                .unwrap();
            let height = character.position().y;
            assert!(
                height <= Settings::default().step_height + JUMP_HEIGHT + 0.01,
                "{height} m at bearing {bearing}"
            );
        }
    }
}
