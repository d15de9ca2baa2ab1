//! The planes that one move has found, and the displacement that satisfies them.

use arrayvec::ArrayVec;

use super::move_and_slide::{MoveRequest, VerticalMode};
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min};
use crate::model::CharacterShape;
use crate::query::{Contact, ContactKind, QueryContext};
use crate::solver::{CollisionPlane, HeightPlane, MAX_PLANES, Planes, find_crease, solve_planes};

/// Two normals with a larger dot product are taken to be from the same curved surface.
const SAME_SURFACE_COSINE: f32 = 0.9;

/// A walk enters a crease only if the cosine between the horizontal normals of its sides is below
/// this. It excludes the corners of low boxes, which are not steps.
const OPPOSING_COSINE: f32 = -0.25;

/// The multiple of the lost tangential displacement that is added to slide past a cliff's triangles.
pub(super) const GLIDE_GAIN: f32 = 3.0;

/// A contact as planes, relative to the start of the move.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub contact: Contact,
    pub plane: CollisionPlane,
    /// For a contact that was found with the feet on the ground: the vertical plane that has the
    /// same effect along that ground.
    pub wall: Option<CollisionPlane>,
}

impl Constraint {
    /// The constraint for a `contact` at the displacement `offset`, with a gap of `skin_width`.
    pub fn new(contact: Contact, offset: Vector, skin_width: f32) -> Self {
        let distance = contact.normal.dot(offset) + contact.depth + skin_width;
        Self { contact, plane: CollisionPlane::new(contact.normal, distance), wall: None }
    }

    /// A constraint that is only the vertical plane `wall`.
    pub fn from_wall(contact: Contact, wall: CollisionPlane) -> Self {
        Self { contact, plane: wall, wall: Some(wall) }
    }

    pub fn get_active_plane(&self) -> &CollisionPlane {
        self.wall.as_ref().unwrap_or(&self.plane)
    }
}

/// A valley between two contacts that is gentle enough to support the character.
#[derive(Clone, Copy)]
pub(super) struct Crease {
    pub surface: HeightPlane,
    pub contact: Contact,
}

#[derive(Default)]
pub(super) struct Constraints {
    list: ArrayVec<Constraint, MAX_PLANES>,
    /// The result of `find_cliff_tangent`, once the terrain has blocked the move.
    pub cliff_tangent: Option<Vec2>,
}

impl Constraints {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn has_boundary(&self) -> bool {
        self.get_contacts().any(|contact| contact.kind == ContactKind::Boundary)
    }

    pub fn get_contacts(&self) -> impl Iterator<Item = &Contact> {
        self.list.iter().map(|constraint| &constraint.contact)
    }

    /// The constraints that are within `tolerance` of the displacement `offset`.
    pub fn get_touching(
        &self,
        offset: Vector,
        tolerance: f32,
    ) -> impl Iterator<Item = &Constraint> {
        let is_touching = move |plane: &CollisionPlane| plane.get_separation(offset) <= tolerance;
        self.list.iter().filter(move |constraint| is_touching(constraint.get_active_plane()))
    }

    /// A tangent plane at a deep overlap may exclude the start, which is free, and pushing the
    /// character back would make it vibrate. So the first plane of a surface is relaxed to contain
    /// the start. If that was too little, the next plane is from a shallow overlap, and is exact.
    pub fn add(&mut self, mut constraint: Constraint) {
        let normal = constraint.get_active_plane().normal;
        let is_same_surface =
            |other: &Constraint| other.get_active_plane().normal.dot(normal) > SAME_SURFACE_COSINE;
        if !self.list.iter().any(is_same_surface) {
            for plane in constraint.wall.iter_mut().chain([&mut constraint.plane]) {
                plane.offset = fast_min(plane.offset, 0.0);
            }
        }
        self.list.push(constraint);
    }

    /// The walkable crease that is highest at the target of `request`, if that is above `min_height`.
    pub fn find_crease(
        &self,
        query: &QueryContext,
        request: &MoveRequest,
        mut min_height: f32,
    ) -> Option<Crease> {
        let VerticalMode::Walk { is_wedged, .. } = request.mode else { return None };
        let (shape, target) = (query.shape, request.displacement.xz());
        let max_height = fast_max(request.step_height, shape.max_gradient * target.length());
        let solids = || self.list.iter().filter(|other| other.contact.kind == ContactKind::Solid);
        let mut highest = None;
        for (index, first) in solids().enumerate() {
            for second in solids().take(index) {
                let normals = [first.plane.normal, second.plane.normal];
                if let Some(surface) = find_crease(&first.plane, &second.plane)
                    && shape.is_walkable(surface.gradient)
                    && (min_height..=max_height).contains(&surface.get_height(target))
                    && if is_wedged {
                        can_wedge(shape, normals)
                    } else {
                        can_enter_crease(shape, normals)
                    }
                {
                    let lower = if normals[0].y > normals[1].y { first } else { second };
                    min_height = surface.get_height(target);
                    // The gap leaves a strip of positive width between the two sides.
                    let surface =
                        HeightPlane { height: surface.height + query.skin_width, ..surface };
                    highest = Some(Crease { surface, contact: lower.contact });
                }
            }
        }
        highest
    }

    /// The displacement nearest to that of `request` that satisfies the constraints. A walk is on
    /// `crease`, or else on the ground where each contact was found.
    pub fn solve(&self, request: &MoveRequest, crease: Option<&Crease>) -> Option<Vector> {
        let solve_on = |surface: HeightPlane| {
            let mut walls = Planes::new();
            self.add_walls(&surface, crease.is_none(), &mut walls)?;
            let result = solve_horizontal(request, &walls, self.cliff_tangent.unwrap_or_default())?;
            Some(at_height(result, surface.get_height(result)))
        };
        let get_planes = || {
            self.list.iter().map(|constraint| *constraint.get_active_plane()).collect::<Planes>()
        };
        let (ballistic, total) = match request.mode {
            VerticalMode::Walk { .. } => {
                let lowest = HeightPlane::new_horizontal(request.displacement.y);
                return solve_on(crease.map_or(lowest, |crease| crease.surface));
            }
            VerticalMode::Weightless { can_ascend: true } => {
                return solve_planes(request.displacement, &get_planes())
                    .map(|result| result.clamp_length_max(request.max_length));
            }
            VerticalMode::Weightless { .. } => (request.displacement, request.displacement),
            VerticalMode::Fall { ballistic, total } => (ballistic, total),
        };
        // The height comes first, and the input cannot raise it, so pushing never climbs a slope.
        let planes = get_planes();
        let mut lowest = solve_planes(ballistic, &planes)?;
        // The input may lead downhill, and a slide may overshoot the bottom of a valley.
        for target in [total, Vector::Y * ballistic.y] {
            if target != ballistic {
                let result = solve_planes(target, &planes)?;
                lowest = if result.y < lowest.y { result } else { lowest };
            }
        }
        let height = fast_min(lowest.y, fast_max(request.displacement.y, 0.0));
        // At the bottom of a crease the free region has no width, and only `lowest` may lie in it.
        let result = solve_on(HeightPlane::new_horizontal(height))
            .or((lowest.y == height).then_some(lowest))?;
        // A gentle plane turns a short descent into a long move sideways, so shorten the descent.
        let length = result.xz().length();
        Some(if length > request.max_length {
            result * (request.max_length / length)
        } else {
            result
        })
    }

    /// Adds the constraints to `walls`, as vertical planes for points on `surface`. Returns `None` if one of them
    /// excludes all of `surface`.
    fn add_walls(
        &self,
        surface: &HeightPlane,
        prefers_own_wall: bool,
        walls: &mut Planes,
    ) -> Option<()> {
        for constraint in &self.list {
            let own_wall = constraint.wall.filter(|_| prefers_own_wall);
            match own_wall.or_else(|| constraint.plane.restrict_to(surface)) {
                Some(wall) => walls.push(wall),
                None if constraint.plane.is_satisfied_by(Vector::Y * surface.height) => {}
                None => return None,
            }
        }
        Some(())
    }
}

/// The displacement nearest to that of `request` within the vertical planes `walls`. It makes up
/// the progress that they took along `cliff_tangent`, as far as the speed allows.
fn solve_horizontal(
    request: &MoveRequest,
    walls: &[CollisionPlane],
    cliff_tangent: Vec2,
) -> Option<Vec2> {
    let solve = |target| solve_planes(at_height(target, 0.0), walls).map(|result| result.xz());
    let desired = request.displacement.xz();
    let mut result = solve(desired)?;
    let loss = (desired - result).dot(cliff_tangent);
    if loss > 0.0 {
        let direction = cliff_tangent.normalize();
        let change = solve(desired + direction * (GLIDE_GAIN * loss))? - result;
        let fraction = fast_min(loss / fast_max(change.dot(direction), 0.0), 1.0);
        result = limit_length(result, result + change * fraction, desired.length());
    }
    if result.length_squared() > request.max_length * request.max_length {
        result = limit_length(solve(Vec2::ZERO)?, result, request.max_length);
    }
    Some(result)
}

/// False for two contacts of the capsule with the same rounded edge, which it slides off.
pub(super) fn can_wedge(shape: &CharacterShape, normals: [Vector; 2]) -> bool {
    normals[0].xz().dot(normals[1].xz()) < 0.0 || are_steep(shape, normals)
}

fn can_enter_crease(shape: &CharacterShape, normals: [Vector; 2]) -> bool {
    let [first, second] = normals.map(|normal| normal.xz().normalize_or_zero());
    first.dot(second) < OPPOSING_COSINE && are_steep(shape, normals)
}

fn are_steep(shape: &CharacterShape, normals: [Vector; 2]) -> bool {
    !normals.iter().any(|&normal| shape.is_walkable_normal(normal))
}

/// The point between `inner` and `outer` whose length is `max_length`, or `inner` if that is longer.
fn limit_length(inner: Vec2, outer: Vec2, max_length: f32) -> Vec2 {
    let (segment, margin) = (outer - inner, max_length * max_length - inner.length_squared());
    if margin <= 0.0 || segment == Vec2::ZERO {
        return inner;
    }
    let (length_squared, projection) = (segment.length_squared(), inner.dot(segment));
    let root = (projection * projection + length_squared * margin).sqrt();
    inner + segment * fast_min((root - projection) / length_squared, 1.0)
}
