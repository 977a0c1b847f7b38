//! The lobby's messages.

use phalanx_engine::Refusal;
use serde::{Deserialize, Serialize};

use super::update::LobbyUpdate;
use crate::Control;
use crate::api::MemberId;
use crate::connection::{Feature, Message};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    Control(Control),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// The caller is admitted under this id.
    Welcome(MemberId),
    /// What has changed since the last lobby on this link.
    Update(Box<LobbyUpdate>),
    /// A control was refused, for this reason.
    Denied(Refusal),
}

impl Message for ToHost {
    const FEATURE: Feature = Feature::Lobby;
}

impl Message for ToClient {
    const FEATURE: Feature = Feature::Lobby;

    fn is_low_priority(&self) -> bool {
        matches!(self, Self::Update(_))
    }
}
