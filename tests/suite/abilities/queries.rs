//! Casts and fit tests over the terrain and the colliders.

use fastrand::Rng;
use surefoot::rapier3d::parry::query::PointQuery;
use surefoot::rapier3d::prelude::*;
use surefoot::{Footing, Input, Region};

use crate::support::*;

#[test]
fn casts_return_the_nearer_of_terrain_and_collider_and_skip_characters() {
    let sensor = create_box([1.0, 0.0, -1.0], [2.0, 3.0, 1.0]).sensor(true);
    let game = Game::on_flat_terrain([sensor, create_box([5.0, 0.0, -1.0], [6.0, 3.0, 1.0])])
        .with_body()
        .with_player_at(Vector::ZERO);
    let scene = game.get_scene();
    let wall = scene.cast_ray(Vector::Y, Vector::X * 7.0, f32::INFINITY).unwrap().unwrap();
    assert!(wall.distance == 5.0 && wall.normal == Vector::NEG_X && wall.collider.is_some());
    let sphere = scene.cast_sphere(Vector::Y, 0.5, Vector::X, 9.0).unwrap().unwrap();
    assert!(
        (sphere.distance - 4.5).abs() < 1e-3 && sphere.point.distance(wall.point) < 0.01,
        "{sphere:?}"
    );
    let ground = scene.cast_ray(Vector::Y, Vector::new(1.0, -1.0, 0.0), 9.0).unwrap().unwrap();
    assert!(ground.point.distance(Vector::X) < 1e-5 && ground.collider.is_none());
    assert_eq!(scene.cast_ray(Vector::Y, Vector::X, 4.9), Ok(None));
    let heights =
        [0.0, 5.5].map(|x| scene.find_ground([x, 9.0, 0.0], 20.0).unwrap().unwrap().point.y);
    assert_eq!(heights, [0.0, 3.0]);
    assert!(
        scene.cast_ray(Vector::Y, Vector::ZERO, 1.0).is_err()
            && scene.cast_sphere(Vector::Y, -1.0, Vector::X, 1.0).is_err()
    );
}

#[test]
fn a_sphere_cast_stops_at_its_first_contact_with_any_triangle() {
    let game = Game::new(generate_mountains(17, 1.0, 4));
    let triangles = oracle::collect_triangles(&game.terrain, &Region::new(0..17, 0..17));
    let get_distance = |point| {
        triangles
            .iter()
            .map(|triangle| triangle.distance_to_local_point(point, true))
            .fold(f32::MAX, f32::min)
    };
    let (mut rng, mut hit_count) = (Rng::with_seed(4), 0);
    for index in 0..200 {
        // Half of the casts run along grid lines.
        let mut origin = sample_ground_point(&game.terrain, 0.9, &mut rng) + Vector::Y * 5.0;
        let mut direction = sample_direction(&mut rng).with_y(-rng.f32());
        if index % 2 == 0 {
            (origin.z, direction.z) = (origin.z.round(), 0.0);
        }
        let (radius, direction) = (sample_range(&mut rng, 0.05, 1.0), direction.normalize());
        let hit = game.get_scene().cast_sphere(origin, radius, direction, 15.0).unwrap();
        let distance = hit.map_or(15.0, |hit| hit.distance);
        assert!(
            (0..50)
                .all(|sample| get_distance(origin + direction * distance * sample as f32 / 50.0)
                    > radius - 1e-3)
        );
        if let Some(hit) = hit {
            assert_near(get_distance(origin + direction * distance), radius, 1e-3);
            assert!(get_distance(hit.point) < 1e-3);
            hit_count += 1;
        }
    }
    assert!(hit_count > 50, "{hit_count}");
}

#[test]
fn a_character_fits_only_where_it_overlaps_nothing() {
    let game = Game::on_flat_terrain([create_box([2.0, 1.5, -1.0], [4.0, 2.0, 1.0])])
        .with_body()
        .with_player_at(Vector::ZERO);
    let positions = [
        [0.0, 0.0, 0.0],
        [3.0, 2.0, 0.0],
        [1.69, 0.0, 0.0],
        [1.8, 0.0, 0.0],
        [0.0, -0.01, 0.0],
        [99.0, 0.0, 0.0],
    ];
    let results = positions.map(|position| {
        game.controller.can_fit(&game.get_scene(), &game.player, position).unwrap()
    });
    assert_eq!(results, [true, true, true, false, false, false]);
}

#[test]
fn the_ground_report_gives_the_distance_in_the_air_and_a_platforms_velocity() {
    let mut game = Game::on_flat_terrain([]);
    let platform = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::X * 2.0);
    let (_, collider) = game.world.insert(platform, create_box([-9.0, 0.0, -9.0], [9.0, 1.0, 9.0]));
    let mut game = game.with_player_at(Vector::Y);
    let height = game.run_jump(0.3, Vector::ZERO).get_end().y - 1.0;
    let probe_ground = |max_distance| {
        game.controller.probe_ground(&game.get_scene(), &game.player, max_distance).unwrap()
    };
    let ground = probe_ground(5.0).unwrap();
    assert_near(ground.distance, height, 1e-5);
    assert_eq!(
        (ground.collider, ground.normal, ground.velocity),
        (Some(collider), Vector::Y, Vector::X * 2.0)
    );
    assert_eq!(probe_ground(height - 0.01), None);
}

#[test]
fn a_ground_probe_of_zero_length_finds_the_surface_under_a_grounded_character() {
    let mut grounded_count = 0;
    let mut check_walk = |mut game: Game, get_input: fn(u16) -> Input| {
        for index in 0..1200 {
            let tick = game.run_tick(get_input(index));
            if let Footing::Grounded { .. } = tick.player.footing() {
                let ground = game.controller.probe_ground(&game.get_scene(), &tick.player, 0.0);
                let collider = ground.unwrap().map(|ground| ground.collider);
                assert_eq!(collider, Some(tick.step.underfoot), "{}", tick.feet);
                grounded_count += 1;
            }
        }
    };
    let get_input = |index| Input::walk(get_direction(f32::from(index) * 0.7) * 3.0);
    check_walk(Game::new(generate_mountains(65, 1.0, 3)).with_player_at(Vector::ZERO), get_input);
    let blocks = (0..12).map(|index| {
        let centre = Vector::Z * 4.0 + get_direction(index as f32 * 30.0) * 4.0;
        ColliderBuilder::cuboid(0.7, 0.15, 0.7).translation(centre).rotation(Vector::X * 0.1)
    });
    check_walk(Game::on_flat_terrain(blocks).with_player_at(Vector::Y), get_input);
    assert!(grounded_count > 2000, "{grounded_count}");
}
