//! The units of a GeoTIFF, from its directory of keys. Keys and codes are those of OGC GeoTIFF.

use crate::heightmap::Fault;

const MODEL_TYPE: u16 = 1024;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const GEOGRAPHIC_MODEL: u16 = 2;
const USER_DEFINED: u16 = 32767;
const DEGREE_CODES: [u16; 2] = [9102, 9122];
const WEB_MERCATOR_CODES: [u16; 2] = [3857, 3785];
/// The vertical systems NGVD29 and NAVD88, in US survey feet.
const HEIGHT_IN_FEET_CODES: [u16; 2] = [5702, 6360];

/// In metres.
const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// What the map coordinates of a file measure.
#[derive(Clone, Copy)]
pub(super) enum Coordinates {
    Unknown,
    Degrees,
    /// A map projection whose unit only the EPSG registry could tell.
    ProjectedInUnknownUnit,
    Projected {
        metres_per_unit: f64,
    },
    /// Metres that are true only at the equator.
    WebMercator,
}

pub(super) struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    /// The names of the horizontal and vertical systems, as in "A (ftUS) + B (ftUS)|".
    pub citations: String,
}

impl GeoKeys {
    pub fn coordinates(&self) -> Result<Coordinates, Fault> {
        let model = self.code(MODEL_TYPE);
        if model == Some(GEOGRAPHIC_MODEL) {
            return match self.code(ANGULAR_UNIT) {
                Some(code) if code != USER_DEFINED && !DEGREE_CODES.contains(&code) => {
                    Err(Fault::unsupported(format!("angular unit {code}; use degrees")))
                }
                _ => Ok(Coordinates::Degrees),
            };
        }
        let system = self.code(PROJECTED_SYSTEM);
        if system.is_some_and(|code| WEB_MERCATOR_CODES.contains(&code)) {
            return Ok(Coordinates::WebMercator);
        }
        let metres_per_unit = match self.code(LINEAR_UNIT) {
            Some(USER_DEFINED) => self.double(LINEAR_UNIT_SIZE),
            Some(code) => Some(unit_by_code(code)?),
            None if model.or(system).is_none() => return Ok(Coordinates::Unknown),
            // GeoTIFF 1.1 leaves the unit to the system's code, and only its name gives it away.
            None => self.citations.split(" + ").next().and_then(cited_unit),
        };
        Ok(metres_per_unit.map_or(Coordinates::ProjectedInUnknownUnit, |metres_per_unit| {
            Coordinates::Projected { metres_per_unit }
        }))
    }

    /// The metres in one unit of height, if the keys or the band's own unit say.
    pub fn vertical_unit(&self, band_unit: Option<&str>) -> Result<Option<f64>, Fault> {
        if let Some(unit) = band_unit.and_then(unit_by_name) {
            return Ok(Some(unit));
        }
        Ok(match (self.code(VERTICAL_UNIT), self.code(VERTICAL_SYSTEM)) {
            (Some(code), _) if code != USER_DEFINED => Some(unit_by_code(code)?),
            (_, Some(system)) if HEIGHT_IN_FEET_CODES.contains(&system) => Some(US_SURVEY_FOOT),
            (_, Some(_)) => self.citations.split(" + ").nth(1).and_then(cited_unit).or(Some(1.0)),
            (_, None) => None,
        })
    }

    /// A key's code, unless it is 0, which stands for "undefined".
    fn code(&self, key: u16) -> Option<u16> {
        self.value(key).filter(|&code| code != 0)
    }

    fn double(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.value(key)?)).copied()
    }

    /// After a header of four numbers, each entry is a key, a location, a count and a value.
    fn value(&self, key: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks::<4>().0.iter().skip(1);
        entries.find_map(|&[id, _, _, value]| (id == key).then_some(value))
    }
}

fn unit_by_code(code: u16) -> Result<f64, Fault> {
    match code {
        9001 => Ok(1.0),
        9002 => Ok(FOOT),
        9003 => Ok(US_SURVEY_FOOT),
        9036 => Ok(1000.0),
        _ => Err(Fault::unsupported(format!("length unit {code}; use metres or feet"))),
    }
}

fn unit_by_name(name: &str) -> Option<f64> {
    match name.trim().to_ascii_lowercase().as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "cm" => Some(0.01),
        "ft" | "foot" | "feet" => Some(FOOT),
        "ftus" | "us survey foot" => Some(US_SURVEY_FOOT),
        _ => None,
    }
}

/// The unit in brackets within a system's name.
fn cited_unit(citation: &str) -> Option<f64> {
    citation.split(['(', ')']).find_map(unit_by_name)
}
