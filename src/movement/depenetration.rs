//! Overlaps that the character did not cause: spawns, moving bodies and terrain edits.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use rapier3d::parry::bounding_volume::BoundingVolume;
use smallvec::SmallVec;

use super::constraints::Constraint;
use super::context::MoveContext;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, normal_of};
use crate::model::{Edge, Layer, Stance};
use crate::query::{
    CandidateKind, Contact, ContactFilter, QueryContext, Surface, get_body_bounds, get_skin_width,
};
use crate::solver::{CollisionPlane, MAX_PLANES, Planes, solve_planes};

/// The search for an exit from a solid tries distances of 1, 2, 4 … body radii, this many in all.
const SEARCH_RING_COUNT: u32 = 7;

/// The bisections that then refine the distance.
const SEARCH_BISECTION_COUNT: u32 = 8;

const SEARCH_DIRECTIONS: [Vector; 9] = [
    Vector::X,
    Vector::NEG_X,
    Vector::Z,
    Vector::NEG_Z,
    Vector::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    Vector::new(-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    Vector::new(FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    Vector::new(-FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    Vector::Y,
];

impl MoveContext<'_, '_> {
    /// Applies what moving bodies and terrain edits have done since the last tick, and updates the
    /// candidates for a move of `reach` metres. Returns false if the character is crushed.
    #[inline]
    pub(super) fn resolve_overlaps(&mut self, reach: f32) -> bool {
        let has_kind = |kind| self.candidates.iter().any(|candidate| candidate.kind == kind);
        let has_kinematic = has_kind(CandidateKind::Kinematic);
        let is_overrun = has_kinematic && self.follow_sweeps();
        if has_kinematic || self.state.is_crushed || self.find_burial_height().is_some() {
            self.resolve_penetration();
        }
        self.step.crushed |= is_overrun;
        let has_soft_overlap =
            self.candidates.iter().any(|candidate| candidate.tolerated_depth > 0.0)
                || self.neighbours.iter().any(|neighbour| neighbour.tolerated_depth > 0.0);
        if has_soft_overlap && !self.state.is_crushed {
            self.yield_to_soft_overlaps();
        }
        if self.state.is_crushed {
            self.state.set_weightless_velocity(Vector::ZERO, Vector::ZERO);
        }
        self.update_candidates(reach);
        !self.state.is_crushed
    }

    /// Lets a kinematic body that moved by more than a substep push the character along its path.
    /// A slower one leaves an ordinary overlap. Returns true if the character could not give way.
    fn follow_sweeps(&mut self) -> bool {
        let (shape, position) = (&self.shape, self.state.get_position());
        let frame_velocity = self.frame.map_or(Vector::ZERO, |frame| frame.velocity);
        let base = self.state.base.map(|base| base.body);
        let sweeps = self.candidates.iter().filter_map(|candidate| {
            let (body, velocity) = (candidate.collider.parent(), candidate.get_velocity(position));
            let travel = (velocity - frame_velocity) * self.dt;
            let is_fast = candidate.kind == CandidateKind::Kinematic
                && body != base
                && velocity != Vector::ZERO
                && travel.length() > self.parameters.max_substep_length;
            Some((
                is_fast.then(|| candidate.find_sweep_displacement(shape, position, travel))??,
                body,
            ))
        });
        let longest = sweeps.max_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
        longest.is_some_and(|(displacement, body)| {
            self.displace_to(position + displacement, ContactFilter::ExceptComoving(body));
            let normal = displacement.normalize();
            let is_overrun = (position + displacement - self.state.get_position()).dot(normal)
                > self.shape.foot_radius;
            if is_overrun && !self.state.is_crushed {
                (self.state.is_crushed, self.state.crush_normal) = (true, normal);
            }
            is_overrun
        })
    }

    /// Moves horizontally out of dynamic bodies and other characters, by at most one radius a tick.
    fn yield_to_soft_overlaps(&mut self) {
        let (shape, position) = (&self.shape, self.state.get_position());
        let dynamic = self.candidates.iter().filter(|candidate| candidate.tolerated_depth > 0.0);
        let dynamic = dynamic.filter_map(|candidate| {
            let contact = self.find_contact(candidate)?;
            let away = (position - candidate.collider.translation()).xz().normalize_or(Vec2::X);
            // The character's own body stops a dynamic body, which would otherwise drive it along.
            let dead_band = if self.state.body.is_some() { shape.foot_radius } else { 0.0 };
            Some((contact, contact.normal.xz().normalize_or(away), contact.depth - dead_band))
        });
        let characters = self.neighbours.iter().filter(|neighbour| neighbour.tolerated_depth > 0.0);
        let characters = characters.filter_map(|neighbour| {
            let contact = neighbour.find_contact(shape, position)?;
            Some((contact, contact.normal.xz(), self.get_yield_distance(neighbour, contact.depth)))
        });
        let mut planes = SmallVec::<CollisionPlane, 8>::new();
        let mut contacts = SmallVec::<Contact, 8>::new();
        for (contact, direction, distance) in dynamic.chain(characters).filter(|push| push.2 > 0.0)
        {
            let plane = CollisionPlane::new(at_height(direction, 0.0), distance);
            planes.push(CollisionPlane { push_limit: distance, ..plane });
            contacts.push(contact);
        }
        let displacement =
            solve_planes(Vector::ZERO, &planes).unwrap_or_default().clamp_length_max(shape.radius);
        contacts.iter().for_each(|contact| self.report_hit(contact));
        if displacement != Vector::ZERO {
            self.displace_to(position + displacement, ContactFilter::ExceptSoft);
        }
    }

    /// The terrain's height, if the character is under it and not in a cave.
    #[inline(always)]
    fn find_burial_height(&self) -> Option<f32> {
        let position = self.state.get_position();
        let height = self.scene.terrain?.height_at(position.x, position.z)?;
        let is_solid =
            self.state.layer == Layer::Surface || height < position.y + self.shape.segment_top_y;
        (is_solid && height > position.y).then_some(height)
    }

    /// Moves the character to the nearest free position on its own side of every surface, or marks
    /// it as crushed. Returns true if it moved.
    #[cold]
    pub(super) fn resolve_penetration(&mut self) -> bool {
        let initial = self.state.get_position();
        self.move_onto_terrain();
        let (start, mut contacts) = (self.state.get_position(), ArrayVec::new());
        // Rising terrain must not lift the character through a ceiling.
        let is_through_ceiling = !self.is_placed()
            && self.create_query_at(initial, start).crosses_collider(initial, start);
        let free_position = self
            .project_out_of_overlaps(start, &mut contacts)
            .filter(|&position| self.is_on_own_side(position - start))
            .or_else(|| self.can_search_for_exit(&contacts).then(|| self.search_for_exit(start))?)
            .filter(|_| !is_through_ceiling);
        contacts.iter().for_each(|contact| self.report_hit(contact));
        let state = &mut *self.state;
        state.crush_normal = match (free_position, contacts.first()) {
            (Some(_), _) => Vector::ZERO,
            _ if state.is_crushed => state.crush_normal,
            (None, Some(contact)) if !is_through_ceiling => contact.normal,
            (None, _) => Vector::NEG_Y,
        };
        (state.is_crushed, self.step.crushed) = (free_position.is_none(), free_position.is_none());
        self.set_position(free_position.unwrap_or(if is_through_ceiling {
            initial
        } else {
            start
        }));
        self.state.support_y += self.state.position_y - initial.y;
        self.update_moving_candidates();
        self.state.get_position() != initial
    }

    /// True if the game has just put the character here, so that it has no side to keep.
    fn is_placed(&self) -> bool {
        self.state.stance == Stance::PendingSpawn || self.state.was_moved
    }

    /// Once a crushing surface has passed the character's axis, its contact points to its far side.
    fn is_on_own_side(&self, exit: Vector) -> bool {
        let tolerance = get_skin_width(self.state.get_position());
        !self.state.is_crushed
            || exit.dot(self.state.crush_normal) >= -tolerance && exit.length() <= self.shape.radius
    }

    /// Moves the feet inside the grid's walls, and straight up out of solid terrain.
    fn move_onto_terrain(&mut self) {
        let Some(terrain) = self.scene.terrain else { return };
        let is_border_solid = self.parameters.settings.edge == Edge::Wall;
        let position_xz = self.state.position_xz;
        self.state.position_xz = terrain.clamp_position(position_xz, position_xz, is_border_solid);
        let height = self.find_burial_height().unwrap_or(self.state.position_y);
        self.set_position(at_height(self.state.position_xz, height));
    }

    fn create_query_at(&mut self, start: Vector, position: Vector) -> QueryContext<'_> {
        let shape = &self.shape;
        self.gather_candidates(
            get_body_bounds(shape, start).merged(&get_body_bounds(shape, position)),
        );
        self.get_query(ContactFilter::ExceptSoft)
    }

    /// The nearest position that satisfies the planes of all overlaps, which it adds to `contacts`.
    fn project_out_of_overlaps(
        &mut self,
        start: Vector,
        contacts: &mut ArrayVec<Contact, MAX_PLANES>,
    ) -> Option<Vector> {
        let (mut position, mut planes) = (start, Planes::new());
        while !planes.is_full() {
            let query = self.create_query_at(start, position);
            let Some(contact) = find_overlap(&query, position) else {
                return (!query.crosses_collider(start, position)).then_some(position);
            };
            contacts.push(contact);
            planes.push(Constraint::new(contact, position - start, query.skin_width).plane);
            position = start + solve_planes(Vector::ZERO, &planes)?;
        }
        None
    }

    /// True if the character has no side to keep: it has just spawned, the terrain has closed around
    /// it, or its axis is inside a fixed solid.
    fn can_search_for_exit(&self, contacts: &[Contact]) -> bool {
        let is_enclosed = contacts.first().is_some_and(|contact| {
            let candidate = self.find_candidate(contact.collider);
            contact.depth > self.shape.radius
                && candidate.is_some_and(|candidate| candidate.kind == CandidateKind::Fixed)
        });
        let is_in_terrain = self.state.layer != Layer::Underground
            && contacts.iter().all(|contact| contact.collider.is_none());
        !self.state.is_crushed && (is_enclosed || is_in_terrain || self.is_placed())
    }

    /// The nearest free position along any of `SEARCH_DIRECTIONS`.
    fn search_for_exit(&mut self, start: Vector) -> Option<Vector> {
        let radius = self.shape.radius;
        (0..SEARCH_RING_COUNT).find_map(|ring| {
            let distance = radius * (1 << ring) as f32;
            let exits = SEARCH_DIRECTIONS
                .into_iter()
                .filter_map(|direction| self.find_exit(start, direction * distance));
            exits.min_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start)))
        })
    }

    /// If `start + offset` is free, returns a free position as near to `start` as bisection finds.
    fn find_exit(&mut self, start: Vector, offset: Vector) -> Option<Vector> {
        let mut test_fraction = |fraction: f32| {
            let mut position = start + offset * fraction;
            let terrain = self.scene.terrain.filter(|_| self.state.layer != Layer::Underground);
            let height = terrain.and_then(|terrain| terrain.height_at(position.x, position.z));
            position.y = height.map_or(position.y, |height| height.max(position.y));
            let query = self.create_query_at(start, position);
            (!query.crosses_collider(start, position) && find_overlap(&query, position).is_none())
                .then_some(position)
        };
        let (mut exit, mut blocked_fraction, mut free_fraction) = (test_fraction(1.0)?, 0.0, 1.0);
        for _ in 0..SEARCH_BISECTION_COUNT {
            let fraction = f32::midpoint(blocked_fraction, free_fraction);
            match test_fraction(fraction) {
                Some(position) => (exit, free_fraction) = (position, fraction),
                None => blocked_fraction = fraction,
            }
        }
        Some(exit)
    }
}

/// An overlap at `position` with the border, of the body, or of the feet with a surface above them.
pub(super) fn find_overlap(query: &QueryContext, position: Vector) -> Option<Contact> {
    let find_feet_overlap = || {
        let max_y = position.y + query.shape.segment_bottom_y;
        let highest = query.find_highest_surface(position, 0.0, position.y..max_y);
        // Only the terrain's height is exact.
        let get_tolerance =
            |surface: &Surface| surface.collider.map_or(0.0, |_| 2.0 * query.skin_width);
        let surface =
            highest.filter(|surface| surface.height > position.y + get_tolerance(surface))?;
        let normal = normal_of(surface.gradient);
        let contact = Contact::new(
            normal,
            (surface.height - position.y) * normal.y,
            position.with_y(surface.height),
        );
        Some(Contact { collider: surface.collider, ..contact })
    };
    query
        .find_border_contact(position, position)
        .or_else(find_feet_overlap)
        .or_else(|| query.find_deepest_contact(position))
}
