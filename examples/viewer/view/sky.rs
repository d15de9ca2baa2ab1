//! The sky, the sun and the fog.

use std::f32::consts::{PI, TAU};

use image::{Rgb, Rgb32FImage};
use kiss3d::prelude::{Color, Fog, Light, SceneNode3d, Vec2, Vec3, Vec3Swizzles, Window};
use surefoot::Terrain;

use crate::common::noise::{ease, fractal};

// In linear RGB.
const ZENITH: Vec3 = Vec3::new(0.10, 0.27, 0.72);
const HAZE: Vec3 = Vec3::new(0.56, 0.68, 0.84);
const CLOUD: Vec3 = Vec3::new(0.95, 0.95, 0.97);
const SUNLIGHT: Vec3 = Vec3::new(1.0, 0.91, 0.76);

const TOWARDS_SUN: Vec3 = Vec3::new(-0.62, 0.66, 0.42);
const SUN_INTENSITY: f32 = 3.0;

/// The brightness of the sun's disc, and of the glow around it, with their radii in radians.
const SUN_GLOWS: [(f32, f32); 2] = [(6.0, 0.035), (0.3, 0.35)];

/// The sky's picture is twice as wide. In pixels.
const SKY_HEIGHT: u32 = 512;

/// In metres.
const SHADOW_DISTANCE: f32 = 120.0;

/// The fog leaves exp(−this) of the light from the limit of sight.
const FOG_THICKNESS: f32 = 9.0;

/// How far one sees, in metres. Even a tiny map has air, and a huge one stays within the depth
/// buffer's precision.
pub fn visibility(terrain: &Terrain) -> f32 {
    (3.0 * terrain.bounds().extents().xz().max_element()).clamp(1_000.0, 30_000.0)
}

pub fn install(window: &mut Window, scene: &mut SceneNode3d, visibility: f32) {
    let colour = |rgb: Vec3| Color::new(rgb.x, rgb.y, rgb.z, 1.0);
    let sun = Light::directional(-TOWARDS_SUN);
    scene.add_light(sun.with_color(colour(SUNLIGHT)).with_intensity(SUN_INTENSITY));
    window.set_shadow_distance(SHADOW_DISTANCE);
    window.set_fog(Fog::exponential_squared(colour(HAZE), FOG_THICKNESS.sqrt() / visibility));
    // The sky also lights the shade.
    window.set_skybox_image(&panorama().into());
}

fn panorama() -> Rgb32FImage {
    Rgb32FImage::from_fn(2 * SKY_HEIGHT, SKY_HEIGHT, |x, y| {
        let share = (Vec2::new(x as f32 / 2.0, y as f32) + 0.5) / SKY_HEIGHT as f32;
        let (bearing, from_zenith) = ((share.x - 0.5) * TAU, share.y * PI);
        let level = Vec2::from_angle(bearing) * from_zenith.sin();
        Rgb(radiance(Vec3::new(level.x, from_zenith.cos(), level.y)).into())
    })
}

fn radiance(direction: Vec3) -> Vec3 {
    let clear = ZENITH.lerp(HAZE, (1.0 - direction.y.max(0.0)).powi(4));
    let from_sun = direction.angle_between(TOWARDS_SUN);
    let glow = SUN_GLOWS.map(|(brightness, radius)| brightness * ease(radius, 0.0, from_sun));
    clear.lerp(CLOUD, cloud_cover(direction)) + SUNLIGHT * glow.iter().sum::<f32>()
}

/// From 0 to 1. The clouds lie on a low dome, and fade into the haze.
fn cloud_cover(direction: Vec3) -> f32 {
    let on_dome = 2.0 * direction.xz() / (direction.y.abs() + 0.2);
    ease(0.52, 0.78, fractal(on_dome, 4)) * ease(0.02, 0.25, direction.y)
}
