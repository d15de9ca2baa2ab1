//! OpenEXR.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, LineOrder,
    WritableImage, f16,
};
use surefoot::HeightUnit;

use crate::support::*;

const SIZE: (usize, usize) = (40, 25);

fn exr(compression: Compression, channels: &[(&str, &FlatSamples)]) -> Vec<u8> {
    let channels = channels.iter().map(|&(name, data)| AnyChannel::new(name, data.clone()));
    let encoding =
        Encoding { compression, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };
    let image = Image::from_encoded_channels(SIZE, encoding, AnyChannels::sort(channels.collect()));
    let mut file = Cursor::new(Vec::new());
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

fn floats(height: impl Fn(f32) -> f32) -> FlatSamples {
    FlatSamples::F32(by_rows(&hills(SIZE.0, SIZE.1), height))
}

fn halves() -> FlatSamples {
    FlatSamples::F16(by_rows(&hills(SIZE.0, SIZE.1), f16::from_f32))
}

#[test]
fn transparent_pixels_are_voids() {
    let alpha = floats(|height| if height > 0.7 { 0.0 } else { 1.0 });
    let file = exr(Compression::ZIP16, &[("Y", &floats(|height| height)), ("A", &alpha)]);
    let expected = hills(SIZE.0, SIZE.1).map(|height| if height > 0.7 { VOID } else { height });
    assert_grid(&read("identified by its content", file), &expected, 0.0);
}

#[test]
fn finds_the_channel_that_holds_the_height() {
    let (height, other) = (&floats(|height| height), &floats(|height| 1.0 - height));
    let (zero, one) = (&floats(|_| 0.0), &floats(|_| 1.0));
    for channels in [
        &[("Y", height)][..],
        &[("Z", height)],
        &[("R", height), ("G", height), ("B", height), ("A", other)],
        &[("R", zero), ("G", height), ("B", zero), ("A", one)],
        &[("R", one), ("G", one), ("B", one), ("A", height)],
        &[("R", other), ("terrain.height", height)],
    ] {
        let map = read("a.exr", exr(Compression::ZIP16, channels));
        assert_grid(&map, &hills(SIZE.0, SIZE.1), 0.0);
        assert_eq!(map.unit(), HeightUnit::Fraction);
    }
}

#[test]
fn reads_half_floats() {
    let expected = hills(SIZE.0, SIZE.1).map(|height| f16::from_f32(height).to_f32());
    assert_grid(&read("a.exr", exr(Compression::PIZ, &[("Y", &halves())])), &expected, 0.0);
}

#[test]
fn reads_metres_with_infinity_as_a_void() {
    let metres = |peak| move |height| if height > 0.8 { peak } else { height * 500.0 };
    let map = read("a.exr", exr(Compression::RLE, &[("R", &floats(metres(f32::INFINITY)))]));
    assert_grid(&map, &hills(SIZE.0, SIZE.1).map(metres(VOID)), 0.0);
    assert_eq!(map.unit(), HeightUnit::Metres);
}

#[test]
fn a_flat_map_is_read_from_red() {
    let (half, zero) = (&floats(|_| 0.5), &floats(|_| 0.0));
    let file = exr(Compression::RLE, &[("R", half), ("G", zero), ("B", zero), ("A", zero)]);
    assert_eq!(read("a.exr", file).values()[(3, 3)], 0.5);
}

#[test]
fn refuses_colour() {
    let channels = [("R", &floats(|height| height)), ("G", &floats(|height| 1.0 - height))];
    refuse("a.exr", exr(Compression::RLE, &channels), "channels R and G differ");
}

#[test]
fn refuses_truncated_files() {
    refuse_truncated("a.exr", &exr(Compression::ZIP16, &[("Y", &halves())]), 0);
}

/// Overwrites the file's bytes from `offset` bytes after the last `marker` on.
fn patch(file: &mut [u8], marker: &[u8], offset: usize, bytes: &[u8]) {
    let end = file.windows(marker.len()).rposition(|found| found == marker).unwrap() + marker.len();
    file[end + offset..][..bytes.len()].copy_from_slice(bytes);
}

#[test]
fn refuses_a_huge_header_before_decoding() {
    let mut file = exr(Compression::ZIP16, &[("Y", &halves())]);
    // The attribute's length and the window's first corner come before its last column.
    patch(&mut file, b"dataWindow\0box2i\0", 12, &999_999_u32.to_le_bytes());
    refuse("a.exr", file, "1000000 × 25");
}

#[test]
fn a_damaged_dwa_block_does_not_exhaust_memory() {
    let mut file = exr(Compression::DWAA(None), &[("Y", &halves())]);
    assert_grid(&read("a.exr", &file), &hills(SIZE.0, SIZE.1), 0.02);
    let version_and_two_empty_counts = [2_u64, 0, 0].map(u64::to_le_bytes).concat();
    patch(&mut file, &version_and_two_empty_counts, 48, &(1_u64 << 47).to_le_bytes());
    refuse("a.exr", file, "impossible size");
}
