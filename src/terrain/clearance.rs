//! Vertical distances between colliders and terrain triangles, from shape casts.

use rapier3d::geometry::SharedShape;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::{Shape, Triangle};

use crate::math::Vector;

/// How far from a triangle's height range a cast starts, in metres, so that it starts disjoint.
const CAST_MARGIN: f32 = 0.1;

/// The least Y of a contact normal at which one shape supports another. Below it they slide past.
const MIN_SUPPORT_NORMAL_Y: f32 = 0.05;

/// A collider's shape in world space.
pub(super) struct PosedShape {
    shape: SharedShape,
    pose: Pose,
    /// Rapier's contact skin, in metres. It counts as part of the shape.
    skin: f32,
    pub aabb: Aabb,
}

/// A borrowed shape, or one part of a composite, in world space.
#[derive(Clone, Copy)]
struct SubShape<'a> {
    shape: &'a dyn Shape,
    pose: Pose,
}

impl PosedShape {
    pub fn new(shape: SharedShape, pose: Pose, skin: f32) -> Self {
        Self { aabb: shape.compute_aabb(&pose).loosened(skin.max(0.0)), shape, pose, skin }
    }

    /// How far it must rise to be wholly above `triangle`, in metres. Negative if it already is,
    /// and `None` if no vertical line meets both.
    pub fn compute_depth(&self, triangle: &Triangle) -> Option<f32> {
        self.compute_overlap(triangle, 1.0, triangle.local_aabb().maxs.y - self.aabb.mins.y)
    }

    /// As `compute_depth`, for how far it must descend to be wholly below `triangle`.
    pub fn compute_protrusion(&self, triangle: &Triangle) -> Option<f32> {
        self.compute_overlap(triangle, -1.0, self.aabb.maxs.y - triangle.local_aabb().mins.y)
    }

    /// Offsets the shape past `upper_bound` along `sign` × Y, and casts it back at `triangle`.
    fn compute_overlap(&self, triangle: &Triangle, sign: f32, upper_bound: f32) -> Option<f32> {
        let offset = upper_bound + CAST_MARGIN;
        // Coordinates relative to the shape keep their precision far from the world's origin.
        let [a, b, c] = triangle.vertices().map(|vertex| vertex - self.pose.translation);
        let target = SubShape { shape: &Triangle::new(a, b, c), pose: Pose::IDENTITY };
        let pose = Pose::from_parts(Vector::Y * sign * offset, self.pose.rotation);
        let moving = SubShape { shape: &*self.shape, pose };
        let hit = moving.cast_shape(Vector::NEG_Y * sign, target, f32::MAX)?;
        Some(offset - hit.time_of_impact + self.skin)
    }

    /// How far it can rise before it supports `upper`, if that is within `max_distance` metres.
    pub fn compute_gap(&self, upper: &Self, max_distance: f32) -> Option<f32> {
        let skin = self.skin + upper.skin;
        let max_distance = max_distance + skin;
        if !extend_aabb(self.aabb, max_distance).intersects(&upper.aabb) {
            return None;
        }
        // A cast between whole composites reports one hit, so a side contact would hide a support.
        let mut gap: Option<f32> = None;
        self.for_each_part(&extend_aabb(upper.aabb, -max_distance), |lower_part| {
            let swept = extend_aabb(lower_part.shape.compute_aabb(&lower_part.pose), max_distance);
            upper.for_each_part(&swept, |upper_part| {
                if let Some(hit) =
                    lower_part.cast_shape(Vector::Y, upper_part, gap.unwrap_or(max_distance))
                    && (lower_part.pose.rotation * hit.normal1).y >= MIN_SUPPORT_NORMAL_Y
                {
                    gap = Some(hit.time_of_impact);
                }
            });
        });
        gap.map(|gap| (gap - skin).max(0.0))
    }

    /// Visits the parts of a composite that may intersect `aabb`, or any other shape as a whole.
    fn for_each_part(&self, aabb: &Aabb, mut visit: impl FnMut(SubShape)) {
        let Some(composite) = self.shape.as_composite_shape() else {
            return visit(SubShape { shape: &*self.shape, pose: self.pose });
        };
        for index in composite.bvh().intersect_aabb(&aabb.transform_by(&self.pose.inverse())) {
            composite.map_part_at(index, &mut |offset, shape, _| {
                let pose = offset.map_or(self.pose, |offset| self.pose * *offset);
                visit(SubShape { shape, pose });
            });
        }
    }
}

impl SubShape<'_> {
    fn cast_shape(
        self,
        direction: Vector,
        target: SubShape,
        max_distance: f32,
    ) -> Option<ShapeCastHit> {
        let options = ShapeCastOptions::with_max_time_of_impact(max_distance);
        let (pose, shape) = (&self.pose, self.shape);
        cast_shapes(pose, direction, shape, &target.pose, Vector::ZERO, target.shape, options)
            .ok()?
    }
}

/// The volume that `aabb` sweeps in a vertical translation by `delta_y`.
fn extend_aabb(aabb: Aabb, delta_y: f32) -> Aabb {
    aabb.merged(&aabb.translated(Vector::Y * delta_y))
}
