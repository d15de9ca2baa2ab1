//! The `.prj` format of ArcInfo, which has a keyword and a value on each line.

use super::{Crs, Declared, Ellipsoid, HorizontalCrs, Projection, RADIANS_PER_DEGREE, VerticalCrs};
use crate::heightmap::text::quote_excerpt;
use crate::heightmap::{LengthUnit, units};

/// Projections that are used for regional grids.
const TRUE_SCALE_PROJECTIONS: [&str; 6] =
    ["utm", "stateplane", "transverse", "greatbritain_grid", "albers", "lambert"];

const ARC_SECONDS_PER_DEGREE: f64 = 3600.0;

/// `None` if `text` is not in this format.
pub(in crate::heightmap) fn parse_crs(text: &str) -> Option<Crs> {
    let text = text.to_ascii_lowercase();
    let find_value = |keyword: &str| {
        text.split(['\n', '\r']).find_map(|line| {
            let mut words = line.split_whitespace();
            (words.next()? == keyword).then(|| words.next())?
        })
    };
    let projection_name = find_value("projection")?;
    let horizontal = if projection_name == "geographic" {
        parse_geographic_crs(find_value("units").unwrap_or("dd"))
    } else {
        let is_true_scale = TRUE_SCALE_PROJECTIONS.contains(&projection_name);
        let projection = if is_true_scale { Projection::TrueScale } else { Projection::Unknown };
        parse_length_unit(find_value("units").unwrap_or("meters"))
            .map(|metres_per_unit| HorizontalCrs::Projected { metres_per_unit, projection })
    };
    let vertical = find_value("zunits").filter(|&unit| unit != "no").map(|unit| VerticalCrs {
        metres_per_unit: Some(parse_length_unit(unit)),
        is_depth: false,
    });
    Some(Crs { horizontal: Some(horizontal), vertical })
}

fn parse_geographic_crs(unit: &str) -> Declared<HorizontalCrs> {
    let radians_per_unit = match unit {
        "dd" => RADIANS_PER_DEGREE,
        "ds" => RADIANS_PER_DEGREE / ARC_SECONDS_PER_DEGREE,
        _ => return Err(format!("the angular unit {} is not supported", quote_excerpt(unit))),
    };
    Ok(HorizontalCrs::Geographic { radians_per_unit, ellipsoid: Ellipsoid::WGS_84 })
}

/// Metres per unit. In this format, a number is units per metre, and feet are US survey feet.
fn parse_length_unit(unit: &str) -> Declared<f64> {
    let metres_per_unit = match unit.parse::<f64>() {
        Ok(units_per_metre) => Some(units_per_metre.recip()),
        Err(_) if unit == "feet" => Some(LengthUnit::UsSurveyFoot.to_metres()),
        Err(_) => units::find_length_by_name(unit),
    };
    metres_per_unit
        .filter(|length| length.is_normal() && *length > 0.0)
        .ok_or_else(|| format!("the length unit {} is not supported", quote_excerpt(unit)))
}
