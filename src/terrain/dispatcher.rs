//! The contacts that parry lacks between a heightfield and a trimesh or voxels.

use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData, NarrowPhase};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifolds_heightfield_composite_shape,
    contact_manifolds_voxels_composite_shape,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{
    CompositeShape, HeightField, Shape, TriMesh, Triangle, TypedShape, Voxels,
};
use rapier3d::parry::utils::Array2;

use crate::math::Vector;

/// Makes soft bodies, dynamic trimeshes and dynamic voxels collide with heightfields, which they
/// fall through under rapier's default query dispatcher.
///
/// [`Terrain::attach_to_world`](crate::Terrain::attach_to_world) calls it. A host with no
/// `PhysicsWorld` calls it itself, and again after deserialising `narrow_phase`.
///
/// The previous dispatcher still answers every other query. If it already has contacts between a
/// trimesh and a heightfield, as after an earlier call, nothing changes.
pub fn install_contact_dispatcher(narrow_phase: &mut NarrowPhase) {
    if !has_trimesh_contacts(narrow_phase) {
        narrow_phase.set_query_dispatcher(ContactDispatcher { previous: narrow_phase.clone() });
    }
}

/// Tests the dispatcher on a triangle that lies in a flat heightfield.
fn has_trimesh_contacts(narrow_phase: &NarrowPhase) -> bool {
    let field = HeightField::new(Array2::new(2, 2, vec![0.0; 4]), Vector::ONE);
    let mut manifolds = Vec::new();
    TriMesh::new(vec![Vector::ZERO, Vector::Z, Vector::X], vec![[0, 1, 2]]).is_ok_and(|mesh| {
        let (dispatcher, prediction) = (narrow_phase.query_dispatcher(), 1.0);
        dispatcher
            .contact_manifolds(
                &Pose::IDENTITY,
                &field,
                &mesh,
                prediction,
                &mut manifolds,
                &mut None,
            )
            .is_ok()
    }) && manifolds.iter().any(|manifold| !manifold.points.is_empty())
}

struct ContactDispatcher {
    /// Only its dispatcher is used. Rapier has no other way to take ownership of that.
    previous: NarrowPhase,
}

/// Implements trait methods by calling those of the previous dispatcher.
macro_rules! delegate_methods {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$output, Unsupported> {
            self.previous.query_dispatcher().$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for ContactDispatcher {
    delegate_methods! {
        intersection_test(pose12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape)
            -> ShapeIntersection;
        distance(pose12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape) -> ShapeDistance;
        contact(pose12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape, prediction: f32)
            -> Option<Contact>;
        closest_points(pose12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape, max_distance: f32)
            -> ClosestPoints;
        cast_shapes(
            pose12: &Pose, velocity12: Vector, shape1: &dyn Shape, shape2: &dyn Shape,
            options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion1: &NonlinearRigidMotion, shape1: &dyn Shape,
            motion2: &NonlinearRigidMotion, shape2: &dyn Shape,
            start_time: f32, end_time: f32, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for ContactDispatcher {
    fn contact_manifolds(
        &self,
        pose12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let previous = self.previous.query_dispatcher();
        let Some(pair) = HeightFieldPair::from_shapes(pose12, shape1, shape2) else {
            return previous
                .contact_manifolds(pose12, shape1, shape2, prediction, manifolds, workspace);
        };
        let HeightFieldPair { field, other, other_pose, is_flipped } = pair;
        let field_pose = other_pose.inverse();
        match other {
            OtherShape::TriMesh(mesh) => contact_manifolds_heightfield_composite_shape(
                previous,
                &other_pose,
                &field_pose,
                field,
                mesh,
                prediction,
                manifolds,
                workspace,
                is_flipped,
            ),
            OtherShape::Voxels(voxels) => {
                let aabb = voxels.compute_aabb(&other_pose).loosened(prediction);
                let triangles = TriangleSubset::new(field, &aabb, prediction);
                contact_manifolds_voxels_composite_shape(
                    previous,
                    &field_pose,
                    voxels,
                    &triangles,
                    prediction,
                    manifolds,
                    workspace,
                    !is_flipped,
                );
            }
        }
        Ok(())
    }

    delegate_methods! {
        contact_manifold_convex_convex(
            pose12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape,
            normals1: Option<&dyn NormalConstraints>, normals2: Option<&dyn NormalConstraints>,
            prediction: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}

/// A heightfield, and a shape for which parry has no contacts with it.
struct HeightFieldPair<'a> {
    field: &'a HeightField,
    other: OtherShape<'a>,
    /// The pose of `other` in the frame of `field`.
    other_pose: Pose,
    /// Whether `field` is the second shape of the query.
    is_flipped: bool,
}

enum OtherShape<'a> {
    TriMesh(&'a TriMesh),
    Voxels(&'a Voxels),
}

impl<'a> HeightFieldPair<'a> {
    fn from_shapes(pose12: &Pose, shape1: &'a dyn Shape, shape2: &'a dyn Shape) -> Option<Self> {
        let (field, other, is_flipped) = match shape1.as_heightfield() {
            Some(field) => (field, shape2, false),
            None => (shape2.as_heightfield()?, shape1, true),
        };
        let other = match other.as_typed_shape() {
            TypedShape::TriMesh(mesh) => OtherShape::TriMesh(mesh),
            TypedShape::Voxels(voxels) => OtherShape::Voxels(voxels),
            _ => return None,
        };
        let other_pose = if is_flipped { pose12.inverse() } else { *pose12 };
        Some(Self { field, other, other_pose, is_flipped })
    }
}

/// Some triangles of a heightfield, as a composite shape.
struct TriangleSubset<'a> {
    field: &'a HeightField,
    /// The heightfield's id and the triangle, for each part index.
    triangles: Vec<(u32, Triangle)>,
    bvh: Bvh,
}

impl<'a> TriangleSubset<'a> {
    /// The triangles that may intersect `aabb`, with their own boxes enlarged by `margin` metres.
    fn new(field: &'a HeightField, aabb: &Aabb, margin: f32) -> Self {
        let mut triangles = Vec::new();
        field.map_elements_in_local_aabb(aabb, &mut |id, triangle| triangles.push((id, *triangle)));
        let leaves = triangles.iter().map(|(_, triangle)| triangle.local_aabb().loosened(margin));
        Self { field, bvh: Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate()), triangles }
    }
}

impl CompositeShape for TriangleSubset<'_> {
    fn map_part_at(
        &self,
        part_index: u32,
        visit: &mut dyn FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>),
    ) {
        let (id, triangle) = &self.triangles[part_index as usize];
        let normals = self.field.triangle_normal_constraints(*id);
        visit(None, triangle, normals.as_ref().map(|normals| normals as _));
    }

    fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// A part index may name another triangle in the next step, so parry must not cache its contacts.
    fn is_deformable(&self) -> bool {
        true
    }
}
