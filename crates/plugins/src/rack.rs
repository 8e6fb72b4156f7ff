//! Loads a song's plugins for the engine.

use std::sync::Arc;
use std::time::{Duration, Instant};

use barwright_engine::{Processor, Rack, Settings};
use barwright_song::media::{FileRef, MediaSource};
use barwright_song::{Device, DeviceKind, Track, Warning};

use crate::Catalog;
use crate::child::Suspect;
use crate::vst3::{self, ClassId, Instance};

const IDLE_PERIOD: Duration = Duration::from_millis(30);

/// It belongs on the main thread, and should be dropped after the processors that it gave out.
pub struct PluginRack {
    catalog: Catalog,
    media: Arc<dyn MediaSource>,
    slots: Vec<Slot>,
    warnings: Vec<Warning>,
    run_loop: Suspect,
    last_idle: Instant,
}

struct Slot {
    instance: Instance,
    /// What to say, once, if it asks for a restart.
    unmet_restart: Option<Warning>,
}

impl PluginRack {
    /// `media` holds the plugins' states.
    pub fn new(catalog: Catalog, media: Arc<dyn MediaSource>) -> Self {
        let (slots, warnings) = Default::default();
        Self { catalog, media, slots, warnings, run_loop: Suspect::any_plugin(), last_idle: Instant::now() }
    }

    /// Call it often while plugins sound: it runs their timers and carries values between their halves.
    pub fn idle(&mut self) {
        if self.last_idle.elapsed() < IDLE_PERIOD || self.slots.is_empty() {
            return;
        }
        self.run_loop.during(vst3::run_loop::turn);
        for slot in &mut self.slots {
            if slot.instance.idle() {
                self.warnings.extend(slot.unmet_restart.take());
            }
        }
        self.last_idle = Instant::now();
    }

    /// About plugins that play, but not quite as the song says.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    fn load_vst3(&mut self, track: &Track, device: &Device, settings: &Settings) -> Result<Box<dyn Processor>, String> {
        let class = ClassId::parse(&device.plugin_id).ok_or("has no VST3 class id in the song")?;
        let bundle = self.catalog.find(&class.to_string(), &device.name)?;
        let failed = |why: String| format!("could not be loaded from {} ({why})", bundle.display());
        let warning =
            |what: &str| Warning { track: Some(track.name.clone()), ..Warning::new(format!("{} {what}", device.name)) };

        let place = if track.name.is_empty() { "an unnamed track" } else { &track.name };
        let mut instance = Instance::new(&bundle, class, format!("{} on {place}", device.name)).map_err(failed)?;
        let preset = device.state.as_ref().map(|state| self.read(state)).transpose();
        let restored = instance.restore(preset.as_ref().ok().and_then(Option::as_deref), settings);
        if let Err(why) = preset.and(restored) {
            self.warnings.push(warning(&format!("plays with its default settings, as its saved state {why}")));
        }
        for parameter in instance.set_parameters(&device.parameters) {
            self.warnings.push(warning(&format!("has no parameter {:?}, which is left out", parameter.name)));
        }
        let processor = instance.activate(settings).map_err(failed)?;
        let unmet_restart = Some(warning("changed its latency or its outputs while playing, and may be out of time"));
        self.slots.push(Slot { instance, unmet_restart });
        // Plugins built with JUCE finish loading in messages to the main thread.
        self.run_loop.during(vst3::run_loop::turn);
        Ok(processor)
    }

    fn read(&self, state: &FileRef) -> Result<Vec<u8>, &'static str> {
        self.media.read(state.blob.ok_or("is not in the song")?).map_err(|_| "cannot be read from the song")
    }
}

impl Rack for PluginRack {
    fn load(&mut self, track: &Track, device: &Device, settings: &Settings) -> Result<Box<dyn Processor>, String> {
        let other = |kind: &str| Err(format!("is {kind}, and only VST3 plugins can be loaded"));
        match device.kind {
            DeviceKind::Vst3 => self.load_vst3(track, device, settings),
            DeviceKind::Clap => other("a CLAP plugin"),
            DeviceKind::Vst2 => other("a VST2 plugin"),
            DeviceKind::AudioUnit => other("an Audio Unit"),
            DeviceKind::Builtin(_) | DeviceKind::Native => other("one of the DAW's own devices"),
        }
    }
}
