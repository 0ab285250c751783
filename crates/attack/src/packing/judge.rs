//! The judge of a packing, in whole numbers and with none of the search's code.

use super::setup::Packing;
use crate::problem::Table;

pub(super) type Ball = Vec<u64>;

/// The balls in each bin that has any, unless one overflows.
pub(super) fn contents<'b>(setup: &Packing, balls: &'b [Ball], bins: &[usize]) -> Option<Vec<Vec<&'b Ball>>> {
    let mut contents = std::collections::BTreeMap::<usize, Vec<&Ball>>::new();
    for (ball, &bin) in balls.iter().zip(bins) {
        contents.entry(bin).or_default().push(ball);
    }
    contents.values().all(|own| fit(setup, own)).then(|| contents.into_values().collect())
}

fn total(balls: &[&Ball], dimension: usize) -> u64 {
    balls.iter().map(|ball| ball[dimension]).sum()
}

fn fit(setup: &Packing, balls: &[&Ball]) -> bool {
    (0..setup.dimensions).all(|dimension| total(balls, dimension) <= setup.capacity() as u64)
}

/// No packing has fewer bins than this.
pub(super) fn least_bins(setup: &Packing, balls: &[Ball]) -> usize {
    let all: Vec<&Ball> = balls.iter().collect();
    let needed = |dimension| total(&all, dimension).div_ceil(setup.capacity() as u64) as usize;
    (0..setup.dimensions).map(needed).max().unwrap_or(0)
}

/// Each ball's bin.
pub(super) fn first_fit(setup: &Packing, balls: &[Ball]) -> Vec<usize> {
    let (mut contents, mut bins) = (vec![Vec::<&Ball>::new(); balls.len()], Vec::new());
    for ball in balls {
        let bin = contents.iter().position(|own| fit(setup, &[&own[..], &[ball]].concat())).unwrap_or(0);
        contents[bin].push(ball);
        bins.push(bin);
    }
    bins
}

pub(super) fn table(setup: &Packing, title: &str, contents: &[Vec<&Ball>]) -> Table {
    let shown = |sizes: &Ball| {
        let sizes: Vec<String> = sizes.iter().map(|&size| (size as f64 / setup.capacity()).to_string()).collect();
        if sizes.len() == 1 { sizes.concat() } else { format!("({})", sizes.join(", ")) }
    };
    let row = |(number, own): (usize, &Vec<&Ball>)| {
        let load = (0..setup.dimensions).map(|dimension| total(own, dimension)).collect();
        vec![number.to_string(), own.iter().map(|ball| shown(ball)).collect::<Vec<_>>().join(" + "), shown(&load)]
    };
    Table {
        title: title.into(),
        columns: ["Bin", "Balls", "Load"].map(String::from).into(),
        rows: (1..).zip(contents).map(row).collect(),
    }
}
