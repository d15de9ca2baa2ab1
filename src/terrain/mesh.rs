//! The terrain as triangles for any renderer.

use std::ops::Range;

use super::{Region, Terrain};
use crate::Error;
use crate::error::check_range;
use crate::math::{Vec2, normal_of};

/// An indexed triangle mesh in world coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// A position in metres for each sample. No triangle uses a void, which lies at the origin's Y.
    pub positions: Vec<[f32; 3]>,
    /// A smooth unit normal for each position. Neighbouring meshes agree along their seam.
    pub normals: Vec<[f32; 3]>,
    /// For each position, 0 to 1 across the whole terrain, or the chunk: U along +X and V along +Z.
    pub uvs: Vec<[f32; 2]>,
    /// The triangles, counter-clockwise from above. Holes have none.
    pub indices: Vec<[u32; 3]>,
}

impl Terrain {
    /// The whole terrain as one mesh. For a large or changing one, use [`Tile::mesh`](super::Tile::mesh).
    pub fn mesh(&self) -> Mesh {
        self.build_mesh(&self.all_cells(), 1)
    }

    /// A mesh of some cells, from every `stride`-th sample and the last. With a stride of 1 it is
    /// exact; larger ones are for distant ground, and cover small holes.
    ///
    /// # Errors
    /// If the cells are off the grid, or the stride is zero.
    pub fn mesh_of(&self, cells: &Region, stride: usize) -> Result<Mesh, Error> {
        cells.check_within(self.cell_shape())?;
        check_stride(stride)?;
        Ok(self.build_mesh(cells, stride))
    }

    pub(super) fn build_mesh(&self, cells: &Region, stride: usize) -> Mesh {
        let lines =
            |range: &Range<usize>| range.clone().step_by(stride).chain([range.end]).collect();
        let (rows, columns): (Vec<_>, Vec<_>) = (lines(&cells.rows), lines(&cells.columns));
        let count = rows.len() * columns.len();
        let mut mesh = Mesh {
            positions: Vec::with_capacity(count),
            normals: Vec::with_capacity(count),
            uvs: Vec::with_capacity(count),
            indices: Vec::with_capacity(2 * count),
        };
        for &column in &columns {
            rows.iter().for_each(|&row| self.add_vertex(&mut mesh, row, column));
        }
        for (i, j) in Region::new(0..rows.len() - 1, 0..columns.len() - 1).indices() {
            // A coarse quad is drawn if the cells in its corners are, so it never uses a void.
            let solid =
                |row| !self.is_hole(row, columns[j]) && !self.is_hole(row, columns[j + 1] - 1);
            if !self.holes.any || solid(rows[i]) && solid(rows[i + 1] - 1) {
                let index = |(down, across)| ((j + across) * rows.len() + i + down) as u32;
                mesh.indices.extend(self.diagonal.triangles().map(|corners| corners.map(index)));
            }
        }
        mesh
    }

    fn add_vertex(&self, mesh: &mut Mesh, row: usize, column: usize) {
        let vertex = self.vertex(row, column);
        let vertex = if vertex.y.is_nan() { vertex.with_y(self.origin().y) } else { vertex };
        mesh.positions.push(vertex.into());
        mesh.normals.push(normal_of(self.smooth_gradient(row, column)).into());
        let Region { rows, columns } = self.get_own_cells();
        let get_uv = |line, cells: Range<usize>| (line - cells.start) as f32 / cells.len() as f32;
        mesh.uvs.push([get_uv(column, columns), get_uv(row, rows)]);
    }

    /// The gradient across a sample, from the neighbours that it has.
    fn smooth_gradient(&self, row: usize, column: usize) -> Vec2 {
        let here = self.heights[(row, column)];
        let rise_to = |index: (usize, usize)| {
            let height = self.heights.get(index).filter(|_| self.is_sample_loaded(index));
            height.map(|height| height - here).filter(|rise| !rise.is_nan())
        };
        let mean = |before, after| match (rise_to(before), rise_to(after)) {
            (Some(before), Some(after)) => (after - before) / 2.0,
            (Some(before), None) => -before,
            (None, after) => after.unwrap_or(0.0),
        };
        let along_x = mean((row, column.wrapping_sub(1)), (row, column + 1));
        let along_z = mean((row.wrapping_sub(1), column), (row + 1, column));
        Vec2::new(along_x, along_z) / Vec2::from(self.cell_size())
    }
}

pub(super) fn check_stride(stride: usize) -> Result<(), Error> {
    check_range("the stride", stride as f32, 1.0..=f32::MAX)
}
