//! The plain data that the other layers pass between them.

mod input;
mod material;
mod parameters;
mod report;
mod settings;
mod state;

pub use self::input::{Input, MovementMode};
pub(crate) use self::input::{check_velocity, is_within_speed_limit};
pub use self::material::{Material, MaterialTable};
pub(crate) use self::parameters::{CharacterShape, Parameters};
pub(crate) use self::report::Effort;
pub use self::report::{Hit, Step};
pub use self::settings::{Edge, Settings, SlopeSpeed};
pub(crate) use self::state::{
    GridKey, Layer, MAX_SCALE, MovementBase, MovementState, Push, Stance,
};
