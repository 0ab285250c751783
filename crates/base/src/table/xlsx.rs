//! The parts of an `.xlsx` that calamine does not give: hidden columns, and whether its formulas were calculated.

use std::io::{BufReader, Read, Seek};
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

#[derive(Default)]
pub(super) struct XlsxFacts {
    /// Whether it asks to be calculated on opening. Scripts write that, and 0 for the value of each formula.
    pub awaits_calculation: bool,
    /// By the sheet's name.
    pub hidden_columns: FxHashMap<String, Vec<Range<u32>>>,
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into())
}

fn is_set(tag: &BytesStart<'_>, name: &str) -> bool {
    attribute(tag, name).is_some_and(|value| value == "1" || value == "true")
}

/// Visits the elements of a member that come before any cell. One that cannot be read is left for calamine to refuse.
fn each_element(
    archive: &mut ZipArchive<impl Read + Seek>,
    member: &str,
    mut visit: impl FnMut(&str, &BytesStart<'_>),
) {
    let index = archive.file_names().position(|name| name.is_ok_and(|name| name.eq_ignore_ascii_case(member)));
    let Some(Ok(content)) = index.map(|index| archive.by_index(index)) else { return };
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().as_ref() {
                "sheetData" => return,
                name => visit(name, &tag),
            },
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

impl XlsxFacts {
    pub fn of(archive: &mut ZipArchive<impl Read + Seek>) -> XlsxFacts {
        let (mut facts, mut sheets, mut members) = (XlsxFacts::default(), Vec::new(), FxHashMap::default());
        each_element(archive, "xl/workbook.xml", |name, tag| match name {
            "sheet" => sheets.extend(attribute(tag, "name").zip(attribute(tag, "id"))),
            "calcPr" => facts.awaits_calculation = is_set(tag, "fullCalcOnLoad"),
            _ => {}
        });
        each_element(archive, "xl/_rels/workbook.xml.rels", |_, tag| {
            members.extend(attribute(tag, "Id").zip(attribute(tag, "Target")));
        });
        for (sheet, id) in sheets {
            let Some(target) = members.remove(&id) else { continue };
            let member = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), String::from);
            let hidden = facts.hidden_columns.entry(sheet).or_default();
            each_element(archive, &member, |name, tag| {
                let number = |name| attribute(tag, name)?.parse::<u32>().ok();
                let has_no_width = attribute(tag, "width").is_some_and(|width| width.parse() == Ok(0.0));
                if name == "col"
                    && (is_set(tag, "hidden") || has_no_width)
                    && let Some((first, last)) = number("min").zip(number("max"))
                {
                    hidden.push(first.saturating_sub(1)..last);
                }
            });
        }
        facts
    }
}
