//! The host's end of the `console` subcommand: a Unix socket that only the host's user can open.
//!
//! An operator sends lines as they would be typed at the host's terminal. An answer does not name
//! its command, so the host runs one line at a time across all operators, and waits for its answer.
//! The host sends the answers and its news with [`OK_PREFIX`] or [`REFUSED_PREFIX`] before each
//! line. It sends [`DONE_LINE`] after an operator's last answer, and when it stops cleanly.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::app::App;
use crate::console::{Answer, MAX_LINE_BYTES, execute};
use crate::error::Error;
use crate::session::{News, Session, Status};
use crate::{narration, terminal};
use phalanx_netplay::{Lobby, Stage};

pub(super) const OK_PREFIX: &str = "> ";
pub(super) const REFUSED_PREFIX: &str = "! ";
pub(super) const DONE_LINE: &str = ".";

const MAX_OPERATORS: usize = 16;
/// How long to wait for an answer. A command that changes nothing never gets one.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
pub(super) const SAVE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long to wait for more lines of an answer after its first.
const ANSWER_GRACE: Duration = Duration::from_millis(100);

pub(crate) struct AdminSocket {
    listener: UnixListener,
    path: PathBuf,
    operators: Vec<Operator>,
    lobby: Arc<Lobby>,
}

struct Operator {
    stream: UnixStream,
    unread: Vec<u8>,
    has_finished: bool,
    pending: Option<PendingAnswer>,
}

struct PendingAnswer {
    until: Instant,
    /// If the command is a save, how many saves had finished before it.
    saves: Option<u32>,
}

/// A prefix, and the text to send with that prefix before each of its lines.
type Reply = (&'static str, String);

impl AdminSocket {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let listener = listen(path).map_err(|error| {
            Error::of_io(format!("{}: cannot open it for --admin: {error}", path.display()), &error)
        })?;
        Ok(Self { listener, path: path.into(), operators: Vec::new(), lobby: Arc::default() })
    }

    /// Sends news, runs waiting lines and accepts new operators, without blocking. The caller must
    /// read `status` before this call.
    pub(crate) fn serve<A: App>(
        &mut self,
        app: &A,
        session: &Session<A::Game>,
        status: &Status<A::Game>,
    ) {
        let mut news = Vec::from_iter(session.news().into_iter().filter_map(reply_for));
        let before = std::mem::replace(&mut self.lobby, status.lobby.clone());
        if before != status.lobby && status.lobby.stage == Stage::Lobby {
            news.push((OK_PREFIX, narration::lobby(&status.lobby)));
        } else if before.stage != status.lobby.stage && status.lobby.stage == Stage::Results {
            news.push((OK_PREFIX, "the match is over".into()));
        } else if before.stage == Stage::Lobby && status.lobby.stage != Stage::Lobby {
            news.push((OK_PREFIX, "the match starts".into()));
        }
        self.operators.retain_mut(|it| it.forward_news(status.saves, &news).is_ok());
        let mut is_busy = self.operators.iter().any(|it| it.pending.is_some());
        self.operators.retain_mut(|it| {
            let stays = is_busy || it.run_next_line(app, session, status).unwrap_or(false);
            is_busy |= it.pending.is_some();
            stays
        });
        while self.operators.len() < MAX_OPERATORS
            && let Ok((stream, _)) = self.listener.accept()
        {
            let is_usable = stream.set_nonblocking(true).is_ok();
            let operator =
                Operator { stream, unread: Vec::new(), has_finished: false, pending: None };
            self.operators.extend(is_usable.then_some(operator));
        }
    }
}

impl Drop for AdminSocket {
    fn drop(&mut self) {
        for operator in &self.operators {
            if operator.pending.as_ref().is_some_and(|it| it.saves.is_some()) {
                let _ = operator.send(REFUSED_PREFIX, "the host is stopping; see its log");
            }
            // This fails if the operator has disconnected, which is harmless.
            let _ = operator.send_done();
        }
        // If the file cannot be removed, the next host replaces it.
        let _ = fs::remove_file(&self.path);
    }
}

impl Operator {
    /// Sends the news, and updates the wait for an answer. Fails if the operator has stopped
    /// reading.
    fn forward_news(&mut self, saves_done: u32, news: &[Reply]) -> io::Result<()> {
        let now = Instant::now();
        // A refusal goes only to the operator who is waiting for an answer.
        let is_asking = self.pending.is_some();
        let mut wanted = news.iter().filter(|it| it.0 == OK_PREFIX || is_asking);
        wanted.try_for_each(|(prefix, text)| self.send(prefix, text))?;
        if let Some(PendingAnswer { until, saves }) = &mut self.pending {
            let is_answered = saves.map_or(!news.is_empty(), |before| saves_done > before);
            if is_answered || news.iter().any(|it| it.0 == REFUSED_PREFIX) {
                (*until, *saves) = ((now + ANSWER_GRACE).min(*until), None);
            }
        }
        if self.pending.take_if(|it| now >= it.until).is_some_and(|it| it.saves.is_some()) {
            self.send(REFUSED_PREFIX, &format!("the save is not written after {SAVE_TIMEOUT:?}"))?;
        }
        Ok(())
    }

    /// Runs the operator's next line, if there is one. Returns whether to keep the connection.
    fn run_next_line<A: App>(
        &mut self,
        app: &A,
        session: &Session<A::Game>,
        status: &Status<A::Game>,
    ) -> io::Result<bool> {
        if let Some(line) = self.next_line()? {
            let wait =
                |timeout, saves| Some(PendingAnswer { until: Instant::now() + timeout, saves });
            match execute(app, session, &line, status) {
                Ok(Answer::Nothing) => {}
                Ok(Answer::Now(text)) => self.send(OK_PREFIX, &text)?,
                Ok(Answer::Later) => self.pending = wait(ANSWER_TIMEOUT, None),
                Ok(Answer::OnceSaved) => self.pending = wait(SAVE_TIMEOUT, Some(status.saves)),
                Err(error) => self.send(REFUSED_PREFIX, &error.into_message())?,
            }
            if self.pending.is_some() {
                terminal::note(format_args!("an operator typed {line}"));
            }
        }
        let is_done = self.has_finished && self.unread.is_empty() && self.pending.is_none();
        if is_done { self.send_done().map(|()| false) } else { Ok(true) }
    }

    fn send_done(&self) -> io::Result<()> {
        (&self.stream).write_all(format!("{DONE_LINE}\n").as_bytes())
    }

    fn next_line(&mut self) -> io::Result<Option<String>> {
        let room = MAX_LINE_BYTES - self.unread.len() as u64;
        match (&self.stream).take(room).read_to_end(&mut self.unread) {
            Ok(count) => self.has_finished |= (count as u64) < room,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        let end = match self.unread.iter().position(|&byte| byte == b'\n') {
            Some(end) => end + 1,
            None if self.unread.len() as u64 == MAX_LINE_BYTES => {
                let why = format!("a line is past the limit of {MAX_LINE_BYTES} bytes");
                self.send(REFUSED_PREFIX, &why)?;
                return Err(io::ErrorKind::InvalidData.into());
            }
            None if self.has_finished => self.unread.len(),
            None => return Ok(None),
        };
        Ok(Some(String::from_utf8_lossy(self.unread.drain(..end).as_slice()).trim().into()))
    }

    fn send(&self, prefix: &str, text: &str) -> io::Result<()> {
        let lines = String::from_iter(text.lines().map(|line| format!("{prefix}{line}\n")));
        (&self.stream).write_all(lines.as_bytes())
    }
}

fn reply_for(news: News) -> Option<Reply> {
    match news {
        News::Message(text) => Some((OK_PREFIX, text)),
        News::Chat { name, text, .. } => Some((OK_PREFIX, format!("<{name}> {text}"))),
        News::Refused(text) | News::Denied(text) => Some((REFUSED_PREFIX, text)),
        News::Signal { .. } | News::Turn(_) => None,
    }
}

/// Binds the socket. An existing file is replaced only if it is a socket that a dead host has left.
fn listen(path: &Path) -> io::Result<UnixListener> {
    if let Ok(found) = path.symlink_metadata() {
        match UnixStream::connect(path) {
            _ if !found.file_type().is_socket() => Err(io::Error::other("a file is in the way")),
            Ok(_) => Err(io::Error::new(io::ErrorKind::AddrInUse, "another host is using it")),
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(path),
            Err(error) => Err(error),
        }?;
    }
    let listener = UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}
