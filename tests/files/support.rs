//! Sample terrain, and assertions on what is read.

use nalgebra::DMatrix;
use surefoot::{Heightmap, HeightmapError, ReadOptions};

pub const VOID: f32 = f32::NAN;

/// In metres.
pub const FOOT: f32 = 0.3048;
#[cfg(feature = "georeferencing")]
pub const US_SURVEY_FOOT: f32 = 1200.0 / 3937.0;

/// The lengths of 0.001° of longitude and latitude on WGS 84, in metres.
pub const MILLIDEGREE_AT_60_NORTH: [f32; 2] = [55.8, 111.41];

/// The northing of 60° north, in projected metres.
#[cfg(feature = "georeferencing")]
pub const WEB_MERCATOR_60_NORTH: f64 = 8_399_738.0;

#[cfg(feature = "georeferencing")]
pub const ESRI_WEB_MERCATOR: &str = concat!(
    r#"PROJCS["Web",GEOGCS["WGS",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],"#,
    r#"PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],"#,
    r#"PROJECTION["Mercator_Auxiliary_Sphere"],PARAMETER["Central_Meridian",0.0],"#,
    r#"PARAMETER["Auxiliary_Sphere_Type",0.0],UNIT["Meter",1.0]]"#
);

/// Rolling hills from 0 to 1, with no symmetry that could hide a flip.
pub fn hills(columns: usize, rows: usize) -> DMatrix<f32> {
    DMatrix::from_fn(rows, columns, |row, column| {
        let (x, z) = (column as f32, row as f32);
        0.5 + 0.3 * (0.11 * x + 1.0).sin() * (0.07 * z).cos() + 0.15 * (0.05 * x + 0.23 * z).sin()
    })
}

/// The grid's samples in the order of a file: row after row.
pub fn by_rows<T>(grid: &DMatrix<f32>, sample: impl Fn(f32) -> T) -> Vec<T> {
    grid.transpose().iter().copied().map(sample).collect()
}

pub fn to_u8(height: f32) -> u8 {
    (height * 255.0).round() as u8
}

pub fn to_u16(height: f32) -> u16 {
    (height * 65535.0).round() as u16
}

/// What rounding to 8 or 16 bits may change, with a little room for `f32`.
pub const U8_ROUNDING: f32 = 0.51 / 255.0;
pub const U16_ROUNDING: f32 = 0.51 / 65535.0;

#[track_caller]
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Heightmap {
    read_with(name, bytes, ReadOptions::default())
}

#[track_caller]
pub fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: ReadOptions) -> Heightmap {
    Heightmap::from_bytes(name, bytes, &options).unwrap()
}

/// Writes the files to a temporary directory, and opens the first.
pub fn open_files(files: &[(&str, &[u8])]) -> Result<Heightmap, HeightmapError> {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(directory.path().join(name), bytes).unwrap();
    }
    Heightmap::open(directory.path().join(files[0].0))
}

/// `text` in the encodings and line endings of common editors.
pub fn list_saved_forms(text: &str) -> [Vec<u8>; 7] {
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.replace('\n', "\r").into(),
        format!("\n{}", text.replace('\n', "  \n\n")).into(),
        format!("{text}\u{1a}").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[track_caller]
pub fn assert_error(result: Result<Heightmap, HeightmapError>, cause: &str) -> HeightmapError {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(cause), "no {cause:?} in \"{error}\"");
    error
}

/// The error for a file, whose message must hold the file's name and `cause`.
#[track_caller]
pub fn refuse(name: &str, bytes: impl AsRef<[u8]>, cause: &str) -> HeightmapError {
    refuse_with(name, bytes, ReadOptions::default(), cause)
}

#[track_caller]
pub fn refuse_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    options: ReadOptions,
    cause: &str,
) -> HeightmapError {
    let error = assert_error(Heightmap::from_bytes(name, bytes, &options), cause);
    assert!(error.to_string().contains(name), "no {name:?} in \"{error}\"");
    error
}

/// Checks that the file is refused wherever it is cut, short of the `trailer` bytes at its end.
#[cfg(feature = "png")]
#[track_caller]
pub fn refuse_truncated(name: &str, bytes: &[u8], trailer: usize) {
    for length in (1..bytes.len() - trailer).step_by(7) {
        refuse(name, &bytes[..length], "truncated");
    }
}

#[track_caller]
pub fn assert_grid(map: &Heightmap, expected: &DMatrix<f32>, tolerance: f32) {
    assert_eq!(map.values().shape(), expected.shape(), "{map}");
    for (index, (found, wanted)) in map.values().iter().zip(expected).enumerate() {
        let agree = (found - wanted).abs() <= tolerance || (found.is_nan() && wanted.is_nan());
        assert!(agree, "value {index} is {found}, not {wanted}, in {map}");
    }
}

#[track_caller]
pub fn assert_rows<const COLUMNS: usize>(map: &Heightmap, rows: &[[f32; COLUMNS]]) {
    assert_grid(map, &DMatrix::from_row_slice(rows.len(), COLUMNS, rows.as_flattened()), 0.0);
}

/// Checks that the values are `rows` times `factor`, to within `f32` rounding.
#[track_caller]
pub fn assert_scaled_rows(map: &Heightmap, rows: &[[f32; 2]; 2], factor: f32) {
    const TOLERANCE: f32 = 1e-5;
    assert_grid(map, &(DMatrix::from_row_slice(2, 2, rows.as_flattened()) * factor), TOLERANCE);
}

/// Checks the cell size to one part in a thousand.
#[track_caller]
pub fn assert_cell(map: &Heightmap, expected: [f32; 2]) {
    let found = map.cell_size().unwrap();
    let agree = (0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 1e-3);
    assert!(agree, "cells are {found:?}, not {expected:?}");
}

#[track_caller]
pub fn survive_damage(name: &str, file: &[u8]) {
    fuzz_reader(name, file, |bytes| Heightmap::from_bytes(name, bytes, &ReadOptions::default()));
}

/// Reads copies of `file` with a few bytes changed, removed or inserted. Each must give an error
/// that contains `name`, or a map that keeps its invariants. `SOAK` multiplies the number of copies.
#[track_caller]
pub fn fuzz_reader(
    name: &str,
    file: &[u8],
    read_map: impl Fn(&[u8]) -> Result<Heightmap, HeightmapError>,
) {
    let soak = std::env::var("SOAK").map_or(1, |factor| factor.parse().expect("SOAK is a number"));
    for mut rng in (0..2000 * soak).map(fastrand::Rng::with_seed) {
        let mut bytes = file.to_vec();
        for _ in 0..rng.u8(1..4) {
            let (index, any) = (rng.usize(..bytes.len()), rng.u8(..));
            let byte = rng.choice([any, 0, 255, b'9', b'e', b'-', b',', b'\n']).unwrap();
            match rng.u8(..8) {
                0 => _ = bytes.remove(index),
                1 => bytes.insert(index, byte),
                _ => bytes[index] = byte,
            }
        }
        match read_map(&bytes) {
            Ok(map) => {
                assert!(map.values().iter().all(|value| !value.is_infinite()), "{map}");
                let mut sizes = map.cell_size().into_iter().flatten();
                assert!(sizes.all(|size| size.is_finite() && size > 0.0), "{map}");
            }
            Err(error) => assert!(error.to_string().contains(name), "{error}"),
        }
    }
}
