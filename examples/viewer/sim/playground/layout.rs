//! The size and place of each prop, in metres from the playground's centre.
//!
//! Two towers stand to the north, joined by a bridge. Stairs and a lift lead up the west one, and
//! a ramp up the east one.

use surefoot::rapier3d::glamx::Vec2;
use surefoot::rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, Rotation,
};
use surefoot::{Terrain, Vector};

use super::{Finish, Mover, Prop};
use crate::common::noise::fractal;

pub const DECK_HEIGHT: f32 = 2.4;
pub const WEST_TOWER: Vector = Vector::new(-6.0, 0.0, -13.0);
pub const EAST_TOWER: Vector = Vector::new(6.0, 0.0, -13.0);
const TOWER_SIDE: f32 = 3.0;
const PATH_WIDTH: f32 = 2.0;
const BOARD_THICKNESS: f32 = 0.12;

const PLANKS: u8 = 18;
const PLANK_GAP: f32 = 0.06;
const STEPS: u8 = 12;
const TREAD: f32 = 0.36;
const RAMP_RUN: f32 = 6.5;

pub const LIFT: Vector = Vector::new(-8.8, 0.0, -13.0);
pub const LIFT_THICKNESS: f32 = 0.2;
const LIFT_SIDE: f32 = 2.5;

pub const TURNTABLE: Vector = Vector::new(-8.0, 0.0, -1.5);
const TURNTABLE_RADIUS: f32 = 2.6;
const TURNTABLE_THICKNESS: f32 = 0.2;
/// In radians a second.
pub const TURNTABLE_SPEED: f32 = 0.8;

pub const CRAWLWAY: Vector = Vector::new(11.5, 0.0, -5.0);
const CRAWLWAY_HEADROOM: f32 = 1.3;
const CRAWLWAY_WALL: f32 = 0.3;

pub const CRATES: Vector = Vector::new(0.5, 0.0, -6.0);
const CRATE_SIDE: f32 = 0.8;
const CRATE_GAP: f32 = 0.06;
const CRATE_ROWS: u8 = 3;
/// In kg.
const CRATE_MASS: f32 = 15.0;

const TREE_SITES: usize = 900;
const FOREST_SIDE: f32 = 300.0;
const CLEARING_RADIUS: f32 = 24.0;
const GROVE_WIDTH: f32 = 40.0;
/// In radians.
const STEEPEST_FOREST: f32 = 0.5;

/// The parts of a tree of average size, each as a radius, a bottom and a top.
const TRUNK: [f32; 3] = [0.22, -1.0, 2.5];
const BOUGHS: [[f32; 3]; 3] = [[1.9, 2.0, 5.0], [1.5, 3.6, 6.4], [1.0, 5.2, 7.8]];

pub(super) struct Builder<'a> {
    pub world: &'a mut PhysicsWorld,
    pub centre: Vector,
    pub props: Vec<Prop>,
}

impl Builder<'_> {
    pub fn towers_and_bridge(&mut self) {
        for tower in [WEST_TOWER, EAST_TOWER] {
            self.fix(block(tower, [TOWER_SIDE, DECK_HEIGHT, TOWER_SIDE]), Finish::Stone);
        }
        let pitch = (EAST_TOWER.x - WEST_TOWER.x - TOWER_SIDE) / f32::from(PLANKS);
        for plank in 0..PLANKS {
            let east = TOWER_SIDE / 2.0 + pitch * (f32::from(plank) + 0.5);
            let base = WEST_TOWER + Vector::new(east, DECK_HEIGHT - BOARD_THICKNESS, 0.0);
            self.fix(block(base, [pitch - PLANK_GAP, BOARD_THICKNESS, PATH_WIDTH]), Finish::Timber);
        }
    }

    pub fn stairs(&mut self) {
        for step in 0..STEPS {
            let south = TOWER_SIDE / 2.0 + TREAD * (f32::from(step) + 0.5);
            let height = DECK_HEIGHT * f32::from(STEPS - step) / f32::from(STEPS);
            let base = WEST_TOWER + Vector::Z * south;
            self.fix(block(base, [PATH_WIDTH, height, TREAD]), Finish::Stone);
        }
    }

    pub fn ramp(&mut self) {
        let top = EAST_TOWER + Vector::new(0.0, DECK_HEIGHT, TOWER_SIDE / 2.0);
        let tilt = Rotation::from_rotation_x(DECK_HEIGHT.atan2(RAMP_RUN));
        let length = DECK_HEIGHT.hypot(RAMP_RUN);
        let base = Vector::new(0.0, -BOARD_THICKNESS, length / 2.0);
        let board = block(base, [PATH_WIDTH, BOARD_THICKNESS, length]);
        self.fix(moved(board, Pose::from_parts(top, tilt)), Finish::Timber);
    }

    /// A roof that is too low to stand under.
    pub fn crawlway(&mut self) {
        for side in [-0.5, 0.5] {
            let base = CRAWLWAY + Vector::X * side * PATH_WIDTH;
            self.fix(block(base, [CRAWLWAY_WALL, CRAWLWAY_HEADROOM, TOWER_SIDE]), Finish::Stone);
        }
        let base = CRAWLWAY + Vector::Y * CRAWLWAY_HEADROOM;
        self.fix(block(base, [TOWER_SIDE, BOARD_THICKNESS, TOWER_SIDE]), Finish::Timber);
    }

    pub fn lift(&mut self) -> Mover {
        let lift = self.mover(RigidBodyBuilder::kinematic_position_based(), LIFT);
        let platform = block(Vector::ZERO, [LIFT_SIDE, LIFT_THICKNESS, LIFT_SIDE]);
        self.add(platform, Some(lift.body), Finish::Machine);
        lift
    }

    pub fn turntable(&mut self) {
        let spin = RigidBodyBuilder::kinematic_velocity_based().angvel(Vector::Y * TURNTABLE_SPEED);
        let body = Some(self.mover(spin, TURNTABLE).body);
        let disc = upright(ColliderBuilder::cylinder, [TURNTABLE_RADIUS, 0.0, TURNTABLE_THICKNESS]);
        self.add(disc, body, Finish::Machine);
        // A low cross shows the turning.
        let (long, short, height) = (1.8 * TURNTABLE_RADIUS, 0.25, TURNTABLE_THICKNESS + 0.01);
        for size in [[long, height, short], [short, height, long]] {
            self.add(block(Vector::ZERO, size), body, Finish::Marking);
        }
    }

    /// A pyramid of them.
    pub fn crates(&mut self) -> Vec<Mover> {
        let places = (0..CRATE_ROWS).flat_map(|row| (row..CRATE_ROWS).map(move |n| (row, n)));
        let add_crate = |(row, n): (u8, u8)| {
            let east = (f32::from(n) - f32::from(row) / 2.0) * (CRATE_SIDE + CRATE_GAP);
            let base = CRATES + Vector::new(east, f32::from(row) * CRATE_SIDE, 0.0);
            let mover = self.mover(RigidBodyBuilder::dynamic(), base);
            let cube = block(Vector::ZERO, [CRATE_SIDE; 3]).mass(CRATE_MASS);
            self.add(cube, Some(mover.body), Finish::Crate);
            mover
        };
        places.map(add_crate).collect()
    }

    /// Groves of them, on gentle ground outside the clearing.
    pub fn trees(&mut self, terrain: &Terrain) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..TREE_SITES {
            let site = (Vec2::new(random.f32(), random.f32()) - 0.5) * FOREST_SIDE;
            let in_grove = site.length() > CLEARING_RADIUS && fractal(site / GROVE_WIDTH, 1) > 0.5;
            let ground = terrain.ground_at(self.centre.x + site.x, self.centre.z + site.y);
            if let Some(ground) = ground.filter(|at| in_grove && at.slope() < STEEPEST_FOREST) {
                let root = Vector::new(site.x, ground.height - self.centre.y, site.y);
                self.tree(Pose::from_translation(root), 0.7 + 0.6 * random.f32());
            }
        }
    }

    fn tree(&mut self, root: Pose, scale: f32) {
        let grown = |part: [f32; 3]| part.map(|length| length * scale);
        self.fix(moved(upright(ColliderBuilder::cylinder, grown(TRUNK)), root), Finish::Bark);
        for bough in BOUGHS {
            self.fix(moved(upright(ColliderBuilder::cone, grown(bough)), root), Finish::Needles);
        }
    }

    fn mover(&mut self, body: RigidBodyBuilder, place: Vector) -> Mover {
        let home = self.centre + place;
        Mover { body: self.world.insert_body(body.translation(home)), home }
    }

    pub fn fix(&mut self, shape: ColliderBuilder, finish: Finish) {
        self.add(moved(shape, Pose::from_translation(self.centre)), None, finish);
    }

    fn add(&mut self, shape: ColliderBuilder, body: Option<RigidBodyHandle>, finish: Finish) {
        let collider = self.world.insert_collider(shape, body);
        let previous = *self.world.colliders[collider].position();
        self.props.push(Prop { collider, finish, previous });
    }
}

/// A box that stands on `base`.
pub(super) fn block(base: Vector, [x, y, z]: [f32; 3]) -> ColliderBuilder {
    ColliderBuilder::cuboid(x / 2.0, y / 2.0, z / 2.0).translation(base + Vector::Y * y / 2.0)
}

/// A cylinder or a cone on the Y axis.
fn upright(
    shape: fn(f32, f32) -> ColliderBuilder,
    [radius, bottom, top]: [f32; 3],
) -> ColliderBuilder {
    shape((top - bottom) / 2.0, radius).translation(Vector::Y * (top + bottom) / 2.0)
}

pub(super) fn moved(shape: ColliderBuilder, by: Pose) -> ColliderBuilder {
    let pose = by * shape.position;
    shape.position(pose)
}
