//! Random access to a TIFF, and its image file directories (IFDs).

use std::io::SeekFrom;
use std::sync::{Mutex, PoisonError};

use tiff_reader::constants::TAG_NEW_SUBFILE_TYPE;
use tiff_reader::header::TiffHeader;
use tiff_reader::source::TiffSource;
use tiff_reader::{ByteOrder, Ifd, TiffError, ifd};

use crate::heightmap::ErrorKind;
use crate::heightmap::format::Input;

/// The length of a BigTIFF header in bytes.
const MAX_HEADER_LENGTH: u64 = 16;

/// The NewSubfileType of a transparency mask at full resolution.
const MASK_SUBFILE_TYPE: u32 = 4;

pub(super) struct Container<'a> {
    source: StreamSource<'a>,
    pub byte_order: ByteOrder,
    /// Not empty.
    ifds: Vec<Ifd>,
}

/// Lets the parser borrow the input. `TiffFile` would need a copy of a file that is in memory.
struct StreamSource<'a> {
    input: Mutex<&'a mut dyn Input>,
    length: u64,
}

impl<'a> Container<'a> {
    pub fn open(input: &'a mut dyn Input) -> Result<Self, ErrorKind> {
        let length = input.seek(SeekFrom::End(0))?;
        let source = StreamSource { input: Mutex::new(input), length };
        let header = source
            .read_exact_at(0, length.min(MAX_HEADER_LENGTH) as usize)
            .and_then(|bytes| TiffHeader::parse(&bytes))
            .map_err(convert_error)?;
        let ifds = ifd::parse_ifd_chain(&source, &header).map_err(convert_error)?;
        if ifds.is_empty() {
            return Err(ErrorKind::malformed("the TIFF has no image"));
        }
        Ok(Self { source, byte_order: header.byte_order, ifds })
    }

    pub fn get_first_ifd(&self) -> &Ifd {
        &self.ifds[0]
    }

    /// The first image's mask, which precedes the next full-resolution image.
    pub fn find_mask_ifd(&self) -> Option<&Ifd> {
        let get_type = |ifd: &Ifd| {
            ifd.tag(TAG_NEW_SUBFILE_TYPE).and_then(|tag| tag.value.as_u32()).unwrap_or(0)
        };
        let mut subfiles = self.ifds[1..].iter().take_while(|ifd| get_type(ifd) != 0);
        subfiles.find(|ifd| get_type(ifd) == MASK_SUBFILE_TYPE)
    }

    pub fn read_bytes(&self, offset: u64, length: u64) -> Result<Vec<u8>, ErrorKind> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        self.source.read_exact_at(offset, length).map_err(convert_error)
    }
}

impl TiffSource for StreamSource<'_> {
    fn len(&self) -> u64 {
        self.length
    }

    fn read_exact_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, TiffError> {
        let (needed, available) = (length as u64, self.length.saturating_sub(offset));
        if needed > available {
            return Err(TiffError::Truncated { offset, needed, available });
        }
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = vec![0; length];
        let result = input.seek(SeekFrom::Start(offset)).and_then(|_| input.read_exact(&mut bytes));
        result.map(|()| bytes).map_err(|error| TiffError::Io(error, String::new()))
    }
}

pub(super) fn convert_error(error: TiffError) -> ErrorKind {
    match error {
        TiffError::Io(error, _) => ErrorKind::Io(error),
        TiffError::UnsupportedCompression(_) | TiffError::UnsupportedPredictor(_) => {
            ErrorKind::unsupported(error)
        }
        _ => ErrorKind::malformed(error),
    }
}
