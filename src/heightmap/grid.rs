//! The size limit, and the step from a file's rows to a matrix's columns.

use nalgebra::DMatrix;

use super::ErrorKind;
use crate::{MAX_SIDE, MIN_SIDE};

/// The size of a grid in samples, known to be within the limits.
#[derive(Clone, Copy)]
pub(super) struct Size {
    columns: usize,
    rows: usize,
}

impl Size {
    pub fn new(columns: usize, rows: usize) -> Result<Self, ErrorKind> {
        let allowed = MIN_SIDE..=MAX_SIDE;
        if allowed.contains(&columns) && allowed.contains(&rows) {
            Ok(Self { columns, rows })
        } else {
            Err(ErrorKind::Size { columns, rows })
        }
    }

    pub fn columns(self) -> usize {
        self.columns
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn samples(self) -> usize {
        self.columns * self.rows
    }

    /// Builds the column-major matrix from samples that are stored row after row.
    pub fn matrix<T: Copy>(self, samples: &[T], height: impl Fn(T) -> f32) -> DMatrix<f32> {
        crate::transpose::from_rows(&samples[..self.samples()], self.columns, height)
    }
}

/// The `[columns, rows]` of the square that `length` bytes fill exactly, if there is one.
pub(super) fn square(length: usize, sample_bytes: usize) -> Option<[usize; 2]> {
    let side = (length / sample_bytes).isqrt();
    (side * side * sample_bytes == length).then_some([side; 2])
}

pub(super) fn flip_rows(values: &mut DMatrix<f32>) {
    let rows = values.nrows();
    values.as_mut_slice().chunks_mut(rows).for_each(<[f32]>::reverse);
}

pub(super) fn rotate_180(values: &mut DMatrix<f32>) {
    values.as_mut_slice().reverse();
}
