//! Reported steps, and the smoothed position.

use surefoot::{Input, Smoother, Vector};

use crate::support::*;

#[test]
fn stairs_are_reported_and_smoothed_and_ramps_are_not() {
    let stairs = (0..8).map(|index| {
        create_box([index as f32 * 0.4, 0.0, -5.0], [20.0, 0.25 * (index + 1) as f32, 5.0])
    });
    let mut game = Game::on_flat_terrain(stairs).with_player_at([-1.0, 0.0, 0.0]);
    let (mut smoother, mut total_height) = (Smoother::new(&game.player, 0.05).unwrap(), 0.0);
    for _ in 0..240 {
        let tick = game.run_tick(Input::walk(Vector::X * 2.0));
        smoother.record_step(&tick.player, &tick.step, game.dt);
        total_height += tick.step.stepped_height;
        let movement = smoother.get_position(1.0) - smoother.get_position(0.0);
        assert!((0.0..0.06).contains(&movement.y), "{movement}");
        assert_near(smoother.get_position(0.5).x, tick.feet.x - 1.0 / 60.0, 1e-5);
    }
    assert_near(total_height, 2.0, 1e-3);
    assert_near(smoother.get_position(1.0).y, 2.0, 1e-3);

    let ramp = surefoot::rapier3d::prelude::ColliderBuilder::cuboid(9.0, 0.1, 9.0)
        .rotation(Vector::Z * 0.6);
    let mut game = Game::on_flat_terrain([ramp]).with_player_at([-2.0, 0.0, 0.0]);
    assert_eq!(
        game.run_walk(2.0, Vector::X * 3.0).count_ticks(|tick| tick.step.stepped_height != 0.0),
        0
    );
}

#[test]
fn a_correction_offset_halves_after_the_half_life() {
    let mut game = Game::new(create_flat_terrain()).with_player_at(Vector::ZERO);
    let mut smoother = Smoother::new(&game.player, 0.1).unwrap();
    game.player.set_position(Vector::X).unwrap();
    smoother.record_correction(&game.player);
    assert_eq!(smoother.get_position(1.0), Vector::ZERO);
    for tick in game.run_idle(0.1).0 {
        smoother.record_step(&tick.player, &tick.step, game.dt);
    }
    assert_near(smoother.get_position(1.0).x, 0.5, 1e-5);
    assert!(Smoother::new(&game.player, f32::NAN).is_err());
}

#[test]
fn a_spawn_below_the_terrain_is_not_interpolated() {
    let mut game = Game::new(create_terrain(9, 1.0, |_, _| 300.0));
    game.player.teleport(Vector::ZERO).unwrap();
    let mut smoother = Smoother::new(&game.player, 0.05).unwrap();
    for expected_x in [0.1, 0.15] {
        let tick = game.run_tick(Input::walk(Vector::X * 6.0));
        smoother.record_step(&tick.player, &tick.step, game.dt);
        assert!(smoother.get_position(0.5).distance(Vector::new(expected_x, 300.0, 0.0)) < 1e-5);
    }
}
