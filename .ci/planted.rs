//! Code that breaks each kind of ban. `check-bans` expects the lint named at the end of a line
//! to be reported on that line.

#![deny(clippy::float_arithmetic)]

pub fn float_type(value: f32) -> bool { // disallowed_types
    value > 0.5
}

pub fn inferred_float() -> bool {
    let half = 0.5;
    half * 3.0 > 1.0 // float_arithmetic
}

pub fn clock() -> u64 {
    std::time::Instant::now().elapsed().as_secs() // disallowed_types
}

pub fn wall_clock() -> bool {
    std::time::UNIX_EPOCH.elapsed().is_ok() // disallowed_methods
}

pub fn hash_order() -> Option<u32> {
    std::collections::HashMap::from([(1, 1), (2, 2)]).into_keys().next() // disallowed_types
}

pub static COUNT: std::sync::atomic::AtomicU32 = // disallowed_types
    std::sync::atomic::AtomicU32::new(0);

pub static SMALL_COUNT: std::sync::atomic::AtomicI16 = // disallowed_types
    std::sync::atomic::AtomicI16::new(0);

thread_local!(pub static LOCAL: u32 = const { 0 }); // disallowed_macros

pub fn environment() -> bool {
    std::env::var("HOME").is_ok() // disallowed_methods
}
