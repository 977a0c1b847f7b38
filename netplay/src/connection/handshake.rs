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
use phalanx_transport::{Address, Contact};
use ring::hmac;
use serde::{Deserialize, Serialize};
use spake2::{Ed25519Group, Password, Spake2};

use super::message::PROTOCOL_VERSION;
use crate::identity::{hash, random};
use crate::text::printable;
use crate::{Failure, Identity, PublicKey};

/// How many differences in content a refusal names.
const MAX_NAMED: usize = 3;

/// The caller's side of the handshake.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FromCaller {
    /// A hello has the same encoding in every version, so that any host can report a mismatch.
    Hello { protocol: u32, introduction: Vec<u8> },
    /// It holds the request, too.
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

/// What a peer proves about itself, and what it demands of the other end.
pub(crate) struct Credentials {
    pub(crate) compatibility: Compatibility,
    pub(crate) identity: Identity,
    pub(crate) password: Option<String>,
}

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
    pub(super) key: PublicKey,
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
    pub(super) port: u16,
    request: Vec<u8>,
}

/// A caller that has proved who it is.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) key: PublicKey,
    /// Whether it has this end's password, or `None` if there was none to compare.
    pub(crate) has_password: Option<bool>,
    /// The port of its own socket, and the addresses at which it might be called back.
    pub(crate) port: u16,
    pub(crate) addresses: Vec<Address>,
    /// The encoded message that says what it wants.
    pub(crate) request: Vec<u8>,
}

/// The key that a caller expects to answer, if it knows one, and its encoded request.
pub(super) struct Call {
    pub(super) expected: Option<PublicKey>,
    pub(super) request: Vec<u8>,
}

/// The caller's state after it has sent its hello.
pub(super) struct HelloSent {
    call: Call,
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
    pub(super) fn new(call: Call, own: &Credentials) -> (Self, FromCaller) {
        let (pake, offer) = own.password.as_deref().map(start_pake).unzip();
        let (compatibility, nonce) = (own.compatibility.clone(), random());
        let introduction = codec::encode(&Introduction { compatibility, nonce, pake: offer });
        let sent = Self { call, introduction: introduction.clone(), pake };
        (sent, FromCaller::Hello { protocol: PROTOCOL_VERSION, introduction })
    }

    /// Verifies the callee's signature and key, and returns the caller's own proof.
    pub(super) fn prove(
        self,
        Contact { binding, own_port, .. }: &Contact,
        Challenge { key: found, nonce, pake, signature }: &Challenge,
        identity: &Identity,
    ) -> Result<FromCaller, Failure> {
        let transcript = hash(&(binding, &self.introduction, found, nonce, pake));
        if !found.has_signed(&hash(&("callee", transcript)), signature) {
            return Err(Failure::HostLost("it could not prove who it is".into()));
        }
        if let Some(expected) = self.call.expected.filter(|expected| expected != found) {
            return Err(Failure::WrongHost { expected, found: *found });
        }
        let (key, port, request) = (identity.public_key(), *own_port, self.call.request);
        let signed = hash(&("caller", transcript, key, port, &request));
        let password_key = self.pake.zip(pake.as_deref()).and_then(finish_pake);
        let password_tag = password_key.map(|key| hmac::sign(&key, &signed).as_ref().to_vec());
        let proof = Proof { key, signature: identity.sign(&signed), password_tag, port, request };
        Ok(FromCaller::Proof(Box::new(proof)))
    }
}

impl ChallengeSent {
    /// Answers a hello, or names what differs from this build.
    pub(super) fn new(
        Contact { binding, .. }: &Contact,
        protocol: u32,
        introduction: &[u8],
        Credentials { compatibility, identity, password }: &Credentials,
    ) -> Result<(Self, FromCallee), String> {
        if protocol != PROTOCOL_VERSION {
            return Err(versions_differ("protocol", PROTOCOL_VERSION, protocol));
        }
        let hello: Introduction = codec::decode(introduction).map_err(|error| error.to_string())?;
        compatibility.compare(&hello.compatibility)?;
        let (own, pake) = hello.pake.as_ref().and(password.as_deref()).map(start_pake).unzip();
        let password_key = own.zip(hello.pake.as_deref()).and_then(finish_pake);
        let (key, nonce) = (identity.public_key(), random());
        let transcript = hash(&(binding, introduction, key, nonce, &pake));
        let signature = identity.sign(&hash(&("callee", transcript)));
        let challenge = Challenge { key, nonce, pake, signature };
        Ok((Self { transcript, password_key }, FromCallee::Challenge(challenge)))
    }

    pub(super) fn check(self, proof: Proof, addresses: Vec<Address>) -> Result<Caller, String> {
        let Proof { key, signature, password_tag, port, request } = proof;
        let signed = hash(&("caller", self.transcript, key, port, &request));
        if !key.has_signed(&signed, &signature) {
            return Err("you could not prove who you are".into());
        }
        let tags = self.password_key.zip(password_tag);
        let has_password = tags.map(|(key, tag)| hmac::verify(&key, &signed, &tag).is_ok());
        Ok(Caller { key, has_password, port, addresses, request })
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
