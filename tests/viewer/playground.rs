//! Each prop of the default scene does its job.

use surefoot::rapier3d::prelude::Ray;
use surefoot::{Input, Vector};

use crate::sim::Simulation;
use crate::sim::playground::Finish;
use crate::sim::playground::layout::{
    CRATES, CRAWLWAY, DECK_HEIGHT, EAST_TOWER, LIFT, LIFT_THICKNESS, TURNTABLE, TURNTABLE_SPEED,
    WEST_TOWER,
};
use crate::support::{assert_near, default_scene, feet, hold};

const NORTH: Vector = Vector::NEG_Z;

/// The default scene, with the player settled at an offset from the start.
fn scene_at(offset: Vector) -> Simulation {
    let mut sim = default_scene();
    sim.teleport(feet(&sim) + offset).unwrap();
    hold(&mut sim, Input::default(), 0.5);
    sim
}

fn walk(sim: &mut Simulation, way: Vector) {
    let speed = 3.0;
    hold(sim, Input::walk(way.normalize() * speed), way.length() / speed);
}

#[test]
fn the_stairs_the_bridge_and_the_ramp_make_a_round() {
    let approach = NORTH * 8.5;
    let mut sim = scene_at(WEST_TOWER - approach);
    let from = feet(&sim);
    let across = EAST_TOWER - WEST_TOWER;
    for (way, height) in [(approach, DECK_HEIGHT), (across, DECK_HEIGHT), (-approach, 0.0)] {
        walk(&mut sim, way);
        assert_near(feet(&sim).y, height, 0.01);
    }
    assert_near(feet(&sim).distance(from + across), 0.0, 0.1);
}

#[test]
fn the_lift_goes_between_the_ground_and_the_deck() {
    let mut sim = scene_at(LIFT + Vector::Y * LIFT_THICKNESS);
    for height in [DECK_HEIGHT, LIFT_THICKNESS] {
        hold(&mut sim, Input::default(), 4.5);
        assert_near(feet(&sim).y, height, 0.01);
    }
}

#[test]
fn the_turntable_turns_the_model() {
    let mut sim = scene_at(TURNTABLE + Vector::new(1.0, 0.3, 1.0));
    let before = sim.player.posture.current.heading;
    hold(&mut sim, Input::default(), 5.0);
    assert_near(sim.player.posture.current.heading - before, 5.0 * TURNTABLE_SPEED, 0.01);
}

#[test]
fn the_crawlway_is_passed_only_by_crouching() {
    for crouch in [false, true] {
        let mut sim = scene_at(CRAWLWAY - NORTH * 3.0);
        hold(&mut sim, Input::walk(NORTH * 2.0).crouch(crouch), 3.0);
        assert_eq!(feet(&sim).z < CRAWLWAY.z, crouch);
    }
}

#[test]
fn crates_are_pushed_over_and_a_reset_stacks_them_again() {
    let mut sim = scene_at(CRATES - NORTH * 2.0);
    let crates = |sim: &Simulation| -> Vec<Vector> {
        let props = sim.playground.props.iter().filter(|prop| prop.finish == Finish::Crate);
        props.map(|prop| sim.world.colliders[prop.collider].translation()).collect()
    };
    let stacked = crates(&sim);
    let disorder = |sim: &Simulation| {
        crates(sim).iter().zip(&stacked).map(|(now, then)| now.distance(*then)).fold(0.0, f32::max)
    };
    walk(&mut sim, NORTH * 6.0);
    assert!(disorder(&sim) > 1.0);
    sim.reset().unwrap();
    hold(&mut sim, Input::default(), 1.0);
    assert_near(disorder(&sim), 0.0, 0.02);
}

#[test]
fn a_click_picks_a_prop_or_the_ground_but_never_the_player() {
    let sim = default_scene();
    let height_under = |offset: Vector| {
        sim.pick(&Ray::new(feet(&sim) + offset + Vector::Y * 9.0, Vector::NEG_Y)).unwrap().y
    };
    assert_near(height_under(WEST_TOWER), DECK_HEIGHT, 1e-4);
    assert_near(height_under(Vector::ZERO), 0.0, 1e-4);
}
