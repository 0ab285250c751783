//! SNDlib's networks and demand matrices (Orlowski and others, 2010), in its native format and as XML.

use std::collections::BTreeSet;
use std::path::Path;

use super::links::TopologyBuilder;
use super::tables::Entry;
use super::xml::{Element, fault_at, line_finder};
use crate::error::Error;
use crate::model::{Node, Unit};
use crate::setting::Setting;
use crate::table::{decimal, quoted};

#[derive(Default)]
pub(super) struct Network {
    /// When its demands were measured.
    pub time: Option<String>,
    pub unit: Option<Unit>,
    nodes: Vec<(usize, Node)>,
    /// Each with its installed capacity, and that of the smallest module that could be added.
    links: Vec<(Entry, Option<f64>)>,
    pub demands: Vec<Entry>,
}

pub(super) fn is_native(text: &str) -> bool {
    let is_start = |line: &str| {
        line.starts_with("?SNDlib")
            || ["NODES", "DEMANDS", "META"]
                .iter()
                .any(|name| line.strip_prefix(name).is_some_and(|rest| rest.trim() == "("))
    };
    text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(is_start)
}

fn number(word: &str) -> Result<f64, String> {
    decimal(word).ok_or_else(|| format!("{} is not a number", quoted(word)))
}

fn node(id: &str, place: Option<[f64; 2]>) -> Node {
    Node { id: id.into(), label: None, position: place.filter(|[lon, lat]| lon.abs() <= 360.0 && lat.abs() <= 90.0) }
}

pub(super) fn read_native(path: &Path, text: &str) -> Result<Network, Error> {
    let (mut network, mut section, mut depth) = (Network::default(), String::new(), 0);
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim_start().starts_with('?')) {
        let spaced = text.split('#').next().unwrap_or_default().replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        let mut read = || {
            match (depth, section.as_str(), &words[..]) {
                (_, _, [] | [")"]) => {}
                (0, _, [name, "(", ..]) => section = name.to_string(),
                (0, ..) => return Err("expected the name of a section and a bracket".into()),
                (_, "META", ["time", "=", time @ ..]) => network.time = Some(time.join(" ")),
                (_, "META", ["unit", "=", unit]) => network.unit = Unit::parse(unit),
                (_, "NODES", [id]) => network.nodes.push((line, node(id, None))),
                (_, "NODES", [id, "(", lon, lat, ")", ..]) => {
                    network.nodes.push((line, node(id, Some([number(lon)?, number(lat)?]))))
                }
                (_, "NODES", _) => return Err("expected ID ( LONGITUDE LATITUDE )".into()),
                (_, "LINKS", [_, "(", source, target, ")", installed, _, _, _, "(", modules @ .., ")"]) => {
                    let modules = modules.iter().step_by(2).map(|word| number(word)).collect::<Result<Vec<_>, _>>()?;
                    network.links.push((
                        Entry::new(line, [source, target], number(installed)?),
                        modules.into_iter().reduce(f64::min),
                    ));
                }
                (_, "LINKS", _) => {
                    return Err("expected ID ( SOURCE TARGET ), the capacity, three costs and ( MODULES )".into());
                }
                (_, "DEMANDS", [_, "(", source, target, ")", unit, value, ..]) => {
                    network.demands.push(Entry::new(line, [source, target], number(unit)? * number(value)?));
                }
                (_, "DEMANDS", _) => {
                    return Err("expected ID ( SOURCE TARGET ), the routing unit and the demand value".into());
                }
                _ => {}
            }
            Ok(())
        };
        read().map_err(|cause: String| Error::at_line(path, line, cause))?;
        depth += words.iter().map(|&word| i64::from(word == "(") - i64::from(word == ")")).sum::<i64>();
    }
    if depth != 0 {
        return Err(Error::in_file(path, format!("the brackets of the section {} do not match", quoted(&section))));
    }
    Ok(network)
}

/// `root` is the element `network`.
pub(super) fn read_xml(path: &Path, text: &str, root: &Element) -> Result<Network, Error> {
    fn below<'e>(element: &'e Element, names: &[&'e str]) -> Vec<&'e Element> {
        names.iter().fold(vec![element], |level, name| level.into_iter().flat_map(|parent| parent.all(name)).collect())
    }
    let text_of =
        |element: &Element, names: &[&str]| below(element, names).first().map(|child| child.text.trim().to_string());
    let numbers = |element: &Element, names: &[&str]| -> Result<Vec<f64>, Error> {
        below(element, names)
            .iter()
            .map(|child| number(child.text.trim()).map_err(|cause| fault_at(path, text, child.offset, cause)))
            .collect()
    };
    let line = line_finder(text);
    let between = |element: &Element, amount: Option<f64>| match (
        text_of(element, &["source"]),
        text_of(element, &["target"]),
        amount,
    ) {
        (Some(source), Some(target), Some(amount)) => Ok(Entry::new(line(element), [&source, &target], amount)),
        _ => Err(Error::at_line(
            path,
            line(element),
            "this needs a <source>, a <target> and, for a demand, a <demandValue>",
        )),
    };
    let unit = text_of(root, &["meta", "unit"]).and_then(|unit| Unit::parse(&unit));
    let mut network = Network { time: text_of(root, &["meta", "time"]), unit, ..Network::default() };
    for element in below(root, &["networkStructure", "nodes", "node"]) {
        let id = element.attribute("id").ok_or_else(|| Error::at_line(path, line(element), "the node has no id"))?;
        let place = [numbers(element, &["coordinates", "x"])?, numbers(element, &["coordinates", "y"])?].concat();
        network.nodes.push((line(element), node(id, place.try_into().ok())));
    }
    for element in below(root, &["networkStructure", "links", "link"]) {
        let installed = numbers(element, &["preInstalledModule", "capacity"])?.into_iter().sum();
        let smallest = numbers(element, &["additionalModules", "addModule", "capacity"])?.into_iter().reduce(f64::min);
        network.links.push((between(element, Some(installed))?, smallest));
    }
    for element in below(root, &["demands", "demand"]) {
        let unit = numbers(element, &["routingUnit"])?.pop().unwrap_or(1.0);
        network.demands.push(between(element, numbers(element, &["demandValue"])?.pop().map(|value| unit * value))?);
    }
    Ok(network)
}

impl Network {
    /// Links are two-way, unless each has its reverse, as in a directed network. Most instances are design problems with nothing installed, and there the user's capacity stands
    /// in, or else the smallest module.
    pub fn add_to(self, path: &Path, builder: &mut TopologyBuilder<'_>) -> Result<(), Error> {
        for (line, node) in self.nodes {
            builder.topology.push_node(node).map_err(|cause| Error::at_line(path, line, cause))?;
        }
        let listed: BTreeSet<_> = self.links.iter().map(|(link, _)| (&link.ends[0], &link.ends[1])).collect();
        let is_directed = listed.iter().all(|&(source, target)| listed.contains(&(target, source)));
        builder.topology.unit = self.unit;
        let mut assumed = 0;
        for (Entry { line, ends, amount, .. }, smallest) in self.links {
            let place = |cause| Error::at_line(path, line, cause);
            let nodes =
                [builder.topology.find(&ends[0]).map_err(place)?, builder.topology.find(&ends[1]).map_err(place)?];
            let installed = amount.filter(|&amount| amount != 0.0);
            let module = smallest.filter(|_| installed.is_none() && builder.settings.capacity.is_none());
            assumed += usize::from(module.is_some());
            builder.add(nodes, installed.or(module), Ok(None), is_directed, place)?;
        }
        if assumed > 0 {
            builder.warnings.push(format!(
                "{assumed} links have no capacity installed, so each gets its smallest module; {:#} gives them another",
                Setting::Capacity
            ));
        }
        Ok(())
    }
}
