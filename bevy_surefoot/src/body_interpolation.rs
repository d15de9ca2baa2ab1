//! Interpolates rigid bodies as characters are, so that a character stays on its platform on screen.
//!
//! bevy_rapier's `TransformInterpolation` requires `TimestepMode::Interpolated`, whose steps do not
//! coincide with the fixed schedules.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::{CharacterController, SurefootSystems};

/// Keeps a rigid body's `Transform` at its simulated pose in `Update`, for a game that interpolates
/// the body itself.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct NoBodyInterpolation;

/// The translation or the rotation of a body. The game may write one without the other.
struct Channel<T> {
    /// The simulated values before and after the last tick.
    start: T,
    end: T,
    /// The value that the plugin last left in the `Transform`. If that differs, the game wrote it.
    written: T,
}

impl<T: Copy + PartialEq> Channel<T> {
    fn new(value: T) -> Self {
        Self { start: value, end: value, written: value }
    }

    /// Returns the simulated value, or `value` if the game wrote it.
    fn restore_value(&mut self, value: T) -> T {
        *self = Self::new(if value == self.written { self.end } else { value });
        self.end
    }

    fn record_end(&mut self, value: T) {
        (self.end, self.written) = (value, value);
    }

    /// Returns the result of `blend` for `start` and `end`, or `value` if the game wrote it.
    fn interpolate_value(&mut self, value: T, blend: impl FnOnce(T, T) -> T) -> T {
        // Interpolation between equal values can round to a different one.
        if value != self.written || self.start == self.end {
            return value;
        }
        self.written = blend(self.start, self.end);
        self.written
    }
}

#[derive(Component)]
struct BodyInterpolation {
    translation: Channel<Vec3>,
    rotation: Channel<Quat>,
}

impl BodyInterpolation {
    fn new(transform: &Transform) -> Self {
        let Transform { translation, rotation, .. } = *transform;
        Self { translation: Channel::new(translation), rotation: Channel::new(rotation) }
    }
}

pub(crate) fn add_systems(app: &mut App, tick: InternedScheduleLabel) {
    app.register_type::<NoBodyInterpolation>()
        .add_observer(remove_interpolation)
        .add_systems(FixedFirst, restore_poses.in_set(SurefootSystems::Restore))
        .add_systems(tick, record_start_poses.in_set(SurefootSystems::Prepare))
        .add_systems(tick, record_end_poses.in_set(SurefootSystems::Step))
        .add_systems(RunFixedMainLoop, interpolate_poses.in_set(SurefootSystems::Interpolate));
}

type Bodies<'w, 's, Data> = Query<'w, 's, Data, Without<CharacterController>>;

fn restore_poses(mut bodies: Bodies<(&mut BodyInterpolation, &mut Transform)>) {
    for (mut interpolation, mut transform) in &mut bodies {
        let translation = interpolation.translation.restore_value(transform.translation);
        let rotation = interpolation.rotation.restore_value(transform.rotation);
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    }
}

/// A `Transform` written in `FixedUpdate` is the target of a position-based body, whose start pose
/// stays that of `restore_poses`. It is a teleport of any other body.
fn record_start_poses(
    mut commands: Commands,
    mut bodies: Bodies<(Entity, &RigidBody, &Transform, Option<&mut BodyInterpolation>)>,
) {
    for (entity, body, transform, interpolation) in &mut bodies {
        match (body, interpolation) {
            (RigidBody::Fixed, None) | (RigidBody::KinematicPositionBased, Some(_)) => {}
            (_, Some(mut interpolation)) => *interpolation = BodyInterpolation::new(transform),
            (_, None) => _ = commands.entity(entity).try_insert(BodyInterpolation::new(transform)),
        }
    }
}

fn record_end_poses(mut bodies: Bodies<(&mut BodyInterpolation, &Transform)>) {
    for (mut interpolation, transform) in &mut bodies {
        interpolation.translation.record_end(transform.translation);
        interpolation.rotation.record_end(transform.rotation);
    }
}

type IsInterpolated = (Without<CharacterController>, Without<NoBodyInterpolation>);

fn interpolate_poses(
    time: Res<Time<Fixed>>,
    mut bodies: Query<(&mut BodyInterpolation, &mut Transform), IsInterpolated>,
) {
    let fraction = time.overstep_fraction();
    let lerp = |start: Vec3, end| start.lerp(end, fraction);
    let slerp = |start: Quat, end| start.slerp(end, fraction);
    for (mut interpolation, mut transform) in &mut bodies {
        let translation = interpolation.translation.interpolate_value(transform.translation, lerp);
        let rotation = interpolation.rotation.interpolate_value(transform.rotation, slerp);
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    }
}

fn remove_interpolation(event: On<Remove<RigidBody>>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<BodyInterpolation>();
}
