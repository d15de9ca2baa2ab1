//! The heights, voids and orientation of a GeoTIFF. `geotiff_crs` covers its cell size.

use surefoot::{HeightUnit, HeightmapErrorKind, LengthUnit, ReadOptions};
use tiff::encoder::colortype;
use tiff::tags::Tag;

use crate::geotiff_writer::*;
use crate::support::*;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const HEIGHT_IN_METRES: Key = [4099, 9001];
const HEIGHT_IN_FEET: Key = [4099, 9002];
const EGM96_HEIGHT: Key = [VERTICAL_CRS, 5773];

/// A GeoTIFF whose first band has these roles and values in GDAL's metadata.
fn encode_with_band_items(items: &[(&str, &str)]) -> Vec<u8> {
    let mut xml = String::from("<GDALMetadata>\n<Item sample='1' role='scale'>7</Item>\n");
    for (role, value) in items {
        xml += &format!("<Item role='{role}' name=\"a &gt; b\" sample = \"0\"> {value} </Item>\n");
    }
    xml += "</GDALMetadata>";
    GeoTiff { texts: &[(GDAL_METADATA, &xml), (Tag::GdalNodata, "40")], ..UTM }.encode()
}

#[test]
fn integers_and_floats_stay_in_metres_under_either_photometric_tag() {
    for shorts in [&[][..], &[(Tag::PhotometricInterpretation, 0)]] {
        let geotiff = GeoTiff { shorts, ..UTM };
        for file in [
            geotiff.encode(),
            geotiff.encode_samples::<colortype::Gray8>(&[10, 20, 30, 40]),
            geotiff.encode_samples::<colortype::Gray16>(&[10, 20, 30, 40]),
            geotiff.encode_samples::<colortype::GrayI32>(&[10, 20, 30, 40]),
        ] {
            let map = read("a.tif", file);
            assert_rows(&map, &HEIGHTS);
            assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Metres, Some([30.0, 20.0])));
        }
    }
}

#[test]
fn declared_and_customary_no_data_values_are_voids() {
    for (text, no_data) in
        [("0", 0.0), ("-9999.9", -9999.9), ("nan", VOID), ("-3.40282e+38", f32::MIN)]
    {
        let geotiff = GeoTiff { texts: &[(Tag::GdalNodata, text)], ..UTM };
        let samples = [no_data, 5.0, -32768.0, f32::INFINITY];
        let file = geotiff.encode_samples::<colortype::Gray32Float>(&samples);
        assert_rows(&read("a.tif", file), &[[VOID, 5.0], [VOID, VOID]]);
    }
    let file = UTM.encode_samples::<colortype::Gray16>(&[10, 20, 30, u16::MAX]);
    assert_rows(&read("a.tif", file), &[[10.0, 20.0], [30.0, VOID]]);
}

#[test]
fn vertical_keys_give_the_unit_and_direction() {
    for (vertical_keys, expected_factor) in [
        (&[HEIGHT_IN_METRES][..], 1.0),
        (&[HEIGHT_IN_FEET], FOOT),
        (&[[4099, 1033]], 0.01),
        (&[EGM96_HEIGHT], 1.0),
        (&[EGM96_HEIGHT, HEIGHT_IN_FEET], FOOT),
        (&[EGM96_HEIGHT, [4099, 32771]], 1.0),
        // NAVD88 height in feet, MSL depth in metres, and MSL depth in feet.
        (&[[VERTICAL_CRS, 8228]], FOOT),
        (&[[VERTICAL_CRS, 5715]], -1.0),
        (&[[VERTICAL_CRS, 8051]], -FOOT),
    ] {
        for map_unit in [MAP_IN_METRES, MAP_IN_FEET] {
            let keys = [&[PROJECTED, map_unit], vertical_keys].concat();
            let map = read("a.tif", GeoTiff { keys: &keys, ..UTM }.encode());
            assert_scaled_rows(&map, &HEIGHTS, expected_factor);
        }
    }
}

#[test]
fn a_map_in_feet_needs_a_vertical_unit() {
    // EPSG:2231 is in US survey feet.
    for keys in [&[PROJECTED, MAP_IN_FEET], &[PROJECTED, [PROJECTED_CRS, 2231]]] {
        let file = GeoTiff { keys, ..UTM }.encode();
        let error = refuse("a.tif", &file, "set the option `vertical_unit`");
        assert!(matches!(error.kind(), HeightmapErrorKind::VerticalUnit(_)));
        for (unit, expected_factor) in [(LengthUnit::Metre, 1.0), (LengthUnit::Foot, FOOT)] {
            let options = ReadOptions { vertical_unit: Some(unit), ..ReadOptions::default() };
            assert_scaled_rows(&read_with("a.tif", &file, options), &HEIGHTS, expected_factor);
        }
    }
}

#[test]
fn applies_the_scale_offset_and_unit_of_the_band() {
    for (unit_name, expected_factor) in [
        ("", 1.0),
        ("unknown", 1.0),
        ("Meters above sea level", 1.0),
        ("centimetre", 0.01),
        ("mm", 0.001),
        ("feet", FOOT),
        ("US survey foot", US_SURVEY_FOOT),
    ] {
        let items = [("offset", "-1"), ("scale", "0.5"), ("unittype", unit_name)];
        let map = read("a.tif", encode_with_band_items(&items));
        assert_scaled_rows(&map, &[[4.0, 9.0], [14.0, VOID]], expected_factor);
    }
}

#[test]
fn applies_the_z_scale_only_with_a_vertical_crs() {
    let mut matrix = [0.0; 16];
    (matrix[0], matrix[5], matrix[10], matrix[11]) = (30.0, -20.0, 0.5, 2000.0);
    for geotiff in [
        GeoTiff { scale: &[30.0, 20.0, 0.5], tiepoint: [5e5, 4e6, 2000.0], ..UTM },
        GeoTiff { scale: &[], transformation: &matrix, ..UTM },
    ] {
        assert_rows(&read("a.tif", geotiff.encode()), &HEIGHTS);
        let file = GeoTiff { keys: &[PROJECTED, EGM96_HEIGHT], ..geotiff }.encode();
        assert_rows(&read("a.tif", file), &[[2005.0, 2010.0], [2015.0, 2020.0]]);
    }
}

#[test]
fn no_transformation_mirrors_the_map() {
    for ([east_x, east_y, north_x, north_y], expected) in [
        ([30.0, 0.0, 0.0, -20.0], HEIGHTS),
        ([30.0, 0.0, 0.0, 20.0], [[30.0, 40.0], [10.0, 20.0]]),
        ([-30.0, 0.0, 0.0, -20.0], [[20.0, 10.0], [40.0, 30.0]]),
        ([24.0, 12.0, 18.0, -16.0], HEIGHTS),
    ] {
        let mut matrix = [0.0; 16];
        matrix[..8].copy_from_slice(&[east_x, east_y, 0.0, 5e5, north_x, north_y, 0.0, 4e6]);
        let map = read("a.tif", GeoTiff { scale: &[], transformation: &matrix, ..UTM }.encode());
        assert_rows(&map, &expected);
        assert_cell(&map, [30.0, 20.0]);
    }
}

#[test]
fn each_error_names_its_cause() {
    for (geotiff, cause) in [
        (GeoTiff { scale: &[30.0], ..UTM }, "too few numbers"),
        (GeoTiff { scale: &[0.0, 20.0], ..UTM }, "cell size"),
        (GeoTiff { scale: &[f64::NAN, 20.0], ..UTM }, "cell size"),
        (GeoTiff { keys: &[GEOGRAPHIC], ..UTM }, "latitude"),
        (GeoTiff { keys: &[GEOGRAPHIC, [2054, 9107]], ..UTM }, "angular unit 9107"),
        (GeoTiff { keys: &[PROJECTED, [3076, 9098]], ..UTM }, "length unit 9098"),
        (GeoTiff { keys: &[PROJECTED, [4099, 9098]], ..UTM }, "length unit 9098"),
        (GeoTiff { keys: &[PROJECTED, [PROJECTED_CRS, 1]], ..UTM }, "EPSG:1 is not a known"),
        (GeoTiff { keys: &[PROJECTED, [VERTICAL_CRS, 2]], ..UTM }, "EPSG:2 is not a known"),
        (GeoTiff { texts: &[(Tag::GdalNodata, "none")], ..UTM }, "\"none\" is not a number"),
    ] {
        refuse("a.tif", geotiff.encode(), cause);
    }
    for (item, cause) in [
        (("scale", "inf"), "the scale is inf"),
        (("unittype", "kelvin"), "\"kelvin\" is not a known length"),
        (("unittype", "m/s"), "\"m/s\" is not a known length"),
        (("unittype", "<"), "GDAL_METADATA"),
    ] {
        refuse("a.tif", encode_with_band_items(&[item]), cause);
    }
}

#[test]
fn survives_damage() {
    survive_damage("damaged.tif", &encode_with_band_items(&[("scale", "2"), ("unittype", "ft")]));
}
