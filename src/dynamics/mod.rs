//! The effects of a step on the rapier world.

mod body;
mod impulses;
