//! What a client does with all that comes from its links.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::{Game, PlayerId, Refusal, Turn, codec};
use phalanx_transport::LinkId;

use super::Following;
use crate::lobby_updates::LobbyUpdate;
use crate::message::{PARCEL_HEAD_BYTES, ToClient, ToHost, Wish, open_parcel};
use crate::station::Heard;
use crate::text::printable;
use crate::{Event, Failure};

impl<G: Game> Following<G> {
    pub(super) fn take_heard(
        &mut self,
        now: Duration,
        link: LinkId,
        heard: Heard,
    ) -> Result<(), Failure> {
        let is_host = self.link == Some(link);
        match (link, heard) {
            (LinkId::Incoming(_), heard) => self.hear_visitor(now, link, heard),
            (_, Heard::Parcel(parcel)) => self.keep_parcel(link, parcel),
            (_, Heard::Progress(bytes, total)) if is_host && self.loading.is_some() => {
                self.station.events.push_back(Event::Progress { bytes, total });
            }
            (_, Heard::FromCallee(message)) if is_host => self.hear_host(now, message)?,
            (_, Heard::Loose(bytes)) if is_host => self.hear_shard(now, &bytes)?,
            (_, Heard::Failed(failure)) if is_host => return Err(failure),
            (_, Heard::Lost(reason)) if is_host => self.lose_link(now, reason),
            (_, heard) => self.hear_call(now, link, heard)?,
        }
        Ok(())
    }

    /// A patch that was given up on may come after the one that replaces it. One that is too
    /// damaged to tell is kept, so that it is refused rather than waited for.
    fn keep_parcel(&mut self, link: LinkId, parcel: Vec<u8>) {
        let round = |parcel: &[u8]| open_parcel(parcel).map(|(round, _)| round);
        let held = self.parcel.as_ref().filter(|(from, _)| *from == link);
        if held
            .and_then(|(_, held)| round(held))
            .zip(round(&parcel))
            .is_none_or(|(held, new)| held <= new)
        {
            self.parcel = Some((link, parcel));
        }
    }

    /// The parcel of this round if it has come, or an error if one has come that is damaged.
    pub(super) fn take_parcel(&mut self, round: u32) -> Option<Result<Vec<u8>, String>> {
        let (link, mut parcel) = self.parcel.take_if(|(link, _)| Some(*link) == self.link)?;
        match open_parcel(&parcel) {
            Some((of, _)) if of < round => None,
            // It has overtaken its message.
            Some((of, _)) if of > round => {
                self.parcel = Some((link, parcel));
                None
            }
            Some(_) => {
                parcel.drain(..PARCEL_HEAD_BYTES);
                Some(Ok(parcel))
            }
            None => Some(Err("the parcel is damaged".into())),
        }
    }

    fn hear_host(&mut self, now: Duration, message: ToClient) -> Result<(), Failure> {
        let is_mending = matches!(message, ToClient::Pin(_) | ToClient::Ask { .. });
        let bytes = if is_mending { codec::encode(&message).len() as u64 } else { 0 };
        let refusal = |reason: &str| Refusal::new(printable(reason));
        match message {
            ToClient::Lobby(lobby) => self.hear_lobby(now, *lobby)?,
            ToClient::News(news) => self.station.events.push_back(news.event()),
            ToClient::Denied(reason) => {
                self.station.events.push_back(Event::Denied { reason: refusal(&reason) });
            }
            ToClient::Enrolled { player, next_seq } => self.hear_enrolled(player, next_seq),
            ToClient::Load(load) => self.hear_load(now, load),
            ToClient::Continue { round, term, next_turn } => {
                self.hear_continue(now, round, term, next_turn)
            }
            ToClient::Turn { due_ms, turn } => {
                self.hear_turn(now, due_ms, turn).map_err(Failure::HostLost)?
            }
            ToClient::Stream { round } => self.hear_stream(now, round),
            ToClient::Picture(picture) => self.hear_picture(now, picture)?,
            ToClient::Ran(turn) => self.hear_ran(now, turn),
            ToClient::Rejected { seq, reason } => {
                self.outbox.forget(seq);
                self.station.events.push_back(Event::Rejected { reason: refusal(&reason) });
            }
            ToClient::Desync { verdict, report } => self.hear_desync(verdict, report),
            ToClient::Agreed(verdict) => {
                self.desynced = false;
                self.station.events.push_back(verdict.event(self.name()));
            }
            ToClient::Pin(pin) => self.hear_pin(pin, bytes),
            ToClient::Ask { round, questions } => match &mut self.loading {
                Some(loading) => loading.hear_questions(round, questions),
                None => self.hear_questions(round, questions, bytes),
            },
            ToClient::Diagnosis(field) => {
                let (name, field) = (self.name(), field.as_deref().map(printable));
                self.station.events.push_back(Event::Diagnosis { name, field });
            }
            ToClient::End => {
                self.stream.iter_mut().for_each(|stream| stream.is_over = true);
                self.playout.stop_waiting(now);
            }
            ToClient::Results(parting) => self.retire(now, Some(parting)),
            ToClient::Farewell(parting) => self.hear_farewell(now, parting),
            ToClient::Replaced(successor) => self.hear_replaced(now, successor),
            ToClient::Handover { successor, state } => self.hear_handover(now, successor, state),
            ToClient::Aborted(reason) => return Err(Failure::HostLost(printable(&reason))),
            ToClient::Refused(_)
            | ToClient::Challenge(_)
            | ToClient::Welcome(_)
            | ToClient::Canvass(_)
            | ToClient::Referral(_)
            | ToClient::Claim(_)
            | ToClient::Release => return Err(Failure::HostLost("it spoke out of turn".into())),
        }
        Ok(())
    }

    fn hear_lobby(&mut self, now: Duration, update: LobbyUpdate) -> Result<(), Failure> {
        let lobby = self.lobby_parts.apply(update);
        let Some(lobby) = lobby.filter(|it| self.me.is_some_and(|me| it.is_sound(me))) else {
            return Err(Failure::HostLost("it sent a lobby that makes no sense".into()));
        };
        if lobby.number != self.lobby.number {
            self.retire(now, None);
        }
        let serial = lobby.quorum.serial();
        if self.acknowledged.replace(serial) != Some(serial) {
            self.send(&ToHost::HasElectorate(serial));
        }
        let is_first = self.lobby.members.is_empty();
        self.lobby = Arc::new(lobby.printable());
        if let Some(host) = self.host.1.filter(|_| is_first) {
            self.station.events.push_back(Event::Admitted { name: self.name(), host });
        }
        // A host that has forgotten this client is asked for what it has now.
        self.settings.wish =
            self.card().and_then(|card| card.seat).map_or(Wish::Watch, Wish::Rather);
        self.station.events.push_back(Event::Lobby(self.lobby.clone()));
        Ok(())
    }

    fn hear_enrolled(&mut self, player: PlayerId, next_seq: u64) {
        if self.outbox.player != Some(player) {
            // To send them under a new name could run them twice.
            let reason = Refusal::new("it was on its way to a host that no longer knows of it");
            let lost =
                self.outbox.unconfirmed().map(|_| Event::Rejected { reason: reason.clone() });
            self.station.events.extend(lost);
            self.station.delays.forget_pending();
        }
        self.outbox.enrol(player, next_seq).iter().for_each(|again| self.send(again));
    }

    fn hear_turn(&mut self, now: Duration, due_ms: u64, turn: Turn) -> Result<(), String> {
        let link = self.link.and_then(|link| self.station.links.get(link));
        let (Some(stream), Some(link)) = (&mut self.stream, link) else { return Ok(()) };
        // A link that has replaced another may repeat its last few.
        if turn.step <= stream.log.last() || self.leaving.is_some() {
            return Ok(());
        }
        if turn.step - 1 != stream.log.last() {
            return Err("it sent a turn out of order".into());
        }
        let clock = link.channel.clock();
        for _ in 0..self.outbox.confirm(&turn) {
            let reason = Refusal::new("the host refused it while the link was down");
            self.station.events.push_back(Event::Rejected { reason });
        }
        stream.log.push(now, turn.clone());
        // A host that repairs itself may find that the match is not over after all.
        stream.is_over = false;
        self.horizon.round_trip = clock.round_trip();
        self.playout.push(now, turn, due_ms, clock.local_time(now, due_ms), self.horizon.round_trip)
    }
}
