//! Movement on the ground.

use super::constraints::Constraints;
use super::context::MoveContext;
use super::ground_probe::GroundContact;
use super::move_and_slide::{
    CREASE_TOLERANCE_SKINS, MoveError, MoveRequest, MoveResult, VerticalMode, move_and_slide,
};
use super::steering::{HorizontalMotion, get_walkable_gradient};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min};
use crate::model::Stance;
use crate::query::{ContactFilter, get_skin_width};
use crate::solver::HeightPlane;

/// How far below the feet a crease is sought, in body radii. The overlap there must exceed the
/// skin width even on a nearly vertical side.
pub(super) const CREASE_PROBE_RADII: f32 = 1.0 / 16.0;

/// A smaller height change is not reported as a step, in body radii.
const MIN_STEP_RADII: f32 = 0.05;

/// A walk on a steep face has reached a dead end if it makes less than this fraction of its move,
const DEAD_END_FRACTION: f32 = 0.2;

/// while a move along the face's contour would make more than this fraction.
const OPEN_CONTOUR_FRACTION: f32 = 0.6;

impl MoveContext<'_, '_> {
    /// Walks one substep. Returns false if further substeps cannot move the character.
    #[inline]
    pub(super) fn walk(&mut self, motion: &HorizontalMotion) -> bool {
        let desired = motion.mean_velocity * motion.time + self.state.residual_xz;
        let request = self.create_walk_request(desired, motion.time);
        let mut constraints = Constraints::default();
        let query = self.get_query(ContactFilter::All);
        let outcome = move_and_slide(&query, &request, &mut constraints);
        if self.is_dead_end(desired, &outcome, &constraints) {
            return self.walk_off_ground(motion);
        }
        let displacement = match outcome {
            Ok(result) => self.finish_walk(&request, &result, motion.mean_velocity == Vec2::ZERO),
            Err(MoveError::Unsupported) => return self.walk_off_ground(motion),
            Err(MoveError::Blocked) => {
                self.stop_walk(motion.time);
                Vector::ZERO
            }
        };
        if !self.parameters.settings.snap_to_ground {
            self.leave_crest(&request, motion);
        }
        if displacement.xz() == desired {
            return true;
        }
        self.report_contacts(&constraints, at_height(desired, 0.0));
        // The velocity becomes that of the actual move, plus what is still to come of the acceleration.
        let acceleration_part = self.state.get_horizontal_velocity() - motion.mean_velocity;
        let clip = |velocity| self.clip_to_walls(velocity, &constraints, displacement);
        let (external_velocity, acceleration_part) =
            (clip(self.state.external_velocity), clip(acceleration_part));
        self.state.external_velocity = external_velocity;
        self.state.input_velocity =
            displacement.xz() / motion.time + acceleration_part - external_velocity;
        displacement.xz().length() > get_skin_width(request.start)
    }

    /// Without snapping, the character leaves ground that turns down faster than gravity turns it.
    fn leave_crest(&mut self, request: &MoveRequest, motion: &HorizontalMotion) {
        let VerticalMode::Walk { gradient, .. } = request.mode else { return };
        let [before, after] = [gradient, self.state.gradient]
            .map(|gradient| fast_min(gradient.dot(motion.mean_velocity), 0.0));
        if before - after
            > self.parameters.settings.gravity * self.state.gravity_scale * motion.time
        {
            (self.state.stance, self.state.vertical_velocity, self.step.underfoot) =
                (Stance::Airborne, before, None);
        }
    }

    /// True if the supported part of a steep face ends ahead, but the face itself would let the
    /// character pass along its contour. It then walks on and slides, as there is no wall to see.
    fn is_dead_end(
        &mut self,
        desired: Vec2,
        outcome: &Result<MoveResult, MoveError>,
        constraints: &Constraints,
    ) -> bool {
        // A move that is cut short without a plane has nothing to slide along.
        let max_fraction =
            if constraints.is_empty() { OPEN_CONTOUR_FRACTION } else { DEAD_END_FRACTION };
        let get_fraction = |outcome: &Result<MoveResult, MoveError>| {
            outcome.map_or(0.0, |result| result.displacement.xz().length() / desired.length())
        };
        if self.shape.is_walkable(self.state.gradient)
            || desired == Vec2::ZERO
            || get_fraction(outcome) > max_fraction
        {
            return false;
        }
        // A slide against the contour's direction would be undone by the fall, and then be repeated.
        let contour = self.state.gradient.perp();
        let is_against_contour = |result: &MoveResult| {
            contour.dot(result.displacement.xz()) * contour.dot(desired) < 0.0
        };
        if outcome.as_ref().is_ok_and(is_against_contour) {
            return false;
        }
        // Without a cliff tangent, only the projection onto the face's contour carries the move.
        let contour_fraction = self.state.gradient.perp_dot(desired).abs()
            / (self.state.gradient.length() * desired.length());
        if constraints.cliff_tangent == Some(Vec2::ZERO) && contour_fraction < OPEN_CONTOUR_FRACTION
        {
            return false;
        }
        // The longest move, so that a wall just ahead on the contour closes it too.
        let length = self.parameters.max_substep_length;
        self.update_candidates(length);
        let request = self.create_free_request(at_height(desired.normalize() * length, 0.0));
        let query = self.get_query(ContactFilter::All);
        move_and_slide(&query, &request, &mut Constraints::default())
            .is_ok_and(|result| result.displacement.xz().length() > OPEN_CONTOUR_FRACTION * length)
    }

    #[inline]
    fn create_walk_request(&self, displacement: Vec2, time: f32) -> MoveRequest {
        let (settings, shape, state) = (&self.parameters.settings, &self.shape, &*self.state);
        let (start, is_wedged) = (state.get_position(), state.stance == Stance::Wedged);
        // A crease does not continue under a ledge, as a slope does.
        let gradient =
            if is_wedged { Vec2::ZERO } else { get_walkable_gradient(self.parameters, state) };
        let slope_depth = shape.max_gradient * displacement.length();
        let depth = if is_wedged {
            slope_depth + shape.radius * CREASE_PROBE_RADII
        } else if settings.snap_to_ground {
            fast_max(settings.snap_distance, slope_depth)
        } else {
            fast_max(-state.gradient.dot(displacement), 0.0)
                + settings.gravity * state.gravity_scale * time * time / 2.0
        };
        let snap_distance = if settings.snap_to_ground { settings.snap_distance } else { 0.0 };
        MoveRequest {
            start,
            displacement: at_height(displacement, -depth - 2.0 * get_skin_width(start)),
            max_length: displacement.length(),
            step_reference: HeightPlane { height: state.support_y - start.y, gradient },
            step_height: settings.step_height,
            dt: self.dt,
            mode: VerticalMode::Walk {
                gradient: state.gradient,
                is_wedged,
                snap_distance,
                lean_height: self.get_lean_height(),
            },
        }
    }

    /// How far the terrain holds the feet above itself, in metres.
    #[inline]
    fn get_lean_height(&self) -> f32 {
        let state = &*self.state;
        let terrain = self.scene.terrain.filter(|_| state.stance == Stance::OnTerrainEdge);
        let height =
            terrain.and_then(|terrain| terrain.height_at(state.position_xz.x, state.position_xz.y));
        height.map_or(0.0, |height| {
            (state.position_y - height).clamp(0.0, self.shape.segment_bottom_y)
        })
    }

    /// Applies `result`, and returns its displacement.
    #[inline]
    fn finish_walk(&mut self, request: &MoveRequest, result: &MoveResult, is_idle: bool) -> Vector {
        let Some(ground) = &result.ground else { return Vector::ZERO };
        // Only the terrain's height is exact. An idle character must not follow the noise of others.
        let is_exact = ground.collider.is_none() && ground.stance != Stance::Wedged;
        let tolerance = CREASE_TOLERANCE_SKINS * get_skin_width(request.start);
        let gradient = self.state.gradient;
        self.stand_on(ground);
        if is_idle && !is_exact && result.position.distance(request.start) <= tolerance {
            return request.displacement;
        }
        self.set_position(result.position);
        if !self.candidates.is_empty() {
            self.report_step(request.start, gradient, ground);
        }
        self.state.residual_xz = result.displacement.xz() - (result.position - request.start).xz();
        result.displacement
    }

    /// Reports the height change since `start` that neither `start_gradient` nor `ground` explains.
    pub(super) fn report_step(
        &mut self,
        start: Vector,
        start_gradient: Vec2,
        ground: &GroundContact,
    ) {
        let displacement = self.state.get_position() - start;
        let [first, second] =
            [start_gradient, ground.gradient].map(|gradient| gradient.dot(displacement.xz()));
        let height = displacement.y - displacement.y.clamp(first.min(second), first.max(second));
        if height.abs() > MIN_STEP_RADII * self.shape.radius {
            self.step.stepped_height += height;
        }
    }

    /// Keeps the position after a move that found no free one, if that position is still valid.
    #[cold]
    fn stop_walk(&mut self, time: f32) {
        self.state.residual_xz = Vec2::ZERO;
        if !self.try_stand(time) {
            let has_moved = self.resolve_penetration();
            let is_held =
                !has_moved && (self.state.is_crushed || self.state.stance == Stance::Wedged);
            if !is_held && !self.try_stand(time) {
                self.state.stance = Stance::Airborne;
            }
        }
    }

    /// Stands on the ground at the current XZ. Returns false if there is none with room for the body.
    fn try_stand(&mut self, time: f32) -> bool {
        self.update_candidates(0.0);
        let request = self.create_walk_request(Vec2::ZERO, time);
        let query = self.get_query(ContactFilter::All);
        let result = move_and_slide(&query, &request, &mut Constraints::default());
        result.map(|result| self.finish_walk(&request, &result, true)).is_ok()
    }

    /// Ends a spawn, on the ground if the feet are on it, and otherwise in the air.
    pub fn stand_if_supported(&mut self) {
        // A character that the game has moved along the ground stays on it.
        let settings = &self.parameters.settings;
        let depth = if self.state.is_grounded() && settings.snap_to_ground {
            settings.snap_distance
        } else {
            0.0
        };
        self.state.stance = Stance::Airborne;
        self.state.support_y = self.state.position_y;
        self.update_candidates(0.0);
        let query = self.get_query(ContactFilter::All);
        let displacement = Vector::NEG_Y * (depth + CREASE_TOLERANCE_SKINS * query.skin_width);
        let request = self.create_free_request(displacement);
        if self.state.vertical_velocity <= 0.0
            && let Ok(MoveResult { position, ground: Some(ground), .. }) =
                move_and_slide(&query, &request, &mut Constraints::default())
        {
            self.set_position(position);
            self.stand_on(&ground);
        }
    }

    /// Makes the substep as a fall that starts along the slope, but never upwards.
    #[cold]
    fn walk_off_ground(&mut self, motion: &HorizontalMotion) -> bool {
        let min_velocity = -self.shape.max_gradient * motion.mean_velocity.length();
        // A wall may have kept the character slower than its input.
        let slope_velocity = fast_max(
            self.state.gradient.dot(motion.mean_velocity),
            self.state.gradient.dot(motion.initial_velocity),
        );
        self.state.vertical_velocity = fast_min(fast_max(slope_velocity, min_velocity), 0.0);
        self.state.stance = Stance::Airborne;
        // A landing in the same substep is no landing for the game.
        let (landed, start) = (self.step.landed, self.state.position_xz);
        let can_continue = self.fall(motion, Some(motion.mean_velocity.length() * motion.time));
        self.step.landed = landed;
        let displacement = self.state.position_xz - start;
        let is_deflected =
            displacement.distance(motion.mean_velocity * motion.time) > self.get_touch_tolerance();
        if self.state.is_grounded() && is_deflected {
            self.state.input_velocity = displacement / motion.time - self.state.external_velocity;
        }
        can_continue
    }
}
