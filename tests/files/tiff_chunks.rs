//! The compression, masks and extra bands of a TIFF.

use std::io::{Cursor, Write};

use flate2::write::ZlibEncoder;
use half::f16;
use lerc_writer::{EncodeOptions, MaskView, RasterView};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tiff::encoder::TiffEncoder;
use tiff::tags::Tag;

use crate::support::*;

const HEIGHTS: [[f32; 3]; 2] = [[10.0, 20.0, 30.0], [40.0, 50.0, 60.0]];
const MASKED_HEIGHTS: [[f32; 3]; 2] = [[10.0, VOID, 30.0], [VOID, VOID, 60.0]];
const MASK: [u8; 6] = [1, 0, 1, 0, 0, 1];

const ZSTD: u32 = 50_000;
const LERC: u32 = 34_887;
const LERC_PARAMETERS: Tag = Tag::Unknown(50_674);

/// One image of 3 × 2 floats, unless `overrides` changes those tags.
struct Subfile<'a> {
    strips: &'a [Vec<u8>],
    overrides: &'a [(Tag, &'a [u32])],
}

fn encode_tiff(subfiles: &[Subfile]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for Subfile { strips, overrides } in subfiles {
        let mut directory = encoder.image_directory().unwrap();
        let offsets: Vec<_> =
            strips.iter().map(|strip| directory.write_data(&strip[..]).unwrap() as u32).collect();
        let lengths: Vec<_> = strips.iter().map(|strip| strip.len() as u32).collect();
        let defaults: [(Tag, &[u32]); _] = [
            (Tag::ImageWidth, &[3]),
            (Tag::ImageLength, &[2]),
            (Tag::BitsPerSample, &[32]),
            (Tag::SampleFormat, &[3]),
            (Tag::PhotometricInterpretation, &[1]),
            (Tag::StripOffsets, &offsets),
            (Tag::StripByteCounts, &lengths),
        ];
        for &(tag, values) in defaults.iter().chain(*overrides) {
            match tag {
                Tag::ExtraSamples => directory.write_tag(tag, values[0] as u16).unwrap(),
                _ => directory.write_tag(tag, values).unwrap(),
            }
        }
        directory.finish().unwrap();
    }
    file.into_inner()
}

fn encode_strip(strip: Vec<u8>, overrides: &[(Tag, &[u32])]) -> Vec<u8> {
    encode_tiff(&[Subfile { strips: &[strip], overrides }])
}

fn encode_floats(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_ne_bytes()).collect()
}

fn compress_zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn compress_deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn encode_masked_lerc<T: lerc_core::Sample>(samples: &[T]) -> Vec<u8> {
    let (raster, mask) = (RasterView::new(3, 2, 1, samples), MaskView::new(3, 2, &MASK));
    lerc_writer::encode(raster.unwrap(), Some(mask.unwrap()), EncodeOptions::default()).unwrap()
}

#[test]
fn reads_zstd() {
    let strip = compress_zstd(&encode_floats(HEIGHTS.as_flattened()));
    let file = encode_strip(strip, &[(Tag::Compression, &[ZSTD])]);
    assert_rows(&read("a.tif", &file), &HEIGHTS);
    survive_damage("damaged.tif", &file);
}

#[test]
fn reads_lerc_with_its_mask_and_each_outer_compression() {
    let blob = encode_masked_lerc(HEIGHTS.as_flattened());
    for (strip, code) in
        [(blob.clone(), 0), (compress_deflate(&blob), 1), (compress_zstd(&blob), 2)]
    {
        let file =
            encode_strip(strip, &[(Tag::Compression, &[LERC]), (LERC_PARAMETERS, &[4, code])]);
        assert_rows(&read("a.tif", &file), &MASKED_HEIGHTS);
        survive_damage("damaged.tif", &file);
    }
}

#[test]
fn a_lerc_blob_must_match_the_tiff() {
    let blob = encode_masked_lerc(&[10_i16, 20, 30, 40, 50, 60]);
    let tags: [(Tag, &[u32]); _] =
        [(Tag::Compression, &[LERC]), (Tag::BitsPerSample, &[16]), (Tag::SampleFormat, &[2])];
    assert_rows(&read("a.tif", encode_strip(blob.clone(), &tags)), &MASKED_HEIGHTS);
    refuse("a.tif", encode_strip(blob, &tags[..1]), "differs from the TIFF's");
}

#[test]
fn reads_half_floats() {
    let strip =
        HEIGHTS.as_flattened().iter().flat_map(|&height| f16::from_f32(height).to_ne_bytes());
    let file = encode_strip(strip.collect(), &[(Tag::BitsPerSample, &[16])]);
    assert_rows(&read("a.tif", file), &HEIGHTS);
}

#[test]
fn a_white_is_zero_image_is_highest_where_it_is_white() {
    let tags: [(Tag, &[u32]); _] = [
        (Tag::BitsPerSample, &[8]),
        (Tag::SampleFormat, &[1]),
        (Tag::PhotometricInterpretation, &[0]),
    ];
    let file = encode_strip(vec![0, 51, 255, 255, 204, 0], &tags);
    assert_rows(&read("a.tif", file), &[[1.0, 0.8, 0.0], [0.0, 0.2, 1.0]]);
}

#[test]
fn only_an_alpha_band_masks_the_first_band() {
    let (heights, alpha) = (HEIGHTS.as_flattened(), MASK.map(f32::from));
    let interleaved: Vec<_> =
        heights.iter().zip(alpha).flat_map(|(&h, alpha)| [h, alpha]).collect();
    for (strips, planar_configuration) in [
        (vec![encode_floats(&interleaved)], 1),
        (vec![encode_floats(heights), encode_floats(&alpha)], 2),
    ] {
        for (extra_sample, expected) in [(0, HEIGHTS), (1, MASKED_HEIGHTS), (2, MASKED_HEIGHTS)] {
            let overrides: &[(Tag, &[u32])] = &[
                (Tag::SamplesPerPixel, &[2]),
                (Tag::ExtraSamples, &[extra_sample]),
                (Tag::PlanarConfiguration, &[planar_configuration]),
            ];
            let file = encode_tiff(&[Subfile { strips: &strips, overrides }]);
            assert_rows(&read("a.tif", file), &expected);
        }
    }
}

#[test]
fn internal_and_external_masks_give_voids() {
    let strips = &[encode_floats(HEIGHTS.as_flattened())];
    let mask_tags: &[(Tag, &[u32])] = &[
        (Tag::NewSubfileType, &[4]),
        (Tag::PhotometricInterpretation, &[4]),
        (Tag::BitsPerSample, &[1]),
        (Tag::SampleFormat, &[1]),
    ];
    let mask = Subfile { strips: &[vec![0b1010_0000, 0b0010_0000]], overrides: mask_tags };
    let overview = Subfile { strips, overrides: &[(Tag::NewSubfileType, &[1])] };
    let file = encode_tiff(&[Subfile { strips, overrides: &[] }, overview, mask]);
    assert_rows(&read("a.tif", &file), &MASKED_HEIGHTS);
    survive_damage("damaged.tif", &file);

    let file = encode_tiff(&[Subfile { strips, overrides: &[] }]);
    let mask =
        encode_strip(MASK.to_vec(), &[(Tag::BitsPerSample, &[8]), (Tag::SampleFormat, &[1])]);
    assert_rows(&open_files(&[("a.tif", &file), ("a.tif.msk", &mask)]).unwrap(), &MASKED_HEIGHTS);
}

#[test]
fn refuses_a_strip_that_is_too_short() {
    refuse("a.tif", encode_strip(encode_floats(&HEIGHTS[0]), &[]), "short");
}
