//! The whole game loop: step the world, step the characters, apply their effects.
//!
//! A character crosses a sensor, pushes a crate aside and rides a lift.

use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Controller, Input, Scene, Settings, Terrain};

const TICKS_PER_SECOND: u32 = 60;

/// Where the lift is, in metres along X.
const LIFT_X: f32 = 12.0;

fn main() -> Result<(), surefoot::Error> {
    let mut world = PhysicsWorld::new();
    let mut terrain = Terrain::from_fn(65, 65, 1.0, |_, _| 0.0)?.centred()?;
    terrain.attach_to_world(&mut world);

    let gate = ColliderBuilder::cuboid(0.5, 2.0, 2.0).translation(Vector::X * 2.0).sensor(true);
    let gate = world.colliders.insert(gate);
    let (cargo, _) = world.insert(
        RigidBodyBuilder::dynamic().translation(Vector::new(5.0, 0.5, 0.4)),
        ColliderBuilder::cuboid(0.5, 0.5, 0.5).mass(20.0),
    );
    let (lift, deck) = world.insert(
        RigidBodyBuilder::kinematic_velocity_based().translation(Vector::X * LIFT_X),
        ColliderBuilder::cuboid(1.0, 0.1, 2.0),
    );

    let controller = Controller::new(Settings::default())?;
    let mut player = Character::new(Vector::ZERO);
    controller.attach_body(&mut player, &mut world.bodies, &mut world.colliders)?;

    for tick in 1..=8 * TICKS_PER_SECOND {
        world.step();

        let speed = if player.position().x < LIFT_X { 2.5 } else { 0.0 };
        let scene = Scene::new(&terrain).with_colliders(world.query_pipeline());
        let dt = world.integration_parameters.dt;
        let step = controller.step(&scene, &mut player, Input::walk(Vector::X * speed), dt)?;

        controller.apply(&player, &step, &mut world.bodies, &mut world.colliders);

        if step.underfoot == Some(deck) && speed == 0.0 {
            world.bodies[lift].set_linvel(Vector::Y, true);
        }
        if tick % TICKS_PER_SECOND == 0 {
            let is_in_gate = world.intersection_pairs_with(gate).any(|(.., overlaps)| overlaps);
            println!(
                "{} s: feet at {:.2}, crate at {:.2}, in the gate: {is_in_gate}",
                tick / TICKS_PER_SECOND,
                player.position(),
                world.bodies[cargo].translation(),
            );
        }
    }
    Ok(())
}
