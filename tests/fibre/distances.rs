//! Distances from coordinates, with decimals, and scaled.

use ringwright::fibre::{self, Certificate, Design, Instance, Loop, Metric, Scenario, Site, SiteKind};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::library::{check_design, read_instance, read_instance_with, with_rules};
use crate::support::Desk;

const NODES: &str = "0;0;distribution\n4;0;terminal\n8;5;terminal\n";
const DECIMALS: &str = "0,10.5,20.25\n10.4,0,1.125\n30,7.75,0\n";

/// A 0.3 by 0.4 rectangle.
fn small_tour(metric: &str) -> String {
    format!(
        "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION:\n1 0 0\n2 .3 0\n3 .3 .4\n4 0 .4\n"
    )
}

fn off_diagonal(instance: &Instance) -> Vec<i64> {
    let row = |from| instance.sites().filter(move |&to| to != from).map(move |to| instance.distance(from, to));
    instance.sites().flat_map(row).collect()
}

/// A hub, and then towers in a row, 10 apart.
fn row_of(sites: usize) -> Instance {
    let kinds = (0..sites).map(|site| if site == 0 { SiteKind::Hub } else { SiteKind::Tower }).collect();
    let points = (0..sites).map(|site| [10.0 * site as f64, 0.0]).collect();
    Instance::from_points("row", kinds, points, Metric::Euclidean, 1.0).unwrap()
}

#[test]
fn each_metric_measures_and_rounds_as_tsplib_does() {
    use Metric::*;
    let measure = |metric, points: [[f64; 2]; 2]| {
        let instance = Instance::from_points("two", vec![SiteKind::Hub; 2], points.into(), metric, 1.0)?;
        Ok::<_, ringwright::Error>([instance.distance(Site(0), Site(1)), instance.distance(Site(1), Site(1))])
    };
    for (metric, expected) in
        [(Euclidean, 13), (EuclideanUp, 13), (EuclideanDown, 12), (Manhattan, 18), (Maximum, 10), (PseudoEuclidean, 5)]
    {
        assert_eq!(measure(metric, [[1.0, 1.0], [9.0, -9.0]]).unwrap(), [expected, 0], "{metric:?}");
    }
    assert_eq!(measure(EuclideanUp, [[0.0, 0.0], [3.0, 4.0]]).unwrap(), [5, 0]);
    // Half a degree of the equator is 55.66 km.
    assert_eq!(measure(Geographical, [[0.0, 0.0], [0.0, 0.30]]).unwrap(), [56, 0]);
    assert!(measure(Euclidean, [[0.0, 0.0], [3e9, 0.0]]).is_err() && measure(Maximum, [[f64::NAN; 2]; 2]).is_err());
}

#[test]
fn a_plane_far_beyond_any_matrix_is_judged() {
    let mut instance = row_of(100_000);
    instance = with_rules(&instance, |rules| rules.max_loop = usize::MAX);
    let design = Design::new(vec![Loop::new(Site(0), instance.towers().collect())]);
    assert_eq!(check_design(&instance, &design).assessment.cost, Some(2 * 999_990));
    let refusal = fibre::front_end::contest_files(&instance).unwrap_err();
    assert!(refusal.to_string().contains("cannot hold"));
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_certificate_over_all_the_distances_of_a_large_plane_still_verifies() {
    let (instance, mut hash) = (row_of(2001), Sha256::new());
    let distances: Vec<u8> = (-2000..=2000).flat_map(|step: i32| (10 * step.abs()).to_le_bytes()).collect();
    for from in 0..2001 {
        hash.update([u8::from(from == 0)]);
        hash.update(&distances[4 * (2000 - from)..][..4 * 2001]);
    }
    let certificate = json!({
        "format": "ringwright-certificate", "version": 1, "instance": hex(hash), "rules": instance.rules,
        "covers": "", "lower_bound": 20_000, "rows": [], "tree": [],
    });
    let certificate = Certificate::parse(&certificate.to_string()).unwrap();
    assert_eq!(fibre::check_certificate(&instance, &certificate), Ok(20_000));
}

#[test]
fn a_record_that_knows_coordinates_by_their_matrix_still_matches() {
    let desk = Desk::new();
    desk.write("t.tsp", "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 30 40\n");
    desk.json("design t.tsp --iterations 10 --out out");
    let mut record: serde_json::Value = serde_json::from_str(&desk.read("out/t.record.json")).unwrap();
    let rows = [1_u32, 0, 50, 0, 50, 0].map(u32::to_le_bytes);
    record["inputs"] = json!({ "matrix": hex(Sha256::new().chain_update(rows.as_flattened())) });
    desk.write("out/t.record.json", record.to_string());
    assert_eq!(desk.json("check t.tsp out/t.txt")["warnings"], json!([]));
    desk.json("design t.tsp --iterations 20 --out out");
    assert!(desk.read("out/t.record.json").contains("points") && !desk.path("out/t.record.json.1.old").exists());
}

#[test]
fn decimal_distances_are_kept_by_a_scale_unless_the_user_sets_one() {
    let desk = Desk::new();
    desk.write("city/nodes.csv", NODES);
    let explicit = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_SECTION\n";
    let with_commas = DECIMALS.replace(',', ";").replace('.', ",");
    for (file, input, text) in [
        ("city/distances.csv", "city", DECIMALS.into()),
        ("city/distances.csv", "city", DECIMALS.replace(',', "\n")),
        ("city/distances.csv", "city", with_commas.replace(';', "\n")),
        ("city/distances.csv", "city", with_commas.replace(';', " ")),
        ("city/distances.csv", "city", with_commas.clone()),
        ("t.atsp", "t.atsp", format!("{explicit}{}", DECIMALS.replace(',', " "))),
        ("t.atsp", "t.atsp", format!("{explicit}{}", with_commas.replace(';', " "))),
    ] {
        desk.write(file, &text);
        let mut options = Scenario::default();
        options.scale = Some(1.0);
        let rounded = read_instance_with(desk.path(input), &options).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(off_diagonal(&rounded), [11, 20, 10, 1, 30, 8], "{text}");
        assert!(rounded.warnings()[0].contains("by 4.5%; set `:scale` to 1000 "), "{:?}", rounded.warnings());
        let scaled = read_instance(desk.path(input)).unwrap();
        assert_eq!(
            (off_diagonal(&scaled), scaled.warnings().to_vec()),
            (vec![10_500, 20_250, 10_400, 1125, 30_000, 7750], vec![])
        );
    }
}

#[test]
fn rounding_that_erases_distances_is_named_with_the_scale_that_cures_it() {
    let desk = Desk::new();
    desk.write("t.tsp", small_tour("EUC_2D"));
    assert_eq!(desk.json("design t.tsp --iterations 100 --out auto")["instances"][0]["unscaled_cost"], 1.4);
    desk.write(
        "far.tsp",
        "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_SECTION\n0 0.4 2e9\n0.4 0 0.1\n2e9 0.1 0\n",
    );
    desk.refuses("design far.tsp", 2, &["no room for the decimals", "--scale"]);
    desk.refuses("design t.tsp --scale 1 --iterations 100", 0, &["cost 0,", "by 100.0%; set --scale to 10000 "]);
    let scaled = &desk.json("prove t.tsp --iterations 5000 --scale 10000 --out out");
    assert_eq!(
        (&scaled["cost"], &scaled["unscaled_cost"], &scaled["warnings"]),
        (&json!(14_000), &json!(1.4), &json!([]))
    );
    assert!(desk.read("out/t.tour").contains("Length = 1.4\n"));
    let check = "check t.tsp out/t.tour --certificate out/t.certificate.json";
    desk.refuses(&format!("{check} --scale 10000"), 0, &["cost 14000", "1.4 in the input's unit"]);
    desk.refuses(check, 0, &["cost 14000"]);
    desk.refuses(&format!("{check} --scale 1"), 1, &["--scale was 10000", "another instance"]);
    desk.refuses("check t.tsp out/t.txt --scale 10000 --max-loop-length 1.3", 1, &["14000; the limit is 13000"]);
    desk.refuses("design t.tsp --scale 1e10", 2, &["line 3", "--scale to 1000000000 or less"]);
    desk.refuses("design t.tsp --scale -1", 2, &["--scale must be a number above 0"]);
}

#[test]
fn a_file_may_ask_for_exact_or_scaled_distances_itself() {
    let desk = Desk::new();
    for (text, scale) in [
        (small_tour("EXACT_2D"), 1e6),
        (small_tour("EXACT_2D").replace(".3", "300").replace(".4", "400"), 1e3),
        (format!("SCALE : 100\n{}", small_tour("EXACT_2D")), 100.0),
        (format!("SCALE : 100\n{}", small_tour("EUC_2D")), 100.0),
    ] {
        let read = read_instance(desk.write("t.tsp", &text)).unwrap();
        let diagonal = if scale == 100.0 { 50 } else { 500_000 };
        assert_eq!(
            (read.scale(), read.distance(Site(0), Site(2)), read.warnings().to_vec()),
            (scale, diagonal, vec![]),
            "{text}"
        );
    }
}
