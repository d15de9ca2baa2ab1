//! Units of length, by name and by EPSG code.

use super::LengthUnit;

/// A unit's length in metres, its EPSG code, and its names in lower case and in the singular.
const LENGTH_UNITS: [(f64, u16, &[&str]); 10] = [
    (LengthUnit::Metre.to_metres(), 9001, &["m", "metre", "meter"]),
    (LengthUnit::Decimetre.to_metres(), 0, &["dm", "decimetre", "decimeter"]),
    (LengthUnit::Centimetre.to_metres(), 1033, &["cm", "centimetre", "centimeter"]),
    (LengthUnit::Millimetre.to_metres(), 1025, &["mm", "millimetre", "millimeter"]),
    (LengthUnit::Foot.to_metres(), 9002, &["ft", "foot", "international foot"]),
    (
        LengthUnit::UsSurveyFoot.to_metres(),
        9003,
        &["ftus", "us ft", "us foot", "foot us", "survey foot", "us survey foot"],
    ),
    (1000.0, 9036, &["km", "kilometre", "kilometer"]),
    (0.0254, 0, &["in", "inch", "inches"]),
    (0.9144, 9096, &["yd", "yard"]),
    (1.8288, 9014, &["fathom"]),
];

/// The length in metres of the unit with a non-zero EPSG `code`.
pub(super) fn find_length_by_code(code: u16) -> Option<f64> {
    LENGTH_UNITS.iter().find(|unit| unit.1 == code).map(|unit| unit.0)
}

/// The length in metres of the unit that `text` starts with, as in "metres above sea level".
pub(super) fn find_length_by_name(text: &str) -> Option<f64> {
    /// The word count of the longest name in `LENGTH_UNITS`.
    const MAX_WORD_COUNT: usize = 3;

    let text = text.to_lowercase().replace("feet", "foot");
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // A quotient, such as "m/s", is not a length.
    if text.contains('/') {
        return None;
    }
    (1..=words.len().min(MAX_WORD_COUNT)).rev().find_map(|word_count| {
        let name = words[..word_count].join(" ");
        let is_match = |known: &&str| name == *known || name.strip_suffix('s') == Some(known);
        LENGTH_UNITS.iter().find(|unit| unit.2.iter().any(is_match)).map(|unit| unit.0)
    })
}
