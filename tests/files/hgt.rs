//! SRTM tiles.

use surefoot::HeightUnit;

use crate::support::*;

#[test]
fn reads_big_endian_metres_with_voids() {
    let map = read("N00E000.hgt", [300, -12, i16::MIN, 8848].map(i16::to_be_bytes).as_flattened());
    assert_rows(&map, &[[300.0, -12.0], [VOID, 8848.0]]);
    assert_eq!(map.unit(), HeightUnit::Metres);
}

#[test]
fn takes_the_latitude_from_the_name() {
    let tile = vec![0; 2 * 121 * 121];
    for name in ["N60E010.hgt", "s61w070.HGT", "N00E000/é_N60E010.SRTMGL3.hgt"] {
        assert_cell(&read(name, &tile), [458.0, 928.5]);
    }
    for name in ["hill.hgt", "N95E010.hgt", "Né0E010.hgt"] {
        assert_eq!(read(name, &tile).cell_size(), None);
    }
}

#[test]
fn reads_half_width_tiles() {
    let map = read("N60E010.hgt", vec![0; 2 * 1801 * 3601]);
    assert_eq!(map.values().shape(), (3601, 1801));
    assert_cell(&map, [30.53, 30.95]);
}

#[test]
fn refuses_a_truncated_tile() {
    refuse("N60E010.hgt", [0; 1000], "1000 bytes");
}
