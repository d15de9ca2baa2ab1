//! The plan of what to load, and the memory of the loaded chunks.

use super::*;

#[test]
fn the_plan_equals_a_search_of_all_indices() {
    for_each_seed(20, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let indices = Vec::from_iter((-12..12).flat_map(|x| (-12..12).map(move |z| [x, z])));
        let (loaded, missing): (Vec<_>, Vec<_>) = indices.iter().partition(|_| rng.bool());
        let players = [(); 2].map(|()| sample_direction(rng) * sample_range(rng, 0.0, 100.0));
        let get_distance = |&[x, z]: &[i32; 2]| {
            let corner = Vector::new(x as f32, 0.0, z as f32) * 16.0;
            let [a, b] = players.map(|p| p.distance(p.clamp(corner, corner + 16.0)));
            a.min(b)
        };
        let mut plan = create_flat_chunks(&loaded).plan_streaming(&players, 40.0, 70.0).unwrap();
        assert!(plan.load.is_sorted_by_key(get_distance));
        plan.load.sort_unstable();
        assert_eq!(
            plan.load,
            Vec::from_iter(missing.into_iter().filter(|i| get_distance(i) <= 40.0))
        );
        assert_eq!(
            plan.unload,
            Vec::from_iter(loaded.into_iter().filter(|i| get_distance(i) > 70.0))
        );
    });
}

#[test]
fn invalid_plans_are_refused() {
    let chunks = create_flat_chunks(&[]);
    for (position, load, unload, name) in [
        (Vector::NAN, 1.0, 2.0, "`positions`"),
        (Vector::ZERO, -1.0, 2.0, "`load_distance`"),
        (Vector::ZERO, 1e6, 1e7, "`load_distance`"),
        (Vector::ZERO, 2.0, 1.0, "`unload_distance`"),
    ] {
        let message = chunks.plan_streaming(&[position], load, unload).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn a_chunk_of_257_samples_takes_at_most_6_bytes_a_sample() {
    let mut chunks = ChunkedTerrain::new(256, 1.0).unwrap();
    let allocations = allocation_counter::measure(|| {
        for index in (0..9).map(|index| [index / 3, index % 3]) {
            chunks.insert_chunk(index, DMatrix::zeros(257, 257), None).unwrap();
        }
        chunks.edit_holes(&ChunkRegion::new(0..768, 0..768), None, |row, _| row % 99 == 0).unwrap();
    });
    assert!(allocations.bytes_current <= 6 * 9 * 257 * 257, "{allocations:?}");
}

#[test]
fn memory_stays_flat_over_100_km() {
    let (mut chunks, mut world) = (ChunkedTerrain::new(32, 1.0).unwrap(), PhysicsWorld::new());
    let mut travel = |chunk_indices: std::ops::Range<i32>| {
        allocation_counter::measure(|| {
            for x in chunk_indices {
                let shift = chunks.shift_origin([x, 0], [], &mut world).unwrap();
                shift.move_world(&mut world, &chunks);
                stream_waves(&mut chunks, Vector::splat(16.0), &mut world.colliders);
                world.step();
            }
        })
    };
    let (first_km, rest) = (travel(0..32), travel(32..3200));
    assert!(rest.bytes_current <= first_km.bytes_current / 100, "{first_km:?}, then {rest:?}");
}
