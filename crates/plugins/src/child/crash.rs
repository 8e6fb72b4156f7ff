//! Turns a crash into last words.

use super::suspect;

pub(super) fn catch() {
    extern "C" fn exited() {
        suspect::blame()
    }
    // SAFETY: the function lives as long as the process. We never call `exit` ourselves, so a plugin has.
    unsafe { libc::atexit(exited) };
    catch_faults();
}

#[cfg(unix)]
fn catch_faults() {
    extern "C" fn faulted(_: libc::c_int) {
        suspect::blame()
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP] {
        // SAFETY: all zeroes is a valid `sigaction`, and the handler does only what is allowed in one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = faulted as extern "C" fn(libc::c_int) as usize;
            // Rust gives each of its threads a spare stack, so an overflow is caught too.
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

#[cfg(windows)]
fn catch_faults() {
    use windows_sys::Win32::System::Diagnostics::Debug::{
        EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode, SetUnhandledExceptionFilter,
    };

    unsafe extern "system" fn faulted(_: *const EXCEPTION_POINTERS) -> i32 {
        suspect::blame()
    }
    extern "C" fn aborted(_: libc::c_int) {
        suspect::blame()
    }
    // SAFETY: both handlers live as long as the process, and neither returns.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(faulted));
        libc::signal(libc::SIGABRT, aborted as extern "C" fn(libc::c_int) as usize);
    }
}
