//! Upright boxes and cylinders, whose nearest points have a closed form.

use rapier3d::geometry::Collider;
use rapier3d::parry::shape::TypedShape;

use crate::math::{Vec2, Vec3Swizzles, fast_max};

/// A vertical extrusion of the points within `radius` of a rectangle. Lengths are in metres.
#[derive(Clone, Copy)]
pub(super) struct Prism {
    centre_xz: Vec2,
    /// The unit direction of the rectangle's first axis.
    axis: Vec2,
    half_extents: Vec2,
    radius: f32,
    /// The world Y of the bottom face.
    pub min_y: f32,
    /// The world Y of the top face.
    pub max_y: f32,
}

impl Prism {
    /// Returns `None` unless `collider` is a cuboid or a cylinder that is rotated only about Y.
    #[inline]
    pub fn from_collider(collider: &Collider) -> Option<Self> {
        let (centre, rotation) = (collider.position().translation, collider.position().rotation);
        if rotation.x != 0.0 || rotation.z != 0.0 {
            return None;
        }
        let (half_extents, half_height, radius) = match collider.shape().as_typed_shape() {
            TypedShape::Cuboid(cuboid) => (cuboid.half_extents.xz(), cuboid.half_extents.y, 0.0),
            TypedShape::Cylinder(cylinder) => (Vec2::ZERO, cylinder.half_height, cylinder.radius),
            _ => return None,
        };
        let (sine, cosine) = (rotation.y, rotation.w);
        Some(Self {
            centre_xz: centre.xz(),
            axis: Vec2::new(cosine * cosine - sine * sine, -2.0 * sine * cosine),
            half_extents,
            radius,
            min_y: centre.y - half_height,
            max_y: centre.y + half_height,
        })
    }

    /// The vector to `position_xz` from the nearest point of the cross-section, or zero inside it.
    #[inline]
    pub fn get_horizontal_offset(&self, position_xz: Vec2) -> Vec2 {
        let relative = position_xz - self.centre_xz;
        if self.radius > 0.0 {
            return relative * fast_max(1.0 - self.radius / relative.length(), 0.0);
        }
        let local = Vec2::new(self.axis.dot(relative), self.axis.perp_dot(relative));
        self.axis.rotate(local - local.max(-self.half_extents).min(self.half_extents))
    }
}
