//! GML (Himsolt, 1997), as the Internet Topology Zoo, TopoHub and NetworkX write it.

use std::path::Path;

use super::attributes::Attributes;
use super::links::TopologyBuilder;
use super::xml::fault_at;
use crate::error::Error;
use crate::table::quoted;

/// Whether `graph [` starts one of the first lines.
pub(super) fn is_gml(text: &str) -> bool {
    let starts = text.match_indices('\n').map(|(at, _)| at + 1).take(50);
    [0].into_iter()
        .chain(starts)
        .any(|at| text[at..].trim_start().strip_prefix("graph").is_some_and(|rest| rest.trim_start().starts_with('[')))
}

/// The words, brackets and strings of the text, each with its place in bytes. A string keeps its quotes.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        let length = match rest.chars().next()? {
            '[' | ']' => 1,
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            _ => rest.find(|letter: char| letter.is_whitespace() || "[]\"".contains(letter)).unwrap_or(rest.len()),
        };
        let token = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some(token)
    })
}

/// HTML's names for the letters of ISO 8859-1, from U+00A0 on.
const LATIN_1: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 \
    sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring \
    AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times \
    Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute \
    ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc \
    uuml yacute thorn yuml";

/// Strings escape what is not ASCII by those names, or as XML does. An ampersand that starts no escape stands for itself.
fn plain(value: &str) -> String {
    let letter = |name: &str| match LATIN_1.split(' ').position(|known| known == name) {
        Some(place) => Some(char::from(0xa0 + place as u8).to_string()),
        None => quick_xml::escape::unescape(&format!("&{name};")).ok().map(String::from),
    };
    let mut pieces = value.trim_matches('"').split('&');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let unescaped = piece.split_once(';').and_then(|(name, rest)| Some(letter(name)? + rest));
        text += &unescaped.unwrap_or_else(|| format!("&{piece}"));
    }
    text
}

pub(super) fn read(path: &Path, text: &str, builder: &mut TopologyBuilder<'_>) -> Result<(), Error> {
    let fault = |offset: usize, cause: String| fault_at(path, text, offset, cause);
    let (mut tokens, mut open) = (tokens(text), Vec::<(usize, &str)>::new());
    let (mut directed, mut present, mut edges) = (false, Attributes::default(), Vec::new());
    while let Some((offset, key)) = tokens.next() {
        if key == "]" {
            match open[..] {
                [] => return Err(fault(offset, "this bracket closes nothing".into())),
                [(_, "graph"), (at, "node")] => {
                    let node = std::mem::take(&mut present);
                    let id = node.0.get("id").ok_or_else(|| fault(at, "the node has no id".into()))?;
                    let id = id.parse::<i64>().map_or_else(|_| id.as_str().into(), Into::into);
                    builder.topology.push_node(node.node(id)).map_err(|cause| fault(at, cause))?;
                }
                [(_, "graph"), (at, "edge")] => edges.push((at, std::mem::take(&mut present))),
                _ => {}
            }
            open.pop();
            continue;
        }
        match (tokens.next().filter(|&(_, value)| value != "]" && key != "["), &open[..]) {
            (None, _) => return Err(fault(offset, format!("{} has no value", quoted(key)))),
            (Some((_, "[")), _) => open.push((offset, key)),
            (Some((_, value)), [(_, "graph")]) if key == "directed" => directed = plain(value) == "1",
            (Some((_, value)), [(_, "graph"), (_, "node" | "edge")]) => {
                _ = present.0.insert(key.to_lowercase(), plain(value))
            }
            _ => {}
        }
    }
    if let Some(&(offset, key)) = open.last() {
        return Err(fault(offset, format!("the file ends inside this {}", quoted(key))));
    }
    for (offset, edge) in edges {
        let (Some(source), Some(target)) = (edge.0.get("source"), edge.0.get("target")) else {
            return Err(fault(offset, "the edge needs a source and a target".into()));
        };
        edge.add_link(builder, [source, target], directed, |cause| {
            fault(offset, format!("edge {source} to {target}: {cause}"))
        })?;
    }
    Ok(())
}
