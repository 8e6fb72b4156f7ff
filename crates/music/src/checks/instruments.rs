//! What real instruments can play, and which one a track is meant for.

use std::ops::RangeInclusive;

use barwright_song::{Control, Score, Target, Track};

use self::Family::{Bowed, Fretted, Keyboard, Struck, Voice, Wind};
use crate::refusal::{Result, refusal};
use crate::{select, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Wind,
    Voice,
    Bowed,
    Fretted,
    Keyboard,
    Struck,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instrument {
    pub name: &'static str,
    pub family: Family,
    /// At sounding pitch, for a professional.
    pub range: RangeInclusive<u8>,
    /// How many notes one player can sound at once.
    pub most_notes: usize,
    /// Several players, who can divide a chord and breathe in turn.
    pub is_section: bool,
}

/// Its names (the first is ours, and a `*` marks a section), family, lowest and highest keys, most notes at once, and
/// General MIDI programs from 0.
type Row = (&'static str, Family, u8, u8, usize, &'static [u8]);

const TABLE: &[Row] = &[
    ("piccolo,picc,ottavino,piccolo flute", Wind, 74, 108, 1, &[72]),
    ("flute,flauto,flöte,flûte,fl,*flauti", Wind, 59, 98, 1, &[73]),
    ("alto flute", Wind, 55, 91, 1, &[]),
    ("bass flute", Wind, 48, 84, 1, &[]),
    ("recorder", Wind, 60, 98, 1, &[74]),
    ("oboe,hautbois,ob,*oboi", Wind, 58, 93, 1, &[68]),
    ("english horn,cor anglais", Wind, 52, 84, 1, &[69]),
    ("clarinet,clarinetto,klarinette,clarinette,clar,cl", Wind, 50, 94, 1, &[71]),
    ("bass clarinet", Wind, 34, 79, 1, &[]),
    ("bassoon,fagotto,fagott,basson,bsn,*fagotti", Wind, 34, 76, 1, &[70]),
    ("contrabassoon,contra bassoon,double bassoon", Wind, 22, 58, 1, &[]),
    ("soprano sax,soprano saxophone", Wind, 56, 88, 1, &[64]),
    ("alto sax,alto saxophone", Wind, 49, 81, 1, &[65]),
    ("tenor sax,tenor saxophone", Wind, 44, 76, 1, &[66]),
    ("baritone sax,baritone saxophone,bari sax", Wind, 36, 69, 1, &[67]),
    ("saxophone,sax", Wind, 36, 88, 1, &[]),
    ("horn,french horn,corno,hn,*corni", Wind, 34, 77, 1, &[60]),
    ("trumpet,cornet,tromba,trompete,trompette,tpt", Wind, 52, 86, 1, &[56, 59]),
    ("piccolo trumpet", Wind, 62, 91, 1, &[]),
    ("flugelhorn,flugel,flügelhorn", Wind, 52, 82, 1, &[]),
    ("trombone,posaune,tbn,*tromboni", Wind, 40, 77, 1, &[57]),
    ("bass trombone", Wind, 28, 70, 1, &[]),
    ("euphonium,baritone horn", Wind, 34, 72, 1, &[]),
    ("tuba", Wind, 26, 65, 1, &[58]),
    ("*brass", Wind, 26, 86, 1, &[61]),
    ("*woodwinds,*woodwind,*winds", Wind, 22, 108, 1, &[]),
    ("soprano", Voice, 59, 84, 1, &[]),
    ("mezzo,mezzo soprano", Voice, 57, 81, 1, &[]),
    ("alto,contralto", Voice, 53, 77, 1, &[]),
    ("tenor", Voice, 47, 72, 1, &[]),
    ("baritone", Voice, 43, 67, 1, &[]),
    ("bass voice,bass vocal", Voice, 40, 64, 1, &[]),
    ("singer,vocal,vox", Voice, 40, 84, 1, &[]),
    ("*choir", Voice, 38, 84, 1, &[52, 53]),
    ("violin,violino,violine,violon,geige,fiddle,vln,*violini", Bowed, 55, 105, 4, &[40, 110]),
    ("viola,bratsche,vla", Bowed, 48, 93, 4, &[41]),
    ("cello,violoncello,violoncelle,vc,vlc,*celli", Bowed, 36, 84, 4, &[42]),
    ("double bass,contrabass,upright bass,string bass,kontrabass,cb,*basses", Bowed, 24, 67, 2, &[32, 43]),
    ("*strings,*string ensemble", Bowed, 24, 105, 4, &[44, 45, 48, 49]),
    ("guitar,gtr", Fretted, 38, 88, 6, &[24, 25, 26, 27, 28, 29, 30]),
    ("bass guitar,bass,bass gtr", Fretted, 23, 67, 5, &[33, 34, 35, 36, 37]),
    ("banjo", Fretted, 48, 84, 5, &[105]),
    ("mandolin", Fretted, 55, 93, 4, &[]),
    ("ukulele", Fretted, 55, 84, 4, &[]),
    ("piano,pianoforte,klavier,pno", Keyboard, 21, 108, 10, &[0, 1, 2, 3]),
    ("keyboard,keys", Keyboard, 21, 108, 10, &[]),
    ("electric piano,rhodes,wurlitzer,epiano", Keyboard, 28, 100, 10, &[4, 5]),
    ("harpsichord,cembalo", Keyboard, 29, 89, 10, &[6]),
    ("celesta,celeste", Keyboard, 48, 108, 10, &[8]),
    ("harp,arpa,harfe", Struck, 23, 104, 8, &[46]),
    ("timpani,timp,pauken", Struck, 36, 60, 2, &[47]),
    ("glockenspiel,glock", Struck, 77, 108, 4, &[9]),
    ("vibraphone,vibes", Struck, 53, 89, 4, &[11]),
    ("marimba", Struck, 36, 96, 4, &[12]),
    ("xylophone", Struck, 65, 108, 4, &[13]),
    ("tubular bells", Struck, 60, 79, 2, &[14]),
];

/// A track with one of these in its name has no player's limits.
const SYNTHETIC: [&str; 7] = ["synth", "pad", "sub", "arp", "fx", "reese", "808"];
const SECTION: [&str; 6] = ["section", "ensemble", "tutti", "div", "divisi", "backing"];
/// General MIDI's drums and sound effects start here.
const FIRST_UNPITCHED: u8 = 115;

impl Instrument {
    /// By the track's name, or failing that its General MIDI program.
    pub fn of(score: &Score, track: &Track) -> Option<Self> {
        if track.is_kit() || words_of(&track.name).iter().any(|word| SYNTHETIC.contains(&word.as_str())) {
            return None;
        }
        Self::named(&track.name).or_else(|| {
            let program = program(score, track)?;
            let row = TABLE.iter().find(|row| row.5.contains(&program))?;
            Some(Self::from_row(row, row.0.starts_with('*')))
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::named(text).ok_or_else(|| {
            let names = TABLE.iter().map(|row| Self::from_row(row, false).name);
            let hint = words::nearest(text, names).unwrap_or("piano, flute, horn, violin, tenor or guitar");
            refusal!("\"{}\" is not an instrument that I know; try {hint}", text.escape_debug())
        })
    }

    /// The longest name in `text` wins, and of two as long the later: a Tenor Trombone is a trombone.
    fn named(text: &str) -> Option<Self> {
        let words = words_of(text);
        let mut found = Vec::new();
        for (row, alias) in TABLE.iter().flat_map(|row| row.0.split(',').map(move |alias| (row, alias))) {
            let (wanted, count) = (alias.trim_start_matches('*'), alias.split(' ').count());
            for (place, phrase) in words.windows(count).enumerate().filter(|(_, it)| it[0].get(..2) == wanted.get(..2))
            {
                if let Some(ending @ ("" | "s" | "es")) = phrase.join(" ").strip_prefix(wanted) {
                    found.push(((count, place, ending.is_empty()), row, !ending.is_empty() || alias != wanted));
                }
            }
        }
        let (_, row, is_plural) = found.into_iter().max_by_key(|(rank, ..)| *rank)?;
        Some(Self::from_row(row, is_plural || words.iter().any(|word| SECTION.contains(&word.as_str()))))
    }

    fn from_row(&(names, family, low, high, most_notes, _): &Row, is_section: bool) -> Self {
        let name = names.split(',').next().unwrap_or(names).trim_start_matches('*');
        Self { name, family, range: low..=high, most_notes, is_section }
    }
}

/// Whether the track's program is a drum or a noise, whose keys are no pitches.
pub(super) fn is_unpitched(score: &Score, track: &Track) -> bool {
    program(score, track).is_some_and(|program| program >= FIRST_UNPITCHED)
}

fn program(score: &Score, track: &Track) -> Option<u8> {
    let lane = score.curve(track.id, Target::Midi(select::home_channel(score, track), Control::Program));
    // A track that changes program is not one instrument.
    let first = lane.0.first().filter(|first| lane.0.iter().all(|point| point.value == first.value))?;
    u8::try_from(Control::Program.to_midi(first.value)).ok()
}

/// `Violin1` is two words.
pub(super) fn words_of(text: &str) -> Vec<String> {
    let letters: Vec<char> = words::folded(text).chars().collect();
    let runs = letters.chunk_by(|a, b| (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric()));
    runs.filter(|run| run[0].is_alphanumeric()).map(|run| run.iter().collect()).collect()
}
