//! The world that characters move through.

use std::fmt;

use rapier3d::dynamics::{RigidBody, RigidBodySet};
use rapier3d::geometry::{ColliderHandle, ColliderSet};
use rapier3d::pipeline::QueryPipeline;

use super::{CharacterGrid, ColliderGrid, WaterVolume};
use crate::math::{Vec2, Vector};
use crate::terrain::TerrainSource;
use crate::{ChunkedTerrain, MAX_SPEED, Material, MaterialTable, Terrain};

/// The dominance group that marks a kinematic body as a character's.
///
/// Characters slide around the widest upright capsule of a marked body, and cannot stand on it. Dynamic
/// bodies of a lower group, as all are by default, meet it as any kinematic body.
pub const CHARACTER_DOMINANCE: i8 = 113;

/// Games may make a scene for each character, so only a world this small is scanned by default.
const MAX_SCANNED_BODIES: usize = 64;

/// What characters move through: a terrain, the colliders of a rapier world, or both.
///
/// It only borrows them, so make a new one each tick, and on each thread.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) terrain: Option<TerrainSource<'a>>,
    /// The terrain's, along the axis that has more of them, or 0.
    pub(crate) cells_per_metre: f32,
    pub(crate) colliders: Option<QueryPipeline<'a>>,
    /// The highest speed of any point of a kinematic body, in m/s. Such a body may have passed
    /// through a character in the last tick, so the broad-phase query grows by its travel.
    pub(crate) max_kinematic_speed: f32,
    /// The world Y of the water's surface. It is negative infinity if there is none.
    pub(crate) water_level: f32,
    pub(crate) water_volumes: &'a [WaterVolume],
    pub(crate) materials: Option<&'a MaterialTable>,
    pub(crate) grid: Option<&'a CharacterGrid>,
    /// Replaces the broad phase of `colliders` during a batch.
    pub(crate) collider_grid: Option<&'a ColliderGrid>,
    /// True if it has anything but the terrain.
    pub(crate) has_additions: bool,
}

impl<'a> Scene<'a> {
    const EMPTY: Self = Self {
        terrain: None,
        cells_per_metre: 0.0,
        colliders: None,
        max_kinematic_speed: 0.0,
        water_level: f32::NEG_INFINITY,
        water_volumes: &[],
        materials: None,
        grid: None,
        collider_grid: None,
        has_additions: false,
    };

    /// The terrain alone.
    #[inline]
    pub fn new(terrain: &'a Terrain) -> Self {
        let cells_per_metre = terrain.in_cells(1.0);
        Self { terrain: Some(TerrainSource::Grid(terrain)), cells_per_metre, ..Self::EMPTY }
    }

    /// The loaded chunks alone. A character stops at the border of a missing chunk, whatever
    /// [`Settings::edge`](crate::Settings::edge) is, and is not moved while it is in one.
    #[inline]
    pub fn from_chunks(chunks: &'a ChunkedTerrain) -> Self {
        let cells_per_metre = Vec2::from(chunks.cell_size()).min_element().recip();
        Self { terrain: Some(TerrainSource::Chunks(chunks)), cells_per_metre, ..Self::EMPTY }
    }

    /// A level with no terrain. It treats the colliders as [`Scene::with_colliders`] does.
    #[inline]
    pub fn from_colliders(colliders: QueryPipeline<'a>) -> Self {
        Self::EMPTY.with_colliders(colliders)
    }

    /// Adds the colliders that pass the pipeline's filter.
    ///
    /// Sensors, the terrain's own tiles and a character's own body never block it. A pipeline sees
    /// a new collider only after the world's next step.
    #[inline]
    #[must_use]
    pub fn with_colliders(self, colliders: QueryPipeline<'a>) -> Self {
        let QueryPipeline { bodies, colliders: collider_set, .. } = colliders;
        let is_small = (1..=MAX_SCANNED_BODIES).contains(&bodies.len());
        let max_kinematic_speed =
            if is_small { get_max_kinematic_speed(bodies, collider_set) } else { 0.0 };
        Self { colliders: Some(colliders), max_kinematic_speed, has_additions: true, ..self }
    }

    /// Finds the kinematic bodies that are fast enough to pass a whole character within a tick, so
    /// that they push it. Call it after [`Scene::with_colliders`], and once a tick, since it reads
    /// every rigid body. In a world of up to 64 bodies, `with_colliders` does this itself.
    #[must_use]
    pub fn with_fast_bodies(self) -> Self {
        let get_speed =
            |pipeline: QueryPipeline| get_max_kinematic_speed(pipeline.bodies, pipeline.colliders);
        Self { max_kinematic_speed: self.colliders.map_or(0.0, get_speed), ..self }
    }

    /// Fills the world with water up to the world Y `level`, caves included. A step refuses a level
    /// that is NaN or above [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    #[inline]
    #[must_use]
    pub fn with_water_level(self, level: f32) -> Self {
        Self { water_level: level, has_additions: true, ..self }
    }

    /// Adds lakes and rivers. Each step tests every volume, so pass those near the characters.
    #[inline]
    #[must_use]
    pub fn with_water_volumes(self, volumes: &'a [WaterVolume]) -> Self {
        Self { water_volumes: volumes, has_additions: true, ..self }
    }

    /// Applies the materials of `table` to the terrain and the colliders.
    #[inline]
    #[must_use]
    pub fn with_materials(self, table: &'a MaterialTable) -> Self {
        Self { materials: Some(table), has_additions: true, ..self }
    }

    /// Makes characters collide with those in `grid`, whether or not they are in it themselves.
    #[inline]
    #[must_use]
    pub fn with_characters(self, grid: &'a CharacterGrid) -> Self {
        Self { grid: Some(grid), has_additions: true, ..self }
    }

    /// The terrain, if the scene has nothing else.
    #[inline]
    pub(crate) fn get_bare_terrain(&self) -> Option<TerrainSource<'a>> {
        self.terrain.filter(|_| !self.has_additions)
    }

    /// True if it has colliders or other characters.
    #[inline]
    pub(crate) fn has_obstacles(&self) -> bool {
        self.colliders.is_some() || self.grid.is_some()
    }

    #[inline]
    pub(crate) fn has_water(&self) -> bool {
        self.water_level > f32::NEG_INFINITY || !self.water_volumes.is_empty()
    }

    /// The material index of `collider`, or of the terrain at `point`.
    #[inline]
    pub(crate) fn get_material_index(&self, collider: Option<ColliderHandle>, point: Vector) -> u8 {
        super::get_material_index(self.terrain, self.materials, collider, point)
    }

    pub(crate) fn get_material(&self, index: u8) -> Material {
        self.materials.map_or_else(Material::default, |table| table.get_material(index))
    }

    /// A function that copies this scene on any thread. Returns `None` if the filter has a
    /// predicate, which is not `Sync`.
    #[cfg(feature = "parallel")]
    pub(crate) fn create_sync_factory(&self) -> Option<impl Fn() -> Self + Sync + use<'a>> {
        use rapier3d::pipeline::QueryFilter;

        let Self {
            terrain,
            cells_per_metre,
            max_kinematic_speed,
            water_level,
            water_volumes,
            materials,
            grid,
            collider_grid,
            has_additions,
            ..
        } = *self;
        let copy_pipeline = self.colliders.map(|pipeline| {
            let QueryPipeline { dispatcher, bvh, bodies, colliders, filter } = pipeline;
            let QueryFilter { flags, groups, exclude_collider, exclude_rigid_body, .. } = filter;
            move || {
                let predicate = None;
                let filter =
                    QueryFilter { flags, groups, exclude_collider, exclude_rigid_body, predicate };
                QueryPipeline { dispatcher, bvh, bodies, colliders, filter }
            }
        });
        let is_sync = self.colliders.is_none_or(|pipeline| pipeline.filter.predicate.is_none());
        is_sync.then_some(move || Self {
            terrain,
            cells_per_metre,
            colliders: copy_pipeline.map(|copy| copy()),
            max_kinematic_speed,
            water_level,
            water_volumes,
            materials,
            grid,
            collider_grid,
            has_additions,
        })
    }
}

pub(super) fn is_character_body(body: &RigidBody) -> bool {
    body.is_kinematic() && body.dominance_group() == CHARACTER_DOMINANCE
}

fn get_max_kinematic_speed(bodies: &RigidBodySet, collider_set: &ColliderSet) -> f32 {
    let get_speed = |body: &RigidBody| {
        let colliders = body.colliders().iter().filter_map(|&handle| collider_set.get(handle));
        let radii = colliders.map(|collider| {
            let sphere = collider.shape().compute_bounding_sphere(collider.position());
            sphere.center.distance(body.center_of_mass()) + sphere.radius
        });
        body.linvel().length() + body.angvel().length() * radii.fold(0.0, f32::max)
    };
    let bodies = bodies.iter().map(|(_, body)| body);
    let moving =
        bodies.filter(|body| body.is_kinematic() && !is_character_body(body) && body.is_moving());
    moving.map(get_speed).fold(0.0, f32::max).min(MAX_SPEED)
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let collider_count = self.colliders.map(|pipeline| pipeline.colliders.len());
        f.debug_struct("Scene")
            .field("terrain", &self.terrain)
            .field("colliders", &collider_count)
            .finish_non_exhaustive()
    }
}
