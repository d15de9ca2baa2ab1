//! Tests that drive a headless `App`.

#[cfg(feature = "assets")]
mod assets;
mod bodies;
mod body_interpolation;
mod characters;
mod chunks;
mod errors;
mod game;
mod surfaces;
mod terrains;
mod transforms;
