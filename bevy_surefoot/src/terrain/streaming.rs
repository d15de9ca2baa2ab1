//! Loads the chunks near the anchors on the task pool, and unloads the others.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};
use bevy::transform::helper::TransformHelper;
use surefoot::{ChunkLayout, Error, PreparedChunk, TiledHeightmap};

use super::ChunkTerrain;
use crate::error::ErrorWriter;

/// The most chunks that load at once. It also bounds the insertions of one tick.
const MAX_TASK_COUNT: usize = 4;

type LoadResult = Result<Option<PreparedChunk>>;

/// Marks an entity, such as the player or the camera, around which chunks are loaded.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct StreamingAnchor;

/// Loads and unloads the chunks of this entity's [`ChunkTerrain`] around each [`StreamingAnchor`].
/// With no anchor, nothing changes. A character waits for a chunk that it has outrun.
#[derive(Component)]
pub struct ChunkStreaming {
    /// Chunks within this horizontal distance of an anchor are loaded, in metres.
    pub load_distance: f32,
    /// Chunks beyond this distance from all anchors are unloaded. It is at least `load_distance`.
    pub unload_distance: f32,
    load_chunk: Arc<dyn Fn(ChunkLayout, [i32; 2]) -> LoadResult + Send + Sync>,
    /// `None` for a chunk that is absent or has failed. It is requested again after it has been
    /// out of range.
    requests: BTreeMap<[i32; 2], Option<Task<LoadResult>>>,
}

impl ChunkStreaming {
    /// Streams what `load_chunk` returns for an index, or `None` where the map has no chunk. It
    /// runs on Bevy's async compute pool.
    pub fn new(
        load_distance: f32,
        unload_distance: f32,
        load_chunk: impl Fn(ChunkLayout, [i32; 2]) -> LoadResult + Send + Sync + 'static,
    ) -> Self {
        let load_chunk = Arc::new(load_chunk);
        Self { load_distance, unload_distance, load_chunk, requests: default() }
    }

    /// Streams the heights that `get_height` gives for a row and a column.
    pub fn from_fn(
        load_distance: f32,
        unload_distance: f32,
        get_height: impl Fn(i64, i64) -> f32 + Send + Sync + 'static,
    ) -> Self {
        Self::new(load_distance, unload_distance, move |layout, index| {
            Ok(Some(layout.prepare_chunk(index, &get_height)?))
        })
    }

    /// Streams the values of `map` times `height_scale`. The [`ChunkTerrain`] must be made from
    /// [`TiledHeightmap::create_terrain`].
    pub fn from_heightmap(
        load_distance: f32,
        unload_distance: f32,
        map: TiledHeightmap,
        height_scale: f32,
    ) -> Self {
        let map = Mutex::new(map);
        Self::new(load_distance, unload_distance, move |layout, index| {
            let mut map = map.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(map.read_chunk(layout, index, height_scale)?)
        })
    }

    /// Removes the distant chunks, and requests the nearest missing ones.
    fn apply_plan(
        &mut self,
        terrain: &mut Mut<ChunkTerrain>,
        anchors: &[Vec3],
    ) -> Result<(), Error> {
        let plan = terrain.plan_streaming(anchors, self.load_distance, self.unload_distance)?;
        plan.unload.iter().try_for_each(|&index| terrain.remove_chunk(index))?;
        let missing_indices = BTreeSet::from_iter(&plan.load);
        self.requests.retain(|index, _| missing_indices.contains(index));
        let free_count = MAX_TASK_COUNT.saturating_sub(self.requests.values().flatten().count());
        let new_indices = plan.load.iter().filter(|&index| !self.requests.contains_key(index));
        for &index in Vec::from_iter(new_indices.take(free_count)) {
            let (load_chunk, layout) = (Arc::clone(&self.load_chunk), terrain.get_layout());
            let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
            self.requests.insert(index, Some(pool.spawn(async move { load_chunk(layout, index) })));
        }
        Ok(())
    }

    /// Inserts the chunks whose tasks have finished, and calls `report` for each that has failed.
    fn insert_loaded_chunks(
        &mut self,
        terrain: &mut Mut<ChunkTerrain>,
        mut report: impl FnMut(String),
    ) {
        self.requests.retain(|index, task| {
            let Some(result) = task.as_mut().and_then(check_ready) else { return true };
            *task = None;
            let insert =
                |chunk: Option<_>| Ok(chunk.map_or(Ok(()), |chunk| terrain.insert_chunk(chunk))?);
            if let Err(error) = result.and_then(insert) {
                report(format!("chunk {index:?} did not load: {error}"));
            }
            !terrain.contains_chunk(*index)
        });
    }
}

impl fmt::Debug for ChunkStreaming {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ChunkStreaming")
            .field("load_distance", &self.load_distance)
            .field("unload_distance", &self.unload_distance)
            .finish_non_exhaustive()
    }
}

pub(super) fn stream_chunks(
    mut terrains: Populated<(Entity, &mut ChunkTerrain, &mut ChunkStreaming)>,
    anchors: Populated<Entity, With<StreamingAnchor>>,
    transforms: TransformHelper,
    mut errors: ErrorWriter,
) {
    // A `GlobalTransform` would lack a spawn or a teleport of this frame.
    let anchors =
        anchors.iter().filter_map(|anchor| transforms.compute_global_transform(anchor).ok());
    let positions = Vec::from_iter(anchors.map(|transform| transform.translation()));
    for (entity, mut terrain, mut streaming) in terrains.iter_mut() {
        let streaming = streaming.bypass_change_detection();
        if terrain.is_added() {
            // These were made for another terrain, whose layout may differ.
            streaming.requests.clear();
        }
        if let Err(error) = streaming.apply_plan(&mut terrain, &positions) {
            errors.write_error(entity, "ChunkStreaming", error);
        }
        streaming.insert_loaded_chunks(&mut terrain, |cause| {
            errors.write_error(entity, "ChunkStreaming", cause)
        });
    }
}
