//! Convex polygons as seen from above. Vertices are relative to the query point.

use crate::math::{Vec2, Vec3Swizzles, Vector, fast_max, fast_min};

#[inline]
fn get_edges(vertices: &[Vector]) -> impl Iterator<Item = (Vector, Vector)> {
    let closing = (vertices[vertices.len() - 1], vertices[0]);
    vertices.array_windows().map(|&[start, end]| (start, end)).chain([closing])
}

/// True if the Y axis passes through the polygon, in either winding order.
#[inline]
pub(super) fn contains_origin(vertices: &[Vector]) -> bool {
    let (mut minimum, mut maximum) = (0.0, 0.0);
    for (start, end) in get_edges(vertices) {
        let area = start.xz().perp_dot(end.xz());
        (minimum, maximum) = (fast_min(area, minimum), fast_max(area, maximum));
    }
    (minimum == 0.0) != (maximum == 0.0)
}

/// The point of a polygon that is nearest to the Y axis.
#[derive(Clone, Copy)]
pub(super) struct NearestPoint {
    pub point: Vector,
    /// The gradient of the point's Y with respect to the query position: that of the face or the
    /// edge that it lies on, and zero at a vertex.
    pub height_gradient: Vec2,
}

#[inline]
pub(super) fn find_nearest_edge_point(start: Vector, edge: Vector) -> NearestPoint {
    let direction = edge.xz() / edge.xz().length_squared();
    // A vertical edge gives NaN, which selects its start.
    let fraction = -start.xz().dot(direction);
    let clamped = fast_min(fast_max(fraction, 0.0), 1.0);
    let height_gradient = if clamped == fraction { direction * edge.y } else { Vec2::ZERO };
    NearestPoint { point: start + edge * clamped, height_gradient }
}

#[inline]
pub(super) fn find_nearest_boundary_point(vertices: &[Vector]) -> NearestPoint {
    let mut nearest = NearestPoint { point: vertices[0], height_gradient: Vec2::ZERO };
    for (start, end) in get_edges(vertices) {
        let other = find_nearest_edge_point(start, end - start);
        if other.point.xz().length_squared() < nearest.point.xz().length_squared() {
            nearest = other;
        }
    }
    nearest
}

/// `gradient` is that of the polygon's plane.
#[inline]
pub(super) fn find_nearest_point(vertices: &[Vector], gradient: Vec2) -> NearestPoint {
    if contains_origin(vertices) {
        let point = Vector::Y * (vertices[0].y - gradient.dot(vertices[0].xz()));
        NearestPoint { point, height_gradient: gradient }
    } else {
        find_nearest_boundary_point(vertices)
    }
}
