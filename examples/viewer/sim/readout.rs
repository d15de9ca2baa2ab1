//! The values at the top left of the window.

use surefoot::rapier3d::prelude::ColliderSet;
use surefoot::{Error, Footing, MovementMode, Vector};

use super::Simulation;
use super::player::Player;
use crate::common::Surface;

/// The player's position, and the height under it from the terrain and from rapier. Heights are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Readout {
    pub position: Vector,
    pub interpolated_height: Option<f32>,
    pub rapier_height: Option<f32>,
    /// Of the terrain's triangle, in radians.
    pub slope: Option<f32>,
    pub footing: &'static str,
    pub mode: MovementMode,
}

impl Readout {
    pub fn of(sim: &Simulation) -> Result<Self, Error> {
        Self::from_player(&sim.player, &sim.terrain, &sim.world.colliders)
    }

    pub fn from_player(
        player: &Player,
        terrain: &impl Surface,
        colliders: &ColliderSet,
    ) -> Result<Self, Error> {
        let position = player.character.position();
        let ground = terrain.ground_at(position.x, position.z);
        let rapier = terrain.collider_height_at(colliders, position.x, position.z)?;
        let footing = match player.character.footing() {
            _ if player.last_step.crushed => "crushed",
            Footing::Grounded { .. } if player.last_step.underfoot.is_some() => "on a collider",
            Footing::Grounded { .. } => "grounded",
            Footing::Wedged { .. } => "wedged",
            Footing::Sliding { .. } => "sliding",
            Footing::Airborne => "airborne",
        };
        Ok(Self {
            position,
            interpolated_height: ground.map(|ground| ground.height),
            rapier_height: rapier.map(|rapier| rapier.height),
            slope: ground.map(|ground| ground.slope()),
            footing,
            mode: player.character.get_mode(),
        })
    }

    /// Each row's name and text.
    pub fn rows(&self) -> [(&'static str, String); 7] {
        let Self { position, interpolated_height, rapier_height, slope, footing, mode } = *self;
        let difference = interpolated_height.zip(rapier_height).map(|(ours, theirs)| ours - theirs);
        let or_hole = |text: Option<String>| text.unwrap_or_else(|| "no ground".into());
        let metres = |length: Option<f32>| or_hole(length.map(|length| format!("{length:.6} m")));
        [
            ("Position", format!("{:.2}, {:.2}, {:.2}", position.x, position.y, position.z)),
            ("Interpolated height", metres(interpolated_height)),
            ("Rapier's height", metres(rapier_height)),
            ("Difference", metres(difference)),
            ("Slope", or_hole(slope.map(|slope| format!("{:.1}°", slope.to_degrees())))),
            ("Footing", footing.into()),
            ("Mode", format!("{mode:?}").to_lowercase()),
        ]
    }
}
