//! One loaded chunk, and how it follows its neighbours.

use std::sync::OnceLock;

use super::window::{BORDER_ROUNDING, PADDING_CELLS};
use super::{APRON_WIDTH, ChunkRegion, TileKey};
use crate::math::{DVec2, Vec2};
use crate::terrain::pyramid::Summary;
use crate::terrain::relief::Relief;
use crate::terrain::summarise;
use crate::{Error, Region, Terrain};

#[derive(Clone)]
pub(super) struct Chunk {
    pub index: [i32; 2],
    /// The chunk's own cells and its apron.
    pub window: Terrain,
    pub window_cells: ChunkRegion,
    /// The least and greatest X and Z of a rectangle of the window that has no missing cell.
    pub loaded_extent: (Vec2, Vec2),
    /// The range of its own heights, computed on first use.
    pub height_range: OnceLock<Relief>,
}

/// Makes an error name the chunk at `index`.
pub(super) fn wrap_error(index: [i32; 2]) -> impl Fn(Error) -> Error {
    move |cause| Error::Chunk { index, cause: cause.into() }
}

impl Chunk {
    pub fn new(index: [i32; 2], window: Terrain, window_cells: ChunkRegion) -> Self {
        let loaded_extent = (Vec2::MAX, Vec2::MIN);
        Self { index, window, window_cells, loaded_extent, height_range: OnceLock::new() }
    }

    /// Call it after a change of the origin or of the missing cells.
    pub fn update_loaded_extent(&mut self) {
        let (window, own) = (&self.window, self.window.get_own_cells());
        let mut cells = window.all_cells().map(|cells| PADDING_CELLS..cells.end - PADDING_CELLS);
        let is_beside =
            |missing: &&Region| missing.rows == own.rows || missing.columns == own.columns;
        // The sides come first, since cutting those off usually removes the corners too.
        let missing_cells = window.apron.missing_cells.iter();
        for missing in missing_cells.clone().filter(is_beside).chain(missing_cells) {
            if cells.intersect_region(missing).is_empty() {
                continue;
            }
            let (lines, missing) = if missing.columns == own.columns {
                (&mut cells.rows, &missing.rows)
            } else {
                (&mut cells.columns, &missing.columns)
            };
            *lines = if missing.start < APRON_WIDTH {
                missing.end..lines.end
            } else {
                lines.start..missing.start
            };
        }
        let [min, max] = self.get_corners(&cells);
        // Twice a border's rounding, as a query's reach is rounded too.
        let margin = min.abs().max(max.abs()) * (2.0 * BORDER_ROUNDING);
        self.loaded_extent = ((min + margin).as_vec2(), (max - margin).as_vec2());
    }

    /// The least and the greatest X and Z of `cells` of the window.
    fn get_corners(&self, Region { rows, columns }: &Region) -> [DVec2; 2] {
        [(columns.start, rows.start), (columns.end, rows.end)]
            .map(|(column, row)| DVec2::new(self.window.x.line(column), self.window.z.line(row)))
    }

    pub fn get_own_cells(&self) -> ChunkRegion {
        let (ChunkRegion { rows, columns }, width) = (&self.window_cells, APRON_WIDTH as i64);
        ChunkRegion::new(
            rows.start + width..rows.end - width,
            columns.start + width..columns.end - width,
        )
    }

    /// The part of `cells` that the window holds, in its indices.
    pub fn to_local_cells(&self, cells: &ChunkRegion) -> Region {
        cells.to_local(&self.window_cells)
    }

    pub fn to_local_samples(&self, samples: &ChunkRegion) -> Region {
        samples.to_local(&self.window_cells.grow_region(0, 1))
    }

    /// The row and column in the world of a sample or cell of the window.
    pub fn to_world_index(&self, (row, column): (usize, usize)) -> (i64, i64) {
        let ChunkRegion { rows, columns } = &self.window_cells;
        (rows.start + row as i64, columns.start + column as i64)
    }

    /// The least and the greatest X and Z of its own cells.
    pub fn get_extent(&self) -> (Vec2, Vec2) {
        let [min, max] = self.get_corners(&self.window.get_own_cells());
        (min.as_vec2(), max.as_vec2())
    }

    pub fn clamp_position(&self, point: Vec2) -> Vec2 {
        let (min, max) = self.get_extent();
        point.max(min).min(max)
    }

    pub fn get_height_range(&self) -> Relief {
        *self.height_range.get_or_init(|| {
            let Region { rows, columns } = self.window.get_own_cells().grown(0, 1);
            let heights = columns.flat_map(|column| self.window.get_column(column, &rows));
            heights.fold(Relief::EMPTY, |range, &y| range.merge(Relief { low: y, high: y }))
        })
    }

    pub fn get_tile_key(&self, tile: usize) -> TileKey {
        TileKey { chunk: self.index, tile }
    }

    /// Returns an error unless the samples that it has in common with `neighbour` are equal.
    pub fn check_border(&self, neighbour: &Self) -> Result<(), Error> {
        let [own, other] = [self, neighbour].map(|chunk| chunk.get_own_cells().grow_region(0, 1));
        let border = own.intersect_region(&other);
        if border.is_empty() {
            return Ok(());
        }
        let source = (&neighbour.window, &neighbour.to_local_samples(&border));
        match self.window.find_different_sample(&self.to_local_samples(&border), source) {
            None => Ok(()),
            Some([sample, neighbour_sample]) => Err(Error::ChunkBorder {
                index: self.index,
                neighbour: neighbour.index,
                row: sample.0 - APRON_WIDTH,
                column: sample.1 - APRON_WIDTH,
                value: self.window.heights[sample],
                expected: neighbour.window.heights[neighbour_sample],
            }),
        }
    }

    /// Copies the cells of `neighbour` into the apron. Returns those cells, and whether they differ
    /// from the prediction.
    pub fn copy_neighbour(&mut self, neighbour: &Self) -> (Region, bool) {
        let common_cells = self.window_cells.intersect_region(&neighbour.get_own_cells());
        let (cells, window) = (self.to_local_cells(&common_cells), &mut self.window);
        window.apron.missing_cells.retain(|missing_cells| *missing_cells != cells);
        let source = (&neighbour.window, &neighbour.to_local_cells(&common_cells));
        let has_changed = window.copy_cells(&cells, source);
        if has_changed {
            summarise(window, &cells.grown(1, 1).clipped(window.cell_shape()));
        }
        (cells, has_changed)
    }
}
