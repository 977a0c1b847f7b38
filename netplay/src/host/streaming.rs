//! Members who are sent views in place of turns.

use std::time::Duration;

use phalanx_engine::view::{Focus, Projector, Viewer};
use phalanx_engine::{Game, GameCommand, Issuer, KeyRange, Stamped, Stepped, Turn, codec};

use super::entry::{Entry, Remote};
use super::throttle::Throttle;
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::message::{Glance, MAX_TO_CLIENT_BYTES, Picture, Streams, ToClient};
use crate::news::News;
use crate::shards;

/// At high speeds, steps that come closer together than this have no view each.
const LEAST_GAP: Duration = Duration::from_millis(45);
/// What a shard costs beside its part of the view: its packet, and its share of a spare one.
const SHARD_OVERHEAD_PERCENT: usize = 30;
const PACKET_BYTES: usize = 30;

/// How far a member's views have come, on one link.
pub(super) struct Feed {
    round: u32,
    projector: Projector,
    throttle: Throttle,
    /// The serial of their last glance, and where it was.
    glance: (u32, Option<Focus>),
    /// The step and the time of the last view.
    sent: Option<(u64, Duration)>,
    /// A view that went by the channel. No other is made until it has come.
    awaited: Option<u32>,
    pub(super) has_answered: bool,
    pub(super) is_leaving: bool,
    /// The step and the time of their last view, once that has been sent.
    pub(super) last_view: Option<(u64, Duration)>,
}

/// A view that is to be made.
struct Order<'a> {
    id: MemberId,
    projector: &'a mut Projector,
    viewer: Viewer,
    budget: usize,
}

impl<G: Game> Hosting<G> {
    /// Whether a member who is in trouble can be streamed. A view is of the present, so one who is
    /// kept behind cannot.
    pub(super) fn can_stream(&self, id: MemberId) -> bool {
        let remote = self.entries.get(&id).and_then(|entry| entry.remote.as_ref());
        self.charter.may_stream
            && remote.is_some_and(|remote| remote.streams != Streams::Never)
            && self.delay_of(id).is_zero()
    }

    pub(super) fn move_to_streaming(&mut self, id: MemberId, reason: &str) {
        self.end_course(id);
        let Some(Entry { card, remote: Some(remote), .. }) = self.entries.get_mut(&id) else {
            return;
        };
        (card.is_streaming, card.has_state, remote.was_desynced) = (true, false, false);
        let name = card.name.clone();
        self.announce(News::Streaming { name, reason: reason.into() }, |_| true);
        self.publish();
    }

    /// The same if it can be done, and otherwise puts them out.
    pub(super) fn stream_or_expel(&mut self, now: Duration, id: MemberId, reason: &str) {
        if self.can_stream(id) {
            self.move_to_streaming(id, reason)
        } else {
            self.expel(now, id, reason)
        }
    }

    pub(super) fn start_feed(&mut self, now: Duration, id: MemberId) {
        let Some(Entry { player: Some(player), remote: Some(remote), .. }) =
            self.entries.get_mut(&id)
        else {
            return;
        };
        if remote.link.is_none() || remote.feed.is_some() || remote.is_done {
            return;
        }
        let (player, round) = (*player, remote.ward.next_round());
        remote.feed = Some(Feed {
            round,
            projector: Projector::default(),
            throttle: Throttle::new(now),
            glance: (0, None),
            sent: None,
            awaited: None,
            has_answered: false,
            is_leaving: false,
            last_view: None,
        });
        self.tell(
            id,
            &ToClient::Enrolled { player, next_seq: self.play.authority.next_seq(player) },
        );
        self.tell(id, &ToClient::Stream { round });
    }

    pub(super) fn hear_glance(&mut self, now: Duration, id: MemberId, bytes: &[u8]) {
        let feed = self.entries.get_mut(&id).and_then(Entry::feed_mut);
        let (Some(feed), Ok(Glance { round, serial, seen, focus })) = (feed, codec::decode(bytes))
        else {
            return;
        };
        if round == feed.round && serial > feed.glance.0 {
            (feed.glance, feed.has_answered) = ((serial, focus), true);
            feed.awaited.take_if(|awaited| seen >= Some(*awaited));
            feed.projector.acknowledge(seen);
            seen.into_iter().for_each(|seen| feed.throttle.acknowledge(now, seen));
        }
    }

    /// Tells each what has become of their own commands. Those of others are secret.
    pub(super) fn echo(&mut self, Stepped { turn, rejected, .. }: &Stepped<G>) {
        for entry in self.entries.values_mut() {
            let (own, link) = (entry.player.map(Issuer::Player), entry.link());
            let (Some(link), Some(feed)) = (link, entry.feed_mut()) else { continue };
            let is_shown = |it: &&Stamped| {
                Some(it.issuer) == own
                    || matches!(
                        it.command,
                        GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_)
                    )
            };
            let shown = turn.commands.iter().filter(is_shown).map(|it| {
                let seq = if Some(it.issuer) == own { it.seq } else { 0 };
                Stamped { seq, keys: KeyRange::default(), ..it.clone() }
            });
            let commands = Vec::from_iter(shown);
            if !commands.is_empty() {
                feed.projector.renew_backdrop();
                let turn = Turn { step: turn.step, epoch: turn.epoch, commands };
                self.station.links.send(link, &ToClient::Ran(turn));
            }
            for it in rejected.iter().filter(|it| Some(it.issuer) == own) {
                let (seq, reason) = (it.seq, it.reason.to_string());
                self.station.links.send(link, &ToClient::Rejected { seq, reason });
            }
        }
    }

    /// Makes the views that are due, in parallel, and sends them.
    pub(super) fn send_views(&mut self, now: Duration) {
        let (is_on, is_over) = (self.is_on(), matches!(self.phase, Phase::Ending { .. }));
        let simulation = self.play.authority.simulation();
        let (game, frame) = (simulation.game(), &**simulation.snapshot());
        let is_public = !self.charter.streams_all && self.charter.spectator_delay().is_zero();
        // A match that nobody has won may be taken up again from its save.
        let is_revealed = is_over && (!self.charter.streams_all || simulation.winner().is_some());
        let mut orders = Vec::new();
        for (&id, Entry { card, remote, .. }) in
            self.entries.iter_mut().filter(|_| is_on || is_over)
        {
            let Some(Remote { link: Some(link), feed: Some(feed), last_step, .. }) =
                remote.as_deref_mut()
            else {
                continue;
            };
            let mut viewer = Viewer::default();
            (viewer.seat, viewer.focus) = (card.seat, feed.glance.1);
            viewer.sees_all = is_revealed || card.seat.is_none() && is_public;
            viewer.is_suspect = self.charter.streams_all;
            viewer.is_last = is_over || feed.is_leaving || frame.step() >= *last_step;
            let is_clear =
                self.station.links.get(*link).is_some_and(|it| it.channel.backlog() == 0);
            if let Some(budget) = feed.budget(now, frame.step(), is_clear, viewer.is_last) {
                orders.push(Order { id, projector: &mut feed.projector, viewer, budget });
            }
        }
        if orders.is_empty() {
            return;
        }
        let staff = self.station.profile.staff.as_deref();
        let views = simulation.workers().each(orders, |Order { id, projector, viewer, budget }| {
            let remarks = || staff.zip(viewer.seat).map(|(it, seat)| it.remarks(frame, seat));
            let view =
                projector.project(game, frame, &viewer, budget, || remarks().unwrap_or_default());
            (id, viewer, view)
        });
        views.into_iter().for_each(|(id, viewer, view)| self.send_view(now, id, viewer, view));
    }

    fn send_view(&mut self, now: Duration, id: MemberId, viewer: Viewer, view: Vec<u8>) {
        let (step, Viewer { is_last, sees_all, .. }) = (self.play.latest().step(), viewer);
        let remote = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_deref_mut());
        let Some(Remote { link: Some(link), feed: Some(feed), .. }) = remote else {
            return;
        };
        if view.len() > MAX_TO_CLIENT_BYTES / 8 * 7 {
            return self.expel(now, id, "this galaxy is too large to stream");
        }
        let (round, number, mut bytes) = (feed.round, feed.projector.count(), view.len());
        let picture = Picture { round, due_ms: now.as_millis() as u64, is_last, sees_all, view };
        let whole = codec::encode(&picture);
        if is_last || !feed.projector.has_base() || whole.len() > shards::MAX_BYTES {
            self.station.links.send(*link, &ToClient::Picture(picture));
            feed.awaited = Some(number);
        } else {
            let shards = Vec::from_iter(shards::cut((round, number), whole));
            bytes = shards.iter().map(|shard| PACKET_BYTES + shard.size()).sum();
            shards.iter().for_each(|shard| self.station.send_loose(*link, shard));
        }
        feed.throttle.spend(now, number, bytes);
        feed.sent = Some((step, now));
        feed.last_view = is_last.then_some((step, now));
    }
}

impl Feed {
    /// Their last view's step and time, once it has reached them.
    pub(super) fn seen_last_view(&self) -> Option<(u64, Duration)> {
        self.last_view.filter(|_| self.awaited.is_none())
    }

    /// The size of their next view, if one is due.
    fn budget(&mut self, now: Duration, step: u64, is_clear: bool, is_last: bool) -> Option<usize> {
        self.awaited.take_if(|_| is_clear);
        let is_due = self.sent.is_none_or(|(last, at)| last < step && now >= at + LEAST_GAP);
        if self.last_view.is_some() || !is_last && (!is_due || self.awaited.is_some()) {
            return None;
        }
        let bytes = self.throttle.budget(now).or(is_last.then_some(0))?;
        Some(bytes * 100 / (100 + SHARD_OVERHEAD_PERCENT))
    }
}
