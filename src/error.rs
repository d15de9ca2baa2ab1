//! The errors for invalid input, and the checks that return them.

use std::ops::RangeInclusive;

use rapier3d::math::Vector;

use crate::{MAX_COORDINATE, MAX_SIDE, MIN_SIDE, Region};

/// The cause of a rejected call. A call that returns an error has changed nothing, though one that
/// takes its terrain by value has dropped it.
///
/// Files have a [`HeightmapError`](crate::HeightmapError) of their own. `Box<dyn Error>` takes both.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The grid is too small or too large.
    #[error(
        "the grid has {rows} rows and {columns} columns, but each must be {MIN_SIDE} to {MAX_SIDE}"
    )]
    GridSize {
        /// Samples along Z.
        rows: usize,
        /// Samples along X.
        columns: usize,
    },
    /// A slice's length differs from that of the corresponding grid or slice.
    #[error("there are {found} {name}, but there must be {expected}")]
    Length {
        /// What the slice holds.
        name: &'static str,
        /// Its length.
        found: usize,
        /// The required length.
        expected: usize,
    },
    /// A height is infinite, or past [`MAX_COORDINATE`].
    #[error(
        "the height at row {row}, column {column} is {value}, \
         but must be within ±{MAX_COORDINATE} m, or NaN for a void"
    )]
    Height {
        /// The sample's row.
        row: usize,
        /// The sample's column.
        column: usize,
        /// The height, in metres.
        value: f32,
    },
    /// A number is outside its valid range, or is NaN.
    #[error("{name} is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// The argument or setting.
        name: &'static str,
        /// The invalid value.
        value: f32,
        /// The minimum, in the same unit.
        min: f32,
        /// The maximum.
        max: f32,
    },
    /// A region has a reversed range, or extends past the grid.
    #[error("{region} must lie within rows 0..{rows}, columns 0..{columns}")]
    Region {
        /// The region that was given.
        region: Region,
        /// The row count.
        rows: usize,
        /// The column count.
        columns: usize,
    },
    /// The terrain has no tile of this index.
    #[error("there is no tile {index}: the terrain has tiles 0..{count}")]
    NoSuchTile {
        /// The index that was given.
        index: usize,
        /// The tile count.
        count: usize,
    },
    /// The terrain's origin or diagonal was changed while it has colliders.
    #[error(
        "the terrain already has colliders: set its origin and diagonal before attaching it, or detach it"
    )]
    AlreadyAttached,
    /// An edit would have left the colliders from [`Terrain::attach`](crate::Terrain::attach) stale.
    #[error(
        "the terrain is attached: give the edit its `ColliderSet`, so that both change, or detach it"
    )]
    CollidersNeeded,
    /// The collider set does not hold one of the terrain's tiles.
    #[error(
        "tile {tile} has no collider in this set: attach the terrain, or adopt the tile's handle"
    )]
    MissingCollider {
        /// The tile's index.
        tile: usize,
    },
    /// A chunk's heights do not have the size of the terrain's chunks.
    #[error("chunk {index:?} has {rows} rows and {columns} columns, but each must be {expected}")]
    ChunkSize {
        /// The chunk's `[x, z]` index.
        index: [i32; 2],
        /// Its samples along Z.
        rows: usize,
        /// Its samples along X.
        columns: usize,
        /// The terrain's cells per side, plus 1.
        expected: usize,
    },
    /// Two chunks disagree on a sample of their common border.
    #[error(
        "chunk {index:?} has the height {value} at row {row}, column {column}, \
         but its neighbour {neighbour:?} has {expected} for that sample"
    )]
    ChunkBorder {
        /// The `[x, z]` index of the chunk that was inserted.
        index: [i32; 2],
        /// The index of the loaded chunk.
        neighbour: [i32; 2],
        /// The sample's row in the inserted chunk.
        row: usize,
        /// The sample's column in the inserted chunk.
        column: usize,
        /// The inserted height, in metres.
        value: f32,
        /// The neighbour's height, in metres.
        expected: f32,
    },
    /// A chunk was prepared for a terrain with another [`ChunkLayout`](crate::ChunkLayout).
    #[error("chunk {index:?} was prepared for another chunk size, cell size or diagonal")]
    ChunkLayout {
        /// The chunk's `[x, z]` index.
        index: [i32; 2],
    },
    /// No chunk of this index is loaded.
    #[error("chunk {index:?} is not loaded")]
    MissingChunk {
        /// The `[x, z]` index that was given.
        index: [i32; 2],
    },
    /// A height or a tile of one chunk was refused.
    #[error("chunk {index:?}: {cause}")]
    Chunk {
        /// The chunk's `[x, z]` index.
        index: [i32; 2],
        /// The error, with rows, columns and tiles counted within the chunk.
        cause: Box<Error>,
    },
    /// The bytes are not those of a `Snapshot`.
    #[error("the snapshot cannot be read: {cause}")]
    Snapshot {
        /// The reason that decoding failed.
        cause: String,
    },
    /// One character of a crowd, or its input, was refused.
    #[error("character {index}: {cause}")]
    Character {
        /// The character's index in the slice.
        index: usize,
        /// That character's error.
        cause: Box<Error>,
    },
}

#[inline]
pub(crate) fn check_range(
    name: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), Error> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange { name, value, min: *range.start(), max: *range.end() })
    }
}

#[inline]
pub(crate) fn check_point(name: &'static str, point: Vector) -> Result<(), Error> {
    let valid = -MAX_COORDINATE..=MAX_COORDINATE;
    check_range(name, point.x, valid.clone())?;
    check_range(name, point.y, valid.clone())?;
    check_range(name, point.z, valid)
}

#[inline]
pub(crate) fn check_length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { name, found, expected }) }
}
