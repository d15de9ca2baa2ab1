//! Heightmap files as assets, and the terrain that one gives.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState};
use bevy::prelude::*;
use surefoot::{Heightmap, ReadOptions, Terrain};

use crate::GridTerrain;
use crate::error::ErrorWriter;
use crate::terrain::LoadingTerrain;

/// A [`Heightmap`] in any format that `surefoot`'s features enable. Sidecar files are read only
/// from within a ZIP archive. For [`ReadOptions`], read the file yourself and add it to `Assets`.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct HeightmapAsset(pub Heightmap);

/// Gives this entity a [`GridTerrain`] once the heightmap has loaded, and a new one when the asset
/// or this component changes. Characters and dynamic bodies wait for the first.
#[derive(Component, Clone, Debug)]
#[require(LoadingTerrain)]
pub struct HeightmapTerrain {
    /// The heightmap.
    pub heightmap: Handle<HeightmapAsset>,
    /// The distance between samples along X and Z, in metres. `None` takes it from the file.
    pub cell_size: Option<Vec2>,
    /// Multiplies the values: the metres from black to white for an image, and 1 for metres.
    pub height_scale: f32,
    /// The position of the first sample at a height of zero. `None` centres the terrain.
    pub origin: Option<Vec3>,
}

impl Default for HeightmapTerrain {
    fn default() -> Self {
        Self { heightmap: default(), cell_size: None, height_scale: 1.0, origin: None }
    }
}

impl HeightmapTerrain {
    fn create_terrain(&self, heightmap: &Heightmap) -> Result<Terrain> {
        let cell_size = self.cell_size.map(Vec2::into).or(heightmap.cell_size());
        let cell_size: [f32; 2] = cell_size.ok_or("the file has no cell size; set `cell_size`")?;
        let terrain = heightmap.clone().into_terrain(cell_size, self.height_scale)?;
        Ok(match self.origin {
            Some(origin) => terrain.with_origin(origin)?,
            None => terrain.centred()?,
        })
    }
}

/// It claims no extension, so that Bevy's image loader keeps `png`. The handle's type selects it.
#[derive(TypePath)]
pub(super) struct HeightmapLoader;

impl AssetLoader for HeightmapLoader {
    type Asset = HeightmapAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<HeightmapAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let name = context.path().path();
        Ok(HeightmapAsset(Heightmap::from_bytes(name, bytes, &ReadOptions::default())?))
    }
}

/// Present while the [`GridTerrain`] is up to date, or its failure has been reported.
#[derive(Component)]
pub(super) struct Processed;

pub(super) fn mark_outdated_terrains(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<HeightmapAsset>>,
    sources: Query<(Entity, Ref<HeightmapTerrain>, Has<GridTerrain>), With<Processed>>,
) {
    let events = Vec::from_iter(events.read());
    for (entity, source, has_terrain) in &sources {
        // An asset is added, and not modified, when a file that had failed to load is repaired.
        let is_newer = |event: &&AssetEvent<_>| {
            event.is_modified(&source.heightmap)
                || !has_terrain && event.is_added(&source.heightmap)
        };
        if source.is_changed() || events.iter().any(is_newer) {
            commands.entity(entity).try_remove::<Processed>();
        }
    }
}

pub(super) fn create_terrains(
    mut commands: Commands,
    server: Res<AssetServer>,
    heightmaps: Res<Assets<HeightmapAsset>>,
    sources: Query<(Entity, &HeightmapTerrain), Without<Processed>>,
    mut errors: ErrorWriter,
) {
    for (entity, source) in &sources {
        let result = match (heightmaps.get(&source.heightmap), server.load_state(&source.heightmap))
        {
            (Some(heightmap), _) => source.create_terrain(heightmap),
            (None, LoadState::Failed(error)) => Err(error.to_string().into()),
            (None, _) if source.heightmap == Handle::default() => {
                Err("`heightmap` is not set".into())
            }
            (None, _) => continue,
        };
        match result {
            Ok(terrain) => {
                commands.entity(entity).try_insert(GridTerrain::new(terrain));
            }
            Err(error) => errors.write_error(entity, "HeightmapTerrain", error),
        }
        commands.entity(entity).try_insert(Processed);
    }
}

pub(super) fn report_missing_plugin(
    sources: Query<Entity, Added<HeightmapTerrain>>,
    mut errors: ErrorWriter,
) {
    for entity in &sources {
        let cause = "it needs `AssetPlugin`; add `DefaultPlugins` before `SurefootPlugin`";
        errors.write_error(entity, "HeightmapTerrain", cause);
    }
}

pub(super) fn remove_terrain(event: On<Remove<HeightmapTerrain>>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<(LoadingTerrain, Processed, GridTerrain)>();
}
