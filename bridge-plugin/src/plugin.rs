//! The effect and the instrument, as nice-plug sees them. Their fields belong to the audio thread.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use nice_plug::context::gui::GuiContext;
use nice_plug::params::InternalParamMut;
use nice_plug::prelude::*;

use crate::band::{Call, Stage};
use crate::capture::{self, Moment, Recorder};
use crate::editor::Window;
use crate::exchange::{self, Receiver, meter};
use crate::instance::Instance;
use crate::player::{Player, Port, Position, Programme};
use crate::port::HostPort;

#[derive(Clone, Copy, Enum, PartialEq)]
enum Version {
    Original,
    A,
    B,
    C,
}

#[derive(Params)]
pub struct Parameters {
    #[id = "bypass"]
    bypass: BoolParam,
    #[id = "take"]
    take: EnumParam<Version>,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { bypass: BoolParam::new("Bypass", false).make_bypass(), take: EnumParam::new("Take", Version::Original) }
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

    /// Only for restoring state, as [`Self::set_bypassed`].
    pub fn set_version(&self, version: usize) {
        // SAFETY: as above.
        unsafe { self.take._internal_set_plain_value(Version::from_index(version)) };
    }

    /// Moves the host's parameter, so that it can record the change.
    pub fn choose_version(&self, context: &GuiContext, version: usize) {
        let setter = context.param_setter();
        setter.begin_set_parameter(&self.take);
        setter.set_parameter(&self.take, Version::from_index(version));
        setter.end_set_parameter(&self.take);
    }
}

pub type Effect = Barwright<false>;
pub type Notes = Barwright<true>;

pub struct Barwright<const IS_INSTRUMENT: bool> {
    instance: Arc<Instance>,
    programmes: Receiver<Arc<Programme>>,
    stage: Stage,
    /// The range that the built-in sounds are looping while the host is stopped, and the beat that they have reached.
    previewed: Option<((f64, f64), f64)>,
    /// The parameter at the last block. The editor and other instances choose too, so only a change counts.
    version: Version,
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

impl<const IS_INSTRUMENT: bool> Default for Barwright<IS_INSTRUMENT> {
    fn default() -> Self {
        let ((sender, programmes), (bands, band)) = (exchange::channel(), exchange::channel());
        let (recorder, collector) = capture::channel();
        let instance = Arc::new(Instance::new(IS_INSTRUMENT, sender, bands, collector));
        NEWEST.set(Some(ManuallyDrop::new(instance.clone())));
        let player = Player::default();
        Self {
            instance,
            programmes,
            stage: Stage::new(band),
            previewed: None,
            version: Version::Original,
            player,
            recorder,
            is_offline: false,
            was_bypassed: false,
            has_failed: false,
        }
    }
}

impl<const IS_INSTRUMENT: bool> Barwright<IS_INSTRUMENT> {
    fn moment(&self, transport: &Transport) -> Moment {
        Moment {
            position: self.position(transport),
            bpm: transport.tempo,
            meter: meter(transport),
            rate: transport.sample_rate.into(),
        }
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
        if self.programmes.update_with(|_, _| {})
            | (std::mem::replace(&mut self.was_bypassed, is_bypassed) != is_bypassed)
        {
            self.player.swapped();
        }
        let chosen = self.instance.parameters.take.value();
        if std::mem::replace(&mut self.version, chosen) != chosen {
            self.instance.switches.set_version(chosen.to_index());
        }
        let (nothing, version) = (Programme::default(), self.instance.switches.version());
        let programme = if is_bypassed { &nothing } else { &**self.programmes.current_mut() };
        self.recorder.record(moment, samples, port, |port| {
            self.player.play(
                programme,
                version,
                moment.position,
                samples,
                &mut self.stage.echo(port, moment.position.is_some()),
            );
        });
    }

    fn sound(&mut self, moment: Moment, out: &mut [&mut [f32]]) {
        out.iter_mut().for_each(|side| side.fill(0.0));
        let [left, right] = out else { return };
        let preview = self.preview(moment, left.len());
        let (position, is_preview) = (moment.position.or(preview), preview.is_some());
        let call =
            Call { position, is_preview, is_bypassed: self.was_bypassed, version: self.instance.switches.version() };
        self.stage.play(call, [left, right]);
    }

    /// Our own transport, at the host's tempo. It gives way once the host rolls.
    fn preview(&mut self, moment: Moment, samples: usize) -> Option<Position> {
        if moment.position.is_some() {
            self.instance.preview.ask(None);
        }
        let last = self.previewed.take();
        let range @ (start, end) = self.instance.preview.range()?;
        let beat = last.filter(|&(of, _)| of == range).map_or(start, |(_, beat)| beat);
        let beats_per_sample = moment.bpm.filter(|bpm| (1.0..1e4).contains(bpm)).unwrap_or(120.0) / 60.0 / moment.rate;
        self.previewed = Some((range, start + (beat - start + samples as f64 * beats_per_sample) % (end - start)));
        Some(Position { beat, sample: None, beats_per_sample, loop_range: Some(range) })
    }

    fn halt(&mut self) {
        self.recorder.interrupted();
        self.instance.readings.halt();
    }
}

const fn layout(inputs: u32, outputs: u32) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs),
        main_output_channels: NonZeroU32::new(outputs),
        ..AudioIOLayout::const_default()
    }
}

impl<const IS_INSTRUMENT: bool> Plugin for Barwright<IS_INSTRUMENT> {
    const NAME: &'static str = if IS_INSTRUMENT { "Barwright Notes" } else { "Barwright" };
    const VENDOR: &'static str = "Barwright";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] =
        if IS_INSTRUMENT { &[const { layout(0, 2) }] } else { &[const { layout(2, 2) }, const { layout(1, 1) }] };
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
        if IS_INSTRUMENT {
            self.stage.prepare(config.max_buffer_size as usize);
        }
        self.instance.guard((), || self.instance.activate(config.sample_rate as u32));
        true
    }

    fn reset(&mut self) {
        self.player.interrupted();
        self.recorder.interrupted();
    }

    /// nice-plug has already copied the effect's input to its output, and that audio is not touched again.
    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let (instance, moment) = (self.instance.clone(), self.moment(context.transport()));
        let (samples, mut port) = (buffer.samples() as u32, HostPort::<_, IS_INSTRUMENT>::new(context));
        self.has_failed = self.has_failed
            || instance.guard(true, || {
                self.play(moment, samples, &mut port);
                if IS_INSTRUMENT {
                    self.sound(moment, buffer.as_slice());
                }
                false
            });
        if self.has_failed {
            buffer.as_slice().iter_mut().filter(|_| IS_INSTRUMENT).for_each(|side| side.fill(0.0));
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
impl Vst3Plugin for Effect {
    const VST3_CLASS_ID: [u8; 16] = *b"BarwrightBridge1";
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] = &[Vst3SubCategory::Fx, Vst3SubCategory::Tools];
}

impl ClapPlugin for Effect {
    const CLAP_ID: &'static str = "org.barwright.bridge";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("A co-writer inside your DAW");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] =
        &[ClapFeature::AudioEffect, ClapFeature::NoteEffect, ClapFeature::Utility, ClapFeature::Stereo];
}

impl Vst3Plugin for Notes {
    const VST3_CLASS_ID: [u8; 16] = *b"BarwrightNotes01";
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] = &[Vst3SubCategory::Instrument, Vst3SubCategory::Synth];
}

impl ClapPlugin for Notes {
    const CLAP_ID: &'static str = "org.barwright.notes";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("A co-writer inside your DAW, with sounds of its own");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] =
        &[ClapFeature::Instrument, ClapFeature::Synthesizer, ClapFeature::Stereo];
}
