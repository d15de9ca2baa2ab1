//! Crowds that collide, through a grid and through rapier bodies.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Character, CharacterGrid, Controller, Input, Scene, Settings};

use crate::support::*;

const DIAMETER: f32 = 0.6;

struct Crowd {
    game: Game,
    characters: Vec<Character>,
    /// `None` if the characters have bodies.
    grid: Option<CharacterGrid>,
}

impl Crowd {
    /// The same crowd with a grid and with bodies.
    fn create_both(create_game: impl Fn() -> Game, positions: &[Vector]) -> [Self; 2] {
        [Some(CharacterGrid::default()), None].map(|grid| {
            let (mut game, mut characters) =
                (create_game(), Vec::from_iter(positions.iter().copied().map(Character::new)));
            for character in characters.iter_mut().filter(|_| grid.is_none()) {
                game.controller
                    .attach_body(character, &mut game.world.bodies, &mut game.world.colliders)
                    .unwrap();
            }
            Self { game, characters, grid }
        })
    }

    fn get_positions(&self) -> Vec<Vector> {
        self.characters.iter().map(Character::position).collect()
    }

    /// Runs `tick_count` ticks with a velocity for each index and position, and returns the longest
    /// path that a character took.
    fn run_ticks(
        &mut self,
        tick_count: usize,
        get_velocity: impl Fn(usize, Vector) -> Vector,
    ) -> f32 {
        let mut path_lengths = vec![0.0; self.characters.len()];
        for _ in 0..tick_count {
            let before = self.get_positions();
            let inputs = Vec::from_iter(
                before
                    .iter()
                    .enumerate()
                    .map(|(index, &feet)| Input::walk(get_velocity(index, feet))),
            );
            let Self { game, characters, grid } = self;
            game.world.step();
            let mut scene = game.get_scene();
            if let Some(grid) = grid {
                grid.clear();
                grid.insert_characters(&game.controller, characters);
                scene = scene.with_characters(grid);
            }
            let steps = game.controller.step_all(&scene, characters, &inputs, game.dt).unwrap();
            game.controller
                .apply_all(characters, &steps, &mut game.world.bodies, &mut game.world.colliders)
                .unwrap();
            for (index, character) in characters.iter().enumerate() {
                path_lengths[index] += character.position().distance(before[index]);
            }
        }
        find_max(path_lengths)
    }

    fn get_min_distance(&self) -> f32 {
        let positions = self.get_positions();
        let pairs = positions
            .iter()
            .enumerate()
            .flat_map(|(index, a)| positions[..index].iter().map(|b| a.distance(*b)));
        pairs.fold(f32::MAX, f32::min)
    }
}

/// Rows of five, 1 m apart and jittered, behind X = -2.
fn sample_block(count: usize, rng: &mut Rng) -> Vec<Vector> {
    let get_position = |index| {
        Vector::new(
            -2.0 - (index / 5) as f32 - rng.f32() * 0.3,
            0.0,
            (index % 5) as f32 - 2.2 + rng.f32() * 0.4,
        )
    };
    (0..count).map(get_position).collect()
}

fn create_walls(half_gap: f32, half_length: f32) -> Game {
    Game::on_flat_terrain([-1.0, 1.0].map(|side| {
        ColliderBuilder::cuboid(half_length, 3.0, 20.0)
            .translation(Vector::Z * side * (half_gap + 20.0))
    }))
}

#[test]
fn a_crowd_passes_a_door() {
    for_each_seed(4, |seed| {
        for (width, goal_x) in
            [(0.8, 0.3), (1.0, 1.0), (1.2, 0.3), (1.2, 0.05), (1.7, 0.5), (2.4, 2.0)]
        {
            let positions = sample_block(25, &mut Rng::with_seed(seed));
            for mut crowd in Crowd::create_both(|| create_walls(width / 2.0, 0.1), &positions) {
                crowd.run_ticks(1200, |_, feet| {
                    if feet.x < 0.0 {
                        (Vector::X * goal_x - feet).normalize() * 3.0
                    } else {
                        Vector::X * 3.0 * f32::from(feet.x < 30.0)
                    }
                });
                let remaining_count =
                    crowd.get_positions().iter().filter(|feet| feet.x < 0.0).count();
                assert_eq!(
                    remaining_count,
                    0,
                    "{width} m, goal at {goal_x}, grid {}",
                    crowd.grid.is_some()
                );
            }
        }
    });
}

#[test]
fn two_files_pass_each_other_in_a_corridor() {
    for (width, count) in [(1.25, 1), (3.0, 1), (1.3, 4), (2.0, 10), (3.0, 16)] {
        let get_side = |index: usize| if index < count { -1.0 } else { 1.0 };
        let positions = Vec::from_iter(
            (0..2 * count)
                .map(|index| Vector::X * get_side(index) * (1.0 + 0.7 * (index % count) as f32)),
        );
        for mut crowd in Crowd::create_both(|| create_walls(width / 2.0, 60.0), &positions) {
            crowd.run_ticks(900, |index, _| Vector::X * get_side(index) * -3.0);
            let progress = crowd
                .get_positions()
                .into_iter()
                .enumerate()
                .map(|(index, feet)| feet.x * get_side(index));
            let worst = find_max(progress);
            assert!(
                worst < -12.0,
                "{count} a side in {width} m, grid {}: {worst}",
                crowd.grid.is_some()
            );
        }
    }
}

#[test]
fn two_crowds_that_fill_a_corridor_pass_each_other() {
    for (width, lane_count, count) in
        [(0.8, 1, 2), (1.0, 1, 6), (1.6, 2, 20), (2.0, 2, 20), (4.0, 5, 60)]
    {
        let get_side = |index: usize| if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let get_position = |index: usize| {
            let (row, lane) = (index / 2 / lane_count, index / 2 % lane_count);
            let z = ((lane as f32 + 0.5) / lane_count as f32 - 0.5) * width;
            Vector::new(get_side(index) * (2.0 + row as f32), 0.0, z)
        };
        let positions = Vec::from_iter((0..count).map(get_position));
        for mut crowd in Crowd::create_both(|| create_walls(width / 2.0, 60.0), &positions) {
            crowd.run_ticks(900, |index, _| Vector::X * get_side(index) * -2.0);
            for (index, feet) in crowd.get_positions().into_iter().enumerate() {
                let is_past = feet.x * get_side(index) < -8.0 && feet.z.abs() < width / 2.0;
                assert!(is_past, "{count} in {width} m, grid {}: {feet}", crowd.grid.is_some());
            }
        }
    }
}

#[test]
fn characters_that_spawn_on_one_point_separate_and_rest() {
    for count in [2, 7, 30] {
        for mut crowd in
            Crowd::create_both(|| Game::on_flat_terrain([]), &vec![Vector::ZERO; count])
        {
            crowd.run_ticks(240, |_, _| Vector::ZERO);
            assert!(
                crowd.get_min_distance() > DIAMETER - 0.005,
                "{count}: {}",
                crowd.get_min_distance()
            );
            assert!(crowd.run_ticks(60, |_, _| Vector::ZERO) < 0.005);
            assert!(crowd.get_positions().iter().all(|feet| feet.y == 0.0 && feet.length() < 4.0));
        }
    }
}

#[test]
fn a_crowd_that_presses_on_a_target_comes_to_rest() {
    let create_cliff = || Game::new(create_ramp(60.0, 0.0)).with_colliders([]);
    let create_wall = || Game::on_flat_terrain([create_box([0.3, 0.0, -20.0], [0.32, 3.0, 20.0])]);
    for_each_seed(3, |seed| {
        let positions = sample_block(40, &mut Rng::with_seed(seed));
        let open = Crowd::create_both(|| Game::on_flat_terrain([]), &positions)
            .map(|crowd| (crowd, Vector::X * -5.0));
        let blocked = [
            Crowd::create_both(create_cliff, &positions),
            Crowd::create_both(create_wall, &positions),
        ];
        for (mut crowd, target) in open
            .into_iter()
            .chain(blocked.into_iter().flatten().map(|crowd| (crowd, Vector::X * 2.0)))
        {
            let press =
                |_, feet: Vector| ((target - feet).with_y(0.0) * 10.0).clamp_length_max(3.0);
            crowd.run_ticks(600, press);
            let label = format!("target {target}, grid {}", crowd.grid.is_some());
            let path_length = crowd.run_ticks(60, press);
            assert!(path_length < 0.05, "{label}: {path_length} m");
            assert!(
                crowd.get_min_distance() > 0.4 * DIAMETER,
                "{label}: {}",
                crowd.get_min_distance()
            );
            assert!(
                crowd.get_positions().iter().all(|feet| feet.x < 0.3 && feet.y < 0.31),
                "{label}"
            );
        }
    });
}

#[test]
fn a_character_of_higher_priority_is_neither_shoved_nor_trapped() {
    let mut positions = sample_block(30, &mut Rng::with_seed(1));
    positions[0] = Vector::ZERO;
    for mut crowd in Crowd::create_both(|| Game::on_flat_terrain([]), &positions) {
        crowd.characters[0].set_priority(1);
        let press = |feet: Vector| -feet.normalize_or_zero() * 3.0;
        crowd.run_ticks(300, |index, feet| if index == 0 { Vector::ZERO } else { press(feet) });
        assert_eq!(crowd.get_positions()[0], Vector::ZERO);
        crowd.run_ticks(
            120,
            |index, feet| if index == 0 { Vector::NEG_X * 3.0 } else { press(feet) },
        );
        assert!(crowd.get_positions()[0].distance(Vector::NEG_X * 6.0) < 1e-3);
    }
}

#[test]
fn a_grid_handles_sizes_storeys_groups_and_a_character_with_a_body() {
    let giant_controller =
        Controller::new(Settings { radius: 2.0, height: 8.0, ..Settings::default() }).unwrap();
    let team = |group| InteractionGroups::all().with_memberships(group).with_filter(!group);
    let mut game =
        Game::on_flat_terrain([create_box([1.0, 2.0, -1.0], [3.0, 2.2, 1.0])]).with_body();
    let [mut above, mut ally, giant] =
        [[2.0, 2.2, 0.0], [4.0, 0.0, 0.0], [10.0, 0.0, 0.0]].map(Character::new);
    ally.set_collision_groups(team(Group::GROUP_2));
    game.player.set_collision_groups(team(Group::GROUP_2));
    let mut grid = CharacterGrid::default();
    for _ in 0..240 {
        let mut walkers = [game.player, above, ally];
        grid.clear();
        assert_eq!(
            [
                grid.insert_characters(&game.controller, &mut walkers),
                grid.insert_characters(&giant_controller, &mut [giant])
            ],
            [0, 3]
        );
        let inputs = [Input::walk(Vector::X * 3.0), Input::default(), Input::default()];
        game.controller
            .step_all(&game.get_scene().with_characters(&grid), &mut walkers, &inputs, game.dt)
            .unwrap();
        [game.player, above, ally] = walkers;
    }
    // The player's top sphere, at 1.5 m, meets the giant's bottom one, at 2 m.
    assert!(
        game.get_feet().distance(Vector::X * (10.0 - (2.3f32 * 2.3 - 0.25).sqrt())) < 1e-3,
        "{}",
        game.get_feet()
    );
    assert!(above.position().x == 2.0 && ally.position() == Vector::X * 4.0);
}

#[test]
fn a_radius_query_matches_brute_force_and_a_steady_tick_allocates_nothing() {
    let (mut rng, mut grid) = (Rng::with_seed(2), CharacterGrid::default());
    let controllers = [0.02, 0.3, 5.0].map(|radius| {
        Controller::new(Settings { radius, height: 12.0, ..Settings::default() }).unwrap()
    });
    let mut sample_point = || Vector::from([(); 3].map(|()| sample_range(&mut rng, -20.0, 20.0)));
    let mut characters = Vec::from_iter((0..900).map(|_| Character::new(sample_point())));
    let mut fill_grid = || {
        grid.clear();
        for (controller, characters) in controllers.iter().zip(characters.chunks_mut(300)) {
            grid.insert_characters(controller, characters);
        }
    };
    fill_grid();
    assert_eq!(allocation_counter::measure(fill_grid).count_total, 0);
    for radius in [0.0, 1.0, 4.0, 15.0, 1e9, f32::INFINITY, f32::NAN, -1.0] {
        let (centre, mut actual) = (sample_point(), Vec::new());
        grid.for_each_in_radius(centre, radius, |index, _| actual.push(index));
        actual.sort_unstable();
        assert_eq!(
            actual,
            Vec::from_iter(
                (0..900).filter(|&index| characters[index].position().distance(centre) <= radius)
            )
        );
    }
}

#[test]
fn a_character_that_has_left_the_grid_collides_with_the_one_that_has_its_index() {
    let (game, mut grid) = (Game::on_flat_terrain([]), CharacterGrid::default());
    let [mut walker, mut obstacle] = [0.0, 2.0].map(|x| [Character::new([x, 0.0, 0.0])]);
    grid.insert_characters(&game.controller, &mut walker);
    grid.clear();
    grid.insert_characters(&game.controller, &mut obstacle);
    let scene = game.get_scene().with_characters(&grid);
    for _ in 0..120 {
        game.controller
            .step(&scene, &mut walker[0], Input::walk(Vector::X * 3.0), game.dt)
            .unwrap();
    }
    assert!((walker[0].position().x - (2.0 - DIAMETER)).abs() < 1e-3);
}

#[test]
fn a_filter_that_excludes_sensors_keeps_the_size_of_other_characters() {
    let mut game = Game::on_flat_terrain([]);
    let [mut walker, mut obstacle] = [0.0, 2.0].map(|x| Character::new([x, 0.0, 0.0]));
    let PhysicsWorld { bodies, colliders, .. } = &mut game.world;
    game.controller.attach_body(&mut obstacle, bodies, colliders).unwrap();
    game.world.step();
    let pipeline = game.world.query_pipeline().with_filter(QueryFilter::new().exclude_sensors());
    let scene = Scene::new(&game.terrain).with_colliders(pipeline);
    for _ in 0..120 {
        game.controller.step(&scene, &mut walker, Input::walk(Vector::X * 3.0), game.dt).unwrap();
    }
    assert!((walker.position().x - (2.0 - DIAMETER)).abs() < 1e-3);
}
