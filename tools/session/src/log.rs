//! The log: every line that goes to standard error, kept until a recording takes it.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::terminal;

/// Lines past this many are shown and not kept.
const MAX_WAITING: usize = 1024;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn init(verbose: bool) {
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    // The window's libraries warn of much that harms nothing.
    let others = if verbose { Level::WARN } else { Level::ERROR };
    let filter = Targets::new().with_target("phalanx", level).with_default(others);
    let lines =
        tracing_subscriber::fmt().with_max_level(level).with_writer(|| Lines).without_time();
    lines.finish().with(filter).init();
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        keep(panic.to_string());
        show(panic);
    }));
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
struct Lines;

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        terminal::note(String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
