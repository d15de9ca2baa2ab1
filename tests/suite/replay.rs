//! The same inputs give the same bits.

use fastrand::Rng;
use surefoot::rapier3d::prelude::*;
use surefoot::{
    Character, CharacterGrid, Controller, Footing, Input, Material, MaterialTable, MovementMode,
    Settings, SlopeSpeed,
};

use crate::support::*;

/// Games in a jump, in a slide, on a moving platform, in an uphill jump, and in a jump off a lift.
pub fn create_snapshot_games() -> [Game; 5] {
    let mut jumping = Game::new(generate_mountains(65, 1.0, 1)).with_player_at([0.0, -99.0, 0.0]);
    jumping.run_idle(5.0);
    jumping.run_jump(0.3, Vector::X);
    assert_eq!(jumping.player.footing(), Footing::Airborne);

    let sliding = Game::new(create_ramp(60.0, 0.0)).with_player_at([20.0, 0.0, 0.0]);
    assert!(matches!(sliding.player.footing(), Footing::Sliding { .. }));

    let mut riding = Game::on_flat_terrain([]);
    let platform = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::X).angvel(Vector::Y);
    riding.world.insert(platform, create_box([-9.0, 1.0, -9.0], [9.0, 2.0, 9.0]));
    let mut riding = riding.with_body().with_player_at([3.0, 2.0, 0.0]);
    assert!(riding.run_tick(Input::default()).step.turn > 0.0);

    let mut uphill = Game::new(create_incline(30.0, 0.0)).with_player_at(Vector::ZERO);
    uphill.run_walk(0.1, Vector::X);
    uphill.run_jump(0.1, Vector::X);

    let mut lifted = Game::on_flat_terrain([]);
    let lift = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::Y * 3.0);
    lifted.world.insert(lift, create_box([-9.0, 1.0, -9.0], [9.0, 2.0, 9.0]));
    let mut lifted = lifted.with_player_at(Vector::Y * 2.1);
    lifted.run_jump(0.1, Vector::ZERO);
    assert!(!uphill.player.is_grounded() && !lifted.player.is_grounded());
    [jumping, sliding, riding, uphill, lifted]
}

/// Runs 300 ticks from each snapshot in two games. The second has mispredicted the preceding ticks,
/// which also moved its body, and is corrected with the `restore`d character of the first.
pub fn assert_replays(restore: impl Fn(Character) -> Character) {
    for (mut original, mut replay) in
        create_snapshot_games().into_iter().zip(create_snapshot_games())
    {
        original.run_walk(0.1, Vector::X);
        replay.hold_input(0.1, Input::walk(Vector::Z * 9.0).jump(true).crouch(true));
        assert!(replay.get_feet().distance(original.get_feet()) > 0.1);
        replay.player = restore(original.player);
        for tick in 0..300 {
            let input = Input::walk(get_direction(tick as f32) * 3.0).jump(tick % 70 == 40);
            assert_eq!(
                format!("{:?}", original.run_tick(input)),
                format!("{:?}", replay.run_tick(input))
            );
        }
    }
}

#[test]
fn a_copy_is_a_complete_snapshot() {
    assert_replays(|snapshot| snapshot);
}

fn update_hash(hash: u64, crowd: &[Character]) -> u64 {
    let vectors = crowd.iter().flat_map(|character| [character.position(), character.velocity()]);
    vectors.flat_map(|vector| vector.to_array()).fold(hash, |hash, number| {
        (hash.rotate_left(5) ^ u64::from(number.to_bits())).wrapping_mul(0x517C_C1B7_2722_0A95)
    })
}

/// The hash pins behaviour across builds: CI runs this with and without optimisation, threads and
/// `target-cpu=native`. A change that is meant to alter movement updates it.
#[test]
fn a_long_crowd_run_has_the_same_hash_in_every_build() {
    let settings = Settings {
        ground_acceleration: Some(40.0),
        slope_speed: SlopeSpeed::AlongSurface,
        ..Settings::default()
    };
    let (game, mut rng) = (Game::new(generate_mountains(129, 0.7, 9)), Rng::with_seed(9));
    let controller = Controller::new(settings).unwrap();
    let mut crowd: Vec<_> = (0..5000)
        .map(|_| Character::new(sample_ground_point(&game.terrain, 1.0, &mut rng)))
        .collect();
    let mut hash = 0u64;
    for _ in 0..10 {
        let inputs: Vec<_> = crowd
            .iter()
            .map(|_| Input::walk(sample_direction(&mut rng) * 6.0).jump(rng.u8(..4) == 0))
            .collect();
        for _ in 0..30 {
            controller.step_all(&game.get_scene(), &mut crowd, &inputs, game.dt).unwrap();
        }
        hash = update_hash(hash, &crowd);
    }
    assert_eq!(hash, 0x3b4d_720c_485d_4445, "{hash:#x}");
}

#[test]
fn a_colliding_crowd_in_all_modes_has_the_same_hash_in_every_build() {
    const MODES: [MovementMode; 4] = [
        MovementMode::Walking,
        MovementMode::Swimming,
        MovementMode::Flying,
        MovementMode::Climbing,
    ];
    let (game, mut rng) = (Game::new(generate_mountains(129, 0.7, 9)), Rng::with_seed(9));
    let (mut materials, mut grid) = (MaterialTable::default(), CharacterGrid::default());
    let material = Material { traction: Some(2.0), is_climbable: true, ..Material::default() };
    materials.set_material(0, material).unwrap();
    let mut crowd = Vec::from_iter(
        (0..600).map(|_| Character::new(sample_ground_point(&game.terrain, 1.0, &mut rng))),
    );
    let (water_level, mut hash, mut mode_counts) = (game.terrain.bounds().center().y, 0, [0; 4]);
    for _ in 0..6 {
        let inputs = Vec::from_iter(crowd.iter().map(|_| {
            let velocity =
                sample_direction(&mut rng).with_y(sample_range(&mut rng, -1.0, 1.0)) * 5.0;
            match MODES.get(usize::from(rng.u8(..5))) {
                Some(&mode) => Input::walk(velocity).with_mode(mode),
                None => Input::from_displacement(velocity * game.dt),
            }
        }));
        for _ in 0..30 {
            grid.clear();
            grid.insert_characters(&game.controller, &mut crowd);
            let scene = game
                .get_scene()
                .with_water_level(water_level)
                .with_materials(&materials)
                .with_characters(&grid);
            game.controller.step_all(&scene, &mut crowd, &inputs, game.dt).unwrap();
        }
        hash = update_hash(hash, &crowd);
        for (count, mode) in mode_counts.iter_mut().zip(MODES) {
            *count += crowd.iter().filter(|character| character.get_mode() == mode).count();
        }
    }
    assert!(mode_counts.iter().all(|&count| count > 10), "{mode_counts:?}");
    assert_eq!(hash, 0x584a_e53d_2e57_723f, "{hash:#x}");
}
