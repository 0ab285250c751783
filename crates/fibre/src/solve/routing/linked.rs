//! The routes of a district as linked rings, whose changes can be rolled back.

use super::cvrp::Route;
use super::district::{MAX_NODES, Subproblem, index};

/// Prices are counted in so many parts of a unit, so that a unit of load may cost less than one of distance.
pub(crate) const PARTS: i64 = 256;

/// The route of a customer that is on none.
pub(crate) const ABSENT: u16 = 0;

/// One node, with all that pricing a neighbour needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub next: u16,
    pub prev: u16,
    /// The sites of those, which differ from them at the depot.
    pub next_site: u16,
    pub prev_site: u16,
    /// The number of its route's marker, less the sites, plus 1.
    pub route: u16,
    pub length_out: i32,
    pub length_in: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Load {
    /// A route's load less the capacity.
    pub excess: i64,
    /// The price of a unit of overload.
    pub penalty: i64,
}

fn filled<T: Copy>(value: T) -> Box<[T; MAX_NODES]> {
    vec![value; MAX_NODES].try_into().unwrap_or_else(|_| unreachable!("it has that length"))
}

/// Nodes are the sites and then the markers, each of which stands for the depot in one route.
pub(crate) struct LinkedRoutes<'d> {
    pub district: &'d Subproblem,
    links: Box<[Links; MAX_NODES]>,
    loads: Box<[Load; MAX_NODES]>,
    pub routes: u16,
    pub length: i64,
    /// What all overloads cost.
    pub fine: i64,
    saved_links: Vec<(u16, Links)>,
    saved_excess: Vec<(u16, i64)>,
    saved_totals: (i64, i64),
}

impl<'d> LinkedRoutes<'d> {
    /// With so many empty routes besides.
    pub fn new(district: &'d Subproblem, routes: &[Route], spare: usize) -> LinkedRoutes<'d> {
        let (sites, count) = (district.sites(), routes.len() + spare);
        let marker = |route: usize| Links {
            next: (sites + route) as u16,
            prev: (sites + route) as u16,
            route: route as u16 + 1,
            ..Links::default()
        };
        let mut linked = LinkedRoutes {
            district,
            links: filled(Links::default()),
            loads: filled(Load { excess: -district.capacity, penalty: 1 }),
            length: 0,
            routes: count as u16,
            fine: 0,
            saved_links: Vec::new(),
            saved_excess: Vec::new(),
            saved_totals: (0, 0),
        };
        (0..count).for_each(|route| linked.links[sites + route] = marker(route));
        linked.loads[index(ABSENT)] = Load { excess: 0, penalty: 0 };
        for (route, marker) in routes.iter().zip(sites as u16..) {
            route.iter().rev().for_each(|&customer| linked.insert(district.inner(customer), marker));
        }
        linked.commit();
        linked
    }

    /// The length and the fine, in parts.
    #[inline(always)]
    pub fn cost(&self) -> i64 {
        self.length * PARTS + self.fine
    }

    #[inline(always)]
    pub fn at(&self, node: u16) -> &Links {
        &self.links[index(node)]
    }

    #[inline(always)]
    pub fn load_of(&self, route: u16) -> Load {
        self.loads[index(route)]
    }

    #[inline(always)]
    pub fn is_marker(&self, node: u16) -> bool {
        usize::from(node) >= self.district.sites()
    }

    #[inline(always)]
    pub fn marker(&self, route: u16) -> u16 {
        self.district.sites() as u16 + route - 1
    }

    /// The column of a node in the matrix.
    #[inline(always)]
    pub fn site(&self, node: u16) -> u16 {
        if self.is_marker(node) { 0 } else { node }
    }

    #[inline(always)]
    pub fn distance(&self, from: u16, to: u16) -> i32 {
        self.district.row(self.site(from))[index(self.site(to))]
    }

    #[inline(always)]
    pub fn edit(&mut self, node: u16) -> &mut Links {
        let links = &mut self.links[index(node)];
        self.saved_links.push((node, *links));
        links
    }

    /// Makes `to` follow `from`, in place of whatever did.
    #[inline(always)]
    pub fn link(&mut self, from: u16, to: u16) {
        let (from_site, to_site) = (self.site(from), self.site(to));
        let length = self.district.row(from_site)[index(to_site)];
        let tail = self.edit(from);
        let old = std::mem::replace(&mut tail.length_out, length);
        (tail.next, tail.next_site) = (to, to_site);
        let head = self.edit(to);
        (head.prev, head.prev_site, head.length_in) = (from, from_site, length);
        self.length += i64::from(length - old);
    }

    #[inline(always)]
    pub fn load(&mut self, route: u16, demand: i64) {
        let Load { excess, penalty } = &mut self.loads[index(route)];
        self.saved_excess.push((route, *excess));
        self.fine += ((*excess + demand).max(0) - (*excess).max(0)) * *penalty;
        *excess += demand;
    }

    /// Only between moves.
    pub fn set_penalty(&mut self, route: u16, penalty: i64) {
        let old = std::mem::replace(&mut self.loads[index(route)].penalty, penalty);
        self.fine += self.loads[index(route)].excess.max(0) * (penalty - old);
        self.commit();
    }

    #[inline(always)]
    pub fn insert(&mut self, customer: u16, after: u16) {
        let Links { next, route, .. } = *self.at(after);
        self.link(customer, next);
        self.link(after, customer);
        self.links[index(customer)].route = route;
        self.load(route, self.district.demand(customer));
    }

    /// Takes out so many customers from `first` on, as far as the route goes. Returns the node before them.
    #[inline(always)]
    pub fn remove(&mut self, first: u16, count: usize, mut on_removal: impl FnMut(u16)) -> u16 {
        let (Links { prev, route, .. }, mut node, mut demand) = (*self.at(first), first, 0);
        for _ in 0..count {
            if self.is_marker(node) {
                break;
            }
            on_removal(node);
            demand += self.district.demand(node);
            let links = self.edit(node);
            let (next, length) = (links.next, std::mem::take(&mut links.length_out));
            links.route = ABSENT;
            (node, self.length) = (next, self.length - i64::from(length));
        }
        self.link(prev, node);
        self.load(route, -demand);
        prev
    }

    #[inline(always)]
    pub fn commit(&mut self) {
        self.saved_links.clear();
        self.saved_excess.clear();
        self.saved_totals = (self.length, self.fine);
    }

    #[inline(always)]
    fn roll_back(&mut self) {
        self.saved_links.drain(..).rev().for_each(|(node, links)| self.links[index(node)] = links);
        self.saved_excess.drain(..).rev().for_each(|(route, excess)| self.loads[index(route)].excess = excess);
        (self.length, self.fine) = self.saved_totals;
    }

    #[inline(always)]
    pub fn settle(&mut self, is_accepted: bool) {
        if is_accepted { self.commit() } else { self.roll_back() }
    }

    /// The customers after a node, up to the depot.
    #[inline(always)]
    pub fn onward(&self, node: u16) -> impl Iterator<Item = u16> {
        std::iter::successors(Some(self.at(node).next), |&node| Some(self.at(node).next))
            .take_while(|&node| !self.is_marker(node))
    }

    /// In the numbering of the whole problem. Some are empty.
    pub fn routes(&self) -> Vec<Route> {
        let route = |marker: usize| {
            self.onward(marker as u16).map(|node| self.district.outer[usize::from(node)]).collect::<Route>()
        };
        (self.district.sites()..self.district.sites() + usize::from(self.routes)).map(route).collect()
    }
}
