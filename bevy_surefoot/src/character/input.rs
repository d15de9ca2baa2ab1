//! A character's input, and the jump presses between ticks.

use bevy::prelude::*;
use surefoot::Input;

/// The [`Input`] of every tick until the game changes it. Set it in any schedule.
///
/// `jump` is the state of the button. A press that lasts one frame still reaches the next tick,
/// unless the game is paused.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Default)]
pub struct CharacterInput(pub Input);

/// Keeps a press of the jump button until a tick has received it.
#[derive(Component, Default)]
pub(super) struct JumpLatch {
    was_down: bool,
    was_down_in_last_tick: bool,
    is_press_pending: bool,
}

impl JumpLatch {
    fn record_button(&mut self, is_down: bool) {
        self.is_press_pending |= is_down && !self.was_down;
        self.was_down = is_down;
    }

    /// Keeps a press during a pause, as in a menu, from causing a jump afterwards.
    pub fn discard_press(&mut self, is_down: bool) {
        (self.was_down, self.is_press_pending) = (is_down, false);
    }

    /// `input` with the state of the jump button that this tick must see.
    pub fn take_input(&mut self, input: Input) -> Input {
        self.record_button(input.jump);
        // A jump starts on a rising edge, so a release between two ticks takes a tick of its own.
        let is_down = if self.is_press_pending { !self.was_down_in_last_tick } else { input.jump };
        self.is_press_pending &= !is_down;
        self.was_down_in_last_tick = is_down;
        input.jump(is_down)
    }
}

pub(super) fn latch_jumps(
    time: Res<Time<Virtual>>,
    mut characters: Query<(&CharacterInput, &mut JumpLatch)>,
) {
    if time.is_paused() {
        return characters
            .iter_mut()
            .for_each(|(input, mut latch)| latch.discard_press(input.jump));
    }
    characters.iter_mut().for_each(|(input, mut latch)| {
        latch.bypass_change_detection().record_button(input.jump);
    });
}
