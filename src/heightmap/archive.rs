//! ZIP and gzip archives that hold one heightmap.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::format::{Format, Input, Source, read_prefix};
use super::raster::Raster;
use super::sidecar::{Directory, EmptyDirectory, Sidecars};
use super::{ErrorKind, ReadOptions, SampleType};
use crate::MAX_SIDE;

/// The allowance for headers, tile padding and overviews, as a fraction of the samples' bytes.
const MAX_OVERHEAD_RATIO: f64 = 0.5;

/// The bytes that are decompressed to check a member's header. They hold a TIFF's strip offsets.
const HEADER_PROBE_LENGTH: u64 = 512 << 10;

/// Overviews and masks, which are TIFFs but not heightmaps.
const AUXILIARY_EXTENSIONS: [&str; 2] = ["ovr", "msk"];

/// The most member names that an error message lists.
const MAX_LISTED_NAMES: usize = 4;

struct ZipDirectory<'a> {
    archive: ZipArchive<&'a mut dyn Input>,
    /// In the archive's order.
    paths: Vec<PathBuf>,
}

pub(super) fn read_zip(input: &mut dyn Input, options: &ReadOptions) -> Result<Raster, ErrorKind> {
    let archive = ZipArchive::new(input).map_err(convert_error)?;
    let paths = archive.file_names().map(|name| Ok(name?.replace('\\', "/").into()));
    let paths = paths.collect::<Result<_, _>>().map_err(convert_error)?;
    let mut directory = ZipDirectory { archive, paths };

    let (index, format) = directory.find_heightmap()?;
    let path = directory.paths[index].clone();
    let mut member = directory.archive.by_index(index).map_err(convert_error)?;
    let length = member.size();
    check_length(length, get_max_length(format, options))?;
    let mut bytes = read_checked_header(&mut member, &path, options)?;
    read_remainder(member, &mut bytes, length)?;
    read_member(&bytes, &path, &mut directory, options)
}

/// The sidecar files of `map.asc.gz` are those of `map.asc`.
pub(super) fn read_gzip(
    input: &mut dyn Input,
    sidecars: &mut Sidecars,
    options: &ReadOptions,
) -> Result<Raster, ErrorKind> {
    let mut decoder = MultiGzDecoder::new(&mut *input);
    let prefix = read_prefix(&mut decoder).map_err(ErrorKind::malformed)?;
    let stored_name = decoder.header().and_then(|header| header.filename());
    let path = get_gzip_member_path(sidecars.raster_path, stored_name.unwrap_or_default());
    let format = identify_member(&path, &prefix).ok_or(ErrorKind::UnknownFormat)?;
    let mut bytes = read_checked_header(prefix.as_slice().chain(&mut decoder), &path, options)?;

    // A gzip trailer stores the length only modulo 2³², so a first pass counts without storing.
    let max_length = get_max_length(format, options);
    let remaining_length = io::copy(&mut decoder.take(max_length), &mut io::sink());
    let length = bytes.len() as u64 + remaining_length.map_err(ErrorKind::malformed)?;
    check_length(length, max_length)?;

    input.rewind()?;
    bytes.clear();
    read_remainder(MultiGzDecoder::new(input), &mut bytes, length)?;
    read_member(&bytes, &path, sidecars.directory, options)
}

/// `path` without `.gz`, or the name in the gzip header if only that has a heightmap's extension.
fn get_gzip_member_path(path: &Path, stored_name: &[u8]) -> PathBuf {
    let has_gzip_extension = Format::from_extension(path) == Some(Format::Gzip);
    let path = if has_gzip_extension { path.with_extension("") } else { path.to_owned() };
    let stored_name = PathBuf::from(String::from_utf8_lossy(stored_name).as_ref());
    match (Format::from_extension(&path), stored_name.file_name()) {
        (None, Some(name)) if Format::from_extension(&stored_name).is_some() => {
            path.with_file_name(name)
        }
        _ => path,
    }
}

fn identify_member(path: &Path, prefix: &[u8]) -> Option<Format> {
    Format::from_extension(path).or_else(|| Format::from_content(prefix))
}

/// The length in bytes of the largest grid, at up to 4 bytes per sample.
fn get_max_length(format: Format, options: &ReadOptions) -> u64 {
    let get_grid_length = |sample_type: SampleType| (MAX_SIDE.pow(2) * sample_type.bytes()) as u64;
    match format {
        Format::Hgt => get_grid_length(SampleType::I16),
        Format::Raw(implied_type) => {
            get_grid_length(options.sample_type.or(implied_type).unwrap_or(SampleType::F32))
        }
        _ => (get_grid_length(SampleType::F32) as f64 * (1.0 + MAX_OVERHEAD_RATIO)) as u64,
    }
}

fn check_length(length: u64, max_length: u64) -> Result<(), ErrorKind> {
    if length > max_length { Err(ErrorKind::ArchiveSize { max_length }) } else { Ok(()) }
}

/// Decompresses the start of a member, and refuses it if that shows an oversized grid or lacks the
/// signature that its extension implies.
fn read_checked_header(
    decoder: impl Read,
    path: &Path,
    options: &ReadOptions,
) -> Result<Vec<u8>, ErrorKind> {
    let mut bytes = Vec::new();
    decoder.take(HEADER_PROBE_LENGTH).read_to_end(&mut bytes).map_err(ErrorKind::malformed)?;
    if (bytes.len() as u64) < HEADER_PROBE_LENGTH {
        return Ok(bytes);
    }
    let lacks_signature = Format::from_extension(path).is_some_and(Format::has_signature)
        && Format::from_content(&bytes).is_none();
    match read_member(&bytes, path, &mut EmptyDirectory, options) {
        Err(error) if lacks_signature || matches!(error, ErrorKind::Size { .. }) => Err(error),
        _ => Ok(bytes),
    }
}

/// Extends `bytes` to `length`, at which `decoder` must end.
fn read_remainder(decoder: impl Read, bytes: &mut Vec<u8>, length: u64) -> Result<(), ErrorKind> {
    let remaining_length = length.saturating_sub(bytes.len() as u64);
    bytes.reserve_exact(remaining_length as usize);
    // Reading past the end verifies the checksum.
    decoder.take(remaining_length + 1).read_to_end(bytes).map_err(ErrorKind::malformed)?;
    if bytes.len() as u64 != length {
        return Err(ErrorKind::malformed(format!("the member is not its declared {length} bytes")));
    }
    Ok(())
}

fn read_member(
    bytes: &[u8],
    raster_path: &Path,
    directory: &mut dyn Directory,
    options: &ReadOptions,
) -> Result<Raster, ErrorKind> {
    let sidecars = Sidecars { raster_path, directory };
    Source { input: &mut Cursor::new(bytes), sidecars, is_extracted: true }.read_raster(options)
}

impl ZipDirectory<'_> {
    /// The index and format of the only heightmap.
    fn find_heightmap(&mut self) -> Result<(usize, Format), ErrorKind> {
        let mut candidates = Vec::new();
        for (index, path) in self.paths.iter().enumerate().filter(|(_, path)| !is_auxiliary(path)) {
            let member = self.archive.by_index(index).map_err(convert_error)?;
            if member.is_file() {
                let prefix = read_prefix(member).map_err(ErrorKind::malformed)?;
                candidates.extend(identify_member(path, &prefix).map(|format| (index, format)));
            }
        }
        // Downloads often add a JPEG preview, or documents that are ZIP files themselves.
        let is_attachment = |format: Format| format == Format::Jpeg || format.is_archive();
        if !candidates.iter().all(|&(_, format)| is_attachment(format)) {
            candidates.retain(|&(_, format)| !is_attachment(format));
        }
        match candidates[..] {
            [candidate] => Ok(candidate),
            [] => Err(ErrorKind::unsupported("the archive holds no heightmap of a known format")),
            _ => {
                let paths = candidates.iter().map(|&(index, _)| &self.paths[index]);
                Err(ErrorKind::unsupported(format!(
                    "the archive holds {} heightmaps, including {:?}; extract one of them",
                    candidates.len(),
                    paths.take(MAX_LISTED_NAMES).collect::<Vec<_>>()
                )))
            }
        }
    }
}

impl Directory for ZipDirectory<'_> {
    fn open_file(&mut self, path: &Path) -> Result<Option<Box<dyn Read + '_>>, ErrorKind> {
        let is_match = |member: &PathBuf| member.as_os_str().eq_ignore_ascii_case(path);
        let Some(index) = self.paths.iter().position(is_match) else { return Ok(None) };
        Ok(Some(Box::new(self.archive.by_index(index).map_err(convert_error)?)))
    }
}

/// True for overviews, masks and hidden files, such as the `._map.tif` that macOS adds.
fn is_auxiliary(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b"."))
        || AUXILIARY_EXTENSIONS.iter().any(|auxiliary| extension.eq_ignore_ascii_case(auxiliary))
}

fn convert_error(error: ZipError) -> ErrorKind {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            ErrorKind::unsupported(error)
        }
        _ => ErrorKind::malformed(error),
    }
}
