//! One step, beside rapier's controller. Each time is for one character and one tick.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use fastrand::Rng;
use surefoot::rapier3d::control::{
    CharacterAutostep, CharacterLength, KinematicCharacterController,
};
use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Controller, Input, Region, Scene, Settings, Terrain};

use crate::levels::{
    create_terrain, generate_boxes, generate_hills, generate_mountains, sample_direction,
    sample_ground_point,
};
use crate::{DT, heightfield};

const WALKERS: usize = 256;

/// What a walker does for the next 64 ticks.
type Plan = fn(&mut Rng) -> Input;

const WANDER: Plan = |rng| Input::walk(sample_direction(rng) * 5.0).jump(rng.u8(..10) == 0);
const LEAP: Plan = |rng| Input::walk(sample_direction(rng) * 5.0).jump(true);
const PUSH: Plan = |rng| Input::walk(Vector::new(4.0, 0.0, rng.f32() - 0.5));

struct Level {
    terrain: Terrain,
    colliders: Vec<ColliderBuilder>,
    plan: Plan,
}

impl Level {
    fn bare(terrain: Terrain, plan: Plan) -> Self {
        Self { terrain, colliders: Vec::new(), plan }
    }

    fn with_boxes(area: f32, form: fn(ColliderBuilder) -> ColliderBuilder) -> Self {
        let terrain = generate_hills(257, 1.0, 1);
        let colliders =
            generate_boxes(&terrain, area, &mut Rng::with_seed(1)).into_iter().map(form).collect();
        Self { terrain, colliders, plan: WANDER }
    }

    fn with_a_wall() -> Self {
        let wall = ColliderBuilder::cuboid(1.0, 9.0, 16.0).translation(Vector::X * 10.0);
        Self { terrain: create_terrain(33, 1.0, |_, _| 0.0), colliders: vec![wall], plan: PUSH }
    }

    /// One trimesh of 1,024 rooms, each 8 m square with two doorways, above a flat terrain.
    fn create_indoor() -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for room in 0..1024 {
            let corner = Vector::new((room % 32) as f32, 0.0, (room / 32) as f32) * 8.0
                - Vector::new(128.0, 0.0, 128.0);
            for (min, max) in [
                ([0.0, 0.0, 0.0], [8.0, 0.2, 8.0]),
                ([0.0, 6.0, 0.0], [8.0, 6.2, 8.0]),
                ([0.0, 0.2, 0.0], [6.0, 6.0, 0.2]),
                ([0.0, 0.2, 0.0], [0.2, 6.0, 6.0]),
            ] {
                let (block_vertices, block_indices) =
                    Aabb::new(corner + Vector::from(min), corner + Vector::from(max)).to_trimesh();
                let offset = vertices.len() as u32;
                indices.extend(
                    block_indices.iter().map(|triangle| triangle.map(|index| index + offset)),
                );
                vertices.extend(block_vertices);
            }
        }
        let colliders = vec![ColliderBuilder::trimesh(vertices, indices).unwrap()];
        Self { terrain: create_terrain(257, 1.0, |_, _| 0.0), colliders, plan: WANDER }
    }

    /// Hills with one hole, on a tower in a corner, so that no walker reaches it.
    fn create_with_hole() -> Self {
        let mut terrain = generate_hills(257, 1.0, 1);
        let _ = terrain.edit_heights(&Region::new(0..2, 0..2), None, |_| 500.0).unwrap();
        let region = Region::new(0..1, 0..1);
        let _ = terrain.edit_holes(&region, None, |_, _| true).unwrap();
        Self::bare(terrain, WANDER)
    }

    fn world(&self, add_ground: impl FnOnce(&mut ColliderSet)) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        add_ground(&mut world.colliders);
        for collider in &self.colliders {
            world.colliders.insert(collider.clone());
        }
        world.step();
        world
    }

    /// Times `step` for walkers that are spawned above all boxes and given time to land.
    fn play<Walker>(
        &self,
        spawn: impl Fn(Vector) -> Walker,
        step: impl Fn(&mut Walker, Input),
    ) -> impl FnMut(u64) -> Duration {
        let mut rng = Rng::with_seed(2);
        let starts = (0..WALKERS)
            .map(|_| sample_ground_point(&self.terrain, 0.5, &mut rng) + Vector::Y * 3.0);
        let mut walkers: Vec<_> = starts.map(|feet| (spawn(feet), Input::default())).collect();
        let mut done = 0;
        let mut run = move |steps| {
            let start = Instant::now();
            for turn in done..done + steps as usize {
                let (walker, input) = &mut walkers[turn % WALKERS];
                match turn / WALKERS % 64 {
                    0 => *input = (self.plan)(&mut rng),
                    2 => input.jump = false,
                    _ => {}
                }
                step(walker, *input);
            }
            done += steps as usize;
            start.elapsed()
        };
        run(64 * WALKERS as u64);
        run
    }
}

fn as_trimesh(block: ColliderBuilder) -> ColliderBuilder {
    let (vertices, indices) = block.shape.as_cuboid().unwrap().to_trimesh();
    ColliderBuilder::trimesh(vertices, indices).unwrap().position(block.position)
}

/// Rapier's controller with the same body, limits, gravity and jump as surefoot's defaults.
fn rapier_step(
    world: &PhysicsWorld,
    (centre, rise, grounded): &mut (Vector, f32, bool),
    input: Input,
) {
    let Settings {
        radius, height, max_slope, step_height, snap_distance, gravity, jump_speed, ..
    } = Settings::default();
    let controller = KinematicCharacterController {
        max_slope_climb_angle: max_slope,
        min_slope_slide_angle: max_slope,
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(step_height),
            ..Default::default()
        }),
        snap_to_ground: Some(CharacterLength::Absolute(snap_distance)),
        ..Default::default()
    };
    if *grounded && *rise <= 0.0 {
        *rise = if input.jump { jump_speed } else { 0.0 };
    }
    *rise -= gravity * DT;
    let (body, wanted) =
        (Capsule::new_y(height / 2.0 - radius, radius), input.velocity.with_y(*rise) * DT);
    let moved = controller.move_shape(
        DT,
        &world.query_pipeline(),
        &body,
        &Pose::from_translation(*centre),
        wanted,
        |_| {},
    );
    (*centre, *grounded) = (*centre + moved.translation, moved.grounded);
}

fn compare(criterion: &mut Criterion, name: &str, level: &Level) {
    let mut group = criterion.benchmark_group(format!("step/{name}"));
    let (mut terrain, controller) =
        (level.terrain.clone(), Controller::new(Settings::default()).unwrap());
    let world = level.world(|colliders| drop(terrain.attach(colliders)));
    let alone = level.colliders.is_empty().then_some(("terrain alone", Scene::new(&terrain)));
    let in_a_world = ("in a world", Scene::new(&terrain).with_colliders(world.query_pipeline()));
    for (name, scene) in alone.into_iter().chain([in_a_world]) {
        let mut run = level.play(Character::new, |walker, input| {
            black_box(controller.step(&scene, walker, input, DT).unwrap().jumped);
        });
        group.bench_function(name, |bencher| bencher.iter_custom(&mut run));
    }
    let (world, mut run) =
        (level.world(|colliders| _ = colliders.insert(heightfield(&terrain))), None);
    group.bench_function("rapier", |bencher| {
        let spawn = |feet| (feet + Vector::Y, 0.0, false);
        bencher.iter_custom(run.get_or_insert_with(|| {
            level.play(spawn, |walker, input| rapier_step(&world, walker, input))
        }));
    });
}

pub fn all(criterion: &mut Criterion) {
    compare(criterion, "hills 257", &Level::bare(generate_hills(257, 1.0, 1), WANDER));
    compare(criterion, "distant hole", &Level::create_with_hole());
    compare(criterion, "hills 4097", &Level::bare(generate_hills(4097, 1.0, 1), WANDER));
    compare(criterion, "jumping", &Level::bare(generate_hills(1025, 1.0, 1), LEAP));
    compare(criterion, "mountains", &Level::bare(generate_mountains(1025, 1.0, 1), WANDER));
    compare(criterion, "fine mountains", &Level::bare(generate_mountains(1025, 0.25, 1), WANDER));
    compare(criterion, "few boxes", &Level::with_boxes(400.0, |block| block));
    compare(criterion, "many boxes", &Level::with_boxes(25.0, |block| block));
    compare(criterion, "many trimeshes", &Level::with_boxes(25.0, as_trimesh));
    compare(criterion, "indoor trimesh", &Level::create_indoor());
    compare(criterion, "against a wall", &Level::with_a_wall());
}
