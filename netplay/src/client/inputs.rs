//! Dispatches incoming messages to the feature that handles them.

use phalanx_engine::Game;
use phalanx_transport::LinkId;

use super::{ClientSession, Mode, Phase};
use crate::connection::Incoming;
use crate::message::{ConnectRequest, ToClient, ToHost};
use crate::streaming::ViewPlayer;
use crate::text::{printable, printable_refusal};
use crate::{Event, Failure, lobby, lockstep, repair, streaming};

impl<G: Game> ClientSession<G> {
    pub(crate) fn on_incoming(&mut self, link: LinkId, incoming: Incoming) {
        let result = match (link, incoming) {
            _ if self.has_ended() => return,
            (LinkId::Incoming(_), incoming) => return self.on_caller(link, incoming),
            // A blob can overtake the message that admits this client.
            (_, Incoming::Blob(blob)) => return self.repairs.on_blob(link, blob),
            (_, incoming) if self.cx.link == Some(link) => self.on_host(incoming),
            (_, incoming) => self.on_call(link, incoming),
        };
        match result {
            Ok(()) => self.note_link(),
            Err(failure) => self.end(Some(failure)),
        }
    }

    /// Handles a peer that has called this one.
    fn on_caller(&mut self, link: LinkId, incoming: Incoming) {
        let (cx, migration) = (&mut self.cx, &mut self.migration);
        match incoming {
            Incoming::Caller(caller) => match ConnectRequest::decode(&caller.request) {
                Some(ConnectRequest::Join(request)) => {
                    migration.on_join_request(cx, link, caller, *request)
                }
                Some(ConnectRequest::Claim(claim)) => migration.on_claim(cx, link, &caller, &claim),
                None => cx.local.net.links.refuse(cx.now, link, "your request is malformed"),
            },
            Incoming::Message(bytes)
                if let Some(ToHost::Migration(message)) = ToHost::decode(&bytes) =>
            {
                migration.on_caller_message(link, message)
            }
            Incoming::Lost(_) => migration.on_caller_lost(link),
            _ => {}
        }
    }

    /// Handles one of the calls that this client makes while it looks for a host.
    fn on_call(&mut self, link: LinkId, incoming: Incoming) -> Result<(), Failure> {
        let (cx, migration) = (&mut self.cx, &mut self.migration);
        match incoming {
            Incoming::Answered(key) => migration.on_answered(link, key),
            Incoming::Message(bytes) => match ToClient::decode(&bytes) {
                Some(ToClient::Lobby(lobby::ToClient::Welcome(me))) => {
                    migration.on_welcome(cx, link, me)
                }
                Some(ToClient::Migration(message)) => migration.on_call_message(cx, link, message),
                _ => {}
            },
            Incoming::Lost(_) => migration.on_call_ended(cx, link, None)?,
            Incoming::Failed(failure) => match migration.on_call_ended(cx, link, Some(failure)) {
                Err(Failure::Refused(_)) if self.mode.has_finished() => self.end_without_farewell(),
                result => result?,
            },
            _ => {}
        }
        Ok(())
    }

    fn on_host(&mut self, incoming: Incoming) -> Result<(), Failure> {
        match (incoming, &mut self.mode) {
            (Incoming::Message(bytes), _) => {
                let malformed = || Failure::HostLost("it sent a malformed message".into());
                self.on_message(ToClient::decode(&bytes).ok_or_else(malformed)?)?
            }
            (Incoming::Unreliable(bytes), Mode::Streaming(views)) => {
                views.on_shard(&mut self.cx, &bytes)?
            }
            (Incoming::Progress(bytes, total), _) if self.repairs.is_loading() => {
                self.cx.local.emit(Event::Progress { bytes, total })
            }
            (Incoming::Failed(failure), _) => return Err(failure),
            (Incoming::Lost(reason), _) => self.migration.on_link_lost(&mut self.cx, reason),
            _ => {}
        }
        Ok(())
    }

    fn on_message(&mut self, message: ToClient) -> Result<(), Failure> {
        match message {
            ToClient::Notice(notice) => self.cx.local.emit(notice.event()),
            ToClient::Lobby(message) => self.on_lobby_message(message)?,
            ToClient::Lockstep(message) => self.on_lockstep_message(message)?,
            ToClient::Repair(message) => self.on_repair_message(message),
            ToClient::Streaming(message) => self.on_streaming_message(message)?,
            ToClient::Migration(message) => {
                let can_host = self.can_host();
                if let Some(reason) =
                    self.migration.on_host_message(&mut self.cx, message, can_host)?
                {
                    self.start_takeover(reason);
                }
            }
        }
        Ok(())
    }

    fn on_lobby_message(&mut self, message: lobby::ToClient) -> Result<(), Failure> {
        match message {
            lobby::ToClient::Update(update) => {
                let lobby = self.lobby.apply(&self.cx, *update)?;
                if lobby.number != self.cx.lobby.number {
                    self.end_match(None);
                }
                self.lobby.show(&mut self.cx, lobby, self.migration.host_key());
            }
            lobby::ToClient::Denied(reason) => {
                self.cx.local.emit(Event::Denied { reason: printable_refusal(&reason) })
            }
            lobby::ToClient::Welcome(_) => {
                return Err(Failure::HostLost("it sent an unexpected message".into()));
            }
        }
        Ok(())
    }

    fn on_lockstep_message(&mut self, message: lockstep::ToClient) -> Result<(), Failure> {
        use lockstep::ToClient::*;
        let cx = &mut self.cx;
        match (message, &mut self.mode) {
            (Enrolled { player, next_seq }, _) => self.commands.on_enrolled(cx, player, next_seq),
            (Rejected { seq, reason }, _) => self.commands.on_rejected(cx, seq, &reason),
            (Turn { due_ms, turn }, Mode::Lockstep(player)) => {
                if !matches!(self.phase, Phase::Leaving { .. }) && player.is_next(&turn)? {
                    self.commands.on_turn(cx, &turn);
                    player.push(cx, due_ms, turn)?;
                }
            }
            (End, Mode::Lockstep(player)) => player.end(cx.now),
            (Turn { .. } | End, Mode::Streaming(_)) => {}
            (Results(status), _) => self.end_match(Some(status)),
            (Finished(status), _) => self.on_farewell(status),
            (Aborted(reason), _) => return Err(Failure::HostLost(printable(&reason))),
        }
        Ok(())
    }

    fn on_repair_message(&mut self, message: repair::ToClient) {
        if matches!(self.mode, Mode::Streaming(_)) && matches!(message, repair::ToClient::Load(_)) {
            self.set_mode(Mode::empty());
        }
        let Mode::Lockstep(player) = &mut self.mode else { return };
        let is_resumed = matches!(message, repair::ToClient::Continue { .. });
        match self.repairs.on_message(&mut self.cx, player, message) {
            Ok(()) if is_resumed => self.leave_if_done(),
            Ok(()) => {}
            Err(reason) => {
                self.cx.close_link(reason);
                self.migration.on_link_lost(&mut self.cx, reason.into());
            }
        }
    }

    fn on_streaming_message(&mut self, message: streaming::ToClient) -> Result<(), Failure> {
        match (message, &mut self.mode) {
            (streaming::ToClient::Stream { round }, mode) => {
                let earlier =
                    if let Mode::Streaming(views) = &*mode { Some(&**views) } else { None };
                let views = ViewPlayer::new(&self.cx, round, mode.shown().cloned(), earlier);
                self.set_mode(Mode::Streaming(Box::new(views)));
            }
            (streaming::ToClient::View(view), Mode::Streaming(views)) => {
                views.on_view(&mut self.cx, view)?
            }
            (streaming::ToClient::View(_), Mode::Lockstep(_)) => {}
            (streaming::ToClient::PartialTurn(turn), _) => self.commands.on_ran(&mut self.cx, turn),
        }
        Ok(())
    }

    /// Drops any state and turns that the client has, and goes on in this mode.
    pub(super) fn set_mode(&mut self, mode: Mode<G>) {
        self.mode.stop_waiting(self.cx.now);
        self.cx.local.stats.stalled_ms += self.mode.stalled().as_millis() as u64;
        self.repairs.reset(&mut self.cx);
        self.mode = mode;
    }
}
