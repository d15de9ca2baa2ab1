//! The controller on terrain alone.

mod bad_input;
mod creases;
mod holes;
mod invariants;
mod jumps;
mod slope_jumps;
mod slopes;
mod smoothness;
mod snapping;
mod steering;
