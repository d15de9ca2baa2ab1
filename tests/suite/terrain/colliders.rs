//! The rapier colliders, and the cross-check against them.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Diagonal, Error, Terrain};

use super::{any_terrain, awkward_points};
use crate::support::*;

fn attached(mut terrain: Terrain) -> (Terrain, ColliderSet) {
    let mut colliders = ColliderSet::new();
    terrain.attach(&mut colliders);
    (terrain, colliders)
}

#[test]
fn heights_match_rapiers_ray_cast() {
    let (mut hits, mut points) = (0, 0);
    for mut rng in get_seeds(100).map(Rng::with_seed) {
        let (terrain, colliders) = attached(any_terrain(&mut rng));
        let collider = &colliders[terrain.tile(0).unwrap().handle().unwrap()];
        for [x, z] in awkward_points(&terrain, &mut rng) {
            let (ours, ray) = (
                terrain.height_at(x, z).unwrap(),
                Ray::new(Vector::new(x, 110.0, z), Vector::NEG_Y),
            );
            let drop = collider.shape().cast_ray(collider.position(), &ray, f32::MAX, true);
            let settled = terrain.collider_height_at(&colliders, x, z).unwrap().unwrap();
            assert_near(drop.map_or(settled.height, |drop| 110.0 - drop), ours, 2e-3);
            assert_near(settled.height, ours, 2e-3);
            (hits, points) = (hits + usize::from(drop.is_some()), points + 1);
        }
    }
    assert!(hits * 2 > points, "only {hits} of {points} rays hit");
}

#[test]
fn the_cross_check_passes_on_any_terrain() {
    let tiled = [generate_mountains(300, 0.7, 1), generate_hills(513, 30.0, 2)];
    for terrain in get_seeds(100).map(|seed| any_terrain(&mut Rng::with_seed(seed))).chain(tiled) {
        let (terrain, colliders) = attached(terrain);
        let check = terrain.cross_check(&colliders).unwrap();
        assert!(check.passed(), "{terrain:?}: {check}");
        assert!(check.points >= 3 * (terrain.rows() - 1) * (terrain.columns() - 1));
    }
}

#[test]
fn rays_that_parry_misses_are_counted_and_settled() {
    let (terrain, colliders) = attached(create_terrain(101, 1.0, |_, _| 2.0));
    let check = terrain.cross_check(&colliders).unwrap();
    assert!(check.passed() && check.ray_misses > 0, "{check}");
    assert_eq!(check.worst_difference, 0.0);
}

#[test]
fn the_cross_check_catches_a_wrong_collider() {
    let right = generate_hills(33, 1.0, 3);
    let like_it = |heights| Terrain::new(heights, 1.0).unwrap().centred().unwrap();
    let mut stale = right.heights().clone();
    stale[(20, 7)] += 0.01;
    let wrong = [
        ("lifted", right.clone().with_origin(right.origin() + Vector::Y * 0.002).unwrap()),
        ("moved", right.clone().with_origin(right.origin() + Vector::X * 0.01).unwrap()),
        ("transposed", like_it(right.heights().transpose())),
        ("cut the other way", right.clone().with_diagonal(Diagonal::Main).unwrap()),
        ("stale", like_it(stale)),
    ];
    for (fault, other) in wrong {
        let (mut terrain, mut colliders) = (right.clone(), ColliderSet::new());
        terrain.adopt(0, colliders.insert(other.tile(0).unwrap().collider())).unwrap();
        let check = terrain.cross_check(&colliders).unwrap();
        assert!(!check.passed(), "a collider that is {fault} passed");
        if fault == "stale" {
            assert_eq!(check.worst_at, [7.0 - 16.0, 20.0 - 16.0]);
            assert_near(check.worst_difference, 0.01, 1e-5);
        }
    }
}

#[test]
fn a_host_can_insert_the_tiles_itself() {
    let (mut terrain, mut colliders) = (generate_hills(300, 1.0, 4), ColliderSet::new());
    assert_eq!(terrain.cross_check(&colliders), Err(Error::MissingCollider { tile: 0 }));
    let handles: Vec<_> = terrain.tiles().map(|tile| colliders.insert(tile.collider())).collect();
    for (tile, &handle) in handles.iter().enumerate() {
        terrain.adopt(tile, handle).unwrap();
    }
    assert!(handles.len() > 1 && handles.iter().all(|&handle| terrain.owns(handle)));
    assert!(!terrain.owns(colliders.insert(ColliderBuilder::ball(1.0))));
    assert!(terrain.cross_check(&colliders).unwrap().passed());
}

#[test]
fn attaching_twice_adds_nothing() {
    let (mut terrain, mut colliders) = attached(generate_hills(300, 1.0, 4));
    let count = colliders.len();
    terrain.attach(&mut colliders);
    assert_eq!(colliders.len(), count);
}

#[test]
fn balls_roll_over_seams_without_a_bump() {
    for (cell, radius, speed, bearing) in [
        (1.0, 0.5, 8.0, 0.0),
        (1.0, 0.1, 3.0, 45.0),
        (0.25, 0.5, 5.0, 200.0),
        (4.0, 1.0, 20.0, 100.0),
    ] {
        let (mut terrain, mut world) =
            (Terrain::from_fn(300, 300, cell, |_, _| 0.0).unwrap(), PhysicsWorld::new());
        terrain.attach(&mut world.colliders);
        let corner = terrain.tile(0).unwrap().cells().rows.end as f32 * cell;
        let velocity = get_direction(bearing) * speed;
        let ball = RigidBodyBuilder::dynamic()
            .translation(Vector::new(corner, radius, corner - 0.31) - velocity * 2.0)
            .linvel(velocity)
            .angvel(Vector::Y.cross(velocity) / radius);
        let (ball, _) = world.insert(ball, ColliderBuilder::ball(radius));
        (0..30).for_each(|_| world.step());
        let resting = world.bodies[ball].translation().y;
        for _ in 0..200 {
            world.step();
            assert_near(world.bodies[ball].translation().y, resting, 1e-3);
            assert!((world.bodies[ball].linvel() - velocity).with_y(0.0).length() < 0.01 * speed);
        }
    }
}

#[test]
fn attaching_to_another_world_leaves_its_colliders_alone() {
    let (mut first, _) = attached(generate_hills(33, 1.0, 1));
    let (second, mut colliders) = attached(generate_hills(33, 1.0, 2));
    first.attach(&mut colliders);
    assert!(
        [first, second].iter().all(|terrain| terrain.cross_check(&colliders).unwrap().passed())
    );
}

#[test]
fn a_detached_terrain_is_free_of_its_colliders() {
    let (mut terrain, colliders) = attached(create_flat_terrain());
    let handles = terrain.detach();
    assert!(handles.len() == 1 && colliders.contains(handles[0]) && !terrain.owns(handles[0]));
    assert!(terrain.edit_heights(&terrain.samples_around(0.0, 0.0, 1.0), None, |_| 1.0).is_ok());
    assert!(terrain.with_origin(Vector::ONE).is_ok());
}
