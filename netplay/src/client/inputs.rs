//! Dispatches incoming messages to the feature that handles them.

use phalanx_engine::Game;
use phalanx_transport::LinkId;

use super::{ClientSession, Mode, Phase};
use crate::connection::Incoming;
use crate::message::ToClient;
use crate::streaming::ViewPlayer;
use crate::text::{printable, printable_refusal};
use crate::{Event, Failure, assets, lobby, lockstep, repair, streaming};

impl<G: Game> ClientSession<G> {
    pub(crate) fn on_incoming(&mut self, link: LinkId, incoming: Incoming) {
        let result = match (link, incoming) {
            _ if self.has_ended() => return,
            (LinkId::Incoming(_), it) => return self.migration.on_caller(&mut self.cx, link, it),
            (_, Incoming::Blob(blob)) if assets::is_reply(&blob) => {
                return self.assets.on_reply(&self.cx, &blob);
            }
            // A blob can overtake the message that admits this client.
            (_, Incoming::Blob(blob)) => return self.repairs.on_blob(link, blob),
            (_, incoming) if self.cx.link == Some(link) => self.on_host(incoming),
            (_, incoming) => match self.migration.on_call(&mut self.cx, link, incoming) {
                Err(Failure::Refused(_)) if self.mode.has_finished() => return self.end_alone(),
                result => result,
            },
        };
        match result {
            Ok(()) => self.note_link(),
            Err(failure) => self.end(Some(failure)),
        }
    }

    fn on_host(&mut self, incoming: Incoming) -> Result<(), Failure> {
        match (incoming, &mut self.mode) {
            (Incoming::Message(bytes), _) => self.on_message(&bytes)?,
            (Incoming::Unreliable(it), Mode::Streaming(views)) => {
                views.on_shard(&mut self.cx, &it)?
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

    fn on_message(&mut self, message: &[u8]) -> Result<(), Failure> {
        let broken = |what: &str| Failure::HostLost(format!("it sent {what} message"));
        match ToClient::decode(message).ok_or_else(|| broken("a malformed"))? {
            ToClient::Notice(notice) => self.cx.local.emit(notice.event()),
            ToClient::Welcome(_) => return Err(broken("an unexpected")),
            ToClient::Lobby(lobby::ToClient::Update(update)) => {
                let lobby = self.lobby.apply(&self.cx, *update)?;
                if lobby.number != self.cx.lobby.number {
                    self.end_match(None);
                }
                self.lobby.show(&mut self.cx, lobby, self.migration.host_key());
            }
            ToClient::Lobby(lobby::ToClient::Denied(reason)) => {
                self.cx.local.emit(Event::Denied { reason: printable_refusal(&reason) })
            }
            ToClient::Lockstep(message) => self.on_lockstep_message(message)?,
            ToClient::Repair(message) => self.on_repair_message(message),
            ToClient::Streaming(message) => self.on_streaming_message(message)?,
            ToClient::Migration(message) => {
                let can_host = self.can_host();
                let handover = self.migration.on_host_message(&mut self.cx, message, can_host)?;
                handover.into_iter().for_each(|reason| self.start_takeover(reason));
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
            (End, Mode::Lockstep(player)) => player.end(cx),
            (Turn { .. } | End, Mode::Streaming(_)) => {}
            (Results(status), _) => self.end_match(Some(status)),
            (Finished(status), _) => self.on_finished(status),
            (Aborted(reason), _) => return Err(Failure::HostLost(printable(&reason))),
        }
        Ok(())
    }

    fn on_repair_message(&mut self, message: repair::ToClient) {
        if matches!((&self.mode, &message), (Mode::Streaming(_), repair::ToClient::Load(_))) {
            self.set_mode(Mode::empty());
        }
        let Mode::Lockstep(player) = &mut self.mode else { return };
        let is_resumed = matches!(message, repair::ToClient::Continue { .. });
        if let Err(reason) = self.repairs.on_message(&mut self.cx, player, message) {
            self.cx.close_link(reason);
            self.migration.on_link_lost(&mut self.cx, reason.into());
        } else if is_resumed {
            self.leave_if_done();
        }
    }

    fn on_streaming_message(&mut self, message: streaming::ToClient) -> Result<(), Failure> {
        use streaming::ToClient::*;
        match (message, &mut self.mode) {
            (Stream { round }, mode) => {
                let views = ViewPlayer::new(&self.cx, round, mode.shown().cloned(), mode.views());
                self.set_mode(Mode::Streaming(Box::new(views)));
            }
            (View(view), Mode::Streaming(views)) => views.on_view(&mut self.cx, view)?,
            (View(_), Mode::Lockstep(_)) => {}
            (PartialTurn(turn), _) => self.commands.on_partial_turn(&mut self.cx, turn),
        }
        Ok(())
    }

    /// Drops any state and turns that the client has, and goes on in this mode.
    pub(super) fn set_mode(&mut self, mode: Mode<G>) {
        self.repairs.reset(&mut self.cx);
        self.mode = mode;
    }
}
