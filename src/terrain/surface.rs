//! The interpolation. Heights, batches, rays and steps all take the surface from here.

use rapier3d::parry::shape::Triangle;

use super::{Region, Terrain};
use crate::math::{DVec2, Vec2, Vector, fast_min, normal_of};

/// The line that cuts each cell into two triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Diagonal {
    /// From the cell's +X corner to its +Z corner, as parry cuts by default.
    #[default]
    Anti,
    /// From the cell's first corner to the opposite one, as Jolt and parry's zigzag cut.
    Main,
}

impl Diagonal {
    /// How far across the diagonal a point in the cell lies. It is positive in the far triangle,
    /// which holds the cell's +Z edge.
    #[inline(always)]
    pub(super) fn side(self, u: f64, v: f64) -> f64 {
        match self {
            Self::Anti => (u - 1.0) + v,
            Self::Main => v - u,
        }
    }

    /// The corners of the near and of the far triangle, as (row, column) offsets from the cell,
    /// counter-clockwise from above.
    #[inline]
    pub(super) fn triangles(self) -> &'static [[(usize, usize); 3]; 2] {
        match self {
            Self::Anti => &[[(0, 0), (1, 0), (0, 1)], [(1, 0), (1, 1), (0, 1)]],
            Self::Main => &[[(0, 0), (1, 1), (0, 1)], [(0, 0), (1, 0), (1, 1)]],
        }
    }
}

/// The heights at a cell's corners: `h10` lies along +X from `h00`, and `h01` along +Z.
#[derive(Clone, Copy)]
pub(super) struct Corners {
    pub h00: f32,
    pub h01: f32,
    pub h10: f32,
    pub h11: f32,
}

/// The surface at one point of a cell.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// In metres above the terrain's origin.
    pub height: f64,
    /// The rise across a whole cell, along X and along Z, in metres.
    pub rise: [f64; 2],
    /// Whether the point is in the far triangle.
    pub far: bool,
}

impl Corners {
    /// The surface at the fractions `u` along X and `v` along Z. In `f64`, it gives each sample
    /// back exactly, and level ground stays level.
    #[inline(always)]
    pub fn surface(self, diagonal: Diagonal, u: f64, v: f64) -> Plane {
        let Self { h00, h01, h10, h11 } = self;
        match diagonal {
            Diagonal::Anti => self.cut_by_anti_diagonal(u, v),
            Diagonal::Main => {
                let mirrored = Self { h00: h10, h01: h11, h10: h00, h11: h01 };
                let plane = mirrored.cut_by_anti_diagonal(1.0 - u, v);
                Plane { rise: [-plane.rise[0], plane.rise[1]], ..plane }
            }
        }
    }

    /// The gradients of the near and the far triangle, given the cells per metre along X and Z.
    #[inline(always)]
    pub fn get_gradients(self, diagonal: Diagonal, cells_per_metre: Vec2) -> [Vec2; 2] {
        let Self { h00, h01, h10, h11 } = self;
        let (near_z, far_z) = match diagonal {
            Diagonal::Anti => (h01 - h00, h11 - h10),
            Diagonal::Main => (h11 - h10, h01 - h00),
        };
        [
            Vec2::new(h10 - h00, near_z) * cells_per_metre,
            Vec2::new(h11 - h01, far_z) * cells_per_metre,
        ]
    }

    /// Both triangles share `h10` and `h01`, and differ in their apex. Which one a point needs is a
    /// coin toss, so nothing here branches.
    #[inline(always)]
    fn cut_by_anti_diagonal(self, u: f64, v: f64) -> Plane {
        let far = u > 1.0 - v;
        let if_far = f64::from(u8::from(far));
        let apex = f64::from(self.h00) * (1.0 - if_far) + f64::from(self.h11) * if_far;
        let (to_h10, to_h01) = (f64::from(self.h10) - apex, f64::from(self.h01) - apex);
        let height = apex + to_h10 * fast_min(u, 1.0 - v) + to_h01 * fast_min(v, 1.0 - u);
        // From the far apex, the same two legs run backwards and along the other axes.
        let twist = (to_h10 + to_h01) * if_far;
        Plane { height, rise: [to_h10 - twist, to_h01 - twist], far }
    }
}

/// A point's place in the grid.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub row: usize,
    pub column: usize,
    /// The fraction across the cell along X.
    pub u: f64,
    /// The fraction across the cell along Z.
    pub v: f64,
}

/// The ground under a point, as little of it as movement needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SurfaceSample {
    /// The world's Y, in metres.
    pub height: f32,
    /// The rise in metres a metre, along X and Z.
    pub gradient: Vec2,
}

/// The ground at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The world's Y in metres, with the same bits as [`Terrain::height_at`].
    pub height: f32,
    /// The triangle's upward unit normal.
    pub normal: Vector,
    /// The triangle in world coordinates, counter-clockwise from above.
    pub triangle: Triangle,
}

impl Ground {
    /// The triangle's angle from the horizontal, in radians.
    pub fn slope(&self) -> f32 {
        libm::atan2f(Vec2::new(self.normal.x, self.normal.z).length(), self.normal.y)
    }
}

impl Terrain {
    /// The world's Y of the ground at `x`, `z`, in metres.
    ///
    /// It is `None` off the grid, over a hole and for NaN. The grid's border and a hole's rim are
    /// ground.
    #[inline]
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.sample_surface(Vec2::new(x, z)).map(|sample| sample.height)
    }

    /// The height, normal and triangle at `x`, `z`, wherever [`Terrain::height_at`] has a height.
    #[inline]
    pub fn ground_at(&self, x: f32, z: f32) -> Option<Ground> {
        Some(self.ground_of(self.solid_place(x, z)?))
    }

    #[inline(always)]
    pub(crate) fn sample_surface(&self, point: Vec2) -> Option<SurfaceSample> {
        Some(self.sample_cell(self.solid_place(point.x, point.y)?))
    }

    /// A point's place in a cell that has ground.
    #[inline(always)]
    pub(super) fn solid_place(&self, x: f32, z: f32) -> Option<Place> {
        let (place, is_inner) = self.inner_place(x, z);
        if is_inner && !self.is_missing(place.row, place.column) {
            Some(place)
        } else {
            self.place_on_a_rim(x, z)
        }
    }

    /// A point's place, and whether it is clear of the grid's borders. If not, it means nothing.
    #[inline(always)]
    pub(super) fn inner_place(&self, x: f32, z: f32) -> (Place, bool) {
        let [(column, u), (row, v)] = self.grid.locate(Vec2::new(x, z));
        let is_inner = self.x.is_inner(column) & self.z.is_inner(row);
        (Place { row: row as usize, column: column as usize, u, v }, is_inner)
    }

    /// The place of a point that may lie on the rim of the grid or of a hole.
    #[cold]
    fn place_on_a_rim(&self, x: f32, z: f32) -> Option<Place> {
        let cells = Region::new(self.z.cells_touching(z)?, self.x.cells_touching(x)?);
        let (row, column) =
            cells.indices().filter(|&(row, column)| !self.is_hole(row, column)).last()?;
        let (u, v) = (self.x.to_cells(x) - column as f64, self.z.to_cells(z) - row as f64);
        Some(Place { row, column, u, v })
    }

    #[inline(always)]
    pub(super) fn cell_index(&self, row: usize, column: usize) -> usize {
        column * self.rows() + row
    }

    #[inline(always)]
    pub(super) fn corners(&self, cell: usize) -> Corners {
        // Narrowing shows the compiler that nothing overflows, which leaves one bounds check.
        let (cell, rows) = (cell as u32 as usize, self.rows() as u32 as usize);
        let span = &self.heights.as_slice()[cell..cell + rows + 2];
        Corners { h00: span[0], h01: span[1], h10: span[rows], h11: span[rows + 1] }
    }

    #[inline(always)]
    pub(super) fn plane_of(&self, Place { row, column, u, v }: Place) -> Plane {
        self.corners(self.cell_index(row, column)).surface(self.diagonal, u, v)
    }

    #[inline(always)]
    pub(super) fn sample_cell(&self, place: Place) -> SurfaceSample {
        let plane = self.plane_of(place);
        SurfaceSample { height: self.to_world(plane.height), gradient: self.gradient(plane) }
    }

    #[inline(always)]
    pub(super) fn gradient(&self, plane: Plane) -> Vec2 {
        (DVec2::from(plane.rise) * self.grid.cells_per_metre).as_vec2()
    }

    #[inline(always)]
    pub(super) fn ground_of(&self, place: Place) -> Ground {
        let (plane, Place { row, column, .. }) = (self.plane_of(place), place);
        let corners = &self.diagonal.triangles()[usize::from(plane.far)];
        let vertex =
            |corner: usize| self.vertex(row + corners[corner].0, column + corners[corner].1);
        let triangle = Triangle::new(vertex(0), vertex(1), vertex(2));
        Ground {
            height: self.to_world(plane.height),
            normal: normal_of(self.gradient(plane)),
            triangle,
        }
    }
}
