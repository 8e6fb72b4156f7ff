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
    if is_japanese(bytes) {
        return encoding_rs::SHIFT_JIS;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // The detector falls back on Western for a short word, but none of those has three accented letters in a row.
    let is_not_western = bytes.windows(3).any(|three| three.iter().all(|&byte| byte >= 0xc0));
    if guess == encoding_rs::WINDOWS_1252 && is_not_western { encoding_rs::WINDOWS_1251 } else { guess }
}

/// The detector is made for web pages. It needs more than a word, and takes half-width kana, which old Japanese
/// sequencers wrote, for a sign of something else.
fn is_japanese(bytes: &[u8]) -> bool {
    let Some(text) = encoding_rs::SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes) else {
        return false;
    };
    // Shift-JIS starts kana and the common kanji with bytes that other encodings hardly use.
    let is_telling = |c: char| {
        let mut utf8 = [0; 4];
        matches!(*encoding_rs::SHIFT_JIS.encode(c.encode_utf8(&mut utf8)).0, [0x81..=0x9f, _])
    };
    let is_voiced_kana = |pair| matches!(pair, ('ｶ'..='ﾄ' | 'ﾊ'..='ﾎ', 'ﾞ') | ('ﾊ'..='ﾎ', 'ﾟ'));
    text.chars().zip(text.chars().skip(1)).any(|(a, b)| is_voiced_kana((a, b)) || (is_telling(a) && is_telling(b)))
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
