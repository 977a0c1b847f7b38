//! What a client does with each of the host's messages.

use std::time::Duration;

use phalanx_engine::{Game, Refusal, codec};

use super::{Client, Phase};
use crate::message::ToClient;
use crate::text::printable;
use crate::{Event, Failure};

impl<G: Game> Client<G> {
    pub(super) fn receive(&mut self, now: Duration, datagram: &[u8]) -> Result<(), Failure> {
        if let Some((_, channel)) = &mut self.host {
            channel.handle_datagram(now, datagram, &mut self.stats);
        }
        while let Some((_, channel)) = &mut self.host {
            match channel.poll_message().map_err(|fault| Failure::HostLost(fault.to_string()))? {
                Some(message) => self.hear(now, message)?,
                None => break,
            }
        }
        Ok(())
    }

    fn hear(&mut self, now: Duration, message: ToClient) -> Result<(), Failure> {
        let is_mending = matches!(message, ToClient::Pin(_) | ToClient::Ask { .. });
        let bytes = if is_mending { codec::encode(&message).len() as u64 } else { 0 };
        match (self.phase, message) {
            (_, ToClient::Refused(reason)) => return Err(Failure::Refused(printable(&reason))),
            (Phase::Calling, ToClient::Welcome(welcome)) => {
                self.phase = Phase::Loading { welcome, since: now };
            }
            (Phase::Calling, _) | (_, ToClient::Welcome(_)) => {
                return Err(Failure::HostLost("it spoke out of turn".to_owned()));
            }
            (Phase::Leaving { .. }, ToClient::Turn(_)) => {}
            (_, ToClient::Turn(turn)) => self.playout.push(now, turn).map_err(Failure::HostLost)?,
            (_, ToClient::Rejected(reason)) => {
                self.events.push_back(Event::Rejected { reason: Refusal::new(printable(&reason)) });
            }
            (_, ToClient::Desync { verdict, report }) => self.hear_desync(verdict, report),
            (_, ToClient::Agreed(verdict)) => {
                self.desynced = false;
                self.events.push_back(verdict.event(self.options.name.clone()));
            }
            (_, ToClient::Pin(pin)) => self.hear_pin(pin, bytes),
            (_, ToClient::Ask { round, questions }) => self.hear_questions(round, questions, bytes),
            (_, ToClient::Diagnosis(field)) => {
                let (name, field) = (self.options.name.clone(), field.as_deref().map(printable));
                self.events.push_back(Event::Diagnosis { name, field });
            }
            (_, ToClient::End) => {
                self.is_over = true;
                self.playout.stop_waiting(now);
            }
            (_, ToClient::Farewell { desynced }) => {
                self.desynced = desynced;
                self.end(now, None);
            }
        }
        Ok(())
    }
}
