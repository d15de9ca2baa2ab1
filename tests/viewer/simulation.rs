//! The player, the crowd, rapier's controller, the brush and the live settings.

use std::f32::consts::FRAC_PI_2;

use surefoot::{Edge, Input, Region, Settings, Vector};

use crate::sim::brush::{Brush, Stroke};
use crate::sim::readout::Readout;
use crate::sim::snippet::settings_as_rust;
use crate::sim::{Extras, script};
use crate::support::{assert_near, default_scene, feet, hold, plain};

#[test]
fn the_scripted_walk_ends_on_a_slope_where_rapier_agrees() {
    let mut sim = default_scene();
    script::play(&mut sim).unwrap();
    let readout = Readout::of(&sim).unwrap();
    assert_eq!(readout.footing, "grounded");
    assert!(readout.slope.unwrap() > 0.02);
    assert_eq!(readout.interpolated_height, Some(readout.position.y));
    assert_near(readout.rapier_height.unwrap(), readout.position.y, 1e-4);
}

#[test]
fn the_player_faces_its_way_and_is_drawn_between_ticks() {
    let mut sim = plain(Extras::default());
    hold(&mut sim, Input::walk(Vector::X * 6.0), 1.0);
    let halfway = sim.player.posture.at(0.5);
    assert_near(halfway.heading, -FRAC_PI_2, 1e-3);
    assert_near(halfway.feet.x, 5.95, 1e-3);
}

#[test]
fn invalid_settings_change_nothing() {
    let mut sim = plain(Extras::default());
    let too_short = Settings { height: 0.1, ..Settings::default() };
    let too_wide_for_the_cells = Settings { radius: 70.0, height: 150.0, ..Settings::default() };
    for (settings, culprit) in [(too_short, "height"), (too_wide_for_the_cells, "radius")] {
        assert!(sim.retune(settings).unwrap_err().to_string().contains(culprit));
        assert_eq!(*sim.controller.settings(), Settings::default());
    }
    sim.retune(Settings { gravity: 1.0, ..Settings::default() }).unwrap();
    hold(&mut sim, Input::default().jump(true), 2.0);
    assert_near(feet(&sim).y, 8.0, 0.01);
}

#[test]
fn settings_are_copied_as_a_rust_expression() {
    let settings =
        Settings { air_acceleration: Some(4.0), edge: Edge::Open, ..Settings::default() };
    let code = settings_as_rust(&settings);
    assert!(code.starts_with("Settings {\n    radius: 0.3,\n") && code.ends_with(",\n}"), "{code}");
    for field in
        ["air_acceleration: Some(4.0)", "slope_speed: SlopeSpeed::Level", "edge: Edge::Open"]
    {
        assert!(code.contains(&format!("\n    {field},\n")), "{code}");
    }
}

#[test]
fn rapiers_controller_walks_and_jumps_beside_the_player() {
    let mut sim = plain(Extras::default());
    sim.set_rapier_controller_enabled(true);
    hold(&mut sim, Input::default(), 1.0);
    hold(&mut sim, Input::walk(Vector::NEG_Z * 4.0).jump(true), 0.5);
    let rapier_feet = sim.rapier_controller.as_ref().unwrap().posture.current.feet;
    assert!(feet(&sim).y > 1.0);
    assert_near(rapier_feet.distance(feet(&sim) + Vector::X), 0.0, 0.1);
}

#[test]
fn the_brush_moves_the_ground_its_collider_and_the_player() {
    for (stroke, sign) in [(Stroke::Dig, -1.0), (Stroke::Raise, 1.0)] {
        let mut sim = plain(Extras::default());
        Brush::new(&sim.terrain).apply(&mut sim, stroke, Vector::ZERO, 0.5).unwrap();
        hold(&mut sim, Input::default(), 1.0);
        assert!(feet(&sim).y * sign > 1.0);
        assert!(sim.terrain.cross_check(&sim.world.colliders).unwrap().passed());
    }
}

#[test]
fn a_crowd_wanders_on_the_ground() {
    let mut sim = plain(Extras { crowd: 200, ..Extras::default() });
    let before: Vec<_> = sim.crowd.positions(1.0).collect();
    hold(&mut sim, Input::default(), 3.0);
    assert!(sim.crowd.characters().iter().all(|character| character.is_grounded()));
    let moved =
        sim.crowd.positions(1.0).zip(before).filter(|(now, then)| now.distance(*then) > 1.0);
    assert!(moved.count() > 180);
}

#[test]
fn whoever_falls_through_a_hole_comes_back() {
    let mut sim = plain(Extras { crowd: 50, ..Extras::default() });
    let east = Region::new(0..40, 25..40);
    let _tiles = sim.terrain.edit_holes(&east, &mut sim.world.colliders, |_, _| true).unwrap();
    sim.teleport(Vector::X * 10.0).unwrap();
    assert_eq!(Readout::of(&sim).unwrap().rows()[1].1, "no ground");
    hold(&mut sim, Input::default(), 5.0);
    assert!(sim.player.character.is_grounded());
    assert!(sim.crowd.positions(1.0).all(|feet| feet.y > -21.0));
}
