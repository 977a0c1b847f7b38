//! The log: every line that goes to standard error, kept until a recording takes it.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use clap::ValueEnum;
use serde_json::json;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::terminal;

/// Lines past this many are shown and not kept.
const MAX_WAITING: usize = 1024;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());
static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn init(verbose: bool, format: Format) {
    let is_text = *FORMAT.get_or_init(|| format) == Format::Text;
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    // The window's libraries warn of much that harms nothing.
    let others = if verbose { Level::WARN } else { Level::ERROR };
    let filter = Targets::new().with_target("phalanx", level).with_default(others);
    let lines = tracing_subscriber::fmt().with_max_level(level).with_writer(Lines(level));
    lines.without_time().with_level(is_text).finish().with(filter).init();
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        keep(panic.to_string());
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

pub fn keep(line: String) {
    let mut waiting = waiting();
    if waiting.len() < MAX_WAITING {
        waiting.push(line);
    }
}

/// The lines since the last call.
pub fn take() -> Vec<String> {
    std::mem::take(&mut waiting())
}

fn waiting() -> MutexGuard<'static, Vec<String>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes each of `tracing`'s lines, which come one to a write.
struct Lines(Level);

impl MakeWriter<'_> for Lines {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        Self(*event.level())
    }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        terminal::note_at(self.0, String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
