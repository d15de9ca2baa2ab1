//! The rules for feet on a face that is steeper than `max_slope`.
//!
//! The feet may be on such a face within one step of walkable ground. That area is a function of the
//! position, so a walk slides along its boundary as along a wall, and cannot oscillate across it.

use rapier3d::glamx::Vec4;

use super::constraints::Constraint;
use super::ground_probe::{GroundContact, GroundProbe};
use super::move_and_slide::{MoveRequest, VerticalMode};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min, normal_of};
use crate::model::{CharacterShape, Stance};
use crate::query::{Contact, ContactKind, QueryContext, SupportEdges, SupportRange, Surface};
use crate::solver::CollisionPlane;

/// The inset of a plane from the curved boundary of the supported area, as a fraction of the move.
/// It lets a slide along that boundary converge in one iteration.
pub(super) const INSET_FRACTION: f32 = 0.01;

/// A cliff's tangent fades in as the smoothed gradient grows between these fractions of the slope
/// limit.
const CLIFF_FRACTIONS: [f32; 2] = [0.25, 0.5];

/// The same for the cosine between the move and the tangent. Assistance near head-on would make a
/// blocked character oscillate.
const GLIDE_COSINES: [f32; 2] = [0.52, 0.66];

/// A walk descends a face if its cosine with the fall line is above this.
const MIN_DESCENT_COSINE: f32 = 0.1;

/// How far a descent stays on the ground below its last support, as a multiple of `step_height`.
const MAX_DESCENT_STEPS: f32 = 4.0;

/// A support has its full height over this multiple of the run of a step at `max_slope`. Above 1,
/// it is mostly the height that bounds the area, and that boundary has the fewest corners.
const RUN_FACTOR: f32 = 1.15;

/// The distance over which a support fades out, as a fraction of that.
const FADE_FRACTION: f32 = 0.5;

/// How far the feet are outside the area that one surface supports.
#[derive(Clone, Copy)]
struct Margin {
    /// The height beyond the limit, in metres.
    excess: f32,
    /// The gradient of `excess` with respect to the position.
    outward: Vec2,
}

/// Decides what the steep `face`, which is at or above `position`, does to the feet.
pub(super) fn probe_steep_ground(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    face: &Surface,
    edges: &mut SupportEdges,
) -> GroundProbe {
    let (on_face, offset) = (position.with_y(face.height), position - request.start);
    let create_contact = || {
        let normal = normal_of(face.gradient);
        Contact {
            collider: face.collider,
            ..Contact::new(normal, (face.height - position.y) * normal.y, on_face)
        }
    };
    let face_plane =
        || GroundProbe::Blocked(Constraint::new(create_contact(), offset, query.skin_width));
    let VerticalMode::Walk { is_wedged, .. } = request.mode else { return face_plane() };
    let create_boundary = |normal, distance| {
        let contact = Contact { kind: ContactKind::Boundary, ..create_contact() };
        GroundProbe::Blocked(Constraint::from_wall(contact, CollisionPlane::new(normal, distance)))
    };
    let desired = request.displacement.xz();
    let support = find_descent_support(query, request, face)
        .map_or_else(|| find_support(query, request, on_face, face, edges), Ok);
    match support {
        Ok(support_y) => {
            let ground = GroundContact::from_surface(Stance::OnSteepGround, face);
            GroundProbe::Ground(GroundContact { support_y, ..ground })
        }
        Err(_) if is_wedged => face_plane(),
        Err(_) if desired.dot(face.gradient) <= 0.0 && offset.xz().dot(face.gradient) <= 0.0 => {
            GroundProbe::Unsupported
        }
        Err(margin) if margin.outward == Vec2::ZERO => {
            // Where only the material makes the face steep, the cell's side is the boundary.
            let terrain = query
                .terrain
                .filter(|_| query.shape.is_walkable(face.gradient) && face.collider.is_none());
            let crossing = terrain
                .and_then(|terrain| terrain.find_cell_crossing(request.start.xz(), position.xz()));
            crossing.map_or(GroundProbe::TooHigh, |(normal, distance)| {
                create_boundary(at_height(normal, 0.0), query.skin_width - distance)
            })
        }
        Err(margin) => {
            let (inward, slope) = at_height(-margin.outward, 0.0).normalize_and_length();
            let inset = query.skin_width + INSET_FRACTION * request.max_length;
            create_boundary(inward, inward.dot(offset) + margin.excess / slope + inset)
        }
    }
}

/// A walk down `face` keeps its last support for a few steps' height. This hysteresis keeps a run
/// down a rough slope from leaving the ground at each steep triangle.
fn find_descent_support(
    query: &QueryContext,
    request: &MoveRequest,
    face: &Surface,
) -> Option<f32> {
    let support_y = request.start.y + request.step_reference.height;
    let descent = -request.displacement.xz().dot(face.gradient);
    let is_descending = face.height < request.start.y
        && request.max_length > query.skin_width
        && descent > MIN_DESCENT_COSINE * request.max_length * face.gradient.length();
    let is_near = (-MAX_DESCENT_STEPS * request.step_height..=request.step_height)
        .contains(&(face.height - support_y));
    (is_descending && is_near).then_some(support_y)
}

/// The horizontal distance over which a support has its full `max_height`, in metres.
fn get_support_run(shape: &CharacterShape, max_height: f32) -> f32 {
    RUN_FACTOR * fast_min(max_height / shape.max_gradient, shape.radius)
}

/// The largest horizontal distance from the feet to a support, in metres.
#[inline]
pub(super) fn get_support_reach(shape: &CharacterShape, max_height: f32) -> f32 {
    (1.0 + FADE_FRACTION) * get_support_run(shape, max_height)
}

/// The world Y of the highest walkable surface that supports feet at `position` on `face`.
/// If none does, returns the margin of the one that comes nearest.
///
/// A surface supports feet within `step_height` of its nearest point vertically. That limit holds
/// over the horizontal run of such a step at `max_slope`, and then fades to zero.
fn find_support(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    face: &Surface,
    edges: &mut SupportEdges,
) -> Result<f32, Margin> {
    let max_height = request.step_height + query.skin_width;
    let run = get_support_run(query.shape, max_height);
    let fade_gradient = max_height / (FADE_FRACTION * run);
    let reach = get_support_reach(query.shape, max_height) + request.max_length;
    let range = SupportRange {
        origin: request.start,
        reach,
        max_height: max_height
            + (position.y - request.start.y).abs()
            + reach * query.shape.max_gradient,
        max_gradient: query.get_max_gradient(face.collider, position),
    };
    // A higher surface is not a step from the last support.
    let max_step = fast_max(max_height, query.shape.max_gradient * request.max_length);
    let max_support_height =
        request.start.y - position.y + (request.step_reference.height + max_step);
    // The cost of a support is negative, and falls with its height. That of any other is its excess.
    let get_costs = |height: Vec4, distance: Vec4| {
        let excess = height.abs() - max_height + (distance - run).max(Vec4::ZERO) * fade_gradient;
        let cost = Vec4::select(excess.cmple(Vec4::ZERO), -2.0 * max_height - height, excess);
        Vec4::select(height.cmple(Vec4::splat(max_support_height)), cost, Vec4::INFINITY)
    };
    let no_support = Margin { excess: f32::MAX, outward: Vec2::ZERO };
    let (cost, surface) =
        query.find_best_support(position, &range, edges, get_costs).ok_or(no_support)?;
    if cost < 0.0 {
        return Ok(surface.height);
    }
    let distance = surface.offset.length();
    let fade =
        if distance > run { surface.offset * (fade_gradient / distance) } else { Vec2::ZERO };
    let side = (position.y - surface.height).signum();
    Err(Margin { excess: cost, outward: (face.gradient - surface.height_gradient) * side - fade })
}

/// The direction of the smoothed contour at the start of a move, on the side of its displacement.
/// Its length fades from 1 to 0 as the terrain flattens, and as the move turns head-on.
///
/// A cliff that is oblique to the grid has a jagged foot. A move keeps its speed along this
/// direction, so that single triangles do not stop it.
pub(super) fn find_cliff_tangent(query: &QueryContext, request: &MoveRequest) -> Vec2 {
    let can_glide = matches!(
        request.mode,
        VerticalMode::Walk { is_wedged: false, .. } | VerticalMode::Fall { .. }
    );
    let gradient =
        get_smoothed_gradient(query, request.start.xz()).filter(|_| can_glide).unwrap_or_default();
    let (tangent, slope) = gradient.perp().normalize_and_length();
    let desired = request.displacement.xz();
    let cosine = tangent.dot(desired) / desired.length();
    let fade_in = |value: f32, [start, end]: [f32; 2]| {
        fast_min(fast_max((value - start) / (end - start), 0.0), 1.0)
    };
    let weight = fade_in(slope / query.shape.max_gradient, CLIFF_FRACTIONS)
        * fade_in(cosine.abs(), GLIDE_COSINES);
    tangent * weight.copysign(tangent.dot(desired))
}

/// The terrain's gradient by central differences over one cell, or over the radius if that is more.
fn get_smoothed_gradient(query: &QueryContext, position_xz: Vec2) -> Option<Vec2> {
    let terrain = query.terrain?;
    let spacing = Vec2::from(terrain.cell_size()).max(Vec2::splat(query.shape.radius));
    let get_difference = |offset: Vec2| {
        let [ahead, behind] = [position_xz + offset, position_xz - offset];
        Some(terrain.height_at(ahead.x, ahead.y)? - terrain.height_at(behind.x, behind.y)?)
    };
    let differences = [get_difference(spacing * Vec2::X)?, get_difference(spacing * Vec2::Y)?];
    Some(Vec2::from(differences) / (2.0 * spacing))
}
