//! Overlaps of the character's body with the terrain, colliders and other characters.

use rapier3d::geometry::ColliderHandle;
use rapier3d::math::Pose;
use rapier3d::parry::query::{self, ClosestPoints};
use rapier3d::parry::shape::{Capsule, Segment, Shape, Triangle};

use super::polygon::{contains_origin, find_nearest_boundary_point};
use super::prism::Prism;
use super::sub_shapes::{ConvexSubShape, SearchVolume, SubShapeSearch};
use super::triangle_batch::TriangleBatch;
use super::{Candidate, Candidates, ContactFilter, HORIZONTAL_TOLERANCE, QueryContext};
use crate::Terrain;
use crate::math::{Vec2, Vec3Swizzles, Vector, at_height, fast_max, fast_min};
use crate::model::{CharacterShape, Edge, Layer};
use crate::terrain::{Steepness, TerrainSource};

/// An offset shorter than this has no reliable direction, in metres.
const MIN_OFFSET_LENGTH: f32 = 1e-5;

/// A climbable face must reach this far above the feet, in metres.
const MIN_FACE_HEIGHT: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ContactKind {
    /// A surface that can be one side of a supporting crease.
    Solid,
    /// A limit of the walkable area. It forms no walkable crease.
    Boundary,
    /// Another character. It never gives support.
    Character,
}

/// An overlap of the character with a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The unit direction that separates the character from the surface.
    pub normal: Vector,
    /// The distance along `normal` that separates them, in metres.
    pub depth: f32,
    /// The point on the surface, in the world.
    pub point: Vector,
    /// `None` for the terrain and its border.
    pub collider: Option<ColliderHandle>,
    pub kind: ContactKind,
}

impl Contact {
    /// A solid contact with no collider.
    pub fn new(normal: Vector, depth: f32, point: Vector) -> Self {
        Self { normal, depth, point, collider: None, kind: ContactKind::Solid }
    }

    /// True for the terrain and its border.
    pub fn is_with_terrain(&self) -> bool {
        self.collider.is_none() && self.kind != ContactKind::Character
    }

    /// True if `normal` points down more than sideways.
    pub fn is_ceiling(&self) -> bool {
        self.normal.y < -std::f32::consts::FRAC_1_SQRT_2
    }
}

impl QueryContext<'_> {
    /// The deepest overlap of the body with its feet at `position`.
    ///
    /// Leaving the deepest overlap also leaves the seams and internal edges beside it, whose
    /// slanted normals would otherwise deflect the character.
    #[inline]
    pub fn find_deepest_contact(&self, position: Vector) -> Option<Contact> {
        let mut deepest =
            self.terrain.and_then(|terrain| self.find_terrain_contact(terrain, position));
        for candidate in self.get_candidates() {
            let min_depth =
                deepest.map_or(0.0, |contact| contact.depth) + candidate.tolerated_depth;
            if let Some(contact) =
                self.candidates.find_contact(candidate, self.shape, position, min_depth)
            {
                deepest =
                    Some(Contact { depth: contact.depth - candidate.tolerated_depth, ..contact });
            }
        }
        if matches!(self.filter, ContactFilter::All | ContactFilter::ExceptComoving(_)) {
            for neighbour in self.neighbours {
                if let Some(contact) = neighbour.find_contact(self.shape, position)
                    && let depth = contact.depth - neighbour.tolerated_depth
                    && depth > deepest.map_or(0.0, |contact| contact.depth)
                {
                    deepest = Some(Contact { depth, ..contact });
                }
            }
        }
        deepest
    }

    /// The nearest steep face with a climbable material within `reach` of the body at `position`.
    /// The body is taken to start at the feet.
    pub fn find_climbable_face(&self, position: Vector, reach: f32) -> Option<Contact> {
        let (table, radius) = (self.materials?, self.shape.radius);
        let shape = &CharacterShape {
            radius: radius + reach,
            segment_bottom_y: radius,
            terrain_sphere_y: radius,
            overlap_fade_rate: f32::MAX,
            contact_steepness: Steepness::from_squared(0.0),
            ..*self.shape
        };
        let terrain_contact = self.terrain.and_then(|terrain| {
            QueryContext { shape, ..*self }.find_terrain_contact(terrain, position)
        });
        let is_climbable = |collider, point| {
            table
                .get_material(super::get_material_index(self.terrain, Some(table), collider, point))
                .is_climbable
        };
        let climbable = self
            .get_candidates()
            .filter(|candidate| is_climbable(Some(candidate.handle), position));
        let contacts = climbable
            .filter_map(|candidate| self.candidates.find_contact(candidate, shape, position, 0.0));
        let contacts =
            contacts.chain(terrain_contact.filter(|contact| is_climbable(None, contact.point)));
        contacts
            .filter(|contact| !shape.is_walkable_normal(contact.normal) && !contact.is_ceiling())
            .filter(|contact| contact.point.y > position.y + MIN_FACE_HEIGHT)
            .max_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// The contact with the grid's wall or with a missing chunk, if `position` is past it as seen
    /// from `start`.
    #[inline]
    pub fn find_border_contact(&self, position: Vector, start: Vector) -> Option<Contact> {
        let nearest =
            self.terrain?.clamp_position(position.xz(), start.xz(), self.edge == Edge::Wall);
        let inward = nearest - position.xz();
        if inward == Vec2::ZERO {
            return None;
        }
        let axis = if inward.x.abs() > inward.y.abs() { Vec2::X } else { Vec2::Y };
        let (normal, depth) = at_height(inward * axis, 0.0).normalize_and_length();
        Some(Contact::new(normal, depth, position + normal * depth))
    }

    #[inline]
    fn find_terrain_contact(&self, source: TerrainSource, position: Vector) -> Option<Contact> {
        let (shape, is_on_surface) = (self.shape, self.layer == Layer::Surface);
        if is_on_surface
            && source.is_gentle_around(position.xz(), shape.radius, shape.contact_steepness)
        {
            return None;
        }
        let terrain = &*source.get_window(position.xz(), shape.radius)?;
        if is_on_surface && !terrain.has_hole_around(position, shape.radius) {
            // Terrain without holes has no overhangs, so one sphere represents the body.
            let centre = position + Vector::Y * shape.terrain_sphere_y;
            let offset = terrain.offset_from_ground(centre, shape.radius)?;
            let (normal, distance) = offset.normalize_and_length();
            let contact = Contact::new(normal, shape.radius - distance, centre - offset);
            return Some(Contact {
                kind: self.classify_terrain_point(terrain, contact.point),
                ..contact
            });
        }
        self.find_terrain_mesh_contact(terrain, position)
    }

    /// The rim where the grid cuts off a cliff is not a ledge, so it must not support the body.
    fn classify_terrain_point(&self, terrain: &Terrain, point: Vector) -> ContactKind {
        let (min, max) = terrain.extent();
        let is_on_rim = (point.xz() - min).min(max - point.xz()).min_element() < self.skin_width;
        if is_on_rim { ContactKind::Boundary } else { ContactKind::Solid }
    }

    /// Near a hole, in a cave and past the border, the terrain is a triangle mesh like any other.
    #[cold]
    fn find_terrain_mesh_contact(&self, terrain: &Terrain, position: Vector) -> Option<Contact> {
        let shape = self.shape;
        let bottom_y = shape.terrain_sphere_y.min(shape.segment_top_y);
        let mut search = ContactSearch::new(shape, bottom_y, 0.0);
        for triangle in terrain.triangles_around(position, shape.radius) {
            search.visit_triangle(triangle);
        }
        let (min, max) = terrain.extent();
        if self.layer == Layer::Opening && position.xz().clamp(min, max) != position.xz() {
            for triangle in terrain.get_border_walls(position, shape.radius) {
                search.visit_triangle(triangle);
            }
        }
        search.deepest.map(|contact| Contact { point: position + contact.point, ..contact })
    }
}

impl Candidates<'_> {
    /// The deepest overlap of `candidate` with `shape` at `position`, if it is deeper than `min_depth`.
    #[inline]
    pub fn find_contact(
        &self,
        candidate: &Candidate,
        shape: &CharacterShape,
        position: Vector,
        min_depth: f32,
    ) -> Option<Contact> {
        let mut search = ContactSearch::new(shape, shape.segment_bottom_y, min_depth);
        self.search_sub_shapes(candidate, position, &mut search);
        let contact = search.deepest?;
        Some(Contact {
            point: position + contact.point,
            collider: Some(candidate.handle),
            ..contact
        })
    }
}

/// Finds the deepest overlap with the capsule. Points are relative to the feet.
struct ContactSearch<'a> {
    shape: &'a CharacterShape,
    /// Shrinks to the distance of the deepest overlap so far.
    volume: SearchVolume,
    min_depth: f32,
    deepest: Option<Contact>,
}

impl SubShapeSearch for ContactSearch<'_> {
    #[inline]
    fn get_volume(&self) -> &SearchVolume {
        &self.volume
    }

    fn visit(&mut self, sub_shape: &ConvexSubShape) {
        if let Some(contact) = self.find_axis_contact(sub_shape) {
            self.add_contact(contact);
        }
    }

    #[inline]
    fn screen_triangles(&self, batch: &TriangleBatch, origin: Vector) -> u32 {
        batch.find_possible_contacts(&self.volume, origin)
    }

    #[inline]
    fn try_visit_prism(&mut self, prism: &Prism, origin: Vector) -> bool {
        let (bottom_y, top_y) = (prism.min_y - origin.y, prism.max_y - origin.y);
        let axis_y = fast_min(fast_max(bottom_y, self.volume.min_y), self.volume.max_y);
        let height = axis_y - fast_min(fast_max(axis_y, bottom_y), top_y);
        let offset = at_height(prism.get_horizontal_offset(origin.xz()), height);
        if offset.length_squared() > self.volume.radius * self.volume.radius {
            return true;
        }
        self.create_contact(axis_y, offset).map(|contact| self.add_contact(contact)).is_some()
    }
}

impl<'a> ContactSearch<'a> {
    /// The contact of the axis point at height `y`, given the `offset` to it from the nearest point of a shape.
    #[inline]
    fn create_contact(&self, y: f32, offset: Vector) -> Option<Contact> {
        let (distance, point) = (offset.length(), Vector::new(0.0, y, 0.0) - offset);
        (distance > MIN_OFFSET_LENGTH)
            .then(|| Contact::new(offset / distance, self.shape.radius - distance, point))
    }

    #[inline]
    fn add_contact(&mut self, mut contact: Contact) {
        contact.depth -= self.shape.get_ground_overlap(contact.normal, self.volume.min_y);
        if contact.depth > self.min_depth {
            self.volume.radius = fast_max(self.shape.radius - contact.depth, 0.0);
            (self.min_depth, self.deepest) = (contact.depth, Some(contact));
        }
    }

    #[inline]
    fn new(shape: &'a CharacterShape, min_y: f32, min_depth: f32) -> Self {
        let radius = fast_max(shape.radius - min_depth, 0.0);
        let volume = SearchVolume { min_y, max_y: shape.segment_top_y, radius, is_capsule: true };
        Self { shape, volume, min_depth, deepest: None }
    }

    /// The distance to a convex shape is convex along the axis. So if it increases inwards from
    /// one end, that end is the nearest point, and one projection is enough.
    #[inline]
    fn find_axis_contact(&self, sub_shape: &ConvexSubShape) -> Option<Contact> {
        let SearchVolume { min_y, max_y, .. } = self.volume;
        let find_contact_at =
            |y: f32| self.create_contact(y, sub_shape.get_offset_to(Vector::Y * y));
        let bottom = find_contact_at(min_y);
        if bottom.is_some_and(|contact| contact.normal.y > -HORIZONTAL_TOLERANCE) {
            return bottom;
        }
        let top = find_contact_at(max_y);
        if top.is_some_and(|contact| contact.normal.y < HORIZONTAL_TOLERANCE) {
            return top;
        }
        match *sub_shape {
            ConvexSubShape::Triangle(ref triangle) => {
                let vertices = triangle.vertices();
                let nearest_y = find_nearest_boundary_point(vertices).point.y.clamp(min_y, max_y);
                let contact = (!contains_origin(vertices)).then(|| find_contact_at(nearest_y));
                contact.flatten().or_else(|| self.find_crossing_contact(triangle))
            }
            ConvexSubShape::Posed(shape, pose) => {
                let (axis, radius) = (self.get_axis(), self.shape.radius);
                let contact =
                    match query::closest_points(&Pose::IDENTITY, &axis, pose, shape, radius) {
                        Ok(ClosestPoints::Disjoint) => return None,
                        Ok(ClosestPoints::WithinMargin(on_axis, _)) => find_contact_at(on_axis.y),
                        Ok(ClosestPoints::Intersecting) | Err(_) => None,
                    };
                contact.or_else(|| self.find_interior_contact(shape, pose))
            }
        }
    }

    fn get_axis(&self) -> Segment {
        Segment::new(Vector::Y * self.volume.min_y, Vector::Y * self.volume.max_y)
    }

    /// For a triangle that the axis crosses: moves the capsule to the side that has its centre.
    fn find_crossing_contact(&self, triangle: &Triangle) -> Option<Contact> {
        let Segment { a: bottom, b: top } = self.get_axis();
        let normal = triangle.normal()?;
        let normal = normal * normal.dot(bottom.midpoint(top) - triangle.a).signum();
        let end = if normal.y > 0.0 { bottom } else { top };
        let distance = normal.dot(end - triangle.a);
        Some(Contact::new(normal, self.shape.radius - distance, end - normal * distance))
    }

    /// For a solid that the axis enters.
    fn find_interior_contact(&self, shape: &dyn Shape, pose: &Pose) -> Option<Contact> {
        let capsule = Capsule { segment: self.get_axis(), radius: self.shape.radius };
        let contact = query::contact(pose, shape, &Pose::IDENTITY, &capsule, 0.0).ok()??;
        Some(Contact::new(contact.normal1, -contact.dist, contact.point1))
    }
}
