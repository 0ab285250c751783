//! Positions are right, or refused.

use ringwright::Source;
use ringwright::fibre::{Instance, Scenario, Site};

use crate::support::Desk;
use crate::{ROAD, SHORT, assert_refused, hub_and_tower, layer, read, road, sites};

fn in_system(text: &str, crs: &str, choose: impl FnOnce(&mut Scenario)) -> Result<crate::Sites, String> {
    read("s.csv", text, |scenario| {
        (scenario.crs, scenario.hub) = (Some(crs.into()), vec!["H".into()]);
        choose(scenario);
    })
}

#[test]
fn coordinates_are_found_under_more_names_and_in_more_parts() {
    for (header, hub, tower) in [
        ("Latitud,Longitud", "45.5,9.25", "45.51,9.26"),
        ("Sitelat,Sitelng", "45.5,9.25", "45.51,9.26"),
        ("lat,lon\n#loc+code,#loc+type,#geo+lat,#geo+lon", "45.5,9.25", "45.51,9.26"),
        ("lat,lon\n,,(deg),(deg)", "45.5,9.25", "45.51,9.26"),
        ("Latitude,,,Longitude\n,,Deg,Min,Sec,Deg,Min,Sec", "45,30,0,9,15,0", "45,30,36,9,15,36"),
        ("Lat deg,Min,Sec,Lon deg,Min,Sec", "45,30,0,9,15,0", "45,30,36,9,15,36"),
        (
            "lat_deg,lat_min,lat_total_sec,lat_sec,lon_deg,lon_min,lon_sec",
            "45,30,163800,0,9,15,0",
            "45,30,163836,36,9,15,36",
        ),
        ("Latitude (ddmmss),Longitude (dddmmss)", "453000,0091500", "453036N,91536.0E"),
        ("lat (ddmm.mm),lon (dddmm.mm)", "4530,915", "4530.6,915.6"),
        ("lat (dd.mmss),lon (dd.mmss)", "45.3,9.15", "45.3036,9.1536"),
    ] {
        let text = format!("id,type,{header}\nH,hub,{hub}\nT,tower,{tower}\n");
        assert_eq!(read("s.csv", text, |_| {}), hub_and_tower(), "{header}");
    }
    let grouped = "Site ID,Type,Coordinates,\n,,Latitude,Longitude\nH,hub,45.5,9.25\nT,,45.51,9.26\n";
    assert_eq!(read("s.txt", grouped, |_| {}), hub_and_tower());
    assert_refused(read("s.csv", "id,type,lat,lon\nH,hub,453000,91500\n", |_| {}), "(ddmmss)");
    assert_refused(read("s.csv", "id,type,lat,lon\nA,,none,unknown\nH,hub,45,9\n", |_| {}), "line 2");
}

#[test]
fn a_stray_site_is_refused_unless_it_is_meant() {
    let text = "id,type,lon,lat\nH,hub,9.25,45.5\nT,,9.26,45.51\n";
    assert_refused(read("s.csv", format!("{text}Z,,0,0\n"), |_| {}), "0, 0 or not a number for 'Z'");
    assert_eq!(read("s.csv", format!("{text}Z,,0,0\n"), |scenario| scenario.skip_unplaced = true), hub_and_tower());
    assert_refused(read("s.csv", format!("{text}Z,,12,45.5\n"), |_| {}), "far from the other sites: Z");
    assert_eq!(
        read("s.csv", format!("{text}Z,,12,45.5\n"), |scenario| scenario.trust_positions = true).unwrap().len(),
        3
    );
    assert_refused(in_system("id,x,y\nH,700000,6600000\nZ,0,0\n", "2154", |_| {}), "0, 0 or not a number for 'Z'");
    let desk = Desk::new();
    desk.write("s.csv", sites([500.0, 1500.0]));
    desk.write("w.geojson", layer(&[road(ROAD)]));
    let design = format!("design s.csv --streets w.geojson --objective cable {SHORT}");
    desk.refuses(&design, 2, &["T (1500 m)", "--max-join"]);
    assert_eq!(desk.json(&format!("{design} --max-join 2km"))["total"], 4000);
}

#[test]
fn lengths_are_not_taken_for_degrees() {
    for text in ["x_km,y_km\nH,hub,1,1\nT,,1.2,1.3", "x,y\nH,hub,0,0\nT,,60,80", "x,y\nH,hub,1,1\nT,,4.5,5"] {
        assert_refused(read("s.csv", format!("id,type,{text}"), |_| {}), "look like lengths");
    }
    assert_eq!(read("s.csv", "id,type,x,y\nH,hub,9.25,45.5\nT,,9.26,45.51", |_| {}), hub_and_tower());
    assert_eq!(in_system("id,X (km),Y (km)\nH,700,6600\n", "2154", |_| {}).unwrap()[0].2, [300_000, 4_650_000]);
}

#[test]
fn where_x_points_north_the_order_is_shown_or_asked_for() {
    let poland = "id,X,Y\nH,459309.21,500000\n";
    assert_refused(in_system(poland, "2180", |_| {}), "X is the northing");
    let chosen = in_system(poland, "2180", |scenario| {
        (scenario.lon_column, scenario.lat_column) = (Some("Y".into()), Some("X".into()))
    });
    assert_eq!(chosen.unwrap()[0].2, [1_900_000, 5_200_000]);
    // An easting of this zone starts with 25.
    for row in ["6670000,25500000", "25500000,6670000"] {
        assert_eq!(in_system(&format!("id,x,y\nH,{row}\n"), "3879", |_| {}).unwrap()[0].2[0], 2_500_000);
    }
}

#[test]
fn a_datum_is_shifted_or_refused() {
    // PROJ 9.1 puts this at 127° E, 37.5° N.
    let korea = "id,easting,northing\nH,199930.28,444198.85\n";
    assert_eq!(in_system(korea, "5174", |_| {}).unwrap()[0].2, [12_700_000, 3_750_000]);
    assert_ne!(in_system(korea, "5174", |scenario| scenario.defaults = Some(2)).unwrap()[0].2[1] / 100, 37_500);
    let taiwan = "id,easting,northing\nH,250000,2700000\n";
    assert_refused(in_system(taiwan, "3828", |_| {}), "no shift to WGS 84 is known");
    assert_eq!(in_system(taiwan, "3828", |scenario| scenario.trust_positions = true).unwrap()[0].2[0], 12_100_000);
}

#[test]
fn a_shift_that_is_bound_to_a_system_counts() {
    let system = |name: &str| {
        format!(
            r#"GEOGCRS["{name}",DATUM["{name}",ELLIPSOID["GRS 1980",6378137,298.257222101]],CS[ellipsoidal,2],ANGLEUNIT["degree",0.0174532925199433]]"#
        )
    };
    // At longitude 0 on the equator, Y points east and Z north; 3.6 seconds are a thousandth of a degree.
    for (method, parameters, expected) in [
        (
            "Geocentric translations",
            r#"PARAMETER["Y-axis translation",111.32],PARAMETER["Z-axis translation",-221.15]"#,
            [100, -200],
        ),
        (
            "Position Vector transformation",
            r#"PARAMETER["Z-axis rotation",3.6],PARAMETER["Scale difference",1.000001]"#,
            [100, 0],
        ),
        ("Coordinate Frame rotation", r#"PARAMETER["Z-axis rotation",3.6],PARAMETER["Scale difference",1]"#, [-100, 0]),
    ] {
        let (source, target) = (system("own"), system("WGS 84"));
        let shift =
            format!(r#"ABRIDGEDTRANSFORMATION["t",METHOD["{method}"],PARAMETER["X-axis translation",0],{parameters}]"#);
        let crs = format!("BOUNDCRS[SOURCECRS[{source}],TARGETCRS[{target}],{shift}]");
        assert_eq!(in_system("id,lon,lat\nH,0,0\n", &crs, |_| {}).unwrap()[0].2, expected, "{method}");
    }
}

#[test]
fn a_site_that_is_gone_is_left_out_and_row_numbers_are_no_ids() {
    let text =
        "id,type,lon,lat,status\nH,hub,9.25,45.5,live\nold,hub,9.26,45.5,Decommissioned\nT,,9.26,45.51,planned\n";
    assert_eq!(read("s.csv", text, |_| {}), hub_and_tower());
    let hubs = Source::bytes("hubs.csv", "fid,lon,lat\n1,9.25,45.5\n");
    let both = read("s.csv", "fid,lon,lat\n1,9.26,45.51\n", |scenario| scenario.hub_file = Some(hubs)).unwrap();
    assert_eq!(both.iter().map(|site| (&*site.0, site.1)).collect::<Vec<_>>(), [("1", false), ("hub-1", true)]);
}

#[test]
fn a_column_called_demand_counts() {
    let demand = |column: Option<&str>| {
        let mut scenario =
            Scenario::new(Source::bytes("s.csv", "id,type,lon,lat,Demand\nH,hub,3,47,\nT,,3.01,47,12\n"));
        scenario.demand_column = column.map(String::from);
        Instance::read(&scenario).unwrap().demand(Site(1))
    };
    assert_eq!([demand(None), demand(Some("none"))], [12, 1]);
}
