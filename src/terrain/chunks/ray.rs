//! The order in which a ray meets the loaded chunks. Missing chunks cost nothing.

use std::ops::RangeInclusive;

use rapier3d::parry::query::Ray;

use super::ChunkedTerrain;
use crate::RayHit;
use crate::math::{Vec2, Vec3Swizzles};
use crate::terrain::axis::Floor;
use crate::terrain::ray::{Crossing, find_first_hit};

/// A chunk within this distance of the ray is tested, in chunks. It exceeds any rounding.
const CANDIDATE_MARGIN: f64 = 1e-4;

impl ChunkedTerrain {
    /// As [`Terrain::cast_ray`](crate::Terrain::cast_ray). Rays pass through missing chunks.
    pub fn cast_ray(&self, ray: &Ray, max_time_of_impact: f32) -> Option<RayHit> {
        if ray.dir.x == 0.0 && ray.dir.z == 0.0 {
            return self.get_window(ray.origin.xz(), Vec2::ZERO)?.cast_ray(ray, max_time_of_impact);
        }
        find_first_hit(ray, max_time_of_impact, true, |max_time, setback| {
            self.find_crossing(ray, max_time, setback)
        })
    }

    fn find_crossing(&self, ray: &Ray, max_time: f64, setback: f64) -> Option<Crossing<'_>> {
        let [x_course, z_course] = [0, 1].map(|axis| self.create_course(ray, axis, setback));
        let columns = self.indices.range(x_course.get_indices([0.0, max_time]));
        let mut exit = None;
        x_course.order_items(columns).find_map(|(&x, column)| {
            let times = x_course.get_times(x, max_time);
            z_course.order_items(column.range(z_course.get_indices(times))).find_map(|&z| {
                self.get_chunk([x, z])?.window.find_crossing(ray, max_time, setback, &mut exit)
            })
        })
    }

    /// `axis` is 0 for X and 1 for Z.
    fn create_course(&self, ray: &Ray, axis: usize, setback: f64) -> ChunkCourse {
        let (origin, direction) = (f64::from(ray.origin.xz()[axis]), f64::from(ray.dir.xz()[axis]));
        let chunks_per_metre = self.layout.get_chunk_size()[axis].recip();
        let start = if direction == 0.0 {
            // The middle of the chunk that owns the ray's cell, with the grid's own rounding.
            let cells = origin * self.grid.cells_per_metre[axis] - setback;
            (Floor::FROM_ZERO.round_down(cells).1 / self.layout.cells_per_side as f64).floor() + 0.5
        } else {
            origin * chunks_per_metre
        };
        let start = start + f64::from(self.origin_chunk[axis]);
        ChunkCourse { start, speed: direction * chunks_per_metre }
    }
}

/// A ray's motion along X or Z, in chunk indices.
struct ChunkCourse {
    start: f64,
    speed: f64,
}

impl ChunkCourse {
    /// The indices that the ray passes between two times.
    fn get_indices(&self, times: [f64; 2]) -> RangeInclusive<i32> {
        let [a, b] =
            times.map(|time| self.start + if self.speed == 0.0 { 0.0 } else { self.speed * time });
        (a.min(b) - CANDIDATE_MARGIN).floor() as i32..=(a.max(b) + CANDIDATE_MARGIN).floor() as i32
    }

    /// The times, up to `max_time`, at which the ray passes the two borders of `index`.
    fn get_times(&self, index: i32, max_time: f64) -> [f64; 2] {
        [-CANDIDATE_MARGIN, 1.0 + CANDIDATE_MARGIN].map(|border| {
            ((f64::from(index) + border - self.start) / self.speed).max(0.0).min(max_time)
        })
    }

    /// Puts `items`, which ascend by index, in the ray's order.
    fn order_items<I: DoubleEndedIterator>(&self, mut items: I) -> impl Iterator<Item = I::Item> {
        std::iter::from_fn(move || if self.speed < 0.0 { items.next_back() } else { items.next() })
    }
}
