//! From the arguments to a terrain, with a guess for each scale that nobody gives.

use surefoot::nalgebra::DMatrix;
use surefoot::{HeightUnit, Heightmap, Terrain, Vector};

use super::start::find_start;
use super::{Fallible, MapArgs, valley};

/// A map's height range as a share of its width, when one of them has to be guessed. It gives
/// mostly walkable hills, with some cliffs.
const RELIEF_PER_WIDTH: f32 = 0.15;

/// In metres.
pub(super) const DEFAULT_CELL_SIZE: f32 = 1.0;

/// A terrain that is ready to walk on.
pub struct Map {
    /// Centred on X = 0, Z = 0, where positions are the most precise.
    pub terrain: Terrain,
    /// A point on the ground near the middle.
    pub start: Vector,
    /// How the heights were read and scaled, in two lines.
    pub description: String,
}

impl Map {
    /// Reads the file that the arguments name, or generates the valley if they name none.
    pub fn load(args: &MapArgs) -> Fallible<Self> {
        let grid = Grid::read(args)?;
        let ([x, z], cells_from) = grid.cell_size(args);
        let (scale, scale_from) = grid.height_scale(args, [x, z]);
        let terrain = Terrain::new(grid.values * scale, [x, z])?.centred()?;
        let start = find_start(&terrain).ok_or("the map has no ground: every cell has a void")?;
        let bounds = terrain.bounds();
        let description = format!(
            "map:    {}\nscales: cells of {x:.2} × {z:.2} m ({cells_from}), \
             heights × {scale:.2} ({scale_from}), so the ground is from {:.1} to {:.1} m",
            grid.description, bounds.mins.y, bounds.maxs.y,
        );
        Ok(Self { terrain, start, description })
    }
}

/// Heights that are not yet scaled.
struct Grid {
    values: DMatrix<f32>,
    unit: HeightUnit,
    cell_size: Option<[f32; 2]>,
    description: String,
}

impl Grid {
    fn read(args: &MapArgs) -> Fallible<Self> {
        let Some(path) = &args.file else {
            return Ok(Self {
                values: valley::heights(),
                unit: HeightUnit::Fraction,
                cell_size: None,
                description: format!("generated valley, {0} × {0} samples", valley::SIDE),
            });
        };
        let map = Heightmap::open_with(path, &args.read_options())?;
        Ok(Self {
            unit: map.unit(),
            cell_size: map.cell_size(),
            description: format!("{}: {map}", path.display()),
            values: map.into_values(),
        })
    }

    /// The cell size in metres, and where it comes from.
    fn cell_size(&self, args: &MapArgs) -> ([f32; 2], &'static str) {
        if let Some(size) = args.cell_size {
            return ([size; 2], "from --cell-size");
        }
        if let Some(size) = self.cell_size {
            return (size, "from the file");
        }
        let size = match self.unit {
            HeightUnit::Fraction => DEFAULT_CELL_SIZE,
            HeightUnit::Metres => {
                let width = args.height.unwrap_or_else(|| self.range()) / RELIEF_PER_WIDTH;
                (width / self.width([1.0; 2])).round().max(DEFAULT_CELL_SIZE)
            }
        };
        ([size; 2], "assumed; set --cell-size")
    }

    /// The metres that a value of 1 stands for, and where that comes from.
    fn height_scale(&self, args: &MapArgs, cell_size: [f32; 2]) -> (f32, &'static str) {
        match (self.unit, args.height) {
            (HeightUnit::Fraction, Some(height)) => (height, "from --height"),
            (HeightUnit::Fraction, None) => {
                (self.width(cell_size) * RELIEF_PER_WIDTH, "assumed; set --height")
            }
            (HeightUnit::Metres, Some(height)) if self.range() > 0.0 => {
                (height / self.range(), "from --height")
            }
            (HeightUnit::Metres, _) => (1.0, "from the file"),
        }
    }

    /// The length of the shorter side.
    fn width(&self, [x, z]: [f32; 2]) -> f32 {
        let (rows, columns) = self.values.shape();
        f32::min((columns - 1) as f32 * x, (rows - 1) as f32 * z)
    }

    /// From the lowest value to the highest. `f32::min` and `f32::max` pass over voids.
    fn range(&self) -> f32 {
        let lowest = self.values.fold(f32::INFINITY, f32::min);
        (self.values.fold(f32::NEG_INFINITY, f32::max) - lowest).max(0.0)
    }
}
