//! The cells around a chunk that repeat its neighbours, so that a query near a seam reads one grid.

use std::ops::Range;

use super::axis::Axis;
use super::{Region, Terrain};

/// Empty for a terrain that is not a chunk.
#[derive(Clone, Debug, Default)]
pub(super) struct Apron {
    /// In cells, on each side.
    pub width: usize,
    /// The cells of each missing neighbour. Their heights are only a prediction of its heights, and
    /// no result may depend on them.
    pub missing_cells: Vec<Region>,
}

impl Terrain {
    /// The cells inside the apron.
    pub(super) fn get_own_cells(&self) -> Region {
        self.all_cells().map(|cells| self.apron.width..cells.end - self.apron.width)
    }

    /// The own cells that are nearest to `cells`.
    pub(super) fn clamp_to_own_cells(&self, cells: &Region) -> Region {
        let clamp = |cells: &Range<usize>, own: Range<usize>| {
            cells.start.clamp(own.start, own.end - 1)..cells.end.clamp(own.start + 1, own.end)
        };
        let own = self.get_own_cells();
        Region::new(clamp(&cells.rows, own.rows), clamp(&cells.columns, own.columns))
    }

    /// False if every cell that touches `sample` belongs to a missing chunk.
    #[inline]
    pub(super) fn is_sample_loaded(&self, sample @ (row, column): (usize, usize)) -> bool {
        let missing_cells = &self.apron.missing_cells;
        let is_loaded = |cell| !missing_cells.iter().any(|cells| cells.contains_index(cell));
        missing_cells.is_empty()
            || self.get_own_cells().contains_index(sample)
            || Region::new(row..row + 1, column..column + 1).grown(1, 0).indices().any(is_loaded)
    }

    /// Puts sample (0, 0) this many cells from the world's origin, along X and Z.
    pub(super) fn set_first_lines(&mut self, [column, row]: [i64; 2]) {
        self.set_axes([
            Axis::with_first_line(0.0, column, self.x.cell_size, self.columns()),
            Axis::with_first_line(0.0, row, self.z.cell_size, self.rows()),
        ]);
    }

    /// The first of `samples` that differs from the corresponding one of `source_samples`, as its
    /// index in both terrains. Two voids are equal.
    pub(super) fn find_different_sample(
        &self,
        samples: &Region,
        (source, source_samples): (&Self, &Region),
    ) -> Option<[(usize, usize); 2]> {
        let differs = |(a, b): (&f32, &f32)| (a != b) & !(a.is_nan() & b.is_nan());
        let mut columns = samples.columns.clone().zip(source_samples.columns.clone());
        columns.find_map(|(column, source_column)| {
            let mut pairs = (self.get_column(column, &samples.rows).iter())
                .zip(source.get_column(source_column, &source_samples.rows));
            // No early exit, so that the scan vectorises.
            let has_difference = pairs.clone().fold(false, |any, pair| any | differs(pair));
            let offset = has_difference.then(|| pairs.position(differs))??;
            let (row, source_row) = (samples.rows.start, source_samples.rows.start);
            Some([(row + offset, column), (source_row + offset, source_column)])
        })
    }

    /// Gives `cells` the heights, holes and materials of `source_cells`. Returns true if a height
    /// or a hole has changed. The caller updates the pyramids.
    pub(super) fn copy_cells(
        &mut self,
        cells: &Region,
        (source, source_cells): (&Self, &Region),
    ) -> bool {
        let (samples, source_samples) = (cells.grown(0, 1), source_cells.grown(0, 1));
        let mut has_changed =
            self.find_different_sample(&samples, (source, &source_samples)).is_some();
        if has_changed {
            for (column, source_column) in samples.columns.zip(source_samples.columns) {
                let heights = source.get_column(source_column, &source_samples.rows);
                let start = self.cell_index(samples.rows.start, column);
                self.heights.as_mut_slice()[start..][..heights.len()].copy_from_slice(heights);
            }
        }
        self.holes.any |= source.holes.any
            && source_cells.indices().any(|(row, column)| source.is_missing(row, column));
        if self.holes.has_removed_cells() || source.holes.has_removed_cells() {
            for ((row, column), source_cell) in cells.indices().zip(source_cells.indices()) {
                let is_removed =
                    source.holes.is_removed(source.cell_index(source_cell.0, source_cell.1));
                has_changed |= self.holes.is_removed(self.cell_index(row, column)) != is_removed;
                self.set_removed(row, column, is_removed);
            }
        }
        if !(self.materials.is_empty() && source.materials.is_empty()) {
            self.copy_materials(cells, (source, source_cells));
        }
        has_changed
    }

    fn copy_materials(&mut self, cells: &Region, (source, source_cells): (&Self, &Region)) {
        for (cell, source_cell) in cells.indices().zip(source_cells.indices()) {
            let material = source.get_cell_material(source_cell);
            if material != self.get_cell_material(cell) {
                let index = self.cell_index(cell.0, cell.1);
                self.materials.resize(self.heights.len(), 0);
                self.materials[index] = material;
            }
        }
    }

    pub(super) fn get_cell_material(&self, (row, column): (usize, usize)) -> u8 {
        self.materials.get(self.cell_index(row, column)).copied().unwrap_or(0)
    }

    pub(super) fn get_column(&self, column: usize, rows: &Range<usize>) -> &[f32] {
        &self.heights.as_slice()[self.cell_index(rows.start, column)..][..rows.len()]
    }
}
