//! The walkable surfaces that can support feet on a steep face.

use rapier3d::glamx::Vec4;

use super::polygon::find_nearest_edge_point;
use super::{QueryContext, Surface};
use crate::math::{Vec3Swizzles, Vector};
use crate::terrain::{EdgeBatch, EdgeBatches};

/// Some terrain edges, relative to `origin`.
#[derive(Default)]
pub(crate) struct SupportEdges {
    /// `None` until they are gathered.
    origin: Option<Vector>,
    batches: EdgeBatches,
}

/// The space in which supports are sought. Lengths are in metres.
#[derive(Clone, Copy)]
pub(crate) struct SupportRange {
    /// Terrain edges are gathered around this point, once.
    pub origin: Vector,
    pub reach: f32,
    /// The vertical distance within which colliders are searched.
    pub max_height: f32,
    pub max_gradient: f32,
}

impl QueryContext<'_> {
    /// The support in `range` that has the lowest finite cost for feet at `position`, with that cost.
    ///
    /// `get_costs` takes four supports at once: the heights of their nearest points above `position`,
    /// and their horizontal distances. A cost that is NaN counts as infinite.
    #[inline]
    pub fn find_best_support(
        &self,
        position: Vector,
        range: &SupportRange,
        edges: &mut SupportEdges,
        get_costs: impl Fn(Vec4, Vec4) -> Vec4,
    ) -> Option<(f32, Surface)> {
        let origin = *edges.origin.get_or_insert_with(|| {
            let SupportRange { origin, reach, max_gradient, .. } = *range;
            let window =
                self.terrain.and_then(|terrain| terrain.get_padded_window(origin.xz(), reach));
            if let Some(terrain) = window {
                terrain.gather_support_edges(origin, reach, max_gradient, &mut edges.batches);
            }
            origin
        });
        let offset = position - origin;
        let mut best =
            find_best_edge(&edges.batches, offset, &get_costs).map(|(cost, start, edge)| {
                let nearest = find_nearest_edge_point(start - offset, edge);
                (cost, Surface::new(position, nearest, nearest.height_gradient, None))
            });
        if !self.candidates.is_empty() {
            self.for_each_collider_support(position, range, &mut |surface| {
                let (height, distance) = (surface.height - position.y, surface.offset.length());
                let cost = get_costs(Vec4::splat(height), Vec4::splat(distance)).x;
                if cost < best.map_or(f32::INFINITY, |best| best.0) {
                    best = Some((cost, surface));
                }
            });
        }
        best
    }

    fn for_each_collider_support(
        &self,
        position: Vector,
        range: &SupportRange,
        visit: &mut dyn FnMut(Surface),
    ) {
        let mut visit_walkable = |surface: Surface| {
            if surface.gradient.length() <= self.get_max_gradient(surface.collider, position) {
                visit(surface);
            }
        };
        // The terrain may continue under a steep collider.
        self.find_terrain_surface(position.xz(), position.y, position.y).map(&mut visit_walkable);
        let heights = position.y - range.max_height..position.y + range.max_height;
        self.for_each_collider_surface(position, range.reach, heights, |surface, _| {
            visit_walkable(surface)
        });
    }
}

/// The cost, the start and the vector of the edge that has the lowest cost at `offset`.
#[inline]
fn find_best_edge(
    batches: &[EdgeBatch],
    offset: Vector,
    get_costs: impl Fn(Vec4, Vec4) -> Vec4,
) -> Option<(f32, Vector, Vector)> {
    let (mut costs, mut indices, mut index) = (Vec4::INFINITY, Vec4::ZERO, Vec4::ZERO);
    for batch in batches {
        let (x, z) = (batch.start_x - offset.x, batch.start_z - offset.z);
        let fraction = -(x * batch.reciprocal.x + z * batch.reciprocal.y);
        let fraction = fraction.max(Vec4::ZERO).min(Vec4::ONE);
        let (x, z) = (x + fraction * batch.edge_xz.x, z + fraction * batch.edge_xz.y);
        let heights = batch.start_y - offset.y + fraction * batch.edge_y;
        let batch_costs = get_costs(heights, (x * x + z * z).sqrt());
        let is_better = batch_costs.cmplt(costs);
        costs = Vec4::select(is_better, batch_costs, costs);
        indices = Vec4::select(is_better, index, indices);
        index += 1.0;
    }
    let cost = costs.min_element();
    let lane = costs.cmpeq(Vec4::splat(cost)).bitmask().trailing_zeros() as usize % 4;
    let batch = batches.get(indices.as_ref()[lane] as usize).filter(|_| cost < f32::INFINITY)?;
    let start =
        Vector::new(batch.start_x, batch.start_y.as_ref()[lane], batch.start_z.as_ref()[lane]);
    Some((cost, start, Vector::new(batch.edge_xz.x, batch.edge_y.as_ref()[lane], batch.edge_xz.y)))
}
