//! PNG, BMP, TGA and JPEG, through the `image` crate.

use std::io::{BufRead, Seek};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::grid::Size;
use super::pixels::Pixels;
use super::raster::Raster;
use super::{ColourEncoding, ErrorKind};

pub(super) fn read(
    mut file: impl BufRead + Seek,
    format: ImageFormat,
    encoding: Option<ColourEncoding>,
) -> Result<Raster, ErrorKind> {
    if format == ImageFormat::Jpeg {
        check_jpeg_is_whole(&mut file)?;
    }
    let image = decode(ImageReader::with_format(file, format))?;

    let format_name = &format!("{format:?}").to_ascii_uppercase();
    let size = Size::new(image.width() as usize, image.height() as usize)?;
    let (channel_count, has_alpha) =
        (image.color().channel_count().into(), image.color().has_alpha());
    if let Some(flat) = image.as_flat_samples_u8() {
        Pixels { format_name, size, channel_count, has_alpha, samples: flat.samples }.read(encoding)
    } else if let Some(flat) = image.as_flat_samples_u16() {
        Pixels { format_name, size, channel_count, has_alpha, samples: flat.samples }.read(encoding)
    } else {
        Err(ErrorKind::unsupported(format!("{:?} pixels", image.color())))
    }
}

/// Decodes the image the way up that a viewer shows it.
fn decode(reader: ImageReader<impl BufRead + Seek>) -> Result<DynamicImage, ErrorKind> {
    let mut decoder = reader.into_decoder().map_err(convert_error)?;
    let (columns, rows) = decoder.dimensions();
    Size::new(columns as usize, rows as usize)?;

    let orientation = decoder.orientation().map_err(convert_error)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(convert_error)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// The decoder fills in the rest of a truncated JPEG without a word, which would be flat ground.
fn check_jpeg_is_whole(file: &mut (impl BufRead + Seek)) -> Result<(), ErrorKind> {
    const START_OF_SCAN: &[u8] = &[0xFF, 0xDA];
    const END_OF_IMAGE: &[u8] = &[0xFF, 0xD9];

    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    file.rewind()?;
    match bytes.windows(2).rfind(|marker| [START_OF_SCAN, END_OF_IMAGE].contains(marker)) {
        Some(START_OF_SCAN) => {
            Err(ErrorKind::malformed("the JPEG data stops before its end marker"))
        }
        _ => Ok(()),
    }
}

fn convert_error(error: ImageError) -> ErrorKind {
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => ErrorKind::unsupported(error),
        _ => ErrorKind::malformed(error),
    }
}
