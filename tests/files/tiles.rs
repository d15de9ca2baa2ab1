//! Directories of tiles, against the one grid that they were cut from.

use std::path::Path;

use surefoot::nalgebra::DMatrix;
use surefoot::{ChunkedTerrain, HeightmapError, TileOptions, TiledHeightmap};
use tempfile::TempDir;

/// Whole metres, smooth at the scale of a tile, and different in each row and column.
fn get_height(row: usize, column: usize) -> f32 {
    (7 * row + 3 * column + (row * column) % 5) as f32
}

fn write_tile(path: &Path, heights: &DMatrix<f32>) {
    let samples = heights.transpose();
    let bytes: Vec<u8> = match path.extension().unwrap().to_str() {
        Some("hgt") => samples.iter().flat_map(|&height| (height as i16).to_be_bytes()).collect(),
        _ => samples.iter().flat_map(|height| height.to_le_bytes()).collect(),
    };
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

/// 3 × 2 tiles. `get_name` takes a tile's position from the north-west.
fn write_tiles(
    stride: usize,
    overlap: usize,
    get_name: impl Fn(usize, usize) -> String,
) -> TempDir {
    let (directory, side) = (tempfile::tempdir().unwrap(), stride + overlap);
    for (x, z) in (0..6).map(|index| (index % 3, index / 3)) {
        let heights = DMatrix::from_fn(side, side, |row, column| {
            get_height(z * stride + row, x * stride + column)
        });
        write_tile(&directory.path().join(get_name(x, z)), &heights);
    }
    directory
}

fn get_suffix_name(x: usize, z: usize) -> String {
    format!("map_x{x}_y{z}.r32")
}

/// Loads every chunk, with cells of 1 m.
fn load_all(directory: &Path, options: TileOptions) -> Result<ChunkedTerrain, HeightmapError> {
    let mut map = TiledHeightmap::open(directory, &options)?;
    let mut terrain = map.create_terrain(1.0).unwrap();
    let [x, z] = terrain.get_origin_chunk();
    let mut expected = Vec::from_iter(map.iter_indices());
    expected.sort_unstable();
    for index in (x - 8..x + 8).flat_map(|x| (z - 8..z + 8).map(move |z| [x, z])) {
        if let Some(chunk) = map.read_chunk(terrain.get_layout(), index, 1.0)? {
            terrain.insert_prepared(chunk, None).unwrap();
        }
    }
    assert_eq!(Vec::from_iter(terrain.iter_indices()), expected);
    Ok(terrain)
}

/// Checks each sample of the 3 × 2 tiles, from the corner of the chunk at `first_chunk`.
#[track_caller]
fn assert_map(
    terrain: &ChunkedTerrain,
    first_chunk: [i32; 2],
    stride: usize,
    gap: Option<[usize; 2]>,
) {
    let corner = terrain.get_chunk_corner(first_chunk);
    for (row, column) in
        (0..2 * stride).flat_map(|row| (0..3 * stride).map(move |column| (row, column)))
    {
        let (x, z) = (corner.x + column as f32, corner.z + row as f32);
        if gap == Some([column / stride, row / stride]) {
            assert_eq!(terrain.height_at(x + 0.5, z + 0.5), None);
        } else {
            assert_eq!(
                terrain.height_at(x, z),
                Some(get_height(row, column)),
                "at {row}, {column}"
            );
            assert!(terrain.height_at(x + 0.5, z + 0.5).is_some());
        }
    }
}

#[test]
fn exports_are_joined_for_each_name_overlap_and_direction() {
    type GetName = fn(usize, usize) -> String;
    let cases: [(GetName, [i32; 2]); 5] = [
        (get_suffix_name, [0, 0]),
        (|x, z| format!("Out/Height_y{:02}_x{:02}.r32", z + 1, x + 1), [1, 1]),
        (|x, z| format!("my_x2 map_X{x}_Y{}.R32", 1 - z), [0, -2]),
        (|x, z| format!("a_x{}_y{}.r32", x as i32 - 2, z as i32 - 1), [-2, -1]),
        (|x, z| format!("x{x}_y{z}.r32"), [0, 0]),
    ];
    for (get_name, first_chunk) in cases {
        for (stride, overlap) in [(32, 0), (32, 1), (33, 0), (31, 1), (32, 4)] {
            let directory = write_tiles(stride, overlap, get_name);
            std::fs::write(directory.path().join("._map_x0_y0.r32"), "metadata").unwrap();
            std::fs::write(directory.path().join("map_x0_y0.txt"), "notes").unwrap();
            let terrain = load_all(directory.path(), TileOptions::default()).unwrap();
            assert_map(&terrain, first_chunk, stride, None);
        }
    }
}

#[test]
fn srtm_tiles_are_joined_across_the_equator_and_the_meridian() {
    let get_name =
        |x: usize, z: usize| format!("{}{}.hgt", ["N00", "S01"][z], ["W001", "E000", "E001"][x]);
    let directory = write_tiles(300, 1, get_name);
    assert_map(&load_all(directory.path(), TileOptions::default()).unwrap(), [-2, -2], 300, None);
    let map = TiledHeightmap::open(directory.path(), &TileOptions::default()).unwrap();
    let expected = "6 tiles of 301 × 301 samples, overlap 1, y grows north, chunks of 150 cells";
    assert_eq!(map.to_string(), expected);
    let [x, z] = map.cell_size().unwrap().map(|size| size * 300.0);
    assert!((x - 111_315.0).abs() < 20.0 && (z - 110_574.0).abs() < 20.0, "{x} × {z}");
}

#[test]
fn map_tiles_are_read_at_the_highest_zoom_with_their_latitude() {
    // Row 1189 of zoom 12 lies at 60° north, where a tile is half as wide as at the equator.
    for (rows, first_z) in [([1189, 1190], 1189), ([2906, 2905], -2907)] {
        let directory = write_tiles(64, 0, |x, z| format!("12/{}/{}.r32", 2100 + x, rows[z]));
        write_tile(&directory.path().join("11/1050/594.r32"), &DMatrix::repeat(64, 64, 9.0));
        for path in [directory.path(), &directory.path().join("12")] {
            assert_map(&load_all(path, TileOptions::default()).unwrap(), [2100, first_z], 64, None);
            let [x, z] =
                TiledHeightmap::open(path, &TileOptions::default()).unwrap().cell_size().unwrap();
            assert!(
                x == z && (x * 64.0 / (40_075_017.0 / 4096.0 / 2.0) - 1.0).abs() < 0.003,
                "{x}"
            );
        }
    }
}

#[test]
fn a_gap_is_a_missing_chunk_and_shifts_nothing() {
    for overlap in [0, 1] {
        for gap @ [x, z] in [[0, 0], [1, 0], [2, 1]] {
            let directory = write_tiles(32, overlap, get_suffix_name);
            std::fs::remove_file(directory.path().join(get_suffix_name(x, z))).unwrap();
            let terrain = load_all(directory.path(), TileOptions::default()).unwrap();
            assert!(!terrain.contains_chunk([x as i32, z as i32]));
            assert_map(&terrain, [0, 0], 32, Some(gap));
        }
    }
}

#[test]
fn inconsistent_directories_are_refused_with_the_files_at_fault() {
    for (name, side, expected) in [
        ("map_x01_y01.r32", 33, ["map_x01_y01.r32 and", "map_x1_y1.r32 are the same tile"]),
        ("mask_x5_y5.r32", 33, ["mask_x5_y5.r32", "tiles of different maps"]),
        ("map_x2_y1.r32", 17, ["map_x2_y1.r32", "17 × 17 samples, but"]),
        ("map_x2_y1.r32", 33, ["map_x2_y1.r32", "row 0, column 0 differs from the same one in"]),
        ("map_x99999999999_y0.r32", 33, ["map_x99999999999_y0.r32", "is not within ±4194304"]),
    ] {
        let directory = write_tiles(32, 1, get_suffix_name);
        write_tile(&directory.path().join(name), &DMatrix::repeat(side, side, 9.0));
        let message = load_all(directory.path(), TileOptions::default()).unwrap_err().to_string();
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
    }
    let empty = tempfile::tempdir().unwrap();
    let message = load_all(empty.path(), TileOptions::default()).unwrap_err().to_string();
    assert!(message.contains("no file is named like"), "{message}");
}

#[test]
fn options_override_the_detection_and_assumptions_are_reported() {
    let directory = write_tiles(32, 1, get_suffix_name);
    let open = |options| TiledHeightmap::open(directory.path(), &options);
    let options = TileOptions { overlap: Some(0), flip_y: Some(true), ..TileOptions::default() };
    assert!(
        open(options)
            .unwrap()
            .to_string()
            .ends_with("overlap 0, y grows north, chunks of 33 cells")
    );
    let error = open(TileOptions { overlap: Some(33), ..options }).unwrap_err();
    assert!(error.to_string().contains("the overlap is 33"), "{error}");

    for (x, z) in (0..6).map(|index| (index % 3, index / 3)) {
        write_tile(&directory.path().join(get_suffix_name(x, z)), &DMatrix::repeat(33, 33, 9.0));
    }
    let description = open(TileOptions::default()).unwrap().to_string();
    assert!(description.ends_with("the direction of y is assumed; the overlap is assumed"));
}
