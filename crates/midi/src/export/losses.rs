//! What a MIDI file has no way to say.

use std::collections::HashMap;

use barwright_song::{Id, Note, Score, Span, Target, Ticks, Track, Warning};

use super::sheet::Window;

/// One line for each kind of thing on each track, at the first bar of `span` that has it.
pub(super) fn list(score: &Score, chosen: &[Id], span: Span) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for track in score.tracks.iter().filter(|track| chosen.is_empty() || chosen.contains(&track.id)) {
        let (mut audio, mut automation, mut expression) = (Vec::new(), Vec::new(), Vec::new());
        for placement in score.placements(track.id, span) {
            let timeline = score.timeline(placement.timeline);
            audio.extend((!timeline.audio.is_empty()).then_some(placement.window.start));
            let lanes = timeline.lanes.iter().filter(|(target, _)| !matches!(target, Target::Midi(..)));
            automation.extend(lanes.filter_map(|(_, lane)| Some(placement.points(lane).first()?.at)));
            let mut notes = placement.notes(timeline, span).map(|(note, _)| note);
            expression.extend(notes.find(|note| note.expression.is_some()).map(|note| note.start));
        }
        let mut warn = |at, what: &str| warnings.push(Warning::on_track(score, track.id, at, left_out(what)));
        for (times, what) in [(audio, "audio"), (automation, "automation"), (expression, "note expression")] {
            if let Some(first) = times.into_iter().min().filter(|&first| first < span.end) {
                warn(Some(first.max(span.start)), what);
            }
        }
        let settings = settings(track);
        if !settings.is_empty() {
            warn(None, &settings.join(", "));
        }
    }
    if let Some(chord) = score.chords.overlapping(span).next().filter(|_| chosen.is_empty()) {
        let bar = Some(score.meter_map().bar_at(chord.span.start.max(span.start)));
        warnings.push(Warning { bar, ..Warning::new(left_out("chord symbols")) });
    }
    warnings
}

fn left_out(what: &str) -> String {
    format!("left out, as a MIDI file cannot hold it: {what}")
}

fn settings(track: &Track) -> Vec<String> {
    let Track { volume, pan, mute, sends, devices, .. } = track;
    let mixer = [
        ((volume.gain_of(volume.value) - 1.0).abs() > 1e-4, "volume"),
        (pan.pan_of(pan.value).abs() > 1e-4, "pan"),
        (mute.is_on(), "mute"),
        (sends.iter().any(|send| send.enabled.is_on() && send.level.gain_of(send.level.value) > 0.0), "sends"),
    ];
    let names: Vec<&str> = devices.iter().map(|device| device.name.as_str()).collect();
    let devices = (!names.is_empty()).then(|| format!("devices ({})", names.join(", ")));
    devices
        .into_iter()
        .chain(mixer.into_iter().filter(|(is_set, _)| *is_set).map(|(_, what)| what.to_owned()))
        .collect()
}

/// A note-off does not say which note it ends, so a note inside a longer one of its key reads back with the other's end.
pub(super) fn nested_notes(score: &Score, track: Id, notes: &[Note], window: Window) -> Option<Warning> {
    let mut latest_ends: HashMap<_, Ticks> = HashMap::new();
    let nested = notes.iter().find(|note| {
        let latest = latest_ends.insert((note.channel, note.key), note.end());
        latest.is_some_and(|latest| latest > note.end() + Ticks(1))
    })?;
    let message =
        "a note lies inside a longer one of the same key; MIDI cannot tell their ends apart, so they may swap";
    Some(Warning::on_track(score, track, Some(nested.start + window.zero), message))
}
