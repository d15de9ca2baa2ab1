//! Levels for the tests and the benchmarks. The random ones use only exact IEEE 754 arithmetic.

use fastrand::Rng;
use surefoot::rapier3d::prelude::ColliderBuilder;
use surefoot::{Terrain, Vector};

/// A random number from `low` to `high`.
pub fn sample_range(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * (rng.u32(..1 << 24) as f32 / (1 << 24) as f32)
}

/// A random horizontal unit vector.
pub fn sample_direction(rng: &mut Rng) -> Vector {
    Vector::new(sample_range(rng, -1.0, 1.0), 0.0, sample_range(rng, -1.0, 1.0))
        .normalize_or(Vector::X)
}

/// A random point on the ground, within this fraction of the terrain around its centre.
pub fn sample_ground_point(terrain: &Terrain, fraction: f32, rng: &mut Rng) -> Vector {
    let (centre, half) = (terrain.bounds().center(), terrain.bounds().half_extents() * fraction);
    loop {
        let x = centre.x + sample_range(rng, -half.x, half.x);
        let z = centre.z + sample_range(rng, -half.z, half.z);
        if let Some(y) = terrain.height_at(x, z) {
            return Vector::new(x, y, z);
        }
    }
}

/// A centred square terrain whose height is a function of the world's X and Z.
pub fn create_terrain(
    side_samples: usize,
    cell_size: f32,
    height: impl Fn(f32, f32) -> f32,
) -> Terrain {
    let get_coordinate =
        |index: usize| (index as f32 - (side_samples - 1) as f32 / 2.0) * cell_size;
    let terrain = Terrain::from_fn(side_samples, side_samples, cell_size, |row, column| {
        height(get_coordinate(column), get_coordinate(row))
    });
    terrain.and_then(Terrain::centred).unwrap()
}

/// Five octaves of smooth noise, the longest 64 cells long. Slopes grow with `roughness`.
pub fn generate_terrain(side_samples: usize, cell_size: f32, roughness: f32, seed: u64) -> Terrain {
    create_terrain(side_samples, cell_size, |x, z| {
        let octave = |index: u64| {
            let length = cell_size * (64 >> index) as f32;
            sample_noise(x / length, z / length, seed * 8 + index) * length
        };
        (0..5).map(octave).sum::<f32>() * roughness
    })
}

/// Walkable everywhere.
pub fn generate_hills(side_samples: usize, cell_size: f32, seed: u64) -> Terrain {
    generate_terrain(side_samples, cell_size, 0.1, seed)
}

/// About 28% of the area is steeper than 45°.
pub fn generate_mountains(side_samples: usize, cell_size: f32, seed: u64) -> Terrain {
    generate_terrain(side_samples, cell_size, 0.36, seed)
}

/// Rotated boxes, from kerbs to walls, one per `area` square metres of the terrain.
pub fn generate_boxes(terrain: &Terrain, area: f32, rng: &mut Rng) -> Vec<ColliderBuilder> {
    let size = terrain.bounds().extents();
    let sample_box = |_| {
        let [x, y, z] = [0.3, 0.1, 0.3].map(|min| sample_range(rng, min, 1.5));
        let rotation = Vector::Y * sample_range(rng, 0.0, 3.0);
        ColliderBuilder::cuboid(x, y, z)
            .rotation(rotation)
            .translation(sample_ground_point(terrain, 1.0, rng))
    };
    (0..(size.x * size.z / area) as usize).map(sample_box).collect()
}

fn sample_noise(x: f32, z: f32, seed: u64) -> f32 {
    let corner = |x_offset: i64, z_offset: i64| {
        let key = ((x.floor() as i64 + x_offset) << 20) + z.floor() as i64 + z_offset;
        sample_range(
            &mut Rng::with_seed((key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ seed << 40),
            -1.0,
            1.0,
        )
    };
    let blend = |from: f32, to: f32, fraction: f32| {
        from + (to - from) * fraction * fraction * (3.0 - 2.0 * fraction)
    };
    let row = |z_offset| blend(corner(0, z_offset), corner(1, z_offset), x - x.floor());
    blend(row(0), row(1), z - z.floor())
}
