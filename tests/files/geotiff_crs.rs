//! The cell size that follows from a GeoTIFF's coordinate reference system.

use surefoot::{CoordinateUnit, Heightmap, ReadOptions};
use tiff::tags::Tag;

use crate::geotiff_writer::*;
use crate::support::*;

const METHOD: u16 = 3075;
const FIRST_PARALLEL: u16 = 3078;
const ORIGIN_LATITUDE: u16 = 3081;
const FALSE_NORTHING: u16 = 3083;
const SEMI_MAJOR_AXIS: u16 = 2057;

/// In metres.
const MOON_RADIUS: f64 = 1_737_400.0;

const AT_60_NORTH: GeoTiff =
    GeoTiff { keys: &[GEOGRAPHIC], scale: &[0.001, 0.001], tiepoint: [10.0, 60.0, 0.0], ..UTM };

fn read_geotiff(geotiff: GeoTiff) -> Heightmap {
    read("a.tif", geotiff.encode())
}

/// A map with only a CRS code, and heights in metres.
fn read_with_code(code: u16, [east, north]: [f64; 2]) -> Heightmap {
    let keys = &[PROJECTED, [PROJECTED_CRS, code], [4099, 9001]];
    read_geotiff(GeoTiff { keys, tiepoint: [east, north, 0.0], ..UTM })
}

#[test]
fn angles_become_ground_metres() {
    assert_cell(&read_geotiff(AT_60_NORTH), MILLIDEGREE_AT_60_NORTH);
    // EPSG:4807 is in grads.
    for keys in [&[GEOGRAPHIC, [2054, 9105]], &[GEOGRAPHIC, [2048, 4807]]] {
        let (scale, tiepoint) = (&[0.001 / 0.9; 2], [10.0, 60.0 / 0.9, 0.0]);
        let map = read_geotiff(GeoTiff { keys, scale, tiepoint, ..UTM });
        assert_cell(&map, MILLIDEGREE_AT_60_NORTH);
    }
}

#[test]
fn angles_use_the_declared_ellipsoid() {
    let map =
        read_geotiff(GeoTiff { double_keys: &[(SEMI_MAJOR_AXIS, MOON_RADIUS)], ..AT_60_NORTH });
    let arc_length = (MOON_RADIUS * 0.001_f64.to_radians()) as f32;
    assert_cell(&map, [arc_length / 2.0, arc_length]);
}

#[test]
fn undeclared_coordinates_that_could_be_degrees_give_no_cell_size() {
    let file = GeoTiff { keys: &[], ..AT_60_NORTH }.encode();
    assert_eq!(read("a.tif", &file).cell_size(), None);
    let options =
        ReadOptions { horizontal_unit: Some(CoordinateUnit::Degree), ..Default::default() };
    assert_cell(&read_with("a.tif", file, options), MILLIDEGREE_AT_60_NORTH);
    assert_eq!(read_geotiff(GeoTiff { keys: &[], ..UTM }).cell_size(), Some([30.0, 20.0]));
}

#[test]
fn regional_grids_keep_their_nominal_cell_size() {
    // UTM zone 13N, and the New Zealand Map Grid.
    for (code, position) in [(32613, [3e5, 4e6]), (27200, [2.5e6, 6e6])] {
        assert_eq!(read_with_code(code, position).cell_size(), Some([30.0, 20.0]));
    }
    assert_cell(
        &read_with_code(2231, [3e6, 1.3e6]),
        [30.0, 20.0].map(|side| side * US_SURVEY_FOOT),
    );
}

#[test]
fn world_projections_are_corrected_by_their_code() {
    // Each northing is at 60° north, where a parallel is 0.50126 times as long as the equator.
    for (code, north, expected) in [
        (3857, WEB_MERCATOR_60_NORTH, [15.038, 10.008]),
        (3785, WEB_MERCATOR_60_NORTH, [15.038, 10.008]),
        (3395, 8_362_699.0, [15.038, 10.025]),
        (4087, 6_666_000.0, [15.06, 20.01]),
    ] {
        assert_cell(&read_with_code(code, [0.0, north]), expected);
    }
}

#[test]
fn user_defined_projections_are_corrected_by_their_parameters() {
    let (radius, shift) = ((SEMI_MAJOR_AXIS, MOON_RADIUS), 1e6);
    let mercator_60_north = MOON_RADIUS * 75_f64.to_radians().tan().ln();
    for (method, parameter, north, expected_factors) in [
        (7, (FALSE_NORTHING, shift), mercator_60_north + shift, [0.5, 0.5]),
        (7, (FIRST_PARALLEL, 60.0), 0.0, [2.0, 2.0]),
        (17, (FIRST_PARALLEL, 0.0), MOON_RADIUS * 60_f64.to_radians(), [0.5, 1.0]),
        // Polar stereographic, at the pole: 2 / (1 + sin 30°).
        (15, (ORIGIN_LATITUDE, -30.0), 0.0, [4.0 / 3.0; 2]),
    ] {
        let map = read_geotiff(GeoTiff {
            keys: &[PROJECTED, MAP_IN_METRES, [METHOD, method]],
            double_keys: &[radius, parameter],
            tiepoint: [0.0, north, 0.0],
            ..UTM
        });
        assert_cell(&map, [30.0 * expected_factors[0], 20.0 * expected_factors[1]]);
    }
}

#[test]
fn an_esri_citation_overrides_the_projection_keys() {
    let citation = format!("name|ESRI PE String = {ESRI_WEB_MERCATOR}|");
    let geotiff = GeoTiff {
        keys: &[[1024, 32767], MAP_IN_METRES, [METHOD, 1]],
        texts: &[(Tag::GeoAsciiParamsTag, &citation)],
        tiepoint: [0.0, WEB_MERCATOR_60_NORTH, 0.0],
        ..UTM
    };
    assert_cell(&read_geotiff(geotiff), [15.038, 10.008]);
    survive_damage("damaged.tif", &geotiff.encode());
}

#[test]
fn an_unsupported_projection_gives_no_cell_size() {
    const VAN_DER_GRINTEN: Key = [METHOD, 25];
    let map = read_geotiff(GeoTiff { keys: &[PROJECTED, MAP_IN_METRES, VAN_DER_GRINTEN], ..UTM });
    assert_eq!(map.cell_size(), None);
    assert_rows(&map, &HEIGHTS);
}

#[test]
fn survives_damage_to_projection_keys() {
    let keys = &[PROJECTED, MAP_IN_METRES, [METHOD, 11], [2048, 4326], [VERTICAL_CRS, 5715]];
    let double_keys = &[(FIRST_PARALLEL, 30.0), (SEMI_MAJOR_AXIS, 6.4e6), (FALSE_NORTHING, 1e5)];
    survive_damage("damaged.tif", &GeoTiff { keys, double_keys, ..UTM }.encode());
}
