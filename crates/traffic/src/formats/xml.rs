//! XML as a tree of elements, each with its place in the file.

use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::Error;

/// Real files nest five deep, and drawing programs' a dozen.
const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub(super) struct Element {
    name: String,
    /// Where it ends its opening tag, in bytes.
    pub offset: usize,
    attributes: Vec<(String, String)>,
    pub text: String,
    children: Vec<Element>,
}

impl Element {
    fn open(tag: &BytesStart<'_>, offset: usize) -> Result<Element, quick_xml::Error> {
        let mut element = Element { name: tag.local_name().as_ref().into(), offset, ..Element::default() };
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.attributes.push((attribute.key.as_ref().into(), value.into()));
        }
        Ok(element)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Element> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

fn parse(reader: &mut Reader<&[u8]>) -> Result<Element, Box<dyn std::error::Error>> {
    let (mut open, mut parents) = (Element::default(), Vec::new());
    loop {
        let event = reader.read_event()?;
        let offset = reader.buffer_position() as usize;
        match event {
            Event::Start(_) if parents.len() == MAX_DEPTH => {
                return Err(format!("elements nest deeper than the limit of {MAX_DEPTH}").into());
            }
            Event::Start(tag) => parents.push(std::mem::replace(&mut open, Element::open(&tag, offset)?)),
            Event::Empty(tag) => open.children.push(Element::open(&tag, offset)?),
            Event::End(_) => {
                let closed = std::mem::replace(&mut open, parents.pop().ok_or("a tag is closed but never opened")?);
                open.children.push(closed);
            }
            Event::Text(text) => open.text += &text.xml10_content(),
            Event::CData(text) => open.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                open.text += &quick_xml::escape::unescape(&format!("&{};", name.xml10_content()))?
            }
            Event::Eof if parents.is_empty() => return Ok(open),
            Event::Eof => return Err(format!("the file ends inside <{}>", open.name).into()),
            _ => {}
        }
    }
}

/// The document, as an element that holds the root.
pub(super) fn read(path: &Path, text: &str) -> Result<Element, Error> {
    let mut reader = Reader::from_str(text);
    parse(&mut reader).map_err(|error| fault_at(path, text, reader.buffer_position() as usize, error.to_string()))
}

/// An error at so many bytes into a file.
pub(super) fn fault_at(path: &Path, text: &str, offset: usize, cause: String) -> Error {
    Error::at_line(path, 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), cause)
}

/// The line of any element of the text.
pub(super) fn line_finder(text: &str) -> impl Fn(&Element) -> usize + use<> {
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    move |element| 1 + breaks.partition_point(|&at| at < element.offset)
}
