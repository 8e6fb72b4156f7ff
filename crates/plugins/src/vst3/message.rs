//! The messages that a plugin's two halves send each other.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::sync::{Mutex, PoisonError};
use std::{ptr, slice};

use vst3::Steinberg::Vst::IAttributeList_::AttrID;
use vst3::Steinberg::Vst::{IAttributeList, IAttributeListTrait, IMessage, IMessageTrait, TChar};
use vst3::Steinberg::{FIDString, kInvalidArgument, kResultFalse, kResultOk, tresult};
use vst3::{Class, ComWrapper};

use super::{answer, borrow, copy_wide};

pub(super) struct Message {
    id: Mutex<Option<CString>>,
    attributes: ComWrapper<Attributes>,
}

impl Default for Message {
    fn default() -> Self {
        Self { id: Mutex::default(), attributes: ComWrapper::new(Attributes::default()) }
    }
}

impl Class for Message {
    type Interfaces = (IMessage,);
}

/// # Safety
/// `text` is null or ends in a zero.
unsafe fn owned(text: FIDString) -> Option<CString> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_owned())
}

impl IMessageTrait for Message {
    unsafe fn getMessageID(&self) -> FIDString {
        self.id.lock().unwrap_or_else(PoisonError::into_inner).as_deref().map_or(ptr::null(), CStr::as_ptr)
    }

    unsafe fn setMessageID(&self, id: FIDString) {
        // SAFETY: the plugin passes a C string.
        *self.id.lock().unwrap_or_else(PoisonError::into_inner) = unsafe { owned(id) };
    }

    unsafe fn getAttributes(&self) -> *mut IAttributeList {
        borrow(&self.attributes)
    }
}

enum Value {
    Int(i64),
    Float(f64),
    Text(Vec<TChar>),
    Binary(Vec<u8>),
}

#[derive(Default)]
pub(super) struct Attributes(Mutex<HashMap<CString, Value>>);

impl Class for Attributes {
    type Interfaces = (IAttributeList,);
}

impl Attributes {
    /// # Safety
    /// `id` is null or ends in a zero.
    unsafe fn set(&self, id: AttrID, value: Value) -> tresult {
        // SAFETY: the caller's promise.
        let Some(id) = (unsafe { owned(id) }) else { return kInvalidArgument };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(id, value);
        kResultOk
    }

    /// # Safety
    /// `id` is null or ends in a zero.
    unsafe fn get(&self, id: AttrID, read: impl FnOnce(&Value) -> Option<()>) -> tresult {
        // SAFETY: the caller's promise.
        let Some(id) = (unsafe { owned(id) }) else { return kInvalidArgument };
        let values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        values.get(&id).and_then(read).map_or(kResultFalse, |()| kResultOk)
    }
}

impl IAttributeListTrait for Attributes {
    unsafe fn setInt(&self, id: AttrID, value: i64) -> tresult {
        // SAFETY: the plugin passes a C string.
        unsafe { self.set(id, Value::Int(value)) }
    }

    unsafe fn getInt(&self, id: AttrID, out: *mut i64) -> tresult {
        // SAFETY: the plugin passes a C string and a place for the result.
        unsafe { self.get(id, |value| if let Value::Int(value) = value { answer(out, *value) } else { None }) }
    }

    unsafe fn setFloat(&self, id: AttrID, value: f64) -> tresult {
        // SAFETY: the plugin passes a C string.
        unsafe { self.set(id, Value::Float(value)) }
    }

    unsafe fn getFloat(&self, id: AttrID, out: *mut f64) -> tresult {
        // SAFETY: the plugin passes a C string and a place for the result.
        unsafe { self.get(id, |value| if let Value::Float(value) = value { answer(out, *value) } else { None }) }
    }

    unsafe fn setString(&self, id: AttrID, text: *const TChar) -> tresult {
        if text.is_null() {
            return kInvalidArgument;
        }
        // SAFETY: the plugin passes two strings that end in a zero.
        unsafe {
            self.set(id, Value::Text((0..).map(|index| *text.add(index)).take_while(|&unit| unit != 0).collect()))
        }
    }

    unsafe fn getString(&self, id: AttrID, out: *mut TChar, bytes: u32) -> tresult {
        if out.is_null() {
            return kInvalidArgument;
        }
        // SAFETY: the plugin passes a C string and a buffer of `bytes`.
        unsafe {
            self.get(id, |value| {
                let Value::Text(text) = value else { return None };
                // Only as much as the text needs, in case the plugin overstates its buffer.
                let units = (bytes as usize / size_of::<TChar>()).min(text.len() + 1);
                copy_wide(text.iter().copied(), slice::from_raw_parts_mut(out, units));
                Some(())
            })
        }
    }

    unsafe fn setBinary(&self, id: AttrID, data: *const c_void, size: u32) -> tresult {
        // SAFETY: the plugin passes a C string and `size` bytes.
        unsafe {
            let bytes = if data.is_null() { &[] } else { slice::from_raw_parts(data.cast::<u8>(), size as usize) };
            self.set(id, Value::Binary(bytes.to_vec()))
        }
    }

    unsafe fn getBinary(&self, id: AttrID, data: *mut *const c_void, size: *mut u32) -> tresult {
        // SAFETY: the plugin passes a C string and places for the results. The bytes stay until it replaces them.
        unsafe {
            self.get(id, |value| {
                let Value::Binary(bytes) = value else { return None };
                answer(data, bytes.as_ptr().cast()).and(answer(size, bytes.len() as u32))
            })
        }
    }
}
