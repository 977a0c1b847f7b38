//! When a call tries again, and when it gives up.

use std::net::SocketAddr;
use std::time::Duration;

use crate::address::canonical;
use crate::{Address, Kind};

/// A call retries often at first, because a match may be waiting for it.
const FAST_RETRY_INTERVAL: Duration = Duration::from_millis(100);
const FAST_RETRY_PERIOD: Duration = Duration::from_secs(3);
const SLOW_RETRY_INTERVAL: Duration = Duration::from_millis(700);
/// After one address has answered in the wrong protocol, the other addresses have this long to
/// answer.
const GRACE: Duration = Duration::from_secs(2);

/// A call that has no link yet.
pub(crate) struct Call {
    pub(crate) addresses: Vec<SocketAddr>,
    started_at: Duration,
    try_at: Duration,
    /// When the call will fail because of a transport mismatch, and the transport that the other
    /// end uses.
    mismatch: Option<(Duration, Kind)>,
}

impl Call {
    pub(crate) fn new(now: Duration, addresses: &[Address]) -> Self {
        let addresses = addresses.iter().filter_map(Address::udp).map(canonical).collect();
        Self { addresses, started_at: now, try_at: now, mismatch: None }
    }

    /// Whether a try is due now. It returns true only once for each try.
    pub(crate) fn take_try(&mut self, now: Duration) -> bool {
        let due = now >= self.try_at;
        if due {
            let eager = now < self.started_at + FAST_RETRY_PERIOD;
            self.try_at = now + if eager { FAST_RETRY_INTERVAL } else { SLOW_RETRY_INTERVAL };
        }
        due
    }

    /// Notes that an address belongs to a transport of another kind.
    pub(crate) fn note_mismatch(&mut self, now: Duration, kind: Kind) {
        let grace = if self.addresses.len() > 1 { GRACE } else { Duration::ZERO };
        self.mismatch.get_or_insert((now + grace, kind));
    }

    /// Why the call has failed, if it has.
    pub(crate) fn failure(&self, now: Duration) -> Option<String> {
        let (_, kind) = self.mismatch.filter(|&(at, _)| now >= at)?;
        Some(format!("the host uses --transport {kind}"))
    }

    pub(crate) fn next_time(&self) -> Duration {
        self.mismatch.map_or(self.try_at, |(at, _)| at.min(self.try_at))
    }
}
