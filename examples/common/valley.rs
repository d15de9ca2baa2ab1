//! The built-in terrain: a level meadow among hills and mesas, ringed by mountains.
//!
//! Lengths are in cells from the middle, and heights are from 0 to 1.

use surefoot::nalgebra::DMatrix;
use surefoot::rapier3d::glamx::Vec2;

use super::noise::{ease, fractal};

/// Samples along each side.
pub const SIDE: usize = 513;

/// A character starts in the middle of the map, and has most of the meadow in front of it.
const MEADOW_CENTRE: Vec2 = Vec2::new(0.0, -7.0);
const MEADOW_RADIUS: f32 = 14.5;
const HILLS_RADIUS: f32 = 36.0;
const FOOTHILLS_RADIUS: f32 = 80.0;
const PEAKS_RADIUS: f32 = 270.0;

const HILL_WIDTH: f32 = 45.0;
const HILL_HEIGHT: f32 = 0.14;
const RIDGE_WIDTH: f32 = 105.0;
const MOUNTAIN_HEIGHT: f32 = 0.95;

const MESA_CENTRES: [Vec2; 3] =
    [Vec2::new(-42.0, -38.0), Vec2::new(58.0, -20.0), Vec2::new(-20.0, 70.0)];
const MESA_RADIUS: f32 = 15.0;
const MESA_HEIGHT: f32 = 0.11;
const CLIFF_WIDTH: f32 = 6.0;

pub fn heights() -> DMatrix<f32> {
    let middle = Vec2::splat((SIDE / 2) as f32);
    DMatrix::from_fn(SIDE, SIDE, |row, column| {
        let point = Vec2::new(column as f32, row as f32) - middle;
        hills(point) + mesas(point) + mountains(point)
    })
}

fn hills(point: Vec2) -> f32 {
    let shape = fractal(point / HILL_WIDTH, 4).powi(2);
    HILL_HEIGHT * shape * ease(MEADOW_RADIUS, HILLS_RADIUS, point.distance(MEADOW_CENTRE))
}

fn mesas(point: Vec2) -> f32 {
    let distance =
        MESA_CENTRES.iter().map(|centre| centre.distance(point)).fold(f32::MAX, f32::min);
    let ragged_radius = MESA_RADIUS * (0.5 + fractal(point / MESA_RADIUS, 3));
    MESA_HEIGHT * ease(ragged_radius + CLIFF_WIDTH, ragged_radius, distance)
}

fn mountains(point: Vec2) -> f32 {
    // Folding the noise about its middle value makes sharp crests.
    let ridges = 1.0 - (2.0 * fractal(point / RIDGE_WIDTH, 6) - 1.0).abs();
    MOUNTAIN_HEIGHT * ridges.powi(2) * ease(FOOTHILLS_RADIUS, PEAKS_RADIUS, point.length())
}
