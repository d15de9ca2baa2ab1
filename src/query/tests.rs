//! The closed forms and the SIMD screens against parry.

use std::f32::consts::TAU;

use fastrand::Rng;
use rapier3d::glamx::Mat3A;
use rapier3d::parry::query::distance;
use rapier3d::prelude::*;

use super::bvh::{Leaves, find_leaves};
use super::prism::Prism;
use super::sub_shapes::SearchVolume;
use super::triangle_batch::TriangleBatch;
use super::{ColliderGrid, Cylinder, Scene, Vicinity};
use crate::Settings;
use crate::math::{Vec2, Vec3Swizzles, at_height};
use crate::model::{Layer, MovementState, Parameters};

/// Parry's iterative distances are within this of the exact ones, in metres.
const TOLERANCE: f32 = 2e-3;

fn sample_vector(rng: &mut Rng, half_extent: f32) -> Vector {
    (Vector::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * half_extent
}

fn sample_upright_collider(rng: &mut Rng) -> ColliderBuilder {
    let size = sample_vector(rng, 1.0).abs() + 0.02;
    let builder = if rng.bool() {
        ColliderBuilder::cuboid(size.x, size.y, size.z)
    } else {
        ColliderBuilder::cylinder(size.y, size.x)
    };
    builder.translation(sample_vector(rng, 1.5)).rotation(Vector::Y * rng.f32() * TAU)
}

fn sample_mesh(rng: &mut Rng) -> ColliderBuilder {
    let (vertices, indices) = Ball::new(1.0).to_trimesh(8, 5);
    let vertices = vertices.iter().map(|&vertex| vertex + sample_vector(rng, 0.2)).collect();
    let builder = ColliderBuilder::trimesh(vertices, indices).unwrap();
    builder.translation(sample_vector(rng, 1.5)).rotation(sample_vector(rng, 2.0))
}

fn get_axis_distance(axis: &Segment, pose: &Pose, shape: &dyn Shape) -> f32 {
    distance(&Pose::IDENTITY, axis, pose, shape).unwrap().distance
}

#[test]
fn the_offset_from_a_prism_equals_the_projection_of_parry() {
    for mut rng in (0..2000).map(Rng::with_seed) {
        let collider = sample_upright_collider(&mut rng).build();
        let point = sample_vector(&mut rng, 2.5).with_y(collider.translation().y);
        let expected =
            point - collider.shape().project_point(collider.position(), point, true).point;
        let actual = Prism::from_collider(&collider).unwrap().get_horizontal_offset(point.xz());
        assert!(at_height(actual, 0.0).abs_diff_eq(expected, 1e-5), "{actual} for {expected}");
    }
}

#[test]
fn a_tilted_box_is_not_a_prism() {
    let collider = ColliderBuilder::cuboid(1.0, 1.0, 1.0).rotation(Vector::X * 1e-4).build();
    assert!(Prism::from_collider(&collider).is_none());
}

#[test]
fn the_contact_with_a_gathered_collider_has_the_depth_of_parry() {
    // No normal is walkable, so every contact has its geometric depth.
    let mut shape = Parameters::new(Settings::default()).upright_shape;
    shape.max_gradient = 0.0;
    let axis = Segment::new(Vector::Y * shape.segment_bottom_y, Vector::Y * shape.segment_top_y);
    let (state, mut contact_count) = (MovementState::new(Vector::ZERO, Layer::Surface), 0);
    for mut rng in (0..3000).map(Rng::with_seed) {
        let mut world = PhysicsWorld::new();
        let builder =
            if rng.bool() { sample_mesh(&mut rng) } else { sample_upright_collider(&mut rng) };
        let collider = builder.build();
        let expected =
            shape.radius - get_axis_distance(&axis, collider.position(), collider.shape());
        world.colliders.insert(collider);
        world.step();
        let Vicinity { mut candidates, mut neighbours } = Vicinity::new();
        candidates.volume =
            Cylinder::new(Vector::ZERO, shape.radius + 0.01, 0.0, shape.height + 0.01);
        let scene = Scene::from_colliders(world.query_pipeline());
        scene.gather_candidates(0.0, &state, &mut candidates, &mut neighbours);
        let find_contact =
            |candidate| candidates.find_contact(candidate, &shape, Vector::ZERO, 0.0);
        let actual = candidates.iter().find_map(find_contact).map_or(0.0, |contact| contact.depth);
        // Once the axis is inside, the distance does not give the depth.
        let error = actual.min(shape.radius) - expected.max(0.0);
        assert!(error.abs() < TOLERANCE, "a depth of {actual} m for {expected} m");
        contact_count += usize::from(actual > 0.0);
    }
    assert!(contact_count > 500, "{contact_count}");
}

#[test]
fn the_ground_screen_keeps_exactly_the_triangles_in_reach() {
    let (reach, max_gradient, mut kept_count) = (0.3, 1.0, 0);
    let line = Segment::new(Vector::NEG_Y * 3.0, Vector::Y * 3.0);
    for mut rng in (0..3000).map(Rng::with_seed) {
        let vertices = (0..3).map(|_| sample_vector(&mut rng, 1.0)).collect();
        let mesh = TriMesh::new(vertices, vec![[0, 1, 2]]).unwrap();
        let (batch, triangle) =
            (TriangleBatch::new(&mesh, &[0], &Mat3A::IDENTITY), mesh.triangle(0));
        let volume = SearchVolume { min_y: -2.0, max_y: 2.0, radius: reach, is_capsule: false };
        let is_kept = batch.find_near(&volume, Vector::ZERO)
            & batch.find_possible_ground(max_gradient, reach, Vector::ZERO)
            == 1;
        let (normal, distance) =
            (triangle.scaled_normal(), get_axis_distance(&line, &Pose::IDENTITY, &triangle));
        let gradient = normal.xz().length() / normal.y.abs();
        let is_ground = |margin: f32| {
            distance <= margin.max(0.0)
                || distance <= reach + margin && gradient <= max_gradient + 10.0 * margin
        };
        assert!(
            is_ground(-TOLERANCE) <= is_kept && is_kept <= is_ground(TOLERANCE),
            "{triangle:?}"
        );
        kept_count += usize::from(is_kept);
    }
    assert!(kept_count > 500, "{kept_count}");
}

#[test]
fn the_collider_grid_gives_the_leaves_of_the_bvh() {
    let (query_radius, mut leaf_count) = (0.8, 0);
    for mut rng in (0..40).map(Rng::with_seed) {
        let (centre, half_extent) = (sample_vector(&mut rng, 1e4), 2.0 + 30.0 * rng.f32());
        let sample_point =
            |rng: &mut Rng| centre + sample_vector(rng, half_extent) * Vector::new(1.0, 0.1, 1.0);
        let mut world = PhysicsWorld::new();
        for _ in 0..100 {
            world
                .colliders
                .insert(sample_upright_collider(&mut rng).translation(sample_point(&mut rng)));
        }
        world.step();
        let positions: Vec<Vec2> = (0..100).map(|_| sample_point(&mut rng).xz()).collect();
        let pipeline = world.query_pipeline();
        let grid = ColliderGrid::new(
            &Scene::from_colliders(pipeline),
            positions.into_iter(),
            query_radius,
        )
        .unwrap();
        for _ in 0..500 {
            let radius = (2.0 * rng.f32()).min(1.0) * query_radius;
            let volume = Cylinder::new(sample_point(&mut rng), radius, -0.5, 2.0);
            let (mut actual, mut expected) = (Leaves::new(), Leaves::new());
            find_leaves(pipeline.bvh, volume.get_bounds(), usize::MAX, &mut expected);
            if grid.find_leaves(&volume, &mut actual) {
                actual.sort_unstable();
                expected.sort_unstable();
                assert_eq!(actual, expected);
                leaf_count += actual.len();
            }
        }
    }
    assert!(leaf_count > 5000, "{leaf_count}");
}
