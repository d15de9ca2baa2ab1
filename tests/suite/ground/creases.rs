//! Gullies, ravines and pits.

use surefoot::{Footing, Terrain, Vector};

use crate::support::*;

/// Two walls that meet in a line through the origin, which rises towards +Z.
fn create_ravine(walls: f32, incline: f32) -> Terrain {
    create_terrain(161, 0.5, |x, z| x.abs() * get_gradient(walls) + z * get_gradient(incline))
}

#[test]
fn a_ravine_within_the_slope_limit_is_walked_up_and_down() {
    for (walls, incline) in [50.0, 60.0, 70.0, 82.0]
        .into_iter()
        .flat_map(|walls| [0.0, 15.0, 40.0].map(|incline| (walls, incline)))
    {
        let mut game = Game::new(create_ravine(walls, incline)).with_player_at([0.1, 3.0, 0.0]);
        game.run_idle(2.0);
        let start = game.get_feet();
        assert!(game.player.is_grounded(), "walls {walls}°, incline {incline}°");
        assert_eq!(
            game.run_idle(1.0).find_max(|feet| feet.distance(start)),
            0.0,
            "walls {walls}°, incline {incline}°"
        );
        for speed in [4.0, -4.0, 0.5, -9.0] {
            let (start, trajectory) = (game.get_feet(), game.run_walk(2.0, Vector::Z * speed));
            let speed_ratio = (trajectory.get_end().z - start.z) / (2.0 * speed);
            assert!(
                speed_ratio > 0.95 && speed_ratio < 1.05,
                "walls {walls}°, incline {incline}°, {speed} m/s: {speed_ratio}"
            );
            assert!(
                trajectory.is_always_grounded(),
                "walls {walls}°, incline {incline}°, {speed} m/s"
            );
        }
    }
}

#[test]
fn a_steeper_ravine_is_slid_down_and_not_climbed() {
    for (walls, incline) in [(50.0, 48.0), (70.0, 50.0), (80.0, 60.0)] {
        let mut game = Game::new(create_ravine(walls, incline)).with_player_at([0.1, 2.0, 0.0]);
        game.run_idle(0.5);
        let start = game.get_feet();
        let trajectory = game.run_walk(1.5, Vector::Z * 4.0);
        assert!(
            trajectory.get_end().y < start.y - 3.0
                && trajectory.count_ticks(|tick| tick.player.is_grounded()) == 0,
            "walls {walls}°"
        );
    }
}

#[test]
fn the_bottom_of_a_pit_is_ground_to_rest_on_and_jump_from() {
    for (degrees, cell) in [(50.0, 0.5), (70.0, 0.5), (85.0, 0.5), (65.0, 3.0), (75.0, 0.1)] {
        let mut game =
            Game::new(create_terrain(65, cell, |x, z| x.hypot(z) * get_gradient(degrees)))
                .with_player_at([0.2, 6.0, 0.1]);
        game.run_idle(3.0);
        let bottom = game.get_feet();
        assert!(game.player.is_grounded(), "{degrees}°");
        assert_eq!(
            matches!(game.player.footing(), Footing::Wedged { .. }),
            degrees > 60.0,
            "{degrees}°"
        );
        assert_eq!(game.run_idle(1.0).find_max(|feet| feet.distance(bottom)), 0.0);
        assert_near(game.run_jump(1.5, Vector::ZERO).get_max_y() - bottom.y, 1.274, 0.01);
        for bearing in BEARINGS {
            let trajectory = game.run_walk(1.0, get_direction(bearing) * 5.0);
            assert!(
                trajectory.get_max_y() < bottom.y + 0.32 && trajectory.is_always_grounded(),
                "{degrees}° at {bearing}°: {}",
                trajectory.get_max_y() - bottom.y
            );
        }
    }
}

#[test]
fn tight_creases_between_spikes_do_not_shake_a_character() {
    // A pit, a saddle and two diagonal slots, in multiples of the riser.
    const HEIGHTS: [[u8; 7]; 7] = [
        [3, 3, 3, 3, 3, 3, 3],
        [3, 0, 3, 1, 0, 2, 3],
        [3, 3, 0, 3, 2, 0, 3],
        [3, 1, 2, 0, 3, 1, 3],
        [3, 0, 3, 3, 0, 3, 3],
        [3, 2, 0, 1, 3, 0, 3],
        [3, 3, 3, 3, 3, 3, 3],
    ];
    for (cell_size, riser) in combine([[0.25, 0.4], [0.7, 0.7], [1.8, 0.3]], [0.2, 0.9]) {
        let get_height = |row: usize, column: usize| f32::from(HEIGHTS[row][column]) * riser;
        let mut game = Game::new(Terrain::from_fn(7, 7, cell_size, get_height).unwrap());
        for (column, row) in [(1.1, 1.2), (3.0, 3.0), (4.4, 1.7), (2.3, 4.6)] {
            let start = Vector::new(column * cell_size[0], 3.0, row * cell_size[1]);
            check_drop_and_pushes(&mut game, start, &format!("{cell_size:?} m cells, {riser} m"));
        }
    }
}

/// A face that falls towards the border at X = 8. Along that border it rises towards +Z, at
/// `lower_degrees` up to Z = 0 and at `upper_degrees` from there.
fn create_border_crease(face_degrees: f32, lower_degrees: f32, upper_degrees: f32) -> Game {
    Game::new(create_terrain(17, 1.0, |x, z| {
        let incline = if z < 0.0 { lower_degrees } else { upper_degrees };
        z * get_gradient(incline) - x * get_gradient(face_degrees)
    }))
}

#[test]
fn a_crease_along_the_border_is_rested_in_after_a_walk() {
    for (face_degrees, incline) in combine([30.0, 40.0, 50.0], [25.0, 40.0, 44.0]) {
        for speed in [-2.0, 2.0] {
            let mut game = create_border_crease(face_degrees, incline, incline)
                .with_player_at([8.0, -99.0, 0.0]);
            game.run_walk(0.5, Vector::new(2.0, 0.0, speed));
            let start = game.run_idle(0.5).get_end();
            let trajectory = game.run_idle(1.0);
            assert!(
                trajectory.is_always_at(start),
                "{face_degrees}° and {incline}°: {}",
                trajectory.get_end() - start
            );
        }
    }
}

#[test]
fn pushing_along_the_border_at_a_steep_face_is_still() {
    for ((face_degrees, incline), bearing) in
        combine(combine([-10.0, 10.0, 30.0], [46.0, 55.0]), [20.0, 50.0, 80.0])
    {
        let mut game =
            create_border_crease(face_degrees, 0.0, incline).with_player_at([8.0, -99.0, -0.5]);
        game.run_walk(3.0, get_direction(bearing) * 3.0);
        let distance = game.run_walk(2.0, get_direction(bearing) * 3.0).get_max_displacement();
        assert!(
            distance < 1e-3,
            "{distance} m a tick at {face_degrees}°, {incline}° and {bearing}°"
        );
    }
}

fn check_glide_in_ravine(incline: f32) {
    for (walls, bearing) in combine([55.0, 65.0, 80.0], [30.0, 60.0, 225.0]) {
        let mut game = Game::new(create_ravine(walls, incline)).with_player_at([0.1, 1.0, 0.0]);
        let velocity = get_direction(bearing) * 4.0;
        let start = game.run_walk(1.5, velocity).get_end();
        let trajectory = game.run_walk(2.0, velocity);
        let speed_ratio = (trajectory.get_end().z - start.z) / (2.0 * velocity.z);
        assert!(
            (0.9..1.1).contains(&speed_ratio) && trajectory.is_always_grounded(),
            "walls {walls}°, incline {incline}°, at {bearing}°: {speed_ratio}"
        );
    }
}

#[test]
fn a_walk_into_the_side_of_a_ravine_glides_along_it() {
    check_glide_in_ravine(0.0);
}

#[test]
#[ignore = "fails: it keeps 65% of its speed"]
fn a_walk_into_the_side_of_an_inclined_ravine_glides_along_it() {
    check_glide_in_ravine(25.0);
}
