//! A fixed timestep under frames of any length, and a measure of what a step costs.

use std::time::Instant;

/// The length of a tick, in seconds.
pub const TICK: f32 = 1.0 / 60.0;

/// A longer frame than this slows the game down, where catching up would make the next one longer
/// still. In seconds.
pub const LONGEST_FRAME: f32 = 0.25;

/// The weight of the newest measurement in a running average.
const NEWEST_WEIGHT: f32 = 0.02;

#[derive(Debug, Default)]
pub struct Clock {
    /// Time that has passed and is not yet simulated, in ticks.
    owed: f32,
}

impl Clock {
    /// Lets some seconds pass, and tells how many ticks are due.
    pub fn advance(&mut self, seconds: f32) -> u32 {
        let owed = self.owed + seconds.min(LONGEST_FRAME) / TICK;
        self.owed = owed.fract();
        owed as u32
    }

    /// How far to draw things from the previous tick towards the latest, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.owed
    }
}

/// The running average of how long something takes.
#[derive(Debug, Default)]
pub struct Stopwatch {
    pub seconds: f32,
    measurements: f32,
}

impl Stopwatch {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let seconds = started.elapsed().as_secs_f32();
        self.measurements += 1.0;
        self.seconds += (seconds - self.seconds) * self.measurements.recip().max(NEWEST_WEIGHT);
        result
    }
}
