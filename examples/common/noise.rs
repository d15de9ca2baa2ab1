//! Smooth, repeatable randomness over a plane.

use surefoot::rapier3d::glamx::{FloatExt, Vec2};

/// Layers of noise from 0 to 1, each half as wide and half as strong as the one before. The first
/// has features about one unit wide.
pub fn fractal(point: Vec2, layers: u32) -> f32 {
    // Turning each layer hides the lattice.
    let turn_and_double = Vec2::new(1.6, 1.2);
    let (mut point, mut weight, mut sum, mut total_weight) = (point, 1.0, 0.0, 0.0);
    for _ in 0..layers {
        sum += weight * single_layer(point);
        total_weight += weight;
        weight /= 2.0;
        point = turn_and_double.rotate(point);
    }
    sum / total_weight
}

/// Eases from 0 where `value` is `from` to 1 where it is `to`.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn single_layer(point: Vec2) -> f32 {
    let corner = point.floor();
    let blend = (point - corner).map(|share| ease(0.0, 1.0, share));
    let (x, y) = (corner.x as i64, corner.y as i64);
    let along_x = |y| lattice_value(x, y).lerp(lattice_value(x + 1, y), blend.x);
    along_x(y).lerp(along_x(y + 1), blend.y)
}

fn lattice_value(x: i64, y: i64) -> f32 {
    fastrand::Rng::with_seed(((x << 32) ^ y).cast_unsigned()).f32()
}
