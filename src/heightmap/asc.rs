//! ESRI ASCII grids: a header of keys and numbers, then the heights from north to south.

use std::iter::Peekable;
use std::str::FromStr;

use super::ErrorKind;
use super::format::{Input, read_prefix};
use super::geotransform::GeoTransform;
use super::grid::Size;
use super::raster::{Raster, SampleKind};
use super::text::{decode_text, quote_excerpt};

/// The no-data value of a header that declares none.
const DEFAULT_NO_DATA: f64 = -9999.0;

/// The end-of-file character of DOS editors.
const SUBSTITUTE: u8 = 0x1A;

/// True if the start of a file is a header key.
pub(super) fn has_header(prefix: &[u8]) -> bool {
    let text = decode_text(prefix);
    tokenize(&text).next().is_some_and(|key| Header::default().get_field(&key).is_ok())
}

pub(super) fn read(input: &mut dyn Input) -> Result<Raster, ErrorKind> {
    check_declared_size(&read_prefix(&mut *input)?)?;
    input.rewind()?;
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let text = decode_text(&bytes);

    let mut tokens = tokenize(&text).peekable();
    let header = Header::parse(&mut tokens)?;
    let size = header.get_size()?;
    check_commas_are_decimal(&text)?;
    let values = size.matrix(&parse_heights(tokens, size)?, |height| height);

    let mut raster = Raster::new(values, SampleKind::Elevation, "ESRI ASCII grid");
    raster.metadata.no_data = Some(header.no_data.unwrap_or(DEFAULT_NO_DATA));
    raster.metadata.transform = Some(header.get_transform(size)?);
    Ok(raster)
}

/// Refuses an oversized grid before the whole file is read. Other errors need the whole file.
fn check_declared_size(prefix: &[u8]) -> Result<(), ErrorKind> {
    let text = decode_text(prefix);
    let whole_lines = text.rsplit_once(['\n', '\r']).unwrap_or_default().0;
    match Header::parse(&mut tokenize(whole_lines).peekable()).and_then(|header| header.get_size())
    {
        Err(error @ ErrorKind::Size { .. }) => Err(error),
        _ => Ok(()),
    }
}

/// The meaning of a comma in one file.
#[derive(Clone, Copy, PartialEq)]
enum CommaRole {
    /// A spreadsheet saved the file as CSV.
    Delimiter,
    /// ArcGIS and spreadsheets write numbers in the user's locale.
    DecimalSeparator,
    Invalid,
}

impl CommaRole {
    fn detect(text: &str) -> Self {
        // The first line has a key and, almost always, an integer.
        let first_line = text.trim_start().split(['\n', '\r']).next().unwrap_or_default();
        let is_decimal = |(index, _)| {
            first_line[..index].ends_with(|c: char| c.is_ascii_digit())
                && first_line[index + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        if !first_line.match_indices(',').all(is_decimal) {
            Self::Delimiter
        } else if !text.contains('.') && text.contains(',') {
            Self::DecimalSeparator
        } else {
            Self::Invalid
        }
    }
}

struct Token<'a> {
    text: &'a str,
    line_number: usize,
    comma_role: CommaRole,
}

fn tokenize(text: &str) -> impl Iterator<Item = Token<'_>> {
    let comma_role = CommaRole::detect(text);
    let is_delimiter: [bool; 256] = std::array::from_fn(|byte| match byte as u8 {
        b',' => comma_role == CommaRole::Delimiter,
        byte => byte.is_ascii_whitespace() || matches!(byte, b';' | b'"' | SUBSTITUTE),
    });
    let (bytes, mut index, mut line_number) = (text.as_bytes(), 0, 1);
    std::iter::from_fn(move || {
        while is_delimiter[usize::from(*bytes.get(index)?)] {
            line_number += usize::from(bytes[index] == b'\n');
            index += 1;
        }
        let start = index;
        index +=
            bytes[start..].iter().take_while(|&&byte| !is_delimiter[usize::from(byte)]).count();
        Some(Token { text: &text[start..index], line_number, comma_role })
    })
}

/// Refuses a file in which every comma could also be a thousands separator, as in `2,588`.
fn check_commas_are_decimal(text: &str) -> Result<(), ErrorKind> {
    if CommaRole::detect(text) != CommaRole::DecimalSeparator {
        return Ok(());
    }
    let mut tokens = tokenize(text).filter(|token| token.text.contains(',')).peekable();
    let error = tokens.peek().map(|token| {
        token.to_error("may have a decimal comma or a thousands separator; save it with neither")
    });
    error.filter(|_| tokens.all(|token| token.could_group_thousands())).map_or(Ok(()), Err)
}

impl Token<'_> {
    #[inline]
    fn parse_number<T: FromStr>(&self) -> Result<T, ErrorKind> {
        self.text.parse().or_else(|_| self.parse_with_decimal_comma())
    }

    #[cold]
    fn parse_with_decimal_comma<T: FromStr>(&self) -> Result<T, ErrorKind> {
        let number = self.text.replace(',', ".").parse().ok();
        number
            .filter(|_| self.comma_role == CommaRole::DecimalSeparator)
            .ok_or_else(|| self.to_error("is not a number"))
    }

    fn could_group_thousands(&self) -> bool {
        let (leading, trailing) = self.text.split_once(',').unwrap_or_default();
        let leading = leading.trim_start_matches('-');
        (1..=3).contains(&leading.len()) && !leading.starts_with('0') && trailing.len() == 3
    }

    fn is_key(&self) -> bool {
        self.parse_number::<f64>().is_err()
            && !self.text.starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    fn to_error(&self, reason: &str) -> ErrorKind {
        let excerpt = quote_excerpt(self.text);
        ErrorKind::malformed(format!("line {}: {excerpt} {reason}", self.line_number))
    }
}

#[derive(Default)]
struct Header {
    column_count: Option<f64>,
    row_count: Option<f64>,
    west: Option<f64>,
    south: Option<f64>,
    cell_size: Option<f64>,
    cell_width: Option<f64>,
    cell_height: Option<f64>,
    no_data: Option<f64>,
}

impl Header {
    fn parse<'a>(
        tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>,
    ) -> Result<Self, ErrorKind> {
        let mut header = Self::default();
        while let Some(key) = tokens.next_if(Token::is_key) {
            let field = header.get_field(&key)?;
            let value = tokens.next().filter(|value| value.line_number == key.line_number);
            let value = value.ok_or_else(|| key.to_error("has no value"))?;
            if field.replace(value.parse_number()?).is_some() {
                return Err(key.to_error("repeats an earlier key"));
            }
        }
        Ok(header)
    }

    fn get_field(&mut self, key: &Token) -> Result<&mut Option<f64>, ErrorKind> {
        Ok(match key.text.to_ascii_lowercase().as_str() {
            "ncols" => &mut self.column_count,
            "nrows" => &mut self.row_count,
            // The position only determines the map scale, which half a cell does not affect.
            "xllcorner" | "xllcenter" | "xllcentre" => &mut self.west,
            "yllcorner" | "yllcenter" | "yllcentre" => &mut self.south,
            "cellsize" => &mut self.cell_size,
            "dx" => &mut self.cell_width,
            "dy" => &mut self.cell_height,
            "nodata_value" | "nodata" => &mut self.no_data,
            _ => return Err(key.to_error("is not a header key, such as ncols, nrows or cellsize")),
        })
    }

    fn get_size(&self) -> Result<Size, ErrorKind> {
        let get_count = |key, value| match require_value(key, value)? {
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
            other => Err(ErrorKind::malformed(format!("{key} is {other}, which is not a count"))),
        };
        Size::new(get_count("ncols", self.column_count)?, get_count("nrows", self.row_count)?)
    }

    fn get_transform(&self, size: Size) -> Result<GeoTransform, ErrorKind> {
        let width = require_value("cellsize or dx", self.cell_width.or(self.cell_size))?;
        let height = require_value("cellsize or dy", self.cell_height.or(self.cell_size))?;
        if !(width > 0.0 && height > 0.0) {
            let reason = format!("the cell size {width} × {height} is not positive");
            return Err(ErrorKind::malformed(reason));
        }
        let north = self.south.map(|south| south + height * size.rows() as f64);
        let origin = self.west.zip(north).map(<[f64; 2]>::from);
        Ok(GeoTransform::from_north_up(origin, [width, height]))
    }
}

fn require_value(key: &str, value: Option<f64>) -> Result<f64, ErrorKind> {
    value.ok_or_else(|| ErrorKind::malformed(format!("the header has no {key}")))
}

/// Line breaks are not significant, because some programs wrap long rows.
fn parse_heights<'a>(
    tokens: impl Iterator<Item = Token<'a>>,
    size: Size,
) -> Result<Vec<f32>, ErrorKind> {
    let heights: Vec<f32> = tokens.map(|token| token.parse_number()).collect::<Result<_, _>>()?;
    if heights.len() != size.samples() {
        return Err(ErrorKind::malformed(format!(
            "the header declares {} × {} = {} heights, but {} follow",
            size.columns(),
            size.rows(),
            size.samples(),
            heights.len()
        )));
    }
    Ok(heights)
}
