//! Colliders that block.

use surefoot::rapier3d::parry::utils::Array2;
use surefoot::rapier3d::prelude::*;
use surefoot::{Input, Scene};

use super::{convert_to_trimesh, create_shape_variants};
use crate::support::*;

#[test]
fn every_shape_blocks_and_supports() {
    let at = |collider: ColliderBuilder| collider.translation(Vector::new(1.0, 1.0, 0.0));
    let mesa = Array2::from_fn(
        5,
        5,
        |row, column| if row % 4 == 0 || column % 4 == 0 { -1.0 } else { 1.0 },
    );
    let others = [
        ColliderBuilder::ball(1.0),
        ColliderBuilder::capsule_z(1.0, 1.0),
        ColliderBuilder::cylinder(1.0, 1.0),
        ColliderBuilder::round_cuboid(0.9, 0.9, 0.9, 0.1),
        ColliderBuilder::heightfield(mesa, Vector::new(2.0, 1.0, 2.0)),
    ];
    for collider in create_shape_variants(create_box([0.0, 0.0, -1.0], [2.0, 2.0, 1.0]))
        .into_iter()
        .chain(others.map(at))
    {
        let kind = collider.shape.shape_type();
        let mut game = Game::on_flat_terrain([collider]).with_player_at([-2.0, 0.0, 0.0]);
        let trajectory = game.run_walk(0.6, Vector::X * 4.0);
        assert!(
            trajectory.get_end().x < 0.1 && trajectory.get_end().x > -0.31,
            "{kind:?} at {}",
            trajectory.get_end()
        );
        assert!(oracle::measure_collider_penetration(&game) < 1e-3);
        let step = &trajectory.0[35].step;
        assert!(step.blocked.unwrap().x < -0.9 && step.hits().len() == 1, "{kind:?}");

        let mut game = game.with_player_at([1.0, 2.5, 0.0]);
        let tick = game.run_tick(Input::default());
        assert!(tick.feet.distance(Vector::new(1.0, 2.0, 0.0)) < 1e-3, "{kind:?} at {}", tick.feet);
        assert_eq!(tick.step.underfoot, Some(step.hits()[0].collider));
    }
}

#[test]
fn seams_and_inner_edges_do_not_catch() {
    let row = || {
        (-5..40).map(|index| create_box([0.0, -0.5, index as f32], [1.0, 2.5, index as f32 + 1.0]))
    };
    let compound =
        ColliderBuilder::compound(row().map(|part| (part.position, part.shape)).collect());
    for wall in
        [row().collect(), row().map(|part| convert_to_trimesh(&part)).collect(), vec![compound]]
    {
        let mut game = Game::on_flat_terrain(wall).with_player_at([-1.0, 0.0, 0.0]);
        assert_near(game.run_walk(4.0, Vector::new(3.0, 0.0, 3.0)).get_end().z, 12.0, 0.02);
        assert_near(game.run_walk(4.0, Vector::new(8.0, 0.0, 0.5)).get_end().z, 14.0, 0.05);
        assert_near(game.run_jump(1.0, Vector::new(3.0, 0.0, 3.0)).get_max_y(), 1.274, 0.002);
    }
}

#[test]
fn corners_are_still() {
    for degrees in [10.0, 30.0, 90.0, 120.0, 170f32] {
        let wall = |side: f32| {
            let pose = Pose::rotation(Vector::Y * (side * degrees / 2.0).to_radians())
                .prepend_translation(Vector::new(0.0, 1.0, side * 0.5));
            ColliderBuilder::cuboid(12.0, 2.0, 0.5).position(pose)
        };
        let mut game =
            Game::on_flat_terrain([wall(1.0), wall(-1.0)]).with_player_at([-6.0, 0.0, 0.1]);
        game.run_walk(4.0, Vector::X * 4.0);
        assert!(game.run_walk(1.0, Vector::X * 4.0).get_max_displacement() < 2e-4, "{degrees}°");
        assert_near(game.get_feet().x, -0.3 / (degrees / 2.0).to_radians().sin(), 0.005);
        assert_near(game.run_jump(1.0, Vector::X * 4.0).get_max_y(), 1.274, 0.002);
    }
}

#[test]
fn a_ceiling_ends_a_jump() {
    for ceiling in create_shape_variants(create_box([-20.0, 2.3, -20.0], [20.0, 2.4, 20.0])) {
        let trajectory = Game::on_flat_terrain([ceiling])
            .with_player_at(Vector::ZERO)
            .run_jump(0.6, Vector::X * 2.0);
        assert_near(trajectory.get_max_y(), 0.5, 0.002);
        assert!(trajectory.get_end().distance(Vector::X * 1.2) < 1e-3);
        assert_eq!(
            trajectory.count_ticks(|tick| tick.step.blocked.is_some_and(|normal| normal.y < -0.99)),
            1
        );
    }
}

#[test]
fn nothing_tunnels_through_a_sheet() {
    for (speed, rate) in [(30.0, 60.0), (1000.0, 60.0), (1000.0, 1.0)] {
        let sheet = |corners: [[f32; 3]; 3]| {
            ColliderBuilder::trimesh(corners.map(Vector::from).to_vec(), vec![[0, 1, 2]]).unwrap()
        };
        let wall = sheet([[0.0, -9.0, -50.0], [0.0, -9.0, 50.0], [0.0, 50.0, 0.0]]);
        let roof = sheet([[-40.0, 70.0, -9.0], [-40.0, 70.0, 9.0], [9.0, 70.0, 0.0]]);
        let mut game = Game::on_flat_terrain([wall, roof])
            .with_tick_rate(rate)
            .with_player_at([-7.3, 0.0, 0.1]);
        assert!(game.run_walk(2.0, Vector::X * speed).find_max(|feet| feet.x) < -0.299);

        game.player.teleport([-7.3, 80.0, 0.1]).unwrap();
        game.player.launch(Vector::NEG_Y * speed).unwrap();
        assert_near(game.run_idle(2.0).get_end().y, 70.0, 1e-3);
    }
}

#[test]
fn overlaps_are_left_without_moving_and_never_through_the_terrain() {
    let around = [
        create_box([-0.1, 0.0, -5.0], [3.0, 4.0, 5.0]),
        create_box([-3.0, -1.0, -3.0], [3.0, 1.0, 3.0]),
        create_box([-2.0, 1.0, -2.0], [2.0, 9.0, 2.0]),
        ColliderBuilder::ball(2.0).translation(Vector::Y * 2.5),
    ];
    for collider in around {
        let mut spawned = Game::on_flat_terrain([collider.clone()]);
        let mut overlapped = Game::new(create_flat_terrain())
            .with_player_at(Vector::ZERO)
            .with_colliders([collider]);
        for game in [&mut spawned, &mut overlapped] {
            let tick = game.run_tick(Input::default());
            assert!(
                oracle::measure_collider_penetration(game) < 1e-3
                    && tick.feet.y >= 0.0
                    && tick.feet.length() < 3.5,
                "{tick:?}"
            );
        }
    }
}

#[test]
fn sensors_and_filtered_colliders_are_passed() {
    let wall = |x: f32| create_box([x, 0.0, -5.0], [x + 0.5, 3.0, 5.0]);
    let excluded_groups = InteractionGroups::all().with_memberships(Group::GROUP_2);
    let game = Game::on_flat_terrain([
        wall(1.0).sensor(true),
        wall(2.0).collision_groups(excluded_groups),
        wall(3.0).user_data(7),
        wall(4.0),
    ]);
    let is_solid = |_, collider: &Collider| collider.user_data != 7;
    let by_group = QueryFilter::new().groups(InteractionGroups::all().with_filter(Group::GROUP_1));
    for (filter, stop) in [
        (QueryFilter::new(), 1.7),
        (by_group, 2.7),
        (by_group.predicate(&is_solid), 3.7),
        (QueryFilter::exclude_fixed(), 6.0),
    ] {
        let (scene, mut player) = (
            Scene::new(&game.terrain).with_colliders(game.world.query_pipeline_with_filter(filter)),
            game.player,
        );
        game.controller.step(&scene, &mut player, Input::walk(Vector::X * 6.0), 1.0).unwrap();
        assert!(player.position().distance(Vector::X * stop) < 1e-3);
    }
}

#[test]
fn every_one_of_many_hits_is_reported() {
    let planks =
        (0..40).map(|index| create_box([0.0, 0.0, index as f32], [0.2, 3.0, index as f32 + 1.0]));
    let mut game = Game::on_flat_terrain(planks).with_tick_rate(1.0);
    game.player.teleport([-0.3, 0.0, 0.5]).unwrap();
    assert_eq!(game.run_tick(Input::walk(Vector::new(5.0, 0.0, 39.0))).step.hits().len(), 40);
}

#[test]
fn a_crouch_passes_under_a_beam_and_lasts_until_there_is_room() {
    let mut game = Game::on_flat_terrain([create_box([0.0, 1.2, -5.0], [3.0, 2.0, 5.0])])
        .with_body()
        .with_player_at([-1.0, 0.0, 0.0]);
    assert_near(game.run_walk(1.0, Vector::X * 2.0).get_end().x, -0.3, 1e-3);
    game.hold_input(1.0, Input::walk(Vector::X * 2.0).crouch(true));
    assert_eq!(game.run_idle(0.5).count_ticks(|tick| !tick.player.is_crouching()), 0);
    let outline = game.world.bodies[game.player.body().unwrap()].colliders()[0];
    assert_near(game.world.colliders[outline].compute_aabb().maxs.y, 1.08, 1e-4);

    let trajectory = game.run_walk(1.0, Vector::X * 2.0);
    assert_near(
        trajectory.0.iter().find(|tick| !tick.player.is_crouching()).unwrap().feet.x,
        3.3,
        0.04,
    );
    assert_near(game.world.colliders[outline].compute_aabb().maxs.y, 1.8, 1e-4);
}
