//! Colliders as convex sub-shapes, posed relative to the feet so that they stay precise far from
//! the world origin.

use rapier3d::glamx::{Mat3A, Vec3A};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, TraversalAction};
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::{Cuboid, Shape, Triangle, TypedShape};

use super::candidates::Geometry;
use super::prism::Prism;
use super::triangle_batch::{TriangleBatch, for_each_batch};
use super::{Candidate, Candidates, Cylinder};
use crate::math::Vector;

pub(super) enum ConvexSubShape<'a> {
    Triangle(Triangle),
    Posed(&'a dyn Shape, &'a Pose),
}

impl ConvexSubShape<'_> {
    /// The vector to `point` from the nearest point of the shape. It is zero inside the shape.
    #[inline]
    pub fn get_offset_to(&self, point: Vector) -> Vector {
        match self {
            Self::Triangle(triangle) => point - triangle.project_local_point(point, true).point,
            Self::Posed(shape, pose) => {
                // In the shape's frame, the offset from a face has no rounding along that face.
                let local = pose.inverse_transform_point(point);
                pose.rotation * (local - shape.project_local_point(local, true).point)
            }
        }
    }
}

/// The points within `radius` of the Y axis from `min_y` to `max_y`, with rounded ends if
/// `is_capsule`, and flat ends otherwise.
#[derive(Clone, Copy)]
pub(super) struct SearchVolume {
    pub min_y: f32,
    pub max_y: f32,
    pub radius: f32,
    pub is_capsule: bool,
}

impl SearchVolume {
    #[inline]
    pub fn get_bounds(&self) -> Aabb {
        let Self { min_y, max_y, radius, is_capsule } = *self;
        let end = if is_capsule { radius } else { 0.0 };
        Aabb::new(
            Vector::new(-radius, min_y - end, -radius),
            Vector::new(radius, max_y + end, radius),
        )
    }

    #[inline]
    fn get_cylinder(&self, origin: Vector) -> Cylinder {
        let Aabb { mins, maxs } = self.get_bounds();
        Cylinder::new(origin, self.radius, mins.y, maxs.y)
    }

    #[inline]
    fn intersects_box(&self, min: Vec3A, max: Vec3A) -> bool {
        let gap = (min - Vec3A::Y * self.max_y).max(Vec3A::Y * self.min_y - max).max(Vec3A::ZERO);
        gap.length_squared() <= self.radius * self.radius && (self.is_capsule || gap.y == 0.0)
    }

    #[inline]
    pub fn intersects_triangle_bounds(&self, triangle: &Triangle) -> bool {
        let [a, b, c] = [Vec3A::from(triangle.a), triangle.b.into(), triangle.c.into()];
        self.intersects_box(a.min(b).min(c), a.max(b).max(c))
    }
}

/// A search over sub-shapes. Its volume may shrink as it finds results.
pub(super) trait SubShapeSearch {
    fn get_volume(&self) -> &SearchVolume;

    fn visit(&mut self, sub_shape: &ConvexSubShape);

    /// A bit for each triangle of `batch` that may matter, if its bounds meet the volume.
    fn screen_triangles(&self, batch: &TriangleBatch, origin: Vector) -> u32;

    /// Returns false if `prism` must be visited as a general shape. It is in world coordinates, and
    /// the volume is relative to `origin`.
    fn try_visit_prism(&mut self, prism: &Prism, origin: Vector) -> bool;

    #[inline]
    fn visit_triangle(&mut self, triangle: Triangle) {
        if self.get_volume().intersects_triangle_bounds(&triangle) {
            self.visit(&ConvexSubShape::Triangle(triangle));
        }
    }
}

impl Candidates<'_> {
    /// Runs `search`, whose volume is relative to `origin`, over the sub-shapes of `candidate`.
    #[inline]
    pub(super) fn search_sub_shapes(
        &self,
        candidate: &Candidate,
        origin: Vector,
        search: &mut impl SubShapeSearch,
    ) {
        let pose = candidate.collider.position();
        match &candidate.geometry {
            Geometry::Prism(prism) if search.try_visit_prism(prism, origin) => {}
            &Geometry::Triangles { start, end }
                if self.volume.contains(&search.get_volume().get_cylinder(origin)) =>
            {
                let triangles = &self.triangles[start.into()..end.into()];
                search_batches(triangles, origin - pose.translation, search);
            }
            _ if candidate.is_near(search.get_volume().get_bounds().translated(origin)) => {
                search_shape(candidate.collider.shape(), &pose.append_translation(-origin), search);
            }
            _ => {}
        }
    }
}

/// `origin` is the point of the batches' frame that the volume of `search` is relative to.
fn search_batches(batches: &[TriangleBatch], origin: Vector, search: &mut impl SubShapeSearch) {
    for batch in batches {
        let mut lanes = batch.find_near(search.get_volume(), origin);
        if lanes != 0 {
            lanes &= search.screen_triangles(batch, origin);
        }
        while lanes != 0 {
            let triangle = batch.get_triangle(lanes.trailing_zeros() as usize, origin);
            search.visit(&ConvexSubShape::Triangle(triangle));
            lanes &= lanes - 1;
        }
    }
}

fn search_shape<S: SubShapeSearch>(shape: &dyn Shape, pose: &Pose, search: &mut S) {
    let local_bounds = |search: &S| search.get_volume().get_bounds().transform_by(&pose.inverse());
    match shape.as_typed_shape() {
        TypedShape::Triangle(triangle) => search.visit_triangle(triangle.transformed(pose)),
        TypedShape::TriMesh(mesh) if !search.get_volume().is_capsule => {
            let (volume, origin) = (*search.get_volume(), -pose.translation);
            for_each_batch(mesh, pose.rotation, (&volume, origin), usize::MAX, |batch| {
                search_batches(&[batch], origin, search);
            });
        }
        // A capsule shrinks at each contact, which prunes most of a dense mesh.
        TypedShape::TriMesh(mesh) => {
            let transform = Transform::new(pose);
            search_bvh(mesh.bvh(), &transform, search, |search, index| {
                search.visit_triangle(transform.transform_triangle(&mesh.triangle(index)));
            });
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local_bounds(search), &mut |_, triangle| {
                search.visit_triangle(triangle.transformed(pose));
            });
        }
        TypedShape::Voxels(voxels) => {
            let cube = Cuboid::new(voxels.voxel_size() / 2.0);
            let nearby = voxels.voxels_intersecting_local_aabb(&local_bounds(search));
            for voxel in nearby.filter(|voxel| !voxel.state.is_empty()) {
                search
                    .visit(&ConvexSubShape::Posed(&cube, &pose.prepend_translation(voxel.center)));
            }
        }
        _ => match shape.as_composite_shape() {
            None => search.visit(&ConvexSubShape::Posed(shape, pose)),
            Some(composite) => {
                search_bvh(composite.bvh(), &Transform::new(pose), search, |search, index| {
                    composite.map_part_at(index, &mut |part_pose, part, _| {
                        search_shape(
                            part,
                            &part_pose.map_or(*pose, |local| *pose * *local),
                            search,
                        );
                    });
                });
            }
        },
    }
}

/// A pose as a matrix, which transforms many points faster than a quaternion does.
struct Transform {
    rotation: Mat3A,
    translation: Vec3A,
}

impl Transform {
    fn new(pose: &Pose) -> Self {
        Self { rotation: Mat3A::from_quat(pose.rotation), translation: pose.translation.into() }
    }

    #[inline]
    fn transform_point(&self, point: Vec3A) -> Vec3A {
        self.rotation * point + self.translation
    }

    #[inline]
    fn transform_triangle(&self, triangle: &Triangle) -> Triangle {
        let transform = |vertex: Vector| self.transform_point(vertex.into()).into();
        Triangle::new(transform(triangle.a), transform(triangle.b), transform(triangle.c))
    }
}

#[inline]
fn search_bvh<S: SubShapeSearch>(
    bvh: &Bvh,
    transform: &Transform,
    search: &mut S,
    mut visit_leaf: impl FnMut(&mut S, u32),
) {
    let absolute_rotation = transform.rotation.abs();
    bvh.traverse_indexed(
        None,
        #[inline(always)]
        |node, _| {
            let (min, max) = (Vec3A::from(node.mins()), Vec3A::from(node.maxs()));
            let centre = transform.transform_point((min + max) * 0.5);
            let half_extents = absolute_rotation * ((max - min) * 0.5);
            if !search.get_volume().intersects_box(centre - half_extents, centre + half_extents) {
                return TraversalAction::Prune;
            }
            if let Some(index) = node.leaf_data() {
                visit_leaf(search, index);
            }
            TraversalAction::Continue
        },
    );
}
