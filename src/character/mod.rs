//! The public interface of the controller: it validates the arguments, and calls `movement`.

mod abilities;
mod inspection;
mod smoother;
#[cfg(feature = "serde")]
mod snapshot;
mod state;
#[cfg(feature = "serde")]
mod stored_character;
#[cfg(feature = "serde")]
mod stored_settings;

pub use self::smoother::Smoother;
#[cfg(feature = "serde")]
pub use self::snapshot::Snapshot;
pub use self::state::{Character, Footing};
use crate::error::check_range;
use crate::math::Vec3Swizzles;
use crate::model::{CharacterShape, Parameters, Stance, check_velocity};
use crate::movement::step_character;
use crate::{Error, Input, MAX_COORDINATE, MAX_DT, Scene, Settings, Step};

/// The largest radius, in cells of the terrain. The cost of a step beside a cliff grows with its
/// square.
const MAX_RADIUS_IN_CELLS: f32 = 64.0;

/// Moves characters by one set of [`Settings`]. It holds no state, so one serves any number of them.
#[derive(Clone, Debug)]
pub struct Controller {
    pub(crate) parameters: Parameters,
}

impl Controller {
    /// A controller with these settings.
    ///
    /// # Errors
    /// If a setting is outside the range that its field gives.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self { parameters: Parameters::new(settings) })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.parameters.settings
    }

    /// A character's height as it stands or crouches, in metres.
    pub fn height_of(&self, character: &Character) -> f32 {
        self.get_shape(character).height
    }

    #[inline]
    pub(crate) fn get_shape(&self, character: &Character) -> CharacterShape {
        self.parameters.get_shape(character.state.is_crouching, character.state.height_scale)
    }

    /// Moves a character through `dt` seconds, and reports what happened. A `dt` of 0 does nothing.
    ///
    /// It changes nothing but the character. [`Controller::apply`] passes its effects on to the world.
    ///
    /// # Errors
    /// If `dt` is not from 0 to [`MAX_DT`], the input speed is over [`MAX_SPEED`](crate::MAX_SPEED),
    /// the position is past [`MAX_COORDINATE`](crate::MAX_COORDINATE), any of them is NaN, or the
    /// radius is over 64 of the terrain's cells.
    #[inline]
    pub fn step(
        &self,
        scene: &Scene,
        character: &mut Character,
        input: Input,
        dt: f32,
    ) -> Result<Step, Error> {
        self.check_tick(scene, dt)?;
        check_character(character, &input, dt)?;
        if dt == 0.0 {
            return Ok(Step::default());
        }
        self.prefetch_terrain(scene, character, &input, 2.0 * dt);
        step_character(&self.parameters, scene, &mut character.state, &input, dt, Ok)
    }

    /// Starts to load the terrain that `character` will probably reach in `time` seconds.
    #[inline]
    pub(crate) fn prefetch_terrain(
        &self,
        scene: &Scene,
        character: &Character,
        input: &Input,
        time: f32,
    ) {
        if let Some(terrain) = scene.terrain {
            let target = character.state.position_xz + input.velocity.xz() * time;
            terrain.prefetch(target, self.parameters.upright_shape.contact_steepness);
        }
    }

    #[inline]
    pub(crate) fn check_tick(&self, scene: &Scene, dt: f32) -> Result<(), Error> {
        check_range("dt, in seconds,", dt, 0.0..=MAX_DT)?;
        check_range("the water level", scene.water_level, f32::NEG_INFINITY..=MAX_COORDINATE)?;
        let name = "`Settings::radius` divided by the terrain's cell size";
        check_range(name, self.settings().radius * scene.cells_per_metre, 0.0..=MAX_RADIUS_IN_CELLS)
    }
}

#[inline]
pub(crate) fn check_character(character: &Character, input: &Input, dt: f32) -> Result<(), Error> {
    check_velocity("the input speed", input.get_velocity(dt))?;
    // Every other position comes from a step, or was validated when it was set.
    if character.state.stance == Stance::PendingSpawn { character.check_position() } else { Ok(()) }
}
