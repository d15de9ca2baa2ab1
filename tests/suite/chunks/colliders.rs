//! The chunks' colliders, against rapier.

use surefoot::{Error, TileKey};

use super::*;

/// Each tile's collider must be the one that would be built now, where it has cells.
#[track_caller]
pub fn assert_colliders_are_current(chunks: &ChunkedTerrain, colliders: &ColliderSet) {
    let get_triangles = |collider: &Collider| {
        (
            *collider.position(),
            Vec::from_iter(collider.shape().as_heightfield().unwrap().triangles()),
        )
    };
    for (key, tile) in chunks.tiles() {
        let handle = tile.handle().unwrap();
        assert!(chunks.owns(handle));
        assert!(
            get_triangles(&colliders[handle]) == get_triangles(&tile.collider().build()),
            "{key:?}"
        );
    }
    let check = chunks.cross_check(colliders).unwrap();
    assert!(check.passed(), "{check}");
}

#[test]
fn colliders_follow_any_sequence_of_insertions_and_removals() {
    for_each_seed(12, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut heights = generate_mountains(37, 0.7, seed).heights().clone();
        heights[(rng.usize(..37), 12)] = f32::NAN;
        let grid = Terrain::new(heights, 0.7).unwrap();
        let mut pair = Pair::new(grid, rng.choice([3, 12]).unwrap(), rng);
        let mut colliders = ColliderSet::new();
        pair.chunks.attach(&mut colliders);
        for _ in 0..80 {
            let index = rng.choice(pair.get_indices()).unwrap();
            if rng.bool() {
                pair.insert_chunk(index, Some(&mut colliders), rng);
            } else {
                pair.chunks.remove_chunk(index, &mut colliders).unwrap();
            }
            assert_eq!(colliders.len(), pair.chunks.iter_indices().count());
        }
        assert_colliders_are_current(&pair.chunks, &colliders);
        for _ in 0..200 {
            let [x, z] = [(); 2].map(|()| sample_range(rng, -3.0, 28.0));
            let ray = Ray::new(Vector::new(x, 100.0, z), Vector::NEG_Y);
            let is_hit = |(_, tile): (_, &Collider)| {
                tile.shape().intersects_ray(tile.position(), &ray, 200.0)
            };
            let has_ground = pair.chunks.height_at(x, z).is_some();
            assert_eq!(colliders.iter().any(is_hit), has_ground, "at {x}, {z}");
            assert_eq!(
                pair.chunks.collider_height_at(&colliders, x, z).unwrap().is_some(),
                has_ground
            );
        }
    });
}

#[test]
fn a_chunk_that_was_prepared_on_a_thread_rebuilds_no_neighbour() {
    let (mut chunks, mut colliders) = (ChunkedTerrain::new(32, 1.0).unwrap(), ColliderSet::new());
    let layout = chunks.get_layout();
    let prepare = |index| {
        std::thread::spawn(move || layout.prepare_chunk(index, get_wave_height)).join().unwrap()
    };
    chunks.insert_prepared(prepare([0, 0]).unwrap(), &mut colliders).unwrap();
    let prepared = prepare([1, 0]).unwrap();
    let allocations = allocation_counter::measure(|| {
        let changed = chunks.insert_prepared(prepared, &mut colliders).unwrap();
        assert_eq!(changed, [[0, 0], [1, 0]].map(|chunk| TileKey { chunk, tile: 0 }));
    });
    let height_bytes = 33 * 33 * size_of::<f32>() as u64;
    assert!(allocations.bytes_total < height_bytes, "{allocations:?}");
    assert_colliders_are_current(&chunks, &colliders);
}

/// The highest upward speed and the final speed of a ball that rolls past the origin.
fn roll_ball(mut world: PhysicsWorld, direction: Vector) -> (f32, f32) {
    let body = RigidBodyBuilder::dynamic()
        .translation(Vector::new(0.3, 1.5, 0.2) - direction * 8.0)
        .linvel(direction * 8.0)
        .angvel(Vector::Y.cross(direction) * 16.0);
    let (ball, _) = world.insert(body, ColliderBuilder::ball(0.5));
    let upward_speed = find_max((0..120).map(|_| {
        world.step();
        world.bodies[ball].linvel().y
    }));
    (upward_speed, world.bodies[ball].linvel().length())
}

#[test]
fn a_rolling_ball_crosses_a_seam_as_it_crosses_that_of_two_tiles() {
    /// In m/s.
    const SPEED_TOLERANCE: f32 = 0.02;
    for direction in BEARINGS.map(get_direction) {
        let (mut chunks, mut world) = (create_flat_chunks(&[]), PhysicsWorld::new());
        for index in [[0, 0], [-1, 0], [0, -1], [-1, -1]] {
            chunks.insert_chunk(index, create_flat_heights(), &mut world).unwrap();
        }
        let (grid, mut grid_world) =
            (Terrain::from_fn(300, 300, 1.0, |_, _| 1.0), PhysicsWorld::new());
        grid.unwrap().with_origin([-120.0, 0.0, -120.0]).unwrap().attach_to_world(&mut grid_world);
        let [actual, expected] = [world, grid_world].map(|world| roll_ball(world, direction));
        assert_near(actual.0, expected.0, SPEED_TOLERANCE);
        assert_near(actual.1, expected.1, SPEED_TOLERANCE);
    }
}

#[test]
fn a_host_adopts_the_tiles_that_each_change_returns() {
    let (mut chunks, mut world) = (ChunkedTerrain::new(16, 1.0).unwrap(), PhysicsWorld::new());
    for index in [[0, 0], [1, 0], [1, 1]] {
        let prepared = chunks.get_layout().prepare_chunk(index, get_wave_height).unwrap();
        for key in chunks.insert_prepared(prepared, None).unwrap() {
            let tile = chunks.tile(key).unwrap();
            let (former, handle) = (tile.handle(), world.colliders.insert(tile.collider()));
            chunks.adopt(key, handle).unwrap();
            former.map(|former| world.remove_collider(former));
            assert!(former.is_none_or(|former| !chunks.owns(former)));
        }
        assert_colliders_are_current(&chunks, &world.colliders);
    }
    let handles = chunks.detach();
    assert!(handles.len() == 3 && !handles.iter().any(|&handle| chunks.owns(handle)));
    let key = TileKey { chunk: [0, 1], tile: 0 };
    assert_eq!(chunks.adopt(key, handles[0]), Err(Error::MissingChunk { index: [0, 1] }));
}
