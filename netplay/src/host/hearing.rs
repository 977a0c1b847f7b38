//! What the host does with all that comes from its links.

use std::time::Duration;

use phalanx_engine::{Game, GameCommand, Refusal};
use phalanx_transport::LinkId;

use super::Hosting;
use super::entry::{Entry, Follower};
use crate::Control;
use crate::lobby::MemberId;
use crate::message::{Plea, ToClient, ToHost};
use crate::station::Heard;

impl<G: Game> Hosting<G> {
    pub(super) fn take_heard(&mut self, now: Duration, link: LinkId, heard: Heard) {
        let member = self.entries.values().find(|it| it.link() == Some(link)).map(|it| it.card.id);
        match (member, heard) {
            (None, Heard::Visitor(visitor)) => match visitor.plea.clone() {
                Plea::Join(form) => self.admit(now, link, &visitor, form),
                Plea::Claim(claim) => self.hear_claim(now, link, &visitor, claim),
            },
            (None, heard) => self.hear_answer(now, link, heard),
            (Some(id), Heard::Lost(reason)) => self.unlink(now, id, reason),
            (Some(id), Heard::FromCaller(message)) => {
                if let Err(fault) = self.hear_member(now, id, message) {
                    self.expel(now, id, &fault);
                }
            }
            (Some(id), Heard::Loose(bytes)) => self.hear_glance(now, id, &bytes),
            (Some(id), _) => self.expel(now, id, "it sent a parcel"),
        }
    }

    /// An error is the reason to put the member out.
    fn hear_member(&mut self, now: Duration, id: MemberId, message: ToHost) -> Result<(), String> {
        match message {
            ToHost::Command { seq, step, command } => {
                if let Err(reason) = self.hear_command(now, id, seq, step, command) {
                    self.tell(id, &ToClient::Rejected { seq, reason: reason.to_string() });
                }
            }
            ToHost::Control(control) => {
                if let Err(reason) = self.hear_control(now, id, control) {
                    self.tell(id, &ToClient::Denied(reason.to_string()));
                }
            }
            ToHost::Synced { round, step } => self.hear_synced(now, id, round, step)?,
            ToHost::Report { step, checksum } => self.hear_report(now, id, step, checksum)?,
            ToHost::Mending { round, news } => match self.entries[&id].course() {
                Some(course) if course.transfer.is_none() => {
                    self.hear_mending(now, id, round, news)?
                }
                _ => self.hear_of_transfer(now, id, round, news)?,
            },
            ToHost::Leave
                if let Some(feed) = self.entries.get_mut(&id).and_then(Entry::feed_mut) =>
            {
                feed.is_leaving = true
            }
            ToHost::Leave if self.entries[&id].is_following() => {
                if let Some(Follower { course, .. }) = Follower::of(self.entries.get_mut(&id))
                    && course.leaves_after.is_none()
                {
                    (course.leaves_after, course.progress_at) = (Some(course.judge.last()), now);
                }
            }
            ToHost::Leave => self.say_farewell(now, id, self.play.is_confirmed),
            ToHost::HasElectorate(serial) => {
                if let Some(remote) = self.entries.get_mut(&id).and_then(|it| it.remote.as_mut()) {
                    (remote.electorate, remote.has_come) = (Some(serial), true);
                }
                self.count_voters(now);
            }
            // A vote can cross the news that it is not needed.
            ToHost::Lacked(_) | ToHost::Pledge { .. } => {}
            ToHost::Hello { .. } | ToHost::Proof(_) => return Err("it spoke out of turn".into()),
        }
        Ok(())
    }

    fn hear_command(
        &mut self,
        now: Duration,
        id: MemberId,
        seq: u64,
        step: u64,
        command: GameCommand,
    ) -> Result<(), Refusal> {
        let is_on = self.is_on();
        let entry = self.entries.get_mut(&id).filter(|_| is_on);
        // It was on its way when the match ended.
        let Some(Entry { player: Some(player), remote: Some(remote), .. }) = entry else {
            return Ok(());
        };
        if !remote.commands.spend(now, 1) || !remote.command_bytes.spend(now, command.size()) {
            return Err(Refusal::new("you are sending commands too fast"));
        }
        self.play.authority.submit(*player, seq, step, command)
    }

    fn hear_control(
        &mut self,
        now: Duration,
        id: MemberId,
        control: Control,
    ) -> Result<(), Refusal> {
        let remote = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_mut());
        if !remote.is_some_and(|remote| remote.controls.spend(now, 1)) {
            return Err(Refusal::new("you are sending too fast; wait a moment"));
        }
        self.obey(now, Some(id), control)
    }
}
