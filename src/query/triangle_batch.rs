//! Four triangles of a mesh in SIMD lanes, to reject most of them before the exact tests.

use rapier3d::glamx::{BVec4A, Mat3A, Mat4, Vec3A, Vec4};
use rapier3d::math::Rotation;
use rapier3d::parry::shape::{TriMesh, Triangle};

use super::bvh::{Bounds, Leaves, find_leaves};
use super::sub_shapes::SearchVolume;
use crate::math::Vector;

pub(super) const LANES: usize = 4;

/// A distance is tested with this margin for its rounding error, in metres.
const DISTANCE_TOLERANCE: f32 = 1e-3;

/// A triangle's gradient is tested against this multiple of the limit, for its rounding error.
const GRADIENT_MARGIN: f32 = 1.01;

/// A normal is mostly rounding error if the sine of the angle between its two edges is below this.
const MIN_EDGE_SINE: f32 = 1e-2;

/// Four vectors.
#[derive(Clone, Copy)]
struct Vectors {
    x: Vec4,
    y: Vec4,
    z: Vec4,
}

impl Vectors {
    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        let (x, y) = (operation(self.x, other.x), operation(self.y, other.y));
        Self { x, y, z: operation(self.z, other.z) }
    }

    #[inline(always)]
    fn splat(vector: Vector) -> Self {
        Self { x: Vec4::splat(vector.x), y: Vec4::splat(vector.y), z: Vec4::splat(vector.z) }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    fn rotate(self, rotation: &Mat3A) -> Self {
        let project = |row: usize| self.dot(Self::splat(rotation.row(row).into()));
        Self { x: project(0), y: project(1), z: project(2) }
    }

    #[inline(always)]
    fn get_lane(&self, lane: usize) -> Vector {
        Vector::new(self.x.as_ref()[lane], self.y.as_ref()[lane], self.z.as_ref()[lane])
    }
}

/// Triangles that are rotated as their mesh is, but not translated. Queries take the point in that
/// frame that their volume is relative to.
#[derive(Clone, Copy)]
pub(super) struct TriangleBatch {
    vertices: [Vectors; 3],
    min: Vectors,
    max: Vectors,
    /// Not unit vectors. It is zero for a narrow triangle, which then passes each test of its plane.
    normal: Vectors,
    used_lanes: u32,
}

impl TriangleBatch {
    /// The one to four triangles of `mesh` with `indices`.
    #[inline(always)]
    pub fn new(mesh: &TriMesh, indices: &[u32], rotation: &Mat3A) -> Self {
        let get_triangle =
            |lane: usize| mesh.indices()[indices[lane.min(indices.len() - 1)] as usize];
        let triangles = [get_triangle(0), get_triangle(1), get_triangle(2), get_triangle(3)];
        let load_corner = |corner: usize| {
            let load = |lane: usize| {
                Vec3A::from(mesh.vertices()[triangles[lane][corner] as usize]).extend(0.0)
            };
            let columns = Mat4::from_cols(load(0), load(1), load(2), load(3)).transpose();
            Vectors { x: columns.x_axis, y: columns.y_axis, z: columns.z_axis }.rotate(rotation)
        };
        let (a, b, c) = (load_corner(0), load_corner(1), load_corner(2));
        let subtract = |first, second| first - second;
        let (ab, ac) = (b.combine(a, subtract), c.combine(a, subtract));
        let normal = ab.cross(ac);
        let is_precise = normal.dot(normal).cmpge(ab.dot(ab) * ac.dot(ac) * MIN_EDGE_SINE.powi(2));
        Self {
            vertices: [a, b, c],
            min: a.combine(b, Vec4::min).combine(c, Vec4::min),
            max: a.combine(b, Vec4::max).combine(c, Vec4::max),
            normal: normal.combine(normal, |value, _| Vec4::select(is_precise, value, Vec4::ZERO)),
            used_lanes: (1 << indices.len()) - 1,
        }
    }

    /// The triangle in `lane`, relative to `origin`.
    #[inline]
    pub fn get_triangle(&self, lane: usize, origin: Vector) -> Triangle {
        let get_vertex = |corner: usize| self.vertices[corner].get_lane(lane % LANES) - origin;
        Triangle::new(get_vertex(0), get_vertex(1), get_vertex(2))
    }

    /// A bit for each triangle whose bounds meet `volume`.
    #[inline(always)]
    pub fn find_near(&self, volume: &SearchVolume, origin: Vector) -> u32 {
        let get_gap =
            |min: Vec4, max: Vec4, origin: f32| (min - origin).max(origin - max).max(Vec4::ZERO);
        let (x, z) =
            (get_gap(self.min.x, self.max.x, origin.x), get_gap(self.min.z, self.max.z, origin.z));
        let y = self.get_vertical_gap(volume, origin);
        let is_near = (x * x + y * y + z * z).cmple(Vec4::splat(volume.radius * volume.radius));
        let is_in_range = y.cmpeq(Vec4::ZERO) | BVec4A::splat(volume.is_capsule);
        (is_near & is_in_range).bitmask() & self.used_lanes
    }

    /// A bit for each triangle that may meet the capsule `volume`.
    #[inline(always)]
    pub fn find_possible_contacts(&self, volume: &SearchVolume, origin: Vector) -> u32 {
        let radius_squared = (volume.radius + DISTANCE_TOLERANCE).powi(2);
        let offset =
            Vectors::splat(origin).combine(self.vertices[0], |origin, vertex| origin - vertex);
        let get_plane_distance = |y: f32| self.normal.dot(offset) + self.normal.y * y;
        let (bottom, top) = (get_plane_distance(volume.min_y), get_plane_distance(volume.max_y));
        let gap = bottom.min(top).max(-bottom.max(top)).max(Vec4::ZERO);
        let is_plane_near = (gap * gap).cmple(self.normal.dot(self.normal) * radius_squared);
        let y = self.get_vertical_gap(volume, origin);
        let distance_squared = self.get_horizontal_distance_squared(origin) + y * y;
        (is_plane_near & distance_squared.cmple(Vec4::splat(radius_squared))).bitmask()
    }

    /// A bit for each triangle that may be within `max_gradient` and `reach` of `origin`, or else
    /// directly above or below it.
    #[inline(always)]
    pub fn find_possible_ground(&self, max_gradient: f32, reach: f32, origin: Vector) -> u32 {
        let Vectors { x, y, z } = self.normal;
        let limit = y * (max_gradient * GRADIENT_MARGIN);
        let is_walkable = (x * x + z * z).cmple(limit * limit);
        let reach = Vec4::select(is_walkable, Vec4::splat(reach), Vec4::ZERO) + DISTANCE_TOLERANCE;
        self.get_horizontal_distance_squared(origin).cmple(reach * reach).bitmask()
    }

    /// The vertical distances between the triangles' bounds and the axis of `volume`.
    #[inline(always)]
    fn get_vertical_gap(&self, volume: &SearchVolume, origin: Vector) -> Vec4 {
        let (min, max) = (self.min.y - origin.y, self.max.y - origin.y);
        (min - volume.max_y).max(volume.min_y - max).max(Vec4::ZERO)
    }

    /// The squared distances from the vertical line through `origin`.
    #[inline(always)]
    fn get_horizontal_distance_squared(&self, origin: Vector) -> Vec4 {
        let (mut nearest, mut min_area, mut max_area) = (Vec4::MAX, Vec4::MAX, Vec4::MIN);
        for corner in 0..3 {
            let (start, end) = (&self.vertices[corner], &self.vertices[(corner + 1) % 3]);
            let (x, z) = (start.x - origin.x, start.z - origin.z);
            let (edge_x, edge_z) = (end.x - start.x, end.z - start.z);
            let length_squared =
                (edge_x * edge_x + edge_z * edge_z).max(Vec4::splat(f32::MIN_POSITIVE));
            let fraction =
                (-(x * edge_x + z * edge_z) / length_squared).max(Vec4::ZERO).min(Vec4::ONE);
            let area = x * edge_z - z * edge_x;
            let (x, z) = (x + edge_x * fraction, z + edge_z * fraction);
            nearest = nearest.min(x * x + z * z);
            (min_area, max_area) = (min_area.min(area), max_area.max(area));
        }
        let is_inside = min_area.cmpge(Vec4::ZERO) | max_area.cmple(Vec4::ZERO);
        Vec4::select(is_inside, Vec4::ZERO, nearest)
    }
}

/// Visits the triangles of `mesh`, under `rotation`, that may meet the flat-ended `volume` at `origin`.
/// Returns false, and visits none, if there are more than `max_count`.
#[inline]
pub(super) fn for_each_batch(
    mesh: &TriMesh,
    rotation: Rotation,
    (volume, origin): (&SearchVolume, Vector),
    max_count: usize,
    mut visit: impl FnMut(TriangleBatch),
) -> bool {
    let (rotation, mut leaves) = (Mat3A::from_quat(rotation), Leaves::new());
    let centre = Vec3A::from(origin) + Vec3A::Y * volume.min_y.midpoint(volume.max_y);
    // The bounds of the volume's two discs, in the mesh's frame.
    let (axis, half_height) = (rotation.row(1), (volume.max_y - volume.min_y) / 2.0);
    let disc_extents = (Vec3A::ONE - axis * axis).max(Vec3A::ZERO).sqrt() * volume.radius;
    let half_extents = axis.abs() * half_height + disc_extents + DISTANCE_TOLERANCE;
    let bounds = Bounds::from_half_extents(rotation.transpose() * centre, half_extents);
    let is_complete = find_leaves(mesh.bvh(), bounds, max_count, &mut leaves);
    if is_complete {
        leaves
            .chunks(LANES)
            .for_each(|indices| visit(TriangleBatch::new(mesh, indices, &rotation)));
    }
    is_complete
}
