//! Fills a `CharacterGrid`.

use crate::math::Vector;
use crate::model::GridKey;
use crate::query::{CrowdMember, GridEntry};
use crate::{Character, CharacterGrid, Controller};

impl CharacterGrid {
    /// Adds `characters`, which have the size that `controller` gives them, and returns the index
    /// that the first has in the grid. Call it once for each controller, after [`CharacterGrid::clear`].
    ///
    /// Each character notes its own entry, so that it does not collide with itself.
    pub fn insert_characters(
        &mut self,
        controller: &Controller,
        characters: &mut [Character],
    ) -> usize {
        let first_index = self.get_entry_count();
        self.insert_entries(characters.iter_mut().enumerate().map(|(offset, character)| {
            let (shape, state) = (controller.get_shape(character), &mut character.state);
            let member = CrowdMember {
                position_xz: state.position_xz,
                segment_y: [shape.radius, shape.segment_top_y].map(|y| state.position_y + y),
                radius: shape.radius,
                heading: state.heading,
                priority: state.priority,
            };
            let velocity = state.base.map_or(Vector::ZERO, |base| base.velocity);
            let index = (first_index + offset) as u32;
            state.grid_key = Some(GridKey { index, position_xz: state.position_xz.into() });
            GridEntry { member, velocity, groups: state.groups, body: state.body }
        }));
        first_index
    }
}
