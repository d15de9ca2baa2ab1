//! How hard the character pushes the dynamic bodies that it walks into.

use rapier3d::dynamics::RigidBody;

use super::context::MoveContext;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height};
use crate::model::{Effort, Push};
use crate::{Hit, Settings};

/// A pushed body that is slower than this has not responded to the push, in m/s.
const STALL_SPEED: f32 = 1e-3;

impl MoveContext<'_, '_> {
    /// Reports the inputs of the impulses that `Controller::apply` makes.
    #[inline]
    pub(super) fn report_effort(&mut self, desired_velocity: Vec2) {
        if self.step.hits.is_some() || self.step.underfoot.is_some() || self.state.push.is_some() {
            let base_velocity = self.get_base_velocity().xz();
            self.step.effort.velocity =
                desired_velocity + self.state.external_velocity + base_velocity;
            self.step.effort.dt = self.dt;
            self.update_push();
        }
    }

    /// Rapier discards impulses on the links of a multibody, and does not tell which bodies those
    /// are. So a push alternates between an impulse and a force for as long as the body stalls.
    /// Impulses come first, since a force stays on the body until the next step removes it.
    fn update_push(&mut self) {
        let previous = self.state.push.take();
        let pushed = self.step.hits().iter().find_map(|hit| {
            let candidate = self.find_candidate(Some(hit.collider))?;
            Some((
                hit,
                candidate.collider.parent()?,
                candidate.body.filter(|body| body.is_dynamic())?,
            ))
        });
        if let Some((hit, handle, body)) = pushed {
            let impulse = get_push_impulse(&self.parameters.settings, body, hit, &self.step.effort);
            let is_stalled = body.velocity_at_point(hit.point).length() < STALL_SPEED;
            let same_body = previous.filter(|push| push.body == handle);
            let uses_force = same_body.is_some_and(|push| push.force.is_some() != is_stalled);
            let force = impulse / self.dt;
            let torque = (hit.point - body.center_of_mass()).cross(force);
            self.state.push =
                Some(Push { body: handle, force: uses_force.then_some([force, torque]) });
        }
        // The game may have reset the body's forces, and then there is nothing to remove.
        let has_force = |body: &RigidBody| body.user_force() != Vector::ZERO;
        self.step.effort.expired_push = previous
            .filter(|push| push.force.is_some() && self.get_body(push.body).is_some_and(has_force));
    }
}

/// The impulse at `hit` that stops a body as far as the two masses allow, and then accelerates it
/// towards the character's velocity as far as `push_strength` allows.
pub(crate) fn get_push_impulse(
    settings: &Settings,
    body: &RigidBody,
    hit: &Hit,
    effort: &Effort,
) -> Vector {
    let direction = at_height(-hit.normal.xz().normalize_or_zero(), 0.0);
    let inverse_mass = get_inverse_mass(body, hit.point, direction);
    let speed = body.velocity_at_point(hit.point).dot(direction);
    let speed_deficit = effort.velocity.dot(direction.xz()).max(0.0) - speed;
    if speed_deficit <= 0.0 || inverse_mass <= 0.0 {
        return Vector::ZERO;
    }
    let collision = get_reduced_mass(settings.mass, inverse_mass) * (-speed).max(0.0);
    direction * (speed_deficit / inverse_mass).min(collision + settings.push_strength * effort.dt)
}

/// The impulse in N·s of an inelastic collision at 1 m/s, between `mass` and a point of a body.
pub(crate) fn get_reduced_mass(mass: f32, inverse_mass: f32) -> f32 {
    mass / (1.0 + mass * inverse_mass)
}

/// The speed in m/s that an impulse of 1 N·s along `direction` gives `point` of `body`.
pub(crate) fn get_inverse_mass(body: &RigidBody, point: Vector, direction: Vector) -> f32 {
    let properties = body.mass_properties();
    let torque = (point - properties.world_com).cross(direction);
    (properties.effective_inv_mass * direction).dot(direction)
        + (properties.effective_world_inv_inertia * torque).dot(torque)
}
