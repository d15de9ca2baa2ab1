//! The input of one tick.

use crate::math::{Vec3Swizzles, Vector};
use crate::{Error, MAX_SPEED};

/// How a character moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MovementMode {
    /// Under gravity: walking, jumping, falling and sliding.
    #[default]
    Walking,
    /// Free movement in three dimensions, with collision and no gravity.
    Flying,
    /// In water that is too deep to wade. It follows from the scene's water, and as an input it is
    /// the same as `Walking`.
    Swimming,
    /// On a face whose [`Material`](crate::Material) is climbable. As an input, it is the same as
    /// `Walking` while no such face is in reach.
    Climbing,
}

/// A character's input for one tick. The default is to stand still.
///
/// ```
/// # use surefoot::{Input, Vector};
/// # let (space_is_down, control_is_down) = (true, false);
/// let input = Input::walk(Vector::X * 4.0).jump(space_is_down).crouch(control_is_down);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The velocity to move at, in m/s. Its Y moves only a character that flies, swims or climbs.
    pub velocity: Vector,
    /// Whether the jump button is down.
    pub jump: bool,
    /// Whether the crouch button is down.
    pub crouch: bool,
    /// The mode to move in.
    pub mode: MovementMode,
    /// Whether `velocity` holds the tick's displacement in metres, as from [`Input::from_displacement`].
    pub is_displacement: bool,
}

impl Input {
    /// Moves at this velocity, of up to [`MAX_SPEED`] m/s including its Y.
    #[inline]
    pub fn walk(velocity: impl Into<Vector>) -> Self {
        Self { velocity: velocity.into(), ..Self::default() }
    }

    /// Moves by exactly `offset` metres in this tick, with collision, for root motion. No
    /// acceleration, launch or speed factor applies. In `Walking`, the ground and gravity give Y.
    #[inline]
    pub fn from_displacement(offset: impl Into<Vector>) -> Self {
        Self { is_displacement: true, ..Self::walk(offset) }
    }

    /// Gives the state of the jump button. A jump starts when it goes down.
    #[inline]
    #[must_use]
    pub fn jump(self, down: bool) -> Self {
        Self { jump: down, ..self }
    }

    /// Gives the state of the crouch button. On release, the character stands up once it has room.
    #[inline]
    #[must_use]
    pub fn crouch(self, down: bool) -> Self {
        Self { crouch: down, ..self }
    }

    /// Requests a mode for this tick. [`Character::get_mode`](crate::Character::get_mode) gives the result.
    #[inline]
    #[must_use]
    pub fn with_mode(self, mode: MovementMode) -> Self {
        Self { mode, ..self }
    }

    /// True if it is a walk on bare terrain, which has no water and nothing climbable.
    #[inline]
    pub(crate) fn is_plain_walk(&self) -> bool {
        !self.jump & !self.is_displacement & (self.mode != MovementMode::Flying)
    }

    /// The velocity that it amounts to in a tick of `dt` seconds.
    #[inline]
    pub(crate) fn get_velocity(&self, dt: f32) -> Vector {
        if self.is_displacement && dt > 0.0 {
            // Without the hint, every step waits for the division.
            std::hint::cold_path();
            return self.velocity / dt;
        }
        self.velocity
    }
}

/// A unit vector times `MAX_SPEED` may round to slightly more, and must be accepted.
const MAX_SPEED_SQUARED: f32 = MAX_SPEED * MAX_SPEED * (1.0 + 8.0 * f32::EPSILON);

/// False for NaN.
#[inline]
pub(crate) fn is_within_speed_limit(velocity: Vector) -> bool {
    velocity.xz().length_squared() + velocity.y * velocity.y <= MAX_SPEED_SQUARED
}

#[inline]
pub(crate) fn check_velocity(name: &'static str, velocity: Vector) -> Result<(), Error> {
    if is_within_speed_limit(velocity) {
        Ok(())
    } else {
        Err(Error::OutOfRange { name, value: velocity.length(), min: 0.0, max: MAX_SPEED })
    }
}
