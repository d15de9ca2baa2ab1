//! What holds whatever the format.

use std::io::ErrorKind;

use surefoot::{
    CoordinateUnit, HeightUnit, Heightmap, HeightmapErrorKind, LengthUnit, MAX_SIDE, ReadOptions,
};

use crate::support::*;

const GRID: &str = "ncols 2\nnrows 3\ncellsize 5\n1 2\n3 4\n5 -9999\n";

#[test]
fn opens_a_path_with_its_extension_in_any_case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Field.v2.AsC");
    std::fs::write(&path, GRID).unwrap();
    let map = Heightmap::open(&path).unwrap();
    assert_rows(&map, &[[1.0, 2.0], [3.0, 4.0], [5.0, VOID]]);
    assert_eq!(map.into_values().shape(), (3, 2));
}

#[test]
fn flips_rows_on_request() {
    let map = read_with("a.asc", GRID, ReadOptions { flip_rows: true, ..ReadOptions::default() });
    assert_rows(&map, &[[5.0, VOID], [3.0, 4.0], [1.0, 2.0]]);
}

#[test]
fn says_what_it_assumed() {
    assert_eq!(
        read("a.asc", GRID).to_string(),
        "ESRI ASCII grid, 2 × 3 samples, heights in metres, cells of 5.00 × 5.00 m, 1 void; \
         coordinates taken as metres"
    );
}

#[test]
fn names_a_missing_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent.raw");
    let error = Heightmap::open(&path).unwrap_err();
    assert_eq!(error.file(), path);
    assert!(matches!(error.kind(), HeightmapErrorKind::Io(io) if io.kind() == ErrorKind::NotFound));
}

#[test]
fn refuses_empty_files() {
    for name in ["a.png", "a.jpg", "a.tif", "a.exr", "a.raw", "a.hgt", "a.asc"] {
        assert!(matches!(refuse(name, [], "empty").kind(), HeightmapErrorKind::Empty));
    }
}

#[test]
fn refuses_unknown_content_with_an_unknown_extension() {
    for name in ["map.gif", "map"] {
        let error = refuse(name, "1 2\n3 4\n", "r16");
        assert!(matches!(error.kind(), HeightmapErrorKind::UnknownFormat));
    }
}

#[test]
fn the_content_identifies_an_ascii_grid() {
    for name in ["map", "map.txt", "map.png", "map.raw"] {
        for form in list_saved_forms(GRID) {
            assert_rows(&read(name, form), &[[1.0, 2.0], [3.0, 4.0], [5.0, VOID]]);
        }
    }
}

#[test]
fn a_headerless_file_may_start_with_a_signature() {
    for samples in [*b"II*\0", *b"\x1F\x8B\x08\0", *b"\xFF\xD8\xFF\xE0", *b"dx 1"] {
        let [a, b, c, d] = samples.map(|sample| f32::from(sample) / 255.0);
        assert_rows(&read("a.r8", samples), &[[a, b], [c, d]]);
    }
}

#[test]
fn the_vertical_unit_option_makes_integer_samples_lengths() {
    let options = ReadOptions { vertical_unit: Some(LengthUnit::Foot), ..ReadOptions::default() };
    let map = read_with("a.r16", [10, 20, 30, 40].map(u16::to_le_bytes).as_flattened(), options);
    assert_scaled_rows(&map, &[[10.0, 20.0], [30.0, 40.0]], FOOT);
    assert_eq!(map.unit(), HeightUnit::Metres);
}

#[test]
fn a_map_without_coordinates_ignores_the_horizontal_unit_option() {
    let horizontal_unit = Some(CoordinateUnit::Length(LengthUnit::Foot));
    let options = ReadOptions { horizontal_unit, ..ReadOptions::default() };
    let map =
        read_with("a.r32", [0.0, 0.2, 0.4, 1.0].map(f32::to_le_bytes).as_flattened(), options);
    assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Fraction, None));
}

#[test]
fn takes_the_longest_side_and_no_more() {
    let strip = |columns| ReadOptions { raw_size: Some([columns, 2]), ..ReadOptions::default() };
    let map = read_with("a.r8", vec![0; 2 * MAX_SIDE], strip(MAX_SIDE));
    assert_eq!(map.values().ncols(), MAX_SIDE);
    for columns in [0, 1, MAX_SIDE + 1, usize::MAX] {
        let error = refuse_with("a.r8", [0; 2], strip(columns), "2 to 16385");
        assert!(matches!(error.kind(), HeightmapErrorKind::Size { rows: 2, .. }));
    }
}

#[cfg(not(feature = "all-formats"))]
#[test]
fn names_the_feature_that_a_format_needs() {
    for name in ["a.bmp", "a.tga", "a.jpg", "a.jpeg", "a.tif", "a.tiff", "a.exr", "a.zip", "a.gz"] {
        refuse(name, [0], "`all-formats` feature");
    }
    if cfg!(not(feature = "png")) {
        refuse("a.png", [0], "`png` feature");
    }
}

#[test]
fn survives_damage_to_the_formats_that_have_no_decoder() {
    let header = "ncols 3\nnrows 2\nxllcorner 7.5\nyllcorner 46\ncellsize 0.01\nNODATA_value -1\n";
    survive_damage("damaged.asc", format!("{header}1.5 2 3\n4 -1 6e2\n").as_bytes());
    let heights = hills(9, 9);
    survive_damage(
        "N46E007.hgt",
        by_rows(&heights, |h| ((h * 999.0) as i16).to_be_bytes()).as_flattened(),
    );
    survive_damage("damaged.r32", by_rows(&heights, f32::to_le_bytes).as_flattened());
    survive_damage("damaged.raw", by_rows(&heights, |h| to_u16(h).to_le_bytes()).as_flattened());
}
