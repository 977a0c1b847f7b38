//! What the host tells its members about each other.

use phalanx_engine::Game;
use serde::{Deserialize, Serialize};

use crate::connection::{Feature, Message};
use crate::text::printable;
use crate::{Condition, Event};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Notice {
    Joined { name: String, seat: Option<u16> },
    Left { name: String, fault: Option<String> },
    Watchdog { name: String, condition: Condition },
    Streaming { name: String, reason: String },
    Chat { name: String, text: String, to_team: bool },
    Signal { name: String, data: Vec<u8> },
    Isolation { is_isolated: bool },
    HostRepaired { step: u64 },
}

impl Message for Notice {
    const FEATURE: Feature = Feature::Notice;

    fn is_low_priority(&self) -> bool {
        true
    }
}

impl Notice {
    pub(crate) fn event<G: Game>(&self) -> Event<G> {
        match self {
            Self::Joined { name, seat } => Event::Joined { name: printable(name), seat: *seat },
            Self::Left { name, fault } => {
                Event::Left { name: printable(name), fault: fault.as_deref().map(printable) }
            }
            Self::Watchdog { name, condition } => {
                Event::Watchdog { name: printable(name), condition: *condition }
            }
            Self::Streaming { name, reason } => {
                Event::Streaming { name: printable(name), reason: printable(reason) }
            }
            Self::Signal { name, data } => {
                Event::Signal { name: printable(name), data: data.clone() }
            }
            &Self::Isolation { is_isolated } => Event::Isolation { is_isolated, is_local: false },
            &Self::HostRepaired { step } => Event::HostRepaired { step },
            Self::Chat { name, text, to_team } => {
                Event::Chat { name: printable(name), text: printable(text), to_team: *to_team }
            }
        }
    }
}
