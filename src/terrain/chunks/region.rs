//! Rectangles of the unbounded grid.

use std::ops::Range;

use crate::Region;

/// A rectangle of samples or of cells, as a [`Region`], counted from the corner of chunk `[0, 0]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChunkRegion {
    /// Indices along +Z.
    pub rows: Range<i64>,
    /// Indices along +X.
    pub columns: Range<i64>,
}

impl ChunkRegion {
    pub(super) const ALL: Self = Self { rows: i64::MIN..i64::MAX, columns: i64::MIN..i64::MAX };

    /// The rectangle with these rows and columns.
    pub fn new(rows: Range<i64>, columns: Range<i64>) -> Self {
        Self { rows, columns }
    }

    /// Whether the rectangle holds nothing.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() || self.columns.is_empty()
    }

    /// An empty rectangle stays empty.
    pub(super) fn grow_region(&self, before: usize, after: usize) -> Self {
        let grow = |range: &Range<i64>| {
            range.start.saturating_sub(before as i64)..range.end.saturating_add(after as i64)
        };
        if self.is_empty() {
            self.clone()
        } else {
            Self::new(grow(&self.rows), grow(&self.columns))
        }
    }

    pub(super) fn intersect_region(&self, other: &Self) -> Self {
        self.combine_ranges(other, |a, b| a.start.max(b.start)..a.end.min(b.end))
    }

    /// The bounding rectangle of both.
    pub(super) fn merge_region(&self, other: &Self) -> Self {
        self.combine_ranges(other, |a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The part that lies in `bounds`, counted from the corner of `bounds`.
    pub(super) fn to_local(&self, bounds: &Self) -> Region {
        let convert = |range: &Range<i64>, bounds: &Range<i64>| {
            let convert =
                |index: i64| (index.clamp(bounds.start, bounds.end) - bounds.start) as usize;
            convert(range.start)..convert(range.end.max(range.start))
        };
        Region::new(convert(&self.rows, &bounds.rows), convert(&self.columns, &bounds.columns))
    }

    fn combine_ranges(
        &self,
        other: &Self,
        combine: impl Fn(&Range<i64>, &Range<i64>) -> Range<i64>,
    ) -> Self {
        Self::new(combine(&self.rows, &other.rows), combine(&self.columns, &other.columns))
    }
}
