//! A file without its hashes and its compression.
//!
//! This is a second writer of the format, as the engine's own writes only what is sound.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use phalanx_engine::files::{FORMAT_VERSION, FileKind};
use phalanx_engine::{Checksum, Frame, Game, HashTree, State, Turn, codec};
use phalanx_sim::{Command, SpaceWar};
use twox_hash::XxHash3_64;

pub(super) const HEADER: u8 = 0;
pub(super) const KEYFRAME: u8 = 1;
pub(super) const STEP: u8 = 3;
/// Added to a chunk's kind, it has the payload written as it is.
pub(super) const VERBATIM: u8 = 0x80;

/// It comes before each chunk in place of a length, so that adding a byte spoils only one chunk.
const MARK: &[u8] = b"\xf5CHUNK";

/// The rules version, the game's name, and the schemas of a frame and of a command.
pub(super) type Header = (u32, String, Vec<u8>, Vec<u8>);

pub(super) static TODAY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (frame, command) = (Frame::<SpaceWar>::schema().to_bytes(), Command::schema().to_bytes());
    codec::encode(&(SpaceWar::RULES_VERSION, SpaceWar::NAME, frame, command))
});

/// The chunks of a save or a replay. A keyframe is its plain state, and today's header is implied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub(super) chunks: Vec<Chunk>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Chunk {
    pub(super) kind: u8,
    pub(super) payload: Vec<u8>,
}

impl Draft {
    /// Opens a file that the engine wrote.
    ///
    /// # Panics
    /// If it is not whole.
    pub fn unseal(file: &[u8]) -> Self {
        let (mut rest, mut chunks) = (&file[16..], Vec::new());
        while let [kind, l0, l1, l2, l3, _, _, _, _, ref after @ ..] = *rest {
            let (payload, after) = after.split_at(u32::from_le_bytes([l0, l1, l2, l3]) as usize);
            rest = &after[8..];
            let payload = match kind {
                HEADER if payload == *TODAY => continue,
                KEYFRAME => codec::decompress(&payload[16..]).expect("a keyframe decompresses"),
                _ => payload.to_vec(),
            };
            chunks.push(Chunk { kind, payload });
        }
        Self { chunks }
    }

    /// The same, as if from rules one version older.
    pub fn backdated(mut self) -> Self {
        let own = self.chunks.first().is_some_and(|first| first.kind == HEADER);
        let payload = if own { self.chunks.remove(0).payload } else { TODAY.clone() };
        let mut header: Header = codec::decode(&payload).expect("the header decodes");
        header.0 -= 1;
        self.chunks.insert(0, Chunk { kind: HEADER, payload: codec::encode(&header) });
        self
    }

    /// The file, with every hash and every keyframe's checksum right.
    pub fn seal(&self, kind: FileKind) -> Vec<u8> {
        let mut chunks = self.chunks.clone();
        if chunks.first().is_none_or(|first| first.kind != HEADER) {
            chunks.insert(0, Chunk { kind: HEADER, payload: TODAY.clone() });
        }
        let keyframes = chunks.iter_mut().filter(|chunk| chunk.kind == KEYFRAME);
        let checksums: BTreeMap<_, _> = keyframes.map(Chunk::pack).collect();
        // A keyframe counts only if its step was recorded with the same checksum.
        for chunk in chunks.iter_mut().filter(|chunk| chunk.kind == STEP) {
            if let Ok((turn, _)) = codec::decode::<(Turn, Checksum)>(&chunk.payload)
                && let Some(checksum) = checksums.get(&turn.step)
            {
                chunk.payload = codec::encode(&(turn, checksum));
            }
        }

        let magic = if kind == FileKind::Save { b"\x89PHXSAVE" } else { b"\x89PHXPLAY" };
        let rules = codec::decode::<Header>(&chunks[0].payload).map_or(0, |header| header.0);
        let mut file = [&magic[..], &FORMAT_VERSION.to_le_bytes(), &rules.to_le_bytes()].concat();
        chunks.iter().for_each(|chunk| chunk.write(&mut file));
        file
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any bytes are some draft.
    pub fn from_bytes(mut bytes: &[u8]) -> Self {
        let mut chunks = Vec::new();
        while !bytes.is_empty() {
            let end = bytes.windows(MARK.len()).position(|window| window == MARK);
            let (chunk, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
            if let [kind, ref payload @ ..] = *chunk {
                chunks.push(Chunk { kind, payload: payload.to_vec() });
            }
            bytes = rest.get(MARK.len()..).unwrap_or_default();
        }
        Self { chunks }
    }

    /// The form that a fuzzer keeps.
    pub fn to_bytes(&self) -> Vec<u8> {
        let marked = |chunk: &Chunk| [MARK, &[chunk.kind], &chunk.payload].concat();
        self.chunks.iter().map(marked).collect::<Vec<_>>().concat()
    }
}

impl Chunk {
    /// Turns a plain state into a keyframe's payload, and returns its step and its checksum.
    pub(super) fn pack(&mut self) -> (u64, Checksum) {
        let step = self.payload.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let frame = Frame::<SpaceWar>::from_bytes(&self.payload);
        let checksum = frame.map_or(Checksum(0), |frame| HashTree::of(&frame).root());
        let head = [step, checksum.0].map(u64::to_le_bytes);
        self.payload = [head.as_flattened(), &codec::compress(&self.payload)].concat();
        (step, checksum)
    }

    fn write(&self, file: &mut Vec<u8>) {
        let len = (self.payload.len() as u32).to_le_bytes();
        let head = [&[self.kind & !VERBATIM][..], &len].concat();
        file.extend(&head);
        file.extend((XxHash3_64::oneshot(&head) as u32).to_le_bytes());
        file.extend(&self.payload);
        file.extend(XxHash3_64::oneshot(&self.payload).to_le_bytes());
    }
}
