//! The ground's levels of detail, and its colouring.

use surefoot::nalgebra::DMatrix;
use surefoot::rapier3d::parry::query::RayCast;
use surefoot::rapier3d::prelude::{Ray, Triangle};
use surefoot::{Terrain, Vector};

use crate::sim::brush::{Brush, Stroke};
use crate::sim::chunk_mesh::{ChunkMesh, Colouring, STEEP_FROM};
use crate::sim::chunks::Chunk;
use crate::support::{default_scene, valley};

fn meshes(terrain: &Terrain, player: Vector, colouring: &Colouring) -> Vec<(Chunk, ChunkMesh)> {
    let with_mesh =
        |chunk: Chunk| (chunk.clone(), ChunkMesh::new(terrain, &chunk, colouring).unwrap());
    Chunk::cover(terrain, player).into_iter().map(with_mesh).collect()
}

fn triangle(mesh: &ChunkMesh, corners: [u32; 3]) -> Triangle {
    corners.map(|corner| mesh.positions[corner as usize]).into()
}

#[test]
fn chunks_cover_each_cell_once_and_are_exact_near_the_player() {
    for (rows, columns) in [(2, 2), (34, 700), (513, 513), (1000, 259)] {
        let terrain = Terrain::from_fn(rows, columns, [2.0, 3.0], |_, _| 0.0).unwrap();
        let (player_row, player_column) = (rows / 3, columns - 1);
        let player = Vector::new(2.0 * player_column as f32, 0.0, 3.0 * player_row as f32);
        let mut covered = DMatrix::<u8>::zeros(rows - 1, columns - 1);
        for Chunk { cells, stride } in Chunk::cover(&terrain, player) {
            let is_near = cells.rows.clone().any(|row| row.abs_diff(player_row) < 32)
                && cells.columns.clone().any(|column| column.abs_diff(player_column) < 32);
            assert!(stride == 1 || !is_near, "{cells} have a stride of {stride}");
            covered.view_range_mut(cells.rows, cells.columns).add_scalar_mut(1);
        }
        assert!(covered.iter().all(|&times| times == 1), "{rows} × {columns}");
    }
}

#[test]
fn a_large_map_is_drawn_with_few_triangles() {
    let terrain = Terrain::from_fn(4097, 4097, 1.0, |_, _| 0.0).unwrap();
    let drawn = meshes(&terrain, Vector::new(1500.0, 0.0, 2100.0), &Colouring::new(&terrain, 1.0));
    let triangles: usize = drawn.iter().map(|(_, mesh)| mesh.triangles.len()).sum();
    assert!(triangles < 350_000, "{triangles}");
}

#[test]
fn no_ray_slips_between_chunks_of_different_strides() {
    let mut random = fastrand::Rng::with_seed(1);
    let terrain = Terrain::from_fn(33, 257, 1.0, |_, _| 10.0 * random.f32()).unwrap();
    let drawn = meshes(&terrain, Vector::ZERO, &Colouring::new(&terrain, 1.0));
    let triangles: Vec<_> = drawn
        .iter()
        .flat_map(|(_, mesh)| mesh.triangles.iter().map(|&corners| triangle(mesh, corners)))
        .collect();
    assert!(drawn.iter().any(|(chunk, _)| chunk.stride > 1));

    // From above, the first thing on each ray must face it. Through a crack, it would be a back.
    for seam in drawn.iter().map(|(chunk, _)| chunk.cells.columns.start).filter(|&x| x > 0) {
        for side in [-1.0, 1.0].repeat(100) {
            let target = Vector::new(seam as f32, 10.0 * random.f32(), 1.0 + 30.0 * random.f32());
            let direction = Vector::new(side, -8.0, 0.0);
            let ray = Ray::new(target - 2.0 * direction, direction);
            let facing = triangles.iter().filter(|face| face.scaled_normal().dot(direction) < 0.0);
            let first = |faces: &mut dyn Iterator<Item = &Triangle>| {
                faces.filter_map(|face| face.cast_local_ray(&ray, 10.0, false)).reduce(f32::min)
            };
            let front = first(&mut { facing }).expect("the ray falls through");
            assert!(front <= first(&mut triangles.iter()).unwrap() + 1e-4, "{ray:?}");
        }
    }
}

#[test]
fn near_triangles_have_the_steep_colour_if_they_are_over_the_limit() {
    let terrain = valley().terrain;
    for max_slope in [0.3, 0.8] {
        let drawn = meshes(&terrain, Vector::ZERO, &Colouring::new(&terrain, max_slope));
        let mut steep_ones = 0;
        for (_, mesh) in drawn.iter().filter(|(chunk, _)| chunk.stride == 1) {
            for &corners in &mesh.triangles {
                let face = triangle(mesh, corners);
                let slope = terrain.ground_at(face.center().x, face.center().z).unwrap().slope();
                let is_skirt = face.scaled_normal().y == 0.0;
                if !is_skirt && (slope - max_slope).abs() > 1e-4 {
                    let looks_steep = corners.map(|at| mesh.uvs[at as usize].x > STEEP_FROM);
                    assert_eq!(looks_steep, [slope > max_slope; 3], "{face:?}");
                    steep_ones += u32::from(slope > max_slope);
                }
            }
        }
        assert!(steep_ones > 100, "{steep_ones}");
    }
}

#[test]
fn a_stroke_rebuilds_every_chunk_that_it_changes_and_few_others() {
    let mut sim = default_scene();
    let colouring = Colouring::new(&sim.terrain, 0.8);
    for x in 24..40 {
        let before = meshes(&sim.terrain, Vector::ZERO, &colouring);
        let centre = Vector::new(x as f32 + 0.5, 0.0, 10.0);
        let samples = Brush::new(&sim.terrain).apply(&mut sim, Stroke::Dig, centre, 0.5).unwrap();
        let (rebuilt, kept): (Vec<_>, Vec<_>) =
            before.iter().partition(|(chunk, _)| chunk.shows(&samples));
        assert!((1..=2).contains(&rebuilt.len()));
        for (chunk, old) in kept {
            let new = ChunkMesh::new(&sim.terrain, chunk, &colouring).unwrap();
            assert!(old.positions == new.positions && old.normals == new.normals, "{chunk:?}");
        }
    }
}
