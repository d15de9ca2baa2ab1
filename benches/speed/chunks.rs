//! Chunked terrain, beside one grid of the same samples.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion};
use fastrand::Rng;
use surefoot::nalgebra::DMatrix;
use surefoot::rapier3d::prelude::*;
use surefoot::{
    Character, ChunkedTerrain, Controller, Input, PreparedChunk, Scene, Settings, Terrain,
};

use crate::{DT, levels};

const WALKER_COUNT: usize = 256;
const TICKS_PER_INPUT: usize = 64;

/// `grid` has its corner at the origin. Its border is repeated outside it.
fn prepare_chunk(chunks: &ChunkedTerrain, grid: &Terrain, index: [i32; 2]) -> PreparedChunk {
    let clamp = |line: i64| line.clamp(0, grid.rows() as i64 - 1) as usize;
    let get_height = |row, column| grid.heights()[(clamp(row), clamp(column))];
    chunks.get_layout().prepare_chunk(index, get_height).unwrap()
}

/// One grid, and the same samples as `count` × `count` chunks.
fn create_level(source: Terrain, count: usize) -> (Terrain, ChunkedTerrain) {
    let grid = Terrain::new(source.heights().clone(), 1.0).unwrap();
    let mut chunks = ChunkedTerrain::new((grid.rows() - 1) / count, 1.0).unwrap();
    for index in (0..count * count).map(|index| [index / count, index % count].map(|i| i as i32)) {
        chunks.insert_prepared(prepare_chunk(&chunks, &grid, index), None).unwrap();
    }
    (grid, chunks)
}

/// Times the steps of walkers that are spread over the middle of `grid`.
fn create_walk(grid: &Terrain, scene: Scene) -> impl FnMut(u64) -> Duration {
    let (controller, mut rng) = (Controller::new(Settings::default()).unwrap(), Rng::with_seed(1));
    let spawn =
        |_| (Character::new(levels::sample_ground_point(grid, 0.5, &mut rng)), Input::default());
    let (mut walkers, mut turns) = (Vec::from_iter((0..WALKER_COUNT).map(spawn)), 0..);
    move |step_count| {
        let start = Instant::now();
        for turn in turns.by_ref().take(step_count as usize) {
            let (walker, input) = &mut walkers[turn % WALKER_COUNT];
            match turn / WALKER_COUNT % TICKS_PER_INPUT {
                0 => {
                    *input = Input::walk(levels::sample_direction(&mut rng) * 5.0)
                        .jump(rng.u8(..10) == 0)
                }
                2 => input.jump = false,
                _ => {}
            }
            black_box(controller.step(&scene, walker, *input, DT).unwrap().jumped);
        }
        start.elapsed()
    }
}

fn compare_steps(criterion: &mut Criterion, name: &str, source: Terrain, count: usize) {
    let (mut grid, mut chunks) = create_level(source, count);
    let mut worlds = [PhysicsWorld::new(), PhysicsWorld::new()];
    grid.attach_to_world(&mut worlds[0]);
    chunks.attach_to_world(&mut worlds[1]);
    worlds.iter_mut().for_each(PhysicsWorld::step);
    let mut group = criterion.benchmark_group(format!("step/{name}"));
    let scenes = [("one grid", Scene::new(&grid)), ("chunks", Scene::from_chunks(&chunks))];
    for ((name, scene), world) in scenes.into_iter().zip(&worlds) {
        let in_world = scene.with_colliders(world.query_pipeline());
        for (name, scene) in [(name.into(), scene), (format!("{name} in a world"), in_world)] {
            let mut walk = create_walk(&grid, scene);
            group.bench_function(name, |bencher| bencher.iter_custom(&mut walk));
        }
    }
}

fn measure_steps(criterion: &mut Criterion) {
    compare_steps(criterion, "hills, 9 chunks", levels::generate_hills(769, 1.0, 1), 3);
    compare_steps(criterion, "mountains, 9 chunks", levels::generate_mountains(769, 1.0, 1), 3);
    compare_steps(criterion, "hills, 10000 chunks", levels::generate_hills(3201, 1.0, 1), 100);
}

/// The chunk in the middle of eight others, with more chunks far away.
fn measure_insertion(criterion: &mut Criterion) {
    let (grid, mut chunks) = create_level(levels::generate_hills(769, 1.0, 1), 3);
    let (mut group, mut colliders) =
        (criterion.benchmark_group("chunk of 257"), ColliderSet::new());
    chunks.attach(&mut colliders);
    group.bench_function("prepare", |bencher| {
        bencher.iter_batched(
            || (),
            |()| prepare_chunk(&chunks, &grid, [1, 1]),
            BatchSize::PerIteration,
        );
    });
    for count in [9, 1000] {
        for x in chunks.iter_indices().count() as i32..count {
            chunks.insert_chunk([2 * x, 0], DMatrix::zeros(257, 257), &mut colliders).unwrap();
        }
        group.bench_function(format!("insert among {count}"), |bencher| {
            let mut insert = |_| {
                chunks.remove_chunk([1, 1], &mut colliders).unwrap();
                let (prepared, start) = (prepare_chunk(&chunks, &grid, [1, 1]), Instant::now());
                chunks.insert_prepared(prepared, &mut colliders).unwrap();
                start.elapsed()
            };
            bencher.iter_custom(|count| (0..count).map(&mut insert).sum());
        });
    }
}

pub fn run_all(criterion: &mut Criterion) {
    measure_steps(criterion);
    measure_insertion(criterion);
}
