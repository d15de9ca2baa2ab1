//! A box query on parry's bounding volume hierarchies.

use rapier3d::glamx::Vec3A;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhNode, TraversalAction};
use smallvec::SmallVec;

pub(super) type Leaves = SmallVec<u32, 96>;

/// An axis-aligned box in SIMD registers.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    #[inline(always)]
    pub fn from_half_extents(centre: Vec3A, half_extents: Vec3A) -> Self {
        Self { min: centre - half_extents, max: centre + half_extents }
    }

    #[inline(always)]
    pub fn from_node(node: &BvhNode) -> Self {
        Self { min: node.mins().into(), max: node.maxs().into() }
    }

    #[inline(always)]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    /// Parry's own test is not inlined.
    #[inline(always)]
    pub fn intersects_node(&self, node: &BvhNode) -> bool {
        self.intersects(&Self::from_node(node))
    }
}

impl From<Aabb> for Bounds {
    #[inline(always)]
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.mins.into(), max: bounds.maxs.into() }
    }
}

/// Calls `add_leaf` for the leaves of `bvh` that intersect `bounds`, until it returns false.
///
/// `add_leaf` should only collect. A larger callback is not inlined, and then takes twice as long.
#[inline(always)]
pub(super) fn visit_leaves(
    bvh: &Bvh,
    bounds: Bounds,
    mut add_leaf: impl FnMut(u32, &BvhNode) -> bool,
) {
    bvh.traverse_indexed(
        None,
        #[inline(always)]
        move |node, _| {
            if !bounds.intersects_node(node) {
                return TraversalAction::Prune;
            }
            let Some(leaf) = node.leaf_data() else { return TraversalAction::Continue };
            if add_leaf(leaf, node) { TraversalAction::Prune } else { TraversalAction::EarlyExit }
        },
    );
}

/// Adds the leaves of `bvh` that intersect `bounds` to `leaves`. Returns false, with only some of
/// them added, if there are more than `max_count`.
#[inline(always)]
pub(super) fn find_leaves(
    bvh: &Bvh,
    bounds: Bounds,
    max_count: usize,
    leaves: &mut Leaves,
) -> bool {
    let output = &mut *leaves;
    visit_leaves(
        bvh,
        bounds,
        #[inline(always)]
        move |leaf, _| {
            output.push(leaf);
            output.len() <= max_count
        },
    );
    leaves.len() <= max_count
}
