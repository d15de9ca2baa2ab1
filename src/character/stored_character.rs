//! The stored form of a character.
//!
//! Vectors and handles are plain arrays, so no upgrade of glam or rapier can change the format.

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::{InteractionGroups, InteractionTestMode};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Character;
use crate::error::{check_point, check_range};
use crate::math::{Vec3Swizzles, Vector, at_height};
use crate::model::{GridKey, Layer, MAX_SCALE, MovementBase, MovementState, Push, Stance};
use crate::movement::MIN_SLIDE_GRADIENT;
use crate::{Error, MAX_SPEED};

/// A launch, a jump and a platform may add up to more than any one of them, in m/s.
const MAX_STORED_SPEED: f32 = 4.0 * MAX_SPEED;

/// An index and a generation.
type StoredHandle = (u32, u32);

/// Each version of the format is a variant, and is never changed.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Character")]
pub(super) enum StoredCharacter {
    V1(FieldsV1),
    V2(FieldsV1, AdditionsV2),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FieldsV1 {
    feet: [f32; 3],
    residual: [f32; 3],
    steering: [f32; 2],
    momentum: [f32; 2],
    rise: f32,
    gradient: [f32; 2],
    base: f32,
    coyote_left: f32,
    buffer_left: f32,
    #[serde(with = "StoredStance")]
    stance: Stance,
    layer: Layer,
    jump_held: bool,
    jump_open: bool,
    crouching: bool,
    /// The handle of the movement base, the feet in its frame, and its yaw.
    anchor: Option<(StoredHandle, [f32; 3], f32)>,
    body: Option<StoredHandle>,
}

/// Each group is `None` while it has its default, which keeps a binary snapshot short.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AdditionsV2 {
    /// Those from a movement base, from a slope and from the input.
    vertical_velocities: Option<[f32; 3]>,
    /// Those of gravity, the jump speed, the height and the target height.
    scales: Option<[f32; 4]>,
    base_velocity: Option<[f32; 3]>,
    /// The heading along X and Z, and the squeeze time.
    crowding: Option<[f32; 3]>,
    /// The memberships, the filter, and whether one match of the two is enough.
    groups: Option<(u32, u32, bool)>,
    priority: i8,
    grid_key: Option<GridKey>,
    collider_material: Option<u8>,
    crush_normal: Option<[f32; 3]>,
    was_moved: bool,
    /// The handle of the pushed body, and the force and the torque on it.
    push: Option<(StoredHandle, Option<[[f32; 3]; 2]>)>,
}

impl AdditionsV2 {
    fn new(state: &MovementState) -> Self {
        fn omit_default<const N: usize>(values: [f32; N], default: f32) -> Option<[f32; N]> {
            values.iter().any(|value| value.to_bits() != default.to_bits()).then_some(values)
        }
        let InteractionGroups { memberships, filter, test_mode } = state.groups;
        let groups = (memberships.bits(), filter.bits(), test_mode == InteractionTestMode::Or);
        Self {
            vertical_velocities: omit_default(
                [
                    state.base_vertical_velocity,
                    state.slope_vertical_velocity,
                    state.input_vertical_velocity,
                ],
                0.0,
            ),
            scales: omit_default(
                [
                    state.gravity_scale,
                    state.jump_scale,
                    state.height_scale,
                    state.target_height_scale,
                ],
                1.0,
            ),
            base_velocity: state.base.and_then(|base| omit_default(base.velocity.into(), 0.0)),
            crowding: omit_default([state.heading.x, state.heading.y, state.squeeze_time], 0.0),
            groups: (state.groups != InteractionGroups::all()).then_some(groups),
            priority: state.priority,
            grid_key: state.grid_key,
            collider_material: state.collider_material,
            crush_normal: state.is_crushed.then_some(state.crush_normal.into()),
            was_moved: state.was_moved,
            push: state.push.map(|push| {
                (push.body.into_raw_parts(), push.force.map(|pair| pair.map(Into::into)))
            }),
        }
    }

    fn get_groups(&self) -> InteractionGroups {
        self.groups.map_or(InteractionGroups::all(), |(memberships, filter, is_or)| {
            let test_mode = if is_or { InteractionTestMode::Or } else { InteractionTestMode::And };
            InteractionGroups::new(memberships.into(), filter.into(), test_mode)
        })
    }
}

/// The names and the order are part of the format.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Stance", rename = "Stance")]
enum StoredStance {
    Standing,
    #[serde(rename = "Riding")]
    OnSteepGround,
    #[serde(rename = "Leaning")]
    OnTerrainEdge,
    Wedged,
    Sliding,
    Airborne,
    #[serde(rename = "Arriving")]
    PendingSpawn,
    Flying,
    Swimming,
    Climbing,
}

impl Serialize for Character {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = &self.state;
        let fields = FieldsV1 {
            feet: state.get_position().into(),
            residual: at_height(state.residual_xz, state.residual_y).into(),
            steering: state.input_velocity.into(),
            momentum: state.external_velocity.into(),
            rise: state.vertical_velocity,
            gradient: state.gradient.into(),
            base: state.support_y,
            coyote_left: state.coyote_time_left,
            buffer_left: state.jump_buffer_left,
            stance: state.stance,
            layer: state.layer,
            jump_held: state.is_jump_held,
            jump_open: state.can_shorten_jump,
            crouching: state.is_crouching,
            anchor: state
                .base
                .map(|base| (base.body.into_raw_parts(), base.local_position.into(), base.yaw)),
            body: state.body.map(RigidBodyHandle::into_raw_parts),
        };
        StoredCharacter::V2(fields, AdditionsV2::new(state)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Character {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredCharacter::deserialize(deserializer)?.into_character().map_err(D::Error::custom)
    }
}

impl StoredCharacter {
    pub(super) fn into_character(self) -> Result<Character, Error> {
        let state = match self {
            Self::V1(fields) => restore_state(&fields, &AdditionsV2::default()),
            Self::V2(fields, additions) => restore_state(&fields, &additions),
        };
        let character = Character { state };
        check_state(&character).map(|()| character)
    }
}

fn restore_state(fields: &FieldsV1, additions: &AdditionsV2) -> MovementState {
    let to_handle = |(index, generation)| RigidBodyHandle::from_raw_parts(index, generation);
    let (position, residual) = (Vector::from(fields.feet), Vector::from(fields.residual));
    let [base_vertical_velocity, slope_vertical_velocity, input_vertical_velocity] =
        additions.vertical_velocities.unwrap_or_default();
    let [gravity_scale, jump_scale, height_scale, target_height_scale] =
        additions.scales.unwrap_or([1.0; 4]);
    let [heading_x, heading_z, squeeze_time] = additions.crowding.unwrap_or_default();
    MovementState {
        position_xz: position.xz(),
        position_y: position.y,
        residual_xz: residual.xz(),
        residual_y: residual.y,
        input_velocity: fields.steering.into(),
        external_velocity: fields.momentum.into(),
        vertical_velocity: fields.rise,
        base_vertical_velocity,
        slope_vertical_velocity,
        input_vertical_velocity,
        gravity_scale,
        jump_scale,
        height_scale,
        target_height_scale,
        heading: [heading_x, heading_z].into(),
        squeeze_time,
        groups: additions.get_groups(),
        priority: additions.priority,
        grid_key: additions.grid_key,
        collider_material: additions.collider_material,
        was_moved: additions.was_moved,
        gradient: fields.gradient.into(),
        support_y: fields.base,
        coyote_time_left: fields.coyote_left,
        jump_buffer_left: fields.buffer_left,
        stance: fields.stance,
        layer: fields.layer,
        is_jump_held: fields.jump_held,
        can_shorten_jump: fields.jump_open,
        is_crouching: fields.crouching,
        is_crushed: additions.crush_normal.is_some(),
        crush_normal: additions.crush_normal.unwrap_or_default().into(),
        base: fields.anchor.map(|(body, local_position, yaw)| MovementBase {
            body: to_handle(body),
            local_position: local_position.into(),
            yaw,
            velocity: additions.base_velocity.unwrap_or_default().into(),
        }),
        push: additions.push.map(|(body, force)| Push {
            body: to_handle(body),
            force: force.map(|pair| pair.map(Into::into)),
        }),
        body: fields.body.map(to_handle),
    }
}

/// Rejects a state that no step can produce. The errors use the stored field names.
fn check_state(character: &Character) -> Result<(), Error> {
    character.check_position()?;
    let state = &character.state;
    let max_residual = 1.0 + 4.0 * f32::EPSILON * character.position().abs().max_element();
    let min_slope = if state.stance == Stance::Sliding { MIN_SLIDE_GRADIENT } else { 0.0 };
    let (speeds, velocities) = (0.0..=MAX_STORED_SPEED, -MAX_STORED_SPEED..=MAX_STORED_SPEED);
    let ranges = [
        (
            "the length of `residual`",
            at_height(state.residual_xz, state.residual_y).length(),
            0.0..=max_residual,
        ),
        ("the length of `steering`", state.input_velocity.length(), speeds.clone()),
        ("the length of `momentum`", state.external_velocity.length(), speeds.clone()),
        ("`rise`", state.vertical_velocity, velocities.clone()),
        ("`vertical_velocities[0]`", state.base_vertical_velocity, velocities.clone()),
        ("`vertical_velocities[1]`", state.slope_vertical_velocity, speeds.clone()),
        ("`vertical_velocities[2]`", state.input_vertical_velocity, velocities),
        ("`scales[0]`", state.gravity_scale, 0.0..=MAX_SCALE),
        ("`scales[1]`", state.jump_scale, 0.0..=MAX_SCALE),
        ("`scales[2]`", state.height_scale, 0.0..=state.target_height_scale),
        ("`scales[3]`", state.target_height_scale, 0.0..=MAX_SCALE),
        ("the length of the heading", state.heading.length(), 0.0..=1.001),
        ("the length of `crush_normal`", state.crush_normal.length(), 0.0..=1.001),
        ("the squeeze time", state.squeeze_time, 0.0..=f32::MAX),
        (
            "the length of `base_velocity`",
            state.base.map_or(0.0, |base| base.velocity.length()),
            speeds,
        ),
        ("the length of `gradient`", state.gradient.length(), min_slope..=f32::MAX),
        ("`base`", state.support_y, f32::MIN..=f32::MAX),
        ("`coyote_left`", state.coyote_time_left, 0.0..=f32::MAX),
        ("`buffer_left`", state.jump_buffer_left, 0.0..=f32::MAX),
    ];
    ranges.into_iter().try_for_each(|(name, value, range)| check_range(name, value, range))?;
    let forces = state.push.and_then(|push| push.force).into_iter().flatten();
    forces.into_iter().try_for_each(|force| {
        check_range("the length of a force of `push`", force.length(), 0.0..=f32::MAX)
    })?;
    state.base.map_or(Ok(()), |base| {
        check_point("a coordinate of `anchor`", base.local_position)?;
        check_range("the yaw of `anchor`", base.yaw, f32::MIN..=f32::MAX)
    })
}
