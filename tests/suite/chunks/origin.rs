//! Origin shifts, against the same game without them.

use surefoot::{Character, Controller, Error, Input, Scene, Settings};

use super::colliders::assert_colliders_are_current;
use super::*;

/// How far rounding at another origin may move a character or a body in a few seconds, in metres.
const DRIFT_TOLERANCE: f32 = 2e-3;

struct EndlessGame {
    chunks: ChunkedTerrain,
    world: PhysicsWorld,
    controller: Controller,
    player: Character,
}

impl EndlessGame {
    fn new(origin_chunk: [i32; 2], feet: Vector) -> Self {
        let mut chunks = ChunkedTerrain::new(32, 0.5).unwrap();
        let _ = chunks.shift_origin(origin_chunk, [], None).unwrap();
        let controller = Controller::new(Settings::default()).unwrap();
        Self { chunks, world: PhysicsWorld::new(), controller, player: Character::new(feet) }
    }

    fn shift_origin(&mut self, index: [i32; 2]) {
        let shift = self.chunks.shift_origin(index, [&mut self.player], &mut self.world).unwrap();
        shift.move_world(&mut self.world, &self.chunks);
    }

    fn step_world(&mut self) {
        stream_waves(&mut self.chunks, self.player.position(), &mut self.world.colliders);
        self.world.step();
    }

    fn step_player(&mut self, input: Input) {
        let scene = Scene::from_chunks(&self.chunks).with_colliders(self.world.query_pipeline());
        let step = self.controller.step(&scene, &mut self.player, input, DT).unwrap();
        self.controller.apply(
            &self.player,
            &step,
            &mut self.world.bodies,
            &mut self.world.colliders,
        );
    }

    /// The coordinates that `point` would have without any shift.
    fn to_unshifted(&self, point: Vector) -> Vector {
        point - self.chunks.get_chunk_corner([0, 0])
    }
}

#[test]
fn a_walk_1000_km_out_has_the_bits_of_one_at_the_start() {
    let mut games = [[0, 0], [62_500, -62_500]].map(|origin| EndlessGame::new(origin, Vector::ONE));
    for tick in 0..2000 {
        for game in &mut games {
            game.step_world();
            game.step_player(Input::walk(Vector::new(5.0, 0.0, -3.0)).jump(tick % 90 < 30));
            let Vector { x, z, .. } = game.player.position();
            game.shift_origin(game.chunks.get_chunk_index(x, z));
        }
        assert_eq!(games[0].player, games[1].player);
    }
    assert_eq!(games[1].chunks.get_origin_chunk(), [62_510, -62_507]);
    assert_colliders_are_current(&games[1].chunks, &games[1].world.colliders);
}

/// A player with a body on a turning platform, over a wall, a falling ball, a multibody and a rope.
fn create_platform_game() -> (EndlessGame, RigidBodyHandle) {
    let mut game = EndlessGame::new([0, 0], Vector::new(1.0, 6.5, 0.0));
    let world = &mut game.world;
    let body = RigidBodyBuilder::kinematic_position_based().translation(Vector::Y * 6.0);
    let (platform, _) = world.insert(body, ColliderBuilder::cuboid(6.0, 0.5, 6.0));
    world.colliders.insert(create_box([-9.0, 0.0, 20.0], [9.0, 9.0, 21.0]));
    let [_, root, link] = [-9.0, -11.0, -13.0].map(|x| {
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, 150.0, 0.0));
        world.insert(body, ColliderBuilder::ball(0.5)).0
    });
    let joint = RevoluteJointBuilder::new(Vector::Z).local_anchor2(Vector::X * 2.0);
    world.multibody_joints.insert(root, link, joint, true);
    world.insert_soft_body(SoftBodyBuilder::rope(
        Vector::Y * 150.0,
        Vector::new(2.0, 150.0, 0.0),
        4,
    ));
    game.controller.attach_body(&mut game.player, &mut world.bodies, &mut world.colliders).unwrap();
    (game, platform)
}

#[test]
fn shifts_at_any_point_of_a_tick_change_no_motion() {
    for shift_phase in 0..2 {
        let mut games = [(); 2].map(|()| create_platform_game());
        for tick in 0..240 {
            for (index, (game, platform)) in games.iter_mut().enumerate() {
                let time = tick as f32 * DT;
                let translation =
                    Vector::new(3.0 * time, 6.0, 0.0) + game.chunks.get_chunk_corner([0, 0]);
                let pose = Pose::new(translation, Vector::Y * 0.3 * time);
                game.world.bodies[*platform].set_next_kinematic_position(pose);
                let shift = |game: &mut EndlessGame, phase| {
                    if index == 1 && phase == shift_phase && tick % 25 == 24 {
                        game.shift_origin([tick % 3 - 1, tick % 4 - 2]);
                    }
                };
                shift(game, 0);
                game.step_world();
                shift(game, 1);
                game.step_player(Input::walk(Vector::Z * 0.5).jump((100..130).contains(&tick)));
            }
            let [expected, actual] = games.each_ref().map(|(game, _)| collect_positions(game));
            for (actual, expected) in actual.into_iter().zip(expected) {
                assert!(
                    actual.distance(expected) < DRIFT_TOLERANCE,
                    "tick {tick}: {actual} is not {expected}"
                );
            }
            assert_eq!(games[0].0.player.is_grounded(), games[1].0.player.is_grounded());
        }
        assert_near(games[1].0.player.position().y, 6.5, DRIFT_TOLERANCE);
    }
}

fn collect_positions(game: &EndlessGame) -> Vec<Vector> {
    let EndlessGame { chunks, world, player, .. } = game;
    let bodies = world.bodies.iter().filter(|(_, body)| body.soft_body().is_none());
    let walls = world.colliders.iter().filter(|(h, c)| c.parent().is_none() && !chunks.owns(*h));
    (bodies.map(|(_, body)| body.translation()))
        .chain(walls.map(|(_, collider)| collider.translation()))
        .chain(world.soft_bodies.iter().flat_map(|(_, body)| body.particle_positions()))
        .chain([player.position()])
        .map(|point| game.to_unshifted(point))
        .collect()
}

#[test]
fn a_shift_that_would_put_a_character_out_of_range_changes_nothing() {
    let (mut chunks, mut players) = (create_flat_chunks(&[[0, 0]]), [Character::new(Vector::ONE)]);
    let result = chunks.shift_origin([i32::MAX, 0], &mut players, None);
    assert!(matches!(result, Err(Error::Character { index: 0, .. })));
    assert_eq!((chunks.height_at(1.0, 1.0), players[0].position()), (Some(1.0), Vector::ONE));
}

#[test]
fn a_smoother_follows_a_shift_at_once() {
    let mut chunks = ChunkedTerrain::new(33, 1.0).unwrap();
    let mut character = Character::new([40.0, 2.0, 0.0]);
    let mut smoother = surefoot::Smoother::new(&character, 0.05).unwrap();
    let shift = chunks.shift_origin([1, 0], [&mut character], None).unwrap();
    smoother.apply_shift(&shift);
    smoother.record_step(&character, &surefoot::Step::default(), 1.0 / 60.0);
    assert!(character.position().x < 10.0);
    assert_eq!(smoother.get_position(0.5), character.position());
}
