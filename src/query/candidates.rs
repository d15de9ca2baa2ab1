//! The colliders near a character, in the form that the queries of a tick read.

use arrayvec::ArrayVec;
use rapier3d::dynamics::RigidBody;
use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::glamx::Vec3A;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::TriMesh;
use smallvec::SmallVec;

use super::bvh::Bounds;
use super::prism::Prism;
use super::sub_shapes::SearchVolume;
use super::triangle_batch::{LANES, TriangleBatch, for_each_batch};
use crate::MAX_SPEED;
use crate::math::{Vec2, Vec3Swizzles, Vector};
use crate::model::CharacterShape;

/// The most triangles that are listed for one tick. Beyond it, each query searches the mesh's BVH.
const MAX_TRIANGLES: usize = 96;

/// An upright cylinder.
#[derive(Clone, Copy)]
pub(crate) struct Cylinder {
    centre: Vec3A,
    /// The radius along X and Z, and half the height along Y, in metres.
    half_extents: Vec3A,
}

impl Cylinder {
    /// It contains nothing.
    pub const EMPTY: Self = Self { centre: Vec3A::ZERO, half_extents: Vec3A::NEG_ONE };

    /// From `min_y` to `max_y` metres above `origin`.
    #[inline(always)]
    pub fn new(origin: Vector, radius: f32, min_y: f32, max_y: f32) -> Self {
        Self {
            centre: Vec3A::new(origin.x, origin.y + (min_y + max_y) * 0.5, origin.z),
            half_extents: Vec3A::new(radius, (max_y - min_y) * 0.5, radius),
        }
    }

    /// The smallest that contains `bounds`.
    pub fn from_bounds(bounds: &Aabb) -> Self {
        let half_extents = bounds.half_extents();
        Self::new(bounds.center(), half_extents.xz().length(), -half_extents.y, half_extents.y)
    }

    #[inline]
    pub fn get_centre_xz(&self) -> Vec2 {
        self.centre.xz()
    }

    #[inline]
    pub fn get_radius(&self) -> f32 {
        self.half_extents.x
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        let (margin, offset) = (self.half_extents - other.half_extents, self.centre - other.centre);
        offset.abs().cmple(margin).all() && offset.xz().length_squared() <= margin.x * margin.x
    }

    /// True if it meets the world Y range from `min_y` to `max_y`.
    #[inline]
    pub(super) fn spans_heights(&self, min_y: f32, max_y: f32) -> bool {
        let Bounds { min, max } = self.get_bounds();
        min_y <= max.y && max_y >= min.y
    }

    #[inline]
    #[must_use]
    pub fn add_margin(&self, margin: f32) -> Self {
        Self { half_extents: self.half_extents + margin, ..*self }
    }

    #[inline]
    pub(super) fn get_bounds(&self) -> Bounds {
        Bounds::from_half_extents(self.centre, self.half_extents)
    }
}

/// The bounds of `shape` with its feet at `position`.
#[inline]
pub(crate) fn get_body_bounds(shape: &CharacterShape, position: Vector) -> Aabb {
    let half_extents = Vector::new(shape.radius, 0.0, shape.radius);
    Aabb::new(position - half_extents, position + half_extents.with_y(shape.height))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CandidateKind {
    Fixed,
    Kinematic,
    Dynamic,
}

/// What is known about a candidate's shape.
#[derive(Clone, Copy)]
pub(super) enum Geometry {
    Prism(Prism),
    /// The range of `Candidates::triangles` that has all of a mesh in `Candidates::volume`.
    Triangles {
        start: u8,
        end: u8,
    },
    Other(Bounds),
}

impl Geometry {
    /// Returns `None` if the bounds of `collider` miss those of `volume`. Its leaf in the broad phase
    /// has a margin that depends on the world's history, and results must not.
    pub fn from_bounds(collider: &Collider, volume: &Cylinder) -> Option<Self> {
        let bounds = Bounds::from(collider.compute_aabb());
        bounds.intersects(&volume.get_bounds()).then_some(Self::Other(bounds))
    }
}

/// A collider that may touch the character.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub handle: ColliderHandle,
    pub collider: &'a Collider,
    pub body: Option<&'a RigidBody>,
    pub kind: CandidateKind,
    /// True if it moves with the character's frame of reference.
    pub is_comoving: bool,
    /// The existing overlap with a dynamic body, in metres. A move must only not increase it.
    pub tolerated_depth: f32,
    pub(super) geometry: Geometry,
}

impl Candidate<'_> {
    /// The velocity of its body at `point`, in m/s.
    #[inline]
    pub fn get_velocity(&self, point: Vector) -> Vector {
        let body = self.body.filter(|_| self.kind != CandidateKind::Fixed);
        body.map_or(Vector::ZERO, |body| body.velocity_at_point(point).clamp_length_max(MAX_SPEED))
    }

    /// False if its bounds are known to miss `bounds`.
    #[inline]
    pub(super) fn is_near(&self, bounds: Aabb) -> bool {
        !matches!(self.geometry, Geometry::Other(own) if !own.intersects(&Bounds::from(bounds)))
    }
}

/// All the colliders that reach into `volume`, in the order of their handles.
pub(crate) struct Candidates<'a> {
    pub volume: Cylinder,
    pub list: SmallVec<Candidate<'a>, 12>,
    pub(super) triangles: ArrayVec<TriangleBatch, { MAX_TRIANGLES / LANES }>,
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { volume: Cylinder::EMPTY, list: SmallVec::new(), triangles: ArrayVec::new() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, Candidate<'a>> {
        self.list.iter()
    }

    /// Classifies the shape of `collider`. Returns `None` if it is clear of `volume`.
    #[inline]
    pub(super) fn prepare_geometry(&mut self, collider: &Collider) -> Option<Geometry> {
        let volume = &self.volume;
        if let Some(prism) = Prism::from_collider(collider) {
            let offset = prism.get_horizontal_offset(volume.get_centre_xz());
            let is_near = offset.length_squared() <= volume.get_radius().powi(2)
                && volume.spans_heights(prism.min_y, prism.max_y);
            return is_near.then_some(Geometry::Prism(prism));
        }
        match collider.shape().as_trimesh() {
            Some(mesh) => self.add_triangles(collider, mesh),
            None => Geometry::from_bounds(collider, volume),
        }
    }

    fn add_triangles(&mut self, collider: &Collider, mesh: &TriMesh) -> Option<Geometry> {
        let pose = collider.position();
        let (radius, half_height) = (self.volume.get_radius(), self.volume.half_extents.y);
        let volume =
            SearchVolume { min_y: -half_height, max_y: half_height, radius, is_capsule: false };
        let origin = Vector::from(self.volume.centre) - pose.translation;
        let (start, max_count, mut is_near) =
            (self.triangles.len(), self.triangles.remaining_capacity() * LANES, false);
        let is_complete =
            for_each_batch(mesh, pose.rotation, (&volume, origin), max_count, |batch| {
                is_near |= batch.find_near(&volume, origin) != 0;
                self.triangles.push(batch);
            });
        if !is_complete {
            return Geometry::from_bounds(collider, &self.volume);
        }
        if !is_near {
            self.triangles.truncate(start);
        }
        is_near
            .then_some(Geometry::Triangles { start: start as u8, end: self.triangles.len() as u8 })
    }
}
