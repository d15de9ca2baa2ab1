//! Movement on ladders and on steep faces whose material is climbable.

use super::context::MoveContext;
use crate::MAX_SPEED;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height};
use crate::model::Stance;
use crate::query::{Contact, ContactFilter};

/// A climber holds a face that is within this distance of the body, in body radii.
const GRIP_RADII: f32 = 0.5;

/// A climber that can go no higher leaps onto ground within this height, in body radii.
const TOP_RADII: f32 = 2.0;

/// The horizontal speed of a jump off a face, as a fraction of the jump speed.
const PUSH_OFF_FRACTION: f32 = 0.5;

impl MoveContext<'_, '_> {
    fn find_grip(&mut self) -> Option<Contact> {
        let reach = GRIP_RADII * self.shape.radius;
        self.update_candidates(reach);
        self.get_query(ContactFilter::ExceptCharacters)
            .find_climbable_face(self.state.get_position(), reach)
    }

    /// True if a climbable face is in reach, and the character is not on its way off it.
    pub(super) fn can_climb(&mut self, input_velocity: Vector) -> bool {
        self.find_grip().is_some_and(|grip| {
            if self.state.is_grounded() {
                get_climb_velocity(input_velocity, &grip).y > 0.0
            } else {
                self.state.stance == Stance::Climbing || self.state.vertical_velocity <= 0.0
            }
        })
    }

    /// Adds the velocity away from the face to a jump that has just started on it.
    #[cold]
    pub(super) fn push_off_face(&mut self) {
        let Some(grip) = self.find_grip() else { return };
        let jump_speed = self.parameters.settings.jump_speed * self.state.jump_scale;
        self.state.external_velocity =
            grip.normal.xz().normalize_or_zero() * (PUSH_OFF_FRACTION * jump_speed.min(MAX_SPEED));
    }

    /// Climbs for one substep. Returns false if further substeps cannot move the character.
    pub(super) fn climb(&mut self, input_velocity: Vector, time: f32) -> bool {
        let Some(grip) = self.find_grip() else { return false };
        let (start, along_face) =
            (self.state.get_position(), get_climb_velocity(input_velocity, &grip) * time);
        // The body closes its gap to the face as it moves, which keeps the grip around curves.
        let (gap, max_pull) = (GRIP_RADII * self.shape.radius - grip.depth, along_face.length());
        let inward = -grip.normal.xz().normalize_or_zero();
        let pull = at_height(inward * gap.clamp(-max_pull, max_pull), 0.0);
        let result = self.move_weightless(along_face + pull, true);
        self.step.blocked = None;
        self.held_collider = grip.collider;
        let ground = result.and_then(|result| result.ground);
        if ground.is_none() && self.find_grip().is_none() {
            // The side or the top of the climbable face.
            self.set_position(start);
        }
        let displacement = self.state.get_position() - start;
        self.state.set_weightless_velocity(displacement / time, Vector::ZERO);
        self.allow_jump();
        if let Some(ground) = ground {
            self.report_step(start, Vec2::ZERO, &ground);
            self.stand_on(&ground);
        } else if along_face.y > 0.0 && displacement.y < along_face.y / 2.0 {
            self.try_leap_onto_ledge(inward, 0.0..TOP_RADII * self.shape.radius);
        }
        result.is_some()
    }
}

/// `velocity` turned into the face of `grip`: its part towards the face climbs, and its part away
/// from the face descends.
fn get_climb_velocity(velocity: Vector, grip: &Contact) -> Vector {
    let outward = at_height(grip.normal.xz().normalize_or_zero(), 0.0);
    let sideways = outward.cross(Vector::Y);
    let upward = sideways.cross(grip.normal);
    let climb = upward * (velocity.y - velocity.dot(outward)) + sideways * velocity.dot(sideways);
    climb.clamp_length_max(velocity.length())
}
