//! A box that counts the geometric queries made of it, as a measure of work.

use std::cell::Cell;

use surefoot::rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use surefoot::rapier3d::parry::query::{PointProjection, PointQuery, RayCast};
use surefoot::rapier3d::parry::shape::{SupportMap, TypedShape};
use surefoot::rapier3d::prelude::*;

thread_local! {
    static QUERY_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// The queries that `action` makes of all counting boxes on this thread.
pub fn count_queries(action: impl FnOnce()) -> usize {
    QUERY_COUNT.set(0);
    action();
    QUERY_COUNT.get()
}

/// A copy of the box `collider` whose queries are counted.
pub fn convert_to_counting_box(collider: ColliderBuilder) -> ColliderBuilder {
    let shape = CountingBox(*collider.shape.as_cuboid().unwrap());
    ColliderBuilder { shape: SharedShape::new(shape), ..collider }
}

#[derive(Clone)]
struct CountingBox(Cuboid);

impl CountingBox {
    fn count_query(&self) -> &Cuboid {
        QUERY_COUNT.set(QUERY_COUNT.get() + 1);
        &self.0
    }
}

impl PointQuery for CountingBox {
    fn project_local_point(&self, point: Vector, is_solid: bool) -> PointProjection {
        self.count_query().project_local_point(point, is_solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.count_query().project_local_point_and_get_feature(point)
    }
}

impl RayCast for CountingBox {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: f32,
        is_solid: bool,
    ) -> Option<RayIntersection> {
        self.count_query().cast_local_ray_and_get_normal(ray, max_time, is_solid)
    }
}

impl Shape for CountingBox {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vector, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self.count_query())
    }
}
