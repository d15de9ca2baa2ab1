//! Errors name their cause, and change nothing.

use surefoot::Error;

use super::*;

#[test]
fn invalid_layouts_are_refused() {
    for (cells_per_side, cell_size) in
        [(0, 1.0), (16_369, 1.0), (usize::MAX, 1.0), (8, 0.0), (8, f32::NAN)]
    {
        let result = ChunkedTerrain::new(cells_per_side, cell_size);
        assert!(matches!(result, Err(Error::OutOfRange { .. })), "{cells_per_side}, {cell_size}");
    }
}

#[test]
fn invalid_chunks_are_refused() {
    let (mut chunks, mut colliders) = (create_flat_chunks(&[[0, 0]]), ColliderSet::new());
    chunks.attach(&mut colliders);
    let with_sample = |sample, height| {
        let mut heights = create_flat_heights();
        heights[sample] = height;
        heights
    };
    let cases = [
        (
            [1, 0],
            DMatrix::zeros(17, 16),
            "chunk [1, 0] has 17 rows and 16 columns, but each must be 17",
        ),
        (
            [1, 0],
            with_sample((5, 0), 1.5),
            "chunk [1, 0] has the height 1.5 at row 5, column 0, but its neighbour [0, 0] has 1",
        ),
        (
            [-1, -1],
            with_sample((16, 16), f32::NAN),
            "chunk [-1, -1] has the height NaN at row 16, column 16",
        ),
        (
            [0, 0],
            with_sample((0, 3), f32::INFINITY),
            "chunk [0, 0]: the height at row 0, column 3 is inf",
        ),
    ];
    for (index, heights, expected) in cases {
        let message = chunks.insert_chunk(index, heights, &mut colliders).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let other_layout = ChunkedTerrain::new(16, 2.0).unwrap().get_layout();
    let prepared = other_layout.prepare_chunk([1, 0], |_, _| 1.0).unwrap();
    assert_eq!(
        chunks.insert_prepared(prepared, &mut colliders),
        Err(Error::ChunkLayout { index: [1, 0] })
    );
    assert_eq!(Vec::from_iter(chunks.iter_indices()), [[0, 0]]);
    assert_eq!((chunks.copy_heights([0, 0]), colliders.len()), (Some(create_flat_heights()), 1));
}

#[test]
fn an_attached_terrain_needs_its_colliders() {
    let (mut chunks, mut colliders) = (create_flat_chunks(&[[0, 0], [1, 0]]), ColliderSet::new());
    chunks.attach(&mut colliders);
    let samples = chunks.samples_around(16.0, 8.0, 2.0);
    let missing = Error::Chunk { index: [0, 0], cause: Error::MissingCollider { tile: 0 }.into() };
    for (mut target, expected) in
        [(None, Error::CollidersNeeded), (Some(ColliderSet::new()), missing)]
    {
        let errors = [
            chunks.insert_chunk([0, 1], create_flat_heights(), target.as_mut()).err(),
            chunks.remove_chunk([0, 0], target.as_mut()).err(),
            chunks.edit_heights(&samples, target.as_mut(), |_| 2.0).err(),
            chunks.shift_origin([1, 0], [], target.as_mut()).err(),
        ];
        assert_eq!(errors, [(); 4].map(|()| Some(expected.clone())));
    }
    let get_height = |column| if column > 17 { f32::INFINITY } else { 2.0 };
    let error = chunks.edit_heights(&samples, &mut colliders, |sample| get_height(sample.column));
    assert!(
        error.unwrap_err().to_string().starts_with("chunk [1, 0]: the height at row 6, column 2")
    );
    assert!(chunks.mesh() == create_flat_chunks(&[[0, 0], [1, 0]]).mesh());
}

#[test]
fn extreme_indices_and_points_are_answered() {
    let indices = [[i32::MIN, i32::MAX], [0, 0], [i32::MAX, i32::MIN]];
    let mut chunks = create_flat_chunks(&indices);
    for x in [f32::NAN, f32::INFINITY, f32::MIN, 1e20, -1.0808639e17, 16.0 * 2f32.powi(32)] {
        assert_eq!((chunks.height_at(x, 8.0), chunks.ground_at(8.0, x)), (None, None), "{x}");
        assert!(chunks.samples_around(x, x, f32::NAN).is_empty());
    }
    assert!(chunks.is_hole(i64::MAX, i64::MIN));
    for index in indices {
        let _ = chunks.shift_origin(index, [], None).unwrap();
        assert_eq!((chunks.height_at(0.0, 16.0), chunks.height_at(-0.1, 16.1)), (Some(1.0), None));
        assert_eq!(
            chunks.plan_streaming(&[Vector::splat(8.0)], 0.0, 1e30).unwrap(),
            Default::default()
        );
        chunks.remove_chunk(index, None).unwrap();
    }
    assert_eq!(chunks.iter_indices().count(), 0);
}
