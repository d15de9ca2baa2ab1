//! The fast path against the full solver.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::context::MoveContext;
use super::fast_path::FastMove;
use super::steering::{HorizontalMotion, Steering, integrate_input};
use crate::math::{Vec2, Vector, at_height};
use crate::model::{MovementState, Parameters};
use crate::query::Vicinity;
use crate::terrain::TerrainSource;
use crate::{Character, Controller, Input, Scene, Settings, SlopeSpeed, Step, Terrain};

const DT: f32 = 1.0 / 60.0;

/// Waves with random bumps, from flat to mostly too steep.
fn sample_terrain(rng: &mut Rng) -> Terrain {
    let (cell_size, amplitude) = (rng.choice([0.25, 1.0]).unwrap(), rng.f32() * 4.0);
    let get_height = |row: usize, column: usize| {
        let wave = (row as f32 * 0.23).sin() * (column as f32 * 0.31).cos();
        (wave + 0.1 * rng.f32()) * amplitude * cell_size
    };
    Terrain::from_fn(65, 65, cell_size, get_height).and_then(Terrain::centred).unwrap()
}

fn sample_settings(rng: &mut Rng) -> Settings {
    Settings {
        step_height: rng.choice([0.0, 0.05, 0.3]).unwrap(),
        snap_distance: rng.choice([0.0, 0.05, 0.3]).unwrap(),
        snap_to_ground: rng.u8(..4) > 0,
        max_slope: 0.4 + 0.8 * rng.f32(),
        ground_acceleration: rng.bool().then_some(20.0),
        air_acceleration: rng.bool().then_some(4.0),
        slope_speed: if rng.bool() { SlopeSpeed::Level } else { SlopeSpeed::AlongSurface },
        ..Settings::default()
    }
}

fn run_full_solver(
    parameters: &Parameters,
    terrain: &Terrain,
    mut state: MovementState,
    motion: &HorizontalMotion,
) -> (MovementState, Step) {
    let (scene, mut step) = (Scene::new(terrain), Step::default());
    let mut vicinity = Vicinity::new();
    motion.apply_to(&mut state);
    let mut context =
        MoveContext::new(parameters, &scene, &mut state, &mut step, &mut vicinity, DT);
    if context.state.is_grounded() {
        context.walk(motion);
    } else {
        context.fall(motion, None);
    }
    (state, step)
}

/// Asserts that the fast path equals the full solver, if it applies. Returns true if it does.
fn compare_paths(
    parameters: &Parameters,
    terrain: &Terrain,
    start: MovementState,
    velocity: Vec2,
) -> bool {
    let (motion, mut actual) =
        (integrate_input(parameters, &start, &Steering::new(velocity), DT), start);
    let shape = &parameters.upright_shape;
    let planned =
        FastMove::is_eligible(&start).then(|| FastMove::plan(parameters, terrain, &start, &motion));
    let planned =
        planned.flatten().filter(|planned| planned.is_clear(TerrainSource::Grid(terrain), shape));
    let has_moved = planned.map(|planned| planned.apply(shape, &mut actual, &motion)).is_some();
    if has_moved {
        let length = actual.position_xz.distance(start.position_xz);
        assert!(length <= parameters.max_substep_length + 1e-5, "{length} m in one substep");
        // Unlike `==`, the debug format distinguishes 0.0 from -0.0.
        let expected = run_full_solver(parameters, terrain, start, &motion);
        let [actual, expected] =
            [(actual, Step::default()), expected].map(|end| format!("{end:?}"));
        assert_eq!(actual, expected, "from {start:?}");
    }
    has_moved
}

#[test]
fn the_fast_path_gives_the_bits_of_the_full_solver() {
    let (mut walk_count, mut fall_count, mut rejection_count) = (0, 0, 0);
    for mut rng in (0..100).map(Rng::with_seed) {
        let terrain = sample_terrain(&mut rng);
        let controller = Controller::new(sample_settings(&mut rng)).unwrap();
        let (mut character, mut velocity) = (Character::new(Vector::ZERO), Vec2::ZERO);
        for tick in 0..600 {
            if tick % 30 == 0 {
                velocity = Vec2::from_angle(rng.f32() * TAU) * f32::from(rng.u8(..10));
            }
            let input = Input::walk(at_height(velocity, 0.0)).jump(rng.u8(..100) == 0);
            controller
                .step(&Scene::new(&terrain), &mut character, input.crouch(tick > 500), DT)
                .unwrap();
            match compare_paths(&controller.parameters, &terrain, character.state, velocity) {
                true if character.is_grounded() => walk_count += 1,
                true => fall_count += 1,
                false => rejection_count += 1,
            }
        }
    }
    let counts = [walk_count, fall_count, rejection_count];
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}
