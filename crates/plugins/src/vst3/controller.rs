//! The half of a plugin that knows its parameters. Main thread only.

use std::mem;

use barwright_song::{Parameter, Unit};
use vst3::Steinberg::Vst::BusDirections_::kInput;
use vst3::Steinberg::Vst::MediaTypes_::kEvent;
use vst3::Steinberg::Vst::ParameterInfo_::ParameterFlags_::{kIsProgramChange, kIsReadOnly};
use vst3::Steinberg::Vst::{
    IComponent, IComponentTrait, IConnectionPoint, IConnectionPointTrait, IEditController, IEditControllerTrait,
    IMidiMapping, IMidiMappingTrait, IUnitInfo, IUnitInfoTrait, ParamID, ParamValue, ParameterInfo, kRootUnitId,
};
use vst3::Steinberg::{IPluginBaseTrait, kResultOk};
use vst3::{ComPtr, ComWrapper};

use super::events::{MidiMap, PROGRAM};
use super::host::{self, Handler};
use super::stream::Stream;
use super::{ClassId, Module, borrow, wide_text};

pub(super) struct Controller {
    edit: ComPtr<IEditController>,
    /// Whether it is an object of its own, and not the component under another name.
    separate: bool,
    connection: Option<[ComPtr<IConnectionPoint>; 2]>,
    parameters: Vec<Info>,
    pub handler: ComWrapper<Handler>,
}

struct Info {
    id: ParamID,
    title: String,
    steps: i32,
    unit: i32,
    flags: i32,
}

impl Controller {
    /// A plugin need not have one.
    pub fn of(component: &ComPtr<IComponent>, module: &Module) -> Option<Self> {
        let combined = component.cast::<IEditController>();
        let separate = combined.is_none();
        // SAFETY: the component is initialised, and the context and the handler outlive the controller's use of them.
        unsafe {
            let edit = combined.or_else(|| {
                let mut class = [0; 16];
                (component.getControllerClassId(&mut class) == kResultOk).then_some(())?;
                let edit: ComPtr<IEditController> = module.create(ClassId::from_memory(class))?;
                (edit.initialize(host::context()) == kResultOk).then_some(edit)
            })?;
            let handler = ComWrapper::new(Handler::default());
            edit.setComponentHandler(borrow(&handler));
            let ends = component.cast::<IConnectionPoint>().zip(edit.cast::<IConnectionPoint>()).filter(|_| separate);
            if let Some((component, controller)) = &ends {
                component.connect(controller.as_ptr());
                controller.connect(component.as_ptr());
            }
            Some(Self { edit, separate, connection: ends.map(Into::into), parameters: Vec::new(), handler })
        }
    }

    pub fn set_state(&self, component: &[u8], own: Option<&[u8]>) {
        // SAFETY: each stream lives through its call.
        unsafe {
            Stream::lend(component, |stream| self.edit.setComponentState(stream));
            if let Some(own) = own {
                Stream::lend(own, |stream| self.edit.setState(stream));
            }
        }
        // Any edits only echo the state that the component already has.
        self.handler.take_edits();
    }

    pub fn read_parameters(&mut self) {
        let read = |index| {
            // SAFETY: the index is below the count, and the struct is plain data.
            let info = unsafe {
                let mut info: ParameterInfo = mem::zeroed();
                (self.edit.getParameterInfo(index, &mut info) == kResultOk).then_some(info)?
            };
            let title = wide_text(&info.title);
            Some(Info { id: info.id, title, steps: info.stepCount, unit: info.unitId, flags: info.flags })
        };
        // SAFETY: it takes no pointer.
        self.parameters = (0..unsafe { self.edit.getParameterCount() }).filter_map(read).collect();
    }

    pub fn ids(&self) -> impl Iterator<Item = ParamID> {
        self.parameters.iter().map(|info| info.id)
    }

    /// The plugin's number for a song's parameter, and whether it can be set.
    pub fn find(&self, parameter: &Parameter) -> Option<(ParamID, bool)> {
        let is_it = |info: &&Info| match parameter.plugin_id {
            Some(id) => info.id == id,
            None => info.title.eq_ignore_ascii_case(&parameter.name),
        };
        self.parameters.iter().find(is_it).map(|info| (info.id, info.flags & kIsReadOnly == 0))
    }

    /// A song's value, from 0 to 1.
    pub fn normalize(&self, id: ParamID, parameter: &Parameter) -> ParamValue {
        let physical =
            matches!(parameter.unit, Unit::Decibel | Unit::Hertz | Unit::Semitones | Unit::Seconds | Unit::Steps);
        if physical && parameter.min.zip(parameter.max).is_none() {
            // SAFETY: the id is one that the plugin listed.
            let value = unsafe { self.edit.plainParamToNormalized(id, parameter.value) };
            return if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
        }
        parameter.fraction_of(parameter.value)
    }

    pub fn set(&self, id: ParamID, value: ParamValue) {
        // SAFETY: it takes no pointer.
        unsafe { self.edit.setParamNormalized(id, value) };
    }

    /// Whether setting it would only load again the program that a state is based on, and so undo the state.
    pub fn is_current_program(&self, id: ParamID, value: ParamValue) -> bool {
        // SAFETY: it takes no pointer.
        self.programs().any(|info| info.id == id) && (unsafe { self.edit.getParamNormalized(id) } - value).abs() < 1e-5
    }

    fn programs(&self) -> impl Iterator<Item = &Info> {
        self.parameters.iter().filter(|info| info.flags & kIsProgramChange != 0)
    }

    pub fn fill(&self, map: &MidiMap) {
        let (mapping, units) = (self.edit.cast::<IMidiMapping>(), self.edit.cast::<IUnitInfo>());
        for channel in 0..16 {
            for number in 0..PROGRAM {
                let (mut id, channel_number) = (0, channel as i16);
                // SAFETY: it is given a place for the id.
                let mapped = mapping.as_ref().is_some_and(|mapping| unsafe {
                    mapping.getMidiControllerAssignment(0, channel_number, number as i16, &mut id) == kResultOk
                });
                map.set(channel, number, mapped.then_some(id));
            }
            let mut unit = kRootUnitId;
            if let Some(units) = &units {
                // SAFETY: it is given a place for the unit.
                unsafe { units.getUnitByBus(kEvent as i32, kInput as i32, 0, channel as i32, &mut unit) };
            }
            let program = self.programs().min_by_key(|info| info.unit != unit);
            map.set(channel, PROGRAM, program.map(|info| info.id));
            map.set_last_program(channel, program.map_or(0, |info| info.steps.max(0) as u32));
        }
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        // SAFETY: it undoes `of`, before the component is terminated.
        unsafe {
            if let Some([component, controller]) = self.connection.take() {
                component.disconnect(controller.as_ptr());
                controller.disconnect(component.as_ptr());
            }
            self.edit.setComponentHandler(std::ptr::null_mut());
            if self.separate {
                self.edit.terminate();
            }
        }
    }
}
