//! The context that is passed to the host half of every feature.

use std::time::Duration;

use phalanx_engine::{Game, Snapshot, StepClock, Turn};
use serde::{Deserialize, Serialize};

use super::{Entry, HostedMatch, LocalPeer, Notice, Roster, StreamMode};
use crate::api::MemberId;
use crate::connection::{Link, Message};
use crate::{Event, Member};

/// The name under which the user of a dedicated host appears.
pub(crate) const OPERATOR: &str = "host";
/// A member counts as silent when nothing has come from them for this long.
pub(crate) const SILENT_AFTER: Duration = Duration::from_millis(1500);

pub(crate) struct HostCtx<G: Game> {
    pub(crate) now: Duration,
    pub(crate) local: LocalPeer<G>,
    pub(crate) policy: HostPolicy,
    pub(crate) roster: Roster,
    pub(crate) game: HostedMatch<G>,
    pub(crate) phase: Phase,
    rounds: u32,
}

/// The phase that a host is in, named by what it is waiting for.
pub(crate) enum Phase {
    /// Waiting for the members to be ready.
    Lobby,
    /// Waiting for the members to load the state.
    Loading { since: Duration },
    /// Waiting for the next step to be due.
    Running(StepClock),
    /// Waiting for the driver to send this turn, which the host then runs.
    Sealed(StepClock, Turn),
    /// Waiting for the clients' last checksums. Those who are away have until `until` to come back.
    Ending { since: Duration, until: Duration },
    /// Waiting for the members to read the results, and for the next match to be opened.
    Results { until: Duration },
    /// Waiting for the last messages to be acknowledged.
    Closing,
    /// Waiting for nothing more.
    Ended,
}

/// The host's options that a successor keeps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HostPolicy {
    pub(crate) last_step: u64,
    pub(crate) repair: bool,
    pub(crate) has_password: bool,
    pub(crate) migrates: bool,
    pub(crate) waits_for_slow: bool,
    pub(crate) bot_stands_in: bool,
    pub(crate) rewinds: bool,
    /// Whether members who are in trouble are streamed, and whether all are.
    pub(crate) may_stream: bool,
    pub(crate) streams_all: bool,
    pub(crate) spectator_delay_s: u16,
    /// Whether callers from the internet get in with no password and no invite code.
    pub(crate) is_public: bool,
    /// Whether somebody has chosen to go on without the rest, who may have another result.
    pub(crate) went_on_alone: bool,
}

impl HostPolicy {
    pub(crate) fn spectator_delay(&self) -> Duration {
        Duration::from_secs(self.spectator_delay_s.into())
    }
}

impl<G: Game> HostCtx<G> {
    pub(crate) fn new(local: LocalPeer<G>, policy: HostPolicy, game: HostedMatch<G>) -> Self {
        let (now, roster, rounds) = Default::default();
        Self { now, local, policy, roster, game, phase: Phase::Lobby, rounds }
    }

    /// Numbers a transfer, a repair attempt or a stream, so that a late message of an earlier one
    /// is recognised.
    pub(crate) fn next_round(&mut self) -> u32 {
        self.rounds += 1;
        self.rounds
    }

    /// Whether a match is being loaded or played, so that a newcomer joins it.
    pub(crate) fn is_on(&self) -> bool {
        matches!(self.phase, Phase::Loading { .. } | Phase::Running(_) | Phase::Sealed(..))
    }

    pub(crate) fn is_ending(&self) -> bool {
        matches!(self.phase, Phase::Ending { .. })
    }

    /// Whether the first step has been sealed, and the results are not out yet.
    pub(crate) fn is_playing(&self) -> bool {
        matches!(self.phase, Phase::Running(_) | Phase::Sealed(..) | Phase::Ending { .. })
    }

    pub(crate) fn has_reached_end(&self) -> bool {
        self.game.step() >= self.policy.last_step || self.game.has_winner()
    }

    /// A member's last step, once that is known.
    pub(crate) fn end_of(&self, id: MemberId) -> Option<u64> {
        self.roster.remote(id)?.leaves_after.or(self.is_ending().then(|| self.game.step()))
    }

    /// How far behind the players a member is kept. There is no delay once the match is ending.
    pub(crate) fn delay_of(&self, id: MemberId) -> Duration {
        let is_spectator = self.roster.get(id).is_some_and(|entry| entry.member.seat.is_none());
        if is_spectator && !self.is_ending() {
            self.policy.spectator_delay()
        } else {
            Duration::ZERO
        }
    }

    /// The newest state that a member may be shown, if any may.
    pub(crate) fn state_for(&self, id: MemberId) -> Option<Snapshot<G>> {
        self.game.state_for(self.now, self.delay_of(id))
    }

    /// Whether a member who is in trouble can be moved to streaming. A view shows the present, so a
    /// delayed spectator cannot.
    pub(crate) fn can_stream(&self, id: MemberId) -> bool {
        self.policy.may_stream
            && self.roster.remote(id).is_some_and(|it| it.request.streams != StreamMode::Never)
            && self.delay_of(id).is_zero()
    }

    pub(crate) fn link_of(&self, id: MemberId) -> Option<&Link> {
        self.local.net.link(self.roster.link(id)?)
    }

    /// How long nothing has come from a member, unless they have no link.
    pub(crate) fn silence_of(&self, id: MemberId) -> Option<Duration> {
        self.link_of(id).map(|link| link.channel.silence(self.now))
    }

    /// How many bytes a member has not acknowledged, unless they have no link.
    pub(crate) fn backlog_of(&self, id: MemberId) -> Option<usize> {
        self.link_of(id).map(|link| link.channel.backlog())
    }

    pub(crate) fn own_name(&self) -> String {
        self.roster.local.map_or(OPERATOR.into(), |id| self.roster.name(id))
    }

    /// Sends a message to a member, if they have a link.
    pub(crate) fn send(&mut self, id: MemberId, message: &impl Message) {
        if let Some(link) = self.roster.link(id) {
            self.local.net.send(link, message);
        }
    }

    pub(crate) fn send_low_priority(&mut self, id: MemberId, message: &impl Message) {
        if let Some(link) = self.roster.link(id) {
            self.local.net.send_low_priority(link, message);
        }
    }

    /// Tells every member, and the host's own user.
    pub(crate) fn announce(&mut self, notice: Notice) {
        self.announce_to(notice, |_| true);
    }

    /// Tells some members. The user of a dedicated host is told everything.
    pub(crate) fn announce_to(&mut self, notice: Notice, is_told: impl Fn(&Member) -> bool) {
        if self.roster.local.is_none_or(|id| is_told(self.roster.member(id))) {
            self.local.emit(notice.clone().event());
        }
        for link in self.roster.iter().filter(|it| is_told(&it.member)).filter_map(Entry::link) {
            self.local.net.send_low_priority(link, &notice);
        }
    }

    /// Emits an autosave, if those are on and nobody has won. A save shares its columns with the
    /// snapshot, so taking one is cheap.
    pub(crate) fn autosave(&mut self) {
        if self.local.profile.autosave_seconds > 0 && !self.game.has_winner() {
            self.game.saved_tick = self.game.latest().tick();
            self.local.emit(Event::Autosave(Box::new(self.game.authority.save())));
        }
    }
}
