//! ZIP and gzip archives.

use std::io::{Cursor, Write};

use flate2::{Compression, GzBuilder};
use surefoot::{HeightmapErrorKind, MAX_SIDE};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::geotiff_writer::{HEIGHTS, UTM};
use crate::support::*;

const GRID: &[u8] = b"ncols 2\nnrows 2\nxllcorner 10\nyllcorner 60\ncellsize 0.001\n10 20\n30 40\n";
const PRJ: &[u8] = b"Projection GEOGRAPHIC\nUnits DD\n";

const MEBIBYTE: usize = 1 << 20;

fn encode_zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn encode_gzip(stored_name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzBuilder::new().filename(stored_name).write(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Overwrites the uncompressed size in the central directory of a ZIP with one member.
fn set_declared_length(zip: &mut [u8], length: u32) {
    const SIZE_FIELD_OFFSET: usize = 24;
    let header = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[header + SIZE_FIELD_OFFSET..][..4].copy_from_slice(&length.to_le_bytes());
}

#[test]
fn a_tile_takes_its_position_from_the_name_of_the_member() {
    let tile = vec![0; 2 * 1201 * 1201];
    let expected = read("N60E010.hgt", &tile);
    for (name, file) in [
        ("download.zip", encode_zip(&[("srtm/N60E010.hgt", &tile)])),
        ("download", encode_zip(&[("N60E010.hgt", &tile)])),
        ("N60E010.hgt.gz", encode_gzip("", &tile)),
        ("N60E010.hgt", encode_gzip("", &tile)),
        ("download.GZ", encode_gzip("N60E010.hgt", &tile)),
    ] {
        let map = read(name, file);
        assert_eq!((map.values().shape(), map.cell_size()), ((1201, 1201), expected.cell_size()));
    }
}

#[test]
fn a_zip_holds_sidecar_files_and_attachments() {
    let file = encode_zip(&[
        ("readme.txt", b"Elevation model"),
        ("__MACOSX/dem/._a.txt", GRID),
        ("dem/preview.jpg", b"\xFF\xD8\xFF"),
        ("dem/a.txt.ovr", &UTM.encode()),
        ("dem\\a.txt", GRID),
        ("dem/A.PRJ", PRJ),
    ]);
    let map = read("a.zip", file);
    assert_rows(&map, &HEIGHTS);
    assert_cell(&map, MILLIDEGREE_AT_60_NORTH);
}

#[test]
fn a_gzip_file_uses_the_sidecar_files_beside_it() {
    let map = open_files(&[("a.asc.gz", &encode_gzip("", GRID)), ("a.prj", PRJ)]).unwrap();
    assert_cell(&map, MILLIDEGREE_AT_60_NORTH);
}

#[test]
fn each_error_names_its_cause() {
    let gzip = encode_gzip("", GRID);
    let mut understated = encode_zip(&[("a.asc", GRID)]);
    set_declared_length(&mut understated, GRID.len() as u32 - 2);
    for (file, cause) in [
        (encode_zip(&[("a.asc", GRID), ("b.asc", GRID)]), r#"["a.asc", "b.asc"]"#),
        (encode_zip(&[("readme.txt", b"none")]), "no heightmap"),
        (encode_zip(&[("a.asc.gz", &gzip)]), "within an archive"),
        (encode_gzip("", &gzip), "within an archive"),
        (encode_gzip("", b"no heightmap"), "unknown format"),
        (understated, "malformed"),
    ] {
        refuse("download", file, cause);
    }
    refuse_truncated("a.asc.gz", &gzip, 0);
    refuse_truncated("a.zip", &encode_zip(&[("a.asc", GRID)]), 0);
}

#[test]
fn refuses_an_oversized_member_before_allocating_it() {
    const MAX_ALLOCATED_LENGTH: u64 = 4 * MEBIBYTE as u64;
    // Concatenated gzip streams are one file.
    let zeros = encode_gzip("", &vec![0; MEBIBYTE]).repeat(MAX_SIDE.pow(2) / MEBIBYTE + 1);
    let header = encode_gzip("", b"ncols 20000\nnrows 20000\ncellsize 1\n");
    let mut zip = encode_zip(&[("a.r32", &[0; 16])]);
    set_declared_length(&mut zip, 4 * MAX_SIDE.pow(2) as u32 + 1);
    for (name, file, cause) in [
        ("a.r8.gz", &zeros, "expands to over 268468225 bytes"),
        ("a.tif.gz", &zeros, "not a TIFF"),
        ("a.asc.gz", &[&header[..], &zeros].concat(), "20000 × 20000"),
        ("a.zip", &zip, "expands to over 1073872900 bytes"),
    ] {
        let allocations = allocation_counter::measure(|| _ = refuse(name, file, cause));
        assert!(allocations.bytes_max < MAX_ALLOCATED_LENGTH, "{name}: {allocations:?}");
    }
    assert!(matches!(refuse("a.zip", zip, "limit").kind(), HeightmapErrorKind::ArchiveSize { .. }));
}

#[test]
fn survives_damage() {
    survive_damage("damaged.zip", &encode_zip(&[("a.asc", GRID), ("a.prj", PRJ)]));
    survive_damage("damaged.gz", &encode_gzip("a.asc", GRID));
}
