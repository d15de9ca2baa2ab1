//! The changes that a game makes to one character between steps.

use rapier3d::geometry::InteractionGroups;

use super::Character;
use crate::Error;
use crate::error::{check_point, check_range};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height};
use crate::model::{MAX_SCALE, Stance, check_velocity};
use crate::movement::take_off;

impl Character {
    /// Moves the feet to `position`, and keeps the velocity, the mode and the timers. The next step
    /// moves it out of anything that it then overlaps.
    ///
    /// # Errors
    /// If the position is not finite, or is past [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn set_position(&mut self, position: impl Into<Vector>) -> Result<(), Error> {
        let position = position.into();
        check_point("a coordinate of the position", position)?;
        let state = &mut self.state;
        if position != state.get_position() {
            state.support_y += position.y - state.position_y;
            (state.position_xz, state.position_y) = (position.xz(), position.y);
            (state.residual_xz, state.residual_y, state.was_moved) = (Vec2::ZERO, 0.0, true);
            (state.base, state.is_crushed, state.crush_normal) = (None, false, Vector::ZERO);
        }
        Ok(())
    }

    /// Sets [`Character::velocity`], in m/s. The next input replaces the component along the last
    /// input, up to its speed. The rest decays as a [launch](Character::launch) does. A grounded
    /// character takes off if `velocity` points upwards and away from the ground.
    ///
    /// # Errors
    /// If the velocity is not finite, or is over [`MAX_SPEED`](crate::MAX_SPEED).
    pub fn set_velocity(&mut self, velocity: impl Into<Vector>) -> Result<(), Error> {
        let (velocity, current) = (velocity.into(), self.velocity());
        if velocity == current {
            return Ok(());
        }
        check_velocity("the speed", velocity)?;
        let state = &mut self.state;
        if velocity.xz() != state.get_horizontal_velocity() {
            let fraction =
                velocity.xz().dot(state.input_velocity) / state.input_velocity.length_squared();
            state.input_velocity *= if fraction > 0.0 { fraction.min(1.0) } else { 0.0 };
            state.external_velocity = velocity.xz() - state.input_velocity;
        }
        let ground_velocity = state.gradient.dot(velocity.xz()).max(current.y).max(0.0);
        if !state.is_grounded() || velocity.y > ground_velocity {
            self.set_vertical_velocity(velocity.y);
        }
        Ok(())
    }

    /// Adds to the velocity, in m/s, for a dash, a double jump or an explosion. The addition decays as
    /// a [launch](Character::launch) does.
    ///
    /// # Errors
    /// If the sum is not finite, or is over [`MAX_SPEED`](crate::MAX_SPEED).
    pub fn add_velocity(&mut self, velocity: impl Into<Vector>) -> Result<(), Error> {
        let (addition, current) = (velocity.into(), self.velocity());
        check_velocity("the speed after the addition", current + addition)?;
        self.state.external_velocity += addition.xz();
        if self.is_grounded() && addition.y > 0.0 {
            self.set_vertical_velocity(current.y.max(0.0) + addition.y);
        } else if !self.is_grounded() && addition.y != 0.0 {
            self.set_vertical_velocity(current.y + addition.y);
        }
        Ok(())
    }

    pub(super) fn set_vertical_velocity(&mut self, vertical_velocity: f32) {
        let state = &mut self.state;
        if state.is_weightless() && state.stance != Stance::Climbing {
            let input = at_height(state.input_velocity, 0.0);
            state.set_weightless_velocity(
                input,
                at_height(state.external_velocity, vertical_velocity),
            );
        } else {
            take_off(state, vertical_velocity);
        }
    }

    /// Multiplies [`Settings::gravity`](crate::Settings::gravity) for this character, by 0 to 100.
    ///
    /// # Errors
    /// If `scale` is outside that range.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        check_range("the gravity scale", scale, 0.0..=MAX_SCALE)?;
        self.state.gravity_scale = scale;
        Ok(())
    }

    /// The factor from [`Character::set_gravity_scale`]. The default is 1.
    pub fn get_gravity_scale(&self) -> f32 {
        self.state.gravity_scale
    }

    /// Multiplies [`Settings::jump_speed`](crate::Settings::jump_speed) for this character, by 0 to
    /// 100. The product is limited to [`MAX_SPEED`](crate::MAX_SPEED).
    ///
    /// # Errors
    /// If `scale` is outside that range.
    pub fn set_jump_scale(&mut self, scale: f32) -> Result<(), Error> {
        check_range("the jump scale", scale, 0.0..=MAX_SCALE)?;
        self.state.jump_scale = scale;
        Ok(())
    }

    /// The factor from [`Character::set_jump_scale`]. The default is 1.
    pub fn get_jump_scale(&self) -> f32 {
        self.state.jump_scale
    }

    /// Multiplies [`Settings::height`](crate::Settings::height) for this character, by 0 to 100. The
    /// body shrinks at once, and grows in the first step in which it has room. Its height is at least
    /// `2 radius` and `step_height + radius`.
    ///
    /// # Errors
    /// If `scale` is outside that range.
    pub fn set_height_scale(&mut self, scale: f32) -> Result<(), Error> {
        check_range("the height scale", scale, 0.0..=MAX_SCALE)?;
        self.state.target_height_scale = scale;
        self.state.height_scale = self.state.height_scale.min(scale);
        Ok(())
    }

    /// The factor from [`Character::set_height_scale`], even while the body has no room to grow to it.
    /// The default is 1. [`Controller::height_of`](crate::Controller::height_of) gives the actual height.
    pub fn get_height_scale(&self) -> f32 {
        self.state.target_height_scale
    }

    /// Sets the collision priority. A character is neither blocked nor moved by those of a lower
    /// priority, and pushes them aside.
    pub fn set_priority(&mut self, priority: i8) {
        self.state.priority = priority;
    }

    /// The value from [`Character::set_priority`]. The default is 0.
    pub fn get_priority(&self) -> i8 {
        self.state.priority
    }

    /// Sets the groups that decide which members of a [`CharacterGrid`](crate::CharacterGrid) it
    /// collides with. Against rapier colliders, the groups of its own body apply.
    pub fn set_collision_groups(&mut self, groups: InteractionGroups) {
        self.state.groups = groups;
    }

    /// The groups from [`Character::set_collision_groups`]. The default is `InteractionGroups::all()`.
    pub fn get_collision_groups(&self) -> InteractionGroups {
        self.state.groups
    }
}
