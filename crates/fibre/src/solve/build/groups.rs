//! Shared-risk groups: the edges and drops that one dig breaks, and how many towers that may lose.

use std::ops::Range;
use std::sync::Arc;

/// The towers that are beyond help at some digs, if they are more than the limit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BeyondHelp {
    /// Those whose feet have these ranks, and those that lose their drops.
    pub places: Vec<Range<u32>>,
    pub towers: Vec<u32>,
}

impl BeyondHelp {
    #[inline]
    pub fn has_rank(&self, rank: u32) -> bool {
        self.places.iter().any(|places| places.contains(&rank))
    }
}

/// Many short lists in one array.
#[derive(Clone)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Lists {
        Lists { starts: vec![0], items: Vec::new() }
    }
}

impl Lists {
    pub fn push(&mut self, items: impl IntoIterator<Item = u32>) {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    /// Past the last list, it is empty.
    #[inline(always)]
    pub fn of(&self, list: usize) -> &[u32] {
        self.starts.get(list..list + 2).map_or(&[], |ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// For each of so many items, the lists that hold it.
    pub fn inverted(&self, count: usize) -> Lists {
        let mut starts = vec![0; count + 1];
        for &item in &self.items {
            starts[item as usize] += 1;
        }
        for item in 0..count {
            starts[item + 1] += starts[item];
        }
        let mut items = vec![0; self.items.len()];
        for list in (0..self.starts.len() - 1).rev() {
            for &item in self.of(list) {
                starts[item as usize] -= 1;
                items[starts[item as usize] as usize] = list as u32;
            }
        }
        Lists { starts, items }
    }
}

/// The groups as the search for a trench sees them.
#[derive(Clone, Default)]
pub(crate) struct Groups {
    /// Per group: its edges; the foot of each tower whose drop it breaks, or `NONE`; the most that it may lose;
    /// and the number of the set of towers that it may lose instead, or `NONE`.
    pub edges: Lists,
    pub feet: Lists,
    pub allowances: Vec<u32>,
    pub beyond: Vec<u32>,
    pub sets: Arc<Vec<BeyondHelp>>,
    /// Per edge, its groups.
    pub at: Lists,
}

impl Groups {
    pub fn add(
        &mut self,
        edges: impl IntoIterator<Item = u32>,
        feet: impl IntoIterator<Item = u32>,
        allowance: u32,
        beyond: u32,
    ) {
        self.beyond.push(beyond);
        self.edges.push(edges);
        self.feet.push(feet);
        self.allowances.push(allowance);
    }

    /// Once all are added, for a network of so many edges.
    pub fn indexed(self, edges: usize) -> Groups {
        Groups { at: self.edges.inverted(edges), ..self }
    }

    pub fn count(&self) -> usize {
        self.allowances.len()
    }
}
