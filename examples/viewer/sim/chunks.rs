//! Cuts the terrain into squares to draw: small and exact nearby, large and coarse far away.
//!
//! The squares are the leaves of a quadtree and all have the same number of triangles, so doubling
//! the map's side adds only one ring of them.

use std::ops::Range;

use surefoot::rapier3d::glamx::{Vec2, Vec3Swizzles};
use surefoot::{Region, Terrain, Vector};

/// Quads along a chunk's side.
const QUADS: usize = 32;

/// A chunk is split in four if the player is nearer to it than this share of its side.
const SPLIT_DISTANCE: f32 = 1.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chunk {
    pub cells: Region,
    /// It is drawn from every `stride`-th sample.
    pub stride: usize,
}

impl Chunk {
    /// Chunks that cover the terrain once, and are exact around a point.
    pub fn cover(terrain: &Terrain, player: Vector) -> Vec<Self> {
        let (rows, columns) = (terrain.rows() - 1, terrain.columns() - 1);
        let player = (player - terrain.origin()).xz() / Vec2::from(terrain.cell_size());
        let stride = rows.max(columns).div_ceil(QUADS).next_power_of_two();
        let mut waiting = vec![Self { cells: Region::new(0..rows, 0..columns), stride }];
        let mut leaves = Vec::new();
        while let Some(chunk) = waiting.pop() {
            let side = (chunk.stride * QUADS) as f32;
            if chunk.stride > 1 && chunk.cells_from(player) < SPLIT_DISTANCE * side {
                waiting.extend(chunk.quarters());
            } else {
                leaves.push(chunk);
            }
        }
        leaves
    }

    /// Whether an edit to these samples changes the chunk. A normal depends on the samples beside
    /// it, so an edit shows one sample further out.
    pub fn shows(&self, samples: &Region) -> bool {
        let meet = |cells: &Range<usize>, samples: &Range<usize>| {
            samples.start <= cells.end + 1 && cells.start <= samples.end
        };
        meet(&self.cells.rows, &samples.rows) && meet(&self.cells.columns, &samples.columns)
    }

    /// The distance from a point, with both in cells.
    fn cells_from(&self, point: Vec2) -> f32 {
        let Region { rows, columns } = &self.cells;
        let first = Vec2::new(columns.start as f32, rows.start as f32);
        let last = Vec2::new(columns.end as f32, rows.end as f32);
        point.distance(point.clamp(first, last))
    }

    /// At the far edges of the map, there may be fewer than four.
    fn quarters(&self) -> impl Iterator<Item = Self> {
        let stride = self.stride / 2;
        let halves = move |range: &Range<usize>| {
            let middle = range.end.min(range.start + stride * QUADS);
            [range.start..middle, middle..range.end]
        };
        halves(&self.cells.rows)
            .into_iter()
            .flat_map(move |rows| {
                halves(&self.cells.columns).map(|columns| Region::new(rows.clone(), columns))
            })
            .filter(|cells| !cells.is_empty())
            .map(move |cells| Self { cells, stride })
    }
}
