//! The shapes that need the contact dispatcher: soft bodies, trimeshes and voxels.

use surefoot::rapier3d::parry::query::{self, details::NormalConstraints};
use surefoot::rapier3d::prelude::*;
use surefoot::{Diagonal, Region, Terrain, install_contact_dispatcher};

use super::{compute_clearance, create_cube_mesh, create_world, step_world};
use crate::support::*;

/// How far a resting vertex may be from its expected height, in metres.
const REST_TOLERANCE: f32 = 0.03;

/// 1 m cubes, centred on their bodies.
fn create_cubes() -> [ColliderBuilder; 3] {
    let (vertices, indices) = create_cube_mesh();
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
    let voxels = Vec::from_iter((0..8).map(|i| IVector::new(i & 1, i >> 1 & 1, i >> 2) - 1));
    [
        ColliderBuilder::trimesh(vertices.clone(), indices.clone()).unwrap(),
        ColliderBuilder::trimesh_with_flags(vertices, indices, flags).unwrap(),
        ColliderBuilder::voxels(Vector::splat(0.5), &voxels),
    ]
}

fn create_soft_bodies(center: Vector) -> [SoftBodyBuilder; 4] {
    [
        SoftBodyBuilder::cuboid(center, Vector::splat(0.5), 4, 4, 4),
        SoftBodyBuilder::sphere(center, 0.5, 1),
        SoftBodyBuilder::cloth(center, Vector::X * 0.2, Vector::Z * 0.2, 6, 6),
        SoftBodyBuilder::rope(center, center + Vector::X * 2.0, 8),
    ]
    .map(|builder| builder.mass(10.0))
}

/// Terrains, each with a point 1 m above it: on a plane, at a corner of four tiles, and in a bowl.
fn create_terrains() -> [(Terrain, Vector); 3] {
    let tiled = Terrain::from_fn(300, 300, 0.5, |_, _| 3.0).unwrap();
    let seam = tiled.tile(0).unwrap().cells().rows.end as f32 * 0.5;
    let bowl = create_terrain(65, 0.5, |x, z| 0.02 * (x * x + z * z));
    [
        (create_flat_terrain(), Vector::new(0.2, 1.0, 0.3)),
        (tiled, Vector::new(seam, 4.0, seam)),
        (bowl.with_diagonal(Diagonal::Main).unwrap(), Vector::new(2.2, 1.2, 2.3)),
    ]
}

#[test]
fn soft_bodies_rest_on_the_terrain() {
    for (terrain, center) in create_terrains() {
        for builder in create_soft_bodies(center) {
            let mut terrain = terrain.clone();
            let mut world = create_world(&mut terrain);
            let handle = world.insert_soft_body(builder);
            step_world(&mut world, 180);
            let body = &world.soft_bodies[handle];
            let clearance = compute_clearance(&terrain, body.particle_positions());
            let range = -REST_TOLERANCE..body.particle_radius() + REST_TOLERANCE;
            assert!(range.contains(&clearance), "{clearance} is outside {range:?} at {center}");
        }
    }
}

#[test]
fn trimeshes_and_voxels_rest_on_the_terrain_in_either_insertion_order() {
    for (terrain, center) in create_terrains() {
        for (collider, is_terrain_first) in
            create_cubes().iter().flat_map(|c| [(c, true), (c, false)])
        {
            let (mut terrain, mut world) = (terrain.clone(), PhysicsWorld::new());
            if is_terrain_first {
                terrain.attach_to_world(&mut world);
            }
            let builder = RigidBodyBuilder::dynamic().translation(center).rotation(Vector::X * 0.3);
            let (body, _) = world.insert(builder, collider.clone());
            terrain.attach_to_world(&mut world);
            step_world(&mut world, 240);
            let body = &world.bodies[body];
            let corners = create_cube_mesh().0.into_iter().map(|corner| body.position() * corner);
            assert_near(compute_clearance(&terrain, corners), 0.0, REST_TOLERANCE);
            assert_near(body.linvel().length(), 0.0, 0.01);
        }
    }
}

#[test]
fn trimeshes_and_voxels_fall_through_holes() {
    for collider in create_cubes() {
        let mut terrain = create_flat_terrain();
        let mut world = create_world(&mut terrain);
        let (body, _) = world.insert(RigidBodyBuilder::dynamic().translation(Vector::Y), collider);
        step_world(&mut world, 120);
        assert_near(world.bodies[body].translation().y, 0.5, REST_TOLERANCE);
        let _ = terrain.edit_holes(&Region::new(62..66, 62..66), &mut world, |_, _| true).unwrap();
        step_world(&mut world, 120);
        assert!(world.bodies[body].translation().y < -10.0);
    }
}

#[test]
fn the_dispatcher_does_not_change_the_motion_of_other_shapes() {
    let [with_dispatcher, without_dispatcher] = [true, false].map(|is_installed| {
        let (mut terrain, mut world) = (generate_hills(65, 1.0, 1), PhysicsWorld::new());
        terrain.attach(&mut world.colliders);
        if is_installed {
            install_contact_dispatcher(&mut world.narrow_phase);
        }
        for index in 0..20 {
            let x = index as f32 * 1.1 - 10.0;
            let position = Vector::new(x, terrain.height_at(x, 0.0).unwrap() + 2.0, 0.0);
            let shapes = [ColliderBuilder::ball(0.5), ColliderBuilder::cuboid(0.5, 0.4, 0.3)];
            let builder = RigidBodyBuilder::dynamic().translation(position).ccd_enabled(true);
            world.insert(builder, shapes[index % 2].clone());
        }
        step_world(&mut world, 200);
        Vec::from_iter(world.bodies.iter().map(|(_, body)| *body.position()))
    });
    assert_eq!(with_dispatcher, without_dispatcher);
}

#[test]
fn installing_the_dispatcher_again_changes_nothing() {
    let mut narrow_phase = NarrowPhase::new();
    install_contact_dispatcher(&mut narrow_phase);
    let installed = std::ptr::from_ref(narrow_phase.query_dispatcher()).cast::<()>();
    install_contact_dispatcher(&mut narrow_phase);
    assert!(std::ptr::addr_eq(installed, narrow_phase.query_dispatcher()));
}

/// A game's own dispatcher, which supports no query.
struct UnsupportedDispatcher;

macro_rules! reject_queries {
    ($($name:ident($($type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $(_: $type),*) -> Result<$output, query::Unsupported> {
            Err(query::Unsupported)
        }
    )*};
}

impl query::QueryDispatcher for UnsupportedDispatcher {
    reject_queries! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> query::ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> query::ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<query::Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> query::ClosestPoints;
        cast_shapes(&Pose, Vector, &dyn Shape, &dyn Shape, query::ShapeCastOptions)
            -> Option<query::ShapeCastHit>;
        cast_shapes_nonlinear(
            &query::NonlinearRigidMotion, &dyn Shape, &query::NonlinearRigidMotion, &dyn Shape,
            f32, f32, bool
        ) -> Option<query::ShapeCastHit>;
    }
}

impl query::PersistentQueryDispatcher<ContactManifoldData, ContactData> for UnsupportedDispatcher {
    reject_queries! {
        contact_manifolds(
            &Pose, &dyn Shape, &dyn Shape, f32, &mut Vec<ContactManifold>,
            &mut Option<query::ContactManifoldsWorkspace>
        ) -> ();
        contact_manifold_convex_convex(
            &Pose, &dyn Shape, &dyn Shape, Option<&dyn NormalConstraints>,
            Option<&dyn NormalConstraints>, f32, &mut ContactManifold
        ) -> ();
    }
}

#[test]
fn the_previous_dispatcher_answers_other_queries() {
    let (default, custom) =
        (NarrowPhase::new(), NarrowPhase::with_query_dispatcher(UnsupportedDispatcher));
    for (mut narrow_phase, is_supported) in [(default, true), (custom, false)] {
        install_contact_dispatcher(&mut narrow_phase);
        let ball = Ball::new(1.0);
        let distance = narrow_phase.query_dispatcher().distance(&Pose::IDENTITY, &ball, &ball);
        assert_eq!(distance.is_ok(), is_supported);
    }
}
