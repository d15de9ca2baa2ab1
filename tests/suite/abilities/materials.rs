//! Ice, mud, scree and conveyors.

use surefoot::{Footing, Input, Material, MaterialTable, Region, Terrain, Vector};

use super::Level;
use crate::support::*;

/// `terrain` with `material` on the half where X is positive.
fn create_level(terrain: Terrain, material: Material) -> Level {
    let mut level = Level::new(terrain, []);
    let cell_count = level.game.terrain.rows() - 1;
    let cells = Region::new(0..cell_count, cell_count / 2..cell_count);
    level.game.terrain.edit_materials(&cells, |_, _, _| 7).unwrap();
    level.materials.set_material(7, material).unwrap();
    level
}

#[test]
fn ice_limits_acceleration_and_braking() {
    let mut level = create_level(
        create_flat_terrain(),
        Material { traction: Some(0.1), ..Material::default() },
    );
    level.place_player(Vector::X);
    assert_near(
        level.hold_input(2.0, Input::walk(Vector::X * 5.0)).get_end().x,
        1.0 + 0.981 * 2.0,
        1e-3,
    );
    assert_near(level.hold_input(3.0, Input::default()).get_end().x, 1.0 + 0.981 * 4.0, 1e-3);
}

#[test]
fn mud_slows_a_walk_on_terrain_and_on_a_collider() {
    let mud = Material { speed_factor: 0.5, ..Material::default() };
    let mut level = create_level(create_flat_terrain(), mud);
    level.place_player(Vector::NEG_X * 4.0);
    assert_near(level.hold_input(2.0, Input::walk(Vector::X * 4.0)).get_end().x, 2.0, 0.04);
    level.insert_with_material(create_box([-20.0, 0.0, -5.0], [-5.0, 1.0, 5.0]), mud);
    level.place_player([-15.0, 1.0, 0.0]);
    assert_near(level.hold_input(1.0, Input::walk(Vector::X * 4.0)).get_end().x, -13.0, 1e-3);
    let ground = level.game.controller.probe_ground(&level.get_scene(), &level.game.player, 0.0);
    assert_eq!(ground.unwrap().unwrap().material, 1);
}

#[test]
fn a_conveyor_carries_and_a_jump_keeps_its_velocity() {
    let mut level = create_level(
        create_flat_terrain(),
        Material { surface_velocity: [0.0, 2.0], ..Material::default() },
    );
    level.place_player(Vector::X * 5.0);
    assert_near(level.hold_input(1.0, Input::default()).get_end().z, 3.0, 1e-3);
    assert_eq!(level.game.player.velocity(), Vector::ZERO);
    assert_near(level.hold_input(2.0, Input::default().jump(true)).get_end().z, 7.0, 1e-3);
    let ground = level.game.controller.probe_ground(&level.get_scene(), &level.game.player, 0.0);
    assert_eq!(
        ground.unwrap().map(|ground| (ground.material, ground.velocity)),
        Some((7, Vector::Z * 2.0))
    );
}

#[test]
fn scree_has_its_own_slope_limit() {
    let scree = Material { max_slope: Some(25f32.to_radians()), ..Material::default() };
    for toe_x in [-8.0, 3.0] {
        let terrain = create_terrain(129, 0.5, |x, _| (x - toe_x).max(0.0) * get_gradient(35.0));
        let mut level = create_level(terrain, scree);
        level.place_player([-10.0, 0.0, 0.1]);
        let push = level.hold_input(6.0, Input::walk([4.0, 0.0, 2.0]));
        assert!(push.is_always_grounded(), "toe at {toe_x}");
        assert_near(push.get_end().x, toe_x.max(0.0) + 0.2, 0.25);
        assert!(push.get_end().z > 11.5, "{}", push.get_end());
        level.place_player([12.0, 0.0, 0.0]);
        assert!(matches!(level.game.player.footing(), Footing::Sliding { .. }));
    }
}

#[test]
fn indices_are_edited_and_invalid_materials_are_refused() {
    let mut terrain = create_flat_terrain();
    terrain.edit_materials(&Region::new(64..65, 66..67), |_, _, index| index + 3).unwrap();
    assert_eq!(
        [(2.5, 0.5), (0.5, 2.5), (900.0, 0.0)].map(|(x, z)| terrain.material_at(x, z)),
        [3, 0, 0]
    );
    assert!(terrain.edit_materials(&Region::new(0..129, 0..1), |_, _, _| 1).is_err());
    #[cfg(feature = "serde")]
    {
        let copy: Terrain = postcard::from_bytes(&postcard::to_vec(&terrain).unwrap()).unwrap();
        assert_eq!([(2.5, 0.5), (0.5, 2.5)].map(|(x, z)| copy.material_at(x, z)), [3, 0]);
    }
    let mut table = MaterialTable::default();
    let error = table.set_material(2, Material { speed_factor: -1.0, ..Material::default() });
    assert!(error.unwrap_err().to_string().contains("speed_factor` is -1"));
    assert_eq!(table.get_material(2), Material::default());
}
