//! Rectangles of the grid.

use std::fmt;
use std::ops::Range;

use crate::Error;

/// A rectangle of samples or of cells. The cell (row, column) lies between that sample and the
/// sample (row + 1, column + 1).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Indices along +Z.
    pub rows: Range<usize>,
    /// Indices along +X.
    pub columns: Range<usize>,
}

impl Region {
    /// The rectangle with these rows and columns.
    pub fn new(rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { rows, columns }
    }

    /// Whether the rectangle holds nothing.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() || self.columns.is_empty()
    }

    /// Every (row, column), in the order that the grid is stored.
    pub(crate) fn indices(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let rows = self.rows.clone();
        self.columns.clone().flat_map(move |column| rows.clone().map(move |row| (row, column)))
    }

    pub(super) fn map(&self, change: impl Fn(&Range<usize>) -> Range<usize>) -> Self {
        Self::new(change(&self.rows), change(&self.columns))
    }

    pub(super) fn grown(&self, before: usize, after: usize) -> Self {
        self.map(|range| range.start.saturating_sub(before)..range.end + after)
    }

    /// The part that lies within the first `rows` and `columns`.
    pub(super) fn clipped(&self, (rows, columns): (usize, usize)) -> Self {
        let clip = |range: &Range<usize>, end: usize| range.start.min(end)..range.end.min(end);
        Self::new(clip(&self.rows, rows), clip(&self.columns, columns))
    }

    pub(super) fn intersect_region(&self, other: &Self) -> Self {
        Self::new(
            self.rows.start.max(other.rows.start)..self.rows.end.min(other.rows.end),
            self.columns.start.max(other.columns.start)..self.columns.end.min(other.columns.end),
        )
    }

    pub(super) fn contains_index(&self, (row, column): (usize, usize)) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }

    pub(super) fn check_within(&self, (rows, columns): (usize, usize)) -> Result<(), Error> {
        let fits = |range: &Range<usize>, end: usize| range.start <= range.end && range.end <= end;
        if fits(&self.rows, rows) && fits(&self.columns, columns) {
            Ok(())
        } else {
            Err(Error::Region { region: self.clone(), rows, columns })
        }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rows {:?}, columns {:?}", self.rows, self.columns)
    }
}
