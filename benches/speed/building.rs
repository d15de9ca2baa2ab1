//! Making, editing and checking terrains, beside making rapier's heightfield.

use criterion::Criterion;
use surefoot::rapier3d::prelude::{ColliderBuilder, ColliderSet, PhysicsWorld, RigidBodyBuilder};
use surefoot::{Region, Terrain, Vector};

use crate::heightfield;
use crate::levels::generate_mountains;

/// Both builders start with a copy of the same heights.
fn build(criterion: &mut Criterion, terrain: &Terrain) {
    let mut group = criterion.benchmark_group(format!("build/{}", terrain.rows()));
    let new = || Terrain::new(terrain.heights().clone(), 1.0).unwrap();
    group.bench_function("new", |bencher| bencher.iter(new));
    group.bench_function("new and attach", |bencher| {
        bencher.iter(|| new().attach(&mut ColliderSet::new()))
    });
    group.bench_function("rapier", |bencher| bencher.iter(|| heightfield(terrain)));
}

/// Edits of 16 × 16, in the middle of a tile and where four tiles meet.
fn edit(criterion: &mut Criterion, mut terrain: Terrain) {
    let mut group = criterion.benchmark_group(format!("edit/{}", terrain.rows()));
    let mut colliders = ColliderSet::new();
    terrain.attach(&mut colliders);
    for (name, start) in [("in a tile", 50), ("on a corner", 112)] {
        let region = Region::new(start..start + 16, start..start + 16);
        group.bench_function(format!("heights {name}"), |bencher| {
            bencher.iter(|| {
                terrain.edit_heights(&region, &mut colliders, |sample| -sample.height).unwrap()
            });
        });
    }
    group.bench_function("tile mesh", |bencher| bencher.iter(|| terrain.tile(0).unwrap().mesh()));
    let region = Region::new(112..128, 112..128);
    group.bench_function("holes on a corner", |bencher| {
        bencher
            .iter(|| terrain.edit_holes(&region, &mut colliders, |row, _| row % 2 == 0).unwrap());
    });
}

/// Edits of 16 × 16 that carry up to 64 crates, in a world with 1,000 more elsewhere.
fn carry_bodies(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("edit/carry");
    for (carried_count, distant_count) in [(0, 0), (0, 1000), (64, 0), (64, 1000)] {
        let mut terrain = Terrain::from_fn(1025, 1025, 1.0, |_, _| 0.0).unwrap();
        let mut world = PhysicsWorld::new();
        terrain.attach_to_world(&mut world);
        for (count, start) in [(carried_count, 50.5), (distant_count, 200.0)] {
            for index in 0..count {
                let [x, z] = [index % 8, index / 8].map(|offset| start + offset as f32 * 2.0);
                let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.5, z));
                world.insert(body, ColliderBuilder::cuboid(0.4, 0.5, 0.4));
            }
        }
        let region = Region::new(50..66, 50..66);
        group.bench_function(format!("{carried_count} of {}", world.bodies.len()), |bencher| {
            bencher.iter(|| {
                terrain.edit_heights(&region, &mut world, |sample| sample.height + 0.001).unwrap()
            });
        });
    }
}

fn inspect(criterion: &mut Criterion, mut terrain: Terrain) {
    let mut group = criterion.benchmark_group(format!("whole/{}", terrain.rows()));
    let mut colliders = ColliderSet::new();
    terrain.attach(&mut colliders);
    group.bench_function("mesh", |bencher| bencher.iter(|| terrain.mesh()));
    group.bench_function("cross_check", |bencher| {
        bencher.iter(|| terrain.cross_check(&colliders).unwrap())
    });
    #[cfg(feature = "serde")]
    {
        let bytes = postcard::to_vec(&terrain).unwrap();
        group
            .bench_function("save", |bencher| bencher.iter(|| postcard::to_vec(&terrain).unwrap()));
        group.bench_function("load", |bencher| {
            bencher.iter(|| postcard::from_bytes::<Terrain>(&bytes).unwrap())
        });
    }
}

pub fn all(criterion: &mut Criterion) {
    for side in [257, 1025, 4097, 8193] {
        let terrain = generate_mountains(side, 1.0, 1);
        build(criterion, &terrain);
        if side <= 1025 {
            inspect(criterion, terrain.clone());
        }
        edit(criterion, terrain);
    }
    carry_bodies(criterion);
}
