//! The calls that a host makes, to find another host of its match or to be found by its members.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::LinkId;

use super::{Claim, Endpoint};
use crate::message::Plea;
use crate::station::Station;

const RETRY: Duration = Duration::from_secs(1);

/// Somebody to call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub(crate) endpoint: Endpoint,
    /// Whether they are believed when they say who hosts. A spectator is not.
    pub(crate) is_trusted: bool,
}

#[derive(Default)]
pub(crate) struct HostSearch {
    calls: BTreeMap<Target, Call>,
}

enum Call {
    Open(LinkId),
    Resting {
        until: Duration,
    },
    /// Whoever answers there has nothing to do with this match.
    Refused,
}

impl HostSearch {
    /// Makes the calls to `targets` that are due, and gives up all others.
    pub(crate) fn call<G: Game>(
        &mut self,
        now: Duration,
        station: &mut Station<G>,
        targets: &[Target],
        claim: &Claim,
    ) {
        for (_, call) in self.calls.extract_if(.., |target, _| !targets.contains(target)) {
            if let Call::Open(link) = call {
                station.close(now, link, "it gave up");
            }
        }
        for target in targets.iter().filter(|it| !it.endpoint.addresses.is_empty()) {
            let call = self.calls.entry(target.clone()).or_insert(Call::Resting { until: now });
            if matches!(*call, Call::Resting { until } if now >= until) {
                let Endpoint { key, addresses } = target.endpoint.clone();
                *call = Call::Open(station.call(addresses, Some(key), Plea::Claim(claim.clone())));
            }
        }
    }

    /// Notes that a call is over, and returns whom it was to. It is made again in a moment, unless
    /// it `was_refused`.
    pub(crate) fn end(&mut self, now: Duration, link: LinkId, was_refused: bool) -> Option<Target> {
        let mut calls = self.calls.iter_mut();
        let (target, call) =
            calls.find(|(_, call)| matches!(call, Call::Open(it) if *it == link))?;
        *call = if was_refused { Call::Refused } else { Call::Resting { until: now + RETRY } };
        Some(target.clone())
    }
}
