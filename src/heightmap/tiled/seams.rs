//! How tiles join. Exporters have options for the overlap and the direction of Y, and record neither.

use nalgebra::DMatrix;

/// The largest overlap that is detected, in samples.
const MAX_OVERLAP: usize = 64;

/// One order of two tiles is taken if its seam is this many times smoother than the other's.
const MIN_SMOOTHNESS_RATIO: f64 = 3.0;

/// Two tiles, of which `after` follows `before` along X (`axis` 0) or Z (1).
#[derive(Clone, Copy)]
pub(super) struct Seam<'a> {
    pub before: &'a DMatrix<f32>,
    pub after: &'a DMatrix<f32>,
    pub axis: usize,
}

impl Seam<'_> {
    /// The lines that both tiles hold, or `None` if the ground is too flat to tell.
    pub fn detect_overlap(self) -> Option<usize> {
        let mut overlaps = self.get_overlaps().filter(|&lines| self.find_mismatch(lines).is_none());
        match (overlaps.next(), overlaps.next()) {
            (overlap, None) => Some(overlap.unwrap_or(0)),
            _ => None,
        }
    }

    /// Whether the tiles join in the opposite order, or `None` if both orders fit about as well.
    pub fn detect_reversal(self) -> Option<bool> {
        let reversed = Self { before: self.after, after: self.before, ..self };
        let [forward, backward] = [self, reversed].map(Self::measure_discontinuity);
        let is_clear = forward.max(backward) > forward.min(backward) * MIN_SMOOTHNESS_RATIO;
        is_clear.then_some(backward < forward)
    }

    /// The first sample of `after`, as (row, column), that differs within `overlap` common lines.
    pub fn find_mismatch(self, overlap: usize) -> Option<(usize, usize)> {
        let differs = |(a, b): (f32, f32)| a != b && !(a.is_nan() && b.is_nan());
        (0..overlap).find_map(|line| {
            let offset = self.iter_pairs(overlap, line).position(differs)?;
            Some(self.to_index(line, offset))
        })
    }

    /// The mean height difference across the seam, at the overlap that fits best.
    fn measure_discontinuity(self) -> f64 {
        let measure = |overlap| {
            let differences = self.iter_pairs(overlap, 0).map(|(a, b)| f64::from((a - b).abs()));
            let (sum, count) = (differences.filter(|difference| !difference.is_nan()))
                .fold((0.0, 0.0), |(sum, count), difference| (sum + difference, count + 1.0));
            sum / count
        };
        self.get_overlaps().map(measure).fold(f64::NAN, f64::min)
    }

    fn get_overlaps(self) -> std::ops::RangeInclusive<usize> {
        1..=MAX_OVERLAP.min(self.get_line_count() / 4).max(2)
    }

    /// The samples of one `line` of `after`, each behind the one of `before` at the same position.
    fn iter_pairs(self, overlap: usize, line: usize) -> impl Iterator<Item = (f32, f32)> {
        let before_line = self.get_line_count() - overlap + line;
        (0..self.after.len() / self.get_line_count()).map(move |offset| {
            (
                self.before[self.to_index(before_line, offset)],
                self.after[self.to_index(line, offset)],
            )
        })
    }

    fn get_line_count(self) -> usize {
        [self.before.ncols(), self.before.nrows()][self.axis]
    }

    fn to_index(self, line: usize, offset: usize) -> (usize, usize) {
        if self.axis == 0 { (offset, line) } else { (line, offset) }
    }
}
