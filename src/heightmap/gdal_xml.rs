//! GDAL's two XML formats: the `.aux.xml` sidecar file, and the GDAL_METADATA tag of a TIFF.

use roxmltree::{Document, Node};

use super::ErrorKind;
use super::crs::wkt;
use super::geotransform::GeoTransform;
use super::metadata::Metadata;
use super::text::parse_number;

pub(super) fn parse_aux_xml(text: &str) -> Result<Metadata, ErrorKind> {
    let document = Document::parse(text).map_err(ErrorKind::malformed)?;
    let mut metadata = Metadata::default();
    for node in document.root_element().children() {
        match (node.tag_name().name(), get_text(node)) {
            ("SRS", Some(text)) => metadata.crs = wkt::parse_crs(text)?,
            ("GeoTransform", Some(text)) => metadata.transform = Some(parse_transform(text)?),
            ("PAMRasterBand", _) if node.attribute("band") == Some("1") => {
                for property in node.children() {
                    set_band_property(&mut metadata, property.tag_name().name(), property)?;
                }
            }
            _ => {}
        }
    }
    Ok(metadata)
}

/// Reads the first band's `<Item sample="0" role="…">` elements.
pub(super) fn parse_tiff_metadata(text: &str) -> Result<Metadata, ErrorKind> {
    let document = Document::parse(text)
        .map_err(|error| ErrorKind::malformed(format!("the GDAL_METADATA tag: {error}")))?;
    let mut metadata = Metadata::default();
    for item in document.descendants().filter(|node| node.attribute("sample") == Some("0")) {
        set_band_property(&mut metadata, item.attribute("role").unwrap_or_default(), item)?;
    }
    Ok(metadata)
}

fn set_band_property(metadata: &mut Metadata, name: &str, node: Node) -> Result<(), ErrorKind> {
    let Some(text) = get_text(node) else { return Ok(()) };
    match name.to_ascii_lowercase().as_str() {
        "scale" => metadata.scale = Some(parse_number("scale", text)?),
        "offset" => metadata.offset = Some(parse_number("offset", text)?),
        "nodatavalue" => metadata.no_data = Some(parse_number("no-data value", text)?),
        "unittype" => metadata.set_unit_name(text),
        _ => {}
    }
    Ok(())
}

fn parse_transform(text: &str) -> Result<GeoTransform, ErrorKind> {
    let terms = text.split(',').map(|term| parse_number("GeoTransform term", term));
    match terms.collect::<Result<Vec<_>, _>>()?[..] {
        [east, column_east, row_east, north, column_north, row_north] => Ok(GeoTransform {
            origin: Some([east, north]),
            column_step: [column_east, column_north],
            row_step: [row_east, row_north],
        }),
        _ => Err(ErrorKind::malformed("the GeoTransform does not have 6 terms")),
    }
}

fn get_text<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.text().map(str::trim).filter(|text| !text.is_empty())
}
