//! A directory of heightmap tiles, read as chunks on demand.

mod arrangement;
mod cache;
mod names;
mod seams;

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use self::arrangement::Arrangement;
use self::cache::TileCache;
use self::names::{Convention, list_tiles};
use self::seams::Seam;
use super::{ErrorKind, HeightUnit, Heightmap, HeightmapError, ReadOptions};
use crate::error::check_range;
use crate::{CellSize, ChunkLayout, ChunkedTerrain, Error, MAX_COORDINATE, PreparedChunk};

/// The radius of the Web Mercator sphere, in metres.
const EARTH_RADIUS: f64 = 6_378_137.0;

/// How to read a [`TiledHeightmap`]. End a literal with `..TileOptions::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TileOptions {
    /// How to read each tile.
    pub read: ReadOptions,
    /// The rows or columns that two neighbours both hold. With `None` it is detected, and neighbours
    /// that then differ there are an error.
    pub overlap: Option<usize>,
    /// Whether the `y` of the names grows towards the first row, which is −Z. With `None` it is
    /// detected.
    pub flip_y: Option<bool>,
}

/// A directory of heightmap tiles that are named like `name_x0_y0.png`, `N44W072.hgt` or
/// `z/x/y.png`, in any format that [`Heightmap`] reads.
///
/// A tile's position follows from its name alone, and it is divided into whole chunks. So a missing
/// tile gives missing chunks. `Display` gives one line that says how the tiles are read, with
/// anything that was assumed.
#[derive(Clone)]
pub struct TiledHeightmap {
    cache: TileCache,
    arrangement: Arrangement,
    checks_overlap: bool,
    /// The index in the name of a tile near the middle.
    central_tile: [i32; 2],
    unit: HeightUnit,
    cell_size: Option<[f32; 2]>,
    notes: Vec<&'static str>,
}

/// The tiles around one chunk, by their position in tiles.
type Neighbourhood = BTreeMap<[i32; 2], Arc<Heightmap>>;

impl TiledHeightmap {
    /// Lists the tiles in `directory`, and reads a few to detect how they join.
    ///
    /// # Errors
    /// If it has no tiles, two files for one tile, or the tiles of several maps, or as
    /// [`TiledHeightmap::read_chunk`] for those that it reads.
    pub fn open(
        directory: impl AsRef<Path>,
        options: &TileOptions,
    ) -> Result<Self, HeightmapError> {
        let create_error = |kind| HeightmapError::new(directory.as_ref(), kind);
        let (convention, paths) = list_tiles(directory.as_ref()).map_err(create_error)?;
        let central_tile = find_central_index(&Vec::from_iter(paths.keys().copied()));
        let (mut cache, mut notes) = (TileCache::new(paths, options.read), Vec::new());
        let tile = cache.read_tile(central_tile)?;
        let size @ [columns, rows] = [tile.values().ncols(), tile.values().nrows()];
        let arrangement =
            Arrangement::detect(&mut cache, (&convention, size), options, &mut notes)?;
        if arrangement.strides.contains(&0) {
            let overlap = arrangement.overlap;
            let cause = format!(
                "the overlap is {overlap}, but must be below the tiles' {columns} × {rows} samples"
            );
            return Err(create_error(ErrorKind::Tiles(cause)));
        }
        let max_count = arrangement.get_chunks_per_tile().into_iter().fold(1, i32::max);
        let max_index = i32::MAX / max_count - 1;
        let is_too_far = |index: &[i32; 2]| index.iter().any(|index| index.abs() > max_index);
        if let Some((_, path)) = cache.paths.iter().find(|(index, _)| is_too_far(index)) {
            let cause = format!("an index of this tile is not within ±{max_index}");
            return Err(HeightmapError::new(path, ErrorKind::Tiles(cause)));
        }
        let cell_size = match convention {
            Convention::Map { zoom } => {
                let width = get_map_tile_width(zoom, central_tile[1]);
                Some(arrangement.strides.map(|stride| (width / stride as f64) as f32))
            }
            _ => tile.cell_size(),
        };
        let (unit, checks_overlap) = (tile.unit(), options.overlap.is_none());
        Ok(Self { cache, arrangement, checks_overlap, central_tile, unit, cell_size, notes })
    }

    /// Whether the values are metres, or fractions that still need a height scale.
    pub fn unit(&self) -> HeightUnit {
        self.unit
    }

    /// The distance between samples along X and Z in metres at the central tile, if the tiles
    /// determine it.
    pub fn cell_size(&self) -> Option<[f32; 2]> {
        self.cell_size
    }

    /// The index of every chunk, tile after tile.
    pub fn iter_indices(&self) -> impl Iterator<Item = [i32; 2]> {
        let [x_count, z_count] = self.arrangement.get_chunks_per_tile();
        self.cache.paths.keys().flat_map(move |&tile| {
            let [x, z] = self.arrangement.get_first_chunk(tile);
            (0..x_count * z_count).map(move |i| [x + i / z_count, z + i % z_count])
        })
    }

    /// An empty terrain for these chunks, whose origin is at a chunk near the middle of the map.
    ///
    /// # Errors
    /// As [`ChunkedTerrain::new`].
    pub fn create_terrain(&self, cell_size: impl CellSize) -> Result<ChunkedTerrain, Error> {
        let mut terrain = ChunkedTerrain::new(self.arrangement.cells_per_side, cell_size)?;
        let first = self.arrangement.get_first_chunk(self.central_tile);
        let counts = self.arrangement.get_chunks_per_tile();
        let origin = [0, 1].map(|axis| first[axis] + counts[axis] / 2);
        terrain.set_origin_chunk(origin, None.into())?;
        Ok(terrain)
    }

    /// Prepares the chunk at `index` for the terrain of [`TiledHeightmap::create_terrain`], which
    /// gives `layout`. Its heights are the values times `height_scale`. It is `None` if there is no
    /// tile at `index`.
    ///
    /// # Errors
    /// If its tile or an adjoining one cannot be read, has another size or disagrees in the overlap,
    /// if `layout` has another chunk size, or if a scaled height is out of range.
    pub fn read_chunk(
        &mut self,
        layout: ChunkLayout,
        index: [i32; 2],
        height_scale: f32,
    ) -> Result<Option<PreparedChunk>, HeightmapError> {
        let name_index = self.arrangement.convert_index(self.arrangement.find_tile(index));
        if !self.cache.paths.contains_key(&name_index) {
            return Ok(None);
        }
        let tiles = self.read_neighbourhood(index)?;
        let prepared = self.prepare_chunk(&tiles, layout, index, height_scale).map_err(|error| {
            HeightmapError::new(
                self.cache.get_path(name_index),
                ErrorKind::Tiles(error.to_string()),
            )
        });
        prepared.map(Some)
    }

    fn prepare_chunk(
        &self,
        tiles: &Neighbourhood,
        layout: ChunkLayout,
        index: [i32; 2],
        height_scale: f32,
    ) -> Result<PreparedChunk, Error> {
        let side = self.arrangement.cells_per_side;
        check_range("the height scale", height_scale, -MAX_COORDINATE..=MAX_COORDINATE)?;
        layout.check_size(index, (side + 1, side + 1))?;
        let first = index.map(|index| i64::from(index) * side as i64);
        layout.prepare_chunk(index, |row, column| {
            let sample = [column, row];
            let get_nearest_own =
                || [0, 1].map(|i| sample[i].clamp(first[i], first[i] + side as i64));
            let value =
                self.get_value(tiles, sample).or_else(|| self.get_value(tiles, get_nearest_own()));
            value.map_or(f32::NAN, |value| value * height_scale)
        })
    }

    /// The tiles that hold the chunk at `index` and its adjoining chunks.
    fn read_neighbourhood(&mut self, index: [i32; 2]) -> Result<Neighbourhood, HeightmapError> {
        let [first, last] =
            [-1, 1].map(|step| self.arrangement.find_tile(index.map(|i| i.saturating_add(step))));
        let mut tiles = Neighbourhood::new();
        for position in (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z]))
        {
            let name_index = self.arrangement.convert_index(position);
            if self.cache.paths.contains_key(&name_index) {
                tiles.insert(position, self.cache.read_tile(name_index)?);
                self.check_overlap(&tiles, position)?;
            }
        }
        Ok(tiles)
    }

    /// Compares the tile at `position` with those before it along X and Z.
    fn check_overlap(
        &self,
        tiles: &Neighbourhood,
        position: [i32; 2],
    ) -> Result<(), HeightmapError> {
        let get_path = |position| self.cache.get_path(self.arrangement.convert_index(position));
        let [x, z] = position;
        for (axis, other) in [[x - 1, z], [x, z - 1]].into_iter().enumerate() {
            if let Some(before) = tiles.get(&other).filter(|_| self.checks_overlap)
                && let seam =
                    (Seam { before: before.values(), after: tiles[&position].values(), axis })
                && let Some((row, column)) = seam.find_mismatch(self.arrangement.overlap)
            {
                let cause = format!(
                    "the sample at row {row}, column {column} differs from the same one in {}; set \
                     the option `overlap` to accept that",
                    get_path(other).display()
                );
                return Err(HeightmapError::new(get_path(position), ErrorKind::Tiles(cause)));
            }
        }
        Ok(())
    }

    /// The value at a `[column, row]` of the unbounded grid. The first line of a missing tile is the
    /// last of the tile before it, which is repeated if tiles do not overlap.
    fn get_value(&self, tiles: &Neighbourhood, sample: [i64; 2]) -> Option<f32> {
        let strides = self.arrangement.strides.map(|stride| stride as i64);
        [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().find_map(|setback| {
            let position =
                [0, 1].map(|axis| (sample[axis] - setback[axis]).div_euclid(strides[axis]));
            let values = tiles.get(&position.map(|index| index as i32))?.values();
            let [column, row] =
                [0, 1].map(|axis| (sample[axis] - position[axis] * strides[axis]) as usize);
            Some(values[(row.min(values.nrows() - 1), column.min(values.ncols() - 1))])
        })
    }
}

/// The one of `indices` that is nearest to their mean.
fn find_central_index(indices: &[[i32; 2]]) -> [i32; 2] {
    let sum = |axis: usize| indices.iter().map(|index| i64::from(index[axis])).sum::<i64>();
    let mean = [0, 1].map(|axis| sum(axis) / indices.len() as i64);
    let get_distance =
        |&[x, y]: &[i32; 2]| (i64::from(x) - mean[0]).pow(2) + (i64::from(y) - mean[1]).pow(2);
    indices.iter().copied().min_by_key(get_distance).unwrap_or_default()
}

/// The width on the ground of the Web Mercator tiles in row `y`, in metres. It is the same whether
/// `y` counts from the north or from the south.
fn get_map_tile_width(zoom: u32, y: i32) -> f64 {
    let tile_count = f64::from(1 << zoom);
    let northing = PI * (1.0 - 2.0 * (f64::from(y) + 0.5) / tile_count);
    TAU * EARTH_RADIUS / tile_count / libm::cosh(northing)
}

impl fmt::Debug for TiledHeightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TiledHeightmap({self})")
    }
}

impl fmt::Display for TiledHeightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Arrangement { overlap, is_y_flipped, strides, cells_per_side } = self.arrangement;
        let (count, [columns, rows]) = (self.cache.paths.len(), strides.map(|side| side + overlap));
        let direction = if is_y_flipped { "north" } else { "south" };
        write!(
            f,
            "{count} tiles of {columns} × {rows} samples, overlap {overlap}, y grows {direction}, \
             chunks of {cells_per_side} cells"
        )?;
        self.notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}
