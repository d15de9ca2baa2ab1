//! Sequences of `attach`, `adopt`, `detach` and edits.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Error, Region, Terrain};

use super::step_world;
use crate::support::*;

fn adopt_new_collider(terrain: &mut Terrain, tile_index: usize, colliders: &mut ColliderSet) {
    let handle = colliders.insert(terrain.tile(tile_index).unwrap().collider());
    terrain.adopt(tile_index, handle).unwrap();
}

/// Asserts that `colliders` has one matching collider for each tile, and `other_count` others.
#[track_caller]
fn assert_synchronised(terrain: &Terrain, colliders: &ColliderSet, other_count: usize) {
    assert_eq!(colliders.len(), terrain.tile_count() + other_count);
    assert_eq!(colliders.iter().filter(|(h, _)| terrain.owns(*h)).count(), terrain.tile_count());
    let check = terrain.cross_check(colliders).unwrap();
    assert!(check.passed(), "{check}");
}

#[test]
fn attach_updates_a_stale_adopted_tile() {
    let (mut terrain, mut colliders) = (create_flat_terrain(), ColliderSet::new());
    let handle = colliders.insert(terrain.tile(0).unwrap().collider().friction(0.9));
    terrain.adopt(0, handle).unwrap();
    let _ = terrain.edit_heights(&terrain.samples_around(0.0, 0.0, 4.0), None, |_| -3.0).unwrap();
    assert_eq!(terrain.attach(&mut colliders), [handle]);
    assert_synchronised(&terrain, &colliders, 0);
    assert_eq!(colliders[handle].friction(), 0.9);
}

#[test]
fn attach_updates_a_tile_that_was_stale_when_adopted() {
    let (mut terrain, mut colliders) = (create_flat_terrain(), ColliderSet::new());
    let handle = colliders.insert(terrain.tile(0).unwrap().collider());
    let _ = terrain.edit_heights(&Region::new(3..9, 3..9), None, |_| -3.0).unwrap();
    terrain.adopt(0, handle).unwrap();
    terrain.attach(&mut colliders);
    assert_synchronised(&terrain, &colliders, 0);
}

#[test]
fn a_tile_that_is_stale_only_under_a_hole_is_still_recognised() {
    let (mut terrain, mut colliders) = (create_flat_terrain(), ColliderSet::new());
    let _ = terrain.edit_holes(&Region::new(3..9, 3..9), None, |_, _| true).unwrap();
    adopt_new_collider(&mut terrain, 0, &mut colliders);
    let _ = terrain.edit_heights(&Region::new(5..7, 5..7), None, |_| -3.0).unwrap();
    assert_eq!(terrain.attach(&mut colliders), terrain.attach(&mut colliders));
    assert_synchronised(&terrain, &colliders, 0);
}

#[cfg(feature = "serde")]
#[test]
fn attach_updates_a_tile_that_was_stale_when_stored() {
    let (mut terrain, mut colliders) = (create_flat_terrain(), ColliderSet::new());
    adopt_new_collider(&mut terrain, 0, &mut colliders);
    let _ = terrain.edit_heights(&Region::new(3..9, 3..9), None, |_| -3.0).unwrap();
    let mut loaded: Terrain = postcard::from_bytes(&postcard::to_vec(&terrain).unwrap()).unwrap();
    loaded.attach(&mut colliders);
    assert_synchronised(&loaded, &colliders, 0);
}

#[test]
fn detached_handles_can_be_removed_after_the_next_attach() {
    let (mut terrain, mut world) = (create_flat_terrain(), PhysicsWorld::new());
    terrain.attach(&mut world.colliders);
    let detached = terrain.detach();
    terrain.attach(&mut world.colliders);
    detached.into_iter().for_each(|handle| _ = world.remove_collider(handle));
    assert_synchronised(&terrain, &world.colliders, 0);
}

#[test]
fn a_sleeping_body_falls_when_its_stale_tile_is_removed() {
    let (mut terrain, mut world) = (create_flat_terrain(), PhysicsWorld::new());
    let parent = world.bodies.insert(RigidBodyBuilder::fixed());
    let collider = terrain.tile(0).unwrap().collider();
    let handle = world.colliders.insert_with_parent(collider, parent, &mut world.bodies);
    terrain.adopt(0, handle).unwrap();
    let builder = RigidBodyBuilder::dynamic().translation(Vector::Y * 0.5);
    let (body, _) = world.insert(builder, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    // The first tile has a parent body, and the second has none.
    for ground_y in [-1.0, -2.0] {
        step_world(&mut world, 400);
        assert!(world.bodies[body].is_sleeping());
        terrain.detach();
        let samples = terrain.samples_around(0.0, 0.0, 4.0);
        let _ = terrain.edit_heights(&samples, None, |_| ground_y).unwrap();
        terrain.attach(&mut world.colliders);
        step_world(&mut world, 120);
        assert_near(world.bodies[body].translation().y, ground_y + 0.5, 0.02);
    }
}

#[test]
fn an_edited_terrain_does_not_claim_the_same_handle_in_another_world() {
    for is_adopted in [false, true] {
        let (mut terrain, mut colliders) = (generate_hills(33, 1.0, 1), ColliderSet::new());
        if is_adopted {
            adopt_new_collider(&mut terrain, 0, &mut colliders);
            let _ = terrain.edit_heights(&Region::new(3..9, 3..9), None, |_| 1.0).unwrap();
        } else {
            terrain.attach(&mut colliders);
            let samples = Region::new(0..33, 0..33);
            let _ = terrain.edit_heights(&samples, &mut colliders, |_| 1.0).unwrap();
        }
        let (mut other, mut other_colliders) = (generate_hills(33, 1.0, 2), ColliderSet::new());
        other.attach(&mut other_colliders);
        terrain.attach(&mut other_colliders);
        assert_synchronised(&terrain, &other_colliders, 1);
        assert_synchronised(&other, &other_colliders, 1);
    }
}

#[test]
fn an_edit_rejects_a_set_in_which_the_handle_names_another_heightfield() {
    let (mut terrain, mut other, mut other_colliders) =
        (create_flat_terrain(), generate_hills(33, 1.0, 2), ColliderSet::new());
    terrain.attach(&mut ColliderSet::new());
    other.attach(&mut other_colliders);
    let result = terrain.edit_heights(&Region::new(3..9, 3..9), &mut other_colliders, |_| 1.0);
    assert_eq!(result, Err(Error::MissingCollider { tile: 0 }));
    assert_synchronised(&other, &other_colliders, 0);
}

/// Edits random heights, voids or holes. Returns false if the edit is rejected.
fn apply_random_edit(
    terrain: &mut Terrain,
    colliders: Option<&mut ColliderSet>,
    rng: &mut Rng,
) -> bool {
    let start = rng.usize(..terrain.rows() - 1);
    let region = Region::new(start..rng.usize(start + 1..terrain.rows()), 0..rng.usize(1..3));
    let result = match rng.u8(..6) {
        0 => terrain.edit_holes(&region, colliders, |_, _| rng.bool()),
        1 => terrain.edit_heights(&region, colliders, |_| [f32::NAN, 1.0][rng.usize(..2)]),
        _ => terrain.edit_heights(&region, colliders, |_| sample_range(rng, -2.0, 2.0)),
    };
    result.is_ok()
}

#[test]
fn no_sequence_leaves_a_stale_or_duplicate_collider() {
    for_each_seed(200, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = Terrain::from_fn(300, 3, 1.0, |row, _| row as f32 * 0.01).unwrap();
        let mut worlds = [PhysicsWorld::new(), PhysicsWorld::new()];
        // Unrelated colliders shift the handles of one world against those of the other.
        let ball_counts = [0, rng.usize(..3)];
        (0..ball_counts[1])
            .for_each(|_| _ = worlds[1].colliders.insert(ColliderBuilder::ball(1.0)));
        let mut world_index = 0;
        for _ in 0..40 {
            let world = &mut worlds[world_index];
            let mut is_synchronised = false;
            match rng.u8(..8) {
                0 => {
                    world_index = rng.usize(..2);
                    terrain.attach(&mut worlds[world_index].colliders);
                    is_synchronised = true;
                }
                1 | 2 => {
                    let tile_index = rng.usize(..terrain.tile_count());
                    adopt_new_collider(&mut terrain, tile_index, &mut world.colliders);
                }
                3 => {
                    let removed = terrain.detach().into_iter().filter(|_| rng.bool());
                    removed.for_each(|handle| _ = world.remove_collider(handle).unwrap());
                }
                4 | 5 => _ = apply_random_edit(&mut terrain, None, &mut rng),
                6 => world.step(),
                _ => {
                    is_synchronised = terrain.tiles().all(|tile| tile.handle().is_some());
                    let is_ok =
                        apply_random_edit(&mut terrain, Some(&mut world.colliders), &mut rng);
                    assert!(is_ok || !is_synchronised);
                }
            }
            if is_synchronised {
                let colliders = &worlds[world_index].colliders;
                assert_synchronised(&terrain, colliders, ball_counts[world_index]);
            }
        }
    });
}
