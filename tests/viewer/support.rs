//! Scenes and moves that the tests share.

use surefoot::{Input, Terrain, Vector};

use crate::common::{Map, MapArgs};
use crate::sim::clock::TICK;
use crate::sim::{Extras, Simulation};

pub fn valley() -> Map {
    Map::load(&MapArgs::default()).unwrap()
}

/// What the viewer shows when it is given no file.
pub fn default_scene() -> Simulation {
    let Map { terrain, start, .. } = valley();
    Simulation::new(terrain, start, Extras { playground: true, crowd: 0 }).unwrap()
}

/// Level ground at Y = 0, with the start at the origin.
pub fn plain(extras: Extras) -> Simulation {
    let terrain = Terrain::from_fn(41, 41, 1.0, |_, _| 0.0).unwrap().centred().unwrap();
    Simulation::new(terrain, Vector::ZERO, extras).unwrap()
}

pub fn hold(sim: &mut Simulation, input: Input, seconds: f32) {
    for _ in 0..(seconds / TICK).round() as u32 {
        sim.tick(input).unwrap();
    }
}

pub fn feet(sim: &Simulation) -> Vector {
    sim.player.character.position()
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
