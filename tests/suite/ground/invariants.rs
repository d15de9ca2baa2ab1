//! The invariants, for random walkers with random settings on random terrain.

use std::ops::Range;

use fastrand::Rng;
use surefoot::{Footing, HeightUnit, Heightmap, Input, Region, Settings, Terrain, Vector};

use crate::support::*;

/// How far a character may slide from its position after a random walk, in metres.
const MAX_SLIDE_DISTANCE: f32 = 100.0;

fn check_random_walks(terrain: Terrain, seed: u64, check: TickCheck) {
    let mut rng = Rng::with_seed(seed);
    let rate = rng.choice([10.0, 30.0, 60.0, 60.0, 144.0, 360.0]).unwrap();
    let mut game = Game::new(terrain).with_settings(sample_settings(&mut rng)).with_tick_rate(rate);
    for walker in 0..4 {
        let label = format!("seed {seed}, walker {walker}");
        game.player.teleport(sample_ground_point(&game.terrain, 0.9, &mut rng)).unwrap();
        check_random_inputs(&mut game, 600, &mut rng, check, &label);
        // A real heightmap may have voids, through which a character falls.
        if !oracle::has_hole_near(&game.terrain, game.get_feet(), MAX_SLIDE_DISTANCE) {
            check_not_stuck(&mut game, &label);
        }
    }
}

fn check_mountains(check: TickCheck) {
    for_each_seed(150, |seed| {
        let mut rng = Rng::with_seed(!seed);
        check_random_walks(
            generate_terrain(
                65,
                rng.choice([0.15, 0.5, 1.0, 4.0]).unwrap(),
                sample_range(&mut rng, 0.1, 0.9),
                seed,
            ),
            seed,
            check,
        );
    });
}

fn check_spikes_and_terraces(check: TickCheck) {
    for_each_seed(100, |seed| {
        let mut rng = Rng::with_seed(!seed);
        let cell_size = [(); 2].map(|()| sample_range(&mut rng, 0.2, 2.0));
        let riser = sample_range(&mut rng, 0.1, 1.0);
        let terrain = Terrain::from_fn(30, 40, cell_size, |_, _| f32::from(rng.u8(..4)) * riser);
        check_random_walks(terrain.unwrap(), seed, check);
    });
}

fn check_edited_terrain(check: TickCheck) {
    for_each_seed(100, |seed| {
        let mut rng = Rng::with_seed(seed);
        let terrain = generate_mountains(65, rng.choice([0.2, 0.5, 1.0]).unwrap(), seed);
        // Beside a hole the terrain is like a collider, which may overlap a short capsule.
        let settings = sample_settings(&mut rng);
        let settings = Settings { height: settings.height + 2.0 * settings.radius, ..settings };
        let mut game = Game::new(terrain).with_settings(settings);
        for round in 0..20 {
            if round == 0 || game.player.is_underground() {
                game.player.teleport(sample_ground_point(&game.terrain, 0.9, &mut rng)).unwrap();
            }
            edit_terrain_near_player(&mut game, &mut rng);
            check_random_inputs(
                &mut game,
                60,
                &mut rng,
                check,
                &format!("seed {seed}, round {round}"),
            );
        }
    });
}

fn edit_terrain_near_player(game: &mut Game, rng: &mut Rng) {
    let centre = game.get_feet() + sample_direction(rng) * sample_range(rng, 0.0, 2.0);
    let (samples, change) =
        (game.terrain.samples_around(centre.x, centre.z, 1.0), sample_range(rng, -2.0, 2.0));
    let _ = if rng.u8(..3) == 0 {
        let cells = |samples: &Range<usize>| samples.start.min(64)..samples.end.min(64);
        let cells = Region::new(cells(&samples.rows), cells(&samples.columns));
        game.terrain.edit_holes(&cells, None, |_, _| rng.bool()).unwrap()
    } else {
        game.terrain.edit_heights(&samples, None, |sample| sample.height + change).unwrap()
    };
}

fn check_all_terrains(check: TickCheck) {
    check_mountains(check);
    check_spikes_and_terraces(check);
    check_edited_terrain(check);
}

#[test]
fn every_position_in_mountains_is_valid() {
    check_mountains(find_invalid_position);
}

#[test]
fn every_position_among_spikes_and_terraces_is_valid() {
    check_spikes_and_terraces(find_invalid_position);
}

#[test]
fn every_position_on_edited_terrain_is_valid() {
    check_edited_terrain(find_invalid_position);
}

#[test]
fn no_grounded_tick_pops() {
    check_all_terrains(find_grounded_pop);
}

#[test]
fn no_ungrounded_tick_pops() {
    check_all_terrains(find_ungrounded_pop);
}

#[test]
#[ignore = "needs HEIGHTMAPS, a directory of real heightmap files"]
fn the_invariants_hold_on_real_heightmaps() {
    let directory = std::fs::read_dir(std::env::var("HEIGHTMAPS").unwrap()).unwrap();
    let maps: Vec<_> =
        directory.filter_map(|file| Heightmap::open(file.unwrap().path()).ok()).collect();
    for_each_seed(maps.len() as u64, |seed| {
        let map = maps[seed as usize % maps.len()].clone();
        let scale =
            if map.unit() == HeightUnit::Metres { 1.0 } else { 20.0 * (1 + seed % 7) as f32 };
        let cell = map.cell_size().unwrap_or([0.5; 2]);
        check_random_walks(
            map.into_terrain(cell, scale).unwrap().centred().unwrap(),
            seed,
            find_invalid_position,
        );
    });
}

#[test]
fn every_tick_of_a_long_walk_is_on_rapiers_surface() {
    let mut game =
        Game::new(generate_mountains(300, 1.0, 5)).with_colliders([]).with_player_at(Vector::ZERO);
    let (mut rng, mut input, mut checked) = (Rng::with_seed(5), Input::default(), 0);
    for _ in 0..30_000 {
        input = sample_next_input(&game, input, &mut rng);
        let Tick { player, feet, .. } = game.run_tick(input);
        let rapier = game
            .terrain
            .collider_height_at(&game.world.colliders, feet.x, feet.z)
            .unwrap()
            .unwrap();
        assert!(feet.y > rapier.height - 1e-4);
        if matches!(player.footing(), Footing::Grounded { .. }) {
            assert_near(feet.y, rapier.height, 1e-4);
            checked += 1;
        }
    }
    assert!(checked > 10_000);
}
