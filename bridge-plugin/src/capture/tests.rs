use barwright_song::{Channel, Curve, Id, Key, Meter, Point, Song, Span, Target};

use super::*;
use crate::player::tests::write_notes;
use crate::player::{Port, Position};

const TRACK: Id = Id(1);
const CHANNEL: Channel = Channel::FIRST;

type Notes<'a> = &'a [(f64, f64, u8)];

fn song(old: Notes, ours: Notes) -> Song {
    let mut song = Song::default();
    write_notes(&mut song.baseline, TRACK, old);
    write_notes(&mut song.score, TRACK, ours);
    song
}

fn played(from: f64, to: f64, notes: Notes) -> Pass {
    let mut pass = Pass::after(None, place(from));
    for &(start, length, key) in notes {
        let (channel, key) = (CHANNEL, Key::from_bits(key));
        pass.hear(place(start), Message::NoteOn { channel, key, velocity: 100 });
        if start + length <= to {
            pass.hear(place(start + length), Message::NoteOff { channel, key, velocity: 0 });
        }
    }
    pass.reach(place(to));
    pass.is_over = true;
    pass
}

/// The baseline's notes once it has taken in `pass`.
fn after(song: &Song, pass: &Pass) -> Vec<(f64, f64, u8)> {
    let (parts, mut notes) = (pass.as_capture(song, TRACK, "").parts, song.baseline.notes(TRACK, Span::ALL));
    notes.retain(|note| !parts.iter().any(|part| part.span.contains(note.start)));
    notes.extend(parts.into_iter().flat_map(|part| part.notes));
    notes.sort_by_key(|note| note.start);
    notes.iter().map(|note| (note.start.beats(), note.length.beats(), note.key.number())).collect()
}

#[test]
fn notes_that_cross_the_edges_of_a_pass_stay_whole() {
    let part = [(0.0, 6.0, 60), (6.0, 1.0, 62), (7.0, 4.0, 64), (12.0, 1.0, 65)];
    let song = song(&part, &part);
    let chased_and_cut = [(4.0, 2.0, 60), (6.0, 1.0, 62), (7.0, 1.0, 64)];
    assert_eq!(after(&song, &played(4.0, 8.0, &chased_and_cut)), part);
    assert_eq!(after(&song, &played(4.0, 8.0, &part[1..3])), part);
    assert_eq!(after(&Song::default(), &played(4.0, 8.0, &part[1..3])), [(6.0, 1.0, 62), (7.0, 1.0, 64)]);
}

#[test]
fn a_short_silence_is_a_deletion_and_a_long_one_is_a_mute() {
    let part: Vec<_> = (0..16).map(|beat| (f64::from(beat), 0.5, 60)).collect();
    let without = |gone: std::ops::Range<usize>| [&part[..gone.start], &part[gone.end..]].concat();
    let unedited = song(&part, &part);
    for (gone, is_believed) in
        [(0..1, true), (4..8, true), (15..16, true), (3..12, false), (6..16, false), (0..9, false)]
    {
        let expected = if is_believed { without(gone.clone()) } else { part.clone() };
        assert_eq!(after(&unedited, &played(0.0, 16.0, &without(gone.clone()))), expected, "{gone:?}");
    }
    let mut edited = part.clone();
    edited[15].2 = 70;
    assert_eq!(after(&song(&part, &edited), &played(0.0, 16.0, &without(14..16))), part, "muted as the loop ended");
    assert_eq!(after(&song(&part, &without(14..16)), &played(0.0, 16.0, &without(14..16))), without(14..16));
}

#[test]
fn an_interpolated_controller_is_thinned_and_is_no_news_the_second_time() {
    for control in [Control::Cc(1), Control::Bend] {
        let corners = [(0.0, 0.5), (2.0, 1.0), (3.0, 0.0), (8.0, 0.25)];
        let drawn = Curve(corners.map(|(at, value)| Point::ramp(Id(0), place(at), value)).to_vec());
        let sampled = |phase: f64| {
            let times = (0..800).map(|step| place((f64::from(step) + phase) / 100.0));
            times.map(|at| (at, control.to_midi(drawn.value_at(at).unwrap()))).collect::<Vec<_>>()
        };
        let span = Span::from_beats(0.0, 8.0);
        let curve = curves::observed(control, &sampled(0.0), span, Curve::default(), Curve::default()).unwrap();
        assert!(curve.0.len() <= 8, "{curve:?}");
        assert!(sampled(0.0).iter().all(|&(at, v)| (curve.value_at(at).unwrap() - control.value_of(v)).abs() < 0.012));
        assert_eq!(curves::observed(control, &sampled(0.4)[130..], span, curve.clone(), curve), None);
    }
    let steps = [(place(0.0), 10), (place(0.5), 90), (place(1.0), 20), (place(1.5), 70)];
    let curve = curves::observed(Control::Cc(1), &steps, Span::ALL, Curve::default(), Curve::default()).unwrap();
    assert!(curve.0.len() == 4 && curve.0.iter().all(|point| !point.ramp));
}

#[test]
fn changes_of_tempo_and_meter_land_on_their_beats() {
    let (mut pass, mut song) = (played(0.0, 16.0, &[(0.0, 1.0, 60)]), Song::default());
    let waltz = Meter::new(3, 4).unwrap();
    pass.tempo = vec![(place(0.0), 97.0), (place(8.02), 140.0)];
    pass.meter = vec![(place(0.0), Meter::COMMON), (place(8.02), waltz)];
    let heard = pass.as_capture(&song, TRACK, "");
    (song.baseline.tempo, song.baseline.meter) = (heard.tempo.unwrap(), heard.meter.unwrap());
    assert!(song.baseline.tempo.iter().map(|point| (point.at.beats(), point.value)).eq([(0.0, 97.0), (8.0, 140.0)]));
    assert_eq!(song.baseline.meter_map().bar(4), Span::from_beats(11.0, 14.0));
    let again = pass.as_capture(&song, TRACK, "");
    assert_eq!((again.tempo, again.meter), (None, None));
}

struct Incoming(VecDeque<(u32, Message)>);

impl Port for Incoming {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        self.0.front().map(|&(at, message)| (at, Some(message)))
    }

    fn consume(&mut self, _: bool) {
        self.0.pop_front();
    }

    fn send(&mut self, _: u32, _: Message) {}
}

/// One block of a hundred samples to the beat, in a loop from beat 4 to beat 8.
fn block(recorder: &mut Recorder, beat: f64, samples: u32, events: impl IntoIterator<Item = (u32, Message)>) {
    let position = Position { beat, sample: None, beats_per_sample: 0.01, loop_range: Some((4.0, 8.0)) };
    recorder.record(
        Moment { position: Some(position), bpm: None, meter: None, rate: 200.0 },
        samples,
        &mut Incoming(events.into_iter().collect()),
        |port| {
            while port.peek().is_some() {
                port.consume(true);
            }
        },
    );
}

fn passes(collector: &mut Collector) -> Vec<Pass> {
    collector.collect();
    collector.finished.drain(..).collect()
}

const ON: Message = Message::NoteOn { channel: CHANNEL, key: Key::MIDDLE_C, velocity: 100 };
const OFF: Message = Message::NoteOff { channel: CHANNEL, key: Key::MIDDLE_C, velocity: 0 };

fn control(number: u8, value: u16) -> Message {
    Message::Control { channel: CHANNEL, control: Control::Cc(number), value }
}

#[test]
fn a_loop_that_turns_inside_a_block_and_a_stop_each_end_a_pass() {
    let (mut recorder, mut collector) = channel();
    let turn = [(0, ON), (100, ON), (100, OFF), (150, OFF), (150, control(64, 127))];
    let stop = [64, 121, 123].map(|number| (250, control(number, 0)));
    block(&mut recorder, 7.0, 300, turn.into_iter().chain(stop));
    recorder.interrupted();
    let [first, second] = &passes(&mut collector)[..] else { panic!("not two passes") };
    assert_eq!([first.span, second.span], [Span::from_beats(7.0, 8.0), Span::from_beats(4.0, 5.5)]);
    assert_eq!([first, second].map(|pass| after(&Song::default(), pass)), [[(7.0, 1.0, 60)], [(4.0, 0.5, 60)]]);
    let curves = second.as_capture(&Song::default(), TRACK, "").parts.remove(0).curves;
    assert_eq!(curves, [(Target::Midi(CHANNEL, Control::Cc(64)), Curve(vec![Point::step(Id(0), place(4.5), 1.0)]))]);
}

#[test]
fn what_a_full_queue_loses_is_not_covered() {
    let (mut recorder, mut collector) = channel();
    block(&mut recorder, 4.0, 100, [(0, ON), (50, OFF)]);
    block(&mut recorder, 5.0, 100, std::iter::repeat_n((10, control(1, 5)), QUEUE).chain([(50, ON), (60, OFF)]));
    assert_eq!(passes(&mut collector)[0].span.end, place(5.1));
    block(&mut recorder, 6.0, 100, [(0, ON), (50, OFF)]);
    recorder.interrupted();
    assert_eq!(passes(&mut collector)[0].span, Span::from_beats(6.0, 7.0));
}
