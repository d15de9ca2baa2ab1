//! Streamed ground in the viewer.

use surefoot::{Input, Vector};

use crate::common::{MapArgs, StreamedMap};
use crate::sim::clock::TICK;
use crate::sim::endless::EndlessSimulation;

fn create_simulation(args: &MapArgs) -> EndlessSimulation {
    EndlessSimulation::new(StreamedMap::open(args).unwrap()).unwrap()
}

#[test]
fn a_long_run_stays_near_the_origin_with_no_jump_in_its_animation() {
    const SPEED: f32 = 40.0;
    let mut sim = create_simulation(&MapArgs { height: Some(20.0), ..MapArgs::default() });
    let initial_count = sim.map.chunks.iter_indices().count();
    for _ in 0..1800 {
        sim.run_tick(Input::walk(Vector::X * SPEED)).unwrap();
        let [previous, current] = [0.0, 1.0].map(|blend| sim.player.posture.at(blend).feet);
        assert!(previous.distance(current) < 2.0 * SPEED * TICK && current.x.abs() < 130.0);
        assert_eq!(sim.player.last_step.missing_chunk, None);
    }
    assert!(sim.map.chunks.get_origin_chunk()[0] >= 16);
    assert!(sim.map.chunks.iter_indices().count() < initial_count * 3 / 2);

    sim.reset_player().unwrap();
    (0..60).for_each(|_| sim.run_tick(Input::default()).unwrap());
    assert!(sim.map.chunks.get_origin_chunk() == [0, 0] && sim.player.character.is_grounded());
}

#[test]
fn a_mesh_is_exact_near_the_player_and_the_same_after_a_shift() {
    let mut sim = create_simulation(&MapArgs::default());
    let strides = sim.plan_meshes();
    assert_eq!([[0, 0], [1, -1], [5, 0]].map(|index| strides[&index]), [1, 1, 4]);
    let expected = sim.build_mesh([1, 0], 1).unwrap();
    let _ = sim.map.chunks.shift_origin([3, -2], [], &mut sim.world).unwrap();
    let actual = sim.build_mesh([1, 0], 1).unwrap();
    assert!(
        actual.positions[..65 * 65] == expected.positions[..65 * 65] && actual.uvs == expected.uvs
    );
}

#[test]
fn the_player_stops_at_the_end_of_a_directory_of_tiles() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["map_x0_y0.r16", "map_x1_y0.r16"] {
        std::fs::write(directory.path().join(name), [1; 33 * 33 * 2]).unwrap();
    }
    let mut sim =
        create_simulation(&MapArgs { file: Some(directory.path().into()), ..MapArgs::default() });
    (0..900).for_each(|_| sim.run_tick(Input::walk(Vector::X * 5.0)).unwrap());
    assert_eq!(sim.player.last_step.missing_chunk, Some([2, 0]));
    assert!(sim.player.character.is_grounded());
}
