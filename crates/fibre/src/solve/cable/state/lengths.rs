//! The limits on loop length and reach, which are checked after a move and not priced in it.

use super::linked_design::{LinkedDesign, NONE, Role};
use super::subproblem::Node;
use crate::problem::Cost;

impl LinkedDesign<'_> {
    /// Whether the loops and fibres that changed since the last commit are short enough.
    #[inline(always)]
    pub fn changed_loops_fit(&self) -> bool {
        self.subproblem.max_length.is_none_or(|limit| self.touched_loops_are_within(limit))
            && self.subproblem.max_reach.is_none_or(|limit| self.touched_fibres_are_within(limit))
    }

    #[inline(never)]
    fn touched_fibres_are_within(&self, limit: Cost) -> bool {
        let subproblem = self.subproblem;
        // The marker of a node's loop, or the root that its chain hangs from.
        let source = |&node: &Node| {
            let node = if self.at(node).role == Role::OnChain { self.at(self.at(node).group).prev } else { node };
            match self.at(node).role {
                Role::OnLoop => Some(self.at(node).group),
                Role::AnchorOnly => Some(node),
                _ => None,
            }
        };
        let mut sources: Vec<Node> = self.touched.iter().filter_map(source).collect();
        sources.sort_unstable();
        sources.dedup();
        let beyond = |anchor: Node| {
            let (mut head, mut longest) = (self.at(anchor).first_chain, 0);
            while head != NONE {
                let chain = std::iter::successors(Some(self.at(head)), |links| {
                    (links.next != subproblem.end()).then(|| self.at(links.next))
                });
                longest = longest.max(chain.map(|links| subproblem.length(links.prev_site, links.site)).sum());
                head = self.at(head).sibling;
            }
            longest
        };
        sources.into_iter().all(|source| {
            if source < subproblem.end() {
                return subproblem.fixed_reach[usize::from(source)] + beyond(source) <= limit;
            }
            let (mut node, mut along, mut forwards, mut backwards) = (source, 0, 0, Cost::MIN / 2);
            loop {
                along += subproblem.length(self.at(node).site, self.at(node).next_site);
                node = self.at(node).next;
                if node == source {
                    return forwards.max(along + backwards) <= limit;
                }
                let beyond = beyond(node).max(subproblem.fixed_reach[usize::from(node)]);
                (forwards, backwards) = (forwards.max(along + beyond), backwards.max(beyond - along));
            }
        })
    }

    #[inline(never)]
    fn touched_loops_are_within(&self, limit: Cost) -> bool {
        let is_new_marker =
            |&(index, &node): &(usize, &Node)| node > self.subproblem.end() && !self.touched[..index].contains(&node);
        self.touched.iter().enumerate().filter(is_new_marker).all(|(_, &marker)| {
            let ring = std::iter::successors(Some(self.at(marker)), |links| {
                (links.next != marker).then(|| self.at(links.next))
            });
            ring.map(|links| self.subproblem.length(links.site, links.next_site)).sum::<Cost>() <= limit
        })
    }
}
