//! One character's movement through one tick.
//!
//! `steering` turns the input into velocities. The tick is divided into substeps, and the file of
//! the current mode turns each into a request to `move_and_slide`. `fast_path` is the early exit
//! for a substep that touches nothing but walkable terrain.

mod base;
mod climbing;
mod constraints;
mod context;
mod crowding;
mod depenetration;
mod descent;
mod falling;
mod fast_path;
mod flying;
mod ground_probe;
mod inspection;
mod modes;
mod move_and_slide;
mod pushing;
mod steep_ground;
mod steering;
mod swimming;
#[cfg(test)]
mod tests;
mod walking;

pub(crate) use self::context::{MoveContext, get_max_query_radius};
#[cfg(feature = "serde")]
pub(crate) use self::descent::MIN_SLIDE_GRADIENT;
use self::fast_path::{FastMove, Rejection, check_isolation, try_plain_tick};
pub(crate) use self::pushing::{get_inverse_mass, get_push_impulse, get_reduced_mass};
pub(crate) use self::steering::take_off;
use self::steering::{HorizontalMotion, Steering, integrate_input, update_jump};
use crate::math::{Vec2, Vec3Swizzles, fast_max};
use crate::model::{MovementState, Parameters, Stance};
use crate::query::{CandidateKind, ContactFilter, QueryContext, Vicinity, get_body_bounds};
use crate::{Input, MovementMode, Scene, Step};

/// Moves `state` through `dt` seconds, and returns the result of `report`. The arguments must be
/// valid, and `dt` must be positive.
///
/// Each branch calls `report` itself, so that the fast path never builds a `Step` in memory.
#[inline(always)]
pub(crate) fn step_character<R>(
    parameters: &Parameters,
    scene: &Scene,
    state: &mut MovementState,
    input: &Input,
    dt: f32,
    report: impl FnOnce(Step) -> R,
) -> R {
    let check_move =
        |planned: &FastMove, _: &_, _: &_| planned.is_gentle.ok_or(Rejection::Obstructed);
    if scene.get_bare_terrain().is_some()
        && try_plain_tick(parameters, scene, state, (input, dt), check_move).is_ok()
    {
        return report(Step::default());
    }
    let mut step = None;
    run_tick(parameters, scene, state, (input, dt), &mut step);
    match step {
        None => report(Step::default()),
        Some(step) => report(step),
    }
}

/// Sets `step` unless the report is the default. Returning it would copy it.
#[inline(never)]
fn run_tick(
    parameters: &Parameters,
    scene: &Scene,
    state: &mut MovementState,
    (input, dt): (&Input, f32),
    step: &mut Option<Step>,
) {
    let mut vicinity = Vicinity::new();
    let result = try_plain_tick(
        parameters,
        scene,
        state,
        (input, dt),
        #[inline(always)]
        |planned, motion, state| {
            check_isolation(parameters, scene, (planned, motion, state), &mut vicinity)
        },
    );
    if let Err(rejection) = result {
        let step = step.insert(Step::default());
        MoveContext::new(parameters, scene, state, step, &mut vicinity, dt)
            .run_full_tick(input, rejection);
    }
}

#[inline(always)]
fn update_heading(scene: &Scene, state: &mut MovementState, input: &Input) {
    if scene.grid.is_some() || state.body.is_some() {
        state.heading = input.velocity.xz().normalize_or_zero();
    }
}

impl MoveContext<'_, '_> {
    /// Makes a tick for which `try_plain_tick` has returned `rejection`.
    #[inline(never)]
    fn run_full_tick(&mut self, input: &Input, rejection: Rejection) {
        let (terrain, position_xz) = (self.scene.terrain, self.state.position_xz);
        if let Some(index) = terrain.and_then(|terrain| terrain.find_missing_chunk(position_xz)) {
            self.step.missing_chunk = Some(index);
            return;
        }
        // A copy of every `Input` would stall on the caller's stores.
        let converted;
        let input = if input.is_displacement {
            std::hint::cold_path();
            converted = Input { velocity: input.get_velocity(self.dt), ..*input };
            &converted
        } else {
            input
        };
        if self.state.stance == Stance::PendingSpawn || self.state.was_moved {
            self.spawn_character();
        }
        let (initial_mode, was_grounded) = (self.state.get_mode(), self.state.is_grounded());
        self.step.jumped = update_jump(self.parameters, self.state, input, self.dt);
        if input.crouch && !self.state.is_crouching {
            self.state.is_crouching = true;
            self.shape = self.parameters.get_shape(true, self.state.height_scale);
        }
        update_heading(self.scene, self.state, input);
        self.relate_candidates();
        self.follow_base();
        if self.step.jumped && initial_mode == MovementMode::Climbing {
            self.push_off_face();
        }
        let start = self.state.get_position();
        self.run_substeps(input, was_grounded, rejection);
        self.update_squeeze(start, input.velocity.xz());
        self.update_height(input.crouch);
        self.update_base();
        self.report_effort(input.velocity.xz());
        if self.state.get_mode() != initial_mode {
            self.step.previous_mode = Some(initial_mode);
        }
    }

    /// Moves a character that the game has placed out of the geometry, and reports nothing of that.
    #[cold]
    fn spawn_character(&mut self) {
        let (mut step, mut vicinity) = (Step::default(), Vicinity::new());
        let Self { parameters, scene, dt, .. } = *self;
        let mut context =
            MoveContext::new(parameters, scene, self.state, &mut step, &mut vicinity, dt);
        context.resolve_penetration();
        if !context.state.is_weightless() {
            context.stand_if_supported();
        }
        context.state.was_moved = false;
        context.update_base();
    }

    #[inline(always)]
    fn run_substeps(&mut self, input: &Input, mut was_grounded: bool, rejection: Rejection) {
        let mut time_left = self.dt;
        while time_left > 0.0 {
            self.update_mode(input);
            self.inherit_surface_velocity(was_grounded);
            let steering = self.get_steering(input);
            was_grounded = self.state.is_grounded();
            let (mut motion, reach) = self.plan_substep(input, &steering, time_left);
            let is_first = time_left == self.dt;
            if motion.time < time_left
                && is_first
                && self.state.stance == Stance::Airborne
                && self.try_undivided_fall(&steering)
            {
                break;
            }
            time_left -= motion.time;
            self.update_candidates(reach);
            let is_repeat = rejection == Rejection::Obstructed && motion.time == self.dt;
            if !is_repeat && self.try_early_exit(&motion) {
                continue;
            }
            if is_first && !self.resolve_overlaps(reach) {
                return;
            }
            motion.apply_to(self.state);
            motion.mean_velocity = self.add_sidestep(motion.mean_velocity);
            let can_continue = match self.state.stance {
                Stance::Flying => self.fly(&motion, input),
                Stance::Swimming => self.swim(&motion, input),
                Stance::Climbing => self.climb(input.velocity, motion.time),
                Stance::Airborne | Stance::Sliding => self.fall(&motion, None),
                _ => self.walk(&motion),
            };
            if !can_continue {
                break;
            }
        }
        self.inherit_surface_velocity(was_grounded);
    }

    /// The input under the material of the ground.
    #[inline(always)]
    fn get_steering(&self, input: &Input) -> Steering {
        let mut steering =
            Steering { is_exact: input.is_displacement, ..Steering::new(input.velocity.xz()) };
        if self.scene.materials.is_some() && self.state.is_grounded() {
            steering.apply_material(&self.get_ground_material(), self.parameters.settings.gravity);
        }
        steering
    }

    /// A character that has just left a conveyor keeps its velocity.
    #[inline(always)]
    fn inherit_surface_velocity(&mut self, was_grounded: bool) {
        if self.scene.materials.is_some() && was_grounded && !self.state.is_grounded() {
            self.state.external_velocity += Vec2::from(self.get_ground_material().surface_velocity);
        }
    }

    fn get_ground_material(&self) -> crate::Material {
        let get_terrain_index = || self.scene.get_material_index(None, self.state.get_position());
        self.scene.get_material(self.state.collider_material.unwrap_or_else(get_terrain_index))
    }

    /// The motion of the next substep within `time_left` seconds, and a bound on its length.
    #[inline(always)]
    fn plan_substep(
        &self,
        input: &Input,
        steering: &Steering,
        time_left: f32,
    ) -> (HorizontalMotion, f32) {
        let motion = integrate_input(self.parameters, self.state, steering, time_left);
        let mut max_speed = motion.get_max_speed();
        if self.state.is_weightless() {
            max_speed += self.get_max_weightless_speed(input);
        } else if !self.state.is_grounded() {
            max_speed = fast_max(max_speed, self.get_max_descent_speed(time_left));
        }
        let length = max_speed * time_left;
        if length <= self.parameters.max_substep_length {
            return (motion, length);
        }
        let time = time_left / (length / self.parameters.max_substep_length).ceil();
        (integrate_input(self.parameters, self.state, steering, time), max_speed * time)
    }

    /// On bare terrain, `try_plain_tick` makes a fall in one move. It does not apply at the border of
    /// a chunk, where the result must be the same.
    #[cold]
    fn try_undivided_fall(&mut self, steering: &Steering) -> bool {
        self.scene.get_bare_terrain().is_some()
            && self.try_early_exit(&integrate_input(self.parameters, self.state, steering, self.dt))
    }

    #[inline(always)]
    fn try_early_exit(&mut self, motion: &HorizontalMotion) -> bool {
        let (shape, materials) = (&self.shape, self.scene.materials);
        if FastMove::is_eligible(self.state)
            && self.candidates.is_empty()
            && self.neighbours.is_empty()
            && self.frame.is_none()
            && materials.is_none_or(|table| table.get_lowest_max_gradient() >= shape.max_gradient)
            && let Some(terrain) = self.scene.terrain
            && let Some(planned) = FastMove::plan(self.parameters, terrain, self.state, motion)
            && planned.is_clear(terrain, shape)
        {
            planned.apply(shape, self.state, motion);
            return true;
        }
        false
    }

    /// Ends a crouch and grows to the target height, unless that would overlap something overhead.
    #[inline]
    fn update_height(&mut self, is_crouch_held: bool) {
        let MovementState { is_crouching, height_scale, target_height_scale, .. } = *self.state;
        if (is_crouching, height_scale) != (is_crouch_held, target_height_scale)
            && self.has_headroom(is_crouch_held, target_height_scale)
        {
            (self.state.is_crouching, self.state.height_scale) =
                (is_crouch_held, target_height_scale);
        }
    }

    fn has_headroom(&mut self, is_crouching: bool, height_scale: f32) -> bool {
        let (position, shape) =
            (self.state.get_position(), &self.parameters.get_shape(is_crouching, height_scale));
        self.gather_candidates(get_body_bounds(shape, position));
        let query = QueryContext { shape, ..self.get_query(ContactFilter::ExceptSoft) };
        let mut dynamic =
            self.candidates.iter().filter(|candidate| candidate.kind == CandidateKind::Dynamic);
        query.find_deepest_contact(position).is_none()
            && !dynamic.any(|candidate| {
                self.candidates
                    .find_contact(candidate, shape, position, 0.0)
                    .is_some_and(|contact| contact.is_ceiling())
            })
    }
}
