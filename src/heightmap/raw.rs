//! Headerless files, which hold nothing but samples, row after row.

use std::fmt;
use std::io::{self, Read};

use super::grid::{self, Size};
use super::raster::{Raster, SampleKind};
use super::{ByteOrder, ErrorKind, ReadOptions, SampleType, noise};

/// The types that a `.raw` file may have. Where its length fits two of them, the first is taken.
pub(super) const USUAL_TYPES: [SampleType; 3] = [SampleType::U8, SampleType::U16, SampleType::F32];

/// How the bytes of a file make samples.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub sample_type: SampleType,
    pub byte_order: ByteOrder,
}

pub(super) fn read(
    file: impl Read,
    length: usize,
    type_by_extension: Option<SampleType>,
    options: &ReadOptions,
) -> Result<Raster, ErrorKind> {
    let known_type = options.sample_type.or(type_by_extension);
    let (sample_type, size) = fit(length, known_type, options.raw_size)?;
    let layout =
        Layout { sample_type, byte_order: options.byte_order.unwrap_or(ByteOrder::Little) };

    let bytes = read_bytes(file, length)?;
    noise::check(&bytes, size.columns(), layout, options)?;
    Ok(layout.decode_raster(&bytes, size, format!("raw ({layout})")))
}

pub(super) fn read_bytes(mut file: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Finds the sample type and size that fill `length` bytes, keeping to whichever is known.
fn fit(
    length: usize,
    known_type: Option<SampleType>,
    known_size: Option<[usize; 2]>,
) -> Result<(SampleType, Size), ErrorKind> {
    let known_samples = match known_size {
        Some([columns, rows]) => Some(Size::new(columns, rows)?.samples()),
        None => None,
    };
    let size_for = |sample_type: SampleType| match known_samples {
        Some(samples) => known_size.filter(|_| samples * sample_type.bytes() == length),
        None => grid::square(length, sample_type.bytes()),
    };
    let types = if known_type.is_some() { known_type.as_slice() } else { &USUAL_TYPES };
    match types.iter().find_map(|&sample_type| Some((sample_type, size_for(sample_type)?))) {
        Some((sample_type, [columns, rows])) => Ok((sample_type, Size::new(columns, rows)?)),
        None => Err(ErrorKind::RawLength { bytes: length, expected: describe(types, known_size) }),
    }
}

fn describe(types: &[SampleType], size: Option<[usize; 2]>) -> String {
    let types: Vec<_> = types.iter().map(|sample_type| format!("{sample_type:?}")).collect();
    let types = types.join(" or ");
    match size {
        Some([columns, rows]) => format!("{columns} × {rows} {types} samples"),
        None => format!("a square of {types} samples"),
    }
}

impl Layout {
    pub fn decode_raster(self, bytes: &[u8], size: Size, description: String) -> Raster {
        let (pairs, quads) = (bytes.as_chunks().0, bytes.as_chunks().0);
        let (values, kind) = match self.sample_type {
            SampleType::U8 => {
                let max = f32::from(u8::MAX);
                (size.matrix(bytes, |byte| f32::from(byte) / max), SampleKind::Normalized { max })
            }
            SampleType::U16 => {
                let max = f32::from(u16::MAX);
                let values = size.matrix(pairs, |pair| f32::from(self.u16(pair)) / max);
                (values, SampleKind::Normalized { max })
            }
            SampleType::I16 => (
                size.matrix(pairs, |pair| self.u16(pair).cast_signed().into()),
                SampleKind::Elevation,
            ),
            SampleType::F32 => {
                (size.matrix(quads, |quad| f32::from_bits(self.u32(quad))), SampleKind::Float)
            }
        };
        let mut raster = Raster::new(values, kind, description);
        raster.metadata.no_data = (self.sample_type == SampleType::I16).then_some(i16::MIN.into());
        raster
    }

    /// The bits of the sample at the start of `bytes`.
    pub fn bits(self, bytes: &[u8]) -> u32 {
        match self.sample_type {
            SampleType::U8 => bytes[0].into(),
            SampleType::U16 | SampleType::I16 => self.u16([bytes[0], bytes[1]]).into(),
            SampleType::F32 => self.u32([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn u16(self, bytes: [u8; 2]) -> u16 {
        match self.byte_order {
            ByteOrder::Little => u16::from_le_bytes(bytes),
            ByteOrder::Big => u16::from_be_bytes(bytes),
        }
    }

    fn u32(self, bytes: [u8; 4]) -> u32 {
        match self.byte_order {
            ByteOrder::Little => u32::from_le_bytes(bytes),
            ByteOrder::Big => u32::from_be_bytes(bytes),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sample_type {
            SampleType::U8 => write!(f, "U8"),
            wider if self.byte_order == ByteOrder::Big => write!(f, "{wider:?}, big-endian"),
            wider => write!(f, "{wider:?}, little-endian"),
        }
    }
}
