//! Steiner graphs in SteinLib's format (`.stp`), and in PACE 2018's, which is a part of it (`.gr`).

use super::graph::{GraphBuilder, MAX_GRAPH_SIZE};
use super::reading::Input;
use crate::error::Error;
use crate::source::Source;
use crate::table::{Decoding, WholeNumbers, decimal, last_mark, quoted};

const MAX_GRAPH_BYTES: u64 = 512 << 20;
const MAGIC: &str = "33d32945";
/// Sections that leave the problem as it is.
const IGNORED: [&str; 5] = ["comment", "comments", "tree decomposition", "solutions", "drawing"];
const ONLY_PLAIN: &str = "only the undirected Steiner tree problem, plain or with prizes and a root, is read";

pub(super) fn is_graph_file(path: &Source) -> bool {
    ["gr", "stp"].contains(&&*path.ending())
}

/// A count that the file declares, with its line, and how many it has listed.
#[derive(Default)]
struct Tally {
    declared: Option<(u64, usize)>,
    listed: u64,
}

#[derive(Default)]
struct Reader {
    graph: GraphBuilder,
    /// In lower case.
    section: Option<String>,
    numbers: WholeNumbers,
    nodes: Option<u64>,
    edges: Tally,
    terminals: Tally,
    /// Some files count these among the terminals, and some list them again.
    roots: u64,
}

/// A weight or a prize. The format's decimal mark is the point.
pub(super) fn amount(word: &str) -> Result<f64, String> {
    match decimal(word) {
        None => Err(format!("{} is not a number", quoted(word))),
        Some(amount) if amount < 0.0 => Err(format!("{} is negative", quoted(word))),
        Some(_) if last_mark(word) == Some((',', true)) => {
            Err(format!("{} could hold decimals or thousands; write it with digits and a point only", quoted(word)))
        }
        Some(amount) => Ok(amount),
    }
}

impl Reader {
    fn count(&mut self, word: &str) -> Result<u64, String> {
        match self.numbers.read(word).map_err(|cause| format!("the count {cause}"))? {
            count if count > MAX_GRAPH_SIZE => Err(format!("{} is above the limit of {MAX_GRAPH_SIZE}", quoted(word))),
            count => Ok(count),
        }
    }

    fn node(&mut self, word: &str) -> Result<u32, String> {
        let last =
            self.nodes.ok_or("the nodes are not counted yet; start SECTION Graph with a line such as Nodes 7")?;
        match self.numbers.read(word).map_err(|cause| format!("the node {cause}"))? {
            node if (1..=last).contains(&node) => Ok(node as u32),
            _ => Err(format!("there is no node {}; nodes run from 1 to the {last} of the line Nodes", quoted(word))),
        }
    }

    fn open(&mut self, name: String) -> Result<(), String> {
        if !["graph", "terminals", "coordinates"].contains(&&*name) && !IGNORED.contains(&&*name) {
            return Err(format!("the section {} may change the problem, and {ONLY_PLAIN}; remove it", quoted(&name)));
        }
        self.section = Some(name);
        Ok(())
    }

    fn read_line(&mut self, line: usize, keyword: &str, fields: &[&str]) -> Result<(), String> {
        let plain = |error: Error| error.to_string();
        match (self.section.as_deref(), &*keyword.to_ascii_lowercase(), fields) {
            (_, "section", _) => self.open(fields.join(" ").to_lowercase())?,
            (_, "end", _) => self.section = None,
            (None, MAGIC | "c", _) => {}
            (Some(section), ..) if IGNORED.contains(&section) => {}
            (Some("graph"), "nodes", [count]) if self.nodes.is_none() => self.nodes = Some(self.count(count)?),
            (Some("graph"), "edges", [count]) => self.edges.declared = Some((self.count(count)?, line)),
            (Some("graph"), "e", [from, to, weight]) => {
                let (from, to) = (self.node(from)?, self.node(to)?);
                let weight = amount(weight).map_err(|cause| format!("the weight {cause}"))?;
                self.graph.add_edge(from, to, weight).map_err(plain)?;
                self.edges.listed += 1;
            }
            (Some("graph"), "a" | "arcs", _) => {
                return Err(format!("arcs have a direction, and {ONLY_PLAIN}; write edges, as in E 1 2 10"));
            }
            (Some("terminals"), "terminals", [count]) => self.terminals.declared = Some((self.count(count)?, line)),
            (Some("terminals"), "t", [node]) => {
                let node = self.node(node)?;
                self.graph.add_terminal(node, None).map_err(plain)?;
                self.terminals.listed += 1;
            }
            (Some("terminals"), "tp", [node, prize]) => {
                let (node, prize) = (self.node(node)?, amount(prize).map_err(|cause| format!("the prize {cause}"))?);
                self.graph.add_terminal(node, Some(prize)).map_err(plain)?;
                self.terminals.listed += 1;
            }
            (Some("terminals"), "root" | "rootp", [node]) => {
                let node = self.node(node)?;
                self.graph.add_root(node).map_err(plain)?;
                self.roots += 1;
            }
            (Some("graph" | "terminals"), "obstacles" | "tg" | "groups" | "hoplimit", _) => {
                return Err(format!("{} changes the problem, and {ONLY_PLAIN}; remove it", quoted(keyword)));
            }
            // One D for each dimension. The drawing takes the first two.
            (Some("coordinates"), letters, [node, axes @ ..]) if letters.bytes().all(|letter| letter == b'd') => {
                let axis = |axis: usize| {
                    let word = axes.get(axis).unwrap_or(&"0");
                    decimal(word).ok_or_else(|| format!("the coordinate {} is not a number", quoted(word)))
                };
                let node = self.node(node)?;
                self.graph.set_position(node, [axis(0)?, axis(1)?]);
            }
            (section, ..) => {
                let expected = match section {
                    Some("graph") => "Nodes N once, Edges N, E FROM TO WEIGHT or END",
                    Some("terminals") => "Terminals N, T NODE, TP NODE PRIZE, RootP NODE or END",
                    Some(_) => "DD NODE X Y or END",
                    None => "SECTION Graph, SECTION Terminals or EOF",
                };
                let found = quoted([&[keyword], fields].concat().join(" ").trim());
                return Err(format!("{found} has no meaning here; write {expected}"));
            }
        }
        Ok(())
    }
}

pub(super) fn read(path: &Source, name: String, decoding: Decoding) -> Result<Input, Error> {
    let (text, mut reader) = (decoding.read(path, MAX_GRAPH_BYTES)?, Reader::default());
    let mut words = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        words.clear();
        words.extend(content.split('#').next().unwrap_or("").split_whitespace());
        let Some((keyword, fields)) = words.split_first() else { continue };
        if keyword.eq_ignore_ascii_case("eof") {
            break;
        }
        reader.read_line(line, keyword, fields).map_err(|cause| Error::at_line(path, line, cause))?;
    }
    let tallies = [(&reader.edges, 0, "edges"), (&reader.terminals, reader.roots, "terminals")];
    for (&Tally { declared, listed }, roots, what) in tallies {
        if let Some((count, line)) = declared.filter(|(count, _)| !(listed..=listed + roots).contains(count)) {
            let cause = format!("{count} {what} are declared, but {listed} follow; correct the count, or add the rest");
            return Err(Error::at_line(path, line, cause));
        }
    }
    reader.graph.build(name).map_err(Error::from_file(path))
}
