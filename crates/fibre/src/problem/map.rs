//! A planner's own sites, and the distances between them.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value;

use super::site::{Site, SiteKind};
use crate::gis::{Crs, Point, Position};
use crate::streets::{Areas, Distances, Duct, Graph, Obstacles, StreetTable};
use crate::table::{cell_text, find_column, some_of};

/// The most sites on a map.
pub(crate) const MAX_MAP_SITES: usize = 1_000_000;

/// The columns that may hold what people call a site.
pub(crate) const NAME_COLUMNS: &[&str] = &["name", "site_name", "sitename", "label", "title", "nom", "nombre", "nome"];

/// Every site, in input order.
#[derive(Clone, Default)]
pub(crate) struct SiteTable {
    pub ids: IndexSet<String>,
    pub kinds: Vec<SiteKind>,
    pub positions: Vec<Position>,
    /// The system that the planner gave them in, if one was declared or assumed.
    pub crs: Option<Crs>,
    /// All the input's columns, to carry through. A row may end early.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// The one that the demands were read from.
    pub demand_column: Option<usize>,
}

impl SiteTable {
    /// The planner's system, if tables should have its coordinates beside longitude and latitude.
    pub fn own_system(&self) -> Option<&Crs> {
        self.crs.as_ref().filter(|crs| !crs.is_lon_lat())
    }

    pub fn list(&self, sites: impl IntoIterator<Item = usize>) -> String {
        some_of(sites.into_iter().map(|site| &self.ids[site]))
    }

    /// Each site's name, which is empty if it has none besides its id. Without a column of names there are none.
    pub fn names(&self) -> Vec<String> {
        let Some(column) = find_column(&self.columns, NAME_COLUMNS) else { return Vec::new() };
        let name = |(row, id): (&Vec<Value>, &String)| row.get(column).map(cell_text).filter(|name| name != id);
        self.rows.iter().zip(&self.ids).map(name).map(Option::unwrap_or_default).collect()
    }

    pub fn hub_flags(&self) -> Vec<bool> {
        self.kinds.iter().map(|&kind| kind == SiteKind::Hub).collect()
    }
}

pub(crate) struct Map {
    pub sites: Arc<SiteTable>,
    pub distances: Distances,
    /// The lines that the graph was made of, which its ducts name.
    pub streets: Arc<StreetTable>,
    /// The areas that may not be dug in.
    pub avoid: Option<Arc<Areas>>,
    /// Bridges, tunnels and barriers.
    pub obstacles: Arc<Obstacles>,
    /// The sites that have two entries, ascending.
    pub two_entries: Vec<usize>,
    pub is_openstreetmap: bool,
    /// Whether `distances` goes by the shortest routes, and so gives each length before its cost.
    pub is_by_length: bool,
}

impl Map {
    pub fn new(sites: SiteTable, graph: Option<Graph>) -> Map {
        Map {
            distances: Distances::new(&sites.positions, sites.hub_flags(), graph.map(Arc::new)),
            sites: sites.into(),
            streets: Arc::default(),
            avoid: None,
            obstacles: Arc::default(),
            two_entries: Vec::new(),
            is_openstreetmap: false,
            is_by_length: false,
        }
    }

    /// The same sites on another graph of the same streets.
    pub fn with_graph(&self, graph: Arc<Graph>) -> Map {
        Map {
            distances: Distances::new(&self.sites.positions, self.sites.hub_flags(), Some(graph)),
            sites: self.sites.clone(),
            streets: self.streets.clone(),
            avoid: self.avoid.clone(),
            obstacles: self.obstacles.clone(),
            two_entries: self.two_entries.clone(),
            ..*self
        }
    }

    /// Sites without streets, each with its id.
    pub fn of_points(sites: impl Iterator<Item = (String, SiteKind, Position)>) -> Map {
        let mut table = SiteTable::default();
        for (id, kind, position) in sites {
            table.ids.insert(id);
            table.kinds.push(kind);
            table.positions.push(position);
            table.rows.push(Vec::new());
        }
        Map::new(table, None)
    }

    pub fn graph(&self) -> Option<&Arc<Graph>> {
        self.distances.graph.as_ref()
    }

    /// What `distances` gives, as the cost and then the length.
    #[inline]
    pub fn cost_first<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.is_by_length { [second, first] } else { [first, second] }
    }

    /// Whether a straight drop may lead from `site` to `foot`, which is a point of `duct`.
    pub fn allows_drop(&self, site: Position, duct: &Duct, foot: Position) -> bool {
        self.obstacles.allow_drop(self.avoid.as_deref(), site, duct, foot)
    }

    /// Whether costs differ from metres.
    pub fn has_cost_rules(&self) -> bool {
        self.distances.has_cost_rules()
    }

    pub fn in_space(&self, site: Site) -> Point {
        self.distances.in_space(site.0)
    }

    /// Metres as the crow flies.
    #[inline]
    pub fn apart(&self, a: Site, b: Site) -> f64 {
        self.distances.apart(a.0, b.0)
    }

    /// The nearest other sites, nearest first.
    pub fn neighbours(&self, site: Site) -> impl Iterator<Item = Site> {
        self.distances.near(site.0).iter().map(|near| Site(near.0))
    }

    pub fn nearest_hub(&self, site: Site) -> Site {
        Site(self.distances.nearest_hub(site.0))
    }

    /// The shape of every street duct, to draw.
    pub fn street_shapes(&self) -> impl Iterator<Item = &[Position]> {
        let ducts = self.graph().into_iter().flat_map(|graph| {
            (graph.sites..graph.all.len()).filter(|&duct| !graph.is_choice(duct)).map(|duct| &graph.all[duct])
        });
        ducts.map(|duct| &duct.shape[..])
    }
}
