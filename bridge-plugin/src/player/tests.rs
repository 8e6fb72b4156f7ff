use std::collections::{BTreeMap, VecDeque};

use barwright_song::{Id, Note, Point, Score, Song, Target, Ticks, Velocity};

use super::*;

const TRACK: Id = Id(1);
const CHANNEL: Channel = Channel::FIRST;
/// Samples, at 120 bpm and 48 kHz.
const BEAT: i64 = 24_000;
const BLOCKS: [u32; 3] = [1, 37, 512];

/// Start and length in beats, and key.
type Notes<'a> = &'a [(f64, f64, u8)];
type Timed = (i64, Message);

pub fn write_notes(score: &mut Score, track: Id, notes: Notes) {
    let notes = (1000..).zip(notes).map(|(id, &(start, length, key))| {
        let [start, length] = [start, length].map(Ticks::from_beats);
        Note::new(Id(id), start, length, Key::from_bits(key), Velocity::from_midi(100))
    });
    score.edit_timeline(track, |timeline| timeline.notes = notes.collect());
}

fn write_steps(score: &mut Score, control: Control, steps: &[(f64, u16)]) {
    let points =
        (2000..).zip(steps).map(|(id, &(at, v))| Point::step(Id(id), Ticks::from_beats(at), control.value_of(v)));
    score.edit_timeline(TRACK, |timeline| *timeline.lane_mut(Target::Midi(CHANNEL, control)) = points.collect());
}

fn song(before: Notes, after: Notes) -> Song {
    let mut song = Song::default();
    write_notes(&mut song.baseline, TRACK, before);
    write_notes(&mut song.score, TRACK, after);
    song
}

fn edit(before: Notes, after: Notes) -> Schedule {
    Schedule::new(&song(before, after), TRACK)
}

fn samples(beat: f64) -> i64 {
    (beat * BEAT as f64).round() as i64
}

fn on(beat: f64, key: u8) -> Timed {
    (samples(beat), Message::NoteOn { channel: CHANNEL, key: Key::from_bits(key), velocity: 100 })
}

fn off(beat: f64, key: u8) -> Timed {
    (samples(beat), Message::NoteOff { channel: CHANNEL, key: Key::from_bits(key), velocity: 64 })
}

fn set(beat: f64, control: Control, value: u16) -> Timed {
    (samples(beat), Message::Control { channel: CHANNEL, control, value })
}

fn part(notes: Notes) -> Vec<Timed> {
    let offs = notes.iter().map(|&(start, length, key)| off(start + length, key));
    let mut events: Vec<Timed> = offs.chain(notes.iter().map(|&(start, _, key)| on(start, key))).collect();
    events.sort_by_key(|&(at, _)| at);
    events
}

/// A DAW that plays a part into the player. It sends the note-offs that it owes at every stop and jump.
struct Daw {
    player: Option<Player>,
    schedule: Programme,
    part: Vec<Timed>,
    block: u32,
    /// It rounds its position in beats as Ardour does.
    is_coarse: bool,
    looping: Option<(f64, f64)>,
    /// It ends a block at the loop's end.
    splits_blocks: bool,
    /// Samples since it began, and samples into the song.
    now: i64,
    position: i64,
    down: Vec<Key>,
    incoming: VecDeque<(u32, Message)>,
    heard: Vec<Timed>,
}

impl Port for Daw {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        self.incoming.front().map(|&(at, message)| (at, Some(message)))
    }

    fn consume(&mut self, pass: bool) {
        if let Some((at, message)) = self.incoming.pop_front().filter(|_| pass) {
            self.send(at, message);
        }
    }

    fn send(&mut self, at: u32, message: Message) {
        let time = self.now + i64::from(at);
        assert!(at < self.block && self.heard.last().is_none_or(|&(last, _)| last <= time), "{message:?} at {time}");
        self.heard.push((time, message));
    }
}

impl Daw {
    fn new(schedule: &Schedule, part: Vec<Timed>, block: u32) -> Self {
        Self {
            player: Some(Player::default()),
            schedule: schedule.clone().into(),
            part,
            block,
            is_coarse: false,
            looping: None,
            splits_blocks: false,
            now: 0,
            position: 0,
            down: Vec::new(),
            incoming: VecDeque::new(),
            heard: Vec::new(),
        }
    }

    fn roll(&mut self, beats: f64) -> &mut Self {
        let end = self.now + samples(beats);
        while self.now < end {
            let mut beat = self.position as f64 / BEAT as f64;
            if self.is_coarse {
                beat = (beat * 1920.0).round() / 1920.0;
            }
            let (sample, beats_per_sample) = (Some(self.position), 1.0 / BEAT as f64);
            let position = Position { beat, sample, beats_per_sample, loop_range: self.looping };
            let to_turn = self.looping.map_or(i64::MAX, |(_, end)| samples(end) - self.position);
            let length =
                i64::from(self.block).min(end - self.now).min(if self.splits_blocks { to_turn } else { i64::MAX });
            self.feed(0, length.min(to_turn));
            let turn = self.looping.filter(|_| to_turn <= length);
            if let Some((start, _)) = turn.filter(|_| to_turn < length) {
                self.jump(to_turn as u32, start);
                self.feed(to_turn, length - to_turn);
            }
            self.play(Some(position), length as u32);
            if let Some((start, _)) = turn.filter(|_| to_turn == length) {
                self.jump(0, start);
            }
        }
        self
    }

    fn feed(&mut self, offset: i64, length: i64) {
        let from = self.part.partition_point(|&(at, _)| at < self.position);
        for &(at, message) in self.part[from..].iter().take_while(|&&(at, _)| at < self.position + length) {
            match message {
                Message::NoteOn { key, .. } => self.down.push(key),
                Message::NoteOff { key, .. } if !self.down.contains(&key) => continue,
                Message::NoteOff { key, .. } => self.down.retain(|&down| down != key),
                Message::Control { .. } => {}
            }
            self.incoming.push_back(((offset + at - self.position) as u32, message));
        }
        self.position += length;
    }

    fn play(&mut self, position: Option<Position>, length: u32) {
        let (mut player, schedule) = (self.player.take().unwrap(), std::mem::take(&mut self.schedule));
        player.play(&schedule, 0, position, length, self);
        (self.player, self.schedule, self.now) = (Some(player), schedule, self.now + i64::from(length));
    }

    fn jump(&mut self, at: u32, beat: f64) -> &mut Self {
        self.incoming.extend(self.down.drain(..).map(|key| (at, off(0.0, key.number()).1)));
        self.position = samples(beat);
        self
    }

    fn swap(&mut self, schedule: &Schedule) -> &mut Self {
        self.schedule = schedule.clone().into();
        self.player.as_mut().unwrap().swapped();
        self
    }

    fn stop(&mut self) -> Vec<Timed> {
        self.jump(0, 0.0).play(None, 1);
        std::mem::take(&mut self.heard)
    }
}

#[test]
fn an_edited_bar_replaces_the_part_and_the_rest_passes() {
    let before = [(0.0, 1.0, 60), (3.0, 2.0, 62), (4.0, 1.0, 64), (6.5, 2.0, 65), (8.0, 1.0, 67)];
    let after = [(0.0, 1.0, 60), (3.0, 2.0, 62), (4.0, 0.75, 76), (6.5, 2.0, 65), (8.0, 1.0, 67)];
    for (block, is_coarse) in BLOCKS.into_iter().flat_map(|block| [(block, false), (block, true)]) {
        let mut daw = Daw { is_coarse, ..Daw::new(&edit(&before, &after), part(&before), block) };
        assert_eq!(daw.roll(10.0).stop(), part(&after), "block {block}");
    }
    let alone = Daw::new(&edit(&before, &after), Vec::new(), 512).roll(10.0).stop();
    assert_eq!(alone, part(&after[2..4]), "only the notes that start in bar 2 are ours");
}

#[test]
fn with_no_edit_or_no_transport_everything_passes() {
    let notes = [(0.0, 1.0, 60)];
    assert_eq!(edit(&notes, &notes), Schedule::default());
    let mut daw = Daw::new(&edit(&notes, &[]), Vec::new(), 512);
    daw.incoming.extend([(3, on(0.0, 60).1), (9, off(0.0, 60).1)]);
    daw.play(None, 512);
    assert_eq!(daw.heard, [(3, on(0.0, 60).1), (9, off(0.0, 60).1)]);
}

#[test]
fn a_host_that_rounds_note_times_neither_doubles_nor_loses_a_note() {
    // Played a hair before each barline, which is where the hand-overs would otherwise be.
    for early in [0.0, 0.000_001, 0.003_9, 0.004, 0.008] {
        let notes = |key| [(4.0 - early, 0.5, 60), (5.0, 1.0, key), (7.0, 0.5, 62), (8.0 - early, 0.5, 64)];
        for error in [-12, 12] {
            let rounded = part(&notes(70)).into_iter().map(|(at, message)| (at + error, message)).collect();
            let heard = Daw::new(&edit(&notes(70), &notes(71)), rounded, 37).roll(9.0).stop();
            assert!(heard.iter().map(|h| h.1).eq(part(&notes(71)).iter().map(|p| p.1)), "{early} {error}: {heard:?}");
        }
    }
}

#[test]
fn a_loop_turns_on_the_sample_and_leaks_nothing() {
    let (before, after) =
        ([(4.0, 1.0, 60), (7.0, 2.0, 62), (8.0, 1.0, 64)], [(4.0, 1.0, 72), (7.0, 2.0, 74), (8.0, 1.0, 76)]);
    let expected = part(&[(0.0, 1.0, 72), (3.0, 1.0, 74), (4.0, 1.0, 72), (7.0, 1.0, 74), (8.0, 0.5, 72)]);
    for (block, splits_blocks) in BLOCKS.into_iter().flat_map(|block| [(block, true), (block, false)]) {
        let daw = Daw::new(&edit(&before, &after), part(&before), block);
        let mut daw = Daw { looping: Some((4.0, 8.0)), splits_blocks, is_coarse: true, ..daw };
        assert_eq!(daw.jump(0, 4.0).roll(8.5).stop(), expected, "block {block}, split {splits_blocks}");
    }
}

#[test]
fn a_seek_chases_controllers_and_long_notes_and_a_stop_lifts_the_pedal() {
    let (expression, pedal) = (Control::Cc(11), Control::Cc(64));
    let mut song = song(&[(2.0, 6.0, 48), (4.0, 4.0, 60)], &[(2.0, 6.0, 48), (4.0, 4.0, 72), (5.0, 1.1, 90)]);
    write_steps(&mut song.score, expression, &[(4.0, 30), (5.0, 50), (7.0, 70)]);
    write_steps(&mut song.score, pedal, &[(4.5, 127), (7.5, 0)]);
    for block in BLOCKS {
        let mut daw = Daw::new(&Schedule::new(&song, TRACK), Vec::new(), block);
        let chased =
            [set(0.0, expression, 50), set(0.0, pedal, 127), on(0.0, 48), on(0.0, 72), set(1.0, expression, 70)];
        let stopped = [off(1.25, 48), off(1.25, 72), set(1.25, pedal, 0)];
        assert_eq!(daw.jump(0, 6.0).roll(1.25).stop(), [&chased[..], &stopped].concat());
        let restored: Vec<_> = daw.roll(1.0).stop().into_iter().map(|(_, message)| message).collect();
        assert_eq!(restored, [set(0.0, expression, 127).1], "before its curve, the fader is back at rest");
    }
}

#[test]
fn an_edited_curve_replaces_the_hosts_and_leaves_later_notes_and_other_controllers_alone() {
    let (wheel, breath) = (Control::Cc(1), Control::Cc(2));
    let mut song = song(&[(9.0, 1.0, 60)], &[(9.0, 1.0, 60)]);
    write_steps(&mut song.baseline, wheel, &[(0.0, 10), (5.0, 20)]);
    write_steps(&mut song.score, wheel, &[(0.0, 10), (4.5, 90)]);
    write_steps(&mut song.baseline, Control::Bend, &[(6.0, 16383), (7.0, 8192)]);
    // The part has been changed in the DAW since.
    let part = vec![
        set(0.0, wheel, 10),
        set(5.0, wheel, 20),
        set(5.5, breath, 3),
        set(6.0, Control::Bend, 16383),
        on(9.0, 61),
    ];
    for block in BLOCKS {
        let mut daw = Daw::new(&Schedule::new(&song, TRACK), part.clone(), block);
        let edited = [part[0], set(4.5, wheel, 90), part[2], set(6.0, Control::Bend, 8192), part[4]];
        let undone = [set(9.5, wheel, 20), set(9.5, Control::Bend, 16383), off(10.0, 61)];
        assert_eq!(daw.roll(9.5).swap(&Schedule::default()).roll(0.5).stop(), [&edited[..], &undone].concat());
    }
}

#[test]
fn a_swap_is_heard_at_once_and_holds_what_has_not_changed() {
    let [before, first, second] = [60, 72, 84].map(|key| [(0.0, 4.0, 48), (0.0, 4.0, key)]);
    for block in BLOCKS {
        let mut daw = Daw::new(&Schedule::default(), part(&before), block);
        daw.roll(1.0).swap(&edit(&before, &first)).roll(1.0).swap(&edit(&before, &second)).roll(1.0);
        let heard = daw.swap(&edit(&before, &second)).roll(2.0).stop();
        let swaps = [off(1.0, 60), on(1.0, 72), off(2.0, 72), on(2.0, 84)];
        assert_eq!(heard, [&[on(0.0, 48), on(0.0, 60)], &swaps[..], &[off(4.0, 48), off(4.0, 84)]].concat());
    }
}

#[test]
fn it_follows_the_hosts_beats_through_a_change_of_tempo() {
    let mut daw = Daw::new(&edit(&[], &[(1.0, 2.0, 60)]), Vec::new(), 500);
    let mut beat = 0.0;
    while beat < 3.5 {
        let beats_per_sample = if daw.now < 2 * BEAT { 1.0 } else { 0.5 } / BEAT as f64;
        daw.play(Some(Position { beat, sample: Some(daw.now), beats_per_sample, loop_range: None }), 500);
        beat += 500.0 * beats_per_sample;
    }
    assert_eq!(daw.stop(), [on(1.0, 60), off(4.0, 60)]);
}

#[test]
fn no_run_of_seeks_stops_loops_and_swaps_hangs_or_doubles_a_note() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut notes = |count: u8| -> Vec<(f64, f64, u8)> {
            let note = |index: u8| {
                let start = f64::from(index / 3) * 4.0 + f64::from(random.u8(..4)) / 2.0 + f64::from(index % 3);
                (start, f64::from(random.u8(1..10)) / 4.0, 60 + index % 3)
            };
            (0..count).map(note).collect()
        };
        let before = notes(12);
        let schedules = [3, 9, 12].map(|count| edit(&before, &[&before[before.len() / 2..], &notes(count)].concat()));
        let mut daw = Daw::new(&schedules[0], part(&before), [37, 512, 4096][seed as usize % 3]);
        let mut heard = Vec::new();
        for _ in 0..12 {
            daw.roll(random.f64() * 3.0);
            match random.u8(..5) {
                0 => _ = daw.jump(0, random.f64() * 12.0),
                1 => heard.extend(daw.stop()),
                2 => daw.looping = (daw.position < 8 * BEAT).then_some((2.0, 12.5)),
                3 => _ = daw.swap(&Schedule::default()),
                _ => _ = daw.swap(&schedules[random.usize(..3)]),
            }
        }
        let mut down = BTreeMap::new();
        for (at, message) in heard.into_iter().chain(daw.stop()) {
            let (Message::NoteOn { key, .. } | Message::NoteOff { key, .. }) = message else { continue };
            let is_on = matches!(message, Message::NoteOn { .. });
            assert_ne!(down.insert(key, is_on).unwrap_or(false), is_on, "seed {seed}: {message:?} at {at}");
        }
        assert!(down.values().all(|&is_on| !is_on), "seed {seed}: {down:?}");
    }
}

#[test]
fn seeks_and_stops_chase_keyswitches() {
    use barwright_song::{Articulation, ArticulationMap, IdSource, Switch, Track};

    let played = [(0.0, 0.25, 24), (1.0, 1.0, 60), (6.0, 1.0, 62)];
    let mut song = song(&played, &[&played[..], &[(4.0, 0.25, 25)]].concat());
    let switch = |key| Switch::Key { key: Key::from_bits(key), velocity: 100 };
    let articulations = [24, 25].map(|key| Articulation { switches: vec![switch(key)], ..Articulation::default() });
    let articulations = Some(ArticulationMap { articulations: articulations.into(), ..ArticulationMap::default() });
    song.score.tracks.insert(Track { articulations, ..Track::new(&mut IdSource::starting_at(TRACK.0), 0, "Violin") });
    let programme = Programme::from(Schedule::new(&song, TRACK));

    let (mut daw, mut player) = (Daw::new(&Schedule::default(), Vec::new(), 12_000), Player::default());
    let mut block = |beat: Option<f64>| {
        let position =
            beat.map(|beat| Position { beat, sample: None, beats_per_sample: 1.0 / BEAT as f64, loop_range: None });
        player.play(&programme, 0, position, 12_000, &mut daw);
        daw.heard.drain(..).map(|(_, message)| message).collect::<Vec<_>>()
    };
    let tap = |key| vec![on(0.0, key).1, off(0.0, key).1];
    assert_eq!(block(Some(5.9)), [tap(25), vec![on(0.0, 62).1]].concat());
    assert_eq!(block(Some(2.0)), [vec![off(0.0, 62).1], tap(24)].concat());
    assert_eq!(block(Some(4.0)), tap(25), "one that is about to be played is not sent twice");
    assert_eq!([block(None), block(None), block(None)], [vec![on(0.0, 24).1], vec![off(0.0, 24).1], Vec::new()]);
}
