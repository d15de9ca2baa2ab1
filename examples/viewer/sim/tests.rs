//! The movement modes, the materials and crowd collisions. `cargo test --test viewer` runs these.

use surefoot::{MovementMode, Terrain, Vector};

use super::buttons::Button::{self, Ascend, Back, Crouch, Descend, Forward, Right, ToggleFlight};
use super::buttons::Buttons;
use super::clock::TICK;
use super::playground::surfaces::{
    CONVEYOR, CONVEYOR_SPEED, ICE_PATCH, LADDER, LADDER_SIZE, LAKE, LAKE_BED_Y, LAKE_RADIUS,
};
use super::readout::Readout;
use super::{Extras, Simulation};

struct Game {
    sim: Simulation,
    buttons: Buttons,
}

impl Game {
    /// Flat terrain at Y = 0, with the player at `position`.
    fn new(extras: Extras, position: Vector) -> Self {
        let terrain = Terrain::from_fn(49, 49, 1.0, |_, _| 0.0).unwrap().centred().unwrap();
        let mut sim = Simulation::new(terrain, Vector::ZERO, extras).unwrap();
        sim.teleport(position).unwrap();
        Self { sim, buttons: Buttons::default() }
    }

    fn create_playground(position: Vector) -> Self {
        Self::new(Extras { playground: true, crowd: 0 }, position)
    }

    fn hold_buttons(&mut self, buttons: &[Button], seconds: f32) -> Readout {
        for button in [Forward, Back, Right, Crouch, Ascend, Descend, ToggleFlight] {
            self.buttons.set(button, buttons.contains(&button));
        }
        for _ in 0..(seconds / TICK).round() as u32 {
            self.sim.tick(self.buttons.next_input(0.0)).unwrap();
        }
        Readout::of(&self.sim).unwrap()
    }
}

#[test]
fn the_player_swims_dives_and_leaves_the_lake() {
    let mut game = Game::create_playground(LAKE.with_y(0.0) - Vector::X * (LAKE_RADIUS + 1.0));
    assert_eq!(game.hold_buttons(&[Right], 2.0).mode, MovementMode::Swimming);
    assert!(game.hold_buttons(&[Descend], 1.0).position.y < LAKE_BED_Y + 0.1);
    assert!(game.hold_buttons(&[Ascend], 1.0).position.y > -1.6);
    let readout = game.hold_buttons(&[Right], 2.5);
    assert_eq!((readout.mode, readout.position.y), (MovementMode::Walking, 0.0));
}

#[test]
fn the_ladder_leads_to_the_top_of_its_tower() {
    let mut game = Game::create_playground(LADDER + Vector::Z);
    assert_eq!(game.hold_buttons(&[Forward], 1.0).mode, MovementMode::Climbing);
    game.hold_buttons(&[Forward], 1.0);
    let readout = game.hold_buttons(&[], 1.0);
    assert!((readout.position.y - LADDER_SIZE[1]).abs() < 0.01, "{readout:?}");
}

#[test]
fn the_player_descends_or_releases_the_ladder() {
    for button in [Back, Descend, Crouch] {
        let mut game = Game::create_playground(LADDER + Vector::Z);
        game.hold_buttons(&[Forward], 1.0);
        let readout = game.hold_buttons(&[button], 1.5);
        assert_eq!((readout.mode, readout.position.y), (MovementMode::Walking, 0.0), "{button:?}");
    }
}

#[test]
fn each_press_toggles_flight() {
    let mut game = Game::new(Extras::default(), Vector::ZERO);
    game.hold_buttons(&[ToggleFlight, Ascend], 1.0);
    let readout = game.hold_buttons(&[], 1.0);
    assert!(readout.mode == MovementMode::Flying && readout.position.y > 3.9, "{readout:?}");
    assert_eq!(game.hold_buttons(&[ToggleFlight], 2.0).footing, "grounded");
}

#[test]
fn the_player_skids_on_ice() {
    let mut game = Game::create_playground(ICE_PATCH + Vector::new(-2.0, 0.1, 0.0));
    game.hold_buttons(&[], 0.5);
    let release_x = game.hold_buttons(&[Right], 1.0).position.x;
    assert!(game.hold_buttons(&[], 1.0).position.x > release_x + 0.3);
}

#[test]
fn the_conveyor_carries_an_idle_player() {
    let mut game = Game::create_playground(CONVEYOR + Vector::new(0.0, 0.1, 3.0));
    let [start_z, end_z] = [(); 2].map(|()| game.hold_buttons(&[], 1.0).position.z);
    assert!((start_z - end_z - CONVEYOR_SPEED).abs() < 0.01, "{start_z} to {end_z}");
}

#[test]
fn the_crowd_collides_but_does_not_block_the_player() {
    let mut game = Game::new(Extras { playground: false, crowd: 110 }, Vector::X * -20.0);
    game.hold_buttons(&[], 1.0);
    for _ in 0..100 {
        let player_position = game.hold_buttons(&[Right], 0.1).position;
        let positions: Vec<_> = game.sim.crowd.positions(1.0).chain([player_position]).collect();
        for (index, position) in positions.iter().enumerate() {
            assert!(positions[..index].iter().all(|other| other.distance(*position) > 0.4));
        }
    }
    assert!(game.hold_buttons(&[], 0.0).position.distance(Vector::X * 20.0) < 0.01);
}
