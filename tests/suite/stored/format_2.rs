//! The samples of format 2, and of the types that were added with it.

use serde_json::{Value, from_str};
use surefoot::rapier3d::prelude::*;
use surefoot::{
    Character, ChunkedTerrain, Diagonal, Input, Material, MovementMode, Settings, Snapshot, Terrain,
};

const TEXT_SAMPLES: [&str; 6] = [
    include_str!("../samples/settings-2.json"),
    include_str!("../samples/input-2.json"),
    include_str!("../samples/character-2.json"),
    include_str!("../samples/terrain-2.json"),
    include_str!("../samples/chunks-1.json"),
    include_str!("../samples/material-1.json"),
];
const BINARY_SAMPLE: &[u8] = include_bytes!("../samples/all-2.postcard");
const SNAPSHOT_SAMPLE: &[u8] = include_bytes!("../samples/snapshot-2.postcard");

type Samples = (Settings, Input, Character, Terrain, ChunkedTerrain, Material);

fn join_text_samples() -> String {
    format!("[{}]", TEXT_SAMPLES.join(","))
}

/// The values from the text samples, and those from the binary sample.
fn load_samples() -> [Samples; 2] {
    [from_str(&join_text_samples()).unwrap(), postcard::from_bytes(BINARY_SAMPLE).unwrap()]
}

fn assert_sample_character(player: &Character) {
    assert_eq!(player.position(), Vector::new(3.0, 2.0, -1.0));
    assert_eq!(player.velocity(), Vector::new(1.5, 2.75, 0.5));
    assert!(player.get_mode() == MovementMode::Climbing && player.is_underground());
    let scales = [player.get_gravity_scale(), player.get_jump_scale(), player.get_height_scale()];
    assert_eq!((scales, player.get_priority()), ([0.5, 2.0, 0.75], -4));
    let filter = Group::GROUP_2 | Group::GROUP_3;
    let groups = InteractionGroups::new(Group::GROUP_1, filter, InteractionTestMode::Or);
    assert_eq!(player.get_collision_groups(), groups);
}

#[test]
fn the_settings_input_character_and_material_load() {
    for (settings, input, player, _, _, material) in load_samples() {
        let expected = Settings { snap_to_ground: false, ..from_str(super::SETTINGS).unwrap() };
        assert_eq!(settings, expected);
        let expected = Input::from_displacement([0.25, 0.5, -0.125]).crouch(true);
        assert_eq!(input, expected.with_mode(MovementMode::Flying));
        assert_sample_character(&player);
        let expected = Material {
            traction: Some(0.125),
            speed_factor: 0.5,
            max_slope: Some(0.25),
            surface_velocity: [2.0, -1.0],
            is_climbable: true,
        };
        assert_eq!(material, expected);
    }
}

#[test]
fn the_terrain_and_the_chunks_load() {
    for (_, _, _, terrain, chunks, _) in load_samples() {
        assert!(terrain.mesh() == from_str::<Terrain>(super::TERRAIN).unwrap().mesh());
        // The cells of the second column are holes.
        assert_eq!([5.25, 5.75].map(|z| terrain.material_at(-1.0, z)), [1, 3]);
        assert_eq!((chunks.get_origin_chunk(), chunks.diagonal()), ([4, -3], Diagonal::Main));
        assert_eq!([5.0, 7.0].map(|x| chunks.height_at(x, 0.25)), [Some(1.5), None]);
        assert!(chunks.owns(ColliderHandle::from_raw_parts(4, 2)));
    }
}

#[test]
fn the_snapshot_loads() {
    let (mut player, mut base_id) = (Character::new(Vector::ZERO), None);
    Snapshot::from_bytes(SNAPSHOT_SAMPLE).unwrap().restore(&mut player, |id| {
        base_id = Some(id);
        None
    });
    assert_eq!(base_id, Some(0x1_0000_0007));
    assert_sample_character(&player);
}

/// This covers the fields that have no getter.
#[test]
fn the_samples_are_written_back_unchanged() {
    for samples in load_samples() {
        assert_eq!(postcard::to_vec(&samples).unwrap(), BINARY_SAMPLE);
        // `to_value` would widen each `f32`, so the comparison goes through text.
        let text = serde_json::to_string(&samples).unwrap();
        assert_eq!(
            from_str::<Value>(&text).unwrap(),
            from_str::<Value>(&join_text_samples()).unwrap()
        );
    }
    assert_eq!(Snapshot::from_bytes(SNAPSHOT_SAMPLE).unwrap().to_bytes(), SNAPSHOT_SAMPLE);
}
