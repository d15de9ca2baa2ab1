//! A character's model, made of ellipsoids. It faces −Z.

use kiss3d::prelude::{Color, Pose3, Quat, Vec3};

use super::shapes::{Shapes, Solid, rgb};
use crate::sim::posture::Posture;

const SKIN: Color = rgb(0.75, 0.47, 0.30);
const DARK_CLOTH: Color = rgb(0.03, 0.04, 0.07);
const CANVAS: Color = rgb(0.55, 0.42, 0.20);

/// How far a leg swings either way at full stride, in radians.
const LEG_SWING: f32 = 0.65;

/// One ellipsoid. X and Z are in body radii, and Y is a fraction of the height.
struct Part {
    centre: [f32; 3],
    size: [f32; 3],
    /// `None` is the jacket's colour.
    colour: Option<Color>,
    /// How far it swings about its top, as a fraction of the right leg's swing.
    swing: f32,
}

const fn create_part(centre: [f32; 3], size: [f32; 3], colour: Option<Color>, swing: f32) -> Part {
    Part { centre, size, colour, swing }
}

const PARTS: [Part; 10] = [
    create_part([0.0, 0.60, 0.0], [1.7, 0.44, 1.25], None, 0.0), // jacket
    create_part([0.0, 0.88, 0.0], [1.05, 0.19, 1.05], Some(SKIN), 0.0), // head
    create_part([0.0, 0.95, 0.05], [1.05, 0.11, 1.1], None, 0.0), // cap
    create_part([0.0, 0.93, -0.5], [0.85, 0.025, 0.9], None, 0.0), // its peak
    create_part([0.0, 0.89, -0.35], [0.85, 0.05, 0.5], Some(DARK_CLOTH), 0.0), // goggles
    create_part([0.0, 0.64, 0.6], [1.0, 0.22, 0.7], Some(CANVAS), 0.0), // rucksack
    create_part([0.36, 0.25, 0.0], [0.62, 0.5, 0.66], Some(DARK_CLOTH), 1.0), // legs
    create_part([-0.36, 0.25, 0.0], [0.62, 0.5, 0.66], Some(DARK_CLOTH), -1.0),
    create_part([0.85, 0.59, 0.0], [0.45, 0.36, 0.5], None, -0.9), // arms
    create_part([-0.85, 0.59, 0.0], [0.45, 0.36, 0.5], None, 0.9),
];

pub fn draw_model(shapes: &mut Shapes, posture: &Posture, radius: f32, jacket: Color) {
    let body = Pose3::from_parts(posture.feet, Quat::from_rotation_y(posture.heading));
    let scale = Vec3::new(radius, posture.height, radius);
    let leg_angle = LEG_SWING * posture.swing * posture.stride.sin();
    for part in PARTS {
        let size = Vec3::from(part.size) * scale;
        let to_top = Vec3::Y * size.y / 2.0;
        let top = Vec3::from(part.centre) * scale + to_top;
        let joint = Pose3::from_parts(top, Quat::from_rotation_x(part.swing * leg_angle));
        let centre = body * joint * Pose3::from_translation(-to_top);
        shapes.add(Solid::Ball, centre, size, part.colour.unwrap_or(jacket));
    }
}

/// A body and a head, cheap enough to draw by the thousand.
pub fn draw_low_detail_model(
    shapes: &mut Shapes,
    feet: Vec3,
    radius: f32,
    height: f32,
    coat: Color,
) {
    let head = 1.2 * radius;
    let body = Vec3::new(2.0 * radius, height - 0.8 * head, 2.0 * radius);
    let get_pose = |y: f32| Pose3::from_translation(feet + Vec3::Y * y);
    shapes.add(Solid::RoughBall, get_pose(body.y / 2.0), body, coat);
    shapes.add(Solid::RoughBall, get_pose(height - head / 2.0), Vec3::splat(head), SKIN);
}
