//! Edits of heights and holes.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Error, Input, Region, Scene, Terrain};

use crate::support::*;

fn any_region(rows: usize, columns: usize, rng: &mut Rng) -> Region {
    let mut range = |end: usize| {
        let start = [0, 115, end - 3, rng.usize(..end)][rng.usize(..4)].min(end - 1);
        start..end.min(start + rng.usize(1..12))
    };
    Region::new(range(rows), range(columns))
}

/// Edits at random, and gives the same terrain built afresh.
fn edit_at_random(terrain: &mut Terrain, colliders: &mut ColliderSet, rng: &mut Rng) -> Terrain {
    let (rows, columns) = (terrain.rows(), terrain.columns());
    let (mut heights, mut removed) = (terrain.heights().clone(), vec![false; rows * columns]);
    for _ in 0..30 {
        let before: Vec<_> = terrain.tiles().map(|tile| tile.mesh()).collect();
        let changed = if rng.bool() {
            terrain.edit_heights(&any_region(rows, columns, rng), &mut *colliders, |sample| {
                let height =
                    if rng.u8(..20) == 0 { f32::NAN } else { sample_range(rng, -9.0, 9.0) };
                heights[(sample.row, sample.column)] = height;
                height
            })
        } else {
            terrain.edit_holes(
                &any_region(rows - 1, columns - 1, rng),
                &mut *colliders,
                |row, column| {
                    removed[row * columns + column] = rng.bool();
                    removed[row * columns + column]
                },
            )
        };
        let changed = changed.unwrap();
        for tile in terrain.tiles().filter(|tile| !changed.contains(&tile.index())) {
            assert!(
                tile.mesh() == before[tile.index()],
                "tile {} changed unreported",
                tile.index()
            );
        }
    }
    let mut fresh = Terrain::new(heights, terrain.cell_size()).unwrap();
    let cells = Region::new(0..rows - 1, 0..columns - 1);
    let _ = fresh.edit_holes(&cells, None, |row, column| removed[row * columns + column]).unwrap();
    fresh
}

#[test]
fn after_any_edits_every_query_and_collider_matches_a_fresh_terrain() {
    for mut rng in get_seeds(3).map(Rng::with_seed) {
        let mut terrain =
            Terrain::from_fn(262, rng.usize(20..60), 0.5, |row, _| row as f32 * 0.01).unwrap();
        let mut colliders = ColliderSet::new();
        terrain.attach(&mut colliders);
        let fresh = edit_at_random(&mut terrain, &mut colliders, &mut rng);

        assert!(terrain.mesh() == fresh.mesh() && terrain.bounds() == fresh.bounds());
        assert!(terrain.cross_check(&colliders).unwrap().passed());
        for (tile, fresh) in terrain.tiles().zip(fresh.tiles()) {
            let triangles =
                |shape: &dyn Shape| shape.as_heightfield().unwrap().triangles().collect::<Vec<_>>();
            assert!(
                triangles(colliders[tile.handle().unwrap()].shape())
                    == triangles(&*fresh.collider().shape)
            );
        }
        let controller = Game::new(create_flat_terrain()).controller;
        for _ in 0..2000 {
            let (point, way) =
                (sample_ground_point(&fresh, 1.0, &mut rng), sample_direction(&mut rng));
            assert_eq!(terrain.ground_at(point.x, point.z), fresh.ground_at(point.x, point.z));
            let ray = Ray::new(point + Vector::Y * 5.0, way.with_y(-0.1));
            assert_eq!(terrain.cast_ray(&ray, 200.0), fresh.cast_ray(&ray, 200.0));
            let [edited, fresh] = [&terrain, &fresh].map(|terrain| {
                let mut player = Character::new(point);
                controller
                    .step(&Scene::new(terrain), &mut player, Input::walk(way * 5.0), 0.1)
                    .unwrap();
                player
            });
            assert_eq!(edited, fresh);
        }
    }
}

#[test]
fn a_rejected_edit_changes_nothing() {
    let (mut terrain, mut colliders) = (generate_hills(33, 1.0, 1), ColliderSet::new());
    terrain.attach(&mut colliders);
    let (before, region) = (terrain.mesh(), Region::new(2..6, 3..9));
    let last_is_infinite = |sample: surefoot::Sample| {
        if (sample.row, sample.column) == (5, 8) { f32::INFINITY } else { 9.0 }
    };

    let infinite = terrain.edit_heights(&region, &mut colliders, last_is_infinite);
    assert_eq!(infinite, Err(Error::Height { row: 5, column: 8, value: f32::INFINITY }));
    let off_the_grid = terrain.edit_holes(&Region::new(0..33, 0..2), &mut colliders, |_, _| true);
    assert!(matches!(off_the_grid, Err(Error::Region { rows: 32, .. })));
    assert_eq!(terrain.edit_heights(&region, None, |_| 9.0), Err(Error::CollidersNeeded));
    let other_world = terrain.edit_heights(&region, &mut ColliderSet::new(), |_| 9.0);
    assert_eq!(other_world, Err(Error::MissingCollider { tile: 0 }));

    assert!(terrain.mesh() == before && terrain.cross_check(&colliders).unwrap().passed());
}

#[test]
fn adopted_tiles_are_stale_until_the_host_rebuilds_those_that_changed() {
    let (mut terrain, mut colliders) = (generate_hills(300, 1.0, 1), ColliderSet::new());
    for tile in 0..terrain.tile_count() {
        terrain.adopt(tile, colliders.insert(terrain.tile(tile).unwrap().collider())).unwrap();
    }
    let changed = terrain
        .edit_heights(&Region::new(118..122, 10..14), None, |sample| sample.height - 1.0)
        .unwrap();
    assert_eq!(changed.len(), 2);
    assert!(!terrain.cross_check(&colliders).unwrap().passed());
    for index in changed {
        let tile = terrain.tile(index).unwrap();
        colliders[tile.handle().unwrap()].set_shape(tile.shape());
    }
    assert!(terrain.cross_check(&colliders).unwrap().passed());
}

#[test]
fn an_edit_wakes_sleepers_and_keeps_friction_and_groups() {
    for change in [-2.0, 0.3] {
        let (mut terrain, mut world) = (create_flat_terrain(), PhysicsWorld::new());
        let ground = terrain.attach(&mut world.colliders)[0];
        let groups = InteractionGroups::all().with_memberships(Group::GROUP_3);
        world.colliders[ground].set_friction(0.9);
        world.colliders[ground].set_collision_groups(groups);
        let (sleeper, _) = world.insert(
            RigidBodyBuilder::dynamic().translation(Vector::Y * 0.5),
            ColliderBuilder::cuboid(0.5, 0.5, 0.5),
        );
        (0..400).for_each(|_| world.step());
        assert!(world.bodies[sleeper].is_sleeping());

        let _ = terrain
            .edit_heights(&terrain.samples_around(0.0, 0.0, 3.0), &mut world.colliders, |_| change)
            .unwrap();
        (0..200).for_each(|_| world.step());
        assert_near(world.bodies[sleeper].translation().y, change + 0.5, 0.02);
        assert_eq!(
            (world.colliders[ground].friction(), world.colliders[ground].collision_groups()),
            (0.9, groups)
        );
    }
}
