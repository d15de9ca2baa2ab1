//! An exact, fast character controller for heightfield terrain in rapier3d games.
//!
//! A [`Terrain`] is one grid of heights that gives queries, meshes and rapier colliders. A
//! [`Controller`] moves a [`Character`] through a [`Scene`]: that terrain, the colliders of a rapier
//! world, or both. Y is up, and units are metres, seconds, radians and kilograms.
//!
//! ```
//! use surefoot::rapier3d::prelude::*;
//! use surefoot::{Character, Controller, Input, Scene, Settings, Terrain};
//!
//! let mut world = PhysicsWorld::new();
//! let mut terrain = Terrain::from_fn(65, 65, 1.0, |row, _column| row as f32 / 4.0)?;
//! terrain.attach_to_world(&mut world);
//! let controller = Controller::new(Settings::default())?;
//! let mut player = Character::new([10.0, 0.0, 10.0]);
//!
//! // Each tick: step the world, step the characters, apply their effects.
//! world.step();
//! let scene = Scene::new(&terrain).with_colliders(world.query_pipeline());
//! let step = controller.step(&scene, &mut player, Input::walk(Vector::X * 4.0), 1.0 / 60.0)?;
//! controller.apply(&player, &step, &mut world.bodies, &mut world.colliders);
//!
//! assert!(player.is_grounded() && player.position().y == 2.5);
//! # Ok::<(), surefoot::Error>(())
//! ```
//!
//! | Task | Start at |
//! |---|---|
//! | flying, swimming, climbing, root motion | [`MovementMode`], [`Input`], [`WaterVolume`] |
//! | ice, mud, conveyors, ladders | [`Material`] |
//! | collisions in a crowd | [`CharacterGrid`] |
//! | camera collision, footsteps, ledges | [`Scene::cast_sphere`], [`Controller::probe_ground`], [`Controller::find_ledge`] |
//! | drawing between ticks | [`Smoother`] |
//! | streamed worlds | [`ChunkedTerrain`] |
//!
//! [`Heightmap`] reads terrains from files. The features are `png`, `georeferencing` (both
//! default) and `all-formats` for those, `parallel` to run [`Controller::step_all`] on threads, and
//! `serde`. The manual is in the `docs` directory of the source.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod character;
mod crowd;
mod dynamics;
mod error;
mod heightmap;
mod math;
mod model;
mod movement;
mod origin;
mod query;
mod solver;
mod terrain;
mod transpose;

#[cfg(feature = "serde")]
pub use character::Snapshot;
pub use character::{Character, Controller, Footing, Smoother};
pub use crowd::Steps;
pub use error::Error;
pub use heightmap::{
    ByteOrder, ColourEncoding, CoordinateUnit, HeightUnit, Heightmap, HeightmapError,
    HeightmapErrorKind, LengthUnit, ReadOptions, SampleType, TileOptions, TiledHeightmap,
};
pub use model::{
    Edge, Hit, Input, Material, MaterialTable, MovementMode, Settings, SlopeSpeed, Step,
};
pub use origin::OriginShift;
pub use query::{CHARACTER_DOMINANCE, CharacterGrid, Scene, SceneHit, WaterVolume};
pub use rapier3d::math::Vector;
pub use terrain::{
    CellSize, ChangedTiles, ChunkLayout, ChunkRegion, ChunkSample, ChunkedTerrain, ColliderHeight,
    CrossCheck, Diagonal, EditTarget, Ground, Mesh, PreparedChunk, RayHit, Region, Sample,
    StreamingPlan, Terrain, Tile, TileKey, WorldSets, install_contact_dispatcher,
};
pub use {nalgebra, rapier3d};

/// The minimum sample count along a side, which gives one cell.
const MIN_SIDE: usize = 2;

/// The maximum sample count along one side of a grid.
pub const MAX_SIDE: usize = 16_385;

/// The maximum magnitude of a coordinate or a height, in metres.
pub const MAX_COORDINATE: f32 = 1e8;

/// The maximum input or launch speed, in m/s.
pub const MAX_SPEED: f32 = 1000.0;

/// The maximum length of a tick, in seconds.
pub const MAX_DT: f32 = 1.0;

/// Compiles and runs the Rust in the README and the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal),*) => { $(#[doc = include_str!($path)] mod $name {})* };
    }

    pages! {
        readme: "../README.md",
        terrain: "../docs/terrain.md",
        chunks: "../docs/chunks.md",
        files: "../docs/files.md",
        tuning: "../docs/tuning.md",
        modes: "../docs/modes.md",
        crowds: "../docs/crowds.md",
        rapier: "../docs/rapier.md",
        rollback: "../docs/rollback.md"
    }
}
