//! The tiles of a directory, from the names of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::heightmap::format::Format;
use crate::heightmap::{ErrorKind, hgt};

/// The levels of subdirectories that are searched, which is what `z/x/y` needs.
const MAX_DEPTH: usize = 2;

/// The largest magnitude of an index, and so the largest zoom.
const MAX_INDEX: i32 = 1 << 22;

/// A way to name tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Convention {
    /// `name_x0_y0`, with the rest of the file name, which all tiles have in common.
    Suffix(String),
    /// `N44W072.hgt`. The indices are the longitude and latitude of the south-west corner.
    Srtm,
    /// `zoom/x/y`.
    Map { zoom: u32 },
}

pub(super) type TilePaths = BTreeMap<[i32; 2], PathBuf>;

struct TileName {
    convention: Convention,
    index: [i32; 2],
    path: PathBuf,
}

/// The path of each tile by its `[x, y]` index. Of several zoom levels, it takes the highest.
pub(super) fn list_tiles(directory: &Path) -> Result<(Convention, TilePaths), ErrorKind> {
    let mut names = Vec::new();
    // The directory may itself be a zoom level, whose name a relative path need not show.
    collect_names(&directory.canonicalize()?, MAX_DEPTH, &mut names)?;
    let max_zoom = names.iter().filter_map(TileName::get_zoom).max();
    names.retain(|name| name.get_zoom().is_none_or(|zoom| Some(zoom) == max_zoom));
    names.sort_by(|a, b| a.path.cmp(&b.path));
    let first = names.first().ok_or_else(|| {
        ErrorKind::Tiles("no file is named like name_x0_y0.png, N44W072.hgt or z/x/y.png".into())
    })?;
    let mut paths = TilePaths::new();
    for TileName { convention, index, path } in &names {
        let create_error = |other: &Path, cause: &str| {
            Err(ErrorKind::Tiles(format!("{} and {} {cause}", other.display(), path.display())))
        };
        if let Some(other) = paths.insert(*index, path.clone()) {
            return create_error(&other, "are the same tile; keep one heightmap in the directory");
        }
        if *convention != first.convention {
            return create_error(
                &first.path,
                "are tiles of different maps; keep one in the directory",
            );
        }
        if index.iter().any(|index| !(-MAX_INDEX..=MAX_INDEX).contains(index)) {
            let cause = format!("an index of {} is not within ±{MAX_INDEX}", path.display());
            return Err(ErrorKind::Tiles(cause));
        }
    }
    Ok((first.convention.clone(), paths))
}

fn collect_names(directory: &Path, depth: usize, names: &mut Vec<TileName>) -> std::io::Result<()> {
    for entry in directory.read_dir()? {
        let path = entry?.path();
        // macOS writes a hidden `._name` beside each file on other file systems.
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        }
        if !path.is_dir() {
            names.extend(TileName::parse_path(path));
        } else if depth > 0 {
            collect_names(&path, depth - 1, names)?;
        }
    }
    Ok(())
}

impl TileName {
    fn parse_path(path: PathBuf) -> Option<Self> {
        let format = Format::from_extension(&path)?;
        let is_srtm = format == Format::Hgt || format.is_archive();
        let (convention, index) = parse_suffix(&path.file_name()?.to_string_lossy())
            .or_else(|| Some((Convention::Srtm, hgt::parse_corner(&path).filter(|_| is_srtm)?)))
            .or_else(|| parse_map_path(&path))?;
        Some(Self { convention, index, path })
    }

    fn get_zoom(&self) -> Option<u32> {
        if let Convention::Map { zoom } = self.convention { Some(zoom) } else { None }
    }
}

/// The indices may be in either order and letter case, and may have leading zeros.
fn parse_suffix(file_name: &str) -> Option<(Convention, [i32; 2])> {
    let file_name = file_name.to_lowercase();
    let mut parts = Vec::from_iter(file_name.split(['_', '.']));
    let mut take_index = |axis: char| {
        let parse = |part: &str| part.strip_prefix(axis)?.parse::<i128>().ok();
        let position = parts.iter().rposition(|part| parse(part).is_some())?;
        parse(parts.remove(position)).map(|index| index.try_into().unwrap_or(i32::MAX))
    };
    let index = [take_index('x')?, take_index('y')?];
    Some((Convention::Suffix(parts.join("_")), index))
}

fn parse_map_path(path: &Path) -> Option<(Convention, [i32; 2])> {
    let mut numbers =
        path.iter().rev().map(|part| part.to_str()?.split(['.', '@']).next()?.parse::<u32>().ok());
    let (y, x, zoom) = (numbers.next()??, numbers.next()??, numbers.next()??);
    let is_valid = zoom <= MAX_INDEX.ilog2() && x.max(y) < 1 << zoom;
    is_valid.then_some((Convention::Map { zoom }, [x as i32, y as i32]))
}
