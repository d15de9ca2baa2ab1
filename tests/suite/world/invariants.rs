//! The invariants, among random shapes.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Settings, Terrain};

use super::convert_to_trimesh;
use crate::support::*;

fn sample_shape(terrain: &Terrain, rng: &mut Rng) -> ColliderBuilder {
    let [a, b, c] = [(); 3].map(|()| sample_range(rng, 0.1, 1.5));
    let mut sample_vector = || Vector::from([(); 3].map(|()| sample_range(rng, -1.5, 1.5)));
    let (points, tilt) = ([(); 9].map(|()| sample_vector()), sample_vector());
    let shape = match rng.u8(..8) {
        0 => ColliderBuilder::ball(a),
        1 => ColliderBuilder::capsule_y(a, b / 2.0),
        2 => ColliderBuilder::cylinder(a, b),
        3 => ColliderBuilder::cone(a, b),
        4 => ColliderBuilder::convex_hull(&points).unwrap(),
        5 => convert_to_trimesh(&ColliderBuilder::cuboid(a, b, c)),
        _ => ColliderBuilder::cuboid(a, b, c),
    };
    let rotation = if rng.bool() { tilt } else { Vector::Y * tilt.y };
    shape.rotation(rotation).translation(
        sample_ground_point(terrain, 1.0, rng) + Vector::Y * sample_range(rng, -0.5, 1.5),
    )
}

/// Fifty random shapes on a small terrain that may be flat or hilly.
pub fn create_shape_game(seed: u64, rng: &mut Rng) -> Game {
    let terrain = generate_terrain(25, 1.0, rng.choice([0.0, 0.1, 0.3]).unwrap(), seed);
    let shapes: Vec<_> = (0..50).map(|_| sample_shape(&terrain, rng)).collect();
    Game::new(terrain).with_colliders(shapes)
}

fn check_random_shapes(check: TickCheck) {
    for_each_seed(100, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut game = create_shape_game(seed, &mut rng)
            .with_tick_rate(rng.choice([20.0, 60.0, 60.0, 240.0]).unwrap());
        if rng.bool() {
            game = game.with_settings(sample_settings(&mut rng));
        }
        for walker in 0..3 {
            let label = format!("seed {seed}, walker {walker}");
            let start = sample_ground_point(&game.terrain, 0.9, &mut rng) + Vector::Y * 6.0;
            game.player.teleport(start).unwrap();
            check_random_inputs(&mut game, 600, &mut rng, check, &label);
            check_not_stuck(&mut game, &label);
        }
    });
}

#[test]
fn every_position_is_valid() {
    check_random_shapes(find_invalid_position);
}

#[test]
fn no_grounded_tick_pops() {
    check_random_shapes(find_grounded_pop);
}

#[test]
fn no_ungrounded_tick_pops() {
    check_random_shapes(find_ungrounded_pop);
}

#[test]
fn every_position_is_valid_with_extreme_settings() {
    for_each_seed(40, |seed| {
        let mut rng = Rng::with_seed(seed);
        let settings = Settings {
            max_slope: rng.choice([5.0, 75.0, 85.0f32]).unwrap().to_radians(),
            snap_to_ground: rng.bool(),
            ..Settings::default()
        };
        let mut game = create_shape_game(seed, &mut rng).with_settings(settings);
        game.player.teleport(Vector::Y * 15.0).unwrap();
        check_random_inputs(
            &mut game,
            1200,
            &mut rng,
            find_invalid_position,
            &format!("seed {seed}"),
        );
    });
}
