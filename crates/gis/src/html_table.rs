//! The attributes that ArcGIS and other exporters write into a placemark's description, as a table in HTML.

/// The text of some HTML, without its tags.
fn text_of(html: &str) -> String {
    let pieces = html.split('<').map(|piece| piece.split_once('>').map_or("", |(_, text)| text));
    let text = pieces.collect::<String>().replace("&nbsp;", " ");
    let text = quick_xml::escape::unescape(&text).map_or_else(|_| text.clone(), String::from);
    // ArcGIS writes this for no value.
    if text.trim() == "<Null>" { String::new() } else { text.trim().into() }
}

/// The pieces of `html` that start at one of these tags, each up to the next.
fn split_at<'h>(html: &'h str, tags: &[&str]) -> Vec<&'h str> {
    let is_tag = |rest: &str| {
        let name = rest.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        tags.iter().any(|tag| tag.eq_ignore_ascii_case(name))
    };
    let starts = html.match_indices('<').map(|(at, _)| at).filter(|&at| is_tag(&html[at + 1..]));
    let marks: Vec<usize> = starts.chain([html.len()]).collect();
    marks.windows(2).map(|ends| &html[ends[0]..ends[1]]).collect()
}

/// Each row of two cells, as a name and its value.
pub(super) fn named_rows(html: &str) -> Vec<(String, String)> {
    let pair = |row: &str| match split_at(row, &["td", "th", "table"])[..] {
        [name, value] => {
            let value = value.find("</t").or(value.find("</T")).map_or(value, |end| &value[..end]);
            Some((text_of(name).trim_end_matches(':').to_string(), text_of(value))).filter(|row| !row.0.is_empty())
        }
        _ => None,
    };
    split_at(html, &["tr"]).into_iter().filter_map(pair).collect()
}
