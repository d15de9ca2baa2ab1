//! A map projection that GeoTIFF keys define by its method and parameters.

use super::geokeys::GeoKeys;
use crate::heightmap::crs::{Ellipsoid, Projection};

const METHOD: u16 = 3075;

// Each parameter has alternative keys, for a natural origin, a false origin and a centre.
const FIRST_PARALLEL: &[u16] = &[3078];
const SECOND_PARALLEL: &[u16] = &[3079];
const ORIGIN_LONGITUDE: &[u16] = &[3080, 3084, 3088, 3095];
const ORIGIN_LATITUDE: &[u16] = &[3081, 3085, 3089];
const FALSE_EASTING: &[u16] = &[3082, 3086, 3090];
const FALSE_NORTHING: &[u16] = &[3083, 3087, 3091];
const SCALE_FACTOR: &[u16] = &[3092, 3093];

/// `None` if the keys name no method.
pub(super) fn read_projection(
    keys: &GeoKeys,
    metres_per_unit: f64,
    ellipsoid: Ellipsoid,
) -> Option<Projection> {
    let find = |alternatives: &[u16]| alternatives.iter().find_map(|&key| keys.get_double(key));
    let latitude = find(ORIGIN_LATITUDE).unwrap_or(0.0);
    let first_parallel = find(FIRST_PARALLEL).unwrap_or(latitude);
    let second_parallel = find(SECOND_PARALLEL).unwrap_or(first_parallel);
    let origin = format!("+lat_0={latitude}");
    let cone = format!("{origin} +lat_1={first_parallel} +lat_2={second_parallel}");
    let cylinder = find(FIRST_PARALLEL).map(|angle| format!("+lat_ts={angle}")).unwrap_or_default();

    let (name, latitudes) = match keys.get_code(METHOD)? {
        1 | 27 => ("tmerc", origin),
        // The oblique Mercator variants and the New Zealand Map Grid.
        2..=6 | 26 | 9815 => return Some(Projection::TrueScale),
        7 => ("merc", cylinder),
        8 | 9 => ("lcc", cone),
        10 => ("laea", origin),
        11 => ("aea", cone),
        12 => ("aeqd", origin),
        13 => ("eqdc", cone),
        14 => ("stere", origin),
        // Polar stereographic, whose origin key holds the latitude of true scale.
        15 => ("stere", format!("+lat_0={} +lat_ts={latitude}", 90.0_f64.copysign(latitude))),
        16 => ("sterea", origin),
        17 => ("eqc", format!("{origin} {cylinder}")),
        18 => ("cass", origin),
        19 => ("gnom", origin),
        20 => ("mill", origin),
        21 => ("ortho", origin),
        22 => ("poly", origin),
        23 => ("robin", origin),
        24 => ("sinu", origin),
        28 => ("cea", cylinder),
        _ => return Some(Projection::Unknown),
    };
    Some(Projection::ProjString(format!(
        "+proj={name} {latitudes} +lon_0={} +k_0={} +x_0={} +y_0={} {}",
        find(ORIGIN_LONGITUDE).unwrap_or(0.0),
        find(SCALE_FACTOR).unwrap_or(1.0),
        find(FALSE_EASTING).unwrap_or(0.0) * metres_per_unit,
        find(FALSE_NORTHING).unwrap_or(0.0) * metres_per_unit,
        ellipsoid.to_proj_string(),
    )))
}
