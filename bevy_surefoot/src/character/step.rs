//! The characters' tick: read their components, step them in batches, and write the results.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::plugin::context::DefaultRapierContext;
use bevy_rapier3d::plugin::context::systemparams::RapierContextMut;
use bevy_rapier3d::prelude::*;
use surefoot::{Character, Input, MAX_COORDINATE, MAX_DT, Scene, Step, Steps};

use super::batch::{Batch, Crowd};
use super::body::BodyParts;
use super::{
    CharacterController, CharacterInput, CharacterJumped, CharacterLanded, CharacterModeChanged,
    CharacterReport, CharacterState, Interpolation, JumpLatch, SharedController,
};
use crate::error::ErrorWriter;
use crate::scene::{Environment, create_query_pipeline};

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct CharacterData {
    entity: Entity,
    controller: &'static SharedController,
    input: &'static CharacterInput,
    latch: &'static mut JumpLatch,
    state: &'static mut CharacterState,
    interpolation: &'static mut Interpolation,
    transform: &'static mut Transform,
    body: Option<(&'static RapierRigidBodyHandle, &'static BodyParts)>,
    report: Option<&'static mut CharacterReport>,
}

#[derive(SystemParam)]
pub(super) struct StepWriters<'w> {
    jumps: MessageWriter<'w, CharacterJumped>,
    landings: MessageWriter<'w, CharacterLanded>,
    mode_changes: MessageWriter<'w, CharacterModeChanged>,
    errors: ErrorWriter<'w>,
}

impl StepWriters<'_> {
    fn write_messages(&mut self, entity: Entity, character: &Character, step: &Step) {
        if let Some(speed) = step.landed {
            self.landings.write(CharacterLanded { entity, speed });
        }
        if step.jumped {
            self.jumps.write(CharacterJumped { entity });
        }
        if let Some(previous_mode) = step.previous_mode {
            let mode = character.get_mode();
            self.mode_changes.write(CharacterModeChanged { entity, previous_mode, mode });
        }
    }
}

pub(super) fn step_characters(
    time: Res<Time<Fixed>>,
    environment: Environment,
    configuration: Single<&RapierConfiguration, With<DefaultRapierContext>>,
    mut rapier: WriteRapierContext,
    mut crowd: Local<Crowd>,
    mut characters: Query<CharacterData>,
    mut writers: StepWriters,
) {
    let Ok(context) = rapier.single() else { return };
    if !configuration.physics_pipeline_active || environment.terrain.is_loading() {
        return characters.iter_mut().for_each(|mut data| {
            data.interpolation.stop_motion();
            data.latch.discard_press(data.input.jump);
        });
    }
    let (scene, dt) = (environment.create_scene(&context).with_fast_bodies(), time.delta_secs());
    read_components(&mut characters, &mut crowd.inputs, &mut writers.errors);
    let Ok(tables) = characters.contiguous_iter_mut() else {
        let cause = "every disabling component must have table storage, and not sparse set storage";
        return writers.errors.write_error(None, "DefaultQueryFilters", cause);
    };
    let batches = tables.flat_map(|table| {
        let (states, _) = ContiguousMut::split(table.state);
        Batch::split_table(table.entity, table.controller, states)
    });
    let steps = crowd.step_batches(batches.collect(), scene, dt, &mut writers.errors);
    if let Ok(context) = rapier.single_mut() {
        write_results(&mut characters, &steps, context, dt, &mut writers);
    }
}

/// Collects the inputs, and applies the game's changes. It reads a state only if it has to.
fn read_components(
    characters: &mut Query<CharacterData>,
    inputs: &mut Vec<Input>,
    errors: &mut ErrorWriter,
) {
    inputs.clear();
    for mut data in characters {
        if data.controller.get_controller().is_none() {
            continue;
        }
        inputs.push(data.latch.bypass_change_detection().take_input(data.input.0));
        let interpolation = data.interpolation.bypass_change_detection();
        if data.state.is_changed() || data.body.is_some() || !interpolation.has_stepped() {
            if let Err(error) = interpolation.follow_state(&mut data.state) {
                errors.write_error(data.entity, "CharacterState", error);
            }
            data.state.set_body(data.body.map(|(handle, _)| handle.0));
        }
        let character = data.state.bypass_change_detection();
        if let Err(error) = interpolation.apply_teleport(character, data.transform.translation) {
            errors.write_error(data.entity, "Transform", error);
        }
    }
}

/// `characters` is iterated in table order, which is that of the batches in `batch_steps`.
fn write_results(
    characters: &mut Query<CharacterData>,
    batch_steps: &[(usize, Steps)],
    mut rapier: RapierContextMut,
    dt: f32,
    writers: &mut StepWriters,
) {
    let (bodies, colliders) = (&mut rapier.rigidbody_set.bodies, &mut rapier.colliders.colliders);
    let mut steps = batch_steps.iter().flat_map(|(first_index, steps)| {
        steps.eventful().map(move |(offset, step)| (first_index + offset, step))
    });
    let (empty_step, mut next_step, mut index) = (Step::default(), steps.next(), 0);
    for mut data in characters {
        let Some(controller) = data.controller.get_controller() else { continue };
        let eventful_step = next_step.as_ref().filter(|entry| entry.0 == index);
        let step = eventful_step.map_or(&empty_step, |entry| &entry.1);
        let interpolation = data.interpolation.bypass_change_detection();
        interpolation.record_step(&data.state, step, dt, &mut data.transform);
        if let Some(report) = &mut data.report {
            report.0.clone_from(step);
        }
        if eventful_step.is_some() || data.body.is_some() {
            controller.apply(&data.state, step, bodies, colliders);
        }
        if eventful_step.is_some() {
            writers.write_messages(data.entity, &data.state, step);
            next_step = steps.next();
        }
        index += 1;
    }
}

/// A push on a multibody link is a force that only the character's next step removes. So a removed
/// character takes one more step, out of reach of every collider.
pub(super) fn release_push(
    event: On<Remove<CharacterController>>,
    characters: Query<(&SharedController, &CharacterState)>,
    mut rapier: WriteRapierContext,
) {
    let mut release = || {
        let (shared, &CharacterState(mut character)) = characters.get(event.entity).ok()?;
        let controller = shared.get_controller()?;
        character.set_body(None);
        character.teleport(Vec3::Y * MAX_COORDINATE).ok()?;
        let scene = Scene::from_colliders(create_query_pipeline(&rapier.single().ok()?));
        let step = controller.step(&scene, &mut character, Input::default(), MAX_DT).ok()?;
        let RapierContextMut { mut rigidbody_set, mut colliders, .. } = rapier.single_mut().ok()?;
        controller.apply(&character, &step, &mut rigidbody_set.bodies, &mut colliders.colliders);
        Some(())
    };
    release();
}
