//! The modes, the materials and what a game does to a character.

mod climbing;
mod flying;
mod materials;
mod queries;
mod rendering;
#[cfg(feature = "serde")]
mod snapshots;
mod state;
mod swimming;

use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Material, MaterialTable, Scene, Terrain, WaterVolume};

use crate::support::*;

/// A game with water and materials.
struct Level {
    game: Game,
    water_level: f32,
    water_volumes: Vec<WaterVolume>,
    materials: MaterialTable,
}

impl Level {
    fn new(terrain: Terrain, colliders: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        let game = Game::new(terrain).with_colliders(colliders);
        Self {
            game,
            water_level: f32::NEG_INFINITY,
            water_volumes: Vec::new(),
            materials: MaterialTable::default(),
        }
    }

    /// Inserts `collider` with `material` as index 1.
    fn insert_with_material(
        &mut self,
        collider: ColliderBuilder,
        material: Material,
    ) -> ColliderHandle {
        let handle = self.game.world.colliders.insert(collider);
        self.materials.set_material(1, material).unwrap();
        self.materials.set_collider_material(handle, 1);
        self.game.world.step();
        handle
    }

    fn get_scene(&self) -> Scene<'_> {
        let scene = self.game.get_scene().with_materials(&self.materials);
        scene.with_water_level(self.water_level).with_water_volumes(&self.water_volumes)
    }

    fn run_tick(&mut self, input: Input) -> Tick {
        if !self.game.world.bodies.is_empty() {
            self.game.world.integration_parameters.dt = self.game.dt;
            self.game.world.step();
        }
        let mut player = self.game.player;
        let step =
            self.game.controller.step(&self.get_scene(), &mut player, input, self.game.dt).unwrap();
        self.game.player = player;
        Tick { player, feet: player.position(), step, input }
    }

    fn hold_input(&mut self, seconds: f32, input: Input) -> Trajectory {
        Trajectory(
            (0..(seconds / self.game.dt).round() as usize).map(|_| self.run_tick(input)).collect(),
        )
    }

    /// Teleports the player, and gives it half a second without input.
    fn place_player(&mut self, feet: impl Into<Vector>) {
        self.game.player.teleport(feet).unwrap();
        self.hold_input(0.5, Input::default());
    }
}

fn count_mode_changes(trajectory: &Trajectory) -> usize {
    trajectory.count_ticks(|tick| tick.step.previous_mode.is_some())
}
