//! metadata.xml: title, artist and the like.

use barwright_song::Info;

use crate::notices::Notices;
use crate::xml::{Document, escape};

/// In the order of MetaData.xsd.
const FIELDS: &str =
    "Title Artist Album OriginalArtist Composer Songwriter Producer Arranger Year Genre Copyright Website Comment";

/// There is none if it is not XML at all.
pub fn read(bytes: Vec<u8>) -> Option<Info> {
    let document = Document::parse(bytes).ok()?;
    let fields = document.children(Document::ROOT).map(|node| (document.name(node).to_owned(), document.content(node)));
    Some(fields.filter(|(_, text)| !text.trim().is_empty()).collect())
}

/// A field that the schema lacks is written only if the source had it.
pub fn write(info: &Info, source: &Info, notices: &mut Notices) -> String {
    let others = info.keys().map(String::as_str).filter(|name| !FIELDS.split(' ').any(|field| field == *name));
    let (carried, lost): (Vec<_>, Vec<_>) = others.partition(|name| source.contains_key(*name));
    if !lost.is_empty() {
        notices.add(None, None, format!("a DAWproject has no place for the song's {}", lost.join(", ")));
    }
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n<MetaData>\n".to_owned();
    for (name, value) in FIELDS.split(' ').chain(carried).filter_map(|name| info.get_key_value(name)) {
        text += &format!("    <{name}>{}</{name}>\n", escape(value));
    }
    text + "</MetaData>\n"
}
