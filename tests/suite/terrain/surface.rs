//! Heights, normals and meshes.

use fastrand::Rng;
use surefoot::nalgebra::{DMatrix, Vector3};
use surefoot::rapier3d::parry::query::PointQuery;
use surefoot::{Heightmap, ReadOptions, Region, Terrain, Vector};

use super::{any_terrain, awkward_points};
use crate::support::*;

#[test]
fn heights_follow_the_formula_on_vertices_edges_diagonals_and_borders() {
    for mut rng in get_seeds(100).map(Rng::with_seed) {
        let terrain = any_terrain(&mut rng);
        for [x, z] in awkward_points(&terrain, &mut rng) {
            let expected = oracle::compute_height(&terrain, x, z) as f32;
            assert_near(
                terrain.height_at(x, z).unwrap(),
                expected,
                f32::EPSILON * (expected.abs() + 1.0),
            );
        }
    }
}

#[test]
fn samples_come_back_exactly_with_rows_along_z() {
    let height = |row: usize, column: usize| (row * 7 + column) as f32 * 0.1;
    let rows: Vec<f32> = (0..3 * 5).map(|index| height(index / 5, index % 5)).collect();
    let terrains = [
        Terrain::new(DMatrix::from_fn(3, 5, height), [2.0, 0.5]),
        Terrain::from_fn(3, 5, [2.0, 0.5], height),
        Terrain::from_row_slice(3, 5, &rows, [2.0, 0.5]),
    ];
    for terrain in terrains {
        let terrain = terrain.unwrap().with_origin(Vector3::new(-4.0, 0.0, 1.0)).unwrap();
        for (row, column) in (0..3).flat_map(|row| (0..5).map(move |column| (row, column))) {
            let (x, z) = (column as f32 * 2.0 - 4.0, row as f32 * 0.5 + 1.0);
            assert_eq!(terrain.height_at(x, z), Some(height(row, column)));
        }
    }
}

#[test]
fn there_is_no_ground_just_off_the_grid_or_at_nan() {
    let terrain = Terrain::from_fn(4, 6, 1.0, |_, _| 1.0).unwrap();
    for outside in [-1e-30, -0.5, 5f32.next_up(), 1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]
    {
        assert_eq!(terrain.height_at(outside, 1.0), None, "x = {outside}");
        assert_eq!(terrain.ground_at(1.0, outside), None, "z = {outside}");
    }
    assert_eq!(terrain.height_at(-0.0, 3.0), Some(1.0));
    assert_eq!(terrain.height_at(5.0, 3f32.next_up()), None);
}

#[test]
fn the_ground_is_the_triangle_under_the_point() {
    for mut rng in get_seeds(30).map(Rng::with_seed) {
        let terrain = any_terrain(&mut rng);
        for [x, z] in awkward_points(&terrain, &mut rng) {
            let ground = terrain.ground_at(x, z).unwrap();
            assert_eq!(Some(ground.height), terrain.height_at(x, z));
            assert!(
                ground.triangle.distance_to_local_point(Vector::new(x, ground.height, z), true)
                    < 1e-3
            );
            assert!(ground.normal.distance(ground.triangle.normal().unwrap()) < 1e-3);
            assert_near(ground.slope().cos(), ground.normal.y, 1e-5);
        }
    }
}

#[test]
fn a_void_takes_the_four_cells_around_it_and_leaves_their_rim() {
    let terrain = Terrain::from_fn(
        5,
        5,
        1.0,
        |row, column| if (row, column) == (2, 2) { f32::NAN } else { 1.0 },
    )
    .unwrap();
    for (x, z) in [(2.0, 2.0), (1.01, 1.01), (2.99, 1.5), (1.5, 2.99)] {
        assert_eq!(terrain.height_at(x, z), None);
    }
    for (x, z) in [(1.0, 1.0), (1.0, 2.0), (2.5, 1.0), (3.0, 2.0), (2.0, 3.0), (0.5, 0.5)] {
        assert_eq!(terrain.height_at(x, z), Some(1.0), "at {x}, {z}");
    }
    assert_eq!(terrain.mesh().indices.len(), 2 * (16 - 4));
    assert!(
        terrain.mesh().positions.as_flattened().iter().all(|coordinate| coordinate.is_finite())
    );
}

#[test]
fn a_batch_has_the_bits_of_single_queries() {
    for mut rng in get_seeds(40).map(Rng::with_seed) {
        let mut terrain = any_terrain(&mut rng);
        let cells = Region::new(0..terrain.rows() - 1, 0..terrain.columns() - 1);
        let share_of_holes = rng.choice([0.0, 0.2]).unwrap();
        let _ = terrain.edit_holes(&cells, None, |_, _| rng.f32() < share_of_holes).unwrap();
        let mut points = awkward_points(&terrain, &mut rng);
        points.extend([[f32::NAN, 0.0], [1e30, -1e30], [-500.0, 0.0], [0.0, f32::INFINITY]]);
        rng.shuffle(&mut points);
        let mut heights = vec![0.0; points.len()];
        terrain.heights_at(&points, &mut heights).unwrap();
        for ([x, z], height) in points.into_iter().zip(heights) {
            assert_eq!(
                (!height.is_nan()).then_some(height.to_bits()),
                terrain.height_at(x, z).map(f32::to_bits)
            );
        }
    }
}

#[test]
fn the_mesh_is_the_surface_and_faces_up() {
    for mut rng in get_seeds(20).map(Rng::with_seed) {
        let terrain = any_terrain(&mut rng);
        let mesh = terrain.mesh();
        assert_eq!(mesh.indices.len(), 2 * (terrain.rows() - 1) * (terrain.columns() - 1));
        for corners in &mesh.indices {
            let [a, b, c] = corners.map(|index| Vector::from(mesh.positions[index as usize]));
            let middle = (a + b + c) / 3.0;
            assert!((b - a).cross(c - a).y > 0.0);
            assert_near(terrain.height_at(middle.x, middle.z).unwrap(), middle.y, 2e-3);
        }
        assert_eq!((mesh.uvs[0], mesh.uvs[mesh.uvs.len() - 1]), ([0.0; 2], [1.0; 2]));
    }
}

#[test]
fn tiles_and_coarse_meshes_cover_the_grid_with_its_normals() {
    let terrain =
        Terrain::from_fn(300, 270, [1.0, 2.0], |row, column| row as f32 + column as f32 * 0.25)
            .unwrap();
    let normal = Vector::new(-0.25, 1.0, -0.5).normalize();
    let meshes: Vec<_> = terrain.tiles().map(|tile| tile.mesh()).collect();
    assert_eq!(meshes.iter().map(|mesh| mesh.indices.len()).sum::<usize>(), 2 * 299 * 269);
    assert!(
        meshes
            .iter()
            .flat_map(|mesh| &mesh.normals)
            .all(|&found| normal.distance(found.into()) < 1e-6)
    );

    let coarse = terrain.mesh_of(&Region::new(0..10, 4..12), 4).unwrap();
    assert_eq!((coarse.positions.len(), coarse.indices.len()), (4 * 3, 2 * 3 * 2));
    assert_eq!(coarse.positions[coarse.positions.len() - 1], [12.0, 13.0, 20.0]);
}

#[test]
fn a_terrain_takes_at_most_six_bytes_a_sample() {
    let mut kept = None;
    let counts =
        allocation_counter::measure(|| kept = Terrain::from_fn(513, 513, 1.0, |_, _| 0.0).ok());
    assert!(kept.is_some() && counts.bytes_max <= 6 * 513 * 513, "{counts:?}");
}

#[test]
fn a_heightmap_becomes_a_scaled_terrain() {
    let file = "ncols 2\nnrows 2\ncellsize 30\n1 2\n3 4\n";
    let map = Heightmap::from_bytes("square.asc", file, &ReadOptions::default()).unwrap();
    assert!(map.clone().into_terrain(1.0, f32::NAN).is_err());
    assert_eq!(map.into_terrain([2.0, 5.0], 10.0).unwrap().height_at(0.0, 5.0), Some(30.0));
}
