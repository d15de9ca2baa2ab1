//! Heights, rays and meshes.

use std::collections::HashMap;

use surefoot::{Mesh, Scene};

use super::*;

#[test]
fn heights_holes_and_bounds_equal_those_of_one_grid() {
    for_each_seed(40, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let pair = Pair::generate(rng);
        pair.assert_same_ground(rng);
        let (Pair { grid, chunks, .. }, first_line) = (&pair, pair.get_first_line());
        assert_eq!(chunks.bounds(), grid.bounds());
        for (row, column) in (0..grid.rows()).flat_map(|r| (0..grid.columns()).map(move |c| (r, c)))
        {
            let is_hole = chunks.is_hole(row as i64 + first_line, column as i64 + first_line);
            assert_eq!(is_hole, grid.is_hole(row, column));
        }
        let points = Vec::from_iter((0..100).map(|_| pair.sample_point(rng)).map(|p| [p.x, p.z]));
        let (mut actual, mut expected) = ([0.0; 100], [0.0; 100]);
        chunks.heights_at(&points, &mut actual).unwrap();
        grid.heights_at(&points, &mut expected).unwrap();
        assert_eq!(actual.map(f32::to_bits), expected.map(f32::to_bits));
    });
}

#[test]
fn rays_equal_those_of_one_grid() {
    for_each_seed(60, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let pair = Pair::generate(rng);
        let (bounds, mut hit_count) = (pair.grid.bounds(), 0);
        for _ in 0..2000 {
            let origin = pair.sample_point(rng);
            let mut direction = pair.sample_point(rng) - origin;
            match rng.u8(..8) {
                0 => direction.x = 0.0,
                1 => direction.z = -0.0,
                2 => direction = Vector::NEG_Y,
                _ => {}
            }
            // The far border is a rounded coordinate, which one grid moves onto its last line.
            let is_on_far_border = origin.x == bounds.maxs.x || origin.z == bounds.maxs.z;
            if is_on_far_border && bounds.mins.x == 0.0 {
                continue;
            }
            let (ray, max_time) =
                (Ray::new(origin, direction), rng.choice([0.5, f32::INFINITY]).unwrap());
            let expected = pair.grid.cast_ray(&ray, max_time);
            assert_eq!(pair.chunks.cast_ray(&ray, max_time), expected, "{ray:?}");
            hit_count += usize::from(expected.is_some());
        }
        assert!(hit_count > 200, "only {hit_count} rays hit");
    });
}

#[test]
fn sphere_casts_equal_those_of_one_grid() {
    for_each_seed(12, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let pair = Pair::generate(rng);
        for _ in 0..100 {
            let (origin, radius) = (pair.sample_point(rng), rng.choice([0.2, 1.5]).unwrap());
            let direction = sample_direction(rng) - Vector::Y * rng.f32();
            let [actual, expected] = [Scene::from_chunks(&pair.chunks), Scene::new(&pair.grid)]
                .map(|scene| scene.cast_sphere(origin, radius, direction, 50.0).unwrap());
            assert_eq!(actual, expected);
        }
    });
}

#[test]
fn a_cast_crosses_any_number_of_missing_chunks() {
    let mut chunks = create_flat_chunks(&[[0, 0], [i32::MAX, 0], [i32::MIN, i32::MIN]]);
    let ramp = DMatrix::from_fn(17, 17, |_, column| column as f32);
    chunks.insert_chunk([-4096, 0], ramp, None).unwrap();
    let cast = |direction| {
        chunks.cast_ray(&Ray::new(Vector::new(8.0, 4.0, 8.0), direction), f32::INFINITY)
    };
    assert_eq!(cast(Vector::NEG_X).unwrap().time_of_impact, 8.0 + 4096.0 * 16.0 - 4.0);
    assert_eq!([Vector::X, Vector::ONE, Vector::ZERO, Vector::NAN].map(cast), [None; 4]);

    let (scene, origin) = (Scene::from_chunks(&chunks), Vector::new(8.0, 4.0, 8.0));
    let cast = |direction| scene.cast_sphere(origin, 0.5, direction, f32::INFINITY).unwrap();
    assert_eq!(cast(Vector::X), None);
}

/// The positions and normals of each triangle's corners, as bits, with the triangle's count.
fn collect_triangles(mesh: &Mesh) -> HashMap<[[[u32; 3]; 2]; 3], usize> {
    let get_vertex = |index: u32| {
        [&mesh.positions, &mesh.normals].map(|list| list[index as usize].map(f32::to_bits))
    };
    let mut counts = HashMap::new();
    for corners in &mesh.indices {
        *counts.entry(corners.map(get_vertex)).or_default() += 1;
    }
    counts
}

#[test]
fn meshes_have_the_triangles_and_normals_of_one_grid() {
    for_each_seed(12, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let pair = Pair::generate(rng);
        assert!(collect_triangles(&pair.chunks.mesh()) == collect_triangles(&pair.grid.mesh()));
        let cells = pair.sample_cells(40, rng);
        let part = pair.chunks.mesh_of(&pair.to_world(&cells), 1).unwrap();
        assert!(
            collect_triangles(&part) == collect_triangles(&pair.grid.mesh_of(&cells, 1).unwrap())
        );
    });
}

#[test]
fn a_lone_chunk_has_the_tiles_of_a_terrain() {
    let grid = Terrain::new(generate_hills(301, 1.0, 1).heights().clone(), 1.0).unwrap();
    let pair = Pair::new(grid, 300, &mut Rng::with_seed(1));
    assert_eq!(pair.chunks.tiles().count(), 9);
    for ((_, actual), expected) in pair.chunks.tiles().zip(pair.grid.tiles()) {
        assert_eq!(actual.cells(), expected.cells());
        assert!(actual.mesh() == expected.mesh());
    }
}
