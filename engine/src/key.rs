//! Primary keys, and the grants that they come from.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use crate::Refusal;

/// No key from this one on is ever granted, so a planted fault can make some up and clash with none.
const END_OF_GRANTS: u32 = u32::MAX - (1 << 22);

/// A kind of thing that has a primary key.
pub trait KeyKind: 'static {
    /// What messages call it.
    const NAME: &'static str;
}

/// The lasting name of one thing of kind `K`, the same on every peer and never reused.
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

// Its derive refuses generics. `Pod` has one, but would let any code make up a key.
#[allow(unsafe_code, reason = "a key is a `u32`, by `repr(transparent)`, and so has no padding")]
unsafe impl<K: 'static> bytemuck::NoUninit for Key<K> {}

impl<K> Key<K> {
    /// Names nothing. It stands for `None` in a column, at no cost in space.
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

    /// Its number, unless it is one of the last four million or so, which no [`Grant`] gives.
    pub fn grantable(self) -> Option<u32> {
        (self.number < END_OF_GRANTS).then_some(self.number)
    }
}

/// The keys that the host wrote into a turn for one command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyRange {
    /// The first key.
    pub first: u32,
    /// How many follow it, itself included.
    pub count: u32,
}

/// The right to create things. Only a running command holds one.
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
        Err(Refusal::new(format!("it needs {count} keys, and {left} were granted")))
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
