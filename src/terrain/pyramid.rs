//! Summaries of ever larger squares of the grid, which can be updated in part.

use std::ops::Range;

use nalgebra::DMatrix;

use super::Region;
use super::surface::Corners;

/// What a [`Pyramid`] knows about one square of cells.
pub(super) trait Summary: Copy {
    /// The summary of no cells.
    const EMPTY: Self;
    /// Squares of the lowest level start every `1 << SHIFT` cells.
    const SHIFT: usize;
    /// A square's side, in the distances between squares: 1 if they abut, 2 if they overlap by half.
    const SPAN: usize;

    fn merge(self, other: Self) -> Self;
}

#[derive(Clone)]
struct Level<T> {
    rows: usize,
    columns: usize,
    /// Column after column, like the heights.
    squares: Vec<T>,
}

impl<T: Copy> Level<T> {
    fn column(&self, column: usize) -> &[T] {
        &self.squares[column.min(self.columns - 1) * self.rows..][..self.rows]
    }

    fn column_mut(&mut self, column: usize, rows: Range<usize>) -> &mut [T] {
        &mut self.squares[column * self.rows..][rows]
    }
}

/// Each level's squares are twice the size of the last's. The top level is one square.
#[derive(Clone)]
pub(super) struct Pyramid<T> {
    levels: Vec<Level<T>>,
}

impl<T: Summary> Pyramid<T> {
    pub fn new(cell_rows: usize, cell_columns: usize) -> Self {
        let lowest = (cell_rows.div_ceil(1 << T::SHIFT), cell_columns.div_ceil(1 << T::SHIFT));
        let halve = |&(rows, columns): &(usize, usize)| {
            (rows * columns > 1).then(|| (rows.div_ceil(2), columns.div_ceil(2)))
        };
        let levels = std::iter::successors(Some(lowest), halve).map(|(rows, columns)| Level {
            rows,
            columns,
            squares: vec![T::EMPTY; rows * columns],
        });
        Self { levels: levels.collect() }
    }

    #[inline]
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    #[inline]
    pub fn top(&self) -> T {
        self.levels[self.levels.len() - 1].squares[0]
    }

    /// The last square of a level that starts at or before this cell.
    #[inline(always)]
    pub fn square(&self, level: usize, row: usize, column: usize) -> &T {
        let (shift, level) = (T::SHIFT + level, &self.levels[level]);
        &level.squares[(column >> shift) * level.rows + (row >> shift)]
    }

    /// As `square` for the lowest level, and for any cell: off the grid it is another, or none.
    #[inline(always)]
    pub fn lowest_square(&self, row: usize, column: usize) -> Option<&T> {
        let level = self.levels.first()?;
        let start = (column >> T::SHIFT).wrapping_mul(level.rows);
        level.squares.get(start.wrapping_add(row >> T::SHIFT))
    }

    /// Recomputes every square that holds one of `cells`.
    ///
    /// `strip` summarises one column of cells. It is given that column, a range of rows, and a
    /// summary for each of those rows to merge into.
    #[inline(always)]
    pub fn update(&mut self, cells: &Region, mut strip: impl FnMut(usize, Range<usize>, &mut [T])) {
        let (stride, side) = (1 << T::SHIFT, T::SPAN << T::SHIFT);
        let lowest = &mut self.levels[0];
        let mut stale = cells.map(|range| squares_holding(range, stride, side));
        let cell_rows = stale.rows.start * stride..(stale.rows.end - 1) * stride + side;
        let mut by_cell = vec![T::EMPTY; cell_rows.len()];
        for column in stale.columns.clone() {
            lowest.column_mut(column, stale.rows.clone()).fill(T::EMPTY);
        }
        // A band of columns is summarised once, and then merged into each square that holds it.
        for band in stale.columns.start..stale.columns.end + T::SPAN - 1 {
            by_cell.fill(T::EMPTY);
            for column in band * stride..(band + 1) * stride {
                strip(column, cell_rows.clone(), &mut by_cell);
            }
            let holders = (band + 1).saturating_sub(T::SPAN)..=band;
            for column in holders.filter(|column| stale.columns.contains(column)) {
                let squares = lowest.column_mut(column, stale.rows.clone());
                for part in 0..T::SPAN {
                    for (square, cells) in
                        squares.iter_mut().zip(by_cell[part * stride..].chunks_exact(stride))
                    {
                        *square = cells.iter().copied().fold(*square, T::merge);
                    }
                }
            }
        }
        for level in 1..self.levels.len() {
            stale = stale.map(|range| squares_holding(range, 2, T::SPAN + 1));
            self.merge_up(level, &stale);
        }
    }

    #[inline(always)]
    fn merge_up(&mut self, level: usize, stale: &Region) {
        let (below, above) = self.levels.split_at_mut(level);
        let (below, above) = (&below[level - 1], &mut above[0]);
        for column in stale.columns.clone() {
            let squares = above.column_mut(column, stale.rows.clone());
            squares.fill(T::EMPTY);
            for (across, along) in [(0, 0), (0, T::SPAN), (T::SPAN, 0), (T::SPAN, T::SPAN)] {
                let rest = below.column(2 * column + across).get(2 * stale.rows.start + along..);
                let (pairs, odd) = rest.unwrap_or_default().as_chunks::<2>();
                for (square, pair) in squares.iter_mut().zip(pairs) {
                    *square = square.merge(pair[0]);
                }
                if let (Some(square), [last]) = (squares.get_mut(pairs.len()), odd) {
                    *square = square.merge(*last);
                }
            }
        }
    }
}

/// Of squares that start every `stride` and are `side` long, those that meet a range.
fn squares_holding(range: &Range<usize>, stride: usize, side: usize) -> Range<usize> {
    (range.start + 1).saturating_sub(side).div_ceil(stride)..(range.end - 1) / stride + 1
}

/// The corners of each cell in part of a column, as far as the grid reaches.
#[inline(always)]
pub(super) fn strip(
    heights: &DMatrix<f32>,
    column: usize,
    rows: Range<usize>,
) -> impl Iterator<Item = Corners> {
    let samples = |column: usize| {
        let all = heights.as_slice().chunks_exact(heights.nrows()).nth(column).unwrap_or(&[]);
        let from = |row: usize| &all[row.min(all.len())..];
        from(rows.start).iter().zip(from(rows.start + 1))
    };
    let cells = samples(column).zip(samples(column + 1)).take(rows.len());
    cells.map(|((&h00, &h01), (&h10, &h11))| Corners { h00, h01, h10, h11 })
}
