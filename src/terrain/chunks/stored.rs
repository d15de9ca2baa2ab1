//! The stored form of a chunked terrain: each chunk as a terrain, without its apron.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::chunk::Chunk;
use super::{ChunkedTerrain, PreparedChunk};
use crate::{Diagonal, EditTarget, Error, Terrain};

/// Each version of the format is a variant, and stays for good.
#[derive(Serialize, Deserialize)]
#[serde(rename = "ChunkedTerrain")]
enum Stored {
    V1(V1),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct V1 {
    cells_per_side: usize,
    cell_size: [f32; 2],
    diagonal: Diagonal,
    origin_chunk: [i32; 2],
    /// Each terrain has its corner at the origin.
    chunks: Vec<([i32; 2], Terrain)>,
}

impl V1 {
    fn new(terrain: &ChunkedTerrain) -> Self {
        let copy_chunk = |chunk: &Chunk| {
            let mut copy = terrain.copy_cells(&chunk.get_own_cells())?;
            copy.set_first_lines([0; 2]);
            copy.handles = chunk.window.handles.clone();
            Some((chunk.index, copy))
        };
        Self {
            cells_per_side: terrain.layout.cells_per_side,
            cell_size: terrain.cell_size(),
            diagonal: terrain.diagonal(),
            origin_chunk: terrain.origin_chunk,
            chunks: terrain.iter_chunks().filter_map(copy_chunk).collect(),
        }
    }

    fn into_terrain(self) -> Result<ChunkedTerrain, Error> {
        let mut terrain = ChunkedTerrain::new(self.cells_per_side, self.cell_size)?
            .with_diagonal(self.diagonal)?;
        terrain.set_origin_chunk(self.origin_chunk, EditTarget::None)?;
        for (index, stored) in &self.chunks {
            terrain.insert_prepared(terrain.restore_chunk(*index, stored)?, None)?;
        }
        let is_attached = self.chunks.iter().any(|(_, stored)| stored.handles.attached);
        for (index, stored) in &self.chunks {
            let handles = Vec::from_iter(stored.handles.iter_handles());
            terrain.get_chunk_mut(*index)?.window.restore_handles(handles.into_iter(), is_attached);
            terrain.record_owners(*index);
        }
        Ok(terrain)
    }
}

impl ChunkedTerrain {
    fn restore_chunk(&self, index: [i32; 2], stored: &Terrain) -> Result<PreparedChunk, Error> {
        let layout = self.layout;
        layout.check_size(index, stored.heights.shape())?;
        if (stored.cell_size(), stored.diagonal) != (layout.cell_size, layout.diagonal) {
            return Err(Error::ChunkLayout { index });
        }
        // The stored colliders' skirts are not known, so the apron must predict no neighbour.
        let mut chunk =
            layout.create_chunk(index, layout.create_window_heights(|_, _| f32::NAN))?;
        chunk.window.copy_cells(&chunk.window.get_own_cells(), (stored, &stored.all_cells()));
        chunk.window.summarise_all();
        Ok(PreparedChunk { layout, chunk, shapes: Vec::new() })
    }
}

impl Serialize for ChunkedTerrain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::V1(V1::new(self)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ChunkedTerrain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::V1(stored) = Stored::deserialize(deserializer)?;
        stored.into_terrain().map_err(D::Error::custom)
    }
}
