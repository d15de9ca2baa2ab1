//! Snapshots between worlds whose handles differ.

use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Input, MovementMode, Snapshot};

use crate::support::*;

/// A turning platform, after `padding_count` other bodies.
fn create_platform_game(padding_count: usize) -> (Game, RigidBodyHandle) {
    let mut game = Game::on_flat_terrain([]);
    for _ in 0..padding_count {
        game.world.insert_body(RigidBodyBuilder::fixed());
    }
    let body = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::X).angvel(Vector::Y);
    let (platform, _) = game.world.insert(body, create_box([-9.0, 1.0, -9.0], [9.0, 2.0, 9.0]));
    (game.with_body().with_player_at([3.0, 2.0, 0.0]), platform)
}

#[test]
fn a_rider_is_restored_in_another_world_to_the_same_bits() {
    let ((mut server, server_platform), (mut client, client_platform)) =
        (create_platform_game(0), create_platform_game(5));
    server.run_walk(0.5, Vector::Z);
    client.run_idle(0.5);
    let id = u64::MAX - 7;
    let bytes = Snapshot::capture(&server.player, |body| (body == server_platform).then_some(id))
        .to_bytes();
    assert!(bytes.len() < 160, "{} bytes", bytes.len());
    Snapshot::from_bytes(&bytes)
        .unwrap()
        .restore(&mut client.player, |other| (other == id).then_some(client_platform));
    for index in 0..200 {
        let input = Input::walk(get_direction(index as f32)).jump(index == 20);
        assert_eq!(server.run_tick(input).feet, client.run_tick(input).feet);
    }
}

#[test]
fn every_mode_and_scale_survives_its_bytes() {
    let mut game = Game::new(create_flat_terrain());
    game.player.set_gravity_scale(0.3).unwrap();
    game.player.set_height_scale(0.5).unwrap();
    game.player.set_priority(-4);
    game.player.set_collision_groups(InteractionGroups::all().with_filter(Group::GROUP_3));
    let input = Input::from_displacement(Vector::ONE * 0.1).with_mode(MovementMode::Flying);
    game.run_tick(input);
    let mut restored = Character::new(Vector::ZERO);
    Snapshot::from_bytes(&Snapshot::capture(&game.player, |_| None).to_bytes())
        .unwrap()
        .restore(&mut restored, |_| None);
    assert_eq!(restored, game.player);
    assert_eq!(postcard::from_bytes(&postcard::to_vec(&input).unwrap()), Ok(input));
}

#[test]
fn damaged_bytes_are_refused() {
    let bytes = Snapshot::capture(&Character::new(Vector::ONE), |_| None).to_bytes();
    assert!((0..bytes.len()).all(|length| Snapshot::from_bytes(&bytes[..length]).is_err()));
    let get_message = |bytes: &[u8]| Snapshot::from_bytes(bytes).unwrap_err().to_string();
    assert!(get_message(&[&bytes[..], &[0]].concat()).contains("1 bytes follow"));
    assert!(get_message(&[&[9], &bytes[1..]].concat()).contains("unknown version"));
    assert!(
        get_message(&[&bytes[..1], &f32::NAN.to_le_bytes(), &bytes[5..]].concat())
            .contains("position is NaN")
    );
}
