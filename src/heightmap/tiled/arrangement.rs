//! Where each tile lies in the unbounded grid.

use super::TileOptions;
use super::cache::TileCache;
use super::names::Convention;
use super::seams::Seam;
use crate::HeightmapError;

/// The most pairs of neighbours that are read to detect one property.
const MAX_PAIR_COUNT: usize = 16;

/// A tile is divided into chunks with a side in this range of cells, if any such side divides it.
const CHUNK_SIDES: std::ops::RangeInclusive<usize> = 32..=256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Arrangement {
    /// The rows or columns that two neighbours both hold.
    pub overlap: usize,
    /// True if the names' Y grows towards −Z.
    pub is_y_flipped: bool,
    /// The distance between neighbours along X and Z, in cells.
    pub strides: [usize; 2],
    pub cells_per_side: usize,
}

impl Arrangement {
    /// `size` is a tile's `[columns, rows]`. Each assumption is added to `notes`.
    pub fn detect(
        cache: &mut TileCache,
        (convention, size): (&Convention, [usize; 2]),
        options: &TileOptions,
        notes: &mut Vec<&'static str>,
    ) -> Result<Self, HeightmapError> {
        let is_srtm = *convention == Convention::Srtm;
        let mut flip_y = options.flip_y.or(is_srtm.then_some(true));
        if flip_y.is_none() {
            flip_y = examine_seams(cache, 1, false, |seam| seam.detect_reversal())?;
            notes.extend(flip_y.is_none().then_some("the direction of y is assumed"));
        }
        let is_y_flipped = flip_y.unwrap_or(false);
        let mut overlap = options.overlap.or(is_srtm.then_some(1));
        for axis in 0..2 {
            if overlap.is_none() {
                overlap = examine_seams(cache, axis, is_y_flipped, |seam| seam.detect_overlap())?;
            }
        }
        notes.extend(overlap.is_none().then_some("the overlap is assumed"));
        // Tiles that repeat their border conventionally have an odd side.
        let overlap = overlap.unwrap_or(size[0] % 2);
        let strides = size.map(|side| side.saturating_sub(overlap));
        Ok(Self { overlap, is_y_flipped, strides, cells_per_side: choose_chunk_side(strides) })
    }

    /// Converts a name's `[x, y]` to a position `[x, z]` in tiles, or back.
    pub fn convert_index(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        [x, if self.is_y_flipped { !y } else { y }]
    }

    pub fn get_chunks_per_tile(&self) -> [i32; 2] {
        self.strides.map(|stride| (stride / self.cells_per_side) as i32)
    }

    /// The north-west chunk of the tile with this `[x, y]` in its name.
    pub fn get_first_chunk(&self, name_index: [i32; 2]) -> [i32; 2] {
        let (position, counts) = (self.convert_index(name_index), self.get_chunks_per_tile());
        [0, 1].map(|axis| position[axis] * counts[axis])
    }

    /// The position, in tiles, of the tile that holds a chunk.
    pub fn find_tile(&self, chunk: [i32; 2]) -> [i32; 2] {
        let counts = self.get_chunks_per_tile();
        [0, 1].map(|axis| chunk[axis].div_euclid(counts[axis]))
    }
}

/// The first answer of `examine` for the seams along `axis`.
fn examine_seams<T>(
    cache: &mut TileCache,
    axis: usize,
    is_y_flipped: bool,
    examine: impl Fn(Seam) -> Option<T>,
) -> Result<Option<T>, HeightmapError> {
    let [x_step, y_step] = [[1, 0], [0, if is_y_flipped { -1 } else { 1 }]][axis];
    let pairs = cache.paths.keys().map(|&[x, y]| [[x, y], [x + x_step, y + y_step]]);
    let pairs = Vec::from_iter(pairs.filter(|[_, after]| cache.paths.contains_key(after)));
    // Spread over the map, since its rim is often flat sea.
    for &[before, after] in pairs.iter().step_by(pairs.len().div_ceil(MAX_PAIR_COUNT).max(1)) {
        let (before, after) = (cache.read_tile(before)?, cache.read_tile(after)?);
        if let Some(answer) = examine(Seam { before: before.values(), after: after.values(), axis })
        {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

fn choose_chunk_side([x_stride, z_stride]: [usize; 2]) -> usize {
    let divides_both = |side: &usize| x_stride % side == 0 && z_stride % side == 0;
    CHUNK_SIDES.rev().chain((1..=x_stride).rev()).find(divides_both).unwrap_or(1)
}
