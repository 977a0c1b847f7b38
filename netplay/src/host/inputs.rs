//! Dispatches incoming messages to the feature that handles them.

use phalanx_engine::{Game, Refusal};
use phalanx_transport::LinkId;

use super::HostSession;
use crate::api::MemberId;
use crate::connection::{Incoming, parse};
use crate::lockstep::{self, Progress};
use crate::message::ToHost;

impl<G: Game> HostSession<G> {
    pub(crate) fn on_incoming(&mut self, link: LinkId, incoming: Incoming) {
        let member = self.cx.roster.iter().find(|entry| entry.link() == Some(link));
        match (member.map(|entry| entry.member.id), incoming) {
            (None, Incoming::Caller(caller)) if let Some(request) = parse(&caller.request) => {
                self.on_join_request(link, &caller, request)
            }
            (None, incoming) => {
                let successor = self.migration.on_non_member(&mut self.cx, link, incoming);
                successor.into_iter().for_each(|successor| self.yield_to(successor));
            }
            (Some(id), Incoming::Lost(reason)) => self.disconnect(id, reason),
            (Some(id), Incoming::Unreliable(bytes)) => self.streams.on_ack(self.cx.now, id, &bytes),
            (Some(id), Incoming::Message(bytes)) => {
                if let Err(reason) = self.on_message(id, &bytes) {
                    self.expel(id, &reason);
                }
            }
            (Some(id), _) => self.expel(id, "it sent a blob"),
        }
    }

    /// Handles a member's message. An error is the reason to expel the member.
    fn on_message(&mut self, id: MemberId, message: &[u8]) -> Result<(), String> {
        let cx = &mut self.cx;
        match ToHost::decode(message).ok_or("it sent a malformed message")? {
            ToHost::Control(control) => match cx.roster.remote_mut(id).controls.spend(cx.now, 1) {
                true => self.control_or_deny(Some(id), control),
                false => {
                    self.deny(Some(id), Refusal::new("you are sending too fast; wait a moment"))
                }
            },
            ToHost::Lockstep(lockstep::ToHost::Command { seq, step, command }) => {
                lockstep::submit_remote(cx, id, seq, step, command)
            }
            ToHost::Lockstep(lockstep::ToHost::Leave) => self.on_leave(id),
            ToHost::Repair(message) => self.repairs.on_message(cx, id, message)?,
            ToHost::Assets(request) => self.assets.on_request(id, request)?,
            ToHost::Migration(message) => self.migration.on_message(cx, id, message),
        }
        Ok(())
    }

    fn on_leave(&mut self, id: MemberId) {
        let step = match self.repairs.progress(id) {
            Progress::Reported(step) => step,
            _ if self.streams.has(id) => self.cx.game.step(),
            _ => return self.dismiss(id, self.cx.game.is_confirmed),
        };
        if let last_step @ None = &mut self.cx.roster.remote_mut(id).leaves_after {
            *last_step = Some(step);
            self.repairs.follower(id).restart_timeout(self.cx.now);
        }
    }
}
