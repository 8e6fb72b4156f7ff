//! Encodings, entities and escapes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::tag::Scanner;

/// The text of a document, with its declaration changed to say UTF-8 if it said otherwise.
pub fn decode(bytes: Vec<u8>) -> String {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declared = declared_encoding(&head).and_then(|label| Encoding::for_label(head[label].as_bytes()));
    let encoding = match (Encoding::for_bom(&bytes), &bytes[..]) {
        (Some((encoding, _)), _) => encoding,
        (None, [b'<', 0, ..]) => UTF_16LE,
        (None, [0, b'<', ..]) => UTF_16BE,
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        _ => declared.map_or(UTF_8, Encoding::output_encoding),
    };
    let mut text = if encoding == UTF_8 {
        String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
    } else {
        encoding.decode(&bytes).0.into_owned()
    };
    if let Some(label) = declared_encoding(&text).filter(|label| !text[label.clone()].eq_ignore_ascii_case("utf-8")) {
        text.replace_range(label, "UTF-8");
    }
    text
}

fn declared_encoding(text: &str) -> Option<std::ops::Range<usize>> {
    let rest = text.trim_start_matches('\u{feff}').trim_start().strip_prefix("<?")?;
    let found = Scanner::new(rest).find(|attribute| attribute.name == "encoding")?;
    let end = text.len() - rest.len() + found.whole.end - 1;
    Some(end - found.value.len()..end)
}

pub fn attribute(raw: &str) -> Cow<'_, str> {
    if raw.bytes().any(|byte| byte == b'&' || byte < b' ') {
        Cow::Owned(unescape(&raw.replace("\r\n", " ").replace(['\t', '\n', '\r'], " ")))
    } else {
        Cow::Borrowed(raw)
    }
}

/// Character data, without the markup in it.
pub fn content(raw: &str) -> String {
    let raw = raw.replace("\r\n", "\n");
    let (mut text, mut rest) = (String::new(), raw.as_str());
    while let Some((before, markup)) = rest.split_once('<') {
        text += &unescape(before);
        let literal = markup.strip_prefix("![CDATA[").and_then(|data| data.split_once("]]>"));
        text += literal.map_or("", |(data, _)| data);
        let end = if markup.starts_with("!--") { "-->" } else { ">" };
        rest = literal.or_else(|| markup.split_once(end)).map_or("", |(_, after)| after);
    }
    text + &unescape(rest)
}

/// An entity that is not known stays as it is written.
fn unescape(raw: &str) -> String {
    let mut parts = raw.split('&');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (first, rest) =
            part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))).unwrap_or(('&', part));
        text.push(first);
        text += rest;
    }
    text
}

/// HTML's names for the characters from U+00A0 on. Studio One writes them in metadata.
const LATIN_1: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn \
    sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde \
    Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde \
    Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil \
    egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave \
    uacute ucirc uuml yacute thorn yuml";
const OTHER_NAMES: &str = "amp lt gt quot apos ndash mdash lsquo rsquo ldquo rdquo bull hellip trade euro OElig oelig";
const OTHER_CHARACTERS: &str = "&<>\"'–—‘’“”•…™€Œœ";

fn entity(name: &str) -> Option<char> {
    if let Some(number) = name.strip_prefix('#') {
        let code = number.strip_prefix(['x', 'X']).map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
        return char::from_u32(code.ok()?);
    }
    let mut known = OTHER_NAMES.split(' ').zip(OTHER_CHARACTERS.chars()).chain(LATIN_1.split(' ').zip('\u{a0}'..));
    known.find(|(known, _)| *known == name).map(|(_, character)| character)
}

/// For double quotes or character data. What XML cannot hold in any form is left out.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(character)),
            ..' ' | '\u{fffe}' | '\u{ffff}' => {}
            _ => escaped.push(character),
        }
    }
    escaped
}
