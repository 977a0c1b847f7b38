//! What the host tells its members about each other.

use phalanx_engine::Game;
use serde::{Deserialize, Serialize};

use crate::connection::messages;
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

messages!(Notice: Notice);

impl Notice {
    pub(crate) fn event<G: Game>(self) -> Event<G> {
        let safe = |text: String| printable(&text);
        match self {
            Self::Joined { name, seat } => Event::Joined { name: safe(name), seat },
            Self::Left { name, fault } => Event::Left { name: safe(name), fault: fault.map(safe) },
            Self::Watchdog { name, condition } => Event::Watchdog { name: safe(name), condition },
            Self::Streaming { name, reason } => {
                Event::Streaming { name: safe(name), reason: safe(reason) }
            }
            Self::Chat { name, text, to_team } => {
                Event::Chat { name: safe(name), text: safe(text), to_team }
            }
            Self::Signal { name, data } => Event::Signal { name: safe(name), data },
            Self::Isolation { is_isolated } => Event::Isolation { is_isolated, is_local: false },
            Self::HostRepaired { step } => Event::HostRepaired { step },
        }
    }
}
