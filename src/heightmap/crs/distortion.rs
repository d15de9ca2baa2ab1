//! Correction of a cell size for the scale of a map projection.

use nalgebra::Vector3;
use proj4rs::Proj;
use proj4rs::adaptors::transform_xyz;

use super::{CellSizeResult, Ellipsoid, UNKNOWN_PROJECTION_NOTE, get_length};

/// The largest scale error that is not corrected. Regional grids such as UTM stay within it, so
/// their 30 m cells are exactly 30 m in every tile.
const SCALE_TOLERANCE: f64 = 0.01;

/// The projected distance over which the scale is measured, in metres. It is far above the
/// convergence error of an inverse projection.
const PROBE_LENGTH: f64 = 100.0;

/// `centre` and `steps` are in projected metres.
pub(super) fn correct_cell_size(
    definition: &str,
    centre: Option<[f64; 2]>,
    steps: [[f64; 2]; 2],
) -> CellSizeResult {
    let nominal_size = steps.map(get_length);
    match centre.and_then(|centre| measure_scales(definition, centre, steps)) {
        None => (None, Some(UNKNOWN_PROJECTION_NOTE)),
        Some(scales) if scales.iter().all(|scale| (scale - 1.0).abs() <= SCALE_TOLERANCE) => {
            (Some(nominal_size), None)
        }
        Some(scales) => (
            Some([0, 1].map(|i| nominal_size[i] * scales[i])),
            Some("cells corrected for the projection's scale"),
        ),
    }
}

/// Ground metres per projected metre along each of `directions`. `None` if the projection is not
/// supported, or `centre` is outside its domain.
fn measure_scales(
    definition: &str,
    centre: [f64; 2],
    directions: [[f64; 2]; 2],
) -> Option<[f64; 2]> {
    let projected = Proj::from_proj_string(definition).ok()?;
    let (semi_major_axis, semi_minor_axis) = projected.ellipse_parameters();
    let ellipsoid = Ellipsoid::from_axes(semi_major_axis, semi_minor_axis).to_proj_string();
    // Geocentric coordinates have no singularity at the poles or the antimeridian.
    let geocentric = Proj::from_proj_string(&format!("+proj=geocent {ellipsoid}")).ok()?;
    let unproject = |direction: [f64; 2], distance: f64| {
        let [east, north] = [0, 1].map(|i| {
            (centre[i] + direction[i] / get_length(direction) * distance) / projected.to_meter()
        });
        let (x, y, z) = transform_xyz(&projected, &geocentric, east, north, 0.0).ok()?;
        Some(Vector3::new(x, y, z))
    };
    let [column_scale, row_scale] = directions.map(|direction| {
        let [start, end] = [-0.5, 0.5].map(|side| unproject(direction, side * PROBE_LENGTH));
        Some((end? - start?).norm() / PROBE_LENGTH).filter(|scale| scale.is_normal())
    });
    Some([column_scale?, row_scale?])
}
