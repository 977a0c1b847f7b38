//! Checking a caller's address without remembering the caller.

use std::net::SocketAddr;
use std::time::Duration;

use ring::hmac;

use super::message::Cookie;
use crate::random;

/// A cookie is valid in the period in which it was made, and in the next.
const PERIOD_SECONDS: u64 = 10;

/// The secret from which a transport's cookies are made.
pub(super) struct Cookies(hmac::Key);

impl Cookies {
    pub(super) fn new() -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, &random::bytes::<32>()))
    }

    pub(super) fn make(&self, now: Duration, token: u64, address: SocketAddr) -> Cookie {
        let claim = format!("{} {token} {address}", now.as_secs() / PERIOD_SECONDS);
        let tag = hmac::sign(&self.0, claim.as_bytes());
        *tag.as_ref().first_chunk().expect("a tag is longer than a cookie")
    }

    pub(super) fn is_good(
        &self,
        now: Duration,
        token: u64,
        address: SocketAddr,
        cookie: Cookie,
    ) -> bool {
        let before = now.saturating_sub(Duration::from_secs(PERIOD_SECONDS));
        [now, before].into_iter().any(|time| self.make(time, token, address) == cookie)
    }
}
