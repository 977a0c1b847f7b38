//! Carrying out what members and the host's own user ask for.

use std::time::Duration;

use phalanx_engine::{Game, Refusal};

use super::admission::OPERATOR;
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::news::News;
use crate::text::{check, check_name, printable};
use crate::{Control, Event, MAX_SIGNAL_BYTES, MAX_TEXT_CHARS};

/// The most bans that a host keeps. The oldest is lifted to make room.
const MAX_BANS: usize = 256;

impl<G: Game> Hosting<G> {
    /// The host's own player, or on a led host with none, the longest there.
    pub(super) fn leader(&self) -> Option<MemberId> {
        let here = self.entries.values().filter(|it| self.programme.is_led && it.link().is_some());
        self.local.or(here.min_by_key(|entry| entry.card.seat.is_none()).map(|entry| entry.card.id))
    }

    /// `from` is `None` for the user of a host with no player.
    pub(super) fn obey(
        &mut self,
        now: Duration,
        from: Option<MemberId>,
        control: Control,
    ) -> Result<(), Refusal> {
        let member = || from.ok_or_else(|| Refusal::new("this host has no player"));
        match control {
            Control::Chat(text) => self.chat(from, text, false)?,
            Control::TeamChat(text) => self.chat(Some(member()?), text, true)?,
            Control::Signal(data) => self.signal(member()?, data)?,
            Control::Ready(is_ready) => {
                self.entries.entry(member()?).and_modify(|entry| entry.card.is_ready = is_ready);
            }
            Control::Sit(seat) if self.entries[&member()?].card.seat == seat => {}
            Control::Sit(_) if self.is_on() && !self.delay_of(member()?).is_zero() => {
                return Err(Refusal::new(
                    "spectators are delayed, so only the leader can seat one",
                ));
            }
            Control::Sit(None) | Control::Place(_, None) if self.charter.streams_all => {
                return Err(Refusal::new("each seat has its secrets here, so nobody can spectate"));
            }
            Control::Sit(_) | Control::Place(..)
                if self.is_on() && self.charter.streams_all && from != self.local =>
            {
                return Err(Refusal::new(
                    "each seat has its secrets here, so only the host can move a player",
                ));
            }
            Control::Look(_) => return Ok(()),
            Control::Sit(seat) => {
                seat.map(|seat| self.check_open(seat)).transpose()?;
                self.place(member()?, seat);
            }
            Control::Save if from == self.local && self.is_on() => {
                self.station.events.push_back(Event::Saved(Box::new(self.play.authority.save())));
            }
            Control::Save => return Err(Refusal::new("no match is being played")),
            Control::GoOnAlone => return Err(Refusal::new("the host is not lost")),
            _ if from != self.local && from != self.leader() => {
                return Err(Refusal::new("only the leader can do that"));
            }
            _ if self.must_defer(&control) => self.defer(from, control)?,
            _ => self.obey_leader(now, from, control)?,
        }
        self.publish();
        Ok(())
    }

    fn obey_leader(
        &mut self,
        now: Duration,
        from: Option<MemberId>,
        control: Control,
    ) -> Result<(), Refusal> {
        match control {
            Control::Place(name, seat) => {
                seat.map(|seat| self.check_seat(seat)).transpose()?;
                self.place(self.person_named(&name)?, seat);
            }
            Control::Bot(seat) => self.give_to_bot(seat)?,
            Control::Lend(seat, name) => self.lend(seat, self.person_named(&name)?)?,
            Control::Vacate(seat) => self.check_seat(seat).map(|()| self.vacate(seat))?,
            Control::Team(seat, team) => {
                self.check_seat(seat)?;
                team.as_deref().map(check_name).transpose()?;
                self.change_settings(from, |settings| drop(settings.teams.insert(seat, team)))?;
            }
            Control::Scenario(name) => {
                self.programme.check_scenario(&name)?;
                self.change_settings(from, |settings| settings.choose(name))?;
            }
            Control::Set(key, Some(value)) => {
                check_name(&key).and(check("a value", &value, MAX_TEXT_CHARS))?;
                self.change_settings(from, |settings| drop(settings.options.insert(key, value)))?;
            }
            Control::Set(key, None) => {
                self.change_settings(from, |settings| drop(settings.options.remove(&key)))?;
            }
            Control::Start => self.start(from)?,
            Control::End if self.is_on() => self.end(now),
            Control::End => return Err(Refusal::new("no match is being played")),
            Control::Kick(name) => {
                self.expel(now, self.other_named(from, &name)?, "kicked by the leader")
            }
            Control::Ban(name) => self.ban(now, self.other_named(from, &name)?),
            Control::Unban(name) => {
                if !self.charter.banned.iter().any(|(banned, _)| *banned == name) {
                    return Err(Refusal::new(format!(
                        "nobody called {} is banned",
                        printable(&name)
                    )));
                }
                self.unban(&name);
            }
            _ => unreachable!("the rest are for anyone"),
        }
        Ok(())
    }

    fn place(&mut self, id: MemberId, seat: Option<u16>) {
        let left = self.entries[&id].card.seat;
        self.sit(id, seat);
        left.into_iter().for_each(|seat| self.stand_in(seat));
    }

    fn chat(&mut self, from: Option<MemberId>, text: String, to_team: bool) -> Result<(), Refusal> {
        check("a line of chat", &text, MAX_TEXT_CHARS)?;
        let name = from.map_or(OPERATOR.into(), |id| self.entries[&id].card.name.clone());
        let team = from.filter(|_| to_team).map(|id| self.team_of(id));
        self.announce(News::Chat { name, text, to_team }, |card| {
            team.as_ref().is_none_or(|team| team.contains(&card.id))
        });
        Ok(())
    }

    fn signal(&mut self, from: MemberId, data: Vec<u8>) -> Result<(), Refusal> {
        if data.len() > MAX_SIGNAL_BYTES {
            return Err(Refusal::new(format!("a signal is at most {MAX_SIGNAL_BYTES} bytes long")));
        }
        let (name, team) = (self.entries[&from].card.name.clone(), self.team_of(from));
        self.announce(News::Signal { name, data }, |card| team.contains(&card.id));
        Ok(())
    }

    /// A spectator's team is the other spectators.
    fn team_of(&self, id: MemberId) -> Vec<MemberId> {
        let own = self.entries[&id].card.seat;
        let is_ally = |seat: Option<u16>| {
            seat == own || seat.zip(own).is_some_and(|(a, b)| self.are_allies(a, b))
        };
        self.entries.values().filter(|it| is_ally(it.card.seat)).map(|it| it.card.id).collect()
    }

    fn start(&mut self, from: Option<MemberId>) -> Result<(), Refusal> {
        if !matches!(self.phase, Phase::Lobby) {
            return Err(Refusal::new("the match has already started"));
        }
        let players = self.entries.values().filter(|it| it.card.seat.is_some() && !it.is_away());
        let unready = players.filter(|entry| !entry.card.is_ready && Some(entry.card.id) != from);
        let names: Vec<_> = unready.map(|entry| entry.card.name.as_str()).collect();
        if !names.is_empty() {
            return Err(Refusal::new(format!("not everyone is ready: {}", names.join(", "))));
        }
        self.programme.is_started = true;
        Ok(())
    }

    fn ban(&mut self, now: Duration, id: MemberId) {
        if let Some((oldest, _)) =
            self.charter.banned.first().filter(|_| self.charter.banned.len() >= MAX_BANS)
        {
            self.unban(&oldest.clone());
        }
        let entry = &self.entries[&id];
        let name = &entry.card.name;
        self.charter.banned.extend(entry.card.who.map(|(key, _)| (name.clone(), key)));
        let address = entry.link().and_then(|link| self.station.links.get(link)?.network());
        // That would be everyone on the host's own machine, or behind a relay on it.
        let address = address.filter(|address| !address.is_loopback());
        self.guard.banned.extend(address.map(|address| (name.clone(), address)));
        self.expel(now, id, "banned by the leader");
    }

    fn unban(&mut self, name: &str) {
        self.charter.banned.retain(|(banned, _)| banned != name);
        self.guard.banned.retain(|(banned, _)| banned != name);
    }

    fn person_named(&self, name: &str) -> Result<MemberId, Refusal> {
        let mut people = self.entries.values().filter(|entry| !entry.card.is_bot());
        let found = people.find(|entry| entry.card.name == name).map(|entry| entry.card.id);
        found.ok_or_else(|| Refusal::new(format!("nobody here is called {}", printable(name))))
    }

    fn other_named(&self, from: Option<MemberId>, name: &str) -> Result<MemberId, Refusal> {
        let other = Some(self.person_named(name)?).filter(|&id| Some(id) != from);
        other.ok_or_else(|| Refusal::new("you cannot put yourself out"))
    }
}
