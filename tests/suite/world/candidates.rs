//! Regression tests for the gathering of candidates.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{CHARACTER_DOMINANCE, Character, Input, Settings, Terrain};

use crate::support::*;

/// Walks along a 55° face off the side of a ledge, and returns the last Z at which it is grounded.
fn find_last_supported_z(ledge: ColliderBuilder, speed: f32) -> f32 {
    let height = 2.0 * get_gradient(55.0);
    let mut game = Game::new(create_ramp(55.0, 0.0))
        .with_colliders([ledge.translation(Vector::new(2.0, height - 0.5, -1.0))])
        .with_player_at([1.9, height + 0.1, -0.3]);
    let ticks = game.run_walk(1.5 / speed, Vector::Z * speed).0;
    let grounded = ticks.iter().take_while(|tick| tick.player.is_grounded());
    grounded.last().unwrap().feet.z
}

#[test]
fn support_from_a_collider_does_not_depend_on_its_bounds() {
    let cuboid = SharedShape::cuboid(1.0, 0.5, 1.0);
    let distant_ball = (Pose::from_translation(Vector::Z * 30.0), SharedShape::ball(0.1));
    let compound = ColliderBuilder::compound(vec![(Pose::IDENTITY, cuboid.clone()), distant_ball]);
    for speed in [0.5, 3.0] {
        let expected = find_last_supported_z(compound.clone(), speed);
        let actual = find_last_supported_z(ColliderBuilder::new(cuboid.clone()), speed);
        assert_near(actual, expected, 1e-3);
    }
}

#[test]
fn a_wall_blocks_far_from_the_origin() {
    let mut failures = Vec::new();
    for (radius, wall_x) in [(0.3, 1e6), (0.3, 3e6), (0.3, 8e6), (0.02, 4e4), (0.01, 2e4)] {
        let (scale, mut max_depth) = (radius / 0.3, 0.0f32);
        let settings = Settings {
            radius,
            height: 6.0 * radius,
            step_height: radius,
            snap_distance: radius / 2.0,
            ..Settings::default()
        };
        for index in 0..30 {
            let half_width = (0.01 + 0.0137 * index as f32) * scale;
            let wall = ColliderBuilder::cuboid(half_width, 2.0, 10.0);
            let mut game = Game::new(Terrain::from_fn(9, 9, wall_x / 3.0, |_, _| 0.0).unwrap())
                .with_colliders([wall.translation(Vector::new(wall_x, 0.0, 20.0))])
                .with_settings(settings)
                .with_player_at([wall_x - 3.0 * scale, 0.0, 20.0]);
            let trajectory = game.run_walk(4.0, Vector::X * scale);
            let depth = trajectory.find_max(|feet| feet.x - wall_x + half_width + radius);
            max_depth = max_depth.max(depth);
        }
        if max_depth > 1e-4 {
            failures.push((radius, wall_x, max_depth));
        }
    }
    assert!(failures.is_empty(), "(radius, wall_x, max_depth): {failures:?}");
}

fn assert_step_all_matches_step(game: &Game, crowd: &mut [Character], inputs: &[Input]) {
    let (scene, mut expected) = (game.get_scene(), crowd.to_vec());
    let steps = game.controller.step_all(&scene, crowd, inputs, game.dt).unwrap();
    for (index, single) in expected.iter_mut().enumerate() {
        let step = game.controller.step(&scene, single, inputs[index], game.dt).unwrap();
        assert_eq!((steps.get(index), crowd[index]), (Some(step), *single));
    }
}

#[test]
fn step_all_matches_step_beside_a_body_with_two_equal_capsules() {
    let mut game = Game::on_flat_terrain([]);
    let body = RigidBodyBuilder::kinematic_position_based().dominance_group(CHARACTER_DOMINANCE);
    let body = game.world.bodies.insert(body);
    for z in [-0.3, 0.3] {
        let capsule = ColliderBuilder::capsule_y(0.6, 0.3).translation(Vector::new(0.0, 0.9, z));
        game.world.colliders.insert_with_parent(capsule, body, &mut game.world.bodies);
    }
    game.world.step();
    let mut crowd = [Character::new([-1.5, 0.0, 0.1]); 32];
    for _ in 0..120 {
        assert_step_all_matches_step(&game, &mut crowd, &[Input::walk(Vector::X); 32]);
    }
}

/// A vertical square of 6 m with 1,152 triangles.
fn create_dense_wall(centre: Vector) -> ColliderBuilder {
    let get_coordinate = |line: u32| (line as f32 - 12.0) * 0.25;
    let get_vertex =
        |index: u32| Vector::new(get_coordinate(index % 25), 0.0, get_coordinate(index / 25));
    let corners = (0..24 * 25).filter(|index| index % 25 < 24);
    let triangles = corners.flat_map(|at| [[at, at + 25, at + 1], [at + 1, at + 25, at + 26]]);
    let mesh = ColliderBuilder::trimesh((0..625).map(get_vertex).collect(), triangles.collect());
    mesh.unwrap().translation(centre).rotation(Vector::X * FRAC_PI_2)
}

#[test]
fn step_all_matches_step_between_dense_meshes() {
    for_each_seed(60, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut sample_point =
            |reach: f32| Vector::new(2.0 * rng.f32() - 1.0, 0.0, 2.0 * rng.f32() - 1.0) * reach;
        let game = Game::on_flat_terrain((0..6).map(|_| create_dense_wall(sample_point(1.5))));
        let mut crowd: Vec<_> = (0..64).map(|_| Character::new(sample_point(3.0))).collect();
        for _ in 0..4 {
            let inputs: Vec<_> = (0..64).map(|_| Input::walk(sample_point(3.0))).collect();
            (0..25).for_each(|_| assert_step_all_matches_step(&game, &mut crowd, &inputs));
        }
    });
}

#[test]
fn a_long_narrow_triangle_of_a_mesh_blocks() {
    for_each_seed(40, |seed| {
        let yaw = Rotation::from_rotation_y(Rng::with_seed(seed).f32() * 6.0);
        let rotation = yaw * Rotation::from_rotation_z(0.3);
        let (axis, normal) = (rotation * Vector::X, rotation * Vector::Z);
        let (apex, end) = (Vector::Y - axis * 400.0, Vector::Y + axis * 2.0);
        let vertices = vec![apex, end, end + rotation * Vector::Y * 0.02];
        let mesh = ColliderBuilder::trimesh(vertices, vec![[0, 1, 2]]).unwrap();
        let mut game = Game::on_flat_terrain([mesh]).with_player_at(normal * -1.5);
        assert_near(game.run_walk(2.0, normal).find_max(|feet| feet.dot(normal)), -0.3, 1e-3);
    });
}

#[test]
fn step_all_matches_step_among_moving_bodies() {
    for_each_seed(8, |seed| {
        let (mut game, mut rng) = (Game::on_flat_terrain([]), Rng::with_seed(seed));
        let sample_point = |rng: &mut Rng| Vector::new(30.0 * rng.f32(), 0.3, 30.0 * rng.f32());
        for _ in 0..100 {
            let body = RigidBodyBuilder::kinematic_velocity_based()
                .translation(sample_point(&mut rng))
                .linvel(sample_direction(&mut rng) * 6.0);
            game.world.insert(body, ColliderBuilder::cuboid(1.0, 0.3, 0.5));
        }
        let mut crowd: Vec<_> =
            (0..200).map(|_| Character::new(sample_point(&mut rng) + Vector::Y)).collect();
        for _ in 0..120 {
            let sample_input = |_| Input::walk(sample_direction(&mut rng)).jump(rng.u8(..20) == 0);
            let inputs: Vec<_> = (0..200).map(sample_input).collect();
            game.world.step();
            assert_step_all_matches_step(&game, &mut crowd, &inputs);
        }
    });
}
