//! The ground of a scene: one grid, or chunks. Each query is answered by a `Terrain`.

use rapier3d::geometry::ColliderHandle;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::Ray;

use super::chunks::Window;
use super::{ChunkedTerrain, RayHit, Steepness, SurfaceSample, Terrain};
use crate::math::Vec2;

#[derive(Clone, Copy, Debug)]
pub(crate) enum TerrainSource<'a> {
    Grid(&'a Terrain),
    Chunks(&'a ChunkedTerrain),
}

impl<'a> TerrainSource<'a> {
    /// One grid that has all the ground within `reach` metres of `point` along X and Z, or `None`
    /// if there is none.
    #[inline(always)]
    pub fn get_window(self, point: Vec2, reach: f32) -> Option<Window<'a>> {
        match self {
            Self::Grid(terrain) => Some(Window::Borrowed(terrain)),
            Self::Chunks(chunks) => chunks.get_window(point, Vec2::splat(reach)),
        }
    }

    /// As `get_window`, for a query that also reads the cells beside those within `reach`.
    #[inline(always)]
    pub fn get_padded_window(self, point: Vec2, reach: f32) -> Option<Window<'a>> {
        match self {
            Self::Grid(terrain) => Some(Window::Borrowed(terrain)),
            Self::Chunks(chunks) => {
                chunks.get_window(point, Vec2::from(chunks.cell_size()) + reach)
            }
        }
    }

    /// As `get_window`, but `None` where that would copy, and always near a missing chunk.
    #[inline(always)]
    pub fn borrow_window(self, point: Vec2, reach: f32) -> Option<&'a Terrain> {
        match self {
            Self::Grid(terrain) => Some(terrain),
            Self::Chunks(chunks) => chunks.borrow_window(point, Vec2::splat(reach)),
        }
    }

    #[inline(always)]
    pub fn height_at(self, x: f32, z: f32) -> Option<f32> {
        match self {
            Self::Grid(terrain) => terrain.height_at(x, z),
            Self::Chunks(chunks) => chunks.height_at(x, z),
        }
    }

    /// True where `height_at` has a height.
    #[inline(always)]
    pub fn has_ground_at(self, point: Vec2) -> bool {
        match self {
            Self::Grid(terrain) => terrain.solid_place(point.x, point.y).is_some(),
            Self::Chunks(chunks) => chunks.height_at(point.x, point.y).is_some(),
        }
    }

    #[inline(always)]
    pub fn sample_surface(self, point: Vec2) -> Option<SurfaceSample> {
        match self {
            Self::Grid(terrain) => terrain.sample_surface(point),
            Self::Chunks(chunks) => chunks.sample_surface(point),
        }
    }

    #[cold]
    pub fn span_of_slot(self, point: Vec2, max_width: f32) -> Option<SurfaceSample> {
        self.get_padded_window(point, max_width)?.span_of_slot(point, max_width)
    }

    #[cold]
    pub fn find_cell_crossing(self, start: Vec2, end: Vec2) -> Option<(Vec2, f32)> {
        self.get_window(start, 0.0)?.find_cell_crossing(start, end)
    }

    #[inline(always)]
    pub fn material_at(self, x: f32, z: f32) -> u8 {
        self.get_window(Vec2::new(x, z), 0.0).map_or(0, |window| window.material_at(x, z))
    }

    pub fn cast_ray(self, ray: &Ray, max_time_of_impact: f32) -> Option<RayHit> {
        match self {
            Self::Grid(terrain) => terrain.cast_ray(ray, max_time_of_impact),
            Self::Chunks(chunks) => chunks.cast_ray(ray, max_time_of_impact),
        }
    }

    pub fn bounds(self) -> Aabb {
        match self {
            Self::Grid(terrain) => terrain.bounds(),
            Self::Chunks(chunks) => chunks.bounds(),
        }
    }

    #[inline(always)]
    pub fn is_gentle_around(self, point: Vec2, reach: f32, limit: Steepness) -> bool {
        match self {
            Self::Grid(terrain) => terrain.is_gentle_around(point, reach, limit),
            Self::Chunks(chunks) => chunks.is_gentle_around(point, reach, limit),
        }
    }

    /// The nearest position to `point` that a character from `start` may have. A missing chunk is
    /// always a wall, and the border of one grid only if `is_border_solid`.
    #[inline(always)]
    pub fn clamp_position(self, point: Vec2, start: Vec2, is_border_solid: bool) -> Vec2 {
        match self {
            Self::Grid(terrain) if is_border_solid => {
                let (min, max) = terrain.extent();
                point.max(min).min(max)
            }
            Self::Grid(_) => point,
            Self::Chunks(chunks) => chunks.clamp_position(point, start),
        }
    }

    /// The index of the chunk at `point`, if that is not loaded.
    #[inline(always)]
    pub fn find_missing_chunk(self, point: Vec2) -> Option<[i32; 2]> {
        match self {
            Self::Grid(_) => None,
            Self::Chunks(chunks) => chunks.find_missing_chunk(point),
        }
    }

    #[inline(always)]
    pub fn owns(self, handle: ColliderHandle) -> bool {
        match self {
            Self::Grid(terrain) => terrain.owns(handle),
            Self::Chunks(chunks) => chunks.owns(handle),
        }
    }

    #[inline(always)]
    pub fn cell_size(self) -> [f32; 2] {
        match self {
            Self::Grid(terrain) => terrain.cell_size(),
            Self::Chunks(chunks) => chunks.cell_size(),
        }
    }

    #[inline(always)]
    pub fn prefetch(self, point: Vec2, limit: Steepness) {
        // For chunks, the second lookup costs more than the prefetch saves.
        if let Self::Grid(terrain) = self {
            terrain.prefetch(point, limit);
        }
    }
}

/// The one query of the fast path, as [`Terrain::survey`].
pub(crate) trait Survey: Copy {
    fn survey(self, point: Vec2, reach: f32, limit: Steepness) -> Option<(SurfaceSample, bool)>;
}

impl Survey for &Terrain {
    #[inline(always)]
    fn survey(self, point: Vec2, reach: f32, limit: Steepness) -> Option<(SurfaceSample, bool)> {
        Terrain::survey(self, point, reach, limit)
    }
}

/// It also answers at a border, so that a grid and its chunks answer at the same points.
impl Survey for TerrainSource<'_> {
    #[inline(always)]
    fn survey(self, point: Vec2, reach: f32, limit: Steepness) -> Option<(SurfaceSample, bool)> {
        if let Some(terrain) = self.borrow_window(point, reach)
            && let Some(result) = terrain.survey(point, reach, limit)
        {
            return Some(result);
        }
        std::hint::cold_path();
        Some((self.sample_surface(point)?, false))
    }
}
