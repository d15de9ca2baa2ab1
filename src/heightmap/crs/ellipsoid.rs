//! Distances on the reference ellipsoid of a planet or moon.

use std::f64::consts::FRAC_PI_2;

use crate::heightmap::ErrorKind;

#[derive(Clone, Copy)]
pub(in crate::heightmap) struct Ellipsoid {
    /// In metres.
    pub semi_major_axis: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS_84: Self = Self::from_inverse_flattening(6_378_137.0, 298.257_223_563);

    /// By convention, an `inverse_flattening` of 0 is a sphere.
    pub const fn from_inverse_flattening(semi_major_axis: f64, inverse_flattening: f64) -> Self {
        let flattening = if inverse_flattening == 0.0 { 0.0 } else { 1.0 / inverse_flattening };
        Self { semi_major_axis, flattening }
    }

    pub fn from_axes(semi_major_axis: f64, semi_minor_axis: f64) -> Self {
        Self { semi_major_axis, flattening: 1.0 - semi_minor_axis / semi_major_axis }
    }

    /// The lengths of one radian of longitude and of latitude, at a `latitude` in radians.
    pub fn get_metres_per_radian(self, latitude: f64) -> Result<[f64; 2], ErrorKind> {
        if !(-FRAC_PI_2..=FRAC_PI_2).contains(&latitude) {
            return Err(ErrorKind::HorizontalUnit(format!(
                "the coordinates are declared as angles, but latitude {:.2}° is not within ±90°",
                latitude.to_degrees()
            )));
        }
        let (sin, cos) = latitude.sin_cos();
        let eccentricity_squared = self.flattening * (2.0 - self.flattening);
        let denominator = 1.0 - eccentricity_squared * sin * sin;
        let normal_radius = self.semi_major_axis / denominator.sqrt();
        Ok([normal_radius * cos, normal_radius * (1.0 - eccentricity_squared) / denominator])
    }

    /// The ellipsoid's parameters in PROJ's syntax.
    pub fn to_proj_string(self) -> String {
        format!("+a={} +b={}", self.semi_major_axis, self.semi_major_axis * (1.0 - self.flattening))
    }
}
