//! The changes between movement modes, and the move that is common to all modes without gravity.

use std::ops::Range;

use super::constraints::Constraints;
use super::context::MoveContext;
use super::move_and_slide::{MoveRequest, MoveResult, VerticalMode, move_and_slide};
use super::steering::{HorizontalMotion, approach_velocity, take_off};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height};
use crate::model::Stance;
use crate::query::ContactFilter;
use crate::solver::{HeightPlane, Planes, clip_velocity};
use crate::{Input, MovementMode};

/// The height by which a leap clears a ledge, in body radii.
const LEDGE_CLEARANCE_RADII: f32 = 0.5;

/// The horizontal speed of a leap, as a fraction of its vertical speed at the height of the ledge.
/// The arc then has one shape at any size and gravity. Near 1, the feet hit the ledge's side.
const LEAP_SPEED_FRACTION: f32 = 0.6;

impl MoveContext<'_, '_> {
    /// Enters the mode that follows from `input` and the scene. `input` holds a velocity.
    #[inline]
    pub(super) fn update_mode(&mut self, input: &Input) {
        let is_unchanged = match input.mode {
            MovementMode::Flying => self.state.stance == Stance::Flying,
            MovementMode::Walking => !self.scene.has_water() && !self.state.is_weightless(),
            _ => false,
        };
        if !is_unchanged {
            self.change_mode(input);
        }
    }

    fn change_mode(&mut self, input: &Input) {
        let stance = if input.mode == MovementMode::Flying {
            Stance::Flying
        } else if input.mode == MovementMode::Climbing && self.can_climb(input.velocity) {
            Stance::Climbing
        } else if self.is_in_deep_water() {
            Stance::Swimming
        } else if self.state.is_weightless() {
            Stance::Airborne
        } else {
            return;
        };
        if stance == self.state.stance {
            return;
        }
        let (velocity, state) = (self.state.get_velocity(), &mut *self.state);
        state.input_velocity = velocity.xz() - state.external_velocity;
        (state.vertical_velocity, state.input_vertical_velocity) = match stance {
            Stance::Flying => (0.0, velocity.y),
            Stance::Climbing => (0.0, 0.0),
            _ => (velocity.y, 0.0),
        };
        if stance == Stance::Climbing {
            (state.input_velocity, state.external_velocity) = (Vec2::ZERO, Vec2::ZERO);
        }
        (state.base_vertical_velocity, state.slope_vertical_velocity) = (0.0, 0.0);
        (state.stance, state.coyote_time_left, state.can_shorten_jump) = (stance, 0.0, false);
        self.step.underfoot = None;
    }

    /// Starts a jump that clears a ledge in the unit `direction` and within `heights` above the feet.
    /// It does nothing without such a ledge, or without gravity.
    pub(super) fn try_leap_onto_ledge(&mut self, direction: Vec2, heights: Range<f32>) {
        let gravity = self.parameters.settings.gravity * self.state.gravity_scale;
        let Some(ledge) = self.find_ledge(direction, heights).filter(|_| gravity > 0.0) else {
            return;
        };
        let clearance = LEDGE_CLEARANCE_RADII * self.shape.radius;
        let height = ledge.y - self.state.position_y + clearance;
        take_off(self.state, (2.0 * gravity * height).sqrt());
        self.state.external_velocity =
            direction * (LEAP_SPEED_FRACTION * (2.0 * gravity * clearance).sqrt());
    }

    /// A bound on the speed that a mode without gravity adds to the horizontal one, in m/s.
    pub(super) fn get_max_weightless_speed(&self, input: &Input) -> f32 {
        let state = &*self.state;
        let vertical_speed = input.velocity.y.abs().max(state.input_vertical_velocity.abs())
            + state.vertical_velocity.abs();
        match state.stance {
            Stance::Swimming => vertical_speed + self.get_max_drift_speed(),
            Stance::Climbing => 1.5 * input.velocity.length(),
            _ => vertical_speed,
        }
    }

    /// Accelerates towards the vertical velocity of `input` and decays the external one at
    /// `deceleration`. Returns the mean velocity over `motion`, with its horizontal part.
    #[inline(always)]
    pub(super) fn integrate_weightless(
        &mut self,
        motion: &HorizontalMotion,
        input: &Input,
        deceleration: f32,
    ) -> Vector {
        let acceleration =
            self.parameters.settings.ground_acceleration.filter(|_| !input.is_displacement);
        let approach = |start: f32, target: f32, rate: f32| {
            let (end, mean) =
                approach_velocity(Vec2::X * start, Vec2::X * target, rate * motion.time);
            (end.x, mean.x)
        };
        let state = &mut *self.state;
        let (input_end, input_mean) = approach(
            state.input_vertical_velocity,
            input.velocity.y,
            acceleration.unwrap_or(f32::INFINITY),
        );
        let (external_end, external_mean) = approach(state.vertical_velocity, 0.0, deceleration);
        (state.input_vertical_velocity, state.vertical_velocity) = (input_end, external_end);
        at_height(
            motion.mean_velocity,
            if input.is_displacement { input_mean } else { input_mean + external_mean },
        )
    }

    /// Moves by `displacement`, and removes the velocity into what it meets. If `can_ascend`, it
    /// slides up steep faces as well as along them.
    #[inline(always)]
    pub(super) fn move_weightless(
        &mut self,
        displacement: Vector,
        can_ascend: bool,
    ) -> Option<MoveResult> {
        let (start, state) = (self.state.get_position(), &*self.state);
        let displacement = displacement + at_height(state.residual_xz, state.residual_y);
        let request = MoveRequest {
            start,
            displacement,
            max_length: displacement.length(),
            step_reference: HeightPlane::new_horizontal(0.0),
            step_height: self.parameters.settings.step_height,
            dt: self.dt,
            mode: VerticalMode::Weightless { can_ascend },
        };
        let mut constraints = Constraints::default();
        let outcome =
            move_and_slide(&self.get_query(ContactFilter::All), &request, &mut constraints);
        self.report_contacts(&constraints, displacement);
        let Ok(result) = outcome else {
            self.state.set_weightless_velocity(Vector::ZERO, Vector::ZERO);
            self.resolve_penetration();
            return None;
        };
        self.set_position(result.position);
        let residual = result.displacement - (result.position - start);
        self.state.residual_xz = residual.xz();
        self.state.residual_y = if result.ground.is_some() { 0.0 } else { residual.y };
        self.state.support_y = result.position.y;
        if !constraints.is_empty() || result.ground.is_some() {
            self.clip_weightless_velocity(&constraints, &result, can_ascend);
        }
        Some(result)
    }

    fn clip_weightless_velocity(
        &mut self,
        constraints: &Constraints,
        result: &MoveResult,
        can_ascend: bool,
    ) {
        let touching = constraints.get_touching(result.displacement, self.get_touch_tolerance());
        let planes: Planes = touching.map(|constraint| *constraint.get_active_plane()).collect();
        let clip = |velocity: Vector| {
            let mut clipped = clip_velocity(velocity, &planes);
            if !can_ascend && clipped.y > velocity.y.max(0.0) {
                let horizontal =
                    self.clip_to_walls(velocity.xz(), constraints, result.displacement);
                clipped = at_height(horizontal, velocity.y.max(0.0));
            }
            let ground_velocity =
                result.ground.map_or(f32::MIN, |ground| ground.gradient.dot(clipped.xz()));
            clipped.with_y(clipped.y.max(ground_velocity.min(0.0)))
        };
        let external = at_height(self.state.external_velocity, self.state.vertical_velocity);
        let (velocity, external) = (clip(self.state.get_velocity()), clip(external));
        self.state.set_weightless_velocity(velocity - external, external);
    }
}
