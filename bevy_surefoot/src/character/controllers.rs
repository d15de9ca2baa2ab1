//! One shared `Controller` for each distinct set of settings.

use std::sync::Arc;

use bevy::prelude::*;
use surefoot::Controller;

use super::CharacterController;
use crate::error::ErrorWriter;

/// A character's entry in [`Controllers`]. It is `None` until the character has had valid settings.
#[derive(Component, Default)]
pub(super) struct SharedController(Option<Arc<Controller>>);

impl SharedController {
    pub fn get_controller(&self) -> Option<&Controller> {
        self.0.as_deref()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

#[derive(Resource, Default)]
pub(super) struct Controllers(Vec<Arc<Controller>>);

impl Controllers {
    /// The index of the controller with these settings. A new one replaces an unused one if there
    /// is any, so that animated settings do not grow the list.
    fn find_or_insert(&mut self, controller: Controller) -> usize {
        let is_equal = |other: &Arc<Controller>| other.settings() == controller.settings();
        if let Some(index) = self.0.iter().position(is_equal) {
            return index;
        }
        if let Some(index) = self.0.iter().position(|other| Arc::strong_count(other) == 1) {
            self.0[index] = Arc::new(controller);
            return index;
        }
        self.0.push(Arc::new(controller));
        self.0.len() - 1
    }
}

/// Moves a character to another ECS table. Characters with different settings then do not
/// interleave in memory, whatever the order of their spawns, and batches stay long.
#[derive(Component)]
pub(super) struct Partition<const INDEX: u8>;

macro_rules! define_partitions {
    ($($index:literal),*) => {
        pub(super) type Partitions = ($(Partition<$index>,)*);

        /// The first controller needs no marker. Beyond the last, controllers share the markers.
        const INSERT_PARTITION: &[fn(&mut EntityCommands)] =
            &[|_| {}, $(|entity| _ = entity.try_insert(Partition::<$index>),)*];
    };
}

define_partitions!(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

pub(super) fn assign_controllers(
    mut commands: Commands,
    mut controllers: ResMut<Controllers>,
    mut characters: Query<
        (Entity, &CharacterController, &mut SharedController),
        Changed<CharacterController>,
    >,
    mut errors: ErrorWriter,
) {
    for (entity, settings, mut shared) in &mut characters {
        let report = |error: &_| errors.write_error(entity, "CharacterController", error);
        let Ok(controller) = settings.create_controller().inspect_err(report) else { continue };
        let index = controllers.find_or_insert(controller);
        let assigned = SharedController(Some(Arc::clone(&controllers.0[index])));
        if !assigned.is_same(&shared) {
            *shared = assigned;
            let insert_partition = INSERT_PARTITION[index % INSERT_PARTITION.len()];
            insert_partition(commands.entity(entity).try_remove::<Partitions>());
        }
    }
}
