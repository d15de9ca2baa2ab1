//! Many heights at once.

use multiversion::multiversion;

use super::Terrain;
use super::surface::{Corners, Place};
use crate::Error;
use crate::error::check_length;

/// Points in a block: enough to overlap their cache misses, and a bit for each in one word.
const BLOCK: usize = u64::BITS as usize;

type Points = [[f32; 2]; BLOCK];

impl Terrain {
    /// Writes the height at each `[x, z]` to `heights`, with the same bits as
    /// [`Terrain::height_at`], and NaN where that gives `None`.
    ///
    /// # Errors
    /// If the slices differ in length.
    pub fn heights_at(&self, points: &[[f32; 2]], heights: &mut [f32]) -> Result<(), Error> {
        check_length("heights", heights.len(), points.len())?;
        let (point_blocks, last_points) = points.as_chunks();
        let (height_blocks, last_heights) = heights.as_chunks_mut();
        if !point_blocks.is_empty() {
            block_heights(self, point_blocks, height_blocks);
        }
        for (&[x, z], height) in last_points.iter().zip(last_heights) {
            *height = self.height_at(x, z).unwrap_or(f32::NAN);
        }
        Ok(())
    }
}

/// The steps of `height_at`, each for a whole block, so that the compiler vectorises them.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn block_heights(terrain: &Terrain, points: &[Points], heights: &mut [[f32; BLOCK]]) {
    let mut block = Block::EMPTY;
    for (points, heights) in points.iter().zip(heights) {
        block.locate(terrain, points);
        block.gather(terrain);
        block.interpolate(terrain, heights);
        block.mend(terrain, points, heights);
    }
}

/// What is known of each point between those steps. It is aligned for the widest vectors.
#[repr(align(64))]
struct Block {
    /// Zero for a point that is not clear of the grid's borders.
    cells: [u32; BLOCK],
    us: [f64; BLOCK],
    vs: [f64; BLOCK],
    left: [Edge; BLOCK],
    right: [Edge; BLOCK],
}

impl Block {
    const EMPTY: Self = Self {
        cells: [0; BLOCK],
        us: [0.0; BLOCK],
        vs: [0.0; BLOCK],
        left: [Edge(0); BLOCK],
        right: [Edge(0); BLOCK],
    };

    #[inline(always)]
    fn locate(&mut self, terrain: &Terrain, points: &Points) {
        for (i, &[x, z]) in points.iter().enumerate() {
            let (Place { row, column, u, v }, is_inner) = terrain.inner_place(x, z);
            let cell = (column as u32).wrapping_mul(terrain.rows() as u32).wrapping_add(row as u32);
            (self.cells[i], self.us[i], self.vs[i]) = (if is_inner { cell } else { 0 }, u, v);
        }
    }

    #[inline(always)]
    fn gather(&mut self, terrain: &Terrain) {
        for (i, &cell) in self.cells.iter().enumerate() {
            let Corners { h00, h01, h10, h11 } = terrain.corners(cell as usize);
            (self.left[i], self.right[i]) = (Edge::new(h00, h01), Edge::new(h10, h11));
        }
    }

    #[inline(always)]
    fn interpolate(&self, terrain: &Terrain, heights: &mut [f32; BLOCK]) {
        for (i, height) in heights.iter_mut().enumerate() {
            let ([h00, h01], [h10, h11]) = (self.left[i].ends(), self.right[i].ends());
            let corners = Corners { h00, h01, h10, h11 };
            *height =
                terrain.to_world(corners.surface(terrain.diagonal, self.us[i], self.vs[i]).height);
        }
    }

    /// Leaves the points at a border or in a hole to `height_at`.
    #[inline(always)]
    fn mend(&self, terrain: &Terrain, points: &Points, heights: &mut [f32; BLOCK]) {
        let outer = || (0..BLOCK).fold(0, |bits, i| bits | u64::from(self.cells[i] == 0) << i);
        let mut suspects = if terrain.holes.any { u64::MAX } else { outer() };
        while suspects != 0 {
            let i = suspects.trailing_zeros() as usize;
            suspects &= suspects - 1;
            let (cell, [x, z]) = (self.cells[i] as usize, points[i]);
            if cell == 0 || terrain.holes.includes(cell, terrain.corners(cell)) {
                heights[i] = terrain.height_at(x, z).unwrap_or(f32::NAN);
            }
        }
    }
}

/// Two heights that are neighbours in memory. As one word, they take one load and no shuffle.
#[derive(Clone, Copy)]
struct Edge(u64);

impl Edge {
    #[inline(always)]
    fn new(first: f32, second: f32) -> Self {
        Self(u64::from(first.to_bits()) | u64::from(second.to_bits()) << u32::BITS)
    }

    #[inline(always)]
    fn ends(self) -> [f32; 2] {
        [f32::from_bits(self.0 as u32), f32::from_bits((self.0 >> u32::BITS) as u32)]
    }
}
