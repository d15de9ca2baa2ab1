//! Where a character begins.

use surefoot::{Ground, Terrain, Vector};

/// Ground up to this slope is a comfortable place to begin, in radians.
const GENTLE_SLOPE: f32 = 0.4;

/// A point on gentle ground near the middle of a centred terrain or, failing that, on any ground.
pub fn find_start(terrain: &Terrain) -> Option<Vector> {
    nearest_to_middle(terrain, |ground| ground.slope() <= GENTLE_SLOPE)
        .or_else(|| nearest_to_middle(terrain, |_| true))
}

/// Searches squares of doubling size, so that a large map is seldom read whole.
fn nearest_to_middle(terrain: &Terrain, suits: impl Fn(&Ground) -> bool) -> Option<Vector> {
    let [cell_x, cell_z] = terrain.cell_size();
    let ground_in = |(row, column): (usize, usize)| {
        let x = terrain.origin().x + (column as f32 + 0.5) * cell_x;
        let z = terrain.origin().z + (row as f32 + 0.5) * cell_z;
        terrain.ground_at(x, z).filter(&suits).map(|ground| ground.triangle.center())
    };
    let distance = |point: &Vector| point.x.hypot(point.z);
    let doublings = terrain.rows().max(terrain.columns()).ilog2();
    (0..=doublings).find_map(|doubling| {
        let square = terrain.samples_around(0.0, 0.0, cell_x.max(cell_z) * (1 << doubling) as f32);
        let cells =
            square.columns.flat_map(|column| square.rows.clone().map(move |row| (row, column)));
        cells.filter_map(ground_in).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    })
}
