//! A loaded plugin, as the main thread sees it.

use std::marker::PhantomData;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use barwright_engine::{Processor, Settings};
use barwright_song::Parameter;
use vst3::ComPtr;
use vst3::Steinberg::Vst::RestartFlags_::{
    kIoChanged, kLatencyChanged, kMidiCCAssignmentChanged, kParamTitlesChanged, kReloadComponent,
};
use vst3::Steinberg::Vst::{
    IAudioProcessor, IAudioProcessorTrait, IComponent, IComponentTrait, ParamID, ParamValue, ProcessSetup,
};
use vst3::Steinberg::{IPluginBaseTrait, kNotImplemented, kResultOk};

use super::audio::{Audio, Link, MODE, SAMPLE_SIZE};
use super::buses::{self, Layout};
use super::controller::Controller;
use super::events::MidiMap;
use super::preset::Preset;
use super::stream::Stream;
use super::{ClassId, Module, host};
use crate::child::Suspect;

/// Requests that are met by switching the plugin off and on.
const NEEDS_RESTART: i32 = kLatencyChanged | kIoChanged | kReloadComponent;

/// Every call into the plugin goes through here, so that a crash or a hang has a name.
pub(crate) struct Instance {
    name: String,
    suspect: Suspect,
    /// Absent only while it is dropped.
    parts: Option<Parts>,
    main_thread: PhantomData<*const ()>,
}

struct Parts {
    class: ClassId,
    // Before the component, which it must not outlive.
    controller: Option<Controller>,
    processor: ComPtr<IAudioProcessor>,
    component: Initialised,
    /// Values that the processor has not been told yet.
    pending: Vec<(ParamID, ParamValue)>,
    /// The audio half holds the other reference.
    midi_map: Arc<MidiMap>,
    /// Present while it is active.
    link: Option<Link>,
}

struct Initialised(ComPtr<IComponent>);

impl Instance {
    /// `name` is what to call it if it crashes.
    pub fn new(bundle: &Path, class: ClassId, name: String) -> Result<Self, String> {
        let suspect = Suspect::named(&name);
        let parts = suspect.during(|| Parts::new(Module::open(bundle)?, class))?;
        Ok(Self { name, suspect, parts: Some(parts), main_thread: PhantomData })
    }

    fn call<R>(&mut self, call: impl FnOnce(&mut Parts) -> R) -> Option<R> {
        self.parts.as_mut().map(|parts| self.suspect.during(|| call(parts)))
    }

    /// Loads a `.vstpreset`. With none, or on an error that says what is wrong with it, the defaults apply.
    ///
    /// mda's plugins work out their tuning only when they are given a state. So the rate is set first, and a plugin
    /// that has no state is given its own, as a DAW that reopens a project would.
    pub fn restore(&mut self, file: Option<&[u8]>, settings: &Settings) -> Result<(), &'static str> {
        let restore = |parts: &mut Parts| {
            // A refusal is reported on activation.
            let _ = set_up(&parts.processor, settings);
            let loaded =
                file.map(|file| parts.load(&Preset::parse(file).ok_or("is damaged, or is not a VST3 preset")?));
            if loaded != Some(Ok(()))
                && let Some(own) = parts.component.state()
            {
                let _ = parts.load(&Preset { class: parts.class, component: &own, controller: None });
            }
            loaded
        };
        self.call(restore).flatten().unwrap_or(Ok(()))
    }

    /// Call it before activating. Gives those that the plugin does not have.
    pub fn set_parameters<'a>(&mut self, parameters: &'a [Parameter]) -> Vec<&'a Parameter> {
        self.call(|parts| parameters.iter().filter(|parameter| !parts.set(parameter)).collect()).unwrap_or_default()
    }

    /// Starts it, and gives the half that makes sound.
    pub fn activate(&mut self, settings: &Settings) -> Result<Box<dyn Processor>, String> {
        let name = self.name.clone();
        let audio = self.call(|parts| parts.activate(settings, &name)).ok_or("it is closed")??;
        Ok(Box::new(audio))
    }

    /// Serves what the plugin has asked for. True if that includes a restart, which cannot be done while it sounds.
    pub fn idle(&mut self) -> bool {
        self.call(Parts::idle).unwrap_or(false)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Some(mut parts) = self.parts.take() else { return };
        if Arc::get_mut(&mut parts.midi_map).is_none() {
            // The audio half may be in use on another thread, and a leak is better than a crash.
            return mem::forget(parts);
        }
        self.suspect.during(|| {
            parts.deactivate();
            drop(parts);
        });
    }
}

impl Parts {
    fn new(module: &Module, class: ClassId) -> Result<Self, String> {
        let component: ComPtr<IComponent> = module.create(class).ok_or("its file would not create it")?;
        // SAFETY: the context lives as long as the process.
        if unsafe { component.initialize(host::context()) } != kResultOk {
            return Err("it refused to start".to_owned());
        }
        let component = Initialised(component);
        let processor = component.0.cast().ok_or("it does not process audio")?;
        let mut controller = Controller::of(&component.0, module);
        if let Some(controller) = &mut controller {
            if let Some(state) = component.state() {
                controller.set_state(&state, None);
            }
            controller.read_parameters();
        }
        let midi_map = Arc::new(MidiMap::new());
        Ok(Self { class, controller, processor, component, pending: Vec::new(), midi_map, link: None })
    }

    fn load(&mut self, preset: &Preset<'_>) -> Result<(), &'static str> {
        if preset.class != self.class {
            return Err("belongs to another plugin");
        }
        // SAFETY: the stream lives through the call.
        let result = Stream::lend(preset.component, |stream| unsafe { self.component.0.setState(stream) });
        if result != kResultOk && result != kNotImplemented {
            return Err("was refused by the plugin");
        }
        if let Some(controller) = &mut self.controller {
            controller.set_state(preset.component, preset.controller);
            controller.read_parameters();
        }
        Ok(())
    }

    /// False if the plugin has no such parameter.
    fn set(&mut self, parameter: &Parameter) -> bool {
        let Some(controller) = &self.controller else {
            self.pending.extend(parameter.plugin_id.map(|id| (id, parameter.fraction_of(parameter.value))));
            return parameter.plugin_id.is_some();
        };
        let Some((id, writable)) = controller.find(parameter) else { return false };
        let value = controller.normalize(id, parameter);
        if writable && !controller.is_current_program(id, value) {
            controller.set(id, value);
            self.pending.extend(controller.handler.take_edits().into_iter().filter(|edit| edit.0 != id));
            self.pending.push((id, value));
        }
        true
    }

    fn activate(&mut self, settings: &Settings, name: &str) -> Result<Audio, String> {
        if Arc::get_mut(&mut self.midi_map).is_none() {
            return Err("it is already playing".to_owned());
        }
        self.take_restart_flags();
        let mut audio = self.start(settings, name)?;
        if self.take_restart_flags() & NEEDS_RESTART != 0 {
            // Its settings changed its latency or its buses.
            drop(audio);
            audio = self.start(settings, name)?;
            self.take_restart_flags();
        }
        self.pending.clear();
        self.map_midi();
        Ok(audio)
    }

    fn start(&mut self, settings: &Settings, name: &str) -> Result<Audio, String> {
        self.deactivate();
        let (component, processor) = (&self.component.0, &self.processor);
        let layout = Layout::negotiate(component, processor);
        set_up(processor, settings)?;
        // SAFETY: this is the main thread, the plugin is inactive, and the order is the one that VST3 lays down.
        unsafe {
            layout.activate(component);
            if ![kResultOk, kNotImplemented].contains(&component.setActive(1)) {
                return Err("it refused to be switched on".to_owned());
            }
            // Many plugins answer this with an error, and work.
            processor.setProcessing(1);
        }
        let known = self.controller.as_ref().map(|controller| controller.ids().collect());
        let (mut audio, mut link) =
            Audio::new(processor.clone(), &layout, known, self.midi_map.clone(), settings, name);
        link.latency = audio.begin(&self.pending);
        self.link = Some(link);
        Ok(audio)
    }

    fn deactivate(&mut self) {
        if self.link.take().is_some() {
            // SAFETY: this is the main thread, and the audio half is gone.
            unsafe {
                self.processor.setProcessing(0);
                self.component.0.setActive(0);
            }
        }
    }

    fn take_restart_flags(&self) -> i32 {
        self.controller.as_ref().map_or(0, |controller| controller.handler.take_restart_flags())
    }

    fn map_midi(&self) {
        if let Some(controller) = self.controller.as_ref().filter(|_| buses::takes_events(&self.component.0)) {
            controller.fill(&self.midi_map);
        }
    }

    fn idle(&mut self) -> bool {
        let flags = self.take_restart_flags();
        let (Some(controller), Some(link)) = (&mut self.controller, &mut self.link) else { return false };
        let reports = link.take_reports();
        reports.iter().for_each(|(&id, &value)| controller.set(id, value));
        // Some plugins answer a value with an edit to it, which would arrive late and undo a newer one.
        self.pending.extend(controller.handler.take_edits().into_iter().filter(|edit| !reports.contains_key(&edit.0)));
        let sent = self.pending.iter().take_while(|&&edit| link.edits.push(edit).is_ok()).count();
        self.pending.drain(..sent);
        // We keep no copy of the values, so `kParamValuesChanged` needs nothing.
        if flags & kParamTitlesChanged != 0 {
            controller.read_parameters();
        }
        // SAFETY: this is the main thread, and it takes no pointer.
        let moved = flags & kLatencyChanged != 0 && unsafe { self.processor.getLatencySamples() } != link.latency;
        if flags & kMidiCCAssignmentChanged != 0 {
            self.map_midi();
        }
        moved || flags & (kIoChanged | kReloadComponent) != 0
    }
}

/// Main thread, while inactive.
fn set_up(processor: &ComPtr<IAudioProcessor>, settings: &Settings) -> Result<(), String> {
    let mut setup = ProcessSetup {
        processMode: MODE,
        symbolicSampleSize: SAMPLE_SIZE,
        maxSamplesPerBlock: i32::try_from(settings.block).map_err(|_| "the block is too long")?,
        sampleRate: settings.rate.into(),
    };
    // SAFETY: the struct lives through the call.
    match unsafe { processor.setupProcessing(&mut setup) } {
        kResultOk | kNotImplemented => Ok(()),
        _ => Err(format!("it refused {} Hz in blocks of {}", settings.rate, settings.block)),
    }
}

impl Initialised {
    fn state(&self) -> Option<Vec<u8>> {
        // SAFETY: the stream lives through the call.
        Stream::collect(|stream| unsafe { self.0.getState(stream) }).filter(|state| !state.is_empty())
    }
}

impl Drop for Initialised {
    fn drop(&mut self) {
        // SAFETY: it was initialised once, and is inactive and disconnected.
        unsafe { self.0.terminate() };
    }
}
