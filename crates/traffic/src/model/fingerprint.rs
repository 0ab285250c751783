//! Tells whether two problems are the same, so that what was proven of one may be said of the other.

use serde_json::json;

use super::demands::Pair;
use super::paths::Paths;
use super::problem::{Custom, Problem};
use super::settings::Settings;
use crate::anytime::sha256;

impl Problem {
    /// A hash of all that decides the worst gap. Of a user's own heuristic, only the name or the command is known.
    pub(crate) fn fingerprint(&self) -> String {
        let settings = Settings { encoding: None, ..self.settings.clone() };
        let identity = |custom: &dyn Custom| custom.program().map_or(custom.name().into(), |own| own.command.join(" "));
        let custom = self.custom.as_deref().map(identity);
        let rival = self.rival_custom.as_deref().map(identity).unwrap_or_default();
        // Only ECMP minds what a bundle of parallel links is made of.
        let bundles = self.topology.links.iter().filter(|link| settings.has_ecmp() && link.is_bundle());
        let bundles: String = bundles.map(|link| json!([link.lanes, link.lane_capacity]).to_string()).collect();
        let data = self.digest.get_or_init(|| self.hash_data());
        sha256([data, &json!([settings, custom]).to_string(), &rival, &bundles])
    }

    fn hash_data(&self) -> String {
        let ends = |pair: Pair| [pair.source, pair.target];
        let ids: Vec<String> = (0..self.topology.node_count()).map(|node| self.topology.id(node)).collect();
        let links: Vec<_> =
            self.topology.links.iter().map(|link| (ends(link.ends()), link.capacity, link.weight)).collect();
        let listed = if self.has_own_paths || matches!(*self.routes, Paths::Listed(_)) { self.pairs() } else { &[] };
        let paths: Vec<_> = listed.iter().map(|&pair| (ends(pair), self.paths(pair))).collect();
        let splits =
            self.own_splits.iter().flat_map(|own| &own.splits).chain(self.challenge.iter().map(|own| &own.groups));
        let splits: Vec<Vec<_>> =
            splits.map(|split| split.iter().map(|(&pair, group)| (ends(pair), group)).collect()).collect();
        let levels = self.challenge.as_ref().map(|challenge| &challenge.levels);
        let matrices = self.series.iter().map(|matrix| {
            let words = matrix
                .demands
                .iter()
                .flat_map(|(pair, demand)| [pair.source as u64, pair.target as u64, demand.to_bits()]);
            words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>()
        });
        let network = serde_json::to_vec(&(ids, links, paths, splits, levels)).expect("there are no keys");
        sha256([network].into_iter().chain(matrices))
    }
}
