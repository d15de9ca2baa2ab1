//! Water and materials.

use bevy::prelude::*;
use bevy_surefoot::prelude::*;
use surefoot::{Material, Region};

use crate::game::*;

const MUD_INDEX: u8 = 1;

fn take_mode_changes(game: &mut Game) -> Vec<(Entity, MovementMode, MovementMode)> {
    let changes = game.take_messages::<CharacterModeChanged>().into_iter();
    changes.map(|change| (change.entity, change.previous_mode, change.mode)).collect()
}

fn insert_mud(game: &mut Game) {
    let mut materials = SurfaceMaterials::default();
    materials.set_material(MUD_INDEX, Material { speed_factor: 0.5, ..default() }).unwrap();
    game.insert_resource(materials);
}

#[track_caller]
fn assert_speed_factor(game: &mut Game, player: Entity, expected: f32) {
    game.set_velocity(player, Vec3::X);
    game.run_ticks(2);
    let start_x = game.get_position(player).x;
    game.run_seconds(1);
    assert_near(game.get_position(player).x - start_x, expected, ROUNDING_TOLERANCE);
}

#[test]
fn the_water_level_starts_and_ends_swimming() {
    let (mut game, player) = Game::with_player(());
    game.insert_resource(WaterLevel(3.0));
    game.run_seconds(1);
    assert_eq!(
        take_mode_changes(&mut game),
        [(player, MovementMode::Walking, MovementMode::Swimming)]
    );
    game.world_mut().remove_resource::<WaterLevel>();
    game.run_seconds(1);
    assert_eq!(
        take_mode_changes(&mut game),
        [(player, MovementMode::Swimming, MovementMode::Walking)]
    );
}

#[test]
fn a_river_carries_a_swimmer_until_it_is_despawned() {
    let (mut game, player) = Game::with_player(());
    let volume = WaterVolume::new(Vec3::splat(-9.0), vec3(9.0, 3.0, 9.0)).unwrap();
    let river = game.spawn(Water(volume.with_current(Vec3::Z * 2.0).unwrap()));
    game.run_seconds(1);
    assert!(game.get_position(player).z > 1.5);
    game.get_entity(river).despawn();
    game.run_ticks(1);
    assert_eq!(game.get_component::<CharacterState>(player).get_mode(), MovementMode::Walking);
}

#[test]
fn the_material_of_terrain_cells_applies() {
    let (mut game, player) = Game::with_player(());
    insert_mud(&mut game);
    game.run_system(|mut editor: TerrainEditor<GridTerrain>| {
        editor.edit_materials(&Region::new(0..64, 0..64), |_, _, _| MUD_INDEX).unwrap();
    });
    assert_speed_factor(&mut game, player, 0.5);
}

#[test]
fn the_material_of_a_collider_follows_its_component() {
    let (mut game, player) = Game::with_player(());
    let floor = game.spawn_box(Vec3::ZERO, vec3(20.0, 1.0, 20.0), MaterialIndex(MUD_INDEX));
    game.set_translation(player, Vec3::Y);
    assert_speed_factor(&mut game, player, 1.0);
    for _ in 0..2 {
        insert_mud(&mut game);
        assert_speed_factor(&mut game, player, 0.5);
    }
    game.get_entity(floor).remove::<MaterialIndex>();
    assert_speed_factor(&mut game, player, 1.0);
    game.get_entity(floor).insert(MaterialIndex(MUD_INDEX));
    assert_speed_factor(&mut game, player, 0.5);
}
