//! The interpolation, compared with rapier's ray cast on the colliders.

use std::fmt;

use rapier3d::geometry::{Collider, ColliderSet};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::{PointQuery, Ray};
use rapier3d::parry::shape::Triangle;

use super::surface::Place;
use super::{Region, Terrain};
use crate::Error;
use crate::math::{Vec2, Vec3Swizzles, Vector, gradient_of};

/// Parry works in `f32`. Its coordinates are trusted to this share of their size.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Two points of a cell, as fractions along X and Z, that lie in different triangles whichever
/// diagonal cuts it.
const INSIDE_EACH_TRIANGLE: [(f64, f64); 2] = [(0.45, 0.25), (0.55, 0.75)];

/// The ground's height according to rapier.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderHeight {
    /// The world's Y, in metres.
    pub height: f32,
    /// Whether rapier's ray slipped between the triangles, as it can on their edges. The height
    /// then comes from the collider's nearest triangle.
    pub ray_missed: bool,
}

/// How well a terrain's colliders agree with it. It prints as one line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "ask whether the check has `passed`"]
pub struct CrossCheck {
    /// How many points were compared.
    pub points: usize,
    /// How many differ by more than `f32` rounding explains, or have ground on one side only.
    pub failures: usize,
    /// At how many rapier's ray missed, and the collider's triangles were compared instead.
    pub ray_misses: usize,
    /// The largest difference in metres. It is infinite if there is ground on one side only.
    pub worst_difference: f32,
    /// The X and Z of that difference, in metres.
    pub worst_at: [f32; 2],
}

impl CrossCheck {
    /// Whether the colliders agree with the terrain at every point.
    pub fn passed(&self) -> bool {
        self.failures == 0
    }
}

impl fmt::Display for CrossCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { points, failures, ray_misses, worst_difference, worst_at: [x, z] } = self;
        write!(
            f,
            "{failures} of {points} points differ; the worst difference is {worst_difference:.6} m, \
             at x = {x}, z = {z}; {ray_misses} rays missed and were settled on the collider's triangles"
        )
    }
}

impl Terrain {
    /// Compares [`Terrain::height_at`] with rapier's ray cast, in every triangle, and at every vertex
    /// that is not on a hole's rim. That finds a collider that is moved, transposed, stale or cut the
    /// other way.
    ///
    /// It casts three rays a cell, so it suits tests and loading screens.
    ///
    /// # Errors
    /// If `colliders` lacks one of the terrain's tiles.
    pub fn cross_check(&self, colliders: &ColliderSet) -> Result<CrossCheck, Error> {
        let mut check = CrossCheck::default();
        self.compare_tiles(colliders, &mut check)?;
        Ok(check)
    }

    pub(super) fn compare_tiles(
        &self,
        colliders: &ColliderSet,
        check: &mut CrossCheck,
    ) -> Result<(), Error> {
        for tile in self.tiles() {
            let gauge = Gauge::new(tile.find_in(colliders)?.1);
            for (row, column) in tile.get_grid_cells().indices() {
                for (u, v) in INSIDE_EACH_TRIANGLE {
                    self.compare(&gauge, (row, column), (u, v), check);
                }
            }
            // On a hole's rim, rounding alone decides whether there is ground.
            for vertex in
                tile.get_grid_cells().grown(0, 1).indices().filter(|&at| !self.is_on_rim(at))
            {
                self.compare(&gauge, vertex, (0.0, 0.0), check);
            }
        }
        Ok(())
    }

    /// The height at `x`, `z` by rapier's ray cast on the terrain's collider, if it has ground.
    ///
    /// # Errors
    /// If `colliders` lacks the tile there.
    pub fn collider_height_at(
        &self,
        colliders: &ColliderSet,
        x: f32,
        z: f32,
    ) -> Result<Option<ColliderHeight>, Error> {
        let cells = self.z.cells_touching(z).zip(self.x.cells_touching(x));
        let cells =
            cells.map(|(rows, columns)| self.clamp_to_own_cells(&Region::new(rows, columns)));
        let Some(tile) = cells.and_then(|cells| self.tiles_holding(&cells).last()) else {
            return Ok(None);
        };
        Ok(Gauge::new(tile.find_in(colliders)?.1).height(Vec2::new(x, z)))
    }

    fn compare(
        &self,
        gauge: &Gauge,
        at: (usize, usize),
        (u, v): (f64, f64),
        check: &mut CrossCheck,
    ) {
        let x = (self.x.line(at.1) + u * f64::from(self.x.cell_size)) as f32;
        let z = (self.z.line(at.0) + v * f64::from(self.z.cell_size)) as f32;
        let theirs = gauge.height(Vec2::new(x, z));
        let difference = match (self.height_at(x, z), theirs) {
            (Some(ours), Some(theirs)) => (ours - theirs.height).abs(),
            (None, None) => 0.0,
            _ => f32::INFINITY,
        };
        let agrees = difference <= gauge.vertical_error
            || difference <= gauge.vertical_error + gauge.level_error * self.slope_bound(at);
        check.points += 1;
        check.failures += usize::from(!agrees);
        check.ray_misses += usize::from(theirs.is_some_and(|theirs| theirs.ray_missed));
        if difference > check.worst_difference || check.points == 1 {
            (check.worst_difference, check.worst_at) = (difference, [x, z]);
        }
    }

    fn cells_at_vertex(
        &self,
        (row, column): (usize, usize),
    ) -> impl Iterator<Item = (usize, usize)> {
        Region::new(row..row + 1, column..column + 1)
            .grown(1, 0)
            .clipped(self.cell_shape())
            .indices()
    }

    fn is_on_rim(&self, vertex: (usize, usize)) -> bool {
        self.holes.any
            && self.cells_at_vertex(vertex).any(|(row, column)| self.is_hole(row, column))
    }

    /// The most that the ground around a vertex rises for a metre along both X and Z.
    fn slope_bound(&self, vertex: (usize, usize)) -> f32 {
        let planes = self.cells_at_vertex(vertex).flat_map(|(row, column)| {
            INSIDE_EACH_TRIANGLE.map(|(u, v)| self.plane_of(Place { row, column, u, v }))
        });
        planes.map(|plane| self.gradient(plane).abs().element_sum()).fold(0.0, f32::max)
    }
}

/// Measures heights on one collider, without the terrain's help.
struct Gauge<'a> {
    collider: &'a Collider,
    /// Where the rays start, in metres.
    sky: f32,
    /// How far off rounding may put a height, and a position, in metres.
    vertical_error: f32,
    level_error: f32,
}

impl<'a> Gauge<'a> {
    fn new(collider: &'a Collider) -> Self {
        let bounds = collider.compute_aabb();
        let size = bounds.mins.abs().max(bounds.maxs.abs()) + bounds.extents() + 1.0;
        Self {
            collider,
            sky: bounds.maxs.y + 1.0,
            vertical_error: ROUNDING * size.y,
            level_error: ROUNDING * size.xz().max_element(),
        }
    }

    fn height(&self, point: Vec2) -> Option<ColliderHeight> {
        let ray = Ray::new(Vector::new(point.x, self.sky, point.y), Vector::NEG_Y);
        match self.collider.shape().cast_ray(self.collider.position(), &ray, f32::MAX, true) {
            Some(drop) => Some(ColliderHeight { height: self.sky - drop, ray_missed: false }),
            None => {
                self.settle(ray.origin).map(|height| ColliderHeight { height, ray_missed: true })
            }
        }
    }

    /// The height under a point by the collider's nearest triangle, if one is within rounding.
    fn settle(&self, point: Vector) -> Option<f32> {
        let pose = self.collider.position();
        let local = pose.inverse_transform_point(point).with_y(0.0);
        let column =
            Aabb::from_half_extents(local, Vector::splat(self.level_error).with_y(f32::MAX));
        let (mut nearest, mut height) = (self.level_error, None);
        self.collider.shape().as_heightfield()?.map_elements_in_local_aabb(
            &column,
            &mut |_, triangle| {
                let [a, b, c] = triangle.vertices().map(|vertex| (vertex - local).with_y(0.0));
                let distance = Triangle::new(a, b, c).distance_to_local_point(Vector::ZERO, true);
                if distance <= nearest {
                    let y = triangle.a.y - gradient_of(triangle.scaled_normal()).dot(a.xz());
                    (nearest, height) = (distance, Some(pose.transform_point(local.with_y(y)).y));
                }
            },
        );
        height
    }
}
