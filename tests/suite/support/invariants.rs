//! The guarantees that every tick of every property test must keep.

use surefoot::{Footing, Input, Settings, Vector};

use super::{Game, Tick, oracle};

/// The error that any length may have near the origin, in metres.
const LENGTH_TOLERANCE: f32 = 1e-3;

/// The deepest overlap with a collider, in metres. It is the precision of parry's distance query.
pub const COLLIDER_TOLERANCE: f32 = 5e-3;

/// The shortest run between two steps that one tick may both climb, in body radii.
const MIN_TREAD_RADII: f32 = 0.5;

/// The longest that a character without input may take to come to rest, in seconds.
const REST_TIMEOUT: usize = 60;

/// Describes how the last tick of a game breaks an invariant, given its predecessor and itself. The
/// scene must be static, and the character must not have been launched.
pub type TickCheck = fn(&Game, &Tick, &Tick) -> Option<String>;

/// Asserts that `check` accepts `tick`, which is the last of `game` and follows `before`.
pub fn check_tick(game: &Game, before: &Tick, tick: &Tick, check: TickCheck, label: &str) {
    if let Some(violation) = check(game, before, tick) {
        panic!("{violation}: {label}, from {:?} to {tick:?}", before.player);
    }
}

/// A position in or under a solid, or a grounded one that is not on the terrain's surface.
pub fn find_invalid_position(game: &Game, before: &Tick, tick: &Tick) -> Option<String> {
    find_terrain_violation(game, before, tick).or_else(|| find_collider_violation(game, tick))
}

/// A pop in a tick that stays on the ground.
pub fn find_grounded_pop(game: &Game, before: &Tick, tick: &Tick) -> Option<String> {
    find_pop(game, before, tick).filter(|_| tick.is_walk_from(before))
}

/// A pop in a jump, a fall or a slide.
pub fn find_ungrounded_pop(game: &Game, before: &Tick, tick: &Tick) -> Option<String> {
    find_pop(game, before, tick).filter(|_| !tick.is_walk_from(before))
}

/// Asserts that without input, the character comes to rest on ground from which it can jump.
pub fn check_not_stuck(game: &mut Game, label: &str) {
    for _ in 0..REST_TIMEOUT {
        let (start, trajectory) = (game.get_feet(), game.run_idle(1.0));
        let min_y = game.terrain.bounds().mins.y - LENGTH_TOLERANCE;
        assert!(game.get_feet().y >= min_y, "fell out of the world: {label}, {:?}", game.player);
        if trajectory.is_always_grounded() && trajectory.is_always_at(start) {
            assert!(game.run_tick(Input::default().jump(true)).step.jumped, "no jump: {label}");
            return;
        }
    }
    panic!("never at rest: {label}, {:?}", game.player);
}

fn get_tolerance(feet: Vector) -> f32 {
    LENGTH_TOLERANCE + 8.0 * f32::EPSILON * feet.abs().max_element()
}

fn find_terrain_violation(game: &Game, before: &Tick, tick: &Tick) -> Option<String> {
    let (terrain, feet) = (game.get_terrain()?, tick.feet);
    let settings =
        Settings { height: game.controller.height_of(&tick.player), ..*game.controller.settings() };
    let ground_y = terrain.height_at(feet.x, feet.z);
    let is_on_terrain =
        matches!(tick.player.footing(), Footing::Grounded { .. }) && tick.step.underfoot.is_none();
    if is_on_terrain && ground_y != Some(feet.y) {
        return Some(format!("grounded, but height_at is {ground_y:?}"));
    }
    let reach = feet.distance(before.feet) + settings.radius;
    let has_entry =
        || before.player.is_underground() || oracle::has_hole_near(terrain, feet, reach);
    if ground_y.is_some_and(|y| feet.y < y) && !(tick.player.is_underground() && has_entry()) {
        return Some(format!("under the terrain at {ground_y:?}"));
    }
    let depth = oracle::measure_terrain_penetration(terrain, &settings, feet);
    (depth > get_tolerance(feet)).then(|| format!("{depth} m into a cliff"))
}

fn find_collider_violation(game: &Game, tick: &Tick) -> Option<String> {
    let depth = oracle::measure_collider_penetration(game);
    let overlap = (depth >= COLLIDER_TOLERANCE).then(|| format!("{depth} m into a collider"));
    overlap.or_else(|| tick.step.crushed.then(|| "crushed".to_owned()))
}

/// Reports a displacement that the velocity, the slope limit and the step height do not explain.
fn find_pop(game: &Game, before: &Tick, tick: &Tick) -> Option<String> {
    // A crouch lowers the bottom of a short capsule, which may then have to leave an overlap.
    let Settings { radius, step_height, .. } = *game.controller.settings();
    let is_short = game.controller.height_of(&tick.player) < step_height + 2.0 * radius;
    if is_short && tick.player.is_crouching() && !before.player.is_crouching() {
        return None;
    }
    let (settings, displacement) = (game.controller.settings(), tick.feet - before.feet);
    let reach = get_max_horizontal_speed(game, before, tick) * game.dt;
    let jump_speed = if tick.step.jumped { settings.jump_speed } else { 0.0 };
    let vertical_velocity =
        if before.player.is_grounded() { 0.0 } else { before.player.velocity().y };
    let slope_height = reach * settings.max_slope.tan();
    // A tick in the air makes no step, unless it lands and is long enough to walk on.
    let step_count = (reach / (MIN_TREAD_RADII * settings.radius)).floor()
        + f32::from(before.player.is_grounded());
    let has_ground_contact = before.player.is_grounded() || tick.step.landed.is_some();
    let step_count = if has_ground_contact { step_count } else { 0.0 };
    let max_ascent = (vertical_velocity.max(0.0) + jump_speed) * game.dt
        + slope_height
        + step_count * settings.step_height;
    let max_descent = (settings.gravity * game.dt - vertical_velocity.min(0.0)) * game.dt
        + slope_height
        + step_count * settings.snap_distance;
    let limits = [
        ("horizontal", displacement.with_y(0.0).length(), reach),
        ("upward", displacement.y, max_ascent),
        ("downward", -displacement.y, max_descent),
    ];
    let (direction, distance, limit) = limits
        .into_iter()
        .find(|&(_, distance, limit)| distance > limit + get_tolerance(tick.feet))?;
    Some(format!("{direction} pop of {distance} m, over the limit of {limit} m"))
}

/// In m/s. Off the ground, a slope may turn all of the vertical speed sideways.
fn get_max_horizontal_speed(game: &Game, before: &Tick, tick: &Tick) -> f32 {
    let (settings, velocity) = (game.controller.settings(), before.player.velocity());
    let input_speed = tick.input.velocity.with_y(0.0).length();
    if !tick.is_walk_from(before) {
        let jump_speed = if tick.step.jumped { settings.jump_speed } else { 0.0 };
        input_speed + velocity.length() + jump_speed + settings.gravity * game.dt
    } else if settings.ground_acceleration.is_some() {
        input_speed.max(velocity.with_y(0.0).length())
    } else {
        input_speed
    }
}

mod tests {
    use super::*;
    use crate::support::create_flat_terrain;

    /// Checks a walk of 5 cm whose start is shifted so that it moves by `error` more.
    fn check_shifted_tick(error: Vector) {
        let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
        let [mut before, tick] = [(); 2].map(|()| game.run_tick(Input::walk(Vector::X * 3.0)));
        before.feet -= error;
        check_tick(&game, &before, &tick, find_grounded_pop, "shifted");
    }

    #[test]
    #[should_panic(expected = "horizontal pop")]
    fn check_tick_rejects_a_horizontal_pop_of_two_millimetres() {
        check_shifted_tick(Vector::X * 0.002);
    }

    #[test]
    #[should_panic(expected = "upward pop")]
    fn check_tick_rejects_more_than_a_step_and_a_slope() {
        check_shifted_tick(Vector::Y * 0.36);
    }

    #[test]
    #[should_panic(expected = "fell out of the world")]
    fn check_not_stuck_rejects_a_fall_under_the_terrain() {
        let mut game = Game::new(create_flat_terrain());
        game.player.teleport_underground(Vector::NEG_Y * 5.0).unwrap();
        check_not_stuck(&mut game, "underground");
    }
}
