//! Arguments, default scales and the starting point.

use clap::Parser;
use surefoot::Terrain;

use crate::common::{Fallible, Map, MapArgs};
use crate::support::assert_near;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    map: MapArgs,
}

fn load(name: &str, contents: impl AsRef<[u8]>, flags: &str) -> Fallible<Map> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    std::fs::write(&path, contents)?;
    let words = ["walk", path.to_str().unwrap()].into_iter().chain(flags.split_whitespace());
    Map::load(&Args::try_parse_from(words)?.map)
}

fn asc(rows: [&str; 3]) -> String {
    let columns = rows[0].split_whitespace().count();
    format!("ncols {columns}\nnrows 3\ncellsize 30\n{}\n", rows.join("\n"))
}

fn scales(terrain: &Terrain) -> ([f32; 2], f32) {
    (terrain.cell_size(), terrain.bounds().extents().y)
}

#[test]
fn a_file_in_metres_keeps_its_scales_unless_told_otherwise() {
    let file = asc(["10 10 10", "15 15 15", "20 20 20"]);
    assert_eq!(scales(&load("a.asc", &file, "").unwrap().terrain), ([30.0; 2], 10.0));
    let told = load("a.asc", &file, "--cell-size 2 --height 5").unwrap();
    assert_eq!(scales(&told.terrain), ([2.0; 2], 5.0));
}

#[test]
fn fractions_get_a_height_that_suits_the_width() {
    let ramp: Vec<u8> = (0..=255).flat_map(|row| [row; 256]).collect();
    let map = load("a.r8", ramp, "--cell-size 2").unwrap();
    assert_near(scales(&map.terrain).1, 0.15 * 510.0, 1e-3);
    assert!(map.description.contains("assumed; set --height"), "{}", map.description);
}

#[test]
fn every_raw_flag_reaches_the_loader() {
    let bytes: Vec<u8> = [0, 0, 0, 30, 30, 30_i16].into_iter().flat_map(i16::to_be_bytes).collect();
    let flags = "--raw-size 3x2 --sample-type i16 --byte-order big --flip-rows";
    let terrain = load("a.raw", bytes, flags).unwrap().terrain;
    assert_eq!(terrain.heights().shape(), (2, 3));
    assert_eq!(terrain.heights().column(0).as_slice(), [30.0, 0.0]);
    assert_eq!(terrain.cell_size(), [200.0; 2], "metres with no cell size get one that suits them");
}

#[test]
fn the_start_is_on_the_only_ground_however_far_out_or_steep() {
    let row = |last_two: &str| "-9999 ".repeat(40) + last_two;
    let map = load("a.asc", asc([&row("0 500"), &row("0 500"), &row("-9999 -9999")]), "").unwrap();
    assert_near(map.terrain.height_at(map.start.x, map.start.z).unwrap(), map.start.y, 0.01);
}

#[test]
fn bad_maps_and_scales_are_refused_by_name() {
    let refusal = |file: &str, flags| load("a.asc", file, flags).err().unwrap().to_string();
    assert!(refusal(&asc(["-9999 -9999"; 3]), "").contains("no ground"));
    assert!(refusal("", "").contains("a.asc"));
    for flag in ["--cell-size 0", "--cell-size -1", "--height nan", "--height inf"] {
        assert!(refusal(&asc(["1 2"; 3]), flag).contains("positive number"), "{flag}");
    }
}
