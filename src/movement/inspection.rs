//! Scene queries that use a character's shape and do not move it.

use std::ops::Range;

use rapier3d::parry::bounding_volume::BoundingVolume;

use super::context::MoveContext;
use super::depenetration::find_overlap;
use crate::SceneHit;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, normal_of};
use crate::query::{ContactFilter, Surface, get_body_bounds};

/// The distances ahead of the body's axis at which a ledge is probed, in body radii.
const LEDGE_DISTANCE_RADII: [f32; 4] = [1.75, 2.5, 3.5, 5.0];

impl MoveContext<'_, '_> {
    /// True if the body overlaps no terrain and no collider with its feet at `position`.
    pub fn can_fit(&mut self, position: Vector) -> bool {
        self.gather_candidates(get_body_bounds(&self.shape, position));
        self.candidates.list.iter_mut().for_each(|candidate| candidate.tolerated_depth = 0.0);
        find_overlap(&self.get_query(ContactFilter::ExceptCharacters), position).is_none()
    }

    /// The highest surface under the foot at `position`, down to `max_depth` below it.
    fn find_surface_below(
        &mut self,
        position: Vector,
        reach: f32,
        max_depth: f32,
    ) -> Option<Surface> {
        let mut bounds = get_body_bounds(&self.shape, position);
        bounds.mins.y -= max_depth;
        self.gather_candidates(bounds.loosened(reach));
        let query = self.get_query(ContactFilter::ExceptCharacters);
        let heights = position.y - max_depth - query.skin_width
            ..position.y + self.shape.max_gradient * reach + query.skin_width;
        query.find_highest_surface(position, reach, heights)
    }

    /// The ground that supports the character, or that it would land on within `max_depth`.
    pub fn probe_ground(&mut self, max_depth: f32) -> Option<SceneHit> {
        let position = self.state.get_position();
        let surface = self.find_surface_below(position, self.shape.foot_radius, max_depth)?;
        let point = at_height(position.xz() + surface.offset, surface.height);
        let distance = (position.y - surface.height).max(0.0);
        Some(self.scene.create_hit(distance, point, normal_of(surface.gradient), surface.collider))
    }

    /// The nearest position in the unit `direction`, within `heights` above the feet, where the
    /// character can stand, and which it can reach by moving up and then forwards.
    pub fn find_ledge(&mut self, direction: Vec2, heights: Range<f32>) -> Option<Vector> {
        let start = self.state.get_position();
        let ledge = LEDGE_DISTANCE_RADII.into_iter().find_map(|radii| {
            let above = start + at_height(direction * (radii * self.shape.radius), heights.end);
            let surface = self.find_surface_below(above, 0.0, heights.end - heights.start)?;
            let (ledge, corner) = (above.with_y(surface.height), start.with_y(surface.height));
            let is_standable = self.shape.is_walkable(surface.gradient)
                && heights.contains(&(surface.height - start.y));
            (is_standable
                && self.is_path_free(start, corner)
                && self.is_path_clear_of_walls(corner, ledge))
            .then_some(ledge)
        });
        self.update_moving_candidates();
        ledge
    }

    fn is_path_free(&mut self, start: Vector, end: Vector) -> bool {
        sample_path(start, end, self.shape.radius).all(|position| self.can_fit(position))
    }

    /// As `is_path_free`, but the feet may pass up to a step below the ground before `end`.
    fn is_path_clear_of_walls(&mut self, start: Vector, end: Vector) -> bool {
        let step_offset = Vector::Y * self.parameters.settings.step_height;
        self.can_fit(end)
            && sample_path(start, end, self.shape.radius)
                .all(|position| self.can_fit(position) || self.can_fit(position + step_offset))
    }
}

/// Positions after `start` and up to `end`, at most `spacing` apart.
fn sample_path(start: Vector, end: Vector, spacing: f32) -> impl Iterator<Item = Vector> {
    let count = (start.distance(end) / spacing).ceil() as u32;
    (1..=count).map(move |index| start.lerp(end, index as f32 / count as f32))
}
