//! Calls that are made again and again, until they are no longer wanted.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_transport::{Address, LinkId};

use super::claim::Endpoint;
use crate::PublicKey;
use crate::connection::{Connections, Message};

/// Where a peer is, and its key if that is known.
#[derive(Clone)]
pub(super) struct Destination {
    pub(super) addresses: Vec<Address>,
    pub(super) key: Option<PublicKey>,
}

impl Destination {
    pub(super) fn endpoint(&self) -> Option<Endpoint> {
        self.key.map(|key| Endpoint { key, addresses: self.addresses.clone() })
    }
}

impl From<Endpoint> for Destination {
    fn from(Endpoint { key, addresses }: Endpoint) -> Self {
        Self { addresses, key: Some(key) }
    }
}

/// At most one call to each callee, which a `K` identifies.
pub(super) struct Calls<K>(BTreeMap<K, Call>);

enum Call {
    Open(LinkId, Vec<Address>),
    RetryAt(Duration),
}

impl<K> Default for Calls<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Clone + Ord> Calls<K> {
    /// Whether a callee has no open call, and may be called now.
    pub(super) fn is_due(&self, now: Duration, callee: &K) -> bool {
        self.0.get(callee).is_none_or(|call| matches!(*call, Call::RetryAt(at) if now >= at))
    }

    pub(super) fn dial(
        &mut self,
        net: &mut Connections,
        callee: K,
        to: Destination,
        request: &impl Message,
    ) {
        let link = net.call(&to.addresses, to.key, request.to_bytes());
        self.0.insert(callee, Call::Open(link, to.addresses));
    }

    /// The link of the open call to a callee, and the addresses that were dialled.
    pub(super) fn to(&self, callee: &K) -> Option<(LinkId, &[Address])> {
        if let Call::Open(link, to) = self.0.get(callee)? { Some((*link, to)) } else { None }
    }

    pub(super) fn callee(&self, link: LinkId) -> Option<K> {
        self.0.keys().find(|callee| self.to(callee).is_some_and(|it| it.0 == link)).cloned()
    }

    /// Ends a call until `retry_at`, and returns whom it was to.
    pub(super) fn hang_up(
        &mut self,
        net: &mut Connections,
        link: LinkId,
        retry_at: Duration,
    ) -> Option<K> {
        let callee = self.callee(link)?;
        net.close(link, "it hung up");
        self.0.insert(callee.clone(), Call::RetryAt(retry_at));
        Some(callee)
    }

    /// Gives up the calls to all but the callees that are `wanted`.
    pub(super) fn retain(&mut self, net: &mut Connections, wanted: &[K]) {
        for (_, call) in self.0.extract_if(.., |callee, _| !wanted.contains(callee)) {
            if let Call::Open(link, _) = call {
                net.close(link, "it no longer needs this call");
            }
        }
    }
}
