//! Guesses a sound from what a track, a device or a drum is called.

use barwright_song::{Channel, Score, Span, Track};

/// General MIDI programs, from 0. The first that matches wins, so "bass clarinet" and "string bass" come out right.
/// A phrase matches at the start of a word, and one that ends in a space matches only whole words.
const PROGRAMS: &[(u8, &[&str])] = &[
    (45, &["pizz"]),
    (70, &["bassoon", "contrabassoon", "fagot", "bsn "]),
    (71, &["clarinet", "klarinet"]),
    (57, &["trombon", "posaune", "tuba ", "tubas ", "euphonium"]),
    (65, &["sax"]),
    (43, &["contrabass", "kontrabass", "contrebasse", "basses "]),
    (32, &["upright bass", "double bass", "acoustic bass", "string bass"]),
    (38, &["synth bass", "synthbass", "bass synth", "sub ", "subbass", "808 ", "303 ", "reese", "acid "]),
    (34, &["slap", "pick bass", "picked bass"]),
    (33, &["bass", "bajo ", "ベース", "贝斯"]),
    (4, &["rhodes", "wurl", "electric piano", "e piano", "epiano", "ep ", "tine"]),
    (6, &["harpsi", "cembalo", "clavecin"]),
    (7, &["clav ", "clavinet"]),
    (0, &["piano", "klavier", "grand ", "pno ", "ピアノ", "钢琴"]),
    (8, &["celest", "music box", "kalimba"]),
    (14, &["tubular", "chime"]),
    (9, &["glock", "bell"]),
    (11, &["vibra", "vibes "]),
    (12, &["marimba", "mallet"]),
    (13, &["xylo"]),
    (114, &["steel drum", "steel pan", "steelpan"]),
    (47, &["timp", "pauke"]),
    (19, &["church organ", "pipe organ"]),
    (16, &["organ ", "organs ", "orgel", "orgue", "hammond", "b3 "]),
    (21, &["accord", "harmonica", "harmonium", "bandoneon"]),
    (24, &["nylon", "classical guitar", "ukulele", "lute "]),
    (29, &["distort", "overdrive", "lead guitar", "dist "]),
    (27, &["electric guitar", "e guitar", "clean guitar", "strat "]),
    (25, &["guitar", "gitar", "gtr ", "banjo", "mandolin", "ギター", "吉他"]),
    (46, &["harp", "arpa "]),
    (48, &["violins", "violas", "cellos", "celli ", "violini "]),
    (42, &["cello", "violoncell", "vc "]),
    (40, &["violin", "viola", "violon", "fiddle", "geige", "vln ", "vla "]),
    (48, &["string", "streich", "cordes", "orchestra", "ストリングス", "弦乐"]),
    (68, &["oboe", "english horn", "cor anglais", "hautbois"]),
    (56, &["trumpet", "trompet", "cornet", "flugel"]),
    (61, &["brass"]),
    (60, &["horn"]),
    (75, &["pan flute", "pan pipe", "shakuhachi"]),
    (73, &["flute", "flauto", "flöte", "piccolo", "recorder", "whistle", "woodwind", "winds "]),
    (52, &["choir", "chor ", "voice", "vocal", "vox ", "soprano", "alto ", "tenor "]),
    (89, &["pad ", "pads ", "atmos", "drone", "ambien"]),
    (27, &["pluck", "arp ", "arps ", "arpegg"]),
    (80, &["square", "chip"]),
    (81, &["lead", "saw "]),
    (0, &["keys ", "keyboard"]),
    (90, &["synth", "poly"]),
];

/// General MIDI drum keys, in the same way.
const DRUMS: &[(u8, &[&str])] = &[
    (36, &["kick", "bass drum", "bassdrum", "bd "]),
    (37, &["rim", "side stick", "sidestick"]),
    (38, &["snare", "sd "]),
    (39, &["clap"]),
    (46, &["open hat", "open hi", "hat open", "hihat open", "open hh", "hh open"]),
    (42, &["hat ", "hats ", "hihat", "hh "]),
    (51, &["ride"]),
    (49, &["crash", "cymbal"]),
    (43, &["floor tom", "low tom"]),
    (50, &["high tom", "hi tom"]),
    (47, &["tom ", "toms "]),
    (54, &["tamb"]),
    (56, &["cowbell"]),
    (82, &["shaker"]),
];

fn look_up(table: &[(u8, &[&str])], name: &str) -> Option<u8> {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // A number may follow a word, as in "Pad2".
    let bare: Vec<&str> = words.iter().map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit())).collect();
    let text = format!(" {} | {} ", words.join(" "), bare.join(" "));
    let has =
        |phrase: &&str| if phrase.is_ascii() { text.contains(&format!(" {phrase}")) } else { text.contains(phrase) };
    table.iter().find(|(_, phrases)| phrases.iter().any(has)).map(|&(number, _)| number)
}

pub fn program(name: &str) -> Option<u8> {
    look_up(PROGRAMS, name)
}

pub fn is_drum_machine(device: &str) -> bool {
    let name = device.to_lowercase();
    ["drum", "battery", "groove agent"].iter().any(|word| name.contains(word)) && program(device).is_none()
}

/// The General MIDI drum for each key of `track`.
pub fn kit(score: &Score, track: &Track) -> [u8; 128] {
    let mut kit = std::array::from_fn(|key| key as u8);
    // A sampler with one drum in it is played on middle C, or its octave, where General MIDI has other things.
    if let Some(drum) = look_up(DRUMS, &track.name).filter(|_| track.is_kit())
        && let [first, rest @ ..] = &score.notes(track.id, Span::ALL)[..]
        && first.channel != Channel::DRUMS
        && first.key.number() % 12 == 0
        && rest.iter().all(|note| note.key == first.key)
    {
        kit[usize::from(first.key.number())] = drum;
    }
    for (key, name) in &track.drum_names {
        let slot = &mut kit[usize::from(key.number())];
        *slot = look_up(DRUMS, name).unwrap_or(*slot);
    }
    kit
}
