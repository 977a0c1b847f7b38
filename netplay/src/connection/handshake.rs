//! The handshake, in which both ends authenticate each other. It is the same over every transport.
//!
//! 1. The caller says hello, with its versions and content.
//! 2. The other end challenges it, and signs all that has been said together with the link's
//!    binding.
//! 3. The caller signs the same, and sends its request.
//!
//! A password goes through SPAKE2, so neither a listener nor a false host learns anything that
//! would let them test guesses on their own.

use phalanx_engine::{Checksum, Frame, Game, HashTree, State, codec};
use phalanx_transport::Contact;
use ring::hmac;
use serde::{Deserialize, Serialize};
use spake2::{Ed25519Group, Password, Spake2};

use super::message::{FromCaller, PROTOCOL_VERSION};
use crate::identity::{hash, random};
use crate::text::printable;
use crate::{Failure, Identity, PublicKey};

/// How many differences in content a refusal names.
const MAX_NAMED: usize = 3;

/// What two builds must share to play together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Compatibility {
    pub(crate) game: String,
    pub(crate) rules: u32,
    pub(crate) content: Vec<(String, Checksum)>,
}

/// The part of a hello that may change between versions.
#[derive(Serialize, Deserialize)]
struct Introduction {
    compatibility: Compatibility,
    nonce: [u8; 16],
    pake: Option<Vec<u8>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Challenge {
    key: PublicKey,
    nonce: [u8; 16],
    pake: Option<Vec<u8>>,
    signature: Vec<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Proof {
    key: PublicKey,
    signature: Vec<u8>,
    password_tag: Option<Vec<u8>>,
    /// The port of the caller's own socket.
    port: u16,
    request: Vec<u8>,
}

/// A caller that has proved who it is.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) key: PublicKey,
    /// Whether it has this end's password, or `None` if there was none to compare.
    pub(crate) has_password: Option<bool>,
    pub(crate) port: u16,
    /// The encoded message that says what it wants.
    pub(crate) request: Vec<u8>,
}

/// The caller's state after it has sent its hello.
pub(super) struct HelloSent {
    introduction: Vec<u8>,
    pake: Option<Spake2<Ed25519Group>>,
}

/// The callee's state after it has sent its challenge.
pub(super) struct ChallengeSent {
    transcript: [u8; 32],
    password_key: Option<hmac::Key>,
}

impl Compatibility {
    pub(crate) fn of<G: Game>(game: &G) -> Self {
        let schemas = [("state", Frame::<G>::schema()), ("commands", G::Command::schema())];
        let layouts = schemas.map(|(name, schema)| {
            (format!("layout of {name}"), HashTree::of(&schema.to_bytes()).root())
        });
        let content = game.content().into_iter().chain(layouts).collect();
        Self { game: G::NAME.into(), rules: G::RULES_VERSION, content }
    }

    /// Says how a client's build differs from this one, if it does.
    fn compare(&self, client: &Self) -> Result<(), String> {
        if client.game != self.game {
            let theirs = printable(&client.game);
            return Err(format!("the host plays {} and the client {theirs}", self.game));
        }
        if client.rules != self.rules {
            return Err(versions_differ("rules", self.rules, client.rules));
        }
        let find = |compatibility: &Self, name: &str| {
            compatibility.content.iter().find(|(known, _)| known == name).map(|&(_, hash)| hash)
        };
        let ours = self.content.iter().filter_map(|(name, hash)| match find(client, name) {
            None => Some(format!("only the host has the {name}")),
            Some(theirs) => (theirs != *hash).then(|| format!("the {name} differs")),
        });
        let extra = client.content.iter().filter(|(name, _)| find(self, name).is_none());
        let extra = extra.map(|(name, _)| format!("only the client has the {}", printable(name)));
        let named: Vec<_> = ours.chain(extra).take(MAX_NAMED).collect();
        if named.is_empty() { Ok(()) } else { Err(named.join(", ") + "; use the same build") }
    }
}

impl HelloSent {
    pub(super) fn new(compatibility: Compatibility, password: Option<&str>) -> (Self, FromCaller) {
        let (pake, offer) = password.map(start_pake).unzip();
        let introduction =
            codec::encode(&Introduction { compatibility, nonce: random(), pake: offer });
        let hello =
            FromCaller::Hello { protocol: PROTOCOL_VERSION, introduction: introduction.clone() };
        (Self { introduction, pake }, hello)
    }

    /// Verifies the callee's signature and key, and returns that key and the caller's own proof.
    pub(super) fn prove(
        self,
        Contact { binding, own_port: port, .. }: &Contact,
        challenge: &Challenge,
        expected: Option<PublicKey>,
        identity: &Identity,
        request: Vec<u8>,
    ) -> Result<(PublicKey, Proof), Failure> {
        let Challenge { key: found, nonce, pake, signature } = challenge;
        let transcript = hash(&(binding, &self.introduction, found, nonce, pake));
        if !found.has_signed(&hash(&("callee", transcript)), signature) {
            return Err(Failure::HostLost("it could not prove who it is".into()));
        }
        if let Some(expected) = expected.filter(|expected| expected != found) {
            return Err(Failure::WrongHost { expected, found: *found });
        }
        let key = identity.public_key();
        let signed = hash(&("caller", transcript, key, port, &request));
        let password_key = self.pake.zip(pake.as_deref()).and_then(finish_pake);
        let password_tag = password_key.map(|key| hmac::sign(&key, &signed).as_ref().to_vec());
        Ok((
            *found,
            Proof { key, signature: identity.sign(&signed), password_tag, port: *port, request },
        ))
    }
}

impl ChallengeSent {
    /// Answers a hello, or names what differs from this build.
    pub(super) fn new(
        binding: &[u8; 32],
        (protocol, introduction): (u32, &[u8]),
        compatibility: &Compatibility,
        identity: &Identity,
        password: Option<&str>,
    ) -> Result<(Self, Challenge), String> {
        if protocol != PROTOCOL_VERSION {
            return Err(versions_differ("protocol", PROTOCOL_VERSION, protocol));
        }
        let hello: Introduction = codec::decode(introduction).map_err(|error| error.to_string())?;
        compatibility.compare(&hello.compatibility)?;
        let (own, pake) = password.filter(|_| hello.pake.is_some()).map(start_pake).unzip();
        let password_key = own.zip(hello.pake.as_deref()).and_then(finish_pake);
        let (key, nonce) = (identity.public_key(), random());
        let transcript = hash(&(binding, introduction, key, nonce, &pake));
        let signature = identity.sign(&hash(&("callee", transcript)));
        Ok((Self { transcript, password_key }, Challenge { key, nonce, pake, signature }))
    }

    pub(super) fn check(self, proof: Proof) -> Result<Caller, String> {
        let Proof { key, signature, password_tag, port, request } = proof;
        let signed = hash(&("caller", self.transcript, key, port, &request));
        if !key.has_signed(&signed, &signature) {
            return Err("you could not prove who you are".into());
        }
        let tags = self.password_key.zip(password_tag);
        let has_password = tags.map(|(key, tag)| hmac::verify(&key, &signed, &tag).is_ok());
        Ok(Caller { key, has_password, port, request })
    }
}

fn start_pake(password: &str) -> (Spake2<Ed25519Group>, Vec<u8>) {
    Spake2::start_symmetric(&Password::new(password), &spake2::Identity::new(b"phalanx"))
}

fn finish_pake((own, theirs): (Spake2<Ed25519Group>, &[u8])) -> Option<hmac::Key> {
    own.finish(theirs).ok().map(|secret| hmac::Key::new(hmac::HMAC_SHA256, &secret))
}

fn versions_differ(what: &str, host: u32, client: u32) -> String {
    format!("the host has {what} version {host} and the client {client}; use the same release")
}
