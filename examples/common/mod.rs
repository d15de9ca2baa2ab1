//! What the example programs share: their arguments, and the terrain that these describe.

mod args;
mod load;
pub mod noise;
mod start;
pub mod streaming;
mod surface;
mod valley;

use std::error::Error;
use std::fmt::Display;

pub use self::args::MapArgs;
pub use self::load::Map;
pub use self::streaming::StreamedMap;
pub use self::surface::Surface;

/// The result of anything that ends the program if it fails.
pub type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Ends the program with one line. Returning an error from `main` would print its `Debug` form.
pub fn fail(reason: impl Display) -> ! {
    eprintln!("error: {reason}");
    std::process::exit(1)
}
