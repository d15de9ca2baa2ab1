//! Client-side prediction with rollback, over a simulated network with latency and packet loss.
//!
//! The player jumps onto a moving platform. Run it with `--features serde`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Controller, Error, Input, Scene, Settings};
use surefoot::{Smoother, Snapshot, Step, Terrain};

const DT: f32 = 1.0 / 60.0;
const TICK_COUNT: usize = 480;
/// The input is constant from this tick on.
const LAST_INPUT_CHANGE: usize = 300;
const LATENCY_TICKS: RangeInclusive<usize> = 3..=8;
const LOSS_FRACTION: f32 = 0.2;
/// The client runs this many ticks ahead, so that most inputs reach the server in time.
const CLIENT_LEAD_TICKS: usize = 6;
/// Each packet repeats earlier inputs, in case their own packets were lost.
const INPUTS_PER_PACKET: usize = 4;
/// The platform's id on the network. Its handle differs between the worlds.
const PLATFORM_ID: u64 = 1;

/// The simulation, of which the server and the client each have one.
struct Game {
    world: PhysicsWorld,
    terrain: Terrain,
    controller: Controller,
    platform: RigidBodyHandle,
    player: Character,
    /// The index of the next tick.
    tick: usize,
}

impl Game {
    /// `extra_body_count` bodies are inserted first, which changes the platform's handle.
    fn new(extra_body_count: usize) -> Result<Self, Error> {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = DT;
        let mut terrain = Terrain::from_fn(65, 65, 1.0, |_, _| 0.0)?.centred()?;
        terrain.attach_to_world(&mut world);
        for _ in 0..extra_body_count {
            world.insert_body(RigidBodyBuilder::fixed());
        }
        let (platform, _) = world.insert(
            RigidBodyBuilder::kinematic_position_based().translation(get_platform_position(0)),
            ColliderBuilder::cuboid(4.0, 0.3, 6.0),
        );
        let (controller, player) =
            (Controller::new(Settings::default())?, Character::new([0.0; 3]));
        Ok(Self { world, terrain, controller, platform, player, tick: 0 })
    }

    fn run_tick(&mut self, input: Input) -> Result<Step, Error> {
        self.tick += 1;
        let platform = &mut self.world.bodies[self.platform];
        platform.set_next_kinematic_translation(get_platform_position(self.tick));
        self.world.step();
        let scene = Scene::new(&self.terrain).with_colliders(self.world.query_pipeline());
        self.controller.step(&scene, &mut self.player, input, DT)
    }

    fn encode_snapshot(&self) -> Vec<u8> {
        let get_id = |handle| (handle == self.platform).then_some(PLATFORM_ID);
        Snapshot::capture(&self.player, get_id).to_bytes()
    }

    /// Restores the state before `tick`. `bytes` hold only the player, so the platform is rewound too.
    fn restore_snapshot(&mut self, tick: usize, bytes: &[u8]) -> Result<(), Error> {
        let get_handle = |id| (id == PLATFORM_ID).then_some(self.platform);
        Snapshot::from_bytes(bytes)?.restore(&mut self.player, get_handle);
        self.world.bodies[self.platform].set_translation(get_platform_position(tick), true);
        self.tick = tick;
        Ok(())
    }
}

/// It depends only on `tick`, so the platform needs no replication.
fn get_platform_position(tick: usize) -> Vector {
    Vector::new(8.0, 0.3, 2.0 * (tick as f32 * DT).sin())
}

/// Walks to the platform, jumps onto it, zigzags, and stands still.
fn get_scripted_input(tick: usize) -> Input {
    match tick {
        ..150 => Input::walk(Vector::X * 3.0).jump((55..90).contains(&tick)),
        150..LAST_INPUT_CHANGE => Input::walk(Vector::Z * [3.0, -3.0][tick / 15 % 2]),
        _ => Input::default(),
    }
}

/// One direction of a connection. It drops, delays and reorders packets.
struct Channel<T> {
    /// Each packet and its arrival time, in ticks.
    packets: Vec<(usize, T)>,
    random: fastrand::Rng,
}

impl<T> Channel<T> {
    fn new(seed: u64) -> Self {
        Self { packets: Vec::new(), random: fastrand::Rng::with_seed(seed) }
    }

    fn send_packet(&mut self, time: usize, packet: T) {
        if self.random.f32() >= LOSS_FRACTION {
            self.packets.push((time + self.random.usize(LATENCY_TICKS), packet));
        }
    }

    fn receive_packets(&mut self, time: usize) -> impl Iterator<Item = T> {
        self.packets.extract_if(.., move |entry| entry.0 <= time).map(|entry| entry.1)
    }
}

fn main() -> Result<(), Error> {
    let (mut server, mut client) = (Game::new(0)?, Game::new(5)?);
    assert_ne!(server.platform, client.platform);
    let mut uplink = Channel::<Vec<(usize, Input)>>::new(1);
    let mut downlink = Channel::<(usize, Vec<u8>)>::new(2);
    let (mut client_inputs, mut server_inputs) = (Vec::new(), BTreeMap::new());
    let mut smoother = Smoother::new(&client.player, 0.05)?;
    let (mut confirmed_tick, mut predicted_positions) = (0, Vec::new());

    for time in 0..TICK_COUNT {
        // The client rolls back to the newest snapshot, and replays its later inputs.
        let newest = downlink.receive_packets(time).max_by_key(|packet| packet.0);
        if let Some((tick, bytes)) = newest.filter(|packet| packet.0 > confirmed_tick) {
            let old_position = client.player.position();
            confirmed_tick = tick;
            client.restore_snapshot(tick, &bytes)?;
            for &(_, input) in &client_inputs[tick..] {
                client.run_tick(input)?;
            }
            smoother.record_correction(&client.player);
            let error = client.player.position().distance(old_position);
            if error > 0.0 {
                println!("tick {time}: the prediction was corrected by {error:.3} m");
            }
        }

        // The client predicts one tick, and sends its latest inputs.
        let input = get_scripted_input(time);
        let step = client.run_tick(input)?;
        smoother.record_step(&client.player, &step, DT);
        predicted_positions.push(client.player.position());
        client_inputs.push((time, input));
        let first_index = client_inputs.len().saturating_sub(INPUTS_PER_PACKET);
        uplink.send_packet(time, client_inputs[first_index..].to_vec());

        // The server does not wait for a late input: it repeats the latest earlier one.
        server_inputs.extend(uplink.receive_packets(time).flatten());
        if let Some(tick) = time.checked_sub(CLIENT_LEAD_TICKS) {
            let latest = server_inputs.range(..=tick).next_back();
            server.run_tick(latest.map_or_else(Input::default, |(_, &input)| input))?;
            downlink.send_packet(time, (server.tick, server.encode_snapshot()));
            // One second after the last change, the inputs and their snapshots have arrived.
            if tick > LAST_INPUT_CHANGE + 60 {
                assert_eq!(server.player.position(), predicted_positions[tick], "tick {tick}");
            }
        }
    }

    assert!(server.player.position().y > 0.5, "the player must end on the platform");
    // A renderer passes the fraction of a tick that has elapsed since the last one.
    let drawn_position = smoother.get_position(1.0);
    assert!(drawn_position.distance(client.player.position()) < 1e-3);
    println!("the server and the client agree; the player is drawn at {drawn_position:.2}");
    Ok(())
}
