//! The program of `docs/getting-started.md`: a character with a camera on a heightmap.

use std::error::Error;
use std::time::Instant;

use kiss3d::prelude::*;
use surefoot::rapier3d::prelude::PhysicsWorld;
use surefoot::{
    Character, Controller, HeightUnit, Heightmap, Input, Scene, Settings, Smoother, Terrain,
};

/// The height from black to white, in metres, for a map that is not in metres.
const HEIGHT_RANGE: f32 = 60.0;

fn load_terrain(path: &str) -> Result<Terrain, Box<dyn Error>> {
    let map = Heightmap::open(path)?;
    println!("{map}");
    let cell_size = map.cell_size().unwrap_or([1.0, 1.0]);
    let height_scale = if map.unit() == HeightUnit::Metres { 1.0 } else { HEIGHT_RANGE };
    Ok(map.into_terrain(cell_size, height_scale)?.centred()?)
}

/// The length of a tick, in seconds.
const DT: f32 = 1.0 / 60.0;

struct Game {
    terrain: Terrain,
    world: PhysicsWorld,
    controller: Controller,
    player: Character,
    smoother: Smoother,
}

impl Game {
    fn new(mut terrain: Terrain) -> Result<Self, Box<dyn Error>> {
        let mut world = PhysicsWorld::new();
        terrain.attach_to_world(&mut world);
        let ground_y = terrain.height_at(0.0, 0.0).ok_or("the map has a void at its centre")?;
        let player = Character::new([0.0, ground_y, 0.0]);
        let controller = Controller::new(Settings::default())?;
        let smoother = Smoother::new(&player, 0.05)?;
        Ok(Self { terrain, world, controller, player, smoother })
    }

    fn run_tick(&mut self, input: Input) -> Result<(), surefoot::Error> {
        let Self { terrain, world, controller, player, smoother } = self;
        world.step();
        let scene = Scene::new(terrain).with_colliders(world.query_pipeline());
        let step = controller.step(&scene, player, input, DT)?;
        controller.apply(player, &step, &mut world.bodies, &mut world.colliders);
        smoother.record_step(player, &step, DT);
        Ok(())
    }
}

/// In m/s.
const WALK_SPEED: f32 = 5.0;

fn get_axis(window: &Window, positive: Key, negative: Key) -> f32 {
    let get_value = |key| f32::from(window.get_key(key) == Action::Press);
    get_value(positive) - get_value(negative)
}

fn read_input(window: &Window, yaw: f32) -> Input {
    let keys = Vec3::new(get_axis(window, Key::D, Key::A), 0.0, get_axis(window, Key::S, Key::W));
    let direction = Quat::from_rotation_y(yaw) * keys.normalize_or_zero();
    Input::walk(direction * WALK_SPEED).jump(window.get_key(Key::Space) == Action::Press)
}

/// In metres.
const CAMERA_DISTANCE: f32 = 6.0;
const CAMERA_RADIUS: f32 = 0.25;

fn find_camera_position(game: &Game, head: Vec3, yaw: f32) -> Result<Vec3, surefoot::Error> {
    let direction = Quat::from_rotation_y(yaw) * Vec3::new(0.0, 0.3, 1.0).normalize();
    let scene = Scene::new(&game.terrain).with_colliders(game.world.query_pipeline());
    let hit = scene.cast_sphere(head, CAMERA_RADIUS, direction, CAMERA_DISTANCE)?;
    // A camera at the head itself would have no view direction.
    Ok(head + direction * hit.map_or(CAMERA_DISTANCE, |hit| hit.distance.max(0.01)))
}

fn create_root_node(terrain: &Terrain) -> SceneNode3d {
    let mut root = SceneNode3d::empty();
    root.add_light(Light::directional(Vec3::new(1.0, -1.0, -0.5)));
    for mesh in terrain.tiles().map(|tile| tile.mesh()).filter(|mesh| !mesh.indices.is_empty()) {
        let [positions, normals] = [mesh.positions, mesh.normals]
            .map(|vectors| vectors.into_iter().map(Vec3::from).collect());
        let mesh = GpuMesh3d::new(positions, mesh.indices, Some(normals), None, false);
        let mut node = root.add_mesh(Rc::new(RefCell::new(mesh)), Vec3::ONE);
        node.set_color(OLIVE_DRAB).set_roughness(1.0).set_casts_shadows(false);
    }
    root
}

/// A longer frame slows the game down, which limits the ticks per frame. In seconds.
const MAX_FRAME_TIME: f32 = 0.25;

/// In rad/s.
const TURN_SPEED: f32 = 2.0;

async fn run_game() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("the first argument must be a heightmap file")?;
    let mut game = Game::new(load_terrain(&path)?)?;
    let Settings { radius, height, .. } = *game.controller.settings();
    let mut window = Window::new("surefoot").await;
    window.set_background_color(SKY_BLUE);
    let mut root = create_root_node(&game.terrain);
    let mut model = root.add_capsule(radius, height - 2.0 * radius).set_color(RED);
    let mut camera = OrbitCamera3d::new_with_frustum(1.0, 0.1, 20_000.0, Vec3::Z, Vec3::ZERO);
    let (mut yaw, mut pending_time, mut last_frame) = (0.0, 0.0, Instant::now());

    while window.render_3d(&mut root, &mut camera).await {
        let frame_time = last_frame.elapsed().as_secs_f32().min(MAX_FRAME_TIME);
        last_frame = Instant::now();
        yaw += get_axis(&window, Key::Left, Key::Right) * TURN_SPEED * frame_time;
        pending_time += frame_time;
        while pending_time >= DT {
            game.run_tick(read_input(&window, yaw))?;
            pending_time -= DT;
        }
        let feet = game.smoother.get_position(pending_time / DT);
        model.set_position(feet + Vec3::Y * height / 2.0);
        let head = feet + Vec3::Y * (height - radius);
        camera.look_at(find_camera_position(&game, head, yaw)?, head);
    }
    Ok(())
}

#[kiss3d::main]
async fn main() {
    if let Err(error) = run_game().await {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
