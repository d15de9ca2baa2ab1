//! Which chunks to load and unload around the players.

use std::collections::BTreeMap;

use super::ChunkedTerrain;
use crate::Error;
use crate::error::{check_point, check_range};
use crate::math::{DVec2, Vec2, Vec3Swizzles, Vector};

/// The largest load distance, in chunks. It bounds the length of a plan.
const MAX_LOAD_DISTANCE: f64 = 512.0;

/// The result of [`ChunkedTerrain::plan_streaming`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamingPlan {
    /// The indices of the missing chunks to insert, nearest first.
    pub load: Vec<[i32; 2]>,
    /// The indices of the loaded chunks to remove, in ascending order.
    pub unload: Vec<[i32; 2]>,
}

impl ChunkedTerrain {
    /// The missing chunks within `load_distance` metres of any of `positions`, and the loaded ones
    /// that are further than `unload_distance` from all. Distances are horizontal, to the nearest
    /// point of a chunk. The gap between the two keeps a player who turns back from reloading chunks.
    ///
    /// # Errors
    /// If a position is not finite, `load_distance` is negative or over 512 chunks, or
    /// `unload_distance` is less than it.
    pub fn plan_streaming(
        &self,
        positions: &[Vector],
        load_distance: f32,
        unload_distance: f32,
    ) -> Result<StreamingPlan, Error> {
        let max_distance = self.layout.get_chunk_size().min_element() * MAX_LOAD_DISTANCE;
        check_range("`load_distance`", load_distance, 0.0..=max_distance as f32)?;
        check_range("`unload_distance`", unload_distance, load_distance..=f32::INFINITY)?;
        let mut distances = BTreeMap::new();
        for &position in positions {
            check_point("a coordinate of `positions`", position)?;
            let cells = self.find_cells_around(position.xz(), Vec2::splat(load_distance));
            let Some([x_range, z_range]) = self.layout.get_index_ranges(&cells) else { continue };
            for index in x_range.flat_map(|x| z_range.clone().map(move |z| [x, z])) {
                let distance = self.get_distance(index, position);
                if distance <= load_distance && !self.contains_chunk(index) {
                    let nearest = distances.entry(index).or_insert(distance);
                    *nearest = distance.min(*nearest);
                }
            }
        }
        let mut load = Vec::from_iter(distances.keys().copied());
        load.sort_by(|a, b| distances[a].total_cmp(&distances[b]));
        let is_distant = |&index: &[i32; 2]| {
            positions.iter().all(|&position| self.get_distance(index, position) > unload_distance)
        };
        Ok(StreamingPlan { load, unload: self.iter_indices().filter(is_distant).collect() })
    }

    fn get_distance(&self, index: [i32; 2], position: Vector) -> f32 {
        let offset = position.xz().as_dvec2() - self.get_corner_xz(index);
        offset.distance(offset.clamp(DVec2::ZERO, self.layout.get_chunk_size())) as f32
    }
}
