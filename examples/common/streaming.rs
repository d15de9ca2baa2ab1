//! Ground that is loaded around a position: endless hills, or a directory of tiles.

use std::path::Path;

use surefoot::rapier3d::glamx::Vec2;
use surefoot::rapier3d::prelude::ColliderSet;
use surefoot::{ChunkedTerrain, HeightUnit, Terrain, TileKey, TiledHeightmap, Vector};

use super::load::DEFAULT_CELL_SIZE;
use super::noise::fractal;
use super::start::find_start;
use super::{Fallible, MapArgs};

const GENERATED_CELLS_PER_SIDE: usize = 64;

/// The width of the largest generated hills, in cells.
const HILL_WIDTH: f32 = 300.0;

/// The height range of generated ground, in cells.
const GENERATED_HEIGHT_RANGE: f32 = 140.0;

/// The height range of tiles that give none, in cells. It is Unreal's default.
const TILE_HEIGHT_RANGE: f32 = 512.0;

/// In cells.
pub const LOAD_DISTANCE: f32 = 500.0;
const UNLOAD_DISTANCE: f32 = 600.0;

/// A tiny chunk size would otherwise load a great many. In chunks.
const MAX_LOAD_DISTANCE: f32 = 12.0;

pub struct StreamedMap {
    pub chunks: ChunkedTerrain,
    /// `None` for generated ground.
    pub tiles: Option<TiledHeightmap>,
    /// The metres that a value of 1 stands for.
    height_scale: f32,
    /// How the heights are read and scaled, in two lines.
    pub description: String,
}

impl StreamedMap {
    /// Opens the directory that the arguments name, or generates hills if they name none.
    pub fn open(args: &MapArgs) -> Fallible<Self> {
        let tiles =
            args.file.as_ref().map(|path| TiledHeightmap::open(path, &args.get_tile_options()));
        let tiles = tiles.transpose()?;
        let (cell_size @ [x, z], cell_source) =
            match (args.cell_size, tiles.as_ref().and_then(TiledHeightmap::cell_size)) {
                (Some(size), _) => ([size; 2], "from --cell-size"),
                (None, Some(size)) => (size, "from the tiles"),
                (None, None) => ([DEFAULT_CELL_SIZE; 2], "assumed; set --cell-size"),
            };
        let (height_scale, scale_source) =
            match (tiles.as_ref().map(TiledHeightmap::unit), args.height) {
                (Some(HeightUnit::Metres), Some(_)) => {
                    return Err(
                        "--height does not apply to tiles whose heights are in metres".into()
                    );
                }
                (Some(HeightUnit::Metres), None) => (1.0, "from the tiles"),
                (_, Some(height)) => (height, "from --height"),
                (Some(HeightUnit::Fraction), None) => {
                    (TILE_HEIGHT_RANGE * x, "assumed; set --height")
                }
                (None, None) => (GENERATED_HEIGHT_RANGE * x, "assumed; set --height"),
            };
        let (chunks, name) = match tiles.as_ref().zip(args.file.as_deref().map(Path::display)) {
            Some((tiles, path)) => (tiles.create_terrain(cell_size)?, format!("{path}: {tiles}")),
            None => {
                (ChunkedTerrain::new(GENERATED_CELLS_PER_SIDE, cell_size)?, "endless hills".into())
            }
        };
        let description = format!(
            "map:    {name}\nscales: cells of {x:.2} × {z:.2} m ({cell_source}), \
             heights × {height_scale:.2} ({scale_source})"
        );
        Ok(Self { chunks, tiles, height_scale, description })
    }

    /// Loads the ground around the origin, and returns a point on it.
    pub fn load_start(&mut self, colliders: &mut ColliderSet) -> Fallible<Vector> {
        self.stream_around(Vector::ZERO, usize::MAX, colliders)?;
        let heights = self.chunks.copy_heights(self.chunks.get_origin_chunk());
        let chunk =
            Terrain::new(heights.ok_or("the central tile is missing")?, self.chunks.cell_size())?;
        let chunk = chunk.centred()?;
        let start = find_start(&chunk).ok_or("the middle of the map has no ground")?;
        Ok(start - chunk.origin())
    }

    /// Unloads distant chunks, and loads up to `max_count` of the nearest missing ones. Returns the
    /// tiles whose mesh has changed.
    pub fn stream_around(
        &mut self,
        position: Vector,
        max_count: usize,
        colliders: &mut ColliderSet,
    ) -> Fallible<Vec<TileKey>> {
        let side = self.chunks.get_layout().get_cells_per_side() as f32;
        let scale = Vec2::from(self.chunks.cell_size()).min_element()
            * (side * MAX_LOAD_DISTANCE / LOAD_DISTANCE).min(1.0);
        let plan = self.chunks.plan_streaming(
            &[position],
            LOAD_DISTANCE * scale,
            UNLOAD_DISTANCE * scale,
        )?;
        let (mut changed_tiles, mut count) = (Vec::new(), 0);
        for index in plan.unload {
            changed_tiles.extend(self.chunks.remove_chunk(index, &mut *colliders)?);
        }
        for index in plan.load {
            if count < max_count {
                let tiles = self.load_chunk(index, colliders)?;
                count += usize::from(!tiles.is_empty());
                changed_tiles.extend(tiles);
            }
        }
        Ok(changed_tiles)
    }

    /// Returns the changed tiles, which are none where the map has no tile.
    pub fn load_chunk(
        &mut self,
        index: [i32; 2],
        colliders: &mut ColliderSet,
    ) -> Fallible<Vec<TileKey>> {
        let (layout, height_scale) = (self.chunks.get_layout(), self.height_scale);
        let prepared = match &mut self.tiles {
            Some(tiles) => tiles.read_chunk(layout, index, height_scale)?,
            None => Some(layout.prepare_chunk(index, |row, column| {
                height_scale * fractal(Vec2::new(column as f32, row as f32) / HILL_WIDTH, 7).powi(2)
            })?),
        };
        let changed_tiles = prepared.map(|chunk| self.chunks.insert_prepared(chunk, colliders));
        Ok(changed_tiles.transpose()?.unwrap_or_default())
    }
}
