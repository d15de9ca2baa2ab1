//! One character in a rapier world, with the loop that the manual describes.

use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Controller, Input, Scene, Settings, Step, Terrain};

use super::{
    check_tick, create_terrain, find_grounded_pop, find_invalid_position, find_max,
    find_ungrounded_pop,
};

/// The height of a jump with the default settings, in metres.
pub const JUMP_HEIGHT: f32 = 5.0 * 5.0 / (2.0 * 9.81);

/// Directions against the grid, in degrees: along the axes, along each diagonal, and oblique.
pub const BEARINGS: [f32; 8] = [0.0, 17.0, 45.0, 90.0, 135.0, 200.0, 242.0, 301.0];

/// The horizontal unit vector at an angle from +X towards +Z.
pub fn get_direction(degrees: f32) -> Vector {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Vector::new(cosine, 0.0, sine)
}

/// The height gained per horizontal metre on a slope of `degrees`.
pub fn get_gradient(degrees: f32) -> f32 {
    degrees.to_radians().tan()
}

pub fn create_flat_terrain() -> Terrain {
    create_terrain(129, 1.0, |_, _| 0.0)
}

/// Flat terrain, and a slope that rises from the origin towards `bearing`.
pub fn create_ramp(degrees: f32, bearing: f32) -> Terrain {
    let up = get_direction(bearing) * get_gradient(degrees);
    create_terrain(161, 0.5, |x, z| (x * up.x + z * up.z).max(0.0))
}

/// A plane through the origin that rises towards `bearing`.
pub fn create_incline(degrees: f32, bearing: f32) -> Terrain {
    let up = get_direction(bearing) * get_gradient(degrees);
    create_terrain(129, 1.0, |x, z| x * up.x + z * up.z)
}

/// A box between two corners.
pub fn create_box(min: [f32; 3], max: [f32; 3]) -> ColliderBuilder {
    let (min, max) = (Vector::from(min), Vector::from(max));
    let half = (max - min) / 2.0;
    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(min + half)
}

/// A character after one tick, and that tick's report.
#[derive(Clone, Debug)]
pub struct Tick {
    pub player: Character,
    pub feet: Vector,
    pub input: Input,
    pub step: Step,
}

impl Tick {
    /// True if the character was on the ground from the end of `before` to the end of this tick.
    pub fn is_walk_from(&self, before: &Self) -> bool {
        let has_left_ground = self.step.jumped || self.step.landed.is_some();
        before.player.is_grounded() && self.player.is_grounded() && !has_left_ground
    }
}

/// Consecutive ticks.
pub struct Trajectory(pub Vec<Tick>);

impl Trajectory {
    pub fn get_end(&self) -> Vector {
        self.0[self.0.len() - 1].feet
    }

    pub fn find_max(&self, measure: impl Fn(Vector) -> f32) -> f32 {
        find_max(self.0.iter().map(|tick| measure(tick.feet)))
    }

    pub fn get_max_y(&self) -> f32 {
        self.find_max(|feet| feet.y)
    }

    pub fn get_max_displacement(&self) -> f32 {
        find_max(self.0.windows(2).map(|pair| pair[0].feet.distance(pair[1].feet)))
    }

    pub fn count_ticks(&self, predicate: impl Fn(&Tick) -> bool) -> usize {
        self.0.iter().filter(|tick| predicate(tick)).count()
    }

    /// The index of the first tick that lands, and its impact speed.
    pub fn find_landing(&self) -> Option<(usize, f32)> {
        self.0.iter().enumerate().find_map(|(index, tick)| Some((index, tick.step.landed?)))
    }

    pub fn is_always_at(&self, position: Vector) -> bool {
        self.0.iter().all(|tick| tick.feet == position)
    }

    pub fn is_always_grounded(&self) -> bool {
        self.0.iter().all(|tick| tick.player.is_grounded())
    }
}

pub struct Game {
    pub terrain: Terrain,
    pub world: PhysicsWorld,
    pub controller: Controller,
    pub player: Character,
    pub dt: f32,
    /// If false, the scene has only the colliders, and `terrain` only marks the level's floor.
    pub has_terrain: bool,
}

impl Game {
    pub fn new(terrain: Terrain) -> Self {
        let controller = Controller::new(Settings::default()).unwrap();
        let player = Character::new(Vector::ZERO);
        Self {
            terrain,
            world: PhysicsWorld::new(),
            controller,
            player,
            dt: 1.0 / 60.0,
            has_terrain: true,
        }
    }

    /// Flat terrain with fixed colliders on it.
    pub fn on_flat_terrain(colliders: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        Self::new(create_flat_terrain()).with_colliders(colliders)
    }

    /// Fixed colliders and no terrain.
    pub fn without_terrain(colliders: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        Self { has_terrain: false, ..Self::new(create_flat_terrain()) }.with_colliders(colliders)
    }

    pub fn with_colliders(mut self, colliders: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        if self.has_terrain {
            self.terrain.attach(&mut self.world.colliders);
        }
        for collider in colliders {
            self.world.colliders.insert(collider);
        }
        self.world.step();
        self
    }

    pub fn with_settings(self, settings: Settings) -> Self {
        Self { controller: Controller::new(settings).unwrap(), ..self }
    }

    pub fn with_tick_rate(self, tick_rate: f32) -> Self {
        Self { dt: tick_rate.recip(), ..self }
    }

    /// Teleports the player to `feet`, then runs half a second without input.
    pub fn with_player_at(mut self, feet: impl Into<Vector>) -> Self {
        self.player.teleport(feet).unwrap();
        self.run_idle(0.5);
        self
    }

    pub fn with_body(mut self) -> Self {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.world;
        self.controller.attach_body(&mut self.player, bodies, colliders).unwrap();
        self
    }

    pub fn get_feet(&self) -> Vector {
        self.player.position()
    }

    pub fn get_terrain(&self) -> Option<&Terrain> {
        self.has_terrain.then_some(&self.terrain)
    }

    /// The scene, which has no colliders until the world has some.
    pub fn get_scene(&self) -> Scene<'_> {
        let Some(scene) = self.get_terrain().map(Scene::new) else {
            return Scene::from_colliders(self.world.query_pipeline());
        };
        if self.world.colliders.is_empty() {
            scene
        } else {
            scene.with_colliders(self.world.query_pipeline())
        }
    }

    pub fn run_tick(&mut self, input: Input) -> Tick {
        if !self.world.bodies.is_empty() {
            self.world.integration_parameters.dt = self.dt;
            self.world.step();
        }
        let mut player = self.player;
        let step = self.controller.step(&self.get_scene(), &mut player, input, self.dt).unwrap();
        self.controller.apply(&player, &step, &mut self.world.bodies, &mut self.world.colliders);
        self.player = player;
        Tick { player, feet: player.position(), input, step }
    }

    /// Runs for `seconds` under a constant `input`, and asserts every invariant on each tick.
    pub fn run_checked(&mut self, seconds: f32, input: Input, label: &str) -> Trajectory {
        let mut ticks = vec![self.run_tick(input)];
        for index in 1..(seconds / self.dt).round() as usize {
            let tick = self.run_tick(input);
            for check in [find_invalid_position, find_grounded_pop, find_ungrounded_pop] {
                check_tick(self, &ticks[index - 1], &tick, check, label);
            }
            ticks.push(tick);
        }
        Trajectory(ticks)
    }

    /// Runs for `seconds`; `input` maps the tick index to that tick's input.
    pub fn run_inputs(
        &mut self,
        seconds: f32,
        mut input: impl FnMut(usize) -> Input,
    ) -> Trajectory {
        Trajectory(
            (0..(seconds / self.dt).round() as usize)
                .map(|tick| self.run_tick(input(tick)))
                .collect(),
        )
    }

    pub fn hold_input(&mut self, seconds: f32, input: Input) -> Trajectory {
        self.run_inputs(seconds, |_| input)
    }

    pub fn run_walk(&mut self, seconds: f32, velocity: Vector) -> Trajectory {
        self.hold_input(seconds, Input::walk(velocity))
    }

    pub fn run_idle(&mut self, seconds: f32) -> Trajectory {
        self.hold_input(seconds, Input::default())
    }

    /// Presses the jump button and holds it.
    pub fn run_jump(&mut self, seconds: f32, velocity: Vector) -> Trajectory {
        self.hold_input(seconds, Input::walk(velocity).jump(true))
    }
}
