//! TIFF, which is an image or, if it is georeferenced, an elevation model.

mod band;
mod chunks;
mod container;
mod geokeys;
mod lerc;
mod projection;
mod tags;

use std::io::Cursor;

use nalgebra::DMatrix;
use tiff_reader::{ColorModel, ExtraSample, Ifd};

use super::format::Input;
use super::raster::Raster;
use super::sidecar::{self, Sidecars};
use super::{ColourEncoding, ErrorKind, grid, pixels, voids};
use band::Image;
use container::{Container, convert_error};

const ORIENTATION: u16 = 274;

pub(super) fn read(
    input: &mut dyn Input,
    sidecars: &mut Sidecars,
    encoding: Option<ColourEncoding>,
) -> Result<Raster, ErrorKind> {
    let container = Container::open(input)?;
    let ifd = container.get_first_ifd();
    let image = Image::new(&container, ifd)?;
    let metadata = tags::read_metadata(ifd)?;
    let format_name = if metadata.is_georeferenced() { "GeoTIFF" } else { "TIFF" };

    let mut raster = match (ifd.color_model().map_err(convert_error)?, encoding) {
        (ColorModel::Rgb { extra_samples }, _) => {
            image.read_colours(format_name, find_alpha(&extra_samples).is_some(), encoding)?
        }
        (ColorModel::Grayscale { white_is_zero, extra_samples }, None) => {
            let alpha_index = find_alpha(&extra_samples).map(|index| index + 1);
            image.read_heights(format_name, white_is_zero, alpha_index)?
        }
        (ColorModel::Grayscale { .. }, Some(encoding)) => {
            return Err(pixels::create_encoding_error(encoding));
        }
        _ => return Err(ErrorKind::unsupported("a TIFF colour model other than grey or RGB")),
    };
    if let Some(mask) = read_mask(&container, sidecars, raster.values.shape())? {
        voids::apply_mask(&mut raster.values, &mask);
    }
    if metadata.transform.is_none() {
        apply_orientation(&mut raster.values, ifd)?;
    }
    Ok(Raster { metadata, ..raster })
}

fn find_alpha(extra_samples: &[ExtraSample]) -> Option<usize> {
    extra_samples.iter().position(|sample| {
        matches!(sample, ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha)
    })
}

/// The internal mask, or else the one that GDAL writes to a `.msk` sidecar file.
fn read_mask(
    container: &Container,
    sidecars: &mut Sidecars,
    expected_shape: (usize, usize),
) -> Result<Option<DMatrix<f32>>, ErrorKind> {
    let decode_mask = |container: &Container, ifd: &Ifd| {
        if (ifd.height() as usize, ifd.width() as usize) != expected_shape {
            return Err(ErrorKind::malformed("the mask and the image differ in size"));
        }
        Image::new(container, ifd)?.read_first_band()
    };
    if let Some(ifd) = container.find_mask_ifd() {
        return decode_mask(container, ifd).map(Some);
    }
    sidecars.parse_file(sidecar::list_appended_paths(sidecars.raster_path, "msk"), |bytes| {
        let mut input = Cursor::new(bytes);
        let container = Container::open(&mut input)?;
        decode_mask(&container, container.get_first_ifd())
    })
}

fn apply_orientation(values: &mut DMatrix<f32>, ifd: &Ifd) -> Result<(), ErrorKind> {
    const TOP_RIGHT: u16 = 2;
    const BOTTOM_RIGHT: u16 = 3;
    const BOTTOM_LEFT: u16 = 4;
    let orientation = ifd.tag(ORIENTATION).and_then(|tag| tag.value.as_u16());
    if let Some(code @ 5..=8) = orientation {
        return Err(ErrorKind::unsupported(format!("a TIFF stored sideways (orientation {code})")));
    }
    if let Some(TOP_RIGHT | BOTTOM_RIGHT) = orientation {
        grid::rotate_180(values);
    }
    if let Some(TOP_RIGHT | BOTTOM_LEFT) = orientation {
        grid::flip_rows(values);
    }
    Ok(())
}
