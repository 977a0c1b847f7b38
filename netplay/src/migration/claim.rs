//! What two hosts of one match tell each other, and which of them steps down.

use phalanx_transport::Address;
use serde::{Deserialize, Serialize};

use crate::api::MemberId;
use crate::connection::Caller;
use crate::shared::Term;
use crate::{Member, PublicKey};

/// A peer's statement that it hosts a match.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) term: Term,
    /// Its player, unless it is a dedicated host.
    pub(crate) member: Option<MemberId>,
    pub(crate) name: String,
    /// Whether the players that it lacks could be following another host.
    pub(crate) is_in_doubt: bool,
    /// Whether the doubt has lasted long enough for its user to be told.
    pub(crate) is_isolated: bool,
}

/// Where to call a peer, and the key that must answer there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(crate) key: PublicKey,
    pub(crate) addresses: Vec<Address>,
}

/// Says who hosts the match, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Referral {
    pub(crate) member: Option<MemberId>,
    pub(crate) name: String,
    pub(crate) endpoint: Endpoint,
}

/// A host that an election has replaced, and that may not know it yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FormerHost {
    pub(crate) term: Term,
    pub(crate) member: Option<MemberId>,
    pub(crate) endpoint: Endpoint,
}

impl Claim {
    /// Whether the host that makes this claim steps down for the one that makes the `other`.
    ///
    /// A host that still has its players never steps down. The host of the earlier term steps down
    /// as soon as it is in doubt. The host of the later term waits until it is isolated, because
    /// every new host is in doubt until its voters have connected.
    pub(crate) fn yields_to(&self, other: &Self) -> bool {
        let order = |claim: &Self| (claim.term.epoch, claim.term.nonce);
        self.term.match_id == other.term.match_id
            && match order(self).cmp(&order(other)) {
                std::cmp::Ordering::Less => self.is_in_doubt,
                std::cmp::Ordering::Equal => false,
                std::cmp::Ordering::Greater => self.is_isolated && !other.is_in_doubt,
            }
    }
}

impl Endpoint {
    /// Where to call a member. A bot cannot be called.
    pub(crate) fn of(member: &Member) -> Option<Self> {
        let addresses = member.addresses.iter().take(2).cloned().collect();
        member.key().map(|key| Self { key, addresses })
    }

    pub(super) fn of_caller(caller: &Caller) -> Self {
        Self { key: caller.key, addresses: caller.addresses.clone() }
    }

    /// Translates addresses that were given by the peer at `source` for use from here. A loopback
    /// address refers to that peer's machine, so it is replaced with that machine's IP address.
    pub(crate) fn seen_through(mut self, source: Option<&Address>) -> Self {
        for address in &mut self.addresses {
            if let (Address::Udp(own), Some(Address::Udp(source))) = (address, source)
                && own.ip().is_loopback()
            {
                *own = (source.ip(), own.port()).into();
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_hosts_never_both_step_down_and_one_with_its_players_never_does() {
        let claim = |epoch, match_id, (is_in_doubt, is_isolated)| Claim {
            term: Term { match_id: [match_id; 8], epoch, nonce: [0; 8] },
            member: None,
            name: String::new(),
            is_in_doubt,
            is_isolated,
        };
        let states @ [sure, _, isolated] = [(false, false), (true, false), (true, true)];
        for (a, b) in states.into_iter().flat_map(|a| states.map(|b| (a, b))) {
            let (old, new) = (claim(1, 0, a), claim(2, 0, b));
            assert_eq!(old.yields_to(&new), a != sure);
            assert_eq!(new.yields_to(&old), (a, b) == (sure, isolated));
            assert!(!old.yields_to(&claim(2, 1, b)), "it is another match");
        }
    }
}
