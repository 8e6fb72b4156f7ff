//! From a track's devices to the stages that play it, with a built-in sound where its instrument is missing.

use std::collections::HashSet;
use std::sync::Arc;

use barwright_song::{Device, DeviceKind, DeviceRole, Id, Score, Span, Target, Timeline, Track, Warning};

use crate::clock::Clock;
use crate::gain::{Gain, Law};
use crate::lane::Lane;
use crate::sounds::Instrument;
use crate::stage::{Schedule, Slot, Stage};
use crate::{Midi, Processor, Rack, Settings, midi_events};

/// No real plugin is later than this, and the delays that make up for it take memory.
const MOST_LATENCY_SECONDS: u32 = 20;

pub struct Builder<'a> {
    pub score: &'a Score,
    pub settings: &'a Settings,
    pub clock: &'a Arc<Clock>,
    pub played: Span,
    pub rack: &'a mut dyn Rack,
    pub warnings: &'a mut Vec<Warning>,
}

/// A device that is on at some time, and what came of loading it.
struct Link<'a> {
    device: &'a Device,
    enabled: Gain,
    loaded: Result<Box<dyn Processor>, String>,
}

impl Builder<'_> {
    /// `lag` is how many frames late the track's input arrives.
    pub fn stages(&mut self, track: &Track, mut lag: usize) -> Vec<Stage> {
        self.warn_of_unplayed(track);
        let events = midi_events(self.score, track.id, self.played);
        let schedule: Schedule = events.iter().map(|event| (self.clock.sample(event.at), event.midi)).collect();
        let mut stages = Vec::new();
        for slot in self.slots(track, &schedule) {
            let stage = Stage::new(slot, self.score.track_label(track.id), lag, self.settings.block, self.clock);
            lag += stage.latency();
            stages.push(stage);
        }
        stages
    }

    fn slots(&mut self, track: &Track, schedule: &Schedule) -> Vec<Slot> {
        let is_instrument = |device: &Device| device.role == DeviceRole::Instrument;
        let links: Vec<Link<'_>> = track.devices.iter().filter_map(|device| self.load(track, device)).collect();
        let mut has_sound = links.iter().any(|link| is_instrument(link.device) && link.loaded.is_ok());
        let mut slots = Vec::new();
        let has_notes = schedule.iter().any(|(_, midi)| matches!(midi, Midi::NoteOn { .. }));
        if has_notes && !track.devices.iter().any(is_instrument) {
            slots.push(self.built_in(track, None, Gain::UNITY, schedule));
            if !track.devices.is_empty() {
                self.warn(track, "it has no instrument, so a built-in sound plays".to_owned());
            }
        }
        let automated = self.score.targets(track.id);
        for Link { device, enabled, loaded } in links {
            let name = name_of(device);
            match loaded {
                Ok(processor) => {
                    let moving = device.parameters.iter().filter(|p| automated.contains(&Target::Parameter(p.id)));
                    let lanes = moving.filter_map(|p| Lane::new(self.score, track.id, p, self.clock)).collect();
                    let schedule = is_instrument(device).then(|| schedule.clone());
                    slots.push(Slot { name: name.to_owned(), processor, enabled, lanes, schedule });
                }
                Err(reason) if is_instrument(device) && !has_sound => {
                    has_sound = true;
                    slots.push(self.built_in(track, Some(device), enabled, schedule));
                    self.warn(track, format!("{name} {reason}, so a built-in sound plays in its place"));
                }
                Err(reason) => self.warn(track, format!("{name} {reason}, so it is bypassed")),
            }
        }
        slots
    }

    fn load<'a>(&mut self, track: &Track, device: &'a Device) -> Option<Link<'a>> {
        let enabled = Gain::UNITY.times(Law::PassWhenOn, &device.enabled, self.score, track.id, self.clock);
        if enabled.is_always_silent() || device.role == DeviceRole::Analyzer || is_standard_effect(device) {
            return None;
        }
        let loaded = match device.role {
            DeviceRole::NoteEffect => Err("is a note effect, which cannot be played yet".to_owned()),
            _ => self.rack.load(track, device, self.settings),
        };
        let loaded = loaded.and_then(|processor| match processor.latency() / self.settings.rate {
            ..MOST_LATENCY_SECONDS => Ok(processor),
            seconds => Err(format!("reports a latency of {seconds} s")),
        });
        Some(Link { device, enabled, loaded })
    }

    fn built_in(&self, track: &Track, missing: Option<&Device>, enabled: Gain, schedule: &Schedule) -> Slot {
        Slot {
            name: "the built-in sound".to_owned(),
            processor: Box::new(Instrument::new(self.score, track, missing, self.settings.rate)),
            enabled,
            lanes: Vec::new(),
            schedule: Some(schedule.clone()),
        }
    }

    fn warn_of_unplayed(&mut self, track: &Track) {
        let placements = self.score.placements(track.id, self.played);
        let used: HashSet<Id> = placements.iter().map(|placement| placement.timeline).collect();
        let timelines: Vec<&Timeline> = used.into_iter().map(|id| self.score.timeline(id)).collect();
        if timelines.iter().flat_map(|timeline| timeline.audio.iter()).any(|audio| !audio.video) {
            self.warn(track, "audio clips cannot be played yet, so they are silent".to_owned());
        }
        if timelines.iter().flat_map(|timeline| timeline.notes.iter()).any(|note| note.expression.is_some()) {
            self.warn(track, "note expression cannot be played yet, so the notes sound without it".to_owned());
        }
        let effects = track.devices.iter().filter(|device| is_standard_effect(device) && device.enabled.is_on());
        let names: Vec<&str> = effects.map(name_of).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            self.warn(track, format!("the DAW's own effects cannot be played yet, so they are bypassed: {names}"));
        }
    }

    fn warn(&mut self, track: &Track, message: String) {
        self.warnings.push(Warning::on_track(self.score, track.id, None, message));
    }
}

fn is_standard_effect(device: &Device) -> bool {
    matches!(device.kind, DeviceKind::Builtin(_))
}

fn name_of(device: &Device) -> &str {
    [&device.name, &device.label]
        .into_iter()
        .map(|name| name.trim())
        .find(|name| !name.is_empty())
        .unwrap_or("a device")
}
