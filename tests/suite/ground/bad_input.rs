//! Settings and steps that are rejected.

use surefoot::{Character, Controller, Error, Input, Scene, Settings, Step, Vector};

use crate::support::*;

#[test]
fn an_impossible_setting_is_named() {
    type Change = fn(&mut Settings, f32);
    let fields: [(&str, Change); 9] = [
        ("radius", |settings, value| settings.radius = value),
        ("height", |settings, value| settings.height = value),
        ("max_slope", |settings, value| settings.max_slope = value),
        ("step_height", |settings, value| settings.step_height = value),
        ("snap_distance", |settings, value| settings.snap_distance = value),
        ("gravity", |settings, value| settings.gravity = value),
        ("jump_speed", |settings, value| settings.jump_speed = value),
        ("coyote_time", |settings, value| settings.coyote_time = value),
        ("air_acceleration", |settings, value| settings.air_acceleration = Some(value)),
    ];
    for ((name, change), value) in fields
        .into_iter()
        .flat_map(|field| [-1.0, f32::NAN, f32::INFINITY].map(|value| (field, value)))
    {
        let mut settings = Settings::default();
        change(&mut settings, value);
        let message = Controller::new(settings).unwrap_err().to_string();
        assert!(
            message.starts_with(name) && message.contains(&format!("is {value}, but must be from")),
            "{message}"
        );
    }
    let degrees = Controller::new(Settings { max_slope: 45.0, ..Settings::default() });
    assert!(degrees.unwrap_err().to_string().contains("in radians"));
    assert!(Controller::new(Settings { height: 0.5, ..Settings::default() }).is_err());
}

#[test]
fn a_bad_step_changes_nothing() {
    let game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    let bad_times = [-0.01, 1.01, f32::NAN, f32::INFINITY].map(|dt| (Vector::X, dt));
    let bad_speeds = [1000.1, f32::NAN, f32::INFINITY].map(|speed| (Vector::X * speed, 0.01));
    for (velocity, dt) in bad_times.into_iter().chain(bad_speeds) {
        let mut player = game.player;
        let result = game.controller.step(
            &game.get_scene(),
            &mut player,
            Input::walk(velocity).jump(true),
            dt,
        );
        assert!(matches!(result, Err(Error::OutOfRange { .. })) && player == game.player);
    }
}

#[test]
fn a_tick_of_zero_length_does_nothing() {
    let (game, buried) = (Game::new(create_flat_terrain()), Character::new(Vector::NEG_Y));
    let mut player = buried;
    let step = game.controller.step(
        &game.get_scene(),
        &mut player,
        Input::walk(Vector::X).jump(true),
        0.0,
    );
    assert_eq!((step, player), (Ok(Step::default()), buried));
}

#[test]
fn bad_positions_and_launches_are_rejected() {
    let game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    for bad in [Vector::NAN, Vector::Y * f32::INFINITY, Vector::X * 1e9] {
        let mut player = game.player;
        assert!(
            player.teleport(bad).is_err() && player.launch(bad).is_err() && player == game.player
        );
        assert!(
            game.controller
                .step(&game.get_scene(), &mut Character::new(bad), Input::default(), 0.01)
                .is_err()
        );
    }
}

#[test]
fn a_body_that_spans_too_many_cells_is_rejected() {
    let (terrain, game) = (create_terrain(65, 0.001, |_, _| 0.0), Game::new(create_flat_terrain()));
    let result = game.controller.step(
        &Scene::new(&terrain),
        &mut Character::new(Vector::ZERO),
        Input::default(),
        0.01,
    );
    assert!(result.unwrap_err().to_string().contains("cell size"));
}
