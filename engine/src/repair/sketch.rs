//! The questions that a differ asks, and the hashes that answer them.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::parts::{Part, Shape};
use crate::codec;

/// A bucket is split by at most this many bits.
pub(super) const WIDE_SPLIT_BITS: u8 = 7;
/// The number of buckets that the widest split gives. It is also the most entries that are listed
/// individually.
pub(super) const FAN_OUT: usize = 1 << WIDE_SPLIT_BITS;

/// One round of a [`Differ`](super::Differ)'s questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Questions {
    /// Varies the hashes, so that a collision cannot happen twice.
    pub(super) salt: u64,
    pub(super) questions: Vec<Question>,
}

/// A [`Patcher`](super::Patcher)'s answer to each of some [`Questions`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers(pub(super) Vec<Sketch>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Question {
    /// Field numbers and entry ids, from the root.
    pub(super) path: Vec<u32>,
    /// Selects which of the entries or rows at that path the question covers.
    pub(super) bucket: Bucket,
    /// The number of bits to split the bucket by. If it is zero, the bucket's entries are listed.
    pub(super) split: u8,
}

/// A short hash is enough, because the checksum of the whole state is verified after patching.
pub(super) type ShortHash = [u8; 4];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sketch {
    /// A hash of each field of a record, or of each smaller bucket.
    Split(Vec<ShortHash>),
    /// The id and hash of each entry.
    Listed(Vec<(u32, ShortHash)>),
    /// There is nothing there that can be compared.
    Incomparable,
}

/// The set of ids whose scrambled value starts with a given bit prefix. Scrambling spreads any
/// pattern of keys evenly across buckets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Bucket {
    pub(super) prefix: u32,
    pub(super) bits: u8,
}

impl Bucket {
    pub(super) fn of_only(id: u32) -> Self {
        Self { prefix: scramble(id), bits: 32 }
    }

    pub(super) fn contains(self, id: u32) -> bool {
        top_bits(id, self.bits) == self.prefix
    }

    pub(super) fn can_split(self, bits: u8) -> bool {
        bits <= WIDE_SPLIT_BITS && self.bits <= 32 - bits
    }

    pub(super) fn child(self, bits: u8, index: usize) -> Self {
        Self { prefix: self.prefix << bits | index as u32, bits: self.bits + bits }
    }

    /// Which of this bucket's children an id in it belongs to.
    fn child_of(self, bits: u8, id: u32) -> usize {
        top_bits(id, self.bits + bits) as usize % (1 << bits)
    }
}

/// Some buckets, for asking whether an id is in any of them.
pub(super) struct Buckets {
    sorted: Vec<Bucket>,
    lengths: Vec<u8>,
}

impl Buckets {
    pub(super) fn new(buckets: &[Bucket]) -> Self {
        let (mut sorted, mut lengths): (Vec<_>, Vec<_>) =
            buckets.iter().map(|&b| (b, b.bits)).unzip();
        sorted.sort_unstable();
        lengths.sort_unstable();
        lengths.dedup();
        Self { sorted, lengths }
    }

    pub(super) fn contain(&self, id: u32) -> bool {
        let bucket = |&bits: &u8| Bucket { prefix: top_bits(id, bits), bits };
        self.lengths.iter().map(bucket).any(|bucket| self.sorted.binary_search(&bucket).is_ok())
    }
}

fn scramble(id: u32) -> u32 {
    id.wrapping_mul(0x9E37_79B9)
}

fn top_bits(id: u32, bits: u8) -> u32 {
    (u64::from(scramble(id)) >> (32 - bits.min(32))) as u32
}

impl Question {
    pub(super) fn sketch(&self, root: &Part<'_>, salt: u64) -> Sketch {
        let hash = |bytes: &[u8]| XxHash3_64::oneshot_with_seed(salt, bytes) as u32;
        let (bucket, bits) = (self.bucket, self.split);
        let split = |start: u32, members: &mut dyn Iterator<Item = (u32, u32)>| {
            let mut sums = vec![start; 1 << bits];
            for (id, hash) in members {
                let sum = &mut sums[bucket.child_of(bits, id)];
                *sum = sum.wrapping_add(hash);
            }
            Sketch::Split(sums.into_iter().map(u32::to_le_bytes).collect())
        };
        match root.find(&self.path).map(|part| &part.shape) {
            Some(Shape::Record(fields)) => {
                Sketch::Split(fields.iter().map(|field| hash(field.bytes).to_le_bytes()).collect())
            }
            Some(Shape::Entries(entries)) if bucket.can_split(bits) => {
                let members = entries.iter().filter(|entry| bucket.contains(entry.id));
                let mut members = members.map(|entry| {
                    let hash =
                        XxHash3_64::oneshot_with_seed(salt ^ u64::from(entry.id), entry.part.bytes);
                    (entry.id, hash as u32)
                });
                if bits > 0 {
                    return split(0, &mut members);
                }
                let listed: Vec<_> = members.map(|(id, hash)| (id, hash.to_le_bytes())).collect();
                if listed.len() <= 2 * FAN_OUT {
                    Sketch::Listed(listed)
                } else {
                    Sketch::Incomparable
                }
            }
            Some(Shape::Table(rows)) if bucket.can_split(bits) => {
                let mut bytes = Vec::new();
                let mut members =
                    (0..rows.count).filter(|&row| bucket.contains(rows.id(row))).map(|row| {
                        bytes.clear();
                        rows.columns
                            .iter()
                            .for_each(|cells| bytes.extend_from_slice(cells.cell(row)));
                        (rows.id(row), hash(&bytes))
                    });
                // Including the layout makes a table with different run-time columns, or with rows
                // out of order, differ in every bucket, so that it is sent whole.
                let layout = (rows.extra_names().collect::<Vec<_>>(), rows.is_in_key_order());
                split(hash(&codec::encode(&layout)), &mut members)
            }
            _ => Sketch::Incomparable,
        }
    }
}
