//! The triangles around a point, and the nearest ground to it.

use rapier3d::glamx::Vec4;
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::Triangle;

use super::{Diagonal, Region, Terrain};
use crate::math::{Vector, fast_max};

/// Cells of one column that are screened at once.
const LANES: usize = 4;

/// A ball, as seen from the first of four cells in a column.
struct Probe {
    /// The centre's distance from that cell's first sample, in cells along X and Z.
    u: f32,
    v: f32,
    /// Its height above the terrain's origin, in metres.
    height: f32,
    radius: f32,
}

impl Terrain {
    /// From the nearest ground to a point above the terrain, if that is shorter than `reach`.
    /// No hole may be that near.
    pub(crate) fn offset_from_ground(&self, point: Vector, reach: f32) -> Option<Vector> {
        let cells = self.cells_around(point, reach);
        let (across, along) = (self.x.to_cells(point.x), self.z.to_cells(point.z));
        let height = (f64::from(point.y) - self.base) as f32;
        let (mut nearest, mut radius) = (None, reach);
        let mut row = cells.rows.start;
        while row < cells.rows.end {
            let v = (along - f64::from(row as u32)) as f32;
            let on_the_grid = 0x11 * ((1 << (cells.rows.end - row).min(LANES)) - 1);
            for column in cells.columns.clone() {
                let u = (across - f64::from(column as u32)) as f32;
                let mut suspects =
                    self.screen(row, column, &Probe { u, v, height, radius }) & on_the_grid;
                while suspects != 0 {
                    let bit = suspects.trailing_zeros() as usize;
                    suspects &= suspects - 1;
                    let offset =
                        self.offset_from_triangle(point, row + bit % LANES, column, bit >= LANES);
                    if offset.length() < radius {
                        (nearest, radius) = (Some(offset), offset.length());
                    }
                }
            }
            row += LANES;
        }
        nearest
    }

    /// A bit for each of the four near, and then the four far, triangles that the ball may touch.
    ///
    /// The nearest ground faces the centre, and is no nearer than its plane or its cell's box.
    #[inline(always)]
    fn screen(&self, row: usize, column: usize, probe: &Probe) -> u32 {
        let ([h00, h01], [h10, h11]) =
            (self.four_edges(row, column), self.four_edges(row, column + 1));
        let (u, v) = (probe.u, probe.v - Vec4::new(0.0, 1.0, 2.0, 3.0));
        let ([size_x, size_z], radius_squared) = (self.cell_size(), probe.radius * probe.radius);
        let beside_x = fast_max((u - 0.5).abs() - 0.5, 0.0) * size_x;
        let beside_z = ((v - 0.5).abs() - 0.5).max(Vec4::ZERO) * size_z;
        let above = (probe.height - h00.max(h01).max(h10.max(h11))).max(Vec4::ZERO);
        let near_box = (beside_z * beside_z + above * above)
            .cmplt(Vec4::splat(radius_squared - beside_x * beside_x));
        let (shared, u, rises_z) = match self.diagonal {
            Diagonal::Anti => (h10, u - 1.0, [h01 - h00, h11 - h10]),
            Diagonal::Main => (h00, u, [h11 - h10, h01 - h00]),
        };
        let near_plane = |rise_x: Vec4, rise_z: Vec4| {
            let gap = (probe.height - shared) - rise_x * u - rise_z * v;
            let (x, z) =
                (rise_x * self.x.cells_per_metre as f32, rise_z * self.z.cells_per_metre as f32);
            let is_near = (gap * gap).cmplt((1.0 + x * x + z * z) * radius_squared);
            (near_box & is_near & gap.cmpge(Vec4::ZERO)).bitmask()
        };
        near_plane(h10 - h00, rises_z[0]) | near_plane(h11 - h01, rises_z[1]) << LANES
    }

    /// The two ends of four edges that follow each other along Z. Past the grid they mean nothing.
    #[inline(always)]
    fn four_edges(&self, row: usize, column: usize) -> [Vec4; 2] {
        let rest = &self.heights.as_slice()[self.cell_index(row, column)..];
        let edges =
            |five: &[f32; LANES + 1]| [Vec4::from_slice(five), Vec4::from_slice(&five[1..])];
        match rest.first_chunk() {
            Some(five) => edges(five),
            None => edges(&padded(rest)),
        }
    }

    #[inline(never)]
    fn offset_from_triangle(&self, point: Vector, row: usize, column: usize, far: bool) -> Vector {
        let triangle = self.triangle_from(point, row, column, far);
        -triangle.project_local_point(Vector::ZERO, true).point
    }

    /// The triangles within `reach` of a point, level, with that point as their origin.
    pub(crate) fn triangles_around(
        &self,
        point: Vector,
        reach: f32,
    ) -> impl Iterator<Item = Triangle> {
        let solid = self.cells_around(point, reach).indices().filter(|&(r, c)| !self.is_hole(r, c));
        solid.flat_map(move |(row, column)| {
            [false, true].map(|far| self.triangle_from(point, row, column, far))
        })
    }

    /// Whether a hole lies within `reach` of a point, along both X and Z.
    #[inline]
    pub(crate) fn has_hole_around(&self, point: Vector, reach: f32) -> bool {
        self.holes.any
            && self
                .cells_around(point, reach)
                .indices()
                .any(|(row, column)| self.is_missing(row, column))
    }

    #[inline]
    pub(super) fn cells_around(&self, point: Vector, reach: f32) -> Region {
        Region::new(self.z.cells_around(point.z, reach), self.x.cells_around(point.x, reach))
    }

    /// A triangle relative to `origin`, which keeps it precise far out in the world.
    #[inline]
    fn triangle_from(&self, origin: Vector, row: usize, column: usize, far: bool) -> Triangle {
        let get_vertex =
            |(down, across)| self.get_relative_vertex(origin, row + down, column + across);
        let [a, b, c] = self.diagonal.triangles()[usize::from(far)];
        Triangle::new(get_vertex(a), get_vertex(b), get_vertex(c))
    }

    #[inline]
    pub(super) fn get_relative_vertex(&self, origin: Vector, row: usize, column: usize) -> Vector {
        let y = f64::from(self.heights[(row, column)]) + self.base;
        Vector::new(
            (self.x.line(column) - f64::from(origin.x)) as f32,
            (y - f64::from(origin.y)) as f32,
            (self.z.line(row) - f64::from(origin.z)) as f32,
        )
    }

    /// Vertical triangles below the grid border within `reach` of `point`, relative to `point`.
    /// They extend at least `reach` below it.
    pub(crate) fn get_border_walls(
        &self,
        point: Vector,
        reach: f32,
    ) -> impl Iterator<Item = Triangle> {
        let (last_row, last_column) = (self.z.cells - 1, self.x.cells - 1);
        let cells = self.cells_around(point, reach).indices();
        let edges = cells.filter(|&(row, column)| !self.is_hole(row, column)).flat_map(
            move |(row, column)| {
                [
                    (row == 0, [(row, column), (row, column + 1)]),
                    (row == last_row, [(row + 1, column), (row + 1, column + 1)]),
                    (column == 0, [(row, column), (row + 1, column)]),
                    (column == last_column, [(row, column + 1), (row + 1, column + 1)]),
                ]
            },
        );
        edges.filter(|(is_border, _)| *is_border).flat_map(move |(_, ends)| {
            let [a, b] = ends.map(|(row, column)| self.get_relative_vertex(point, row, column));
            let bottom_y = a.y.min(b.y).min(0.0) - reach;
            let [below_a, below_b] = [a, b].map(|end| end.with_y(bottom_y));
            [Triangle::new(a, b, below_b), Triangle::new(a, below_b, below_a)]
        })
    }
}

#[cold]
fn padded(heights: &[f32]) -> [f32; LANES + 1] {
    std::array::from_fn(|index| heights.get(index).copied().unwrap_or(0.0))
}
