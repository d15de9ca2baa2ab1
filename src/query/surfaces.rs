//! The upward-facing surfaces under and beside the feet.

use std::ops::Range;

use rapier3d::geometry::ColliderHandle;
use rapier3d::math::Pose;
use rapier3d::parry::shape::{ConvexPolyhedron, Cuboid, TypedShape};
use smallvec::SmallVec;

use super::polygon::{NearestPoint, contains_origin, find_nearest_point};
use super::prism::Prism;
use super::sub_shapes::{ConvexSubShape, SearchVolume, SubShapeSearch};
use super::triangle_batch::TriangleBatch;
use super::{Candidate, HORIZONTAL_TOLERANCE, QueryContext};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, gradient_of};
use crate::model::{CharacterShape, Layer};

/// The widest hole in the terrain that supports the feet, in body radii. The body would be wedged
/// in a narrower one.
const MAX_SLOT_RADII: f32 = 2.1;

/// The radius of the sphere that finds a curved surface under the feet, in body radii.
const PROBE_RADII: f32 = 1.0 / 32.0;

/// A sphere cast ends within this distance of the surface, in metres.
const CAST_TOLERANCE: f32 = 1e-4;

const MAX_CAST_ITERATIONS: usize = 12;

/// The point of a surface that is horizontally nearest to a query position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    /// From the query position to the point. It is zero if the surface is directly below.
    pub offset: Vec2,
    /// The world Y of the point.
    pub height: f32,
    pub gradient: Vec2,
    /// The gradient of `height` with respect to the query position.
    pub height_gradient: Vec2,
    /// `None` for the terrain.
    pub collider: Option<ColliderHandle>,
    /// True for the plane between the rims of a narrow hole in the terrain.
    pub is_above_terrain: bool,
}

impl Surface {
    #[inline]
    pub(super) fn new(
        origin: Vector,
        nearest: NearestPoint,
        gradient: Vec2,
        collider: Option<ColliderHandle>,
    ) -> Self {
        let NearestPoint { point, height_gradient } = nearest;
        Self {
            offset: point.xz(),
            height: origin.y + point.y,
            gradient,
            height_gradient,
            collider,
            is_above_terrain: false,
        }
    }
}

impl QueryContext<'_> {
    /// The terrain under `position_xz`. From a hole or a cave, terrain above `max_y` is a ceiling,
    /// and is not returned. Nor is the plane across a narrow hole if it is above `max_span_y`.
    #[inline(always)]
    pub fn find_terrain_surface(
        &self,
        position_xz: Vec2,
        max_y: f32,
        max_span_y: f32,
    ) -> Option<Surface> {
        let terrain = self.terrain?;
        let (sample, is_above_terrain) = match terrain.sample_surface(position_xz) {
            Some(sample) => (sample, false),
            None => (terrain.span_of_slot(position_xz, self.shape.radius * MAX_SLOT_RADII)?, true),
        };
        let max_y = if is_above_terrain { max_span_y } else { max_y };
        (self.layer == Layer::Surface || sample.height <= max_y).then_some(Surface {
            offset: Vec2::ZERO,
            height: sample.height,
            gradient: sample.gradient,
            height_gradient: sample.gradient,
            collider: None,
            is_above_terrain,
        })
    }

    /// Visits the collider surfaces that are directly under `position`, and the walkable ones within
    /// `reach` of it, whose world Y is in `heights`.
    #[inline]
    pub fn for_each_collider_surface(
        &self,
        position: Vector,
        reach: f32,
        heights: Range<f32>,
        mut visit: impl FnMut(Surface, &Candidate),
    ) {
        let (min_y, max_y) = (heights.start - position.y, heights.end - position.y);
        let volume = SearchVolume { min_y, max_y, radius: reach, is_capsule: false };
        for candidate in self.get_candidates() {
            let report = |nearest, gradient| {
                visit(Surface::new(position, nearest, gradient, Some(candidate.handle)), candidate);
            };
            self.candidates.search_sub_shapes(
                candidate,
                position,
                &mut SurfaceSearch { shape: self.shape, volume, report },
            );
        }
    }

    /// The highest surface in `heights` under `position`, or beside it within `reach`. A ledge ranks
    /// as the lowest walkable slope that could lead to it.
    pub fn find_highest_surface(
        &self,
        position: Vector,
        reach: f32,
        heights: Range<f32>,
    ) -> Option<Surface> {
        let terrain =
            self.find_terrain_surface(position.xz(), heights.end, position.y + self.skin_width);
        let mut highest = terrain.filter(|surface| surface.height >= heights.start);
        let get_rank =
            |surface: &Surface| surface.height - self.shape.max_gradient * surface.offset.length();
        self.for_each_collider_surface(position, reach, heights, |surface, _| {
            highest =
                highest.filter(|other| get_rank(other) >= get_rank(&surface)).or(Some(surface));
        });
        highest
    }
}

struct SurfaceSearch<'a, F> {
    shape: &'a CharacterShape,
    volume: SearchVolume,
    /// Receives a point relative to the query position, and the gradient there.
    report: F,
}

impl<F: FnMut(NearestPoint, Vec2)> SubShapeSearch for SurfaceSearch<'_, F> {
    #[inline]
    fn get_volume(&self) -> &SearchVolume {
        &self.volume
    }

    #[inline]
    fn screen_triangles(&self, batch: &TriangleBatch, origin: Vector) -> u32 {
        batch.find_possible_ground(self.shape.max_gradient, self.volume.radius, origin)
    }

    #[inline]
    fn try_visit_prism(&mut self, prism: &Prism, origin: Vector) -> bool {
        let point = at_height(-prism.get_horizontal_offset(origin.xz()), prism.max_y - origin.y);
        self.report_point(NearestPoint { point, height_gradient: Vec2::ZERO }, Vec2::ZERO);
        true
    }

    #[inline]
    fn visit(&mut self, sub_shape: &ConvexSubShape) {
        match *sub_shape {
            ConvexSubShape::Triangle(ref triangle) => {
                let normal = triangle.scaled_normal();
                self.visit_face(triangle.vertices(), normal * normal.y.signum());
            }
            ConvexSubShape::Posed(shape, pose) => match shape.as_typed_shape() {
                TypedShape::Cuboid(cuboid) => self.visit_cuboid(cuboid, pose),
                TypedShape::ConvexPolyhedron(polyhedron) => self.visit_polyhedron(polyhedron, pose),
                _ => self.visit_curved_shape(sub_shape),
            },
        }
    }
}

impl<F: FnMut(NearestPoint, Vec2)> SurfaceSearch<'_, F> {
    #[inline]
    fn report_point(&mut self, nearest: NearestPoint, gradient: Vec2) {
        let point = nearest.point;
        let SearchVolume { min_y, max_y, radius, .. } = self.volume;
        if point.xz().length_squared() <= radius * radius && (min_y..=max_y).contains(&point.y) {
            (self.report)(nearest, gradient);
        }
    }

    /// `normal` need not be a unit vector.
    #[inline]
    fn visit_face(&mut self, vertices: &[Vector], normal: Vector) {
        let is_steep_and_below =
            || contains_origin(vertices) && normal.y > HORIZONTAL_TOLERANCE * normal.length();
        if self.shape.is_walkable_normal(normal) || is_steep_and_below() {
            let gradient = gradient_of(normal);
            self.report_point(find_nearest_point(vertices, gradient), gradient);
        }
    }

    fn visit_cuboid(&mut self, cuboid: &Cuboid, pose: &Pose) {
        let axes = Vector::AXES.map(|axis| pose.rotation * axis);
        for index in (0..3).filter(|&index| axes[index].y.abs() > HORIZONTAL_TOLERANCE) {
            let get_half_edge = |index: usize| axes[index % 3] * cuboid.half_extents[index % 3];
            let sign = axes[index].y.signum();
            let centre = pose.translation + get_half_edge(index) * sign;
            let (u, v) = (get_half_edge(index + 1), get_half_edge(index + 2));
            let vertices = [centre + u + v, centre + u - v, centre - u - v, centre - u + v];
            self.visit_face(&vertices, axes[index] * sign);
        }
    }

    fn visit_polyhedron(&mut self, polyhedron: &ConvexPolyhedron, pose: &Pose) {
        let local_up = pose.rotation.inverse() * Vector::Y;
        let faces = polyhedron.faces().iter();
        for face in faces.filter(|face| face.normal.dot(local_up) > HORIZONTAL_TOLERANCE) {
            let indices = &polyhedron.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
            let vertices: SmallVec<Vector, 16> = indices[..face.num_vertices_or_edges as usize]
                .iter()
                .map(|&index| pose.transform_point(polyhedron.points()[index as usize]))
                .collect();
            self.visit_face(&vertices, pose.rotation * face.normal);
        }
    }

    /// A small sphere finds the surface under the feet. If that is not walkable, a larger sphere
    /// finds a ledge: its normal on an edge is walkable exactly within `foot_radius` of that edge.
    fn visit_curved_shape(&mut self, sub_shape: &ConvexSubShape) {
        let CharacterShape { radius, foot_radius, max_gradient, .. } = *self.shape;
        if let Some((point, normal)) = self.cast_sphere_down(sub_shape, radius * PROBE_RADII) {
            let gradient = gradient_of(normal);
            let point = Vector::Y * (point.y - gradient.dot(point.xz()));
            self.report_point(NearestPoint { point, height_gradient: gradient }, gradient);
            if self.shape.is_walkable(gradient) {
                return;
            }
        }
        let cosecant = (1.0 + (max_gradient * max_gradient).recip()).sqrt();
        let ledge = self.cast_sphere_down(sub_shape, (foot_radius * cosecant).min(radius));
        if let Some((point, _)) = ledge.filter(|ledge| self.shape.is_walkable_normal(ledge.1)) {
            self.report_point(NearestPoint { point, height_gradient: Vec2::ZERO }, Vec2::ZERO);
        }
    }

    /// The contact point and normal of a sphere that is lowered onto the shape along the Y axis.
    /// It uses Newton's method, since parry's iterative casts report hits beside edges.
    fn cast_sphere_down(
        &self,
        sub_shape: &ConvexSubShape,
        radius: f32,
    ) -> Option<(Vector, Vector)> {
        let mut centre = Vector::Y * (self.volume.max_y + radius);
        for _ in 0..MAX_CAST_ITERATIONS {
            let offset = sub_shape.get_offset_to(centre);
            let distance = offset.length();
            if offset.y <= HORIZONTAL_TOLERANCE * distance || centre.y < self.volume.min_y {
                return None;
            }
            if (distance - radius).abs() < CAST_TOLERANCE {
                return Some((centre - offset, offset / distance));
            }
            centre.y -= (distance - radius) * distance / offset.y;
        }
        None
    }
}
