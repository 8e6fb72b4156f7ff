//! The effect, as nice-plug sees it. Its fields belong to the audio thread.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use nice_plug::params::InternalParamMut;
use nice_plug::prelude::*;

use crate::capture::{self, Moment, Recorder};
use crate::editor::Window;
use crate::exchange::{ScheduleReceiver, meter, schedule_channel};
use crate::instance::Instance;
use crate::player::{Player, Port, Position, Schedule};
use crate::port::HostPort;

#[derive(Params)]
pub struct Parameters {
    #[id = "bypass"]
    bypass: BoolParam,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { bypass: BoolParam::new("Bypass", false).make_bypass() }
    }
}

impl Parameters {
    pub fn is_bypassed(&self) -> bool {
        self.bypass.value()
    }

    /// Only for restoring state: the host is not told.
    pub fn set_bypassed(&self, is_bypassed: bool) {
        // SAFETY: this is what nice-plug itself does on restoring state. The value is an atomic.
        unsafe { self.bypass._internal_set_plain_value(is_bypassed) };
    }
}

pub struct Barwright {
    instance: Arc<Instance>,
    schedules: ScheduleReceiver,
    player: Player,
    recorder: Recorder,
    is_offline: bool,
    was_bypassed: bool,
    /// The player has panicked, so from then on everything passes.
    has_failed: bool,
}

thread_local! {
    /// Never dropped, as a thread-local with a destructor keeps a library from being unloaded.
    static NEWEST: Cell<Option<ManuallyDrop<Arc<Instance>>>> = const { Cell::new(None) };
}

/// Runs `make`, which has nice-plug create the plugin, and gives that plugin's instance too.
pub fn with_instance<T>(make: impl FnOnce() -> T) -> Option<(T, Arc<Instance>)> {
    let made = make();
    Some((made, ManuallyDrop::into_inner(NEWEST.take()?)))
}

impl Default for Barwright {
    fn default() -> Self {
        let (sender, schedules) = schedule_channel();
        let (recorder, collector) = capture::channel();
        let instance = Arc::new(Instance::new(sender, collector));
        NEWEST.set(Some(ManuallyDrop::new(instance.clone())));
        let player = Player::default();
        Self { instance, schedules, player, recorder, is_offline: false, was_bypassed: false, has_failed: false }
    }
}

impl Barwright {
    fn moment(&self, transport: &Transport) -> Moment {
        Moment { position: self.position(transport), meter: meter(transport), rate: transport.sample_rate.into() }
    }

    fn position(&self, transport: &Transport) -> Option<Position> {
        let position = transport.playing.then_some(Position {
            beat: transport.pos_beats()?,
            sample: transport.pos_samples,
            beats_per_sample: transport.tempo? / 60.0 / f64::from(transport.sample_rate),
            // A bounce runs straight through a loop that is still switched on.
            loop_range: transport.loop_range_beats().filter(|_| !self.is_offline),
        })?;
        Some(self.instance.switches.cycle().map_or(position, |cycle| position.folded(cycle.beats())))
    }

    fn play(&mut self, moment: Moment, samples: u32, port: &mut impl Port) {
        let is_bypassed = self.instance.parameters.is_bypassed();
        if self.schedules.update() | (std::mem::replace(&mut self.was_bypassed, is_bypassed) != is_bypassed) {
            self.player.swapped();
        }
        let nothing = Schedule::default();
        let schedule = if is_bypassed { &nothing } else { self.schedules.current() };
        self.recorder.record(moment, samples, port, |port| {
            self.player.play(schedule, moment.position, samples, port);
        });
    }

    fn halt(&mut self) {
        self.recorder.interrupted();
        self.instance.readings.halt();
    }
}

const fn layout(channels: u32) -> AudioIOLayout {
    let channels = NonZeroU32::new(channels);
    AudioIOLayout { main_input_channels: channels, main_output_channels: channels, ..AudioIOLayout::const_default() }
}

impl Plugin for Barwright {
    const NAME: &'static str = "Barwright";
    const VENDOR: &'static str = "Barwright";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &[layout(2), layout(1)];
    const MIDI_INPUT: MidiConfig = MidiConfig::MidiCCs;
    const MIDI_OUTPUT: MidiConfig = MidiConfig::MidiCCs;
    /// Past this nice-plug allocates. A host that resets every controller on every channel sends 2,080 at once.
    const INPUT_EVENT_CAPACITY: usize = 4096;

    type Editor = Window;
    type SysExMessage = ();
    /// The only task is to mark the host's project as changed.
    type BackgroundTask = ();

    fn params(&self) -> Arc<dyn Params> {
        self.instance.parameters.clone()
    }

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        let instance = self.instance.clone();
        Box::new(move |()| instance.guard((), || instance.dirty.tell_host()))
    }

    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Window> {
        self.instance.dirty.set_post(move || executor.execute_gui(()));
        Window::new(self.instance.clone())
    }

    fn activate(&mut self, _: &AudioIOLayout, config: &BufferConfig, _: &mut impl ActivateContext<Self>) -> bool {
        self.is_offline = config.process_mode == ProcessMode::Offline;
        self.instance.guard((), || self.instance.activate());
        true
    }

    fn reset(&mut self) {
        self.player.interrupted();
        self.recorder.interrupted();
    }

    /// nice-plug has already copied the input to the output, and the audio is not touched again.
    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let (instance, moment) = (self.instance.clone(), self.moment(context.transport()));
        let (samples, mut port) = (buffer.samples() as u32, HostPort::new(context));
        self.has_failed = self.has_failed
            || instance.guard(true, || {
                self.play(moment, samples, &mut port);
                false
            });
        if self.has_failed {
            instance.guard((), || self.player.stand_aside(samples, &mut port));
        }
        instance.readings.record(context.transport(), self.player.has_taken_over());
        // The edited bars have to play though nothing comes in.
        ProcessStatus::KeepAlive
    }

    fn stop_processing(&mut self) {
        self.halt();
    }

    fn deactivate(&mut self) {
        self.halt();
    }
}

// Hosts find the plugin in saved projects by these ids, so they never change.
impl Vst3Plugin for Barwright {
    const VST3_CLASS_ID: [u8; 16] = *b"BarwrightBridge1";
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] = &[Vst3SubCategory::Fx, Vst3SubCategory::Tools];
}

impl ClapPlugin for Barwright {
    const CLAP_ID: &'static str = "org.barwright.bridge";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("A co-writer inside your DAW");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] =
        &[ClapFeature::AudioEffect, ClapFeature::NoteEffect, ClapFeature::Utility, ClapFeature::Stereo];
}
