//! What the fuzz targets share.
//!
//! ```text
//! cargo fuzz run --sanitizer none save -- -max_total_time=600 -timeout=10 -rss_limit_mb=512
//! ```
//!
//! A target seeds its own corpus as it starts. The input of `save` and `replay` is a
//! [`Draft`]: a file with its hashes and its compression taken off. The code that seals and tries
//! one is in `phalanx-tests`, whose seeded tests thus keep it working.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::fuzzer_mutate;
use phalanx_engine::files::FileKind;
use phalanx_engine::{HostRng, Workers};
use phalanx_tests::forgery::{self, Draft};

static WORKERS: LazyLock<Workers> = LazyLock::new(|| Workers::new(1));

/// Writes the first inputs of a target where `cargo fuzz` looks for them. Call it from the
/// target's `init`, which runs before the corpus is read.
pub fn seed(target: &str, inputs: impl IntoIterator<Item = Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).expect("the corpus folder can be made");
    for (number, input) in inputs.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), input).expect("a seed can be written");
    }
}

/// Drafts of real files, and one of them sealed.
pub fn file_seeds(kind: FileKind) -> impl Iterator<Item = Vec<u8>> {
    let drafts = forgery::samples(kind);
    let sealed = drafts[0].seal(kind);
    drafts.into_iter().map(|draft| draft.to_bytes()).chain([sealed])
}

/// Tries the input as a file, both as it is and sealed.
pub fn try_file(kind: FileKind, input: &[u8]) {
    WORKERS.install(|| {
        forgery::try_out(kind, input, &WORKERS);
        forgery::try_out(kind, &Draft::from_bytes(input).seal(kind), &WORKERS);
    });
}

/// Alters the bytes of a draft, or else one of its values. Bytes alone seldom add an item to a
/// list or turn one command into another, as all that follows would have to move in step.
pub fn mutate_file(buffer: &mut [u8], len: usize, max_len: usize, seed: u32) -> usize {
    let rng = &mut HostRng::from_seed(seed.into());
    if rng.chance(1, 2) {
        let mut draft = Draft::from_bytes(&buffer[..len]);
        draft.alter(rng);
        let altered = draft.to_bytes();
        if altered.len() <= max_len {
            buffer[..altered.len()].copy_from_slice(&altered);
            return altered.len();
        }
    }
    fuzzer_mutate(buffer, len, max_len)
}
