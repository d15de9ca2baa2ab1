//! Movement in water that is too deep to wade.
//!
//! Depths are those of the feet below the surface, as fractions of the body's height. Their order
//! is the hysteresis that makes each entry and exit one change of mode.

use super::context::MoveContext;
use super::steering::HorizontalMotion;
use crate::math::{Vec3Swizzles, Vector, fast_max, fast_min};
use crate::model::Stance;
use crate::query::Water;
use crate::{Input, MAX_SPEED};

/// A character starts to swim below this depth.
const ENTRY_DEPTH: f32 = 0.8;

/// A swimmer floats at this depth, with the head above the surface.
const FLOAT_DEPTH: f32 = 0.75;

/// A swimmer stands up on ground above this depth.
const WADING_DEPTH: f32 = 0.72;

/// A swimmer with no ground falls above this depth, as when it is thrown out or the water ends.
const EXIT_DEPTH: f32 = 0.6;

/// The speed at which an idle swimmer rises, in m/s.
const BUOYANCY_SPEED: f32 = 1.0;

/// The rate at which water stops a plunge or a launch, in m/s².
pub(super) const WATER_DECELERATION: f32 = 20.0;

/// The highest bank that a swimmer climbs, above the surface.
const MAX_BANK_HEIGHT: f32 = 0.3;

impl MoveContext<'_, '_> {
    /// The water at the character, and the depth of the feet in it as a fraction of its height.
    fn find_water_depth(&self) -> Option<(Water, f32)> {
        let position = self.state.get_position();
        let water = self.scene.find_water(position, self.shape.height)?;
        Some((water, (water.surface_y - position.y) / self.get_swimming_height()))
    }

    /// Crouching does not change the depth at which a character swims.
    fn get_swimming_height(&self) -> f32 {
        self.parameters.get_shape(false, self.state.height_scale).height
    }

    pub(super) fn is_in_deep_water(&self) -> bool {
        let min_depth =
            if self.state.stance == Stance::Swimming { EXIT_DEPTH } else { ENTRY_DEPTH };
        self.find_water_depth().is_some_and(|(_, depth)| depth > min_depth)
    }

    /// A bound on the speed from the current and from buoyancy, in m/s.
    pub(super) fn get_max_drift_speed(&self) -> f32 {
        BUOYANCY_SPEED + self.find_water_depth().map_or(0.0, |(water, _)| water.current.length())
    }

    /// Swims for one substep. Returns false if further substeps cannot move the character.
    pub(super) fn swim(&mut self, motion: &HorizontalMotion, input: &Input) -> bool {
        let Some((water, depth)) = self.find_water_depth() else { return false };
        let to_surface = (depth - FLOAT_DEPTH) * self.get_swimming_height();
        let stroke = self.get_vertical_stroke(input, to_surface, motion.time);
        let velocity = self.integrate_weightless(motion, &stroke, WATER_DECELERATION);
        let mut displacement = (velocity + water.current) * motion.time;
        // Only a launch lifts a swimmer above the floating depth.
        let launch_height = fast_max(self.state.vertical_velocity, 0.0) * motion.time;
        if !input.is_displacement && displacement.y > fast_max(to_surface, 0.0) + launch_height {
            displacement.y = fast_max(to_surface, 0.0) + launch_height;
            self.state.input_vertical_velocity = 0.0;
        }
        let result = self.move_weightless(displacement, false);
        let depth = (water.surface_y - self.state.position_y) / self.get_swimming_height();
        if let Some(ground) =
            result.and_then(|result| result.ground).filter(|_| depth < WADING_DEPTH)
        {
            self.stand_on(&ground);
        } else if depth < ENTRY_DEPTH {
            self.allow_jump();
            self.try_leave_by_bank(input.velocity, &water);
        }
        result.is_some() || self.state.stance != Stance::Swimming
    }

    /// `input` with the vertical velocity of buoyancy, unless it has one of its own.
    fn get_vertical_stroke(&self, input: &Input, to_surface: f32, time: f32) -> Input {
        if input.velocity.y != 0.0 || input.is_displacement {
            return *input;
        }
        // With a limited acceleration, it must slow down in time.
        let acceleration = self.parameters.settings.ground_acceleration.unwrap_or(MAX_SPEED / time);
        let speed = fast_min((acceleration * to_surface.abs()).sqrt(), to_surface.abs() / time);
        Input {
            velocity: input.velocity.with_y(fast_min(speed, BUOYANCY_SPEED).copysign(to_surface)),
            ..*input
        }
    }

    /// Leaps onto a low bank that blocks the swimmer.
    fn try_leave_by_bank(&mut self, input_velocity: Vector, water: &Water) {
        let direction = input_velocity.xz().normalize_or_zero();
        let is_blocked = self
            .step
            .blocked
            .is_some_and(|normal| -normal.xz().dot(direction) > 0.5 * normal.xz().length());
        if !is_blocked || input_velocity.y < 0.0 {
            return;
        }
        let (height, depth) = (self.get_swimming_height(), water.surface_y - self.state.position_y);
        let min_height =
            fast_max(depth - WADING_DEPTH * height, self.parameters.settings.step_height);
        self.try_leap_onto_ledge(direction, min_height..depth + MAX_BANK_HEIGHT * height);
    }
}
