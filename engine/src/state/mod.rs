//! Synced state: what is hashed on every step, saved, and sent to a peer that joins.
//!
//! A value has one canonical encoding, and a [`Schema`] that describes it. Whatever needs field
//! names (a dump, a migration) works from those two, so it treats a Rust type and data declared
//! at run time alike.

mod checksum;
mod dynamic;
mod impls;
mod key_set;
mod keyed;
mod migrate;
mod reader;
mod renames;
mod schema;
mod value;

pub(crate) use checksum::hash_bytes;
pub use checksum::{Checksum, HashTree, TreeBuilder};
pub use dynamic::Dynamic;
pub(crate) use impls::{copy_list, copy_map, sorted_pairs};
pub use keyed::Keyed;
pub use migrate::migrate;
pub use reader::{DecodeError, Decoded, Reader};
pub(crate) use reader::{write_blob, write_len};
pub use renames::upgrade_schema;
pub use schema::Schema;
pub use value::{AnyKind, TableValue, Value};

/// A value that is the same on every peer. Derive it; the derive covers every field.
///
/// Floats, `usize`, hash maps and cells have no implementation, because they can differ between
/// machines or change behind a shared reference.
///
/// ```
/// use phalanx_engine::{State, math::Fx};
///
/// #[derive(State, Clone, Debug, PartialEq)]
/// struct Outpost {
///     metal: u32,
///     range: Option<Fx>,
/// }
///
/// let outpost = Outpost { metal: 7, range: Some(Fx::int(300)) };
/// assert_eq!(Outpost::from_bytes(&outpost.to_bytes())?, outpost);
/// # Ok::<(), phalanx_engine::state::DecodeError>(())
/// ```
///
/// Saves and replays match fields by name. A new field starts at zero. A file with a field that the
/// type no longer has is rejected, so declare each renamed or removed field:
///
/// ```
/// # use phalanx_engine::State;
/// #[derive(State, Clone)]
/// #[state(dropped = "morale")]
/// struct Outpost {
///     #[state(alias = "ore")]
///     metal: u32,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be synced state",
    note = "use `Fx` for floats, `u32` for `usize`, `BTreeMap` for hash maps, and derive `State` on your own types"
)]
pub trait State: Clone + Send + Sync + 'static {
    /// Describes the encoding.
    fn schema() -> Schema;

    /// Applies this type's `alias` and `dropped` attributes to the schema that a file has for it.
    #[doc(hidden)]
    fn upgrade_names(_stored: &mut Schema) {}

    /// Appends the canonical encoding, which is at least one byte long.
    fn encode(&self, out: &mut Vec<u8>);

    /// Reads what [`encode`](Self::encode) wrote. Any other bytes give an error, never a panic.
    fn decode(input: &mut Reader<'_>) -> Decoded<Self>;

    /// Adds this value's parts to a checksum tree, and returns its hash.
    fn digest(&self, tree: &mut TreeBuilder) -> u64 {
        tree.leaf(self)
    }

    /// Copies `source` into `self`, reusing existing allocations where possible.
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    /// The canonical encoding.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// Decodes exactly one value.
    fn from_bytes(bytes: &[u8]) -> Decoded<Self> {
        Reader::whole(bytes, Self::decode)
    }
}
