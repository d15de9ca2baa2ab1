//! Buttons and the fixed timestep.

use std::f32::consts::FRAC_PI_2;

use surefoot::Vector;

use crate::sim::buttons::{Button, Buttons, RUN_SPEED};
use crate::sim::clock::{Clock, LONGEST_FRAME, TICK};
use crate::support::assert_near;

fn jumps_seen(changes: &[bool]) -> [bool; 5] {
    let mut buttons = Buttons::default();
    changes.iter().for_each(|&down| buttons.set(Button::Jump, down));
    std::array::from_fn(|_| buttons.next_input(0.0).jump)
}

#[test]
fn taps_within_one_frame_each_reach_a_tick() {
    assert_eq!(jumps_seen(&[true, false]), [true, false, false, false, false]);
    assert_eq!(jumps_seen(&[true, false, true, false]), [true, false, true, false, false]);
}

#[test]
fn key_repeat_does_not_delay_the_release() {
    assert_eq!(jumps_seen(&[true, true, true, false]), [true, false, false, false, false]);
}

#[test]
fn a_diagonal_is_relative_to_the_camera_and_no_faster() {
    let mut buttons = Buttons::default();
    for button in [Button::Forward, Button::Right, Button::Run] {
        buttons.set(button, true);
    }
    let north_west = Vector::new(-1.0, 0.0, -1.0).normalize();
    assert!(buttons.next_input(FRAC_PI_2).velocity.abs_diff_eq(north_west * RUN_SPEED, 1e-5));
}

#[test]
fn any_frame_rate_gives_the_same_game_time() {
    for rate in [7, 60, 144, 1000] {
        let mut clock = Clock::default();
        let ticks: u32 = (0..rate).map(|_| clock.advance(1.0 / rate as f32)).sum();
        assert_near((ticks as f32 + clock.blend()) * TICK, 1.0, 1e-4);
    }
}

#[test]
fn a_stall_is_not_caught_up() {
    assert_near(Clock::default().advance(3600.0) as f32 * TICK, LONGEST_FRAME, 1.01 * TICK);
}
