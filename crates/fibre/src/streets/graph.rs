//! The graph that cables are routed on. A duct runs from one junction to the next, or is a site's drop.

use std::sync::OnceLock;

use petgraph::visit::EdgeRef;

use super::layer::Street;
use super::segments::{Class, Streets};
use crate::gis::{Position, in_space, length_of, metres};

/// The distance between sites that no streets join.
pub(crate) const NO_ROUTE: i64 = 1_000_000_000;

/// A cost and then a length, both in hundredths, in one number. Sums of these order by cost first, so both ends of a
/// route agree on its length even where routes tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight(pub u64);

impl Weight {
    /// This leaves room for routes of 5,000 km that cost 300 million.
    const LENGTH_BITS: u32 = 29;
    const MAX_LENGTH: u64 = (1 << Weight::LENGTH_BITS) - 1;
    const MAX_COST: u64 = u64::MAX >> Weight::LENGTH_BITS;
    pub const NONE: Weight = Weight(u64::MAX);

    /// [`Weight::NONE`] if either is too large, so that no route takes what it could not measure.
    pub fn new(cost: f64, metres: f64) -> Weight {
        let [cost, length] = [cost, metres].map(|amount| (amount * 100.0).round() as u64);
        if cost > Weight::MAX_COST || length > Weight::MAX_LENGTH {
            return Weight::NONE;
        }
        Weight(cost << Weight::LENGTH_BITS | length)
    }

    /// An edge of a Steiner graph. Its weight takes the place of the hundredths of cost, and it has no length.
    pub fn whole(weight: u64) -> Weight {
        Weight::new(weight as f64 / 100.0, 0.0)
    }

    /// The sum of [`Weight::whole`] edges.
    pub fn as_whole(self) -> i64 {
        (self.0 >> Weight::LENGTH_BITS) as i64
    }

    /// [`Weight::NONE`] if either sum is too large.
    pub fn plus(self, other: Weight) -> Weight {
        let length = (self.0 & Weight::MAX_LENGTH) + (other.0 & Weight::MAX_LENGTH);
        if length > Weight::MAX_LENGTH { Weight::NONE } else { Weight(self.0.saturating_add(other.0)) }
    }

    /// The greater cost with the greater length.
    pub fn max_of_each(self, other: Weight) -> Weight {
        let length = (self.0 & Weight::MAX_LENGTH).max(other.0 & Weight::MAX_LENGTH);
        Weight(self.0.max(other.0) & !Weight::MAX_LENGTH | length)
    }

    pub fn exact_cost(self) -> f64 {
        (self.0 >> Weight::LENGTH_BITS) as f64 / 100.0
    }

    pub fn metres(self) -> f64 {
        (self.0 & Weight::MAX_LENGTH) as f64 / 100.0
    }

    /// The cost and the length, each to the nearest whole number.
    pub fn rounded(self) -> [u32; 2] {
        let parts = [self.0 >> Weight::LENGTH_BITS, self.0 & Weight::MAX_LENGTH];
        if self == Weight::NONE {
            [NO_ROUTE as u32; 2]
        } else {
            parts.map(|hundredths| ((hundredths + 50) / 100) as u32)
        }
    }
}

#[derive(Clone)]
pub(crate) struct Duct {
    pub ends: [u32; 2],
    pub weight: Weight,
    pub metres: f64,
    pub class: Class,
    /// From its first end to its second.
    pub shape: Vec<Position>,
    /// The street of each segment of that shape. A drop has instead the barriers that it crosses.
    pub streets: Vec<Option<Street>>,
}

impl Duct {
    /// One that is in no street, and whose metres cost 1.
    pub fn along(ends: [u32; 2], class: Class, shape: Vec<Position>) -> Duct {
        let metres = length_of(&shape);
        Duct { ends, weight: Weight::new(metres, metres), metres, class, shape, streets: Vec::new() }
    }

    /// The cost and the metres of cable in it, to the hundredth.
    pub fn measured(&self) -> [f64; 2] {
        // A weight holds no length in a Steiner graph, or for a great circle of over 5,000 km. Both cost their length.
        if self.weight != Weight::NONE && (self.weight.metres() - self.metres).abs() < 0.5 {
            [self.weight.exact_cost(), self.weight.metres()]
        } else {
            [(self.metres * 100.0).round() / 100.0; 2]
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub to: u32,
    pub duct: u32,
    pub weight: Weight,
}

/// The sites are the first nodes and their drops the first ducts, both in input order.
pub(crate) struct Graph {
    pub all: Vec<Duct>,
    pub sites: usize,
    /// Whether some metre costs more or less than 1.
    pub has_cost_rules: bool,
    starts: Vec<u32>,
    exits: Vec<Exit>,
    unavoidable: OnceLock<Vec<bool>>,
}

/// Sorts items by their owner, and returns where each owner's start.
fn group<T>(items: &mut [(u32, T)], owners: usize) -> Vec<u32> {
    items.sort_by_key(|item| item.0);
    (0..=owners as u32).map(|owner| items.partition_point(|item| item.0 < owner) as u32).collect()
}

impl Graph {
    /// `joints` are the vertices at which the sites' drops end. Vertices that only bend a street are left out.
    pub fn new(streets: &Streets, sites: &[Position], joints: &[u32]) -> Graph {
        let Streets { vertices, segments, .. } = streets;
        let mut touching: Vec<(u32, usize)> =
            segments.iter().enumerate().flat_map(|(index, segment)| segment.ends.map(|end| (end, index))).collect();
        let starts = group(&mut touching, vertices.len());
        let at = |vertex: u32| &touching[starts[vertex as usize] as usize..starts[vertex as usize + 1] as usize];
        let mut is_junction: Vec<bool> = (0..vertices.len() as u32)
            .map(|vertex| !matches!(at(vertex), [a, b] if segments[a.1].rate.class == segments[b.1].rate.class))
            .collect();
        joints.iter().for_each(|&joint| is_junction[joint as usize] = true);
        let junctions: Vec<u32> = (0..vertices.len() as u32).filter(|&vertex| is_junction[vertex as usize]).collect();
        let node = |vertex: u32| (sites.len() + junctions.partition_point(|&junction| junction < vertex)) as u32;
        let length = |a: Position, b: Position| metres(in_space(a), in_space(b));
        let drop = |(site, (&position, &joint)): (u32, (&Position, &u32))| {
            let foot = vertices[joint as usize];
            Duct::along([site, node(joint)], Class::Drop, vec![position, foot])
        };
        let mut all: Vec<Duct> = (0..).zip(sites.iter().zip(joints)).map(drop).collect();
        let mut is_taken = vec![false; segments.len()];
        for &(start, first) in junctions.iter().flat_map(|&junction| at(junction)) {
            let (mut vertex, mut segment, mut shape, mut sums) =
                (start, first, vec![vertices[start as usize]], (0.0, 0.0));
            let mut along = Vec::new();
            while !std::mem::replace(&mut is_taken[segment], true) {
                along.push(segments[segment].street);
                vertex ^= segments[segment].ends[0] ^ segments[segment].ends[1];
                let metres = length(shape[shape.len() - 1], vertices[vertex as usize]);
                shape.push(vertices[vertex as usize]);
                sums = (sums.0 + metres * segments[segment].rate.cost, sums.1 + metres);
                if is_junction[vertex as usize] {
                    all.push(Duct {
                        ends: [node(start), node(vertex)],
                        weight: Weight::new(sums.0, sums.1),
                        metres: sums.1,
                        class: segments[segment].rate.class,
                        shape,
                        streets: along,
                    });
                    break;
                }
                segment ^= at(vertex)[0].1 ^ at(vertex)[1].1;
            }
        }
        let has_cost_rules = segments.iter().any(|segment| segment.rate.cost != 1.0);
        Graph { has_cost_rules, ..Graph::of_ducts(all, sites.len(), sites.len() + junctions.len()) }
    }

    /// The first `sites` of the nodes are sites, and as many of the ducts their drops.
    pub fn of_ducts(all: Vec<Duct>, sites: usize, nodes: usize) -> Graph {
        let both_ways = |(duct, &Duct { ends: [a, b], weight, .. }): (u32, &Duct)| {
            [(a, Exit { to: b, duct, weight }), (b, Exit { to: a, duct, weight })]
        };
        let mut exits: Vec<(u32, Exit)> = (0..).zip(&all).flat_map(both_ways).collect();
        let starts = group(&mut exits, nodes);
        let exits = exits.into_iter().map(|(_, exit)| exit).collect();
        Graph { all, sites, has_cost_rules: false, starts, exits, unavoidable: OnceLock::new() }
    }

    /// Per duct, whether there is no way round it: it is a drop, or a bridge of the streets.
    pub fn unavoidable(&self) -> &[bool] {
        self.unavoidable.get_or_init(|| {
            let graph = petgraph::graph::UnGraph::<(), ()>::from_edges(
                self.all.iter().map(|duct| duct.ends).map(|[a, b]| (a, b)),
            );
            let mut is_bridge = vec![false; self.all.len()];
            // The search takes no account of parallel edges.
            let bridges = petgraph::algo::bridges(&graph)
                .filter(|edge| graph.edges_connecting(edge.source(), edge.target()).count() == 1);
            bridges.for_each(|edge| is_bridge[edge.id().index()] = true);
            is_bridge
        })
    }

    /// Adds ducts that belong to drawn lines alone. They have no exits, so no other route takes them or goes round them.
    pub fn with_closed(mut self, ducts: Vec<Duct>) -> Graph {
        let unavoidable = [self.unavoidable(), &vec![true; ducts.len()]].concat();
        self.all.extend(ducts);
        Graph { unavoidable: unavoidable.into(), ..self }
    }

    /// Whether a duct is one of the two entries of a site. A cut in one may disconnect nobody.
    pub fn is_entry(&self, duct: usize) -> bool {
        (self.sites..self.open_ducts()).contains(&duct) && self.all[duct].class == Class::Drop && !self.is_choice(duct)
    }

    /// Whether a duct leaves a site besides its drop: an entry that a hub may choose, or the link to a site in the same
    /// position.
    pub fn is_choice(&self, duct: usize) -> bool {
        (self.sites..self.open_ducts()).contains(&duct)
            && self.all[duct].ends.iter().any(|&end| (end as usize) < self.sites)
    }

    /// How many ducts have exits. They come first.
    pub fn open_ducts(&self) -> usize {
        self.exits.len() / 2
    }

    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn exits(&self, node: u32) -> &[Exit] {
        &self.exits[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}
