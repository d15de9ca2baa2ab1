//! Everything that the viewer does, apart from drawing. Nothing here needs a window.

pub mod brush;
pub mod buttons;
pub mod camera;
pub mod chunk_mesh;
pub mod chunks;
pub mod clock;
pub mod crowd;
pub mod endless;
pub mod player;
pub mod playground;
pub mod posture;
pub mod rapier_controller;
pub mod readout;
pub mod script;
pub mod snippet;
#[cfg(test)]
mod tests;

use surefoot::rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};
use surefoot::{Controller, Error, Input, Scene, Settings, Terrain, Vector};

use self::clock::TICK;
use self::crowd::Crowd;
use self::player::Player;
use self::playground::Playground;
use self::rapier_controller::RapierController;

/// A character that is this far below the lowest ground has fallen through a hole, in metres.
const LOST_DEPTH: f32 = 20.0;

/// What stands on the terrain, besides the player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// It needs level ground around the start.
    pub playground: bool,
    pub crowd: usize,
}

/// The terrain, the rapier world and the characters.
pub struct Simulation {
    pub terrain: Terrain,
    pub world: PhysicsWorld,
    pub controller: Controller,
    pub playground: Playground,
    pub player: Player,
    pub crowd: Crowd,
    /// Rapier's own controller, while it runs beside the player.
    pub rapier_controller: Option<RapierController>,
    start: Vector,
}

impl Simulation {
    pub fn new(mut terrain: Terrain, start: Vector, extras: Extras) -> Result<Self, Error> {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = TICK;
        terrain.attach_to_world(&mut world);
        let playground = if extras.playground {
            Playground::build(&mut world, &mut terrain, start)?
        } else {
            Playground::default()
        };
        let controller = Controller::new(Settings::default())?;
        let player = Player::new(&controller, &mut world, start)?;
        let crowd = Crowd::scatter(&terrain, start, extras.crowd);
        let mut sim = Self {
            terrain,
            world,
            controller,
            playground,
            player,
            crowd,
            rapier_controller: None,
            start,
        };
        // Queries see new colliders only after the world's first step.
        sim.tick(Input::default())?;
        Ok(sim)
    }

    /// One turn of the game loop: step the world, step the characters, apply their effects.
    pub fn tick(&mut self, input: Input) -> Result<(), Error> {
        let Self {
            terrain, world, controller, playground, player, crowd, rapier_controller, ..
        } = self;
        playground.drive(world);
        world.step();

        let scene = Scene::new(terrain).with_colliders(world.query_pipeline());
        let scene = playground.extend_scene(scene);
        player.step(controller, &scene, input)?;
        let crowd_steps = crowd.step(controller, &scene)?;
        if let Some(rapier_controller) = rapier_controller {
            rapier_controller.step(controller, world, &player.character, input);
        }

        let PhysicsWorld { bodies, colliders, .. } = world;
        controller.apply(&player.character, &player.last_step, bodies, colliders);
        controller.apply_all(crowd.characters(), &crowd_steps, bodies, colliders)?;
        self.rescue_the_fallen()
    }

    /// Changes the settings of every character, unless they are invalid.
    pub fn retune(&mut self, settings: Settings) -> Result<(), Error> {
        let controller = Controller::new(settings)?;
        // A step of no length moves nothing, but checks that the body suits the terrain's cells.
        let scene = Scene::new(&self.terrain);
        controller.step(&scene, &mut self.player.character, Input::default(), 0.0)?;
        self.controller = controller;
        Ok(())
    }

    pub fn set_rapier_controller_enabled(&mut self, is_enabled: bool) {
        self.rapier_controller = is_enabled
            .then(|| RapierController::spawn_beside(&self.player.posture.current, &self.terrain));
    }

    pub fn teleport(&mut self, feet: Vector) -> Result<(), Error> {
        self.player.teleport(feet)?;
        self.set_rapier_controller_enabled(self.rapier_controller.is_some());
        Ok(())
    }

    /// Puts the characters and the crates back. Edits to the ground and the settings stay.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.playground.reset(&mut self.world);
        self.crowd = Crowd::scatter(&self.terrain, self.start, self.crowd.characters().len());
        self.teleport(self.start)
    }

    /// The first point of the terrain or of a prop on a ray.
    pub fn pick(&self, ray: &Ray) -> Option<Vector> {
        let on_terrain = self.terrain.cast_ray(ray, f32::MAX).map(|hit| hit.time_of_impact);
        let is_prop = |handle, _: &_| self.playground.owns(handle);
        let props = QueryFilter::new().predicate(&is_prop);
        let on_prop = self.world.cast_ray(ray, on_terrain.unwrap_or(f32::MAX), true, props);
        on_prop.map(|(_, time)| time).or(on_terrain).map(|time| ray.point_at(time))
    }

    fn rescue_the_fallen(&mut self) -> Result<(), Error> {
        let lost_below = self.terrain.bounds().mins.y - LOST_DEPTH;
        if self.player.character.position().y < lost_below {
            self.teleport(self.start)?;
        }
        if self
            .rapier_controller
            .as_ref()
            .is_some_and(|rapier| rapier.posture.current.feet.y < lost_below)
        {
            self.set_rapier_controller_enabled(true);
        }
        self.crowd.rescue(lost_below, self.start)
    }
}
