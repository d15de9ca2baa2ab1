//! The other characters near one, from a `CharacterGrid` or from their rapier bodies.

use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::geometry::{Collider, ColliderHandle};
use smallvec::SmallVec;

use super::scene::is_character_body;
use super::{Contact, ContactKind, Cylinder, HORIZONTAL_TOLERANCE};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max};
use crate::model::CharacterShape;

pub(crate) type Neighbours = SmallVec<Neighbour, 12>;

/// The offset that keeps a heading's components positive in a body's damping.
const HEADING_OFFSET: f32 = 2.0;

/// The upright capsule of a character, and what others must know of its input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CrowdMember {
    pub position_xz: Vec2,
    /// The world Y of the centres of the lower and the upper sphere.
    pub segment_y: [f32; 2],
    pub radius: f32,
    /// The direction of its last input, or zero if it is idle.
    pub heading: Vec2,
    pub priority: i8,
}

impl CrowdMember {
    /// Returns `None` unless `collider` is an upright capsule, and `body` is a character's.
    #[inline]
    pub(super) fn from_body(collider: &Collider, body: &RigidBody) -> Option<Self> {
        let capsule = is_character_body(body).then(|| collider.shape().as_capsule())??;
        let direction = collider.position().rotation * capsule.segment.scaled_direction();
        if direction.xz().length_squared() > (HORIZONTAL_TOLERANCE * direction.y).powi(2) {
            return None;
        }
        let axis = capsule.segment.transformed(collider.position());
        let damping = Vec2::new(body.linear_damping(), body.angular_damping());
        Some(Self {
            position_xz: axis.a.xz(),
            segment_y: [axis.a.y.min(axis.b.y), axis.a.y.max(axis.b.y)],
            radius: capsule.radius,
            heading: if damping.min_element() > 0.0 {
                damping - HEADING_OFFSET
            } else {
                Vec2::ZERO
            },
            priority: (body.gravity_scale() - 1.0) as i8,
        })
    }

    /// True if its bounding cylinder meets `volume`.
    #[inline]
    pub(super) fn intersects(&self, volume: &Cylinder) -> bool {
        let ([min_y, max_y], max_distance) = (self.segment_y, self.radius + volume.get_radius());
        self.position_xz.distance_squared(volume.get_centre_xz()) <= max_distance * max_distance
            && volume.spans_heights(min_y - self.radius, max_y + self.radius)
    }

    /// Publishes a character's heading and priority on its own body. Rapier does not use the damping
    /// and the gravity scale of a position-based kinematic body, and `user_data` is the game's.
    pub fn write_to_body(body: &mut RigidBody, heading: Vec2, priority: i8) {
        body.set_linear_damping(heading.x + HEADING_OFFSET);
        body.set_angular_damping(heading.y + HEADING_OFFSET);
        body.set_gravity_scale(1.0 + f32::from(priority), false);
    }
}

/// Another character that may touch this one.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub member: CrowdMember,
    /// In m/s. It shows whether the two move with the same base.
    pub velocity: Vector,
    pub body: Option<RigidBodyHandle>,
    pub collider: Option<ColliderHandle>,
    /// The direction in which this character separates from it if both are at one position.
    pub tie_break: Vec2,
    /// A horizontal vector. Offsets along it count `1 + length²` times, which makes the pair narrower
    /// in that direction.
    pub squeeze: Vec2,
    /// The existing overlap, in metres. A move must only not increase it.
    pub tolerated_depth: f32,
}

impl Neighbour {
    /// `own_key` and `key` order the two characters, and spread the directions of a crowd.
    pub(super) fn new(member: CrowdMember, own_key: u32, key: u32) -> Self {
        let hash = (own_key ^ key.rotate_left(16) ^ key ^ own_key.rotate_left(16))
            .wrapping_mul(0x9E37_79B9);
        let direction =
            Vec2::new(f32::from((hash >> 24) as i8) + 0.5, f32::from((hash >> 16) as i8));
        let tie_break = if own_key < key { -direction } else { direction };
        Self {
            member,
            velocity: Vector::ZERO,
            body: None,
            collider: None,
            tie_break,
            squeeze: Vec2::ZERO,
            tolerated_depth: 0.0,
        }
    }

    /// The horizontal distance at which `shape`, with its feet at the world Y `height`, touches it.
    #[inline]
    pub fn get_contact_distance(&self, shape: &CharacterShape, height: f32) -> f32 {
        let [min_y, max_y] = self.member.segment_y.map(|y| y - height);
        let gap = fast_max(fast_max(min_y - shape.segment_top_y, shape.radius - max_y), 0.0);
        let radius_sum = shape.radius + self.member.radius;
        fast_max((radius_sum - gap) * (radius_sum + gap), 0.0).sqrt()
    }

    /// The overlap with `shape` at `position`. Its normal is horizontal, so that a character cannot
    /// be stood on.
    #[inline]
    pub fn find_contact(&self, shape: &CharacterShape, position: Vector) -> Option<Contact> {
        let stretch = |offset: Vec2| offset + self.squeeze * self.squeeze.dot(offset);
        let offset = stretch(position.xz() - self.member.position_xz);
        let contact_distance = self.get_contact_distance(shape, position.y);
        if offset.length_squared() >= contact_distance * contact_distance {
            return None;
        }
        let direction = offset.try_normalize().unwrap_or_else(|| self.tie_break.normalize());
        let (normal, rate) = at_height(stretch(direction), 0.0).normalize_and_length();
        let [min_y, max_y] = self.member.segment_y;
        let axis_point = at_height(
            self.member.position_xz,
            (position.y + shape.segment_bottom_y).clamp(min_y, max_y),
        );
        let (depth, point) =
            ((contact_distance - offset.length()) / rate, axis_point + normal * self.member.radius);
        Some(Contact {
            normal,
            depth,
            point,
            collider: self.collider,
            kind: ContactKind::Character,
        })
    }
}
