//! Levels, a small game loop, and oracles that share no code with the crate.

mod counting_shape;
mod game;
mod invariants;
mod levels;
pub mod oracle;
mod random_input;
mod smoothness;

pub use counting_shape::*;
pub use game::*;
pub use invariants::*;
pub use levels::*;
pub use random_input::*;
pub use smoothness::*;

/// The seeds of a property test: `default_count` of them, or `SOAK` times as many for a long run,
/// or `SEED` alone.
pub fn get_seeds(default_count: u64) -> std::ops::Range<u64> {
    if let Ok(seed) = std::env::var("SEED") {
        let seed = seed.parse().expect("SEED is a number");
        return seed..seed + 1;
    }
    let factor =
        std::env::var("SOAK").map_or(1, |factor| factor.parse().expect("SOAK is a number"));
    0..default_count * factor
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

/// The maximum of `values`, or infinity if any is NaN.
pub fn find_max(values: impl IntoIterator<Item = f32>) -> f32 {
    let values = values.into_iter().map(|value| if value.is_nan() { f32::INFINITY } else { value });
    values.fold(f32::MIN, f32::max)
}

/// Runs a property for each of its [seeds](get_seeds), and reports all that fail.
pub fn for_each_seed(default_count: u64, property: impl Fn(u64) + std::panic::RefUnwindSafe) {
    let failed: Vec<u64> = get_seeds(default_count)
        .filter(|&seed| std::panic::catch_unwind(|| property(seed)).is_err())
        .collect();
    assert!(failed.is_empty(), "{} seeds failed: {failed:?}", failed.len());
}

/// Each pair of an element of `first` and an element of `second`.
pub fn combine<A: Clone, B: Clone>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B>,
) -> Vec<(A, B)> {
    let second: Vec<B> = second.into_iter().collect();
    first.into_iter().flat_map(|a| second.iter().map(move |b| (a.clone(), b.clone()))).collect()
}
