//! A character's kinematic body, as bevy_rapier components.

use bevy::prelude::*;
use bevy_rapier3d::plugin::context::DefaultRapierContext;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::geometry::{ColliderBuilder, InteractionGroups};
use surefoot::CHARACTER_DOMINANCE;

use super::{CharacterController, CharacterState, Interpolation, SharedController};
use crate::error::ErrorWriter;

/// Gives a character a kinematic body, so that sensors, rapier's rays and dynamic bodies meet it.
/// Characters collide with each other without one.
///
/// The entity gets a `RigidBody` and a `Sensor` capsule of its full size, so collision events name
/// it. A child has a thinner capsule that is solid to dynamic bodies. The entity's
/// `CollisionGroups` apply to both.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct CharacterBody;

#[derive(Component)]
pub(super) struct BodyParts {
    solid_capsule: Entity,
    /// The game's `Transform`, while the component holds the body's pose for bevy_rapier.
    saved_transform: Option<Transform>,
}

type CapsuleComponents = (Collider, ColliderScale, SolverGroups, ActiveCollisionTypes);

fn create_capsule(builder: ColliderBuilder) -> CapsuleComponents {
    (
        builder.shape.into(),
        ColliderScale::Absolute(Vec3::ONE),
        builder.solver_groups.into(),
        ActiveCollisionTypes::from_bits_retain(builder.active_collision_types.bits()),
    )
}

type BodyInputs<'a> =
    (Entity, &'a SharedController, &'a CharacterState, &'a Interpolation, Option<&'a BodyParts>);

/// Also replaces a solid capsule that the game has despawned along with the other children.
pub(super) fn insert_bodies(
    mut commands: Commands,
    characters: Query<BodyInputs, With<CharacterBody>>,
    colliders: Query<(), With<Collider>>,
) {
    for (entity, shared, state, interpolation, parts) in &characters {
        let is_complete = parts.is_some_and(|parts| colliders.contains(parts.solid_capsule));
        // Before its first step, a character may still be inside the terrain.
        let is_required = !is_complete && interpolation.has_stepped();
        let Some(controller) = shared.get_controller().filter(|_| is_required) else { continue };
        let (_, [outer, inner]) = controller.body_parts(state);
        let solid_capsule =
            commands.spawn((ChildOf(entity), Transform::IDENTITY, create_capsule(inner))).id();
        commands.entity(entity).try_insert((
            BodyParts { solid_capsule, saved_transform: None },
            RigidBody::KinematicPositionBased,
            Dominance::group(CHARACTER_DOMINANCE),
            Sensor,
            create_capsule(outer),
        ));
    }
}

pub(super) fn remove_body(
    event: On<Remove<(CharacterBody, CharacterController)>>,
    mut commands: Commands,
    mut bodies: Query<(&BodyParts, &mut CharacterState)>,
) {
    let Ok((parts, mut state)) = bodies.get_mut(event.entity) else { return };
    state.set_body(None);
    commands.entity(parts.solid_capsule).try_despawn();
    // With the handles gone, a `RigidBody` that the game inserts next gets a new rapier body.
    commands
        .entity(event.entity)
        .try_remove::<(BodyParts, RigidBody, Dominance, Sensor, CapsuleComponents)>()
        .try_remove::<(RapierRigidBodyHandle, RapierColliderHandle)>();
}

type PoseData<'a> =
    (&'a Interpolation, Option<&'a RapierRigidBodyHandle>, &'a mut BodyParts, &'a mut Transform);

/// bevy_rapier moves a body to its transform, so that must be the target of `Controller::apply`.
pub(super) fn set_body_poses(
    rapier: Single<&RapierRigidBodySet, With<DefaultRapierContext>>,
    mut characters: Query<PoseData>,
) {
    for (interpolation, handle, mut parts, mut transform) in &mut characters {
        let body = handle.and_then(|handle| rapier.bodies.get(handle.0));
        let translation =
            body.map_or(interpolation.get_position(), |body| body.next_position().translation);
        parts.bypass_change_detection().saved_transform = Some(*transform);
        let pose = create_upright_pose(&transform).with_translation(translation);
        transform.set_if_neq(pose);
    }
}

/// Keeps the yaw and the scale for the game's child colliders, if they are valid.
fn create_upright_pose(transform: &Transform) -> Transform {
    let Transform { rotation, scale, .. } = *transform;
    let yaw = Vec4::new(0.0, rotation.y, 0.0, rotation.w).normalize_or(Vec4::W);
    let is_scale_valid = scale.is_finite() && scale.min_element() > 0.0;
    Transform::from_rotation(Quat::from_vec4(yaw)).with_scale(if is_scale_valid {
        scale
    } else {
        Vec3::ONE
    })
}

pub(super) fn restore_transforms(mut characters: Query<(&mut BodyParts, &mut Transform)>) {
    for (mut parts, mut transform) in &mut characters {
        if let Some(saved_transform) = parts.bypass_change_detection().saved_transform.take() {
            transform.set_if_neq(saved_transform);
        }
    }
}

type GroupsChanged = Or<(Changed<CollisionGroups>, Added<CharacterState>, Changed<BodyParts>)>;

/// Applies a character's `CollisionGroups` to the character grid and to its solid capsule.
pub(super) fn copy_collision_groups(
    mut commands: Commands,
    mut characters: Query<
        (&CollisionGroups, &mut CharacterState, Option<&BodyParts>),
        GroupsChanged,
    >,
) {
    for (&groups, mut state, parts) in &mut characters {
        state.set_collision_groups(groups.into());
        if let Some(parts) = parts {
            commands.entity(parts.solid_capsule).try_insert(groups);
        }
    }
}

pub(super) fn reset_collision_groups(
    event: On<Remove<CollisionGroups>>,
    mut commands: Commands,
    mut characters: Query<(&mut CharacterState, Option<&BodyParts>)>,
) {
    let Ok((mut state, parts)) = characters.get_mut(event.entity) else { return };
    state.set_collision_groups(InteractionGroups::all());
    if let Some(parts) = parts {
        commands.entity(parts.solid_capsule).try_remove::<CollisionGroups>();
    }
}

type HasOwnPhysics =
    (With<CharacterController>, Without<CharacterBody>, Or<(With<RigidBody>, With<Collider>)>);

pub(super) fn check_components(characters: Query<Entity, HasOwnPhysics>, mut errors: ErrorWriter) {
    for entity in characters.iter() {
        let cause = "the game's `RigidBody` or `Collider` on this entity obstructs the character; \
            replace them with `CharacterBody`";
        errors.write_error(entity, "CharacterController", cause);
    }
}
