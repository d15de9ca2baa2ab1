//! The terrain, without characters.

mod attachment;
mod bad_input;
mod carry;
mod colliders;
mod contacts;
mod edits;
mod rays;
mod surface;

use fastrand::Rng;
use surefoot::rapier3d::prelude::{Cuboid, PhysicsWorld};
use surefoot::{Diagonal, Terrain, Vector};

use crate::support::{find_max, oracle, sample_range};

fn create_world(terrain: &mut Terrain) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    terrain.attach_to_world(&mut world);
    world
}

fn step_world(world: &mut PhysicsWorld, step_count: usize) {
    (0..step_count).for_each(|_| world.step());
}

/// The vertices and triangles of a 1 m cube.
fn create_cube_mesh() -> (Vec<Vector>, Vec<[u32; 3]>) {
    Cuboid::new(Vector::splat(0.5)).to_trimesh()
}

/// The least height of `points` above the terrain, in metres.
fn compute_clearance(terrain: &Terrain, points: impl Iterator<Item = Vector>) -> f32 {
    -find_max(
        points.map(|point| oracle::compute_height(terrain, point.x, point.z) as f32 - point.y),
    )
}

/// A small jagged terrain of any shape, cell size, origin and diagonal.
fn any_terrain(rng: &mut Rng) -> Terrain {
    let (rows, columns) = (rng.usize(2..40), rng.usize(2..40));
    let cell = [sample_range(rng, 0.1, 4.0), sample_range(rng, 0.1, 4.0)];
    let origin = [(); 3].map(|()| sample_range(rng, -100.0, 100.0));
    let diagonal = if rng.bool() { Diagonal::Anti } else { Diagonal::Main };
    let terrain =
        Terrain::from_fn(rows, columns, cell, |_, _| sample_range(rng, -2.0, 2.0)).unwrap();
    terrain.with_origin(origin).unwrap().with_diagonal(diagonal).unwrap()
}

/// The X and Z of random points, and of points on vertices, edges, diagonals and borders.
fn awkward_points(terrain: &Terrain, rng: &mut Rng) -> Vec<[f32; 2]> {
    let (bounds, [cell_x, cell_z]) = (terrain.bounds(), terrain.cell_size());
    let mut points = Vec::new();
    for _ in 0..60 {
        let (row, column) = (rng.usize(..terrain.rows() - 1), rng.usize(..terrain.columns() - 1));
        let (s, t) = (rng.f32(), rng.f32());
        for (u, v) in [(s, t), (0.0, 0.0), (1.0, 1.0), (s, 0.0), (0.0, t), (s, s), (s, 1.0 - s)] {
            let x = (bounds.mins.x + (column as f32 + u) * cell_x).min(bounds.maxs.x);
            let z = (bounds.mins.z + (row as f32 + v) * cell_z).min(bounds.maxs.z);
            points.push([x, z]);
        }
        let [x, z] = points[points.len() - 7];
        points.extend([
            [x, bounds.mins.z],
            [x, bounds.maxs.z],
            [bounds.mins.x, z],
            [bounds.maxs.x, z],
        ]);
    }
    let corners = bounds.vertices().map(|corner| [corner.x, corner.z]);
    points.into_iter().chain(corners).collect()
}
