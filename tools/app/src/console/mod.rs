//! The console, which reads chat and `/commands` during a live match.

mod execute;
mod line;

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc::{Receiver, sync_channel};

pub(crate) use execute::{Answer, execute};

/// The longest line that is read. No valid line is this long, and any excess is dropped.
pub(crate) const MAX_LINE_BYTES: u64 = 4096;

/// Lines from standard input, read on a thread that ends with the process.
pub(crate) struct Console(Receiver<String>);

impl Console {
    /// Opens a console if standard input is a terminal, or if `is_forced` is set. Otherwise the
    /// input of a calling script could be sent as chat.
    pub(crate) fn open(is_forced: bool) -> Option<Self> {
        let (lines, receiver) = sync_channel(16);
        let read = move || {
            while let Some(line) = read_line() {
                lines.send(line).ok()?;
            }
            Some(())
        };
        let start = || std::thread::Builder::new().name("console".into()).spawn(read).ok();
        (is_forced || io::stdin().is_terminal()).then(start).flatten().map(|_| Self(receiver))
    }

    pub(crate) fn next(&self) -> Option<String> {
        self.0.try_recv().ok()
    }
}

pub(crate) fn read_line() -> Option<String> {
    #[cfg(unix)]
    wait_for_the_terminal();
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let read = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
    if read as u64 == MAX_LINE_BYTES && line.last() != Some(&b'\n') {
        input.skip_until(b'\n').ok()?;
    }
    (read > 0).then(|| phalanx_text::decode(&line).trim().to_owned())
}

/// Waits until there is input and this process is in the foreground. A background job that reads
/// its terminal is suspended, which would freeze its match.
#[cfg(unix)]
fn wait_for_the_terminal() {
    use rustix::event::{PollFd, PollFlags, poll};

    let input = io::stdin();
    while input.is_terminal() {
        // If the poll fails, the read that follows blocks instead.
        let _ = poll(&mut [PollFd::new(&input, PollFlags::IN)], None);
        let owner = rustix::termios::tcgetpgrp(&input);
        if owner.is_err() || owner == Ok(rustix::process::getpgrp()) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}
