//! Keeps one up-to-date collider for each tile in a rapier world.
//!
//! A handle does not identify its world, and may name any collider in another. So a collider counts
//! as a tile's only if its handle was recorded and its shape matches.

use rapier3d::dynamics::{IslandManager, RigidBodySet, SoftBodySet};
use rapier3d::geometry::{Collider, ColliderHandle, ColliderSet, SharedShape};
use rapier3d::pipeline::PhysicsWorld;

use super::handles::ColliderRecord;
use super::{Terrain, Tile, install_contact_dispatcher};
use crate::Error;

impl Terrain {
    /// Makes the terrain solid for every body in `world`, and returns the handles of its tiles.
    ///
    /// This is [`Terrain::attach`] and [`install_contact_dispatcher`]. Call it again after
    /// deserialising `world`, since rapier does not store the dispatcher.
    pub fn attach_to_world(&mut self, world: &mut PhysicsWorld) -> Vec<ColliderHandle> {
        install_contact_dispatcher(&mut world.narrow_phase);
        self.attach(&mut world.colliders)
    }

    /// Gives each tile one up-to-date heightfield collider in `colliders`, and returns the handles.
    ///
    /// Soft bodies, dynamic trimeshes and dynamic voxels fall through a heightfield without
    /// [`install_contact_dispatcher`], so prefer [`Terrain::attach_to_world`].
    ///
    /// Set friction or collision groups through the handles; edits keep them. A tile that is already
    /// attached or adopted in this set keeps its collider, which is updated if it is stale. Detached
    /// and replaced colliders that are still in the set are removed, or disabled if they have a
    /// parent body. A collider that the game has moved or reshaped no longer counts as a tile.
    ///
    /// bevy_rapier needs an entity behind each collider, so use [`Terrain::adopt`] there.
    pub fn attach(&mut self, colliders: &mut ColliderSet) -> Vec<ColliderHandle> {
        // Before any insertion, which could give a handle from another world to a new tile.
        self.release_unmatched_tiles(colliders);
        self.tiles().for_each(|tile| tile.remove_former_colliders(colliders));
        self.handles.attached = true;
        self.handles.allocate_tiles(self.tile_count());
        (0..self.tile_count()).map(|index| self.attach_tile(index, colliders)).collect()
    }

    /// Releases its colliders, and returns their handles, for the caller to remove from their world.
    ///
    /// It can then be edited with no `ColliderSet`, moved, or attached to another world.
    pub fn detach(&mut self) -> Vec<ColliderHandle> {
        let handles = self.handles.iter_handles().flatten().collect();
        self.handles.release_all();
        handles
    }

    /// Records a collider that the host made from [`Tile::collider`] as the terrain's own.
    ///
    /// Characters then walk on the exact terrain, and pass over the collider. If the tile had
    /// another collider and the host does not remove it, the next `attach` or edit that is given
    /// its set removes it, or disables it if it has a parent body.
    ///
    /// # Errors
    /// If there is no such tile.
    pub fn adopt(&mut self, tile: usize, handle: ColliderHandle) -> Result<(), Error> {
        self.tile(tile)?;
        self.handles.allocate_tiles(self.tile_count());
        self.handles.set_handle(tile, handle);
        Ok(())
    }

    /// Whether a collider is one of the terrain's tiles.
    #[inline]
    pub fn owns(&self, handle: ColliderHandle) -> bool {
        self.handles.contains_handle(handle)
    }

    /// Releases each tile whose collider is not in `colliders`.
    pub(super) fn release_unmatched_tiles(&mut self, colliders: &ColliderSet) {
        for tile_index in 0..self.tile_count() {
            if Tile::new(self, tile_index).find_current_collider(colliders).is_none() {
                self.handles.release_tile(tile_index);
            }
        }
    }

    pub(super) fn check_colliders(
        &self,
        tile_indices: &[usize],
        colliders: &ColliderSet,
    ) -> Result<(), Error> {
        let is_missing =
            |&&index: &&usize| Tile::new(self, index).find_editable_collider(colliders).is_none();
        tile_indices
            .iter()
            .find(is_missing)
            .map_or(Ok(()), |&tile| Err(Error::MissingCollider { tile }))
    }

    /// Rebuilds each tile that has changed since its last update, and removes its former colliders.
    pub(super) fn update_pending_tiles(&mut self, colliders: &mut ColliderSet) {
        for tile_index in self.handles.pending_tiles.clone() {
            let tile = Tile::new(self, tile_index);
            if let Some(handle) = tile.find_editable_collider(colliders) {
                let record = self.handles.get_current(tile_index);
                if record.is_some_and(|record| !record.stale_samples.is_empty()) {
                    colliders[handle].set_shape(tile.shape());
                }
                tile.remove_former_colliders(colliders);
                self.handles.mark_updated(tile_index);
            }
        }
    }

    /// Updates the tile's current collider, which must be in `colliders`, or else inserts one.
    fn attach_tile(&mut self, tile_index: usize, colliders: &mut ColliderSet) -> ColliderHandle {
        let tile = Tile::new(self, tile_index);
        let handle = match tile.handle() {
            Some(handle) => {
                update_shape(&mut colliders[handle], tile.shape());
                handle
            }
            None => colliders.insert(tile.collider()),
        };
        self.handles.set_handle(tile_index, handle);
        self.handles.mark_updated(tile_index);
        handle
    }
}

impl Tile<'_> {
    pub(super) fn remove_former_colliders(&self, colliders: &mut ColliderSet) {
        for record in self.terrain.handles.get_former(self.index()) {
            if self.handle() != Some(record.handle)
                && colliders.get(record.handle).is_some_and(Collider::is_enabled)
                && self.matches_record(record, colliders)
            {
                remove_collider(record.handle, colliders);
            }
        }
    }

    /// The current handle, if `colliders` has a heightfield with this tile's footprint there.
    ///
    /// Heights are not compared, so that an older clone of the terrain can edit the same colliders.
    pub(super) fn find_editable_collider(&self, colliders: &ColliderSet) -> Option<ColliderHandle> {
        let handle = self.handle()?;
        self.match_footprint(colliders.get(handle)?).map(|_| handle)
    }

    fn find_current_collider(&self, colliders: &ColliderSet) -> Option<ColliderHandle> {
        let record = self.terrain.handles.get_current(self.index())?;
        self.matches_record(record, colliders).then_some(record.handle)
    }

    fn matches_record(&self, record: &ColliderRecord, colliders: &ColliderSet) -> bool {
        let field =
            colliders.get(record.handle).and_then(|collider| self.match_footprint(collider));
        field.is_some_and(|field| self.has_same_heights(field, &record.stale_samples))
    }
}

/// `set_shape` wakes the bodies on the collider, so it is skipped if `shape` is unchanged.
fn update_shape(collider: &mut Collider, shape: SharedShape) {
    let fields = collider.shape().as_heightfield().zip(shape.as_heightfield());
    let is_unchanged = fields.is_some_and(|(old, new)| {
        old.heights().data() == new.heights().data()
            && old.cells_statuses().data() == new.cells_statuses().data()
    });
    if !is_unchanged {
        collider.set_shape(shape);
    }
}

/// Removal needs the other sets only to update a parent body, so a parented collider is disabled.
pub(super) fn remove_collider(handle: ColliderHandle, colliders: &mut ColliderSet) {
    if colliders[handle].parent().is_some() {
        colliders[handle].set_enabled(false);
    } else {
        let (islands, bodies) = (&mut IslandManager::new(), &mut RigidBodySet::new());
        colliders.remove(handle, islands, bodies, &mut SoftBodySet::new(), false);
    }
}
