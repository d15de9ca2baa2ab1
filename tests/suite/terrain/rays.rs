//! Rays, against brute force over every triangle.

use fastrand::Rng;
use surefoot::nalgebra::Vector3;
use surefoot::rapier3d::prelude::*;
use surefoot::{Region, Terrain};

use super::{any_terrain, awkward_points};
use crate::support::*;

/// The first hit in double precision, on triangles that are grown by a share of their size.
fn brute_force(triangles: &[Triangle], ray: &Ray, growth: f64) -> Option<f64> {
    let wide = |vector: Vector| Vector3::from(vector.to_array().map(f64::from));
    let times = triangles.iter().filter_map(|triangle| {
        let (a, direction) = (wide(triangle.a), wide(ray.dir));
        let (ab, ac, offset) = (wide(triangle.b) - a, wide(triangle.c) - a, wide(ray.origin) - a);
        let volume = direction.cross(&ac).dot(&ab);
        let (u, v) = (
            direction.cross(&ac).dot(&offset) / volume,
            offset.cross(&ab).dot(&direction) / volume,
        );
        let time = offset.cross(&ab).dot(&ac) / volume;
        (u.min(v).min(1.0 - u - v) >= -growth && time >= 0.0).then_some(time)
    });
    times.reduce(f64::min)
}

#[test]
fn rays_from_anywhere_match_brute_force() {
    let mut hits = 0;
    for mut rng in get_seeds(60).map(Rng::with_seed) {
        let mut terrain = if rng.u8(..4) == 0 {
            generate_mountains(70, 1.0, rng.u64(..99))
        } else {
            any_terrain(&mut rng)
        };
        let cells = Region::new(0..terrain.rows() - 1, 0..terrain.columns() - 1);
        let share_of_holes = rng.choice([0.0, 0.1]).unwrap();
        let _ = terrain.edit_holes(&cells, None, |_, _| rng.f32() < share_of_holes).unwrap();
        let (triangles, bounds) = (oracle::collect_triangles(&terrain, &cells), terrain.bounds());
        for _ in 0..150 {
            let mut near = |spread: f32| {
                bounds.center()
                    + bounds.half_extents()
                        * Vector::from([(); 3].map(|()| sample_range(&mut rng, -spread, spread)))
            };
            let (origin, target) = (near(2.0), near(1.0));
            let axes = rng
                .choice([
                    Vector::ONE,
                    Vector::ONE,
                    1.0 - Vector::X,
                    1.0 - Vector::Y,
                    Vector::Y,
                    Vector::X,
                ])
                .unwrap();
            let ray = Ray::new(origin, ((target - origin) * axes).normalize());
            let hit = terrain.cast_ray(&ray, f32::INFINITY);
            let time = hit.map_or(f64::INFINITY, |hit| hit.time_of_impact.into());
            let [earliest, latest] = [1e-3, -1e-3]
                .map(|growth| brute_force(&triangles, &ray, growth).unwrap_or(f64::INFINITY));
            assert!(
                (earliest - 0.01..=latest + 0.01).contains(&time),
                "{ray:?}: {time} is not {earliest}"
            );
            if let Some(hit) = hit {
                hits += 1;
                assert!(
                    hit.triangle.distance_to_local_point(ray.point_at(hit.time_of_impact), true)
                        < 1e-3
                );
                assert!(
                    hit.normal.dot(ray.dir) <= 0.0
                        && hit.normal.dot(hit.triangle.normal().unwrap()).abs() > 0.999
                );
                assert_eq!(terrain.cast_ray(&ray, hit.time_of_impact * 0.999), None);
            }
        }
    }
    assert!(hits > 2000);
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex() {
    for mut rng in get_seeds(40).map(Rng::with_seed) {
        let terrain = generate_hills(33, rng.choice([1.0, 0.3, 0.25]).unwrap(), rng.u64(..99));
        let inner = terrain.bounds().half_extents().x - 0.01;
        for [x, z] in awkward_points(&terrain, &mut rng)
            .into_iter()
            .filter(|point| point.iter().all(|at| at.abs() < inner))
        {
            let target = Vector::new(x, terrain.height_at(x, z).unwrap(), z);
            let ways = [
                Vector::ZERO,
                Vector::X,
                Vector::NEG_Z,
                Vector::ONE,
                Vector::new(1.0, 0.0, -1.0),
                sample_direction(&mut rng),
            ];
            for direction in ways.into_iter().flat_map(|way| [way.with_y(-2.0), way.with_y(2.0)]) {
                let hit = terrain.cast_ray(&Ray::new(target - direction * 4.0, direction), 100.0);
                assert_near(hit.expect("the ray slipped through").time_of_impact, 4.0, 1e-4);
            }
        }
    }
}

#[test]
fn rays_that_make_no_sense_hit_nothing() {
    let (terrain, above) = (create_flat_terrain(), Vector::Y);
    let rays = [
        (above, Vector::ZERO),
        (above, Vector::NAN),
        (Vector::NAN, -above),
        (above, Vector::NEG_INFINITY),
    ];
    for (origin, direction) in rays {
        assert_eq!(terrain.cast_ray(&Ray::new(origin, direction), 10.0), None);
    }
    for limit in [-1.0, f32::NAN] {
        assert_eq!(terrain.cast_ray(&Ray::new(above, -above), limit), None);
    }
    let all_void = Terrain::from_fn(9, 9, 1.0, |_, _| f32::NAN).unwrap();
    assert_eq!(all_void.cast_ray(&Ray::new(above, Vector::new(1.0, -1.0, 1.0)), 10.0), None);
}

#[test]
fn rays_along_the_rims_of_a_hole_hit_them() {
    let terrain =
        Terrain::from_fn(9, 9, 1.0, |_, column| if column == 5 { f32::NAN } else { 0.0 }).unwrap();
    for (x, expected) in [(4.0, Some(1.0)), (6.0, Some(1.0)), (4.001, None), (5.0, None)] {
        let ray = Ray::new(Vector::new(x, 1.0, 1.5), Vector::new(0.0, -1.0, 1.0));
        assert_eq!(terrain.cast_ray(&ray, 9.0).map(|hit| hit.time_of_impact), expected);
    }
}
