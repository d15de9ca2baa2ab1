//! Headerless files.

use nalgebra::DMatrix;
use surefoot::{ByteOrder, HeightUnit, HeightmapErrorKind, ReadOptions, SampleType};

use crate::support::*;

fn u16_file(grid: &DMatrix<f32>) -> Vec<u8> {
    by_rows(grid, |height| to_u16(height).to_le_bytes()).concat()
}

fn options(sample_type: SampleType, byte_order: ByteOrder) -> ReadOptions {
    ReadOptions {
        sample_type: Some(sample_type),
        byte_order: Some(byte_order),
        ..ReadOptions::default()
    }
}

#[test]
fn finds_the_size_and_type_of_a_square() {
    for side in [2, 64, 129] {
        let grid = hills(side, side);
        for name in ["a.raw", "a.r8"] {
            assert_grid(&read(name, by_rows(&grid, to_u8)), &grid, U8_ROUNDING);
        }
        for name in ["a.raw", "a.r16"] {
            assert_grid(&read(name, u16_file(&grid)), &grid, U16_ROUNDING);
        }
        assert_grid(&read("a.r32", by_rows(&grid, f32::to_le_bytes).concat()), &grid, 0.0);
    }
}

#[test]
fn reads_an_oblong_of_a_given_size() {
    let grid = hills(201, 99);
    let sized = |size| ReadOptions { raw_size: Some(size), ..ReadOptions::default() };
    assert_grid(&read_with("a.raw", u16_file(&grid), sized([201, 99])), &grid, U16_ROUNDING);
    refuse_with("a.r16", u16_file(&grid), sized([200, 99]), "200 × 99 U16 samples");
    let error = refuse("a.raw", u16_file(&grid), "`raw_size`");
    assert!(matches!(error.kind(), HeightmapErrorKind::RawLength { bytes: 39_798, .. }));
}

#[test]
fn floats_are_fractions_or_metres_by_their_range() {
    let file = |heights: [f32; 4]| read("a.r32", heights.map(f32::to_le_bytes).as_flattened());
    let map = file([1.02, f32::INFINITY, f32::MIN, -32768.0]);
    assert_rows(&map, &[[1.02, VOID], [VOID, VOID]]);
    assert_eq!(map.unit(), HeightUnit::Fraction);
    assert_eq!(file([0.0, 1.0, 2.0, 30.0]).unit(), HeightUnit::Metres);
}

#[test]
fn signed_samples_are_metres() {
    let file = [-5, 7, i16::MIN, 900].map(i16::to_le_bytes).concat();
    let map = read_with("a.raw", file, options(SampleType::I16, ByteOrder::Little));
    assert_rows(&map, &[[-5.0, 7.0], [VOID, 900.0]]);
    assert_eq!(map.unit(), HeightUnit::Metres);
}

#[test]
fn a_wrong_reading_is_refused_with_the_options_that_mend_it() {
    use {ByteOrder::*, SampleType::*};
    let steep = hills(65, 65);
    let gentle = &steep * 0.01;
    let island = steep.map(|height| (height - 0.8).max(0.0));
    let flat = steep.map(|_| 0.5);
    let whole_metres = steep.map(|height| (height * 900.0).round());
    for (name, grid, sample_type, byte_order) in [
        ("a.raw", &steep, U16, Big),
        ("a.r16", &gentle, U16, Big),
        ("a.raw", &island, U16, Big),
        ("a.raw", &steep, F32, Little),
        ("a.raw", &flat, F32, Little),
        ("a.raw", &whole_metres, F32, Little),
        ("a.r32", &steep, F32, Big),
        ("a.r32", &whole_metres, F32, Big),
    ] {
        let file = match (sample_type, byte_order) {
            (U16, _) => by_rows(grid, |height| to_u16(height).to_be_bytes()).concat(),
            (_, Little) => by_rows(grid, f32::to_le_bytes).concat(),
            (_, Big) => by_rows(grid, f32::to_be_bytes).concat(),
        };
        let advice = format!("`sample_type` {sample_type:?} and `byte_order` {byte_order:?}");
        refuse(name, &file, &advice);
        assert_grid(&read_with(name, &file, options(sample_type, byte_order)), grid, U16_ROUNDING);
    }
}

#[test]
fn an_oblong_of_u16_does_not_pass_for_a_square_of_u8() {
    refuse("a.raw", u16_file(&hills(64, 32)), "`sample_type` U16");
}

#[test]
fn plain_and_terraced_maps_are_not_noise() {
    let shades = hills(64, 64).map(|height| f32::from(to_u8(height)));
    for grid in [
        DMatrix::from_element(64, 64, 0.0),
        DMatrix::from_element(64, 64, 0.3),
        DMatrix::from_fn(64, 64, |row, column| (column * 256 + row) as f32 / 65535.0),
        DMatrix::from_fn(64, 64, |row, column| ((row / 4 + column / 4) % 2) as f32),
        shades.map(|shade| shade / 255.0),
        shades.map(|shade| shade * 256.0 / 65535.0),
    ] {
        assert_grid(&read("a.raw", by_rows(&grid, to_u8)), &grid, U8_ROUNDING);
        assert_grid(&read("a.raw", u16_file(&grid)), &grid, U16_ROUNDING);
        assert_grid(&read("a.r32", by_rows(&grid, f32::to_le_bytes).concat()), &grid, 0.0);
    }
}

#[test]
fn true_noise_is_read_once_an_option_confirms_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let grid = DMatrix::from_fn(65, 65, |_, _| random.f32());
    let error = refuse("a.raw", u16_file(&grid), "if that is intended");
    assert!(matches!(error.kind(), HeightmapErrorKind::Noise { likely: None }));
    let confirmed = ReadOptions { sample_type: Some(SampleType::U16), ..ReadOptions::default() };
    assert_grid(&read_with("a.raw", u16_file(&grid), confirmed), &grid, U16_ROUNDING);
}
