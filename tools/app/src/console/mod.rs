//! Chat and `/commands`, typed at a live match.

mod execute;
mod line;

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc::{Receiver, sync_channel};

pub(crate) use execute::{Answer, execute};

/// Longer than any line that means something. The rest of one is dropped.
pub(crate) const MAX_LINE_BYTES: u64 = 4096;

/// Lines from standard input, read on a thread that ends with the process.
pub(crate) struct Console(Receiver<String>);

impl Console {
    /// A console if standard input is a terminal, or if the user `insists`. A script's own input
    /// must not end up as chat.
    pub(crate) fn open(insists: bool) -> Option<Self> {
        let (lines, receiver) = sync_channel(16);
        let read = move || {
            while let Some(line) = read_line() {
                lines.send(line).ok()?;
            }
            Some(())
        };
        let start = || std::thread::Builder::new().name("console".into()).spawn(read).ok();
        (insists || io::stdin().is_terminal()).then(start).flatten().map(|_| Self(receiver))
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

/// A background job that reads its terminal is suspended, and its match with it.
#[cfg(unix)]
fn wait_for_the_terminal() {
    use rustix::event::{PollFd, PollFlags, poll};

    let input = io::stdin();
    while input.is_terminal() {
        // A poll that fails only makes the read wait in its place.
        let _ = poll(&mut [PollFd::new(&input, PollFlags::IN)], None);
        let owner = rustix::termios::tcgetpgrp(&input);
        if owner.is_err() || owner == Ok(rustix::process::getpgrp()) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}
