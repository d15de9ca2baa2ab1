//! A spatial hash of characters, through which they collide without rapier bodies.

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::InteractionGroups;
use rapier3d::glamx::{IVec2, UVec4, Vec4};

use super::neighbours::CrowdMember;
use crate::math::{
    ROUNDER, Vec2, Vec3Swizzles, Vector, at_height, fast_max, get_exponent, prefetch,
};
use crate::model::GridKey;

/// The index of no block and of no entry.
const NO_INDEX: u32 = u32::MAX;

/// The entries in one block.
const LANES: usize = 4;

/// The smallest cell, in metres. Each size class has cells twice as large as the one before.
const MIN_CELL_SIZE: f32 = 1.0 / 16.0;

/// A character is in the first size class whose cells span this many of its radii.
const MIN_CELL_RADII: f32 = 5.0;

/// The number of size classes, which covers the largest radius.
const CLASS_COUNT: usize = 15;

/// A search of more cells than this plus the bucket count scans all entries instead.
const SCAN_CELL_COUNT: f32 = 256.0;

/// The positions of characters at the start of a tick, for
/// [`Scene::with_characters`](crate::Scene::with_characters) and for radius queries.
///
/// Clear and fill it each tick. It keeps its memory, so a steady tick allocates nothing.
///
/// ```
/// # use surefoot::*;
/// # let terrain = Terrain::from_fn(9, 9, 1.0, |_, _| 0.0)?;
/// # let controller = Controller::new(Settings::default())?;
/// let mut characters = [Character::new([3.0, 0.0, 4.0]), Character::new([5.0, 0.0, 4.0])];
/// let inputs = [Input::walk(Vector::X), Input::default()];
/// let mut grid = CharacterGrid::default();
/// for _ in 0..180 {
///     grid.clear();
///     grid.insert_characters(&controller, &mut characters);
///     let scene = Scene::new(&terrain).with_characters(&grid);
///     controller.step_all(&scene, &mut characters, &inputs, 1.0 / 60.0)?;
/// }
/// assert!((characters[0].position().x - 4.4).abs() < 0.001);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CharacterGrid {
    entries: Vec<GridEntry>,
    /// The first block of each bucket, and then the overflow blocks.
    blocks: Vec<Block>,
    /// A power of two, or zero.
    bucket_count: usize,
    /// The largest radius in each size class, in metres.
    max_radii: [f32; CLASS_COUNT],
    /// A bit for each size class that has entries.
    used_classes: u32,
}

/// Up to four entries of one bucket in one cache line, so that a search tests them with no branch.
/// Lanes fill from the last to the first, and unused ones are NaN.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Block {
    x: Vec4,
    z: Vec4,
    indices: UVec4,
    free_count: u32,
    /// The block that has the bucket's earlier entries.
    next: u32,
}

impl Block {
    const EMPTY: Self = Self {
        x: Vec4::NAN,
        z: Vec4::NAN,
        indices: UVec4::splat(NO_INDEX),
        free_count: LANES as u32,
        next: NO_INDEX,
    };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridEntry {
    pub member: CrowdMember,
    /// The velocity of its movement base, in m/s.
    pub velocity: Vector,
    pub groups: InteractionGroups,
    pub body: Option<RigidBodyHandle>,
}

impl CharacterGrid {
    /// Removes all characters.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.blocks.clear();
        (self.bucket_count, self.max_radii, self.used_classes) = Default::default();
    }

    /// Visits each character whose feet are within `radius` of `centre`, with its index in the grid
    /// and its position. The indices count up over the calls of `insert_characters`.
    pub fn for_each_in_radius(
        &self,
        centre: impl Into<Vector>,
        radius: f32,
        mut visit: impl FnMut(usize, Vector),
    ) {
        let centre = centre.into();
        self.for_each_near(centre.xz(), radius, None, |index, GridEntry { member, .. }| {
            let position = at_height(member.position_xz, member.segment_y[0] - member.radius);
            if position.distance(centre) <= radius {
                visit(index as usize, position);
            }
        });
    }

    pub(crate) fn get_entry_count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn insert_entries(&mut self, entries: impl Iterator<Item = GridEntry>) {
        let mut first_index = self.entries.len();
        self.entries.extend(entries);
        if self.entries.len() > self.bucket_count {
            (self.bucket_count, first_index) = (self.entries.len().next_power_of_two(), 0);
            self.blocks.clear();
            // Each overflow block is full, which bounds their number.
            self.blocks.reserve(self.bucket_count + self.bucket_count / LANES);
            self.blocks.resize(self.bucket_count, Block::EMPTY);
        }
        (first_index..self.entries.len()).for_each(|index| self.link_entry(index));
    }

    #[inline]
    fn link_entry(&mut self, index: usize) {
        let CrowdMember { position_xz, radius, .. } = self.entries[index].member;
        let class = get_class(radius);
        self.max_radii[class as usize] = fast_max(radius, self.max_radii[class as usize]);
        self.used_classes |= 1 << class;
        let bucket = self.get_bucket(get_cell(position_xz, class), class);
        if self.blocks[bucket].free_count == 0 {
            let head = Block { next: self.blocks.len() as u32, ..Block::EMPTY };
            let full = std::mem::replace(&mut self.blocks[bucket], head);
            self.blocks.push(full);
        }
        let block = &mut self.blocks[bucket];
        block.free_count -= 1;
        let lane = block.free_count as usize % LANES;
        (block.x.as_mut()[lane], block.z.as_mut()[lane]) = position_xz.into();
        block.indices.as_mut()[lane] = index as u32;
    }

    #[inline]
    fn get_bucket(&self, cell: IVec2, class: u32) -> usize {
        // Cells that follow each other along X are adjacent in memory.
        let row = (cell.y as u32).wrapping_add(class << 24).wrapping_mul(0x9E37_79B9);
        let first = (u64::from(row) * self.bucket_count as u64) >> u32::BITS;
        (first as usize).wrapping_add(cell.x as usize) & self.bucket_count.wrapping_sub(1)
    }

    /// Starts to load what a search around a character of `radius` at `position_xz` will read.
    #[inline]
    pub(crate) fn prefetch(&self, position_xz: Vec2, radius: f32) {
        let class = get_class(radius);
        let first = get_cell(position_xz - 2.0 * radius, class);
        for offset in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            if let Some(block) = self.blocks.get(self.get_bucket(first.wrapping_add(offset), class))
            {
                prefetch(block);
            }
        }
    }

    /// Visits, once each, the entries whose capsules may reach the circle of `radius` around `centre`,
    /// except for that of `own_key`. A large circle may visit all of them.
    #[inline]
    pub(crate) fn for_each_near(
        &self,
        centre: Vec2,
        radius: f32,
        own_key: Option<GridKey>,
        mut visit: impl FnMut(u32, &GridEntry),
    ) {
        let is_current = |key: &GridKey| {
            let entry = self.entries.get(key.index as usize);
            entry.is_some_and(|entry| entry.member.position_xz == key.position_xz.into())
        };
        let own_index = own_key.filter(is_current).map_or(NO_INDEX, |key| key.index);
        let mut classes = self.used_classes;
        while classes != 0 {
            let class = classes.trailing_zeros();
            classes &= classes - 1;
            let radius = radius + self.max_radii[class as usize];
            self.search_class(&Search { centre, radius, class, own_index }, &mut visit);
        }
    }

    #[inline]
    fn search_class(&self, search: &Search, visit: &mut impl FnMut(u32, &GridEntry)) {
        let Search { centre, radius, class, own_index } = *search;
        let max_span = 2.0 * radius * get_cells_per_metre(class) + 2.0;
        if max_span * max_span > self.bucket_count as f32 + SCAN_CELL_COUNT {
            let is_match = |(entry, index): &(&GridEntry, u32)| {
                get_class(entry.member.radius) == class && *index != own_index
            };
            return self
                .entries
                .iter()
                .zip(0..)
                .filter(is_match)
                .for_each(|(entry, index)| visit(index, entry));
        }
        let first = get_cell(centre - radius, class);
        // With at least two cells a side, the loops' branches are predictable.
        let span =
            get_cell(centre + radius, class).wrapping_sub(first).min(IVec2::splat(max_span as i32));
        let span = span.max(IVec2::ONE) + 1;
        for z in 0..span.y {
            for x in 0..span.x {
                self.search_cell(search, first.wrapping_add(IVec2::new(x, z)), visit);
            }
        }
    }

    #[inline(always)]
    fn search_cell(&self, search: &Search, cell: IVec2, visit: &mut impl FnMut(u32, &GridEntry)) {
        let Search { centre, radius, class, own_index } = *search;
        let mut block_index = self.get_bucket(cell, class);
        while let Some(block) = self.blocks.get(block_index) {
            let (x, z) = (block.x - centre.x, block.z - centre.y);
            let mut lanes = (x * x + z * z).cmple(Vec4::splat(radius * radius)).bitmask()
                & block.indices.cmpne(UVec4::splat(own_index)).bitmask();
            while lanes != 0 {
                let index = block.indices.as_ref()[lanes.trailing_zeros() as usize % LANES];
                lanes &= lanes - 1;
                let entry = &self.entries[index as usize];
                // Several cells and classes may map to this bucket.
                if get_class(entry.member.radius) == class
                    && get_cell(entry.member.position_xz, class) == cell
                {
                    visit(index, entry);
                }
            }
            block_index = block.next as usize;
        }
    }
}

/// A circle that has the axes of the matching entries of one size class.
struct Search {
    centre: Vec2,
    radius: f32,
    class: u32,
    own_index: u32,
}

#[inline]
fn get_class(radius: f32) -> u32 {
    get_exponent(radius * (MIN_CELL_RADII / MIN_CELL_SIZE)).saturating_sub(get_exponent(0.5))
}

#[inline]
fn get_cells_per_metre(class: u32) -> f32 {
    f32::from_bits(MIN_CELL_SIZE.recip().to_bits() - (class << (f32::MANTISSA_DIGITS - 1)))
}

#[inline]
fn get_cell(position_xz: Vec2, class: u32) -> IVec2 {
    let cells = (position_xz * get_cells_per_metre(class)).as_dvec2() + ROUNDER;
    IVec2::new(cells.x.to_bits() as i32, cells.y.to_bits() as i32)
}
