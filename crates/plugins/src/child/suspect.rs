//! Knows which plugin each thread is in.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{ptr, thread};

use super::{Cause, die};

const TICK: Duration = Duration::from_millis(100);
const NOT_IN_A_CALL: u32 = 0;

static RECORDS: Mutex<Vec<Arc<Record>>> = Mutex::new(Vec::new());

thread_local! {
    static CALLED: Cell<*const Record> = const { Cell::new(ptr::null()) };
}

struct Record {
    /// Absent where the call could reach any plugin.
    name: Option<String>,
    /// One more than the watchdog's ticks since the call began. Unlike a clock, they stop while the computer sleeps.
    age: AtomicU32,
}

/// What to blame for one thread's calls. Making and dropping one takes a lock.
pub(crate) struct Suspect(Arc<Record>);

impl Suspect {
    pub fn named(name: &str) -> Self {
        Self::new(Some(name.to_owned()))
    }

    pub fn any_plugin() -> Self {
        Self::new(None)
    }

    fn new(name: Option<String>) -> Self {
        let record = Arc::new(Record { name, age: AtomicU32::new(NOT_IN_A_CALL) });
        RECORDS.lock().unwrap_or_else(PoisonError::into_inner).push(record.clone());
        Self(record)
    }

    /// Any thread, one at a time. No allocation or locks.
    pub fn during<R>(&self, call: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Record, *const Record);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.age.store(NOT_IN_A_CALL, Ordering::Relaxed);
                CALLED.set(self.1);
            }
        }
        let _restore = Restore(&self.0, CALLED.replace(Arc::as_ptr(&self.0)));
        self.0.age.store(1, Ordering::Relaxed);
        call()
    }
}

impl Drop for Suspect {
    fn drop(&mut self) {
        RECORDS.lock().unwrap_or_else(PoisonError::into_inner).retain(|record| !Arc::ptr_eq(record, &self.0));
    }
}

/// Reports a crash on this thread.
pub(super) fn blame() -> ! {
    // SAFETY: `during` points it at a record only while that record is borrowed.
    if let Some(name) = unsafe { CALLED.get().as_ref() }.and_then(|record| record.name.as_deref()) {
        die(Cause::Crash, [name]);
    }
    let records = RECORDS.try_lock();
    let records = records.as_deref().map_or(&[][..], Vec::as_slice);
    let first_of_its_name = |index: usize| records[..index].iter().all(|other| other.name != records[index].name);
    die(
        Cause::StrayCrash,
        (0..records.len()).filter(|&i| first_of_its_name(i)).filter_map(|i| records[i].name.as_deref()),
    )
}

pub(super) fn watch(patience: Duration) -> ! {
    let limit = patience.div_duration_f64(TICK).ceil() as u32;
    loop {
        thread::sleep(TICK);
        for record in RECORDS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let older = |age: u32| (age != NOT_IN_A_CALL).then(|| age.saturating_add(1));
            if record.age.fetch_update(Ordering::Relaxed, Ordering::Relaxed, older).is_ok_and(|age| age > limit) {
                die(Cause::Hang, [record.name.as_deref().unwrap_or("a plugin")]);
            }
        }
    }
}
