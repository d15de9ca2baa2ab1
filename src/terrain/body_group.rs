//! Dynamic bodies that constraints connect, and that must therefore be translated together.

use std::collections::HashSet;

use rapier3d::dynamics::{JointAxesMask, LockedAxes, RigidBodyHandle, SoftBody};

use super::WorldSets;
use crate::math::Vector;

pub(super) struct BodyGroup {
    /// A soft body appears as the proxy bodies of its clusters.
    pub bodies: Vec<RigidBodyHandle>,
    /// Whether a constraint holds it to the world. It can then neither fall nor be translated.
    pub is_anchored: bool,
}

/// A constraint from one body to `other_body`.
struct Connection {
    other_body: RigidBodyHandle,
    /// False for ropes and springs, which permit translation along every axis.
    locks_translation: bool,
}

impl BodyGroup {
    /// The group that contains the dynamic body `first_body`.
    pub fn find_connected(first_body: RigidBodyHandle, world: &WorldSets) -> Self {
        let mut group = Self { bodies: Vec::new(), is_anchored: false };
        let (mut pending, mut visited) = (vec![first_body], HashSet::from([first_body]));
        while let Some(handle) = pending.pop() {
            group.bodies.push(handle);
            group.is_anchored |= is_pinned(handle, world);
            for Connection { other_body, locks_translation } in find_connections(handle, world) {
                match world.bodies.get(other_body) {
                    Some(body) if !body.is_dynamic() => group.is_anchored |= locks_translation,
                    Some(_) if visited.insert(other_body) => pending.push(other_body),
                    _ => {}
                }
            }
        }
        group
    }

    /// Teleports and wakes the bodies. Their velocities do not change.
    pub fn translate_bodies(&self, offset: Vector, world: &mut WorldSets) {
        for &handle in &self.bodies {
            let body = &mut world.bodies[handle];
            match body.soft_body().and_then(|soft_body| world.soft_bodies.get_mut(soft_body)) {
                None => body.set_translation(body.translation() + offset, true),
                Some(soft_body) if soft_body.root_body() == handle => {
                    for index in 0..soft_body.num_particles() {
                        let position = soft_body.particle_position(index) + offset;
                        soft_body.set_particle_position(index, position);
                    }
                }
                // The root's particles include those of every other cluster.
                Some(_) => {}
            }
        }
    }
}

fn get_soft_body<'a>(handle: RigidBodyHandle, world: &'a WorldSets) -> Option<&'a SoftBody> {
    world.soft_bodies.get(world.bodies[handle].soft_body()?)
}

fn is_pinned(handle: RigidBodyHandle, world: &WorldSets) -> bool {
    match get_soft_body(handle, world) {
        Some(soft_body) => soft_body.particles().iter().any(|particle| particle.is_pinned()),
        None => world.bodies[handle].locked_axes().contains(LockedAxes::TRANSLATION_LOCKED_Y),
    }
}

fn find_connections(handle: RigidBodyHandle, world: &WorldSets) -> Vec<Connection> {
    let impulse_joints =
        world.impulse_joints.attached_enabled_joints(handle).map(|(body1, body2, _, joint)| {
            Connection {
                other_body: if body1 == handle { body2 } else { body1 },
                locks_translation: joint.data.locked_axes.intersects(JointAxesMask::LIN_AXES),
            }
        });
    let mut locked: Vec<_> = world.multibody_joints.attached_bodies(handle).collect();
    if let Some(soft_body) = get_soft_body(handle, world) {
        locked.extend(soft_body.live_clusters().map(|(_, cluster)| cluster.proxy()));
        locked.extend(soft_body.particle_attachments().iter().map(|attachment| attachment.body));
    }
    for (_, soft_body) in world.soft_bodies.iter() {
        if soft_body.particle_attachments().iter().any(|attachment| attachment.body == handle) {
            locked.push(soft_body.root_body());
        }
    }
    let locked =
        locked.into_iter().map(|other_body| Connection { other_body, locks_translation: true });
    impulse_joints.chain(locked).collect()
}
