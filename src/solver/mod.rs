//! Projection of a displacement or a velocity onto a set of half-spaces. Nothing here knows of the
//! terrain, of colliders or of characters.

#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;

use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min};

/// The most planes in one solve.
pub(crate) const MAX_PLANES: usize = 12;

/// A point satisfies a plane if it is behind it by at most this distance, in metres.
const TOLERANCE: f32 = 1e-5;

/// Two planes are parallel if the sine of the angle between them is below this.
const PARALLEL_SINE: f32 = 1e-3;

/// The combined normal of a crease is mostly rounding error if its Y is below this.
const MIN_CREASE_WEIGHT: f32 = 1e-4;

pub(crate) type Planes = ArrayVec<CollisionPlane, MAX_PLANES>;

/// The half-space of displacements `d` with `normal · d >= offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CollisionPlane {
    /// A unit vector that points into free space.
    pub normal: Vector,
    /// In metres. It is positive if the zero displacement penetrates the plane.
    pub offset: f32,
    /// The velocity of the surface, in m/s. Only `clip_velocity` reads it.
    pub velocity: Vector,
    /// The maximum distance by which the plane moves the result, in metres. Infinite if it is rigid.
    pub push_limit: f32,
}

/// The non-vertical plane `y = height + gradient · xz`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeightPlane {
    pub height: f32,
    pub gradient: Vec2,
}

impl HeightPlane {
    pub fn new_horizontal(height: f32) -> Self {
        Self { height, gradient: Vec2::ZERO }
    }

    pub fn from_point(point: Vector, gradient: Vec2) -> Self {
        Self { height: point.y - gradient.dot(point.xz()), gradient }
    }

    pub fn get_height(&self, position_xz: Vec2) -> f32 {
        self.height + self.gradient.dot(position_xz)
    }
}

impl CollisionPlane {
    /// A rigid, stationary plane.
    pub fn new(normal: Vector, offset: f32) -> Self {
        Self { normal, offset, velocity: Vector::ZERO, push_limit: f32::INFINITY }
    }

    /// The signed distance of `displacement` from the plane. It is negative behind the plane.
    #[inline]
    pub fn get_separation(&self, displacement: Vector) -> f32 {
        self.normal.dot(displacement) - self.offset
    }

    #[inline]
    pub fn is_satisfied_by(&self, displacement: Vector) -> bool {
        self.get_separation(displacement) >= -TOLERANCE
    }

    /// The vertical plane that constrains XZ as this plane does for points on `surface`.
    /// Returns `None` if the two are parallel.
    pub fn restrict_to(&self, surface: &HeightPlane) -> Option<Self> {
        let direction = self.normal.xz() + surface.gradient * self.normal.y;
        let length = direction.length();
        (length > PARALLEL_SINE).then(|| Self {
            normal: at_height(direction / length, 0.0),
            offset: (self.offset - self.normal.y * surface.height) / length,
            ..*self
        })
    }

    fn is_rigid(&self) -> bool {
        self.push_limit == f32::INFINITY
    }
}

/// The displacement nearest to `target` that satisfies every rigid plane, or `None` if the rigid
/// planes have no common point. Each soft plane first moves `target` by up to its `push_limit`.
///
/// The result is exact: if the nearest point of the first `n` planes violates the next plane, then
/// the nearest point of all `n + 1` lies on that plane.
pub(crate) fn solve_planes(mut target: Vector, planes: &[CollisionPlane]) -> Option<Vector> {
    for plane in planes.iter().filter(|plane| !plane.is_rigid()) {
        let penetration = fast_max(-plane.get_separation(target), 0.0);
        target += plane.normal * fast_min(penetration, plane.push_limit);
    }
    let mut result = target;
    for (index, plane) in planes.iter().enumerate() {
        if plane.is_rigid() && !plane.is_satisfied_by(result) {
            result = solve_on_plane(target, plane, &planes[..index])?;
        }
    }
    Some(result)
}

fn solve_on_plane(
    target: Vector,
    active: &CollisionPlane,
    planes: &[CollisionPlane],
) -> Option<Vector> {
    let projection = target - active.normal * active.get_separation(target);
    let mut result = projection;
    for (index, plane) in planes.iter().enumerate() {
        if plane.is_rigid() && !plane.is_satisfied_by(result) {
            let (direction, sine) = active.normal.cross(plane.normal).normalize_and_length();
            if sine < PARALLEL_SINE {
                return None;
            }
            let in_plane_normal = direction.cross(active.normal);
            let on_line = projection - in_plane_normal * (plane.get_separation(projection) / sine);
            result = solve_on_line(on_line, direction, &planes[..index])?;
        }
    }
    Some(result)
}

/// The point nearest to `origin` on the line through it that satisfies the rigid `planes`.
fn solve_on_line(origin: Vector, direction: Vector, planes: &[CollisionPlane]) -> Option<Vector> {
    let rigid_planes = || planes.iter().filter(|plane| plane.is_rigid());
    let mut result = origin;
    for plane in rigid_planes() {
        let (separation, rate) = (plane.get_separation(result), plane.normal.dot(direction));
        if separation < -TOLERANCE && rate.abs() > PARALLEL_SINE {
            result -= direction * (separation / rate);
        }
    }
    rigid_planes().all(|plane| plane.is_satisfied_by(result)).then_some(result)
}

/// The velocity nearest to `velocity` that moves into none of `planes`, given their own velocities.
/// It is zero if the planes close in from all sides.
pub(crate) fn clip_velocity(velocity: Vector, planes: &[CollisionPlane]) -> Vector {
    // The solver's tolerance is absolute, so scale the problem to about 1.
    let scale = 1.0 + velocity.abs().max_element();
    let to_limit = |plane: &CollisionPlane| {
        CollisionPlane::new(plane.normal, plane.normal.dot(plane.velocity) / scale)
    };
    let limits: Planes = planes.iter().map(to_limit).collect();
    let scaled = velocity / scale;
    solve_planes(scaled, &limits)
        .map_or(Vector::ZERO, |clipped| velocity + (clipped - scaled) * scale)
}

/// The plane that contains the intersection line of `first` and `second` and rises only along it.
/// Returns `None` unless both planes descend towards that line, so that it is a valley.
pub(crate) fn find_crease(first: &CollisionPlane, second: &CollisionPlane) -> Option<HeightPlane> {
    // These weights combine the two normals into the projection of +Y onto their span.
    let cosine = first.normal.dot(second.normal);
    let first_weight = first.normal.y - cosine * second.normal.y;
    let second_weight = second.normal.y - cosine * first.normal.y;
    let normal = first.normal * first_weight + second.normal * second_weight;
    let offset = first.offset * first_weight + second.offset * second_weight;
    let is_valley = first_weight > 0.0 && second_weight > 0.0 && normal.y > MIN_CREASE_WEIGHT;
    is_valley.then(|| HeightPlane { height: offset / normal.y, gradient: -normal.xz() / normal.y })
}
