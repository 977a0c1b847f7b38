//! The log on standard error, and the few lines about it that recordings and reports keep.
//!
//! A line on the terminal can hold chat, an address or a path, so no line is stored as it is. No
//! public function here takes free text. A warning or a panic is stored as its location in the
//! code.

use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use clap::ValueEnum;
use phalanx_engine::files::redact;
use phalanx_netplay::Failure;
use serde_json::json;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

/// The most lines that wait for a recording to take them.
const MAX_WAITING: usize = 1024;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());
static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

pub(crate) fn init(verbose: bool, format: Format, game_crates: [&str; 2]) {
    let is_text = *FORMAT.get_or_init(|| format) == Format::Text;
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    // The graphics libraries log many harmless warnings.
    let others = if verbose { Level::WARN } else { Level::ERROR };
    let own = ["phalanx"].into_iter().chain(game_crates).map(|name| (name, level));
    let filter = Targets::new().with_targets(own).with_default(others);
    let lines = tracing_subscriber::fmt().with_max_level(level).with_writer(Lines(level));
    lines.without_time().with_level(is_text).finish().with(filter).init();
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        keep_panic(panic);
        match as_json(Level::ERROR, &panic.to_string()) {
            // The terminal's lock may be held by the thread that has panicked.
            Some(line) => drop(writeln!(io::stderr(), "{line}")),
            None => show(panic),
        }
    }));
}

/// The line for a message, if the log is in JSON.
pub(crate) fn as_json(level: Level, message: &str) -> Option<String> {
    FORMAT.get().filter(|&&format| format == Format::Json)?;
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let level = level.as_str().to_lowercase();
    Some(json!({ "time": time, "level": level, "message": message }).to_string())
}

/// Stores the kind of failure that has ended a session. The failure's own text is not stored,
/// because it can hold an address.
pub(crate) fn keep_failure(failure: &Failure) {
    let kind = match failure {
        Failure::Refused(_) => "the host refused this peer",
        Failure::Replaced(_) => "the players have elected another host",
        Failure::Unconfirmed(_) => "its last step was not confirmed",
        Failure::NoMatch(_) => "the next match could not be opened",
        Failure::HostLost(_) => "the host was lost",
        Failure::BadState(_) => "the host's state could not be used",
        Failure::Step(_) => "a step did not finish",
        _ => "the match could not go on",
    };
    keep(format!("the session has failed: {kind}"));
}

fn keep_panic(panic: &PanicHookInfo<'_>) {
    let place = panic.location().map(|at| format!("{}:{}", source_file(at.file()), at.line()));
    let message = redact(panic.payload_as_str().unwrap_or_default());
    keep(format!("a panic at {}: {message}", place.unwrap_or_default()));
}

/// Shortens the path of a source file outside the workspace to its name. The compiler gives its
/// whole path, which reveals the home folder of whoever built the program.
fn source_file(file: &str) -> &str {
    let is_outside = Path::new(file).has_root() || file.starts_with("..");
    if is_outside { file.rsplit(['/', '\\']).next().unwrap_or_default() } else { file }
}

fn keep(line: String) {
    let mut waiting = waiting();
    if waiting.len() < MAX_WAITING {
        waiting.push(line);
    }
}

/// Takes the lines that were stored since the last call.
pub(crate) fn take() -> Vec<String> {
    std::mem::take(&mut waiting())
}

fn waiting() -> MutexGuard<'static, Vec<String>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The writer for `tracing`, which passes it one whole line in each write.
struct Lines(Level);

impl MakeWriter<'_> for Lines {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        if *event.level() <= Level::WARN {
            let (level, module) = (event.level(), event.target());
            keep(format!("{level} in {module}, line {}", event.line().unwrap_or(0)));
        }
        Self(*event.level())
    }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        super::note_at(self.0, String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_file_is_named_without_the_builders_folders() {
        assert_eq!(source_file("sim/src/game.rs"), "sim/src/game.rs");
        assert_eq!(source_file("/home/ada/.cargo/registry/src/rhai/src/eval.rs"), "eval.rs");
        assert_eq!(source_file("../../ada/mod/src/lib.rs"), "lib.rs");
    }
}
