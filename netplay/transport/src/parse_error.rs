//! The error of reading a setting from text.

/// Why some text is not a [`Kind`](crate::Kind), [`Conditions`](crate::Conditions), an
/// [`Invite`](crate::Invite) or a [`RelayUrl`](crate::RelayUrl).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);
