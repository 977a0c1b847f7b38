//! Cryptographically secure random numbers.

use ring::rand::{SecureRandom, SystemRandom};

/// Bytes from the system's generator.
pub(crate) fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

/// A number from the system's generator.
pub(crate) fn number() -> u64 {
    u64::from_le_bytes(bytes())
}
