//! Identifying the running program, for reports.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

use crate::Kernels;
use crate::state::hash_bytes;

static COMMIT: OnceLock<&str> = OnceLock::new();

/// Identifies a build of the program, the machine that it ran on, and how it ran there. The first
/// release recorded none of the fields that have a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// The engine's version, and a hash of the executable.
    pub id: String,
    /// The commit that was checked out when it was built, if the program has
    /// [named](Self::set_commit) one.
    #[serde(default)]
    pub commit: Option<String>,
    /// Whether it was built with debug assertions.
    #[serde(default)]
    pub is_debug: bool,
    /// The architecture and the operating system.
    pub platform: String,
    /// The processor's model. Only x86 processors give it.
    #[serde(default)]
    pub cpu: Option<String>,
    /// How many threads ran the simulation.
    pub threads: u32,
    /// The vector instructions that the simulation used.
    #[serde(default)]
    pub kernels: Option<Kernels>,
    /// The step from which it has simulated the match, which is later than 0 after a late join or a
    /// load.
    #[serde(default)]
    pub first_step: Option<u64>,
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
        Self {
            id: ID.clone(),
            commit: COMMIT.get().map(|&commit| commit.into()),
            is_debug: cfg!(debug_assertions),
            platform: format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
            cpu: cpu_model(),
            threads: threads as u32,
            kernels: None,
            first_step: None,
            mods,
            has_shareable_log: true,
        }
    }

    /// Names the commit that the running program was built from. Only the first call counts.
    pub fn set_commit(commit: &'static str) {
        COMMIT.get_or_init(|| commit);
    }

    /// Records which vector instructions this choice gives on this processor.
    #[must_use]
    pub fn with_kernels(self, kernels: Kernels) -> Self {
        Self { kernels: Some(kernels.on_this_processor()), ..self }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id)?;
        self.commit.iter().try_for_each(|commit| write!(f, " (commit {commit})"))?;
        write!(f, " on {}", self.platform)?;
        self.cpu.iter().try_for_each(|cpu| write!(f, " ({cpu})"))?;
        f.write_str(if self.is_debug { ", debug assertions" } else { "" })?;
        write!(f, ", thread count {}", self.threads)?;
        self.kernels.iter().try_for_each(|kernels| write!(f, ", {kernels} kernels"))?;
        self.first_step.iter().try_for_each(|step| write!(f, ", from step {step}"))
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn cpu_model() -> Option<String> {
    static MODEL: LazyLock<Option<String>> = LazyLock::new(|| {
        Some(raw_cpuid::CpuId::new().get_processor_brand_string()?.as_str().trim().into())
    });
    MODEL.clone()
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn cpu_model() -> Option<String> {
    None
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
