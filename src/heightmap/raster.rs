//! The conversion from decoded samples and their metadata to a `Heightmap`.

use nalgebra::DMatrix;

use super::crs::{self, HorizontalCrs};
use super::metadata::{HeightConversion, Metadata};
use super::{ErrorKind, HeightUnit, Heightmap, ReadOptions, grid, voids};

/// The largest magnitude in a float map that runs from 0 to 1. Filters overshoot.
const MAX_FRACTION: f32 = 1.5;

/// The output of a format's reader, in the file's own orientation and units.
pub(super) struct Raster {
    pub values: DMatrix<f32>,
    pub kind: SampleKind,
    /// The format and the sample type, for `Display`.
    pub description: String,
    pub metadata: Metadata,
    pub notes: Vec<&'static str>,
}

/// What the values of a [`Raster`] are. Each kind except `Decoded` is a length if the metadata or
/// the options give it a unit, scale or offset.
#[derive(Clone, Copy)]
pub(super) enum SampleKind {
    /// Lengths in the vertical unit.
    Elevation,
    /// Lengths if the raster is georeferenced or exceeds `MAX_FRACTION`, and otherwise fractions.
    Float,
    /// Lengths if the raster is georeferenced, and otherwise grey levels from 0 to `max`.
    Unsigned { max: f32, white_is_zero: bool },
    /// Grey levels, already divided by `max`.
    Normalized { max: f32 },
    /// Final values, from a colour encoding that defines their unit.
    Decoded(HeightUnit),
}

impl Raster {
    pub fn new(values: DMatrix<f32>, kind: SampleKind, description: impl Into<String>) -> Self {
        let description = description.into();
        Self { values, kind, description, metadata: Metadata::default(), notes: Vec::new() }
    }

    pub fn into_heightmap(mut self, options: &ReadOptions) -> Result<Heightmap, ErrorKind> {
        if let Some(unit) = options.horizontal_unit
            && self.metadata.transform.is_some()
        {
            self.metadata.crs.horizontal = Some(Ok(HorizontalCrs::from_unit(unit)));
        }
        let cell_size = self.compute_cell_size()?;
        let unit = self.convert_samples(options)?;
        if let Some(transform) = self.metadata.transform {
            transform.orient_north_up(&mut self.values);
            self.notes.extend(transform.is_rotated().then_some("the grid is rotated from north"));
        }
        if options.flip_rows {
            grid::flip_rows(&mut self.values);
            self.notes.push("rows flipped");
        }
        let Self { values, description, notes, .. } = self;
        Ok(Heightmap { values, unit, cell_size, description, notes })
    }

    fn compute_cell_size(&mut self) -> Result<Option<[f32; 2]>, ErrorKind> {
        let Some(transform) = self.metadata.transform else { return Ok(None) };
        let crs = self.metadata.crs.horizontal.clone().transpose();
        let crs = crs.map_err(ErrorKind::HorizontalUnit)?;
        let grid_size = [self.values.ncols() as f64, self.values.nrows() as f64];
        let (metres, note) = crs::compute_cell_size(crs, transform, grid_size)?;
        self.notes.extend(note);
        match metres.map(|metres| metres.map(|side| side as f32)) {
            Some([x, z]) if ![x, z].iter().all(|side| side.is_normal() && *side > 0.0) => Err(
                ErrorKind::malformed(format!("the cell size {x} × {z} is not positive and finite")),
            ),
            cell_size => Ok(cell_size),
        }
    }

    /// Replaces no-data by NaN, and converts the other values to the returned unit.
    fn convert_samples(&mut self, options: &ReadOptions) -> Result<HeightUnit, ErrorKind> {
        let is_calibrated = self.metadata.has_band_calibration() || options.vertical_unit.is_some();
        let is_elevation = is_calibrated || self.metadata.is_georeferenced();
        // The no-data text often has more or fewer digits than a float sample, so both are rounded.
        let no_data = self.metadata.no_data.map(|value| value as f32);
        match self.kind {
            SampleKind::Decoded(unit) => return Ok(unit),
            SampleKind::Normalized { max } if is_calibrated => {
                self.values.apply(|value| *value = (*value * max).round());
            }
            SampleKind::Normalized { max } => {
                return Ok(self.finish_fractions(no_data.map(|value| value / max)));
            }
            SampleKind::Unsigned { max, white_is_zero } if !is_elevation => {
                let normalize = |level| if white_is_zero { max - level } else { level } / max;
                self.values.apply(|value| *value = normalize(*value));
                return Ok(self.finish_fractions(no_data.map(normalize)));
            }
            SampleKind::Elevation | SampleKind::Float | SampleKind::Unsigned { .. } => {}
        }
        voids::replace_no_data(&mut self.values, no_data);
        if matches!(self.kind, SampleKind::Float) && !is_elevation && self.has_only_fractions() {
            return Ok(HeightUnit::Fraction);
        }
        self.convert_to_metres(self.metadata.get_height_conversion(options)?);
        Ok(HeightUnit::Metres)
    }

    fn finish_fractions(&mut self, no_data: Option<f32>) -> HeightUnit {
        if let Some(no_data) = no_data {
            voids::replace_value(&mut self.values, no_data);
        }
        HeightUnit::Fraction
    }

    fn has_only_fractions(&self) -> bool {
        !self.values.as_slice().iter().any(|value| value.abs() > MAX_FRACTION)
    }

    fn convert_to_metres(&mut self, HeightConversion { scale, offset }: HeightConversion) {
        if (scale, offset) == (1.0, 0.0) {
            return;
        }
        for value in self.values.as_mut_slice() {
            let height = (f64::from(*value) * scale + offset) as f32;
            *value = if height.is_finite() { height } else { f32::NAN };
        }
        self.notes.push("samples converted to heights in metres");
    }
}
