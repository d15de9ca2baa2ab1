//! The plugin, and the order of its systems around bevy_rapier's.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy::transform::systems::{StaticTransformOptimizations, mark_dirty_trees};
use bevy_rapier3d::plugin::RapierTransformPropagateSet;
use bevy_rapier3d::plugin::context::DefaultRapierContext;
use bevy_rapier3d::prelude::*;

use crate::error::{ErrorWriter, log_errors};
use crate::{SurefootError, body_interpolation, character, scene, terrain};

/// Moves characters and maintains terrains on Bevy's fixed timestep.
///
/// It adds `RapierPhysicsPlugin` in `FixedPostUpdate`. To configure that plugin, add it first, in
/// `FixedPostUpdate` or `FixedUpdate`. The tick then runs in that schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct SurefootPlugin;

/// The plugin's system sets. A tick runs `Restore`, `Prepare`, bevy_rapier's sets and `Step`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SurefootSystems {
    /// In `FixedFirst`. It sets the `Transform` of characters and rigid bodies to the simulated pose.
    Restore,
    /// Before bevy_rapier's sets. It applies settings, streams chunks and updates tile colliders.
    Prepare,
    /// After bevy_rapier's sets. It steps the characters and writes their messages.
    Step,
    /// Once a frame, between the ticks and `Update`. It interpolates characters and rigid bodies.
    Interpolate,
    /// Once a frame, in `PostUpdate`. It updates the terrain's tile entities and their meshes.
    UpdateTiles,
}

/// The phases of [`SurefootSystems::Step`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StepSystems {
    /// Records the handles that bevy_rapier has just created.
    ReadHandles,
    MoveCharacters,
}

impl Plugin for SurefootPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<SurefootError>().add_systems(Last, log_errors);
        if !has_physics_plugin(app) {
            app.add_plugins(
                RapierPhysicsPlugin::<NoUserData>::default().in_schedule(FixedPostUpdate),
            );
        }
        let tick = find_physics_schedule(app).unwrap_or_else(|| {
            // The game's systems still need the messages and resources, so all is registered.
            app.add_systems(Startup, report_variable_timestep);
            UnusedSchedule.intern()
        });
        configure_sets(app, tick);
        app.add_systems(
            tick,
            (copy_timestep, install_contact_dispatcher).in_set(SurefootSystems::Prepare),
        );
        complete_transform_propagation(app, tick);
        character::add_systems(app, tick);
        body_interpolation::add_systems(app, tick);
        terrain::add_systems(app, tick);
        scene::add_systems(app, tick);
        #[cfg(feature = "assets")]
        crate::assets::add_systems(app);
    }
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct UnusedSchedule;

/// `RapierPhysicsPlugin` is generic over its hooks, so this looks for a resource that it inserts.
fn has_physics_plugin(app: &App) -> bool {
    app.world().contains_resource::<Messages<CollisionEvent>>()
}

fn find_physics_schedule(app: &App) -> Option<InternedScheduleLabel> {
    [FixedPostUpdate.intern(), FixedUpdate.intern()].into_iter().find(|&label| {
        app.get_schedule(label).is_some_and(|schedule| {
            schedule.graph().system_sets.contains(PhysicsSet::StepSimulation)
        })
    })
}

fn configure_sets(app: &mut App, tick: InternedScheduleLabel) {
    let step_phases = (StepSystems::ReadHandles, StepSystems::MoveCharacters);
    app.configure_sets(tick, SurefootSystems::Prepare.before(PhysicsSet::SyncBackend))
        .configure_sets(tick, SurefootSystems::Step.after(PhysicsSet::Writeback))
        .configure_sets(tick, step_phases.chain().in_set(SurefootSystems::Step))
        .configure_sets(
            RunFixedMainLoop,
            SurefootSystems::Interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .configure_sets(
            PostUpdate,
            SurefootSystems::UpdateTiles.before(TransformSystems::Propagate),
        );
}

/// bevy_rapier propagates transforms without `mark_dirty_trees`. With `multi_threaded`, it would then
/// miss a tick's change to a body that has a parent or children.
fn complete_transform_propagation(app: &mut App, tick: InternedScheduleLabel) {
    let system = mark_dirty_trees.run_if(resource_exists::<StaticTransformOptimizations>);
    app.add_systems(
        tick,
        system.in_set(PhysicsSet::SyncBackend).before(RapierTransformPropagateSet),
    );
}

fn report_variable_timestep(mut errors: ErrorWriter) {
    let cause = "it runs in neither `FixedPostUpdate` nor `FixedUpdate`, so no character moves; \
        add it with `.in_schedule(FixedPostUpdate)`, or let `SurefootPlugin` add it";
    errors.write_error(None, "RapierPhysicsPlugin", cause);
}

/// Platforms carry characters correctly only if rapier and surefoot use the same `dt`.
fn copy_timestep(time: Res<Time<Fixed>>, mut mode: ResMut<TimestepMode>) {
    let (TimestepMode::Fixed { substeps, .. }
    | TimestepMode::Variable { substeps, .. }
    | TimestepMode::Interpolated { substeps, .. }) = *mode;
    mode.set_if_neq(TimestepMode::Fixed { dt: time.delta_secs(), substeps });
}

fn install_contact_dispatcher(
    mut simulation: Single<&mut RapierContextSimulation, Added<DefaultRapierContext>>,
) {
    surefoot::install_contact_dispatcher(&mut simulation.narrow_phase);
}
