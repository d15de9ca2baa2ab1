//! One character on streamed ground, with an origin that follows it.

use std::collections::{BTreeMap, BTreeSet};

use surefoot::rapier3d::glamx::Vec3Swizzles;
use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{ChunkRegion, Controller, Error, Input, Scene, Settings, Vector};

use super::LOST_DEPTH;
use super::chunk_mesh::{ChunkMesh, Colouring};
use super::clock::TICK;
use super::player::Player;
use crate::common::{Fallible, StreamedMap};

/// Loading is spread over ticks, so that no frame is long.
const MAX_LOADS_PER_TICK: usize = 1;

/// The origin moves once the player is more than this many chunks from its chunk.
const MAX_ORIGIN_DISTANCE: u32 = 1;

/// A mesh's stride doubles each time that its distance, from this many cells on, doubles.
const EXACT_MESH_DISTANCE: usize = 64;

pub struct EndlessSimulation {
    pub map: StreamedMap,
    pub world: PhysicsWorld,
    pub controller: Controller,
    pub player: Player,
    /// The chunks whose meshes are stale. The view empties it.
    pub changed_chunks: BTreeSet<[i32; 2]>,
    colouring: Colouring,
    /// The first origin chunk, and the start relative to it.
    start: ([i32; 2], Vector),
}

impl EndlessSimulation {
    pub fn new(mut map: StreamedMap) -> Fallible<Self> {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = TICK;
        map.chunks.attach_to_world(&mut world);
        let start = (map.chunks.get_origin_chunk(), map.load_start(&mut world.colliders)?);
        let controller = Controller::new(Settings::default())?;
        let player = Player::new(&controller, &mut world, start.1)?;
        let colouring = Colouring::new(&map.chunks, controller.settings().max_slope);
        Ok(Self {
            map,
            world,
            controller,
            player,
            changed_chunks: BTreeSet::new(),
            colouring,
            start,
        })
    }

    /// Streams, shifts the origin, steps the world, steps the player, and applies its effects.
    pub fn run_tick(&mut self, input: Input) -> Fallible {
        let feet = self.player.character.position();
        let changed_tiles =
            self.map.stream_around(feet, MAX_LOADS_PER_TICK, &mut self.world.colliders)?;
        self.changed_chunks.extend(changed_tiles.into_iter().map(|key| key.chunk));
        let index = self.map.chunks.get_chunk_index(feet.x, feet.z);
        if get_index_distance(index, self.map.chunks.get_origin_chunk()) > MAX_ORIGIN_DISTANCE {
            self.shift_origin(index)?;
        }

        let Self { map, world, controller, player, .. } = self;
        world.step();
        let scene = Scene::from_chunks(&map.chunks).with_colliders(world.query_pipeline());
        player.step(controller, &scene, input)?;
        controller.apply(
            &player.character,
            &player.last_step,
            &mut world.bodies,
            &mut world.colliders,
        );
        if player.last_step.missing_chunk.is_none()
            && feet.y < map.chunks.bounds().mins.y - LOST_DEPTH
        {
            self.reset_player()?;
        }
        Ok(())
    }

    /// Puts the player back at the start, where it waits for its chunk.
    pub fn reset_player(&mut self) -> Result<(), Error> {
        self.shift_origin(self.start.0)?;
        self.player.teleport(self.start.1)
    }

    /// The stride at which to draw each loaded chunk.
    pub fn plan_meshes(&self) -> BTreeMap<[i32; 2], usize> {
        let (chunks, feet) = (&self.map.chunks, self.player.character.position());
        let player_index = chunks.get_chunk_index(feet.x, feet.z);
        let get_stride = |index| {
            let gap = get_index_distance(index, player_index).saturating_sub(1) as usize;
            (gap * chunks.get_layout().get_cells_per_side() / EXACT_MESH_DISTANCE)
                .next_power_of_two()
        };
        chunks.iter_indices().map(|index| (index, get_stride(index))).collect()
    }

    /// A chunk's mesh relative to its corner, so that it outlasts a shift of the origin.
    pub fn build_mesh(&self, index: [i32; 2], stride: usize) -> Result<ChunkMesh, Error> {
        let (chunks, side) = (&self.map.chunks, self.map.chunks.get_layout().get_cells_per_side());
        let [columns, rows] = index
            .map(|index| i64::from(index) * side as i64)
            .map(|first| first..first + side as i64);
        let mut mesh = chunks.mesh_of(&ChunkRegion::new(rows, columns), stride)?;
        let corner = chunks.get_chunk_corner(index);
        for position in &mut mesh.positions {
            *position = (Vector::from(*position) - corner).into();
        }
        let offset = (corner - chunks.get_chunk_corner(self.start.0)).xz();
        let colouring = self.colouring.with_offset(offset);
        Ok(ChunkMesh::from_mesh(mesh, stride, &colouring, chunks.bounds().mins.y))
    }

    fn shift_origin(&mut self, index: [i32; 2]) -> Result<(), Error> {
        let Self { map, world, player, .. } = self;
        let shift = map.chunks.shift_origin(index, [&mut player.character], &mut *world)?;
        shift.move_world(world, &map.chunks);
        player.posture.move_feet(|feet| shift.move_point(feet));
        Ok(())
    }
}

/// The larger of the differences along X and Z.
fn get_index_distance(a: [i32; 2], b: [i32; 2]) -> u32 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1]))
}
