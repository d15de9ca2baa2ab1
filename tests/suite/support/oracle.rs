//! Brute-force reference implementations.

use surefoot::rapier3d::parry::query::{self, PointQuery};
use surefoot::rapier3d::parry::shape::Segment;
use surefoot::rapier3d::prelude::*;
use surefoot::{Diagonal, Region, Settings, Terrain};

/// The textbook formula, in double precision, for a point on the grid.
pub fn compute_height(terrain: &Terrain, x: f32, z: f32) -> f64 {
    let locate = |coordinate: f32, origin: f32, cell: f32, samples: usize| {
        let cells = (f64::from(coordinate) - f64::from(origin)) / f64::from(cell);
        let index = (cells as usize).min(samples - 2);
        (index, cells - index as f64)
    };
    let (origin, [cell_x, cell_z]) = (terrain.origin(), terrain.cell_size());
    let (column, u) = locate(x, origin.x, cell_x, terrain.columns());
    let (row, v) = locate(z, origin.z, cell_z, terrain.rows());
    let h = |x: usize, z: usize| f64::from(terrain.heights()[(row + z, column + x)]);
    let height = match terrain.diagonal() {
        Diagonal::Anti if u + v <= 1.0 => {
            h(0, 0) + (h(1, 0) - h(0, 0)) * u + (h(0, 1) - h(0, 0)) * v
        }
        Diagonal::Anti => {
            h(1, 1) + (h(0, 1) - h(1, 1)) * (1.0 - u) + (h(1, 0) - h(1, 1)) * (1.0 - v)
        }
        Diagonal::Main if u >= v => h(0, 0) + (h(1, 0) - h(0, 0)) * u + (h(1, 1) - h(1, 0)) * v,
        Diagonal::Main => h(0, 0) + (h(1, 1) - h(0, 1)) * u + (h(0, 1) - h(0, 0)) * v,
    };
    height + f64::from(origin.y)
}

/// The triangles of the cells at these samples, from the raw heights.
pub fn collect_triangles(terrain: &Terrain, samples: &Region) -> Vec<Triangle> {
    let [cell_x, cell_z] = terrain.cell_size();
    let vertex = |row: usize, column: usize| {
        terrain.origin()
            + Vector::new(
                column as f32 * cell_x,
                terrain.heights()[(row, column)],
                row as f32 * cell_z,
            )
    };
    let mut triangles = Vec::new();
    for row in samples.rows.start.saturating_sub(1)..samples.rows.end {
        for column in samples.columns.start.saturating_sub(1)..samples.columns.end {
            if terrain.is_hole(row, column) {
                continue;
            }
            let [a, b, c, d] =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(z, x)| vertex(row + z, column + x));
            triangles.extend(match terrain.diagonal() {
                Diagonal::Anti => [Triangle::new(a, b, d), Triangle::new(b, c, d)],
                Diagonal::Main => [Triangle::new(a, c, d), Triangle::new(a, b, c)],
            });
        }
    }
    triangles
}

/// True if a cell of the grid within about `reach` metres of `point` is a hole.
pub fn has_hole_near(terrain: &Terrain, point: Vector, reach: f32) -> bool {
    let Region { rows, columns, .. } = terrain.samples_around(point.x, point.z, reach);
    let columns = columns.start.saturating_sub(1)..columns.end.min(terrain.columns() - 1);
    (rows.start.saturating_sub(1)..rows.end.min(terrain.rows() - 1))
        .any(|row| columns.clone().any(|column| terrain.is_hole(row, column)))
}

/// The segment of the collision capsule, which starts above `step_height`, relative to the feet.
fn get_axis(settings: &Settings) -> Segment {
    let slope_clearance_y = 1.02 * settings.radius / settings.max_slope.cos();
    let segment_bottom_y = (settings.step_height + settings.radius).max(slope_clearance_y);
    Segment::new(
        Vector::Y * segment_bottom_y,
        Vector::Y * segment_bottom_y.max(settings.height - settings.radius),
    )
}

/// The capsule's penetration depth in the terrain's triangles, in metres.
pub fn measure_terrain_penetration(terrain: &Terrain, settings: &Settings, feet: Vector) -> f32 {
    let axis = get_axis(settings);
    let near = collect_triangles(terrain, &terrain.samples_around(feet.x, feet.z, settings.radius));
    let distances = near.iter().flat_map(|triangle| {
        let triangle = Triangle::new(triangle.a - feet, triangle.b - feet, triangle.c - feet);
        [0.0, 0.5, 1.0]
            .map(|fraction| triangle.distance_to_local_point(axis.a.lerp(axis.b, fraction), true))
    });
    settings.radius - distances.fold(settings.radius, f32::min)
}

/// The capsule's penetration depth in the world's colliders, other than the terrain's, in metres.
pub fn measure_collider_penetration(game: &super::Game) -> f32 {
    let (settings, feet) = (game.controller.settings(), game.get_feet());
    let segment_top = Vector::Y * (game.controller.height_of(&game.player) - settings.radius);
    let body = Capsule::new(get_axis(settings).a.min(segment_top), segment_top, settings.radius);
    // A short capsule is so low that walkable slopes overlap it.
    let allowed_overlap =
        (1.02 * body.radius - body.segment.a.y * settings.max_slope.cos()).max(0.0);
    let is_own = |collider: &Collider| {
        game.player.body().is_some() && collider.parent() == game.player.body()
    };
    let others = game
        .world
        .colliders
        .iter()
        .filter(|(handle, collider)| !game.terrain.owns(*handle) && !is_own(collider));
    let depths = others.filter_map(|(_, collider)| {
        let pose = collider.position().append_translation(-feet);
        let separation =
            query::distance(&Pose::IDENTITY, &body.segment, &pose, collider.shape()).ok()?;
        Some(body.radius - allowed_overlap - separation.distance)
    });
    depths.fold(0.0, f32::max)
}
