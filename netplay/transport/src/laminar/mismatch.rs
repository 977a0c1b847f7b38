//! Telling a caller, in its own protocol, that this end uses the other transport.

use super::{Body, Framing, Message};
use crate::wire::Reader;

/// The first packet of a QUIC call is padded to this size.
const QUIC_CALL_BYTES: usize = 1200;
const QUIC_LONG_HEADER: u8 = 0xc0;
/// The bits of the first byte that mark an Initial packet, and their value there.
const QUIC_INITIAL: (u8, u8) = (0xb0, 0x80);
const QUIC_VERSION: [u8; 4] = [0, 0, 0, 1];
/// A version that QUIC reserves, and that no implementation supports.
const NO_VERSION: [u8; 4] = [0x0a; 4];

/// The answer to a packet, if it is a laminar call. It is smaller than the call.
pub(crate) fn refuse_laminar(framing: &mut Framing, packet: &[u8]) -> Option<Vec<u8>> {
    let payload = framing.unwrap(packet)?;
    let call = Message::decode(&payload).filter(|message| message.body == Body::Call)?;
    Some(framing.wrap(Message { key: call.key, body: Body::UsesQuic }.encode()))
}

/// The answer to a packet, if it is a QUIC call: a version negotiation that offers nothing. It is
/// smaller than the call.
pub(crate) fn refuse_quic(packet: &[u8]) -> Option<Vec<u8>> {
    let mut reader = Reader(packet);
    let is_call = packet.len() >= QUIC_CALL_BYTES
        && reader.u8()? & QUIC_INITIAL.0 == QUIC_INITIAL.1
        && reader.array()? == QUIC_VERSION;
    if !is_call {
        return None;
    }
    let mut connection_id = || {
        let length = *reader.0.first()?;
        reader.bytes(1 + usize::from(length))
    };
    let (destination, source) = (connection_id()?, connection_id()?);
    Some([&[QUIC_LONG_HEADER, 0, 0, 0, 0], source, destination, &NO_VERSION].concat())
}
