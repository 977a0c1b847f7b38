//! The limits on a script's shape and on its values. Those on its operations are in `hooks`.

/// How deep a script's functions may call each other.
pub(super) const MAX_CALL_DEPTH: usize = 16;
/// How deep blocks and expressions may nest. Rhai counts several levels for each block. Together
/// with the call depth, this bounds the stack.
pub(super) const MAX_EXPRESSION_DEPTH: usize = 48;
/// The most bytes in one text.
pub(super) const MAX_TEXT_BYTES: usize = 8192;
/// The most bytes in a string literal.
pub(super) const MAX_LITERAL_BYTES: usize = 400;
/// The most items in one list or map.
pub(super) const MAX_ITEMS: usize = 16_384;
pub(super) const MAX_VARIABLES: usize = 128;
pub(super) const MAX_FUNCTIONS: usize = 256;
/// The most files that one script imports, directly or not.
pub(super) const MAX_LIBRARIES: usize = 32;
/// The most lines in a script and its libraries together. Rhai numbers lines with 16 bits.
pub(super) const MAX_LINKED_LINES: usize = 65_000;
/// How deep lists and maps may nest. Copying and dropping them recurses.
pub(super) const MAX_NESTING: usize = 16;
/// The most fields that one store, or one record inside it, may declare.
pub(crate) const MAX_FIELDS: u32 = 64;
/// The size limit of one store. It is small because synced data is hashed on every step.
pub(super) const MAX_STORE_BYTES: usize = 16 << 10;
