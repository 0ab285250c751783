//! Topologies as people save them, and the messages for those that cannot be used.

use ringwright::traffic::{Settings, read_problem};

use crate::support::Desk;

/// Each link as `source>target=capacity`, sorted.
fn links(name: &str, text: &str) -> String {
    let desk = Desk::new();
    let problem =
        read_problem(desk.write(name, text), &Settings::default()).unwrap_or_else(|error| panic!("{text}: {error}"));
    let topology = problem.topology();
    let name = |link: &ringwright::traffic::Link| {
        format!("{}>{}={}", topology.id(link.source), topology.id(link.target), link.capacity)
    };
    let mut links: Vec<String> = topology.links().iter().map(name).collect();
    links.sort();
    links.join(" ")
}

const ZOO: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key attr.name="LinkSpeedRaw" attr.type="double" for="edge" id="d4"><default>1000</default></key>
  <key attr.name="label" attr.type="string" for="node" id="d3"/>
  <graph edgedefault="undirected">
    <node id="1"><data key="d3">A &amp; B</data></node><node id="2"/><node id="3"/>
    <edge source="1" target="2"/><edge source="2" target="1"><data key="d4">200.0</data></edge>
    <edge source="2" target="3"><data key="d4">2.5</data></edge><edge source="3" target="3"/>
  </graph>
</graphml>"#;

#[test]
fn one_network_reads_the_same_in_every_form() {
    let nodes = r#""nodes": [{"id": 1}, {"id": "2"}, {"id": 3}]"#;
    let edges = r#"[{"source": 1, "target": 2, "capacity": 1000}, {"source": "2", "target": 1.0, "capacity": "200"},
        {"source": 2, "target": 3, "Capacity": 2.5}]"#;
    for (name, text) in [
        ("zoo.graphml", ZOO),
        ("old.json", &format!(r#"{{"directed": false, {nodes}, "links": {edges}}}"#)),
        ("new.json", &format!("\u{feff}{{{nodes}, \"edges\": {edges}}}")),
        ("plain.csv", "source,target,capacity\n1,2,1000\n1,2,200\n2,3,2.5\n"),
        ("bare.csv", "1,2,1200\n2,3,2.5"),
        ("both.txt", "1 2 1200\n2 1 1200\n2 3 2.5\n3 2 2.5\n"),
        ("excel.csv", "\u{feff}Our backbone\r\n\r\nCapacity (Gbps); TO ;From\r\n1.200;2.0;1\r\n;;\r\n2,5;3;2\r\n"),
        ("grouped.csv", "from,to,bandwidth\n1,2,\"1,200\"\n2,3,2.5\n"),
    ] {
        assert_eq!(links(name, text), "1>2=1200 2>1=1200 2>3=2.5 3>2=2.5", "{name}");
    }
    assert_eq!(links("letters.csv", "a,b,10\nb,c,5\n"), "a>b=10 b>a=10 b>c=5 c>b=5");
}

#[test]
fn an_unusable_topology_is_refused_with_its_place() {
    let desk = Desk::new();
    let json = |link: &str| format!(r#"{{"nodes": [{{"id": 0}}, {{"id": 1}}], "links": [{link}]}}"#);
    for (name, text, phrases) in [
        ("a.json", &*json(r#"{"source": 0, "target": 1}"#), &["links[0]", "--capacity"][..]),
        ("b.json", &json(r#"{"source": 0, "target": 1, "capacity": -1}"#), &["links[0]", "negative"]),
        ("c.json", &json(r#"{"source": 0, "target": 7, "capacity": 1}"#), &["links[0]", "no node '7'"]),
        ("d.graphml", &ZOO.replace("2.5", "fast"), &["line 8", "'fast' is not a number"]),
        ("e.graphml", &"<a>".repeat(100_000), &["deeper than the limit"]),
        ("f.csv", "source,target\na,b\n", &["line 2", "--capacity"]),
        ("g.csv", "x,y,1\ny,x,1\ny,z,1\n", &["line 3", "--directed"]),
        ("h.csv", "source,target,capacity\nx,y,2,5\n", &["line 2", "decimal comma"]),
        ("i.csv", "source\ttarget\tcapacity\nx\ty\t1,200\n", &["line 2", "decimals or thousands"]),
    ] {
        desk.write(name, text);
        desk.refuses(&format!("traffic attack {name}"), 2, phrases);
    }
    assert_eq!(desk.json("traffic attack f.csv --capacity 8 --iterations 9")["total_capacity"], 16.0);
    desk.refuses("traffic attack g.csv --directed --iterations 9", 0, &["2 pairs have no path"]);
}

#[test]
fn an_unusable_challenge_is_refused_with_its_place() {
    let desk = Desk::new();
    desk.json("traffic generate --example --out good.json");
    let good: serde_json::Value = serde_json::from_str(&desk.read("good.json")).unwrap();
    for (pointer, value, phrases) in [
        ("/edges/2/capacity", "-4", ["edges[2]", "negative"]),
        ("/edges/2/capacity", "null", ["edges[2].capacity", "null"]),
        ("/edges/1/target", "10", ["edges[1]", "no node 10"]),
        ("/pairs/3/partition", "3", ["pairs[3]", "out of range"]),
        ("/pairs/3/paths/1", "[]", ["pairs[3]: paths[1]", "does not join"]),
        ("/node_count", "1000000000", ["bad.json", "limit"]),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(pointer).unwrap() = value.parse().unwrap();
        desk.write("bad.json", bad.to_string());
        desk.refuses("traffic attack bad.json", 2, &phrases);
    }
}

const GML: &str = "Creator \"someone\"\ngraph\n[\n  # a comment [\n  edge [ source 1 target 2 LinkSpeedRaw 1000.0 ]\n  node [ id 1 label \"A [&amp;] B\" \
    graphics [ id 9 ] ]\n  node [ id 2 ] node [ id 3 ]\n  edge [ source 2 target 1 capacity \"200\" ]\n  edge [ source 2 target 3 cap 2.5 ]\n]\n";
const SNDLIB: &str = "?SNDlib native format; type: network; version: 1.0\n# tiny\nMETA (\n  time = noon\n)\nNODES (\n  1 ( 1.0 2.0 )\n  2 ( 3 4 ) () ()\n  3\n)\n\
    LINKS (\n  L0 ( 1 2 ) 1200.00 0 0 0 ( 40 7 )\n  L1 ( 2 3 ) 0.00 0 0 0 ( 10 4 2.5 3 )\n)\nDEMANDS (\n  D ( 1 3 ) 2 0.5 UNLIMITED\n)\n\
    ADMISSIBLE_PATHS (\n  D (\n    P ( L0 L1 )\n  )\n)\n";
const SNDLIB_XML: &str = r#"<network xmlns="http://sndlib.zib.de/network"><meta><time>night</time></meta><networkStructure>
  <nodes><node id="1"/><node id="2"/><node id="3"/></nodes><links>
  <link id="a"><source>1</source><target>2</target><preInstalledModule><capacity>1200</capacity></preInstalledModule></link>
  <link id="b"><source>2</source><target>3</target><additionalModules><addModule><capacity>2.5</capacity></addModule></additionalModules></link>
  </links></networkStructure><demands><demand id="d"><source>1</source><target>3</target><demandValue> 2.0 </demandValue></demand></demands></network>"#;
const REPETITA: &str = "NODES 3\nlabel x y\nAsh 1 2\nElm 0 1\nFir 2 1\n\nEDGES 4\nlabel src dest weight bw delay\ne0 0 1 1 1200 9\ne1 1 0 1 1200 9\ne2 1 2 7 2.5 9\ne3 2 1 1 2.5 9\n";

#[test]
fn the_fields_own_formats_are_read() {
    for (name, text) in [("zoo.gml", GML), ("native.txt", SNDLIB), ("net.xml", SNDLIB_XML)] {
        assert_eq!(links(name, text), "1>2=1200 2>1=1200 2>3=2.5 3>2=2.5", "{name}");
    }
    assert_eq!(links("one-way.gml", &GML.replace("# a comment [", "directed 1")), "1>2=1000 2>1=200 2>3=2.5");
    assert_eq!(links("net.graph", REPETITA), "0>1=1200 1>0=1200 1>2=2.5 2>1=2.5");
    let desk = Desk::new();
    for (name, text, phrases) in [
        ("a.gml", &*GML.replace("target 3", "target 4"), ["line 9", "no node '4'"]),
        ("b.gml", GML.trim_end().trim_end_matches(']'), ["line 2", "ends inside"]),
        ("c.txt", &SNDLIB.replace("1200.00", "much"), ["line 12", "'much' is not a number"]),
        ("d.txt", &SNDLIB[..SNDLIB.find("  L1").unwrap()], ["'LINKS'", "brackets"]),
    ] {
        desk.write(name, text);
        desk.refuses(&format!("traffic attack {name}"), 2, &phrases);
    }
}

#[test]
fn weights_are_read_and_only_ecmp_refuses_a_bad_one() {
    let desk = Desk::new();
    let weights = |name: &str, text: &str| -> Vec<f64> {
        read_problem(desk.write(name, text), &Settings::default())
            .unwrap()
            .topology()
            .links()
            .iter()
            .map(|link| link.weight)
            .collect()
    };
    assert_eq!(weights("net.graph", REPETITA), [1.0, 1.0, 7.0, 1.0]);
    assert_eq!(weights("net.gml", &GML.replace("cap 2.5", "cap 2.5 weight 3")), [1.0, 1.0, 3.0, 3.0]);
    assert_eq!(weights("net.csv", "from;to;capacity;IGP metric\nx;y;10;2,5\ny;z;10;0\n"), [2.5, 2.5, 1.0, 1.0]);
    desk.refuses("traffic attack net.csv --heuristic ecmp", 2, &["line 3", "weights above 0"]);
}

#[test]
fn a_link_listed_twice_is_one_link_as_in_networkx() {
    let graph = |kind: &str, keys: [&str; 2]| {
        let edges = format!(
            r#"{{"source": 0, "target": 1, "capacity": 10{}}}, {{"source": 1, "target": 0, "capacity": 4{}}}"#,
            keys[0], keys[1]
        );
        links("net.json", &format!(r#"{{{kind} "nodes": [{{"id": 0}}, {{"id": 1}}], "edges": [{edges}]}}"#))
    };
    assert_eq!(graph(r#""multigraph": false,"#, ["", ""]), "0>1=4 1>0=4");
    assert_eq!(graph(r#""multigraph": false, "directed": true,"#, ["", ""]), "0>1=10 1>0=4");
    assert_eq!(graph(r#""multigraph": true,"#, [r#", "key": 0"#, r#", "key": 0"#]), "0>1=4 1>0=4");
    assert_eq!(graph(r#""multigraph": true,"#, [r#", "key": 0"#, r#", "key": 1"#]), "0>1=14 1>0=14");
}

#[test]
fn no_row_is_lost_above_a_link_that_looks_like_a_header() {
    let desk = Desk::new();
    for (text, capacity) in
        [("x,y\ny,c\nc,a\na,b\nb,d\nd,e\n", 120.0), ("u,v\nv,w\n", 40.0), ("Links\nu,v\nx,y\ny,z\n", 40.0)]
    {
        desk.write("net.csv", text);
        assert_eq!(
            desk.json("traffic attack net.csv --capacity 10 --iterations 1")["total_capacity"],
            capacity,
            "{text}"
        );
    }
    for (text, phrase) in [
        ("x,y\na,b\np,q\n", "may be a header or a link"),
        ("x,y,5\nsource,target,capacity\ny,z,5\n", "move the header up"),
    ] {
        desk.write("net.csv", text);
        desk.refuses("traffic attack net.csv --capacity 10", 2, &["line 1", phrase]);
    }
}

#[test]
fn a_missing_capacity_is_asked_for_in_the_unit_of_the_others() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\nx,y,\ny,z,1e10\n");
    desk.refuses("traffic attack net.csv", 2, &["line 2", "others have 10,000,000,000"]);
    desk.refuses("traffic attack net.csv --capacity 10 --iterations 1", 0, &["warning: --capacity is 10", "same unit"]);
}

#[test]
fn a_series_is_read_in_every_form_and_never_added_up() {
    let desk = Desk::new();
    desk.write("net.gml", GML);
    desk.write("one.txt", SNDLIB);
    desk.write("two.xml", SNDLIB_XML);
    desk.write("days/a.demands", "DEMANDS 1\nlabel src dest bw\ndemand_0 1 3 1\n");
    desk.write("days/b.csv", "a [&] b,3,2\n");
    desk.write("long.csv", "Date;Hour;From;To;bps\n1 May;9;1;3;0,5\n;;3;1;0,5\n1 May;10;1;3;2\n");
    desk.write("joined.csv", "source,target,demand\n1,3,1\nsource,target,demand\n1,3,2\n");
    let attack = |measured: &str| format!("traffic attack net.gml --within 0% --iterations 1 --measured {measured}");
    for (measured, names) in [
        ("one.txt --measured two.xml", ["noon", "night"]),
        ("days", ["a.demands", "b.csv"]),
        ("long.csv", ["1 May 9", "1 May 10"]),
        ("joined.csv", ["joined.csv", "part 2"]),
    ] {
        let series = desk.json(&attack(measured))["series"].take();
        let found: Vec<_> = series
            .as_array()
            .unwrap()
            .iter()
            .map(|matrix| (matrix["name"].as_str().unwrap(), matrix["traffic"].as_f64().unwrap()))
            .collect();
        assert_eq!(found, [(names[0], 1.0), (names[1], 2.0)]);
    }
    desk.write("bare.csv", "source,target,demand\n1,3,1\n3,1,1\n1,3,2\n3,1,2\n");
    desk.refuses(&attack("bare.csv"), 2, &["line 4", "a column named time"]);
}

#[test]
fn a_series_may_be_longer_than_a_topology() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,10\n");
    let rows: String = (0..65).map(|hour| format!("{hour},a,b,5,{}\n", "x".repeat(1 << 20))).collect();
    desk.write("seen.csv", format!("time,source,target,demand,remark\n{rows}"));
    let result = desk.json("traffic attack net.csv --measured seen.csv --within 10% --iterations 1");
    assert_eq!(result["series"].as_array().unwrap().len(), 65);
}

#[test]
fn a_text_that_would_be_copied_to_every_node_or_row_must_be_short() {
    let (desk, long) = (Desk::new(), "x".repeat(100_000));
    desk.write("long.graphml", ZOO.replace("1000", &long));
    desk.refuses("traffic attack long.graphml", 2, &["long.graphml", "defaults are longer than the limit of 64 KB"]);
    desk.write("zoo.graphml", ZOO);
    desk.write("seen.csv", format!("time,source,target,demand\n{long},1,2,5\n,2,3,1\n"));
    desk.refuses(
        "traffic attack zoo.graphml --measured seen.csv --within 5%",
        2,
        &["seen.csv, line 2", "limit of 256 bytes"],
    );
}
