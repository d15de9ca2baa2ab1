//! The example programs, apart from their drawing. Only `tutorial_program` needs kiss3d.

#[allow(dead_code, reason = "only the programs use some of it")]
#[path = "../../examples/common/mod.rs"]
mod common;
#[allow(dead_code, reason = "only the drawing uses some of it")]
#[path = "../../examples/viewer/sim/mod.rs"]
mod sim;

#[cfg(feature = "viewer")]
#[allow(dead_code, reason = "it is only compiled, since it opens a window")]
#[path = "../../docs/tutorial.rs"]
mod tutorial_program;

mod camera;
mod chunks;
mod endless;
mod input;
mod loading;
mod playground;
mod screenshot;
mod simulation;
mod support;
mod tutorial;
