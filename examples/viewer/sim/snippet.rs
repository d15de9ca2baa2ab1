//! Settings as Rust source, to paste into a game.

use surefoot::Settings;

/// A `Settings` expression with every field.
pub fn settings_as_rust(settings: &Settings) -> String {
    // `Debug` writes a struct literal, but leaves the type off each enum variant.
    format!("{settings:?}")
        .replace("slope_speed: ", "slope_speed: SlopeSpeed::")
        .replace("edge: ", "edge: Edge::")
        .replace("{ ", "{\n    ")
        .replace(", ", ",\n    ")
        .replace(" }", ",\n}")
}
