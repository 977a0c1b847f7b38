//! Who a peer is: a key pair, of which others learn the public half.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use phalanx_engine::{Person, Refusal, codec};
use ring::digest::{SHA256, digest};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

/// An Ed25519 key pair. A host is known by it, and a player by it together with their name.
#[derive(Clone)]
pub struct Identity(Arc<Ed25519KeyPair>);

/// The public half of an [`Identity`]. It is written as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PublicKey([u8; 32]);

impl Identity {
    /// Generates a secret. Store it to recreate the same identity later.
    ///
    /// # Panics
    /// If the system has no source of randomness.
    pub fn new_secret() -> [u8; 32] {
        random()
    }

    /// Derives the identity from a secret.
    pub fn from_secret(secret: &[u8; 32]) -> Self {
        Self(Arc::new(Ed25519KeyPair::from_seed_unchecked(secret).expect("any 32 bytes are a key")))
    }

    /// Returns the public key, by which other peers know this identity.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().as_ref().try_into().expect("a public key has 32 bytes"))
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.0.sign(message).as_ref().to_vec()
    }
}

impl PublicKey {
    pub(crate) fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ED25519, &self.0).verify(message, signature).is_ok()
    }

    /// Identifies the key's holder under this name. The name is included so that several people can
    /// share one machine.
    pub(crate) fn person(&self, name: &str) -> Person {
        let hash = hash(&("phalanx person", self, name));
        Person::from_hash(u128::from_le_bytes(std::array::from_fn(|index| hash[index])))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for PublicKey {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let key = hex::FromHex::from_hex(text).map(Self);
        key.map_err(|_| Refusal::new("a key is 64 hexadecimal digits"))
    }
}

/// SHA-256 of a value's encoding.
pub(crate) fn hash(value: &impl Serialize) -> [u8; 32] {
    digest(&SHA256, &codec::encode(value)).as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
