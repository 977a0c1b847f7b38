//! The bans that a host stores in `bans.txt` in the data folder, so that they survive a restart.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use phalanx_engine::files::atomic::{self, Draft};
use phalanx_netplay::Ban;
use phalanx_text::Source;

use crate::error::Error;
use crate::storage::home;

fn path() -> PathBuf {
    home::folder().join("bans.txt")
}

/// Reads the stored bans. An unreadable file is an error, because ignoring it would lift every ban.
pub(crate) fn load() -> Result<Vec<Ban>, Error> {
    let text = read()?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line));
    let parse = |(number, line): (usize, &str)| {
        parse(line).ok_or_else(|| {
            Error::BadInput(format!(
                "{}:{number}: a line should be a key, an IP address or -, the word operator or \
                 leader, and a name; correct it or remove it",
                path().display()
            ))
        })
    };
    lines.map(parse).collect()
}

pub(crate) fn add(ban: &Ban) -> Result<(), String> {
    let network = ban.network.map_or("-".into(), |network| network.to_string());
    let by = if ban.is_by_operator { "operator" } else { "leader" };
    replace(ban, Some(format!("{} {network} {by} {}", ban.key, ban.name)))
}

pub(crate) fn remove(ban: &Ban) -> Result<(), String> {
    replace(ban, None)
}

/// Puts `line` in place of the lines for this ban. Several hosts can share a data folder, so the
/// file is read again, under a lock.
fn replace(ban: &Ban, line: Option<String>) -> Result<(), String> {
    let is_same = |old: Ban| (old.key, old.is_by_operator) == (ban.key, ban.is_by_operator);
    let rewrite = || {
        atomic::create_folder(&home::folder())?;
        let lock = File::create(home::folder().join(".bans.lock"))?;
        lock.lock()?;
        let (old, mut draft) = (read().map_err(io::Error::other)?, Draft::private(&path())?);
        let kept = old.lines().filter(|old| !parse(old).is_some_and(is_same));
        kept.chain(line.as_deref()).try_for_each(|line| writeln!(draft.file(), "{line}"))?;
        draft.commit()
    };
    rewrite().map_err(|error| {
        format!("{}: {error}; the change holds only until this host quits", path().display())
    })
}

fn read() -> Result<String, Error> {
    match path().symlink_metadata().map_err(|error| error.kind()) {
        Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(String::new()),
        _ => Ok(Source::read(&path())?.text().into()),
    }
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn parse(line: &str) -> Option<Ban> {
    let mut words = line.split_whitespace();
    let key = words.next()?.parse().ok()?;
    let network = Some(words.next()?).filter(|it| *it != "-").map(str::parse).transpose().ok()?;
    let by = words.next().filter(|by| ["operator", "leader"].contains(by))?;
    let name = words.map(str::to_owned).reduce(|name, word| format!("{name} {word}"))?;
    Some(Ban::new(name, key, network, by == "operator"))
}
