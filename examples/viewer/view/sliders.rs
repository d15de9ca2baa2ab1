//! A widget for each field of [`Settings`], labelled with the field's name.

use std::ops::RangeInclusive;

use kiss3d::egui::{Slider, SliderClamping, Ui};
use surefoot::{Edge, Settings, SlopeSpeed};

/// Where an acceleration starts when it is switched on, in m/s².
const FIRST_ACCELERATION: f32 = 30.0;

pub fn show(ui: &mut Ui, settings: &mut Settings) {
    let mut degrees = settings.max_slope.to_degrees();
    if ui.add(slider(&mut degrees, 1.0..=89.0, "°").text("max_slope")).changed() {
        settings.max_slope = degrees.to_radians();
    }
    let numbers = [
        ("radius", &mut settings.radius, 0.05..=1.5, " m"),
        ("height", &mut settings.height, 0.2..=4.0, " m"),
        ("step_height", &mut settings.step_height, 0.0..=1.5, " m"),
        ("snap_distance", &mut settings.snap_distance, 0.0..=1.5, " m"),
        ("gravity", &mut settings.gravity, 0.5..=50.0, " m/s²"),
        ("jump_speed", &mut settings.jump_speed, 0.0..=20.0, " m/s"),
    ];
    show_numbers(ui, numbers);
    ui.checkbox(&mut settings.snap_to_ground, "snap_to_ground");
    ui.collapsing("More", |ui| show_finer_points(ui, settings));
}

fn show_finer_points(ui: &mut Ui, settings: &mut Settings) {
    let numbers = [
        ("jump_release_share", &mut settings.jump_release_share, 0.0..=1.0, ""),
        ("coyote_time", &mut settings.coyote_time, 0.0..=0.5, " s"),
        ("jump_buffer", &mut settings.jump_buffer, 0.0..=0.5, " s"),
        ("terminal_speed", &mut settings.terminal_speed, 1.0..=100.0, " m/s"),
        ("crouch_share", &mut settings.crouch_share, 0.0..=1.0, ""),
        ("skid_deceleration", &mut settings.skid_deceleration, 0.0..=100.0, " m/s²"),
        ("mass", &mut settings.mass, 0.0..=300.0, " kg"),
        ("push_strength", &mut settings.push_strength, 0.0..=3000.0, " N"),
    ];
    show_numbers(ui, numbers);
    show_acceleration(ui, "ground_acceleration", &mut settings.ground_acceleration);
    show_acceleration(ui, "air_acceleration", &mut settings.air_acceleration);
    let slope_speeds = [SlopeSpeed::Level, SlopeSpeed::AlongSurface];
    show_choice(ui, "slope_speed", &mut settings.slope_speed, slope_speeds);
    show_choice(ui, "edge", &mut settings.edge, [Edge::Wall, Edge::Open]);
}

/// Each is a name, a value, a slider's range and a unit.
fn show_numbers<const N: usize>(
    ui: &mut Ui,
    numbers: [(&str, &mut f32, RangeInclusive<f32>, &str); N],
) {
    for (name, value, range, unit) in numbers {
        ui.add(slider(value, range, unit).text(name));
    }
}

fn show_acceleration(ui: &mut Ui, name: &str, acceleration: &mut Option<f32>) {
    let mut is_gradual = acceleration.is_some();
    if ui.checkbox(&mut is_gradual, name).changed() {
        *acceleration = is_gradual.then_some(FIRST_ACCELERATION);
    }
    if let Some(value) = acceleration {
        ui.add(slider(value, 0.0..=100.0, " m/s²"));
    }
}

fn show_choice<T: PartialEq + std::fmt::Debug>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    choices: [T; 2],
) {
    ui.horizontal(|ui| {
        for choice in choices {
            let label = format!("{choice:?}");
            ui.selectable_value(value, choice, label);
        }
        ui.label(name);
    });
}

/// Any number can be typed in, and it is the controller that judges it.
fn slider<'a>(value: &'a mut f32, range: RangeInclusive<f32>, unit: &str) -> Slider<'a> {
    Slider::new(value, range).clamping(SliderClamping::Never).suffix(unit)
}
