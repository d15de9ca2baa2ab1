//! The stored form.

use super::colliders::assert_colliders_are_current;
use super::*;

#[test]
fn a_stored_terrain_has_the_same_ground_and_colliders() {
    for_each_seed(8, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (mut pair, mut colliders) = (Pair::generate(rng), ColliderSet::new());
        pair.chunks.attach(&mut colliders);
        let _ = pair.chunks.shift_origin([5, -3], [], &mut colliders).unwrap();
        let bytes = postcard::to_vec(&pair.chunks).unwrap();
        pair.chunks = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(postcard::to_vec(&pair.chunks).unwrap(), bytes);
        assert_eq!(pair.chunks.get_origin_chunk(), [5, -3]);
        let _ = pair.chunks.shift_origin([0, 0], [], &mut colliders).unwrap();
        pair.assert_same_ground(rng);
        assert_colliders_are_current(&pair.chunks, &colliders);
    });
}

#[test]
fn a_neighbour_that_is_inserted_after_loading_gets_a_current_skirt() {
    let (mut chunks, mut colliders) = (create_flat_chunks(&[]), ColliderSet::new());
    let get_height = |_, column| if column > 16 { 7.0 } else { 1.0 };
    let prepared = chunks.get_layout().prepare_chunk([0, 0], get_height).unwrap();
    chunks.insert_prepared(prepared, &mut colliders).unwrap();
    chunks = serde_json::from_str(&serde_json::to_string(&chunks).unwrap()).unwrap();
    chunks.insert_chunk([1, 0], create_flat_heights(), &mut colliders).unwrap();
    assert_colliders_are_current(&chunks, &colliders);
}

#[test]
fn inconsistent_data_is_refused() {
    let json = serde_json::to_string(&create_flat_chunks(&[[0, 0], [0, 1]])).unwrap();
    for (from, to, expected) in [
        ("\"cells_per_side\":16", "\"cells_per_side\":15", "each must be 16"),
        ("\"Anti\"", "\"Main\"", "another chunk size, cell size or diagonal"),
        ("1.0],\"removed\"", "2.0],\"removed\"", "its neighbour [0, 0] has 2"),
    ] {
        let result = serde_json::from_str::<ChunkedTerrain>(&json.replacen(from, to, 1));
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
