//! A save is refused, or else a host takes it up and plays on.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use phalanx_engine::files::FileKind;
use phalanx_fuzz::{file_seeds, mutate_file, seed, try_file};

fuzz_target!(init: seed("save", file_seeds(FileKind::Save)), |input: &[u8]| {
    try_file(FileKind::Save, input);
});

fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
    mutate_file(buffer, len, max_len, seed)
});
