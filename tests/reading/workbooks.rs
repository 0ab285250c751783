//! Workbooks as people lay them out.

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::support::Desk;
use crate::{SHORT, archive, assert_refused, hub_and_tower, read};

/// Cells between commas, as numbers where they are.
fn workbook(rows: &str, change: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for (row, cells) in (0..).zip(rows.lines()) {
        for (column, cell) in (0..).zip(cells.split(',')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    change(sheet);
    book.save_to_buffer().unwrap()
}

fn merge(sheet: &mut Worksheet, rows: [u32; 2], columns: [u16; 2], text: &str) {
    sheet.merge_range(rows[0], columns[0], rows[1], columns[1], text, &Format::new()).unwrap();
}

const TABLE: &str = "id,type,lon,lat,key\nH,hub,9.25,45.5,secret-1\nT,tower,9.26,45.51,secret-2";

#[test]
fn a_merged_cell_holds_for_each_of_its_rows() {
    let book = workbook(TABLE, |sheet| merge(sheet, [1, 2], [1, 1], "hub"));
    assert!(read("s.xlsx", book, |_| {}).unwrap().iter().all(|site| site.1));
    let book = workbook("\n,,Deg,Min,Sec,Deg,Min,Sec\nH,hub,45,30,0,9,15,0\nT,,45,30,36,9,15,36", |sheet| {
        merge(sheet, [0, 1], [0, 0], "Site ID");
        merge(sheet, [0, 1], [1, 1], "Type");
        merge(sheet, [0, 0], [2, 4], "Latitude");
        merge(sheet, [0, 0], [5, 7], "Longitude");
    });
    assert_eq!(read("s.xlsx", book, |_| {}), hub_and_tower());
}

#[test]
fn a_row_of_totals_is_no_site() {
    for totals in ["Total,,,,2", "Grand total,,18.51,91.01,2", "Summe:,,9.255,45.505"] {
        assert_eq!(
            read("s.xlsx", workbook(&format!("{TABLE}\n{totals}"), |_| {}), |_| {}),
            hub_and_tower(),
            "{totals}"
        );
    }
    assert_eq!(read("s.csv", format!("{TABLE}\nTotal,,9.27,45.5"), |_| {}).unwrap().len(), 3);
    assert_refused(read("s.csv", format!("{TABLE}\nTotal,tower,,"), |_| {}), "'Total'");
}

#[test]
fn an_error_or_a_placeholder_is_no_value() {
    assert_refused(read("s.csv", TABLE.replace("tower", "#REF!"), |_| {}), "line 3: a cell holds the error #REF!");
    let with = |column: u16, formula: Formula| {
        let book = workbook(&TABLE.replace("key", "demand"), |sheet| {
            _ = sheet.write(2, 4, 1).unwrap().write(2, column, formula).unwrap()
        });
        read("s.xlsx", book, |_| {})
    };
    assert_refused(with(0, Formula::new("=NA()").set_result("#N/A")), "the error #N/A");
    assert_refused(with(4, Formula::new("=3*4")), "saved without its value");
    assert_eq!(with(4, Formula::new("=3*4").set_result("12")), hub_and_tower());
}

fn open_document(columns: &str, attributes_of_hub: &str) -> Vec<u8> {
    let cell = |text: &str| match text {
        "tower" if attributes_of_hub.contains("spanned") => "<table:covered-table-cell/>".into(),
        _ => {
            let more = if text == "hub" { attributes_of_hub } else { "" };
            format!("<table:table-cell office:value-type=\"string\" {more}><text:p>{text}</text:p></table:table-cell>")
        }
    };
    let row =
        |line: &str| format!("<table:table-row>{}</table:table-row>", line.split(',').map(cell).collect::<String>());
    let rows: String = TABLE.lines().map(row).collect();
    let content =
        format!("<office:spreadsheet><table:table table:name=\"S\">{columns}{rows}</table:table></office:spreadsheet>");
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    archive(&[("mimetype", kind), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)])
}

#[test]
fn an_open_document_has_merged_cells_and_errors_too() {
    assert!(
        read("s.ods", open_document("", "table:number-rows-spanned=\"2\""), |_| {}).unwrap().iter().all(|site| site.1)
    );
    assert_refused(read("s.ods", open_document("", "calcext:value-type=\"error\""), |_| {}), "holds the error");
}

#[test]
fn hidden_columns_stay_out_of_the_results() {
    let desk = Desk::new();
    desk.write("shown.xlsx", workbook(TABLE, |_| {}));
    desk.write(
        "s.xlsx",
        workbook(TABLE, |sheet| _ = sheet.set_column_hidden(1).unwrap().set_column_hidden(4).unwrap()),
    );
    let columns =
        "<table:table-column table:number-columns-repeated=\"4\"/><table:table-column table:visibility=\"collapse\"/>";
    desk.write("s.ods", open_document(columns, ""));
    desk.write("t.csv", "id,lon,lat\nU,9.27,45.5\n");
    for (number, (input, name)) in
        [("shown.xlsx", "shown"), ("s.xlsx", "s"), ("s.ods", "s"), ("t.csv --hub-file s.xlsx", "t")]
            .into_iter()
            .enumerate()
    {
        desk.json(&format!("design {input} --out {number} {SHORT}"));
        assert_eq!(desk.read(&format!("{number}/{name}.geojson")).contains("secret"), number == 0, "{input}");
    }
}
