//! What each need brings for its money once shared trench is paid by those that gain most from it.
//!
//! With the shares split among their users, the forest falls into blocks of falling value for their cost, by Horn's
//! rule. Each round then moves cost towards the users in the better blocks. This proportional response tends to Sidney's
//! decomposition, which some best order follows, and so it sees a whole village behind one long trench.

use std::collections::BinaryHeap;

use super::needs::Needs;
use super::order::ratio;

/// More rounds come nearer to the decomposition. Each takes as long as a sort of the needs.
const ROUNDS: usize = 60;

/// For each need, the value for its cost of the block that it is in.
fn block_ratios(needs: &Needs<'_>, mut sums: Vec<[f64; 2]>) -> Vec<f64> {
    let count = needs.all.len();
    let (mut below, mut heads) = (vec![BinaryHeap::<(u64, usize)>::new(); count], Vec::from_iter(0..count));
    for need in (0..count).rev() {
        let mut blocks = std::mem::take(&mut below[need]);
        while let Some(&(_, best)) = blocks.peek().filter(|&&(_, best)| ratio(sums[best]) > ratio(sums[need])) {
            blocks.pop();
            heads[best] = need;
            sums[need] = [sums[need][0] + sums[best][0], sums[need][1] + sums[best][1]];
        }
        if let Some(parent) = needs.all[need].parent {
            blocks.push((ratio(sums[need]).to_bits(), need));
            below[parent].append(&mut blocks);
        }
    }
    for need in 0..count {
        heads[need] = heads[heads[need]];
    }
    heads.into_iter().map(|head| ratio(sums[head])).collect()
}

pub(super) fn shared_ratios(needs: &Needs<'_>, worths: &[f64]) -> Vec<f64> {
    let mut parts: Vec<Vec<f64>> = needs.shares.iter().map(|share| vec![1.0; share.users.len()]).collect();
    let mut ratios = vec![1.0; needs.all.len()];
    for _ in 0..ROUNDS {
        let mut sums: Vec<[f64; 2]> = needs.all.iter().zip(worths).map(|(need, &worth)| [worth, need.cost]).collect();
        for (share, parts) in needs.shares.iter().zip(&mut parts) {
            let whole: f64 = parts.iter().zip(&share.users).map(|(part, &user)| part * ratios[user]).sum();
            for (part, &user) in parts.iter_mut().zip(&share.users) {
                *part *= ratios[user] / whole.max(f64::MIN_POSITIVE);
                sums[user][1] += *part * share.cost;
            }
        }
        ratios = block_ratios(needs, sums);
    }
    ratios
}
