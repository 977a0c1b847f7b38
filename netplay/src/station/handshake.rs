//! How two ends learn who the other is. It is the same over every transport.
//!
//! 1. The caller says hello, with its versions and content.
//! 2. The other end challenges it, and signs all that has been said together with the link's
//!    binding.
//! 3. The caller signs the same, and makes its plea.
//!
//! A password goes through SPAKE2, so neither a listener nor a false host learns anything that
//! would let them test guesses on their own.

use phalanx_engine::{Checksum, Frame, Game, HashTree, State, codec};
use phalanx_transport::Contact;
use ring::hmac;
use serde::{Deserialize, Serialize};
use spake2::{Ed25519Group, Password, Spake2};

use crate::identity::{hash, random};
use crate::message::{Plea, ToHost};
use crate::text::printable;
use crate::{Failure, Identity, PROTOCOL_VERSION, PublicKey};

/// How many differences in content a refusal names.
const MAX_NAMED: usize = 3;

/// What two builds must share to play together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Edition {
    pub(crate) game: String,
    pub(crate) rules: u32,
    pub(crate) content: Vec<(String, Checksum)>,
}

/// The part of a hello that may change between versions.
#[derive(Serialize, Deserialize)]
struct Introduction {
    edition: Edition,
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
    plea: Plea,
}

/// A caller that has proved who it is.
#[derive(Clone, Debug)]
pub(crate) struct Visitor {
    pub(crate) key: PublicKey,
    /// Whether it has this end's password, or `None` if there was none to compare.
    pub(crate) has_password: Option<bool>,
    pub(crate) port: u16,
    pub(crate) plea: Plea,
}

/// A caller that has said hello.
pub(super) struct Greeting {
    introduction: Vec<u8>,
    pake: Option<Spake2<Ed25519Group>>,
}

/// The other end, once it has sent its challenge.
pub(super) struct Challenged {
    transcript: [u8; 32],
    password_key: Option<hmac::Key>,
}

impl Edition {
    pub(crate) fn of<G: Game>(game: &G) -> Self {
        let schemas = [("state", Frame::<G>::schema()), ("commands", G::Command::schema())];
        let layouts = schemas.map(|(name, schema)| {
            (format!("layout of {name}"), HashTree::of(&schema.to_bytes()).root())
        });
        let content = game.content().into_iter().chain(layouts).collect();
        Self { game: G::NAME.into(), rules: G::RULES_VERSION, content }
    }

    /// Names what a client's edition has that is unlike this one.
    fn compare(&self, client: &Self) -> Result<(), String> {
        if client.game != self.game {
            let theirs = printable(&client.game);
            return Err(format!("the host plays {} and the client {theirs}", self.game));
        }
        if client.rules != self.rules {
            return Err(versions_differ("rules", self.rules, client.rules));
        }
        let find = |edition: &Self, name: &str| {
            edition.content.iter().find(|(known, _)| known == name).map(|&(_, hash)| hash)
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

impl Greeting {
    pub(super) fn new(edition: Edition, password: Option<&str>) -> (Self, ToHost) {
        let (pake, offer) = password.map(start_pake).unzip();
        let introduction = codec::encode(&Introduction { edition, nonce: random(), pake: offer });
        let hello =
            ToHost::Hello { protocol: PROTOCOL_VERSION, introduction: introduction.clone() };
        (Self { introduction, pake }, hello)
    }

    /// Checks who has answered, and proves who is calling.
    pub(super) fn prove(
        self,
        Contact { binding, own_port: port, .. }: &Contact,
        challenge: &Challenge,
        expected: Option<PublicKey>,
        identity: &Identity,
        plea: Plea,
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
        let signed = hash(&("caller", transcript, key, port, &plea));
        let password_key = self.pake.zip(pake.as_deref()).and_then(finish_pake);
        let password_tag = password_key.map(|key| hmac::sign(&key, &signed).as_ref().to_vec());
        Ok((
            *found,
            Proof { key, signature: identity.sign(&signed), password_tag, port: *port, plea },
        ))
    }
}

impl Challenged {
    /// Answers a hello, or names what differs from this build.
    pub(super) fn new(
        binding: &[u8; 32],
        (protocol, introduction): (u32, &[u8]),
        edition: &Edition,
        identity: &Identity,
        password: Option<&str>,
    ) -> Result<(Self, Challenge), String> {
        if protocol != PROTOCOL_VERSION {
            return Err(versions_differ("protocol", PROTOCOL_VERSION, protocol));
        }
        let hello: Introduction = codec::decode(introduction).map_err(|error| error.to_string())?;
        edition.compare(&hello.edition)?;
        let (own, pake) = password.filter(|_| hello.pake.is_some()).map(start_pake).unzip();
        let password_key = own.zip(hello.pake.as_deref()).and_then(finish_pake);
        let (key, nonce) = (identity.public_key(), random());
        let transcript = hash(&(binding, introduction, key, nonce, &pake));
        let signature = identity.sign(&hash(&("callee", transcript)));
        Ok((Self { transcript, password_key }, Challenge { key, nonce, pake, signature }))
    }

    pub(super) fn check(self, proof: Proof) -> Result<Visitor, String> {
        let Proof { key, signature, password_tag, port, plea } = proof;
        let signed = hash(&("caller", self.transcript, key, port, &plea));
        if !key.has_signed(&signed, &signature) {
            return Err("you could not prove who you are".into());
        }
        let tags = self.password_key.zip(password_tag);
        let has_password = tags.map(|(key, tag)| hmac::verify(&key, &signed, &tag).is_ok());
        Ok(Visitor { key, has_password, port, plea })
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
