//! Identification of a file's format, and dispatch to its reader.

use std::io::{BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use super::raster::Raster;
use super::sidecar::Sidecars;
use super::{ErrorKind, ReadOptions, SampleType, asc, hgt, raw};

/// The bytes at the start of a file that identify its format.
const PREFIX_LENGTH: u64 = 1024;

pub(super) trait Input: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Input for T {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// The sample type is the one that the extension implies.
    Raw(Option<SampleType>),
    Hgt,
    Asc,
    Png,
    Bmp,
    Tga,
    Jpeg,
    Tiff,
    Exr,
    Zip,
    Gzip,
}

impl Format {
    pub fn from_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "raw" => Self::Raw(None),
            "r8" => Self::Raw(Some(SampleType::U8)),
            "r16" => Self::Raw(Some(SampleType::U16)),
            "r32" => Self::Raw(Some(SampleType::F32)),
            "hgt" => Self::Hgt,
            "asc" => Self::Asc,
            "png" => Self::Png,
            "bmp" => Self::Bmp,
            "tga" => Self::Tga,
            "jpg" | "jpeg" => Self::Jpeg,
            "tif" | "tiff" => Self::Tiff,
            "exr" => Self::Exr,
            "zip" => Self::Zip,
            "gz" => Self::Gzip,
            _ => return None,
        })
    }

    pub fn from_content(prefix: &[u8]) -> Option<Self> {
        if asc::has_header(prefix) {
            return Some(Self::Asc);
        }
        #[cfg(feature = "png")]
        {
            use file_format::FileFormat;
            match FileFormat::from_bytes(prefix) {
                FileFormat::PortableNetworkGraphics => return Some(Self::Png),
                FileFormat::WindowsBitmap => return Some(Self::Bmp),
                FileFormat::JointPhotographicExpertsGroup => return Some(Self::Jpeg),
                FileFormat::TagImageFileFormat => return Some(Self::Tiff),
                FileFormat::Openexr => return Some(Self::Exr),
                FileFormat::Zip => return Some(Self::Zip),
                FileFormat::Gzip => return Some(Self::Gzip),
                _ => {}
            }
        }
        None
    }

    pub fn is_archive(self) -> bool {
        matches!(self, Self::Zip | Self::Gzip)
    }

    pub fn has_signature(self) -> bool {
        !matches!(self, Self::Raw(_) | Self::Hgt | Self::Tga)
    }
}

/// One file to read.
pub(super) struct Source<'a> {
    pub input: &'a mut dyn Input,
    pub sidecars: Sidecars<'a>,
    /// True for a member of an archive, which may not be another archive.
    pub is_extracted: bool,
}

impl Source<'_> {
    /// The content identifies the format if it can, and otherwise the extension.
    pub fn read_raster(&mut self, options: &ReadOptions) -> Result<Raster, ErrorKind> {
        let prefix = read_prefix(&mut self.input)?;
        if prefix.is_empty() {
            return Err(ErrorKind::Empty);
        }
        let by_extension = Format::from_extension(self.sidecars.raster_path);
        let format = Format::from_content(&prefix).or(by_extension);
        let format = format.ok_or(ErrorKind::UnknownFormat)?;
        self.read_as(format, options).or_else(|error| match by_extension {
            // The first samples of a headerless file can equal a signature by coincidence.
            Some(headerless) if headerless != format && !headerless.has_signature() => {
                self.read_as(headerless, options).map_err(|_| error)
            }
            _ => Err(error),
        })
    }

    fn read_as(&mut self, format: Format, options: &ReadOptions) -> Result<Raster, ErrorKind> {
        let input = &mut *self.input;
        let length = usize::try_from(input.seek(SeekFrom::End(0))?).unwrap_or(usize::MAX);
        input.rewind()?;
        let mut raster = match format {
            Format::Raw(sample_type) => raw::read(input, length, sample_type, options),
            Format::Hgt => hgt::read(input, length, self.sidecars.raster_path),
            Format::Asc => asc::read(input),
            _ if format.is_archive() && self.is_extracted => {
                Err(ErrorKind::unsupported("an archive within an archive; extract it first"))
            }

            #[cfg(feature = "png")]
            Format::Png => super::image::read(input, image::ImageFormat::Png, options.encoding),
            #[cfg(not(feature = "png"))]
            Format::Png => Err(ErrorKind::MissingFeature("png")),

            #[cfg(feature = "all-formats")]
            Format::Bmp => super::image::read(input, image::ImageFormat::Bmp, options.encoding),
            #[cfg(feature = "all-formats")]
            Format::Tga => super::image::read(input, image::ImageFormat::Tga, options.encoding),
            #[cfg(feature = "all-formats")]
            Format::Jpeg => super::image::read(input, image::ImageFormat::Jpeg, options.encoding),
            #[cfg(feature = "all-formats")]
            Format::Tiff => super::tiff::read(input, &mut self.sidecars, options.encoding),
            #[cfg(feature = "all-formats")]
            Format::Exr => super::exr::read(input),
            // An archive's member has already been merged with its own sidecar files.
            #[cfg(feature = "all-formats")]
            Format::Zip => return super::archive::read_zip(input, options),
            #[cfg(feature = "all-formats")]
            Format::Gzip => return super::archive::read_gzip(input, &mut self.sidecars, options),
            #[cfg(not(feature = "all-formats"))]
            _ => Err(ErrorKind::MissingFeature("all-formats")),
        }?;
        raster.metadata = self.sidecars.merge_metadata(raster.metadata)?;
        Ok(raster)
    }
}

pub(super) fn read_prefix(input: impl Read) -> std::io::Result<Vec<u8>> {
    let mut prefix = Vec::with_capacity(PREFIX_LENGTH as usize);
    input.take(PREFIX_LENGTH).read_to_end(&mut prefix)?;
    Ok(prefix)
}
