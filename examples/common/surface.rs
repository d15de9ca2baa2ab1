//! The queries that one grid and chunks have under the same names.

use surefoot::rapier3d::prelude::{Aabb, ColliderSet, Ray};
use surefoot::{ChunkedTerrain, ColliderHeight, Error, Ground, RayHit, Terrain};

macro_rules! define_surface {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        /// A `Terrain` or a `ChunkedTerrain`.
        #[allow(dead_code, reason = "each program uses a part")]
        pub trait Surface {
            $(fn $name(&self, $($argument: $type),*) -> $output;)*
        }

        impl Surface for Terrain {
            $(fn $name(&self, $($argument: $type),*) -> $output { self.$name($($argument),*) })*
        }

        impl Surface for ChunkedTerrain {
            $(fn $name(&self, $($argument: $type),*) -> $output { self.$name($($argument),*) })*
        }
    };
}

define_surface! {
    bounds() -> Aabb;
    cell_size() -> [f32; 2];
    height_at(x: f32, z: f32) -> Option<f32>;
    ground_at(x: f32, z: f32) -> Option<Ground>;
    cast_ray(ray: &Ray, max_time_of_impact: f32) -> Option<RayHit>;
    collider_height_at(colliders: &ColliderSet, x: f32, z: f32)
        -> Result<Option<ColliderHeight>, Error>;
}
