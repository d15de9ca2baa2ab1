//! Acceleration, the edge of the grid, and precision.

use surefoot::{Edge, Settings, Vector};

use crate::support::*;

#[test]
fn acceleration_covers_the_same_ground_at_any_tick_rate() {
    for rate in [2.0, 30.0, 240.0] {
        let settings = Settings { ground_acceleration: Some(8.0), ..Settings::default() };
        let mut game = Game::new(create_flat_terrain())
            .with_settings(settings)
            .with_tick_rate(rate)
            .with_player_at(Vector::ZERO);
        assert_near(game.run_walk(2.0, Vector::X * 6.0).get_end().x, 12.0 - 36.0 / 16.0, 1e-3);
        assert_near(game.run_idle(2.0).get_end().x, 12.0, 1e-3);
    }
}

#[test]
fn without_air_control_a_jump_keeps_its_course() {
    let settings = Settings { air_acceleration: Some(0.0), ..Settings::default() };
    let mut game =
        Game::new(create_flat_terrain()).with_settings(settings).with_player_at(Vector::ZERO);
    game.run_jump(0.1, Vector::X * 4.0);
    assert!(
        game.run_walk(0.8, Vector::Z * 4.0).get_end().with_y(0.0).distance(Vector::X * 3.6) < 1e-4
    );
}

#[test]
fn the_edge_is_a_wall_to_glide_along() {
    let mut game = Game::new(generate_hills(33, 1.0, 1)).with_player_at([14.0, -9.0, 0.0]);
    let trajectory = game.run_walk(2.0, Vector::new(4.0, 0.0, 3.0));
    assert!(trajectory.is_always_grounded() && trajectory.find_max(|feet| feet.x) <= 16.0);
    assert_near(trajectory.get_end().z, 6.0, 1e-3);
    assert_eq!(trajectory.0[100].step.blocked, Some(Vector::NEG_X));
    let corner = game.run_jump(1.0, Vector::new(700.0, 0.0, 700.0)).get_end();
    assert!((corner - 16.0).with_y(0.0).length() < 1e-3);

    let mut outside = game.with_player_at([-99.0, -9.0, 3.0]);
    assert!(outside.run_idle(0.1).is_always_grounded() && outside.get_feet().x >= -16.0);
}

#[test]
fn an_open_edge_is_walked_off_and_is_a_wall_from_below() {
    let settings = Settings { edge: Edge::Open, ..Settings::default() };
    let mut game =
        Game::new(create_flat_terrain()).with_settings(settings).with_player_at([63.0, 0.0, 0.0]);
    assert!(game.run_walk(1.5, Vector::X * 4.0).get_end().y < -5.0);
    let back = game.run_walk(3.0, Vector::X * -4.0);
    assert!(back.get_max_y() < -5.0);
    assert_near(back.get_end().x, 64.3, 1e-3);
}

#[test]
fn slow_walks_keep_their_speed_far_from_the_origin() {
    for distance in [1e4, 1e5] {
        let far = Vector::new(distance, 0.0, -distance);
        let mut game = Game::new(
            create_flat_terrain().with_origin(far - Vector::new(64.0, 0.0, 64.0)).unwrap(),
        )
        .with_tick_rate(144.0)
        .with_player_at(far);
        let velocity = get_direction(25.0) * 0.2;
        assert!(
            (game.run_walk(10.0, velocity).get_end() - far).distance(velocity * 10.0)
                < distance * f32::EPSILON
        );
    }
}
