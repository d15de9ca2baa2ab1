//! A CRS in well-known text: WKT 1 in the OGC and Esri dialects, and WKT 2.

use proj4wkt::parser::{self, Attribute, Processor};

use super::{Crs, Ellipsoid, HorizontalCrs, Projection, VerticalCrs};
use crate::heightmap::ErrorKind;

/// Bounds the parser's recursion depth. The longest EPSG definition has under 200 nodes.
const MAX_NODE_COUNT: usize = 320;

const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: &[&str] = &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"];
const LOCAL: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
const CONTAINER: &[&str] = &["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"];
const ELLIPSOID: &[&str] = &["SPHEROID", "ELLIPSOID"];
const UNIT: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT"];

/// Parts of the names of methods that `proj4wkt` lacks, and that only national grids use.
const TRUE_SCALE_METHODS: [&str; 8] =
    ["colombia", "igac", "krovak", "laborde", "near-conformal", "orientated", "tunisia", "zealand"];

/// `KEYWORD[value, …, CHILD[…], …]`.
struct Node<'a> {
    /// In upper case.
    keyword: String,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
    /// The whole node as WKT.
    text: String,
}

struct TreeBuilder;

pub(in crate::heightmap) fn parse_crs(text: &str) -> Result<Crs, ErrorKind> {
    if text.matches('[').count() > MAX_NODE_COUNT {
        return Err(ErrorKind::malformed(format!("the WKT has over {MAX_NODE_COUNT} nodes")));
    }
    // Esri writes a compound CRS as a list with no enclosing node.
    let text = format!("COMPD_CS[{text}]");
    let root = parser::parse(&text, &TreeBuilder).map_err(ErrorKind::malformed)?;
    let horizontal = root.find_component(&[PROJECTED, GEOGRAPHIC, LOCAL].concat());
    let vertical = root.find_component(VERTICAL);
    if horizontal.is_none() && vertical.is_none() {
        return Err(ErrorKind::malformed("the WKT has no horizontal or vertical CRS"));
    }
    Ok(Crs {
        horizontal: horizontal.map(|node| {
            node.to_horizontal_crs()
                .ok_or_else(|| format!("the WKT {} has no valid unit or ellipsoid", node.keyword))
        }),
        vertical: vertical.map(Node::to_vertical_crs),
    })
}

impl<'a> Processor<'a> for TreeBuilder {
    type Err = std::io::Error;
    type Output = Node<'a>;

    fn process<I>(&self, key: &'a str, _depth: usize, attributes: I) -> Result<Node<'a>, Self::Err>
    where
        I: Iterator<Item = Attribute<'a, Node<'a>>>,
    {
        let (mut values, mut children, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for attribute in attributes {
            match attribute {
                Attribute::Quoted(value) => {
                    texts.push(format!("\"{value}\""));
                    values.push(value);
                }
                Attribute::Number(value) | Attribute::Label(value) => {
                    texts.push(value.to_owned());
                    values.push(value);
                }
                Attribute::Keyword(_, child) => {
                    texts.push(child.text.clone());
                    children.push(child);
                }
            }
        }
        let keyword = key.to_ascii_uppercase();
        Ok(Node { text: format!("{keyword}[{}]", texts.join(",")), keyword, values, children })
    }
}

impl Node<'_> {
    fn to_horizontal_crs(&self) -> Option<HorizontalCrs> {
        let unit = self.get_unit_factor()?;
        if self.has_keyword(GEOGRAPHIC) {
            let node = self.children.iter().find_map(|datum| datum.find_child(ELLIPSOID))?;
            let semi_major_axis = node.get_number(1)? * node.get_unit_factor().unwrap_or(1.0);
            let ellipsoid =
                Ellipsoid::from_inverse_flattening(semi_major_axis, node.get_number(2)?);
            return Some(HorizontalCrs::Geographic { radians_per_unit: unit, ellipsoid });
        }
        Some(HorizontalCrs::Projected { metres_per_unit: unit, projection: self.to_projection() })
    }

    fn to_projection(&self) -> Projection {
        let conversion = self.find_child(&["CONVERSION"]).unwrap_or(self);
        let method = conversion.find_child(&["PROJECTION", "METHOD"]);
        let method_name = method.and_then(|node| node.values.first()).unwrap_or(&"").to_lowercase();
        if self.has_keyword(LOCAL)
            || TRUE_SCALE_METHODS.iter().any(|part| method_name.contains(part))
        {
            return Projection::TrueScale;
        }
        proj4wkt::wkt_to_projstring(&self.text).map_or(Projection::Unknown, Projection::ProjString)
    }

    fn to_vertical_crs(&self) -> VerticalCrs {
        let is_depth = self.children.iter().any(|child| match child.keyword.as_str() {
            "AXIS" => child.has_value(1, "down"),
            // Esri's dialect has no axis.
            "PARAMETER" => child.has_value(0, "direction") && child.get_number(1) == Some(-1.0),
            _ => false,
        });
        VerticalCrs { metres_per_unit: self.get_unit_factor().map(Ok), is_depth }
    }

    /// Metres or radians per unit. WKT 2 may give the unit on each axis.
    fn get_unit_factor(&self) -> Option<f64> {
        let unit =
            self.find_child(UNIT).or_else(|| self.find_child(&["AXIS"])?.find_child(UNIT))?;
        unit.get_number(1).filter(|factor| factor.is_normal() && *factor > 0.0)
    }

    /// Searches through compound and bound CRSs, but not the base CRS of a projection.
    fn find_component(&self, keywords: &[&str]) -> Option<&Self> {
        self.find_child(keywords).or_else(|| {
            let mut containers = self.children.iter().filter(|child| child.has_keyword(CONTAINER));
            containers.find_map(|container| container.find_component(keywords))
        })
    }

    fn find_child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.has_keyword(keywords))
    }

    fn has_keyword(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.keyword.as_str())
    }

    fn has_value(&self, index: usize, expected: &str) -> bool {
        self.values.get(index).is_some_and(|value| value.eq_ignore_ascii_case(expected))
    }

    fn get_number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok()
    }
}
