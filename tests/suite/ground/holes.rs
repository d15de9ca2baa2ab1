//! Holes, caves, and ground that is edited under the character.

use surefoot::rapier3d::prelude::*;
use surefoot::{Footing, Input, Region, Terrain};

use crate::support::*;

/// Flat terrain with a hole from X = 0 to 8, and from Z = −2 to 2.
fn create_terrain_with_hole() -> Terrain {
    let mut terrain = create_flat_terrain();
    let _ = terrain.edit_holes(&Region::new(62..66, 64..72), None, |_, _| true).unwrap();
    terrain
}

/// A ramp leads down the hole to a floor 4 m under the terrain.
fn create_cave() -> Game {
    let corners = [(0.0, 0.0), (8.0, -4.0), (0.0, -4.0)]
        .into_iter()
        .flat_map(|(x, y)| [Vector::new(x, y, -2.0), Vector::new(x, y, 2.0)]);
    let ramp = ColliderBuilder::convex_hull(&corners.collect::<Vec<_>>()).unwrap();
    Game::new(create_terrain_with_hole())
        .with_colliders([ramp, create_box([-20.0, -5.0, -20.0], [40.0, -4.0, 20.0])])
}

#[test]
fn a_character_falls_through_a_hole() {
    let mut game = Game::new(create_terrain_with_hole()).with_player_at([-1.0, 0.0, 0.0]);
    let trajectory = game.run_walk(5.0, Vector::X * 3.0);
    assert!(
        trajectory.get_end().y < -50.0
            && trajectory.get_end().x > 10.0
            && game.player.is_underground()
    );
}

#[test]
fn the_far_rim_of_a_hole_is_a_wall_to_a_falling_body() {
    for speed in [12.0, 16.0, 20.0, 25.0] {
        let mut game = Game::new(create_terrain_with_hole()).with_player_at([-1.0, 0.0, 0.0]);
        for tick in game.run_walk(2.0, Vector::X * speed).0 {
            assert!(
                oracle::measure_terrain_penetration(
                    &game.terrain,
                    game.controller.settings(),
                    tick.feet
                ) < 1e-3
            );
        }
    }
}

#[test]
fn a_cave_is_walked_into_and_out_of() {
    for speed in [1.0, 4.0, 15.0] {
        let mut game = create_cave().with_player_at([-2.0, 0.0, 0.0]);
        let down = game.run_walk(22.0 / speed, Vector::X * speed);
        assert!(
            down.get_end().distance(Vector::new(20.0, -4.0, 0.0)) < 0.01
                && game.player.is_underground()
        );
        let up = game.run_walk(22.0 / speed, Vector::X * -speed);
        assert!(up.get_end().distance(Vector::X * -2.0) < 0.01 && !game.player.is_underground());
        assert!(down.is_always_grounded() && up.is_always_grounded());
    }
}

#[test]
fn the_terrain_is_the_ceiling_of_a_cave() {
    let mut game = create_cave();
    game.player.teleport_underground([20.0, -4.0, 0.0]).unwrap();
    game.run_idle(0.1);
    game.player.launch(Vector::Y * 200.0).unwrap();
    let trajectory = game.run_idle(2.0);
    assert_near(trajectory.get_max_y(), -1.8, 0.01);
    assert_near(trajectory.get_end().y, -4.0, 1e-3);
}

#[test]
fn only_a_spawn_that_asks_for_it_stays_underground() {
    let mut game = create_cave().with_player_at([20.0, -4.0, 0.0]);
    assert_eq!(game.get_feet().y, 0.0);
    game.player.teleport_underground([20.0, -1.0, 0.0]).unwrap();
    assert_eq!(
        game.run_idle(0.1).get_end().y,
        0.0,
        "a body that the surface cuts through is buried"
    );
}

#[test]
fn a_character_follows_ground_that_is_raised_dug_and_removed() {
    let mut game = Game::new(create_flat_terrain()).with_player_at([0.3, 0.0, 0.4]);
    let around = game.terrain.samples_around(0.0, 0.0, 3.0);
    let _ = game.terrain.edit_heights(&around, None, |_| 5.0).unwrap();
    assert_eq!(game.run_tick(Input::walk(Vector::X)).feet.y, 5.0);
    assert!(game.player.is_grounded());

    let _ = game.terrain.edit_heights(&around, None, |_| -3.0).unwrap();
    assert!(game.run_tick(Input::default()).feet.y > 4.9);
    assert_eq!(game.run_idle(2.0).get_end().y, -3.0);

    let _ = game.terrain.edit_holes(&around, None, |_, _| true).unwrap();
    assert!(game.run_idle(0.4).get_end().y < -3.5);
    let _ = game.terrain.edit_holes(&around, None, |_, _| false).unwrap();
    assert_eq!(game.run_idle(0.1).get_end().y, -3.0);
}

#[test]
fn a_character_under_a_new_hillside_comes_straight_up() {
    for degrees in [10.0, 40.0, 60.0] {
        let mut game = Game::new(create_flat_terrain()).with_player_at([0.3, 0.0, 0.4]);
        let around = game.terrain.samples_around(0.0, 0.0, 3.0);
        let _ = game
            .terrain
            .edit_heights(&around, None, |sample| 9.0 + sample.x * get_gradient(degrees))
            .unwrap();
        let tick = game.run_tick(Input::default());
        assert!(
            tick.feet.with_y(0.0).distance(Vector::new(0.3, 0.0, 0.4)) < 0.1
                && tick.feet.y > 9.0
                && !tick.step.crushed
        );
    }
}

#[test]
fn a_slot_that_is_narrower_than_the_body_is_crossed_and_stood_over() {
    for (cell, degrees) in
        [(0.05, 0.0), (0.05, 30.0), (0.1, 15.0), (0.3, 0.0), (0.4, 30.0), (0.6, 0.0)]
    {
        let mut terrain = create_terrain(65, cell, |x, _| x * get_gradient(degrees));
        let _ = terrain.edit_holes(&Region::new(0..64, 32..33), None, |_, _| true).unwrap();
        let mut game = Game::new(terrain).with_player_at([-1.0, -9.0, 0.0]);
        let approach = game.run_walk(1.0, Vector::X * (1.0 + cell / 2.0));
        assert_eq!(game.run_idle(1.0).find_max(|feet| feet.distance(approach.get_end())), 0.0);
        let beyond = game.run_walk(0.5, Vector::X);
        assert_near(beyond.get_end().x, 0.5 + cell / 2.0, 1e-3);
        for trajectory in [approach, beyond] {
            assert!(
                trajectory.is_always_grounded()
                    && trajectory.find_max(|feet| (feet.y - feet.x * get_gradient(degrees)).abs())
                        < 1e-3
            );
        }
    }
}

#[test]
fn a_character_over_a_small_hole_is_never_grounded() {
    for ((cell_size, degrees), bearing) in
        combine(combine([0.2, 0.5, 0.8], [0.0, 30.0, -30.0]), [0.0, 20.0, 45.0])
    {
        let mut terrain = create_terrain(65, cell_size, |x, _| x.max(0.0) * get_gradient(degrees));
        let _ = terrain.edit_holes(&Region::new(32..33, 32..33), None, |_, _| true).unwrap();
        let (centre, direction) = (Vector::new(0.5, 0.0, 0.5) * cell_size, get_direction(bearing));
        let mut game = Game::new(terrain).with_player_at(centre - direction);
        let label = format!("{cell_size} m cells, {degrees}° at {bearing}°");
        let ticks = game.run_walk(1.0, direction * 2.0).0;
        let mut over_hole = ticks
            .iter()
            .filter(|tick| game.terrain.height_at(tick.feet.x, tick.feet.z).is_none())
            .peekable();
        assert!(over_hole.peek().is_some(), "{label}");
        assert!(
            over_hole.all(|tick| !matches!(tick.player.footing(), Footing::Grounded { .. })),
            "{label}"
        );
    }
}

#[test]
fn a_character_that_passes_under_a_hole_stays_underground() {
    let floor = create_box([-20.0, -5.0, -20.0], [20.0, -4.0, 20.0]);
    let mut game = Game::new(create_terrain_with_hole()).with_colliders([floor]);
    game.player.teleport_underground([-2.0, -4.0, 0.0]).unwrap();
    let trajectory = game.run_walk(3.0, Vector::X * 4.0);
    assert_near(trajectory.get_end().x, 10.0, 1e-3);
    assert_eq!(trajectory.count_ticks(|tick| !tick.player.is_underground()), 0);
}

#[test]
fn a_jump_in_a_slot_is_not_deflected_by_the_plane_between_its_rims() {
    // The slot is slightly wider than the body, and its rims are too steep to walk on.
    let mut terrain = create_terrain(65, 0.62, |x, _| x * get_gradient(55.0));
    let _ = terrain.edit_holes(&Region::new(32..33, 20..44), None, |_, _| true).unwrap();
    let floor = create_box([-20.0, -2.0, -20.0], [20.0, -1.0, 20.0]);
    let mut game = Game::new(terrain).with_colliders([floor]);
    game.player.teleport_underground([0.0, -1.0, 0.31]).unwrap();
    game.run_idle(0.5);
    let trajectory = game.run_jump(0.25, Vector::ZERO);
    assert!(trajectory.get_max_y() > -0.2, "{}", trajectory.get_max_y());
    assert_near(trajectory.find_max(|feet| feet.x.abs()), 0.0, 1e-3);
}
