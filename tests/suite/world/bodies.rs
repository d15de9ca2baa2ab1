//! A character's own body, and other characters.

use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Input};

use crate::support::*;

/// Characters with bodies, stepped as a crowd.
struct Crowd<const N: usize> {
    game: Game,
    characters: [Character; N],
}

impl<const N: usize> Crowd<N> {
    fn new(feet: [Vector; N]) -> Self {
        let (mut game, mut characters) = (Game::on_flat_terrain([]), feet.map(Character::new));
        for character in &mut characters {
            game.controller
                .attach_body(character, &mut game.world.bodies, &mut game.world.colliders)
                .unwrap();
        }
        Self { game, characters }
    }

    fn run_tick(&mut self, velocities: [Vector; N]) -> [Vector; N] {
        let Self { game, characters } = self;
        game.world.step();
        let steps = game
            .controller
            .step_all(&game.get_scene(), characters, &velocities.map(Input::walk), game.dt)
            .unwrap();
        game.controller
            .apply_all(characters, &steps, &mut game.world.bodies, &mut game.world.colliders)
            .unwrap();
        characters.map(|character| character.position())
    }

    fn run_ticks(&mut self, ticks: usize, velocities: [Vector; N]) -> [Vector; N] {
        (0..ticks).map(|_| self.run_tick(velocities)).last().unwrap()
    }
}

#[test]
fn the_body_follows_fires_fixed_sensors_and_is_hit_by_rays() {
    let mut game = Game::on_flat_terrain([]).with_body();
    let sensor =
        game.world.colliders.insert(create_box([2.0, 0.0, -1.0], [3.0, 0.2, 1.0]).sensor(true));
    for (expected_x, is_inside) in [(1.25, false), (2.5, true), (3.75, false)] {
        assert_near(game.run_walk(0.5, Vector::X * 2.5).get_end().x, expected_x, 1e-4);
        game.run_idle(0.05);
        assert_eq!(
            game.world.intersection_pairs_with(sensor).filter(|pair| pair.4).count(),
            usize::from(is_inside)
        );
        let ray = Ray::new(Vector::new(expected_x, 1.0, -5.0), Vector::Z);
        assert_near(game.world.query_pipeline().cast_ray(&ray, 10.0, true).unwrap().1, 4.7, 1e-3);
    }
}

#[test]
fn a_crouch_resizes_the_body_and_not_the_hosts_own_capsules() {
    let mut game = Game::on_flat_terrain([]);
    let (body, [outline, core]) = game.controller.body_parts(&game.player);
    let body = game.world.bodies.insert(body);
    let parts = [ColliderBuilder::capsule_y(0.1, 0.05), core, outline];
    let parts = parts.map(|part| game.world.insert_collider(part, Some(body)));
    game.player.set_body(Some(body));
    game.hold_input(0.1, Input::default().crouch(true));
    for (part, (low, high)) in parts.into_iter().zip([(-0.15, 0.15), (0.33, 1.05), (0.0, 1.08)]) {
        let bounds = game.world.colliders[part].compute_aabb();
        assert!((bounds.mins.y - low).abs() + (bounds.maxs.y - high).abs() < 1e-4, "{bounds:?}");
    }
}

#[test]
fn a_standing_character_is_neither_passed_nor_pushed() {
    for speed in [1.0, 8.0, 600.0] {
        let mut pair = Crowd::new([Vector::X * -2.0, Vector::ZERO]);
        for _ in 0..180 {
            let [moving_position, idle_position] = pair.run_tick([Vector::X * speed, Vector::ZERO]);
            assert!(
                moving_position.x < -0.599 && idle_position == Vector::ZERO,
                "{speed} m/s: {moving_position} and {idle_position}"
            );
        }
    }
}

#[test]
fn characters_glide_around_each_other() {
    let mut pair = Crowd::new([Vector::new(-2.0, 0.0, 0.1), Vector::ZERO]);
    let [walker, idle_position] = pair.run_ticks(120, [Vector::X * 3.0, Vector::ZERO]);
    assert!(walker.x > 2.0 && (walker.z - 0.6).abs() < 0.01 && idle_position == Vector::ZERO);
}

#[test]
fn two_that_overlap_after_moving_at_once_separate_on_the_next_tick() {
    for gap in [0.61, 1.0] {
        let mut pair = Crowd::new([Vector::ZERO, Vector::X * gap]);
        pair.run_ticks(2, [Vector::ZERO; 2]);
        pair.run_tick([Vector::X * 20.0, Vector::X * -20.0]);
        let [left, right] = pair.run_tick([Vector::ZERO; 2]);
        assert_near(right.x - left.x, 0.6, 0.011);
    }
    let [one, other] = Crowd::new([Vector::ZERO; 2]).run_ticks(3, [Vector::ZERO; 2]);
    assert!(one.distance(other) >= 0.599 && one.y == 0.0 && other.y == 0.0, "{one} and {other}");
}

#[test]
fn a_character_is_no_platform() {
    let [falling_position, idle_position] =
        Crowd::new([Vector::new(0.05, 3.0, 0.0), Vector::ZERO]).run_ticks(90, [Vector::ZERO; 2]);
    assert!(
        falling_position.y == 0.0 && falling_position.x > 0.59 && idle_position.length() < 1e-3,
        "{falling_position} and {idle_position}"
    );
}

#[test]
fn a_converging_crowd_neither_pops_nor_climbs() {
    let starts: [Vector; 24] = std::array::from_fn(|index| {
        get_direction(index as f32 * 15.0) * (3.0 + index as f32 / 20.0)
    });
    let (mut crowd, mut before) = (Crowd::new(starts), starts);
    for _ in 0..400 {
        let after = crowd.run_tick(before.map(|feet| -feet.normalize_or_zero() * 4.0));
        assert!(
            before
                .iter()
                .zip(after)
                .all(|(before, after)| after.y == 0.0 && before.distance(after) < 0.31)
        );
        before = after;
    }
}

#[test]
fn two_characters_keep_their_offset_on_a_fast_platform() {
    let mut crowd = Crowd::new([Vector::Y, Vector::new(0.65, 1.0, 0.0)]);
    let (platform, _) = crowd.game.world.insert(
        RigidBodyBuilder::kinematic_velocity_based(),
        create_box([-2.0, 0.5, -2.0], [2.0, 1.0, 2.0]),
    );
    for tick in 0..120 {
        crowd.game.world.bodies[platform].set_linvel(Vector::X * tick as f32 / 4.0, true);
        let [rear, front] = crowd.run_tick([Vector::ZERO; 2]);
        assert_near(front.x - rear.x, 0.65, 1e-3);
    }
}
