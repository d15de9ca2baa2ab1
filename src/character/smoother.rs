//! The position at which a character is drawn.

use crate::error::check_range;
use crate::math::Vector;
use crate::model::Stance;
use crate::{Character, Error, OriginShift, Step};

/// The longest half-life, in seconds.
const MAX_HALF_LIFE: f32 = 10.0;

/// Interpolates a character's position between fixed ticks, and spreads stair steps and server
/// corrections over time, for its model and the camera. It only reads the simulation.
///
/// After a teleport, replace it with a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Smoother {
    /// The drawn positions after the previous and after the last tick.
    positions: [Vector; 2],
    /// The character's position when it was last recorded.
    simulated: Vector,
    half_life: f32,
    /// True until the first step of a spawned character, which can move it by any distance.
    is_spawn_pending: bool,
}

impl Smoother {
    /// Starts at `character`. The offset from a stair step or a correction halves every `half_life`
    /// seconds: about 0.05 suits a model, and 0 only interpolates. The first step after a spawn or a
    /// teleport is not interpolated, since it can move the character out of the ground.
    ///
    /// # Errors
    /// If `half_life` is not from 0 to 10 s.
    pub fn new(character: &Character, half_life: f32) -> Result<Self, Error> {
        check_range("`half_life`, in seconds,", half_life, 0.0..=MAX_HALF_LIFE)?;
        Ok(Self {
            positions: [character.position(); 2],
            simulated: character.position(),
            half_life,
            is_spawn_pending: character.state.stance == Stance::PendingSpawn,
        })
    }

    /// Records a tick, with the `character` and the `step` that it gave and its `dt`.
    #[inline]
    pub fn record_step(&mut self, character: &Character, step: &Step, dt: f32) {
        if dt > 0.0 && self.is_spawn_pending {
            (self.positions, self.simulated) = ([character.position(); 2], character.position());
            self.is_spawn_pending = character.state.stance == Stance::PendingSpawn;
        } else if dt > 0.0 {
            let offset = self.positions[1] - self.simulated - Vector::Y * step.stepped_height;
            self.simulated = character.position();
            // Most ticks have no offset, and a crowd then saves the exponential.
            let decay = if offset == Vector::ZERO { 0.0 } else { (-dt / self.half_life).exp2() };
            self.positions = [self.positions[1], self.simulated + offset * decay];
        }
    }

    /// Records that `character` was corrected since the last tick, as by a rollback and its replay.
    /// The drawn position does not move until the next ticks.
    pub fn record_correction(&mut self, character: &Character) {
        self.simulated = character.position();
    }

    /// Follows a shift of the origin, without any smoothing.
    pub fn apply_shift(&mut self, shift: &OriginShift) {
        self.positions = self.positions.map(|position| shift.move_point(position));
        self.simulated = shift.move_point(self.simulated);
    }

    /// The position of the feet at `fraction` of a tick, from 0 to 1, after the last recorded one.
    /// It lags the simulation by one tick.
    #[inline]
    pub fn get_position(&self, fraction: f32) -> Vector {
        let [start, end] = self.positions;
        // Unlike `lerp`, this form gives a stationary character's position exactly.
        match fraction {
            1.0.. => end,
            0.0..1.0 => start + (end - start) * fraction,
            _ => start,
        }
    }
}
