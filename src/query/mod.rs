//! The one interface to the world. It finds what a character's body overlaps, and which surfaces
//! are under its feet, over the terrain and the colliders together.

mod bvh;
mod candidates;
mod casts;
mod collider_grid;
mod contacts;
mod gather;
mod grid;
mod neighbours;
mod polygon;
mod prism;
mod scene;
mod sub_shapes;
mod support;
mod surfaces;
mod sweep;
#[cfg(test)]
mod tests;
mod triangle_batch;
mod water;

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::ColliderHandle;

pub(crate) use self::candidates::{
    Candidate, CandidateKind, Candidates, Cylinder, get_body_bounds,
};
pub use self::casts::SceneHit;
pub(crate) use self::collider_grid::ColliderGrid;
pub(crate) use self::contacts::{Contact, ContactKind};
pub(crate) use self::gather::{Vicinity, is_outline};
pub use self::grid::CharacterGrid;
pub(crate) use self::grid::GridEntry;
pub(crate) use self::neighbours::{CrowdMember, Neighbour, Neighbours};
pub use self::scene::{CHARACTER_DOMINANCE, Scene};
pub(crate) use self::support::{SupportEdges, SupportRange};
pub(crate) use self::surfaces::Surface;
pub(crate) use self::water::Water;
pub use self::water::WaterVolume;
use crate::MaterialTable;
use crate::math::Vector;
use crate::model::{CharacterShape, Edge, Layer};
use crate::terrain::TerrainSource;

/// The gap that the body keeps from surfaces near the world origin, in metres.
const SKIN_WIDTH: f32 = 1e-4;

/// A unit normal is horizontal if the magnitude of its Y is below this.
pub(crate) const HORIZONTAL_TOLERANCE: f32 = 1e-3;

/// The colliders that a query skips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ContactFilter {
    All,
    ExceptCharacters,
    /// Skips characters and dynamic bodies.
    ExceptSoft,
    /// Skips this body, and the bodies that move with the character's frame of reference. They have
    /// already made the move that the character is about to make.
    ExceptComoving(Option<RigidBodyHandle>),
}

/// The arguments that the queries of one move have in common.
#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub terrain: Option<TerrainSource<'a>>,
    pub candidates: &'a Candidates<'a>,
    pub neighbours: &'a [Neighbour],
    pub materials: Option<&'a MaterialTable>,
    pub filter: ContactFilter,
    pub shape: &'a CharacterShape,
    pub layer: Layer,
    pub edge: Edge,
    /// The gap to keep from surfaces, in metres.
    pub skin_width: f32,
}

impl QueryContext<'_> {
    /// The slope limit of the material of `collider`, or of the terrain at `point`, as a gradient.
    #[inline]
    pub fn get_max_gradient(&self, collider: Option<ColliderHandle>, point: Vector) -> f32 {
        self.materials.map_or(self.shape.max_gradient, |table| {
            let index = get_material_index(self.terrain, Some(table), collider, point);
            table.get_max_gradient(index).min(self.shape.max_gradient)
        })
    }

    /// The candidates that pass the filter.
    #[inline]
    fn get_candidates(&self) -> impl Iterator<Item = &Candidate<'_>> {
        self.candidates.iter().filter(|candidate| match self.filter {
            ContactFilter::All | ContactFilter::ExceptCharacters => true,
            ContactFilter::ExceptSoft => candidate.kind != CandidateKind::Dynamic,
            ContactFilter::ExceptComoving(body) => {
                !candidate.is_comoving && (body.is_none() || candidate.collider.parent() != body)
            }
        })
    }
}

#[inline]
fn get_material_index(
    terrain: Option<TerrainSource>,
    table: Option<&MaterialTable>,
    collider: Option<ColliderHandle>,
    point: Vector,
) -> u8 {
    match collider {
        Some(collider) => table.map_or(0, |table| table.get_collider_material(collider)),
        None => terrain.map_or(0, |terrain| terrain.material_at(point.x, point.z)),
    }
}

/// The skin width at `position`. It grows with the spacing of `f32` values.
#[inline]
pub(crate) fn get_skin_width(position: Vector) -> f32 {
    SKIN_WIDTH + f32::EPSILON * position.abs().max_element()
}
