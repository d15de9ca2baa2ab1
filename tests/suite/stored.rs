//! Saving and loading. The files in `samples` are never changed: every release must load them.

mod format_2;

use serde_json::{Value, from_str, from_value, json, to_string};
use surefoot::rapier3d::prelude::*;
use surefoot::{Character, Diagonal, Edge, Footing, Input, Region, Settings, SlopeSpeed, Terrain};

use crate::support::*;

const SETTINGS: &str = include_str!("samples/settings-1.json");
const INPUT: &str = include_str!("samples/input-1.json");
const CHARACTER: &str = include_str!("samples/character-1.json");
const TERRAIN: &str = include_str!("samples/terrain-1.json");

#[test]
fn a_stored_character_replays_to_the_same_bits() {
    crate::replay::assert_replays(|snapshot| from_str(&to_string(&snapshot).unwrap()).unwrap());
    crate::replay::assert_replays(|snapshot| {
        postcard::from_bytes(&postcard::to_vec(&snapshot).unwrap()).unwrap()
    });
}

#[test]
fn a_stored_terrain_keeps_its_heights_holes_and_colliders() {
    let (mut terrain, mut colliders) = (
        generate_mountains(260, 0.3, 1).with_diagonal(Diagonal::Main).unwrap(),
        ColliderSet::new(),
    );
    terrain.attach(&mut colliders);
    let _ = terrain.edit_heights(&Region::new(3..5, 7..8), &mut colliders, |_| f32::NAN).unwrap();
    let _ =
        terrain.edit_holes(&Region::new(200..259, 100..103), &mut colliders, |_, _| true).unwrap();
    let copies: [Terrain; 2] = [
        from_str(&to_string(&terrain).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_vec(&terrain).unwrap()).unwrap(),
    ];
    for copy in copies {
        assert!(copy.mesh() == terrain.mesh() && copy.cross_check(&colliders).unwrap().passed());
    }
}

#[test]
fn settings_and_inputs_round_trip_and_may_omit_fields() {
    let settings = Settings {
        air_acceleration: Some(2.0),
        edge: Edge::Open,
        snap_to_ground: false,
        ..Settings::default()
    };
    assert_eq!(
        from_str::<Settings>(r#"{"edge": "Open", "air_acceleration": 2, "snap_to_ground": false}"#)
            .unwrap(),
        settings
    );
    assert_eq!(postcard::from_bytes(&postcard::to_vec(&settings).unwrap()), Ok(settings));
    let input = Input::walk(Vector::X * 0.1).crouch(true);
    assert_eq!(postcard::from_bytes(&postcard::to_vec(&input).unwrap()), Ok(input));
    assert_eq!(from_str::<Input>("{}").unwrap(), Input::default());
}

#[test]
fn the_samples_of_format_1_load_every_field() {
    let settings: Settings = from_str(SETTINGS).unwrap();
    assert_eq!(
        (settings.radius, settings.ground_acceleration, settings.slope_speed),
        (0.25, Some(40.0), SlopeSpeed::AlongSurface)
    );
    assert_eq!((settings.edge, settings.push_strength), (Edge::Open, 500.0));
    assert!(settings.snap_to_ground, "format 1 always snapped");

    let input: Input = from_str(INPUT).unwrap();
    assert_eq!(input, Input::walk([1.5, 0.0, -2.0]).jump(true));

    let player: Character = from_str(CHARACTER).unwrap();
    assert_eq!(
        (player.position(), player.velocity()),
        (Vector::new(3.0, 2.0, -1.0), Vector::new(1.5, 0.0, 0.5))
    );
    assert_eq!(
        (player.footing(), player.is_crouching()),
        (Footing::Grounded { normal: Vector::Y }, true)
    );
    assert_eq!(player.body(), Some(RigidBodyHandle::from_raw_parts(1, 0)));

    let terrain: Terrain = from_str(TERRAIN).unwrap();
    assert_eq!((terrain.height_at(-1.0, 5.25), terrain.diagonal()), (Some(11.5), Diagonal::Main));
    assert_eq!(
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(row, column)| terrain.is_hole(row, column)),
        [false, true, false, true]
    );
    assert!(terrain.owns(ColliderHandle::from_raw_parts(4, 2)));
}

#[test]
fn the_binary_samples_of_format_1_load_every_field() {
    type All = (Settings, Input, Character, Terrain);
    let actual: All = postcard::from_bytes(include_bytes!("samples/all-1.postcard")).unwrap();
    assert_eq!(actual.0, from_str(SETTINGS).unwrap());
    assert_eq!((actual.1, actual.2), (from_str(INPUT).unwrap(), from_str(CHARACTER).unwrap()));
    assert!(actual.3.mesh() == from_str::<Terrain>(TERRAIN).unwrap().mesh());
}

#[test]
fn loading_checks_as_the_constructors_do() {
    let replace_field = |sample: &str, field: &str, value: Value| {
        let mut stored: Value = from_str(sample).unwrap();
        stored["V1"][field] = value;
        stored
    };
    let terrain =
        |field, value| from_value::<Terrain>(replace_field(TERRAIN, field, value)).unwrap_err();
    let character =
        |field, value| from_value::<Character>(replace_field(CHARACTER, field, value)).unwrap_err();
    let errors = [
        (from_str::<Settings>(r#"{"radius": -1}"#).unwrap_err(), "radius is -1"),
        (from_str::<Settings>(r#"{"raduis": 1}"#).unwrap_err(), "unknown field `raduis`"),
        (from_str::<Input>(r#"{"velocity": [2000, 0, 0]}"#).unwrap_err(), "speed is 2000"),
        (terrain("rows", json!(1_000_000)), "1000000 rows and 3 columns"),
        (terrain("heights", json!([1.0])), "there are 1 heights"),
        (terrain("cell_size", json!([0.0, 1.0])), "cell size is 0"),
        (terrain("removed", json!([[2, 0]])), "must lie within"),
        (terrain("colliders", json!([])), "there are 0 colliders"),
        (character("feet", json!([1e20, 0, 0])), "position"),
        (character("momentum", json!([1e9, 0])), "momentum"),
        (character("stance", json!("Sliding")), "gradient"),
        (
            from_str::<Character>(&CHARACTER.replace("V1", "V9")).unwrap_err(),
            "unknown variant `V9`",
        ),
    ];
    for (error, cause) in errors {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
