//! A copy of the street graph in which traced lines take whole ducts.
//!
//! A duct is split where a line turns or leaves in the middle of it. What is in no street becomes a duct without exits.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::drawn::TOLERANCE;
use super::trace::{DuctPoint, Piece, Place, Traced, last_vertex, point_at, position_at};
use crate::gis::{Position, length_of, metres};
use crate::problem::Leg;
use crate::streets::{Class, Duct, Graph, Weight};

/// Vertices off the streets are one if they agree to this many parts of a degree.
const VERTEX_GRID: f64 = 1e7;

/// Where a duct is split, its ends included; the node at each of these; and the ducts between them.
struct Split {
    marks: Vec<f64>,
    nodes: Vec<u32>,
    ducts: Vec<u32>,
}

struct Refinement<'g> {
    graph: &'g Graph,
    splits: BTreeMap<u32, Split>,
    open: Vec<Duct>,
    closed: Vec<Duct>,
    nodes: u32,
    vertices: FxHashMap<[i64; 2], u32>,
    /// The closed ducts, by their ends.
    joining: FxHashMap<[u32; 2], usize>,
}

/// The legs of each line, and their graph. That is the same graph unless they need more.
pub(crate) fn refine(graph: &Arc<Graph>, lines: Vec<Traced>) -> (Arc<Graph>, Vec<Vec<Leg>>) {
    if lines.iter().all(|line| matches!(line, Traced::Ducts(_))) {
        let legs = lines.into_iter().filter_map(|line| if let Traced::Ducts(legs) = line { Some(legs) } else { None });
        return (graph.clone(), legs.collect());
    }
    let mut refined = Refinement::new(graph);
    marks(graph, &lines).into_iter().for_each(|(duct, marks)| refined.split(duct, marks));
    let legs = lines.into_iter().map(|line| refined.legs(line)).collect();
    if refined.open.len() + refined.closed.len() == graph.all.len() {
        return (graph.clone(), legs);
    }
    let mut new = Graph::of_ducts(refined.open, graph.sites, refined.nodes as usize).with_closed(refined.closed);
    new.has_cost_rules = graph.has_cost_rules;
    (Arc::new(new), legs)
}

fn marks(graph: &Graph, lines: &[Traced]) -> BTreeMap<u32, Vec<f64>> {
    let mut marks = BTreeMap::<u32, Vec<f64>>::new();
    let mut mark = |duct: u32, at: f64| {
        if at > 0.0 && at < last_vertex(&graph.all[duct as usize]) {
            marks.entry(duct).or_default().push(at);
        }
    };
    let legs = lines.iter().filter_map(|line| if let Traced::Pieces(legs) = line { Some(legs) } else { None });
    for &piece in legs.flatten().flat_map(|leg| &leg.2) {
        match piece {
            Piece::Along { duct, from, to } => {
                // The ends of a duct that returns to its junction do not tell which way round it is taken.
                let [a, b] = graph.all[duct as usize].ends;
                [from, to].into_iter().chain([1.0, 2.0].into_iter().filter(|_| a == b)).for_each(|at| mark(duct, at));
            }
            Piece::Across(a, b) => [a, b].into_iter().for_each(|place| {
                if let Place::On(DuctPoint { duct, at }) = place {
                    mark(duct, at);
                }
            }),
        }
    }
    marks
}

impl<'g> Refinement<'g> {
    fn new(graph: &'g Graph) -> Refinement<'g> {
        let (open, closed) = graph.all.split_at(graph.open_ducts());
        let joining = closed.iter().map(|duct| duct.ends).map(|[a, b]| [a.min(b), a.max(b)]).zip(0..).collect();
        let (splits, vertices, nodes) = (BTreeMap::new(), FxHashMap::default(), graph.node_count() as u32);
        Refinement { graph, splits, open: open.into(), closed: closed.into(), nodes, vertices, joining }
    }

    fn split(&mut self, number: u32, mut marks: Vec<f64>) {
        let duct = &self.graph.all[number as usize];
        marks.sort_by(f64::total_cmp);
        marks.dedup_by(|a, b| *a - *b < 1.0 && metres(point_at(duct, *a), point_at(duct, *b)) <= TOLERANCE);
        let inner = self.nodes..self.nodes + marks.len() as u32;
        self.nodes = inner.end;
        let nodes: Vec<u32> = [duct.ends[0]].into_iter().chain(inner).chain([duct.ends[1]]).collect();
        let marks = [&[0.0], &marks[..], &[last_vertex(duct)]].concat();
        let (whole, mut done, mut weighed, mut ducts) = (length_of(&duct.shape), 0.0, Weight(0), Vec::new());
        for (rank, ends) in marks.windows(2).enumerate() {
            let inner = &duct.shape[ends[0] as usize + 1..ends[1].ceil() as usize];
            let shape = [&[position_at(duct, ends[0])], inner, &[position_at(duct, ends[1])]].concat();
            let share = length_of(&shape) / whole;
            // The parts weigh exactly what the whole did, so that no distance changes.
            done = if rank + 2 == marks.len() { 1.0 } else { f64::min(done + share, 1.0) };
            let so_far = Weight::new(duct.weight.exact_cost() * done, duct.weight.metres() * done);
            let weight = Weight(so_far.0 - std::mem::replace(&mut weighed, so_far).0);
            let part = Duct {
                ends: [nodes[rank], nodes[rank + 1]],
                weight,
                metres: duct.metres * share,
                class: duct.class,
                shape,
                streets: duct.streets.get(ends[0] as usize..ends[1].ceil() as usize).unwrap_or_default().into(),
            };
            ducts.push(if rank == 0 { number } else { self.open.len() as u32 });
            if rank == 0 { self.open[number as usize] = part } else { self.open.push(part) }
        }
        self.splits.insert(number, Split { marks, nodes, ducts });
    }

    /// Which mark stands for a point: its own, or the one just before it that it was merged with.
    fn rank(split: &Split, at: f64) -> usize {
        split.marks.partition_point(|&mark| mark <= at) - 1
    }

    fn node(&mut self, place: Place) -> (u32, Position) {
        match place {
            Place::On(DuctPoint { duct, at }) => {
                let (split, duct) = (self.splits.get(&duct), &self.graph.all[duct as usize]);
                let (node, at) = split.map_or((duct.ends[usize::from(at > 0.0)], at), |split| {
                    let rank = Refinement::rank(split, at);
                    (split.nodes[rank], split.marks[rank])
                });
                (node, position_at(duct, at))
            }
            Place::Off(position) => {
                let key = position.map(|degrees| (degrees * VERTEX_GRID).round() as i64);
                let node = *self.vertices.entry(key).or_insert(self.nodes);
                self.nodes = self.nodes.max(node + 1);
                (node, position)
            }
        }
    }

    fn add(&mut self, piece: Piece, ducts: &mut Vec<u32>) {
        match piece {
            Piece::Along { duct, from, to } => match self.splits.get(&duct) {
                Some(split) => match [from, to].map(|at| Refinement::rank(split, at)) {
                    [from, to] if from <= to => ducts.extend(&split.ducts[from..to]),
                    [from, to] => ducts.extend(split.ducts[to..from].iter().rev()),
                },
                None => ducts.push(duct),
            },
            Piece::Across(a, b) => {
                let is_in_streets = ![a, b].iter().any(|place| matches!(place, Place::Off(_)));
                let mut ends = [a, b].map(|place| self.node(place));
                ends.sort_by_key(|end| end.0);
                let (shape, ends) = (ends.map(|end| end.1).to_vec(), ends.map(|end| end.0));
                if ends[0] == ends[1] {
                    return;
                }
                let [is_site, is_other_site] = ends.map(|node| (node as usize) < self.graph.sites);
                let rank = *self.joining.entry(ends).or_insert_with(|| {
                    let class = if is_site && !is_other_site && is_in_streets { Class::Drop } else { Class::Default };
                    self.closed.push(Duct::along(ends, class, shape));
                    self.closed.len() - 1
                });
                ducts.push((self.open.len() + rank) as u32);
            }
        }
    }

    fn legs(&mut self, line: Traced) -> Vec<Leg> {
        match line {
            Traced::Ducts(legs) => legs.into_iter().map(|leg| self.renumbered(leg)).collect(),
            Traced::Pieces(legs) => {
                let leg = |(from, to, pieces): (_, _, Vec<Piece>)| {
                    let mut ducts = Vec::new();
                    pieces.into_iter().for_each(|piece| self.add(piece, &mut ducts));
                    Leg { from, to, ducts }
                };
                legs.into_iter().map(leg).collect()
            }
        }
    }

    fn renumbered(&self, leg: Leg) -> Leg {
        let (mut node, mut ducts, open) = (leg.from.0, Vec::new(), self.graph.open_ducts() as u32);
        for &duct in &leg.ducts {
            let [a, b] = self.graph.all[duct as usize].ends;
            match self.splits.get(&duct) {
                Some(split) if a == node => ducts.extend(&split.ducts),
                Some(split) => ducts.extend(split.ducts.iter().rev()),
                None => ducts.push(if duct < open { duct } else { duct - open + self.open.len() as u32 }),
            }
            node ^= a ^ b;
        }
        Leg { ducts, ..leg }
    }
}
