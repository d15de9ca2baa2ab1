//! The TIFF tags that hold georeferencing, no-data and band calibration.

use tiff_reader::{Ifd, TagValue};

use super::geokeys::GeoKeys;
use crate::heightmap::geotransform::GeoTransform;
use crate::heightmap::metadata::Metadata;
use crate::heightmap::text::parse_number;
use crate::heightmap::{ErrorKind, gdal_xml};

const MODEL_PIXEL_SCALE: u16 = 33550;
const MODEL_TIEPOINT: u16 = 33922;
const MODEL_TRANSFORMATION: u16 = 34264;
const GEO_KEY_DIRECTORY: u16 = 34735;
const GEO_DOUBLE_PARAMS: u16 = 34736;
const GEO_ASCII_PARAMS: u16 = 34737;
const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;

/// The transform from raster space to model space.
struct ModelTransform {
    horizontal: GeoTransform,
    /// Model Z is `sample * z_scale + z_offset`. A 2D transform has a `z_scale` of 0.
    z_scale: f64,
    z_offset: f64,
}

pub(super) fn read_metadata(ifd: &Ifd) -> Result<Metadata, ErrorKind> {
    let mut metadata = get_text(ifd, GDAL_METADATA)
        .map_or_else(|| Ok(Metadata::default()), gdal_xml::parse_tiff_metadata)?;
    let no_data = get_text(ifd, GDAL_NODATA).map(|text| parse_number("no-data value", text));
    metadata.no_data = no_data.transpose()?;
    let keys = GeoKeys {
        directory: get_numbers(ifd, GEO_KEY_DIRECTORY, TagValue::as_u64_vec)?,
        doubles: get_numbers(ifd, GEO_DOUBLE_PARAMS, TagValue::as_f64_vec)?,
        citations: get_text(ifd, GEO_ASCII_PARAMS).unwrap_or_default(),
    };
    metadata.crs = keys.read_crs();

    if let Some(ModelTransform { horizontal, z_scale, z_offset }) = read_transform(ifd)? {
        metadata.transform = Some(horizontal);
        // As in GDAL, Z applies only with a vertical CRS: 2D files carry arbitrary values in it.
        if metadata.crs.vertical.is_some() && z_scale != 0.0 {
            metadata.scale.get_or_insert(z_scale);
            metadata.offset.get_or_insert(z_offset);
        }
    }
    Ok(metadata)
}

fn read_transform(ifd: &Ifd) -> Result<Option<ModelTransform>, ErrorKind> {
    let scale = get_numbers(ifd, MODEL_PIXEL_SCALE, TagValue::as_f64_vec)?;
    let tiepoint = get_numbers(ifd, MODEL_TIEPOINT, TagValue::as_f64_vec)?;
    let matrix = get_numbers(ifd, MODEL_TRANSFORMATION, TagValue::as_f64_vec)?;
    match (&scale[..], matrix.as_chunks().0) {
        ([], []) => Ok(None),
        (&[width, height, ..], _) => {
            let tiepoint = tiepoint.first_chunk::<6>().copied();
            let [column, row, sample, east, north, z] = tiepoint.unwrap_or_default();
            let origin = tiepoint.map(|_| [east - column * width, north + row * height]);
            let z_scale = scale.get(2).copied().unwrap_or(0.0);
            let horizontal = GeoTransform::from_north_up(origin, [width, height]);
            Ok(Some(ModelTransform { horizontal, z_scale, z_offset: z - sample * z_scale }))
        }
        (_, &[x_row, y_row, [_, _, z_scale, z_offset], ..]) => {
            let get_column = |index: usize| [x_row[index], y_row[index]];
            let horizontal = GeoTransform {
                origin: Some(get_column(3)),
                column_step: get_column(0),
                row_step: get_column(1),
            };
            Ok(Some(ModelTransform { horizontal, z_scale, z_offset }))
        }
        _ => Err(ErrorKind::malformed("the pixel scale or transformation has too few numbers")),
    }
}

/// An absent tag has no numbers.
fn get_numbers<T>(
    ifd: &Ifd,
    code: u16,
    convert: fn(&TagValue) -> Option<Vec<T>>,
) -> Result<Vec<T>, ErrorKind> {
    let Some(tag) = ifd.tag(code) else { return Ok(Vec::new()) };
    convert(&tag.value)
        .ok_or_else(|| ErrorKind::malformed(format!("tag {code} has type {:?}", tag.tag_type)))
}

fn get_text(ifd: &Ifd, code: u16) -> Option<&str> {
    ifd.tag(code)?.value.as_str().map(str::trim).filter(|text| !text.is_empty())
}
