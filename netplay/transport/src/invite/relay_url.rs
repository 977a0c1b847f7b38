//! The URL of a relay.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ParseError;
use crate::host_port::split;

const SECURE: &str = "https://";
const PLAIN: &str = "http://";
/// The URL is limited because it is part of an invite code, which people pass around.
pub(super) const MAX_URL_BYTES: usize = 100;

/// The URL of an iroh relay: `https://HOST`, or `http://HOST`, with any `:PORT`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelayUrl(String);

impl RelayUrl {
    /// Whether the relay is on this machine's loopback interface, where no other machine can reach
    /// it.
    pub(crate) fn is_loopback(&self) -> bool {
        let host = split(self.short().trim_start_matches(PLAIN)).map_or("", |(host, _)| host);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }

    /// The URL as an invite code stores it, without any `https://`.
    pub(super) fn short(&self) -> &str {
        self.0.strip_prefix(SECURE).unwrap_or(&self.0)
    }
}

impl FromStr for RelayUrl {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let bad = |cause: &str| {
            let advice = "write https://HOST or http://HOST:PORT";
            ParseError(format!("{text:?} is not a relay's URL: {cause}; {advice}"))
        };
        let lower = text.trim().to_ascii_lowercase();
        let (scheme, place) = match lower.split_once("://") {
            None => (SECURE, &lower[..]),
            Some(("https", place)) => (SECURE, place),
            Some(("http", place)) => (PLAIN, place),
            Some(_) => return Err(bad("a relay speaks HTTP")),
        };
        let place = place.strip_suffix('/').unwrap_or(place);
        match split(place) {
            _ if place.contains(['/', '?', '#']) => Err(bad("nothing may follow the port")),
            _ if !place.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(bad("it has a space, or a character that is not ASCII"))
            }
            _ if scheme.len() + place.len() > MAX_URL_BYTES => {
                Err(bad(&format!("it is longer than {MAX_URL_BYTES} characters")))
            }
            Err(cause) => Err(bad(cause)),
            Ok(("", _)) => Err(bad("it names no host")),
            Ok((_, 0)) => Err(bad("port 0 cannot be called")),
            Ok((host, _)) if host.contains(':') && !place.starts_with('[') => {
                Err(bad("an IPv6 address goes in brackets"))
            }
            Ok(_) => Ok(Self(format!("{scheme}{place}"))),
        }
    }
}

impl TryFrom<String> for RelayUrl {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

impl fmt::Display for RelayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
