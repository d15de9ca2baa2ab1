//! The solver against brute force in double precision, and against formulas.

use fastrand::Rng;
use rapier3d::glamx::{DMat3, DVec3};

use super::*;

const CASE_COUNT: u64 = 5000;

/// The largest distance from the brute-force result, per metre of that result.
const RESULT_TOLERANCE: f32 = 2e-3;

/// Results that are further away than this are too ill-conditioned to compare, in metres.
const MAX_RESULT_LENGTH: f32 = 10.0;

fn sample_vector(rng: &mut Rng) -> Vector {
    Vector::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

fn sample_plane(rng: &mut Rng) -> CollisionPlane {
    CollisionPlane::new(sample_vector(rng).normalize(), rng.f32() * 0.7 - 0.5)
}

fn create_soft_plane(normal: Vector, offset: f32, push_limit: f32) -> CollisionPlane {
    CollisionPlane { push_limit, ..CollisionPlane::new(normal, offset) }
}

#[track_caller]
fn assert_close(actual: Vector, expected: Vector) {
    let tolerance = RESULT_TOLERANCE * expected.length().max(1.0);
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected}");
}

/// The point nearest to `target` on the boundaries of all of up to three `planes`.
fn project_onto_boundaries(target: DVec3, planes: &[CollisionPlane]) -> DVec3 {
    let (mut normals, mut errors) = (DMat3::ZERO, DVec3::ZERO);
    let mut padding = DVec3::ONE;
    for (index, plane) in planes.iter().enumerate() {
        *normals.col_mut(index) = plane.normal.as_dvec3();
        errors[index] = f64::from(plane.offset) - plane.normal.as_dvec3().dot(target);
        padding[index] = 0.0;
    }
    let gram_matrix = normals.transpose() * normals + DMat3::from_diagonal(padding);
    target + normals * (gram_matrix.inverse() * errors)
}

/// Tries each set of up to three active planes.
fn solve_by_brute_force(target: Vector, planes: &[CollisionPlane]) -> Option<Vector> {
    let target = target.as_dvec3();
    let project = |mask: u32| {
        let indices = (0..planes.len()).filter(|index| mask >> index & 1 == 1);
        project_onto_boundaries(target, &indices.map(|index| planes[index]).collect::<Planes>())
    };
    let is_feasible = |point: &DVec3| {
        planes
            .iter()
            .all(|plane| plane.normal.as_dvec3().dot(*point) > f64::from(plane.offset) - 1e-9)
    };
    let masks = (0..1u32 << planes.len()).filter(|mask| mask.count_ones() <= 3);
    let points = masks.map(project).filter(is_feasible);
    points.min_by(|a, b| a.distance(target).total_cmp(&b.distance(target))).map(DVec3::as_vec3)
}

#[test]
fn solve_planes_matches_brute_force() {
    let (mut feasible_count, mut infeasible_count) = (0, 0);
    for mut rng in (0..CASE_COUNT).map(Rng::with_seed) {
        let planes: Planes =
            (0..rng.usize(..=MAX_PLANES)).map(|_| sample_plane(&mut rng)).collect();
        let target = sample_vector(&mut rng);
        let actual = solve_planes(target, &planes);
        match solve_by_brute_force(target, &planes) {
            Some(expected) if expected.length() > MAX_RESULT_LENGTH => {}
            Some(expected) => {
                assert_close(
                    actual.unwrap_or_else(|| panic!("no result for {planes:?}")),
                    expected,
                );
                feasible_count += 1;
            }
            None => {
                assert_eq!(actual, None, "{planes:?}");
                infeasible_count += 1;
            }
        }
    }
    assert!(feasible_count > CASE_COUNT / 4 && infeasible_count > CASE_COUNT / 10);
}

#[test]
fn a_target_that_satisfies_every_plane_keeps_its_bits() {
    let target = Vector::new(0.1, -TOLERANCE / 2.0, 0.3);
    let planes = Vector::AXES.map(|normal| CollisionPlane::new(normal, 0.0));
    assert_eq!(solve_planes(target, &planes), Some(target));
}

#[test]
fn opposite_planes_have_a_solution_unless_they_overlap() {
    for (gap, expected) in [(0.1, Some(Vector::Z)), (0.0, Some(Vector::Z)), (-0.001, None)] {
        let planes =
            [CollisionPlane::new(Vector::NEG_X, -gap), CollisionPlane::new(Vector::X, 0.0)];
        assert_eq!(solve_planes(Vector::new(-1.0, 0.0, 1.0), &planes), expected);
    }
}

#[test]
fn nearly_equal_planes_have_a_solution() {
    for angle in [0.0, 1e-4, 5e-4, 9e-4, 2e-3f32] {
        let planes =
            [angle, -angle].map(|angle| CollisionPlane::new(Vector::X.rotate_y(angle / 2.0), 0.0));
        for z in [-1e-4, 0.0, 1e-4, 0.1] {
            let target = Vector::new(-0.14, 0.0, z);
            assert_close(solve_planes(target, &planes).unwrap(), Vector::Z * z);
        }
    }
}

#[test]
fn a_soft_plane_pushes_by_at_most_its_limit() {
    for (offset, push_limit, expected) in [(0.5, 0.2, 0.2), (0.5, 2.0, 0.5), (-0.5, 0.2, 0.0)] {
        let planes = [create_soft_plane(Vector::X, offset, push_limit)];
        assert_close(solve_planes(Vector::Z, &planes).unwrap(), Vector::Z + Vector::X * expected);
    }
}

#[test]
fn soft_planes_never_override_rigid_ones() {
    for mut rng in (0..CASE_COUNT).map(Rng::with_seed) {
        let mut planes: Planes = (0..3).map(|_| sample_plane(&mut rng)).collect();
        let (target, normal) = (sample_vector(&mut rng), sample_vector(&mut rng).normalize());
        let expected = solve_by_brute_force(target + normal * 0.25, &planes).unwrap();
        planes.insert(rng.usize(..=3), create_soft_plane(normal, 100.0, 0.25));
        if expected.length() < MAX_RESULT_LENGTH {
            assert_close(solve_planes(target, &planes).unwrap(), expected);
        }
    }
}

#[test]
fn clip_velocity_matches_brute_force_at_any_speed() {
    for mut rng in (0..CASE_COUNT).map(Rng::with_seed) {
        let speed = rng.choice([1.0, 30.0, 1000.0]).unwrap();
        let direction = sample_vector(&mut rng);
        let limits: Planes = (0..rng.usize(..6)).map(|_| sample_plane(&mut rng)).collect();
        // Neither the offset nor the tangential velocity of a plane has any effect.
        let create_moving_plane = |limit: &CollisionPlane| CollisionPlane {
            velocity: (limit.normal * limit.offset + limit.normal.cross(direction)) * speed,
            ..CollisionPlane::new(limit.normal, 7.0)
        };
        let planes: Planes = limits.iter().map(create_moving_plane).collect();
        let expected = solve_by_brute_force(direction, &limits).unwrap_or(Vector::ZERO);
        if expected.length() < MAX_RESULT_LENGTH {
            assert_close(clip_velocity(direction * speed, &planes) / speed, expected);
        }
    }
}

#[test]
fn a_velocity_away_from_the_planes_keeps_its_bits() {
    let velocity = Vector::new(3.3, 0.0, -7.7);
    assert_eq!(clip_velocity(velocity, &[CollisionPlane::new(Vector::X, 0.0)]), velocity);
}

#[test]
fn a_restricted_plane_has_the_same_side_for_each_point_of_the_surface() {
    for mut rng in (0..CASE_COUNT).map(Rng::with_seed) {
        let (plane, point) = (sample_plane(&mut rng), sample_vector(&mut rng));
        let (anchor, gradient) = (sample_vector(&mut rng), sample_vector(&mut rng).xz());
        let wall = plane.restrict_to(&HeightPlane::from_point(anchor, gradient)).unwrap();
        let lift_to_surface =
            |point: Vector| point.with_y(anchor.y + gradient.dot((point - anchor).xz()));
        assert!(wall.normal.y == 0.0 && wall.normal.is_normalized());
        let on_wall = point - wall.normal * wall.get_separation(point);
        assert!(plane.get_separation(lift_to_surface(on_wall)).abs() < 1e-4);
        assert!(plane.get_separation(lift_to_surface(on_wall + wall.normal)) > 0.0);
    }
}

#[test]
fn a_plane_has_no_restriction_to_a_parallel_surface() {
    let surface = HeightPlane { height: 2.0, gradient: Vec2::new(0.3, -0.4) };
    let normal = Vector::new(-0.3, 1.0, 0.4).normalize();
    for normal in [normal, -normal] {
        assert_eq!(CollisionPlane::new(normal, 0.0).restrict_to(&surface), None);
    }
}

#[test]
fn a_crease_is_where_a_falling_point_rests_on_both_planes() {
    let mut crease_count = 0;
    for mut rng in (0..CASE_COUNT).map(Rng::with_seed) {
        let planes = [(); 2].map(|()| sample_plane(&mut rng));
        let line = planes[0].normal.cross(planes[1].normal);
        if line.xz().length() < 0.1 {
            continue;
        }
        // From far below, the nearest free point is on both planes only if they form a valley.
        let through_origin = planes.map(|plane| CollisionPlane::new(plane.normal, 0.0));
        let lowest = solve_by_brute_force(Vector::NEG_Y, &through_origin).unwrap();
        let is_valley = through_origin.iter().all(|plane| plane.get_separation(lowest) < 1e-6);
        let crease = find_crease(&planes[0], &planes[1]);
        assert_eq!(crease.is_some(), is_valley, "{planes:?}");
        let Some(crease) = crease else { continue };
        let point = project_onto_boundaries(sample_vector(&mut rng).as_dvec3(), &planes).as_vec3();
        assert_close(point.with_y(crease.get_height(point.xz())), point);
        let expected_gradient = line.with_y(0.0) * line.y / line.xz().length_squared();
        assert_close(at_height(crease.gradient, 0.0), expected_gradient);
        crease_count += 1;
    }
    assert!(crease_count > CASE_COUNT / 10);
}

#[test]
fn equal_planes_and_vertical_corners_have_no_crease() {
    let slope = Vector::new(0.6, 0.8, 0.0);
    for normals in [[slope, slope], [Vector::X, Vector::Z], [slope, -slope]] {
        let [first, second] = normals.map(|normal| CollisionPlane::new(normal, 0.0));
        assert_eq!(find_crease(&first, &second), None, "{normals:?}");
    }
}
