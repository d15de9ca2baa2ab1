//! Many characters in one call.

mod grid;
mod steps;

use multiversion::multiversion;
use rapier3d::dynamics::RigidBodySet;
use rapier3d::geometry::ColliderSet;

use self::steps::Run;
pub use self::steps::Steps;
use crate::character::check_character;
use crate::error::check_length;
use crate::math::prefetch;
use crate::model::{Stance, is_within_speed_limit};
use crate::movement::{get_max_query_radius, step_character};
use crate::query::ColliderGrid;
use crate::{Character, Controller, Error, Input, Scene};

/// How many characters ahead the ground is fetched: about as long as main memory takes.
const LOOKAHEAD: usize = 24;

impl Controller {
    /// Steps each character with the input of the same index, to the same bits as
    /// [`Controller::step`] would.
    ///
    /// With the `parallel` feature, a large crowd is spread over rayon's threads, unless the
    /// scene's filter has a predicate.
    ///
    /// # Errors
    /// If the slices differ in length, or as [`Controller::step`], with the index of the first
    /// invalid character. No character has moved then.
    #[inline]
    pub fn step_all(
        &self,
        scene: &Scene,
        characters: &mut [Character],
        inputs: &[Input],
        dt: f32,
    ) -> Result<Steps, Error> {
        check_length("inputs", inputs.len(), characters.len())?;
        self.check_tick(scene, dt)?;
        let len = characters.len();
        let positions = characters.iter().map(|character| character.state.position_xz);
        let query_radius = get_max_query_radius(&self.parameters) + scene.max_kinematic_speed * dt;
        let collider_grid = ColliderGrid::new(scene, positions, query_radius);
        let scene = &Scene { collider_grid: collider_grid.as_ref(), ..*scene };
        #[cfg(feature = "parallel")]
        if len > parallel::get_task_size(scene)
            && let Some(scene) = scene.create_sync_factory()
        {
            return Ok(Steps {
                len,
                runs: parallel::step_all(self, scene, characters, inputs, dt)?,
            });
        }
        check_all(0, characters, inputs, dt)?;
        let run = step_run(self, scene, 0, characters, inputs, dt);
        Ok(Steps { len, runs: run.map_or_else(Vec::new, |run| vec![run]) })
    }

    /// As [`Controller::apply`] for each character of a crowd.
    ///
    /// # Errors
    /// If the reports are not from a crowd of this size.
    pub fn apply_all(
        &self,
        characters: &[Character],
        steps: &Steps,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
    ) -> Result<(), Error> {
        check_length("characters", characters.len(), steps.len)?;
        let mut eventful = steps.eventful().peekable();
        for (index, character) in characters.iter().enumerate() {
            let step = eventful.next_if(|entry| entry.0 == index).map(|entry| entry.1);
            self.apply(character, &step.unwrap_or_default(), bodies, colliders);
        }
        Ok(())
    }
}

/// Steps the characters from index `first` on. AVX changes no bits, and saves instructions.
#[multiversion(targets("x86_64+avx2"))]
fn step_run(
    controller: &Controller,
    scene: &Scene,
    first: usize,
    characters: &mut [Character],
    inputs: &[Input],
    dt: f32,
) -> Option<Run> {
    let mut run = Run::default();
    let inputs = &inputs[..characters.len()];
    if dt == 0.0 {
        return None;
    }
    for offset in 0..characters.len() {
        if let Some([next, .., last]) = characters.get(offset + LOOKAHEAD..offset + 2 * LOOKAHEAD) {
            prefetch(&last.state.position_xz);
            if let Some(grid) = scene.grid {
                grid.prefetch(next.state.position_xz, controller.settings().radius);
            }
            controller.prefetch_terrain(scene, next, &inputs[offset + LOOKAHEAD], dt);
        }
        step_character(
            &controller.parameters,
            scene,
            &mut characters[offset].state,
            &inputs[offset],
            dt,
            #[inline(always)]
            |step| run.record(first + offset, step),
        );
    }
    run.into_non_empty()
}

#[inline]
fn check_all(
    first: usize,
    characters: &[Character],
    inputs: &[Input],
    dt: f32,
) -> Result<(), Error> {
    let is_known_valid = |(character, input): (&Character, &Input)| {
        character.state.stance != Stance::PendingSpawn
            && is_within_speed_limit(input.get_velocity(dt))
    };
    if characters.iter().zip(inputs).all(is_known_valid) {
        Ok(())
    } else {
        find_error(first, characters, inputs, dt)
    }
}

#[cold]
fn find_error(
    first: usize,
    characters: &[Character],
    inputs: &[Input],
    dt: f32,
) -> Result<(), Error> {
    characters.iter().zip(inputs).enumerate().try_for_each(|(offset, (character, input))| {
        check_character(character, input, dt)
            .map_err(|cause| Error::Character { index: first + offset, cause: cause.into() })
    })
}

#[cfg(feature = "parallel")]
mod parallel {
    use rayon::prelude::*;

    use super::{Character, Controller, Error, Input, Run, Scene, check_all, step_run};

    /// Inputs that one thread checks. Fewer are checked sooner than a thread wakes.
    const CHECKS: usize = 1 << 16;

    /// Characters in one thread's task: some tens of microseconds of work.
    #[inline]
    pub fn get_task_size(scene: &Scene) -> usize {
        if scene.get_bare_terrain().is_none() { 256 } else { 2048 }
    }

    pub fn step_all<'a>(
        controller: &Controller,
        scene: impl Fn() -> Scene<'a> + Sync,
        characters: &mut [Character],
        inputs: &[Input],
        dt: f32,
    ) -> Result<Vec<Run>, Error> {
        let checks = characters.par_chunks(CHECKS).zip(inputs.par_chunks(CHECKS)).enumerate();
        let error = checks.find_map_first(|(task, (characters, inputs))| {
            check_all(task * CHECKS, characters, inputs, dt).err()
        });
        error.map_or(Ok(()), Err)?;
        let size = get_task_size(&scene());
        let tasks = characters.par_chunks_mut(size).zip(inputs.par_chunks(size)).enumerate();
        let run = |(task, (characters, inputs))| {
            step_run(controller, &scene(), task * size, characters, inputs, dt)
        };
        Ok(tasks.filter_map(run).collect())
    }
}
