//! The queries of a terrain, each passed on to the chunks that it touches.

use rapier3d::geometry::ColliderSet;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::chunk::{Chunk, wrap_error};
use super::{ChunkRegion, ChunkedTerrain};
use crate::error::check_length;
use crate::math::{Vec2, Vector, at_height};
use crate::terrain::mesh::check_stride;
use crate::terrain::pyramid::Summary;
use crate::terrain::relief::Relief;
use crate::terrain::{Steepness, SurfaceSample, TerrainSource};
use crate::{ColliderHeight, CrossCheck, Error, Ground, Mesh};

impl ChunkedTerrain {
    /// As [`Terrain::height_at`](crate::Terrain::height_at). It is `None` in a missing chunk.
    #[inline]
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.sample_surface(Vec2::new(x, z)).map(|sample| sample.height)
    }

    /// As [`Terrain::ground_at`](crate::Terrain::ground_at).
    pub fn ground_at(&self, x: f32, z: f32) -> Option<Ground> {
        self.get_window(Vec2::new(x, z), Vec2::ZERO)?.ground_at(x, z)
    }

    /// As [`Terrain::heights_at`](crate::Terrain::heights_at).
    ///
    /// # Errors
    /// If the slices differ in length.
    pub fn heights_at(&self, points: &[[f32; 2]], heights: &mut [f32]) -> Result<(), Error> {
        check_length("heights", heights.len(), points.len())?;
        for (&[x, z], height) in points.iter().zip(heights) {
            *height = self.height_at(x, z).unwrap_or(f32::NAN);
        }
        Ok(())
    }

    /// As [`Terrain::material_at`](crate::Terrain::material_at).
    pub fn material_at(&self, x: f32, z: f32) -> u8 {
        TerrainSource::Chunks(self).material_at(x, z)
    }

    /// Whether this cell has no ground, because it is removed, touches a void or is not loaded.
    pub fn is_hole(&self, row: i64, column: i64) -> bool {
        let cell = ChunkRegion::new(row..row.saturating_add(1), column..column.saturating_add(1));
        self.find_chunks(&cell).all(|chunk| {
            let cell = chunk.to_local_cells(&cell);
            chunk.window.is_hole(cell.rows.start, cell.columns.start)
        })
    }

    /// The box around the loaded chunks, in metres. With none, it is the point at the origin.
    pub fn bounds(&self) -> Aabb {
        *self.bounds.get_or_init(|| self.compute_bounds())
    }

    fn compute_bounds(&self) -> Aabb {
        let ranges = self.iter_chunks().map(Chunk::get_height_range);
        let Relief { low, high } = ranges.fold(Relief::EMPTY, Relief::merge);
        let [min_y, max_y] = if low <= high { [low, high] } else { [0.0; 2] };
        (self.iter_chunks().map(Chunk::get_extent))
            .map(|(min, max)| Aabb::new(at_height(min, min_y), at_height(max, max_y)))
            .reduce(|a, b| a.merged(&b))
            .unwrap_or(Aabb::new(Vector::ZERO, Vector::ZERO))
    }

    /// All loaded chunks as one mesh. To draw them as they change, use
    /// [`Tile::mesh`](crate::Tile::mesh).
    pub fn mesh(&self) -> Mesh {
        self.build_mesh(&ChunkRegion::ALL, 1)
    }

    /// As [`Terrain::mesh_of`](crate::Terrain::mesh_of), for the loaded ones of these cells. Each
    /// chunk has its own vertices, and its stride starts anew.
    ///
    /// # Errors
    /// If the stride is zero.
    pub fn mesh_of(&self, cells: &ChunkRegion, stride: usize) -> Result<Mesh, Error> {
        check_stride(stride)?;
        Ok(self.build_mesh(cells, stride))
    }

    /// As [`Terrain::cross_check`](crate::Terrain::cross_check), for all loaded chunks.
    ///
    /// # Errors
    /// If `colliders` lacks one of the terrain's tiles.
    pub fn cross_check(&self, colliders: &ColliderSet) -> Result<CrossCheck, Error> {
        let mut check = CrossCheck::default();
        for chunk in self.iter_chunks() {
            chunk.window.compare_tiles(colliders, &mut check).map_err(wrap_error(chunk.index))?;
        }
        Ok(check)
    }

    /// As [`Terrain::collider_height_at`](crate::Terrain::collider_height_at).
    ///
    /// # Errors
    /// If `colliders` lacks the tile there.
    pub fn collider_height_at(
        &self,
        colliders: &ColliderSet,
        x: f32,
        z: f32,
    ) -> Result<Option<ColliderHeight>, Error> {
        let Some(chunk) = self.find_chunk_at(Vec2::new(x, z)) else { return Ok(None) };
        chunk.window.collider_height_at(colliders, x, z).map_err(wrap_error(chunk.index))
    }

    pub(crate) fn sample_surface(&self, point: Vec2) -> Option<SurfaceSample> {
        match self.borrow_window(point, Vec2::ZERO) {
            Some(window) => window.sample_surface(point),
            None => self.sample_border(point),
        }
    }

    #[cold]
    fn sample_border(&self, point: Vec2) -> Option<SurfaceSample> {
        self.get_window(point, Vec2::ZERO)?.sample_surface(point)
    }

    pub(crate) fn is_gentle_around(&self, point: Vec2, reach: f32, limit: Steepness) -> bool {
        match self.borrow_window(point, Vec2::splat(reach)) {
            Some(window) => window.is_gentle_around(point, reach, limit),
            None => (self.find_chunks(&self.find_cells_around(point, Vec2::splat(reach))))
                .all(|chunk| chunk.window.is_gentle_around(point, reach, limit)),
        }
    }

    fn build_mesh(&self, cells: &ChunkRegion, stride: usize) -> Mesh {
        let mut mesh = Mesh::default();
        for chunk in self.find_chunks(cells) {
            let cells = chunk.to_local_cells(&cells.intersect_region(&chunk.get_own_cells()));
            let (part, first) = (chunk.window.build_mesh(&cells, stride), mesh.positions.len());
            let triangles = part.indices.into_iter();
            mesh.indices.extend(triangles.map(|corners| corners.map(|index| index + first as u32)));
            mesh.positions.extend(part.positions);
            mesh.normals.extend(part.normals);
            mesh.uvs.extend(part.uvs);
        }
        mesh
    }
}
