//! How messages are framed, and how large they may be.
//!
//! A message's first byte is 0 or 1 for the handshake, and otherwise names its [`Feature`].

use phalanx_engine::{MAX_COMMAND_BYTES, codec};
use serde::{Deserialize, Serialize};

use super::handshake::{Challenge, Proof};

/// The version of the network protocol. It rises whenever a message changes.
pub const PROTOCOL_VERSION: u32 = 2;

/// The largest message from a caller that has not been admitted.
pub(crate) const MAX_HANDSHAKE_BYTES: usize = 32 << 10;
/// The largest message to a host. The largest turn fits, because a voter may have to send one.
pub(crate) const MAX_TO_HOST_BYTES: usize = 4 * MAX_COMMAND_BYTES;
/// The largest message to a client.
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 8 * MAX_COMMAND_BYTES;

/// The part of the protocol that a message belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Notice = 2,
    Lobby,
    Lockstep,
    Repair,
    Streaming,
    Migration,
}

impl Feature {
    /// Splits a message into its feature and its body.
    pub(crate) fn split(message: &[u8]) -> Option<(Self, &[u8])> {
        let all = [
            Self::Notice,
            Self::Lobby,
            Self::Lockstep,
            Self::Repair,
            Self::Streaming,
            Self::Migration,
        ];
        let (&tag, body) = message.split_first()?;
        Some((all.into_iter().find(|&feature| feature as u8 == tag)?, body))
    }
}

/// A message of one feature.
pub(crate) trait Message: Serialize + Sized {
    const FEATURE: Feature;

    /// Whether it should be repeated less on a busy link. That suits the messages that tell every
    /// member about every other, whose number grows with the square of the members.
    fn is_low_priority(&self) -> bool {
        false
    }

    fn to_bytes(&self) -> Vec<u8> {
        [&[Self::FEATURE as u8], &codec::encode(self)[..]].concat()
    }
}

/// The caller's side of the handshake.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FromCaller {
    /// A hello has the same encoding in every version, so that any host can report a mismatch.
    Hello {
        protocol: u32,
        introduction: Vec<u8>,
    },
    Proof(Box<Proof>),
}

/// The callee's side of the handshake.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FromCallee {
    /// A refusal also has the same encoding in every version. It can come at any time, and is
    /// final.
    Refused(String),
    Challenge(Challenge),
}
