//! The life of each link to the host: a stranger, then a member, then dismissed.

use std::time::Duration;

use phalanx_engine::{Game, PlayerId};

use super::judge::Judge;
use super::ward::Ward;
use super::{Host, MAX_PEERS};
use crate::case::Case;
use crate::channel::{Channel, PATIENCE};
use crate::client::LOAD_TIMEOUT;
use crate::message::{MAX_TO_HOST_BYTES, ToClient, ToHost};
use crate::text::printable;
use crate::{Event, LinkId, Output};

/// The most links, with those that are coming and going.
const MAX_LINKS: usize = 3 * MAX_PEERS;
/// How long a new link has to say hello.
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
pub(super) struct Remote<G: Game> {
    pub(super) channel: Channel,
    pub(super) standing: Standing<G>,
}

pub(super) enum Standing<G: Game> {
    Stranger { since: Duration },
    Member(Box<Member<G>>),
    Dismissed { since: Duration },
}

pub(super) struct Member<G: Game> {
    pub(super) name: String,
    pub(super) player: PlayerId,
    pub(super) seat: Option<u16>,
    pub(super) judge: Judge,
    pub(super) ward: Ward<G>,
    /// Its last step, once it has said that it is leaving.
    pub(super) leaves_after: Option<u64>,
    /// When it was welcomed, last reported, was pinned or patched, or was told of the end. Nothing
    /// that it can repeat at will counts.
    pub(super) progress_at: Duration,
}

impl<G: Game> Remote<G> {
    pub(super) fn member(&self) -> Option<&Member<G>> {
        match &self.standing {
            Standing::Member(member) => Some(member),
            _ => None,
        }
    }
}

impl<G: Game> Host<G> {
    pub(super) fn open(&mut self, now: Duration, link: LinkId) {
        if self.is_over() || self.remotes.len() >= MAX_LINKS {
            let reason = if self.is_over() { "the match is over" } else { "the host is too busy" };
            return self.outputs.push_back(Output::Close(link, reason.to_owned()));
        }
        let channel = Channel::new(now, MAX_TO_HOST_BYTES);
        let standing = Standing::Stranger { since: now };
        self.remotes.entry(link).or_insert(Remote { channel, standing });
    }

    pub(super) fn receive(&mut self, now: Duration, link: LinkId, datagram: &[u8]) {
        let Some(remote) = self.remotes.get_mut(&link) else { return };
        remote.channel.handle_datagram(now, datagram, &mut self.stats);
        while let Some(remote) = self.remotes.get_mut(&link) {
            let heard = match remote.channel.poll_message() {
                Ok(Some(message)) => self.hear(now, link, message),
                Ok(None) => return,
                Err(fault) => Err(fault.to_string()),
            };
            if let Err(fault) = heard {
                self.close(link, &fault);
            }
        }
    }

    fn hear(&mut self, now: Duration, link: LinkId, message: ToHost) -> Result<(), String> {
        let is_over = self.is_over();
        let Some(Remote { channel, standing }) = self.remotes.get_mut(&link) else { return Ok(()) };
        match (standing, message) {
            (Standing::Dismissed { .. }, _) => {}
            (Standing::Stranger { .. }, ToHost::Hello { protocol, introduction }) => {
                self.greet(now, link, protocol, &introduction);
            }
            (Standing::Member(_), ToHost::Command { .. }) if is_over => {}
            (Standing::Member(member), ToHost::Command { seq, step, command }) => {
                if let Err(reason) = self.authority.submit(member.player, seq, step, command) {
                    channel.send(&ToClient::Rejected(reason.to_string()));
                }
            }
            (Standing::Member(member), ToHost::Report { step, checksum }) => {
                member.progress_at = now;
                self.hear_report(link, step, checksum)?;
            }
            (Standing::Member(_), ToHost::Mending { round, news }) => {
                self.hear_mending(now, link, round, news)?;
            }
            (Standing::Member(member), ToHost::Leave) if member.leaves_after.is_none() => {
                member.leaves_after = Some(member.judge.last());
                member.progress_at = now;
            }
            _ => return Err("it spoke out of turn".to_owned()),
        }
        Ok(())
    }

    /// Closes the links that are done or lost, and dismisses those that have reported the end.
    pub(super) fn tend_links(&mut self, now: Duration) {
        for link in self.links() {
            self.mend(now, link);
            let Some(remote) = self.remotes.get(&link) else { continue };
            if let Err(reason) = self.check(now, remote) {
                self.close(link, &reason);
            } else if remote.member().is_some_and(|member| self.may_go(member)) {
                self.say_farewell(now, link);
            }
        }
    }

    /// A member's last step, once that is known.
    pub(super) fn end_of(&self, member: &Member<G>) -> Option<u64> {
        let latest = self.authority.simulation().snapshot().step();
        member.leaves_after.or(self.is_over().then_some(latest))
    }

    /// Whether a member has reported its last step, and has had its last repair.
    fn may_go(&self, member: &Member<G>) -> bool {
        let is_there = self.end_of(member).is_some_and(|end| member.judge.has_judged(end));
        let gave_up_loading = member.leaves_after.is_some() && !member.judge.is_ready();
        is_there && !member.ward.holds_client() || gave_up_loading
    }

    fn has_finished(&self, member: &Member<G>) -> bool {
        self.is_over() && member.judge.has_judged(self.authority.simulation().snapshot().step())
    }

    /// Gives the reason to close a link, if there is one.
    fn check(&self, now: Duration, Remote { channel, standing }: &Remote<G>) -> Result<(), String> {
        channel.check(now).map_err(|fault| fault.to_string())?;
        match standing {
            Standing::Stranger { since } if now >= *since + HELLO_TIMEOUT => {
                Err(format!("it did not say hello in {HELLO_TIMEOUT:?}"))
            }
            Standing::Dismissed { since } if channel.backlog() == 0 || now >= *since + PATIENCE => {
                Err("farewell".to_owned())
            }
            Standing::Member(member) => {
                let Member { judge, ward, progress_at, .. } = &**member;
                let idle = now.saturating_sub(*progress_at);
                // One that only waits for other clients' repairs is not to blame.
                match (self.end_of(member), &ward.attempt) {
                    (Some(_), Some(attempt)) if idle >= PATIENCE + attempt.transfer_time() => {
                        return Err("it did not finish its last repair in time".to_owned());
                    }
                    (Some(end), None) if !judge.has_judged(end) && idle >= PATIENCE => {
                        return Err(format!("it reported nothing for {PATIENCE:?} after the end"));
                    }
                    _ => {}
                }
                if !judge.is_ready() && idle >= LOAD_TIMEOUT {
                    return Err(format!("it did not load the match in {LOAD_TIMEOUT:?}"));
                }
                judge.check(&self.roots)
            }
            _ => Ok(()),
        }
    }

    fn say_farewell(&mut self, now: Duration, link: LinkId) {
        let member = self.remotes.get(&link).and_then(Remote::member);
        let desynced = member.is_some_and(|member| member.judge.is_desynced());
        self.dismiss(now, link, &ToClient::Farewell { desynced });
    }

    /// Sends a last message. The link stays open until it is acknowledged.
    pub(super) fn dismiss(&mut self, now: Duration, link: LinkId, last: &ToClient) {
        let Some(remote) = self.remotes.get_mut(&link) else { return };
        remote.channel.send(last);
        let standing = std::mem::replace(&mut remote.standing, Standing::Dismissed { since: now });
        self.release(standing, None);
    }

    pub(super) fn close(&mut self, link: LinkId, reason: &str) {
        self.outputs.push_back(Output::Close(link, format!("it dropped this peer ({reason})")));
        self.forget(link, reason);
    }

    pub(super) fn forget(&mut self, link: LinkId, reason: &str) {
        if let Some(remote) = self.remotes.remove(&link) {
            self.release(remote.standing, Some(printable(reason)));
        }
    }

    /// Frees a member's seat, and says that they have gone unless they saw the match out.
    fn release(&mut self, standing: Standing<G>, fault: Option<String>) {
        let Standing::Member(mut member) = standing else { return };
        self.events.extend(member.ward.case.take().map(Case::close));
        self.left_desynced |= member.judge.is_desynced();
        self.authority.leave(member.player);
        if !self.has_finished(&member) {
            self.events.push_back(Event::Left { name: member.name, fault });
        }
    }
}
