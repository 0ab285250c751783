//! Links and traffic in the forms that operators and public data sets have.

use ringwright::traffic::{Settings, read_problem};

use crate::support::Desk;

const ECMP: &str = "--heuristic ecmp --iterations 2000 --threads 1";

#[test]
fn link_tables_are_read_under_their_usual_headers() {
    let desk = Desk::new();
    let mut settings = Settings::default();
    settings.capacity = Some(7.0);
    for (name, text, capacity) in [
        ("a.txt", "to_node from_node capacity weight\nb a 40 3\n", 40.0),
        ("b.tsv", "Source\tDestination\tOSPF\tCapacity(kbps)\na\tb\t3\t40\n", 40.0),
        ("c.csv", "A end,Z end,OSPF area,IS-IS metric,link_capacity_gbps\na,b,9,3,40\n", 40.0),
        ("d.csv", "here,there,IGP cost\na,b,3\n", 7.0),
        ("weights.intra", "a,+X1 b,+X2 3\nb,+X2 a,+X1 3\n", 7.0),
    ] {
        let problem = read_problem(desk.write(name, text), &settings).unwrap();
        let links: Vec<_> = problem.topology().links().iter().map(|link| (link.capacity, link.weight)).collect();
        assert_eq!(links, [(capacity, 3.0); 2], "{name}");
        assert!(problem.topology().id(0).starts_with('a'), "{name}");
    }
    desk.write("e.csv", "target,capacity,weight\nb,40,3\n");
    desk.refuses("traffic attack e.csv", 2, &["line 1", "no source column"]);
}

#[test]
fn directed_sndlib_links_are_not_doubled_and_gml_names_are_unescaped() {
    let desk = Desk::new();
    desk.write("net.txt", "NODES (\na\nb\n)\nLINKS (\nL0 ( a b ) 10 0 0 0 ( )\nL1 ( b a ) 10 0 0 0 ( )\n)\n");
    assert_eq!(read_problem(desk.path("net.txt"), &Settings::default()).unwrap().topology().total_capacity(), 20.0);
    let gml = "graph [ node [ id \"K&ouml;ln & &#233;&yuml;\" ] node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 cap 1 ] ]";
    assert_eq!(read_problem(desk.write("net.gml", gml), &Settings::default()).unwrap().topology().id(0), "Köln & éÿ");
}

#[test]
fn every_form_of_one_matrix_gives_the_same_traffic_in_the_unit_of_the_links() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,gbps\na,b,10\nb,c,10\nc,d,10\n");
    let totem = "<TrafficMatrixFile><info><units><unit type='bandwidth' value='kbps'/></units></info><IntraTM ASID='1'>\
        <src id='a'><dst id='b'>9e6</dst><dst id='c'>4e5</dst></src></IntraTM></TrafficMatrixFile>";
    for (name, text) in [
        ("rows.csv", "source,target,mbps\na,b,9000\na,c,400\n"),
        ("bytes.csv", "source,target,Rate (MB/s)\na,b,1125\na,c,50\n"),
        ("named.csv", ",d,c,b,a\na,,0.4,9,0\nb,0,0,0,0\n"),
        ("corner.csv", "Mbps;b;c\na;9000;400\n"),
        ("spaced.txt", "  a b c d\na 0 9 0.4 0\n"),
        ("square.txt", "0 9 0.4 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n"),
        ("line.txt", "0 9 0.4 0 0 0 0 0 0 0 0 0 0 0 0 0\n"),
        ("totem.xml", totem),
        ("topohub.json", r#"{"graph": {"demands": {"a": {"b": 9, "c": 0.4}}}, "nodes": [], "edges": []}"#),
    ] {
        desk.write(name, text);
        let result =
            desk.json(&format!("traffic attack net.csv --measured {name} --within 0% --out {name}.out {ECMP}"));
        assert_eq!((&result["heuristic_utilisation"], &result["offered"]), (&0.94.into(), &9.4.into()), "{name}");
    }
    desk.write("volume.csv", "source,target,Volume (GB)\na,b,9\n");
    desk.refuses("traffic attack net.csv --measured volume.csv --within 1%", 2, &["volume.csv", "in GB", "in gbps"]);
    desk.write("typo.csv", ",a,b,c,d\nx,0,9,4,0\n");
    desk.refuses("traffic attack net.csv --measured typo.csv --within 1%", 2, &["line 2", "no node 'x'"]);
    desk.write("short.txt", "0 9 4 0\n0 0 0 0\n0 0 0\n");
    desk.refuses("traffic attack net.csv --measured short.txt --within 1%", 2, &["line 3", "should have 4"]);
}
