//! What the name or the well-known text of a coordinate system says.

use proj4wkt::builder::{Builder, Node};

/// The parser recurses, and no real definition has this many brackets.
const MAX_BRACKETS: usize = 400;

/// The EPSG code in `EPSG:2154`, `2154`, `urn:ogc:def:crs:EPSG::2154` or `http://www.opengis.net/def/crs/EPSG/0/2154`.
pub(super) fn epsg_code(name: &str) -> Option<u32> {
    let name = name.trim().to_ascii_uppercase();
    // The second system of `EPSG:27700+5701`, or of a compound URN, gives only heights.
    let horizontal = name.split('+').next()?.split(',').find(|part| part.ends_with(|c: char| c.is_ascii_digit()))?;
    let last = horizontal.rsplit([':', '/', '#', ' ']).next()?;
    match last {
        "CRS84" | "WGS84" => Some(4326),
        "CRS83" => Some(4269),
        "CRS27" => Some(4267),
        // The codes that Google and Esri gave to the web's Mercator before EPSG did.
        "900913" | "102100" => Some(3857),
        _ if horizontal.contains("EPSG") || last == horizontal => last.parse().ok(),
        _ => None,
    }
}

/// The horizontal part of a definition.
pub(super) struct Definition {
    pub name: String,
    /// PROJ's parameters, without the datum shift.
    pub parameters: String,
    pub shift: Option<String>,
    /// The geographic system that it is based on.
    pub base_code: Option<u32>,
    /// That system's name and its datum's, as [`plain`] spells them.
    pub base_names: [String; 2],
    pub semi_major_axis: f64,
    /// Radians in a unit, if the coordinates are angles.
    pub angle: Option<f64>,
}

/// Spells Esri's `D_North_American_1927` and EPSG's `North American Datum 1927` alike.
pub(super) fn plain(name: &str) -> String {
    let name = name.strip_prefix("GCS_").or(name.strip_prefix("D_")).unwrap_or(name).to_lowercase();
    name.replace("datum", "").chars().filter(|&c| c.is_alphanumeric() || c == '+').collect()
}

/// The first element with this keyword, up to its closing bracket.
fn element<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let text = &text[text.find(keyword)?..];
    let (mut depth, mut is_quoted) = (0, false);
    let end = text.bytes().position(|byte| {
        is_quoted ^= byte == b'"';
        depth += if is_quoted { 0 } else { i32::from(byte == b'[') - i32::from(byte == b']') };
        byte == b']' && depth == 0
    })?;
    Some(&text[..=end])
}

/// The text without the system of heights, which EPSG wraps round it and Esri appends to it.
pub(super) fn horizontal(text: &str) -> &str {
    // A bound system names its target too.
    let text = element(text, "SOURCECRS[").unwrap_or(text);
    ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["].iter().find_map(|keyword| element(text, keyword)).unwrap_or(text)
}

/// The shift that the second version of well-known text binds to a system, as PROJ's `towgs84` has it.
pub(super) fn bound_shift(text: &str) -> Result<Option<String>, String> {
    const PARAMETERS: [&str; 7] = [
        "X-axis translation",
        "Y-axis translation",
        "Z-axis translation",
        "X-axis rotation",
        "Y-axis rotation",
        "Z-axis rotation",
        "Scale difference",
    ];
    let Some(transformation) = element(text, "ABRIDGEDTRANSFORMATION[") else { return Ok(None) };
    let parameter = |name: &str| {
        let (_, rest) = transformation.split_once(&format!("\"{name}\""))?;
        rest.split([',', ']']).nth(1)?.trim().parse::<f64>().ok()
    };
    // A shift by a grid of corrections leaves what is known of the datum.
    if parameter(PARAMETERS[0]).is_none() {
        return Ok(None);
    }
    if transformation.contains("Molodensky-Badekas") {
        return Err("its shift by Molodensky-Badekas is not supported".into());
    }
    let mut shift = PARAMETERS.map(|name| parameter(name).unwrap_or(0.0));
    if transformation.contains("Coordinate Frame") {
        shift[3..6].iter_mut().for_each(|rotation| *rotation = -*rotation);
    }
    // An abridged transformation has the scale as a ratio, and not in parts per million (ISO 19162, 20.2.3).
    shift[6] = parameter(PARAMETERS[6]).map_or(0.0, |ratio| (ratio - 1.0) * 1e6);
    Ok(Some(shift.map(|number| number.to_string()).join(",")))
}

/// The code that a definition gives itself, in its last element.
pub(super) fn own_code(text: &str) -> Option<u32> {
    let (_, last) = text.rsplit_once("AUTHORITY[\"EPSG\",").or(text.rsplit_once("ID[\"EPSG\","))?;
    last.strip_suffix("]]")?.trim().trim_matches('"').parse().ok()
}

impl Definition {
    pub fn parse(text: &str) -> Result<Definition, String> {
        let unreadable = || "it is no well-known text of a system on the Earth".to_string();
        if text.matches('[').count() > MAX_BRACKETS {
            return Err(unreadable());
        }
        let (name, base, method) = match Builder::new().parse(text).map_err(|_| unreadable())? {
            Node::PROJCRS(grid) => (grid.name, grid.geogcs, Some(grid.projection.method.name)),
            Node::GEOGCRS(base) => (base.name, base, None),
            _ => return Err(unreadable()),
        };
        let parameters = proj4wkt::wkt_to_projstring(text)
            .map_err(|_| format!("its projection, {}, is not supported", method.unwrap_or(name)))?;
        // The first version of well-known text cannot say that the web's Mercator takes the Earth for a sphere, and
        // `proj4wkt` passes over the extension that does.
        let extension = element(text, "EXTENSION[\"PROJ4\"").and_then(|extension| extension.split('"').nth(3));
        let parameters = extension.filter(|own| own.contains("+nadgrids=@null")).unwrap_or(&parameters);
        let is_shift = |word: &&str| word.starts_with("+towgs84") || word.starts_with("+nadgrids");
        let parameters: Vec<&str> = parameters.split(' ').filter(|word| !is_shift(word)).collect();
        Ok(Definition {
            name: name.replace('_', " "),
            parameters: parameters.join(" "),
            shift: Some(base.datum.to_wgs84.join(",")).filter(|shift| !shift.is_empty()),
            base_code: base.authority.filter(|by| by.name == "EPSG").and_then(|by| by.code.parse().ok()),
            base_names: [base.name, base.datum.name].map(plain),
            semi_major_axis: base.datum.ellipsoid.a.parse().map_err(|_| unreadable())?,
            angle: method.is_none().then(|| base.unit.map_or(1f64.to_radians(), |unit| unit.factor)),
        })
    }
}
