//! The time to load each format, beside the time that its decoder alone takes.

use std::hint::black_box;
use std::io::Cursor;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use exr::prelude::{Image, ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage};
use image::{ImageBuffer, ImageFormat, Luma};
use surefoot::{Heightmap, ReadOptions};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff_reader::TiffFile;

const SMALL_SIDE: usize = 257;

/// In metres.
const PEAK: f32 = 3000.0;

struct Format {
    extension: &'static str,
    large_side: usize,
    /// Writes a square of heights from 0 to 1.
    encode: fn(usize, &[f32]) -> Vec<u8>,
    decode: Option<fn(&[u8])>,
}

const FORMATS: [Format; 6] = [
    Format { extension: "png", large_side: 8193, encode: png, decode: Some(decode_png) },
    Format { extension: "tif", large_side: 4097, encode: tiff, decode: Some(decode_tiff) },
    Format { extension: "exr", large_side: 4097, encode: exr, decode: Some(decode_exr) },
    Format { extension: "r16", large_side: 8193, encode: r16, decode: None },
    Format { extension: "hgt", large_side: 3601, encode: hgt, decode: None },
    Format { extension: "asc", large_side: 2049, encode: asc, decode: None },
];

fn files(criterion: &mut Criterion) {
    for format in FORMATS {
        for side in [SMALL_SIDE, format.large_side] {
            let name = format!("N45E006.{}", format.extension);
            // Only the benchmarks that are selected pay for writing their file.
            let file = std::cell::LazyCell::new(|| (format.encode)(side, &mountains(side)));
            let mut group = criterion.benchmark_group(format!("{}/{side}", format.extension));
            group.sample_size(10).sampling_mode(SamplingMode::Flat);
            group.throughput(Throughput::Elements((side * side) as u64));
            group.bench_function("load", |bencher| {
                let file = &*file;
                bencher
                    .iter(|| Heightmap::from_bytes(&name, file, &ReadOptions::default()).unwrap());
            });
            if let Some(decode) = format.decode {
                group.bench_function("decode", |bencher| {
                    let file = &*file;
                    bencher.iter(|| decode(file));
                });
            }
        }
    }
}

/// Nine octaves of waves from 0 to 1, which compress about as well as real terrain.
fn mountains(side: usize) -> Vec<f32> {
    let mut heights = vec![0.5; side * side];
    for octave in 1..10 {
        let frequency = 3.0 * 2.1_f32.powi(octave) / side as f32;
        let wave: Vec<f32> =
            (0..side).map(|i| (i as f32 * frequency + octave as f32).sin()).collect();
        let amplitude = 0.45 * 0.5_f32.powi(octave);
        for (row, along_z) in heights.chunks_mut(side).zip(&wave) {
            for (height, along_x) in row.iter_mut().zip(&wave) {
                *height += amplitude * along_x * along_z;
            }
        }
    }
    heights
}

fn shades(heights: &[f32]) -> impl Iterator<Item = u16> {
    heights.iter().map(|height| (height * f32::from(u16::MAX)) as u16)
}

fn written(write: impl FnOnce(&mut Cursor<Vec<u8>>)) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write(&mut file);
    file.into_inner()
}

fn png(side: usize, heights: &[f32]) -> Vec<u8> {
    let shades: Vec<u16> = shades(heights).collect();
    let image = ImageBuffer::<Luma<u16>, _>::from_raw(side as u32, side as u32, shades).unwrap();
    written(|file| image.write_to(file, ImageFormat::Png).unwrap())
}

fn tiff(side: usize, heights: &[f32]) -> Vec<u8> {
    written(|file| {
        let compression = Compression::Deflate(DeflateLevel::Fast);
        let mut encoder = TiffEncoder::new(file).unwrap().with_compression(compression);
        encoder.write_image::<colortype::Gray32Float>(side as u32, side as u32, heights).unwrap();
    })
}

fn exr(side: usize, heights: &[f32]) -> Vec<u8> {
    let channel = SpecificChannels::build().with_channel("Y");
    let pixels = channel.with_pixel_fn(|Vec2(x, y)| (heights[y * side + x],));
    written(|file| Image::from_channels((side, side), pixels).write().to_buffered(file).unwrap())
}

fn r16(_side: usize, heights: &[f32]) -> Vec<u8> {
    shades(heights).flat_map(u16::to_le_bytes).collect()
}

fn hgt(_side: usize, heights: &[f32]) -> Vec<u8> {
    heights.iter().flat_map(|height| ((height * PEAK) as i16).to_be_bytes()).collect()
}

fn asc(side: usize, heights: &[f32]) -> Vec<u8> {
    let mut text = format!("ncols {side}\nnrows {side}\ncellsize 1\n");
    for row in heights.chunks(side) {
        text.extend(row.iter().map(|height| format!("{:.2} ", height * PEAK)));
        text.push('\n');
    }
    text.into_bytes()
}

fn decode_png(file: &[u8]) {
    black_box(image::load_from_memory(file).unwrap());
}

fn decode_tiff(file: &[u8]) {
    black_box(TiffFile::from_bytes(file.to_vec()).unwrap().read_image_bytes(0).unwrap());
}

fn decode_exr(file: &[u8]) {
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    black_box(
        channels.first_valid_layer().all_attributes().from_buffered(Cursor::new(file)).unwrap(),
    );
}

criterion_group!(benches, files);
criterion_main!(benches);
