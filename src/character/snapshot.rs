//! A character's state in a form that is valid in another rapier world.

use rapier3d::dynamics::RigidBodyHandle;
use serde::{Deserialize, Serialize};

use crate::model::{MovementBase, MovementState};
use crate::{Character, Error};

/// A character's state with the game's own id in place of the handle of its platform, so that it
/// can be restored in a world whose handles differ. It needs the `serde` feature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot {
    /// The handle of its base holds the id. It has no other handles.
    character: Character,
}

impl Snapshot {
    /// Captures `character`. `get_id` gives the id of the body that it stands on, or `None` for a
    /// body that the other world does not have.
    pub fn capture(
        character: &Character,
        get_id: impl FnOnce(RigidBodyHandle) -> Option<u64>,
    ) -> Self {
        let base = map_base(character.state.base, |handle| {
            get_id(handle).map(|id| RigidBodyHandle::from_raw_parts(id as u32, (id >> 32) as u32))
        });
        let state =
            MovementState { base, body: None, push: None, grid_key: None, ..character.state };
        Self { character: Character { state } }
    }

    /// Overwrites `character`, which keeps its own body. `get_handle` gives this world's body for an
    /// id, or `None`, in which case the character finds its platform again at its next step.
    pub fn restore(
        &self,
        character: &mut Character,
        get_handle: impl FnOnce(u64) -> Option<RigidBodyHandle>,
    ) {
        let base = map_base(self.character.state.base, |handle| {
            let (low, high) = handle.into_raw_parts();
            get_handle(u64::from(high) << 32 | u64::from(low))
        });
        let MovementState { body, push, grid_key, .. } = character.state;
        character.state = MovementState { base, body, push, grid_key, ..self.character.state };
    }

    /// The compact binary form. Its first byte is its version.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a character has only types that postcard supports")
    }

    /// Reads the result of [`Snapshot::to_bytes`] from this or an earlier release.
    ///
    /// # Errors
    /// If `bytes` are truncated, have trailing data, are of an unknown version, or hold a state that
    /// no step produces.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let create_error = |cause: String| Error::Snapshot { cause };
        let (stored, rest) = postcard::take_from_bytes::<super::stored_character::StoredCharacter>(
            bytes,
        )
        .map_err(|error| {
            create_error(format!("it is truncated, or of an unknown version ({error})"))
        })?;
        if !rest.is_empty() {
            return Err(create_error(format!("{} bytes follow its end", rest.len())));
        }
        Ok(Self { character: stored.into_character()? })
    }
}

fn map_base(
    base: Option<MovementBase>,
    map_handle: impl FnOnce(RigidBodyHandle) -> Option<RigidBodyHandle>,
) -> Option<MovementBase> {
    base.and_then(|base| Some(MovementBase { body: map_handle(base.body)?, ..base }))
}
