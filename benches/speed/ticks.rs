//! The whole tick of a colliding crowd among boxes, with the physics step.

use std::time::{Duration, Instant};

use criterion::Criterion;
use fastrand::Rng;
use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{Character, CharacterGrid, Controller, Input, Scene, Settings, Vector};

use crate::DT;
use crate::levels::{generate_boxes, generate_hills, sample_direction, sample_ground_point};

/// The ground area for each box, in m².
const BOX_AREA: f32 = 100.0;

/// The characters turn round after this many ticks, so that the density stays constant.
const TICKS_PER_TURN: usize = 30;

type Tick = Box<dyn FnMut() + Send>;

/// Returns a function that runs one tick of `count` characters, each with `area` m² of ground.
fn create_tick(count: usize, area: f32, has_bodies: bool) -> Tick {
    let (mut rng, mut world) = (Rng::with_seed(1), PhysicsWorld::new());
    let mut terrain = generate_hills((count as f32 * area).sqrt() as usize + 1, 1.0, 1);
    terrain.attach_to_world(&mut world);
    for block in generate_boxes(&terrain, BOX_AREA, &mut rng) {
        world.colliders.insert(block);
    }
    let controller = Controller::new(Settings::default()).unwrap();
    let mut characters = Vec::from_iter(
        (0..count).map(|_| Character::new(sample_ground_point(&terrain, 1.0, &mut rng))),
    );
    for character in characters.iter_mut().filter(|_| has_bodies) {
        controller.attach_body(character, &mut world.bodies, &mut world.colliders).unwrap();
    }
    let velocities = Vec::from_iter((0..count).map(|_| sample_direction(&mut rng) * 3.0));
    let inputs = [1.0, -1.0].map(|sign| {
        Vec::from_iter(velocities.iter().map(|&velocity: &Vector| Input::walk(velocity * sign)))
    });
    let (mut grid, mut tick_index) = (CharacterGrid::default(), 0);
    let mut run_tick = move || {
        world.step();
        let mut scene = Scene::new(&terrain).with_colliders(world.query_pipeline());
        if !has_bodies {
            grid.clear();
            grid.insert_characters(&controller, &mut characters);
            scene = scene.with_characters(&grid);
        }
        let inputs = &inputs[tick_index / TICKS_PER_TURN % 2];
        let steps = controller.step_all(&scene, &mut characters, inputs, DT).unwrap();
        controller.apply_all(&characters, &steps, &mut world.bodies, &mut world.colliders).unwrap();
        tick_index += 1;
    };
    // The first ticks resolve the overlaps of the spawn.
    (0..10).for_each(|_| run_tick());
    Box::new(run_tick)
}

/// Runs `measure` with `step_all` on `thread_count` threads.
fn run_on_threads(thread_count: usize, measure: impl FnOnce() + Send) {
    cfg_select! {
           feature = "parallel" => {
               rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(measure)
           }
           _ => {
               assert_eq!(thread_count, 1);
    measure()
           }
       }
}

fn measure_tick(criterion: &mut Criterion, name: &str, create: impl Fn() -> Tick + Sync) {
    let mut run_tick = None;
    for thread_count in 1..=if cfg!(feature = "parallel") { 2 } else { 1 } {
        criterion.bench_function(&format!("tick/{name}/{thread_count} threads"), |bencher| {
            let run_tick = run_tick.get_or_insert_with(&create);
            bencher.iter_custom(|tick_count| {
                let mut duration = Duration::ZERO;
                run_on_threads(thread_count, || {
                    let start = Instant::now();
                    (0..tick_count).for_each(|_| run_tick());
                    duration = start.elapsed();
                });
                duration
            });
        });
    }
}

pub fn run_all(criterion: &mut Criterion) {
    for (kind, counts) in [("grid", &[100, 5000, 100_000][..]), ("bodies", &[100, 5000])] {
        for (density, area) in [("sparse", 16.0), ("packed", 1.0)] {
            for &count in counts {
                let create = || create_tick(count, area, kind == "bodies");
                measure_tick(criterion, &format!("{kind}/{density}/{count}"), create);
            }
        }
    }
}
