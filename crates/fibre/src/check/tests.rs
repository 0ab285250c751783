//! The judges and the bill on one block of streets, worked by hand.
//!
//! ```text
//!   s3 ---- s2 ---- s4      Each stretch is 10 thousandths of a degree, or 1111.95 m.
//!    |       |              s0 is the hub, and every site stands on its corner.
//!   s0 ---- s1
//! ```

use super::ViolationKind::{self, *};
use crate::source::Source;
use crate::tests::tiny::{TRENCH_ONLY, priced, scenario};
use crate::{Instance, Quantities, Verdict};

const STRETCH: f64 = 1111.95;
const RING_AND_SPUR: &str = "b 0 1 2 3\nc 2 4\n";
const BOOK: &str = "fibres_per_tower = 4\n[trench]\ndefault = 10\n[cable]\n4 = 1\n16 = 3\n48 = 7\n\
                    [equipment]\nclosure = 100\nsplice = 2\nport = 50\nslack = 10";

fn block(limit: Option<usize>, book: &str) -> Instance {
    let [a, b, c, d, e] = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0], [20.0, 10.0]];
    priced(scenario(&[a], &[b, c, d, e], &[[a, b], [b, c], [c, d], [d, a], [c, e]], &[]), limit, book)
}

fn judged(instance: &Instance, design: &str) -> Verdict {
    crate::check(instance, Source::bytes("design.txt", design)).unwrap()
}

fn faults(instance: &Instance, design: &str) -> Vec<ViolationKind> {
    judged(instance, design).violations.iter().map(|violation| violation.kind).collect()
}

fn quantities(instance: &Instance, design: &str) -> Quantities {
    judged(instance, design).assessment.quantities.unwrap()
}

#[test]
fn the_bill_has_each_trench_once_and_each_cable_at_its_size() {
    let bill = quantities(&block(Some(0), BOOK), RING_AND_SPUR).bill.unwrap();
    let is_near = |cost: i64, expected: f64| (cost as f64 - expected).abs() <= 1.0;
    assert!(is_near(bill.trench_cost, 5.0 * STRETCH * 10.0), "{bill:?}");
    // The loop carries 16 fibres over four legs, and the chain 4 over one. Each leg has 10 m of slack.
    let cable = 4.0 * (STRETCH + 10.0) * 3.0 + (STRETCH + 10.0);
    // Each tower has a closure and two splices for each of its 4 fibres, and the loop takes two ports.
    let equipment = 4.0 * (100.0 + 8.0 * 2.0) + 2.0 * 50.0;
    assert!(is_near(bill.cable_cost + bill.equipment_cost, cable + equipment), "{bill:?}");
    assert_eq!(bill.build_cost, bill.trench_cost + bill.cable_cost + bill.equipment_cost);
}

#[test]
fn a_cut_in_a_dead_end_is_unavoidable_and_one_in_the_block_is_not() {
    let ring = quantities(&block(Some(0), TRENCH_ONLY), RING_AND_SPUR).protection.unwrap();
    assert_eq!((ring.worst_cut, ring.worst_avoidable_cut), (1, 0));
    // A chain has one way, so the stretch from s1 to s2 carries its three towers.
    let chained = "b 0 1\nc 1 2 3 4\n";
    assert!(faults(&block(Some(2), TRENCH_ONLY), chained).contains(&Outage));
    assert_eq!(faults(&block(Some(4), TRENCH_ONLY), chained), []);
}

#[test]
fn a_loop_needs_a_cable_for_its_chains_too() {
    let thin = "fibres_per_tower = 4\n[trench]\ndefault = 1\n[cable]\n12 = 1";
    assert_eq!(faults(&block(None, thin), RING_AND_SPUR), [NoCableFits]);
    assert_eq!(faults(&block(None, thin), "b 0 1 2\nc 2 4\nb 0 3\n"), []);
}

#[test]
fn reach_is_the_long_way_round_and_length_is_the_loop_alone() {
    let under = |reach: f64, length: f64| {
        let limited = block(Some(0), TRENCH_ONLY).with(|scenario| {
            scenario.max_reach = Some(reach);
            scenario.max_loop_length = Some(length);
        });
        faults(&limited.unwrap(), RING_AND_SPUR)
    };
    // s1, s3 and s4 are each three stretches from the hub, and the loop has four.
    assert_eq!(under(3.0 * STRETCH + 2.0, 4.0 * STRETCH + 2.0), []);
    assert!(under(3.0 * STRETCH - 2.0, 9000.0).contains(&Reach));
    assert!(under(9000.0, 4.0 * STRETCH - 2.0).contains(&LoopLength));
}
