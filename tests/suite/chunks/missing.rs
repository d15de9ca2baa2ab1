//! Characters at and in missing chunks.

use surefoot::{Character, Controller, Edge, Input, Scene, Settings, Step};

use super::*;

/// How far from a border a blocked character may rest, in metres.
const BORDER_TOLERANCE: f32 = 1e-3;

/// Runs two seconds with an open edge, and returns the last step.
fn hold_input(chunks: &ChunkedTerrain, player: &mut Character, input: Input) -> Step {
    let controller = Controller::new(Settings { edge: Edge::Open, ..Settings::default() }).unwrap();
    let scene = Scene::from_chunks(chunks);
    (0..120).map(|_| controller.step(&scene, player, input, DT).unwrap()).last().unwrap()
}

#[test]
fn a_character_stops_at_a_missing_chunk_until_it_is_inserted() {
    for (direction, index) in [
        (Vector::X, [1, 0]),
        (Vector::NEG_X, [-1, 0]),
        (Vector::Z, [0, 1]),
        (Vector::NEG_Z, [0, -1]),
    ] {
        for speed in [5.0, 900.0] {
            let (mut chunks, centre) = (create_flat_chunks(&[[0, 0]]), Vector::new(8.0, 1.0, 8.0));
            let mut player = Character::new(centre);
            let step = hold_input(&chunks, &mut player, Input::walk(direction * speed));
            assert_eq!(step.missing_chunk, Some(index));
            assert_near(step.blocked.unwrap().dot(direction), -1.0, 1e-6);
            assert_near(
                player.position().distance(centre + direction * 8.0),
                0.0,
                BORDER_TOLERANCE,
            );
            assert!(player.is_grounded());

            chunks.insert_chunk(index, create_flat_heights(), None).unwrap();
            let step = hold_input(&chunks, &mut player, Input::walk(direction * 5.0));
            assert_eq!(step.missing_chunk, None);
            assert_near((player.position() - centre).dot(direction), 18.0, 0.01);
        }
    }
}

#[test]
fn a_character_slides_along_a_missing_chunk_and_past_its_corner() {
    let chunks = create_flat_chunks(&[[0, 0], [0, 1], [1, 1]]);
    let mut player = Character::new([15.5, 1.0, 13.0]);
    hold_input(&chunks, &mut player, Input::walk(Vector::new(4.0, 0.0, 4.0)));
    assert_near(player.position().z, 21.0, 0.1);
    assert_near(player.position().x, 21.0, 0.1);
}

#[test]
fn a_character_in_a_missing_chunk_does_not_change() {
    let input = Input::walk(Vector::X).jump(true);
    let spawned = Character::new([-8.0, -3.0, 8.0]);
    let mut jumping = Character::new([-8.0, 1.0, 8.0]);
    let mut chunks = create_flat_chunks(&[[-1, 0], [0, 0]]);
    hold_input(&chunks, &mut jumping, Input::default());
    jumping.launch([0.0, 5.0, 0.0]).unwrap();
    for initial in [spawned, jumping] {
        let (mut expected, mut player) = (initial, initial);
        hold_input(&chunks, &mut expected, input);

        chunks.remove_chunk([-1, 0], None).unwrap();
        assert_eq!(hold_input(&chunks, &mut player, input).missing_chunk, Some([-1, 0]));
        assert_eq!(player, initial);

        chunks.insert_chunk([-1, 0], create_flat_heights(), None).unwrap();
        hold_input(&chunks, &mut player, input);
        assert_eq!(player, expected);
    }
}

#[test]
fn no_character_enters_a_missing_chunk_or_the_ground() {
    for_each_seed(30, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut pair =
            Pair::new(generate_mountains(49, 0.5, seed), rng.choice([2, 8]).unwrap(), rng);
        let removed = Vec::from_iter(pair.get_indices().into_iter().filter(|_| rng.u8(..4) == 0));
        removed.iter().for_each(|&index| _ = pair.chunks.remove_chunk(index, None).unwrap());
        let controller = Controller::new(Settings::default()).unwrap();
        let mut starts = std::iter::repeat_with(|| sample_ground_point(&pair.grid, 0.9, rng));
        let start = starts.find(|point| pair.chunks.height_at(point.x, point.z).is_some());
        let (scene, mut player) =
            (Scene::from_chunks(&pair.chunks), Character::new(start.unwrap()));
        for _ in 0..30 {
            let input =
                Input::walk(sample_direction(rng) * sample_range(rng, 1.0, 20.0)).jump(rng.bool());
            for _ in 0..30 {
                let step = controller.step(&scene, &mut player, input, DT).unwrap();
                let Vector { x, y, z } = player.position();
                assert!(
                    pair.chunks.height_at(x, z).is_some_and(|height| y >= height),
                    "{player:?}"
                );
                assert!(step.missing_chunk.is_none_or(|index| !pair.chunks.contains_chunk(index)));
            }
        }
    });
}
