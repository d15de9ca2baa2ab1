//! The ground's colours. kiss3d has no vertex colours, so they are a texture of slope and height.

use std::sync::Arc;

use image::{Rgb, RgbImage};
use kiss3d::prelude::{Texture, TextureManager, Vec3};

use crate::common::noise::ease;
use crate::sim::chunk_mesh::STEEP_FROM;

/// In pixels.
const SIDE: u32 = 256;

/// Level ground in sRGB, by height from 0 to 1.
const BY_HEIGHT: [(f32, Vec3); 6] = [
    (0.04, Vec3::new(122.0, 142.0, 68.0)),
    (0.17, Vec3::new(82.0, 120.0, 56.0)),
    (0.38, Vec3::new(68.0, 102.0, 56.0)),
    (0.62, Vec3::new(116.0, 120.0, 84.0)),
    (0.80, Vec3::new(132.0, 128.0, 122.0)),
    (0.88, Vec3::new(226.0, 230.0, 236.0)),
];

/// Ground turns to this as it nears the slope limit.
const SCREE: Vec3 = Vec3::new(122.0, 120.0, 98.0);

/// Ground that is just too steep to walk on, and ground that is far too steep.
const STEEP: Vec3 = Vec3::new(150.0, 104.0, 76.0);
const SHEER: Vec3 = Vec3::new(112.0, 78.0, 64.0);

pub fn texture() -> Arc<Texture> {
    let share = |pixel: u32| (pixel as f32 + 0.5) / SIDE as f32;
    let image = RgbImage::from_fn(SIDE, SIDE, |x, y| {
        Rgb(colour(share(x), share(y)).to_array().map(|channel| channel as u8))
    });
    TextureManager::get_global_manager(|textures| {
        textures.add_image(image.clone().into(), "ground")
    })
}

fn colour(slope: f32, height: f32) -> Vec3 {
    if slope > STEEP_FROM {
        return STEEP.lerp(SHEER, ease(STEEP_FROM, 1.0, slope));
    }
    let level =
        BY_HEIGHT.array_windows().fold(BY_HEIGHT[0].1, |below, &[(from, _), (to, above)]| {
            below.lerp(above, ease(from, to, height))
        });
    level.lerp(SCREE, ease(0.5, 1.3, slope / STEEP_FROM))
}
