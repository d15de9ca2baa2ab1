//! Every public operation, beside rapier wherever rapier can do the same job.

mod building;
mod chunks;
mod crowds;
#[path = "../../tests/suite/support/levels.rs"]
mod levels;
mod modes;
mod queries;
mod steps;
mod ticks;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use surefoot::Terrain;
use surefoot::rapier3d::parry::utils::Array2;
use surefoot::rapier3d::prelude::*;

const DT: f32 = 1.0 / 60.0;

/// The whole terrain as one heightfield, as a game without surefoot would make it.
fn heightfield(terrain: &Terrain) -> Collider {
    let heights =
        Array2::new(terrain.rows(), terrain.columns(), terrain.heights().as_slice().to_vec());
    let (size, flags) =
        (terrain.bounds().extents().with_y(1.0), HeightFieldFlags::FIX_INTERNAL_EDGES);
    ColliderBuilder::heightfield_with_flags(heights, size, flags).build()
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = steps::all, modes::run_all, crowds::all, ticks::run_all, queries::all, building::all,
        chunks::run_all
}
criterion_main!(benches);
