//! Terms. A term is the period in which one host is in charge of one match.

use serde::{Deserialize, Serialize};

/// Identifies a term. Two turn logs of the same term agree on every step that both have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Term {
    /// The first host chooses it at random, and each successor keeps it.
    pub(crate) match_id: [u8; 8],
    /// Counts the changes of host. The two sides of a network split can have the same epoch.
    pub(crate) epoch: u32,
    /// A random value that distinguishes two terms with the same epoch.
    pub(crate) nonce: [u8; 8],
}
