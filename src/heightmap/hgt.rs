//! SRTM tiles: one degree of big-endian 16-bit metres, placed by the file's name.

use std::io::Read;
use std::path::Path;

use super::crs::HorizontalCrs;
use super::geotransform::GeoTransform;
use super::grid::{self, Size};
use super::raster::Raster;
use super::raw::{self, Layout};
use super::{ByteOrder, ErrorKind, SampleType};

const LAYOUT: Layout = Layout { sample_type: SampleType::I16, byte_order: ByteOrder::Big };

/// Beyond 50° of latitude, some one-arc-second tiles keep only every other column.
const HALF_WIDTH_TILE: [usize; 2] = [1801, 3601];

pub(super) fn read(file: impl Read, length: usize, name: &Path) -> Result<Raster, ErrorKind> {
    let size = tile_size(length)?;
    let mut raster =
        LAYOUT.decode_raster(&raw::read_bytes(file, length)?, size, "SRTM tile".into());
    match parse_corner(name).map(|corner| corner.map(|edge| f64::from(edge) + 0.5)) {
        Some([east, north]) => {
            // The outermost samples lie on the tile's edges, so the pixels extend half a cell more.
            let [width, height] =
                [size.columns(), size.rows()].map(|count| 1.0 / (count - 1) as f64);
            let origin = [east - (1.0 + width) / 2.0, north + (1.0 + height) / 2.0];
            let transform = GeoTransform::from_north_up(Some(origin), [width, height]);
            raster.metadata.transform = Some(transform);
            raster.metadata.crs.horizontal = Some(Ok(HorizontalCrs::WGS_84));
        }
        None => raster.notes.push("no cell size, as the name has no position such as N44W072"),
    }
    Ok(raster)
}

fn tile_size(length: usize) -> Result<Size, ErrorKind> {
    let sample_bytes = LAYOUT.sample_type.bytes();
    let is_half_width = length == HALF_WIDTH_TILE[0] * HALF_WIDTH_TILE[1] * sample_bytes;
    match grid::square(length, sample_bytes).or(is_half_width.then_some(HALF_WIDTH_TILE)) {
        Some([columns, rows]) => Size::new(columns, rows),
        None => Err(ErrorKind::malformed(format!(
            "{length} bytes do not make a square of 16-bit samples, such as 1201² or 3601²"
        ))),
    }
}

/// The longitude and latitude of the tile's south-west corner, in degrees.
pub(super) fn parse_corner(name: &Path) -> Option<[i32; 2]> {
    let name = name.file_stem()?.to_string_lossy().to_ascii_uppercase();
    (0..name.len()).find_map(|start| {
        let (latitude, longitude) =
            name.get(start..start + "N44W072".len())?.split_at_checked(3)?;
        let south = degrees(latitude, ['N', 'S']).filter(|south| (-90..90).contains(south))?;
        let west = degrees(longitude, ['E', 'W'])?;
        Some([west, south])
    })
}

fn degrees(text: &str, [positive, negative]: [char; 2]) -> Option<i32> {
    let magnitude: u16 = text.strip_prefix([positive, negative])?.parse().ok()?;
    Some(i32::from(magnitude) * if text.starts_with(negative) { -1 } else { 1 })
}
