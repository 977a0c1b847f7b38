//! The `console` subcommand, which sends an operator's commands to a host's admin socket.

use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use crate::{Error, terminal};

use super::ConsoleArgs;
use super::admin_socket::{DONE_LINE, OK_PREFIX, REFUSED_PREFIX, SAVE_TIMEOUT};
use crate::console::read_line;

pub(crate) fn run_console(ConsoleArgs { socket, command }: &ConsoleArgs) -> Result<(), Error> {
    let unreachable = |error: io::Error| {
        let advice = match error.kind() {
            io::ErrorKind::PermissionDenied => "run this as the same user as the host",
            _ => "check that a host is running with this --admin",
        };
        Error::Failed(format!("{}: {error}; {advice}", socket.display()))
    };
    let stream = UnixStream::connect(socket).map_err(unreachable)?;
    let (mut sender, given) = (stream.try_clone().map_err(unreachable)?, one_line(command));
    if given.is_none() && io::stdin().is_terminal() {
        terminal::note("type to chat, or /help. Ctrl-D leaves, and /quit stops the host");
    }
    // A command may have to wait for another operator's save.
    let timeout = given.as_ref().map(|_| SAVE_TIMEOUT * 5 / 4);
    stream.set_read_timeout(timeout).map_err(unreachable)?;
    std::thread::spawn(move || {
        match given {
            Some(line) => writeln!(sender, "{line}"),
            None => std::iter::from_fn(read_line).try_for_each(|it| writeln!(sender, "{it}")),
        }
        .and_then(|()| sender.shutdown(Shutdown::Write))
    });

    let mut is_refused = false;
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        match line.strip_prefix(REFUSED_PREFIX) {
            Some(why) => {
                terminal::warn(why);
                is_refused = true;
            }
            None if line == DONE_LINE && is_refused => {
                return Err(Error::Failed("the host refused a command".into()));
            }
            None if line == DONE_LINE => return Ok(()),
            None => terminal::say(line.strip_prefix(OK_PREFIX).unwrap_or(&line))?,
        }
    }
    Err(Error::Failed(format!("{}: the host has stopped answering", socket.display())))
}

/// Joins the arguments into one command. A missing slash is added, so that `who` is not sent as
/// chat.
fn one_line(words: &[String]) -> Option<String> {
    let line = words.join(" ").replace('\n', " ");
    (!words.is_empty()).then(|| format!("/{}", line.trim_start_matches('/')))
}
