//! The CLAP entry. It wraps nice-plug's plugin to add the host's name, our own state, and marking it as changed.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;
use std::sync::{Arc, LazyLock};

use clap_sys::entry::clap_plugin_entry;
use clap_sys::ext::params::{CLAP_EXT_PARAMS, CLAP_PARAM_RESCAN_VALUES, clap_host_params};
use clap_sys::ext::state::{CLAP_EXT_STATE, clap_host_state, clap_plugin_state};
use clap_sys::factory::plugin_factory::{CLAP_PLUGIN_FACTORY_ID, clap_plugin_factory};
use clap_sys::host::clap_host;
use clap_sys::plugin::{clap_plugin, clap_plugin_descriptor};
use clap_sys::stream::{clap_istream, clap_ostream};
use clap_sys::version::CLAP_VERSION;
use nice_plug::wrapper::clap::{PluginDescriptor, Wrapper};

use crate::guard::attempt;
use crate::instance::Instance;
use crate::plugin::{Effect, Notes, with_instance};
use crate::state::{read_stream, write_stream};

#[unsafe(export_name = "clap_entry")]
pub static ENTRY: clap_plugin_entry = clap_plugin_entry {
    clap_version: CLAP_VERSION,
    init: Some(init_entry),
    deinit: Some(deinit_entry),
    get_factory: Some(get_factory),
};

static FACTORY: clap_plugin_factory = clap_plugin_factory {
    get_plugin_count: Some(get_plugin_count),
    get_plugin_descriptor: Some(get_plugin_descriptor),
    create_plugin: Some(create_plugin),
};

static STATE: clap_plugin_state = clap_plugin_state { save: Some(save), load: Some(load) };

type Create = unsafe fn(&'static clap_host) -> Option<Box<Outer>>;

static CLASSES: LazyLock<[(PluginDescriptor, Create); 2]> = LazyLock::new(|| {
    [
        (PluginDescriptor::for_plugin::<Effect>(), Outer::new::<Effect>),
        (PluginDescriptor::for_plugin::<Notes>(), Outer::new::<Notes>),
    ]
});

extern "C" fn init_entry(_path: *const c_char) -> bool {
    true
}

extern "C" fn deinit_entry() {}

/// # Safety
/// `text` is null or a C string that outlives the result.
unsafe fn c_string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

unsafe extern "C" fn get_factory(id: *const c_char) -> *const c_void {
    // SAFETY: the host passes a C string.
    if unsafe { c_string(id) } == Some(CLAP_PLUGIN_FACTORY_ID) { (&raw const FACTORY).cast() } else { null() }
}

extern "C" fn get_plugin_count(_: *const clap_plugin_factory) -> u32 {
    CLASSES.len() as u32
}

extern "C" fn get_plugin_descriptor(_: *const clap_plugin_factory, index: u32) -> *const clap_plugin_descriptor {
    CLASSES.get(index as usize).map_or(null(), |(descriptor, _)| descriptor.clap_plugin_descriptor())
}

unsafe extern "C" fn create_plugin(
    _: *const clap_plugin_factory,
    host: *const clap_host,
    id: *const c_char,
) -> *const clap_plugin {
    // SAFETY: the host passes a C string, and keeps `host` valid until it destroys the plugin.
    let outer = attempt(|| unsafe {
        let (_, create) = CLASSES.iter().find(|(descriptor, _)| Some(descriptor.clap_id()) == c_string(id))?;
        create(host.as_ref()?)
    });
    outer.ok().flatten().map_or(null(), |outer| Box::into_raw(outer).cast())
}

/// What the host holds. nice-plug's functions look only at `plugin_data`, so they work on a copy of its table.
#[repr(C)]
pub struct Outer {
    table: clap_plugin,
    inner: clap_plugin,
    host: &'static clap_host,
    pub instance: Arc<Instance>,
}

impl Outer {
    /// # Safety
    /// `host` is valid until the plugin is destroyed.
    unsafe fn new<P: nice_plug::prelude::ClapPlugin>(host: &'static clap_host) -> Option<Box<Self>> {
        // SAFETY: as the caller promises, and a host's name is a C string.
        let (name, (wrapper, instance)) = unsafe { (c_string(host.name), with_instance(|| Wrapper::<P>::new(host))?) };
        instance.learn(|view| {
            view.host = name.map(|name| name.to_string_lossy().into()).filter(|n: &String| !n.is_empty())
        });
        let inner = *wrapper.clap_plugin.borrow();
        // nice-plug's `destroy` takes this reference back.
        std::mem::forget(wrapper);
        let table =
            clap_plugin { init: Some(init), destroy: Some(destroy), get_extension: Some(get_extension), ..inner };
        Some(Box::new(Self { table, inner, host, instance }))
    }

    /// # Safety
    /// `plugin` came from [`create_plugin`], and has not been destroyed.
    pub unsafe fn of<'a>(plugin: *const clap_plugin) -> &'a Self {
        // SAFETY: as the caller promises. The table is the first field.
        unsafe { &*plugin.cast() }
    }

    /// # Safety
    /// `T` is the table of the extension `id`, and the plugin has been initialised.
    unsafe fn host_extension<T: Copy>(&self, id: &CStr) -> Option<T> {
        // SAFETY: as the caller promises.
        unsafe { self.host.get_extension?(self.host, id.as_ptr()).cast::<T>().as_ref().copied() }
    }
}

unsafe extern "C" fn init(plugin: *const clap_plugin) -> bool {
    // SAFETY: the host passes our plugin. `destroy` drops the closure, and it is called on the main thread.
    unsafe {
        let outer @ &Outer { host, .. } = Outer::of(plugin);
        if let Some(clap_host_state { mark_dirty: Some(mark_dirty) }) = outer.host_extension(CLAP_EXT_STATE) {
            outer.instance.dirty.set_host(Some(Arc::new(move || mark_dirty(host))));
        }
        outer.inner.init.is_some_and(|init| init(plugin))
    }
}

unsafe extern "C" fn destroy(plugin: *const clap_plugin) {
    // SAFETY: the host passes our plugin, and never uses it again.
    unsafe {
        let outer = Box::from_raw(plugin.cast::<Outer>().cast_mut());
        outer.instance.guard((), || outer.instance.close());
        outer.inner.destroy.into_iter().for_each(|destroy| destroy(&outer.inner));
    }
}

unsafe extern "C" fn get_extension(plugin: *const clap_plugin, id: *const c_char) -> *const c_void {
    // SAFETY: the host passes our plugin and a C string.
    unsafe {
        if c_string(id) == Some(CLAP_EXT_STATE) {
            return (&raw const STATE).cast();
        }
        Outer::of(plugin).inner.get_extension.map_or(null(), |get| get(plugin, id))
    }
}

unsafe extern "C" fn save(plugin: *const clap_plugin, stream: *const clap_ostream) -> bool {
    // SAFETY: the host passes our plugin.
    let instance = unsafe { &Outer::of(plugin).instance };
    // SAFETY: the stream is valid for this call, and reads no more than the length that it is given.
    let write = |bytes: &[u8]| unsafe {
        usize::try_from(stream.as_ref()?.write?(stream, bytes.as_ptr().cast(), bytes.len() as u64)).ok()
    };
    instance.guard(None, || write_stream(&instance.save()?, write)).is_some()
}

unsafe extern "C" fn load(plugin: *const clap_plugin, stream: *const clap_istream) -> bool {
    // SAFETY: the host passes our plugin.
    let outer = unsafe { Outer::of(plugin) };
    // SAFETY: the stream is valid for this call, and writes no more than the length that it is given.
    let read = |buffer: &mut [u8]| unsafe {
        usize::try_from(stream.as_ref()?.read?(stream, buffer.as_mut_ptr().cast(), buffer.len() as u64)).ok()
    };
    let restore = || read_stream(read).filter(|bytes| !bytes.is_empty()).map(|bytes| outer.instance.load(bytes));
    let is_loaded = outer.instance.guard(None, restore).is_some();
    // SAFETY: that is the extension's table, and state is loaded on the main thread.
    unsafe {
        if is_loaded && let Some(clap_host_params { rescan: Some(rescan), .. }) = outer.host_extension(CLAP_EXT_PARAMS)
        {
            rescan(outer.host, CLAP_PARAM_RESCAN_VALUES);
        }
    }
    is_loaded
}
