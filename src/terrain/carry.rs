//! Raises the dynamic bodies that an edit would bury, and those that rest on them.
//!
//! Everything is computed from poses and shapes. Rapier's contacts and broad phase would miss a
//! body that was inserted or moved since the last step, as by the previous edit.

use std::collections::{BinaryHeap, HashSet};

use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::Triangle;

use super::body_group::BodyGroup;
use super::clearance::PosedShape;
use super::{Region, Terrain, WorldSets};
use crate::math::Vector;

/// A shape that crosses a surface by no more than this, in metres, only touches it.
const TOUCH_TOLERANCE: f32 = 0.01;

/// The state before an edit that [`Carry::move_bodies`] needs after it.
pub(super) struct Carry {
    /// Sorted by body index.
    colliders: Vec<DynamicCollider>,
    old_cells: Vec<OldCell>,
}

/// A solid collider of an enabled dynamic body.
struct DynamicCollider {
    handle: ColliderHandle,
    body: RigidBodyHandle,
    shape: PosedShape,
}

/// An edited cell above or below `Carry::colliders[collider_index]`.
struct OldCell {
    collider_index: usize,
    cell: (usize, usize),
    /// `None` for a hole.
    triangles: Option<[Triangle; 2]>,
}

/// Colliders sorted by their least X, so that carrying many bodies does not test every pair.
struct ColliderIndex<'a> {
    sorted: Vec<&'a DynamicCollider>,
    /// The largest extent along X, in metres.
    max_width: f32,
}

impl<'a> ColliderIndex<'a> {
    fn new(colliders: &'a [DynamicCollider]) -> Self {
        let mut sorted = Vec::from_iter(colliders);
        sorted.sort_by(|a, b| a.shape.aabb.mins.x.total_cmp(&b.shape.aabb.mins.x));
        let widths = colliders.iter().map(|collider| collider.shape.aabb.extents().x);
        Self { sorted, max_width: widths.fold(0.0, f32::max) }
    }

    /// A superset of the colliders that overlap `aabb` along X.
    fn find_candidates(&self, aabb: &Aabb) -> impl Iterator<Item = &'a DynamicCollider> {
        let min_x = aabb.mins.x - self.max_width;
        let start = self.sorted.partition_point(|other| other.shape.aabb.mins.x < min_x);
        self.sorted[start..]
            .iter()
            .copied()
            .take_while(|other| other.shape.aabb.mins.x <= aabb.maxs.x)
    }
}

/// The distances by which bodies must rise, largest first.
#[derive(Default)]
struct OffsetQueue(BinaryHeap<(u32, (u32, u32))>);

impl OffsetQueue {
    fn push_offset(&mut self, body: RigidBodyHandle, offset_y: f32) {
        if offset_y > 0.0 && offset_y.is_finite() {
            // Positive floats have the same order as their bits.
            self.0.push((offset_y.to_bits(), body.into_raw_parts()));
        }
    }

    fn pop_offset(&mut self) -> Option<(RigidBodyHandle, f32)> {
        let (bits, (index, generation)) = self.0.pop()?;
        Some((RigidBodyHandle::from_raw_parts(index, generation), f32::from_bits(bits)))
    }
}

impl Carry {
    /// Call it before `edited_cells` change.
    pub fn new(terrain: &Terrain, edited_cells: &Region, world: &WorldSets) -> Self {
        let colliders = collect_dynamic_colliders(world);
        let mut old_cells = Vec::new();
        for (collider_index, collider) in colliders.iter().enumerate() {
            let cells = terrain.get_footprint(&collider.shape.aabb).intersect_region(edited_cells);
            if cells.is_empty() {
                continue;
            }
            for tile in terrain.tiles_holding(&cells) {
                if tile.find_in(world.colliders).is_ok_and(|(_, tile_collider)| {
                    can_collide(tile_collider, &world.colliders[collider.handle])
                }) {
                    old_cells.extend(cells.intersect_region(&tile.get_grid_cells()).indices().map(
                        |cell| OldCell {
                            collider_index,
                            cell,
                            triangles: terrain.get_triangles(cell),
                        },
                    ));
                }
            }
        }
        Self { colliders, old_cells }
    }

    /// Call it after the edit.
    pub fn move_bodies(&self, terrain: &Terrain, world: &mut WorldSets) {
        let mut queue = self.find_buried_bodies(terrain);
        if queue.0.is_empty() {
            return;
        }
        let index = ColliderIndex::new(&self.colliders);
        let mut visited = HashSet::new();
        // A body passes on no more than its own offset, so each body's first offset is its largest.
        while let Some((body, offset_y)) = queue.pop_offset() {
            if visited.contains(&body) {
                continue;
            }
            let group = BodyGroup::find_connected(body, world);
            visited.extend(group.bodies.iter().copied());
            if !group.is_anchored {
                group.translate_bodies(Vector::Y * offset_y, world);
                for lower in group.bodies.iter().flat_map(|&body| self.get_colliders(body)) {
                    queue_supported_bodies(lower, offset_y, &index, world, &mut queue);
                }
            }
        }
    }

    fn find_buried_bodies(&self, terrain: &Terrain) -> OffsetQueue {
        let mut queue = OffsetQueue::default();
        for OldCell { collider_index, cell, triangles } in &self.old_cells {
            let DynamicCollider { body, shape, .. } = &self.colliders[*collider_index];
            for (index, new) in terrain.get_triangles(*cell).iter().flatten().enumerate() {
                let old = triangles.as_ref().map(|triangles| &triangles[index]);
                if let Some(offset_y) = compute_offset(shape, old, new) {
                    queue.push_offset(*body, offset_y);
                }
            }
        }
        queue
    }

    fn get_colliders(&self, body: RigidBodyHandle) -> impl Iterator<Item = &DynamicCollider> {
        let get_index = |body: RigidBodyHandle| body.into_raw_parts().0;
        let start = self.colliders.partition_point(|other| get_index(other.body) < get_index(body));
        self.colliders[start..].iter().take_while(move |collider| collider.body == body)
    }
}

/// Queues the bodies that `lower` pushes as it rises by `offset_y`.
fn queue_supported_bodies(
    lower: &DynamicCollider,
    offset_y: f32,
    index: &ColliderIndex,
    world: &WorldSets,
    queue: &mut OffsetQueue,
) {
    for upper in index.find_candidates(&lower.shape.aabb).filter(|upper| upper.body != lower.body) {
        if let Some(gap) = lower.shape.compute_gap(&upper.shape, offset_y)
            && can_collide(&world.colliders[lower.handle], &world.colliders[upper.handle])
        {
            queue.push_offset(upper.body, offset_y - gap);
        }
    }
}

/// How far `shape` must rise when the triangle `old`, or a hole, becomes `new`.
fn compute_offset(shape: &PosedShape, old: Option<&Triangle>, new: &Triangle) -> Option<f32> {
    let is_raised = old.is_none_or(|old| {
        old.vertices().iter().zip(new.vertices()).any(|(old, new)| new.y > old.y)
    });
    if !is_raised || new.local_aabb().maxs.y <= shape.aabb.mins.y {
        return None;
    }
    let depth = shape.compute_depth(new).filter(|&depth| depth > 0.0)?;
    let Some(old) = old else {
        // A shape that is wholly below a filled hole is underground.
        return (shape.compute_protrusion(new)? > TOUCH_TOLERANCE).then_some(depth);
    };
    // A resting shape keeps its slight penetration, so it rises no further than the surface.
    let old_depth = shape.compute_depth(old)?.max(0.0);
    let is_underground =
        old_depth > TOUCH_TOLERANCE && old_depth > shape.compute_protrusion(old)?;
    (!is_underground).then_some(depth - old_depth)
}

fn collect_dynamic_colliders(world: &WorldSets) -> Vec<DynamicCollider> {
    let mut colliders = Vec::new();
    for (body_handle, body) in world.bodies.iter() {
        if !body.is_dynamic() || !body.is_enabled() {
            continue;
        }
        let body_pose = get_body_pose(body, world);
        for &handle in body.colliders() {
            if let Some(collider) = world.colliders.get(handle).filter(|c| is_solid(c))
                && let Some(offset) = collider.position_wrt_parent()
            {
                let (shape, skin) = (collider.shared_shape().clone(), collider.contact_skin());
                let shape = PosedShape::new(shape, body_pose * *offset, skin);
                colliders.push(DynamicCollider { handle, body: body_handle, shape });
            }
        }
    }
    colliders
}

/// A soft body's proxies follow its particles only at the next step, so this adds what they lag by.
fn get_body_pose(body: &RigidBody, world: &WorldSets) -> Pose {
    let soft_body = body.soft_body().and_then(|handle| world.soft_bodies.get(handle));
    let lag = soft_body.and_then(|soft_body| {
        Some(soft_body.center_of_mass() - world.bodies.get(soft_body.root_body())?.translation())
    });
    body.position().append_translation(lag.unwrap_or_default())
}

fn is_solid(collider: &Collider) -> bool {
    collider.is_enabled() && !collider.is_sensor()
}

fn can_collide(first: &Collider, second: &Collider) -> bool {
    is_solid(first)
        && is_solid(second)
        && first.collision_groups().test(second.collision_groups())
        && first.solver_groups().test(second.solver_groups())
}

impl Terrain {
    /// The cells above or below `aabb`, or the nearest ones if it is off the grid.
    fn get_footprint(&self, aabb: &Aabb) -> Region {
        let (center, half_extents) = (aabb.center(), aabb.half_extents());
        Region::new(
            self.z.cells_around(center.z, half_extents.z),
            self.x.cells_around(center.x, half_extents.x),
        )
    }

    /// A cell's triangles in world space, or `None` for a hole.
    fn get_triangles(&self, (row, column): (usize, usize)) -> Option<[Triangle; 2]> {
        let get_vertex = |(along_z, along_x)| self.vertex(row + along_z, column + along_x);
        let get_triangle = |corners: [(usize, usize); 3]| Triangle::from(corners.map(get_vertex));
        (!self.is_hole(row, column)).then(|| self.diagonal.triangles().map(get_triangle))
    }
}
