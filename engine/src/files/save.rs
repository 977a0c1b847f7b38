//! Saves.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::chunk::{self, ChunkReader, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, Problem, at, refuse_unless_file};
use crate::{Frame, Game, HostState, State, codec};

/// All that a host needs to take up a match.
#[derive(Clone)]
#[non_exhaustive]
pub struct Save<G: Game> {
    /// The synced state.
    pub frame: Frame<G>,
    /// Queued commands and the planners' memory. A client has none of either.
    pub host: HostState,
}

impl<G: Game> From<Frame<G>> for Save<G> {
    fn from(frame: Frame<G>) -> Self {
        Self { frame, host: HostState::default() }
    }
}

impl<G: Game> Save<G> {
    /// Reads and checks a save, from this release or an earlier one.
    pub fn read(game: &G, path: &Path) -> Result<Self, FileError> {
        at(path, || {
            let mut file = ChunkReader::open(path)?;
            let header = Header::read::<G>(&mut file, FileKind::Save)?;
            let frame = header.frame(game, &file.require(Kind::Keyframe)?)?;
            let mut host: HostState = file.require(Kind::Host)?.decode()?;
            header.upgrade(&G::Command::schema(), host.queue.iter_mut().map(|q| &mut q.command));
            Ok(Self { frame, host })
        })
    }

    /// Writes the save. Whatever fails, `path` holds either its old content or all of the new.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        at(path, || replace(path, |file| self.write_to(file)))
    }

    /// Checks that [`write`](Self::write) could replace `path`, before a long match is played.
    pub fn check_path(path: &Path) -> Result<(), FileError> {
        at(path, || Ok(draft_beside(path).map(drop)?))
    }

    fn write_to(&self, mut out: &mut dyn Write) -> io::Result<()> {
        Header::write::<G>(&mut out, FileKind::Save)?;
        write_keyframe(&mut out, &self.frame)?;
        chunk::write(&mut out, Kind::Host, &codec::encode(&self.host))
    }
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    let mut draft = draft_beside(path)?;
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}

/// An empty file in the same folder, from which a rename is atomic.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    refuse_unless_file(path)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Made like any other file, so that it has the usual permissions.
    let create = |draft: &Path| std::fs::File::create_new(draft);
    tempfile::Builder::new().prefix(".saving-").make_in(folder.unwrap_or(Path::new(".")), create)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_survives_a_failure_at_any_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        std::fs::write(&path, "old").unwrap();
        for written in 0..=3 {
            let failed = replace(&path, |out| {
                out.write_all(&b"new"[..written])?;
                Err(io::ErrorKind::StorageFull.into())
            });
            assert!(failed.is_err());
            assert_eq!(std::fs::read(&path).unwrap(), b"old");
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
        replace(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
    }
}
