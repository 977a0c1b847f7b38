//! The engine's integration tests, with one module per topic, in one binary so that it links once.

mod allocations;
mod authority;
mod checksum;
mod decoders;
mod files;
mod game_hooks;
mod hive;
mod key_set;
mod lookout;
mod math;
mod migrate;
mod planners;
mod random;
mod repair;
mod sim_thread;
mod state;
mod table;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no regression files.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
