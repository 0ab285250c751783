//! Topologies as people save them, and the messages for those that cannot be used.

use ringwright::traffic::{Settings, read_problem};

use crate::support::Desk;

/// Each link as `source>target=capacity`, sorted.
fn links(name: &str, text: &str) -> String {
    let desk = Desk::new();
    let problem =
        read_problem(&desk.write(name, text), &Settings::default()).unwrap_or_else(|error| panic!("{text}: {error}"));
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
