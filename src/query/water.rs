//! The water of a scene.

use rapier3d::parry::bounding_volume::Aabb;

use super::Scene;
use crate::Error;
use crate::error::{check_point, check_range};
use crate::math::{Vec3Swizzles, Vector};
use crate::model::check_velocity;

/// An axis-aligned box of water, whose top is the surface. Use several for a winding river.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterVolume {
    min: Vector,
    max: Vector,
    current: Vector,
}

impl WaterVolume {
    /// Still water between two corners, in metres. It may extend into the ground.
    ///
    /// # Errors
    /// If a coordinate is NaN or past [`MAX_COORDINATE`](crate::MAX_COORDINATE), or `min` exceeds `max`.
    pub fn new(min: impl Into<Vector>, max: impl Into<Vector>) -> Result<Self, Error> {
        let (min, max) = (min.into(), max.into());
        check_point("a coordinate of the water's `min`", min)?;
        check_point("a coordinate of the water's `max`", max)?;
        check_range("the water's smallest extent", (max - min).min_element(), 0.0..=f32::MAX)?;
        Ok(Self { min, max, current: Vector::ZERO })
    }

    /// Sets the velocity at which the water carries swimmers, in m/s.
    ///
    /// # Errors
    /// If its length is NaN or over [`MAX_SPEED`](crate::MAX_SPEED).
    pub fn with_current(self, current: impl Into<Vector>) -> Result<Self, Error> {
        let current = current.into();
        check_velocity("the speed of the current", current)?;
        Ok(Self { current, ..self })
    }

    /// The box of water. The Y of its `maxs` is the surface.
    pub fn get_bounds(&self) -> Aabb {
        Aabb::new(self.min, self.max)
    }

    /// The velocity of the current, in m/s.
    pub fn get_current(&self) -> Vector {
        self.current
    }
}

/// The water around a character.
#[derive(Clone, Copy)]
pub(crate) struct Water {
    /// The world Y of the surface.
    pub surface_y: f32,
    pub current: Vector,
}

impl Scene<'_> {
    /// The water with the highest surface that reaches a body of `height` at `position`. A volume
    /// takes precedence over a water level at the same height.
    #[inline]
    pub(crate) fn find_water(&self, position: Vector, height: f32) -> Option<Water> {
        let mut highest = Water { surface_y: self.water_level, current: Vector::ZERO };
        for volume in self.water_volumes {
            let is_inside = position.xz().cmpge(volume.min.xz()).all()
                && position.xz().cmple(volume.max.xz()).all();
            if is_inside && volume.min.y < position.y + height && volume.max.y >= highest.surface_y
            {
                highest = Water { surface_y: volume.max.y, current: volume.current };
            }
        }
        (highest.surface_y > position.y).then_some(highest)
    }
}
