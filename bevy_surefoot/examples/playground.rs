//! An endless world with lakes, crates, a lift and a jump pad.
//!
//! W, A, S and D walk, Shift runs, Space jumps and C crouches. The arrow keys turn the camera.
//! E digs, Q raises the ground, F toggles flight and R returns to the start.

use bevy::prelude::*;
use bevy::render::view::Tonemapping;
use bevy_surefoot::bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;

const START: Vec3 = Vec3::new(0.0, 0.0, 6.0);
const WATER_Y: f32 = -1.0;
const SKY_COLOR: Color = Color::srgb(0.6, 0.75, 0.9);

/// In m/s.
const WALK_SPEED: f32 = 5.0;
const RUN_SPEED: f32 = 12.0;
const JUMP_PAD_SPEED: f32 = 12.0;
const EDIT_SPEED: f32 = 2.0;

/// In rad/s.
const CAMERA_TURN_SPEED: f32 = 2.0;

/// In metres.
const EDIT_RADIUS: f32 = 3.0;
const LOAD_DISTANCE: f32 = 100.0;
const LIFT_TRAVEL: f32 = 4.0;
const CAMERA_RADIUS: f32 = 0.3;
const CAMERA_OFFSET: Vec3 = Vec3::new(0.0, 3.5, 8.0);

#[derive(Component)]
struct Player;

#[derive(Component)]
struct PlayerModel;

#[derive(Component)]
struct Lift;

#[derive(Component)]
struct JumpPad;

#[derive(Component)]
struct WaterSurface;

/// About +Y, in radians.
#[derive(Resource, Default)]
struct CameraYaw(f32);

fn main() -> AppExit {
    let frame_systems = (read_keys, respawn_player, update_model, move_camera, move_water);
    App::new()
        .add_plugins((DefaultPlugins, SurefootPlugin))
        .insert_resource(ClearColor(SKY_COLOR))
        .insert_resource(WaterLevel(WATER_Y))
        .init_resource::<CameraYaw>()
        .add_systems(Startup, (spawn_terrain, spawn_player, spawn_obstacles, spawn_camera))
        .add_systems(FixedUpdate, (move_lift, launch_from_pad, edit_terrain))
        .add_systems(Update, (frame_systems.chain(), log_messages))
        .run()
}

/// Hills, flattened around the origin.
fn get_height(row: i64, column: i64) -> f32 {
    let (x, z) = (column as f32, row as f32);
    let hills = 6.0 * (x / 19.0).sin() * (z / 23.0).cos() + (x / 5.0).cos() * (z / 7.0).sin();
    hills * ((x.hypot(z) - 12.0) / 15.0).clamp(0.0, 1.0)
}

fn spawn_terrain(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let grass = StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.3, 0.5, 0.2).into() };
    commands.spawn((
        ChunkTerrain::new(ChunkedTerrain::new(32, 1.0)?),
        ChunkStreaming::from_fn(LOAD_DISTANCE, 1.5 * LOAD_DISTANCE, get_height),
        TerrainMeshes,
        TileBundle::new(MeshMaterial3d(materials.add(grass))),
    ));
    commands.spawn((
        WaterSurface,
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(LOAD_DISTANCE)))),
        MeshMaterial3d(materials.add(Color::srgba(0.1, 0.3, 0.7, 0.7))),
    ));
    Ok(())
}

fn spawn_player(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let controller = CharacterController { ground_acceleration: Some(40.0), ..default() };
    let capsule = Capsule3d::new(controller.radius, controller.height - 2.0 * controller.radius);
    let mesh = Mesh::from(capsule).translated_by(Vec3::Y * controller.height / 2.0);
    let material = MeshMaterial3d(materials.add(Color::srgb(0.9, 0.3, 0.1)));
    commands.spawn((
        Player,
        controller,
        CharacterBody,
        StreamingAnchor,
        Transform::from_translation(START),
        Visibility::default(),
        children![(PlayerModel, Mesh3d(meshes.add(mesh)), material)],
    ));
}

fn spawn_obstacles(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut create_box = |center: Vec3, size: Vec3, color: Color| {
        (
            Transform::from_translation(center),
            Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(materials.add(color)),
        )
    };
    for x in [-1.5, 0.0, 1.5] {
        let shape = create_box(vec3(x, 0.5, 0.0), Vec3::ONE, Color::srgb(0.7, 0.5, 0.25));
        commands.spawn((shape, RigidBody::Dynamic, ColliderMassProperties::Mass(30.0)));
    }
    for index in 1..=8 {
        let (height, z) = (0.25 * index as f32, 2.0 - 0.8 * index as f32);
        commands.spawn(create_box(
            vec3(-6.0, height / 2.0, z),
            vec3(3.0, height, 0.8),
            Color::WHITE,
        ));
    }
    let lift = create_box(vec3(6.0, 0.0, 0.0), vec3(3.0, 0.3, 3.0), Color::srgb(0.3, 0.4, 0.9));
    commands.spawn((lift, Lift, RigidBody::KinematicPositionBased));
    let pad = create_box(vec3(5.0, 0.0, 6.0), vec3(1.5, 0.2, 1.5), Color::srgb(1.0, 0.9, 0.1));
    commands.spawn((pad, JumpPad, Sensor, ActiveEvents::COLLISION_EVENTS));
}

fn spawn_camera(mut commands: Commands) {
    let falloff = FogFalloff::Linear { start: 0.4 * LOAD_DISTANCE, end: LOAD_DISTANCE };
    let fog = DistanceFog { color: SKY_COLOR, falloff, ..default() };
    commands.spawn((Camera3d::default(), Tonemapping::Linear, fog));
    commands.spawn((
        DirectionalLight { illuminance: 3500.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(-1.0, -1.2, -0.6), Vec3::Y),
    ));
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut yaw: ResMut<CameraYaw>,
    mut input: Single<&mut CharacterInput, With<Player>>,
) {
    let get_axis = |min, max| f32::from(keys.pressed(max)) - f32::from(keys.pressed(min));
    let turn = get_axis(KeyCode::ArrowRight, KeyCode::ArrowLeft);
    yaw.0 += turn * CAMERA_TURN_SPEED * time.delta_secs();
    let (right, back) =
        (get_axis(KeyCode::KeyA, KeyCode::KeyD), get_axis(KeyCode::KeyW, KeyCode::KeyS));
    let direction = (Quat::from_rotation_y(yaw.0) * vec3(right, 0.0, back)).normalize_or_zero();
    let speed = if keys.pressed(KeyCode::ShiftLeft) { RUN_SPEED } else { WALK_SPEED };
    input.velocity = direction.with_y(get_axis(KeyCode::KeyC, KeyCode::Space)) * speed;
    // A key that goes down and up within one frame is only ever `just_pressed`.
    input.jump = keys.pressed(KeyCode::Space) || keys.just_pressed(KeyCode::Space);
    input.crouch = keys.pressed(KeyCode::KeyC);
    if keys.just_pressed(KeyCode::KeyF) {
        let is_flying = input.mode == MovementMode::Flying;
        input.mode = if is_flying { MovementMode::Walking } else { MovementMode::Flying };
    }
}

fn respawn_player(
    keys: Res<ButtonInput<KeyCode>>,
    mut player: Single<&mut Transform, With<Player>>,
) {
    if keys.just_pressed(KeyCode::KeyR) {
        player.translation = START;
    }
}

fn update_model(
    player: Single<(&CharacterController, &CharacterState), With<Player>>,
    mut model: Single<&mut Transform, With<PlayerModel>>,
) {
    let (controller, state) = *player;
    model.scale.y = if state.is_crouching() { controller.crouch_share } else { 1.0 };
}

fn move_camera(
    yaw: Res<CameraYaw>,
    queries: SceneQueries,
    player: Single<&Transform, (With<Player>, Without<Camera3d>)>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
) -> Result {
    let target = player.translation + Vec3::Y;
    let (direction, length) = (Quat::from_rotation_y(yaw.0) * CAMERA_OFFSET).normalize_and_length();
    let hit = queries.get_scene()?.cast_sphere(target, CAMERA_RADIUS, direction, length)?;
    let position = target + direction * hit.map_or(length, |hit| hit.distance);
    **camera = Transform::from_translation(position).looking_to(-direction, Vec3::Y);
    Ok(())
}

fn move_water(
    player: Single<&Transform, (With<Player>, Without<WaterSurface>)>,
    mut water: Single<&mut Transform, With<WaterSurface>>,
) {
    water.translation = player.translation.with_y(WATER_Y);
}

fn move_lift(time: Res<Time>, mut lift: Single<&mut Transform, With<Lift>>) {
    let phase = time.elapsed_secs() / 2.0;
    lift.translation.y = LIFT_TRAVEL * phase.sin().max(0.0);
    lift.rotation = Quat::from_rotation_y(phase);
}

fn launch_from_pad(
    mut collisions: MessageReader<CollisionEvent>,
    pad: Single<Entity, With<JumpPad>>,
    mut characters: Query<&mut CharacterState>,
) -> Result {
    for collision in collisions.read() {
        if let CollisionEvent::Started(first, second, _) = *collision
            && let Ok(mut state) = characters.get_mut(if first == *pad { second } else { first })
            && [first, second].contains(&pad)
        {
            state.launch(Vec3::Y * JUMP_PAD_SPEED)?;
        }
    }
    Ok(())
}

/// Lowers or raises a circle in front of the player.
fn edit_terrain(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    yaw: Res<CameraYaw>,
    player: Single<&Transform, With<Player>>,
    mut editor: TerrainEditor<ChunkTerrain>,
) -> Result {
    let sign = f32::from(keys.pressed(KeyCode::KeyQ)) - f32::from(keys.pressed(KeyCode::KeyE));
    if sign != 0.0 {
        let center =
            (player.translation - Quat::from_rotation_y(yaw.0) * Vec3::Z * EDIT_RADIUS).xz();
        let samples = editor.samples_around(center.x, center.y, EDIT_RADIUS);
        editor.edit_heights(&samples, |sample| {
            let ratio = center.distance(vec2(sample.x, sample.z)) / EDIT_RADIUS;
            sample.height + sign * EDIT_SPEED * time.delta_secs() * (1.0 - ratio * ratio).max(0.0)
        })?;
    }
    Ok(())
}

fn log_messages(
    mut jumps: MessageReader<CharacterJumped>,
    mut landings: MessageReader<CharacterLanded>,
    mut mode_changes: MessageReader<CharacterModeChanged>,
) {
    jumps.read().for_each(|_| info!("jumped"));
    landings.read().for_each(|landing| info!("landed at {:.1} m/s", landing.speed));
    mode_changes.read().for_each(|change| info!("mode: {:?}", change.mode));
}
