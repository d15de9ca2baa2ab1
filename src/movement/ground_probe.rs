//! Finds the ground at one position: the terrain, or a collider under or beside the feet.

use rapier3d::geometry::ColliderHandle;

use super::constraints::Constraint;
use super::move_and_slide::{MoveRequest, VerticalMode};
use super::steep_ground::probe_steep_ground;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min, gradient_of};
use crate::model::Stance;
use crate::query::{
    Contact, HORIZONTAL_TOLERANCE, QueryContext, SupportEdges, SupportRange, Surface,
};
use crate::solver::CollisionPlane;

/// A contact is on the edge of a walkable surface if that is within this many body radii.
const EDGE_TOLERANCE_RADII: f32 = 0.05;

/// The body leans only on faces whose normal has at least this Y. Steeper ones are walls.
const MIN_LEAN_NORMAL_Y: f32 = 0.2;

/// The ground that supports the character.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroundContact {
    pub stance: Stance,
    /// The world Y of the feet.
    pub height: f32,
    pub gradient: Vec2,
    /// The world Y from which the next step is measured.
    pub support_y: f32,
    /// From the feet to the ledge that supports them. It is zero if the ground is directly below.
    pub ledge_offset: Vec2,
    pub collider: Option<ColliderHandle>,
}

impl GroundContact {
    #[inline]
    pub fn new(
        stance: Stance,
        height: f32,
        gradient: Vec2,
        collider: Option<ColliderHandle>,
    ) -> Self {
        Self { stance, height, gradient, support_y: height, ledge_offset: Vec2::ZERO, collider }
    }

    /// `stance` applies unless `surface` spans a hole.
    #[inline]
    pub fn from_surface(stance: Stance, surface: &Surface) -> Self {
        let stance = if surface.is_above_terrain { Stance::OnTerrainEdge } else { stance };
        let ground = Self::new(stance, surface.height, surface.gradient, surface.collider);
        Self { ledge_offset: surface.offset, ..ground }
    }
}

pub(super) enum GroundProbe {
    Ground(GroundContact),
    /// There is no surface at or above the probed height.
    NoGround,
    /// A ledge or a steep face stops the feet.
    Blocked(Constraint),
    /// The surface under the feet is walkable, but too high to reach.
    TooHigh,
    /// The feet are on a steep face, and moving away from its support.
    Unsupported,
}

/// Finds the ground at the XZ of `position`, at or above its Y. `edges` are gathered on first use.
#[inline]
pub(super) fn probe_ground(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    edges: &mut SupportEdges,
) -> GroundProbe {
    let (shape, offset) = (query.shape, (position - request.start).xz());
    if let Some(contact) = query.find_border_contact(position, request.start) {
        return GroundProbe::Blocked(Constraint::new(
            contact,
            position - request.start,
            query.skin_width,
        ));
    }
    let step_limit = get_step_limit(query, request, offset);
    let max_y = fast_max(request.start.y + shape.segment_bottom_y, step_limit);
    let max_span_y = step_limit + shape.max_gradient * offset.length();
    let mut best = query.find_terrain_surface(position.xz(), max_y, max_span_y).map(|surface| {
        (
            surface,
            surface.height <= step_limit || is_on_terrain_slope(query, request, offset, &surface),
        )
    });
    if !query.candidates.is_empty()
        && let Some(constraint) = probe_colliders(query, request, position, max_y, &mut best)
    {
        return GroundProbe::Blocked(constraint);
    }
    match best.filter(|(surface, _)| surface.height >= position.y) {
        None => GroundProbe::NoGround,
        Some((surface, _))
            if surface.gradient.length_squared()
                > query.get_max_gradient(surface.collider, position).powi(2) =>
        {
            probe_steep_ground(query, request, position, &surface, edges)
        }
        Some((surface, true)) => {
            GroundProbe::Ground(GroundContact::from_surface(Stance::Standing, &surface))
        }
        Some((_, false)) => GroundProbe::TooHigh,
    }
}

/// True if walkable slopes alone can lead to the terrain `surface` over the displacement `offset`.
fn is_on_terrain_slope(
    query: &QueryContext,
    request: &MoveRequest,
    offset: Vec2,
    surface: &Surface,
) -> bool {
    let max_height = match request.mode {
        VerticalMode::Walk { .. } => {
            request.step_reference.height + query.shape.max_gradient * offset.length()
        }
        _ => surface.gradient.dot(offset),
    };
    surface.height <= request.start.y + (max_height + query.skin_width)
}

/// The highest world Y that is a step at the displacement `offset`.
#[inline]
fn get_step_limit(query: &QueryContext, request: &MoveRequest, offset: Vec2) -> f32 {
    let reference = &request.step_reference;
    let slope_height = fast_max(reference.gradient.dot(offset), 0.0);
    request.start.y + (reference.height + slope_height + request.step_height + query.skin_width)
}

/// Replaces `best`, which is a surface and whether it is reachable, by any better collider surface.
/// Returns the wall of a ledge that is too high, if the feet move towards one.
fn probe_colliders(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    max_y: f32,
    best: &mut Option<(Surface, bool)>,
) -> Option<Constraint> {
    let (shape, offset) = (query.shape, (position - request.start).xz());
    let mut best_rank = best.map_or(f32::MIN, |(surface, _)| surface.height + query.skin_width);
    let mut high_ledge: Option<Surface> = None;
    let heights = position.y - shape.max_gradient * shape.foot_radius..max_y;
    query.for_each_collider_surface(position, shape.foot_radius, heights, |surface, candidate| {
        let travel = fast_max(candidate.get_velocity(position).y * request.dt, 0.0);
        let slope_limit =
            request.start.y + fast_max(surface.gradient.dot(offset), 0.0) + query.skin_width;
        let limit =
            fast_max(get_step_limit(query, request, offset + surface.offset), slope_limit + travel);
        let (is_reachable, distance) = (surface.height <= limit, surface.offset.length());
        if is_reachable || distance == 0.0 {
            // A ledge ranks as the lowest walkable slope that could lead to it. So a step lifts the
            // feet, and the next triangle of a ramp does not.
            let rank = surface.height - shape.max_gradient * distance;
            if rank > best_rank {
                (best_rank, *best) = (rank, Some((surface, is_reachable)));
            }
        } else if surface.height - surface.gradient.dot(surface.offset) > limit
            && surface.offset.dot(offset) > distance * query.skin_width / 2.0
            && high_ledge.is_none_or(|other| distance < other.offset.length())
        {
            high_ledge = Some(surface);
        }
    });
    high_ledge.map(|ledge| create_ledge_wall(query, position, offset, &ledge))
}

/// The capsule meets a ledge just above `step_height` from above, so the foot stops at its side.
fn create_ledge_wall(
    query: &QueryContext,
    position: Vector,
    offset: Vec2,
    ledge: &Surface,
) -> Constraint {
    let (normal, distance) = at_height(-ledge.offset, 0.0).normalize_and_length();
    let depth = query.shape.foot_radius - distance;
    let point = at_height(position.xz() + ledge.offset, ledge.height);
    let contact = Contact { collider: ledge.collider, ..Contact::new(normal, depth, point) };
    // It only stops the feet. They may start nearer than `foot_radius`, as after a step down.
    let limit = fast_min(normal.xz().dot(offset) + depth + query.skin_width, 0.0);
    Constraint::from_wall(contact, CollisionPlane::new(normal, limit))
}

/// Decides whether a `contact` of the body lifts the feet off `ground`.
pub(super) fn probe_lift(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    ground: &GroundContact,
    contact: &Contact,
    edges: &mut SupportEdges,
) -> GroundProbe {
    let VerticalMode::Walk { gradient, snap_distance, .. } = request.mode else {
        return GroundProbe::NoGround;
    };
    if contact.normal.y < HORIZONTAL_TOLERANCE {
        return GroundProbe::NoGround;
    }
    if query.shape.is_walkable(ground.gradient) && query.shape.is_walkable(gradient) {
        let lifted = find_edge_lift(query, request, position, ground, contact, snap_distance);
        return lifted.map_or(GroundProbe::NoGround, GroundProbe::Ground);
    }
    if contact.collider.is_some() || contact.normal.y < MIN_LEAN_NORMAL_Y {
        return GroundProbe::NoGround;
    }
    // The face that the body leans on replaces the one under the feet. Otherwise the two would form
    // a dead end at each triangle of a cliff's foot.
    let gradient = gradient_of(contact.normal);
    let height = position.y + (contact.depth + query.skin_width) / contact.normal.y;
    let slope_height = query.shape.max_gradient * (position - request.start).xz().length();
    if height > request.start.y + request.step_height + slope_height {
        return GroundProbe::NoGround;
    }
    let face = Surface {
        offset: Vec2::ZERO,
        height,
        gradient,
        height_gradient: gradient,
        collider: None,
        is_above_terrain: true,
    };
    probe_steep_ground(query, request, position, &face, edges)
}

/// If `contact` is the edge of a step, returns the ground on which the capsule just clears it.
/// This happens before a step on a slope, and after a drop that is deeper than `step_height`.
fn find_edge_lift(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    ground: &GroundContact,
    contact: &Contact,
    snap_distance: f32,
) -> Option<GroundContact> {
    let (radius, to_edge) = (query.shape.radius, (contact.point - position).xz());

    let riser =
        contact.point.y - ground.support_y - ground.gradient.dot(to_edge) - query.skin_width;
    let clearance = fast_max(radius * radius - to_edge.length_squared(), 0.0).sqrt();
    let height =
        position.y + clearance - contact.normal.y * (radius - contact.depth) + query.skin_width;
    let height = fast_min(
        height,
        contact.point.y - query.shape.max_gradient * to_edge.length() + query.skin_width,
    );
    let is_step_down = riser <= snap_distance && height <= request.start.y + query.skin_width;
    if riser > request.step_height && !is_step_down {
        return None;
    }
    let (reach, max_gradient) = (radius * EDGE_TOLERANCE_RADII, query.shape.max_gradient);
    let range = SupportRange { origin: contact.point, reach, max_height: reach, max_gradient };
    let get_costs = |height, distance| height * height + distance * distance;
    let nearest =
        query.find_best_support(contact.point, &range, &mut SupportEdges::default(), get_costs);
    let is_walkable_edge =
        nearest.is_some_and(|(distance_squared, _)| distance_squared <= reach * reach);
    let stance = if contact.collider.is_some() { Stance::Standing } else { Stance::OnTerrainEdge };
    is_walkable_edge.then_some(GroundContact {
        stance,
        height,
        collider: contact.collider,
        ..*ground
    })
}
