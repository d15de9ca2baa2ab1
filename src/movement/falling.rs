//! Movement off the ground: jumps, falls and slides.

use super::constraints::Constraints;
use super::context::MoveContext;
use super::descent::Descent;
use super::ground_probe::GroundContact;
use super::move_and_slide::{MoveRequest, MoveResult, VerticalMode, move_and_slide};
use super::steering::{BallisticStep, HorizontalMotion};
use crate::MAX_SPEED;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min};
use crate::model::{CharacterShape, MovementState, Parameters, Stance};
use crate::query::{ContactFilter, HORIZONTAL_TOLERANCE, get_skin_width};
use crate::solver::{CollisionPlane, HeightPlane, Planes, clip_velocity};

/// A plane is touched within this distance, in skin widths.
const TOUCH_TOLERANCE_SKINS: f32 = 2.0;

impl MoveContext<'_, '_> {
    /// Falls for one substep, by at most `max_length` metres horizontally if that is given.
    /// Returns false if further substeps cannot move the character.
    pub(super) fn fall(&mut self, motion: &HorizontalMotion, max_length: Option<f32>) -> bool {
        let (settings, state) = (&self.parameters.settings, &*self.state);
        // Along a slope the acceleration is g·sin θ, and its vertical part is g·sin² θ.
        let sine_squared = get_descent_sine_squared(state);
        let (initial_velocity, gravity) =
            (state.vertical_velocity, settings.gravity * state.gravity_scale * sine_squared);
        let terminal_speed = settings.terminal_speed * sine_squared.sqrt();
        let arc = BallisticStep::new(initial_velocity, gravity, terminal_speed, motion.time);
        let carried = self.get_carried_velocity() * motion.time;
        let desired = at_height(
            motion.mean_velocity * motion.time + state.residual_xz,
            arc.height_delta + (state.slope_vertical_velocity * motion.time + state.residual_y),
        ) - carried;
        self.state.vertical_velocity = arc.final_velocity;
        self.step.underfoot = None;

        let (start, mut constraints) = (self.state.get_position(), Constraints::default());
        let Some(result) = self.solve_fall(desired, max_length, &mut constraints) else {
            return self.stop_fall();
        };
        self.set_position(result.position);
        let residual = result.displacement - (result.position - start);
        (self.state.residual_xz, self.state.residual_y) = (residual.xz(), residual.y);

        let descent = self.apply_contacts(&constraints, desired, &result);
        if let Some(ground) = result.ground.or(descent.get_support()) {
            // The velocity where the arc met the ground, if that was before the end of the substep.
            let drop = start.y - result.position.y;
            let speed_squared = initial_velocity * initial_velocity + 2.0 * gravity * drop;
            self.land(&ground, fast_max(arc.final_velocity, -fast_max(speed_squared, 0.0).sqrt()));
        } else {
            self.update_slide(&descent);
            self.update_slope_velocity();
        }
        true
    }

    /// As `get_max_fall_speed`, with the motion of a slide and of the frame of reference.
    #[inline]
    pub(super) fn get_max_descent_speed(&self, time: f32) -> f32 {
        let state = &*self.state;
        let speed =
            get_max_fall_speed(self.parameters, state, time) + self.get_carried_velocity().length();
        if state.stance == Stance::Sliding {
            speed / fast_min(state.gradient.length(), 1.0)
        } else {
            speed
        }
    }

    /// A request to move by `displacement` with no slide and no step.
    pub(super) fn create_free_request(&self, displacement: Vector) -> MoveRequest {
        MoveRequest {
            start: self.state.get_position(),
            displacement,
            max_length: displacement.length() + self.get_touch_tolerance(),
            step_reference: HeightPlane::new_horizontal(fast_max(displacement.y, 0.0)),
            step_height: 0.0,
            dt: self.dt,
            mode: VerticalMode::Fall { ballistic: Vector::Y * displacement.y, total: displacement },
        }
    }

    fn solve_fall(
        &mut self,
        desired: Vector,
        walk_length: Option<f32>,
        constraints: &mut Constraints,
    ) -> Option<MoveResult> {
        let total = self.state.add_slide(desired.xz(), desired.y);
        let mode =
            VerticalMode::Fall { ballistic: self.state.add_slide(Vec2::ZERO, desired.y), total };
        // The rounded top of another character only pushes sideways, however gentle it is.
        let tolerance = if self.neighbours.is_empty() {
            self.get_touch_tolerance()
        } else {
            self.shape.foot_radius
        };
        let max_length =
            walk_length.unwrap_or(fast_max(total.length(), desired.length()) + tolerance);
        let request = MoveRequest { mode, max_length, ..self.create_free_request(desired) };
        self.move_ballistic(&request, ContactFilter::All, constraints).or_else(|| {
            // Retry the vertical move without other characters, so that they cannot act as support.
            self.report_contacts(&std::mem::take(constraints), desired);
            (self.state.input_velocity, self.state.external_velocity) = (Vec2::ZERO, Vec2::ZERO);
            let max_length = walk_length.unwrap_or(desired.y.abs() + self.shape.foot_radius);
            let request =
                MoveRequest { max_length, ..self.create_free_request(Vector::Y * desired.y) };
            self.move_ballistic(&request, ContactFilter::ExceptCharacters, constraints)
        })
    }

    /// A slope may deflect a fall past the reach that the candidates were gathered for. The move is
    /// then repeated with those for its whole length.
    #[inline]
    fn move_ballistic(
        &mut self,
        request: &MoveRequest,
        filter: ContactFilter,
        constraints: &mut Constraints,
    ) -> Option<MoveResult> {
        let result = move_and_slide(&self.get_query(filter), request, constraints).ok()?;
        if self.has_candidates_for(result.position) {
            return Some(result);
        }
        self.update_candidates(request.max_length);
        *constraints = Constraints::default();
        move_and_slide(&self.get_query(filter), request, constraints).ok()
    }

    /// Handles a character that can move neither up nor down.
    #[cold]
    fn stop_fall(&mut self) -> bool {
        let vertical_velocity = self.state.vertical_velocity;
        (self.state.vertical_velocity, self.state.slope_vertical_velocity) = (0.0, 0.0);
        if !self.resolve_penetration() && !self.state.is_crushed && vertical_velocity < 0.0 {
            let ground =
                GroundContact::new(Stance::Wedged, self.state.position_y, Vec2::ZERO, None);
            self.land(&ground, vertical_velocity);
        }
        false
    }

    /// Reports the contacts, removes the velocity into them, and returns the way down along them.
    fn apply_contacts(
        &mut self,
        constraints: &Constraints,
        desired: Vector,
        result: &MoveResult,
    ) -> Descent {
        if constraints.is_empty() {
            return Descent::Vertical;
        }
        self.report_contacts(constraints, desired);
        let clip = |velocity| self.clip_to_walls(velocity, constraints, result.displacement);
        let (velocity, external_velocity) =
            (clip(self.state.get_horizontal_velocity()), clip(self.state.external_velocity));
        (self.state.input_velocity, self.state.external_velocity) =
            (velocity - external_velocity, external_velocity);
        if result.ground.is_some() {
            return Descent::Vertical;
        }
        let descent = self.classify_descent(constraints, desired, result);
        if !matches!(descent, Descent::Supported(_)) {
            self.clip_vertical_velocity(constraints, result.displacement);
        }
        descent
    }

    /// Removes the part of a horizontal `velocity` that goes into the sides and slopes that are touched
    /// at `displacement`. A side that recedes may be followed at its own velocity.
    #[inline]
    pub(super) fn clip_to_walls(
        &self,
        velocity: Vec2,
        constraints: &Constraints,
        displacement: Vector,
    ) -> Vec2 {
        if velocity == Vec2::ZERO {
            return Vec2::ZERO;
        }
        let mut walls = Planes::new();
        for constraint in constraints.get_touching(displacement, self.get_touch_tolerance()) {
            let contact = &constraint.contact;
            if (constraint.wall.is_some() || !contact.is_ceiling())
                && let Some(normal) =
                    constraint.get_active_plane().normal.with_y(0.0).try_normalize()
            {
                let speed = self.get_surface_velocity(contact.collider, contact.point).dot(normal);
                walls.push(CollisionPlane {
                    velocity: normal * fast_min(speed, 0.0),
                    ..CollisionPlane::new(normal, 0.0)
                });
            }
        }
        clip_velocity(at_height(velocity, 0.0), &walls).xz()
    }

    pub(super) fn get_touch_tolerance(&self) -> f32 {
        TOUCH_TOLERANCE_SKINS * get_skin_width(self.state.get_position())
    }

    fn clip_vertical_velocity(&mut self, constraints: &Constraints, displacement: Vector) {
        let touching = constraints.get_touching(displacement, self.get_touch_tolerance());
        let planes: Planes = touching
            .map(|constraint| CollisionPlane {
                velocity: self
                    .get_surface_velocity(constraint.contact.collider, constraint.contact.point),
                ..constraint.plane
            })
            .collect();
        let state = &mut *self.state;
        let before = state.vertical_velocity + state.slope_vertical_velocity;
        let clip = |horizontal| clip_velocity(state.add_slide(horizontal, before), &planes).y;
        let after = fast_min(clip(Vec2::ZERO), clip(state.get_horizontal_velocity()));
        let after = fast_min(after, fast_max(before, 0.0));
        if planes.iter().any(|plane| plane.normal.y.abs() > HORIZONTAL_TOLERANCE) && after != before
        {
            (state.vertical_velocity, state.slope_vertical_velocity) = (after, 0.0);
        }
    }

    /// Lands on `ground`, unless the character rises faster than that does.
    fn land(&mut self, ground: &GroundContact, vertical_velocity: f32) {
        let (settings, position) = (&self.parameters.settings, self.state.get_position());
        let material =
            self.scene.get_material(self.scene.get_material_index(ground.collider, position));
        let ground_velocity = self.get_surface_velocity(ground.collider, position)
            + at_height(material.surface_velocity.into(), 0.0);
        let state = &mut *self.state;
        let vertical_velocity = vertical_velocity + state.slope_vertical_velocity;
        let velocity =
            state.add_slide(state.get_horizontal_velocity(), vertical_velocity) - ground_velocity;
        let impact_speed = ground.gradient.dot(velocity.xz()) - velocity.y;
        if impact_speed < 0.0 && velocity.y > 0.0 {
            state.stance = Stance::Airborne;
            return;
        }
        // A slide keeps its speed along the new ground.
        let deflection = if state.stance == Stance::Sliding {
            impact_speed / (1.0 + ground.gradient.length_squared())
        } else {
            0.0
        };
        let velocity = velocity - at_height(ground.gradient * deflection, 0.0);
        // Friction during the impact, with the coefficient that gives `skid_deceleration` at rest.
        let impact_speed = fast_max(impact_speed, 0.0);
        let friction = impact_speed
            * fast_min(
                settings.skid_deceleration / settings.gravity,
                material.traction.unwrap_or(f32::MAX),
            );
        let skid_speed = fast_max(state.external_velocity.length() - friction, 0.0);
        state.external_velocity =
            (state.external_velocity - ground_velocity.xz()).clamp_length_max(skid_speed);
        state.input_velocity =
            (velocity.xz() - state.external_velocity).clamp_length_max(MAX_SPEED);
        self.step.landed = Some(fast_max(impact_speed, self.step.landed.unwrap_or(0.0)));
        self.end_carried_motion();
        self.stand_on(ground);
    }

    fn update_slope_velocity(&mut self) {
        if self.state.slope_vertical_velocity == 0.0 {
            return;
        }
        let (query, position) = (self.get_query(ContactFilter::All), self.state.get_position());
        let heights = self.state.support_y - self.parameters.settings.step_height..position.y;
        let highest = query
            .find_highest_surface(position, 0.0, heights)
            .or_else(|| query.find_terrain_surface(position.xz(), position.y, position.y));
        let shape = &self.shape;
        limit_slope_velocity(
            self.state,
            shape,
            highest.map(|surface| (surface.height, surface.gradient)),
        );
    }
}

/// An upper bound on the vertical speed of a fall within `time` seconds, in m/s.
#[inline]
pub(super) fn get_max_fall_speed(parameters: &Parameters, state: &MovementState, time: f32) -> f32 {
    let settings = &parameters.settings;
    let final_velocity = fast_max(
        state.vertical_velocity - settings.gravity * state.gravity_scale * time,
        -settings.terminal_speed,
    );
    fast_max(state.vertical_velocity.abs(), final_velocity.abs()) + state.slope_vertical_velocity
}

/// An uphill jump keeps the slope's vertical velocity only while the `ground` under it, which is a
/// height and a gradient, is walkable and rises as fast. So it never gains more than one jump on it.
#[inline]
pub(super) fn limit_slope_velocity(
    state: &mut MovementState,
    shape: &CharacterShape,
    ground: Option<(f32, Vec2)>,
) {
    let walkable = ground.filter(|&(_, gradient)| shape.is_walkable(gradient));
    let (height, gradient) = walkable.unwrap_or((state.support_y, Vec2::ZERO));
    let limit = fast_max(gradient.dot(state.get_horizontal_velocity()), 0.0);
    (state.slope_vertical_velocity, state.support_y) =
        (fast_min(state.slope_vertical_velocity, limit), height);
}

/// The squared sine of the angle at which gravity moves the character down.
#[inline]
fn get_descent_sine_squared(state: &MovementState) -> f32 {
    let slope_squared = state.gradient.length_squared();
    if state.stance == Stance::Sliding { slope_squared / (1.0 + slope_squared) } else { 1.0 }
}
