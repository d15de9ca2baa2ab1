//! Free movement in three dimensions.

use super::context::MoveContext;
use super::steering::HorizontalMotion;
use crate::Input;

impl MoveContext<'_, '_> {
    /// Flies for one substep. Returns false if further substeps cannot move the character.
    pub(super) fn fly(&mut self, motion: &HorizontalMotion, input: &Input) -> bool {
        let velocity =
            self.integrate_weightless(motion, input, self.parameters.settings.skid_deceleration);
        self.move_weightless(velocity * motion.time, true).is_some()
    }
}
