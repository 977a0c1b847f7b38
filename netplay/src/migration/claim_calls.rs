//! The calls that a host makes, to find another host of its match or to be found by its members.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_transport::LinkId;

use super::{Claim, Endpoint};
use crate::connection::{Connections, Message};

const RETRY: Duration = Duration::from_secs(1);

/// Somebody to call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub(super) endpoint: Endpoint,
    /// Whether they are believed when they say who hosts. A spectator is not.
    pub(super) is_trusted: bool,
}

#[derive(Default)]
pub(super) struct ClaimCalls {
    calls: BTreeMap<Target, Call>,
}

enum Call {
    Open(LinkId),
    WaitingToRetry {
        until: Duration,
    },
    /// The peer at this address refused the call, so it is not part of this match.
    Refused,
}

impl ClaimCalls {
    /// Makes the calls to `targets` that are due, and gives up all others.
    pub(super) fn call(
        &mut self,
        now: Duration,
        net: &mut Connections,
        targets: &[Target],
        claim: &Claim,
    ) {
        for (_, call) in self.calls.extract_if(.., |target, _| !targets.contains(target)) {
            if let Call::Open(link) = call {
                net.close(now, link, "it gave up");
            }
        }
        for target in targets.iter().filter(|it| !it.endpoint.addresses.is_empty()) {
            let call =
                self.calls.entry(target.clone()).or_insert(Call::WaitingToRetry { until: now });
            if matches!(*call, Call::WaitingToRetry { until } if now >= until) {
                let Endpoint { key, addresses } = target.endpoint.clone();
                *call = Call::Open(net.call(addresses, Some(key), claim.to_bytes()));
            }
        }
    }

    /// Notes that a call is over, and returns whom it was to. It is made again in a moment, unless
    /// it `was_refused`.
    pub(super) fn end(&mut self, now: Duration, link: LinkId, was_refused: bool) -> Option<Target> {
        let mut calls = self.calls.iter_mut();
        let (target, call) =
            calls.find(|(_, call)| matches!(call, Call::Open(it) if *it == link))?;
        *call =
            if was_refused { Call::Refused } else { Call::WaitingToRetry { until: now + RETRY } };
        Some(target.clone())
    }
}
