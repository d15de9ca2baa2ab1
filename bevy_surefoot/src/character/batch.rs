//! Steps characters where the ECS stores them, without copying them.

use bevy::prelude::*;
use bytemuck::TransparentWrapper;
use surefoot::{Character, CharacterGrid, Controller, Error, Input, Scene, Steps};

use super::{CharacterState, SharedController};
use crate::error::ErrorWriter;

/// Characters that are adjacent in one ECS table, and have the same settings.
pub(super) struct Batch<'a> {
    controller: &'a Controller,
    entities: &'a [Entity],
    characters: &'a mut [Character],
}

impl<'a> Batch<'a> {
    /// The batches in the columns of one table, without the characters that have no controller.
    pub fn split_table(
        mut entities: &'a [Entity],
        controllers: &'a [SharedController],
        states: &'a mut [CharacterState],
    ) -> impl Iterator<Item = Self> {
        let mut characters = CharacterState::peel_slice_mut(states);
        controllers.chunk_by(SharedController::is_same).filter_map(move |controllers| {
            let entities = entities.split_off(..controllers.len())?;
            let characters = characters.split_off_mut(..controllers.len())?;
            Some(Self { controller: controllers[0].get_controller()?, entities, characters })
        })
    }

    /// Returns no reports if the core refuses the whole batch.
    fn step_characters(
        &mut self,
        scene: &Scene,
        inputs: &mut [Input],
        dt: f32,
        errors: &mut ErrorWriter,
    ) -> Steps {
        let mut result = self.controller.step_all(scene, self.characters, inputs, dt);
        if matches!(result, Err(Error::Character { .. })) {
            self.reset_invalid_inputs(scene, inputs, dt, errors);
            result = self.controller.step_all(scene, self.characters, inputs, dt);
        }
        let report = |error: &_| errors.write_error(self.entities[0], "CharacterController", error);
        result.inspect_err(report).unwrap_or_default()
    }

    /// Keeps one character's invalid input from stopping the others.
    #[cold]
    fn reset_invalid_inputs(
        &self,
        scene: &Scene,
        inputs: &mut [Input],
        dt: f32,
        errors: &mut ErrorWriter,
    ) {
        for ((&entity, character), input) in self.entities.iter().zip(&*self.characters).zip(inputs)
        {
            if let Err(error) = self.controller.step(scene, &mut { *character }, *input, dt) {
                errors.write_error(entity, "CharacterInput", error);
                input.velocity = Vec3::ZERO;
            }
        }
    }
}

/// The memory that a tick reuses.
#[derive(Default)]
pub(super) struct Crowd {
    /// The input of each character, in the order of the batches.
    pub inputs: Vec<Input>,
    grid: CharacterGrid,
}

impl Crowd {
    /// Steps `batches`, with collisions between all of their characters. Returns the reports of
    /// each, with the index of its first character.
    pub fn step_batches(
        &mut self,
        mut batches: Vec<Batch>,
        scene: Scene,
        dt: f32,
        errors: &mut ErrorWriter,
    ) -> Vec<(usize, Steps)> {
        self.grid.clear();
        let insert =
            |batch: &mut Batch| self.grid.insert_characters(batch.controller, batch.characters);
        let first_indices = Vec::from_iter(batches.iter_mut().map(insert));
        let scene = scene.with_characters(&self.grid);
        Vec::from_iter(batches.iter_mut().zip(first_indices).map(|(batch, first_index)| {
            let inputs = &mut self.inputs[first_index..][..batch.characters.len()];
            (first_index, batch.step_characters(&scene, inputs, dt, errors))
        }))
    }
}
