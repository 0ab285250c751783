//! The best part of a rooted tree whose leaves have values: for a price of value, or within a cost.

use crate::problem::Site;

/// The table of the exact method has at most so many cells, and so many levels of value for each tower.
const MAX_CELLS: usize = 4_000_000;
const LEVELS_PER_TOWER: usize = 8;
const BISECTIONS: usize = 40;

/// A stretch of trench, or a tower.
pub(super) struct Item {
    /// The item before it on the way from the root, which is item 0.
    pub parent: usize,
    pub cost: f64,
    /// With its value, unless it must be served.
    pub tower: Option<(Site, Option<f64>)>,
}

pub(super) struct Tree {
    /// In preorder.
    items: Vec<Item>,
    /// Per item: where its subtree ends, and whether that has a tower that must be served.
    pub ends: Vec<usize>,
    is_needed: Vec<bool>,
}

impl Item {
    fn value(&self) -> f64 {
        self.tower.and_then(|(_, value)| value).unwrap_or(0.0)
    }
}

impl Tree {
    pub fn new(items: Vec<Item>) -> Tree {
        let mut ends = Vec::from_iter(1..=items.len());
        let mut is_needed: Vec<bool> = items.iter().map(|item| matches!(item.tower, Some((_, None)))).collect();
        for (place, item) in items.iter().enumerate().skip(1).rev() {
            ends[item.parent] = ends[item.parent].max(ends[place]);
            is_needed[item.parent] |= is_needed[place];
        }
        Tree { items, ends, is_needed }
    }

    pub fn cost_of(&self, part: &[usize]) -> f64 {
        part.iter().map(|&place| self.items[place].cost).sum()
    }

    pub fn towers_of(&self, part: impl IntoIterator<Item = usize>) -> Vec<Site> {
        part.into_iter().filter_map(|place| Some(self.items[place].tower?.0)).collect()
    }

    /// Walks down from the root, past the items that `takes` refuses.
    fn part(&self, mut takes: impl FnMut(usize) -> bool) -> Vec<usize> {
        let (mut part, mut place) = (Vec::new(), 0);
        while place < self.items.len() {
            let is_taken = takes(place);
            part.extend(Some(place).filter(|_| is_taken));
            place = if is_taken { place + 1 } else { self.ends[place] };
        }
        part
    }

    /// Strong pruning (Johnson, Minkoff and Phillips, 2000): the part with the most value times `rate`, less cost.
    pub fn most_profitable(&self, rate: f64) -> Vec<usize> {
        let mut profits: Vec<f64> = self.items.iter().map(|item| rate * item.value() - item.cost).collect();
        for (place, item) in self.items.iter().enumerate().skip(1).rev() {
            if self.is_needed[place] || profits[place] >= 0.0 {
                profits[item.parent] += profits[place];
            }
        }
        self.part(|place| place == 0 || self.is_needed[place] || profits[place] >= 0.0)
    }

    /// The part with the most value within a cost, or else the least that must be served. It is exact for a small tree
    /// whose values are all the same; other values are rounded, and a large tree takes the best rate that fits.
    pub fn most_valuable(&self, allowance: f64) -> Vec<usize> {
        let values: Vec<f64> = self.items.iter().map(Item::value).filter(|&value| value > 0.0).collect();
        let (total, are_alike) = (values.iter().sum::<f64>(), values.iter().all(|&value| value == values[0]));
        let levels =
            if are_alike { values.len() } else { (LEVELS_PER_TOWER * values.len()).min(MAX_CELLS / self.items.len()) };
        if levels < values.len() || levels * self.items.len() > MAX_CELLS {
            return self.by_bisection(allowance, total);
        }
        let worth: Vec<usize> = self
            .items
            .iter()
            .map(|item| (item.value() / total.max(f64::MIN_POSITIVE) * levels as f64).round() as usize)
            .collect();
        // Row `place` has the least cost of each value or more, from that item on, if its parent is taken.
        let (width, count) = (worth.iter().sum::<usize>() + 1, self.items.len());
        let mut least = vec![f32::INFINITY; width * (count + 1)];
        least[width * count] = 0.0;
        let with = |least: &[f32], place: usize, value: usize| {
            least[width * (place + 1) + value.saturating_sub(worth[place])] + self.items[place].cost as f32
        };
        for place in (0..count).rev() {
            for value in 0..width {
                let without =
                    if self.is_needed[place] { f32::INFINITY } else { least[width * self.ends[place] + value] };
                least[width * place + value] = with(&least, place, value).min(without);
            }
        }
        let mut value = least[..width].iter().rposition(|&cost| f64::from(cost) <= allowance).unwrap_or(0);
        self.part(|place| {
            let is_taken = with(&least, place, value) <= least[width * place + value];
            value = value.saturating_sub(if is_taken { worth[place] } else { 0 });
            is_taken
        })
    }

    fn by_bisection(&self, allowance: f64, value: f64) -> Vec<usize> {
        let usual = (self.items.iter().map(|item| item.cost).sum::<f64>() / value).max(f64::MIN_POSITIVE);
        let mut rates = [usual * 1e-6, usual * 1e6];
        for _ in 0..BISECTIONS {
            let rate = (rates[0] * rates[1]).sqrt();
            rates[usize::from(self.cost_of(&self.most_profitable(rate)) > allowance)] = rate;
        }
        // It is easier to shed towers than to find more.
        self.most_profitable(rates[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anytime::Rng;

    #[test]
    fn both_choices_agree_with_brute_force() {
        for seed in 0..200 {
            let (mut rng, mut items, mut way) =
                (Rng::new(seed), vec![Item { parent: 0, cost: 0.0, tower: None }], vec![0]);
            for place in 1..10 {
                way.truncate(1 + rng.below(way.len()));
                let tower = rng.chance(0.7).then(|| (Site(place), rng.chance(0.9).then_some(1.0)));
                items.push(Item { parent: way[way.len() - 1], cost: (1 + rng.below(9)) as f64, tower });
                way.push(place as usize);
            }
            let (tree, allowance) = (Tree::new(items), rng.below(40) as f64);
            let value = |part: &[usize]| part.iter().map(|&place| tree.items[place].value()).sum::<f64>();
            let all = (0..1 << 10).map(|bits| Vec::from_iter((0..10).filter(|place| bits >> place & 1 == 1)));
            let is_whole = |part: &Vec<usize>| {
                (0..10).all(|place| {
                    if part.contains(&place) {
                        part.contains(&tree.items[place].parent)
                    } else {
                        !matches!(tree.items[place].tower, Some((_, None)))
                    }
                })
            };
            let parts: Vec<Vec<usize>> = all.filter(is_whole).collect();
            let profit = |part: &[usize]| 7.0 * value(part) - tree.cost_of(part);
            assert_eq!(
                Some(profit(&tree.most_profitable(7.0))),
                parts.iter().map(|part| profit(part)).reduce(f64::max)
            );
            if let Some(most) =
                parts.iter().filter(|part| tree.cost_of(part) <= allowance).map(|part| value(part)).reduce(f64::max)
            {
                let found = tree.most_valuable(allowance);
                assert!(value(&found) == most && tree.cost_of(&found) <= allowance, "seed {seed}");
            }
        }
    }
}
