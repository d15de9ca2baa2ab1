//! The tile files, read on demand, with the most recently used ones in memory.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use super::names::TilePaths;
use crate::heightmap::ErrorKind;
use crate::{Heightmap, HeightmapError, ReadOptions};

/// The cache holds this many samples, or `MIN_TILE_COUNT` tiles if that is more.
const MAX_SAMPLE_COUNT: usize = 1 << 24;

/// The tiles that meet at a corner.
const MIN_TILE_COUNT: usize = 4;

#[derive(Clone)]
pub(super) struct TileCache {
    pub paths: TilePaths,
    options: ReadOptions,
    /// The index and `[columns, rows]` of the first tile that was read, which all must match.
    reference: Option<([i32; 2], [usize; 2])>,
    /// Least recently used first.
    tiles: VecDeque<([i32; 2], Arc<Heightmap>)>,
}

impl TileCache {
    pub fn new(paths: TilePaths, options: ReadOptions) -> Self {
        Self { paths, options, reference: None, tiles: VecDeque::new() }
    }

    pub fn get_path(&self, index: [i32; 2]) -> &Path {
        &self.paths[&index]
    }

    /// `index` must be one of `paths`.
    pub fn read_tile(&mut self, index: [i32; 2]) -> Result<Arc<Heightmap>, HeightmapError> {
        let position = self.tiles.iter().position(|(other, _)| *other == index);
        let tile = match position.and_then(|position| self.tiles.remove(position)) {
            Some((_, tile)) => tile,
            None => Arc::new(self.read_file(index)?),
        };
        if self.tiles.len() >= MIN_TILE_COUNT.max(MAX_SAMPLE_COUNT / tile.values().len()) {
            self.tiles.pop_front();
        }
        self.tiles.push_back((index, tile.clone()));
        Ok(tile)
    }

    fn read_file(&mut self, index: [i32; 2]) -> Result<Heightmap, HeightmapError> {
        let tile = Heightmap::open_with(self.get_path(index), &self.options)?;
        let size @ [columns, rows] = [tile.values().ncols(), tile.values().nrows()];
        let (other, expected) = *self.reference.get_or_insert((index, size));
        if size == expected {
            return Ok(tile);
        }
        let (other, [other_columns, other_rows]) = (self.get_path(other).display(), expected);
        let cause = format!(
            "the tile has {columns} × {rows} samples, but {other} has {other_columns} × {other_rows}"
        );
        Err(HeightmapError::new(self.get_path(index), ErrorKind::Tiles(cause)))
    }
}
