//! Chunked terrain, against one grid of the same samples.

mod bad_input;
mod characters;
mod colliders;
mod edits;
mod missing;
mod origin;
mod queries;
#[cfg(feature = "serde")]
mod stored;
mod streaming;

use fastrand::Rng;
use surefoot::nalgebra::DMatrix;
use surefoot::rapier3d::prelude::*;
use surefoot::{ChunkRegion, ChunkedTerrain, Diagonal, Region, Terrain};

use crate::support::*;

const DT: f32 = 1.0 / 60.0;

/// The same samples as one grid and as chunks.
struct Pair {
    grid: Terrain,
    chunks: ChunkedTerrain,
    cells_per_side: usize,
    /// The X and Z index of the chunk at the grid's corner.
    first_index: i32,
}

impl Pair {
    /// Inserts the chunks in a random order. Some are prepared, with right or wrong margins.
    fn new(grid: Terrain, cells_per_side: usize, rng: &mut Rng) -> Self {
        let chunks = ChunkedTerrain::new(cells_per_side, grid.cell_size()).unwrap();
        let chunks = chunks.with_diagonal(grid.diagonal()).unwrap();
        let first_index = (grid.origin().x / grid.cell_size()[0]) as i32 / cells_per_side as i32;
        let mut pair = Self { grid, chunks, cells_per_side, first_index };
        let mut indices = pair.get_indices();
        rng.shuffle(&mut indices);
        indices.into_iter().for_each(|index| pair.insert_chunk(index, None, rng));
        pair
    }

    /// Mountains of random chunk size, cell size, origin and diagonal, some with voids and holes.
    fn generate(rng: &mut Rng) -> Self {
        let cells_per_side = rng.choice([1, 3, 7, 16, 33]).unwrap();
        let side = 32usize.div_ceil(cells_per_side).min(8) * 2 * cells_per_side + 1;
        let cell_size =
            rng.choice([[1.0; 2], [0.125; 2], [0.5, 2.0], [0.7; 2], [0.3, 0.45]]).unwrap();
        let mut heights = generate_mountains(side, cell_size[0], rng.u64(..1000)).heights().clone();
        let hole_count = rng.choice([0, 0, 12]).unwrap();
        (0..hole_count).for_each(|_| heights[(rng.usize(..side), rng.usize(..side))] = f32::NAN);
        let diagonal = rng.choice([Diagonal::Anti, Diagonal::Main]).unwrap();
        let mut grid = Terrain::new(heights, cell_size).unwrap().with_diagonal(diagonal).unwrap();
        // With other cell sizes, a grid's own bits depend on its origin.
        if cell_size[0].log2().fract() == 0.0 {
            grid = grid.centred().unwrap();
        }
        let mut pair = Self::new(grid, cells_per_side, rng);
        for _ in 0..hole_count {
            let cells = pair.sample_cells(3, rng);
            let _ = pair.grid.edit_holes(&cells, None, |_, _| true).unwrap();
            pair.chunks.edit_holes(&pair.to_world(&cells), None, |_, _| true).unwrap();
        }
        pair.paint_materials(rng);
        pair
    }

    /// Gives a few rectangles the materials 1 and 2.
    fn paint_materials(&mut self, rng: &mut Rng) {
        for _ in 0..4 {
            let cells = self.sample_cells(30, rng);
            let get_material = |current: u8| (current + 1) % 3;
            self.grid.edit_materials(&cells, |_, _, current| get_material(current)).unwrap();
            let cells = self.to_world(&cells);
            self.chunks.edit_materials(&cells, |_, _, current| get_material(current)).unwrap();
        }
    }

    fn get_indices(&self) -> Vec<[i32; 2]> {
        let count = ((self.grid.rows() - 1) / self.cells_per_side) as i32;
        (0..count * count).map(|i| [i / count, i % count].map(|i| i + self.first_index)).collect()
    }

    fn get_heights(&self, index: [i32; 2]) -> DMatrix<f32> {
        let [column, row] = index.map(|i| (i - self.first_index) as usize * self.cells_per_side);
        let side = self.cells_per_side + 1;
        self.grid.heights().view((row, column), (side, side)).into_owned()
    }

    fn insert_chunk(
        &mut self,
        index: [i32; 2],
        colliders: Option<&mut ColliderSet>,
        rng: &mut Rng,
    ) {
        if rng.bool() {
            self.chunks.insert_chunk(index, self.get_heights(index), colliders).unwrap();
            return;
        }
        let (first_line, side) = (self.get_first_line(), self.cells_per_side as i64);
        let margin_error = rng.choice([0.0, 0.0, 5.0, f32::NAN, f32::INFINITY]).unwrap();
        let is_own = |line, index: i32| (0..=side).contains(&(line - i64::from(index) * side));
        let prepared = self.chunks.get_layout().prepare_chunk(index, |row, column| {
            let sample = ((row - first_line) as usize, (column - first_line) as usize);
            let height = self.grid.heights().get(sample).copied().unwrap_or(9.0);
            let is_own = is_own(column, index[0]) && is_own(row, index[1]);
            if is_own { height } else { height + margin_error }
        });
        self.chunks.insert_prepared(prepared.unwrap(), colliders).unwrap();
    }

    /// The chunks' row and column of the grid's sample (0, 0).
    fn get_first_line(&self) -> i64 {
        i64::from(self.first_index) * self.cells_per_side as i64
    }

    fn to_world(&self, region: &Region) -> ChunkRegion {
        let convert = |line: usize| line as i64 + self.get_first_line();
        let Region { rows, columns } = region;
        ChunkRegion::new(
            convert(rows.start)..convert(rows.end),
            convert(columns.start)..convert(columns.end),
        )
    }

    fn sample_cells(&self, max_side: usize, rng: &mut Rng) -> Region {
        let mut sample_lines = || {
            let length = rng.usize(1..=max_side.min(self.grid.rows() - 1));
            let start = rng.usize(..self.grid.rows() - length);
            start..start + length
        };
        Region::new(sample_lines(), sample_lines())
    }

    /// A point in or near the grid. Each coordinate is often on a seam or on another grid line.
    fn sample_point(&self, rng: &mut Rng) -> Vector {
        let (bounds, cell_count) = (self.grid.bounds(), self.grid.rows() - 1);
        let [x, z] = self.grid.cell_size().map(|size| {
            let line = match rng.u8(..4) {
                0 => (rng.usize(..=cell_count / self.cells_per_side) * self.cells_per_side) as f32,
                1 => rng.usize(..=cell_count) as f32,
                _ => sample_range(rng, -2.0, cell_count as f32 + 2.0),
            };
            line * size
        });
        let y = sample_range(rng, bounds.mins.y - 1.0, bounds.maxs.y + 5.0);
        Vector::new(bounds.mins.x + x, y, bounds.mins.z + z)
    }

    #[track_caller]
    fn assert_same_ground(&self, rng: &mut Rng) {
        for _ in 0..2000 {
            let Vector { x, z, .. } = self.sample_point(rng);
            assert_eq!(self.chunks.ground_at(x, z), self.grid.ground_at(x, z), "at {x}, {z}");
            assert_eq!(self.chunks.material_at(x, z), self.grid.material_at(x, z), "at {x}, {z}");
            assert_eq!(self.chunks.height_at(x, z), self.grid.height_at(x, z), "at {x}, {z}");
        }
    }
}

/// Flat chunks of 16 m at a height of 1 m.
fn create_flat_chunks(indices: &[[i32; 2]]) -> ChunkedTerrain {
    let mut chunks = ChunkedTerrain::new(16, 1.0).unwrap();
    for &index in indices {
        chunks.insert_chunk(index, create_flat_heights(), None).unwrap();
    }
    chunks
}

fn create_flat_heights() -> DMatrix<f32> {
    DMatrix::repeat(17, 17, 1.0)
}

/// Walkable waves that repeat every 64 samples, and so are the same at any distance.
fn get_wave_height(row: i64, column: i64) -> f32 {
    let get_wave = |line: i64| (line.rem_euclid(64) as f32 * std::f32::consts::TAU / 64.0).sin();
    2.0 * get_wave(row) + get_wave(column)
}

/// Loads the waves within 20 m of `position`, and unloads those past 40 m.
fn stream_waves(chunks: &mut ChunkedTerrain, position: Vector, colliders: &mut ColliderSet) {
    let plan = chunks.plan_streaming(&[position], 20.0, 40.0).unwrap();
    for index in plan.unload {
        chunks.remove_chunk(index, &mut *colliders).unwrap();
    }
    for index in plan.load {
        let prepared = chunks.get_layout().prepare_chunk(index, get_wave_height).unwrap();
        chunks.insert_prepared(prepared, &mut *colliders).unwrap();
    }
}
