//! Finds light sums of vectors modulo 2, by Gaussian elimination that pivots on the heaviest coordinates first (Koster,
//! Zymolka and Kutschka 2009).

/// How many of the lightest odd sums are improved by adding even ones, and how heavy a sum may be to take part. More
/// find better sums, and take longer.
const IMPROVED: usize = 3;
const HEAVIEST_START: f64 = 1.6;
const HEAVIEST_MOVE: f64 = 1.2;

/// A set of coordinates, and whether it counts as odd.
#[derive(Clone)]
pub(super) struct Bits {
    words: Vec<u64>,
    is_odd: bool,
}

impl Bits {
    pub fn new(coordinates: usize, ones: impl Iterator<Item = usize>, is_odd: bool) -> Bits {
        let mut words = vec![0; coordinates.div_ceil(64)];
        ones.for_each(|at| words[at / 64] ^= 1 << (at % 64));
        Bits { words, is_odd }
    }

    pub fn ones(&self) -> impl Iterator<Item = usize> {
        ones(self.words.iter().copied())
    }

    fn add(&mut self, other: &Bits) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word ^= other);
        self.is_odd ^= other.is_odd;
    }
}

fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, word)| {
        let left = std::iter::successors(Some(word), |&left| Some(left & left.wrapping_sub(1)));
        left.take_while(|&left| left != 0).map(move |left| 64 * index + left.trailing_zeros() as usize)
    })
}

/// The weight of these coordinates, if it is below `limit`.
fn weight_below(words: impl Iterator<Item = u64>, weights: &[f64], limit: f64) -> Option<f64> {
    let mut sum = 0.0;
    for (mut word, weights) in words.zip(weights.chunks(64)) {
        while word != 0 {
            sum += weights[word.trailing_zeros() as usize];
            word &= word - 1;
        }
        if sum >= limit {
            return None;
        }
    }
    Some(sum)
}

/// Odd sums of the `vectors` that weigh less than 1, each with its weight; and the words that were added to find them.
/// The coordinates' `weights` should more or less descend.
pub(super) fn light_odd_sums(vectors: impl Iterator<Item = Bits>, weights: &[f64]) -> (Vec<(f64, Bits)>, usize) {
    let (mut pivots, mut added) = (vec![None::<Bits>; weights.len()], 0);
    for mut vector in vectors {
        while let Some(lead) = { vector.ones().next() } {
            let Some(pivot) = &pivots[lead] else {
                pivots[lead] = Some(vector);
                break;
            };
            vector.add(pivot);
            added += 1;
        }
    }
    // Lightest first, each is cleared of the later pivots. Those have no other pivot left to bring in.
    let mut sums: [Vec<(f64, usize)>; 2] = Default::default();
    for lead in (0..weights.len()).rev().take_while(|&lead| weights[lead] < 1.0) {
        let Some(mut vector) = pivots[lead].take() else { continue };
        for pivot in vector.clone().ones().filter_map(|at| pivots[at].as_ref()) {
            vector.add(pivot);
            added += 1;
        }
        let limit = if vector.is_odd { HEAVIEST_START } else { HEAVIEST_MOVE };
        let weight = weight_below(vector.words.iter().copied(), weights, limit);
        sums[usize::from(vector.is_odd)].extend(weight.map(|weight| (weight, lead)));
        pivots[lead] = Some(vector);
    }
    let [moves, mut starts] = sums
        .map(|sums| Vec::from_iter(sums.iter().filter_map(|&(weight, lead)| Some((weight, pivots[lead].as_ref()?)))));
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let improve = |&(mut weight, start): &(f64, &Bits)| {
        let (mut sum, mut before) = (start.clone(), f64::INFINITY);
        while weight < before {
            (before, added) = (weight, added + moves.len());
            for (_, other) in &moves {
                let words = sum.words.iter().zip(&other.words).map(|(word, other)| word ^ other);
                if let Some(lighter) = weight_below(words, weights, weight - 1e-9) {
                    weight = lighter;
                    sum.add(other);
                }
            }
        }
        (weight, sum)
    };
    let found = starts.iter().take(IMPROVED).map(improve).filter(|sum| sum.0 < 1.0).collect();
    (found, added * weights.len().div_ceil(64))
}
