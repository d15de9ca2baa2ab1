//! Digging and raising the ground while the game runs.

use std::ops::RangeInclusive;

use surefoot::{Error, Region, Vector};

use super::Simulation;
use crate::common::Surface;
use crate::common::noise::ease;

/// How fast the middle of the brush moves the ground, in radii a second.
const RATE: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Dig,
    Raise,
}

#[derive(Clone, Copy, Debug)]
pub struct Brush {
    /// In metres.
    pub radius: f32,
}

impl Brush {
    pub fn new(terrain: &impl Surface) -> Self {
        Self { radius: 2.0 * Self::radii(terrain).start() }
    }

    /// The radii that suit a terrain's cells. A smaller brush could miss every sample.
    pub fn radii(terrain: &impl Surface) -> RangeInclusive<f32> {
        let [x, z] = terrain.cell_size();
        2.0 * x.max(z)..=32.0 * x.max(z)
    }

    /// Edits the terrain for `seconds`, carrying the bodies on it, and returns the edited samples.
    pub fn apply(
        &self,
        sim: &mut Simulation,
        stroke: Stroke,
        centre: Vector,
        seconds: f32,
    ) -> Result<Region, Error> {
        let depth = self.radius * RATE * seconds;
        let height_delta = match stroke {
            Stroke::Dig => -depth,
            Stroke::Raise => depth,
        };
        let samples = sim.terrain.samples_around(centre.x, centre.z, self.radius);
        // The viewer's chunks are not the terrain's tiles, so it goes by the samples instead.
        let _tiles = sim.terrain.edit_heights(&samples, &mut sim.world, |sample| {
            let distance = (sample.x - centre.x).hypot(sample.z - centre.z);
            sample.height + height_delta * ease(self.radius, 0.0, distance)
        })?;
        Ok(samples)
    }
}
