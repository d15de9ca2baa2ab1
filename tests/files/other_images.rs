//! BMP, TGA and JPEG.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, DynamicImage, GrayImage, ImageEncoder, ImageFormat};

use crate::support::*;

const JPEG_LOSS: f32 = 4.0 / 255.0;

fn picture() -> DynamicImage {
    GrayImage::from_raw(24, 17, by_rows(&hills(24, 17), to_u8)).unwrap().into()
}

fn save(image: &DynamicImage, name: &str) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::from_path(name).unwrap()).unwrap();
    file.into_inner()
}

#[test]
fn reads_bmp_and_tga() {
    for name in ["a.bmp", "a.TGA"] {
        for image in [picture(), picture().to_rgb8().into(), picture().to_rgba8().into()] {
            assert_grid(&read(name, save(&image, name)), &hills(24, 17), U8_ROUNDING);
        }
    }
}

#[test]
fn reads_jpeg() {
    for (name, image) in [("a.jpg", picture()), ("a.jpeg", picture().to_rgb8().into())] {
        assert_grid(&read(name, save(&image, name)), &hills(24, 17), JPEG_LOSS);
    }
}

#[test]
fn turns_a_jpeg_the_way_it_is_displayed() {
    const EXIF_HALF_TURN: &[u8] =
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(EXIF_HALF_TURN.to_vec()).unwrap();
    encoder.write_image(picture().rotate180().as_bytes(), 24, 17, ColorType::L8.into()).unwrap();
    assert_grid(&read("a.jpg", file), &hills(24, 17), JPEG_LOSS);
}

#[test]
fn refuses_truncated_files() {
    for name in ["a.bmp", "a.tga", "a.jpg"] {
        refuse_truncated(name, &save(&picture(), name), 0);
    }
}

#[test]
fn refuses_a_huge_header_before_decoding() {
    const TGA_SIZE_FIELDS: std::ops::Range<usize> = 12..16;
    let mut file = save(&picture(), "a.tga");
    file[TGA_SIZE_FIELDS].fill(0xFF);
    refuse("a.tga", file, "65535 × 65535");
}
