//! Rapier's `KinematicCharacterController`, on the player's input and settings.

use surefoot::rapier3d::control::{
    CharacterAutostep, CharacterLength, KinematicCharacterController,
};
use surefoot::rapier3d::prelude::{Capsule, PhysicsWorld, Pose, QueryFilter, Rotation};
use surefoot::{Character, Controller, Input, Settings, Terrain, Vector};

use super::clock::{Stopwatch, TICK};
use super::posture::{Animation, Movement, Posture};

/// The initial distance to the player's right, in metres.
const SPAWN_OFFSET: f32 = 1.0;

/// The initial height above the ground, in metres, so that the capsule does not overlap a slope.
const SPAWN_HEIGHT: f32 = 0.3;

/// It has no body in the world, so it pushes nothing and nothing collides with it.
pub struct RapierController {
    pub posture: Animation,
    pub step_time: Stopwatch,
    /// In m/s.
    vertical_velocity: f32,
    is_grounded: bool,
    is_jump_held: bool,
}

impl RapierController {
    pub fn spawn_beside(player: &Posture, terrain: &Terrain) -> Self {
        let position =
            player.feet + Rotation::from_rotation_y(player.heading) * Vector::X * SPAWN_OFFSET;
        let ground = terrain.height_at(position.x, position.z);
        let feet = ground.map_or(player.feet, |ground| position.with_y(position.y.max(ground)));
        Self {
            posture: Animation::still(Posture { feet: feet + Vector::Y * SPAWN_HEIGHT, ..*player }),
            step_time: Stopwatch::default(),
            vertical_velocity: 0.0,
            is_grounded: false,
            is_jump_held: false,
        }
    }

    pub fn step(
        &mut self,
        controller: &Controller,
        world: &PhysicsWorld,
        player: &Character,
        input: Input,
    ) {
        let settings = controller.settings();
        let (radius, height) = (settings.radius, controller.height_of(player));
        let capsule = Capsule::new_y(height / 2.0 - radius, radius);
        let feet = self.posture.current.feet;
        let pose = Pose::from_translation(feet + Vector::Y * height / 2.0);
        let filter = QueryFilter { exclude_rigid_body: player.body(), ..QueryFilter::new() };
        let queries = world.query_pipeline_with_filter(filter);

        self.update_vertical_velocity(settings, input.jump);
        let desired_displacement = input.velocity.with_y(self.vertical_velocity) * TICK;
        let rapier = create_controller(settings);
        let movement = self.step_time.time(|| {
            rapier.move_shape(TICK, &queries, &capsule, &pose, desired_displacement, |_| ())
        });

        self.is_grounded = movement.grounded && self.vertical_velocity <= 0.0;
        self.posture.advance(Movement {
            feet: feet + movement.translation,
            height,
            input_velocity: input.velocity,
            grounded: self.is_grounded,
            turn: 0.0,
        });
    }

    /// Rapier's controller leaves gravity and jumps to the game.
    fn update_vertical_velocity(&mut self, settings: &Settings, jump: bool) {
        if self.is_grounded {
            self.vertical_velocity =
                if jump && !self.is_jump_held { settings.jump_speed } else { 0.0 };
        }
        self.vertical_velocity =
            (self.vertical_velocity - settings.gravity * TICK).max(-settings.terminal_speed);
        self.is_jump_held = jump;
    }
}

fn create_controller(settings: &Settings) -> KinematicCharacterController {
    KinematicCharacterController {
        max_slope_climb_angle: settings.max_slope,
        min_slope_slide_angle: settings.max_slope,
        snap_to_ground: Some(CharacterLength::Absolute(settings.snap_distance)),
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(settings.step_height),
            min_width: CharacterLength::Absolute(settings.radius / 2.0),
            include_dynamic_bodies: true,
        }),
        ..KinematicCharacterController::default()
    }
}
