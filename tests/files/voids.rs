//! No-data values that a file does not declare.

use surefoot::{HeightUnit, Heightmap};

use crate::support::*;

/// The same 2 × 2 samples as a raw file and as an ASCII grid.
fn read_formats(samples: [f32; 4]) -> [Heightmap; 2] {
    let text = samples.map(|sample| sample.to_string()).join(" ");
    [
        read("a.r32", samples.map(f32::to_le_bytes).as_flattened()),
        read("a.asc", format!("ncols 2\nnrows 2\ncellsize 1\nnodata_value -1\n{text}")),
    ]
}

#[test]
fn an_isolated_sentinel_is_a_void() {
    for sentinel in [-9999.0, -32767.0, -32768.0, -99999.0, i32::MIN as f32, 32767.0, 1e20, 9.97e36]
    {
        for map in read_formats([sentinel, -430.0, 8848.0, sentinel]) {
            assert_rows(&map, &[[VOID, -430.0], [8848.0, VOID]]);
        }
    }
}

#[test]
fn a_sentinel_among_similar_heights_is_a_height() {
    for rows in [[[-9999.0, -10_020.0], [-9800.0, -6000.0]], [[32767.0, 32700.0], [9999.0, 9990.0]]]
    {
        for map in read_formats(rows.as_flattened().try_into().unwrap()) {
            assert_rows(&map, &rows);
        }
    }
}

#[test]
fn two_sentinels_are_not_similar_heights() {
    for map in read_formats([-32767.0, -32768.0, 5.0, 6.0]) {
        assert_rows(&map, &[[VOID, VOID], [5.0, 6.0]]);
    }
}

#[test]
fn a_sentinel_does_not_turn_fractions_into_metres() {
    let mut expected = hills(129, 129);
    expected[(128, 127)] = VOID;
    let to_bytes = |height: f32| if height.is_nan() { -9999.0 } else { height }.to_le_bytes();
    let map = read("a.r32", by_rows(&expected, to_bytes).concat());
    assert_grid(&map, &expected, 0.0);
    assert_eq!(map.unit(), HeightUnit::Fraction);
}
