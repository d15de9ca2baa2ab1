//! Changing heights and holes while the game runs.

use std::ops::Deref;

use super::carry::Carry;
use super::collider::SKIRT;
use super::{EditTarget, Region, Terrain, check_heights, summarise};
use crate::Error;

/// One sample of the grid, as [`Terrain::edit_heights`] shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its index along Z.
    pub row: usize,
    /// Its index along X.
    pub column: usize,
    /// Its X in the world, in metres.
    pub x: f32,
    /// Its Z in the world, in metres.
    pub z: f32,
    /// Its height above the terrain's origin in metres, or NaN for a void.
    pub height: f32,
}

/// The indices of the [tiles](super::Tile) whose mesh and collider an edit has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "rebuild the meshes of these tiles, and any colliders that the edit was not given"]
pub struct ChangedTiles(Vec<usize>);

impl Deref for ChangedTiles {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl IntoIterator for ChangedTiles {
    type Item = usize;
    type IntoIter = std::vec::IntoIter<usize>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Terrain {
    /// The samples within `reach` metres of `x`, `z` along both axes. It may be empty.
    pub fn samples_around(&self, x: f32, z: f32, reach: f32) -> Region {
        Region::new(self.z.lines_around(z, reach), self.x.lines_around(x, reach))
    }

    /// Gives each of these samples the height that a function returns for it, or NaN for a void.
    ///
    /// Pass the rapier world as `target`. Its tiles change with the terrain, and keep their handles
    /// and properties. Bodies that sleep on them wake, and dynamic bodies that the new surface would
    /// bury are carried up with it. [`EditTarget`] lists the alternatives.
    ///
    /// ```
    /// # use surefoot::{Terrain, rapier3d::prelude::*};
    /// let mut terrain = Terrain::from_fn(65, 65, 1.0, |_, _| 0.0)?;
    /// let mut world = PhysicsWorld::new();
    /// terrain.attach_to_world(&mut world);
    ///
    /// let crater = terrain.samples_around(20.0, 30.0, 4.0);
    /// let changed = terrain.edit_heights(&crater, &mut world, |sample| {
    ///     sample.height - (4.0 - (sample.x - 20.0).hypot(sample.z - 30.0)).max(0.0) / 2.0
    /// })?;
    /// assert_eq!(terrain.height_at(20.0, 30.0), Some(-2.0));
    /// assert_eq!(*changed, [0]);
    /// # Ok::<(), surefoot::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the region is off the grid, a new height is infinite, `target` lacks a tile, or it is
    /// `None` for a terrain that [`Terrain::attach`] has put in a world.
    pub fn edit_heights<'c>(
        &mut self,
        samples: &Region,
        target: impl Into<EditTarget<'c>>,
        mut new_height: impl FnMut(Sample) -> f32,
    ) -> Result<ChangedTiles, Error> {
        samples.check_within(self.heights.shape())?;
        let heights: Vec<f32> =
            samples.indices().map(|index| new_height(self.sample(index))).collect();
        let has_voids = check_heights(&heights, samples)?;
        let cells = if samples.is_empty() { samples.clone() } else { samples.grown(1, 0) };
        self.edit(&cells.clipped(self.cell_shape()), target.into(), |terrain| {
            terrain.holes.any |= has_voids;
            samples
                .indices()
                .zip(heights)
                .for_each(|(index, height)| terrain.heights[index] = height);
        })
    }

    /// Removes each of these cells for which a function of (row, column) is true, and restores the
    /// others. A removed cell keeps its heights. `target` is as for [`Terrain::edit_heights`].
    ///
    /// # Errors
    /// If the region is off the grid, `target` lacks a tile, or it is `None` for a terrain that
    /// [`Terrain::attach`] has put in a world.
    pub fn edit_holes<'c>(
        &mut self,
        cells: &Region,
        target: impl Into<EditTarget<'c>>,
        mut is_hole: impl FnMut(usize, usize) -> bool,
    ) -> Result<ChangedTiles, Error> {
        cells.check_within(self.cell_shape())?;
        self.edit(cells, target.into(), |terrain| {
            for (row, column) in cells.indices() {
                terrain.set_removed(row, column, is_hole(row, column));
            }
        })
    }

    /// The indices of the tiles whose mesh or collider depends on `cells`.
    pub(super) fn find_dependent_tiles(&self, cells: &Region) -> Vec<usize> {
        self.tiles_holding(&cells.grown(SKIRT, SKIRT)).map(|tile| tile.index()).collect()
    }

    pub(super) fn sample(&self, (row, column): (usize, usize)) -> Sample {
        let (x, z) = (self.x.line(column) as f32, self.z.line(row) as f32);
        Sample { row, column, x, z, height: self.heights[(row, column)] }
    }

    /// Applies `change` to `cells`, and updates all that is derived from them.
    fn edit(
        &mut self,
        cells: &Region,
        target: EditTarget,
        change: impl FnOnce(&mut Self),
    ) -> Result<ChangedTiles, Error> {
        if matches!(target, EditTarget::None) && self.handles.attached {
            return Err(Error::CollidersNeeded);
        }
        if cells.is_empty() {
            return Ok(ChangedTiles::default());
        }
        let tiles = self.find_dependent_tiles(cells);
        let apply_change = |terrain: &mut Self| {
            change(terrain);
            summarise(terrain, cells);
            terrain.handles.mark_stale(&tiles, &cells.grown(0, 1));
        };
        match target {
            EditTarget::None => apply_change(self),
            EditTarget::Colliders(colliders) => {
                self.check_colliders(&tiles, colliders)?;
                apply_change(self);
                self.update_pending_tiles(colliders);
            }
            EditTarget::World(mut world) => {
                self.check_colliders(&tiles, world.colliders)?;
                let carry = Carry::new(self, cells, &world);
                apply_change(self);
                self.update_pending_tiles(world.colliders);
                carry.move_bodies(self, &mut world);
            }
        }
        Ok(ChangedTiles(tiles))
    }
}
