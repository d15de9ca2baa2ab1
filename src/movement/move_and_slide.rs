//! The one function that moves a character through geometry.
//!
//! It tests the target. If something blocks it, that contact becomes a plane, and the next target
//! is the nearest point that satisfies all the planes so far. It only ever returns a position that
//! it has tested to be free.

use super::constraints::{Constraint, Constraints, Crease, GLIDE_GAIN};
use super::ground_probe::{GroundContact, GroundProbe, probe_ground, probe_lift};
use super::steep_ground::{INSET_FRACTION, find_cliff_tangent};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height};
use crate::model::Stance;
use crate::query::{Contact, ContactKind, QueryContext, SupportEdges};
use crate::solver::{CollisionPlane, HeightPlane, MAX_PLANES};

/// The most positions that one move tests.
const MAX_ITERATIONS: usize = MAX_PLANES;

/// The most edges that lift the capsule at one position.
const MAX_LIFTS: usize = 3;

/// The distance by which a crease may shift a character that it holds, in skin widths.
pub(super) const CREASE_TOLERANCE_SKINS: f32 = 10.0;

/// How a move finds its height.
#[derive(Clone, Copy)]
pub(super) enum VerticalMode {
    /// Follows the ground.
    Walk {
        /// The gradient under the feet at the start.
        gradient: Vec2,
        /// True if a crease holds the character at the start.
        is_wedged: bool,
        /// The highest edge that the capsule rolls off without a fall, in metres.
        snap_distance: f32,
        /// How far the feet start above the terrain, in metres. A lean is derived from the ground under
        /// the feet, so that ground is sought this much deeper.
        lean_height: f32,
    },
    /// Moves without gravity, and follows walkable ground that is in the way.
    Weightless {
        /// True if a steep face deflects the move upwards.
        can_ascend: bool,
    },
    /// Moves freely, and stops on walkable ground.
    Fall {
        /// The displacement from gravity alone, along the current slope in a slide.
        ballistic: Vector,
        /// The same with the input added.
        total: Vector,
    },
}

/// A move of at most one substep.
#[derive(Clone, Copy)]
pub(super) struct MoveRequest {
    pub start: Vector,
    /// The desired displacement. For a walk, its Y is the deepest at which ground is followed.
    pub displacement: Vector,
    /// The longest horizontal displacement that the move may have, in metres.
    pub max_length: f32,
    /// The ground from which steps are measured, relative to `start`.
    pub step_reference: HeightPlane,
    pub step_height: f32,
    /// The time in seconds for which a rising collider may have overtaken the feet.
    pub dt: f32,
    pub mode: VerticalMode,
}

#[derive(Clone, Copy)]
pub(super) struct MoveResult {
    pub position: Vector,
    /// The displacement before `position` was rounded.
    pub displacement: Vector,
    /// Always present after a walk.
    pub ground: Option<GroundContact>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MoveError {
    /// A walk has no ground at its target.
    Unsupported,
    /// No free position was found.
    Blocked,
}

/// What a test found at one position.
enum PositionTest {
    Free(MoveResult),
    Blocked(Constraint),
    /// Blocked, with no direction to slide in.
    Obstructed,
    Unsupported,
}

/// Moves as near to the target as the geometry allows, and adds what it met to `constraints`, which
/// must be empty.
#[inline]
pub(super) fn move_and_slide(
    query: &QueryContext,
    request: &MoveRequest,
    constraints: &mut Constraints,
) -> Result<MoveResult, MoveError> {
    let (mut offset, mut crease) = (request.displacement, None);
    let mut support_edges = SupportEdges::default();
    for _ in 0..MAX_ITERATIONS {
        let (test, ground_y) =
            test_position(query, request, offset, crease.as_ref(), &mut support_edges);
        let constraint = match test {
            PositionTest::Free(result) if offset == request.displacement => return Ok(result),
            PositionTest::Free(result) => {
                let is_valid = is_valid_slide(query, request, offset, constraints);
                return if is_valid { Ok(result) } else { Err(MoveError::Blocked) };
            }
            PositionTest::Unsupported => return Err(MoveError::Unsupported),
            PositionTest::Obstructed if offset.xz() == Vec2::ZERO => break,
            PositionTest::Obstructed => {
                // A nearer position is either free, or meets the face that leads to the obstruction.
                (offset, crease) = (at_height(offset.xz() * 0.5, offset.y), None);
                continue;
            }
            PositionTest::Blocked(constraint) => constraint,
        };
        if constraint.contact.is_with_terrain() && constraints.cliff_tangent.is_none() {
            constraints.cliff_tangent = Some(find_cliff_tangent(query, request));
        }
        constraints.add(constraint);
        crease = constraints.find_crease(query, request, ground_y - request.start.y);
        let solution = constraints.solve(request, crease.as_ref());
        offset = solution.ok_or(MoveError::Blocked)?;
    }
    Err(MoveError::Blocked)
}

/// False if `actual` is too long, which only an overlap at the start explains. Except for a
/// fall, it is also false unless the move ends nearer to its target than a projection would. So under a constant
/// input a character never returns to an earlier position.
fn is_valid_slide(
    query: &QueryContext,
    request: &MoveRequest,
    actual: Vector,
    constraints: &Constraints,
) -> bool {
    let (length, cliff_tangent) =
        (actual.xz().length(), constraints.cliff_tangent.unwrap_or_default());
    let assistance = cliff_tangent * (GLIDE_GAIN * cliff_tangent.dot(request.displacement.xz()));
    let target = request.displacement + at_height(assistance, 0.0);
    let is_nearer =
        |target: Vector, actual: Vector| target.distance_squared(actual) <= target.length_squared();
    let is_short_enough = length <= request.max_length + query.skin_width;
    match request.mode {
        VerticalMode::Fall { .. } => is_short_enough,
        VerticalMode::Weightless { .. } => is_short_enough && is_nearer(target, actual),
        VerticalMode::Walk { is_wedged, .. } => {
            // A boundary's plane is uncertain by its inset, so a shorter slide may be in either direction.
            let is_noise =
                length < INSET_FRACTION * request.max_length && constraints.has_boundary();
            is_short_enough && !is_noise && is_nearer(target.with_y(0.0), actual.with_y(0.0))
                || is_wedged && length <= CREASE_TOLERANCE_SKINS * query.skin_width
        }
    }
}

/// Tests the displacement `offset`. Also returns the world Y of the ground there, or else the lowest
/// that the request allows.
#[inline]
fn test_position(
    query: &QueryContext,
    request: &MoveRequest,
    offset: Vector,
    crease: Option<&Crease>,
    support_edges: &mut SupportEdges,
) -> (PositionTest, f32) {
    let mut position = request.start + offset;
    if let VerticalMode::Walk { lean_height, .. } = request.mode {
        position.y -= lean_height;
    }
    let test = match probe_ground(query, request, position, support_edges) {
        GroundProbe::Ground(ground) => {
            return (test_on_ground(query, request, offset, ground, support_edges), ground.height);
        }
        GroundProbe::NoGround => test_off_ground(query, request, offset, crease),
        GroundProbe::Blocked(constraint) => PositionTest::Blocked(constraint),
        GroundProbe::TooHigh => PositionTest::Obstructed,
        GroundProbe::Unsupported => PositionTest::Unsupported,
    };
    (test, request.start.y + request.displacement.y)
}

#[inline]
fn test_on_ground(
    query: &QueryContext,
    request: &MoveRequest,
    offset: Vector,
    mut ground: GroundContact,
    support_edges: &mut SupportEdges,
) -> PositionTest {
    let mut lift_count = 0;
    loop {
        let position = (request.start + offset).with_y(ground.height);
        let Some(contact) = query.find_deepest_contact(position) else {
            if position.y < request.start.y + offset.y {
                return PositionTest::Unsupported;
            }
            return PositionTest::Free(MoveResult {
                position,
                displacement: offset,
                ground: Some(ground),
            });
        };
        match probe_lift(query, request, position, &ground, &contact, support_edges) {
            GroundProbe::Ground(lifted) if lift_count < MAX_LIFTS => {
                (ground, lift_count) = (lifted, lift_count + 1)
            }
            GroundProbe::Blocked(constraint) => return PositionTest::Blocked(constraint),
            GroundProbe::Unsupported => return PositionTest::Unsupported,
            _ => return constrain_along_ground(query, request, position, &ground, contact),
        }
    }
}

#[inline]
fn test_off_ground(
    query: &QueryContext,
    request: &MoveRequest,
    offset: Vector,
    crease: Option<&Crease>,
) -> PositionTest {
    let position = request.start + offset;
    if matches!(request.mode, VerticalMode::Walk { is_wedged: false, .. }) && crease.is_none() {
        return PositionTest::Unsupported;
    }
    if let Some(contact) = query.find_deepest_contact(position) {
        return PositionTest::Blocked(Constraint::new(
            contact,
            position - request.start,
            query.skin_width,
        ));
    }
    if matches!(request.mode, VerticalMode::Walk { .. }) && crease.is_none() {
        return PositionTest::Unsupported;
    }
    let ground = crease.map(|crease| stand_in_crease(crease, position));
    PositionTest::Free(MoveResult { position, displacement: offset, ground })
}

fn stand_in_crease(crease: &Crease, position: Vector) -> GroundContact {
    GroundContact::new(Stance::Wedged, position.y, crease.surface.gradient, crease.contact.collider)
}

/// Turns a `contact` of a character that is on `ground` into a wall.
fn constrain_along_ground(
    query: &QueryContext,
    request: &MoveRequest,
    position: Vector,
    ground: &GroundContact,
    contact: Contact,
) -> PositionTest {
    let offset = position - request.start;
    let constraint = Constraint::new(contact, offset, query.skin_width);
    let restrict = |surface: HeightPlane| {
        constraint
            .plane
            .restrict_to(&surface)
            .filter(|wall| wall.get_separation(offset) < -query.skin_width / 2.0)
    };
    // A blocked move ends near its start, so the ground there is the best estimate.
    let at_start = match request.mode {
        VerticalMode::Walk { gradient, .. } => restrict(HeightPlane { height: 0.0, gradient }),
        _ => None,
    };
    if let Some(wall) =
        at_start.or_else(|| restrict(HeightPlane::from_point(offset, ground.gradient)))
    {
        return PositionTest::Blocked(Constraint { wall: Some(wall), ..constraint });
    }
    // The body is parallel to the face under the feet. In a crease, that leads to the other side.
    if let VerticalMode::Walk { is_wedged: true, .. } = request.mode
        && let Some(wall) = restrict(HeightPlane::new_horizontal(offset.y))
    {
        return PositionTest::Blocked(Constraint { wall: Some(wall), ..constraint });
    }
    // A ceiling is parallel to the ground. If a ledge led under it, that ledge is the wall.
    let (normal, distance) = at_height(-ground.ledge_offset, 0.0).normalize_and_length();
    if distance > 0.0 {
        let limit = normal.dot(offset) + query.shape.foot_radius - distance + query.skin_width;
        let contact = Contact { kind: ContactKind::Boundary, ..contact };
        return PositionTest::Blocked(Constraint::from_wall(
            contact,
            CollisionPlane::new(normal, limit),
        ));
    }
    // The body may rest on the face that the feet went down.
    let is_descent = offset.y < -query.shape.max_gradient * offset.xz().length() - query.skin_width;
    if is_descent && contact.normal.y > 0.0 {
        PositionTest::Unsupported
    } else {
        PositionTest::Obstructed
    }
}
