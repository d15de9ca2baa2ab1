//! The settings of [`surefoot`] as reflected types, which the core's own cannot be without Bevy.

use bevy::prelude::*;
use surefoot::{Controller, Settings};

use super::{CharacterInput, CharacterState, Interpolation, JumpLatch, SharedController};

/// Defines a reflected copy of an enum of the core. The first variant is the default of both.
macro_rules! define_enum {
    ($name:ident { $default:ident, $other:ident }) => {
        #[doc = concat!("The reflected form of [`surefoot::", stringify!($name), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
        #[reflect(Clone, Debug, Default)]
        #[non_exhaustive]
        pub enum $name {
            #[doc = concat!("[`surefoot::", stringify!($name), "::", stringify!($default), "`]")]
            #[default]
            $default,
            #[doc = concat!("[`surefoot::", stringify!($name), "::", stringify!($other), "`]")]
            $other,
        }

        impl From<$name> for surefoot::$name {
            fn from(value: $name) -> Self {
                if value == $name::$other { Self::$other } else { Self::$default }
            }
        }

        impl From<surefoot::$name> for $name {
            fn from(value: surefoot::$name) -> Self {
                if value == surefoot::$name::$other { Self::$other } else { Self::$default }
            }
        }
    };
}

define_enum!(SlopeSpeed { Level, AlongSurface });
define_enum!(Edge { Wall, Open });

/// Defines the component and its conversions, which do not compile if a field is missing.
macro_rules! define_settings {
    ($($field:ident: $type:ty,)*) => {
        /// Makes an entity a character, with these [`Settings`]. They may change at any time.
        ///
        /// The entity's `Transform` holds the position of the feet, in world coordinates. It is
        /// exact in the fixed schedules, and interpolated in `Update`. Writing its translation
        /// teleports the character. Its rotation and scale belong to the game, except that a
        /// platform turns it.
        #[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
        #[reflect(Component, Clone, Debug, Default)]
        #[require(Transform, CharacterInput, CharacterState, Interpolation, JumpLatch)]
        #[require(SharedController)]
        pub struct CharacterController {
            $(
                #[doc = concat!("As [`Settings::", stringify!($field), "`].")]
                pub $field: $type,
            )*
        }

        impl From<Settings> for CharacterController {
            fn from(settings: Settings) -> Self {
                Self { $($field: settings.$field.into(),)* }
            }
        }

        impl From<CharacterController> for Settings {
            fn from(controller: CharacterController) -> Self {
                Self { $($field: controller.$field.into(),)* }
            }
        }
    };
}

define_settings! {
    radius: f32,
    height: f32,
    crouch_share: f32,
    max_slope: f32,
    step_height: f32,
    snap_distance: f32,
    snap_to_ground: bool,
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
    push_strength: f32,
}

impl Default for CharacterController {
    fn default() -> Self {
        Settings::default().into()
    }
}

impl CharacterController {
    /// The core's controller, for queries such as [`Controller::find_ledge`].
    ///
    /// # Errors
    /// If a field is outside its range.
    pub fn create_controller(&self) -> Result<Controller, surefoot::Error> {
        Controller::new((*self).into())
    }
}
