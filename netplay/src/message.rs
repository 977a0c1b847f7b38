//! Decoding a message of any feature.

use phalanx_engine::codec::decode;

use crate::connection::Feature;
use crate::shared::{JoinRequest, Notice};
use crate::{lobby, lockstep, migration, repair, streaming};

/// What a caller wants.
pub(crate) enum ConnectRequest {
    Join(Box<JoinRequest>),
    /// The caller hosts the match, and is looking for its members or for another host.
    Claim(migration::Claim),
}

/// What a caller says to its host, or to a peer that may become its host.
pub(crate) enum ToHost {
    Lobby(lobby::ToHost),
    Lockstep(lockstep::ToHost),
    Repair(repair::ToHost),
    Migration(migration::ToHost),
}

/// What a peer says to one that has called it.
#[derive(Debug)]
pub(crate) enum ToClient {
    Notice(Notice),
    Lobby(lobby::ToClient),
    Lockstep(lockstep::ToClient),
    Repair(repair::ToClient),
    Streaming(streaming::ToClient),
    Migration(migration::ToClient),
}

impl ConnectRequest {
    pub(crate) fn decode(message: &[u8]) -> Option<Self> {
        match Feature::split(message)? {
            (Feature::Lobby, body) => decode(body).map(Self::Join).ok(),
            (Feature::Migration, body) => decode(body).map(Self::Claim).ok(),
            _ => None,
        }
    }
}

impl ToHost {
    pub(crate) fn decode(message: &[u8]) -> Option<Self> {
        match Feature::split(message)? {
            (Feature::Lobby, body) => decode(body).map(Self::Lobby).ok(),
            (Feature::Lockstep, body) => decode(body).map(Self::Lockstep).ok(),
            (Feature::Repair, body) => decode(body).map(Self::Repair).ok(),
            (Feature::Migration, body) => decode(body).map(Self::Migration).ok(),
            (Feature::Notice | Feature::Streaming, _) => None,
        }
    }
}

impl ToClient {
    pub(crate) fn decode(message: &[u8]) -> Option<Self> {
        match Feature::split(message)? {
            (Feature::Notice, body) => decode(body).map(Self::Notice).ok(),
            (Feature::Lobby, body) => decode(body).map(Self::Lobby).ok(),
            (Feature::Lockstep, body) => decode(body).map(Self::Lockstep).ok(),
            (Feature::Repair, body) => decode(body).map(Self::Repair).ok(),
            (Feature::Streaming, body) => decode(body).map(Self::Streaming).ok(),
            (Feature::Migration, body) => decode(body).map(Self::Migration).ok(),
        }
    }
}
