//! Sidecar files, which hold metadata beside a raster: `.aux.xml`, world files and `.prj`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::ErrorKind;
use super::geotransform::GeoTransform;
use super::metadata::Metadata;
use super::text::{decode_text, parse_number};

/// In bytes. It admits an uncompressed 1-bit mask of the largest grid, with overviews.
const MAX_SIDECAR_LENGTH: u64 = 64 << 20;

/// The files that accompany a raster.
pub(super) trait Directory {
    /// `None` if there is no such file.
    fn open_file(&mut self, path: &Path) -> Result<Option<Box<dyn Read + '_>>, ErrorKind>;
}

pub(super) struct FileSystem;

/// The directory of a file that is given as bytes.
pub(super) struct EmptyDirectory;

impl Directory for FileSystem {
    fn open_file(&mut self, path: &Path) -> Result<Option<Box<dyn Read + '_>>, ErrorKind> {
        Ok(if path.is_file() { Some(Box::new(File::open(path)?)) } else { None })
    }
}

impl Directory for EmptyDirectory {
    fn open_file(&mut self, _path: &Path) -> Result<Option<Box<dyn Read + '_>>, ErrorKind> {
        Ok(None)
    }
}

pub(super) struct Sidecars<'a> {
    pub raster_path: &'a Path,
    pub directory: &'a mut dyn Directory,
}

impl Sidecars<'_> {
    /// Merges the sidecar files with a raster's `embedded` metadata. As in GDAL, `.aux.xml`
    /// overrides it, and the other files are read only for what it lacks.
    pub fn merge_metadata(&mut self, embedded: Metadata) -> Result<Metadata, ErrorKind> {
        let path = self.raster_path;
        let overrides = self.parse_text(list_appended_paths(path, "aux.xml"), parse_aux_xml)?;
        let mut metadata = overrides.unwrap_or_default().merge_fallback(embedded);
        if metadata.transform.is_none() {
            metadata.transform = self.parse_text(list_world_file_paths(path), parse_world_file)?;
        }
        if metadata.transform.is_some() && metadata.crs.horizontal.is_none() {
            let projection = self.parse_text(list_replaced_paths(path, "prj"), parse_prj)?;
            metadata = metadata.merge_fallback(projection.unwrap_or_default());
        }
        Ok(metadata)
    }

    /// Parses the first of `paths` that exists. An error names that file.
    pub fn parse_file<T>(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        parse: impl Fn(&[u8]) -> Result<T, ErrorKind>,
    ) -> Result<Option<T>, ErrorKind> {
        for path in paths {
            let result =
                self.read_file(&path).and_then(|bytes| bytes.as_deref().map(&parse).transpose());
            match result {
                Ok(None) => {}
                Ok(parsed) => return Ok(parsed),
                Err(cause) => return Err(ErrorKind::Sidecar { file: path, cause: cause.into() }),
            }
        }
        Ok(None)
    }

    /// A blank file declares nothing.
    fn parse_text<T>(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        parse: fn(&str) -> Result<T, ErrorKind>,
    ) -> Result<Option<T>, ErrorKind> {
        let parsed = self.parse_file(paths, |bytes| {
            let text = decode_text(bytes);
            let text = text.trim_matches(|c: char| c.is_whitespace() || c.is_control());
            (!text.is_empty()).then(|| parse(text)).transpose()
        })?;
        Ok(parsed.flatten())
    }

    fn read_file(&mut self, path: &Path) -> Result<Option<Vec<u8>>, ErrorKind> {
        let Some(file) = self.directory.open_file(path)? else { return Ok(None) };
        let mut bytes = Vec::new();
        if file.take(MAX_SIDECAR_LENGTH + 1).read_to_end(&mut bytes)? as u64 > MAX_SIDECAR_LENGTH {
            return Err(ErrorKind::unsupported(format!("over {MAX_SIDECAR_LENGTH} bytes")));
        }
        Ok(Some(bytes))
    }
}

/// `path` with `extension` added, in lower and in upper case.
pub(super) fn list_appended_paths(path: &Path, extension: &str) -> [PathBuf; 2] {
    list_letter_cases(extension).map(|extension| path.with_added_extension(extension))
}

fn list_replaced_paths(path: &Path, extension: &str) -> [PathBuf; 2] {
    list_letter_cases(extension).map(|extension| path.with_extension(extension))
}

fn list_letter_cases(extension: &str) -> [String; 2] {
    [extension.to_lowercase(), extension.to_uppercase()]
}

/// For `map.tif`: `map.tfw`, `map.tifw` and `map.wld`.
fn list_world_file_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut letters = extension.chars();
    let abbreviation: String = letters.next().into_iter().chain(letters.next_back()).collect();
    let extensions = [format!("{abbreviation}w"), format!("{extension}w"), "wld".into()];
    extensions.into_iter().flat_map(move |extension| list_replaced_paths(path, &extension))
}

fn parse_world_file(text: &str) -> Result<GeoTransform, ErrorKind> {
    let terms = text.split_whitespace().take(6).map(|term| parse_number("term", term));
    match terms.collect::<Result<Vec<_>, _>>()?[..] {
        [column_east, column_north, row_east, row_north, east, north] => {
            let transform = GeoTransform {
                origin: Some([east, north]),
                column_step: [column_east, column_north],
                row_step: [row_east, row_north],
            };
            // A world file locates the centre of the first pixel.
            Ok(GeoTransform { origin: transform.transform_point([-0.5; 2]), ..transform })
        }
        _ => Err(ErrorKind::malformed("a world file must have 6 terms")),
    }
}

#[cfg(feature = "georeferencing")]
use super::gdal_xml::parse_aux_xml;

#[cfg(feature = "georeferencing")]
fn parse_prj(text: &str) -> Result<Metadata, ErrorKind> {
    use super::crs::{arc_info, wkt};
    let crs = arc_info::parse_crs(text).map_or_else(|| wkt::parse_crs(text), Ok)?;
    Ok(Metadata { crs, ..Metadata::default() })
}

#[cfg(not(feature = "georeferencing"))]
use {report_missing_feature as parse_aux_xml, report_missing_feature as parse_prj};

/// Ignoring the file could give wrong units.
#[cfg(not(feature = "georeferencing"))]
fn report_missing_feature(_text: &str) -> Result<Metadata, ErrorKind> {
    Err(ErrorKind::MissingFeature("georeferencing"))
}
