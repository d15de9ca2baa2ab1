//! `.prj`, world and `.aux.xml` files beside a raster.

use surefoot::{HeightUnit, Heightmap, HeightmapError, HeightmapErrorKind};

use crate::support::*;

const HEIGHTS: [[f32; 2]; 2] = [[10.0, 20.0], [30.0, 40.0]];

const GEOGRAPHIC: &str = r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],
    PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#;
const WORLD_FILE: &str = "2.5\n0\n0\n-4.0\n500000\n4100000\n";
const AUX_XML: &str = r#"<?xml version="1.0"?>
<PAMDataset>
  <SRS>LOCAL_CS[&quot;site&quot;,UNIT["foot",0.3048]]</SRS>
  <GeoTransform> 1.0e+01, 1.0e+01, 0, 5, 0, -20</GeoTransform>
  <PAMRasterBand band="1">
    <NoDataValue>4.0E+01</NoDataValue><Offset>100</Offset><Scale>2</Scale><UnitType>dm</UnitType>
  </PAMRasterBand>
  <PAMRasterBand band="2"><Scale>9</Scale></PAMRasterBand>
</PAMDataset>"#;

/// A grid with its south-west corner at `(10, south)`.
fn open_asc(
    south: f64,
    cell_size: f64,
    prj: impl AsRef<[u8]>,
) -> Result<Heightmap, HeightmapError> {
    let header = format!("ncols 2\nnrows 2\nxllcorner 10\nyllcorner {south}\ncellsize {cell_size}");
    let grid = format!("{header}\n10 20\n30 40");
    open_files(&[("a.asc", grid.as_bytes()), ("a.prj", prj.as_ref())])
}

/// Opens `HEIGHTS` as 8-bit samples.
fn open_r8(sidecar_name: &str, sidecar: impl AsRef<[u8]>) -> Result<Heightmap, HeightmapError> {
    open_files(&[("a.r8", &[10, 20, 30, 40]), (sidecar_name, sidecar.as_ref())])
}

#[test]
fn a_world_file_gives_the_cell_size_under_each_name() {
    for name in ["a.r8w", "a.R8W", "a.wld"] {
        let map = open_r8(name, WORLD_FILE).unwrap();
        assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Fraction, Some([2.5, 4.0])));
    }
    assert_eq!(open_r8("b.wld", WORLD_FILE).unwrap().cell_size(), None);
}

#[test]
fn a_world_file_reads_the_same_however_it_was_saved() {
    for form in
        list_saved_forms(WORLD_FILE).into_iter().chain([WORLD_FILE.replace('.', ",").into()])
    {
        assert_eq!(open_r8("a.wld", form).unwrap().cell_size(), Some([2.5, 4.0]));
    }
}

#[test]
fn a_south_up_world_file_flips_the_rows() {
    let map = open_r8("a.wld", WORLD_FILE.replace('-', "")).unwrap();
    assert_scaled_rows(&map, &[HEIGHTS[1], HEIGHTS[0]], 1.0 / 255.0);
}

#[cfg(not(feature = "georeferencing"))]
#[test]
fn prj_and_aux_xml_files_name_the_missing_feature() {
    assert_error(open_asc(60.0, 0.001, GEOGRAPHIC), "`georeferencing` feature");
    assert_error(open_r8("a.r8.aux.xml", AUX_XML), "`georeferencing` feature");
}

#[test]
fn an_invalid_sidecar_file_is_named() {
    let error = assert_error(open_r8("a.wld", "1\n0\n0\n"), "a.wld: the file is truncated");
    assert!(
        matches!(error.kind(), HeightmapErrorKind::Sidecar { file, .. } if file.ends_with("a.wld"))
    );
    assert_error(open_r8("a.wld", WORLD_FILE.replace("2.5", "2.5m")), "\"2.5m\" is not a number");
}

#[test]
fn a_blank_prj_file_declares_nothing() {
    assert_eq!(open_asc(4e6, 30.0, "\r\n").unwrap().cell_size(), Some([30.0; 2]));
}

#[cfg(feature = "all-formats")]
#[test]
fn a_geotiff_ignores_world_and_prj_files() {
    let file = crate::geotiff_writer::UTM.encode();
    let map = open_files(&[("a.tif", &file), ("a.tfw", WORLD_FILE.as_bytes()), ("a.prj", b"?")]);
    assert_eq!(map.unwrap().cell_size(), Some([30.0, 20.0]));
}

#[cfg(feature = "georeferencing")]
mod with_georeferencing {
    use super::*;

    const LOCAL_IN_FEET: &str = r#"LOCAL_CS["site",UNIT["foot",0.3048]]"#;

    #[test]
    fn a_prj_file_reads_the_same_however_it_was_saved() {
        let wkt_2 = r#"GEOGCRS["WGS 84",ENSEMBLE["WGS 84",MEMBER["a"],ELLIPSOID["WGS 84",6378.137,
            298.257223563,LENGTHUNIT["kilometre",1000]]],CS[ellipsoidal,2],
            AXIS["latitude",north,ANGLEUNIT["degree",0.0174532925199433]]]"#;
        let arc_info = "Projection    GEOGRAPHIC\nDatum WGS84\nZunits NO\nUnits DD\nParameters\n";
        for text in [GEOGRAPHIC, &GEOGRAPHIC.to_lowercase(), wkt_2, arc_info] {
            for form in list_saved_forms(text) {
                assert_cell(&open_asc(60.0, 0.001, form).unwrap(), MILLIDEGREE_AT_60_NORTH);
            }
        }
    }

    #[test]
    fn a_local_system_has_cells_in_its_own_unit() {
        let map = open_asc(-2.0, 0.05, r#"LOCAL_CS["site",UNIT["Meter",1.0]]"#).unwrap();
        assert_eq!(map.cell_size(), Some([0.05; 2]));
        assert_error(open_asc(-2.0, 0.05, LOCAL_IN_FEET), "`vertical_unit`");
    }

    #[test]
    fn a_projection_is_corrected_for_its_scale() {
        let map = open_asc(WEB_MERCATOR_60_NORTH, 30.0, ESRI_WEB_MERCATOR).unwrap();
        assert_cell(&map, [15.038, 15.013]);
        let unsupported = ESRI_WEB_MERCATOR.replace("Mercator_Auxiliary_Sphere", "Loximuthal");
        assert_eq!(open_asc(4e6, 30.0, unsupported).unwrap().cell_size(), None);
    }

    #[test]
    fn a_vertical_system_gives_the_unit_and_direction_in_each_dialect() {
        let esri = r#"VERTCS["depth",PARAMETER["Direction",-1.0],UNIT["Foot",0.3048]]"#;
        let ogc = r#"VERT_CS["height",UNIT["metre",1],AXIS["Up",UP]]"#;
        let wkt_2 = r#"VERTCRS["depth",AXIS["depth (D)",down,LENGTHUNIT["fathom",1.8288]]]"#;
        for (prj, expected_factor) in [
            (format!("{LOCAL_IN_FEET},{esri}"), -FOOT),
            (format!("COMPD_CS[\"both\",{LOCAL_IN_FEET},{ogc}]"), 1.0),
            (format!("COMPOUNDCRS[\"both\",{LOCAL_IN_FEET},{wkt_2}]"), -1.8288),
            ("Projection STATEPLANE\nUnits FEET\nZunits FEET".into(), US_SURVEY_FOOT),
            ("Projection UTM\nUnits 3.28084\nZunits 100".into(), 0.01),
        ] {
            let map = open_asc(4e6, 10.0, prj).unwrap();
            assert_scaled_rows(&map, &HEIGHTS, expected_factor);
            assert_cell(&map, [10.0 * FOOT; 2]);
        }
    }

    #[test]
    fn aux_xml_calibrates_and_georeferences_an_image() {
        for form in list_saved_forms(AUX_XML) {
            let map = open_r8("a.r8.aux.xml", form).unwrap();
            assert_scaled_rows(&map, &[[120.0, 140.0], [160.0, VOID]], 0.1);
            assert_cell(&map, [10.0 * FOOT, 20.0 * FOOT]);
            assert_eq!(map.unit(), HeightUnit::Metres);
        }
    }

    #[test]
    fn aux_xml_with_only_no_data_leaves_fractions() {
        let xml = r#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>20</NoDataValue>
            </PAMRasterBand></PAMDataset>"#;
        let map = open_r8("a.r8.aux.xml", xml).unwrap();
        assert_scaled_rows(&map, &[[10.0, VOID], [30.0, 40.0]], 1.0 / 255.0);
        assert_eq!(map.unit(), HeightUnit::Fraction);
    }

    #[test]
    fn each_prj_error_names_its_cause() {
        let nest = |depth| format!("{}1{}", "A[".repeat(depth), "]".repeat(depth));
        for (prj, cause) in [
            (GEOGRAPHIC[..50].to_owned(), "a.prj: the file is truncated or malformed"),
            (nest(320), "no horizontal or vertical CRS"),
            (nest(100_000), "over 320 nodes"),
            (LOCAL_IN_FEET.replace("0.3048", "0"), "no valid unit"),
            ("Projection UTM\nUnits cubits".into(), "\"cubits\" is not supported"),
        ] {
            assert_error(open_asc(60.0, 1.0, prj), cause);
        }
    }

    #[test]
    fn survives_damage_to_each_sidecar_format() {
        let arc_info = "Projection UTM\nUnits 3.28\nZunits METERS";
        for prj in [GEOGRAPHIC, ESRI_WEB_MERCATOR, arc_info] {
            fuzz_reader("a.asc", prj.as_bytes(), |bytes| open_asc(60.0, 0.1, bytes));
        }
        for (name, text) in [("a.wld", WORLD_FILE), ("a.r8.aux.xml", AUX_XML)] {
            fuzz_reader("a.r8", text.as_bytes(), |bytes| open_r8(name, bytes));
        }
    }
}
