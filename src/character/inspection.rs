//! Queries that take the shape of a character into account.

use crate::error::{check_point, check_range};
use crate::math::{Vec3Swizzles, Vector};
use crate::movement::MoveContext;
use crate::query::Vicinity;
use crate::{Character, Controller, Error, Scene, SceneHit, Step};

/// The longest search for the ground, in metres.
const MAX_GROUND_DISTANCE: f32 = 1e4;

/// The highest ledge, as a multiple of the height in the settings.
const MAX_LEDGE_HEIGHTS: f32 = 100.0;

impl Controller {
    /// The highest surface within `max_distance` below the feet of `character`, for animation and
    /// footstep sounds. With 0, it is the surface that a [`Grounded`](crate::Footing::Grounded)
    /// character stands on, even past the edge of a collider, where a ray would miss.
    ///
    /// # Errors
    /// If `max_distance` is not from 0 to 10,000 m, or the character's position is invalid.
    pub fn probe_ground(
        &self,
        scene: &Scene,
        character: &Character,
        max_distance: f32,
    ) -> Result<Option<SceneHit>, Error> {
        check_range("`max_distance`", max_distance, 0.0..=MAX_GROUND_DISTANCE)?;
        self.run_query(scene, character, |context| context.probe_ground(max_distance))
    }

    /// Whether `character`, at its current height, would overlap neither the terrain nor a collider
    /// with its feet at `position`. Other characters do not count.
    ///
    /// # Errors
    /// If either position is not finite, or is past [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn can_fit(
        &self,
        scene: &Scene,
        character: &Character,
        position: impl Into<Vector>,
    ) -> Result<bool, Error> {
        let position = position.into();
        check_point("a coordinate of `position`", position)?;
        self.run_query(scene, character, |context| context.can_fit(position))
    }

    /// The position of the feet after a mantle in the horizontal `direction`. It is walkable, from
    /// `step_height` to `max_height` above the feet, and within five radii of the body's axis. The
    /// path up and then forwards is free.
    ///
    /// # Errors
    /// If `direction` has no horizontal part or is not finite, or `max_height` is not from 0 to 100
    /// times the height in the settings.
    pub fn find_ledge(
        &self,
        scene: &Scene,
        character: &Character,
        direction: impl Into<Vector>,
        max_height: f32,
    ) -> Result<Option<Vector>, Error> {
        let direction = direction.into().xz();
        let length = direction.length();
        check_range("the horizontal length of `direction`", length, f32::MIN_POSITIVE..=f32::MAX)?;
        check_range("`max_height`", max_height, 0.0..=MAX_LEDGE_HEIGHTS * self.settings().height)?;
        self.run_query(scene, character, |context| {
            context.find_ledge(direction / length, self.settings().step_height..max_height)
        })
    }

    fn run_query<T>(
        &self,
        scene: &Scene,
        character: &Character,
        query: impl FnOnce(&mut MoveContext) -> T,
    ) -> Result<T, Error> {
        self.check_tick(scene, 0.0)?;
        character.check_position()?;
        let (mut state, mut step) = (character.state, Step::default());
        Ok(query(&mut MoveContext::new(
            &self.parameters,
            scene,
            &mut state,
            &mut step,
            &mut Vicinity::new(),
            0.0,
        )))
    }
}
