//! No packet makes a transport, a host or a client panic.

#![no_main]

use libfuzzer_sys::fuzz_target;
use phalanx_engine::HostRng;
use phalanx_netplay::{fuzz, transport};
use phalanx_orchard::Orchard;

/// Any bytes are a script, so noise is a fair start.
fn noise(seed: u64) -> Vec<u8> {
    let mut rng = HostRng::from_seed(seed);
    (0..300).map(|_| rng.next_u32() as u8).collect()
}

fuzz_target!(init: phalanx_fuzz::seed("packets", (0..60).map(noise)), |input: &[u8]| {
    let Some((layer, script)) = input.split_first() else { return };
    match layer % 3 {
        0 => transport::fuzz::packets(script),
        1 => fuzz::host(Orchard, phalanx_orchard::start(2, 7), script),
        _ => fuzz::client(Orchard, phalanx_orchard::start(2, 7), script),
    }
});
