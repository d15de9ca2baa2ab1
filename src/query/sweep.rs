//! Queries along a path, for motion that is too long to test only at its end.

use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::{Ray, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::Capsule;

use super::{Candidate, QueryContext};
use crate::math::Vector;
use crate::model::CharacterShape;

impl Candidate<'_> {
    /// The displacement by which the collider has pushed `shape` at `position`, if it reached its
    /// current pose by the translation `travel`.
    pub fn find_sweep_displacement(
        &self,
        shape: &CharacterShape,
        position: Vector,
        travel: Vector,
    ) -> Option<Vector> {
        // Only a rising surface is swept against the feet. Others are stepped on.
        let is_rising = travel.y > travel.with_y(0.0).length();
        let bottom_y = if is_rising { shape.radius } else { shape.segment_bottom_y };
        let capsule =
            Capsule::new(Vector::Y * bottom_y, Vector::Y * shape.segment_top_y, shape.radius);
        let start_pose = self.collider.position().append_translation(-position - travel);
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let collider = self.collider.shape();
        let hit = cast_shapes(
            &start_pose,
            travel,
            collider,
            &Pose::IDENTITY,
            Vector::ZERO,
            &capsule,
            options,
        )
        .ok()??;
        // The normal of the cast is too imprecise, and would push the character sideways.
        let on_axis = Vector::Y * hit.witness2.y.clamp(bottom_y, shape.segment_top_y);
        let hit_pose = start_pose.append_translation(travel * hit.time_of_impact);
        let on_collider = collider.project_point(&hit_pose, on_axis, true).point;
        let normal = (on_axis - on_collider).normalize_or(-hit.normal2);
        let distance = normal.dot(travel) * (1.0 - hit.time_of_impact);
        (distance > 0.0).then_some(normal * distance)
    }
}

impl QueryContext<'_> {
    /// True if the centre of the capsule would enter a collider as the feet move from `start` to
    /// `end`. Leaving a solid that contains it does not count.
    pub fn crosses_collider(&self, start: Vector, end: Vector) -> bool {
        let centre = Vector::Y * self.shape.segment_bottom_y.midpoint(self.shape.segment_top_y);
        let ray = Ray::new(start + centre, end - start);
        let bounds = Aabb::new(start.min(end) + centre, start.max(end) + centre);
        let mut nearby = self.get_candidates().filter(|candidate| candidate.is_near(bounds));
        start != end
            && nearby.any(|Candidate { collider, .. }| {
                let time = collider.shape().cast_ray(collider.position(), &ray, 1.0, true);
                time.is_some_and(|time| time > 0.0)
            })
    }
}
