//! Finding out what wrote a value, by watching a step.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::State;
use crate::repair::{Path, Segment, visit_differences};

/// One change to a watched value during a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Write {
    /// The index of the changed path in the list of watched paths.
    pub watched: usize,
    /// The command, phase or stage that changed it.
    pub writer: String,
    /// The new values, as text, so that the writes of two runs can be compared.
    pub values: String,
    /// Whether the path is an entity's, and only some of its fields changed.
    pub is_partial: bool,
}

/// The part of the state that a writer can change, used to resolve watched paths relative to it.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Frame,
    World,
    /// The entity with this primary key.
    Keyed(u32),
}

/// Watches some paths. With none, as in every ordinary step, it costs nothing.
#[derive(Default)]
pub(super) struct Trace<'a> {
    watched: &'a [Path],
    writes: Mutex<Vec<Write>>,
}

impl<'a> Trace<'a> {
    pub(super) fn new(watched: &'a [Path]) -> Self {
        Self { watched, writes: Mutex::default() }
    }

    pub(super) fn finish(self) -> Vec<Write> {
        self.writes.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` on `part`, and attributes each watched value that it changes to `writer`, unless
    /// a nested writer has already been recorded for that value.
    #[inline]
    pub(super) fn writing<T: State, R>(
        &self,
        writer: impl Display,
        scope: Scope,
        part: &mut T,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        if self.watched.is_empty() {
            return work(part);
        }
        let inside: Vec<(usize, &[Segment])> = self
            .watched
            .iter()
            .enumerate()
            .filter_map(|(n, path)| Some((n, scope.strip(path)?)))
            .collect();
        if inside.is_empty() {
            return work(part);
        }
        let writes = || self.writes.lock().unwrap_or_else(PoisonError::into_inner);
        let (before, earlier) = (part.to_bytes(), writes().len());
        let result = work(part);
        let mut own: Vec<Write> = Vec::new();
        visit_differences(&before, &part.to_bytes(), &T::schema(), &mut |changed, describe| {
            // Creating or removing an entity counts as writing all of its fields, and writing a
            // field counts as writing the entity.
            for &(watched, path) in
                inside.iter().filter(|(_, path)| path.iter().zip(changed).all(|(a, b)| a == b))
            {
                let [_, new] = describe();
                let values = new.map_or("absent;".into(), |value| format!("{value};"));
                let is_partial = changed.len() > path.len();
                match own.iter_mut().find(|write| write.watched == watched) {
                    Some(write) => write.values += &values,
                    None => {
                        own.push(Write { watched, writer: writer.to_string(), values, is_partial })
                    }
                }
            }
        });
        let mut writes = writes();
        own.retain(|new| writes[earlier..].iter().all(|nested| nested.watched != new.watched));
        writes.extend(own);
        result
    }
}

impl Scope {
    /// The remainder of `path` below this scope, or `None` if the path is outside it.
    fn strip(self, path: &Path) -> Option<&[Segment]> {
        let place = match self {
            Self::Frame => return Some(&path.0),
            Self::World => {
                path.0.first().filter(|first| **first == Segment::Field("world".into())).map(|_| 0)
            }
            Self::Keyed(key) => path
                .0
                .iter()
                .position(|s| matches!(s, Segment::Key { number, .. } if *number == key)),
        };
        Some(&path.0[place? + 1..])
    }
}
