//! A character's own body in the rapier world.

use rapier3d::dynamics::{RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodySet};
use rapier3d::geometry::{
    ActiveCollisionTypes, ColliderBuilder, ColliderHandle, ColliderSet, InteractionGroups,
    SharedShape,
};
use rapier3d::parry::shape::Capsule;

use crate::math::Vector;
use crate::query::{CrowdMember, is_outline};
use crate::{CHARACTER_DOMINANCE, Character, Controller, Error, Step};

/// The solid capsule is thinner than the body by this fraction, so that it never presses on what the
/// character only touches.
const CORE_INSET: f32 = 0.1;

/// A body that is further than this from its character is teleported, with no sweep, in body radii.
const MAX_SWEEP_RADII: f32 = 2.0;

/// On a settling crate the body may lag by this, in metres. While it moves, the crate cannot sleep.
const RESTING_LAG: f32 = 0.05;

impl Controller {
    /// Gives a character a kinematic body, by which sensors, rays, dynamic bodies and other
    /// characters meet it. [`Controller::apply`] updates its position.
    ///
    /// Call it once for each world. To detach the body, remove it from the world and pass `None`
    /// to [`Character::set_body`].
    ///
    /// bevy_rapier needs an entity behind each collider, so use [`Controller::body_parts`] there.
    ///
    /// # Errors
    /// If the character's position is not finite, or is past [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn attach_body(
        &self,
        character: &mut Character,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
    ) -> Result<RigidBodyHandle, Error> {
        character.check_position()?;
        let (body, capsules) = self.body_parts(character);
        let handle = bodies.insert(body);
        for capsule in capsules {
            colliders.insert_with_parent(capsule, handle, bodies);
        }
        // Its platform may be one of another world.
        (character.state.body, character.state.base) = (Some(handle), None);
        Ok(handle)
    }

    /// A character's body and its two colliders, for a host that inserts them itself and then calls
    /// [`Character::set_body`]. The body is kinematic, has its origin at the feet, and is in the
    /// dominance group [`CHARACTER_DOMINANCE`].
    ///
    /// The first capsule has the character's full size. It is a sensor, which fires other sensors and exerts no force.
    /// The second starts a step above the feet and is solid to dynamic bodies. It stays clear of the steps
    /// that the character walks over, which a kinematic body would otherwise push away.
    pub fn body_parts(&self, character: &Character) -> (RigidBodyBuilder, [ColliderBuilder; 2]) {
        let body = RigidBodyBuilder::kinematic_position_based()
            .translation(character.position())
            .dominance_group(CHARACTER_DOMINANCE);
        let [outline, core] = self
            .create_capsules(character)
            .map(|capsule| ColliderBuilder::new(SharedShape::new(capsule)));
        // As a sensor it gets intersection tests, which cost far less than contact manifolds.
        let outline = outline
            .sensor(true)
            .solver_groups(InteractionGroups::none())
            .active_collision_types(ActiveCollisionTypes::all());
        (body, [outline, core])
    }

    pub(super) fn move_body(
        &self,
        character: &Character,
        step: &Step,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
    ) {
        let Some(body) = character.body().and_then(|handle| bodies.get_mut(handle)) else { return };
        if !body.is_kinematic() || character.check_position().is_err() {
            return;
        }
        CrowdMember::write_to_body(body, character.state.heading, character.state.priority);
        let lag = body.translation().distance(character.position());
        if lag > self.settings().radius * MAX_SWEEP_RADII {
            body.set_translation(character.position(), true);
        }
        if lag > RESTING_LAG || !step.effort.is_resting {
            body.set_next_kinematic_translation(character.position());
        }
        let own = find_own_capsules(body, colliders).into_iter().flatten();
        for ((handle, old), new) in own.zip(self.create_capsules(character)) {
            if (old.segment, old.radius) != (new.segment, new.radius) {
                colliders[handle].set_shape(SharedShape::new(new));
            }
        }
    }

    fn create_capsules(&self, character: &Character) -> [Capsule; 2] {
        let shape = self.get_shape(character);
        let capsule = |bottom_y: f32, radius| {
            Capsule::new(Vector::Y * bottom_y, Vector::Y * shape.segment_top_y, radius)
        };
        [
            capsule(shape.radius, shape.radius),
            capsule(
                shape.terrain_sphere_y.min(shape.segment_top_y),
                shape.radius * (1.0 - CORE_INSET),
            ),
        ]
    }
}

/// The outline and the core. A host may insert them in any order, and beside colliders of its own.
fn find_own_capsules(
    body: &RigidBody,
    colliders: &ColliderSet,
) -> Option<[(ColliderHandle, Capsule); 2]> {
    let get_capsule = |&handle| Some((handle, *colliders.get(handle)?.shape().as_capsule()?));
    let get_capsules = || body.colliders().iter().filter_map(get_capsule);
    let outline = get_capsules().find(|(handle, _)| is_outline(&colliders[*handle]))?;
    // Only the two capsules end at the same point.
    let core = get_capsules()
        .find(|(handle, core)| *handle != outline.0 && core.segment.b == outline.1.segment.b)?;
    Some([outline, core])
}
