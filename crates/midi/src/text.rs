//! Names and markers, for which MIDI declares no encoding.

use barwright_song::{Event, Message};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Each text is judged alone, as a file that has been through several hands mixes encodings.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let encoding = Encoding::for_bom(bytes).map_or_else(|| guess(bytes), |(encoding, _)| encoding);
    // Some programs write a C string, with whatever lay in their buffer after its end.
    encoding.decode(bytes).0.split('\0').next().unwrap_or_default().to_owned()
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    if std::str::from_utf8(bytes).is_ok() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// The text of a meta event.
pub(crate) fn of(event: &Event) -> String {
    if let Message::Meta(_, bytes) = &event.message { decode(bytes) } else { String::new() }
}

/// The song's title, if the first track's name is one and not a program's word for that track.
pub(crate) fn title(name: &Event) -> Option<String> {
    const STOCK_NAMES: [&str; 8] =
        ["", "conductor", "conductor track", "control track", "tempo", "tempo track", "track 0", "untitled"];
    let name = of(name).trim().to_owned();
    (!STOCK_NAMES.contains(&name.to_lowercase().as_str())).then_some(name)
}
