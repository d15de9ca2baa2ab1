//! One step in each movement mode, and each scene query, among boxes in a rapier world.

use criterion::Criterion;
use fastrand::Rng;
use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{Character, Controller, Input, MovementMode, Scene, Settings, Vector};

use crate::DT;
use crate::levels::{generate_boxes, generate_hills, sample_direction, sample_ground_point};

const CHARACTER_COUNT: usize = 256;

/// Times `operate` on each character in turn. Its horizontal direction reverses every 64 ticks.
fn measure_operation<R>(
    criterion: &mut Criterion,
    name: String,
    starts: &[(Character, Vector)],
    operate: impl Fn(&mut Character, Vector) -> R,
) {
    let (mut characters, mut call_index) = (starts.to_vec(), 0);
    criterion.bench_function(&name, |bencher| {
        bencher.iter(|| {
            let (character, direction) = &mut characters[call_index % CHARACTER_COUNT];
            let sign = [1.0, -1.0][call_index / CHARACTER_COUNT / 64 % 2];
            call_index += 1;
            operate(character, *direction * sign)
        });
    });
}

fn measure_map(criterion: &mut Criterion, side_samples: usize) {
    let (mut rng, mut world) = (Rng::with_seed(1), PhysicsWorld::new());
    let mut terrain = generate_hills(side_samples, 1.0, 1);
    terrain.attach_to_world(&mut world);
    for block in generate_boxes(&terrain, 100.0, &mut rng) {
        world.colliders.insert(block);
    }
    world.step();
    let starts = Vec::from_iter((0..CHARACTER_COUNT).map(|_| {
        (Character::new(sample_ground_point(&terrain, 0.5, &mut rng)), sample_direction(&mut rng))
    }));
    let controller = Controller::new(Settings::default()).unwrap();
    let scene = Scene::new(&terrain).with_colliders(world.query_pipeline());
    let flooded_scene = scene.with_water_level(terrain.bounds().maxs.y + 10.0);
    let get_name = |name| format!("mode/{side_samples}/{name}");
    for (name, scene, mode) in [
        ("walking", scene, MovementMode::Walking),
        ("flying", scene, MovementMode::Flying),
        ("swimming", flooded_scene, MovementMode::Swimming),
    ] {
        measure_operation(criterion, get_name(name), &starts, |character, direction| {
            let input = Input::walk(direction * 5.0).with_mode(mode);
            controller.step(&scene, character, input, DT).unwrap().jumped
        });
    }
    let get_eye = |character: &Character| character.position() + Vector::Y * 1.7;
    measure_operation(criterion, get_name("cast_ray"), &starts, |character, direction| {
        scene.cast_ray(get_eye(character), direction, 50.0).unwrap()
    });
    measure_operation(criterion, get_name("cast_sphere"), &starts, |character, direction| {
        scene.cast_sphere(get_eye(character), 0.3, direction, 5.0).unwrap()
    });
    measure_operation(criterion, get_name("find_ground"), &starts, |character, _| {
        scene.find_ground(get_eye(character), 3.0).unwrap()
    });
    measure_operation(criterion, get_name("can_fit"), &starts, |character, _| {
        controller.can_fit(&scene, character, character.position()).unwrap()
    });
}

pub fn run_all(criterion: &mut Criterion) {
    measure_map(criterion, 257);
    measure_map(criterion, 2049);
}
