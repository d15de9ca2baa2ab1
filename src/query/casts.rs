//! The public casts over the terrain and the colliders together.

use std::ops::RangeInclusive;

use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{PointQuery, Ray, ShapeCastOptions};
use rapier3d::parry::shape::{Ball, Triangle};
use rapier3d::pipeline::{QueryFilter, QueryPipeline};

use super::CrowdMember;
use super::Scene;
use crate::Error;
use crate::error::{check_point, check_range};
use crate::math::{Vec3Swizzles, Vector, at_height};
use crate::terrain::TerrainSource;

/// A sphere cast on the terrain ends within this distance of a triangle, in metres.
const CAST_TOLERANCE: f32 = 1e-4;

const MAX_CAST_ITERATIONS: usize = 24;

/// The valid radii of a sphere cast, in metres.
const CAST_RADIUS_RANGE: RangeInclusive<f32> = 1e-3..=100.0;

/// A point on the terrain or on a collider that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneHit {
    /// The distance that the ray or the sphere travelled, in metres.
    pub distance: f32,
    /// The point on the surface.
    pub point: Vector,
    /// The unit normal of the surface, on the side of the query.
    pub normal: Vector,
    /// The velocity of the surface, from its body and its material, in m/s.
    pub velocity: Vector,
    /// The collider, or `None` for the terrain.
    pub collider: Option<ColliderHandle>,
    /// The material index.
    pub material: u8,
}

impl Scene<'_> {
    /// The first surface within `max_distance` of `origin` along `direction`, which need not be a
    /// unit vector. All casts skip sensors and the capsules of characters.
    ///
    /// # Errors
    /// If `origin` is out of range, `direction` is zero or not finite, or `max_distance` is negative
    /// or NaN.
    pub fn cast_ray(
        &self,
        origin: impl Into<Vector>,
        direction: impl Into<Vector>,
        max_distance: f32,
    ) -> Result<Option<SceneHit>, Error> {
        let ray = create_ray(origin.into(), direction.into(), max_distance)?;
        let terrain_hit = self.terrain.and_then(|terrain| terrain.cast_ray(&ray, max_distance));
        let max_distance = terrain_hit.map_or(max_distance, |hit| hit.time_of_impact);
        let collider_hit = self
            .query_solids(|pipeline| pipeline.cast_ray_and_get_normal(&ray, max_distance, true));
        let hit = collider_hit
            .map(|(handle, hit)| {
                (hit.time_of_impact, hit.normal.normalize_or(-ray.dir), Some(handle))
            })
            .or(terrain_hit.map(|hit| (hit.time_of_impact, hit.normal, None)));
        Ok(hit.map(|(distance, normal, collider)| {
            self.create_hit(distance, ray.point_at(distance), normal, collider)
        }))
    }

    /// As [`Scene::cast_ray`] for a sphere of `radius` around `origin`, such as a camera. A sphere
    /// that starts in a surface hits it at distance 0, unless it moves away from it.
    ///
    /// # Errors
    /// As [`Scene::cast_ray`], or if `radius` is not from 0.001 to 100 m.
    pub fn cast_sphere(
        &self,
        origin: impl Into<Vector>,
        radius: f32,
        direction: impl Into<Vector>,
        max_distance: f32,
    ) -> Result<Option<SceneHit>, Error> {
        let ray = create_ray(origin.into(), direction.into(), max_distance)?;
        check_range("`radius`", radius, CAST_RADIUS_RANGE)?;
        let terrain_hit = self
            .terrain
            .and_then(|terrain| cast_sphere_on_terrain(terrain, &ray, radius, max_distance));
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(
                terrain_hit.map_or(max_distance, |hit| hit.0),
            )
        };
        let pose = Pose::from_translation(ray.origin);
        let collider_hit = self.query_solids(|pipeline| {
            pipeline.cast_shape(&pose, ray.dir, &Ball::new(radius), options)
        });
        let hit = collider_hit
            .map(|(handle, hit)| (hit.time_of_impact, hit.normal1, Some(handle)))
            .or(terrain_hit.map(|(distance, normal)| (distance, normal, None)));
        Ok(hit.map(|(distance, normal, collider)| {
            self.create_hit(distance, ray.point_at(distance) - normal * radius, normal, collider)
        }))
    }

    /// The first surface within `max_distance` below `origin`, for foot placement. On the terrain,
    /// its Y has the bits of [`Terrain::height_at`](crate::Terrain::height_at).
    ///
    /// # Errors
    /// As [`Scene::cast_ray`].
    pub fn find_ground(
        &self,
        origin: impl Into<Vector>,
        max_distance: f32,
    ) -> Result<Option<SceneHit>, Error> {
        let origin = origin.into();
        Ok(self.cast_ray(origin, Vector::NEG_Y, max_distance)?.map(|hit| {
            let terrain = self.terrain.filter(|_| hit.collider.is_none());
            let height = terrain.and_then(|terrain| terrain.height_at(origin.x, origin.z));
            SceneHit { point: origin.with_y(height.unwrap_or(hit.point.y)), ..hit }
        }))
    }

    pub(crate) fn create_hit(
        &self,
        distance: f32,
        point: Vector,
        normal: Vector,
        collider: Option<ColliderHandle>,
    ) -> SceneHit {
        let body = self
            .colliders
            .and_then(|pipeline| pipeline.bodies.get(pipeline.colliders.get(collider?)?.parent()?));
        let material = self.get_material_index(collider, point);
        let surface_velocity = at_height(self.get_material(material).surface_velocity.into(), 0.0);
        let velocity =
            surface_velocity + body.map_or(Vector::ZERO, |body| body.velocity_at_point(point));
        SceneHit { distance, point, normal, velocity, collider, material }
    }

    /// Runs `query` on the pipeline without sensors, terrain tiles and the capsules of characters.
    fn query_solids<T>(&self, query: impl FnOnce(&QueryPipeline) -> Option<T>) -> Option<T> {
        let pipeline = self.colliders?;
        let is_solid = |handle, collider: &Collider| {
            let body = collider.parent().and_then(|parent| pipeline.bodies.get(parent));
            !collider.is_sensor()
                && !self.is_tile(handle, collider)
                && !body.is_some_and(|body| CrowdMember::from_body(collider, body).is_some())
                && pipeline.filter.predicate.is_none_or(|predicate| predicate(handle, collider))
        };
        query(&pipeline.with_filter(QueryFilter { predicate: Some(&is_solid), ..pipeline.filter }))
    }
}

fn create_ray(origin: Vector, direction: Vector, max_distance: f32) -> Result<Ray, Error> {
    check_point("a coordinate of `origin`", origin)?;
    check_range("the length of `direction`", direction.length(), f32::MIN_POSITIVE..=f32::MAX)?;
    check_range("`max_distance`", max_distance, 0.0..=f32::INFINITY)?;
    Ok(Ray::new(origin, direction.normalize()))
}

/// The distance and the normal of the first contact. Parry's own cast misses on grid lines.
fn cast_sphere_on_terrain(
    terrain: TerrainSource,
    ray: &Ray,
    radius: f32,
    max_distance: f32,
) -> Option<(f32, Vector)> {
    let (entry, exit) = terrain.bounds().loosened(radius).clip_ray_parameters(ray)?;
    let (entry, exit) = (entry.max(0.0), exit.min(max_distance));
    let [size_x, size_z] = terrain.cell_size();
    let length = size_x.min(size_z).max(radius);
    let segment_count = ((exit - entry) / length).floor() as i64 + 1;
    let (mut index, reach) = (0, radius + length / 2.0);
    while index < segment_count {
        let start = entry + index as f32 * length;
        let centre = ray.point_at(start + length / 2.0);
        index += 1;
        let Some(window) = terrain.get_window(centre.xz(), reach) else {
            // Skips the segments that are too far from any loaded chunk.
            let gap = terrain.clamp_position(centre.xz(), centre.xz(), false).distance(centre.xz());
            index = index.saturating_add((((gap - 2.0 * reach) / length) as i64).max(0));
            continue;
        };
        let local_ray = Ray::new(ray.dir * (-length / 2.0), ray.dir);
        let triangles = window.triangles_around(centre, reach).filter(|triangle| {
            let bounds = triangle.local_aabb();
            bounds.maxs.y >= -reach && bounds.mins.y <= reach
        });
        let hits = triangles.filter_map(|triangle| {
            cast_sphere_on_triangle(&triangle, &local_ray, radius, length.min(exit - start))
        });
        if let Some((distance, normal)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some((start + distance, normal));
        }
    }
    None
}

/// Newton's method, which never overshoots, since the distance to a triangle is convex along a ray.
fn cast_sphere_on_triangle(
    triangle: &Triangle,
    ray: &Ray,
    radius: f32,
    max_distance: f32,
) -> Option<(f32, Vector)> {
    let mut distance = 0.0;
    for _ in 0..MAX_CAST_ITERATIONS {
        let centre = ray.point_at(distance);
        let (normal, gap) =
            (centre - triangle.project_local_point(centre, true).point).normalize_and_length();
        let approach_rate = -normal.dot(ray.dir);
        if approach_rate <= 0.0 || distance > max_distance {
            return None;
        }
        if gap < radius + CAST_TOLERANCE {
            return Some((distance, normal));
        }
        distance += (gap - radius) / approach_rate;
    }
    None
}
