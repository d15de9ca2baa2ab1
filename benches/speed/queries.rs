//! Heights and rays, beside rapier's ray cast. Each time is for 10,000 random queries.

use std::hint::black_box;

use criterion::Criterion;
use fastrand::Rng;
use surefoot::Terrain;
use surefoot::rapier3d::prelude::*;

use crate::heightfield;
use crate::levels::{generate_mountains, sample_direction, sample_ground_point, sample_range};

const COUNT: usize = 10_000;
const RANGE: f32 = 2000.0;

fn rays(terrain: &Terrain, lift: f32, direction: fn(&mut Rng) -> Vector) -> Vec<Ray> {
    let mut rng = Rng::with_seed(1);
    (0..COUNT)
        .map(|_| {
            Ray::new(
                sample_ground_point(terrain, 1.0, &mut rng) + Vector::Y * lift,
                direction(&mut rng),
            )
        })
        .collect()
}

fn each<T>(criterion: &mut Criterion, name: String, rays: &[Ray], query: impl Fn(&Ray) -> T) {
    criterion.bench_function(&name, |bencher| {
        bencher.iter(|| rays.iter().for_each(|ray| _ = black_box(query(ray))))
    });
}

pub fn all(criterion: &mut Criterion) {
    for side in [257, 1025, 4097] {
        let terrain = generate_mountains(side, 1.0, 1);
        let collider = heightfield(&terrain);
        let rapier = |ray: &Ray| collider.shape().cast_ray(collider.position(), ray, RANGE, true);

        let down = rays(&terrain, 2.0, |_| Vector::NEG_Y);
        let points: Vec<_> = down.iter().map(|ray| [ray.origin.x, ray.origin.z]).collect();
        let mut heights = vec![0.0; COUNT];
        each(criterion, format!("height/{side}/height_at"), &down, |ray| {
            terrain.height_at(ray.origin.x, ray.origin.z)
        });
        criterion.bench_function(&format!("height/{side}/heights_at"), |bencher| {
            bencher.iter(|| terrain.heights_at(&points, black_box(&mut heights)).unwrap());
        });
        each(criterion, format!("height/{side}/ground_at"), &down, |ray| {
            terrain.ground_at(ray.origin.x, ray.origin.z)
        });
        each(criterion, format!("height/{side}/rapier"), &down, rapier);

        for (name, lift) in [("eye level", 1.7), ("long", 60.0)] {
            let rays = rays(&terrain, lift, |rng| {
                sample_direction(rng).with_y(sample_range(rng, -0.2, 0.0)).normalize()
            });
            each(criterion, format!("ray/{name} {side}/cast_ray"), &rays, |ray| {
                terrain.cast_ray(ray, RANGE)
            });
            each(criterion, format!("ray/{name} {side}/rapier"), &rays, rapier);
        }
    }
}
