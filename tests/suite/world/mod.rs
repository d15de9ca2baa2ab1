//! The controller in a rapier world.

mod bases;
mod bodies;
mod candidates;
mod cost;
mod depenetration;
mod dynamics;
mod floors;
mod invariants;
mod ledges;
mod platforms;
mod smoothness;
mod tunnelling;
mod walls;
mod without_terrain;

use surefoot::rapier3d::prelude::*;

/// A box as a trimesh, with two triangles on each face.
fn convert_to_trimesh(block: &ColliderBuilder) -> ColliderBuilder {
    let (vertices, indices) = block.shape.as_cuboid().unwrap().to_trimesh();
    ColliderBuilder::trimesh(vertices, indices).unwrap().position(block.position)
}

/// The same box as a cuboid, a convex hull, a compound and a trimesh.
fn create_shape_variants(block: ColliderBuilder) -> [ColliderBuilder; 4] {
    let corners = block.shape.compute_local_aabb().vertices();
    let hull = ColliderBuilder::convex_hull(&corners).unwrap().position(block.position);
    let compound = ColliderBuilder::compound(vec![(block.position, block.shape.clone())]);
    [convert_to_trimesh(&block), hull, compound, block]
}
