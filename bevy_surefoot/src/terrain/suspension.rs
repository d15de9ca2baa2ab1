//! Keeps dynamic bodies from falling where the terrain is not loaded.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use bevy_rapier3d::prelude::*;

use super::ActiveTerrain;

/// Marks a `RigidBodyDisabled` as the plugin's, and not the game's.
#[derive(Component)]
pub(super) struct Suspended;

type EnabledOrSuspended = Or<(Without<RigidBodyDisabled>, With<Suspended>)>;

pub(super) fn suspend_bodies(
    mut commands: Commands,
    terrain: ActiveTerrain,
    bodies: Query<(Entity, &RigidBody, Has<Suspended>), EnabledOrSuspended>,
    suspended_bodies: Query<(), With<Suspended>>,
    transforms: TransformHelper,
) {
    if terrain.chunks.is_empty() && !terrain.is_loading() && suspended_bodies.is_empty() {
        return;
    }
    for (entity, body, is_suspended) in &bodies {
        let is_unsupported = *body == RigidBody::Dynamic
            && (transforms.compute_global_transform(entity))
                .is_ok_and(|transform| terrain.is_missing_at(transform.translation()));
        if is_unsupported && !is_suspended {
            commands.entity(entity).try_insert((Suspended, RigidBodyDisabled));
        } else if is_suspended && !is_unsupported {
            commands.entity(entity).try_remove::<(Suspended, RigidBodyDisabled)>();
        }
    }
}
