//! Checks that a screenshot of the default scene shows the terrain and the character.
//!
//! ```text
//! cargo run --example viewer --features viewer -- --screenshot target/screenshot.png
//! SCREENSHOT=target/screenshot.png cargo test --test viewer -- --ignored
//! ```

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;

type Rgb = [u8; 3];

/// A part of the picture, in percent across and down.
type Area = [Range<usize>; 2];

// The panels cover none of these.
const FOREGROUND: Area = [28..72, 70..100];
const UNDER_THE_FOCUS: Area = [45..55, 48..70];

struct Picture {
    width: usize,
    pixels: Vec<Rgb>,
}

impl Picture {
    fn open(path: &str) -> Self {
        let mut reader =
            png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(
            (frame.color_type, frame.bit_depth),
            (png::ColorType::Rgb, png::BitDepth::Eight)
        );
        Self { width: frame.width as usize, pixels: bytes.as_chunks().0.to_vec() }
    }

    fn share(&self, [across, down]: Area, matches: fn([f32; 3]) -> bool) -> f32 {
        let height = self.pixels.len() / self.width;
        let scaled =
            |percent: &Range<usize>, side| percent.start * side / 100..percent.end * side / 100;
        let rows = self.pixels.chunks(self.width).collect::<Vec<_>>();
        let area =
            rows[scaled(&down, height)].iter().flat_map(|row| &row[scaled(&across, self.width)]);
        let matching = area.clone().filter(|pixel| matches(pixel.map(f32::from)));
        matching.count() as f32 / area.count() as f32
    }

    fn missing(&self) -> Vec<&'static str> {
        let is_grass = |[red, green, blue]: [f32; 3]| green > red && green > 1.3 * blue;
        let is_jacket = |[red, green, blue]: [f32; 3]| red > 100.0 && red > 2.5 * green.max(blue);
        let has_terrain = self.share(FOREGROUND, is_grass) > 0.7;
        let has_character = self.share(UNDER_THE_FOCUS, is_jacket) > 0.04;
        let findings = [(has_terrain, "terrain"), (has_character, "character")];
        findings.into_iter().filter_map(|(found, name)| (!found).then_some(name)).collect()
    }
}

#[test]
#[ignore = "needs a picture from the viewer, named by SCREENSHOT"]
fn the_screenshot_shows_the_terrain_and_the_character() {
    let path = std::env::var("SCREENSHOT").expect("SCREENSHOT names the viewer's picture");
    let missing = Picture::open(&path).missing();
    assert!(missing.is_empty(), "{path} lacks {missing:?}");
}

#[test]
fn a_picture_of_nothing_or_of_sky_or_of_bare_ground_fails() {
    let missing_from = |colour| Picture { width: 100, pixels: vec![colour; 100 * 100] }.missing();
    for blank in [[0, 0, 0], [255, 255, 255], [140, 170, 230]] {
        assert_eq!(missing_from(blank), ["terrain", "character"]);
    }
    assert_eq!(missing_from([80, 120, 40]), ["character"]);
}
