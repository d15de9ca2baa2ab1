//! The settings of a controller, and their valid ranges.

use crate::error::check_range;
use crate::{Error, MAX_SPEED};

/// The longest that the coyote time and the jump buffer may be, in seconds.
const MAX_TIMER: f32 = 10.0;

/// The largest acceleration, mass or force that a setting may hold, in SI units.
const MAX_MAGNITUDE: f32 = 1e9;

/// The direction in which the input speed is measured on a slope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum SlopeSpeed {
    /// The horizontal speed is the input speed.
    #[default]
    Level,
    /// The speed along the surface is the input speed, so slopes take longer to cross.
    AlongSurface,
}

/// What the border of the grid does to a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Edge {
    /// The feet cannot leave the grid. A character that starts outside is moved onto it.
    #[default]
    Wall,
    /// The character walks off, onto colliders or into a fall. The border still blocks from outside and
    /// below.
    Open,
}

/// The size and the movement parameters of a type of character. The default is a person.
///
/// [`Controller::new`](crate::Controller::new) checks each field against its range. Later releases
/// may add fields, so end a literal with `..Settings::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The body's radius, 0.01 to 100 m. Too small, and the model's arms go into walls. Too large,
    /// and doors are too narrow. A step refuses one of over 64 of the terrain's cells.
    pub radius: f32,
    /// From the feet to the top of the head, at least twice the radius and at most 1,000 m. Too low,
    /// and the model's head goes into ceilings. Too high, and doors are too low.
    pub height: f32,
    /// The height while crouching, as a fraction of `height` from 0 to 1. The body never becomes
    /// lower than it is wide, or than `step_height + radius`.
    pub crouch_share: f32,
    /// The steepest ground that is walked, in radians, from 1° to 89°. Too low, and hillsides are
    /// walls. Too high, and cliffs are not.
    pub max_slope: f32,
    /// The tallest step that is climbed without a jump, from 0 m to `height - radius`. Too low, and
    /// kerbs and 8-bit terraces stop the character. Too high, and it walks onto tables.
    pub step_height: f32,
    /// The deepest drop that is walked down without a fall, from 0 m to `height`. Too low, and the
    /// character hops down stairs. Too high, and it is pulled off ledges.
    pub snap_distance: f32,
    /// Whether a walk follows ground that drops away. If false, `snap_distance` is unused, and the
    /// character leaves the ground at every crest and step that gravity alone would not follow.
    pub snap_to_ground: bool,
    /// Downward acceleration, from 0.001 to 10,000 m/s². Too low, and jumps float. Too high, and they
    /// are over before they can be steered.
    pub gravity: f32,
    /// The maximum fall speed, from 0.001 to 1,000 m/s. Too low, and falls drift. Too high, and a long one
    /// outruns the camera.
    pub terminal_speed: f32,
    /// Upward speed at the start of a jump, 0 to 1,000 m/s. The jump rises by
    /// `jump_speed² / (2 gravity)`.
    pub jump_speed: f32,
    /// The fraction of its upward speed that a jump keeps when the button is released, 0 to 1.
    /// Under 1, a tap gives a short hop.
    pub jump_release_share: f32,
    /// How long after walking off an edge a jump still works, 0 to 10 s. Too short, and jumps from
    /// a ledge seem ignored. Too long, and they start in mid-air.
    pub coyote_time: f32,
    /// How long a press in the air is kept for the landing, 0 to 10 s. Too short, and presses are
    /// lost. Too long, and jumps start unexpectedly.
    pub jump_buffer: f32,
    /// The acceleration towards the input velocity on the ground, in flight and in water, 0 to 10⁹ m/s².
    /// `None` applies the input at once. Too low, and it slides as on ice. Too high, and animations snap.
    pub ground_acceleration: Option<f32>,
    /// The same in the air. `Some(0.0)` disables air control.
    pub air_acceleration: Option<f32>,
    /// The deceleration of a [launch](crate::Character::launch) on the ground and in flight, 0 to
    /// 10⁹ m/s². Too low, and knock-back never ends. Too high, and it has no effect.
    pub skid_deceleration: f32,
    /// Whether the input speed is horizontal or along the surface.
    pub slope_speed: SlopeSpeed,
    /// Whether the border of the grid is a wall.
    pub edge: Edge,
    /// The mass with which the character loads dynamic bodies, 0 to 10⁹ kg. Too low, and
    /// seesaws ignore it. Too high, and rafts sink.
    pub mass: f32,
    /// The maximum force with which it pushes dynamic bodies, 0 to 10⁹ N. A crate moves if this is
    /// more than its weight times its friction.
    pub push_strength: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            crouch_share: 0.6,
            max_slope: std::f32::consts::FRAC_PI_4,
            step_height: 0.3,
            snap_distance: 0.3,
            snap_to_ground: true,
            gravity: 9.81,
            terminal_speed: 55.0,
            jump_speed: 5.0,
            jump_release_share: 1.0,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            ground_acceleration: None,
            air_acceleration: None,
            skid_deceleration: 20.0,
            slope_speed: SlopeSpeed::Level,
            edge: Edge::Wall,
            mass: 80.0,
            push_strength: 600.0,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("radius", self.radius, 0.01..=100.0),
            ("height", self.height, 2.0 * self.radius..=1000.0),
            ("crouch_share", self.crouch_share, 0.0..=1.0),
            ("max_slope, in radians,", self.max_slope, 1f32.to_radians()..=89f32.to_radians()),
            ("step_height", self.step_height, 0.0..=self.height - self.radius),
            ("snap_distance", self.snap_distance, 0.0..=self.height),
            ("gravity", self.gravity, 0.001..=10_000.0),
            ("terminal_speed", self.terminal_speed, 0.001..=MAX_SPEED),
            ("jump_speed", self.jump_speed, 0.0..=MAX_SPEED),
            ("jump_release_share", self.jump_release_share, 0.0..=1.0),
            ("coyote_time", self.coyote_time, 0.0..=MAX_TIMER),
            ("jump_buffer", self.jump_buffer, 0.0..=MAX_TIMER),
            (
                "ground_acceleration",
                self.ground_acceleration.unwrap_or(MAX_MAGNITUDE),
                0.0..=MAX_MAGNITUDE,
            ),
            (
                "air_acceleration",
                self.air_acceleration.unwrap_or(MAX_MAGNITUDE),
                0.0..=MAX_MAGNITUDE,
            ),
            ("skid_deceleration", self.skid_deceleration, 0.0..=MAX_MAGNITUDE),
            ("mass", self.mass, 0.0..=MAX_MAGNITUDE),
            ("push_strength", self.push_strength, 0.0..=MAX_MAGNITUDE),
        ];
        ranges.into_iter().try_for_each(|(name, value, range)| check_range(name, value, range))
    }
}
