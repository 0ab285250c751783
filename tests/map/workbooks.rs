//! Sites in workbooks.

use std::io::{Cursor, Write};
use std::path::Path;

use ringwright::fibre::Scenario;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use crate::features;
use crate::library::{read_instance, read_instance_with};
use crate::support::Desk;
use crate::tables::sites;

const FIRST: &str = "--iterations 200 --threads 1";

/// A hub 7 and a tower 12, under a title and from column B.
fn add_masts<'b>(book: &'b mut Workbook, name: &str) -> &'b mut Worksheet {
    let sheet = book.add_worksheet().set_name(name).unwrap();
    sheet.write(0, 0, "Masts, spring survey").unwrap();
    sheet.write_row(2, 1, ["Site ID", "Longitude", "Latitude"]).unwrap();
    sheet.write_row(3, 1, [7.0, 0.0, 0.0]).unwrap().write_row(5, 1, [12.0, 0.01, 0.0]).unwrap()
}

fn archive(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn open_document(rows: &str) -> Vec<u8> {
    let content =
        format!("<office:spreadsheet><table:table table:name=\"Masts\">{rows}</table:table></office:spreadsheet>");
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    archive(&[("mimetype", kind), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)])
}

fn open_document_row(attributes: &str, cells: &[&str]) -> String {
    let cell =
        |text| format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>");
    let (cells, rest) =
        (cells.iter().map(cell).collect::<String>(), "<table:table-cell table:number-columns-repeated=\"16000\"/>");
    format!("<table:table-row {attributes}>{cells}{rest}</table:table-row>")
}

#[test]
fn cells_are_read_as_the_spreadsheet_shows_them() {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    book.add_worksheet().write(0, 0, "Read me first").unwrap();
    add_masts(&mut book, "Old").set_hidden(true);
    let (sheet, date) = (add_masts(&mut book, "Masts"), ExcelDateTime::from_ymd(2024, 2, 29).unwrap());
    sheet.write(5, 2, Formula::new("=C4+0.02").set_result("0.02")).unwrap();
    sheet.write(2, 4, "Built").unwrap();
    sheet.write_with_format(5, 4, date, &Format::new().set_num_format("dd/mm/yyyy")).unwrap();
    // 0°30' as a span of hours.
    for row in [3, 5] {
        sheet.write_with_format(row, 3, 0.5 / 24.0, &Format::new().set_num_format("[h]:mm:ss")).unwrap();
    }
    // Exports often have the wrong ending.
    desk.write("s.XLS", book.save_to_buffer().unwrap());
    desk.json(&format!("design s.XLS --hub 7 {FIRST}"));
    let tower = &features(&desk, "ringwright-out/s.geojson", "Point")[1];
    assert_eq!([&tower["properties"]["id"], &tower["properties"]["Built"]], ["12", "2024-02-29"]);
    assert_eq!(tower["geometry"]["coordinates"], serde_json::json!([0.02, 0.5]));
}

#[test]
fn one_of_several_fitting_sheets_is_chosen_by_name() {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    add_masts(&mut book, "North");
    add_masts(&mut book, "South").write(5, 2, "east").unwrap();
    book.add_worksheet()
        .set_name("Hubs")
        .unwrap()
        .write_row_matrix(0, 0, [["id", "lon", "lat"], ["7", "0", "0"]])
        .unwrap();
    desk.write("s.xlsx", book.save_to_buffer().unwrap());
    desk.refuses("design s.xlsx", 2, &["North, South, Hubs", "--sites-layer"]);
    desk.refuses("design s.xlsx --sites-layer West", 2, &["no sheet 'West'"]);
    desk.refuses("design s.xlsx --sites-layer South", 2, &["row 6 of the sheet 'South'", "'east'"]);
    let both = format!("design s.xlsx --sites-layer north --hub-file s.xlsx --hub-layer Hubs {FIRST}");
    assert_eq!(desk.json(&both)["total"], 2224);
}

#[test]
fn a_formula_without_its_value_is_named() {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    add_masts(&mut book, "Masts").set_formula_result_default("").write(5, 2, Formula::new("=C4+0.01")).unwrap();
    // With its type, the empty result would be an empty text. Openpyxl writes none.
    let mut saved = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    let count = saved.len();
    let member = |index| {
        let file = saved.by_index(index).unwrap();
        let name = file.enclosed_name().unwrap().display().to_string();
        (name, std::io::read_to_string(file).unwrap().replace(" t=\"str\"", ""))
    };
    let members: Vec<_> = (0..count).map(member).collect();
    desk.write("s.xlsx", archive(&members.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>()));
    desk.refuses("design s.xlsx --hub 7", 2, &["row 6", "formula", "save it again"]);
}

#[test]
fn an_open_document_is_read_despite_its_empty_styled_rows() {
    let desk = Desk::new();
    let rows = [["id", "lon", "lat"], ["H", "0", "0"], ["T", "0.01", "0"]].map(|cells| open_document_row("", &cells));
    desk.write(
        "s.ods",
        open_document(&(rows.concat() + &open_document_row("table:number-rows-repeated=\"1048000\"", &[]))),
    );
    assert_eq!(desk.json(&format!("design s.ods --hub H {FIRST}"))["total"], 2224);
}

#[test]
fn workbooks_past_a_limit_are_refused() {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    add_masts(&mut book, "Masts").write(1_048_575, 16_383, "stray").unwrap();
    desk.write("sparse.xlsx", book.save_to_buffer().unwrap());
    desk.refuses("design sparse.xlsx", 2, &["limit of 10000000 cells"]);
    desk.write("repeated.ods", open_document(&open_document_row("table:number-rows-repeated=\"1000000\"", &["x"; 50])));
    desk.refuses("design repeated.ods", 2, &["limit"]);
    // A member's size is 22 bytes into its own header, and 24 into its entry in the directory.
    for (size, cause) in [(1u32 << 30, "limit of 512 MB"), (10, "damaged")] {
        let mut bytes = archive(&[("xl/workbook.xml", &" ".repeat(100_000))]);
        let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        [22, entry + 24].into_iter().for_each(|at| bytes[at..at + 4].copy_from_slice(&size.to_le_bytes()));
        desk.write("packed.xlsx", bytes);
        desk.refuses("design packed.xlsx", 2, &[cause]);
    }
    desk.write("text.xlsx", "id,lon,lat\n");
    desk.refuses("design text.xlsx", 2, &["no workbook", ".csv"]);
}

#[test]
fn an_open_document_is_measured_whatever_fills_it() {
    let desk = Desk::new();
    let repeated = |text: &str| open_document_row("table:number-rows-repeated=\"1000000\"", &[&text.repeat(1000)]);
    let formatted = "<table:table-cell table:number-columns-repeated=\"16000\"/><table:table-cell/>";
    for (rows, cause) in [
        (repeated(" "), "more text than the limit"),
        (repeated("&amp;"), "more text than the limit"),
        (repeated("<text:tab/>"), "more text than the limit"),
        (format!("<table:table-row>{formatted}</table:table-row>").repeat(2000), "more formatted cells than the limit"),
        ("<table:table/>".into(), "a table lies inside another"),
    ] {
        desk.write("s.ods", open_document(&rows));
        desk.refuses("design s.ods", 2, &[cause]);
    }
}

/// The container of an `.xls`: a header, the table of sectors, the directory, and these records in eight sectors.
fn compound_file(records: &[u8]) -> Vec<u8> {
    let words = |words: &[i32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let padded = |bytes: &[u8], with: u8, width: usize| [bytes, &vec![with; width - bytes.len()]].concat();
    let entry = |name: &str, kind: u8, child: i32, sector: i32, size: i32| {
        let name: Vec<u8> = name.bytes().chain([0]).flat_map(|letter| [letter, 0]).collect();
        let links = [vec![name.len() as u8, 0, kind, 1], words(&[-1, -1, child])].concat();
        [padded(&name, 0, 64), padded(&links, 0, 52), words(&[sector, size, 0])].concat()
    };
    let mark = padded(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0, 24);
    let header = [mark, words(&[0x3_003e, 0x9_fffe, 6, 0, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0])].concat();
    let sectors = words(&[-3, -2, 3, 4, 5, 6, 7, 8, 9, -2]);
    let directory =
        [entry("Root Entry", 5, 1, -2, 0), entry("Workbook", 2, -1, 2, 4096), entry("", 0, -1, 0, 0).repeat(2)];
    [padded(&header, 0xff, 512), padded(&sectors, 0xff, 512), directory.concat(), padded(records, 0, 4096)].concat()
}

#[test]
fn a_shared_text_that_is_cut_short_is_an_error_and_no_panic() {
    let desk = Desk::new();
    // The record ends where the text says that the count of its styles follows.
    desk.write("s.xls", compound_file(&[0xfc, 0, 11, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 8]));
    let ran = desk.run("design s.xls");
    assert_eq!((ran.status, &*ran.stderr), (Some(2), "error: s.xls: the file is damaged; save or export it again\n"));
}

/// PROJ and openpyxl made the workbook from the table.
#[test]
fn the_example_workbook_in_a_national_grid_holds_the_example_town() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/town");
    let town = sites(&read_instance(folder.join("town.csv")).unwrap());
    let mut options = Scenario::default();
    options.crs = Some("EPSG:2154".into());
    options.hub = town.iter().filter(|site| site.1).map(|site| site.0.clone()).collect();
    assert_eq!(sites(&read_instance_with(folder.join("masts.xlsx"), &options).unwrap()), town);
}

#[test]
#[ignore = "needs GDAL"]
fn workbooks_from_gdal_hold_the_same_sites() {
    let desk = crate::town(20, 2);
    let town = sites(&read_instance(desk.path("town.csv")).unwrap());
    for name in ["town.xlsx", "town.ods"] {
        let mut convert = std::process::Command::new("ogr2ogr");
        convert.args([name, "town.csv", "-oo", "AUTODETECT_TYPE=YES"]).current_dir(desk.path(""));
        assert!(convert.status().unwrap().success());
        assert_eq!(sites(&read_instance(desk.path(name)).unwrap()), town, "{name}");
    }
}
