//! Flight and root motion.

use fastrand::Rng;
use surefoot::{Input, MovementMode, Settings, Vector};

use super::{Level, count_mode_changes};
use crate::support::*;

fn create_flight(velocity: impl Into<Vector>) -> Input {
    Input::walk(velocity).with_mode(MovementMode::Flying)
}

#[test]
fn flight_follows_the_input_without_gravity_and_ends_in_a_fall() {
    for rate in [2.0, 60.0, 240.0] {
        let mut game =
            Game::new(create_flat_terrain()).with_tick_rate(rate).with_player_at(Vector::ZERO);
        let ascent = game.hold_input(2.0, create_flight([3.0, 4.0, -1.0]));
        assert!(
            ascent.get_end().distance(Vector::new(6.0, 8.0, -2.0)) < 1e-3,
            "{}",
            ascent.get_end()
        );
        assert_eq!(game.player.velocity(), Vector::new(3.0, 4.0, -1.0));
        assert_eq!(
            (ascent.0[0].step.previous_mode, count_mode_changes(&ascent)),
            (Some(MovementMode::Walking), 1)
        );
        assert!(game.hold_input(1.0, create_flight(Vector::ZERO)).is_always_at(ascent.get_end()));
        assert_near(game.run_idle(1.0).get_end().y, 8.0 - 9.81 / 2.0, 1e-3);
        assert_eq!(game.player.get_mode(), MovementMode::Walking);
    }
}

#[test]
fn flight_slides_along_the_ground_a_ceiling_and_a_cliff() {
    let mut game = Game::on_flat_terrain([create_box([-50.0, 4.0, -50.0], [50.0, 5.0, 50.0])]);
    assert!(
        game.hold_input(1.0, create_flight([3.0, -5.0, 0.0])).get_end().distance(Vector::X * 3.0)
            < 1e-3
    );
    assert_eq!(game.player.velocity(), Vector::X * 3.0);
    let end = game.hold_input(1.0, create_flight([3.0, 5.0, 0.0])).get_end();
    assert!(end.distance(Vector::new(6.0, 2.2, 0.0)) < 1e-3, "{end}");

    let mut game = Game::new(create_ramp(55.0, 0.0)).with_player_at(Vector::ZERO);
    let (sine, cosine) = 55f32.to_radians().sin_cos();
    assert_near(
        game.hold_input(2.0, create_flight(Vector::X * 4.0)).get_end().y,
        8.0 * cosine * sine,
        0.05,
    );
}

#[test]
fn no_mode_enters_the_terrain_or_a_collider() {
    for_each_seed(40, |seed| {
        let mut rng = Rng::with_seed(seed);
        let terrain = generate_mountains(33, 1.0, seed);
        let boxes = generate_boxes(&terrain, 10.0, &mut rng);
        let mut level = Level::new(terrain, boxes);
        let climbable = surefoot::Material { is_climbable: true, ..Default::default() };
        level.materials.set_material(0, climbable).unwrap();
        level.water_level = level.game.terrain.bounds().center().y;
        level.game.dt = rng.choice([0.1, 1.0 / 60.0]).unwrap();
        level.place_player(
            sample_ground_point(&level.game.terrain, 0.9, &mut rng) + Vector::Y * 4.0,
        );
        for _ in 0..30 {
            let mode = rng
                .choice([MovementMode::Flying, MovementMode::Climbing, MovementMode::Walking])
                .unwrap();
            let direction = sample_direction(&mut rng).with_y(sample_range(&mut rng, -1.0, 0.5));
            let input = Input::walk(direction * rng.choice([0.0, 3.0, 8.0, 40.0]).unwrap())
                .with_mode(mode)
                .jump(rng.bool());
            for _ in 0..20 {
                let (game, tick) = {
                    let tick = level.run_tick(input);
                    (&level.game, tick)
                };
                let ground_y = game.terrain.height_at(tick.feet.x, tick.feet.z).unwrap();
                let terrain_depth = oracle::measure_terrain_penetration(
                    &game.terrain,
                    game.controller.settings(),
                    tick.feet,
                );
                let depth = terrain_depth.max(oracle::measure_collider_penetration(game));
                assert!(
                    tick.feet.y >= ground_y && depth < 2e-3 && !tick.step.crushed,
                    "{depth} m deep: {tick:?}"
                );
            }
        }
    });
}

#[test]
fn flight_into_a_corner_comes_to_rest() {
    let corner = create_terrain(65, 0.5, |x, z| (3.0 * x + 2.0 * z.abs()).max(0.0));
    let mut game = Game::new(corner)
        .with_colliders([create_box([-9.0, 4.0, -9.0], [9.0, 5.0, 9.0])])
        .with_player_at([-3.0, 0.0, 0.4]);
    let end = game.hold_input(4.0, create_flight([5.0, 1.0, 0.0])).get_end();
    assert!(
        game.hold_input(1.0, create_flight([5.0, 1.0, 0.0])).find_max(|feet| feet.distance(end))
            < 1e-3
    );
}

#[test]
fn root_motion_is_exact_under_any_acceleration_and_still_collides() {
    let settings = Settings {
        ground_acceleration: Some(1.0),
        air_acceleration: Some(0.0),
        ..Settings::default()
    };
    let mut game = Game::on_flat_terrain([create_box([3.0, 0.0, -9.0], [4.0, 9.0, 9.0])])
        .with_settings(settings)
        .with_player_at(Vector::ZERO);
    game.player.launch(Vector::Z * 5.0).unwrap();
    assert!(
        game.run_tick(Input::from_displacement([0.5, 0.0, 0.25]))
            .feet
            .distance(Vector::new(0.5, 0.0, 0.25))
            < 1e-6
    );
    let flight = Input::from_displacement([0.5, 2.0, -0.25]).with_mode(MovementMode::Flying);
    assert!(game.run_tick(flight).feet.distance(Vector::new(1.0, 2.0, 0.0)) < 1e-5);
    assert_near(game.run_tick(Input::from_displacement(Vector::X * 9.0)).feet.x, 2.7, 1e-3);

    let mut player = game.player;
    let error = game.controller.step(
        &game.get_scene(),
        &mut player,
        Input::from_displacement(Vector::X * 20.0),
        0.01,
    );
    assert!(error.unwrap_err().to_string().contains("speed is 2000") && player == game.player);
}
