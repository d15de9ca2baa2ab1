//! From the input to velocities, in closed form so that the tick rate does not change the motion.
//! Nothing here queries the scene.

use super::swimming::WATER_DECELERATION;
use crate::math::{Vec2, Vec3Swizzles, fast_max, fast_min};
use crate::model::{MovementState, Parameters, SlopeSpeed, Stance};
use crate::{Input, MAX_SPEED, Material};

/// The horizontal velocities over one substep, in m/s.
#[derive(Clone, Copy)]
pub(super) struct HorizontalMotion {
    /// The length of the substep, in seconds.
    pub time: f32,
    pub initial_velocity: Vec2,
    pub mean_velocity: Vec2,
    /// A bound on the difference between the mean velocity and that at any time.
    speed_change: f32,
    pub final_input_velocity: Vec2,
    pub final_external_velocity: Vec2,
}

impl HorizontalMotion {
    #[inline]
    pub fn apply_to(&self, state: &mut MovementState) {
        state.input_velocity = self.final_input_velocity;
        state.external_velocity = self.final_external_velocity;
    }

    /// An upper bound on the speed during the substep, in m/s.
    #[inline]
    pub fn get_max_speed(&self) -> f32 {
        self.mean_velocity.length() + self.speed_change
    }
}

/// The horizontal input of a substep, under the material of the ground.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    /// In m/s.
    pub velocity: Vec2,
    /// True if `velocity` is the whole of the character's own motion, as for root motion.
    pub is_exact: bool,
    /// The acceleration that the ground allows, in m/s².
    pub max_acceleration: f32,
    /// In m/s.
    pub surface_velocity: Vec2,
}

impl Steering {
    #[inline]
    pub fn new(velocity: Vec2) -> Self {
        Self {
            velocity,
            is_exact: false,
            max_acceleration: f32::INFINITY,
            surface_velocity: Vec2::ZERO,
        }
    }

    pub fn apply_material(&mut self, material: &Material, gravity: f32) {
        if !self.is_exact {
            self.velocity = (self.velocity * material.speed_factor).clamp_length_max(MAX_SPEED);
        }
        self.max_acceleration =
            material.traction.map_or(f32::INFINITY, |traction| traction * gravity);
        self.surface_velocity = material.surface_velocity.into();
    }
}

/// Accelerates towards the velocity of `steering` for `time` seconds.
#[inline(always)]
pub(super) fn integrate_input(
    parameters: &Parameters,
    state: &MovementState,
    steering: &Steering,
    time: f32,
) -> HorizontalMotion {
    let is_direct = parameters.has_direct_control && steering.max_acceleration == f32::INFINITY;
    let mut motion = if is_direct && state.external_velocity == Vec2::ZERO {
        HorizontalMotion {
            time,
            initial_velocity: state.input_velocity,
            mean_velocity: steering.velocity,
            speed_change: 0.0,
            final_input_velocity: steering.velocity,
            final_external_velocity: Vec2::ZERO,
        }
    } else {
        integrate_acceleration(parameters, state, steering, time)
    };
    if steering.surface_velocity != Vec2::ZERO {
        motion.mean_velocity += steering.surface_velocity;
    }
    motion
}

#[inline(always)]
fn integrate_acceleration(
    parameters: &Parameters,
    state: &MovementState,
    steering: &Steering,
    time: f32,
) -> HorizontalMotion {
    let settings = &parameters.settings;
    let (acceleration, deceleration) = match state.stance {
        Stance::Airborne | Stance::Sliding | Stance::PendingSpawn => {
            (settings.air_acceleration, 0.0)
        }
        Stance::Swimming => (settings.ground_acceleration, WATER_DECELERATION),
        _ => (settings.ground_acceleration, settings.skid_deceleration),
    };
    let target = if settings.slope_speed == SlopeSpeed::AlongSurface {
        scale_to_surface(steering.velocity, get_walkable_gradient(parameters, state))
    } else {
        steering.velocity
    };
    let acceleration = fast_min(acceleration.unwrap_or(f32::INFINITY), steering.max_acceleration);
    let deceleration = fast_min(deceleration, steering.max_acceleration);
    let (mut input, mut input_mean) =
        approach_velocity(state.input_velocity, target, acceleration * time);
    let (external, mut external_mean) =
        approach_velocity(state.external_velocity, Vec2::ZERO, deceleration * time);
    if steering.is_exact {
        (input, input_mean, external_mean) = (steering.velocity, steering.velocity, Vec2::ZERO);
    }
    let input_change = if input == input_mean { Vec2::ZERO } else { input - state.input_velocity };
    HorizontalMotion {
        time,
        initial_velocity: state.get_horizontal_velocity(),
        mean_velocity: input_mean + external_mean,
        speed_change: input_change.abs().element_sum()
            + (external - state.external_velocity).abs().element_sum(),
        final_input_velocity: input,
        final_external_velocity: external,
    }
}

/// The gradient of the ground, or zero in the air and on a steep face.
#[inline]
pub(super) fn get_walkable_gradient(parameters: &Parameters, state: &MovementState) -> Vec2 {
    let is_walkable = state.is_grounded() && parameters.upright_shape.is_walkable(state.gradient);
    if is_walkable { state.gradient } else { Vec2::ZERO }
}

/// The horizontal velocity whose speed along a slope with `gradient` is that of `velocity`.
#[inline]
fn scale_to_surface(velocity: Vec2, gradient: Vec2) -> Vec2 {
    let (speed_squared, vertical) = (velocity.length_squared(), gradient.dot(velocity));
    if speed_squared > 0.0 {
        velocity * (speed_squared / (speed_squared + vertical * vertical)).sqrt()
    } else {
        velocity
    }
}

/// The final and the mean velocity of a constant acceleration from `start` that stops at `target`.
#[inline]
pub(super) fn approach_velocity(start: Vec2, target: Vec2, max_change: f32) -> (Vec2, Vec2) {
    let difference = target - start;
    let distance = difference.length();
    if distance > max_change {
        let end = start + difference * (max_change / distance);
        (end, start.midpoint(end))
    } else if distance > 0.0 {
        (target, target - difference * (distance / max_change / 2.0))
    } else {
        (target, target)
    }
}

/// Updates the jump timers, and starts or shortens a jump. Returns true if one started.
#[inline(always)]
pub(super) fn update_jump(
    parameters: &Parameters,
    state: &mut MovementState,
    input: &Input,
    dt: f32,
) -> bool {
    let jumped =
        (input.jump || state.has_jump_state()) && process_jump_button(parameters, state, input, dt);
    update_coyote_time(parameters, state, dt);
    jumped
}

#[inline]
pub(super) fn update_coyote_time(parameters: &Parameters, state: &mut MovementState, dt: f32) {
    state.coyote_time_left = if state.is_grounded() {
        parameters.settings.coyote_time
    } else {
        fast_max(state.coyote_time_left - dt, 0.0)
    };
}

fn process_jump_button(
    parameters: &Parameters,
    state: &mut MovementState,
    input: &Input,
    dt: f32,
) -> bool {
    let (settings, is_held) = (&parameters.settings, input.jump);
    let is_pressed = is_held && !state.is_jump_held;
    let can_jump = state.is_grounded() || state.coyote_time_left > 0.0;
    let jumped = can_jump && (is_pressed || state.jump_buffer_left > 0.0);
    state.is_jump_held = is_held;
    // The buffer is charged for a tick only once that tick has ended without a landing.
    state.jump_buffer_left = match (jumped, is_pressed) {
        (true, _) => 0.0,
        (false, true) => settings.jump_buffer,
        (false, false) => fast_max(state.jump_buffer_left - dt, 0.0),
    };
    if jumped {
        start_jump(parameters, state, input.velocity.xz());
    }
    if state.can_shorten_jump && !is_held {
        state.can_shorten_jump = false;
        let jump_velocity = fast_max(state.vertical_velocity - state.base_vertical_velocity, 0.0);
        state.vertical_velocity -= jump_velocity * (1.0 - settings.jump_release_share);
    }
    jumped
}

fn start_jump(parameters: &Parameters, state: &mut MovementState, desired_velocity: Vec2) {
    // With no ground acceleration, the input of this tick takes effect before the take-off.
    let mut moving = *state;
    integrate_input(parameters, state, &Steering::new(desired_velocity), f32::MIN_POSITIVE)
        .apply_to(&mut moving);
    let slope_velocity =
        get_walkable_gradient(parameters, state).dot(moving.get_horizontal_velocity());
    if parameters.settings.air_acceleration.is_some() {
        state.input_velocity = moving.input_velocity;
    }
    let inherited_velocity = fast_max(state.vertical_velocity, 0.0);
    take_off(
        state,
        fast_min(parameters.settings.jump_speed * state.jump_scale, MAX_SPEED) + inherited_velocity,
    );
    state.base_vertical_velocity = inherited_velocity;
    state.slope_vertical_velocity = fast_max(slope_velocity, 0.0);
    state.can_shorten_jump = true;
}

/// Leaves the ground at `vertical_velocity`, with no coyote time.
pub(crate) fn take_off(state: &mut MovementState, vertical_velocity: f32) {
    (state.vertical_velocity, state.input_vertical_velocity) = (vertical_velocity, 0.0);
    (state.base_vertical_velocity, state.slope_vertical_velocity) = (0.0, 0.0);
    (state.coyote_time_left, state.can_shorten_jump) = (0.0, false);
    if state.stance != Stance::PendingSpawn {
        state.stance = Stance::Airborne;
    }
}

/// A period of free fall.
#[derive(Clone, Copy)]
pub(super) struct BallisticStep {
    /// In metres.
    pub height_delta: f32,
    /// In m/s.
    pub final_velocity: f32,
}

impl BallisticStep {
    #[inline(always)]
    pub fn new(velocity: f32, gravity: f32, terminal_speed: f32, time: f32) -> Self {
        let final_velocity = velocity - gravity * time;
        if final_velocity >= -terminal_speed {
            return Self { height_delta: (velocity + final_velocity) / 2.0 * time, final_velocity };
        }
        let margin = fast_max(velocity + terminal_speed, 0.0);
        Self {
            height_delta: margin * margin / fast_max(2.0 * gravity, f32::MIN_POSITIVE)
                - terminal_speed * time,
            final_velocity: -terminal_speed,
        }
    }
}
