//! Writes the jobs' songs as MIDI files, timed as a player would leave them.

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

const TICKS: u16 = 960;
/// The bar in 7/8.
const ODD_BAR: u32 = 7;

/// Bar 1 is a pickup of one beat, bar 7 is in 7/8, and the rest are in 4/4. Beats are quarter notes from the start.
///
/// Whatever is added goes to the track added last.
#[derive(Clone)]
pub struct Sketch {
    tempo: Vec<(f64, f64)>,
    markers: Vec<(f64, &'static str)>,
    tracks: Vec<Part>,
    velocity: u8,
    is_played: bool,
    random: u64,
}

#[derive(Clone)]
struct Part {
    name: &'static str,
    channel: u8,
    events: Vec<(f64, MidiMessage)>,
}

impl Sketch {
    pub fn new(bpm: f64) -> Self {
        Self { tempo: vec![(0.0, bpm)], markers: vec![], tracks: vec![], velocity: 84, is_played: true, random: 4 }
    }

    /// The beat that a bar starts on.
    pub fn bar(bar: u32) -> f64 {
        if bar < 2 { 0.0 } else { 1.0 + 4.0 * f64::from(bar - 2) - if bar > ODD_BAR { 0.5 } else { 0.0 } }
    }

    pub fn bar_length(bar: u32) -> f64 {
        Self::bar(bar + 1) - Self::bar(bar)
    }

    pub fn tempo(&mut self, beat: f64, bpm: f64) -> &mut Self {
        self.tempo.push((beat, bpm));
        self
    }

    pub fn marker(&mut self, bar: u32, name: &'static str) -> &mut Self {
        self.markers.push((Self::bar(bar), name));
        self
    }

    /// A track called Drums is on channel 10.
    pub fn track(&mut self, name: &'static str) -> &mut Self {
        let channel = if name == "Drums" { 9 } else { (self.tracks.len() % 9) as u8 };
        self.tracks.push(Part { name, channel, events: Vec::new() });
        self
    }

    /// Counted from 0.
    pub fn program(&mut self, program: u8) -> &mut Self {
        self.event(0.0, MidiMessage::ProgramChange { program: program.into() })
    }

    pub fn cc(&mut self, number: u8, beat: f64, value: u8) -> &mut Self {
        self.event(beat, MidiMessage::Controller { controller: number.into(), value: value.into() })
    }

    /// Of the notes that follow.
    pub fn velocity(&mut self, velocity: u8) -> &mut Self {
        self.velocity = velocity;
        self
    }

    /// Whether the notes that follow are up to 0.03 beats off, a little short, and uneven by 8. At first they are.
    pub fn played(&mut self, is_played: bool) -> &mut Self {
        self.is_played = is_played;
        self
    }

    pub fn note(&mut self, beat: f64, length: f64, key: u8) -> &mut Self {
        let (mut start, mut end, mut velocity) = (beat, beat + length, f64::from(self.velocity));
        if self.is_played {
            start = (start + 0.03 * self.deviation()).max(0.0);
            end -= 0.05 + 0.015 * self.deviation();
            velocity += 8.0 * self.deviation();
        }
        let vel = (velocity.round() as u8).clamp(1, 127).into();
        self.event(start, MidiMessage::NoteOn { key: key.into(), vel });
        self.event(end.max(start + 0.01), MidiMessage::NoteOff { key: key.into(), vel: 64.into() })
    }

    /// Notes, chords and rests from the start of a bar, each with its beats: `C4:1 r:0.5 Eb3+G3:2`. Middle C is C4.
    pub fn line(&mut self, bar: u32, text: &str) -> &mut Self {
        let mut beat = Self::bar(bar);
        for (names, length) in text.split_whitespace().map(|word| word.split_once(':').expect("NOTE:BEATS")) {
            let length: f64 = length.parse().unwrap();
            for name in names.split('+').filter(|&name| name != "r") {
                self.note(beat, length, key(name));
            }
            beat += length;
        }
        self
    }

    fn event(&mut self, beat: f64, message: MidiMessage) -> &mut Self {
        self.tracks.last_mut().expect("add a track first").events.push((beat, message));
        self
    }

    /// From -1 to 1, and the same in every run.
    fn deviation(&mut self) -> f64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        f64::from((self.random >> 32) as u32) / f64::from(u32::MAX) * 2.0 - 1.0
    }

    pub fn midi(&self) -> Vec<u8> {
        let meters = [(1, 1, 2), (2, 4, 2), (ODD_BAR, 7, 3), (ODD_BAR + 1, 4, 2)];
        let meters =
            meters.map(|(bar, count, power)| (Self::bar(bar), MetaMessage::TimeSignature(count, power, 24, 8)));
        let tempo =
            self.tempo.iter().map(|&(beat, bpm)| (beat, MetaMessage::Tempo(((6e7 / bpm).round() as u32).into())));
        let markers = self.markers.iter().map(|&(beat, name)| (beat, MetaMessage::Marker(name.as_bytes())));
        let conductor = meters.into_iter().chain(tempo).chain(markers);
        let mut smf = Smf::new(Header::new(Format::Parallel, Timing::Metrical(TICKS.into())));
        smf.tracks.push(in_order(conductor.map(|(beat, meta)| (beat, TrackEventKind::Meta(meta)))));
        for Part { name, channel, events } in &self.tracks {
            let channel = (*channel).into();
            let name = (0.0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes())));
            let events = events.iter().map(|&(beat, message)| (beat, TrackEventKind::Midi { channel, message }));
            smf.tracks.push(in_order([name].into_iter().chain(events)));
        }
        let mut bytes = Vec::new();
        smf.write_std(&mut bytes).unwrap();
        bytes
    }
}

fn in_order<'a>(events: impl Iterator<Item = (f64, TrackEventKind<'a>)>) -> Vec<TrackEvent<'a>> {
    let mut events: Vec<_> = events.map(|(beat, kind)| ((beat * f64::from(TICKS)).round() as u32, kind)).collect();
    let is_on = |kind: &_| matches!(kind, TrackEventKind::Midi { message: MidiMessage::NoteOn { .. }, .. });
    events.sort_by_key(|(tick, kind)| (*tick, is_on(kind)));
    events.push((events.last().map_or(0, |last| last.0), TrackEventKind::Meta(MetaMessage::EndOfTrack)));
    let mut now = 0;
    let timed = |(tick, kind): (u32, _)| TrackEvent { delta: (tick - std::mem::replace(&mut now, tick)).into(), kind };
    events.into_iter().map(timed).collect()
}

fn key(name: &str) -> u8 {
    let (class, octave) = name.split_at(name.len() - 1);
    let natural = "C D EF G A B".find(&class[..1]).unwrap() + 12 * (octave.parse::<usize>().unwrap() + 1);
    (natural + class.matches('#').count() - class.matches('b').count()) as u8
}

/// 18 bars in C major at 100 bpm: Drums, Bass, Keys, Strings and Lead, with a Verse from bar 2 and a Chorus from 9.
///
/// From bar 2 the chords, one a bar, are C Am F G C Am G, then F G C Am F G C Am, then G C. The harmony lane is empty.
pub fn band() -> Sketch {
    const C: (u8, [u8; 3]) = (36, [60, 64, 67]);
    const AM: (u8, [u8; 3]) = (45, [60, 64, 69]);
    const F: (u8, [u8; 3]) = (41, [60, 65, 69]);
    const G: (u8, [u8; 3]) = (43, [59, 62, 67]);
    let chords = [C, AM, F, G, C, AM, G, F, G, C, AM, F, G, C, AM, G, C];
    let bars = || (2..).zip(chords).map(|(bar, chord)| (Sketch::bar(bar), Sketch::bar_length(bar), chord));
    let mut song = Sketch::new(100.0);
    song.marker(2, "Verse").marker(9, "Chorus").track("Drums");
    for (start, length, _) in bars() {
        for eighth in 0..(length * 2.0) as u8 {
            let beat = start + f64::from(eighth) / 2.0;
            song.note(beat, 0.25, 42);
            if eighth % 2 == 0 {
                song.note(beat, 0.25, if eighth % 4 == 0 { 36 } else { 38 });
            }
        }
    }
    song.track("Bass");
    for (start, length, (root, _)) in bars() {
        song.note(start, 1.5, root).note(start + 1.5, 0.5, root).note(start + 2.0, length - 2.0, root);
    }
    song.track("Keys");
    for (start, length, (_, keys)) in bars() {
        for key in keys {
            song.note(start, 2.0, key).note(start + 2.0, length - 2.0, key);
        }
    }
    song.track("Strings");
    for (start, length, (_, keys)) in bars() {
        song.note(start, length, keys[1]).note(start, length, keys[2]);
    }
    song.track("Lead")
        .line(1, "G4:1 E5:1 D5:0.5 C5:0.5 G4:2 A4:1 C5:1 r:2 A4:1 B4:0.5 C5:0.5 F5:2 D5:2 r:2")
        .line(6, "G5:1 F5:0.5 E5:0.5 C5:2 E5:1 C5:1 A4:1.5 B4:1 D5:1 r:2")
        .line(9, "C5:1 F5:1 A5:2 G5:1 D5:1 r:2 E5:1 F5:0.5 G5:0.5 E5:2 C5:2 r:2")
        .line(13, "A4:1 C5:1 F5:2 G5:1 D5:1 r:2 G5:1 E5:1 C5:2 E5:2 r:2 D5:2 B4:2 C5:4");
    song
}
