//! A character's `Transform`: exact in a tick, interpolated between ticks, and read for teleports.

use bevy::prelude::*;
use surefoot::{Character, Error, Smoother, Step};

/// The time in which the drawn position covers half of a stair step, in seconds.
const STEP_HALF_LIFE: f32 = 0.05;

#[derive(Component, Default)]
pub(super) struct Interpolation {
    /// `None` from a spawn, a teleport or a pause until the next step.
    smoother: Option<Smoother>,
    /// The position and the velocity after the last step. If the state differs, the game set it.
    position: Vec3,
    velocity: Vec3,
    /// The translation that the plugin last wrote. If the `Transform` differs, the game wrote it.
    written_translation: Vec3,
    /// The angle by which a platform turned the character in the last tick, in radians.
    turn: f32,
    /// The part of `turn` that the `Transform` does not have yet.
    remaining_turn: f32,
}

impl Interpolation {
    /// The position after the last step, which is always valid.
    pub fn get_position(&self) -> Vec3 {
        self.position
    }

    pub fn has_stepped(&self) -> bool {
        self.smoother.is_some()
    }

    /// Keeps a character that is not stepped from repeating its last tick on the screen.
    pub fn stop_motion(&mut self) {
        self.smoother = None;
    }

    /// Ends the interpolation if the game has moved `character`, and reverts an invalid position.
    #[inline]
    pub fn follow_state(&mut self, character: &mut Character) -> Result<(), Error> {
        let position = character.position();
        if position == self.position {
            return Ok(());
        }
        self.smoother = None;
        // Setting the current position only validates it.
        character
            .set_position(position)
            .or_else(|error| character.teleport(self.position).and(Err(error)))
    }

    /// Teleports `character` if the game has written `translation`.
    #[inline]
    pub fn apply_teleport(
        &mut self,
        character: &mut Character,
        translation: Vec3,
    ) -> Result<(), Error> {
        if translation == self.written_translation {
            return Ok(());
        }
        let velocity = character.velocity();
        character.teleport(translation)?;
        (self.smoother, self.written_translation) = (None, translation);
        // The game set this velocity along with the teleport, so it must outlast it.
        if velocity != self.velocity { character.launch(velocity) } else { Ok(()) }
    }

    #[inline]
    pub fn record_step(
        &mut self,
        character: &Character,
        step: &Step,
        dt: f32,
        transform: &mut Mut<Transform>,
    ) {
        match &mut self.smoother {
            Some(smoother) => smoother.record_step(character, step, dt),
            None => self.smoother = Smoother::new(character, STEP_HALF_LIFE).ok(),
        }
        (self.position, self.velocity) = (character.position(), character.velocity());
        (self.turn, self.remaining_turn) = (step.turn, step.turn);
        self.write_transform(transform, self.position, 0.0);
    }

    /// Does not mark an equal `transform` as changed, so that Bevy skips idle characters.
    #[inline]
    fn write_transform(
        &mut self,
        transform: &mut Mut<Transform>,
        translation: Vec3,
        remaining_turn: f32,
    ) {
        if transform.translation != translation {
            transform.translation = translation;
        }
        if self.remaining_turn != remaining_turn {
            let turn = Quat::from_rotation_y(self.remaining_turn - remaining_turn);
            transform.rotation = (turn * transform.rotation).normalize();
        }
        (self.written_translation, self.remaining_turn) = (translation, remaining_turn);
    }
}

pub(super) fn restore_transforms(mut characters: Query<(&mut Interpolation, &mut Transform)>) {
    characters.iter_mut().for_each(|(mut interpolation, mut transform)| {
        let interpolation = interpolation.bypass_change_detection();
        if interpolation.has_stepped() && transform.translation == interpolation.written_translation
        {
            interpolation.write_transform(&mut transform, interpolation.position, 0.0);
        }
    });
}

pub(super) fn interpolate_transforms(
    time: Res<Time<Fixed>>,
    mut characters: Query<(&mut Interpolation, &mut Transform)>,
) {
    let fraction = time.overstep_fraction();
    characters.iter_mut().for_each(|(mut interpolation, mut transform)| {
        let interpolation = interpolation.bypass_change_detection();
        if let Some(smoother) = &interpolation.smoother
            && transform.translation == interpolation.written_translation
        {
            let translation = smoother.get_position(fraction);
            let remaining_turn = interpolation.turn * (1.0 - fraction);
            interpolation.write_transform(&mut transform, translation, remaining_turn);
        }
    });
}
