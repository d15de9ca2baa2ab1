//! The public view of one character's state.

use rapier3d::dynamics::RigidBodyHandle;

use crate::error::check_point;
use crate::math::{Vec3Swizzles, Vector, normal_of};
use crate::model::{Layer, MovementState, Stance, check_velocity};
use crate::{Error, MovementMode};

/// How a character is supported. Outside [`MovementMode::Walking`] it is always `Airborne`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Footing {
    /// On walkable ground, in a walkable crease, or no more than a step up a steep face.
    Grounded {
        /// The upward unit normal of the surface underfoot.
        normal: Vector,
    },
    /// Held between steep faces, or the rims of a narrow hole, with the feet off the ground. It
    /// walks and jumps.
    Wedged {
        /// The upward unit normal of the crease, or of the face, under its feet.
        normal: Vector,
    },
    /// Sliding down a face or a crease that is steeper than `max_slope`.
    Sliding {
        /// The upward unit normal of that face or crease.
        normal: Vector,
    },
    /// Jumping, falling, or not yet stepped since a spawn or a teleport. Also flying, swimming or
    /// climbing, even in contact with the ground.
    Airborne,
}

/// One character: plain data, and its whole state. A copy is a complete snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    pub(crate) state: MovementState,
}

impl Character {
    /// A character at rest at the position `feet`, in metres.
    ///
    /// Its first step lifts it out of the terrain and pushes it out of colliders, and refuses a
    /// position that is NaN or past [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn new(feet: impl Into<Vector>) -> Self {
        Self { state: MovementState::new(feet.into(), Layer::Surface) }
    }

    /// As [`Character::new`], but one that is wholly below the terrain stays there, in a cave.
    pub fn new_underground(feet: impl Into<Vector>) -> Self {
        Self { state: MovementState::new(feet.into(), Layer::Underground) }
    }

    /// The position of the feet, in metres.
    #[inline]
    pub fn position(&self) -> Vector {
        self.state.get_position()
    }

    /// The velocity in m/s, relative to the platform, conveyor or current that carries it.
    #[inline]
    pub fn velocity(&self) -> Vector {
        self.state.get_velocity()
    }

    /// How the character is supported. It is [`Footing::Airborne`] while it flies, swims or climbs, so
    /// check [`Character::get_mode`] before you play a fall animation.
    pub fn footing(&self) -> Footing {
        let normal = normal_of(self.state.gradient);
        match self.state.stance {
            Stance::Standing | Stance::OnSteepGround => Footing::Grounded { normal },
            Stance::OnTerrainEdge | Stance::Wedged => Footing::Wedged { normal },
            Stance::Sliding => Footing::Sliding { normal },
            _ => Footing::Airborne,
        }
    }

    /// The mode that its last step ended in.
    #[inline]
    pub fn get_mode(&self) -> MovementMode {
        self.state.get_mode()
    }

    /// Whether its footing is `Grounded` or `Wedged`, in which it can walk and jump.
    #[inline]
    pub fn is_grounded(&self) -> bool {
        self.state.is_grounded()
    }

    /// Whether it is crouching, by input or for lack of room.
    pub fn is_crouching(&self) -> bool {
        self.state.is_crouching
    }

    /// Whether it has gone below the terrain, and not yet come back to the surface.
    pub fn is_underground(&self) -> bool {
        self.state.layer == Layer::Underground
    }

    /// Moves the character to `feet`, at rest. The next step resolves overlaps, as for a new character.
    /// The scales, the priority, the collision groups and the body are kept.
    ///
    /// # Errors
    /// If the position is not finite, or is past [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn teleport(&mut self, feet: impl Into<Vector>) -> Result<(), Error> {
        self.respawn(Self::new(feet))
    }

    /// As [`Character::teleport`], but one that is wholly below the terrain stays there, in a cave.
    ///
    /// # Errors
    /// As [`Character::teleport`].
    pub fn teleport_underground(&mut self, feet: impl Into<Vector>) -> Result<(), Error> {
        self.respawn(Self::new_underground(feet))
    }

    /// Launches the character at `velocity`, in m/s, for knock-back or a jump pad.
    ///
    /// The input velocity adds to it. On the ground it decays at `skid_deceleration`, and a landing removes
    /// the impact speed times `skid_deceleration / gravity`. No fall exceeds the terminal speed.
    ///
    /// # Errors
    /// If the velocity is not finite, or is over [`MAX_SPEED`](crate::MAX_SPEED).
    pub fn launch(&mut self, velocity: impl Into<Vector>) -> Result<(), Error> {
        let velocity = velocity.into();
        check_velocity("the launch speed", velocity)?;
        self.state.external_velocity = velocity.xz();
        let slope_velocity = self.state.gradient.dot(velocity.xz());
        if !self.is_grounded() {
            self.set_vertical_velocity(velocity.y);
        } else if velocity.y > slope_velocity.max(0.0) {
            // A slow take-off downhill starts along the slope, so that it is nearly a skid.
            self.set_vertical_velocity(velocity.y.min(slope_velocity + 2.0 * velocity.y));
        }
        Ok(())
    }

    /// Its own body in the rapier world, if it has one.
    pub fn body(&self) -> Option<RigidBodyHandle> {
        self.state.body
    }

    /// Sets the character's own body, for a host that inserts bodies itself. Pass `None` once the body
    /// is removed. Without this call, the body blocks the character.
    ///
    /// See [`Controller::body_parts`](crate::Controller::body_parts).
    pub fn set_body(&mut self, body: Option<RigidBodyHandle>) {
        self.state.body = body;
    }

    pub(crate) fn check_position(&self) -> Result<(), Error> {
        check_point("a coordinate of the position", self.position())
    }

    fn respawn(&mut self, spawned: Self) -> Result<(), Error> {
        spawned.check_position()?;
        let state = self.state;
        self.state = MovementState {
            is_jump_held: state.is_jump_held,
            is_crouching: state.is_crouching,
            priority: state.priority,
            gravity_scale: state.gravity_scale,
            jump_scale: state.jump_scale,
            height_scale: state.height_scale,
            target_height_scale: state.target_height_scale,
            grid_key: state.grid_key,
            groups: state.groups,
            push: state.push,
            body: state.body,
            ..spawned.state
        };
        Ok(())
    }
}
