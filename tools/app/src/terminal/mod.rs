//! Output and progress bars. Results go to standard output, and all else to standard error.

pub(crate) mod log;
mod signals;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tracing::Level;

pub use self::signals::{catch_interrupts, is_interrupted};
use crate::Error;

/// Lets a line be printed without tearing a bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line to standard error.
pub fn note(line: impl Display) {
    note_at(Level::INFO, line);
}

/// Prints a warning to standard error. It differs from a [`note`] only if the log is in JSON.
pub(crate) fn warn(line: impl Display) {
    note_at(Level::WARN, line);
}

/// Prints an error, and returns the exit status for it.
pub fn report_error(error: Error) -> ExitCode {
    note_at(Level::ERROR, format_args!("error: {error}"));
    ExitCode::from(if matches!(error, Error::BadInput(_)) { 2 } else { 1 })
}

fn note_at(level: Level, line: impl Display) {
    let text = printable(line);
    let line = log::as_json(level, &text).unwrap_or(text);
    // If standard error is closed, there is nowhere to report that.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{line}"));
}

/// Prints a line to standard output.
pub fn say(line: impl Display) -> Result<(), Error> {
    write_out(|out| writeln!(out, "{}", printable(line)))
}

/// Prints one line of JSON to standard output.
pub fn say_json(value: &impl Serialize) -> Result<(), Error> {
    write_out(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn write_out(
    write: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout());
    match BARS.suspend(|| write(&mut out).and_then(|()| out.flush())) {
        // A broken pipe is not an error: a reader such as `head` has read all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Escapes control characters. File names and text from files could otherwise send escape sequences
/// to the terminal.
fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Creates a progress bar from step `first` to step `last`. It is shown only on a terminal, and is
/// cleared when dropped.
pub(crate) fn progress(first: u64, last: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} step {pos}/{len}, {eta} left")
        .expect("the template is well formed");
    let bar = ProgressBar::new(last).with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = BARS.add(bar.with_position(first));
    bar.reset_eta();
    bar
}
