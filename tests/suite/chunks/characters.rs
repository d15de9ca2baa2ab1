//! Characters, tick by tick against those on one grid.

use surefoot::{
    Character, Controller, Input, Material, MaterialTable, MovementMode, Scene, Settings, Step,
};

use super::*;

fn sample_input(rng: &mut Rng) -> Input {
    let speed = rng.choice([0.0, 2.0, 5.0, 5.0, 30.0]).unwrap();
    let input = Input::walk(sample_direction(rng) * speed);
    let mode = match rng.u8(..12) {
        0 => MovementMode::Flying,
        1 => MovementMode::Climbing,
        _ => MovementMode::Walking,
    };
    input.jump(rng.u8(..4) == 0).crouch(rng.u8(..8) == 0).with_mode(mode)
}

/// Steps a crowd in both scenes. Returns how many ticks ended at a missing chunk.
fn assert_same_motion(pair: &Pair, scenes: [Scene; 2], rng: &mut Rng) -> usize {
    let radius = rng.choice([0.3, 0.3, 0.5, 1.2]).unwrap();
    let settings = Settings { radius, height: 6.0 * radius, ..Settings::default() };
    let (controller, dt) = (Controller::new(settings).unwrap(), rng.choice([DT, 0.05]).unwrap());
    let spawn = |_| Character::new(sample_ground_point(&pair.grid, 0.9, rng) + Vector::Y * 6.0);
    let mut actual: [Character; 6] = std::array::from_fn(spawn);
    let (mut expected, mut inputs, mut stop_count) = (actual, [Input::default(); 6], 0);
    for tick in 0..240 {
        if tick % 40 == 0 {
            inputs = inputs.map(|_| sample_input(rng));
        }
        let steps = controller.step_all(&scenes[0], &mut actual, &inputs, dt).unwrap();
        for (index, expected) in expected.iter_mut().enumerate() {
            let expected_step = controller.step(&scenes[1], expected, inputs[index], dt).unwrap();
            let step = steps.get(index).unwrap();
            let summarise =
                |step: &Step| (step.jumped, step.landed, step.blocked, step.hits().len());
            assert_eq!(actual[index], *expected, "tick {tick}, radius {radius}, {:?}", pair.chunks);
            assert_eq!(summarise(&step), summarise(&expected_step));
            stop_count += usize::from(step.missing_chunk.is_some());
        }
    }
    stop_count
}

#[test]
fn characters_move_as_on_one_grid_up_to_its_walls() {
    let stop_count = std::sync::atomic::AtomicUsize::new(0);
    for_each_seed(30, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let pair = Pair::generate(rng);
        let scenes = [Scene::from_chunks(&pair.chunks), Scene::new(&pair.grid)];
        let count = assert_same_motion(&pair, scenes, rng);
        stop_count.fetch_add(count, std::sync::atomic::Ordering::Relaxed);
    });
    assert!(stop_count.into_inner() > 0, "no character reached the border");
}

#[test]
fn characters_among_colliders_water_and_materials_move_as_on_one_grid() {
    let mut materials = MaterialTable::default();
    let conveyor = Material { surface_velocity: [1.0, -2.0], ..Material::default() };
    materials.set_material(1, conveyor).unwrap();
    materials
        .set_material(
            2,
            Material { is_climbable: true, max_slope: Some(0.2), ..Material::default() },
        )
        .unwrap();
    for_each_seed(12, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut pair = Pair::generate(rng);
        let mut worlds = [PhysicsWorld::new(), PhysicsWorld::new()];
        for collider in generate_boxes(&pair.grid, 40.0, rng) {
            worlds.iter_mut().for_each(|world| _ = world.colliders.insert(collider.clone()));
        }
        pair.chunks.attach_to_world(&mut worlds[0]);
        pair.grid.attach_to_world(&mut worlds[1]);
        worlds.iter_mut().for_each(PhysicsWorld::step);
        let scenes = [
            Scene::from_chunks(&pair.chunks).with_colliders(worlds[0].query_pipeline()),
            Scene::new(&pair.grid).with_colliders(worlds[1].query_pipeline()),
        ];
        let water_level = pair.grid.bounds().mins.y + 3.0;
        let scenes =
            scenes.map(|scene| scene.with_materials(&materials).with_water_level(water_level));
        assert_same_motion(&pair, scenes, rng);
    });
}

#[test]
fn a_step_on_chunks_does_not_allocate() {
    let pair = Pair::new(generate_mountains(257, 1.0, 3), 16, &mut Rng::with_seed(1));
    let (controller, rng) = (Controller::new(Settings::default()).unwrap(), &mut Rng::with_seed(2));
    let (scene, mut player) = (Scene::from_chunks(&pair.chunks), Character::new(Vector::ZERO));
    let allocations = allocation_counter::measure(|| {
        for _ in 0..20 {
            let input = Input::walk(sample_direction(rng) * 5.0).jump(rng.bool());
            (0..60).for_each(|_| _ = controller.step(&scene, &mut player, input, DT).unwrap());
        }
    });
    assert_eq!(allocations.count_total, 0);
}
