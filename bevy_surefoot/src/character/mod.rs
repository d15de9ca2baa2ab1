//! Characters: their components, messages and systems.

mod batch;
mod body;
mod controllers;
mod input;
mod interpolation;
mod settings;
mod step;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use bytemuck::TransparentWrapper;
use surefoot::{Character, MovementMode, Step};

pub use self::body::CharacterBody;
use self::controllers::{Controllers, Partitions, SharedController};
pub use self::input::CharacterInput;
use self::input::JumpLatch;
use self::interpolation::Interpolation;
pub use self::settings::{CharacterController, Edge, SlopeSpeed};
use crate::SurefootSystems;
use crate::error::ErrorWriter;
use crate::plugin::StepSystems;

/// A character's simulated state. Read its footing and velocity, or call `launch` and the other
/// methods of [`Character`]. Assigning a saved `Character` restores it.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect, TransparentWrapper,
)]
#[reflect(opaque, Component, Clone, Debug, Default)]
#[repr(transparent)]
pub struct CharacterState(pub Character);

impl Default for CharacterState {
    fn default() -> Self {
        Self(Character::new(Vec3::ZERO))
    }
}

/// Add this to a character to get the whole [`Step`] of its last tick, such as what it hit and
/// whether it is crushed. `RapierContextColliders::collider_entity` gives a handle's entity.
#[derive(Component, Clone, Debug, Default, PartialEq, Deref)]
pub struct CharacterReport(Step);

/// A character has started a jump.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterJumped {
    /// The character.
    pub entity: Entity,
}

/// A character has landed.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterLanded {
    /// The character.
    pub entity: Entity,
    /// The vertical speed of the impact, in m/s.
    pub speed: f32,
}

/// A character's [`MovementMode`] has changed.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterModeChanged {
    /// The character.
    pub entity: Entity,
    /// The mode before the tick.
    pub previous_mode: MovementMode,
    /// The mode after the tick.
    pub mode: MovementMode,
}

pub(crate) fn add_systems(app: &mut App, tick: InternedScheduleLabel) {
    let prepare = (
        controllers::assign_controllers,
        check_parents,
        body::check_components,
        body::set_body_poses,
    );
    let step = (body::restore_transforms, step::step_characters, body::insert_bodies);
    let interpolate = (input::latch_jumps, interpolation::interpolate_transforms);
    app.register_type::<CharacterController>()
        .register_type::<CharacterInput>()
        .register_type::<CharacterState>()
        .register_type::<CharacterBody>()
        .add_message::<CharacterJumped>()
        .add_message::<CharacterLanded>()
        .add_message::<CharacterModeChanged>()
        .init_resource::<Controllers>()
        .add_observer(remove_state)
        .add_observer(step::release_push)
        .add_observer(body::remove_body)
        .add_observer(body::reset_collision_groups)
        .add_systems(FixedFirst, interpolation::restore_transforms.in_set(SurefootSystems::Restore))
        .add_systems(tick, prepare.chain().in_set(SurefootSystems::Prepare))
        .add_systems(tick, body::copy_collision_groups.in_set(SurefootSystems::Prepare))
        .add_systems(tick, step.chain().in_set(StepSystems::MoveCharacters))
        .add_systems(RunFixedMainLoop, interpolate.in_set(SurefootSystems::Interpolate));
}

/// An entity that gets a `CharacterController` again then starts at rest, at its `Transform`.
fn remove_state(event: On<Remove<CharacterController>>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<(
        CharacterState,
        SharedController,
        Partitions,
        Interpolation,
        JumpLatch,
    )>();
}

type NewlyParented =
    (With<CharacterController>, Or<(Changed<ChildOf>, Added<CharacterController>)>);

fn check_parents(
    characters: Query<(Entity, &ChildOf), NewlyParented>,
    transforms: TransformHelper,
    mut errors: ErrorWriter,
) {
    for (entity, child_of) in &characters {
        let parent = child_of.parent();
        let transform = transforms.compute_global_transform(parent);
        if transform.is_ok_and(|transform| transform != GlobalTransform::IDENTITY) {
            let cause = format!(
                "a character's `Transform` is in world coordinates, so its parent {parent} must \
                have the identity transform"
            );
            errors.write_error(entity, "ChildOf", cause);
        }
    }
}
