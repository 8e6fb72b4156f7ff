//! An XML file as a flat list of its elements.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::refusal::{Result, refusal, refuse};

pub struct Element {
    pub tag: String,
    pub depth: usize,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// In the order that they open.
pub fn elements(text: &str) -> Result<Vec<Element>> {
    let (mut reader, mut elements, mut depth) = (Reader::from_str(text), Vec::new(), 0);
    loop {
        let event = reader.read_event().map_err(|_| {
            let read = text.bytes().take(reader.error_position() as usize);
            refusal!("line {} is not sound XML; export the file again", read.filter(|&byte| byte == b'\n').count() + 1)
        })?;
        match event {
            Event::Start(start) => {
                elements.push(element(&start, depth));
                depth += 1;
            }
            Event::Empty(start) => elements.push(element(&start, depth)),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => refuse!("the file is cut short; export it again"),
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}

fn element(start: &BytesStart, depth: usize) -> Element {
    let attributes = start.attributes().flatten().map(|attribute| {
        // Scripts that write maps often leave an ampersand bare.
        let value = quick_xml::escape::unescape(&attribute.value).unwrap_or_else(|_| attribute.value.clone());
        (attribute.key.as_ref().to_owned(), value.into_owned())
    });
    Element { tag: start.name().as_ref().to_owned(), depth, attributes: attributes.collect() }
}

/// Each element that is `wanted` and lies in no other such, followed by all that is inside it.
pub fn subtrees(elements: &[Element], wanted: impl Fn(&Element) -> bool) -> Vec<&[Element]> {
    let (mut found, mut rest) = (Vec::new(), elements);
    while let Some(start) = rest.iter().position(&wanted) {
        let inside = rest[start + 1..].iter().take_while(|next| next.depth > rest[start].depth).count();
        found.push(&rest[start..=start + inside]);
        rest = &rest[start + inside + 1..];
    }
    found
}
