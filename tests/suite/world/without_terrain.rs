//! Levels that have only colliders.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Footing, Input};

use super::convert_to_trimesh;
use crate::support::*;

/// One trimesh: a walled room with stairs to a gallery, a ramp, a low lintel and a leaning pillar.
fn create_dungeon() -> ColliderBuilder {
    let stairs = (0..6).map(|index| {
        create_box([index as f32 * 0.4, 0.0, 2.0], [6.0, (index + 1) as f32 * 0.25, 6.0])
    });
    let walls = [-7.0, 6.0].into_iter().flat_map(|min| {
        [
            create_box([min, 0.0, -7.0], [min + 1.0, 9.0, 7.0]),
            create_box([-7.0, 0.0, min], [7.0, 9.0, min + 1.0]),
        ]
    });
    let others = [
        create_box([-7.0, -1.0, -7.0], [7.0, 0.0, 7.0]),
        create_box([0.0, 0.2, -6.0], [6.0, 0.4, -3.0]).rotation(Vector::Z * 0.5),
        create_box([-6.0, 1.5, 2.0], [-3.0, 2.0, 4.0]),
        create_box([-4.0, -0.5, -4.0], [-3.0, 4.0, -3.0]).rotation(Vector::new(0.4, 0.3, 0.2)),
    ];
    let parts = stairs.chain(walls).chain(others).map(|part| {
        let mut mesh = convert_to_trimesh(&part).shape.as_trimesh().unwrap().clone();
        mesh.transform_vertices(&part.position);
        mesh
    });
    let mesh = parts.reduce(|mut mesh, part| {
        mesh.append(&part);
        mesh
    });
    ColliderBuilder::new(SharedShape::new(mesh.unwrap()))
}

#[test]
fn a_character_falls_freely_in_an_empty_world() {
    let mut game = Game::without_terrain([]);
    let end = game.run_walk(2.0, Vector::X * 100.0).get_end();
    assert!(end.distance(Vector::new(200.0, -2.0 * 9.81, 0.0)) < 1e-2, "{end}");
    assert!(game.player.footing() == Footing::Airborne && !game.player.is_underground());
}

#[test]
fn a_dungeon_is_walked_and_jumped_in() {
    let mut game = Game::without_terrain([create_dungeon()]).with_player_at([-2.0, 0.5, 5.0]);
    let trajectory = game.run_checked(3.0, Input::walk(Vector::X * 4.0), "stairs");
    assert!(trajectory.get_end().distance(Vector::new(5.7, 1.5, 5.0)) < 1e-3);
    assert_eq!(trajectory.count_ticks(|tick| tick.step.underfoot.is_none()), 0);
    assert_near(game.run_jump(1.5, Vector::ZERO).get_max_y(), 1.5 + JUMP_HEIGHT, 1e-3);
}

fn check_dungeon(check: TickCheck) {
    for_each_seed(20, |seed| {
        let (mut rng, label) = (Rng::with_seed(seed), format!("seed {seed}"));
        let mut game = Game::without_terrain([create_dungeon()])
            .with_tick_rate(rng.choice([20.0, 60.0, 144.0]).unwrap());
        game.player.teleport(sample_direction(&mut rng) * 4.0 + Vector::Y * 5.0).unwrap();
        check_random_inputs(&mut game, 1500, &mut rng, check, &label);
        check_not_stuck(&mut game, &label);
    });
}

#[test]
fn every_position_in_a_dungeon_is_valid() {
    check_dungeon(find_invalid_position);
}

#[test]
fn no_grounded_tick_in_a_dungeon_pops() {
    check_dungeon(find_grounded_pop);
}

#[test]
fn no_ungrounded_tick_in_a_dungeon_pops() {
    check_dungeon(find_ungrounded_pop);
}
