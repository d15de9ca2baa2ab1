//! Finds the colliders and the other characters that are near a character.

use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::geometry::{Collider, ColliderHandle, InteractionGroups};
use rapier3d::parry::shape::ShapeType;
use rapier3d::pipeline::{QueryFilter, QueryFilterFlags, QueryPipeline};

use super::bvh::{Leaves, find_leaves};
use super::candidates::Geometry;
use super::{
    Candidate, CandidateKind, Candidates, CharacterGrid, CrowdMember, Cylinder, Neighbour,
    Neighbours, Scene,
};
use crate::model::MovementState;

/// The storage for what is near one character during one tick.
pub(crate) struct Vicinity<'a> {
    pub candidates: Candidates<'a>,
    pub neighbours: Neighbours,
}

impl Vicinity<'_> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { candidates: Candidates::new(), neighbours: Neighbours::new() }
    }
}

impl<'a> Scene<'a> {
    /// Fills `candidates` with the colliders in its volume that block the character of `state`, and
    /// `neighbours` with the other characters there. Those that move are sought within `margin` too.
    #[inline(always)]
    pub(crate) fn gather_candidates(
        &self,
        margin: f32,
        state: &MovementState,
        candidates: &mut Candidates<'a>,
        neighbours: &mut Neighbours,
    ) {
        let volume = candidates.volume.add_margin(margin);
        candidates.list.clear();
        candidates.triangles.clear();
        neighbours.clear();
        if let Some(pipeline) = &self.colliders {
            let mut leaves = Leaves::new();
            if !self.collider_grid.is_some_and(|grid| grid.find_leaves(&volume, &mut leaves)) {
                find_leaves(pipeline.bvh, volume.get_bounds(), usize::MAX, &mut leaves);
            }
            // The order of the broad phase depends on its history, and results must not.
            if leaves.len() > 1 {
                leaves.sort_unstable();
            }
            let is_near = |leaf, volume: &Cylinder| {
                pipeline
                    .bvh
                    .leaf_node(leaf)
                    .is_some_and(|node| volume.get_bounds().intersects_node(node))
            };
            for &leaf in &leaves {
                if let Some((collider, handle)) = pipeline.colliders.get_unknown_gen(leaf)
                    && !self.is_tile(handle, collider)
                    && (state.body.is_none() || collider.parent() != state.body)
                    && (margin == 0.0
                        || is_moving(pipeline, collider)
                        || is_near(leaf, &candidates.volume))
                {
                    add_collider(
                        pipeline,
                        (handle, collider),
                        &volume,
                        state,
                        candidates,
                        neighbours,
                    );
                }
            }
            if neighbours.len() > 1 {
                // A body is represented by its widest capsule. Positive radii order as their bits do.
                neighbours.sort_unstable_by_key(|neighbour| {
                    let collider = neighbour.collider.map(ColliderHandle::into_raw_parts);
                    (get_body_key(neighbour.body), !neighbour.member.radius.to_bits(), collider)
                });
                neighbours.dedup_by_key(|neighbour| neighbour.body);
            }
        }
        if let Some(grid) = self.grid {
            add_grid_neighbours(grid, &volume, state, neighbours);
        }
    }

    #[inline]
    pub(super) fn is_tile(&self, handle: ColliderHandle, collider: &Collider) -> bool {
        self.terrain.is_some_and(|terrain| terrain.owns(handle))
            && collider.shape().shape_type() == ShapeType::HeightField
    }
}

fn is_moving(pipeline: &QueryPipeline, collider: &Collider) -> bool {
    let body = collider.parent().and_then(|parent| pipeline.bodies.get(parent));
    body.is_some_and(RigidBody::is_moving)
}

/// Adds a collider to the list that it belongs in, if it blocks. `volume` includes the margin for
/// bodies that move.
#[inline(never)]
fn add_collider<'a>(
    pipeline: &QueryPipeline<'a>,
    (handle, collider): (ColliderHandle, &'a Collider),
    volume: &Cylinder,
    state: &MovementState,
    candidates: &mut Candidates<'a>,
    neighbours: &mut Neighbours,
) {
    let body = collider.parent().and_then(|parent| pipeline.bodies.get(parent));
    let member = body.and_then(|body| CrowdMember::from_body(collider, body));
    if member.is_some_and(|member| member.priority < state.priority || !member.intersects(volume)) {
        return;
    }
    // The only sensor that blocks is a character's outline, which stands for a solid.
    let filter = QueryFilter {
        flags: pipeline.filter.flags - QueryFilterFlags::EXCLUDE_SENSORS,
        ..pipeline.filter
    };
    let is_blocking = (!collider.is_sensor() || member.is_some() && is_outline(collider))
        && collider.is_enabled()
        && body.is_none_or(RigidBody::is_enabled)
        && state.body.is_none_or(|own_body| collides_with_body(pipeline, collider, own_body))
        && filter.test(pipeline.bodies, handle, collider);
    if !is_blocking {
        return;
    }
    if let Some(character) = member.zip(body) {
        return add_body_neighbour((handle, collider), character, state, neighbours);
    }
    let kind = match body {
        Some(body) if body.is_kinematic() => CandidateKind::Kinematic,
        Some(body) if !body.is_fixed() => CandidateKind::Dynamic,
        _ => CandidateKind::Fixed,
    };
    // A moving body may have passed through the volume.
    let find_swept =
        || is_moving(pipeline, collider).then(|| Geometry::from_bounds(collider, volume))?;
    if let Some(geometry) = candidates.prepare_geometry(collider).or_else(find_swept) {
        let (is_comoving, tolerated_depth) = (false, 0.0);
        candidates.list.push(Candidate {
            handle,
            collider,
            body,
            kind,
            is_comoving,
            tolerated_depth,
            geometry,
        });
    }
}

fn get_body_key(body: Option<RigidBodyHandle>) -> u32 {
    body.map_or(u32::MAX, |body| body.into_raw_parts().0)
}

fn add_body_neighbour(
    (handle, collider): (ColliderHandle, &Collider),
    (member, body): (CrowdMember, &RigidBody),
    state: &MovementState,
    neighbours: &mut Neighbours,
) {
    neighbours.push(Neighbour {
        velocity: body.linvel(),
        body: collider.parent(),
        collider: Some(handle),
        ..Neighbour::new(member, get_body_key(state.body), get_body_key(collider.parent()))
    });
}

/// For a character that has both an entry and a body, the entry decides.
#[inline]
fn add_grid_neighbours(
    grid: &CharacterGrid,
    volume: &Cylinder,
    state: &MovementState,
    neighbours: &mut Neighbours,
) {
    let body_count = neighbours.len();
    grid.for_each_near(
        volume.get_centre_xz(),
        volume.get_radius(),
        state.grid_key,
        |index, entry| {
            let collider = entry.body.and_then(|body| {
                let get_key = |other: &Neighbour| get_body_key(other.body);
                let bodies = &mut neighbours[..body_count];
                let index = bodies.binary_search_by_key(&get_body_key(Some(body)), get_key).ok()?;
                let other = &mut bodies[index];
                other.collider.take_if(|_| other.body == Some(body))
            });
            if entry.member.intersects(volume)
                && entry.member.priority >= state.priority
                && entry.groups.test(state.groups)
            {
                let own_key = state.grid_key.map_or(u32::MAX, |key| key.index);
                neighbours.push(Neighbour {
                    collider,
                    velocity: entry.velocity,
                    ..Neighbour::new(entry.member, own_key, index)
                });
            }
        },
    );
    if body_count > 0 {
        // An entry has taken the collider of each body that it replaces.
        neighbours.retain(|neighbour| neighbour.body.is_none() || neighbour.collider.is_some());
    }
}

/// False if the collision groups of `collider` exclude those of all the solid colliders of `body`.
fn collides_with_body(
    pipeline: &QueryPipeline,
    collider: &Collider,
    body: RigidBodyHandle,
) -> bool {
    let handles = pipeline.bodies.get(body).map_or(&[][..], RigidBody::colliders);
    let own_colliders = handles.iter().filter_map(|&handle| pipeline.colliders.get(handle));
    let mut solid = own_colliders.filter(|own| !own.is_sensor()).peekable();
    solid.peek().is_none()
        || solid.any(|own| own.collision_groups().test(collider.collision_groups()))
}

/// True for the full-size capsule of a character, among the colliders of its body.
pub(crate) fn is_outline(collider: &Collider) -> bool {
    collider.solver_groups() == InteractionGroups::none()
}
