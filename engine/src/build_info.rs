//! Identifying the running program, for reports.

use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::state::hash_bytes;

/// Identifies a build of the program and the machine that it ran on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// The engine's version, and a hash of the executable.
    pub id: String,
    /// The processor and the operating system.
    pub platform: String,
    /// How many threads ran the simulation.
    pub threads: u32,
    /// The game's [mods](crate::Game::mods).
    pub mods: Vec<String>,
    /// Whether the program keeps chat, addresses and paths out of the log in its files. The first
    /// release did not.
    #[serde(default)]
    pub has_shareable_log: bool,
}

impl Build {
    /// Describes the running program. The first call reads the executable to hash it.
    pub fn current(threads: usize, mods: Vec<String>) -> Self {
        static ID: LazyLock<String> = LazyLock::new(|| {
            let version = env!("CARGO_PKG_VERSION");
            match std::env::current_exe().and_then(File::open).and_then(hash_file) {
                Ok(hash) => format!("{version}+{:012x}", hash >> 16),
                Err(_) => format!("{version}+unknown"),
            }
        });
        let platform = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        Self { id: ID.clone(), platform, threads: threads as u32, mods, has_shareable_log: true }
    }
}

/// Hashes the file one block at a time, because a debug executable is larger than most matches.
fn hash_file(file: File) -> io::Result<u64> {
    const BLOCK: u64 = 1 << 17;
    let (mut block, mut hashes) = (Vec::with_capacity(BLOCK as usize), Vec::new());
    while (&file).take(BLOCK).read_to_end(&mut block)? > 0 {
        hashes.extend(hash_bytes(&block).to_le_bytes());
        block.clear();
    }
    Ok(hash_bytes(&hashes))
}
