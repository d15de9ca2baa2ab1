//! The work of a step, counted in shape queries and in colliders that reach the filter.

use std::cell::Cell;

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Scene};

use crate::support::*;

/// The most queries of one touched shape in a tick of one substep.
const MAX_QUERIES_PER_SHAPE: usize = 300;

/// The factor by which the work may exceed linear growth.
const GROWTH_TOLERANCE: f32 = 1.5;

fn count_step_queries(game: &Game, input: Input) -> usize {
    let mut player = game.player;
    count_queries(|| {
        drop(game.controller.step(&game.get_scene(), &mut player, input, game.dt).unwrap())
    })
}

fn count_filter_calls(game: &Game, input: Input) -> usize {
    let (call_count, mut player) = (Cell::new(0), game.player);
    let predicate = |_, _: &Collider| {
        call_count.update(|count| count + 1);
        true
    };
    let pipeline = game.world.query_pipeline_with_filter(QueryFilter::new().predicate(&predicate));
    let scene = Scene::new(&game.terrain).with_colliders(pipeline);
    game.controller.step(&scene, &mut player, input, game.dt).unwrap();
    call_count.get()
}

#[track_caller]
fn assert_at_most_linear(sizes: [usize; 3], count_work: impl Fn(usize) -> usize) {
    let counts = sizes.map(count_work);
    let unit_costs = [0, 1, 2].map(|index| counts[index] as f32 / sizes[index] as f32);
    assert!(
        counts[0] > 0 && find_max(unit_costs) <= GROWTH_TOLERANCE * unit_costs[0],
        "sizes {sizes:?} cost {counts:?}"
    );
}

/// A cylindrical wall of `slat_count` counting boxes around the Y axis, as one compound.
fn create_ring(radius: f32, slat_count: usize) -> ColliderBuilder {
    let create_slat = |index: usize| {
        let angle = std::f32::consts::TAU / slat_count as f32;
        let slat = convert_to_counting_box(ColliderBuilder::cuboid(0.01, 4.0, radius * angle));
        let pose = Pose::rotation(Vector::Y * angle * index as f32);
        (pose.prepend_translation(Vector::X * radius), slat.shape)
    };
    ColliderBuilder::compound((0..slat_count).map(create_slat).collect())
}

/// A character at a wall, and `post_count` posts from 3 m away.
fn create_wall_game(post_count: usize) -> Game {
    let posts = (0..post_count).map(|index| {
        let centre = get_direction(index as f32 * 137.5) * (3.0 + (index as f32).sqrt() / 2.0);
        ColliderBuilder::cuboid(0.1, 2.0, 0.1).translation(centre)
    });
    let boxes = posts.chain([create_box([0.3, 0.0, -1.0], [1.0, 3.0, 1.0])]);
    Game::on_flat_terrain(boxes.map(convert_to_counting_box)).with_player_at(Vector::ZERO)
}

#[test]
fn distant_colliders_cost_nothing_and_a_near_one_is_gathered_once() {
    let input = Input::walk(Vector::new(4.0, 0.0, 1.0));
    let [sparse, dense] = [0, 2000].map(create_wall_game);
    assert_eq!(count_step_queries(&dense, input), count_step_queries(&sparse, input));
    assert_eq!([&sparse, &dense].map(|game| count_filter_calls(game, input)), [1, 1]);
}

#[test]
fn a_distant_fast_body_adds_no_candidates() {
    let mut game = create_wall_game(2000);
    let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vector::Y * 500.0);
    game.world.insert(body.linvel(Vector::Y * 900.0), ColliderBuilder::ball(0.1));
    game.world.step();
    assert_eq!(count_filter_calls(&game, Input::walk(Vector::X)), 1);
}

#[test]
fn the_work_is_linear_in_the_length_of_the_move() {
    assert_at_most_linear([4, 16, 64], |length| {
        let planks = (-1..70).map(|index| {
            convert_to_counting_box(create_box(
                [0.3, 0.0, index as f32],
                [0.5, 3.0, index as f32 + 1.0],
            ))
        });
        let game = Game::on_flat_terrain(planks).with_player_at(Vector::ZERO).with_tick_rate(1.0);
        count_step_queries(&game, Input::walk(Vector::new(0.1, 0.0, 1.0) * length as f32))
    });
}

#[test]
fn the_work_of_a_spawn_is_linear_in_the_touched_geometry() {
    // The character fits into the first ring, and must search for an exit from the second.
    for (radius, x) in [(0.5, 0.4), (0.2, 0.05)] {
        assert_at_most_linear([32, 256, 2048], |slat_count| {
            let mut game = Game::on_flat_terrain([create_ring(radius, slat_count)]);
            game.player.teleport(Vector::X * x).unwrap();
            count_step_queries(&game, Input::walk(Vector::X))
        });
    }
}

#[test]
fn the_work_of_a_slide_is_linear_in_the_touched_geometry() {
    assert_at_most_linear([32, 256, 2048], |slat_count| {
        let mut game =
            Game::on_flat_terrain([create_ring(0.4, slat_count)]).with_player_at(Vector::ZERO);
        count_queries(|| {
            drop(game.run_inputs(1.0, |tick| Input::walk(get_direction(tick as f32 * 6.0) * 4.0)))
        })
    });
}

#[test]
fn a_tick_among_random_boxes_makes_a_bounded_number_of_queries_of_each() {
    for_each_seed(20, |seed| {
        let (mut rng, terrain) = (Rng::with_seed(seed), generate_hills(9, 1.0, seed));
        let boxes = generate_boxes(&terrain, 5.0, &mut rng)
            .into_iter()
            .map(|collider| convert_to_counting_box(collider.rotation(sample_direction(&mut rng))));
        let mut game = Game::new(terrain).with_colliders(boxes).with_player_at(Vector::Y * 4.0);
        let mut input = Input::default();
        for _ in 0..1000 {
            input = sample_next_input(&game, input, &mut rng);
            input.velocity = input.velocity.clamp_length_max(6.0);
            let (query_count, shape_count) =
                (count_step_queries(&game, input), count_filter_calls(&game, input));
            assert!(
                query_count <= MAX_QUERIES_PER_SHAPE * shape_count,
                "{query_count} queries of {shape_count} shapes"
            );
            game.run_tick(input);
        }
    });
}
