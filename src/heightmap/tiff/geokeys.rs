//! The CRS in a GeoTIFF's key directory. Keys and codes are those of OGC GeoTIFF 1.1.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use super::projection;
use crate::heightmap::crs::{
    Crs, Declared, Ellipsoid, HorizontalCrs, Projection, RADIANS_PER_DEGREE, VerticalCrs, wkt,
};
use crate::heightmap::{LengthUnit, units};

const MODEL_TYPE: u16 = 1024;
const GEODETIC_CRS: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_CRS: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_DATUM: u16 = 4098;
const VERTICAL_UNIT: u16 = 4099;

const PROJECTED_MODEL: u16 = 1;
const GEOGRAPHIC_MODEL: u16 = 2;

/// Codes from here up are user-defined or private, and not in the EPSG registry.
const USER_DEFINED: u16 = 32767;

/// Deprecated codes, which the registry omits, and current ones with the same scale. The other
/// deprecated codes are regional grids, which need only their unit key.
const CODE_REPLACEMENTS: [(u16, u16); 12] = [
    (2163, 9311),
    (3349, 3832),
    (3752, 3994),
    (3785, 3857),
    (3786, 4087),
    (3973, 6931),
    (3974, 6932),
    (3975, 6933),
    (4088, 4087),
    (5890, 3413),
    (32662, 4087),
    (32663, 4087),
];

/// Depth CRSs that the registry omits.
const DEPTH_UNITS: [(u16, LengthUnit); 4] = [
    (5614, LengthUnit::Foot),
    (6358, LengthUnit::UsSurveyFoot),
    (8051, LengthUnit::Foot),
    (8053, LengthUnit::UsSurveyFoot),
];

/// Ellipsoids and datums, which GeoTIFF 1.0 uses as vertical CRSs. They imply no unit.
const VERTICAL_DATUM_CODES: RangeInclusive<u16> = 5001..=5215;

/// GDAL and ArcGIS cite the WKT of a CRS that keys cannot express after this prefix.
const ESRI_WKT_PREFIX: &str = "ESRI PE String = ";

pub(super) struct GeoKeys<'a> {
    pub directory: Vec<u64>,
    pub doubles: Vec<f64>,
    /// Free text, with `|` after each citation.
    pub citations: &'a str,
}

impl GeoKeys<'_> {
    pub fn read_crs(&self) -> Crs {
        let definition = self.look_up_crs(PROJECTED_CRS).merge_fallback(self.parse_cited_crs());
        let horizontal = if self.get_value(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL) {
            Some(self.read_geographic_crs())
        } else {
            self.read_projected_crs(definition.horizontal.and_then(Result::ok))
        };
        Crs { horizontal, vertical: self.read_vertical_crs().or(definition.vertical) }
    }

    /// A key's EPSG or GeoTIFF code, unless it is undefined, user-defined or private.
    pub fn get_code(&self, key: u16) -> Option<u16> {
        self.get_value(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    pub fn get_double(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.get_value(key)?)).copied()
    }

    /// After a header of four numbers, each entry is a key, a location, a count and a value.
    fn get_value(&self, key: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[0] == u64::from(key)).and_then(|entry| entry[3].try_into().ok())
    }

    /// The EPSG definition of a key's code. It is empty if the code is absent or unknown.
    fn look_up_crs(&self, key: u16) -> Crs {
        let definition = self.get_code(key).and_then(|code| {
            let replacement = CODE_REPLACEMENTS.iter().find(|pair| pair.0 == code);
            epsg_utils::epsg_to_wkt2(replacement.map_or(code, |pair| pair.1).into()).ok()
        });
        definition.and_then(|text| wkt::parse_crs(text).ok()).unwrap_or_default()
    }

    fn parse_cited_crs(&self) -> Crs {
        let mut citations = self.citations.split('|');
        let definition = citations.find_map(|citation| citation.strip_prefix(ESRI_WKT_PREFIX));
        definition.and_then(|text| wkt::parse_crs(text).ok()).unwrap_or_default()
    }

    fn read_geographic_crs(&self) -> Declared<HorizontalCrs> {
        let (default_unit, ellipsoid) = self.read_geodetic_parameters();
        let radians_per_unit = match self.get_code(ANGULAR_UNIT) {
            None => self.get_double(ANGULAR_UNIT_SIZE).unwrap_or(default_unit),
            Some(9101) => 1.0,
            Some(9102 | 9122) => RADIANS_PER_DEGREE,
            Some(9103) => RADIANS_PER_DEGREE / 60.0,
            Some(9104) => RADIANS_PER_DEGREE / 3600.0,
            Some(9105 | 9106) => PI / 200.0,
            Some(code) => return Err(format!("angular unit {code} is not supported")),
        };
        Ok(HorizontalCrs::Geographic { radians_per_unit, ellipsoid })
    }

    /// The geodetic CRS's radians per unit, and its ellipsoid.
    fn read_geodetic_parameters(&self) -> (f64, Ellipsoid) {
        let (radians_per_unit, default_ellipsoid) = match self.look_up_crs(GEODETIC_CRS).horizontal
        {
            Some(Ok(HorizontalCrs::Geographic { radians_per_unit, ellipsoid })) => {
                (radians_per_unit, ellipsoid)
            }
            // Every ellipsoid that has a code is within 0.3% of WGS 84.
            _ => (RADIANS_PER_DEGREE, Ellipsoid::WGS_84),
        };
        let ellipsoid = self.get_double(SEMI_MAJOR_AXIS).map(|semi_major_axis| {
            match self.get_double(INVERSE_FLATTENING) {
                Some(inverse) => Ellipsoid::from_inverse_flattening(semi_major_axis, inverse),
                None => Ellipsoid::from_axes(
                    semi_major_axis,
                    self.get_double(SEMI_MINOR_AXIS).unwrap_or(semi_major_axis),
                ),
            }
        });
        (radians_per_unit, ellipsoid.unwrap_or(default_ellipsoid))
    }

    /// As in GDAL, a unit key overrides the unit of the CRS's `definition`.
    fn read_projected_crs(
        &self,
        definition: Option<HorizontalCrs>,
    ) -> Option<Declared<HorizontalCrs>> {
        let unit = self.read_length_unit(LINEAR_UNIT);
        let unit = unit.or_else(|| self.get_double(LINEAR_UNIT_SIZE).map(Ok));
        if let Some(HorizontalCrs::Projected { metres_per_unit, projection }) = definition {
            let metres_per_unit = unit.and_then(Result::ok).unwrap_or(metres_per_unit);
            return Some(Ok(HorizontalCrs::Projected { metres_per_unit, projection }));
        }
        let is_projected = self.get_value(MODEL_TYPE) == Some(PROJECTED_MODEL);
        let unit = match (unit, self.get_code(PROJECTED_CRS)) {
            (Some(unit), _) => unit,
            (None, Some(code)) => Err(format!("EPSG:{code} is not a known projected CRS")),
            (None, None) if is_projected => Ok(1.0),
            (None, None) => return definition.map(Ok),
        };
        Some(unit.map(|metres_per_unit| {
            let ellipsoid = self.read_geodetic_parameters().1;
            let projection = projection::read_projection(self, metres_per_unit, ellipsoid);
            HorizontalCrs::Projected {
                metres_per_unit,
                projection: projection.unwrap_or(Projection::TrueScale),
            }
        }))
    }

    fn read_vertical_crs(&self) -> Option<VerticalCrs> {
        [VERTICAL_CRS, VERTICAL_DATUM, VERTICAL_UNIT]
            .into_iter()
            .find(|&key| self.get_value(key).is_some_and(|value| value != 0))?;
        let definition = self.look_up_vertical_crs().unwrap_or_default();
        let metres_per_unit =
            match (self.read_length_unit(VERTICAL_UNIT), definition.metres_per_unit) {
                (Some(Err(_)), Some(unit)) => Some(unit),
                (key_unit, unit) => key_unit.or(unit),
            };
        Some(VerticalCrs { metres_per_unit, is_depth: definition.is_depth })
    }

    fn look_up_vertical_crs(&self) -> Option<VerticalCrs> {
        let code =
            self.get_code(VERTICAL_CRS).filter(|code| !VERTICAL_DATUM_CODES.contains(code))?;
        if let Some((_, unit)) = DEPTH_UNITS.iter().find(|depth| depth.0 == code) {
            return Some(VerticalCrs {
                metres_per_unit: Some(Ok(unit.to_metres())),
                is_depth: true,
            });
        }
        match self.look_up_crs(VERTICAL_CRS) {
            Crs { horizontal: None, vertical: None } => {
                let reason = format!("EPSG:{code} is not a known vertical CRS");
                Some(VerticalCrs { metres_per_unit: Some(Err(reason)), is_depth: false })
            }
            definition => definition.vertical,
        }
    }

    fn read_length_unit(&self, key: u16) -> Option<Declared<f64>> {
        let code = self.get_code(key)?;
        let length = units::find_length_by_code(code);
        Some(length.ok_or_else(|| format!("length unit {code} is not supported")))
    }
}
