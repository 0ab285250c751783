//! Overture's segments as lines with OpenStreetMap's tags. One segment may be a bridge for only part of its length.

use serde_json::Value;

use super::street_tags::{Tags, filled, nested, set, word};
use crate::gis::{Position, in_space, metres, on_globe};

type Line = Vec<Position>;

/// Far more than any segment has. Each part has a copy of the attributes.
const MAX_RULES: usize = 500;
/// A part that starts this many metres from a vertex starts there.
const AT_VERTEX: f64 = 0.3;

/// A tag that holds between two shares of a segment's length.
struct Scoped {
    between: [f64; 2],
    name: &'static str,
    value: Value,
}

fn scoped_tags(tags: &Tags, class: (&'static str, &str)) -> Vec<Scoped> {
    let mut all = Vec::new();
    for list in ["subclass_rules", "road_flags", "rail_flags", "level_rules", "access_restrictions"] {
        let Some(Value::Array(rules)) = filled(tags, list).and_then(nested) else { continue };
        for rule in rules {
            let between = serde_json::from_value(rule["between"].clone()).unwrap_or([0.0, 1.0]);
            let mut add = |name, value: Value| all.push(Scoped { between, name, value });
            for flag in rule["values"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                match flag {
                    "is_bridge" => add("bridge", "yes".into()),
                    "is_tunnel" => add("tunnel", "yes".into()),
                    "is_indoor" => add("indoor", "yes".into()),
                    "is_link" => add(class.0, format!("{}_link", class.1).into()),
                    "is_under_construction" => add(class.0, "construction".into()),
                    "is_abandoned" => add(class.0, "abandoned".into()),
                    _ => {}
                }
            }
            let is_private =
                rule["when"]["recognized"].as_array().is_some_and(|who| who.contains(&"as_private".into()));
            match list {
                "level_rules" => add("layer", rule["value"].clone()),
                "subclass_rules" if rule["value"] == "link" => add(class.0, format!("{}_link", class.1).into()),
                "access_restrictions" if is_private => add("access", "private".into()),
                _ => {}
            }
        }
    }
    all
}

/// The part of a line between two shares of its length.
fn part(line: &[Position], shares: [f64; 2]) -> Line {
    let mut along = vec![0.0];
    for ends in line.windows(2) {
        along.push(along[along.len() - 1] + metres(in_space(ends[0]), in_space(ends[1])));
    }
    let [from, to] = shares.map(|share| share * along[line.len() - 1]);
    let at = |distance: f64| {
        let next = along.partition_point(|&done| done < distance - AT_VERTEX).min(line.len() - 1);
        if along[next] <= distance + AT_VERTEX {
            return line[next];
        }
        let share = (distance - along[next - 1]) / (along[next] - along[next - 1]);
        let (a, b) = (in_space(line[next - 1]), in_space(line[next]));
        on_globe(std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis])))
    };
    let inner = line.iter().zip(&along).filter(|(_, done)| from < **done && **done < to).map(|(&position, _)| position);
    [at(from)].into_iter().chain(inner).chain([at(to)]).collect()
}

/// The parts of a feature, each with its tags. One that is not Overture's stays as it is.
pub(super) fn parts(lines: Vec<Line>, mut tags: Tags) -> Result<Vec<(Vec<Line>, Tags)>, String> {
    let class = word(&tags, "class");
    let (key, class) = match (word(&tags, "subtype").as_deref(), class.as_deref()) {
        _ if filled(&tags, "highway").is_some() => return Ok(vec![(lines, tags)]),
        (Some("road"), Some(class)) => ("highway", class),
        (Some("rail"), Some("tram")) => ("railway", "tram"),
        (Some("rail"), _) => ("railway", "rail"),
        (Some("water"), _) => ("route", "ferry"),
        _ => return Ok(vec![(lines, tags)]),
    };
    let name = filled(&tags, "names").and_then(nested).and_then(|names| names.get("primary").cloned());
    if let Some(name) = name.or_else(|| filled(&tags, "names.primary").cloned())
        && filled(&tags, "name").is_none()
    {
        set(&mut tags, "name", name);
    }
    let is_link = word(&tags, "subclass").is_some_and(|subclass| subclass == "link");
    set(&mut tags, key, if is_link { format!("{class}_link") } else { class.into() });
    let scoped = scoped_tags(&tags, (key, class));
    if scoped.len() > MAX_RULES {
        return Err(format!("the segment has more rules than the limit of {MAX_RULES}"));
    }
    let line = match &lines[..] {
        [line] if line.len() > 1 => line,
        _ => return Ok(vec![(lines, tags)]),
    };
    let mut marks: Vec<f64> = scoped.iter().flat_map(|tag| tag.between).map(|share| share.clamp(0.0, 1.0)).collect();
    marks.extend([0.0, 1.0]);
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let with_tags = |ends: &[f64]| {
        let mut own = tags.clone();
        for tag in scoped.iter().filter(|tag| tag.between[0] <= ends[0] && ends[1] <= tag.between[1]) {
            set(&mut own, tag.name, tag.value.clone());
        }
        (vec![part(line, [ends[0], ends[1]])], own)
    };
    Ok(marks.windows(2).map(with_tags).collect())
}
