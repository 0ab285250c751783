//! VRPLIB solutions and TSPLIB tours, in and out.

use ringwright::fibre::{self, Verdict};

use crate::library::read_instance;
use crate::support::Desk;

/// Two 30-40-50 triangles that meet at the depot, which is node `depot`.
fn triangles(depot: usize) -> String {
    let mut points = vec!["30 0", "30 40", "-30 0", "-30 -40"];
    points.insert(depot - 1, "0 0");
    let nodes: String = (1..).zip(points).map(|(node, point)| format!("{node} {point}\n")).collect();
    format!(
        "TYPE : CVRP\nDIMENSION : 5\nCAPACITY : 2\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n{nodes}\
         DEPOT_SECTION\n{depot}\n-1\nEOF\n"
    )
}

const RECTANGLE: &str =
    "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\n4 0 40\n";

fn verdict(problem: &str, design: &str) -> Verdict {
    let desk = Desk::new();
    let instance = read_instance(desk.write("problem", problem)).unwrap();
    fibre::check(&instance, &desk.write("design", design)).unwrap()
}

fn faults(problem: &str, design: &str) -> Vec<String> {
    verdict(problem, design).violations.iter().map(ToString::to_string).collect()
}

#[test]
fn a_solution_is_read_however_it_was_written() {
    for (depot, design) in [
        (1, "Route #1: 1 2\nRoute #2: 3 4\nCost 240\n"),
        (1, "\u{feff}route 1 : 1\t2 \r\n\r\nROUTE #2: [3, 4]\r\nRoute #3:\r\nCost: 240.0\r\nTime 0.3"),
        (1, "Route #1: 0 1 2 0\nRoute #2: 0 3 4 0\n"),
        (1, "TYPE : TOUR\nDIMENSION : 6\nTOUR_SECTION\n3\n6\n4\n5\n1\n2\n-1\nEOF\n"),
        (3, "Route #1: 0 1\nRoute #2: 3 4\n"),
        (3, "Route #1: 2 0 1 2\nRoute #2: 2 3 4 2\n"),
        (3, "Route #1: 1 2\nRoute #2: 3 4\n"),
        (5, "Route #1: 0 1 2 0\nRoute #2: 0 3 4 0\n"),
    ] {
        let verdict = verdict(&triangles(depot), design);
        assert_eq!(
            (verdict.violations, verdict.assessment.cost, verdict.warnings),
            (vec![], Some(240), vec![]),
            "{design}"
        );
    }
}

#[test]
fn faults_cite_the_lines_and_numbers_of_the_file() {
    assert_eq!(
        faults(&triangles(1), "Route #1: 1 2\n\nRoute #2: 2 3 4\n"),
        ["line 3: the loop has 3 towers; the limit is 2", "line 3: tower 2 is covered twice: it is already on line 1"]
    );
    assert_eq!(
        faults(&triangles(1), "Route #1: 2 3\nRoute #2: 4 5\n"),
        [
            "line 2: '5' is not a site; a solution numbers them 0 to 4, one less than their nodes",
            "tower 1 is missed: it is on no loop or chain"
        ]
    );
    assert_eq!(faults(&triangles(3), "Route #1: 2\nRoute #2: 3 4\n"), ["tower 1 is missed: it is on no loop or chain"]);
    assert_eq!(
        faults(RECTANGLE, "TOUR_SECTION\n1\n2\n3\n2\n-1\n"),
        ["line 5: tower 2 is covered twice: it is already on line 3", "tower 4 is missed: it is on no loop or chain"]
    );
    assert_eq!(
        faults(RECTANGLE, "TOUR_SECTION\n1 2 3 4\n0\n"),
        ["line 3: '0' is not a site; a tour numbers them 1 to 4"]
    );
    assert!(faults(RECTANGLE, "TOUR_SECTION\n1 2\n1 3 4\n-1")[0].starts_with("line 3: hub 1 has 2 loops"));
}

#[test]
fn a_tour_may_start_anywhere_and_close_itself() {
    for tour in
        ["TOUR_SECTION\n3\n4\n1\n2\n-1\nEOF\n", "name: t\ntour_section: 2 3 4 1 2", "TOUR_SECTION\n1 2 3 4 1 -1 -1"]
    {
        let verdict = verdict(RECTANGLE, tour);
        assert_eq!((verdict.violations, verdict.assessment.cost), (vec![], Some(140)), "{tour}");
    }
}

#[test]
fn a_wrong_stated_cost_is_remarked_on_and_breaks_no_rule() {
    let desk = Desk::new();
    desk.write("five.vrp", triangles(1));
    desk.write("five.sol", "Route #1: 1 2\nRoute #2: 3 4\nCost 230\n");
    let checked = desk.json("check five.vrp five.sol");
    assert_eq!(checked["warnings"][0], "five.sol: line 3 states a cost of 230, but the distances add up to 240");
    assert_eq!(verdict(RECTANGLE, "COMMENT : Length = 14\nTOUR_SECTION\n1 2 3 4").warnings.len(), 1);
}

#[test]
fn a_run_writes_its_design_in_the_format_of_its_input() {
    let desk = Desk::new();
    for (problem, input, output, cost) in [
        (&*triangles(1), "a.vrp", "a.sol", 240),
        (&triangles(3), "b.vrp", "b.sol", 240),
        (RECTANGLE, "c.tsp", "c.tour", 140),
    ] {
        desk.write(input, problem);
        let designed = desk.json(&format!("design {input} --iterations 500 --out out"));
        assert_eq!(designed["instances"][0]["solution"], format!("out/{output}"));
        let checked = desk.json(&format!("check {input} out/{output}"));
        assert_eq!((&checked["cost"], checked["warnings"].as_array().unwrap().len()), (&cost.into(), 0));
        std::fs::remove_file(desk.path(&format!("out/{}.txt", &input[..1]))).unwrap();
        assert_eq!(desk.json(&format!("design {input} --iterations 1 --start out --out again"))["total"], cost);
    }
    let solution = desk.read("out/a.sol");
    assert!(solution.starts_with("Route #1: ") && solution.ends_with("\nCost 240\n"), "{solution}");
}

#[test]
fn the_routes_of_a_solution_can_be_locked() {
    let desk = Desk::new();
    desk.write("five.vrp", triangles(1));
    desk.write("built.sol", "Route #1: 1 3\n");
    assert_eq!(desk.json("design five.vrp --lock built.sol --iterations 500")["total"], 120 + 200);
}

#[test]
fn chains_and_several_depots_leave_no_solution_file_and_say_so() {
    let desk = Desk::new();
    desk.write("five.vrp", triangles(1));
    desk.json("design five.vrp --iterations 500 --out out");
    desk.refuses("design five.vrp --iterations 500 --out out --max-chain 2", 0, &["no five.sol", "cannot hold chains"]);
    assert!(!desk.path("out/five.sol").exists());

    let two_depots = triangles(1).replace("\n-1\n", "\n2\n-1\n");
    desk.write("two.vrp", &two_depots);
    desk.refuses("design two.vrp --iterations 500 --out out", 0, &["no two.sol", "cannot hold several depots"]);
    assert!(faults(&two_depots, "Route #1: 2\nRoute #2: 0 3 4\n")[0].starts_with("line 1: there are several depots"));
    assert_eq!(verdict(&two_depots, "Route #1: 1 2\nRoute #2: 0 3 4\n").assessment.cost, Some(80 + 120));
}
