//! Everything that a character keeps between steps.

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::InteractionGroups;

use super::MovementMode;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_min};

/// The largest factor by which one character may scale a setting.
pub(crate) const MAX_SCALE: f32 = 100.0;

/// How the character is supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    Airborne,
    /// On a walkable surface.
    Standing,
    /// On a steep face, within a step of walkable ground.
    OnSteepGround,
    /// Held above the terrain by an edge, or by the rims of a narrow hole.
    OnTerrainEdge,
    /// Held by the crease between steep faces.
    Wedged,
    Sliding,
    /// Spawned or teleported, and not yet moved out of the scene's geometry.
    PendingSpawn,
    Flying,
    Swimming,
    Climbing,
}

/// The side of the terrain that the character is on. Only a hole leads from one to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Layer {
    Surface,
    /// Came from the surface, and is over or in a hole, or past an open border.
    Opening,
    Underground,
}

/// The movable body that the character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MovementBase {
    pub body: RigidBodyHandle,
    /// The feet in the body's frame.
    pub local_position: Vector,
    /// The body's rotation about Y, in radians.
    pub yaw: f32,
    /// The body's velocity under the feet in the last tick, in m/s.
    pub velocity: Vector,
}

/// The dynamic body that the character pushed in the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Push {
    pub body: RigidBodyHandle,
    /// The force and the torque that it added to the body, or `None` if it used an impulse.
    pub force: Option<[Vector; 2]>,
}

/// Identifies a character's entry in a `CharacterGrid`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GridKey {
    pub index: u32,
    /// The entry's position. It differs once the grid is refilled and another character has the index.
    pub position_xz: [f32; 2],
}

/// Lengths are in metres, velocities in m/s and times in seconds.
///
/// The fields that the fast path reads come first, so that it loads few cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct MovementState {
    pub position_xz: Vec2,
    pub stance: Stance,
    pub layer: Layer,
    pub is_jump_held: bool,
    pub is_crouching: bool,
    /// True if the last step found no free position.
    pub is_crushed: bool,
    /// True if the game has set the position since the last step.
    pub was_moved: bool,
    /// The material index of the collider that it last stood on, or `None` for the terrain.
    pub collider_material: Option<u8>,
    /// It is apart from `position_xz`, because one load of both would stall after a step stores them.
    pub position_y: f32,
    /// The displacement that was lost to rounding. The next move adds it.
    pub residual_xz: Vec2,
    /// The horizontal velocity that the input controls.
    pub input_velocity: Vec2,
    /// The horizontal velocity from launches and movement bases, which the input does not replace.
    pub external_velocity: Vec2,
    /// The gradient of the surface that the character stands or slides on.
    pub gradient: Vec2,
    /// The world Y of the walkable ground from which steps are measured.
    pub support_y: f32,
    pub coyote_time_left: f32,
    pub jump_buffer_left: f32,
    pub height_scale: f32,
    /// The `height_scale` that it grows to once it has room.
    pub target_height_scale: f32,
    pub residual_y: f32,
    /// The velocity that gravity acts on. It is zero on the ground. In a mode without gravity, it is
    /// the vertical part of `external_velocity`.
    pub vertical_velocity: f32,
    /// The rate at which the ground rises under an uphill jump. It adds to `vertical_velocity`.
    pub slope_vertical_velocity: f32,
    pub gravity_scale: f32,
    /// For how long it has been squeezing past other characters.
    pub squeeze_time: f32,
    /// The character's own rapier body.
    pub body: Option<RigidBodyHandle>,
    pub base: Option<MovementBase>,
    /// The vertical part of `input_velocity`, in a mode without gravity.
    pub input_vertical_velocity: f32,
    /// The part of `vertical_velocity` that came from a movement base.
    pub base_vertical_velocity: f32,
    /// True while releasing the button would shorten the jump.
    pub can_shorten_jump: bool,
    /// While it is crushed, the direction from the surface that crushed it towards its own side.
    pub crush_normal: Vector,
    pub priority: i8,
    pub jump_scale: f32,
    /// The direction of the last horizontal input, or zero. Other characters read it.
    pub heading: Vec2,
    /// Its entry in the grid that it was last inserted in.
    pub grid_key: Option<GridKey>,
    pub groups: InteractionGroups,
    pub push: Option<Push>,
}

impl MovementState {
    pub fn new(position: Vector, layer: Layer) -> Self {
        Self {
            position_xz: position.xz(),
            position_y: position.y,
            residual_xz: Vec2::ZERO,
            residual_y: 0.0,
            input_velocity: Vec2::ZERO,
            external_velocity: Vec2::ZERO,
            vertical_velocity: 0.0,
            base_vertical_velocity: 0.0,
            slope_vertical_velocity: 0.0,
            gradient: Vec2::ZERO,
            support_y: position.y,
            coyote_time_left: 0.0,
            jump_buffer_left: 0.0,
            stance: Stance::PendingSpawn,
            layer,
            is_jump_held: false,
            can_shorten_jump: false,
            is_crouching: false,
            is_crushed: false,
            crush_normal: Vector::ZERO,
            input_vertical_velocity: 0.0,
            was_moved: false,
            collider_material: None,
            priority: 0,
            gravity_scale: 1.0,
            jump_scale: 1.0,
            height_scale: 1.0,
            target_height_scale: 1.0,
            heading: Vec2::ZERO,
            squeeze_time: 0.0,
            grid_key: None,
            groups: InteractionGroups::all(),
            base: None,
            push: None,
            body: None,
        }
    }

    #[inline]
    pub fn get_position(&self) -> Vector {
        at_height(self.position_xz, self.position_y)
    }

    #[inline]
    pub fn is_grounded(&self) -> bool {
        matches!(
            self.stance,
            Stance::Standing | Stance::OnSteepGround | Stance::OnTerrainEdge | Stance::Wedged
        )
    }

    /// True in the modes without gravity.
    #[inline]
    pub fn is_weightless(&self) -> bool {
        matches!(self.stance, Stance::Flying | Stance::Swimming | Stance::Climbing)
    }

    #[inline]
    pub fn get_mode(&self) -> MovementMode {
        match self.stance {
            Stance::Flying => MovementMode::Flying,
            Stance::Swimming => MovementMode::Swimming,
            Stance::Climbing => MovementMode::Climbing,
            _ => MovementMode::Walking,
        }
    }

    /// True if the jump button is held or a press is buffered.
    #[inline]
    pub fn has_jump_state(&self) -> bool {
        self.is_jump_held || self.jump_buffer_left > 0.0
    }

    /// True if part of its velocity may be that of a base that it has left.
    #[inline]
    pub fn has_inherited_velocity(&self) -> bool {
        self.external_velocity != Vec2::ZERO || self.base_vertical_velocity != 0.0
    }

    pub fn set_weightless_velocity(&mut self, input: Vector, external: Vector) {
        (self.input_velocity, self.input_vertical_velocity) = (input.xz(), input.y);
        (self.external_velocity, self.vertical_velocity) = (external.xz(), external.y);
    }

    #[inline]
    pub fn get_horizontal_velocity(&self) -> Vec2 {
        self.input_velocity + self.external_velocity
    }

    /// The velocity relative to the movement base.
    #[inline]
    pub fn get_velocity(&self) -> Vector {
        let horizontal = self.get_horizontal_velocity();
        if self.is_grounded() {
            at_height(horizontal, self.gradient.dot(horizontal))
        } else {
            self.add_slide(
                horizontal,
                self.vertical_velocity
                    + self.slope_vertical_velocity
                    + self.input_vertical_velocity,
            )
        }
    }

    /// Combines `horizontal` and `vertical`, which are both velocities or both displacements. In a
    /// slide, it adds the downhill motion that keeps the result on the slope.
    #[inline]
    pub fn add_slide(&self, horizontal: Vec2, vertical: f32) -> Vector {
        if self.stance != Stance::Sliding {
            return at_height(horizontal, vertical);
        }
        let descent = fast_min(vertical - self.gradient.dot(horizontal), 0.0);
        at_height(horizontal + self.gradient * (descent / self.gradient.length_squared()), vertical)
    }
}
