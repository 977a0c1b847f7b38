//! Per-thread buffers that are reused between steps, so that a steady-state step does not allocate.
//!
//! Each pool is a stack, because a thread that waits inside one task runs other tasks meanwhile.

use std::cell::RefCell;

use bumpalo::Bump;

thread_local! {
    static ARENAS: RefCell<Vec<Bump>> = const { RefCell::new(Vec::new()) };
    static BYTES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Passes an empty arena to `work`. It is for lists of borrowed items, which cannot be kept between
/// steps.
pub(crate) fn with_arena<R>(work: impl FnOnce(&Bump) -> R) -> R {
    let mut arena = ARENAS.with_borrow_mut(Vec::pop).unwrap_or_default();
    let result = work(&arena);
    arena.reset();
    ARENAS.with_borrow_mut(|spare| spare.push(arena));
    result
}

/// An empty buffer, to [give back](keep_bytes).
pub(crate) fn bytes() -> Vec<u8> {
    BYTES.with_borrow_mut(Vec::pop).unwrap_or_default()
}

pub(crate) fn keep_bytes(mut bytes: Vec<u8>) {
    bytes.clear();
    BYTES.with_borrow_mut(|spare| spare.push(bytes));
}
