//! The properties that a file and its sidecar files declare about the samples.

use super::crs::{Crs, HorizontalCrs};
use super::geotransform::GeoTransform;
use super::text::quote_excerpt;
use super::{ErrorKind, ReadOptions, units};

/// Unit names that declare nothing.
const PLACEHOLDER_UNIT_NAMES: [&str; 5] = ["", "unknown", "unspecified", "undefined", "none"];

/// `None` is a property that is not declared.
#[derive(Default)]
pub(super) struct Metadata {
    pub transform: Option<GeoTransform>,
    pub crs: Crs,
    /// In the samples' own values, before `scale` and `offset`.
    pub no_data: Option<f64>,
    /// A height in the vertical unit is `sample * scale + offset`.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// The band's unit, which overrides that of the vertical CRS.
    pub unit_name: Option<String>,
}

/// A height in metres is `sample * scale + offset`.
pub(super) struct HeightConversion {
    pub scale: f64,
    pub offset: f64,
}

impl Metadata {
    /// Takes each undeclared property from `fallback`.
    pub fn merge_fallback(self, fallback: Self) -> Self {
        Self {
            transform: self.transform.or(fallback.transform),
            crs: self.crs.merge_fallback(fallback.crs),
            no_data: self.no_data.or(fallback.no_data),
            scale: self.scale.or(fallback.scale),
            offset: self.offset.or(fallback.offset),
            unit_name: self.unit_name.or(fallback.unit_name),
        }
    }

    pub fn set_unit_name(&mut self, name: &str) {
        let name = name.trim();
        let is_placeholder = PLACEHOLDER_UNIT_NAMES.contains(&name.to_lowercase().as_str());
        self.unit_name = (!is_placeholder).then(|| name.to_owned());
    }

    pub fn is_georeferenced(&self) -> bool {
        self.transform.is_some() || self.crs.horizontal.is_some() || self.crs.vertical.is_some()
    }

    /// True if the band itself declares how its samples convert to lengths.
    pub fn has_band_calibration(&self) -> bool {
        self.scale.is_some() || self.offset.is_some() || self.unit_name.is_some()
    }

    pub fn get_height_conversion(
        &self,
        options: &ReadOptions,
    ) -> Result<HeightConversion, ErrorKind> {
        let (scale, offset) = (self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0));
        for (name, value) in [("scale", scale), ("offset", offset)] {
            if !value.is_finite() {
                return Err(ErrorKind::malformed(format!("the {name} is {value}")));
            }
        }
        let metres_per_unit = match options.vertical_unit {
            Some(unit) => unit.to_metres(),
            None => self.get_vertical_unit()?,
        };
        let is_depth = self.crs.vertical.as_ref().is_some_and(|vertical| vertical.is_depth);
        let factor = if is_depth { -metres_per_unit } else { metres_per_unit };
        Ok(HeightConversion { scale: scale * factor, offset: offset * factor })
    }

    /// The length of the vertical unit in metres.
    fn get_vertical_unit(&self) -> Result<f64, ErrorKind> {
        if let Some(name) = &self.unit_name {
            return units::find_length_by_name(name).ok_or_else(|| {
                let name = quote_excerpt(name);
                ErrorKind::VerticalUnit(format!("the band's unit {name} is not a known length"))
            });
        }
        let declared_unit = self.crs.vertical.as_ref().and_then(|crs| crs.metres_per_unit.clone());
        match (declared_unit, &self.crs.horizontal) {
            (Some(unit), _) => unit.map_err(ErrorKind::VerticalUnit),
            // Reprojection changes the horizontal unit and not the heights, so both units occur.
            (None, Some(Ok(HorizontalCrs::Projected { metres_per_unit, .. })))
                if *metres_per_unit != 1.0 =>
            {
                Err(ErrorKind::VerticalUnit(format!(
                    "the coordinates are in units of {metres_per_unit:.4} m, and the file does \
                     not declare whether the heights are in that unit or in metres"
                )))
            }
            (None, _) => Ok(1.0),
        }
    }
}
