//! The early exit of a move: one height lookup, when the body touches nothing and the terrain
//! under it is walkable. It gives the same bits as `move_and_slide`.

use super::context::get_move_volume;
use super::falling::{get_max_fall_speed, limit_slope_velocity};
use super::steering::{
    BallisticStep, HorizontalMotion, Steering, integrate_input, update_coyote_time,
};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max};
use crate::model::{CharacterShape, Layer, MovementState, Parameters, Stance};
use crate::query::Vicinity;
use crate::terrain::{SurfaceSample, Survey, TerrainSource};
use crate::{Input, Scene};

/// Why `try_plain_tick` did not make a tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rejection {
    /// The tick needs more than one move, or state that this path does not update.
    Ineligible,
    /// The move may touch something.
    Obstructed,
}

/// Makes a whole tick that is one `FastMove`, or changes nothing.
///
/// `check_move` decides last. It gets the move, its horizontal motion, and the state before it.
#[inline(always)]
pub(super) fn try_plain_tick(
    parameters: &Parameters,
    scene: &Scene,
    state: &mut MovementState,
    (input, dt): (&Input, f32),
    check_move: impl FnOnce(&FastMove, &HorizontalMotion, &MovementState) -> Result<(), Rejection>,
) -> Result<(), Rejection> {
    let shape = &parameters.upright_shape;
    let is_plain = input.is_plain_walk()
        && state.is_crouching == input.crouch
        && state.height_scale == state.target_height_scale
        && !state.has_jump_state()
        && FastMove::is_eligible(state);
    let terrain = scene.terrain.filter(|_| is_plain).ok_or(Rejection::Ineligible)?;
    let window =
        terrain.borrow_window(state.position_xz, parameters.max_substep_length + shape.radius);
    let window = window.ok_or(Rejection::Ineligible)?;
    let motion = integrate_input(parameters, state, &Steering::new(input.velocity.xz()), dt);
    let planned =
        FastMove::plan(parameters, window, state, &motion).ok_or(Rejection::Obstructed)?;
    check_move(&planned, &motion, state)?;
    planned.apply(shape, state, &motion);
    super::update_heading(scene, state, input);
    update_coyote_time(parameters, state, dt);
    Ok(())
}

/// Checks that nothing in `scene` but the ground affects `planned`. It may fill `vicinity`.
#[inline(always)]
pub(super) fn check_isolation<'a>(
    parameters: &Parameters,
    scene: &Scene<'a>,
    (planned, motion, state): (&FastMove, &HorizontalMotion, &MovementState),
    Vicinity { candidates, neighbours }: &mut Vicinity<'a>,
) -> Result<(), Rejection> {
    if scene.get_bare_terrain().is_none() {
        let reach = get_reach(parameters, scene, state, motion).ok_or(Rejection::Ineligible)?;
        let shape = parameters.get_shape(state.is_crouching, state.height_scale);
        candidates.volume = get_move_volume(parameters, &shape, state, reach);
        scene.gather_candidates(
            scene.max_kinematic_speed * motion.time,
            state,
            candidates,
            neighbours,
        );
    }
    let is_isolated = candidates.is_empty()
        && neighbours.is_empty()
        && scene
            .terrain
            .is_some_and(|terrain| planned.is_clear(terrain, &parameters.upright_shape));
    is_isolated.ok_or(Rejection::Obstructed)
}

/// A bound on the length of `motion` and its fall, in metres. Returns `None` if it needs substeps, or
/// if anything but a contact in `scene` may affect the tick.
#[inline(always)]
fn get_reach(
    parameters: &Parameters,
    scene: &Scene,
    state: &MovementState,
    motion: &HorizontalMotion,
) -> Option<f32> {
    let mut max_speed = motion.get_max_speed();
    if state.stance == Stance::Airborne {
        if state.has_inherited_velocity() {
            return None;
        }
        max_speed = fast_max(max_speed, get_max_fall_speed(parameters, state, motion.time));
    }
    let is_isolated = state.push.is_none()
        && state.squeeze_time == 0.0
        && scene.materials.is_none()
        && !scene.has_water();
    Some(max_speed * motion.time)
        .filter(|&reach| is_isolated && reach <= parameters.max_substep_length)
}

/// A move on or above walkable terrain. It is valid if the body touches nothing at its end.
#[derive(Clone, Copy)]
pub(super) struct FastMove {
    displacement_xz: Vec2,
    target: Vector,
    ground: SurfaceSample,
    /// True if the steepness pyramid shows that no cliff is near `target`.
    pub is_gentle: bool,
    /// `None` for a walk.
    fall: Option<BallisticStep>,
}

impl FastMove {
    #[inline(always)]
    pub fn is_eligible(state: &MovementState) -> bool {
        matches!(state.stance, Stance::Standing | Stance::Airborne)
            && state.layer == Layer::Surface
            && state.base.is_none()
            && !(state.is_crushed | state.was_moved | state.collider_material.is_some())
    }

    /// `state` must be eligible. Returns `None` if the feet meet anything but walkable ground.
    #[inline(always)]
    pub fn plan(
        parameters: &Parameters,
        terrain: impl Survey,
        state: &MovementState,
        motion: &HorizontalMotion,
    ) -> Option<Self> {
        // Crouching changes nothing that the terrain can touch.
        let (settings, shape) = (&parameters.settings, &parameters.upright_shape);
        let displacement_xz = motion.mean_velocity * motion.time + state.residual_xz;
        if displacement_xz.length_squared() > parameters.max_substep_length.powi(2) {
            return None;
        }
        let target_xz = state.position_xz + displacement_xz;
        let (ground, is_gentle) =
            terrain.survey(target_xz, shape.radius, shape.contact_steepness)?;
        let create_move = |target_y, fall| {
            let target = at_height(target_xz, target_y);
            Self { displacement_xz, target, ground, is_gentle, fall }
        };
        if state.stance == Stance::Standing {
            let height_delta = ground.height - state.position_y;
            let is_free_step = height_delta * height_delta <= parameters.free_step_squared;
            return (is_free_step && shape.is_walkable(ground.gradient))
                .then(|| create_move(ground.height, None));
        }
        let (gravity, terminal_speed) =
            (settings.gravity * state.gravity_scale, settings.terminal_speed);
        let mut arc =
            BallisticStep::new(state.vertical_velocity, gravity, terminal_speed, motion.time);
        arc.height_delta += state.slope_vertical_velocity * motion.time + state.residual_y;
        let target_y = state.position_y + arc.height_delta;
        (target_y > ground.height).then(|| create_move(target_y, Some(arc)))
    }

    /// True if `terrain` does not touch the body at the target.
    #[inline(always)]
    pub fn is_clear(&self, terrain: TerrainSource, shape: &CharacterShape) -> bool {
        self.is_gentle || is_clear_of_cliffs(terrain, shape, self.target.xz(), self.target.y)
    }

    #[inline(always)]
    pub fn apply(
        self,
        shape: &CharacterShape,
        state: &mut MovementState,
        motion: &HorizontalMotion,
    ) {
        let Self { displacement_xz, target, ground, .. } = self;
        motion.apply_to(state);
        if let Some(arc) = self.fall {
            state.residual_y = arc.height_delta - (target.y - state.position_y);
            state.vertical_velocity = arc.final_velocity;
            if state.slope_vertical_velocity > 0.0 {
                limit_slope_velocity(state, shape, Some((ground.height, ground.gradient)));
            }
        } else {
            (state.support_y, state.gradient) = (ground.height, ground.gradient);
        }
        state.residual_xz = displacement_xz - (target.xz() - state.position_xz);
        (state.position_xz, state.position_y) = (target.xz(), target.y);
    }
}

/// True if the terrain does not touch `shape` with its feet at `position_xz` and `y`, and has no hole there.
#[inline(never)]
fn is_clear_of_cliffs(
    terrain: TerrainSource,
    shape: &CharacterShape,
    position_xz: Vec2,
    y: f32,
) -> bool {
    let position = at_height(position_xz, y);
    let centre = position + Vector::Y * shape.terrain_sphere_y;
    terrain.get_window(position.xz(), shape.radius).is_some_and(|terrain| {
        !terrain.has_hole_around(position, shape.radius)
            && terrain.offset_from_ground(centre, shape.radius).is_none()
    })
}
