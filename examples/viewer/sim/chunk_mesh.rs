//! The triangles of one chunk, and the place of each vertex in the ground's palette.

use surefoot::rapier3d::glamx::{Vec2, Vec3Swizzles};
use surefoot::{Error, Mesh, Region, Terrain, Vector};

use super::chunks::Chunk;
use crate::common::Surface;
use crate::common::noise::fractal;

/// Where the slope limit lies along the palette's U. Level ground is at 0.
pub const STEEP_FROM: f32 = 0.5;

/// A gap along U that keeps texture filtering from mixing the steep colour in.
const STEEP_MARGIN: f32 = 0.01;

/// The palette spans at least this height, so that a molehill has no snow. In metres.
const LEAST_RELIEF: f32 = 60.0;

/// How far patches of ground stray from their height's colour, along V.
const PATCHINESS: f32 = 0.22;

/// In cells.
const PATCH_WIDTH: f32 = 9.0;

/// Maps ground to a palette whose U is slope and whose V is height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colouring {
    /// In radians.
    pub max_slope: f32,
    // In metres.
    lowest: f32,
    relief: f32,
    patch_width: f32,
    /// Added to X and Z before the patches are looked up.
    offset: Vec2,
}

impl Colouring {
    pub fn new(terrain: &impl Surface, max_slope: f32) -> Self {
        let bounds = terrain.bounds();
        Self {
            max_slope,
            lowest: bounds.mins.y,
            relief: bounds.extents().y.max(LEAST_RELIEF),
            patch_width: PATCH_WIDTH * terrain.cell_size()[0],
            offset: Vec2::ZERO,
        }
    }

    pub fn with_offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    fn uv(&self, position: Vector, normal: Vector) -> Vec2 {
        let patch = PATCHINESS * fractal((position.xz() + self.offset) / self.patch_width, 4);
        Vec2::new(self.u(normal), (position.y - self.lowest) / self.relief + patch)
    }

    fn u(&self, normal: Vector) -> f32 {
        STEEP_FROM * normal.xz().length().atan2(normal.y) / self.max_slope
    }
}

pub struct ChunkMesh {
    pub positions: Vec<Vector>,
    pub normals: Vec<Vector>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

impl ChunkMesh {
    pub fn new(terrain: &Terrain, chunk: &Chunk, colouring: &Colouring) -> Result<Self, Error> {
        let source = terrain.mesh_of(&chunk.cells, chunk.stride)?;
        Ok(Self::from_mesh(
            source,
            chunk.stride,
            colouring,
            lowest_on_border(terrain, &chunk.cells),
        ))
    }

    /// The skirt reaches down to `skirt_y`.
    pub fn from_mesh(source: Mesh, stride: usize, colouring: &Colouring, skirt_y: f32) -> Self {
        let positions: Vec<_> = source.positions.into_iter().map(Vector::from).collect();
        let normals: Vec<_> = source.normals.into_iter().map(Vector::from).collect();
        let uvs = positions.iter().zip(&normals).map(|(&at, &up)| colouring.uv(at, up)).collect();
        let mut mesh = Self { positions, normals, uvs, triangles: source.indices };
        if stride == 1 {
            mesh.colour_by_triangle(colouring);
        }
        mesh.hang_skirt(skirt_y);
        mesh
    }

    /// The controller judges each triangle by its own slope, which smooth normals blur. So a corner
    /// that is on the wrong side of the limit for its triangle is replaced by one that is not.
    fn colour_by_triangle(&mut self, colouring: &Colouring) {
        for index in 0..self.triangles.len() {
            let corners = self.triangles[index];
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
            let is_steep = colouring.u((b - a).cross(c - a)) > STEEP_FROM;
            let allowed = if is_steep {
                STEEP_FROM + STEEP_MARGIN..f32::MAX
            } else {
                0.0..STEEP_FROM - STEEP_MARGIN
            };
            self.triangles[index] = corners.map(|corner| {
                let u = self.uvs[corner as usize].x;
                if allowed.contains(&u) {
                    return corner;
                }
                let copy = self.copy_vertex(corner);
                self.uvs[copy as usize].x = u.clamp(allowed.start, allowed.end);
                copy
            });
        }
    }

    /// Hangs a wall from the border. It fills the cracks beside a chunk of another stride.
    fn hang_skirt(&mut self, hem: f32) {
        for [from, to] in self.border_edges() {
            let [below_from, below_to] = [from, to].map(|top| {
                let copy = self.copy_vertex(top);
                self.positions[copy as usize].y = hem;
                copy
            });
            self.triangles.extend([[to, from, below_from], [to, below_from, below_to]]);
        }
    }

    fn border_edges(&self) -> Vec<[u32; 2]> {
        let level = || self.positions.iter().map(|position| position.xz());
        let sides = [level().fold(Vec2::MAX, Vec2::min), level().fold(Vec2::MIN, Vec2::max)];
        let is_on_border = |edge: &[u32; 2]| {
            let [from, to] = edge.map(|end| self.positions[end as usize].xz());
            sides.iter().any(|&side| (from.cmpeq(side) & to.cmpeq(side)).any())
        };
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.filter(is_on_border).collect()
    }

    fn copy_vertex(&mut self, vertex: u32) -> u32 {
        let (vertex, copy) = (vertex as usize, self.positions.len() as u32);
        self.positions.push(self.positions[vertex]);
        self.normals.push(self.normals[vertex]);
        self.uvs.push(self.uvs[vertex]);
        copy
    }
}

/// The world's Y of the lowest sample around some cells. No neighbour's edge is below it.
fn lowest_on_border(terrain: &Terrain, Region { rows, columns }: &Region) -> f32 {
    let west_and_east =
        (rows.start..=rows.end).flat_map(|row| [(row, columns.start), (row, columns.end)]);
    let north_and_south =
        columns.clone().flat_map(|column| [(rows.start, column), (rows.end, column)]);
    let heights = west_and_east.chain(north_and_south).map(|sample| terrain.heights()[sample]);
    terrain.origin().y + heights.fold(f32::INFINITY, f32::min)
}
