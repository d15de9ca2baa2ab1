//! The text over the scene: the readout and the keys.

use kiss3d::egui::{self, Align2, Color32, Context, RichText, Ui};

use super::controls::KEYS;
use crate::sim::readout::Readout;

/// From the window's edge, in points.
const MARGIN: f32 = 10.0;

/// Wide enough that changing values do not resize their table, in points.
const COLUMN_WIDTH: f32 = 125.0;

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(16, 20, 26, 225);
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.error_fg_color = Color32::LIGHT_RED;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
    });
}

pub fn show_readout(context: &Context, readout: &Readout) {
    show_card(context, "readout", Align2::LEFT_TOP, |ui| table(ui, readout.rows()));
}

pub fn show_keys(context: &Context) {
    show_card(context, "keys", Align2::LEFT_BOTTOM, |ui| table(ui, KEYS));
}

/// Two columns, of names and values.
pub fn table(ui: &mut Ui, rows: impl IntoIterator<Item = (&'static str, impl Into<String>)>) {
    egui::Grid::new("table").min_col_width(COLUMN_WIDTH).min_row_height(0.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.label(RichText::new(value).strong());
            ui.end_row();
        }
    });
}

/// A framed box in a corner of the window.
pub fn show_card(context: &Context, id: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    egui::Area::new(egui::Id::new(id))
        .anchor(corner, -corner.to_sign() * MARGIN)
        .fade_in(false)
        .show(context, |ui| egui::Frame::window(ui.style()).show(ui, contents));
}
