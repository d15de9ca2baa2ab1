//! How a TIFF stores its samples. `geotiff` covers what they mean.

use std::io::Cursor;

use nalgebra::DMatrix;
use surefoot::{ColourEncoding, HeightUnit, ReadOptions};
use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, TiffValue};
use tiff::tags::{CompressionMethod, Tag};

use crate::support::*;

const TILE: usize = 16;

fn strips<C: ColorType>(compression: Compression, samples: &[C::Inner]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(compression);
    encoder.write_image::<C>(20, 9, samples).unwrap();
    file.into_inner()
}

/// A 16-bit picture in LZW tiles, of which those that start with a void are left out.
fn tiles(grid: &DMatrix<f32>, overrides: &[(Tag, u32)]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for top in (0..grid.nrows()).step_by(TILE) {
        for left in (0..grid.ncols()).step_by(TILE) {
            let tile = DMatrix::from_fn(TILE, TILE, |row, column| {
                grid.get((top + row, left + column)).copied().unwrap_or(0.0)
            });
            let mut packed = Vec::new();
            if !tile[0].is_nan() {
                let samples = by_rows(&tile, |height| to_u16(height).to_ne_bytes());
                Lzw.write_to(&mut packed, &samples.concat()).unwrap();
            }
            offsets.push(directory.write_data(&packed[..]).unwrap() as u32);
            lengths.push(packed.len() as u32);
        }
    }
    directory.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    directory.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    let tags = [
        (Tag::ImageWidth, grid.ncols() as u32),
        (Tag::ImageLength, grid.nrows() as u32),
        (Tag::TileWidth, TILE as u32),
        (Tag::TileLength, TILE as u32),
        (Tag::BitsPerSample, 16),
        (Tag::PhotometricInterpretation, 1),
        (Tag::Compression, CompressionMethod::LZW.to_u16().into()),
    ];
    for &(tag, value) in tags.iter().chain(overrides) {
        directory.write_tag(tag, value).unwrap();
    }
    directory.finish().unwrap();
    file.into_inner()
}

#[test]
fn a_plain_tiff_is_a_picture() {
    let grid = hills(20, 9);
    let deflate = Compression::Deflate(DeflateLevel::Fast);
    let rgb = by_rows(&grid, |height| [to_u16(height); 3]).concat();
    for how in [Compression::Uncompressed, Compression::Lzw, Compression::Packbits, deflate] {
        for (file, rounding) in [
            (strips::<colortype::Gray8>(how, &by_rows(&grid, to_u8)), U8_ROUNDING),
            (strips::<colortype::Gray16>(how, &by_rows(&grid, to_u16)), U16_ROUNDING),
            (strips::<colortype::RGB16>(how, &rgb), U16_ROUNDING),
            (strips::<colortype::Gray32Float>(how, &by_rows(&grid, f32::from)), 0.0),
            (strips::<colortype::Gray64Float>(how, &by_rows(&grid, f64::from)), 0.0),
        ] {
            let map = read("a.tiff", file);
            assert_grid(&map, &grid, rounding);
            assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Fraction, None));
        }
    }
}

#[test]
fn a_world_file_makes_integer_samples_metres() {
    let grid = hills(20, 9).map(|height| (height * 900.0).round());
    let file =
        strips::<colortype::Gray16>(Compression::Lzw, &by_rows(&grid, |height| height as u16));
    let map = open_files(&[("a.tif", &file), ("a.tfw", b"30 0 0 -30 5e5 4e6")]).unwrap();
    assert_grid(&map, &grid, 0.0);
    assert_eq!((map.unit(), map.cell_size()), (HeightUnit::Metres, Some([30.0; 2])));
}

#[test]
fn reads_bigtiff_with_a_predictor() {
    let grid = hills(20, 9).map(|height| (height * 900.0 - 400.0).round());
    let mut file = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut file).unwrap().with_compression(Compression::Lzw);
    let samples = by_rows(&grid, |height| height as i16);
    let mut encoder = encoder.with_predictor(Predictor::Horizontal);
    encoder.write_image::<colortype::GrayI16>(20, 9, &samples).unwrap();
    let map = read("identified by its content", file.into_inner());
    assert_grid(&map, &grid, 0.0);
    assert_eq!(map.unit(), HeightUnit::Metres);
}

#[test]
fn valid_lzw_tiles_are_never_called_truncated() {
    for columns in 17..50 {
        let grid = hills(columns, 40).map(|height| (height * 20.0).round() / 20.0);
        assert_grid(&read("a.tif", tiles(&grid, &[])), &grid, U16_ROUNDING);
    }
}

#[test]
fn the_missing_tiles_of_a_sparse_file_are_voids() {
    let mut grid = hills(25, 40);
    grid.view_mut((TILE, TILE), (TILE, 25 - TILE)).fill(VOID);
    assert_grid(&read("a.tif", tiles(&grid, &[])), &grid, U16_ROUNDING);
}

#[test]
fn follows_the_orientation_tag() {
    let grid = hills(3, 2);
    for (orientation, rows, columns) in
        [(2, [0, 1], [2, 1, 0]), (3, [1, 0], [2, 1, 0]), (4, [1, 0], [0, 1, 2])]
    {
        let map = read("a.tif", tiles(&grid, &[(Tag::Orientation, orientation)]));
        assert_grid(&map, &grid.select_rows(&rows).select_columns(&columns), U16_ROUNDING);
    }
}

#[test]
fn colour_needs_an_encoding() {
    let file = strips::<colortype::RGB8>(Compression::Lzw, &[128, 7, 0].repeat(20 * 9));
    refuse("a.tif", &file, "Terrarium");
    let options = ReadOptions { encoding: Some(ColourEncoding::Terrarium), ..Default::default() };
    assert_eq!(read_with("a.tif", &file, options).values()[(8, 19)], 7.0);
    refuse_with("a.tif", tiles(&hills(3, 2), &[]), options, "8-bit RGB");
}

#[test]
fn names_each_fault() {
    for (overrides, cause) in [
        (&[(Tag::ImageLength, 900_000), (Tag::TileLength, 900_000)][..], "3 × 900000"),
        (&[(Tag::TileWidth, u32::MAX)], "tiles claim"),
        (&[(Tag::BitsPerSample, 12)], "12-bit"),
        (&[(Tag::Compression, 7)], "unsupported compression: JPEG"),
        (&[(Tag::Orientation, 6)], "sideways"),
    ] {
        refuse("a.tif", tiles(&hills(3, 2), overrides), cause);
    }
    // The last four bytes only say that no other image follows.
    refuse_truncated("a.tif", &tiles(&hills(20, 9), &[]), 4);
}
