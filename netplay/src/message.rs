//! Decoding a message of any feature.

use crate::connection::parse;
use crate::shared::{Notice, Welcome};
use crate::{Control, assets, lobby, lockstep, migration, repair, streaming};

/// What a member says to its host.
pub(crate) enum ToHost {
    Control(Control),
    Lockstep(lockstep::ToHost),
    Repair(repair::ToHost),
    Migration(migration::ToHost),
    Assets(assets::Request),
}

/// What a host says to a client.
#[derive(Debug)]
pub(crate) enum ToClient {
    Notice(Notice),
    Welcome(Welcome),
    Lobby(lobby::ToClient),
    Lockstep(lockstep::ToClient),
    Repair(repair::ToClient),
    Streaming(streaming::ToClient),
    Migration(migration::ToClient),
}

impl ToHost {
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        (parse(bytes).map(Self::Control))
            .or_else(|| parse(bytes).map(Self::Lockstep))
            .or_else(|| parse(bytes).map(Self::Repair))
            .or_else(|| parse(bytes).map(Self::Migration))
            .or_else(|| parse(bytes).map(Self::Assets))
    }
}

impl ToClient {
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        (parse(bytes).map(Self::Notice))
            .or_else(|| parse(bytes).map(Self::Welcome))
            .or_else(|| parse(bytes).map(Self::Lobby))
            .or_else(|| parse(bytes).map(Self::Lockstep))
            .or_else(|| parse(bytes).map(Self::Repair))
            .or_else(|| parse(bytes).map(Self::Streaming))
            .or_else(|| parse(bytes).map(Self::Migration))
    }
}
