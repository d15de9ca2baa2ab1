//! Coordinate reference systems (CRS), and the cell size in ground metres that follows from one.

#[cfg(feature = "georeferencing")]
pub(super) mod arc_info;
#[cfg(feature = "georeferencing")]
mod distortion;
mod ellipsoid;
#[cfg(feature = "georeferencing")]
pub(super) mod wkt;

pub(super) use ellipsoid::Ellipsoid;

use super::geotransform::GeoTransform;
use super::{CoordinateUnit, ErrorKind};

pub(super) const RADIANS_PER_DEGREE: f64 = 1.0_f64.to_radians();

const AMBIGUOUS_UNIT_NOTE: &str = "no cell size, as the coordinates could be degrees or metres: \
                                   set the option `horizontal_unit`";
const UNKNOWN_PROJECTION_NOTE: &str = "no cell size, as the projection's scale is unknown here: \
                                       set the option `horizontal_unit` to ignore it";

/// A declared property, or the reason why it cannot be interpreted. The reason becomes an error
/// only if no option overrides the property.
pub(super) type Declared<T> = Result<T, String>;

/// The cell size in metres, if it is known, and a note on how it was found.
type CellSizeResult = (Option<[f64; 2]>, Option<&'static str>);

#[derive(Default)]
pub(super) struct Crs {
    pub horizontal: Option<Declared<HorizontalCrs>>,
    pub vertical: Option<VerticalCrs>,
}

#[derive(Clone)]
pub(super) enum HorizontalCrs {
    Geographic { radians_per_unit: f64, ellipsoid: Ellipsoid },
    Projected { metres_per_unit: f64, projection: Projection },
}

#[derive(Clone)]
pub(super) enum Projection {
    /// A local or regional grid, whose scale error is negligible.
    TrueScale,
    /// A definition in PROJ's syntax.
    #[cfg(feature = "georeferencing")]
    ProjString(String),
    Unknown,
}

#[derive(Default)]
pub(super) struct VerticalCrs {
    pub metres_per_unit: Option<Declared<f64>>,
    /// True if the axis points down.
    pub is_depth: bool,
}

impl Crs {
    pub fn merge_fallback(self, fallback: Self) -> Self {
        Self {
            horizontal: self.horizontal.or(fallback.horizontal),
            vertical: self.vertical.or(fallback.vertical),
        }
    }
}

impl HorizontalCrs {
    pub const WGS_84: Self =
        Self::Geographic { radians_per_unit: RADIANS_PER_DEGREE, ellipsoid: Ellipsoid::WGS_84 };

    pub fn from_unit(unit: CoordinateUnit) -> Self {
        match unit {
            CoordinateUnit::Degree => Self::WGS_84,
            CoordinateUnit::Length(unit) => Self::Projected {
                metres_per_unit: unit.to_metres(),
                projection: Projection::TrueScale,
            },
        }
    }
}

/// The ground distances between columns and between rows, at the centre of a grid whose
/// `grid_size` is `[columns, rows]`.
pub(super) fn compute_cell_size(
    crs: Option<HorizontalCrs>,
    transform: GeoTransform,
    grid_size: [f64; 2],
) -> Result<CellSizeResult, ErrorKind> {
    let centre = transform.transform_point(grid_size.map(|side| side / 2.0));
    let steps = transform.get_steps();
    Ok(match crs {
        None if transform.could_be_degrees(grid_size) => (None, Some(AMBIGUOUS_UNIT_NOTE)),
        None => (Some(steps.map(get_length)), Some("coordinates taken as metres")),
        Some(HorizontalCrs::Geographic { radians_per_unit, ellipsoid }) => {
            let Some([_, north]) = centre else {
                return Ok((None, Some("no cell size, as the file gives no latitude")));
            };
            let metres_per_radian = ellipsoid.get_metres_per_radian(north * radians_per_unit)?;
            let to_metres = |step: [f64; 2]| {
                get_length([0, 1].map(|i| step[i] * radians_per_unit * metres_per_radian[i]))
            };
            (Some(steps.map(to_metres)), None)
        }
        Some(HorizontalCrs::Projected { metres_per_unit, projection }) => {
            let to_metres = |vector: [f64; 2]| vector.map(|value| value * metres_per_unit);
            let steps = steps.map(to_metres);
            match projection {
                Projection::TrueScale => (Some(steps.map(get_length)), None),
                #[cfg(feature = "georeferencing")]
                Projection::ProjString(definition) => {
                    distortion::correct_cell_size(&definition, centre.map(to_metres), steps)
                }
                Projection::Unknown => (None, Some(UNKNOWN_PROJECTION_NOTE)),
            }
        }
    })
}

fn get_length([east, north]: [f64; 2]) -> f64 {
    east.hypot(north)
}
