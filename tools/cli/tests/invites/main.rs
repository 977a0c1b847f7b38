//! Real `phalanx` processes that play by invite code, each behind a router of its own.
//!
//! `.ci/invites` runs them. They need Linux, the right to make network namespaces, and `ip`, `nft`,
//! `openssl` and `iroh-relay` on the `PATH`. No packet can leave the namespaces that they make.

mod admission;
#[path = "../cli/decoding.rs"]
mod decoding;
mod errors;
mod internet;
mod paths;
mod privacy;
#[allow(dead_code, reason = "the other tests of the binary use the rest")]
#[path = "../cli/process.rs"]
mod process;
mod survival;

/// Prints how long this takes. `docs/invites.md` has the figures.
fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let started = std::time::Instant::now();
    let result = work();
    println!("took {:.2} s: {what}", started.elapsed().as_secs_f64());
    result
}
