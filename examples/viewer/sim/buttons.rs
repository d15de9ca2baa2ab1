//! From key presses, which come at any time, to one [`Input`] a tick.

use std::collections::VecDeque;

use surefoot::rapier3d::math::Rotation;
use surefoot::{Input, MovementMode, Vector};

// In m/s.
pub const WALK_SPEED: f32 = 4.0;
pub const RUN_SPEED: f32 = 9.0;
const CROUCH_SPEED: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Forward,
    Back,
    Left,
    Right,
    Run,
    Jump,
    Crouch,
    Ascend,
    Descend,
    ToggleFlight,
}

/// Shows each press and each release to at least one tick, however short it was.
#[derive(Debug, Default)]
struct Latch {
    down: bool,
    /// The states that no tick has seen yet.
    waiting: VecDeque<bool>,
}

impl Latch {
    fn set(&mut self, down: bool) {
        // A held key repeats its press.
        if down != *self.waiting.back().unwrap_or(&self.down) {
            self.waiting.push_back(down);
        }
    }

    fn next_state(&mut self) -> bool {
        self.down = self.waiting.pop_front().unwrap_or(self.down);
        self.down
    }
}

#[derive(Debug, Default)]
pub struct Buttons {
    /// One for each [`Button`], in its order.
    latches: [Latch; 10],
    is_flying: bool,
}

impl Buttons {
    pub fn set(&mut self, button: Button, down: bool) {
        self.latches[button as usize].set(down);
    }

    /// The input for the next tick. Forward is where a camera of this yaw looks.
    pub fn next_input(&mut self, yaw: f32) -> Input {
        let was_toggle_down = self.latches[Button::ToggleFlight as usize].down;
        let [forward, back, left, right, run, jump, crouch, ascend, descend, is_toggle_down] =
            self.latches.each_mut().map(Latch::next_state);
        self.is_flying ^= is_toggle_down && !was_toggle_down;
        let axis = |plus, minus| f32::from(plus) - f32::from(minus);
        let direction = Vector::new(axis(right, left), 0.0, axis(back, forward));
        let speed = match (crouch, run) {
            (true, _) => CROUCH_SPEED,
            (false, true) => RUN_SPEED,
            (false, false) => WALK_SPEED,
        };
        let velocity = Rotation::from_rotation_y(yaw) * direction.normalize_or_zero() * speed;
        // `Climbing` is the same as `Walking` while no climbable face is in reach.
        let mode = match (self.is_flying, crouch) {
            (true, _) => MovementMode::Flying,
            (false, true) => MovementMode::Walking,
            (false, false) => MovementMode::Climbing,
        };
        let velocity = velocity.with_y(axis(ascend, descend) * speed);
        Input::walk(velocity).jump(jump).crouch(crouch).with_mode(mode)
    }
}
