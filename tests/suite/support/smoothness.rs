//! Measures of motion under a constant input.

use fastrand::Rng;
use surefoot::rapier3d::parry::bounding_volume::Aabb;
use surefoot::{Input, Vector};

use super::{
    BEARINGS, Game, Tick, Trajectory, check_not_stuck, get_direction, get_seeds, sample_direction,
    sample_ground_point, sample_range,
};

/// The walks on each level.
const WALKS_PER_LEVEL: usize = 20;

/// The length of each walk, in seconds.
const WALK_TIME: f32 = 6.0;

/// A smaller change between the displacements of two ticks is invisible, in metres.
const VISIBLE_LENGTH: f32 = 0.01;

/// This many consecutive reversals of the acceleration are an oscillation.
const MIN_REVERSAL_COUNT: usize = 5;

/// The time over which a limit cycle is sought, in seconds.
const CYCLE_TIME: f32 = 2.0;

/// A path that is this many times longer than the diagonal of its bounds is a cycle. One move there
/// and back is not.
const MIN_CYCLE_RATIO: f32 = 3.0;

/// The largest error of `velocity()`, in m/s.
const VELOCITY_TOLERANCE: f32 = 0.1;

/// One walk under a constant input.
pub struct Walk {
    pub trajectory: Trajectory,
    pub dt: f32,
}

impl Walk {
    fn get_displacements(&self) -> Vec<Vector> {
        self.trajectory.0.array_windows().map(|[before, tick]| tick.feet - before.feet).collect()
    }

    /// The index of the first grounded tick that satisfies `is_fault` with its predecessor.
    fn find_grounded_tick(&self, is_fault: impl Fn(&Tick, &Tick) -> bool) -> Option<usize> {
        let mut pairs = self.trajectory.0.array_windows();
        Some(
            1 + pairs
                .position(|[before, tick]| tick.is_walk_from(before) && is_fault(before, tick))?,
        )
    }

    /// The first tick of a zigzag, in which the acceleration reverses on every tick.
    pub fn find_oscillation(&self) -> Option<usize> {
        let accelerations: Vec<Vector> = self
            .get_displacements()
            .array_windows()
            .map(|&[first, second]| second - first)
            .collect();
        let is_reversal = |&[first, second]: &[Vector; 2]| {
            first.dot(second) < 0.0 && first.length().min(second.length()) > VISIBLE_LENGTH
        };
        let mut windows = accelerations.windows(MIN_REVERSAL_COUNT + 1);
        windows.position(|window| window.array_windows().all(is_reversal))
    }

    /// The first tick of a period in which the character keeps moving within a small region.
    pub fn find_limit_cycle(&self) -> Option<usize> {
        let (ticks, tick_count) = (&self.trajectory.0, (CYCLE_TIME / self.dt) as usize);
        (0..=ticks.len() - tick_count).step_by(tick_count / 4).find(|&start| {
            let period = &ticks[start..start + tick_count];
            let length: f32 = period.array_windows().map(|[a, b]| a.feet.distance(b.feet)).sum();
            let bounds = Aabb::from_points(period.iter().map(|tick| tick.feet));
            length > MIN_CYCLE_RATIO * bounds.extents().length() + VISIBLE_LENGTH
        })
    }

    /// The first grounded tick that moves further horizontally than its input allows.
    pub fn find_horizontal_pop(&self) -> Option<usize> {
        self.find_grounded_tick(|before, tick| {
            let speed = (tick.feet - before.feet).with_y(0.0).length() / self.dt;
            speed > tick.input.velocity.length() + VELOCITY_TOLERANCE
        })
    }

    /// The first grounded tick whose horizontal motion is not its `velocity()`. It holds only for
    /// ticks of one substep, because a longer tick may meet an obstacle part of the way.
    pub fn find_velocity_mismatch(&self) -> Option<usize> {
        self.find_grounded_tick(|before, tick| {
            let error = (tick.feet - before.feet) / self.dt - tick.player.velocity();
            error.with_y(0.0).length() > VELOCITY_TOLERANCE
        })
    }
}

/// Asserts that `find_fault` returns a tick index for at most `max_fraction` of the random walks on
/// the levels that `create_game` makes from `level_count` seeds.
pub fn assert_fault_rate(
    level_count: u64,
    create_game: impl Fn(u64) -> Game,
    find_fault: impl Fn(&Walk) -> Option<usize>,
    max_fraction: f32,
) {
    let (mut faults, mut walk_count) = (Vec::new(), 0);
    for seed in get_seeds(level_count) {
        let (mut game, mut rng) = (create_game(seed), Rng::with_seed(!seed));
        for _ in 0..WALKS_PER_LEVEL {
            let start = sample_ground_point(&game.terrain, 0.8, &mut rng);
            let velocity = sample_direction(&mut rng) * sample_range(&mut rng, 1.0, 8.0);
            game = game.with_player_at(start);
            let trajectory = game.hold_input(WALK_TIME, Input::walk(velocity));
            let walk = Walk { trajectory, dt: game.dt };
            faults.extend(find_fault(&walk).map(|index| {
                let feet = walk.trajectory.0[index].feet;
                format!("seed {seed}, from {start} at {velocity} m/s: tick {index} at {feet}")
            }));
            walk_count += 1;
        }
    }
    let (fault_count, examples) = (faults.len(), &faults[..faults.len().min(5)]);
    assert!(
        fault_count as f32 <= max_fraction * walk_count as f32,
        "{fault_count} of {walk_count} walks have the fault, such as {examples:#?}"
    );
}

/// Drops a character at `start` and pushes it along each bearing. It must come to rest after the
/// drop, must not oscillate or cycle while it pushes, and must not be stuck afterwards.
pub fn check_drop_and_pushes(game: &mut Game, start: Vector, label: &str) {
    for bearing in BEARINGS {
        let label = format!("{label}, from {start} at {bearing}°");
        game.player.teleport(start).unwrap();
        check_not_stuck(game, &label);
        game.run_idle(2.0);
        let walk =
            Walk { trajectory: game.run_walk(3.0, get_direction(bearing) * 2.0), dt: game.dt };
        let faults = [walk.find_oscillation(), walk.find_limit_cycle(), walk.find_horizontal_pop()];
        assert_eq!(faults, [None; 3], "{label}");
        check_not_stuck(game, &label);
    }
}
