//! A headless app whose clock the tests control.

use std::time::{Duration, Instant};

use bevy::ecs::query::QueryFilter;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_surefoot::prelude::*;

/// Bevy's default timestep.
pub const TICK: Duration = Duration::from_micros(15_625);
pub const TICKS_PER_SECOND: usize = 64;

/// For a position that rounding alone affects, in metres.
pub const ROUNDING_TOLERANCE: f32 = 1e-3;

/// For a position that rapier's contacts affect, in metres.
pub const CONTACT_TOLERANCE: f32 = 0.03;

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

/// Every message of one type so far.
#[derive(Resource)]
struct MessageLog<M: Message>(Vec<M>);

#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    pub fn new() -> Self {
        Self::from_plugins(())
    }

    /// `plugins` are added before `SurefootPlugin`.
    pub fn from_plugins<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut game = Self(App::new());
        game.add_plugins((MinimalPlugins, TransformPlugin, plugins, SurefootPlugin));
        game.record_messages::<SurefootError>();
        game.record_messages::<CharacterJumped>();
        game.record_messages::<CharacterLanded>();
        game.record_messages::<CharacterModeChanged>();
        game.record_messages::<CollisionEvent>();
        game.finish();
        game.cleanup();
        // The first frame has no duration.
        game.run_frame(Duration::ZERO);
        game
    }

    /// A game on flat ground at Y = 0, and a player that has settled at the origin.
    pub fn with_player(components: impl Bundle) -> (Self, Entity) {
        let mut game = Self::new();
        game.spawn(create_flat_terrain(0.0));
        let player = game.spawn_character(Vec3::ZERO, components);
        game.run_ticks(4);
        (game, player)
    }

    fn record_messages<M: Message + Clone>(&mut self) {
        let record = |mut messages: MessageReader<M>, mut log: ResMut<MessageLog<M>>| {
            log.0.extend(messages.read().cloned());
        };
        self.insert_resource(MessageLog::<M>(Vec::new())).add_systems(Last, record);
    }

    pub fn take_messages<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<MessageLog<M>>().0)
    }

    pub fn has_errors(&self) -> bool {
        !self.world().resource::<MessageLog<SurefootError>>().0.is_empty()
    }

    /// Asserts that there were errors, and that each has `entity` and all of `expected_parts`.
    #[track_caller]
    pub fn assert_errors(&mut self, entity: impl Into<Option<Entity>>, expected_parts: &[&str]) {
        let (errors, entity) = (self.take_messages::<SurefootError>(), entity.into());
        assert!(!errors.is_empty(), "no error has {expected_parts:?}");
        for error in errors {
            assert_eq!(error.entity, entity, "{error}");
            assert!(expected_parts.iter().all(|part| error.to_string().contains(part)), "{error}");
        }
    }

    pub fn run_frame(&mut self, duration: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(duration)).update();
    }

    pub fn run_ticks(&mut self, tick_count: usize) {
        (0..tick_count).for_each(|_| self.run_frame(TICK));
    }

    pub fn run_seconds(&mut self, seconds: usize) {
        self.run_ticks(seconds * TICKS_PER_SECOND);
    }

    /// Runs ticks while other threads load something.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < LOAD_TIMEOUT, "timeout after {LOAD_TIMEOUT:?}");
            self.run_ticks(1);
        }
    }

    pub fn run_system<Out: 'static, M>(&mut self, system: impl IntoSystem<(), Out, M>) -> Out {
        self.world_mut().run_system_once(system).unwrap()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn spawn_character(&mut self, position: Vec3, components: impl Bundle) -> Entity {
        let character = (CharacterController::default(), Transform::from_translation(position));
        self.world_mut().spawn(character).insert(components).id()
    }

    pub fn spawn_box(&mut self, center: Vec3, half_size: Vec3, components: impl Bundle) -> Entity {
        let collider = Collider::cuboid(half_size.x, half_size.y, half_size.z);
        self.spawn((Transform::from_translation(center), collider, components))
    }

    /// A dynamic cube of 1 m and 20 kg, with its base at `position`.
    pub fn spawn_crate(&mut self, position: Vec3) -> Entity {
        let body = (RigidBody::Dynamic, ColliderMassProperties::Mass(20.0), Sleeping::default());
        self.spawn_box(position + Vec3::Y / 2.0, Vec3::splat(0.5), body)
    }

    pub fn get_entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    #[track_caller]
    pub fn get_component<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    #[track_caller]
    pub fn get_component_mut<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, T> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn get_position(&self, character: Entity) -> Vec3 {
        self.get_component::<CharacterState>(character).position()
    }

    pub fn get_translation(&self, entity: Entity) -> Vec3 {
        self.get_component::<Transform>(entity).translation
    }

    pub fn set_translation(&mut self, entity: Entity, translation: Vec3) {
        self.get_component_mut::<Transform>(entity).translation = translation;
    }

    pub fn set_velocity(&mut self, character: Entity, velocity: Vec3) {
        self.get_component_mut::<CharacterInput>(character).velocity = velocity;
    }

    pub fn find_entities<F: QueryFilter>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, F>().iter(self.world()).collect()
    }

    pub fn read_rapier<T: 'static>(
        &mut self,
        read: impl Fn(RapierContext) -> T + Send + Sync + 'static,
    ) -> T {
        self.run_system(move |rapier: ReadRapierContext| read(rapier.single().unwrap()))
    }

    /// The numbers of bodies and of colliders in rapier's own sets.
    pub fn count_rapier_objects(&mut self) -> (usize, usize) {
        self.read_rapier(|rapier| {
            (rapier.rigidbody_set.bodies.len(), rapier.colliders.colliders.len())
        })
    }

    /// The entity and the Y that rapier's own ray meets first, from above `x`, `z`.
    pub fn cast_ray_down(&mut self, x: f32, z: f32) -> Option<(Entity, f32)> {
        const START_Y: f32 = 100.0;
        let hit = self.read_rapier(move |rapier| {
            rapier.cast_ray(vec3(x, START_Y, z), Vec3::NEG_Y, 2.0 * START_Y, true, default())
        });
        hit.map(|(entity, distance)| (entity, START_Y - distance))
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take_messages::<SurefootError>(), [], "unexpected errors");
        }
    }
}

/// One tile of 64 m a side, centred on the origin.
pub fn create_flat_terrain(height: f32) -> GridTerrain {
    GridTerrain::new(Terrain::from_fn(65, 65, 1.0, |_, _| height).unwrap().centred().unwrap())
}

pub fn get_hill_height(row: i64, column: i64) -> f32 {
    2.0 * (row as f32 / 9.0).sin() + (column as f32 / 5.0).cos()
}

/// Three tiles along X, from the origin.
pub fn create_hills() -> GridTerrain {
    let get_height = |row, column| get_hill_height(row as i64, column as i64);
    GridTerrain::new(Terrain::from_fn(33, 301, 1.0, get_height).unwrap())
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
