//! What characters move through: the terrain, the colliders, water and materials.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::pipeline::{QueryFilter, QueryPipeline};
use surefoot::{MAX_COORDINATE, MaterialTable, Scene, WaterVolume};

use crate::error::ErrorWriter;
use crate::plugin::StepSystems;
use crate::terrain::ActiveTerrain;

/// Fills the world with water up to this Y, in metres.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug)]
pub struct WaterLevel(pub f32);

impl WaterLevel {
    fn is_valid(self) -> bool {
        self.0 <= MAX_COORDINATE
    }
}

/// A lake or a river, in world coordinates. Each character tests each volume on every tick.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct Water(pub WaterVolume);

/// The [`surefoot::Material`] of each index. Materials apply once the game inserts this resource.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct SurfaceMaterials(pub MaterialTable);

/// The index in [`SurfaceMaterials`] of this entity's `Collider`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct MaterialIndex(pub u8);

/// Gives a system the characters' [`Scene`], for ray casts, camera collision and ledges.
#[derive(SystemParam)]
pub struct SceneQueries<'w, 's> {
    environment: Environment<'w, 's>,
    rapier: ReadRapierContext<'w, 's>,
}

impl SceneQueries<'_, '_> {
    /// The terrain, the materials and the colliders as of the last tick.
    ///
    /// # Errors
    /// If there is not exactly one default rapier context.
    pub fn get_scene(&self) -> Result<Scene<'_>> {
        Ok(self.environment.create_scene(&self.rapier.single()?))
    }
}

#[derive(SystemParam)]
pub(crate) struct Environment<'w, 's> {
    pub terrain: ActiveTerrain<'w, 's>,
    water_level: Option<Res<'w, WaterLevel>>,
    water_volumes: Res<'w, WaterVolumes>,
    materials: Option<Res<'w, SurfaceMaterials>>,
}

impl Environment<'_, '_> {
    pub fn create_scene<'a>(&'a self, rapier: &RapierContext<'a>) -> Scene<'a> {
        let pipeline = create_query_pipeline(rapier);
        let mut scene = match self.terrain.create_scene() {
            Some(scene) => scene.with_colliders(pipeline),
            None => Scene::from_colliders(pipeline),
        };
        if let Some(level) = self.water_level.as_ref().filter(|level| level.is_valid()) {
            scene = scene.with_water_level(level.0);
        }
        if let Some(materials) = &self.materials {
            scene = scene.with_materials(materials);
        }
        scene.with_water_volumes(&self.water_volumes.0)
    }
}

/// It has no predicate, so that the `parallel` feature can share it between threads.
pub(crate) fn create_query_pipeline<'a>(rapier: &RapierContext<'a>) -> QueryPipeline<'a> {
    rapier.simulation.broad_phase.as_query_pipeline(
        rapier.simulation.query_dispatcher(),
        &rapier.rigidbody_set.bodies,
        &rapier.colliders.colliders,
        QueryFilter::default(),
    )
}

/// Every [`Water`], as the slice that a [`Scene`] takes.
#[derive(Resource, Default)]
struct WaterVolumes(Vec<WaterVolume>);

pub(crate) fn add_systems(app: &mut App, tick: InternedScheduleLabel) {
    app.register_type::<WaterLevel>()
        .register_type::<MaterialIndex>()
        .init_resource::<WaterVolumes>()
        .add_observer(clear_material_index)
        .add_systems(
            tick,
            (check_water_level, collect_water, copy_material_indices)
                .in_set(StepSystems::ReadHandles),
        );
}

/// The core would refuse every step, and no character would move.
fn check_water_level(If(level): If<Res<WaterLevel>>, mut errors: ErrorWriter) {
    if !level.is_valid() {
        let cause = format!("it is {} m, but must be at most {MAX_COORDINATE} m", level.0);
        errors.write_error(None, "WaterLevel", cause);
    }
}

fn collect_water(mut volumes: ResMut<WaterVolumes>, waters: Query<&Water>) {
    volumes.0.clear();
    volumes.0.extend(waters.iter().map(|water| water.0));
}

fn copy_material_indices(
    If(mut materials): If<ResMut<SurfaceMaterials>>,
    colliders: Query<(Ref<MaterialIndex>, Ref<RapierColliderHandle>)>,
) {
    // The game may have replaced the table, and with it the indices.
    let is_table_changed = materials.is_changed();
    for (index, handle) in &colliders {
        if is_table_changed || index.is_changed() || handle.is_changed() {
            materials.bypass_change_detection().set_collider_material(handle.0, index.0);
        }
    }
}

fn clear_material_index(
    event: On<Discard<(MaterialIndex, RapierColliderHandle)>>,
    If(mut materials): If<ResMut<SurfaceMaterials>>,
    handles: Query<&RapierColliderHandle, With<MaterialIndex>>,
) {
    if let Ok(handle) = handles.get(event.entity) {
        materials.bypass_change_detection().set_collider_material(handle.0, 0);
    }
}
