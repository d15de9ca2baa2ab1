//! ESRI ASCII grids.

use surefoot::{CoordinateUnit, HeightUnit, LengthUnit, ReadOptions};

use crate::support::*;

const CLEAN: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4100000\ncellsize 2.5\n\
                     NODATA_value -1\n10.5 -1 12\n-3.25 14 15\n";

#[test]
fn reads_the_same_however_the_file_was_saved() {
    let forms = [
        CLEAN.replace(' ', ",").replace('\n', ",,\r\n"),
        CLEAN.replace(' ', ";").replace('\n', ";;\r\n").replace('.', ","),
        CLEAN.lines().map(|line| format!("\"{line}\"\n")).collect(),
        CLEAN.replace(' ', "\t"),
        CLEAN.replace('.', ","),
        CLEAN.replace("corner", "center"),
        CLEAN.replace("12\n", "\n1.2e+01 "),
        CLEAN.replace("-1", "nan"),
        CLEAN.replace("-1", "-3.4028234663852886e+38"),
        CLEAN.replace(" -1 ", " -32768 "),
        CLEAN.replace(" -1 ", " inf "),
        CLEAN.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
        CLEAN.to_uppercase(),
    ];
    for form in forms.map(String::into_bytes).into_iter().chain(list_saved_forms(CLEAN)) {
        let map = read("a.asc", form);
        assert_rows(&map, &[[10.5, VOID, 12.0], [-3.25, 14.0, 15.0]]);
        assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Metres, Some([2.5, 2.5])));
    }
}

#[test]
fn a_leading_nan_is_not_a_key() {
    assert!(read("a.asc", CLEAN.replace("10.5", "NaN")).values()[(0, 0)].is_nan());
}

#[test]
fn reads_oblong_cells() {
    assert_cell(&read("a.asc", CLEAN.replace("cellsize 2.5", "dx 2\ndy 3")), [2.0, 3.0]);
}

fn create_grid_at(west: &str, south: &str, cell_size: &str) -> String {
    CLEAN.replace("500000", west).replace("4100000", south).replace("2.5", cell_size)
}

#[test]
fn coordinates_that_cannot_be_degrees_are_metres() {
    assert_cell(&read("a.asc", create_grid_at("500000", "60", "0.05")), [0.05; 2]);
    assert_cell(&read("a.asc", create_grid_at("0", "0", "100")), [100.0; 2]);
}

#[test]
fn coordinates_that_could_be_degrees_give_no_cell_size() {
    for (west, south, cell_size) in [("10", "60", "0.001"), ("10", "60", "1"), ("0", "0", "0.05")] {
        let map = read("a.asc", create_grid_at(west, south, cell_size));
        assert_eq!(map.cell_size(), None);
        assert!(map.to_string().contains("`horizontal_unit`"), "{map}");
    }
}

#[test]
fn the_horizontal_unit_option_gives_the_cell_size() {
    for (unit, expected) in [
        (CoordinateUnit::Degree, MILLIDEGREE_AT_60_NORTH),
        (CoordinateUnit::Length(LengthUnit::Metre), [0.001; 2]),
    ] {
        let options = ReadOptions { horizontal_unit: Some(unit), ..ReadOptions::default() };
        assert_cell(&read_with("a.asc", create_grid_at("10", "60", "0.001"), options), expected);
    }
}

#[test]
fn a_comma_that_could_separate_thousands_is_refused() {
    let grid = "ncols 2\nnrows 2\ncellsize 30\n998 1,002\n999 1,010\n";
    refuse("a.asc", grid, "line 4: \"1,002\" may have a decimal comma or a thousands separator");
    assert_rows(&read("a.asc", grid.replace("999", "0,999")), &[[998.0, 1.002], [0.999, 1.01]]);
}

#[test]
fn names_each_fault() {
    for (from, to, cause) in [
        (" 15\n", "", "6 heights, but 5 follow"),
        ("15", "15 16", "6 heights, but 7 follow"),
        ("14", "1x4", "line 8: \"1x4\" is not a number"),
        ("14", "1,400", "\"1,400\" is not a number"),
        ("ncols 3\n", "", "no ncols"),
        ("ncols 3", "ncols", "has no value"),
        ("ncols 3", "ncols 2.5", "not a count"),
        ("ncols 3", "ncols -3", "not a count"),
        ("ncols 3", "ncols 1e30", "2 to 16385"),
        ("ncols 3", "ncols 3\nncols 3", "repeats"),
        ("ncols 3", "north: 3", "not a header key"),
        ("cellsize 2.5\n", "", "no cellsize"),
        ("2.5", "0", "cell size"),
        ("2.5", "-2.5", "cell size"),
        ("2.5", "nan", "cell size"),
        ("2.5", "1e99", "cell size"),
    ] {
        refuse("a.asc", CLEAN.replace(from, to), cause);
    }
    refuse("a.asc", [0xC0, 0xFE, b'n', 0], "not a header key");
}
