//! The edges of the terrain that can support a character on a steep face: the boundaries of gentle
//! areas, gentle valleys, and pits.

use rapier3d::glamx::{BVec4A, Vec4};
use smallvec::SmallVec;

use super::{Diagonal, Terrain};
use crate::math::{Vec2, Vector};

/// The samples of one column that are classified at once.
const LANES: usize = 4;

const LANE_INDICES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// The heights around four consecutive samples of a column, by their offsets along X and Z.
struct Neighbourhood {
    centre: Vec4,
    plus_x: Vec4,
    minus_x: Vec4,
    plus_z: Vec4,
    minus_z: Vec4,
    /// The neighbours across the two diagonals that meet at the sample.
    plus_x_diagonal: Vec4,
    minus_x_diagonal: Vec4,
}

/// Four parallel edges that start at consecutive samples of a column. Lengths are in metres.
#[derive(Clone, Copy)]
pub(crate) struct EdgeBatch {
    pub start_x: f32,
    /// NaN for an edge that gives no support.
    pub start_y: Vec4,
    pub start_z: Vec4,
    pub edge_xz: Vec2,
    pub edge_y: Vec4,
    /// `edge_xz` divided by its squared length, or zero for a pit.
    pub reciprocal: Vec2,
}

pub(crate) type EdgeBatches = SmallVec<EdgeBatch, 48>;

impl Terrain {
    /// Adds to `batches`, relative to `origin`, each edge within `reach` of it along X and Z that is
    /// no steeper than `max_gradient`, and is either a valley or separates a triangle within that
    /// limit from a steeper one. A pit is an edge of zero length.
    #[inline(never)]
    pub(crate) fn gather_support_edges(
        &self,
        origin: Vector,
        reach: f32,
        max_gradient: f32,
        batches: &mut EdgeBatches,
    ) {
        // Mirroring Z turns the anti-diagonal into the main one. Each cell then starts a row later.
        let z_step: isize = if self.diagonal == Diagonal::Main { 1 } else { -1 };
        let cells = self.cells_around(origin, reach);
        let rows = if z_step > 0 { cells.rows } else { cells.rows.start + 1..cells.rows.end + 1 };
        let diagonal = Vec2::new(self.x.cell_size, self.z.cell_size * z_step as f32);
        let origin_y = (f64::from(origin.y) - self.base) as f32;
        let create_direction = |edge_xz: Vec2| (edge_xz, edge_xz / edge_xz.length_squared());
        let directions = [
            create_direction(Vec2::new(diagonal.x, 0.0)),
            create_direction(Vec2::new(0.0, diagonal.y)),
            create_direction(diagonal),
            (Vec2::ZERO, Vec2::ZERO),
        ];
        let get_z = |row| (self.z.line(row) - f64::from(origin.z)) as f32;
        for row in rows.clone().step_by(LANES) {
            let start_z = Vec4::new(get_z(row), get_z(row + 1), get_z(row + 2), get_z(row + 3));
            let is_in_reach = LANE_INDICES.cmplt(Vec4::splat((rows.end - row) as i32 as f32));
            for column in cells.columns.clone() {
                let heights = self.load_neighbourhood(row, column, z_step);
                let mut masks = self.classify_edges(&heights, max_gradient);
                if self.holes.any {
                    self.remove_edges_at_holes(&mut masks, (row, column), z_step);
                }
                let start_x = (self.x.line(column) - f64::from(origin.x)) as f32;
                let ends =
                    [heights.plus_x, heights.plus_z, heights.plus_x_diagonal, heights.centre];
                for kind in 0..ends.len() {
                    let (mask, (edge_xz, reciprocal)) =
                        (masks[kind] & is_in_reach, directions[kind]);
                    if mask.any() {
                        let start_y = Vec4::select(mask, heights.centre - origin_y, Vec4::NAN);
                        let edge_y = ends[kind] - heights.centre;
                        batches.push(EdgeBatch {
                            start_x,
                            start_y,
                            start_z,
                            edge_xz,
                            edge_y,
                            reciprocal,
                        });
                    }
                }
            }
        }
    }

    /// Clears the lanes of `masks`, for the samples from `(row, column)` on, whose edge borders a hole.
    #[cold]
    fn remove_edges_at_holes(
        &self,
        masks: &mut [BVec4A; 4],
        (row, column): (usize, usize),
        z_step: isize,
    ) {
        let offsets = [(0, 1), (z_step, 0), (z_step, 1), (0, 0)];
        for (mask, (row_offset, column_offset)) in masks.iter_mut().zip(offsets) {
            let edges = mask.bitmask();
            for lane in (0..LANES).filter(|lane| edges >> lane & 1 != 0) {
                let end = ((row + lane).wrapping_add_signed(row_offset), column + column_offset);
                mask.set(lane, self.has_ground_at_edge((row + lane, column), end));
            }
        }
    }

    /// `z_step` is the row offset of the diagonal neighbour in +X, and is called +Z.
    #[inline]
    fn load_neighbourhood(&self, row: usize, column: usize, z_step: isize) -> Neighbourhood {
        let is_interior = row > 0 && column > 0 && row + LANES < self.rows();
        let load = |x: isize, z: isize| {
            let (row, column) =
                (row.wrapping_add_signed(z * z_step), column.wrapping_add_signed(x));
            if is_interior {
                Vec4::from_slice(&self.heights.as_slice()[self.cell_index(row, column)..])
            } else {
                self.load_at_border(row, column)
            }
        };
        Neighbourhood {
            centre: load(0, 0),
            plus_x: load(1, 0),
            minus_x: load(-1, 0),
            plus_z: load(0, 1),
            minus_z: load(0, -1),
            plus_x_diagonal: load(1, 1),
            minus_x_diagonal: load(-1, -1),
        }
    }

    /// Samples outside the grid are NaN.
    #[cold]
    fn load_at_border(&self, row: usize, column: usize) -> Vec4 {
        let get_height = |lane| self.heights.get((row.wrapping_add(lane), column)).copied();
        Vec4::from_array(std::array::from_fn(|lane| get_height(lane).unwrap_or(f32::NAN)))
    }

    /// Which edges from the samples give support: along +X, along +Z and along the diagonal. The last
    /// mask has the samples that are pits.
    #[inline]
    fn classify_edges(&self, heights: &Neighbourhood, max_gradient: f32) -> [BVec4A; 4] {
        let Vec2 { x: per_x, y: per_z } = self.grid.cells_per_metre.as_vec2();
        let Neighbourhood {
            centre,
            plus_x,
            minus_x,
            plus_z,
            minus_z,
            plus_x_diagonal,
            minus_x_diagonal,
        } = *heights;
        // `incline` is along an edge, and `first` and `second` are the slopes away from it.
        let classify = |incline: Vec4, first: Vec4, second: Vec4| {
            let limit = max_gradient * max_gradient - incline * incline;
            let (is_first_gentle, is_second_gentle) =
                ((first * first).cmple(limit), (second * second).cmple(limit));
            let is_valley = limit.cmpge(Vec4::ZERO) & is_positive(first) & is_positive(second);
            is_first_gentle ^ is_second_gentle | is_valley & !is_first_gentle
        };
        let (x_slope, z_slope) = ((plus_x - centre) * per_x, (plus_z - centre) * per_z);
        let (far_x_slope, far_z_slope) =
            ((plus_x_diagonal - plus_z) * per_x, (plus_x_diagonal - plus_x) * per_z);
        let Vec2 { x: cosine, y: sine } = Vec2::new(per_z, per_x).normalize();
        let neighbours = [plus_x, minus_x, plus_z, minus_z, plus_x_diagonal, minus_x_diagonal];
        let is_pit =
            neighbours.into_iter().fold(BVec4A::TRUE, |all, height| all & height.cmpgt(centre));
        [
            classify(x_slope, far_z_slope, (minus_z - centre) * per_z),
            classify(z_slope, far_x_slope, (minus_x - centre) * per_x),
            classify(
                x_slope * cosine + far_z_slope * sine,
                x_slope * sine - far_z_slope * cosine,
                z_slope * cosine - far_x_slope * sine,
            ),
            is_pit,
        ]
    }

    /// False if a cell of the grid that has both ends of the edge is a hole.
    #[cold]
    fn has_ground_at_edge(&self, start: (usize, usize), end: (usize, usize)) -> bool {
        let get_cells = |a: usize, b: usize| a.max(b).saturating_sub(1)..=a.min(b);
        let is_hole = |row, column| {
            row < self.z.cells && column < self.x.cells && self.is_missing(row, column)
        };
        get_cells(start.0, end.0)
            .all(|row| get_cells(start.1, end.1).all(|column| !is_hole(row, column)))
    }
}

fn is_positive(slope: Vec4) -> BVec4A {
    slope.cmpgt(Vec4::ZERO)
}
