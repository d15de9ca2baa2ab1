//! A terrain's record of its colliders.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rapier3d::geometry::ColliderHandle;

use super::Region;
use crate::Error;

/// How many former colliders are recorded for each tile. It bounds the memory of a game that
/// replaces its colliders indefinitely.
const MAX_FORMER_COUNT: usize = 64;

/// The bounding rectangle of a set of samples.
#[derive(Clone, Debug)]
pub(super) struct SampleBounds(Region);

/// A collider that was made for a tile, in any world.
#[derive(Clone, Debug)]
pub(super) struct ColliderRecord {
    pub handle: ColliderHandle,
    /// Bounds the samples at which the collider may differ from the terrain.
    pub stale_samples: SampleBounds,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Handles {
    /// Each tile's collider. Empty until the first tile has one.
    current: Vec<Option<ColliderRecord>>,
    /// The raw parts of the current handles, sorted for binary search.
    sorted: Vec<(u32, u32)>,
    /// Replaced and detached colliders by tile index, oldest first. A record outlives the removal of
    /// its collider, since the tile may have had the same handle in another world.
    former: BTreeMap<usize, Vec<ColliderRecord>>,
    /// Bounds every sample that was ever edited.
    edited_samples: SampleBounds,
    /// The tiles that `adopt` or an edit has changed without a `ColliderSet`.
    pub pending_tiles: BTreeSet<usize>,
    /// Whether the terrain inserted its colliders itself, and so must also update them.
    pub attached: bool,
}

impl Default for SampleBounds {
    fn default() -> Self {
        Self(Region::new(0..0, 0..0))
    }
}

impl SampleBounds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains_sample(&self, sample: (usize, usize)) -> bool {
        self.0.contains_index(sample)
    }

    fn extend_region(&mut self, samples: &Region) {
        let merge = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        if self.0.is_empty() {
            self.0 = samples.clone();
        } else if !samples.is_empty() {
            let Region { rows, columns } = &self.0;
            self.0 = Region::new(merge(rows, &samples.rows), merge(columns, &samples.columns));
        }
    }
}

impl Handles {
    pub fn check_none(&self) -> Result<(), Error> {
        if self.sorted.is_empty() { Ok(()) } else { Err(Error::AlreadyAttached) }
    }

    #[inline]
    pub fn contains_handle(&self, handle: ColliderHandle) -> bool {
        let parts = handle.into_raw_parts();
        // Tiles are usually inserted one after another, which gives their position without a search.
        let (Some(first), Some(last)) = (self.sorted.first(), self.sorted.last()) else {
            return false;
        };
        let offset = parts.0.wrapping_sub(first.0);
        offset <= last.0 - first.0
            && (self.sorted.get(offset as usize) == Some(&parts)
                || self.sorted.binary_search(&parts).is_ok())
    }

    /// Each tile's current handle, or nothing if no tile has had one since `release_all`.
    pub fn iter_handles(&self) -> impl Iterator<Item = Option<ColliderHandle>> {
        self.current.iter().map(|record| record.as_ref().map(|record| record.handle))
    }

    pub fn get_current(&self, tile_index: usize) -> Option<&ColliderRecord> {
        self.current.get(tile_index)?.as_ref()
    }

    pub fn get_former(&self, tile_index: usize) -> &[ColliderRecord] {
        self.former.get(&tile_index).map_or(&[], Vec::as_slice)
    }

    /// Makes every current collider a former one.
    pub fn release_all(&mut self) {
        self.sorted.clear();
        (0..self.current.len()).for_each(|tile_index| self.release_tile(tile_index));
        self.current.clear();
        self.pending_tiles.clear();
        self.attached = false;
    }

    pub fn allocate_tiles(&mut self, tile_count: usize) {
        self.current.resize(tile_count, None);
    }

    /// Makes `handle` current for the allocated tile `tile_index`, and for no other.
    pub fn set_handle(&mut self, tile_index: usize, handle: ColliderHandle) {
        if self.get_current(tile_index).is_none_or(|record| record.handle != handle) {
            self.release_tile(tile_index);
            if let Some(owner_index) = self.find_owner(handle) {
                self.release_tile(owner_index);
            }
            let parts = handle.into_raw_parts();
            self.sorted.insert(self.sorted.partition_point(|&other| other < parts), parts);
        }
        // The host may have built the shape before any of the edits.
        let stale_samples = self.edited_samples.clone();
        self.current[tile_index] = Some(ColliderRecord { handle, stale_samples });
        self.pending_tiles.insert(tile_index);
    }

    /// Records that `samples` have changed, and that the colliders of `tile_indices` lack the change.
    pub fn mark_stale(&mut self, tile_indices: &[usize], samples: &Region) {
        self.edited_samples.extend_region(samples);
        for tile_index in tile_indices {
            if let Some(Some(record)) = self.current.get_mut(*tile_index) {
                record.stale_samples.extend_region(samples);
                self.pending_tiles.insert(*tile_index);
            }
            for record in self.former.get_mut(tile_index).into_iter().flatten() {
                record.stale_samples.extend_region(samples);
            }
        }
    }

    /// Records that the current collider of `tile_index` has the terrain's heights.
    pub fn mark_updated(&mut self, tile_index: usize) {
        if let Some(Some(record)) = self.current.get_mut(tile_index) {
            record.stale_samples = SampleBounds::default();
        }
        self.pending_tiles.remove(&tile_index);
    }

    fn find_owner(&self, handle: ColliderHandle) -> Option<usize> {
        // Most handles are new, and the binary search rejects those without a linear scan.
        self.contains_handle(handle)
            .then(|| self.iter_handles().position(|other| other == Some(handle)))?
    }

    /// Makes the current collider of `tile_index`, if it has one, a former one.
    pub fn release_tile(&mut self, tile_index: usize) {
        let Some(mut record) = self.current.get_mut(tile_index).and_then(Option::take) else {
            return;
        };
        if let Ok(index) = self.sorted.binary_search(&record.handle.into_raw_parts()) {
            self.sorted.remove(index);
        }
        let records = self.former.entry(tile_index).or_default();
        if let Some(index) = records.iter().position(|other| other.handle == record.handle) {
            record.stale_samples.extend_region(&records.remove(index).stale_samples.0);
        } else if records.len() == MAX_FORMER_COUNT {
            records.remove(0);
        }
        records.push(record);
    }
}
