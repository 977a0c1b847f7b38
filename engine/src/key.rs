//! Primary keys, and the grants that they come from.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use crate::Refusal;

/// Keys from this number on are never granted, so a deliberate corruption can invent keys without
/// colliding with real ones.
const END_OF_GRANTS: u32 = u32::MAX - (1 << 22);

/// A kind of entity that has a primary key.
pub trait KeyKind: 'static {
    /// The kind's name in messages.
    const NAME: &'static str;
}

/// The permanent id of one entity of kind `K`. It is the same on every peer and is never reused.
///
/// A new key comes only from a [`Grant`]. All kinds share one counter.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
#[repr(transparent)]
pub struct Key<K> {
    number: u32,
    #[serde(skip)]
    kind: PhantomData<fn() -> K>,
}

// The `NoUninit` derive does not support generics. The `Pod` derive does, but `Pod` would let any
// code forge a key.
#[allow(unsafe_code, reason = "a key is a `u32`, by `repr(transparent)`, and so has no padding")]
unsafe impl<K: 'static> bytemuck::NoUninit for Key<K> {}

impl<K> Key<K> {
    /// The null key. It represents `None` in a column without taking extra space.
    pub const NONE: Self = Self::new(0);

    #[inline]
    pub(crate) const fn new(number: u32) -> Self {
        Self { number, kind: PhantomData }
    }

    /// The key as a number, for display and for seeding.
    #[inline]
    pub const fn number(self) -> u32 {
        self.number
    }

    /// This key, unless it is [`NONE`](Self::NONE).
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    /// The key's number, or `None` if it is in the last four million or so, which are never
    /// granted.
    pub fn grantable(self) -> Option<u32> {
        (self.number < END_OF_GRANTS).then_some(self.number)
    }
}

/// The keys that the host wrote into a turn for one command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyRange {
    /// The first key.
    pub first: u32,
    /// The number of keys in the range.
    pub count: u32,
}

/// A range of new keys that a command may use to create entities. Only a running command has one.
#[derive(Debug)]
pub struct Grant {
    next: u32,
    end: u32,
}

impl Grant {
    pub(crate) fn new(range: KeyRange) -> Self {
        let end = range.first.saturating_add(range.count).min(END_OF_GRANTS);
        Self { next: range.first.min(end), end }
    }

    pub(crate) fn next(&self) -> u32 {
        self.next
    }

    /// Refuses unless `count` more keys can be taken. Call it before changing anything.
    pub fn require(&self, count: u64) -> Result<(), Refusal> {
        let left = self.end - self.next;
        if count <= u64::from(left) {
            return Ok(());
        }
        Err(Refusal::over_limit(format!(
            "the command needs {count} entity keys, but was granted {left}"
        )))
    }

    /// The next key.
    ///
    /// # Panics
    /// If none is left, which [`require`](Self::require) rules out.
    pub fn take<K: KeyKind>(&mut self) -> Key<K> {
        assert!(self.next < self.end, "a command took more keys than it was granted");
        self.next += 1;
        Key::new(self.next - 1)
    }
}

// Derives would demand the same traits of `K`.

impl<K> Clone for Key<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Key<K> {}

impl<K> Default for Key<K> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<K> PartialEq for Key<K> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<K> Eq for Key<K> {}

impl<K> PartialOrd for Key<K> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> Ord for Key<K> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl<K> Hash for Key<K> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.number.hash(hasher);
    }
}

impl<K: KeyKind> fmt::Display for Key<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", K::NAME, self.number)
    }
}

impl<K: KeyKind> fmt::Debug for Key<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
