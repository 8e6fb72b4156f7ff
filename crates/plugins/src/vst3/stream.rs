//! A plugin's state, as a stream in memory.

use std::ffi::c_void;
use std::io::{Cursor, Read, Seek, SeekFrom, Write};
use std::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};

use vst3::Steinberg::IBStream_::IStreamSeekMode_::{kIBSeekCur, kIBSeekEnd, kIBSeekSet};
use vst3::Steinberg::{
    IBStream, IBStreamTrait, ISizeableStream, ISizeableStreamTrait, kInvalidArgument, kNotImplemented, kResultOk,
    tresult,
};
use vst3::{Class, ComWrapper};

use super::{answer, borrow};

pub(super) struct Stream(Mutex<Cursor<Vec<u8>>>);

impl Stream {
    /// Lets `call` read `bytes` from their start.
    pub fn lend(bytes: &[u8], call: impl FnOnce(*mut IBStream) -> tresult) -> tresult {
        call(borrow(&ComWrapper::new(Self(Mutex::new(Cursor::new(bytes.to_vec()))))))
    }

    /// What `call` writes, if it succeeds.
    pub fn collect(call: impl FnOnce(*mut IBStream) -> tresult) -> Option<Vec<u8>> {
        let stream = ComWrapper::new(Self(Mutex::default()));
        (call(borrow(&stream)) == kResultOk).then(|| std::mem::take(stream.cursor().get_mut()))
    }

    fn cursor(&self) -> MutexGuard<'_, Cursor<Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Class for Stream {
    type Interfaces = (IBStream, ISizeableStream);
}

/// # Safety
/// `done` is null or a place for a result.
unsafe fn transfer(
    buffer: *mut c_void,
    size: i32,
    done: *mut i32,
    copy: impl FnOnce(usize) -> Option<usize>,
) -> tresult {
    let count = match usize::try_from(size) {
        Ok(0) => Some(0),
        Ok(size) if !buffer.is_null() => copy(size),
        _ => None,
    };
    // SAFETY: the caller's promise.
    unsafe { answer(done, count.unwrap_or(0) as i32) };
    count.map_or(kInvalidArgument, |_| kResultOk)
}

impl IBStreamTrait for Stream {
    unsafe fn read(&self, buffer: *mut c_void, size: i32, done: *mut i32) -> tresult {
        // SAFETY: the plugin passes a buffer of `size` bytes.
        unsafe {
            transfer(buffer, size, done, |size| self.cursor().read(slice::from_raw_parts_mut(buffer.cast(), size)).ok())
        }
    }

    unsafe fn write(&self, buffer: *mut c_void, size: i32, done: *mut i32) -> tresult {
        // SAFETY: the plugin passes a buffer of `size` bytes.
        unsafe {
            transfer(buffer, size, done, |size| self.cursor().write(slice::from_raw_parts(buffer.cast(), size)).ok())
        }
    }

    unsafe fn seek(&self, offset: i64, mode: i32, position: *mut i64) -> tresult {
        let target = match (mode as _, u64::try_from(offset)) {
            (kIBSeekSet, Ok(offset)) => SeekFrom::Start(offset),
            (kIBSeekCur, _) => SeekFrom::Current(offset),
            (kIBSeekEnd, _) => SeekFrom::End(offset),
            _ => return kInvalidArgument,
        };
        let Ok(reached) = self.cursor().seek(target) else { return kInvalidArgument };
        // SAFETY: the plugin passes null or a place for the result.
        unsafe { answer(position, reached as i64) };
        kResultOk
    }

    unsafe fn tell(&self, position: *mut i64) -> tresult {
        // SAFETY: the plugin passes a place for the result.
        unsafe { answer(position, self.cursor().position() as i64) }.map_or(kInvalidArgument, |()| kResultOk)
    }
}

impl ISizeableStreamTrait for Stream {
    unsafe fn getStreamSize(&self, size: *mut i64) -> tresult {
        // SAFETY: the plugin passes a place for the result.
        unsafe { answer(size, self.cursor().get_ref().len() as i64) }.map_or(kInvalidArgument, |()| kResultOk)
    }

    unsafe fn setStreamSize(&self, _: i64) -> tresult {
        kNotImplemented
    }
}
