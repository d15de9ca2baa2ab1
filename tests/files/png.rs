//! PNG, and the colour encodings.

use png::{BitDepth, ColorType, Encoder, ScaledFloat};
use surefoot::{ColourEncoding, HeightUnit, HeightmapErrorKind, ReadOptions};

use crate::support::*;

/// Three shades, out of order.
const PALETTE: [[u8; 3]; 3] = [[204; 3], [0; 3], [51; 3]];

fn png([columns, rows]: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, columns, rows);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_source_gamma(ScaledFloat::new(0.45));
    if colour == ColorType::Indexed {
        encoder.set_palette(PALETTE.as_flattened());
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn four_pixels<const N: usize>(colour: ColorType, pixels: [[u8; N]; 4]) -> Vec<u8> {
    png([2, 2], colour, BitDepth::Eight, pixels.as_flattened())
}

fn encoded(encoding: ColourEncoding) -> ReadOptions {
    ReadOptions { encoding: Some(encoding), ..ReadOptions::default() }
}

#[test]
fn reads_every_layout_at_full_precision_without_gamma() {
    let grid = hills(131, 99);
    for colour in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba]
    {
        let shallow = by_rows(&grid, |height| vec![to_u8(height); colour.samples()]);
        let deep = by_rows(&grid, |height| to_u16(height).to_be_bytes().repeat(colour.samples()));
        for (depth, data, rounding) in
            [(BitDepth::Eight, shallow, U8_ROUNDING), (BitDepth::Sixteen, deep, U16_ROUNDING)]
        {
            let map = read("a.png", png([131, 99], colour, depth, &data.concat()));
            assert_grid(&map, &grid, rounding);
            assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Fraction, None));
        }
    }
}

#[test]
fn reads_few_bits_and_palettes() {
    let file = |colour, depth, data: [u8; 2]| read("a.png", png([2, 2], colour, depth, &data));
    let grey = ColorType::Grayscale;
    assert_rows(&file(grey, BitDepth::One, [0x80, 0x40]), &[[1.0, 0.0], [0.0, 1.0]]);
    assert_rows(&file(grey, BitDepth::Two, [0xD0, 0x00]), &[[1.0, 1.0 / 3.0], [0.0, 0.0]]);
    assert_rows(&file(grey, BitDepth::Four, [0xF3, 0x06]), &[[1.0, 0.2], [0.0, 0.4]]);
    assert_rows(&file(ColorType::Indexed, BitDepth::Four, [0x01, 0x20]), &[[0.8, 0.0], [0.2, 0.8]]);
}

#[test]
fn nearly_grey_is_grey() {
    let file = four_pixels(ColorType::Rgb, [[50, 51, 52], [103, 102, 101], [0; 3], [255; 3]]);
    assert_rows(&read("a.png", file), &[[0.2, 0.4], [0.0, 1.0]]);
}

#[test]
fn one_coloured_pixel_is_refused() {
    let file = four_pixels(ColorType::Rgb, [[9; 3], [9; 3], [9, 9, 20], [9; 3]]);
    let error = refuse("a.png", file, "TerrainRgb, Terrarium or Packed24");
    assert!(matches!(error.kind(), HeightmapErrorKind::Colour { column: 0, row: 1 }));
}

#[test]
fn heights_in_alpha_are_not_read_as_flat() {
    let file = four_pixels(ColorType::GrayscaleAlpha, [[255, 0], [255, 9], [255, 80], [255, 99]]);
    refuse("a.png", file, "alpha");
}

#[test]
fn transparent_pixels_are_voids() {
    let mut keyed = Vec::new();
    let mut encoder = Encoder::new(&mut keyed, 2, 2);
    encoder.set_trns(&[0, 9]);
    encoder.write_header().unwrap().write_image_data(&[51, 9, 51, 0]).unwrap();
    for file in [
        keyed,
        four_pixels(ColorType::GrayscaleAlpha, [[51, 255], [9, 0], [51, 128], [0, 255]]),
        four_pixels(ColorType::Rgba, [[51; 4], [255, 0, 255, 0], [51; 4], [0, 0, 0, 255]]),
    ] {
        assert_rows(&read("a.png", file), &[[0.2, VOID], [0.2, 0.0]]);
    }
}

#[test]
fn a_constant_alpha_of_zero_is_unused() {
    let file = four_pixels(ColorType::GrayscaleAlpha, [[51, 0], [102, 0], [0, 0], [255, 0]]);
    assert_rows(&read("a.png", file), &[[0.2, 0.4], [0.0, 1.0]]);
}

#[test]
fn the_content_overrides_the_extension() {
    let file = four_pixels(ColorType::Grayscale, [[51], [102], [0], [255]]);
    for name in ["a", "a.jpg", "a.raw", "a.asc"] {
        assert_rows(&read(name, &file), &[[0.2, 0.4], [0.0, 1.0]]);
    }
}

#[test]
fn decodes_each_encoding() {
    let file = four_pixels(ColorType::Rgb, [[1, 134, 160], [1, 175, 165], [1, 134, 0], [2, 0, 0]]);
    let map = read_with("a.png", file, encoded(ColourEncoding::TerrainRgb));
    assert_rows(&map, &[[0.0, 1050.1], [-16.0, 3107.2]]);
    assert_eq!(map.unit(), HeightUnit::Metres);

    let pixels = [[128, 0, 0, 255], [129, 2, 64, 255], [127, 255, 128, 255], [128, 0, 0, 0]];
    let map = read_with(
        "a.png",
        four_pixels(ColorType::Rgba, pixels),
        encoded(ColourEncoding::Terrarium),
    );
    assert_rows(&map, &[[0.0, 258.25], [-0.5, VOID]]);

    let file = four_pixels(ColorType::Rgb, [[0; 3], [255; 3], [0, 0, 1], [1, 0, 0]]);
    let map = read_with("a.png", file, encoded(ColourEncoding::Packed24));
    assert_rows(&map, &[[0.0, 1.0], [1.0 / 16_777_215.0, 65_536.0 / 16_777_215.0]]);
    assert_eq!(map.unit(), HeightUnit::Fraction);
}

#[test]
fn an_encoding_needs_colour_channels() {
    let file = four_pixels(ColorType::Grayscale, [[1]; 4]);
    refuse_with("a.png", file, encoded(ColourEncoding::Terrarium), "8-bit RGB");
}

#[test]
fn refuses_damaged_files() {
    let file = png([20, 9], ColorType::Grayscale, BitDepth::Eight, &by_rows(&hills(20, 9), to_u8));
    // A checksum and the end chunk follow the pixels.
    refuse_truncated("a.png", &file, 16);
    refuse("a.png", "<html>Not found</html>", "signature");
}

#[test]
fn refuses_a_huge_header_before_decoding() {
    let mut file = Vec::new();
    let mut writer = Encoder::new(&mut file, 1_000_000, 1_000_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
    drop(writer);
    refuse("a.png", file, "1000000 × 1000000");
}
