//! The material index of each cell.

use super::{Region, Terrain};
use crate::Error;
use crate::math::Vec2;

impl Terrain {
    /// The material index of the cell at `x`, `z`. It is 0 until it is edited, over a hole, and off
    /// the grid.
    #[inline]
    pub fn material_at(&self, x: f32, z: f32) -> u8 {
        if self.materials.is_empty() {
            return 0;
        }
        let cell = self.solid_place(x, z).map(|cell| self.cell_index(cell.row, cell.column));
        cell.map_or(0, |cell| self.materials[cell])
    }

    /// Sets the material index of each of `cells` to `get_material(row, column, current_index)`.
    /// The first edit allocates one byte for each sample. Colliders and meshes do not change.
    ///
    /// # Errors
    /// If `cells` is not within the grid's cells.
    pub fn edit_materials(
        &mut self,
        cells: &Region,
        mut get_material: impl FnMut(usize, usize, u8) -> u8,
    ) -> Result<(), Error> {
        cells.check_within(self.cell_shape())?;
        if self.materials.is_empty() {
            self.materials = vec![0; self.heights.len()];
        }
        for (row, column) in cells.indices() {
            let cell = self.cell_index(row, column);
            self.materials[cell] = get_material(row, column, self.materials[cell]);
        }
        Ok(())
    }

    /// The cell line that is crossed first between two positions: its unit normal, which points
    /// back at `start`, and its distance from `start`. Returns `None` within one cell.
    pub(crate) fn find_cell_crossing(&self, start: Vec2, end: Vec2) -> Option<(Vec2, f32)> {
        let crossings = [(&self.x, 0), (&self.z, 1)].into_iter().filter_map(|(axis, index)| {
            let (from, to) = (axis.to_cells(start[index]), axis.to_cells(end[index]));
            let line = if to > from { from.floor() + 1.0 } else { from.floor() };
            let distance = ((line - from).abs() / axis.cells_per_metre) as f32;
            let normal = Vec2::AXES[index] * if to > from { -1.0 } else { 1.0 };
            (to.floor() != from.floor())
                .then_some(((line - from) / (to - from), (normal, distance)))
        });
        crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, crossing)| crossing)
    }
}
