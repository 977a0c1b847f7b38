//! Carrying out what members and the host's own user ask for.

use std::time::Duration;

use phalanx_engine::{Game, Refusal};

use super::admission::OPERATOR;
use super::entry::Entry;
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::names::{check_name, find_by_name};
use crate::news::News;
use crate::text::{check, printable};
use crate::{Ban, Control, Event, MAX_SIGNAL_BYTES, MAX_TEXT_CHARS};

impl<G: Game> Hosting<G> {
    /// The host's own player, or on a led host with none, the longest there. Those who are still
    /// playing come first.
    pub(super) fn leader(&self) -> Option<MemberId> {
        let here = self.entries.values().filter(|it| self.programme.is_led && it.link().is_some());
        let is_out = |entry: &&Entry<G>| entry.card.seat.is_none_or(|seat| self.is_defeated(seat));
        self.local.or(here.min_by_key(is_out).map(|entry| entry.card.id))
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
                self.check_own_move(member()?, seat)?;
                self.place(member()?, seat);
            }
            Control::Save if from == self.local && self.is_on() => {
                self.station.events.push_back(Event::Saved(Box::new(self.play.authority.save())));
            }
            Control::Save => return Err(Refusal::new("no match is being played")),
            Control::GoOnAlone if from == self.local => self.go_on_alone(now)?,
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
                let id = self.person_named(&name)?;
                if from == Some(id) {
                    self.check_own_move(id, seat)?;
                }
                self.place(id, seat);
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
            Control::Ban(name) => {
                self.ban(now, self.other_named(from, &name)?, from == self.local)?
            }
            Control::Unban(name) => {
                let lifted = self.bans.lift(&name, from == self.local)?;
                self.station.events.extend(lifted.into_iter().map(Event::Unbanned));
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

    fn ban(&mut self, now: Duration, id: MemberId, is_by_operator: bool) -> Result<(), Refusal> {
        let entry = &self.entries[&id];
        let (Some((key, _)), Some(_)) = (entry.card.who, &entry.remote) else {
            return Err(Refusal::new("only a person on another machine can be banned"));
        };
        let network = entry.link().and_then(|link| self.station.links.get(link)?.network());
        // That would be everyone on the host's own machine, or behind a relay on it.
        let network = network.filter(|address| !address.is_loopback());
        let ban = Ban::new(entry.card.name.clone(), key, network, is_by_operator);
        let lifted = self.bans.add(ban.clone())?;
        self.station
            .events
            .extend(lifted.map(Event::Unbanned).into_iter().chain([Event::Banned(ban)]));
        self.expel(now, id, "banned by the leader");
        Ok(())
    }

    fn person_named(&self, name: &str) -> Result<MemberId, Refusal> {
        let people = self.entries.values().map(|entry| &entry.card).filter(|card| !card.is_bot());
        let found = find_by_name(people.map(|card| (card.name.as_str(), card.id)), name);
        found.ok_or_else(|| Refusal::new(format!("nobody here is called {}", printable(name))))
    }

    fn other_named(&self, from: Option<MemberId>, name: &str) -> Result<MemberId, Refusal> {
        let other = Some(self.person_named(name)?).filter(|&id| Some(id) != from);
        other.ok_or_else(|| Refusal::new("you cannot put yourself out"))
    }
}
