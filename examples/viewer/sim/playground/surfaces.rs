//! The lake and the props that have a [`Material`], in metres from the playground's centre.

use std::f32::consts::FRAC_PI_4;

use surefoot::rapier3d::glamx::FloatExt;
use surefoot::rapier3d::prelude::{Aabb, PhysicsWorld, Pose, Rotation};
use surefoot::{Error, Material, MaterialTable, Terrain, Vector};

use super::layout::{Builder, block, moved};
use super::{Finish, Prop};

/// The centre of the water's surface.
pub const LAKE: Vector = Vector::new(9.0, -0.15, 5.5);
pub const LAKE_RADIUS: f32 = 7.0;
pub const LAKE_BED_Y: f32 = -3.5;
const LAKE_BED_RADIUS: f32 = 2.0;

/// The bottom of the ladder, on the south face of its tower.
pub const LADDER: Vector = Vector::new(0.0, 0.0, -18.0);
pub const LADDER_SIZE: [f32; 3] = [1.0, 6.0, 0.1];
const LADDER_TOWER_SIDE: f32 = 3.0;
const RUNG_COUNT: u8 = 20;

pub const ICE_PATCH: Vector = Vector::new(-6.0, 0.0, 4.0);
const ICE_PATCH_SIZE: [f32; 3] = [6.0, 0.08, 4.5];
const ICE_TRACTION: f32 = 0.1;

pub const CONVEYOR: Vector = Vector::new(-2.8, 0.0, -7.0);
const CONVEYOR_SIZE: [f32; 3] = [1.6, 0.1, 7.0];
/// Towards −Z, in m/s.
pub const CONVEYOR_SPEED: f32 = 2.0;

/// Lowers `terrain` into a basin with walkable banks, and returns the bounds of its water.
pub(super) fn create_lake(
    world: &mut PhysicsWorld,
    terrain: &mut Terrain,
    centre: Vector,
) -> Result<Aabb, Error> {
    let (surface, bed_y) = (centre + LAKE, centre.y + LAKE_BED_Y);
    let samples = terrain.samples_around(surface.x, surface.z, LAKE_RADIUS);
    let _tiles = terrain.edit_heights(&samples, world, |sample| {
        let distance = (sample.x - surface.x).hypot(sample.z - surface.z);
        let depth_fraction = (LAKE_RADIUS - distance) / (LAKE_RADIUS - LAKE_BED_RADIUS);
        sample.height.lerp(bed_y, depth_fraction.clamp(0.0, 1.0))
    })?;
    let half_extents = Vector::new(LAKE_RADIUS, 0.0, LAKE_RADIUS);
    Ok(Aabb::new((surface - half_extents).with_y(bed_y), surface + half_extents))
}

/// Gives each of `props` the material of its finish.
pub(super) fn create_material_table(props: &[Prop]) -> Result<MaterialTable, Error> {
    let default = Material::default();
    let materials = [
        (Finish::Ladder, Material { is_climbable: true, ..default }),
        (Finish::Ice, Material { traction: Some(ICE_TRACTION), ..default }),
        (Finish::Conveyor, Material { surface_velocity: [0.0, -CONVEYOR_SPEED], ..default }),
    ];
    let mut table = MaterialTable::default();
    for (index, (finish, material)) in (1..).zip(materials) {
        table.set_material(index, material)?;
        for prop in props.iter().filter(|prop| prop.finish == finish) {
            table.set_collider_material(prop.collider, index);
        }
    }
    Ok(table)
}

// Rungs and arrows are sensors, so that they are drawn but do not collide.
impl Builder<'_> {
    pub fn add_ladder_tower(&mut self) {
        let [width, height, depth] = LADDER_SIZE;
        let tower = LADDER - Vector::Z * (LADDER_TOWER_SIDE + depth) / 2.0;
        self.fix(block(tower, [LADDER_TOWER_SIDE, height, LADDER_TOWER_SIDE]), Finish::Stone);
        self.fix(block(LADDER, LADDER_SIZE), Finish::Ladder);
        for index in 0..RUNG_COUNT {
            let rung_y = height * (f32::from(index) + 0.5) / f32::from(RUNG_COUNT);
            let base = LADDER + Vector::new(0.0, rung_y, depth / 2.0);
            self.fix(block(base, [0.8 * width, 0.06, 0.06]).sensor(true), Finish::Bark);
        }
    }

    pub fn add_ice_patch(&mut self) {
        self.fix(block(ICE_PATCH, ICE_PATCH_SIZE), Finish::Ice);
    }

    pub fn add_conveyor(&mut self) {
        self.fix(block(CONVEYOR, CONVEYOR_SIZE), Finish::Conveyor);
        for tip_z in [-3.0, -1.6, -0.2, 1.2, 2.6] {
            let tip = CONVEYOR + Vector::new(0.0, CONVEYOR_SIZE[1], tip_z);
            for angle in [-FRAC_PI_4, FRAC_PI_4] {
                let line = block(Vector::Z * 0.35, [0.12, 0.01, 0.8]).sensor(true);
                let pose = Pose::from_parts(tip, Rotation::from_rotation_y(angle));
                self.fix(moved(line, pose), Finish::Marking);
            }
        }
    }
}
