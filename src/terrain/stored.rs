//! The stored form of a terrain. What can be derived is left out, and is rebuilt on loading.

use rapier3d::geometry::ColliderHandle;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Diagonal, Region, Terrain};
use crate::Error;
use crate::error::check_length;

/// Each version of the format is a variant, and stays for good.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Terrain")]
enum Stored {
    V1(V1),
    /// Adds the material index of each cell, row after row.
    V2(V1, Vec<u8>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct V1 {
    rows: usize,
    columns: usize,
    cell_size: [f32; 2],
    origin: [f32; 3],
    diagonal: Diagonal,
    /// Row after row. A void is `None`, as JSON has no NaN.
    heights: Vec<Option<f32>>,
    /// The (row, column) of each removed cell.
    removed: Vec<(usize, usize)>,
    /// Each tile's handle, which is good in the rapier world that was stored with it.
    colliders: Vec<Option<(u32, u32)>>,
    attached: bool,
}

impl V1 {
    fn new(terrain: &Terrain) -> Self {
        let solid = |height: &f32| (!height.is_nan()).then_some(*height);
        let handles = terrain.handles.iter_handles();
        Self {
            rows: terrain.rows(),
            columns: terrain.columns(),
            cell_size: terrain.cell_size(),
            origin: terrain.origin().into(),
            diagonal: terrain.diagonal,
            heights: terrain.heights.transpose().iter().map(solid).collect(),
            removed: terrain.removed_cells().collect(),
            colliders: handles.map(|handle| handle.map(ColliderHandle::into_raw_parts)).collect(),
            attached: terrain.handles.attached,
        }
    }

    fn into_terrain(self) -> Result<Terrain, Error> {
        let heights: Vec<_> =
            self.heights.into_iter().map(|height| height.unwrap_or(f32::NAN)).collect();
        let mut terrain =
            Terrain::from_row_slice(self.rows, self.columns, &heights, self.cell_size)?
                .with_origin(self.origin)?
                .with_diagonal(self.diagonal)?;
        for &(row, column) in &self.removed {
            let cell = Region::new(row..row.saturating_add(1), column..column.saturating_add(1));
            cell.check_within(terrain.cell_shape())?;
            terrain.set_removed(row, column, true);
        }
        if !self.removed.is_empty() {
            terrain.summarise_steepness(&terrain.all_cells());
        }
        if self.attached || !self.colliders.is_empty() {
            check_length("colliders", self.colliders.len(), terrain.tile_count())?;
        }
        let handle = |(index, generation)| ColliderHandle::from_raw_parts(index, generation);
        let handles = self.colliders.into_iter().map(|parts| parts.map(handle));
        terrain.restore_handles(handles, self.attached);
        Ok(terrain)
    }
}

impl Terrain {
    fn restore_materials(mut self, materials: &[u8]) -> Result<Self, Error> {
        let (row_count, column_count) = self.cell_shape();
        check_length("materials", materials.len(), row_count * column_count)?;
        self.edit_materials(&self.all_cells(), |row, column, _| {
            materials[row * column_count + column]
        })?;
        Ok(self)
    }

    pub(super) fn restore_handles(
        &mut self,
        handles: impl ExactSizeIterator<Item = Option<ColliderHandle>>,
        is_attached: bool,
    ) {
        self.handles.allocate_tiles(handles.len());
        for (tile_index, handle) in handles.enumerate() {
            if let Some(handle) = handle {
                self.handles.set_handle(tile_index, handle);
            }
        }
        self.handles.attached = is_attached;
        if is_attached {
            self.handles.pending_tiles.clear();
        } else if !self.handles.pending_tiles.is_empty() {
            // The format does not record which edits an adopted collider lacks.
            let tile_indices = Vec::from_iter(self.handles.pending_tiles.iter().copied());
            self.handles.mark_stale(&tile_indices, &self.all_cells().grown(0, 1));
        }
    }
}

impl Serialize for Terrain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.materials.is_empty() {
            return Stored::V1(V1::new(self)).serialize(serializer);
        }
        let get_row =
            |row| (0..self.x.cells).map(move |column| self.materials[self.cell_index(row, column)]);
        Stored::V2(V1::new(self), (0..self.z.cells).flat_map(get_row).collect())
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Terrain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let terrain = match Stored::deserialize(deserializer)? {
            Stored::V1(stored) => stored.into_terrain(),
            Stored::V2(stored, materials) => {
                stored.into_terrain().and_then(|terrain| terrain.restore_materials(&materials))
            }
        };
        terrain.map_err(D::Error::custom)
    }
}
