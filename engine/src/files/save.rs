//! Reading and writing saves.

use std::io::{self, Write};
use std::path::Path;

use super::atomic::{Draft, replace};
use super::chunk::{self, ChunkReader, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, at};
use crate::host::Save;
use crate::{Game, HostState, State, codec};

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
        at(path, || {
            // Packing takes most of the time. Doing it first means that a killed process seldom
            // leaves a temporary file behind.
            let mut bytes = Vec::new();
            self.write_to(&mut bytes)?;
            replace(path, |file| file.write_all(&bytes))
        })
    }

    /// Checks that [`write`](Self::write) could replace `path`, before a long match is played.
    pub fn check_path(path: &Path) -> Result<(), FileError> {
        at(path, || Ok(Draft::new(path).map(drop)?))
    }

    fn write_to(&self, mut out: &mut dyn Write) -> io::Result<()> {
        Header::write::<G>(&mut out, FileKind::Save)?;
        write_keyframe(&mut out, &self.frame)?;
        chunk::write(&mut out, Kind::Host, &codec::encode(&self.host))
    }
}
