//! The panel at the top right: tools, overlays, timings and live settings.

use arboard::Clipboard;
use kiss3d::egui::{Align2, CollapsingHeader, Context, ScrollArea, Slider, Ui};
use surefoot::Settings;

use super::controls::{Controls, TOOLS};
use super::overlays::Overlays;
use super::{hud, sliders};
use crate::sim::Simulation;
use crate::sim::brush::Brush;
use crate::sim::clock::Stopwatch;
use crate::sim::snippet::settings_as_rust;

// In points.
const WIDTH: f32 = 305.0;
const ROOM_BELOW: f32 = 90.0;

enum Notice {
    /// Why the sliders' values are not in force.
    Refused(surefoot::Error),
    Done(&'static str),
}

pub struct Panel {
    pub overlays: Overlays,
    /// What the sliders show. The simulation takes it whenever it is valid.
    draft: Settings,
    notice: Option<Notice>,
    /// On Linux, copied text lasts only as long as this does.
    clipboard: Option<Clipboard>,
}

impl Panel {
    pub fn new(sim: &Simulation) -> Self {
        let draft = *sim.controller.settings();
        Self { overlays: Overlays::default(), draft, notice: None, clipboard: None }
    }

    pub fn show(
        &mut self,
        context: &Context,
        sim: &mut Simulation,
        controls: &mut Controls,
        frame_seconds: f32,
    ) {
        hud::show_card(context, "panel", Align2::RIGHT_TOP, |ui| {
            ui.set_width(WIDTH);
            show_tools(ui, sim, controls);
            ui.separator();
            self.show_toggles(ui, sim);
            ui.separator();
            show_timings(ui, sim, frame_seconds);
            ui.separator();
            CollapsingHeader::new("Settings").default_open(true).show_unindented(ui, |ui| {
                self.show_settings(ui, sim);
            });
        });
    }

    fn show_toggles(&mut self, ui: &mut Ui, sim: &mut Simulation) {
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.overlays.wireframe, "Wireframe");
            ui.checkbox(&mut self.overlays.normals, "Normals");
            ui.checkbox(&mut self.overlays.contacts, "Contacts");
        });
        let mut is_rapier_enabled = sim.rapier_controller.is_some();
        if ui.checkbox(&mut is_rapier_enabled, "Rapier's controller beside ours, in blue").changed()
        {
            sim.set_rapier_controller_enabled(is_rapier_enabled);
        }
    }

    fn show_settings(&mut self, ui: &mut Ui, sim: &mut Simulation) {
        let before = self.draft;
        let room = (ui.ctx().content_rect().bottom() - ui.cursor().top() - ROOM_BELOW).max(0.0);
        ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
            sliders::show(ui, &mut self.draft);
        });
        ui.horizontal(|ui| {
            if ui.button("Copy as Rust").clicked() {
                self.copy(sim.controller.settings());
            }
            if ui.button("Defaults").clicked() {
                self.draft = Settings::default();
            }
        });
        if self.draft != before {
            self.notice = sim.retune(self.draft).err().map(Notice::Refused);
        }
        match &self.notice {
            Some(Notice::Refused(error)) => {
                ui.colored_label(ui.visuals().error_fg_color, format!("Not applied: {error}"));
            }
            Some(Notice::Done(message)) => drop(ui.label(*message)),
            None => {}
        }
    }

    /// kiss3d does not pass egui's copied text on to the system, so this goes round it.
    fn copy(&mut self, settings: &Settings) {
        let code = settings_as_rust(settings);
        println!("{code}");
        self.clipboard = self.clipboard.take().or_else(|| Clipboard::new().ok());
        let copied = self.clipboard.as_mut().is_some_and(|board| board.set_text(code).is_ok());
        self.draft = *settings;
        self.notice = Some(Notice::Done(if copied {
            "Copied, and printed in the terminal."
        } else {
            "There is no clipboard. Printed in the terminal."
        }));
    }
}

fn show_tools(ui: &mut Ui, sim: &Simulation, controls: &mut Controls) {
    ui.horizontal(|ui| {
        for (_, name, tool) in TOOLS {
            ui.selectable_value(&mut controls.tool, tool, name);
        }
        ui.separator();
        controls.wants_reset |= ui.button("Reset").clicked();
    });
    let radius = Slider::new(&mut controls.brush.radius, Brush::radii(&sim.terrain));
    ui.add(radius.suffix(" m").text("brush radius"));
}

fn show_timings(ui: &mut Ui, sim: &Simulation, frame_seconds: f32) {
    let micros = |watch: &Stopwatch| format!("{:.2} µs", watch.seconds * 1e6);
    let crowd = sim.crowd.characters().len();
    let rows = [
        Some(("Our step", micros(&sim.player.step_time))),
        sim.rapier_controller.as_ref().map(|rapier| ("Rapier's step", micros(&rapier.step_time))),
        (crowd > 0)
            .then(|| ("Crowd's step", format!("{} for {crowd}", micros(&sim.crowd.step_time)))),
        (frame_seconds > 0.0).then(|| ("Frame", format!("{:.0} ms", frame_seconds * 1e3))),
    ];
    hud::table(ui, rows.into_iter().flatten());
}
