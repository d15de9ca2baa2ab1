//! A window in which to play and tune the controller. `docs/viewer.md` is its manual.
//!
//! ```text
//! cargo run --release --example viewer --features viewer -- [FILE] [--cell-size M] [--height M]
//! ```
//!
//! `sim` is the game, and the place to see how the crate is used. `view` draws it with kiss3d.

#[path = "../common/mod.rs"]
mod common;
mod sim;
mod view;

use std::path::PathBuf;

use clap::Parser;

use crate::common::{Fallible, Map, MapArgs, StreamedMap};
use crate::sim::endless::EndlessSimulation;
use crate::sim::{Extras, Simulation};
use crate::view::{EndlessViewer, Quality, Viewer};

const LARGEST_CROWD: i64 = 1_000_000;

/// Plays a character on a heightmap, with live settings.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    map: MapArgs,

    /// Add this many wandering characters
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=LARGEST_CROWD))]
    crowd: u32,

    /// Stream generated ground around the player, without end
    #[arg(long, conflicts_with_all = ["file", "crowd"])]
    endless: bool,

    /// Draw without shadows or antialiasing, for a weak or software GPU
    #[arg(long)]
    plain: bool,

    /// Play a scripted walk with no display, and save its last frame
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

#[kiss3d::main]
async fn main() {
    run(Args::parse()).await.unwrap_or_else(|error| common::fail(error));
}

async fn run(args: Args) -> Fallible {
    let quality = if args.plain { Quality::Plain } else { Quality::Full };
    if args.endless || args.map.names_directory() {
        return run_endless(args, quality).await;
    }
    let Map { terrain, start, description } = Map::load(&args.map)?;
    println!("{description}");
    let extras = Extras { playground: args.map.file.is_none(), crowd: args.crowd as usize };
    let mut sim = Simulation::new(terrain, start, extras)?;
    match args.screenshot {
        Some(path) => {
            sim::script::play(&mut sim)?;
            Viewer::new(view::open_offscreen().await, sim, quality).save_screenshot(&path).await
        }
        None => Viewer::new(view::open_on_screen().await, sim, quality).play().await,
    }
}

async fn run_endless(args: Args, quality: Quality) -> Fallible {
    if args.crowd > 0 {
        return Err("--crowd does not apply to a directory of tiles".into());
    }
    let map = StreamedMap::open(&args.map)?;
    println!("{}", map.description);
    let mut sim = EndlessSimulation::new(map)?;
    match args.screenshot {
        Some(path) => {
            sim::script::iter_inputs().try_for_each(|input| sim.run_tick(input))?;
            let window = view::open_offscreen().await;
            EndlessViewer::new(window, sim, quality).save_screenshot(&path).await
        }
        None => EndlessViewer::new(view::open_on_screen().await, sim, quality).run_loop().await,
    }
}
