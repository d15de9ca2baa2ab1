//! One tick of a crowd, beside a loop of single steps.

use criterion::Criterion;
use fastrand::Rng;
use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{Character, Controller, Input, Scene, Settings, Terrain, Vector};

use crate::DT;
use crate::levels::{
    generate_boxes, generate_hills, generate_mountains, sample_direction, sample_ground_point,
};

/// Walkers, and two sets of inputs that take them to and fro, so that none ends up at the edge.
fn crowd(terrain: &Terrain, count: usize) -> (Vec<Character>, [Vec<Input>; 2]) {
    let mut rng = Rng::with_seed(1);
    let walkers = (0..count)
        .map(|_| Character::new(sample_ground_point(terrain, 0.5, &mut rng) + Vector::Y * 0.001))
        .collect();
    let velocities: Vec<_> = (0..count).map(|_| sample_direction(&mut rng) * 5.0).collect();
    (
        walkers,
        [1.0, -1.0]
            .map(|sign| velocities.iter().map(|&velocity| Input::walk(velocity * sign)).collect()),
    )
}

fn compare(criterion: &mut Criterion, name: &str, terrain: &Terrain, scene: &Scene, count: usize) {
    let mut group = criterion.benchmark_group(format!("crowd/{count} {name}"));
    let (controller, (mut walkers, inputs)) =
        (Controller::new(Settings::default()).unwrap(), crowd(terrain, count));
    let mut ticks = (0..).map(|tick| &inputs[tick / 30 % 2]);
    group.bench_function("step_all", |bencher| {
        bencher
            .iter(|| controller.step_all(scene, &mut walkers, ticks.next().unwrap(), DT).unwrap());
    });
    group.bench_function("loop", |bencher| {
        bencher.iter(|| {
            for (walker, &input) in walkers.iter_mut().zip(ticks.next().unwrap()) {
                controller.step(scene, walker, input, DT).unwrap();
            }
        });
    });
}

/// Passing a tick on to the world, for characters that have bodies.
fn apply(criterion: &mut Criterion, terrain: &Terrain, count: usize) {
    let (controller, (mut walkers, inputs)) =
        (Controller::new(Settings::default()).unwrap(), crowd(terrain, count));
    let PhysicsWorld { bodies, colliders, .. } = &mut PhysicsWorld::new();
    for walker in &mut walkers {
        controller.attach_body(walker, bodies, colliders).unwrap();
    }
    let steps = controller.step_all(&Scene::new(terrain), &mut walkers, &inputs[0], DT).unwrap();
    criterion.bench_function(&format!("crowd/{count} with bodies/apply_all"), |bencher| {
        bencher.iter(|| controller.apply_all(&walkers, &steps, bodies, colliders).unwrap());
    });
}

pub fn all(criterion: &mut Criterion) {
    let (hills, mountains) = (generate_hills(4097, 1.0, 1), generate_mountains(4097, 1.0, 1));
    for count in [10, 10_000, 1_000_000] {
        compare(criterion, "on hills", &hills, &Scene::new(&hills), count);
    }
    compare(criterion, "in mountains", &mountains, &Scene::new(&mountains), 200_000);
    apply(criterion, &hills, 10_000);

    let (mut village, mut world) =
        (crate::levels::generate_hills(257, 1.0, 1), PhysicsWorld::new());
    village.attach(&mut world.colliders);
    for block in generate_boxes(&village, 25.0, &mut Rng::with_seed(1)) {
        world.colliders.insert(block);
    }
    world.step();
    let scene = Scene::new(&village).with_colliders(world.query_pipeline());
    compare(criterion, "among boxes", &village, &scene, 10_000);
}
