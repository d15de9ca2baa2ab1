//! How a character looks. None of it affects where the character goes.

use std::f32::consts::{PI, TAU};

use surefoot::Vector;
use surefoot::rapier3d::glamx::FloatExt;

use super::buttons::WALK_SPEED;
use super::clock::TICK;

/// The share of the way that the heading, the height and the swing go to their goals in a tick.
const EASING: f32 = 0.25;

/// The distance of one step with each leg, in metres.
const STRIDE_LENGTH: f32 = 2.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Posture {
    pub feet: Vector,
    /// The turn about +Y from facing −Z, in radians.
    pub heading: f32,
    /// In metres.
    pub height: f32,
    /// The phase of the legs, in radians.
    pub stride: f32,
    /// How widely the legs swing, from 0 to 1.
    pub swing: f32,
}

/// What one tick did to a character.
pub struct Movement {
    pub feet: Vector,
    pub height: f32,
    /// The velocity that it tried to walk at, in m/s.
    pub input_velocity: Vector,
    pub grounded: bool,
    /// How far a platform turned it, in radians.
    pub turn: f32,
}

/// The postures after the last two ticks. Frames are drawn between them.
#[derive(Clone, Copy, Debug)]
pub struct Animation {
    previous: Posture,
    pub current: Posture,
}

impl Animation {
    pub fn still(posture: Posture) -> Self {
        Self { previous: posture, current: posture }
    }

    /// Changes the coordinates of both postures, as after a shift of the origin.
    pub fn move_feet(&mut self, move_point: impl Fn(Vector) -> Vector) {
        self.previous.feet = move_point(self.previous.feet);
        self.current.feet = move_point(self.current.feet);
    }

    pub fn advance(&mut self, Movement { feet, height, input_velocity, grounded, turn }: Movement) {
        let (old, input_velocity) = (self.current, input_velocity.with_y(0.0));
        let mut heading = old.heading + turn;
        if input_velocity != Vector::ZERO {
            let goal = f32::atan2(-input_velocity.x, -input_velocity.z);
            heading += EASING * ((goal - heading + PI).rem_euclid(TAU) - PI);
        }
        let pace = if grounded { input_velocity.length() } else { 0.0 };
        self.previous = old;
        self.current = Posture {
            feet,
            heading,
            height: old.height.lerp(height, EASING),
            stride: old.stride + TAU * pace * TICK / STRIDE_LENGTH,
            swing: old.swing.lerp((input_velocity.length() / WALK_SPEED).min(1.0), EASING),
        };
    }

    /// The posture a share of the way from the previous tick to the latest.
    pub fn at(&self, blend: f32) -> Posture {
        let Self { previous, current } = self;
        Posture {
            feet: previous.feet + (current.feet - previous.feet) * blend,
            heading: previous.heading.lerp(current.heading, blend),
            height: previous.height.lerp(current.height, blend),
            stride: previous.stride.lerp(current.stride, blend),
            swing: previous.swing.lerp(current.swing, blend),
        }
    }
}
