//! The state machine that takes one link through the [handshake](super::handshake).

use std::time::Duration;

use phalanx_engine::codec;
use phalanx_transport::Contact;

use super::Incoming;
use super::handshake::{ChallengeSent, Compatibility, HelloSent};
use super::message::{FromCallee, FromCaller};
use crate::{Failure, Identity, PublicKey};

/// What a peer proves about itself, and what it demands of the other end.
pub(crate) struct Credentials {
    pub(crate) compatibility: Compatibility,
    pub(crate) identity: Identity,
    pub(crate) password: Option<String>,
}

pub(super) enum HandshakeState {
    /// This peer is calling. `hello` is set once the transport has connected.
    Calling { expected: Option<PublicKey>, request: Vec<u8>, hello: Option<Box<HelloSent>> },
    /// This peer has been called. `challenge` is set once the caller has said hello.
    Called { since: Duration, challenge: Option<ChallengeSent> },
}

/// What follows from one message of a handshake.
pub(super) enum Step {
    /// Send this reply, and wait for the next message.
    Continue(Vec<u8>, HandshakeState),
    /// The handshake has succeeded. A caller still has its proof to send.
    Done(Option<Vec<u8>>, Incoming),
    /// Refuse the caller for this reason.
    Refuse(String),
    /// Give up the call.
    Fail(Failure),
}

impl HandshakeState {
    pub(super) fn advance(self, message: &[u8], contact: &Contact, own: &Credentials) -> Step {
        match self {
            Self::Called { since, challenge } => {
                answer(since, challenge, message, contact, own).unwrap_or_else(Step::Refuse)
            }
            Self::Calling { expected, request, hello } => {
                let (Some(hello), Ok(FromCallee::Challenge(challenge))) =
                    (hello, codec::decode(message))
                else {
                    return Step::Fail(Failure::HostLost("it sent an unexpected message".into()));
                };
                match hello.prove(contact, &challenge, expected, &own.identity, request) {
                    Ok((key, proof)) => {
                        let reply = codec::encode(&FromCaller::Proof(Box::new(proof)));
                        Step::Done(Some(reply), Incoming::Answered(key))
                    }
                    Err(failure) => Step::Fail(failure),
                }
            }
        }
    }
}

fn answer(
    since: Duration,
    challenge: Option<ChallengeSent>,
    message: &[u8],
    contact: &Contact,
    own: &Credentials,
) -> Result<Step, String> {
    match (challenge, codec::decode(message)) {
        (None, Ok(FromCaller::Hello { protocol, introduction })) => {
            let (hello, password) = ((protocol, &introduction[..]), own.password.as_deref());
            let (sent, challenge) = ChallengeSent::new(
                &contact.binding,
                hello,
                &own.compatibility,
                &own.identity,
                password,
            )?;
            let reply = codec::encode(&FromCallee::Challenge(challenge));
            Ok(Step::Continue(reply, HandshakeState::Called { since, challenge: Some(sent) }))
        }
        (Some(sent), Ok(FromCaller::Proof(proof))) => {
            Ok(Step::Done(None, Incoming::Caller(sent.check(*proof)?)))
        }
        _ => Err("you sent an unexpected message".into()),
    }
}
