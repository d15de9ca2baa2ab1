//! Many wandering characters, moved by one call.

use std::f32::consts::TAU;

use surefoot::rapier3d::math::Rotation;
use surefoot::{Character, CharacterGrid, Controller, Error, Input, Scene, Steps, Terrain, Vector};

use super::clock::{Stopwatch, TICK};

/// The ground that each character has to itself at the start, in square metres.
const AREA_EACH: f32 = 20.0;

// In m/s.
const SLOWEST: f32 = 1.0;
const FASTEST: f32 = 3.0;

/// Each character takes a new course about this often, in ticks.
const TICKS_PER_COURSE: usize = 300;

/// A character that finds no ground in this many tries begins at the start.
const TRIES: usize = 32;

pub struct Crowd {
    characters: Vec<Character>,
    inputs: Vec<Input>,
    /// Where the feet were a tick ago.
    previous: Vec<Vector>,
    /// The player is not in it: the crowd reads its capsule and priority from its rapier body.
    grid: CharacterGrid,
    random: fastrand::Rng,
    pub step_time: Stopwatch,
}

impl Crowd {
    /// Spreads characters over the ground around `start`.
    pub fn scatter(terrain: &Terrain, start: Vector, count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let side = (count as f32 * AREA_EACH).sqrt();
        let square = Vector::splat(side).min(terrain.bounds().extents());
        let mut try_a_place = |_| {
            let place = start + square * (Vector::new(random.f32(), 0.0, random.f32()) - 0.5);
            Some(place.with_y(terrain.height_at(place.x, place.z)?))
        };
        let places: Vec<_> =
            (0..count).map(|_| (0..TRIES).find_map(&mut try_a_place).unwrap_or(start)).collect();
        Self {
            characters: places.iter().copied().map(Character::new).collect(),
            inputs: (0..count).map(|_| random_course(&mut random)).collect(),
            previous: places,
            grid: CharacterGrid::default(),
            random,
            step_time: Stopwatch::default(),
        }
    }

    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Each character's feet, a share of the way from the previous tick to the latest.
    pub fn positions(&self, blend: f32) -> impl Iterator<Item = Vector> {
        let pairs = self.previous.iter().zip(&self.characters);
        pairs.map(move |(&previous, character)| previous.lerp(character.position(), blend))
    }

    pub fn step(&mut self, controller: &Controller, scene: &Scene) -> Result<Steps, Error> {
        let Self { characters, inputs, previous, grid, random, step_time } = self;
        previous.clear();
        previous.extend(characters.iter().map(Character::position));

        let steps = step_time.time(|| {
            grid.clear();
            grid.insert_characters(controller, characters);
            controller.step_all(&scene.with_characters(grid), characters, inputs, TICK)
        })?;

        let blocked = steps.eventful().filter_map(|(index, step)| step.blocked.map(|_| index));
        let bored = (random.usize(..TICKS_PER_COURSE)..inputs.len()).step_by(TICKS_PER_COURSE);
        for index in blocked.chain(bored) {
            inputs[index] = random_course(random);
        }
        Ok(steps)
    }

    /// Brings those that are below some height back to `start`.
    pub fn rescue(&mut self, lost_below: f32, start: Vector) -> Result<(), Error> {
        for (character, previous) in self.characters.iter_mut().zip(&mut self.previous) {
            if character.position().y < lost_below {
                character.teleport(start)?;
                *previous = start;
            }
        }
        Ok(())
    }
}

fn random_course(random: &mut fastrand::Rng) -> Input {
    let speed = SLOWEST + (FASTEST - SLOWEST) * random.f32();
    Input::walk(Rotation::from_rotation_y(TAU * random.f32()) * Vector::X * speed)
}
