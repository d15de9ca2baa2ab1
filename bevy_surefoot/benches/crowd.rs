//! Compares the plugin's systems for 5,000 characters with the core's own tick on a `Vec`.
//!
//! Two apps have the same terrain and boxes, and give the same bits. The core's tick fills the
//! grid, steps and applies, without rapier's step. The overhead must be at most 25%.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::{Character, CharacterGrid, Controller, Input};

const CHARACTER_COUNT: usize = 5000;
const MAX_OVERHEAD: f64 = 0.25;

/// The ground area for each box, in m².
const BOX_AREA: f32 = 100.0;

/// The apps take turns of this many ticks, and the characters turn round after each.
const TICKS_PER_ROUND: usize = 30;
const ROUND_COUNT: usize = 100;

/// The crowd of a game that calls the core itself.
#[derive(Resource)]
struct CoreCrowd {
    controller: Controller,
    characters: Vec<Character>,
    inputs: Vec<Input>,
    grid: CharacterGrid,
    tick_duration: Duration,
}

/// The time that this frame has spent in the plugin's sets.
#[derive(Resource)]
struct SetTimer {
    start: Instant,
    total: Duration,
}

fn add_set_timers(app: &mut App) {
    use SurefootSystems::{Interpolate, Prepare, Restore, Step, UpdateTiles};
    let start = |mut timer: ResMut<SetTimer>| timer.start = Instant::now();
    let stop = |mut timer: ResMut<SetTimer>| timer.total = timer.total + timer.start.elapsed();
    let time_set = |set| (start.before(set), stop.after(set));
    app.insert_resource(SetTimer { start: Instant::now(), total: default() })
        .add_systems(First, |mut timer: ResMut<SetTimer>| timer.total = default())
        .add_systems(FixedFirst, time_set(Restore))
        .add_systems(FixedPostUpdate, time_set(Prepare).before(PhysicsSet::SyncBackend))
        .add_systems(FixedPostUpdate, time_set(Step).after(PhysicsSet::Writeback))
        .add_systems(
            RunFixedMainLoop,
            time_set(Interpolate).in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .add_systems(PostUpdate, time_set(UpdateTiles).before(TransformSystems::Propagate));
}

fn step_core_crowd(
    time: Res<Time>,
    mut crowd: ResMut<CoreCrowd>,
    mut world: ParamSet<(SceneQueries, WriteRapierContext)>,
) -> Result {
    let start = Instant::now();
    let CoreCrowd { controller, characters, inputs, grid, tick_duration } = &mut *crowd;
    grid.clear();
    grid.insert_characters(controller, characters);
    let queries = world.p0();
    let scene = queries.get_scene()?.with_characters(grid);
    let steps = controller.step_all(&scene, characters, inputs, time.delta_secs())?;
    let mut rapier = world.p1();
    let mut rapier = rapier.single_mut()?;
    let (bodies, colliders) = (&mut rapier.rigidbody_set.bodies, &mut rapier.colliders.colliders);
    controller.apply_all(characters, &steps, bodies, colliders)?;
    *tick_duration = start.elapsed();
    Ok(())
}

/// A low-discrepancy sequence of points on `terrain`.
fn sample_point(terrain: &Terrain, index: usize) -> Vec3 {
    let fractions = (vec2(0.754_877_7, 0.569_840_3) * index as f32).fract();
    let point = fractions * (terrain.columns() - 1) as f32;
    vec3(point.x, terrain.height_at(point.x, point.y).unwrap_or(0.0), point.y)
}

fn create_app(terrain: &Terrain) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, SurefootPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().spawn(GridTerrain::new(terrain.clone()));
    for index in 0..(terrain.heights().len() as f32 / BOX_AREA) as usize {
        let position = sample_point(terrain, CHARACTER_COUNT + index);
        let collider = Collider::cuboid(0.5, 0.5, 0.5);
        app.world_mut().spawn((Transform::from_translation(position), collider));
    }
    app
}

fn create_apps(area: f32) -> Result<[App; 2]> {
    let side = (CHARACTER_COUNT as f32 * area).sqrt() as usize + 1;
    let terrain = Terrain::from_fn(side, side, 1.0, |row, column| {
        3.0 * (row as f32 / 17.0).sin() * (column as f32 / 13.0).cos()
    })?;
    let positions = Vec::from_iter((0..CHARACTER_COUNT).map(|index| sample_point(&terrain, index)));
    let inputs = Vec::from_iter(
        (0..CHARACTER_COUNT)
            .map(|index| Input::walk(Quat::from_rotation_y(index as f32) * Vec3::X * 3.0)),
    );
    let [mut core_app, mut plugin_app] = [create_app(&terrain), create_app(&terrain)];
    for (&position, &input) in positions.iter().zip(&inputs) {
        let transform = Transform::from_translation(position);
        plugin_app.world_mut().spawn((
            CharacterController::default(),
            CharacterInput(input),
            transform,
        ));
    }
    add_set_timers(&mut plugin_app);
    core_app.add_systems(FixedPostUpdate, step_core_crowd.after(SurefootSystems::Step));
    core_app.insert_resource(CoreCrowd {
        controller: CharacterController::default().create_controller()?,
        characters: positions.into_iter().map(Character::new).collect(),
        inputs,
        grid: default(),
        tick_duration: default(),
    });
    Ok([core_app, plugin_app])
}

fn get_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Medians over one round, in microseconds.
struct RoundTimes {
    systems: f64,
    frame: f64,
}

fn run_round(app: &mut App, get_duration: fn(&World) -> Duration) -> RoundTimes {
    let frames = [(); TICKS_PER_ROUND].map(|()| {
        let start = Instant::now();
        app.update();
        [get_duration(app.world()), start.elapsed()].map(|duration| duration.as_secs_f64() * 1e6)
    });
    let [systems, frame] = [0, 1].map(|index| get_median(frames.iter().map(|times| times[index])));
    RoundTimes { systems, frame }
}

fn compare_and_turn_crowds(core_app: &mut App, plugin_app: &mut App) {
    let mut crowd = core_app.world_mut().resource_mut::<CoreCrowd>();
    let world = plugin_app.world_mut();
    let mut characters = world.query::<(&CharacterState, &mut CharacterInput)>();
    for (index, (state, mut input)) in characters.iter_mut(world).enumerate() {
        assert_eq!(state.0, crowd.characters[index], "the apps must do the same work");
        input.velocity *= -1.0;
        crowd.inputs[index] = input.0;
    }
}

/// Prints the times for `area` m² of ground for each character, and returns the overhead.
fn measure_overhead(area: f32) -> Result<f64> {
    let [mut core_app, mut plugin_app] = create_apps(area)?;
    let rounds = [(); ROUND_COUNT].map(|()| {
        let core = run_round(&mut core_app, |world| world.resource::<CoreCrowd>().tick_duration);
        let plugin = run_round(&mut plugin_app, |world| world.resource::<SetTimer>().total);
        compare_and_turn_crowds(&mut core_app, &mut plugin_app);
        // The frames also differ by Bevy's own work on 5,000 changed transforms.
        let extra_times = [plugin.systems - core.systems, plugin.frame - core.frame];
        [core.systems, plugin.systems, extra_times[0] / core.systems, extra_times[1] / core.systems]
    });
    let [core_tick, plugin_tick, overhead, frame_overhead] =
        [0, 1, 2, 3].map(|index| get_median(rounds.iter().map(|round| round[index])));
    println!(
        "{area} m² each: core {core_tick:.0} µs, plugin {plugin_tick:.0} µs, overhead {:.1}% \
        ({:.1}% with Bevy's transform propagation)",
        overhead * 100.0,
        frame_overhead * 100.0
    );
    Ok(overhead)
}

fn main() -> Result {
    let overhead = measure_overhead(16.0)?.max(measure_overhead(1.0)?);
    assert!(
        overhead <= MAX_OVERHEAD,
        "the overhead is {overhead:.3}; the maximum is {MAX_OVERHEAD}"
    );
    Ok(())
}
