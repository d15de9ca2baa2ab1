//! Edits across seams.

use super::colliders::assert_colliders_are_current;
use super::*;

#[test]
fn edits_equal_those_of_one_grid_and_report_each_changed_mesh() {
    for_each_seed(16, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (mut pair, mut colliders) = (Pair::generate(rng), ColliderSet::new());
        pair.chunks.attach(&mut colliders);
        for _ in 0..4 {
            let meshes = Vec::from_iter(pair.chunks.tiles().map(|(key, tile)| (key, tile.mesh())));
            let (region, first_line) = (pair.sample_cells(20, rng), pair.get_first_line());
            let (world_region, mut call_count) = (pair.to_world(&region), 0);
            let changed = if rng.bool() {
                let _ = pair.grid.edit_heights(&region, None, |s| s.height + s.x / 9.0 - s.z / 7.0);
                pair.chunks.edit_heights(&world_region, &mut colliders, |sample| {
                    call_count += 1;
                    sample.height + sample.x / 9.0 - sample.z / 7.0
                })
            } else {
                let _ =
                    pair.grid.edit_holes(&region, None, |row, column| (row + 2 * column) % 5 == 0);
                pair.chunks.edit_holes(&world_region, &mut colliders, |row, column| {
                    call_count += 1;
                    (row + 2 * column - 3 * first_line) % 5 == 0
                })
            };
            assert_eq!(call_count, region.rows.len() * region.columns.len());
            let changed = changed.unwrap();
            for (key, mesh) in meshes.into_iter().filter(|(key, _)| !changed.contains(key)) {
                assert!(pair.chunks.tile(key).unwrap().mesh() == mesh, "{key:?} is not reported");
            }
            assert_eq!(pair.chunks.bounds(), pair.grid.bounds());
        }
        pair.assert_same_ground(rng);
        assert_colliders_are_current(&pair.chunks, &colliders);
    });
}

#[test]
fn an_edit_at_a_corner_carries_a_body_once() {
    let mut chunks = create_flat_chunks(&[[0, 0], [-1, 0], [0, -1], [-1, -1]]);
    let mut world = PhysicsWorld::new();
    chunks.attach_to_world(&mut world);
    let body = RigidBodyBuilder::dynamic().translation(Vector::Y * 1.5);
    let (cube, _) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    let samples = chunks.samples_around(0.0, 0.0, 3.0);
    assert_eq!(samples, ChunkRegion::new(-3..4, -3..4));
    chunks.edit_heights(&samples, &mut world, |_| 4.0).unwrap();
    assert_near(world.bodies[cube].translation().y, 4.5, 0.01);
}

#[test]
fn an_edit_skips_missing_chunks() {
    let mut chunks = create_flat_chunks(&[[0, 0]]);
    let all_samples = ChunkRegion::new(i64::MIN..i64::MAX, i64::MIN..i64::MAX);
    chunks.edit_heights(&all_samples, None, |sample| sample.row as f32).unwrap();
    assert_eq!(chunks.copy_heights([0, 0]), Some(DMatrix::from_fn(17, 17, |row, _| row as f32)));
    assert_eq!(chunks.height_at(16.5, 8.0), None);
}
