//! Draws all that stands on the ground: the props and the characters.

use kiss3d::prelude::{Color, SceneNode3d, Vec3};
use surefoot::rapier3d::prelude::TypedShape;

use super::character_model;
use super::shapes::{Shapes, Solid, rgb};
use crate::sim::Simulation;
use crate::sim::playground::Finish;

pub const PLAYER_JACKET: Color = rgb(0.80, 0.02, 0.02);
const RAPIER_JACKET: Color = rgb(0.02, 0.16, 0.85);
const CROWD_COATS: [Color; 4] =
    [rgb(0.75, 0.55, 0.08), rgb(0.08, 0.42, 0.48), rgb(0.36, 0.18, 0.52), rgb(0.7, 0.7, 0.66)];
const WATER_COLOUR: Color = Color::new(0.02, 0.20, 0.55, 0.6);

/// The crowd is drawn up to this far from the player, in metres. All of it is stepped.
const CROWD_RANGE: f32 = 250.0;

/// Draws them a share of the way from the previous tick to the latest.
pub fn draw(shapes: &mut Shapes, sim: &Simulation, blend: f32) {
    let radius = sim.controller.settings().radius;
    character_model::draw_model(shapes, &sim.player.posture.at(blend), radius, PLAYER_JACKET);
    if let Some(rapier_controller) = &sim.rapier_controller {
        character_model::draw_model(
            shapes,
            &rapier_controller.posture.at(blend),
            radius,
            RAPIER_JACKET,
        );
    }
    draw_crowd(shapes, sim, blend);
    draw_props(shapes, sim, blend);
    shapes.submit();
}

/// Adds the lake's translucent surface to `scene`, if `sim` has a lake.
pub fn add_water_surface(scene: &mut SceneNode3d, sim: &Simulation) {
    if let Some(bounds) = sim.playground.water_volume.map(|volume| volume.get_bounds()) {
        let size = bounds.extents();
        let mut node = scene.add_cube(size.x, 0.01, size.z);
        node.set_position(bounds.center().with_y(bounds.maxs.y));
        node.set_color(WATER_COLOUR).set_roughness(0.4).set_casts_shadows(false);
    }
}

fn draw_crowd(shapes: &mut Shapes, sim: &Simulation, blend: f32) {
    let settings = sim.controller.settings();
    for (feet, &coat) in sim.crowd.positions(blend).zip(CROWD_COATS.iter().cycle()) {
        if feet.distance(sim.player.character.position()) < CROWD_RANGE {
            character_model::draw_low_detail_model(
                shapes,
                feet,
                settings.radius,
                settings.height,
                coat,
            );
        }
    }
}

fn draw_props(shapes: &mut Shapes, sim: &Simulation, blend: f32) {
    for (index, prop) in sim.playground.props.iter().enumerate() {
        let collider = &sim.world.colliders[prop.collider];
        let solid = match collider.shape().as_typed_shape() {
            TypedShape::Cylinder(_) => Solid::Cylinder,
            TypedShape::Cone(_) => Solid::Cone,
            _ => Solid::Cube,
        };
        let size = collider.shape().compute_local_aabb().extents();
        let pose = prop.previous.lerp(collider.position(), blend);
        // Neighbours differ a little in shade, so that each step and crate stands out.
        let shade = 0.8 + 0.4 * fastrand::Rng::with_seed(index as u64).f32();
        let [red, green, blue] = (colour_of(prop.finish) * shade).into();
        shapes.add(solid, pose, size, rgb(red, green, blue));
    }
}

/// In linear RGB.
fn colour_of(finish: Finish) -> Vec3 {
    match finish {
        Finish::Stone => Vec3::new(0.36, 0.34, 0.30),
        Finish::Timber => Vec3::new(0.30, 0.17, 0.08),
        Finish::Crate => Vec3::new(0.52, 0.32, 0.12),
        Finish::Machine => Vec3::new(0.06, 0.25, 0.30),
        Finish::Marking => Vec3::new(0.70, 0.66, 0.50),
        Finish::Bark => Vec3::new(0.11, 0.07, 0.04),
        Finish::Needles => Vec3::new(0.045, 0.125, 0.055),
        Finish::Ladder => Vec3::new(0.85, 0.55, 0.02),
        Finish::Ice => Vec3::new(0.55, 0.78, 0.90),
        Finish::Conveyor => Vec3::new(0.22, 0.04, 0.32),
    }
}
