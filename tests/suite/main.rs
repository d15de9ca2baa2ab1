//! The terrain and the controller, through the public API, against independent oracles.

mod abilities;
mod chunks;
mod crowds;
mod flow;
mod ground;
mod replay;
#[cfg(feature = "serde")]
mod stored;
mod support;
mod terrain;
mod world;
