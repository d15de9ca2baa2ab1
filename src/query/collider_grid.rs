//! The broad phase around a crowd as a uniform grid, so that a batch searches the BVH only once.

use rapier3d::glamx::{UVec2, Vec3A};

use super::bvh::{Bounds, Leaves, visit_leaves};
use super::{Cylinder, Scene};
use crate::math::{Vec2, Vec3Swizzles};

/// A smaller crowd searches the BVH faster than it builds a grid.
const MIN_CHARACTER_COUNT: usize = 32;

/// The grid is not built if the crowd's area has more colliders than this for each character,
const MAX_LEAVES_PER_CHARACTER: usize = 4;

/// or if they span more cells than this for each character.
const MAX_ENTRIES_PER_CHARACTER: usize = 24;

/// The BVH is faster than a scan of a cell that has more entries than this.
const MAX_ENTRIES_PER_CELL: usize = 48;

/// The smallest cell, as a multiple of the query radius.
const MIN_CELL_RADII: f32 = 2.0;

/// It gives each leaf that the BVH would, except perhaps for the terrain's tiles. It can give more, since
/// the margin of a leaf may extend past its parent node.
pub(crate) struct ColliderGrid {
    /// The world XZ of the first cell's corner.
    origin: Vec2,
    cells_per_metre: f32,
    /// The cell counts along X and Z.
    size: UVec2,
    /// A cell lists each collider within this distance of it, in metres.
    query_radius: f32,
    /// Cell `n` has the `entries` from `offsets[n]` to `offsets[n + 1]`.
    offsets: Vec<u32>,
    /// Indices into `leaves`.
    entries: Vec<u32>,
    leaves: Vec<(Bounds, u32)>,
}

impl ColliderGrid {
    /// A grid for volumes of up to `query_radius` around `positions`. Returns `None` if it would
    /// not save time.
    pub fn new(
        scene: &Scene,
        positions: impl ExactSizeIterator<Item = Vec2>,
        query_radius: f32,
    ) -> Option<Self> {
        let character_count = positions.len();
        scene.colliders.as_ref().filter(|_| character_count >= MIN_CHARACTER_COUNT)?;
        let (min, max) = positions.fold((Vec2::MAX, Vec2::MIN), |(min, max), position| {
            (min.min(position), max.max(position))
        });
        let (origin, extents) = (min - query_radius, max - min + 2.0 * query_radius);
        // There are at most about as many cells as characters, even if they stand in a line.
        let cell_size = (extents.element_product() / character_count as f32)
            .sqrt()
            .max(extents.max_element() / character_count as f32)
            .max(MIN_CELL_RADII * query_radius);
        let size = (extents / cell_size).ceil();
        let area = (origin - 2.0 * query_radius, origin + size * cell_size + 2.0 * query_radius);
        let mut grid = Self {
            origin,
            cells_per_metre: cell_size.recip(),
            size: size.is_finite().then(|| size.as_uvec2().max(UVec2::ONE))?,
            query_radius,
            offsets: Vec::new(),
            entries: Vec::new(),
            leaves: collect_leaves(
                scene,
                area,
                cell_size,
                character_count * MAX_LEAVES_PER_CHARACTER,
            )?,
        };
        grid.fill_cells(character_count * MAX_ENTRIES_PER_CHARACTER).then_some(grid)
    }

    /// Sorts the leaves into the cells. Returns false if that takes more than `max_entry_count`.
    fn fill_cells(&mut self, max_entry_count: usize) -> bool {
        let mut offsets = vec![0; self.size.element_product() as usize + 1];
        let mut entry_count = 0;
        for (bounds, _) in &self.leaves {
            self.for_each_cell(bounds, |cell| {
                (offsets[cell], entry_count) = (offsets[cell] + 1, entry_count + 1)
            });
            if entry_count > max_entry_count {
                return false;
            }
        }
        let mut end = 0;
        for offset in &mut offsets {
            end += *offset;
            *offset = end;
        }
        let mut entries = vec![0; entry_count];
        for ((bounds, _), index) in self.leaves.iter().zip(0..) {
            self.for_each_cell(bounds, |cell| {
                offsets[cell] -= 1;
                entries[offsets[cell] as usize] = index;
            });
        }
        (self.offsets, self.entries) = (offsets, entries);
        true
    }

    /// Visits the index of each cell that is within `query_radius` of `bounds`.
    #[inline]
    fn for_each_cell(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let (min, max) = (bounds.min.xz(), bounds.max.xz());
        // The margin covers the rounding of a volume's bounds.
        let margin = self.query_radius
            + 4.0 * f32::EPSILON * self.origin.abs().max(min.abs().min(max.abs())).max_element();
        let last_cell = (self.size - 1).as_vec2();
        let get_cell = |point: Vec2| self.to_cells(point).max(Vec2::ZERO).min(last_cell).as_uvec2();
        let (first, last) = (get_cell(min - margin), get_cell(max + margin));
        for z in first.y..last.y + 1 {
            (first.x..last.x + 1).for_each(|x| visit((z * self.size.x + x) as usize));
        }
    }

    #[inline]
    fn to_cells(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.cells_per_metre
    }

    /// Adds the leaves that intersect the bounds of `volume` to `leaves`. Returns false, and adds
    /// nothing, if the grid does not cover `volume`.
    #[inline]
    pub(super) fn find_leaves(&self, volume: &Cylinder, leaves: &mut Leaves) -> bool {
        let cells = self.to_cells(volume.get_centre_xz());
        let is_inside = (cells.cmpge(Vec2::ZERO) & cells.cmplt(self.size.as_vec2())).all();
        if !is_inside || volume.get_radius() > self.query_radius {
            return false;
        }
        let cell = (cells.y as u32 * self.size.x + cells.x as u32) as usize;
        let entries = &self.entries[self.offsets[cell] as usize..self.offsets[cell + 1] as usize];
        if entries.len() > MAX_ENTRIES_PER_CELL {
            return false;
        }
        let query = volume.get_bounds();
        for (bounds, leaf) in entries.iter().map(|&index| &self.leaves[index as usize]) {
            if query.intersects(bounds) {
                leaves.push(*leaf);
            }
        }
        true
    }
}

/// The leaves over the rectangle from `min` to `max`, unless there are more than `max_count`. It
/// omits the terrain's tiles, if they are wider than `cell_size`.
fn collect_leaves(
    scene: &Scene,
    (min, max): (Vec2, Vec2),
    cell_size: f32,
    max_count: usize,
) -> Option<Vec<(Bounds, u32)>> {
    let pipeline = scene.colliders.as_ref()?;
    let area = Bounds {
        min: Vec3A::new(min.x, f32::NEG_INFINITY, min.y),
        max: Vec3A::new(max.x, f32::INFINITY, max.y),
    };
    let mut leaves = Vec::with_capacity(max_count.min(pipeline.bvh.leaf_count() as usize));
    visit_leaves(pipeline.bvh, area, |leaf, node| {
        leaves.push((Bounds::from_node(node), leaf));
        leaves.len() <= max_count
    });
    (leaves.len() <= max_count).then(|| {
        // The width saves a cache miss for each small collider.
        leaves.retain(|(bounds, leaf)| {
            let is_tile = |(collider, handle)| scene.is_tile(handle, collider);
            bounds.max.x - bounds.min.x <= cell_size
                || !pipeline.colliders.get_unknown_gen(*leaf).is_some_and(is_tile)
        });
        leaves
    })
}
