//! The stored forms of settings and inputs.
//!
//! Text formats name their fields, so a missing one takes its default. Binary formats have a
//! version, and each version's fields are never changed.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::check_velocity;
use crate::{Edge, Input, MovementMode, Settings, SlopeSpeed};

/// Declares the text form and binary version 1 from the fields of version 1.
macro_rules! declare_settings_formats {
    ($($field:ident: $type:ty),*) => {
        /// The compiler checks that these are the fields of `Settings`.
        #[derive(Serialize, Deserialize)]
        #[serde(remote = "Settings", rename = "Settings", default = "Settings::default", deny_unknown_fields)]
        struct TextSettings {
            $($field: $type,)*
            snap_to_ground: bool,
        }

        #[derive(Serialize, Deserialize)]
        struct SettingsV1 {
            $($field: $type),*
        }

        impl From<Settings> for SettingsV1 {
            fn from(settings: Settings) -> Self {
                Self { $($field: settings.$field),* }
            }
        }

        impl From<SettingsV1> for Settings {
            fn from(stored: SettingsV1) -> Self {
                Self { $($field: stored.$field,)* ..Self::default() }
            }
        }
    };
}

declare_settings_formats! {
    radius: f32,
    height: f32,
    crouch_share: f32,
    max_slope: f32,
    step_height: f32,
    snap_distance: f32,
    gravity: f32,
    terminal_speed: f32,
    jump_speed: f32,
    jump_release_share: f32,
    coyote_time: f32,
    jump_buffer: f32,
    ground_acceleration: Option<f32>,
    air_acceleration: Option<f32>,
    skid_deceleration: f32,
    slope_speed: SlopeSpeed,
    edge: Edge,
    mass: f32,
    push_strength: f32
}

#[derive(Serialize, Deserialize)]
enum BinarySettings {
    V1(SettingsV1),
    V2 { fields: SettingsV1, snap_to_ground: bool },
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return TextSettings::serialize(self, serializer);
        }
        BinarySettings::V2 { fields: (*self).into(), snap_to_ground: self.snap_to_ground }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let settings = if deserializer.is_human_readable() {
            TextSettings::deserialize(deserializer)?
        } else {
            match BinarySettings::deserialize(deserializer)? {
                BinarySettings::V1(fields) => fields.into(),
                BinarySettings::V2 { fields, snap_to_ground } => {
                    Self { snap_to_ground, ..fields.into() }
                }
            }
        };
        settings.check().map(|()| settings).map_err(D::Error::custom)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Input", default, deny_unknown_fields)]
struct InputV2 {
    velocity: [f32; 3],
    jump: bool,
    crouch: bool,
    mode: MovementMode,
    is_displacement: bool,
}

#[derive(Serialize, Deserialize)]
enum BinaryInput {
    V1(InputV1),
    V2(InputV2),
}

#[derive(Serialize, Deserialize)]
struct InputV1 {
    velocity: [f32; 3],
    jump: bool,
    crouch: bool,
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { velocity, jump, crouch, mode, is_displacement } = *self;
        let fields = InputV2 { velocity: velocity.into(), jump, crouch, mode, is_displacement };
        if serializer.is_human_readable() {
            fields.serialize(serializer)
        } else {
            BinaryInput::V2(fields).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let InputV2 { velocity, jump, crouch, mode, is_displacement } =
            if deserializer.is_human_readable() {
                InputV2::deserialize(deserializer)?
            } else {
                match BinaryInput::deserialize(deserializer)? {
                    BinaryInput::V1(InputV1 { velocity, jump, crouch }) => {
                        InputV2 { velocity, jump, crouch, ..InputV2::default() }
                    }
                    BinaryInput::V2(fields) => fields,
                }
            };
        let input = Self { velocity: velocity.into(), jump, crouch, mode, is_displacement };
        check_velocity("the input speed", input.velocity).map(|()| input).map_err(D::Error::custom)
    }
}
