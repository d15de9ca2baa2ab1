//! Walks a character over a heightmap with no display, and checks the ground against rapier's.
//!
//! ```text
//! cargo run --release --example walk -- [FILE | DIRECTORY] [--cell-size M] [--height M]
//! ```

mod common;

use std::f32::consts::PI;
use std::fmt;

use clap::Parser;
use surefoot::rapier3d::geometry::ColliderSet;
use surefoot::rapier3d::math::Rotation;
use surefoot::{
    Character, Controller, CrossCheck, Footing, Input, Scene, Settings, Step, Terrain,
    TiledHeightmap, Vector,
};

use crate::common::{Fallible, Map, MapArgs, StreamedMap, Surface};

const TICKS_PER_SECOND: u32 = 60;
const SECONDS: u32 = 120;
const TICKS_PER_JUMP: u32 = 7 * TICKS_PER_SECOND;

/// In m/s.
const SPEED: f32 = 5.0;

/// The most that the walker meanders in a tick, in radians.
const MEANDER: f32 = 0.05;

/// The walker turns away from a void that is this close ahead, in metres.
const LOOK_AHEAD: f32 = 1.0;

/// Rapier works in `f32`, so its coordinates are trusted to this share of the map's size.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// Walks a character over a heightmap, and checks the ground against rapier's ray cast.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    map: MapArgs,
}

fn main() {
    run(&Args::parse()).unwrap_or_else(|error| common::fail(error));
}

fn run(args: &Args) -> Fallible {
    let mut colliders = ColliderSet::new();
    let (mut level, start) = Level::load(&args.map, &mut colliders)?;

    let account = walk(&mut level, &mut colliders, start)?;
    println!("{account}");

    let check = level.cross_check(&mut colliders)?;
    println!("grid:   {check}");

    if account.disagreements > 0 || !check.passed() {
        return Err("the cross-check failed".into());
    }
    println!("The cross-check passed.");
    Ok(())
}

enum Level {
    Grid(Box<Terrain>),
    Tiles(Box<StreamedMap>),
}

impl Level {
    /// Prints how the map is read, and returns it with a start on the ground.
    fn load(args: &MapArgs, colliders: &mut ColliderSet) -> Fallible<(Self, Vector)> {
        if args.names_directory() {
            let mut map = StreamedMap::open(args)?;
            println!("{}", map.description);
            let start = map.load_start(colliders)?;
            return Ok((Self::Tiles(map.into()), start));
        }
        let Map { mut terrain, start, description } = Map::load(args)?;
        println!("{description}");
        terrain.attach(colliders);
        Ok((Self::Grid(terrain.into()), start))
    }

    /// The ground around `position`.
    fn stream_around(
        &mut self,
        position: Vector,
        colliders: &mut ColliderSet,
    ) -> Fallible<(&dyn Surface, Scene<'_>)> {
        Ok(match self {
            Self::Grid(terrain) => (&**terrain, Scene::new(terrain)),
            Self::Tiles(map) => {
                map.stream_around(position, usize::MAX, colliders)?;
                (&map.chunks, Scene::from_chunks(&map.chunks))
            }
        })
    }

    /// Tiles are checked one chunk at a time, each at the origin, so that any map fits in memory.
    fn cross_check(self, colliders: &mut ColliderSet) -> Fallible<CrossCheck> {
        let mut map = match self {
            Self::Grid(terrain) => return Ok(terrain.cross_check(colliders)?),
            Self::Tiles(map) => map,
        };
        let (mut total, origin_chunk) = (CrossCheck::default(), map.chunks.get_origin_chunk());
        for index in Vec::from_iter(map.tiles.iter().flat_map(TiledHeightmap::iter_indices)) {
            for loaded in Vec::from_iter(map.chunks.iter_indices()) {
                map.chunks.remove_chunk(loaded, &mut *colliders)?;
            }
            let _ = map.chunks.shift_origin(index, [], None)?;
            map.load_chunk(index, colliders)?;
            let check = map.chunks.cross_check(colliders)?;
            total.points += check.points;
            total.failures += check.failures;
            total.ray_misses += check.ray_misses;
            if check.worst_difference > total.worst_difference {
                let ([x, z], origin) = (check.worst_at, map.chunks.get_chunk_corner(origin_chunk));
                total.worst_difference = check.worst_difference;
                total.worst_at = [x - origin.x, z - origin.z];
            }
        }
        Ok(total)
    }
}

fn walk(level: &mut Level, colliders: &mut ColliderSet, start: Vector) -> Fallible<Account> {
    let controller = Controller::new(Settings::default())?;
    let mut walker = Character::new(start);
    let mut account = Account::default();
    let mut random = fastrand::Rng::with_seed(1);
    let mut direction = Vector::NEG_Z;

    for tick in 1..=SECONDS * TICKS_PER_SECOND {
        let from = walker.position();
        let (terrain, scene) = level.stream_around(from, colliders)?;
        let ahead = from + direction * LOOK_AHEAD;
        let is_safe = terrain.height_at(ahead.x, ahead.z).is_some();
        let velocity = if is_safe { direction * SPEED } else { Vector::ZERO };
        let input = Input::walk(velocity).jump(tick % TICKS_PER_JUMP == 0);

        let step = controller.step(&scene, &mut walker, input, 1.0 / TICKS_PER_SECOND as f32)?;

        account.note_step(from, &walker, &step);
        account.compare_heights(terrain, colliders, &walker)?;
        if walker.position().y < terrain.bounds().mins.y - controller.settings().height {
            account.falls += 1;
            walker.teleport(start)?;
        }
        let widest_turn = if is_safe && step.blocked.is_none() { MEANDER } else { PI };
        direction = Rotation::from_rotation_y(widest_turn * (2.0 * random.f32() - 1.0)) * direction;
    }
    Ok(account)
}

/// What happened on the walk. Lengths are in metres.
#[derive(Default)]
struct Account {
    distance: f32,
    climb: f32,
    jumps: u32,
    blocked_ticks: u32,
    sliding_ticks: u32,
    /// Into holes, each followed by a new start.
    falls: u32,
    compared_ticks: u32,
    disagreements: u32,
    worst_difference: f32,
}

impl Account {
    fn note_step(&mut self, from: Vector, walker: &Character, step: &Step) {
        let moved = walker.position() - from;
        self.distance += moved.x.hypot(moved.z);
        self.climb += if walker.is_grounded() { moved.y.max(0.0) } else { 0.0 };
        self.jumps += u32::from(step.jumped);
        self.blocked_ticks += u32::from(step.blocked.is_some());
        self.sliding_ticks += u32::from(matches!(walker.footing(), Footing::Sliding { .. }));
    }

    /// Feet that stand must be exactly at our height, and ours must be rapier's but for rounding.
    fn compare_heights(
        &mut self,
        terrain: &dyn Surface,
        colliders: &ColliderSet,
        walker: &Character,
    ) -> Fallible {
        let feet = walker.position();
        let Some(ours) = terrain.height_at(feet.x, feet.z) else { return Ok(()) };
        let theirs = terrain.collider_height_at(colliders, feet.x, feet.z)?;
        let difference = theirs.map_or(f32::INFINITY, |theirs| (theirs.height - ours).abs());
        let is_adrift = matches!(walker.footing(), Footing::Grounded { .. }) && feet.y != ours;
        let is_wrong = difference > rounding_error(terrain, feet.with_y(ours));
        self.compared_ticks += 1;
        self.disagreements += u32::from(is_adrift || is_wrong);
        self.worst_difference = self.worst_difference.max(difference);
        Ok(())
    }
}

/// How far off rapier's height may be at a point on the ground, in metres. On a slope, rounding
/// sideways changes the height too.
fn rounding_error(terrain: &dyn Surface, point: Vector) -> f32 {
    let bounds = terrain.bounds();
    let error = ROUNDING * (bounds.mins.abs().max(bounds.maxs.abs()) + 1.0);
    let sideways = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .into_iter()
        .filter_map(|(x, z)| terrain.height_at(point.x + x * error.x, point.z + z * error.z))
        .map(|height| (height - point.y).abs());
    error.y + sideways.fold(0.0, f32::max)
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { distance, climb, jumps, blocked_ticks, sliding_ticks, falls, .. } = self;
        writeln!(
            f,
            "walk:   {distance:.0} m in {SECONDS} s, climbing {climb:.1} m; {jumps} jumps, \
             {blocked_ticks} ticks blocked, {sliding_ticks} ticks sliding, {falls} falls into holes"
        )?;
        let Self { compared_ticks, disagreements, worst_difference, .. } = self;
        write!(
            f,
            "ticks:  {disagreements} of {compared_ticks} differ from rapier's height; \
             the worst difference is {worst_difference:.6} m"
        )
    }
}
