//! A Bevy plugin for [`surefoot`], a character controller for heightfield terrain.
//!
//! | Task | Start at |
//! |---|---|
//! | the schedule | [`SurefootPlugin`], [`SurefootSystems`] |
//! | a character | [`CharacterController`], [`CharacterInput`], [`CharacterState`] |
//! | sensors, rays and dynamic bodies that meet it | [`CharacterBody`] |
//! | a terrain | [`GridTerrain`], [`TerrainEditor`] |
//! | an endless world | [`ChunkTerrain`], [`ChunkStreaming`] |
//! | water, ice, mud and ladders | [`WaterLevel`], [`Water`], [`SurfaceMaterials`] |
//! | invalid input | [`SurefootError`] |
//!
//! The `assets` feature loads heightmaps and builds meshes, and `parallel` steps crowds on threads.
//! The manual is `docs/bevy.md` in the repository.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "assets")]
mod assets;
mod body_interpolation;
mod character;
mod error;
mod plugin;
mod scene;
mod terrain;

#[cfg(feature = "assets")]
pub use assets::{HeightmapAsset, HeightmapTerrain, TerrainMeshes};
pub use body_interpolation::NoBodyInterpolation;
pub use character::{
    CharacterBody, CharacterController, CharacterInput, CharacterJumped, CharacterLanded,
    CharacterModeChanged, CharacterReport, CharacterState, Edge, SlopeSpeed,
};
pub use error::SurefootError;
pub use plugin::{SurefootPlugin, SurefootSystems};
pub use scene::{MaterialIndex, SceneQueries, SurfaceMaterials, Water, WaterLevel};
pub use terrain::{
    ChunkStreaming, ChunkTerrain, GridTerrain, StreamingAnchor, TerrainEditor, TerrainTile,
    TileBundle,
};
pub use {bevy_rapier3d, surefoot};

/// The plugin's items, and the types of [`surefoot`] that most games name.
pub mod prelude {
    pub use surefoot::{ChunkedTerrain, Footing, MovementMode, Terrain, WaterVolume};

    pub use crate::{
        CharacterBody, CharacterController, CharacterInput, CharacterJumped, CharacterLanded,
        CharacterModeChanged, CharacterReport, CharacterState, ChunkStreaming, ChunkTerrain,
        GridTerrain, MaterialIndex, SceneQueries, StreamingAnchor, SurefootError, SurefootPlugin,
        SurefootSystems, SurfaceMaterials, TerrainEditor, TerrainTile, TileBundle, Water,
        WaterLevel,
    };
    #[cfg(feature = "assets")]
    pub use crate::{HeightmapAsset, HeightmapTerrain, TerrainMeshes};
}

/// Compiles and runs the Rust in the manual.
#[cfg(all(doctest, feature = "assets"))]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
