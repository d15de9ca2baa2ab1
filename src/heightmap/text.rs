//! Decoding of text files and of the numbers in them.

use std::borrow::Cow;

use super::ErrorKind;

/// The most characters of invalid input that an error message quotes.
const MAX_QUOTED_LENGTH: usize = 24;

/// Decodes UTF-8, or UTF-16 with a byte order mark. Invalid bytes become U+FFFD.
pub(super) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses a metadata value, which may have a decimal comma. `field_name` is for the error message.
pub(super) fn parse_number(field_name: &str, text: &str) -> Result<f64, ErrorKind> {
    text.trim().replace(',', ".").parse().map_err(|_| {
        ErrorKind::malformed(format!("the {field_name} {} is not a number", quote_excerpt(text)))
    })
}

pub(super) fn quote_excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(MAX_QUOTED_LENGTH).collect::<String>())
}
