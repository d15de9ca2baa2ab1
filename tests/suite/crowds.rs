//! `step_all`, against a loop of `step`.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Error, Input, Scene, Step};

use crate::support::*;

/// Enough for several threads' tasks, and not a round number.
const LARGE_COUNT: usize = 9001;

fn sample_input(rng: &mut Rng) -> Input {
    Input::walk(sample_direction(rng) * sample_range(rng, 0.0, 12.0))
        .jump(rng.u8(..10) == 0)
        .crouch(rng.u8(..30) == 0)
}

fn assert_batch_matches_loop(game: &Game, scene: &Scene, count: usize) {
    let mut rng = Rng::with_seed(count as u64);
    let mut crowd: Vec<_> = (0..count)
        .map(|_| Character::new(sample_ground_point(&game.terrain, 1.0, &mut rng)))
        .collect();
    let mut singles = crowd.clone();
    for dt in [0.0, 0.016, 0.016, 0.1, 0.016, 0.7, 0.016, 0.016] {
        let inputs: Vec<_> = (0..count).map(|_| sample_input(&mut rng)).collect();
        let steps = game.controller.step_all(scene, &mut crowd, &inputs, dt).unwrap();
        let mut eventful = steps.eventful();
        for (index, (single, input)) in singles.iter_mut().zip(inputs).enumerate() {
            let step = game.controller.step(scene, single, input, dt).unwrap();
            assert_eq!((&crowd[index], steps.get(index).as_ref()), (&*single, Some(&step)));
            if step != Step::default() {
                assert_eq!(eventful.next(), Some((index, step)));
            }
        }
        assert_eq!((eventful.next(), steps.get(count)), (None, None));
    }
}

#[test]
fn a_crowd_on_terrain_is_bit_identical_to_a_loop() {
    let game = Game::new(generate_mountains(129, 1.0, 1));
    for count in [0, 1, 10, 100, LARGE_COUNT] {
        assert_batch_matches_loop(&game, &game.get_scene(), count);
    }
}

#[test]
fn a_crowd_among_colliders_is_bit_identical_to_a_loop_with_any_filter() {
    let terrain = generate_hills(65, 1.0, 1);
    let obstacles = generate_boxes(&terrain, 25.0, &mut Rng::with_seed(1));
    let game = Game::new(terrain).with_colliders(obstacles);
    let is_even =
        |handle: ColliderHandle, _: &Collider| handle.into_raw_parts().0.is_multiple_of(2);
    let all_but_one =
        QueryFilter::new().exclude_collider(game.world.colliders.iter().nth(5).unwrap().0);
    for filter in [all_but_one, QueryFilter::new().predicate(&is_even)] {
        let scene =
            Scene::new(&game.terrain).with_colliders(game.world.query_pipeline_with_filter(filter));
        assert_batch_matches_loop(&game, &scene, LARGE_COUNT);
    }
}

#[test]
#[cfg(feature = "parallel")]
fn the_number_of_threads_changes_nothing() {
    for threads in [1, 3, 8] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let game = Game::new(generate_mountains(65, 1.0, 2));
            assert_batch_matches_loop(&game, &game.get_scene(), LARGE_COUNT);
        });
    }
}

#[test]
fn bad_input_names_its_character_and_moves_no_character() {
    let game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    for (count, invalid_index) in [(5, 3), (LARGE_COUNT, 8500), (150_000, 70_000)] {
        let (mut crowd, mut inputs) =
            (vec![game.player; count], vec![Input::walk(Vector::X); count]);
        (inputs[invalid_index], inputs[invalid_index + 1]) =
            (Input::walk(Vector::NAN), Input::walk(Vector::X * 1e4));
        let error =
            game.controller.step_all(&game.get_scene(), &mut crowd, &inputs, 0.1).unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with(&format!("character {invalid_index}: the input speed is NaN"))
        );
        assert!(crowd.iter().all(|character| *character == game.player));

        inputs.fill(Input::walk(Vector::X));
        crowd[invalid_index] = Character::new(Vector::INFINITY);
        let error =
            game.controller.step_all(&game.get_scene(), &mut crowd, &inputs, 0.1).unwrap_err();
        assert!(matches!(error, Error::Character { index, .. } if index == invalid_index));
        assert_eq!(crowd.iter().filter(|character| **character == game.player).count(), count - 1);

        let error =
            game.controller.step_all(&game.get_scene(), &mut crowd, &inputs[1..], 0.1).unwrap_err();
        assert!(matches!(error, Error::Length { .. }));
    }
}

#[test]
fn a_step_does_not_allocate() {
    let terrain = generate_mountains(65, 1.0, 3);
    let obstacles = generate_boxes(&terrain, 25.0, &mut Rng::with_seed(3));
    let (game, mut rng) = (Game::new(terrain).with_colliders(obstacles), Rng::with_seed(3));
    for scene in [Scene::new(&game.terrain), game.get_scene()] {
        let counts = allocation_counter::measure(|| {
            for _ in 0..100 {
                let (mut player, input) = (
                    Character::new(
                        sample_ground_point(&game.terrain, 1.0, &mut rng) + Vector::Y * 4.0,
                    ),
                    sample_input(&mut rng),
                );
                (0..200).for_each(|_| {
                    drop(game.controller.step(&scene, &mut player, input, game.dt).unwrap())
                });
            }
        });
        assert_eq!(counts.count_total, 0);
    }
}
