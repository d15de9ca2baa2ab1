//! Decides whether a falling character drops, slides or is held by what it touches.

use super::constraints::{Constraints, can_wedge};
use super::context::MoveContext;
use super::ground_probe::GroundContact;
use super::move_and_slide::{MoveResult, move_and_slide};
use super::walking::CREASE_PROBE_RADII;
use crate::math::{Vec2, Vec3Swizzles, Vector};
use crate::model::Stance;
use crate::query::{ContactFilter, ContactKind, HORIZONTAL_TOLERANCE};
use crate::solver::{Planes, clip_velocity};

/// A slide has stalled if it makes less than this fraction of its descent.
const STALL_FRACTION: f32 = 0.01;

/// The gentlest gradient of a slide, which is that of 1°. A gentler contact is support.
pub(crate) const MIN_SLIDE_GRADIENT: f32 = 0.017;

/// The direction in which gravity moves a character that touches some planes.
pub(super) enum Descent {
    Vertical,
    /// Down a face or a crease with this gradient.
    Slide(Vec2),
    /// A crease or a pit supports the character.
    Supported(GroundContact),
}

impl Descent {
    pub fn get_support(&self) -> Option<GroundContact> {
        if let Self::Supported(ground) = self { Some(*ground) } else { None }
    }
}

impl MoveContext<'_, '_> {
    /// The way down after a move by `desired` that met `constraints` and gave `result`.
    pub(super) fn classify_descent(
        &self,
        constraints: &Constraints,
        desired: Vector,
        result: &MoveResult,
    ) -> Descent {
        let mut descent = self.find_descent(constraints, result.displacement);
        if let Descent::Supported(_) = descent {
            descent = self.probe_descent();
        }
        let is_stalled = desired.y < -self.get_touch_tolerance()
            && result.displacement.y > STALL_FRACTION * desired.y;
        if is_stalled
            && self.state.stance == Stance::Sliding
            && matches!(descent, Descent::Slide(_))
            && !self.can_descend(desired.y)
        {
            // Curved surfaces hold the character, although their tangent planes would not.
            descent = Descent::Supported(GroundContact::new(
                Stance::Wedged,
                self.state.position_y,
                Vec2::ZERO,
                None,
            ));
        }
        descent
    }

    fn find_descent(&self, constraints: &Constraints, displacement: Vector) -> Descent {
        let touching = || {
            let all = constraints.get_touching(displacement, self.get_touch_tolerance());
            all.filter(|constraint| constraint.contact.kind != ContactKind::Character)
        };
        let planes: Planes = touching().map(|constraint| constraint.plane).collect();
        let lowest = touching().max_by(|a, b| a.plane.normal.y.total_cmp(&b.plane.normal.y));
        let Some(lowest) = lowest.filter(|lowest| lowest.plane.normal.y > HORIZONTAL_TOLERANCE)
        else {
            return Descent::Vertical;
        };
        let direction = clip_velocity(Vector::NEG_Y, &planes);
        let gradient = if direction.length() < MIN_SLIDE_GRADIENT {
            Vec2::ZERO
        } else {
            direction.xz() * (direction.y / direction.xz().length_squared())
        };
        let shape = &self.shape;
        let is_wedged = touching().all(|constraint| constraint.contact.kind == ContactKind::Solid)
            && planes.iter().any(|plane| can_wedge(shape, [lowest.plane.normal, plane.normal]));
        if !gradient.is_finite() {
            Descent::Vertical
        } else if gradient == Vec2::ZERO || is_wedged && shape.is_walkable(gradient) {
            let height = self.state.position_y;
            Descent::Supported(GroundContact::new(
                Stance::Wedged,
                height,
                gradient,
                lowest.contact.collider,
            ))
        } else {
            Descent::Slide(gradient)
        }
    }

    /// Finds the descent from a short move down. Unlike those of a whole substep, its planes are
    /// all from surfaces that touch the character.
    fn probe_descent(&self) -> Descent {
        let request =
            self.create_free_request(Vector::NEG_Y * self.shape.radius * CREASE_PROBE_RADII);
        let mut constraints = Constraints::default();
        match move_and_slide(
            &self.get_query(ContactFilter::ExceptCharacters),
            &request,
            &mut constraints,
        ) {
            Ok(MoveResult { ground: Some(_), .. }) => Descent::Vertical,
            Ok(result) => self.find_descent(&constraints, result.displacement),
            Err(_) => self.find_descent(&constraints, Vector::ZERO),
        }
    }

    /// True if a move by `height_delta` with no input would descend, so that only the input stalls it.
    #[cold]
    fn can_descend(&self, height_delta: f32) -> bool {
        let request = self.create_free_request(Vector::Y * height_delta);
        move_and_slide(&self.get_query(ContactFilter::All), &request, &mut Constraints::default())
            .is_ok_and(|result| result.displacement.y < STALL_FRACTION * height_delta)
    }

    pub(super) fn update_slide(&mut self, descent: &Descent) {
        let state = &mut *self.state;
        match *descent {
            Descent::Slide(gradient) if state.vertical_velocity <= 0.0 => {
                (state.stance, state.gradient) = (Stance::Sliding, gradient);
            }
            _ if state.stance == Stance::Sliding => {
                state.input_velocity = state.get_velocity().xz() - state.external_velocity;
                state.stance = Stance::Airborne;
            }
            _ => {}
        }
    }
}
