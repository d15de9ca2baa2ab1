//! The data of one tick, and the changes of state that are common to all movement modes.

use rapier3d::geometry::ColliderHandle;
use rapier3d::parry::bounding_volume::Aabb;

use super::base::ReferenceFrame;
use super::constraints::Constraints;
use super::ground_probe::GroundContact;
use super::steep_ground::get_support_reach;
use crate::math::{Vec3Swizzles, Vector, fast_max};
use crate::model::{CharacterShape, Layer, MovementState, Parameters};
use crate::query::{
    Candidate, CandidateKind, Candidates, Contact, ContactFilter, ContactKind, Cylinder,
    Neighbours, QueryContext, Vicinity, get_skin_width,
};
use crate::terrain::TerrainSource;
use crate::{Hit, Scene, Step};

/// The candidates cover this much more than a move's reach, for rounding errors, in body radii.
const VOLUME_MARGIN_RADII: f32 = 0.05;

pub(crate) struct MoveContext<'s, 'a> {
    pub parameters: &'s Parameters,
    pub scene: &'s Scene<'a>,
    pub state: &'s mut MovementState,
    pub step: &'s mut Step,
    /// The length of the tick, in seconds.
    pub dt: f32,
    /// What has carried the character in this tick.
    pub(super) frame: Option<ReferenceFrame>,
    pub shape: CharacterShape,
    /// The collider that a climber holds.
    pub held_collider: Option<ColliderHandle>,
    /// True if anything but a character has blocked a move in this tick.
    pub(super) has_hit_wall: bool,
    pub candidates: &'s mut Candidates<'a>,
    /// All the other characters in the volume of `candidates`.
    pub neighbours: &'s mut Neighbours,
}

impl<'s, 'a> MoveContext<'s, 'a> {
    #[inline(always)]
    pub fn new(
        parameters: &'s Parameters,
        scene: &'s Scene<'a>,
        state: &'s mut MovementState,
        step: &'s mut Step,
        vicinity: &'s mut Vicinity<'a>,
        dt: f32,
    ) -> Self {
        let shape = parameters.get_shape(state.is_crouching, state.height_scale);
        Self {
            parameters,
            scene,
            state,
            step,
            dt,
            frame: None,
            shape,
            held_collider: None,
            has_hit_wall: false,
            candidates: &mut vicinity.candidates,
            neighbours: &mut vicinity.neighbours,
        }
    }

    #[inline(always)]
    pub fn get_query(&self, filter: ContactFilter) -> QueryContext<'_> {
        QueryContext {
            terrain: self.scene.terrain,
            candidates: self.candidates,
            neighbours: self.neighbours,
            materials: self.scene.materials,
            filter,
            shape: &self.shape,
            layer: self.state.layer,
            edge: self.parameters.settings.edge,
            skin_width: get_skin_width(self.state.get_position()),
        }
    }

    /// Makes the candidates complete for a move of up to `reach` metres, with its step or snap.
    #[inline(always)]
    pub fn update_candidates(&mut self, reach: f32) {
        if self.scene.has_obstacles() {
            self.cover_volume(get_move_volume(self.parameters, &self.shape, self.state, reach));
        }
    }

    /// True if the candidates are complete for the body with its feet at `position`.
    #[inline]
    pub(super) fn has_candidates_for(&self, position: Vector) -> bool {
        let body = Cylinder::new(position, self.shape.radius, 0.0, self.shape.height);
        !self.scene.has_obstacles() || self.candidates.volume.contains(&body)
    }

    /// Makes the candidates complete for `bounds`.
    pub fn gather_candidates(&mut self, bounds: Aabb) {
        self.cover_volume(Cylinder::from_bounds(&bounds));
    }

    #[inline(always)]
    fn cover_volume(&mut self, volume: Cylinder) {
        let current = &self.candidates.volume;
        if current.get_radius() < 0.0 {
            self.gather_volume(volume);
        } else if !current.contains(&volume) {
            // The tick has several moves, so gather for the next ones too.
            self.gather_volume(volume.add_margin(self.shape.radius));
        }
    }

    #[inline(never)]
    fn gather_volume(&mut self, volume: Cylinder) {
        self.candidates.volume = volume;
        // Kinematic bodies may have passed through, and characters on the same base lag behind.
        let lag = self.frame.as_ref().map_or(0.0, |frame| frame.displacement.length());
        let margin = fast_max(self.scene.max_kinematic_speed * self.dt, lag);
        self.scene.gather_candidates(margin, self.state, self.candidates, self.neighbours);
        if let Some(frame) = &self.frame {
            // The others are where the last tick left them, and their base has moved since.
            for neighbour in
                self.neighbours.iter_mut().filter(|neighbour| frame.includes(neighbour.velocity))
            {
                neighbour.member.position_xz += frame.displacement.xz();
                neighbour.member.segment_y =
                    neighbour.member.segment_y.map(|y| y + frame.displacement.y);
            }
        }
        self.relate_candidates();
    }

    #[inline]
    pub(super) fn relate_candidates(&mut self) {
        if !self.neighbours.is_empty()
            || self.candidates.iter().any(|candidate| candidate.kind != CandidateKind::Fixed)
        {
            self.update_moving_candidates();
        }
    }

    /// Sets the frame of reference. The next query gathers its candidates again.
    pub(super) fn set_frame(&mut self, frame: Option<ReferenceFrame>) {
        (self.frame, self.candidates.volume) = (frame, Cylinder::EMPTY);
    }

    /// Relates the candidates and the neighbours to the frame of reference and the current position.
    pub fn update_moving_candidates(&mut self) {
        let position = self.state.get_position();
        for index in 0..self.candidates.list.len() {
            let candidate = &self.candidates.list[index];
            let is_comoving =
                self.frame.is_some_and(|frame| frame.includes(candidate.get_velocity(position)));
            let is_dynamic = candidate.kind == CandidateKind::Dynamic;
            let contact = is_dynamic.then(|| self.find_contact(candidate)).flatten();
            let candidate = &mut self.candidates.list[index];
            candidate.is_comoving = is_comoving;
            candidate.tolerated_depth = contact.map_or(0.0, |contact| contact.depth);
        }
        self.update_neighbours();
    }

    /// The overlap of `candidate` with the body at its current position.
    pub(super) fn find_contact(&self, candidate: &Candidate) -> Option<Contact> {
        self.candidates.find_contact(candidate, &self.shape, self.state.get_position(), 0.0)
    }

    pub fn find_candidate(&self, handle: Option<ColliderHandle>) -> Option<&Candidate<'a>> {
        let handle = handle?;
        self.candidates.iter().find(|candidate| candidate.handle == handle)
    }

    /// The velocity of a collider at `point`, in the frame of the character's own velocity.
    pub fn get_surface_velocity(&self, collider: Option<ColliderHandle>, point: Vector) -> Vector {
        let candidate = self.find_candidate(collider);
        match candidate.filter(|candidate| candidate.kind != CandidateKind::Fixed) {
            Some(candidate) => candidate.get_velocity(point) - self.get_base_velocity(),
            None => Vector::ZERO,
        }
    }

    /// Moves the feet to `position`, and updates the side of the terrain that they are on.
    #[inline(always)]
    pub fn set_position(&mut self, position: Vector) {
        let state = &mut *self.state;
        (state.position_xz, state.position_y) = (position.xz(), position.y);
        let Some(terrain) = self.scene.terrain else { return };
        if state.layer == Layer::Surface && terrain.has_ground_at(position.xz()) {
            return;
        }
        state.layer = match terrain.height_at(position.x, position.z) {
            Some(height) if position.y >= height => Layer::Surface,
            None if state.layer != Layer::Underground => Layer::Opening,
            _ => Layer::Underground,
        };
    }

    #[inline(always)]
    pub(super) fn stand_on(&mut self, ground: &GroundContact) {
        let state = &mut *self.state;
        (state.stance, state.gradient, state.support_y) =
            (ground.stance, ground.gradient, ground.support_y);
        (state.vertical_velocity, state.residual_y) = (0.0, 0.0);
        (state.base_vertical_velocity, state.slope_vertical_velocity) = (0.0, 0.0);
        state.input_vertical_velocity = 0.0;
        state.collider_material =
            ground.collider.map(|_| self.scene.get_material_index(ground.collider, Vector::ZERO));
        self.step.underfoot = ground.collider;
    }

    /// Lets the next tick start a jump, although the character is not on the ground.
    pub fn allow_jump(&mut self) {
        self.state.coyote_time_left = f32::MIN_POSITIVE;
    }

    pub fn report_hit(&mut self, contact: &Contact) {
        self.has_hit_wall |= contact.kind != ContactKind::Character;
        if let Some(collider) = contact.collider {
            self.step.add_hit(Hit { collider, point: contact.point, normal: contact.normal });
        } else if let Some(TerrainSource::Chunks(chunks)) = self.scene.terrain {
            let behind = contact.point - contact.normal * get_skin_width(contact.point);
            self.step.missing_chunk =
                chunks.find_missing_chunk(behind.xz()).or(self.step.missing_chunk);
        }
    }

    /// Reports each contact as a hit, and the one that most opposes `displacement` as blocking.
    pub(super) fn report_contacts(&mut self, constraints: &Constraints, displacement: Vector) {
        let mut max_opposition = 0.0;
        for contact in constraints.get_contacts() {
            self.report_hit(contact);
            let direction =
                if contact.normal.y < 0.0 { displacement } else { displacement.with_y(0.0) };
            let opposition = -contact.normal.dot(direction);
            if opposition > max_opposition {
                (self.step.blocked, max_opposition) = (Some(contact.normal), opposition);
            }
        }
    }
}

/// The space that a move of up to `reach` metres may touch, with its step or snap.
#[inline(always)]
pub(super) fn get_move_volume(
    parameters: &Parameters,
    shape: &CharacterShape,
    state: &MovementState,
    reach: f32,
) -> Cylinder {
    let settings = &parameters.settings;
    // A move's residual and the rounding of its target add up to one `f32` spacing on each axis.
    let reach = reach + 2.0 * get_skin_width(state.get_position());
    let vertical_reach = reach * fast_max(shape.max_gradient, 1.0);
    let mut below = fast_max(settings.snap_distance, settings.step_height)
        + shape.max_gradient * shape.foot_radius;
    if state.slope_vertical_velocity > 0.0 {
        below += fast_max(state.position_y - state.support_y, 0.0);
    }
    let mut radius = shape.radius;
    if !shape.is_walkable(state.gradient) {
        // A collider outside the body's radius may support feet that are on a steep face.
        radius = fast_max(radius, get_support_reach(shape, settings.step_height));
    }
    let radius = radius + shape.radius * VOLUME_MARGIN_RADII + reach;
    let above = shape.height + settings.step_height;
    Cylinder::new(state.get_position(), radius, -below - vertical_reach, above + vertical_reach)
}

/// A bound on the radius of the volumes that a tick gathers for its substeps, in metres.
pub(crate) fn get_max_query_radius(parameters: &Parameters) -> f32 {
    parameters.upright_shape.radius * (2.0 + 2.0 * VOLUME_MARGIN_RADII)
        + parameters.max_substep_length
}
