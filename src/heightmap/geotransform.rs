//! The affine transform from a grid's columns and rows to map coordinates.

use nalgebra::DMatrix;

use super::grid;

/// Each vector is `[east, north]`, in the unit of the horizontal CRS.
#[derive(Clone, Copy)]
pub(super) struct GeoTransform {
    /// The outer corner of the first pixel, or `None` if the file gives only a cell size.
    pub origin: Option<[f64; 2]>,
    pub column_step: [f64; 2],
    pub row_step: [f64; 2],
}

impl GeoTransform {
    pub fn from_north_up(origin: Option<[f64; 2]>, [width, height]: [f64; 2]) -> Self {
        Self { origin, column_step: [width, 0.0], row_step: [0.0, -height] }
    }

    /// The map coordinates of a position that is measured in cells from the origin.
    pub fn transform_point(self, [column, row]: [f64; 2]) -> Option<[f64; 2]> {
        let origin = self.origin?;
        Some([0, 1].map(|i| origin[i] + self.column_step[i] * column + self.row_step[i] * row))
    }

    pub fn get_steps(self) -> [[f64; 2]; 2] {
        [self.column_step, self.row_step]
    }

    pub fn is_rotated(self) -> bool {
        self.column_step[1] != 0.0 || self.row_step[0] != 0.0
    }

    /// True if a grid of this size lies within the valid longitudes and latitudes.
    pub fn could_be_degrees(self, [columns, rows]: [f64; 2]) -> bool {
        // The outermost samples of a global grid may lie on the limits, so the corners are inset.
        let corners =
            [[1.0, 1.0], [columns - 1.0, 1.0], [1.0, rows - 1.0], [columns - 1.0, rows - 1.0]];
        corners.into_iter().all(|corner| {
            self.transform_point(corner)
                .is_some_and(|[east, north]| east.abs() <= 360.0 && north.abs() <= 90.0)
        })
    }

    /// Flips `values` as near to north up as possible. A rotated grid stays rotated, but unmirrored.
    pub fn orient_north_up(self, values: &mut DMatrix<f32>) {
        let [[column_east, column_north], [row_east, row_north]] = self.get_steps();
        if column_east < 0.0 {
            grid::rotate_180(values);
        }
        if column_east * row_north > column_north * row_east {
            grid::flip_rows(values);
        }
    }
}
