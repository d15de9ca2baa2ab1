//! Moving the origin of a chunked world, so that positions stay small and precise.

use rapier3d::pipeline::PhysicsWorld;

use crate::math::{DVec2, Vec3Swizzles, Vector, at_height};
use crate::{Character, ChunkedTerrain, EditTarget, Error};

/// The result of [`ChunkedTerrain::shift_origin`], to apply to everything else that has a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "move the world's other bodies with `OriginShift::move_world`"]
pub struct OriginShift {
    /// The change of every X and Z, in metres.
    offset: DVec2,
}

impl ChunkedTerrain {
    /// Puts the corner of chunk `origin_chunk` at X = 0, Z = 0, and moves the terrain, its colliders
    /// in `target` and `characters` with it. Chunk indices, rows and columns do not change.
    ///
    /// Call [`OriginShift::move_world`] next. A host that adopts colliders passes `None`, and moves
    /// each to the pose of its [`Tile::collider`](crate::Tile::collider).
    ///
    /// # Errors
    /// If a character would be past [`MAX_COORDINATE`](crate::MAX_COORDINATE), `target` lacks a tile,
    /// or it is `None` for an attached terrain.
    pub fn shift_origin<'a, 'c>(
        &mut self,
        origin_chunk: [i32; 2],
        characters: impl IntoIterator<Item = &'a mut Character>,
        target: impl Into<EditTarget<'c>>,
    ) -> Result<OriginShift, Error> {
        let shift = OriginShift { offset: -self.get_corner_xz(origin_chunk) };
        let characters = Vec::from_iter(characters);
        for (index, character) in characters.iter().enumerate() {
            let is_valid = shift.move_character(character).check_position();
            is_valid.map_err(|cause| Error::Character { index, cause: cause.into() })?;
        }
        self.set_origin_chunk(origin_chunk, target.into())?;
        for character in characters {
            *character = shift.move_character(character);
        }
        Ok(shift)
    }
}

impl OriginShift {
    /// The new coordinates of `point`, for cameras, meshes and waypoints.
    pub fn move_point(&self, point: impl Into<Vector>) -> Vector {
        let point = point.into();
        at_height((point.xz().as_dvec2() + self.offset).as_vec2(), point.y)
    }

    /// The new state of `character`, for a snapshot that was taken before the shift.
    pub fn move_character(&self, character: &Character) -> Character {
        let mut state = character.state;
        let position = state.position_xz.as_dvec2() + self.offset;
        state.position_xz = position.as_vec2();
        state.residual_xz += (position - state.position_xz.as_dvec2()).as_vec2();
        Character { state }
    }

    /// Moves every rigid body, soft body and parentless collider of `world`, except the tiles of
    /// `terrain`. Velocities and the next poses of kinematic bodies are kept, and scene queries see
    /// the new poses at once.
    pub fn move_world(&self, world: &mut PhysicsWorld, terrain: &ChunkedTerrain) {
        for (_, body) in world.bodies.iter_mut() {
            let next_translation = self.move_point(body.next_position().translation);
            body.set_translation(self.move_point(body.translation()), false);
            if body.next_position().translation != next_translation {
                body.set_next_kinematic_translation(next_translation);
            }
        }
        for (_, soft_body) in world.soft_bodies.iter_mut() {
            for index in 0..soft_body.num_particles() {
                let position = self.move_point(soft_body.particle_position(index));
                soft_body.set_particle_position(index, position);
            }
        }
        let parameters = &world.integration_parameters;
        for (handle, collider) in world.colliders.iter_mut() {
            if !terrain.owns(handle) {
                collider.set_translation(self.move_point(collider.translation()));
            }
            if collider.is_enabled() {
                let aabb = collider.compute_broad_phase_aabb(parameters, &world.bodies);
                world.broad_phase.set_aabb(parameters, handle, aabb);
            }
        }
    }
}
