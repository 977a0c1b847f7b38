//! The host's end of `console`: a Unix socket that only its own user can open.
//!
//! An operator sends lines as they would be typed at the host's terminal. An answer does not name
//! its command, so each line is taken once the one before, from whomever, has been answered. They
//! are sent the answers and the host's news, with [`FINE`] or [`REFUSED`] before each line. [`DONE`]
//! follows their last answer, or says that the host has stopped in good order.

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

pub(super) const FINE: &str = "> ";
pub(super) const REFUSED: &str = "! ";
pub(super) const DONE: &str = ".";

const MAX_OPERATORS: usize = 16;
/// How long an answer is waited for, since a command that changes nothing has none.
const PATIENCE: Duration = Duration::from_secs(5);
pub(super) const PATIENCE_FOR_A_SAVE: Duration = Duration::from_secs(120);
/// How long the rest of an answer is waited for, once it has begun.
const GRACE: Duration = Duration::from_millis(100);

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
    awaited: Option<Awaited>,
}

struct Awaited {
    until: Instant,
    /// For a save: how many there had been.
    saves: Option<u32>,
}

/// Something to tell, after one of the two marks.
type Told = (&'static str, String);

impl AdminSocket {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let listener = listen(path).map_err(|error| {
            Error::of_io(format!("{}: cannot open it for --admin: {error}", path.display()), &error)
        })?;
        Ok(Self { listener, path: path.into(), operators: Vec::new(), lobby: Arc::default() })
    }

    /// Does what is due, and waits for nobody. `status` is from before this call.
    pub(crate) fn serve<A: App>(
        &mut self,
        app: &A,
        session: &Session<A::Game>,
        status: &Status<A::Game>,
    ) {
        let mut news = Vec::from_iter(session.news().into_iter().filter_map(told));
        let before = std::mem::replace(&mut self.lobby, status.lobby.clone());
        if before != status.lobby && status.lobby.stage == Stage::Lobby {
            news.push((FINE, narration::lobby(&status.lobby)));
        } else if before.stage != status.lobby.stage && status.lobby.stage == Stage::Results {
            news.push((FINE, "the match is over".into()));
        } else if before.stage == Stage::Lobby && status.lobby.stage != Stage::Lobby {
            news.push((FINE, "the match starts".into()));
        }
        self.operators.retain_mut(|it| it.hear(status.saves, &news).is_ok());
        let mut is_busy = self.operators.iter().any(|it| it.awaited.is_some());
        self.operators.retain_mut(|it| {
            let stays = is_busy || it.speak(app, session, status).unwrap_or(false);
            is_busy |= it.awaited.is_some();
            stays
        });
        while self.operators.len() < MAX_OPERATORS
            && let Ok((stream, _)) = self.listener.accept()
        {
            let is_fit = stream.set_nonblocking(true).is_ok();
            let operator =
                Operator { stream, unread: Vec::new(), has_finished: false, awaited: None };
            self.operators.extend(is_fit.then_some(operator));
        }
    }
}

impl Drop for AdminSocket {
    fn drop(&mut self) {
        for operator in &self.operators {
            if operator.awaited.as_ref().is_some_and(|it| it.saves.is_some()) {
                let _ = operator.tell(&(REFUSED, "the host is stopping; see its log".into()));
            }
            // One who has gone need not know.
            let _ = operator.see_off();
        }
        // If it stays, the next host replaces it.
        let _ = fs::remove_file(&self.path);
    }
}

impl Operator {
    /// One who does not read what they are sent is an error.
    fn hear(&mut self, saves_done: u32, news: &[Told]) -> io::Result<()> {
        let now = Instant::now();
        // A refusal is for whoever has asked.
        let is_asking = self.awaited.is_some();
        news.iter().filter(|it| it.0 == FINE || is_asking).try_for_each(|it| self.tell(it))?;
        if let Some(Awaited { until, saves }) = &mut self.awaited {
            let is_answered = saves.map_or(!news.is_empty(), |before| saves_done > before);
            if is_answered || news.iter().any(|it| it.0 == REFUSED) {
                (*until, *saves) = ((now + GRACE).min(*until), None);
            }
        }
        if self.awaited.take_if(|it| now >= it.until).is_some_and(|it| it.saves.is_some()) {
            self.tell(&(
                REFUSED,
                format!("the save is not written after {PATIENCE_FOR_A_SAVE:?}"),
            ))?;
        }
        Ok(())
    }

    /// Takes their next line, and says whether there may be more to do.
    fn speak<A: App>(
        &mut self,
        app: &A,
        session: &Session<A::Game>,
        status: &Status<A::Game>,
    ) -> io::Result<bool> {
        if let Some(line) = self.next_line()? {
            let wait = |patience, saves| Some(Awaited { until: Instant::now() + patience, saves });
            match execute(app, session, &line, status) {
                Ok(Answer::Nothing) => {}
                Ok(Answer::Now(text)) => self.tell(&(FINE, text))?,
                Ok(Answer::Later) => self.awaited = wait(PATIENCE, None),
                Ok(Answer::OnceSaved) => {
                    self.awaited = wait(PATIENCE_FOR_A_SAVE, Some(status.saves))
                }
                Err(error) => self.tell(&(REFUSED, error.into_message()))?,
            }
            if self.awaited.is_some() {
                terminal::note(format_args!("an operator typed {line}"));
            }
        }
        let is_done = self.has_finished && self.unread.is_empty() && self.awaited.is_none();
        if is_done { self.see_off().map(|()| false) } else { Ok(true) }
    }

    fn see_off(&self) -> io::Result<()> {
        (&self.stream).write_all(format!("{DONE}\n").as_bytes())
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
                self.tell(&(
                    REFUSED,
                    format!("a line is past the limit of {MAX_LINE_BYTES} bytes"),
                ))?;
                return Err(io::ErrorKind::InvalidData.into());
            }
            None if self.has_finished => self.unread.len(),
            None => return Ok(None),
        };
        Ok(Some(String::from_utf8_lossy(self.unread.drain(..end).as_slice()).trim().into()))
    }

    fn tell(&self, (mark, text): &Told) -> io::Result<()> {
        let lines = String::from_iter(text.lines().map(|line| format!("{mark}{line}\n")));
        (&self.stream).write_all(lines.as_bytes())
    }
}

fn told(news: News) -> Option<Told> {
    match news {
        News::Message(text) => Some((FINE, text)),
        News::Chat { name, text, .. } => Some((FINE, format!("<{name}> {text}"))),
        News::Refused(text) | News::Denied(text) => Some((REFUSED, text)),
        News::Signal { .. } | News::Turn(_) => None,
    }
}

/// It replaces only a socket that a dead host has left.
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
