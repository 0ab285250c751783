use ringwright::fibre::{self, Cost, Instance};

use crate::library::read_instance;
use crate::support::Desk;

const NODES: &str = "X;Y;Type\n1.5;2;distribution\n3;4.25;terminal\n5;6;terminal\n";
const DISTANCES: &str = "0\n1\n2\n3\n0\n4\n5\n1200\n0\n";
const ROUTING: &str = "NAME : r\nTYPE : CVRP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 7\n\
    NODE_COORD_SECTION\n1 0 0\n2 3 4\n3 1 1.2\nDEMAND_SECTION\n1 0\n2 1\n3 1\nDEPOT_SECTION\n1\n-1\nEOF\n";

fn city(nodes: impl AsRef<[u8]>, distances: &str) -> Desk {
    let desk = Desk::new();
    desk.write("city/nodes.csv", nodes);
    desk.write("city/distances.csv", distances);
    desk
}

fn matrix(instance: &Instance) -> Vec<Cost> {
    instance.sites().flat_map(|from| instance.sites().map(move |to| instance.distance(from, to))).collect()
}

#[test]
fn sites_are_read_however_they_were_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{NODES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = read_instance(city(NODES, DISTANCES).path("city")).unwrap();
    let texts = [
        NODES.replace('\n', "\r\n"),
        NODES.replace(';', ","),
        NODES.replace(';', "\t"),
        NODES.replace(';', " ; "),
        NODES.replace('.', ","),
        NODES.replace('\n', "\n;;\n\n"),
        NODES.replace("X;Y;Type\n", ""),
        NODES.to_uppercase(),
        format!("\u{feff}Réseau, été 2018\n\n{NODES}"),
        "Type,Y,X\ndistribution,2,\"1,5\"\nterminal,\"4,25\",3\nterminal,6,5".into(),
    ];
    for nodes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let read = read_instance(city(&nodes, DISTANCES).path("city")).unwrap();
        assert_eq!(
            (read.positions(), read.hubs().count()),
            (clean.positions(), 1),
            "{}",
            String::from_utf8_lossy(&nodes)
        );
    }
}

#[test]
fn a_matrix_is_read_as_a_column_or_a_square() {
    for distances in [
        DISTANCES,
        "0 1  2\n3 0 4\n5 1200 0",
        "0,1,2\r\n3,0,4\r\n5,1200,0\r\n",
        "Duct lengths\n9999;1,0;2,0\n\n3;9999;4\n5;1 200;9999\n",
        ";a;b;c\na;0;1;2\nb;3;0;4\nc;5;1200.0;0\n",
        "distance\n0,0\n1,0\n2,0\n3,0\n0,0\n4,0\n5,0\n1200,0\n0,0\n",
    ] {
        let read = read_instance(city(NODES, distances).path("city")).unwrap();
        assert_eq!(matrix(&read), [0, 1, 2, 3, 0, 4, 5, 1200, 0], "{distances}");
    }
}

#[test]
fn a_bad_folder_is_refused_with_file_line_and_cause() {
    let refused = |nodes: &str, distances: &str, phrases| city(nodes, distances).refuses("design city", 2, phrases);
    refused(NODES, &DISTANCES.replace('4', "-4"), &["distances.csv, line 6", "negative"]);
    refused(NODES, &DISTANCES.replace('4', "far"), &["distances.csv, line 6", "not a number"]);
    refused(NODES, &DISTANCES.replace("1200", "1.200"), &["line 8", "decimals or thousands"]);
    refused(NODES, &DISTANCES.replace('4', "9223372036854775807"), &["line 6", "overflow"]);
    refused(NODES, "0\n1\n2\n", &["distances.csv", "ends after 3", "= 9"]);
    refused(NODES, &format!("{DISTANCES}7\n"), &["line 10", "more than 9"]);
    refused(NODES, &format!("{DISTANCES}Total\n"), &["line 10", "'Total' follows the last distance"]);
    refused(&NODES.replace("5;6;terminal", "5;6;mast"), DISTANCES, &["nodes.csv, line 4", "'mast'"]);
    refused(&NODES.replace("distribution", "terminal"), DISTANCES, &["nodes.csv", "no hub"]);
    Desk::new().refuses("design nowhere", 2, &["nowhere"]);
}

#[test]
fn a_routing_file_rounds_its_distances_and_sets_the_rules() {
    let desk = Desk::new();
    for text in [ROUTING.into(), ROUTING.to_lowercase(), ROUTING.replace(' ', "\t").replace('\n', "\r\n\r\n")] {
        let read = read_instance(desk.write("r.vrp", format!("SCALE : 1\n{text}"))).unwrap();
        assert_eq!(matrix(&read), [0, 5, 2, 5, 0, 3, 2, 3, 0]);
        assert_eq!((read.rules.max_loop, read.rules.max_chain, read.rules.loops_per_hub), (7, 0, None));
    }
}

#[test]
fn tour_files_are_one_loop_in_every_matrix_layout() {
    let desk = Desk::new();
    for (kind, format, numbers, expected) in [
        ("ATSP", "FULL_MATRIX", "9999 1 2 3\n9999 4 5 6 9999", [0, 1, 2, 3, 0, 4, 5, 6, 0]),
        ("TSP", "UPPER_ROW", "1 2\n3", [0, 1, 2, 1, 0, 3, 2, 3, 0]),
        ("TSP", "LOWER_DIAG_ROW", "0 1 0 2 3 0", [0, 1, 2, 1, 0, 3, 2, 3, 0]),
    ] {
        let text = format!(
            "TYPE: {kind}\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {format}\nEDGE_WEIGHT_SECTION\n{numbers}\n"
        );
        let read = read_instance(desk.write("t.tsp", text)).unwrap();
        assert_eq!((matrix(&read), read.rules.loops_per_hub), (expected.to_vec(), Some(1)));
    }
}

#[test]
fn routing_that_we_do_not_model_is_refused_by_name() {
    let desk = Desk::new();
    for (from, to, phrase) in [
        ("3 1\nDEPOT", "3 -4\nDEPOT", "line 13: the demand -4 of node 3"),
        ("DEPOT_SECTION", "TIME_WINDOW_SECTION", "TIME_WINDOW_SECTION"),
        ("3 1\nDEPOT", "3 1.5\nDEPOT", "line 13: the demand 1.5 of node 3"),
        ("DIMENSION : 3", "DIMENSION : 1000000000", "limit"),
        ("NAME : r", "DISTANCE : 90", "line 1: 'DISTANCE' is not supported"),
        ("NAME : r", "VEHICLES_FIXED_COST : 100", "line 1: 'VEHICLES_FIXED_COST' is not supported"),
        ("NAME : r", "vehicles_unit_distance_cost 2", "line 1: 'VEHICLES_UNIT_DISTANCE_COST' is not supported"),
        ("NAME : r", "SALESMEN : 3", "line 1: 'SALESMEN' is not supported"),
        ("NAME : r", "DEMAND_DIMENSION = 2", "line 1: 'DEMAND_DIMENSION' is not supported"),
        ("EOF", "MAX_STOPS : 2", "line 17: 'MAX_STOPS' is not supported: it is unknown"),
        ("NAME : r", "OPEN : yes", "line 1: 'OPEN' is not supported: it is unknown"),
        ("NAME : r", "SCALE : 0", "line 1: SCALE must be"),
        ("TYPE : CVRP", "TYPE : OVRP", "line 2: TYPE 'OVRP'"),
        ("TYPE : CVRP", "TYPE : TSP\nVEHICLES : 2", "line 3: VEHICLES other than 1 is not supported"),
        ("CVRP\nDIMENSION : 3", "TSP\nDIMENSION : 3\nSALESMEN : 2", "line 4: 'SALESMEN' is not supported"),
    ] {
        desk.write("r.vrp", ROUTING.replace(from, to));
        desk.refuses("design r.vrp", 2, &[phrase]);
    }
    desk.write("r.vrp", ROUTING.replace("CVRP", "TSP").replace("CAPACITY : 7", "CAPACITY : 1"));
    desk.refuses("design r.vrp", 2, &["line 5: a CAPACITY below the demands"]);
}

#[test]
fn keys_that_change_nothing_pass_and_doubtful_ones_are_named() {
    let desk = Desk::new();
    let warnings = |keys: &str| {
        read_instance(desk.write("r.vrp", format!("{keys}\n{}", ROUTING.replace("1 1.2", "100 0"))))
            .unwrap()
            .warnings()
            .to_vec()
    };
    assert_eq!(
        warnings("VEHICLES_FIXED_COST : 0\nSALESMEN : 1\nSERVICE_TIME : 10\nBEST_KNOWN : 9\nCOMMENT : DISTANCE : 5"),
        [""; 0]
    );
    assert_eq!(warnings("REGION : north"), ["line 1: 'REGION' is no known key, and is taken for a remark"]);
    assert_eq!(warnings("CAPACITY : 9"), ["line 6: this CAPACITY replaces the one on line 1"]);
}

#[test]
fn demands_are_read_for_all_nodes_but_the_depot() {
    let text = ROUTING.replace("1 0\n2 1\n3 1\nDEPOT_SECTION\n1", "3 0\n1 6.0\n2 -6\nDEPOT_SECTION\n2");
    let read = read_instance(Desk::new().write("r.vrp", text)).unwrap();
    assert_eq!(
        read.sites().map(|site| (read.is_hub(site), read.demand(site))).collect::<Vec<_>>(),
        [(false, 6), (true, 0), (false, 0)]
    );
}

#[test]
fn a_generated_city_is_seeded_asymmetric_and_survives_saving() {
    let (desk, city) = (Desk::new(), fibre::generate(30, 2, 5).unwrap());
    desk.json("generate --towers 30 --hubs 2 --seed 5 --out town");
    assert_eq!(matrix(&read_instance(desk.path("town")).unwrap()), matrix(&city));
    assert_ne!(matrix(&fibre::generate(30, 2, 6).unwrap()), matrix(&city));
    assert!(city.sites().any(|a| city.sites().any(|b| city.distance(a, b) != city.distance(b, a))));
}
