//! Surface materials, and the table that assigns them.

use std::collections::HashMap;

use rapier3d::geometry::ColliderHandle;

use super::check_velocity;
use super::parameters::get_max_gradient;
use crate::Error;
use crate::error::check_range;
use crate::math::Vector;

/// The largest `speed_factor` and `traction`.
const MAX_FACTOR: f32 = 100.0;

/// The properties of one kind of surface. The default changes nothing.
///
/// Later releases may add fields, so end a literal with `..Material::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Material {
    /// The friction coefficient, 0 to 100. It limits acceleration and skidding to this multiple of
    /// gravity. Ice is about 0.1. `None` leaves them to the [`Settings`](crate::Settings).
    pub traction: Option<f32>,
    /// Multiplies the input velocity, 0 to 100. Mud is about 0.5.
    pub speed_factor: f32,
    /// The steepest walkable slope, in radians from 1° to 89°. It applies where it is below
    /// [`Settings::max_slope`](crate::Settings::max_slope).
    pub max_slope: Option<f32>,
    /// The velocity along X and Z at which the surface carries a character, in m/s.
    pub surface_velocity: [f32; 2],
    /// Whether its steep faces can be climbed in [`MovementMode::Climbing`](crate::MovementMode).
    pub is_climbable: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            traction: None,
            speed_factor: 1.0,
            max_slope: None,
            surface_velocity: [0.0; 2],
            is_climbable: false,
        }
    }
}

/// The [`Material`] of each index, and the index of each collider.
///
/// Terrain cells get their indices from [`Terrain::edit_materials`](crate::Terrain::edit_materials).
/// Everything else has index 0. Give the table to [`Scene::with_materials`](crate::Scene::with_materials).
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    /// Each material, and its slope limit as a gradient.
    materials: Vec<(Material, f32)>,
    collider_indices: HashMap<ColliderHandle, u8>,
    /// The lowest slope limit of any material, as a gradient.
    min_max_gradient: Option<f32>,
}

impl MaterialTable {
    /// Defines the material of `index`.
    ///
    /// # Errors
    /// If a field of `material` is outside its range.
    pub fn set_material(&mut self, index: u8, material: Material) -> Result<(), Error> {
        let slopes = 1f32.to_radians()..=89f32.to_radians();
        let [velocity_x, velocity_z] = material.surface_velocity;
        check_range("`Material::traction`", material.traction.unwrap_or(0.0), 0.0..=MAX_FACTOR)?;
        check_range("`Material::speed_factor`", material.speed_factor, 0.0..=MAX_FACTOR)?;
        check_range(
            "`Material::max_slope`, in radians,",
            material.max_slope.unwrap_or(1.0),
            slopes,
        )?;
        check_velocity(
            "the length of `Material::surface_velocity`",
            Vector::new(velocity_x, 0.0, velocity_z),
        )?;
        let length = self.materials.len().max(usize::from(index) + 1);
        self.materials.resize(length, (Material::default(), f32::INFINITY));
        self.materials[usize::from(index)] =
            (material, material.max_slope.map_or(f32::INFINITY, get_max_gradient));
        self.min_max_gradient = self.materials.iter().map(|entry| entry.1).reduce(f32::min);
        Ok(())
    }

    /// The material of `index`, which is the default until it is set.
    pub fn get_material(&self, index: u8) -> Material {
        self.materials.get(usize::from(index)).map_or_else(Material::default, |entry| entry.0)
    }

    /// Gives `collider` a material index. Set it to 0 when the collider is removed, to free its entry.
    pub fn set_collider_material(&mut self, collider: ColliderHandle, index: u8) {
        if index == 0 {
            self.collider_indices.remove(&collider);
        } else {
            self.collider_indices.insert(collider, index);
        }
    }

    /// The material index of `collider`.
    pub fn get_collider_material(&self, collider: ColliderHandle) -> u8 {
        self.collider_indices.get(&collider).copied().unwrap_or(0)
    }

    /// The slope limit of `index` as a gradient. It is infinite if the material has none.
    pub(crate) fn get_max_gradient(&self, index: u8) -> f32 {
        self.materials.get(usize::from(index)).map_or(f32::INFINITY, |entry| entry.1)
    }

    /// A gradient that no material's slope limit is below.
    pub(crate) fn get_lowest_max_gradient(&self) -> f32 {
        self.min_max_gradient.unwrap_or(f32::INFINITY)
    }
}
