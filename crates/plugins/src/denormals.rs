//! Numbers too small to hear make a fading reverb many times slower, so plugins expect a host to flush them to zero.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use std::arch::asm;

/// Rust assumes the default mode, so `call` should do nothing but enter the plugin.
pub(crate) fn flushed<R>(call: impl FnOnce() -> R) -> R {
    let before = mode();
    set_mode(before | FLUSH);
    let result = call();
    set_mode(before);
    result
}

/// Flush-to-zero and denormals-are-zero.
#[cfg(target_arch = "x86_64")]
const FLUSH: u32 = 1 << 15 | 1 << 6;

#[cfg(target_arch = "x86_64")]
fn mode() -> u32 {
    let mut mode = 0;
    // SAFETY: it writes four bytes to `mode`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack, preserves_flags)) };
    mode
}

#[cfg(target_arch = "x86_64")]
fn set_mode(mode: u32) {
    // SAFETY: the value has no reserved bit set, and `flushed` puts the old one back.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &mode, options(nostack)) };
}

#[cfg(not(target_arch = "x86_64"))]
const FLUSH: u64 = 1 << 24;

#[cfg(target_arch = "aarch64")]
fn mode() -> u64 {
    let mode;
    // SAFETY: it only reads a register.
    unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
    mode
}

#[cfg(target_arch = "aarch64")]
fn set_mode(mode: u64) {
    // SAFETY: the value has no reserved bit set, and `flushed` puts the old one back.
    unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn mode() -> u64 {
    0
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn set_mode(_: u64) {}
