//! Pushes and weight on dynamic bodies.

use rapier3d::dynamics::{RigidBody, RigidBodyHandle, RigidBodySet};
use rapier3d::geometry::{ColliderHandle, ColliderSet};

use crate::math::Vector;
use crate::model::Push;
use crate::movement::{get_inverse_mass, get_push_impulse, get_reduced_mass};
use crate::{Character, Controller, Step};

/// A body is loaded with at most this many times its own mass. Under a larger load, rapier's solver
/// lets it creep along the ground.
const MAX_LOAD_RATIO: f32 = 4.0;

/// The weight changes a body's angular velocity by at most this in a tick, in rad/s. A larger
/// impulse rocks a crate before rapier's contacts can cancel it.
const MAX_SPIN: f32 = 0.5;

impl Controller {
    /// Passes a step's effects on to the world: it pushes and weighs down dynamic bodies, and moves
    /// the character's own body. Call it once a step, before the world's next step.
    pub fn apply(
        &self,
        character: &Character,
        step: &Step,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
    ) {
        if step.effort.dt > 0.0 {
            self.apply_effort(character, step, bodies, colliders);
        }
        self.move_body(character, step, bodies, colliders);
    }

    fn apply_effort(
        &self,
        character: &Character,
        step: &Step,
        bodies: &mut RigidBodySet,
        colliders: &ColliderSet,
    ) {
        let get_parent = |collider: ColliderHandle| colliders.get(collider)?.parent();
        let underfoot = step.underfoot.and_then(get_parent);
        add_push_force(bodies, step.effort.expired_push, -1.0);
        let forced_body = add_push_force(bodies, character.state.push, 1.0);
        for (index, hit) in step.hits().iter().enumerate() {
            let handle = get_parent(hit.collider);
            let is_first =
                step.hits()[..index].iter().all(|other| get_parent(other.collider) != handle);
            let handle =
                handle.filter(|_| is_first && handle != underfoot && handle != forced_body);
            if let Some(body) = get_dynamic_body(bodies, handle) {
                let impulse = get_push_impulse(self.settings(), body, hit, &step.effort);
                body.apply_impulse_at_point(impulse, hit.point, true);
            }
        }
        if let Some(body) = get_dynamic_body(bodies, underfoot) {
            self.apply_weight(body, character.position(), step);
        }
    }

    fn apply_weight(&self, body: &mut RigidBody, position: Vector, step: &Step) {
        if step.effort.is_resting && body.is_sleeping() {
            return;
        }
        if step.effort.is_stepping_on {
            // Friction stops a light body that slides under the feet, before it can carry them.
            let momentum = body.linvel().with_y(0.0) * self.settings().mass.min(body.mass());
            body.apply_impulse(-momentum, false);
        }
        let mass = self.settings().mass.min(body.mass() * MAX_LOAD_RATIO);
        let landing_mass = get_reduced_mass(mass, get_inverse_mass(body, position, Vector::Y));
        let weight = mass * self.settings().gravity * step.effort.dt;
        let impulse = Vector::NEG_Y * (weight + landing_mass * step.landed.unwrap_or(0.0));
        let lever = position - body.center_of_mass();
        let spin =
            (body.mass_properties().effective_world_inv_inertia * lever.cross(impulse)).length();
        let point = body.center_of_mass() + lever * (MAX_SPIN / spin).min(1.0);
        body.apply_impulse_at_point(impulse, point, !step.effort.is_resting);
    }
}

/// Adds `sign` times the force of `push` to its body. Returns that body if there is a force.
fn add_push_force(
    bodies: &mut RigidBodySet,
    push: Option<Push>,
    sign: f32,
) -> Option<RigidBodyHandle> {
    let Push { body: handle, force } = push?;
    let ([force, torque], body) = (force?, get_dynamic_body(bodies, Some(handle))?);
    body.add_force(force * sign, true);
    body.add_torque(torque * sign, true);
    Some(handle)
}

fn get_dynamic_body(
    bodies: &mut RigidBodySet,
    handle: Option<RigidBodyHandle>,
) -> Option<&mut RigidBody> {
    // `get_mut` marks a body as changed, so it must not be called for every wall.
    let handle = handle.filter(|&handle| bodies.get(handle).is_some_and(RigidBody::is_dynamic))?;
    bodies.get_mut(handle)
}
