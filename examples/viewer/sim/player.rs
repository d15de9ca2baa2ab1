//! The player's character.

use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{Character, Controller, Error, Input, Scene, Smoother, Step, Vector};

use super::clock::{Stopwatch, TICK};
use super::posture::{Animation, Movement, Posture};

/// Above the crowd's priority of 0, so that the player pushes the crowd aside.
const PRIORITY: i8 = 1;

/// The half-life of the drawn offset after a stair step, in seconds.
const SMOOTHING_HALF_LIFE: f32 = 0.05;

pub struct Player {
    pub character: Character,
    pub last_step: Step,
    pub posture: Animation,
    pub step_time: Stopwatch,
    smoother: Smoother,
}

impl Player {
    /// A character with a body in the world, so that crates and the crowd meet it.
    pub fn new(
        controller: &Controller,
        world: &mut PhysicsWorld,
        feet: Vector,
    ) -> Result<Self, Error> {
        let mut character = Character::new(feet);
        character.set_priority(PRIORITY);
        controller.attach_body(&mut character, &mut world.bodies, &mut world.colliders)?;
        let height = controller.height_of(&character);
        Ok(Self {
            character,
            last_step: Step::default(),
            posture: Animation::still(Posture { feet, height, ..Posture::default() }),
            step_time: Stopwatch::default(),
            smoother: Smoother::new(&character, SMOOTHING_HALF_LIFE)?,
        })
    }

    pub fn step(
        &mut self,
        controller: &Controller,
        scene: &Scene,
        input: Input,
    ) -> Result<(), Error> {
        let Self { character, last_step, posture, step_time, smoother } = self;
        *last_step = step_time.time(|| controller.step(scene, character, input, TICK))?;
        smoother.record_step(character, last_step, TICK);
        posture.advance(Movement {
            // `posture` interpolates between ticks, because it also follows origin shifts.
            feet: smoother.get_position(1.0),
            height: controller.height_of(character),
            input_velocity: input.velocity,
            grounded: character.is_grounded(),
            turn: last_step.turn,
        });
        Ok(())
    }

    pub fn teleport(&mut self, feet: Vector) -> Result<(), Error> {
        self.character.teleport(feet)?;
        self.smoother = Smoother::new(&self.character, SMOOTHING_HALF_LIFE)?;
        self.posture = Animation::still(Posture { feet, ..self.posture.current });
        Ok(())
    }
}
