//! Reports of invalid input. Bevy panics on an error that a system returns, so these are messages.

use std::collections::HashSet;
use std::fmt::{self, Display};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// An invalid value that the plugin has not applied. It is also logged, once while it repeats.
#[derive(Message, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SurefootError {
    /// The entity that has the value, or `None` for a resource or a plugin.
    pub entity: Option<Entity>,
    /// The name of the component, resource or plugin.
    pub type_name: &'static str,
    /// What is invalid, with the valid range if there is one.
    pub cause: String,
}

impl Display for SurefootError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, type_name, cause } = self;
        match entity {
            Some(entity) => write!(formatter, "`{type_name}` of entity {entity}: {cause}"),
            None => write!(formatter, "`{type_name}`: {cause}"),
        }
    }
}

impl std::error::Error for SurefootError {}

#[derive(SystemParam)]
pub(crate) struct ErrorWriter<'w>(MessageWriter<'w, SurefootError>);

impl ErrorWriter<'_> {
    #[cold]
    pub fn write_error(
        &mut self,
        entity: impl Into<Option<Entity>>,
        type_name: &'static str,
        cause: impl Display,
    ) {
        let cause = cause.to_string().trim_end().to_owned();
        self.0.write(SurefootError { entity: entity.into(), type_name, cause });
    }
}

/// Skips the errors of the last frame that had any, so that one on every tick is logged once.
pub(crate) fn log_errors(
    mut errors: PopulatedMessageReader<SurefootError>,
    mut previous_errors: Local<HashSet<SurefootError>>,
) {
    let mut current_errors = HashSet::new();
    for error in errors.read() {
        if current_errors.insert(error.clone()) && !previous_errors.contains(error) {
            log::error!("{error}");
        }
    }
    *previous_errors = current_errors;
}
