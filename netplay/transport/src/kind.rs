//! The choice of transport.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// Which protocol carries the links. Both ends must use the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// QUIC, which is encrypted.
    #[default]
    Quic,
    /// Plain UDP in laminar's packets, for trusted LANs. Anyone on the path can read and forge it.
    Laminar,
}

impl Kind {
    /// Whether somebody on the network path can neither read nor change the traffic.
    pub fn is_encrypted(self) -> bool {
        self == Self::Quic
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Quic => "quic",
            Self::Laminar => "laminar",
        })
    }
}

impl FromStr for Kind {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text {
            "quic" => Ok(Self::Quic),
            "laminar" => Ok(Self::Laminar),
            _ => Err(ParseError(format!("{text:?} is not a transport; write quic or laminar"))),
        }
    }
}
