//! A tile as a rapier heightfield.

use std::ops::Range;

use rapier3d::geometry::{Collider, ColliderBuilder, SharedShape};
use rapier3d::math::Pose;
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags};
use rapier3d::parry::utils::Array2;

use super::axis::Axis;
use super::handles::SampleBounds;
use super::{Diagonal, Region, Tile};
use crate::math::Vector;

/// How many cells a tile's collider runs on under its neighbours.
///
/// Parry smooths the edges within a heightfield, but a rolling ball trips on its outer edge. So
/// that edge is buried, at the end of a skirt that curves gently down.
pub(super) const SKIRT: usize = 4;

/// How deep the skirt's edge lies, in metres: past the 2 cm at which rapier predicts contacts.
const SKIRT_DEPTH: f32 = 0.03;

/// How far a host's conversions may move a tile's pose, in metres and quaternion components.
const POSE_TOLERANCE: f32 = 1e-5;

impl Tile<'_> {
    /// The tile as a positioned heightfield collider, for a host that inserts colliders itself.
    /// Give the handle to [`Terrain::adopt`](crate::Terrain::adopt).
    pub fn collider(&self) -> ColliderBuilder {
        ColliderBuilder::new(self.shape()).position(self.get_pose())
    }

    /// The shape of [`Tile::collider`], to replace the old one with after an edit.
    pub fn shape(&self) -> SharedShape {
        let (terrain, cells) = (self.terrain, self.skirted_cells());
        let flags = HeightFieldFlags::FIX_INTERNAL_EDGES;
        let mut field = HeightField::with_flags(self.skirted_heights(), self.get_scale(), flags);
        if terrain.diagonal == Diagonal::Main {
            field.cells_statuses_mut().data_mut().fill(HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        }
        if terrain.holes.any || !terrain.apron.missing_cells.is_empty() {
            self.update_removed_cells(&mut field, &cells);
        }
        SharedShape::new(field)
    }

    /// Of `cells`, removes from `field` the holes and those of missing chunks, and restores the rest.
    pub(super) fn update_removed_cells(&self, field: &mut HeightField, cells: &Region) {
        let (terrain, all_cells) = (self.terrain, self.skirted_cells());
        let cells = cells.intersect_region(&all_cells);
        let statuses = field.cells_statuses_mut().data_mut();
        let mut set_removed = |cells: &Region, is_removed: bool| {
            for column in cells.columns.clone().filter(|_| !cells.rows.is_empty()) {
                let start = (column - all_cells.columns.start) * all_cells.rows.len();
                let start = start + cells.rows.start - all_cells.rows.start;
                for status in &mut statuses[start..][..cells.rows.len()] {
                    status.set(HeightFieldCellStatus::CELL_REMOVED, is_removed);
                }
            }
        };
        set_removed(&cells, false);
        for missing_cells in &terrain.apron.missing_cells {
            set_removed(&cells.intersect_region(missing_cells), true);
        }
        if terrain.holes.any {
            for (row, column) in cells.indices().filter(|&(r, c)| terrain.is_missing(r, c)) {
                set_removed(&Region::new(row..row + 1, column..column + 1), true);
            }
        }
    }

    /// The heightfield of `collider`, if it has this tile's pose and cells, whatever its heights.
    pub(super) fn match_footprint<'c>(&self, collider: &'c Collider) -> Option<&'c HeightField> {
        let field = collider.shape().as_heightfield()?;
        let (cells, pose) = (self.skirted_cells(), self.get_pose());
        let is_match = field.num_cells_ij() == (cells.rows.len(), cells.columns.len())
            && field.scale() == self.get_scale()
            && collider.translation().abs_diff_eq(pose.translation, POSE_TOLERANCE)
            && collider.position().rotation.abs_diff_eq(pose.rotation, POSE_TOLERANCE);
        is_match.then_some(field)
    }

    /// Whether `field`, from `match_footprint`, has this tile's heights outside `ignored_samples`.
    pub(super) fn has_same_heights(
        &self,
        field: &HeightField,
        ignored_samples: &SampleBounds,
    ) -> bool {
        let Region { rows, columns } = self.skirted_cells();
        self.get_grid_cells().grown(0, 1).indices().all(|sample @ (row, column)| {
            let expected = self.terrain.heights[sample];
            field.heights()[(row - rows.start, column - columns.start)] == expected
                || expected.is_nan()
                || ignored_samples.contains_sample(sample)
        })
    }

    pub(super) fn get_pose(&self) -> Pose {
        let (terrain, cells) = (self.terrain, self.skirted_cells());
        let get_center = |axis: &Axis, cells: Range<usize>| {
            axis.line(cells.start).midpoint(axis.line(cells.end)) as f32
        };
        let (x, z) = (get_center(&terrain.x, cells.columns), get_center(&terrain.z, cells.rows));
        Pose::translation(x, terrain.origin().y, z)
    }

    fn get_scale(&self) -> Vector {
        let ([cell_x, cell_z], cells) = (self.terrain.cell_size(), self.skirted_cells());
        Vector::new(cell_x * cells.columns.len() as f32, 1.0, cell_z * cells.rows.len() as f32)
    }

    fn skirted_cells(&self) -> Region {
        self.get_grid_cells().grown(SKIRT, SKIRT).clipped(self.terrain.cell_shape())
    }

    fn skirted_heights(&self) -> Array2<f32> {
        let (own, samples) = (self.get_grid_cells(), self.skirted_cells().grown(0, 1));
        let row_dips: Vec<f32> = samples.rows.clone().map(|row| dip(row, &own.rows)).collect();
        let mut heights = Vec::with_capacity(samples.rows.len() * samples.columns.len());
        for column in samples.columns.clone() {
            let column_dip = dip(column, &own.columns);
            let first = self.terrain.cell_index(samples.rows.start, column);
            let source = self.terrain.heights.as_slice()[first..].iter().zip(&row_dips);
            heights.extend(source.map(|(height, row_dip)| height - (row_dip + column_dip)));
        }
        if self.terrain.holes.any {
            // Parry needs a number for a void. One of the tile's own keeps its box tight.
            let filler = heights.iter().copied().find(|height| !height.is_nan()).unwrap_or(0.0);
            heights.iter_mut().filter(|height| height.is_nan()).for_each(|void| *void = filler);
        }
        Array2::new(samples.rows.len(), samples.columns.len(), heights)
    }
}

/// How far the skirt lies under the ground at a grid line, in metres.
fn dip(line: usize, own_cells: &Range<usize>) -> f32 {
    let outside = own_cells.start.saturating_sub(line) + line.saturating_sub(own_cells.end);
    let share = outside as f32 / SKIRT as f32;
    SKIRT_DEPTH * share * share * share
}
