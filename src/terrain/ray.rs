//! Rays against the terrain.
//!
//! A ray hits where its height above the ground changes sign. That gap is handed from each cell
//! to the next, so no rounding can open a crack on an edge or a vertex.

use std::ops::Range;

use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::Triangle;

use super::Terrain;
use super::axis::{Axis, JUST_BEFORE_A_LINE};
use super::pyramid::Summary;
use super::relief::Relief;
use super::surface::Place;
use crate::math::{Vec3Swizzles, Vector, fast_max, fast_min};

/// A square is only skipped if the ray clears it by this, in metres: far more than any rounding.
const CLEARANCE: f64 = 1e-4;

/// Two points of a ray that are closer than this, in cells, are the same point.
const POSITION_TOLERANCE: f64 = 1e-7;

/// Where a ray meets the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The hit lies at `ray.point_at(time_of_impact)`. For a unit direction, this is in metres.
    pub time_of_impact: f32,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vector,
    /// The triangle in world coordinates, counter-clockwise from above.
    pub triangle: Triangle,
}

impl Terrain {
    /// The first point of the terrain on a ray, from above or below, up to `max_time_of_impact`.
    ///
    /// Rays pass through holes, and never between two triangles. A ray that is not finite, or has
    /// no direction, hits nothing.
    #[inline]
    pub fn cast_ray(&self, ray: &Ray, max_time_of_impact: f32) -> Option<RayHit> {
        if ray.dir.x == 0.0 && ray.dir.z == 0.0 {
            return self.cast_vertical_ray(ray, max_time_of_impact.into());
        }
        find_first_hit(
            ray,
            max_time_of_impact,
            self.holes.any,
            #[inline(always)]
            |max_time, setback| self.find_crossing(ray, max_time, setback, &mut None),
        )
    }

    fn cast_vertical_ray(&self, ray: &Ray, max_time: f64) -> Option<RayHit> {
        let place = self.solid_place(ray.origin.x, ray.origin.z)?;
        let drop = f64::from(self.sample_cell(place).height) - f64::from(ray.origin.y);
        let time = drop / f64::from(ray.dir.y);
        (ray.dir.y.is_finite() && time.is_finite() && (0.0..=max_time).contains(&time))
            .then(|| Crossing { terrain: self, time: time.abs(), place }.to_hit(ray))
    }

    /// The first crossing in the terrain's own cells. `exit` is where the ray left the previous
    /// chunk, and receives where it leaves this one. `setback` is as for `March::new`.
    #[inline(always)]
    pub(super) fn find_crossing(
        &self,
        ray: &Ray,
        max_time: f64,
        setback: f64,
        exit: &mut Option<ChunkExit>,
    ) -> Option<Crossing<'_>> {
        let mut march = March::new(self, ray, max_time, setback)?;
        let is_contiguous =
            |exit: &ChunkExit| (march.time - exit.time).abs() <= self.get_time_tolerance(ray);
        let mut gap = exit.filter(is_contiguous).map(|exit| exit.gap);
        let hit = march.run(&mut gap);
        *exit = gap.map(|gap| ChunkExit { time: march.time, gap });
        hit.map(|(time, place)| Crossing { terrain: self, time, place })
    }

    /// The time in which `ray` moves by `POSITION_TOLERANCE`.
    fn get_time_tolerance(&self, ray: &Ray) -> f64 {
        let speed = ray.dir.xz().as_dvec2() * self.grid.cells_per_metre;
        POSITION_TOLERANCE / speed.abs().max_element()
    }
}

/// A ray's height above the ground, in metres, at the time when it leaves a chunk.
#[derive(Clone, Copy)]
pub(super) struct ChunkExit {
    time: f64,
    gap: f64,
}

/// Where a ray passes through the surface of `terrain`.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'a> {
    terrain: &'a Terrain,
    time: f64,
    place: Place,
}

impl Crossing<'_> {
    #[inline(always)]
    fn to_hit(self, ray: &Ray) -> RayHit {
        let ground = self.terrain.ground_of(self.place);
        let normal = if ground.normal.dot(ray.dir) > 0.0 { -ground.normal } else { ground.normal };
        RayHit { time_of_impact: self.time as f32, normal, triangle: ground.triangle }
    }
}

/// The first hit of a ray that is not vertical. `traverse` takes the maximum time and a setback.
#[inline(always)]
pub(super) fn find_first_hit<'a>(
    ray: &Ray,
    max_time: f32,
    has_rims: bool,
    traverse: impl Fn(f64, f64) -> Option<Crossing<'a>>,
) -> Option<RayHit> {
    if !(ray.origin.is_finite() && ray.dir.is_finite() && max_time >= 0.0) {
        return None;
    }
    let mut first = traverse(max_time.into(), 0.0);
    if has_rims && (ray.dir.x == 0.0 || ray.dir.z == 0.0) {
        // A ray along a grid line lies in the cells before it too, which may be the solid ones.
        std::hint::cold_path();
        let is_earlier = |second: &Crossing| {
            let tolerance = second.terrain.get_time_tolerance(ray);
            first.is_none_or(|first| second.time + tolerance < first.time)
        };
        let limit = first.map_or(max_time.into(), |first| first.time);
        first = traverse(limit, JUST_BEFORE_A_LINE).filter(is_earlier).or(first);
    }
    first.map(|crossing| crossing.to_hit(ray))
}

/// A ray's course along X or Z, measured in cells.
struct Course {
    start: f64,
    speed: f64,
    /// The time to cross a cell, negative for a ray that runs backwards.
    pace: f64,
    /// 1 for a ray that leaves each cell by its far side, else 0.
    forward: i32,
    /// The cell that the ray is in.
    cell: i32,
    /// The cells that the ray is tested in.
    cells: Range<i32>,
}

impl Course {
    #[inline(always)]
    fn new(axis: &Axis, apron_width: usize, origin: f32, direction: f32) -> Self {
        let speed = f64::from(direction) * axis.cells_per_metre;
        let mut start = axis.to_cells(origin);
        if apron_width == 0 && axis.contains(origin) {
            start = fast_min(start, f64::from(axis.cells as u32));
        }
        let forward = i32::from(speed.is_sign_positive());
        // A ray that stays in one cell of this axis was given to the chunk that owns that cell.
        let first = if speed == 0.0 { 0 } else { apron_width as i32 };
        let cells = first..axis.cells as i32 - first;
        Self { start, speed, pace: speed.recip(), forward, cell: 0, cells }
    }

    #[inline(always)]
    fn enter_cell(&mut self, axis: &Axis, time: f64, setback: f64) {
        if self.speed == 0.0 {
            self.cell = axis.nearest_cell(self.start - setback) as i32;
            self.cells = self.cell..self.cell + 1;
        } else {
            let cell = axis.nearest_cell(self.at(time)) as i32;
            self.cell = cell.max(self.cells.start).min(self.cells.end - 1);
        }
    }

    #[inline(always)]
    fn at(&self, time: f64) -> f64 {
        self.start + self.speed * time
    }

    /// When the ray meets a grid line. It is infinite or NaN for a ray that runs beside the lines.
    #[inline(always)]
    fn time_at(&self, line: i32) -> f64 {
        (f64::from(line) - self.start) * self.pace
    }

    /// Narrows a span of time to when the ray is over the grid.
    #[inline(always)]
    fn clip(&self, (from, to): (f64, f64)) -> (f64, f64) {
        let Range { start, end } = self.cells;
        let (enter, leave) = if self.forward == 1 { (start, end) } else { (end, start) };
        (fast_max(self.time_at(enter), from), fast_min(self.time_at(leave), to))
    }

    /// The grid line by which the ray leaves its square of `1 << shift` cells, and when.
    #[inline(always)]
    fn exit(&self, shift: usize) -> (i32, f64) {
        let line = ((self.cell >> shift) + self.forward) << shift;
        let time = if self.speed == 0.0 { f64::INFINITY } else { self.time_at(line) };
        (line, time)
    }

    /// Moves past `line` if the ray has `crossed` it, and otherwise up to `time` within its square.
    #[inline(always)]
    fn advance(&mut self, line: i32, crossed: bool, time: f64) {
        let (inside, beyond) = (line - self.forward, line + self.forward - 1);
        let reached = (self.at(time) as i32).clamp(self.cell.min(inside), self.cell.max(inside));
        self.cell =
            if crossed { beyond } else { reached.max(self.cells.start).min(self.cells.end - 1) };
    }

    #[inline(always)]
    fn is_on_grid(&self) -> bool {
        self.cells.contains(&self.cell)
    }
}

/// A ray on its way across the grid.
struct March<'a> {
    terrain: &'a Terrain,
    x: Course,
    z: Course,
    /// The ray's height above the terrain's origin at time zero, and its rise.
    height: f64,
    rise: f64,
    time: f64,
    end: f64,
}

impl<'a> March<'a> {
    /// Along an axis in which the ray does not move, its cell is chosen `setback` cells earlier.
    #[inline(always)]
    fn new(terrain: &'a Terrain, ray: &Ray, max_time: f64, setback: f64) -> Option<Self> {
        let mut x = Course::new(&terrain.x, terrain.apron.width, ray.origin.x, ray.dir.x);
        let mut z = Course::new(&terrain.z, terrain.apron.width, ray.origin.z, ray.dir.z);
        let (height, rise) = (f64::from(ray.origin.y) - terrain.base, f64::from(ray.dir.y));
        // A ray from the sky starts where it comes down to the highest ground.
        let over_the_top = height - (f64::from(terrain.relief.top().high) + CLEARANCE);
        let start = if over_the_top > 0.0 { over_the_top / fast_max(-rise, 0.0) } else { 0.0 };
        let (time, end) = z.clip(x.clip((start, max_time)));
        x.enter_cell(&terrain.x, time, setback);
        z.enter_cell(&terrain.z, time, setback);
        (time <= end && time.is_finite()).then_some(Self { terrain, x, z, height, rise, time, end })
    }

    #[inline(always)]
    fn run(&mut self, gap: &mut Option<f64>) -> Option<(f64, Place)> {
        let top = self.terrain.relief.level_count() - 1;
        let mut level = 0;
        loop {
            let shift = Relief::SHIFT + level;
            if self.clears_square(level) {
                *gap = None;
                self.leave_square(shift)?;
                level = top.min(level + 1);
            } else if level > 0 {
                level -= 1;
            } else {
                let square = |march: &Self| (march.x.cell >> shift, march.z.cell >> shift);
                let first = square(self);
                while square(self) == first {
                    if let Some(hit) = self.hit_in_cell(gap) {
                        return Some(hit);
                    }
                    self.leave_square(0)?;
                }
            }
        }
    }

    #[inline(always)]
    fn height_at(&self, time: f64) -> f64 {
        self.height + self.rise * time
    }

    #[inline(always)]
    fn exit_time(&self, shift: usize) -> f64 {
        fast_max(
            fast_min(fast_min(self.x.exit(shift).1, self.z.exit(shift).1), self.end),
            self.time,
        )
    }

    /// Whether the ray passes wholly above or below its square of this level.
    #[inline(always)]
    fn clears_square(&self, level: usize) -> bool {
        let relief = self.terrain.relief.square(level, self.z.cell as usize, self.x.cell as usize);
        let (now, then) = (self.time, self.exit_time(Relief::SHIFT + level));
        let (now, then) = (self.height_at(now), self.height_at(then));
        (fast_min(now, then) > f64::from(relief.high) + CLEARANCE)
            | (fast_max(now, then) < f64::from(relief.low) - CLEARANCE)
    }

    /// Moves on to the next square of `1 << shift` cells, unless the ray or the grid ends first.
    #[inline(always)]
    fn leave_square(&mut self, shift: usize) -> Option<()> {
        let ((x_line, x_time), (z_line, z_time)) = (self.x.exit(shift), self.z.exit(shift));
        self.time = self.exit_time(shift);
        let crosses_x = x_time <= z_time;
        if shift == 0 {
            self.x.cell += i32::from(crosses_x) * (2 * self.x.forward - 1);
            self.z.cell += i32::from(!crosses_x) * (2 * self.z.forward - 1);
        } else {
            self.x.advance(x_line, crosses_x, self.time);
            self.z.advance(z_line, !crosses_x, self.time);
        }
        let goes_on = fast_min(x_time, z_time) <= self.end;
        (goes_on & self.x.is_on_grid() & self.z.is_on_grid()).then_some(())
    }

    /// Looks for a hit in the ray's cell. `gap` is the ray's height above the ground where it left
    /// the last cell, if that had ground.
    #[inline(always)]
    fn hit_in_cell(&self, gap: &mut Option<f64>) -> Option<(f64, Place)> {
        let (terrain, diagonal) = (self.terrain, self.terrain.diagonal);
        let (row, column) = (self.z.cell as usize, self.x.cell as usize);
        if terrain.is_missing(row, column) {
            *gap = None;
            return None;
        }
        let corners = terrain.corners(terrain.cell_index(row, column));
        let place = |time: f64| {
            let (u, v) = (
                self.x.at(time) - f64::from(self.x.cell),
                self.z.at(time) - f64::from(self.z.cell),
            );
            Place { row, column, u, v }
        };
        let side = |time: f64| diagonal.side(place(time).u, place(time).v);
        let gap_at = |time: f64| {
            self.height_at(time) - corners.surface(diagonal, place(time).u, place(time).v).height
        };
        let (enter, leave) = (self.time, self.exit_time(0));
        let share = fast_min(fast_max(side(enter) / (side(enter) - side(leave)), 0.0), 1.0);
        let cross = enter + (leave - enter) * share;
        let gaps = [gap.unwrap_or_else(|| gap_at(enter)), gap_at(cross), gap_at(leave)];
        *gap = Some(gaps[2]);
        let (from, to, before, after) = if gaps[0] * gaps[1] <= 0.0 {
            (enter, cross, gaps[0], gaps[1])
        } else if gaps[1] * gaps[2] <= 0.0 {
            (cross, leave, gaps[1], gaps[2])
        } else {
            return None;
        };
        let time = from + (to - from) * fast_max(before / (before - after), 0.0);
        // The middle of the span names the triangle, also for a hit on its edge.
        let middle = place((from + to) / 2.0);
        // A ray along the diagonal gets the near triangle, whichever way it rounds.
        Some((time, Place { v: middle.v - POSITION_TOLERANCE, ..middle }))
    }
}
