//! Edits that carry the bodies they would bury.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{Error, Region, Terrain};

use super::{compute_clearance, create_cube_mesh, create_world, step_world};
use crate::support::*;

/// How far a body may be from its expected height, in metres.
const HEIGHT_TOLERANCE: f32 = 0.02;

struct Level {
    terrain: Terrain,
    world: PhysicsWorld,
}

impl Level {
    fn new(mut terrain: Terrain) -> Self {
        Self { world: create_world(&mut terrain), terrain }
    }

    fn insert_body(&mut self, center: [f32; 3], collider: ColliderBuilder) -> RigidBodyHandle {
        self.world.insert(RigidBodyBuilder::dynamic().translation(center.into()), collider).0
    }

    fn insert_crate(&mut self, center: [f32; 3]) -> RigidBodyHandle {
        self.insert_body(center, ColliderBuilder::cuboid(0.5, 0.5, 0.5))
    }

    /// Raises the ground within 4 m of the origin.
    fn raise_ground(&mut self, height_delta: f32) {
        let samples = self.terrain.samples_around(0.0, 0.0, 4.0);
        let edit =
            self.terrain.edit_heights(&samples, &mut self.world, |s| s.height + height_delta);
        let _ = edit.unwrap();
    }

    fn set_hole(&mut self, is_hole: bool) {
        let cells = Region::new(62..66, 62..66);
        let _ = self.terrain.edit_holes(&cells, &mut self.world, |_, _| is_hole).unwrap();
    }

    #[track_caller]
    fn assert_height(&self, body: RigidBodyHandle, expected_y: f32) {
        assert_near(self.world.bodies[body].translation().y, expected_y, HEIGHT_TOLERANCE);
    }

    /// Asserts each body's height now, and after two seconds.
    #[track_caller]
    fn assert_resting(&mut self, expected: &[(RigidBodyHandle, f32)]) {
        for step_count in [0, 120] {
            step_world(&mut self.world, step_count);
            for &(body, expected_y) in expected {
                self.assert_height(body, expected_y);
            }
        }
    }
}

#[test]
fn raised_ground_carries_a_body_of_any_shape() {
    let (vertices, indices) = create_cube_mesh();
    let get_part = |x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.3, 0.5, 0.5));
    let voxels = [IVector::NEG_ONE, IVector::NEG_Y];
    for collider in [
        ColliderBuilder::cuboid(0.5, 0.5, 0.5),
        ColliderBuilder::cuboid(0.4, 0.4, 0.4).contact_skin(0.1),
        ColliderBuilder::ball(0.5),
        ColliderBuilder::capsule_x(0.5, 0.5),
        ColliderBuilder::cylinder(0.5, 0.7),
        ColliderBuilder::convex_hull(&vertices).unwrap(),
        ColliderBuilder::compound(vec![get_part(-1.0), get_part(1.0)]),
        ColliderBuilder::trimesh(vertices, indices).unwrap(),
        ColliderBuilder::voxels(Vector::splat(0.5), &voxels),
    ] {
        // Before the first step, awake, and asleep.
        for (step_count, height_delta) in [(0, 2.0), (10, 0.3), (400, 2.0), (400, 50.0)] {
            let [mut edited, mut control] = [(); 2].map(|()| Level::new(create_flat_terrain()));
            let [body, control_body] = [&mut edited, &mut control].map(|level| {
                let body = level.insert_body([0.2, 0.5, 0.3], collider.clone());
                step_world(&mut level.world, step_count);
                body
            });
            edited.raise_ground(height_delta);
            for step_count in [0, 120] {
                step_world(&mut edited.world, step_count);
                step_world(&mut control.world, step_count);
                let control_y = control.world.bodies[control_body].translation().y;
                assert_near(control_y, 0.5, 0.03);
                edited.assert_height(body, control_y + height_delta);
            }
        }
    }
}

#[test]
fn a_stack_is_carried_whole_through_consecutive_edits() {
    let mut level = Level::new(create_flat_terrain());
    let stack = [0.5, 1.5, 2.5, 3.5].map(|y| (level.insert_crate([0.0, y, 0.0]), y + 2.1));
    step_world(&mut level.world, 400);
    (0..3).for_each(|_| level.raise_ground(0.7));
    level.assert_resting(&stack);
}

#[test]
fn an_airborne_body_rises_only_to_the_surface_and_keeps_its_velocity() {
    let mut level = Level::new(create_flat_terrain());
    let [low, high] = [[-2.0, 1.5, 0.0], [2.0, 3.0, 0.0]].map(|center| level.insert_crate(center));
    level.world.bodies[low].set_linvel(Vector::Z, true);
    level.raise_ground(2.0);
    level.assert_height(low, 2.5);
    level.assert_height(high, 3.0);
    assert_eq!(level.world.bodies[low].linvel(), Vector::Z);
}

#[test]
fn bodies_that_the_edit_does_not_bury_are_not_moved() {
    let mut level = Level::new(create_flat_terrain());
    let tile = level.terrain.tile(0).unwrap().handle().unwrap();
    let groups = InteractionGroups::all();
    level.world.colliders[tile].set_collision_groups(groups.with_memberships(Group::GROUP_1));
    let ball = ColliderBuilder::ball(0.5);
    level.insert_crate([20.0, 0.5, 0.0]);
    level.insert_crate([0.0, -3.0, 0.0]);
    level.insert_body([2.0, 0.5, 0.0], ball.clone().sensor(true));
    let filtered = ball.clone().collision_groups(groups.with_filter(Group::GROUP_2));
    level.insert_body([-2.0, 0.5, 0.0], filtered);
    for builder in [
        RigidBodyBuilder::fixed(),
        RigidBodyBuilder::kinematic_position_based(),
        RigidBodyBuilder::dynamic().enabled(false),
        RigidBodyBuilder::dynamic().lock_translations(),
    ] {
        level.world.insert(builder.translation(Vector::Y * 0.5), ball.clone());
    }
    let get_poses =
        |level: &Level| Vec::from_iter(level.world.bodies.iter().map(|(_, body)| *body.position()));
    let expected = get_poses(&level);
    level.raise_ground(2.0);
    assert_eq!(get_poses(&level), expected);
}

#[test]
fn a_rejected_edit_moves_no_body() {
    let mut level = Level::new(create_flat_terrain());
    let body = level.insert_crate([0.0, 0.5, 0.0]);
    level.terrain.detach();
    let samples = level.terrain.samples_around(0.0, 0.0, 4.0);
    let result = level.terrain.edit_heights(&samples, &mut level.world, |_| 2.0);
    assert_eq!(result, Err(Error::MissingCollider { tile: 0 }));
    level.assert_height(body, 0.5);
}

#[test]
fn filling_a_hole_carries_a_body_in_its_opening_but_not_one_below() {
    let mut level = Level::new(create_flat_terrain());
    level.set_hole(true);
    let [upper, lower] = [-0.3, -3.0].map(|y| level.insert_crate([0.0, y, 0.0]));
    level.set_hole(false);
    level.assert_height(lower, -3.0);
    level.assert_resting(&[(upper, 0.5)]);
}

#[test]
fn jointed_bodies_are_carried_together() {
    for is_multibody in [false, true] {
        let mut level = Level::new(create_flat_terrain());
        // The root is beside the raised ground, and would otherwise hold the other body down.
        let [root, link] = [8.0, 0.0].map(|x| level.insert_crate([x, 0.5, 0.0]));
        let joint = RevoluteJointBuilder::new(Vector::Z).local_anchor1(Vector::X * -8.0);
        if is_multibody {
            level.world.multibody_joints.insert(root, link, joint, true).unwrap();
        } else {
            level.world.impulse_joints.insert(root, link, joint, true);
        }
        step_world(&mut level.world, 60);
        level.raise_ground(2.0);
        level.assert_height(root, 2.5);
        level.assert_resting(&[(link, 2.5)]);
    }
}

#[test]
fn a_body_that_is_hinged_to_a_fixed_one_is_not_moved() {
    let mut level = Level::new(create_flat_terrain());
    let frame = level.world.bodies.insert(RigidBodyBuilder::fixed().translation(Vector::Y));
    let door = level.insert_crate([0.0, 1.0, 0.0]);
    level.world.impulse_joints.insert(frame, door, RevoluteJointBuilder::new(Vector::Y), true);
    level.raise_ground(2.0);
    level.assert_resting(&[(door, 1.0)]);
}

#[test]
fn soft_bodies_are_carried_through_consecutive_edits() {
    let center = Vector::new(0.2, 0.7, 0.3);
    for builder in [
        SoftBodyBuilder::cuboid(center, Vector::splat(0.5), 4, 4, 4),
        SoftBodyBuilder::sphere(center, 0.5, 1),
        SoftBodyBuilder::cloth(center, Vector::X * 0.2, Vector::Z * 0.2, 6, 6),
        SoftBodyBuilder::rope(center, center + Vector::X * 2.0, 8),
    ] {
        let mut level = Level::new(create_flat_terrain());
        let handle = level.world.insert_soft_body(builder.mass(10.0));
        step_world(&mut level.world, 300);
        let get_clearance = |level: &Level| {
            compute_clearance(&level.terrain, level.world.soft_bodies[handle].particle_positions())
        };
        let expected = get_clearance(&level);
        for step_count in [0, 0, 1, 0, 120] {
            level.raise_ground(1.5);
            assert_near(get_clearance(&level), expected, HEIGHT_TOLERANCE);
            step_world(&mut level.world, step_count);
        }
        assert_near(get_clearance(&level), expected, HEIGHT_TOLERANCE);
    }
}

/// The least height above the terrain of a 1 cm grid on the faces of a crate.
fn sample_crate_clearance(terrain: &Terrain, pose: &Pose) -> f32 {
    let get_offset = |index: i32| index as f32 / 100.0 - 0.5;
    let points = (0..101 * 101).flat_map(|index| {
        let (u, v) = (get_offset(index % 101), get_offset(index / 101));
        [-0.5, 0.5].into_iter().flat_map(move |w| [[u, v, w], [v, w, u], [w, u, v]])
    });
    compute_clearance(terrain, points.map(|point| pose * Vector::from(point)))
}

#[test]
fn a_random_edit_lifts_a_rotated_crate_exactly_to_the_surface() {
    for_each_seed(100, |seed| {
        let mut rng = Rng::with_seed(seed);
        let origin = Vector::from([(); 3].map(|()| sample_range(&mut rng, -500.0, 500.0)));
        let cell_size = sample_range(&mut rng, 0.3, 3.0);
        let terrain = Terrain::from_fn(17, 17, cell_size, |_, _| 0.0).unwrap();
        let mut level = Level::new(terrain.with_origin(origin).unwrap());
        let offset =
            sample_direction(&mut rng) * rng.f32() + Vector::new(8.0, 0.0, 8.0) * cell_size;
        let body = level.insert_crate((origin + offset + Vector::Y).into());
        // Every third crate is axis-aligned, which is the degenerate case for a shape cast.
        if seed % 3 != 0 {
            let rotation = Rotation::from_scaled_axis(sample_direction(&mut rng) * rng.f32() * 3.0);
            level.world.bodies[body].set_rotation(rotation, true);
        }
        let get_height = |_| 2.0 + rng.f32() * cell_size;
        let samples = Region::new(0..17, 0..17);
        let _ = level.terrain.edit_heights(&samples, &mut level.world, get_height).unwrap();
        let clearance = sample_crate_clearance(&level.terrain, level.world.bodies[body].position());
        assert_near(clearance, 0.0, HEIGHT_TOLERANCE);
    });
}

#[test]
fn a_pile_stays_above_a_brush_that_raises_it_every_step() {
    for_each_seed(4, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut level = Level::new(generate_hills(129, 1.0, seed));
        let ground_y = level.terrain.height_at(0.0, 0.0).unwrap();
        for index in 0..20 {
            let center = sample_direction(&mut rng) * rng.f32() * 2.0;
            level.insert_crate(center.with_y(ground_y + 2.0 + index as f32 * 1.1).into());
        }
        step_world(&mut level.world, 240);
        let samples = level.terrain.samples_around(0.0, 0.0, 12.0);
        for _ in 0..60 {
            let edit = level.terrain.edit_heights(&samples, &mut level.world, |sample| {
                sample.height + 0.2 * (1.0 - sample.x.hypot(sample.z) / 12.0).max(0.0)
            });
            let _ = edit.unwrap();
            level.world.step();
        }
        step_world(&mut level.world, 120);
        let centers = level.world.bodies.iter().map(|(_, body)| body.translation());
        assert!(compute_clearance(&level.terrain, centers) > 0.4);
    });
}
