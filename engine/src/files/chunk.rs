//! The checksummed chunks that saves and replays are made of.
//!
//! A chunk is its kind (1 byte), its length (4), a hash of those two (4), its payload, and a
//! hash of the payload (8). The first hash tells a damaged length from a file that is cut short.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Problem, refuse_unless_file};
use crate::codec;
use crate::state::hash_bytes;

const HEAD_BYTES: u64 = 9;
const TAIL_BYTES: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The game's name and schemas.
    Header,
    /// A step, its checksum and its packed frame.
    Keyframe,
    /// A save's `HostState`.
    Host,
    /// A turn, and the checksum after it.
    Step,
    /// Marks a replay that was closed properly.
    End,
    /// A step, and corrected checksums that replace the recorded ones from that step on.
    Repair,
    /// A `Note`.
    Note,
}

const KINDS: [Kind; 7] =
    [Kind::Header, Kind::Keyframe, Kind::Host, Kind::Step, Kind::End, Kind::Repair, Kind::Note];

pub(super) fn write(out: &mut impl Write, kind: Kind, payload: &[u8]) -> io::Result<()> {
    let len = u32::try_from(payload.len()).map_err(io::Error::other)?;
    let mut bytes = vec![kind as u8];
    bytes.extend(len.to_le_bytes());
    bytes.extend((hash_bytes(&bytes) as u32).to_le_bytes());
    bytes.extend(payload);
    bytes.extend(hash_bytes(payload).to_le_bytes());
    out.write_all(&bytes)
}

pub(super) struct Chunk {
    pub(super) kind: Kind,
    pub(super) offset: u64,
    pub(super) payload: Vec<u8>,
}

impl Chunk {
    pub(super) fn decode<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        codec::decode(&self.payload).map_err(|error| self.damaged(error))
    }

    pub(super) fn damaged(&self, cause: impl ToString) -> Problem {
        Problem::damaged(self.offset, cause)
    }
}

pub(super) struct ChunkReader {
    file: BufReader<File>,
    offset: u64,
    len: u64,
}

impl ChunkReader {
    pub(super) fn open(path: &Path) -> Result<Self, Problem> {
        refuse_unless_file(path)?;
        let file = File::open(path)?;
        Ok(Self { len: file.metadata()?.len(), file: BufReader::new(file), offset: 0 })
    }

    pub(super) fn file_len(&self) -> u64 {
        self.len
    }

    pub(super) fn seek(&mut self, offset: u64) -> Result<(), Problem> {
        // Seeking discards the read buffer, and most reads are sequential.
        if offset != self.offset {
            self.offset = self.file.seek(SeekFrom::Start(offset))?;
        }
        Ok(())
    }

    /// The next bytes, or `None` if the file ends first.
    pub(super) fn array<const N: usize>(&mut self) -> Result<Option<[u8; N]>, Problem> {
        if self.len - self.offset < N as u64 {
            return Ok(None);
        }
        let mut bytes = [0; N];
        self.file.read_exact(&mut bytes)?;
        self.offset += N as u64;
        Ok(Some(bytes))
    }

    /// The next chunk, or `None` if the file ends before it does.
    pub(super) fn next(&mut self) -> Result<Option<Chunk>, Problem> {
        let offset = self.offset;
        let Some([kind, l0, l1, l2, l3, check @ ..]) = self.array::<{ HEAD_BYTES as usize }>()?
        else {
            return Ok(None);
        };
        let intact = hash_bytes(&[kind, l0, l1, l2, l3]) as u32 == u32::from_le_bytes(check);
        let Some(&kind) = KINDS.get(usize::from(kind)).filter(|_| intact) else {
            return Err(Problem::damaged(offset, "a chunk's header does not match its checksum"));
        };
        let len = u32::from_le_bytes([l0, l1, l2, l3]);
        if self.len - self.offset < u64::from(len) + TAIL_BYTES {
            self.seek(self.len)?;
            return Ok(None);
        }
        let mut payload = vec![0; len as usize];
        self.file.read_exact(&mut payload)?;
        self.offset += u64::from(len);
        if self.array()? != Some(hash_bytes(&payload).to_le_bytes()) {
            return Err(Problem::damaged(offset, "a chunk does not match its checksum"));
        }
        Ok(Some(Chunk { kind, offset, payload }))
    }

    /// Reads the next chunk, and fails if it is missing or is not of this kind.
    pub(super) fn require(&mut self, kind: Kind) -> Result<Chunk, Problem> {
        match self.next()? {
            Some(chunk) if chunk.kind == kind => Ok(chunk),
            Some(chunk) => Err(chunk.damaged("a chunk is out of place")),
            None => Err(Problem::CutShort(self.len)),
        }
    }
}
