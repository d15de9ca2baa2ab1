//! The follow camera.

use surefoot::rapier3d::glamx::Vec2;
use surefoot::rapier3d::prelude::Ray;
use surefoot::{Terrain, Vector};

use crate::sim::camera::{CLEARANCE, FollowCamera};
use crate::sim::clock::TICK;
use crate::sim::posture::Posture;
use crate::support::{assert_near, valley};

fn standing(terrain: &Terrain, at: Vec2) -> Posture {
    let feet = Vector::new(at.x, terrain.height_at(at.x, at.y).unwrap(), at.y);
    Posture { feet, height: 1.8, ..Posture::default() }
}

#[test]
fn the_eye_is_never_under_the_ground_or_behind_a_hill() {
    let terrain = valley().terrain;
    let mut random = fastrand::Rng::with_seed(1);
    let mut spread = |reach: f32| (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * reach;
    let mut camera = FollowCamera::default();
    for _ in 0..20_000 {
        camera.orbit(spread(1.0));
        camera.zoom(spread(1.0).x.exp());
        camera.follow(&terrain, &standing(&terrain, spread(250.0)), 1.0);
        let FollowCamera { eye, focus, .. } = camera;
        let ground = terrain.height_at(eye.x, eye.z).unwrap_or(f32::MIN);
        assert!(eye.y >= ground + CLEARANCE, "{camera:?}");
        assert_eq!(terrain.cast_ray(&Ray::new(focus, eye - focus), 1.0), None, "{camera:?}");
    }
}

#[test]
fn the_eye_comes_in_at_once_and_backs_out_gradually() {
    let terrain = valley().terrain;
    let player = standing(&terrain, Vec2::ZERO);
    let mut camera = FollowCamera::default();
    let mut distance_after = |pitch: f32, seconds: f32| {
        camera.orbit(Vec2::Y * pitch);
        camera.follow(&terrain, &player, seconds);
        camera.eye.distance(camera.focus)
    };
    let free = distance_after(0.0, f32::INFINITY);
    let against_the_ground = distance_after(-1.0, TICK);
    assert!(against_the_ground < free / 2.0);
    assert!((against_the_ground..0.9 * free).contains(&distance_after(1.0, TICK)));
    assert_near(distance_after(0.0, 2.0), free, 1e-3);
}
