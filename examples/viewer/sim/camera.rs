//! A camera that orbits the player and stays above the ground.

use std::ops::RangeInclusive;

use surefoot::Vector;
use surefoot::rapier3d::glamx::{FloatExt, Vec2};
use surefoot::rapier3d::prelude::{Ray, Rotation};

use super::posture::Posture;
use crate::common::Surface;

/// How far above the player the eye may be, in radians.
const PITCHES: RangeInclusive<f32> = -1.0..=1.5;

/// In metres.
const DISTANCES: RangeInclusive<f32> = 1.5..=150.0;

/// The room between the eye and the ground, which keeps the near plane out of it. In metres.
pub const CLEARANCE: f32 = 0.3;

/// How fast the focus closes a gap in height, as after a stair, and the eye backs out again after
/// a hill has pushed it in. Per second.
const EASING_RATE: f32 = 10.0;

/// The most that the focus lags above or below the head, in metres.
const MAX_LAG: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct FollowCamera {
    /// The turn about +Y from looking along −Z, in radians.
    pub yaw: f32,
    pitch: f32,
    /// How far the player wants the eye from the focus, in metres.
    distance: f32,
    /// How far the terrain lets it be.
    reach: f32,
    pub focus: Vector,
    pub eye: Vector,
}

impl Default for FollowCamera {
    fn default() -> Self {
        let distance = 6.5;
        Self {
            yaw: 0.0,
            pitch: 0.17,
            distance,
            reach: distance,
            focus: Vector::ZERO,
            eye: Vector::Z,
        }
    }
}

impl FollowCamera {
    /// Turns the view right and down, in radians.
    pub fn orbit(&mut self, turn: Vec2) {
        self.yaw -= turn.x;
        self.pitch = (self.pitch + turn.y).clamp(*PITCHES.start(), *PITCHES.end());
    }

    /// Multiplies the distance.
    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(*DISTANCES.start(), *DISTANCES.end());
    }

    /// Catches up with the player, after a frame of some seconds.
    pub fn follow(&mut self, terrain: &impl Surface, player: &Posture, seconds: f32) {
        let easing = 1.0 - (-EASING_RATE * seconds).exp();
        let head = player.feet + Vector::Y * player.height;
        let lag = ((self.focus.y - head.y) * (1.0 - easing)).clamp(-MAX_LAG, MAX_LAG);
        self.focus = above_ground(terrain, head + Vector::Y * lag);

        let turn = Rotation::from_rotation_y(self.yaw) * Rotation::from_rotation_x(-self.pitch);
        let boom = Ray::new(self.focus, turn * Vector::Z);
        let room = terrain
            .cast_ray(&boom, self.distance + CLEARANCE)
            .map_or(self.distance, |hit| (hit.time_of_impact - CLEARANCE).max(CLEARANCE));
        self.reach = self.reach.lerp(room, easing).min(room);
        self.eye = above_ground(terrain, boom.point_at(self.reach));
    }
}

/// Lifts a point clear of the ground under it and beside it, which a grazing ray passes closely.
fn above_ground(terrain: &impl Surface, point: Vector) -> Vector {
    let lowest_allowed = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
        .map(|side| side * CLEARANCE / 2.0)
        .into_iter()
        .filter_map(|side| terrain.height_at(point.x + side.x, point.z + side.y))
        .map(|ground| ground + CLEARANCE);
    point.with_y(lowest_allowed.fold(point.y, f32::max))
}
