//! Lines that show what the controller sees.

use std::f32::consts::TAU;
use std::ops::Range;

use kiss3d::prelude::{Color, Quat, Vec3, Window};
use surefoot::{Error, Footing, Mesh, Region, Terrain};

use super::shapes::rgb;
use crate::sim::Simulation;

/// A colour, and a width in pixels.
#[derive(Clone, Copy)]
struct Pen(Color, f32);

const UNDERFOOT: Pen = Pen(rgb(1.0, 0.85, 0.05), 3.0);
const WIREFRAME: Pen = Pen(rgb(0.02, 0.03, 0.02), 1.0);
const NORMAL: Pen = Pen(rgb(0.2, 0.6, 1.0), 1.5);
const SUPPORT: Pen = Pen(rgb(0.1, 1.0, 0.3), 4.0);
const OBSTACLE: Pen = Pen(rgb(1.0, 0.1, 0.8), 4.0);
const AIM: Pen = Pen(rgb(1.0, 1.0, 1.0), 2.5);

/// Lines float this far above the ground, so that it does not hide them. In metres.
const LIFT: f32 = 0.02;

/// How far from the player the wireframe and the normals are drawn, in cells.
const REACH: f32 = 16.0;

// In metres.
const NORMAL_LENGTH: f32 = 0.4;
const CONTACT_LENGTH: f32 = 1.0;

const AIM_SEGMENTS: u8 = 48;

/// Which are shown. The triangle underfoot always is.
#[derive(Debug, Default)]
pub struct Overlays {
    pub wireframe: bool,
    pub normals: bool,
    pub contacts: bool,
}

impl Overlays {
    pub fn draw(&self, window: &mut Window, sim: &Simulation) -> Result<(), Error> {
        let feet = sim.player.character.position();
        if self.wireframe || self.normals {
            self.draw_triangles(window, &mesh_around(&sim.terrain, feet)?);
        }
        if let Some(ground) = sim.terrain.ground_at(feet.x, feet.z) {
            UNDERFOOT.outline(window, ground.triangle.vertices());
        }
        if self.contacts {
            draw_contacts(window, sim);
        }
        Ok(())
    }

    fn draw_triangles(&self, window: &mut Window, mesh: &Mesh) {
        for corners in &mesh.indices {
            let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]));
            if self.wireframe {
                WIREFRAME.outline(window, &[a, b, c]);
            }
            if self.normals {
                let (middle, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
                NORMAL.line(window, middle, middle + normal * NORMAL_LENGTH);
            }
        }
    }
}

/// A ring around the point that a tool aims at, draped over the ground.
pub fn draw_aim(window: &mut Window, terrain: &Terrain, centre: Vec3, radius: f32) {
    let above_ground = terrain.height_at(centre.x, centre.z).map_or(0.0, |y| centre.y - y);
    let ring_point = |segment: u8| {
        let turn = Quat::from_rotation_y(TAU * f32::from(segment) / f32::from(AIM_SEGMENTS));
        let point = centre + turn * Vec3::X * radius;
        terrain.height_at(point.x, point.z).map_or(point, |y| point.with_y(y + above_ground))
    };
    AIM.outline(window, &(0..AIM_SEGMENTS).map(ring_point).collect::<Vec<_>>());
}

/// The normals of what holds the player up, and of what stands in its way.
fn draw_contacts(window: &mut Window, sim: &Simulation) {
    let (player, step) = (&sim.player.character, &sim.player.last_step);
    let mut draw = |pen: Pen, from, normal| pen.line(window, from, from + normal * CONTACT_LENGTH);
    if let Footing::Grounded { normal } | Footing::Wedged { normal } | Footing::Sliding { normal } =
        player.footing()
    {
        draw(SUPPORT, player.position(), normal);
    }
    if let Some(normal) = step.blocked {
        draw(OBSTACLE, player.position(), normal);
    }
    step.hits().iter().for_each(|hit| draw(OBSTACLE, hit.point, hit.normal));
}

fn mesh_around(terrain: &Terrain, point: Vec3) -> Result<Mesh, Error> {
    let [x, z] = terrain.cell_size();
    let Region { rows, columns } = terrain.samples_around(point.x, point.z, REACH * x.min(z));
    let between = |samples: Range<usize>| samples.start..samples.end.saturating_sub(1);
    let cells = Region::new(between(rows), between(columns));
    if cells.is_empty() { Ok(Mesh::default()) } else { terrain.mesh_of(&cells, 1) }
}

impl Pen {
    fn line(self, window: &mut Window, from: Vec3, to: Vec3) {
        let Self(colour, width) = self;
        window.draw_line(from + Vec3::Y * LIFT, to + Vec3::Y * LIFT, colour, width, false);
    }

    fn outline(self, window: &mut Window, corners: &[Vec3]) {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(window, from, to);
        }
    }
}
