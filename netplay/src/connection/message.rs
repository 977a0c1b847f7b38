//! How messages are framed, and how large they may be.

use phalanx_engine::{MAX_COMMAND_BYTES, codec};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The version of the network protocol. It rises whenever a message changes.
pub const PROTOCOL_VERSION: u32 = 2;

/// The largest message from a caller that has not been admitted.
pub(crate) const MAX_HANDSHAKE_BYTES: usize = 32 << 10;
/// The largest message to a host. The largest turn fits, because a voter may have to send one.
pub(crate) const MAX_TO_HOST_BYTES: usize = 4 * MAX_COMMAND_BYTES;
/// The largest message to a client.
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 8 * MAX_COMMAND_BYTES;

/// The part of the protocol that a message belongs to. It is the message's first byte, which the
/// handshake sets to 0 or 1.
pub(crate) enum Feature {
    Notice = 2,
    Join,
    Lobby,
    Lockstep,
    Repair,
    Streaming,
    Migration,
    Assets,
}

/// A message of one feature.
pub(crate) trait Message: Serialize + DeserializeOwned {
    const FEATURE: Feature;

    fn to_bytes(&self) -> Vec<u8> {
        [&[Self::FEATURE as u8], &codec::encode(self)[..]].concat()
    }
}

/// Decodes a message, unless it is malformed or belongs to another feature.
pub(crate) fn parse<M: Message>(bytes: &[u8]) -> Option<M> {
    codec::decode(bytes.strip_prefix(&[M::FEATURE as u8])?).ok()
}

/// Makes these types the [`Message`]s of a [`Feature`].
macro_rules! messages {
    ($feature:ident: $($message:ty),+) => {
        use $crate::connection::message::Feature;
        $(impl $crate::connection::Message for $message {
            const FEATURE: Feature = Feature::$feature;
        })+
    };
}
pub(crate) use messages;
