//! The values that are derived from [`Settings`] once.

use super::{Settings, SlopeSpeed};
use crate::math::{Vec2, Vec3Swizzles, Vector, fast_max, fast_min};
use crate::terrain::Steepness;

/// Ground that exceeds `max_slope` by less than this is walkable, in radians. Without it, rounding
/// makes parts of a ramp that is built at the limit too steep.
const SLOPE_TOLERANCE: f32 = 3e-4;

/// The foot radius as a fraction of the body radius.
const FOOT_RADIUS_FRACTION: f32 = 0.5;

/// The substep length as a fraction of the foot radius. Below 1, no substep crosses a ledge unseen.
const SUBSTEP_FRACTION: f32 = 0.95;

/// The factor by which the terrain sphere is higher than it must be to clear walkable ground.
const CLEARANCE_FACTOR: f32 = 1.01;

/// Walkable ground may be this far above the feet before it counts as a contact, in metres.
const GROUND_TOLERANCE: f32 = 1e-3;

/// A point for the feet and a capsule that starts at `step_height`. Heights are in metres above the
/// feet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CharacterShape {
    pub radius: f32,
    pub height: f32,
    /// The centre of the capsule's lower sphere.
    pub segment_bottom_y: f32,
    /// The centre of the capsule's upper sphere.
    pub segment_top_y: f32,
    /// The centre of the sphere that collides with the terrain. Walkable ground never touches it.
    pub terrain_sphere_y: f32,
    /// How far past the edge of a collider the feet are supported, in metres.
    pub foot_radius: f32,
    /// The steepest walkable gradient.
    pub max_gradient: f32,
    /// The Y of the unit normal of that slope.
    pub min_normal_y: f32,
    /// The fraction of `get_ground_overlap` that is lost for each unit of a normal's Y below that.
    pub overlap_fade_rate: f32,
    /// Terrain below this steepness cannot touch the terrain sphere.
    pub contact_steepness: Steepness,
}

impl CharacterShape {
    fn new(settings: &Settings) -> Self {
        let Settings { radius, height, step_height, max_slope, .. } = *settings;
        let max_gradient = get_max_gradient(max_slope);
        let secant = (1.0 + max_gradient * max_gradient).sqrt();
        let terrain_sphere_y = (step_height + radius).max(radius * secant * CLEARANCE_FACTOR);
        let contact_secant = terrain_sphere_y / radius;
        Self {
            radius,
            height,
            segment_bottom_y: (step_height + radius).min(height - radius),
            segment_top_y: height - radius,
            terrain_sphere_y,
            foot_radius: radius * FOOT_RADIUS_FRACTION,
            max_gradient,
            min_normal_y: secant.recip(),
            overlap_fade_rate: secant,
            contact_steepness: Steepness::from_squared(contact_secant * contact_secant - 1.0),
        }
    }

    #[inline]
    pub fn is_walkable(&self, gradient: Vec2) -> bool {
        gradient.length_squared() <= self.max_gradient * self.max_gradient
    }

    #[inline]
    pub fn is_walkable_normal(&self, normal: Vector) -> bool {
        let limit = self.max_gradient * normal.y;
        normal.y > 0.0 && normal.xz().length_squared() <= limit * limit
    }

    /// How far a surface with the unit `normal` may overlap a lower sphere at `sphere_y`, in metres.
    ///
    /// A low sphere reaches into walkable slopes, which block only if they are above the feet. The
    /// allowance fades out from the slope limit to the vertical, or a rounded surface would eject the body.
    #[inline]
    pub fn get_ground_overlap(&self, normal: Vector, sphere_y: f32) -> f32 {
        let limit = self.min_normal_y;
        let weight = fast_min(1.0 + (normal.y - limit) * self.overlap_fade_rate, 1.0);
        let overlap = self.radius - sphere_y * fast_max(normal.y, limit) + GROUND_TOLERANCE;
        fast_max(overlap, 0.0) * fast_max(weight, 0.0)
    }
}

/// Validated settings, with the values that every step would otherwise derive from them.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub settings: Settings,
    pub upright_shape: CharacterShape,
    /// The longest move that is tested only at its end, in metres.
    pub max_substep_length: f32,
    /// The square of a height change that a walk may make both up and down, in m². It is negative
    /// if there is none.
    pub free_step_squared: f32,
    /// True if the input velocity takes effect unchanged, on the ground and in the air.
    pub has_direct_control: bool,
}

impl Parameters {
    pub fn new(settings: Settings) -> Self {
        let upright_shape = CharacterShape::new(&settings);
        let free_step = settings.step_height.min(settings.snap_distance);
        Self {
            settings,
            upright_shape,
            max_substep_length: upright_shape.foot_radius * SUBSTEP_FRACTION,
            free_step_squared: if settings.snap_to_ground { free_step * free_step } else { -1.0 },
            has_direct_control: settings.slope_speed == SlopeSpeed::Level
                && settings.ground_acceleration.or(settings.air_acceleration).is_none(),
        }
    }

    #[inline(always)]
    pub fn get_shape(&self, is_crouching: bool, height_scale: f32) -> CharacterShape {
        if !is_crouching && height_scale == 1.0 {
            return self.upright_shape;
        }
        let Settings { radius, step_height, crouch_share, .. } = self.settings;
        let height =
            self.settings.height * height_scale * if is_crouching { crouch_share } else { 1.0 };
        let height = height.max(radius + radius.max(step_height));
        let segment_bottom_y = (step_height + radius).min(height - radius);
        CharacterShape {
            height,
            segment_bottom_y,
            segment_top_y: height - radius,
            ..self.upright_shape
        }
    }
}

/// The steepest gradient that is walkable under the limit `max_slope`, in radians.
pub(super) fn get_max_gradient(max_slope: f32) -> f32 {
    // The standard library's tangent differs between platforms.
    libm::tanf(max_slope + SLOPE_TOLERANCE)
}
