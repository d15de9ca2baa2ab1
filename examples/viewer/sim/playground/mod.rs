//! Things to climb, ride and push. They are ordinary rapier colliders.

pub mod layout;
pub mod surfaces;

use surefoot::rapier3d::prelude::{ColliderHandle, PhysicsWorld, Pose, RigidBodyHandle};
use surefoot::{Error, MaterialTable, Scene, Terrain, Vector, WaterVolume};

use self::layout::{Builder, DECK_HEIGHT, LIFT_THICKNESS};
use super::clock::TICK;
use crate::common::noise::ease;

/// Up and down again, in seconds.
const LIFT_PERIOD: f32 = 9.0;

/// The share of each half of its period for which the lift waits at either end.
const LIFT_PAUSE: f32 = 0.2;

/// What a prop is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Stone,
    Timber,
    Crate,
    Machine,
    Marking,
    Bark,
    Needles,
    Ladder,
    Ice,
    Conveyor,
}

pub struct Prop {
    pub collider: ColliderHandle,
    pub finish: Finish,
    /// Where it was a tick ago.
    pub previous: Pose,
}

/// A body that moves, and where it began.
#[derive(Clone, Copy)]
struct Mover {
    body: RigidBodyHandle,
    home: Vector,
}

/// The default is empty.
#[derive(Default)]
pub struct Playground {
    pub props: Vec<Prop>,
    pub water_volume: Option<WaterVolume>,
    materials: Option<MaterialTable>,
    crates: Vec<Mover>,
    lift: Option<Mover>,
    /// How far the lift is through its period, from 0 to 1.
    lift_phase: f32,
}

impl Playground {
    /// Builds it around a point on level ground, and lowers `terrain` for the lake.
    pub fn build(
        world: &mut PhysicsWorld,
        terrain: &mut Terrain,
        centre: Vector,
    ) -> Result<Self, Error> {
        let water_bounds = surfaces::create_lake(world, terrain, centre)?;
        let mut builder = Builder { world, centre, props: Vec::new() };
        builder.towers_and_bridge();
        builder.stairs();
        builder.ramp();
        builder.turntable();
        builder.crawlway();
        builder.trees(terrain);
        let (lift, crates) = (builder.lift(), builder.crates());
        builder.add_ladder_tower();
        builder.add_ice_patch();
        builder.add_conveyor();
        Ok(Self {
            materials: Some(surfaces::create_material_table(&builder.props)?),
            props: builder.props,
            water_volume: Some(WaterVolume::new(water_bounds.mins, water_bounds.maxs)?),
            crates,
            lift: Some(lift),
            lift_phase: 0.0,
        })
    }

    /// Adds the water and the materials to `scene`.
    pub fn extend_scene<'a>(&'a self, scene: Scene<'a>) -> Scene<'a> {
        let scene = scene.with_water_volumes(self.water_volume.as_slice());
        self.materials.as_ref().map_or(scene, |table| scene.with_materials(table))
    }

    pub fn owns(&self, collider: ColliderHandle) -> bool {
        self.props.iter().any(|prop| prop.collider == collider)
    }

    /// Readies the props for the world's next step.
    pub fn drive(&mut self, world: &mut PhysicsWorld) {
        for prop in &mut self.props {
            prop.previous = *world.colliders[prop.collider].position();
        }
        if let Some(Mover { body, home }) = self.lift {
            self.lift_phase = (self.lift_phase + TICK / LIFT_PERIOD).fract();
            let there_and_back = 1.0 - (2.0 * self.lift_phase - 1.0).abs();
            let share = ease(LIFT_PAUSE, 1.0 - LIFT_PAUSE, there_and_back);
            let rise = share * (DECK_HEIGHT - LIFT_THICKNESS);
            world.bodies[body].set_next_kinematic_translation(home + Vector::Y * rise);
        }
    }

    /// Stacks the crates again.
    pub fn reset(&self, world: &mut PhysicsWorld) {
        for &Mover { body, home } in &self.crates {
            let body = &mut world.bodies[body];
            body.set_position(Pose::from_translation(home), true);
            body.set_linvel(Vector::ZERO, true);
            body.set_angvel(Vector::ZERO, true);
        }
    }
}
