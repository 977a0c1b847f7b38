//! Dispatches incoming messages to the feature that handles them.

use phalanx_engine::{Game, Refusal};
use phalanx_transport::LinkId;

use super::HostSession;
use crate::api::MemberId;
use crate::connection::Incoming;
use crate::lockstep::Progress;
use crate::message::{ConnectRequest, ToClient, ToHost};
use crate::{Failure, lobby, lockstep, migration};

impl<G: Game> HostSession<G> {
    pub(crate) fn on_incoming(&mut self, link: LinkId, incoming: Incoming) {
        let member =
            self.cx.roster.iter().find(|it| it.link() == Some(link)).map(|it| it.member.id);
        match (member, incoming) {
            (None, incoming) => self.on_non_member(link, incoming),
            (Some(id), Incoming::Lost(reason)) => self.disconnect(id, reason),
            (Some(id), Incoming::Unreliable(bytes)) => self.streams.on_ack(self.cx.now, id, &bytes),
            (Some(id), Incoming::Message(bytes)) => {
                let message = ToHost::decode(&bytes).ok_or("it sent a malformed message".into());
                if let Err(reason) = message.and_then(|message| self.on_message(id, message)) {
                    self.expel(id, &reason);
                }
            }
            (Some(id), _) => self.expel(id, "it sent a blob"),
        }
    }

    /// Handles a caller who is not a member yet, or one of this host's own calls.
    fn on_non_member(&mut self, link: LinkId, incoming: Incoming) {
        let (cx, migration) = (&mut self.cx, &mut self.migration);
        let successor = match incoming {
            Incoming::Caller(caller) => match ConnectRequest::decode(&caller.request) {
                Some(ConnectRequest::Join(request)) => {
                    return self.on_join_request(link, &caller, *request);
                }
                Some(ConnectRequest::Claim(claim)) => migration.on_claim(cx, link, &caller, claim),
                None => {
                    return cx.local.net.links.refuse(cx.now, link, "your request is malformed");
                }
            },
            Incoming::Message(bytes)
                if let Some(ToClient::Migration(answer)) = ToClient::decode(&bytes) =>
            {
                migration.on_answer(cx, link, answer)
            }
            Incoming::Failed(Failure::Refused(_)) => {
                return migration.on_call_failed(cx.now, link, true);
            }
            Incoming::Failed(_) | Incoming::Lost(_) => {
                return migration.on_call_failed(cx.now, link, false);
            }
            _ => None,
        };
        successor.into_iter().for_each(|successor| self.yield_to(successor));
    }

    /// Handles a member's message. An error is the reason to expel the member.
    fn on_message(&mut self, id: MemberId, message: ToHost) -> Result<(), String> {
        let cx = &mut self.cx;
        match message {
            ToHost::Lobby(lobby::ToHost::Control(control)) => {
                if cx.roster.remote_mut(id).is_some_and(|remote| remote.controls.spend(cx.now, 1)) {
                    self.control(Some(id), control);
                } else {
                    self.deny(Some(id), Refusal::new("you are sending too fast; wait a moment"));
                }
            }
            ToHost::Lockstep(lockstep::ToHost::Command { seq, step, command }) => {
                lockstep::submit_remote(cx, id, seq, step, command)
            }
            ToHost::Lockstep(lockstep::ToHost::Leave) => self.on_leave(id),
            ToHost::Repair(message) => self.repairs.on_message(cx, &mut self.turns, id, message)?,
            ToHost::Migration(migration::ToHost::HasElectionInfo(serial)) => {
                self.migration.on_acknowledged(cx, id, serial)
            }
            // A vote can cross the message that admits its voter.
            ToHost::Migration(_) => {}
        }
        Ok(())
    }

    fn on_leave(&mut self, id: MemberId) {
        match (self.repairs.progress(id), self.cx.roster.remote_mut(id)) {
            _ if self.streams.leave(id) => {}
            (Progress::Reported(step), Some(remote)) => {
                if remote.leaves_after.is_none() {
                    remote.leaves_after = Some(step);
                    self.repairs.restart_timeout(self.cx.now, id);
                }
            }
            _ => self.say_farewell(id, self.cx.game.is_confirmed),
        }
    }
}
