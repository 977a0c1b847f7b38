//! The checksum tree.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::State;

/// The hash of all state after a step. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checksum(pub u64);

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
    bytes: usize,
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
    /// Hashes all of a value afresh.
    pub fn of(value: &impl State) -> Self {
        let mut tree = TreeBuilder::default();
        tree.field("", |tree| value.digest(tree));
        Self { nodes: tree.nodes, bytes: tree.bytes }
    }

    /// The hash of the whole.
    pub fn root(&self) -> Checksum {
        Checksum(self.nodes[self.nodes.len() - 1].hash)
    }

    /// How many bytes were hashed, which is about the size of the value.
    pub fn bytes(&self) -> usize {
        self.bytes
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

/// A [`HashTree`] being built by [`State::digest`].
#[derive(Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<Node>,
    /// What the open branches will hash: their finished children, and the leaf being encoded.
    pending: Vec<u8>,
    bytes: usize,
}

impl TreeBuilder {
    /// Hashes a value as a whole.
    pub fn leaf(&mut self, value: &impl State) -> u64 {
        self.branch(|tree| value.encode(&mut tree.pending))
    }

    /// Hashes the fields that `add` adds.
    pub fn branch(&mut self, add: impl FnOnce(&mut Self)) -> u64 {
        let start = self.pending.len();
        add(self);
        let hash = hash_bytes(&self.pending[start..]);
        self.bytes += self.pending.len() - start;
        self.pending.truncate(start);
        hash
    }

    /// Adds a field, whose hash `digest` returns, to the open branch.
    pub fn field(&mut self, name: &'static str, digest: impl FnOnce(&mut Self) -> u64) {
        self.child(Label::Field(name), digest);
    }

    pub(crate) fn child(&mut self, label: Label, digest: impl FnOnce(&mut Self) -> u64) {
        let first = self.nodes.len();
        let hash = digest(self);
        self.nodes.push(Node { label, hash, descendants: (self.nodes.len() - first) as u32 });
        if let Label::Key(key) = label {
            key.encode(&mut self.pending);
        }
        hash.encode(&mut self.pending);
    }

    /// The same as calling `add` on each item in turn.
    pub(crate) fn children_in_parallel<T: Sync>(
        &mut self,
        items: &[T],
        add: impl Fn(&T, &mut Self) + Sync,
    ) {
        // Outside a pool, rayon would start its global one.
        if rayon::current_thread_index().is_none() {
            return items.iter().for_each(|item| add(item, self));
        }
        let parts = items.par_iter().fold(Self::default, |mut part, item| {
            add(item, &mut part);
            part
        });
        for part in parts.collect::<Vec<_>>() {
            self.bytes += part.bytes;
            self.nodes.extend(part.nodes);
            self.pending.extend(part.pending);
        }
    }

    /// Hashes one block of a long leaf into the open branch.
    pub(crate) fn block(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let hash = self.branch(|tree| write(&mut tree.pending));
        hash.encode(&mut self.pending);
    }
}

pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}
