//! What a host knows of the other hosts that its match may have.

use std::collections::BTreeMap;
use std::time::Duration;

use super::claim::{Endpoint, FormerHost};
use super::quorum::{Presence, Quorum};
use crate::api::MemberId;
use crate::{Member, PublicKey};

/// How long a host is in doubt before its user is told.
const ISOLATED_AFTER: Duration = Duration::from_secs(10);
/// How long a host that is not in doubt goes on calling a former one.
const FORMER_HOST_KEPT: Duration = Duration::from_secs(300);
/// The most former hosts, and the most hosts named by voters, that are remembered.
const MAX_HOSTS: usize = 16;

#[derive(Default)]
pub(super) struct Doubt {
    pub(super) quorum: Quorum,
    /// The former hosts, each with the time until which it is called even if this host is not in
    /// doubt.
    former_hosts: Vec<(FormerHost, Duration)>,
    /// The voters whose seats are no longer kept.
    lapsed: BTreeMap<MemberId, Member>,
    /// The hosts that lost voters say they follow.
    referred: Vec<Endpoint>,
    since: Option<Duration>,
    is_isolated: bool,
}

impl Doubt {
    /// Updates which voters are present. True if the host has thereby become isolated, or has
    /// ceased to be.
    pub(super) fn update(
        &mut self,
        now: Duration,
        presence: impl Fn(MemberId) -> Option<Presence>,
    ) -> bool {
        self.quorum.update(presence);
        self.lapsed.retain(|&id, _| self.quorum.counts(id));
        self.since = self.quorum.is_in_doubt().then(|| self.since.unwrap_or(now));
        if self.since.is_none() {
            self.former_hosts.retain(|(_, until)| now < *until);
            self.referred.clear();
        }
        let is_isolated = self.since.is_some_and(|since| now >= since + ISOLATED_AFTER);
        std::mem::replace(&mut self.is_isolated, is_isolated) != is_isolated
    }

    /// Whether it has been in doubt for long enough for its user to be told.
    pub(super) fn is_isolated(&self) -> bool {
        self.is_isolated
    }

    pub(super) fn former_hosts(&self) -> impl Iterator<Item = &FormerHost> {
        self.former_hosts.iter().map(|(host, _)| host)
    }

    pub(super) fn add_former_host(&mut self, now: Duration, host: FormerHost) {
        self.former_hosts.insert(0, (host, now + FORMER_HOST_KEPT));
        self.former_hosts.truncate(MAX_HOSTS);
    }

    /// Notes that these former hosts have stepped down.
    pub(super) fn retire(&mut self, has_stepped_down: impl Fn(&FormerHost) -> bool) {
        for (host, _) in self.former_hosts.extract_if(.., |(host, _)| has_stepped_down(host)) {
            self.quorum.retire(host.term);
        }
    }

    pub(super) fn add_referred_host(&mut self, endpoint: Endpoint) {
        if !self.referred.contains(&endpoint) {
            self.referred.insert(0, endpoint);
            self.referred.truncate(MAX_HOSTS);
        }
    }

    /// Remembers a member who has lost their place, for as long as they could vote.
    pub(super) fn add_lapsed(&mut self, member: &Member) {
        if self.quorum.counts(member.id) {
            self.lapsed.insert(member.id, member.clone());
        }
    }

    /// The id that this person had, if they are a lapsed voter.
    pub(super) fn lapsed_id(&self, key: PublicKey, name: &str) -> Option<MemberId> {
        self.lapsed.values().find(|member| member.is_person(key, name)).map(|member| member.id)
    }

    /// Whether a key is that of a lapsed voter or of another host.
    pub(super) fn knows(&self, key: PublicKey) -> bool {
        self.endpoints(true).any(|endpoint| endpoint.key == key)
    }

    /// Where to call the other hosts and, if asked, the lapsed voters.
    pub(super) fn endpoints(&self, with_lapsed: bool) -> impl Iterator<Item = Endpoint> {
        let hosts = self.former_hosts().map(|host| &host.endpoint).chain(&self.referred);
        let lapsed = self.lapsed.values().filter(move |_| with_lapsed);
        hosts.cloned().chain(lapsed.filter_map(Endpoint::of))
    }
}
