//! The movement base: the body that carries the character, and the velocity that it leaves with.

use std::f32::consts::{PI, TAU};

use rapier3d::dynamics::{RigidBody, RigidBodyHandle};

use super::constraints::Constraints;
use super::context::MoveContext;
use super::move_and_slide::{MoveRequest, move_and_slide};
use crate::math::{Vec3Swizzles, Vector, at_height};
use crate::model::MovementBase;
use crate::query::{CandidateKind, ContactFilter, get_skin_width};
use crate::{MAX_DT, MAX_SPEED, MovementMode};

/// A base that moves this much further in a tick than its velocity explains, in metres, was
/// teleported or is another body with the same handle. It leaves the character behind.
const MAX_UNEXPLAINED_TRAVEL: f32 = 2.0;

/// The same as a speed in m/s, which applies in long ticks.
const MAX_UNEXPLAINED_SPEED: f32 = 100.0;

/// A dynamic body that tips faster than this is rolling, in rad/s.
const ROLLING_SPEED: f32 = 2.0;

/// A dynamic body that is slower than this under the feet is coming to rest, in m/s.
const SETTLING_SPEED: f32 = 0.1;

/// The motion that carried the character at the start of this tick.
#[derive(Clone, Copy)]
pub(super) struct ReferenceFrame {
    /// In m/s.
    pub velocity: Vector,
    /// In metres.
    pub displacement: Vector,
    pub source: FrameSource,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FrameSource {
    /// The movement base, which put the feet at this position. The character's velocity is relative
    /// to it.
    Base(Vector),
    /// The velocity that an airborne character has from a base. It is part of its own velocity.
    InheritedVelocity,
    /// The same, after a landing in this tick.
    Spent,
}

impl ReferenceFrame {
    /// True if something at `velocity` moves more with this frame than with the ground.
    pub fn includes(&self, velocity: Vector) -> bool {
        velocity.distance_squared(self.velocity) < velocity.length_squared()
    }
}

impl<'a> MoveContext<'_, 'a> {
    /// Moves the character with its base or, in the air, with the bodies that move as its base did.
    #[inline]
    pub(super) fn follow_base(&mut self) {
        if let Some(base) = self.state.base {
            self.follow_body(&base);
        } else if self.state.get_mode() == MovementMode::Walking
            && !self.state.is_grounded()
            && self.state.has_inherited_velocity()
        {
            self.follow_inherited_velocity();
        }
    }

    pub(super) fn get_body(&self, handle: RigidBodyHandle) -> Option<&'a RigidBody> {
        self.scene.colliders?.bodies.get(handle).filter(|body| body.is_enabled())
    }

    fn follow_body(&mut self, base: &MovementBase) {
        let Some(body) = self.get_body(base.body) else { return };
        let start = self.state.get_position();
        // The round trip through the body's frame rounds, and must not move feet on a stationary base.
        let is_stationary = body.position().inverse_transform_point(start) == base.local_position;
        let target = if is_stationary {
            start
        } else {
            body.position().transform_point(base.local_position)
        };
        let displacement = target - start;
        // A body that is moved by `set_translation` has no velocity, and one such move may be a teleport.
        let measured_velocity = displacement / self.dt;
        let velocity = if body.is_moving() {
            body.velocity_at_point(target)
        } else {
            measured_velocity.clamp_length_max(base.velocity.length())
        };
        let unexplained_travel = MAX_UNEXPLAINED_TRAVEL.max(MAX_UNEXPLAINED_SPEED * self.dt);
        let max_travel =
            (2.0 * velocity.length() * self.dt + unexplained_travel).min(MAX_SPEED * MAX_DT);
        if displacement.length() <= max_travel && self.is_solid(body) {
            let turn = get_yaw(body) - base.yaw;
            self.step.turn = turn - TAU * ((turn + PI) / TAU).floor();
            let velocity = velocity.clamp_length_max(MAX_SPEED);
            self.set_frame(Some(ReferenceFrame {
                velocity,
                displacement,
                source: FrameSource::Base(target),
            }));
            self.displace_to(target, ContactFilter::ExceptComoving(Some(base.body)));
        }
    }

    /// The walls of a cabin have already moved, so a character that jumps in it moves with them first.
    fn follow_inherited_velocity(&mut self) {
        let velocity = at_height(self.state.external_velocity, self.state.base_vertical_velocity);
        let displacement = velocity * self.dt;
        self.set_frame(Some(ReferenceFrame {
            velocity,
            displacement,
            source: FrameSource::InheritedVelocity,
        }));
        self.update_candidates(0.0);
        let mut comoving = self.candidates.iter().filter(|candidate| candidate.is_comoving);
        if comoving.any(|candidate| candidate.kind == CandidateKind::Kinematic) {
            self.displace_to(
                self.state.get_position() + displacement,
                ContactFilter::ExceptComoving(None),
            );
        } else {
            self.set_frame(None);
        }
    }

    /// The velocity of the base that the character's own velocity is relative to, in m/s.
    #[inline]
    pub(super) fn get_base_velocity(&self) -> Vector {
        let frame = self.frame.filter(|frame| matches!(frame.source, FrameSource::Base(_)));
        frame.map_or(Vector::ZERO, |frame| frame.velocity)
    }

    /// The part of the character's own velocity that has already moved it in this tick, in m/s.
    #[inline]
    pub(super) fn get_carried_velocity(&self) -> Vector {
        let frame = self.frame.filter(|frame| frame.source == FrameSource::InheritedVelocity);
        frame.map_or(Vector::ZERO, |frame| frame.velocity)
    }

    pub(super) fn end_carried_motion(&mut self) {
        if let Some(frame) =
            self.frame.as_mut().filter(|frame| frame.source == FrameSource::InheritedVelocity)
        {
            frame.source = FrameSource::Spent;
        }
    }

    /// Moves the character towards `target` with collision, and keeps its stance and velocity.
    pub(super) fn displace_to(&mut self, target: Vector, filter: ContactFilter) {
        let (start, max_length) = (self.state.get_position(), self.parameters.max_substep_length);
        let substep_count = (start.distance(target) / max_length).ceil() as u32;
        let mut deflection = Vector::ZERO;
        for remaining_count in (0..substep_count).rev() {
            let waypoint = target.lerp(start, remaining_count as f32 / substep_count as f32);
            self.update_candidates(start.distance(target).min(max_length));
            let request =
                self.create_free_request(waypoint + deflection - self.state.get_position());
            let step_height =
                if self.state.is_grounded() { self.parameters.settings.step_height } else { 0.0 };
            let (request, mut constraints) =
                (MoveRequest { step_height, ..request }, Constraints::default());
            let result = move_and_slide(&self.get_query(filter), &request, &mut constraints);
            self.report_contacts(&constraints, Vector::ZERO);
            let Ok(result) = result else { break };
            self.set_position(result.position);
            deflection = result.position - waypoint;
        }
        self.state.support_y += self.state.position_y - start.y;
        self.update_moving_candidates();
    }

    /// Records the position on the body underfoot. A character that has left the ground inherits
    /// the velocity of its base.
    #[inline]
    pub(super) fn update_base(&mut self) {
        if self.step.underfoot.or(self.held_collider).is_some() || self.state.base.is_some() {
            self.state.base = self.find_base();
            if !self.state.is_grounded() && self.state.get_mode() != MovementMode::Climbing {
                let velocity = self.get_base_velocity();
                self.state.external_velocity += velocity.xz();
                self.state.vertical_velocity += velocity.y;
                self.state.base_vertical_velocity += velocity.y;
            }
        }
    }

    fn find_base(&mut self) -> Option<MovementBase> {
        let held_collider =
            self.held_collider.filter(|_| self.state.get_mode() == MovementMode::Climbing);
        let handle = self
            .scene
            .colliders?
            .colliders
            .get(self.step.underfoot.or(held_collider)?)?
            .parent()?;
        let (body, position) = (self.get_body(handle)?, self.state.get_position());
        let previous = self.state.base.filter(|base| base.body == handle);
        // A rolling body turns under the feet. If it carried them, the weight would drive it for ever.
        if body.is_dynamic() && body.angvel().xz().length() > ROLLING_SPEED {
            return None;
        }
        let has_stayed = self.frame.is_some_and(|frame| {
            matches!(frame.source, FrameSource::Base(carried)
                if carried.distance(position) < get_skin_width(position))
        });
        // Keeping the local position prevents rounding errors from accumulating into a drift.
        let kept = previous.filter(|_| has_stayed).map(|base| base.local_position);
        self.step.effort.is_resting = kept.is_some()
            && body.is_dynamic()
            && self.get_base_velocity().length() < SETTLING_SPEED;
        self.step.effort.is_stepping_on = previous.is_none() && self.step.landed.is_none();
        let velocity = match self.frame.filter(|_| previous.is_some() && !body.is_moving()) {
            Some(frame) => frame.displacement / self.dt,
            None => body.velocity_at_point(position),
        };
        let local_position =
            kept.unwrap_or_else(|| body.position().inverse_transform_point(position));
        Some(MovementBase {
            body: handle,
            local_position,
            yaw: get_yaw(body),
            velocity: velocity.clamp_length_max(MAX_SPEED),
        })
    }

    fn is_solid(&self, body: &RigidBody) -> bool {
        let get_collider = |&handle| self.scene.colliders?.colliders.get(handle);
        body.colliders()
            .iter()
            .filter_map(get_collider)
            .any(|collider| collider.is_enabled() && !collider.is_sensor())
    }
}

/// The rotation of `body` about Y at any tilt, in radians.
fn get_yaw(body: &RigidBody) -> f32 {
    let rotation = body.rotation();
    if rotation.y * rotation.y + rotation.w * rotation.w > 0.5 {
        2.0 * libm::atan2f(rotation.y, rotation.w)
    } else {
        // Upside down, `y` and `w` are near zero, and `z` and `x` hold the angle.
        -2.0 * libm::atan2f(rotation.z, rotation.x)
    }
}
