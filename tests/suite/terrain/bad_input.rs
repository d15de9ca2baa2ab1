//! Terrains that cannot be built.

use surefoot::nalgebra::DMatrix;
use surefoot::rapier3d::prelude::*;
use surefoot::{Diagonal, Error, MAX_SIDE, Region, Terrain};

use crate::support::*;

#[test]
fn a_grid_of_the_wrong_size_is_refused_before_it_is_made() {
    for (rows, columns) in [(0, 0), (1, 5), (5, 1), (MAX_SIDE + 1, 2), (usize::MAX, usize::MAX)] {
        let made = Terrain::from_fn(rows, columns, 1.0, |_, _| panic!("a height was asked for"));
        assert_eq!(made.unwrap_err(), Error::GridSize { rows, columns });
    }
    assert!(Terrain::from_fn(2, MAX_SIDE, 1.0, |_, _| 0.0).is_ok());
    let short = Terrain::from_row_slice(2, 3, &[0.0; 5], 1.0).unwrap_err();
    assert_eq!(short.to_string(), "there are 5 heights, but there must be 6");
}

#[test]
fn an_infinite_height_is_named_by_its_place() {
    let mut heights = DMatrix::zeros(4, 6);
    heights[(1, 4)] = f32::NEG_INFINITY;
    assert_eq!(
        Terrain::new(heights, 1.0).unwrap_err(),
        Error::Height { row: 1, column: 4, value: f32::NEG_INFINITY }
    );
}

#[test]
fn cell_sizes_and_origins_must_be_in_range() {
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e30] {
        let error = Terrain::from_fn(3, 3, [1.0, bad], |_, _| 0.0).unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("the cell size is {bad}, but must be from")),
            "{error}"
        );
    }
    for bad in [f32::NAN, f32::INFINITY, -1e9] {
        assert!(matches!(
            create_flat_terrain().with_origin([0.0, bad, 0.0]),
            Err(Error::OutOfRange { .. })
        ));
    }
}

#[test]
fn an_attached_terrain_cannot_be_moved_from_its_colliders() {
    let mut terrain = create_flat_terrain();
    terrain.attach(&mut ColliderSet::new());
    assert_eq!(terrain.clone().with_origin(Vector::ONE).unwrap_err(), Error::AlreadyAttached);
    assert_eq!(terrain.with_diagonal(Diagonal::Main).unwrap_err(), Error::AlreadyAttached);
}

#[test]
fn queries_off_the_terrain_are_errors() {
    let mut terrain = create_flat_terrain();
    assert_eq!(
        terrain.adopt(1, ColliderHandle::invalid()),
        Err(Error::NoSuchTile { index: 1, count: 1 })
    );
    assert!(matches!(terrain.mesh_of(&Region::new(0..129, 0..1), 1), Err(Error::Region { .. })));
    assert!(matches!(terrain.mesh_of(&Region::new(0..4, 0..4), 0), Err(Error::OutOfRange { .. })));
    assert!(matches!(terrain.heights_at(&[[0.0; 2]; 3], &mut [0.0; 2]), Err(Error::Length { .. })));
    assert!(terrain.samples_around(500.0, 0.0, 3.0).is_empty());
    assert!(terrain.samples_around(f32::NAN, 0.0, 3.0).is_empty());
}
