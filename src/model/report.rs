//! What happened in a step.

use rapier3d::geometry::ColliderHandle;
use smallvec::SmallVec;

use super::{MovementMode, Push};
use crate::math::{Vec2, Vector};

/// A collider that a character ran into, or was pushed by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The collider.
    pub collider: ColliderHandle,
    /// Where they touched, in the world, in metres.
    pub point: Vector,
    /// The unit normal there, which points at the character.
    pub normal: Vector,
}

/// What happened to one character in one step, for animation, sound and
/// [`Controller::apply`](crate::Controller::apply). The default is a step in which nothing did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Whether a jump began.
    pub jumped: bool,
    /// If it landed, the vertical speed at which it met the ground, in m/s.
    pub landed: Option<f32>,
    /// The unit normal of the slope, wall or ceiling that blocked it, if one did.
    pub blocked: Option<Vector>,
    /// The collider that it stands on. It is `None` on the terrain and in the air.
    pub underfoot: Option<ColliderHandle>,
    /// How far a platform has turned it about +Y, in radians. Add this to the model's heading.
    pub turn: f32,
    /// Whether it has no free position. It then stays where it is.
    pub crushed: bool,
    /// The `[x, z]` index of the missing chunk whose border stopped it, or in which it waits.
    pub missing_chunk: Option<[i32; 2]>,
    /// The height of the stair steps that the feet went up, or down if it is negative, in metres.
    pub stepped_height: f32,
    /// If the mode changed, the mode before this step.
    pub previous_mode: Option<MovementMode>,
    /// `None` if there are no hits, which is cheaper to write than an empty list.
    pub(crate) hits: Option<SmallVec<Hit, 4>>,
    pub(crate) effort: Effort,
}

/// The inputs of the impulses on the dynamic bodies that the character touches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effort {
    /// The horizontal velocity towards which it accelerates them, in m/s.
    pub velocity: Vec2,
    /// The length of the tick, in seconds.
    pub dt: f32,
    /// True if it is stationary on a dynamic body that is slow enough to fall asleep.
    pub is_resting: bool,
    /// True if the body underfoot has just come under the feet from the side.
    pub is_stepping_on: bool,
    /// The push of the previous tick, whose force must be removed from its body.
    pub expired_push: Option<Push>,
}

impl Step {
    /// Every collider that it ran into or was pushed by, once each.
    pub fn hits(&self) -> &[Hit] {
        self.hits.as_deref().unwrap_or_default()
    }

    /// True if it has data other than `jumped`, `landed` and `blocked`.
    #[inline]
    pub(crate) fn has_details(&self) -> bool {
        self.effort.dt > 0.0
            || self.turn != 0.0
            || self.crushed
            || self.missing_chunk.is_some()
            || self.stepped_height != 0.0
            || self.previous_mode.is_some()
    }

    pub(crate) fn add_hit(&mut self, hit: Hit) {
        let hits = self.hits.get_or_insert_default();
        match hits.iter_mut().find(|known| known.collider == hit.collider) {
            Some(known) => *known = hit,
            None => hits.push(hit),
        }
    }
}
