//! What a laminar packet holds: a kind, a link's token, and a body.

use crate::wire::Reader;

/// Set in the first byte when the caller is the sender.
const FROM_CALLER: u8 = 0x80;
/// Names this protocol and its version, and makes a call as large as the challenge that answers it.
const GREETING: [u8; 16] = *b"phalanx link 1\0\0";

/// Proof that an address receives what is sent to it.
pub(super) type Cookie = [u8; 16];
/// The called end's contribution to a link's binding.
pub(super) type Nonce = [u8; 16];

/// One end's key for a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// A random number that the caller generates. Every packet carries it.
    pub(crate) token: u64,
    /// Whether this end called. An end that calls itself has both keys.
    pub(crate) is_caller: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Message<'a> {
    /// This end's key, whether it sends the message or receives it.
    pub(crate) key: Key,
    pub(crate) body: Body<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body<'a> {
    /// The caller asks for a cookie.
    Call,
    /// The called end asks for proof of the address that it has heard from.
    Challenge(Cookie),
    /// The caller gives that proof, to open the link or to move it.
    Join(Cookie),
    /// The called end has opened the link.
    Accept(Nonce),
    Frame(&'a [u8]),
    /// The link is closed, for this reason.
    Close(&'a [u8]),
    /// The sender does not know this link, or has closed it.
    Gone,
    /// The called end is a QUIC transport.
    UsesQuic,
}

impl<'a> Message<'a> {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let (kind, rest): (u8, &[u8]) = match &self.body {
            Body::Call => (0, &GREETING),
            Body::Challenge(cookie) => (1, cookie),
            Body::Join(cookie) => (2, cookie),
            Body::Accept(nonce) => (3, nonce),
            Body::Frame(frame) => (4, frame),
            Body::Close(reason) => (5, reason),
            Body::Gone => (6, &[]),
            Body::UsesQuic => (7, &[]),
        };
        let first = if self.key.is_caller { kind | FROM_CALLER } else { kind };
        [&[first][..], &self.key.token.to_le_bytes(), rest].concat()
    }

    /// Decodes a message. It is rejected if the sender's side of a link may not send that kind.
    pub(crate) fn decode(payload: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(payload);
        let (first, token, rest) = (reader.u8()?, reader.u64()?, reader.rest());
        let from_caller = first & FROM_CALLER != 0;
        let body = match (first & !FROM_CALLER, from_caller) {
            (0, true) if rest == GREETING => Body::Call,
            (1, false) => Body::Challenge(rest.try_into().ok()?),
            (2, true) => Body::Join(rest.try_into().ok()?),
            (3, false) => Body::Accept(rest.try_into().ok()?),
            (4, _) => Body::Frame(rest),
            (5, _) => Body::Close(rest),
            (6, _) if rest.is_empty() => Body::Gone,
            (7, false) if rest.is_empty() => Body::UsesQuic,
            _ => return None,
        };
        Some(Self { key: Key { token, is_caller: !from_caller }, body })
    }
}
