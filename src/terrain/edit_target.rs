//! The parts of a rapier world that an edit updates.

use rapier3d::dynamics::{ImpulseJointSet, MultibodyJointSet, RigidBodySet, SoftBodySet};
use rapier3d::geometry::ColliderSet;
use rapier3d::pipeline::PhysicsWorld;

/// What an edit updates besides the terrain. Edits take any value that converts to it.
#[non_exhaustive]
pub enum EditTarget<'a> {
    /// From `&mut PhysicsWorld` or [`WorldSets`]. The tile colliders are rebuilt, and the bodies that
    /// the edit would bury are carried up.
    World(WorldSets<'a>),
    /// From `&mut ColliderSet`, or `Some` of one. The tile colliders are rebuilt. No body is moved,
    /// so a buried one falls through.
    Colliders(&'a mut ColliderSet),
    /// From `None`, if there are no colliders, or if the host rebuilds those of the changed tiles.
    None,
}

/// The [`EditTarget`] of a host that has rapier's sets but no `PhysicsWorld`, such as bevy_rapier.
pub struct WorldSets<'a> {
    /// The bodies to carry.
    pub bodies: &'a mut RigidBodySet,
    /// The colliders of the tiles and of the bodies.
    pub colliders: &'a mut ColliderSet,
    /// Bodies that these connect are carried together.
    pub impulse_joints: &'a ImpulseJointSet,
    /// The links of a multibody are carried together.
    pub multibody_joints: &'a MultibodyJointSet,
    /// The soft bodies to carry.
    pub soft_bodies: &'a mut SoftBodySet,
}

impl EditTarget<'_> {
    pub(super) fn get_colliders(&mut self) -> Option<&mut ColliderSet> {
        match self {
            Self::World(WorldSets { colliders, .. }) | Self::Colliders(colliders) => {
                Some(colliders)
            }
            Self::None => None,
        }
    }

    /// The same target, for one of several edits.
    pub(super) fn reborrow(&mut self) -> EditTarget<'_> {
        match self {
            Self::World(sets) => EditTarget::World(WorldSets {
                bodies: sets.bodies,
                colliders: sets.colliders,
                soft_bodies: sets.soft_bodies,
                ..*sets
            }),
            other => other.get_colliders().into(),
        }
    }
}

impl<'a> From<&'a mut PhysicsWorld> for EditTarget<'a> {
    fn from(world: &'a mut PhysicsWorld) -> Self {
        Self::World(WorldSets {
            bodies: &mut world.bodies,
            colliders: &mut world.colliders,
            impulse_joints: &world.impulse_joints,
            multibody_joints: &world.multibody_joints,
            soft_bodies: &mut world.soft_bodies,
        })
    }
}

impl<'a> From<WorldSets<'a>> for EditTarget<'a> {
    fn from(sets: WorldSets<'a>) -> Self {
        Self::World(sets)
    }
}

impl<'a> From<&'a mut ColliderSet> for EditTarget<'a> {
    fn from(colliders: &'a mut ColliderSet) -> Self {
        Self::Colliders(colliders)
    }
}

// This must be the only conversion from an `Option`, so that a bare `None` infers its type.
impl<'a> From<Option<&'a mut ColliderSet>> for EditTarget<'a> {
    fn from(colliders: Option<&'a mut ColliderSet>) -> Self {
        colliders.map_or(Self::None, Self::Colliders)
    }
}
