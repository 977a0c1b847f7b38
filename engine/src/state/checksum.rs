//! The checksum tree.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::State;
use crate::{critical_path, spare};

/// The hash of all state after a step. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checksum(pub u64);

impl Checksum {
    /// Hashes a whole value, and counts the bytes hashed. The hash equals the root of the value's
    /// [`HashTree`], but the tree's other nodes are not stored.
    pub(crate) fn and_bytes_of(value: &impl State) -> (Self, usize) {
        let mut tree = TreeBuilder { pending: spare::bytes(), ..TreeBuilder::default() };
        let hash = value.digest(&mut tree);
        spare::keep_bytes(tree.pending);
        (Self(hash), tree.bytes)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The hashes of a value and of its parts, down to each field and column.
///
/// ```
/// use phalanx_engine::{HashTree, math::Vec2};
///
/// let (a, b) = (HashTree::of(&Vec2::int(1, 2)), HashTree::of(&Vec2::int(1, 3)));
/// assert_ne!(a.root(), b.root());
/// assert_eq!(a.differences(&b), ["y"]);
/// ```
#[derive(Clone, Debug)]
pub struct HashTree {
    /// Each node follows its descendants, so the root is last.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    label: Label,
    hash: u64,
    descendants: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Field(&'static str),
    Key(u32),
}

impl HashTree {
    /// Computes the hash tree of a value.
    pub fn of(value: &impl State) -> Self {
        let mut tree = TreeBuilder { keeps_nodes: true, ..TreeBuilder::default() };
        tree.field("", |tree| value.digest(tree));
        Self { nodes: tree.nodes }
    }

    /// The hash of the whole.
    pub fn root(&self) -> Checksum {
        Checksum(self.nodes[self.nodes.len() - 1].hash)
    }

    /// The paths of the smallest parts that differ, such as `world.planets[7].ships.hull`.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let mut paths = Vec::new();
        compare(&self.nodes, &other.nodes, "", &mut paths);
        paths
    }
}

/// Compares two subtrees, either of which may be missing.
fn compare(ours: &[Node], theirs: &[Node], path: &str, paths: &mut Vec<String>) {
    let (Some((a, below_a)), Some((b, below_b))) = (ours.split_last(), theirs.split_last()) else {
        return paths.push(path.to_owned());
    };
    if a.hash == b.hash {
        return;
    }
    let mut pairs = std::collections::BTreeMap::<Label, [&[Node]; 2]>::new();
    for (side, mut rest) in [below_a, below_b].into_iter().enumerate() {
        while let Some(child) = rest.last() {
            let (before, subtree) = rest.split_at(rest.len() - 1 - child.descendants as usize);
            pairs.entry(child.label).or_default()[side] = subtree;
            rest = before;
        }
    }
    if pairs.is_empty() {
        paths.push(path.to_owned());
    }
    for (label, [ours, theirs]) in pairs {
        let path = match label {
            Label::Field(name) if path.is_empty() => name.to_owned(),
            Label::Field(name) => format!("{path}.{name}"),
            Label::Key(key) => format!("{path}[{key}]"),
        };
        compare(ours, theirs, &path, paths);
    }
}

const SHARES_PER_THREAD: usize = 32;

/// Builds a [`HashTree`] during [`State::digest`]. It is aligned to avoid false sharing, because
/// different threads write to builders that are adjacent on a stack.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct TreeBuilder {
    keeps_nodes: bool,
    nodes: Vec<Node>,
    /// The bytes that the open branches will hash: their finished children's hashes, and the leaf
    /// being encoded.
    pending: Vec<u8>,
    bytes: usize,
}

impl TreeBuilder {
    /// Hashes a value as a whole.
    #[inline]
    pub fn leaf(&mut self, value: &impl State) -> u64 {
        self.branch(|tree| value.encode(&mut tree.pending))
    }

    /// Hashes the fields that `add` adds.
    #[inline]
    pub fn branch(&mut self, add: impl FnOnce(&mut Self)) -> u64 {
        let start = self.pending.len();
        add(self);
        let hash = hash_bytes(&self.pending[start..]);
        self.bytes += self.pending.len() - start;
        self.pending.truncate(start);
        hash
    }

    /// Adds a field, whose hash `digest` returns, to the open branch.
    #[inline]
    pub fn field(&mut self, name: &'static str, digest: impl FnOnce(&mut Self) -> u64) {
        self.child(Label::Field(name), digest);
    }

    #[inline]
    pub(crate) fn child(&mut self, label: Label, digest: impl FnOnce(&mut Self) -> u64) {
        let first = self.nodes.len();
        let hash = digest(self);
        if self.keeps_nodes {
            self.nodes.push(Node { label, hash, descendants: (self.nodes.len() - first) as u32 });
        }
        if let Label::Key(key) = label {
            key.encode(&mut self.pending);
        }
        hash.encode(&mut self.pending);
    }

    /// The same as calling `add` with each number below `count` in turn.
    pub(crate) fn children_in_parallel(
        &mut self,
        count: usize,
        add: &(dyn Fn(usize, &mut Self) + Sync),
    ) {
        // Outside a pool, rayon would start its global one.
        let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
        if threads == 1 {
            return critical_path::each(count, &mut |place| add(place, self));
        }
        self.children_by_halves(0..count, count.div_ceil(SHARES_PER_THREAD * threads), add);
    }

    fn children_by_halves(
        &mut self,
        places: Range<usize>,
        share: usize,
        add: &(dyn Fn(usize, &mut Self) + Sync),
    ) {
        if places.len() <= share {
            return places.for_each(|place| add(place, self));
        }
        let middle = places.start.midpoint(places.end);
        let mut later =
            Self { keeps_nodes: self.keeps_nodes, pending: spare::bytes(), ..Self::default() };
        rayon::join(
            || self.children_by_halves(places.start..middle, share, add),
            || later.children_by_halves(middle..places.end, share, add),
        );
        self.bytes += later.bytes;
        self.nodes.extend(later.nodes);
        self.pending.extend(&later.pending);
        spare::keep_bytes(later.pending);
    }

    /// Adds one block of a long leaf, whose hash `digest` returns, to the open branch.
    pub(crate) fn block(&mut self, digest: impl FnOnce(&mut Self) -> u64) {
        digest(self).encode(&mut self.pending);
    }

    /// Hashes what `write` appends.
    pub(crate) fn written(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> u64 {
        self.branch(|tree| write(&mut tree.pending))
    }

    /// Hashes bytes in place, without copying them.
    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> u64 {
        self.bytes += bytes.len();
        hash_bytes(bytes)
    }
}

pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}
